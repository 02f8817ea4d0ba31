//! A question about a model: findings and a query, each at its step in time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Finding, Findings, NodeId, NodeKey};

/// The most steps that a scenario reaches.
pub const MAX_STEPS: usize = 1_000_000;
const STEPS_IN_A_BLOCK: usize = 64;

/// A node of a model at one step. That is 0 for a static node, and for every node of a model that does not repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeAt {
    pub step: usize,
    pub node: NodeKey,
}

impl From<NodeKey> for NodeAt {
    fn from(node: NodeKey) -> Self {
        Self { step: 0, node }
    }
}

/// Findings in the order of their steps. Copies share blocks of steps, so one change to a long series is cheap to
/// make, to compare and to keep for undo. No block is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimedFindings(Arc<BTreeMap<usize, Findings<NodeAt>>>);

impl TimedFindings {
    pub fn get(&self, at: NodeAt) -> Option<&Finding> {
        self.0.get(&(at.step / STEPS_IN_A_BLOCK))?.get(at)
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeAt, &Finding)> {
        self.0.values().flat_map(Findings::iter)
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &Findings<NodeAt>> {
        self.0.values()
    }

    pub fn at_step(&self, step: usize) -> impl Iterator<Item = (NodeKey, &Finding)> {
        let block = self.0.get(&(step / STEPS_IN_A_BLOCK)).into_iter().flat_map(Findings::iter);
        block.filter(move |(at, _)| at.step == step).map(|(at, finding)| (at.node, finding))
    }

    pub fn len(&self) -> usize {
        self.0.values().map(Findings::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many steps it takes to reach them all.
    pub fn steps(&self) -> usize {
        self.0.values().next_back().and_then(|block| block.nodes().last()).map_or(0, |at| at.step + 1)
    }

    /// Replaces a finding. An empty one clears it.
    pub fn set(&mut self, at: NodeAt, finding: Finding) {
        let (blocks, number) = (Arc::make_mut(&mut self.0), at.step / STEPS_IN_A_BLOCK);
        let block = blocks.entry(number).or_default();
        block.set(at, finding);
        if block.is_empty() {
            blocks.remove(&number);
        }
    }

    /// Replaces each finding that `concerns` with what `carry` makes of it. Says whether that dropped any.
    pub fn carry(
        &mut self,
        concerns: impl Fn(NodeAt) -> bool,
        carry: impl Fn(NodeKey, &Finding) -> Option<Finding>,
    ) -> bool {
        let mut dropped = false;
        for (at, finding) in self.clone().iter().filter(|&(at, _)| concerns(at)) {
            let carried = carry(at.node, finding);
            dropped |= carried.is_none();
            self.set(at, carried.unwrap_or_default());
        }
        dropped
    }

    /// Roughly how many entries it holds that it does not share with `other`.
    pub fn entries_apart_from(&self, other: &Self) -> usize {
        let own = self.0.iter().filter(|&(number, block)| other.0.get(number) != Some(block));
        self.0.len() + own.map(|(_, block)| block.len()).sum::<usize>()
    }
}

impl<N: Into<NodeAt>> FromIterator<(N, Finding)> for TimedFindings {
    fn from_iter<I: IntoIterator<Item = (N, Finding)>>(findings: I) -> Self {
        let mut all = Self::default();
        for (at, finding) in findings {
            all.set(at.into(), finding);
        }
        all
    }
}

/// One that is saved in a model has a name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub name: String,
    pub query: Option<NodeAt>,
    pub findings: TimedFindings,
}

/// A [`Scenario`] by the ids of a network. In time, they may lie past the steps that it is unrolled to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkScenario {
    pub name: String,
    pub query: Option<NodeId>,
    pub findings: Findings,
}

impl Scenario {
    /// Those that have a finding, and the query.
    pub fn nodes(&self) -> impl Iterator<Item = NodeAt> {
        self.findings.iter().map(|(at, _)| at).chain(self.query)
    }

    /// How many steps it takes to reach the findings and the query.
    pub fn steps(&self) -> usize {
        self.findings.steps().max(self.query.map_or(0, |query| query.step + 1))
    }

    pub(super) fn with_keys(&self, new: impl Fn(NodeKey) -> NodeKey) -> Self {
        let moved = |at: NodeAt| NodeAt { node: new(at.node), ..at };
        let findings = self.findings.iter().map(|(at, finding)| (moved(at), finding.clone())).collect();
        Self { name: self.name.clone(), query: self.query.map(moved), findings }
    }
}

impl NetworkScenario {
    /// Those that have a finding, and the query.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.findings.nodes().chain(self.query)
    }

    /// On the model that has each of its nodes `at` that place.
    pub fn placed(&self, at: impl Fn(NodeId) -> NodeAt) -> Scenario {
        let findings = self.findings.iter().map(|(node, finding)| (at(node), finding.clone())).collect();
        Scenario { name: self.name.clone(), query: self.query.map(at), findings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_a_long_series_copies_one_block() {
        let at = |step| NodeAt { step, node: NodeKey::nth(0) };
        let before: TimedFindings = (0..6400).map(|step| (at(step), Finding::observed(0))).collect();
        let mut after = before.clone();
        after.set(at(9000), Finding::observed(1));
        assert_eq!((after.steps(), after.entries_apart_from(&before)), (9001, 101 + 1));
        after.set(at(9000), Finding::default());
        assert!(after == before && after.steps() == 6400);
    }
}
