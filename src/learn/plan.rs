//! Which tables are learned and which are kept, and what each learned row starts from.

use std::ops::Range;

use itertools::Itertools;

use super::{CaseTotals, LearnError, Structure};
use crate::model::{NodeId, NodeKey, check_row};

/// The largest count that a prior may add to a cell.
pub const MAX_PRIOR: f64 = 1e15;

/// What a row is taken to hold before any case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prior {
    /// This count in every cell.
    Even(f64),
    /// The row that the network has, as this many earlier cases. Where it has none, 1 in every cell.
    Trust(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub prior: Prior,
    /// The tables to learn. By default, those that are missing and those whose whole family is in the data.
    pub nodes: Option<Vec<NodeKey>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { prior: Prior::Even(1.0), nodes: None }
    }
}

pub(super) struct LearningPlan<'a> {
    pub structure: &'a Structure,
    /// For each node, whether its table is to be replaced.
    pub is_wanted: Vec<bool>,
    /// For each node, whether EM estimates its table. One that is missing must be, even if it is not wanted.
    pub is_free: Vec<bool>,
    /// The network's own tables, end to end, with even rows where a free table has no numbers.
    pub given: Vec<f64>,
    /// The rows of zeros in the fixed tables, each with its node. In `given`, an even row stands in for each.
    pub zero_rows: Vec<(NodeId, Range<usize>)>,
    /// What the prior adds to each cell of the free tables.
    pub pseudocounts: Vec<f64>,
    /// A row with fewer cases than this was not reached. EM takes the count of a row that the cases rule out
    /// toward 0 without ever arriving.
    pub negligible: f64,
}

/// A row of zeros, or one that is half typed, holds nothing to keep or to trust.
pub fn has_numbers(row: &[f64]) -> bool {
    check_row(row).is_ok() && row.iter().any(|&p| p > 0.0)
}

impl<'a> LearningPlan<'a> {
    pub fn new(structure: &'a Structure, settings: &Settings, seen: &CaseTotals) -> Result<Self, LearnError> {
        let (model, nodes) = (&structure.model, structure.network.ids());
        let key = |node| structure.network.key(node);
        let is_missing = |node: NodeId| model.nodes[key(node)].lacks_table();
        let is_shown = |node| structure.family(node).iter().all(|&(member, _)| seen.by_node[member] > 0.0);
        let is_wanted = |node| match &settings.nodes {
            Some(named) => named.contains(&key(node)),
            None => is_missing(node) || is_shown(node),
        };
        let is_wanted = nodes.clone().map(is_wanted).collect_vec();
        let is_free = nodes.clone().map(|node| is_wanted[node] || is_missing(node)).collect_vec();

        let (mut sound, mut has_row) = (model.clone(), Vec::new());
        for node in nodes.clone().filter(|&node| is_free[node]) {
            let (old, mut table) =
                (model.numbers(key(node)).ok(), structure.network.node(node).table().to_vec());
            let states = structure.states(node);
            for (at, row) in table.chunks_mut(states).enumerate() {
                let old =
                    old.as_ref().map(|old| &old[at * states..][..states]).filter(|old| has_numbers(old));
                if let Some(old) = old {
                    row.copy_from_slice(old);
                }
                has_row.push(old.is_some());
            }
            sound.nodes[key(node)].kind = table.into();
        }
        let sound = sound.compile()?;
        let given = sound.nodes().iter().flat_map(|node| node.table()).copied().collect_vec();
        let mut zero_rows = Vec::new();
        for &node in sound.with_zero_rows() {
            let rows = structure.rows(node).collect_vec();
            zero_rows.extend(sound.node(node).zero_rows().map(|row| (node, rows[row].clone())));
        }

        let negligible = 1e-6 * seen.cases.min(1.0);
        let mut plan =
            Self { structure, is_wanted, is_free, given, zero_rows, pseudocounts: Vec::new(), negligible };
        let mut pseudocounts = vec![0.0; structure.entries()];
        for (row, has_row) in plan.free_rows().zip(has_row) {
            for entry in row {
                pseudocounts[entry] = match settings.prior {
                    Prior::Even(count) => count,
                    Prior::Trust(count) if has_row => count * plan.given[entry],
                    Prior::Trust(_) => 1.0,
                };
            }
        }
        plan.pseudocounts = pseudocounts;
        Ok(plan)
    }

    pub fn free_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.is_free.iter().positions(|&is_free| is_free)
    }

    pub fn free_rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.free_nodes().flat_map(|node| self.structure.rows(node))
    }

    /// Each free row of `weights` as a distribution. Empty rows and fixed tables are the network's own.
    pub fn normalised(&self, mut weights: Vec<f64>) -> Vec<f64> {
        for node in self.structure.network.ids() {
            for row in self.structure.rows(node) {
                let total: f64 = weights[row.clone()].iter().sum();
                if self.is_free[node] && total > 0.0 {
                    weights[row].iter_mut().for_each(|weight| *weight /= total);
                } else {
                    weights[row.clone()].copy_from_slice(&self.given[row]);
                }
            }
        }
        weights
    }

    /// The M-step: the mean of the Dirichlet posterior of each row.
    pub fn posterior_mean(&self, counts: &[f64]) -> Vec<f64> {
        self.normalised(counts.iter().zip(&self.pseudocounts).map(|(count, added)| count + added).collect())
    }
}
