//! Posteriors under further findings, which several analyses are sums over. Each is put to the exact [`Engine`]
//! in as few propagations as it allows.

use std::sync::Arc;

use itertools::Itertools;

use crate::infer::decision::Plan;
use crate::infer::{Beliefs, Engine, InferError};
use crate::model::independence::{connected, is_known};
use crate::model::{Finding, Findings, Network, NodeId};
use crate::progress::Progress;

/// One state of one node, whose posterior is the answer being examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetState {
    pub node: NodeId,
    pub state: usize,
}

impl TargetState {
    /// Whether the node has no states, so that `state` means nothing.
    pub fn is_number(self, network: &Network) -> bool {
        network.node(self.node).states.is_empty()
    }
}

/// The exact engine, conditioned on some findings.
pub struct Conditioned<'a> {
    pub exact: &'a mut Engine,
    pub network: &'a Network,
    pub findings: &'a Findings,
    pub progress: &'a Progress,
}

impl Conditioned<'_> {
    /// The same engine, on other findings.
    pub fn given<'a>(&'a mut self, findings: &'a Findings) -> Conditioned<'a> {
        Conditioned { exact: self.exact, network: self.network, findings, progress: self.progress }
    }

    /// The chance nodes that have states and are in none of them yet.
    pub fn unobserved(&self) -> impl Iterator<Item = NodeId> {
        let has_states = |&node: &NodeId| !self.network.node(node).states.is_empty();
        self.network.chance_nodes().filter(has_states).filter(|&node| self.findings.state(node).is_none())
    }

    pub fn beliefs(&mut self, nodes: &[NodeId]) -> Result<Beliefs, InferError> {
        self.exact.beliefs(self.findings, nodes, self.progress)
    }

    pub fn plan(&mut self) -> Result<Arc<Plan>, InferError> {
        self.exact.plan(self.findings, self.progress)
    }

    /// Runs `ask` on the network of [`Engine::under_plan`].
    pub fn under_plan<T>(
        &mut self,
        asked: &[NodeId],
        ask: impl FnOnce(&mut Conditioned) -> Result<T, InferError>,
    ) -> Result<T, InferError> {
        let whole = self.exact.network().clone();
        let planned = self.exact.under_plan(self.findings, asked, self.progress)?;
        self.exact.set_network(planned.clone());
        let answer = ask(&mut Conditioned { network: &planned, ..self.given(self.findings) });
        self.exact.set_network(whole);
        answer
    }

    pub fn posterior(&mut self, node: NodeId) -> Result<Vec<f64>, InferError> {
        self.exact.check_no_utility(&[node])?;
        Ok(self.beliefs(&[node])?.of(node).expect("it was asked about").to_vec())
    }

    /// The posterior of each combination of the states of `nodes`.
    pub fn joint(&mut self, nodes: &[NodeId]) -> Result<Vec<f64>, InferError> {
        Ok(self.exact.joint(self.findings, nodes, self.progress)?.tables.remove(0))
    }

    /// For each of `nodes`, the posterior of each entry of its CPT.
    pub fn families(&mut self, nodes: &[NodeId]) -> Result<Vec<Vec<f64>>, InferError> {
        Ok(self.exact.families(self.findings, nodes, self.progress)?.tables)
    }
}

/// `findings`, with some nodes also seen in states that the findings allow.
pub fn supposing(findings: &Findings, seen: impl IntoIterator<Item = (NodeId, usize)>) -> Findings {
    let mut supposed = findings.clone();
    for (node, state) in seen.into_iter().filter(|&(node, _)| findings.state(node).is_none()) {
        supposed.set(node, Finding::observed(state));
    }
    supposed
}

/// Each position in `probabilities` that can happen, with its probability.
pub fn possible(probabilities: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    probabilities.iter().copied().enumerate().filter(|&(_, p)| p > 0.0)
}

/// The joint posterior of a few nodes, the subject, with each candidate in turn. Mutual information and the value
/// of information are both sums over it.
pub struct PairwiseJoints<'a> {
    subject: &'a [NodeId],
    /// The posterior of each row of the subject.
    pub rows: Vec<f64>,
    /// The candidates that are not d-separated from the subject. The others can tell nothing.
    linked: Vec<NodeId>,
    beliefs: Beliefs,
}

/// P(`node` = `state`, subject = `row` | findings).
pub struct JointEntry {
    pub node: NodeId,
    pub state: usize,
    pub row: usize,
    pub p: f64,
}

impl<'a> PairwiseJoints<'a> {
    pub fn new(
        engine: &mut Conditioned,
        subject: &'a [NodeId],
        others: &[NodeId],
    ) -> Result<Self, InferError> {
        let Conditioned { network, findings, .. } = *engine;
        let unknown =
            subject.iter().copied().filter(|&node| !is_known(network, findings, node)).collect_vec();
        let connected = connected(network, findings, &unknown);
        let linked = others.iter().copied().filter(|&node| connected[node]).collect_vec();
        engine.progress.round(0, 1);
        Ok(Self { subject, rows: engine.joint(subject)?, beliefs: engine.beliefs(&linked)?, linked })
    }

    /// The posterior of a candidate. It is empty for one that is d-separated from the subject.
    pub fn belief(&self, node: NodeId) -> &[f64] {
        let is_linked = self.linked.binary_search(&node).is_ok();
        self.beliefs.of(node).filter(|_| is_linked).unwrap_or_default()
    }

    /// Visits every entry whose state and row can each happen. That takes one propagation for each row of
    /// the subject or, if they are fewer, one for each state of the candidates.
    pub fn visit(
        &self,
        engine: &mut Conditioned,
        mut visit: impl FnMut(JointEntry),
    ) -> Result<(), InferError> {
        let Conditioned { network, findings, progress, .. } = *engine;
        let states_of = |&node: &NodeId| possible(self.belief(node)).map(move |(state, p)| (node, state, p));
        let states = self.linked.iter().flat_map(states_of).collect_vec();
        let rows = possible(&self.rows).collect_vec();
        if states.len() < rows.len() {
            for (round, &(node, state, p)) in states.iter().enumerate() {
                progress.round(round, states.len());
                let given = engine.given(&supposing(findings, [(node, state)])).joint(self.subject)?;
                for &(row, _) in &rows {
                    visit(JointEntry { node, state, row, p: p * given[row] });
                }
            }
            return Ok(());
        }
        for (round, &(row, p)) in rows.iter().enumerate() {
            progress.round(round, rows.len());
            let seen = self.subject.iter().copied().zip(network.combinations(self.subject).states(row));
            let given = engine.given(&supposing(findings, seen)).beliefs(&self.linked)?;
            for &(node, state, _) in &states {
                let p = p * given.of(node).expect("it was asked about")[state];
                visit(JointEntry { node, state, row, p });
            }
        }
        Ok(())
    }
}
