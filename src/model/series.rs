//! The findings at each step of a network that repeats.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Finding, Findings, NodeId};

/// Nodes go by their ids at step 0. A static node may have a finding at any step, but is forced only at the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Those past the last finding are predicted.
    pub steps: usize,
    /// Observations in bulk. A column may end early.
    pub columns: Vec<(NodeId, Column)>,
    /// Findings of any kind, by step. One replaces what a column has for the same node.
    pub findings: BTreeMap<usize, Findings>,
}

/// What was seen of one node, from the first step on.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// [`Column::UNSEEN`] is a gap.
    States(Vec<u32>),
    /// NaN is a gap.
    Numbers(Vec<f64>),
}

impl Column {
    pub const UNSEEN: u32 = u32::MAX;

    pub fn rows(&self) -> usize {
        match self {
            Self::States(states) => states.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    /// One of the same kind, with no steps.
    pub fn emptied(&self) -> Self {
        if let Self::States(_) = self { Self::States(Vec::new()) } else { Self::Numbers(Vec::new()) }
    }

    /// Makes `step` the last, with what `other` has at `row`. Any steps that this adds before it are gaps.
    pub fn copy_from(&mut self, step: usize, other: &Self, row: usize) {
        match (self, other) {
            (Self::States(own), Self::States(states)) => {
                own.resize(step, Self::UNSEEN);
                own.push(states[row]);
            }
            (Self::Numbers(own), Self::Numbers(numbers)) => {
                own.resize(step, f64::NAN);
                own.push(numbers[row]);
            }
            _ => unreachable!("the columns are of one node"),
        }
    }

    pub fn at(&self, step: usize) -> Option<Finding> {
        match self {
            Self::States(states) => states
                .get(step)
                .filter(|&&state| state != Self::UNSEEN)
                .map(|&state| Finding::observed(state as usize)),
            Self::Numbers(numbers) => {
                numbers.get(step).filter(|x| !x.is_nan()).map(|&x| Finding::reading(x, false))
            }
        }
    }
}

impl Series {
    /// The nodes that may have a finding at some step.
    pub fn nodes(&self) -> Vec<NodeId> {
        let in_columns = self.columns.iter().map(|&(node, _)| node);
        in_columns.chain(self.findings.values().flat_map(Findings::nodes)).unique().collect()
    }

    /// The column of a discrete `node`, which is empty if it has none.
    pub fn states(&self, node: NodeId) -> &[u32] {
        match self.columns.iter().find(|(own, _)| *own == node) {
            Some((_, Column::States(states))) => states,
            _ => &[],
        }
    }

    /// The same for a Gaussian one.
    pub fn numbers(&self, node: NodeId) -> &[f64] {
        match self.columns.iter().find(|(own, _)| *own == node) {
            Some((_, Column::Numbers(numbers))) => numbers,
            _ => &[],
        }
    }

    pub fn at(&self, step: usize) -> Findings {
        let seen = self.columns.iter().filter_map(|(node, column)| Some((*node, column.at(step)?)));
        let others = self.findings.get(&step).into_iter().flat_map(Findings::iter);
        seen.chain(others.map(|(node, finding)| (node, finding.clone()))).collect()
    }
}
