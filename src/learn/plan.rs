//! Which tables are learned and which are kept, and what each learned row starts from.

use std::ops::Range;

use itertools::Itertools;

use super::counter::CaseCounts;
use super::layout::{Statistics, write_normal};
use super::{CaseTotals, LearnError, Structure};
use crate::model::{LinearGaussian, NodeId, NodeKey, check_row};
use crate::text::names::listed;

/// The largest count that a prior may add to a cell.
pub const MAX_PRIOR: f64 = 1e15;

/// What a row is taken to hold before any case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prior {
    /// This count in every cell. A Gaussian row has no cells, and gets nothing.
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

/// Where a node's numbers lie, whatever its parents are.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub mean: f64,
    /// Above 0.
    pub deviation: f64,
}

pub(super) struct LearningPlan<'a> {
    pub structure: &'a Structure,
    /// For each node, whether its table is to be replaced.
    pub is_wanted: Vec<bool>,
    /// For each node, whether EM estimates its table. One that is missing must be, even if it is not wanted.
    pub is_free: Vec<bool>,
    /// For each row of a free table, whether it was given numbers.
    pub has_row: Vec<Vec<bool>>,
    /// The network's own tables, end to end, with even or flat rows where a free table has no numbers.
    pub given: Vec<f64>,
    /// The rows of zeros in the fixed tables, each with its node. In `given`, an even row stands in for each.
    pub zero_rows: Vec<(NodeId, Range<usize>)>,
    /// The cases that the prior adds to the free tables.
    pub prior: Statistics,
    /// For each node of step 0. Only those of Gaussian nodes mean anything.
    pub spreads: Vec<Spread>,
    pub has_gaps: bool,
    /// What counts as one case. It is below 1 if the weights are shares.
    pub lightest: f64,
    /// A row with fewer cases than this was not reached. EM takes the count of a row that the cases rule out
    /// toward 0 without ever arriving.
    pub negligible: f64,
}

/// A row of zeros, or one that is half typed, holds nothing to keep or to trust.
fn has_numbers(row: &[f64]) -> bool {
    check_row(row).is_ok() && row.iter().any(|&p| p > 0.0)
}

impl<'a> LearningPlan<'a> {
    pub fn new(
        structure: &'a Structure,
        settings: &Settings,
        evidence: &CaseCounts,
        seen: &CaseTotals,
    ) -> Result<Self, LearnError> {
        let nodes = structure.network.ids();
        let has_table =
            |node| structure.holder(node) == node && !structure.is_decision[node] && !structure.is_gate(node);
        let unseen = |node| {
            let members = structure.family(node).iter().map(|&(member, _)| structure.origin(member));
            members.filter(|&member| seen.by_node[member] == 0.0)
        };
        let is_chosen = |node| match &settings.nodes {
            Some(named) => named.contains(&structure.network.key(node)),
            None => structure.lacks_table(node) || unseen(node).next().is_none(),
        };
        let is_wanted = |node| {
            has_table(node) && is_chosen(node) && !unseen(node).any(|member| structure.is_decision[member])
        };
        let is_wanted = nodes.clone().map(is_wanted).collect_vec();
        let is_free = |node: NodeId| is_wanted[node] || (has_table(node) && structure.lacks_table(node));
        let mut plan = Self {
            structure,
            is_free: nodes.clone().map(is_free).collect(),
            is_wanted,
            has_row: vec![Vec::new(); nodes.len()],
            given: structure.numbers_of(&structure.network),
            zero_rows: Vec::new(),
            prior: Statistics::new(structure),
            spreads: structure.slice().map(|node| spread(structure, evidence, node)).try_collect()?,
            has_gaps: !(evidence.gaps.is_empty() && evidence.series.is_empty()),
            lightest: evidence.lightest,
            negligible: 1e-6 * seen.cases.min(1.0),
        };
        plan.take_given()?;
        plan.add_prior(settings.prior);
        Ok(plan)
    }

    fn take_given(&mut self) -> Result<(), LearnError> {
        let (structure, mut sound) = (self.structure, self.structure.model.clone());
        for node in self.free_nodes().collect_vec() {
            let (old, width) = (structure.written(node), structure.width(node));
            let mut table = self.given[structure.table(node)].to_vec();
            for (at, row) in table.chunks_mut(width).enumerate() {
                let old = old.as_ref().map(|old| &old[at * width..][..width]);
                let old = old.filter(|old| structure.is_gaussian(node) || has_numbers(old));
                if let Some(old) = old {
                    row.copy_from_slice(old);
                } else if structure.is_gaussian(node) {
                    write_normal(row, &self.flat_normal(node));
                }
                self.has_row[node].push(old.is_some());
            }
            structure.key(node).set(&mut sound, structure.cpd(node, table));
        }
        let sound = sound.compile()?;
        self.given = structure.numbers_of(&sound);
        for &node in sound.with_zero_rows().iter().filter(|&&node| structure.holder(node) == node) {
            let rows = structure.rows(node).collect_vec();
            self.zero_rows.extend(sound.node(node).zero_rows().map(|row| (node, rows[row].clone())));
        }
        Ok(())
    }

    fn add_prior(&mut self, prior: Prior) {
        for node in self.free_nodes().collect_vec() {
            for (row, cells) in self.structure.rows(node).enumerate() {
                let trust = if let Prior::Trust(count) = prior { Some(count) } else { None };
                match (trust.filter(|_| self.has_row[node][row]), self.structure.is_gaussian(node)) {
                    (Some(count), true) => {
                        let old = LinearGaussian::from_numbers(&self.given[cells]);
                        self.prior.scatters[node][row] = self.cases_under(node, &old, count);
                    }
                    (Some(count), false) => {
                        cells.for_each(|at| self.prior.counts[at] = count * self.given[at])
                    }
                    (None, true) => {}
                    (None, false) => {
                        self.prior.counts[cells].fill(if let Prior::Even(count) = prior {
                            count
                        } else {
                            1.0
                        });
                    }
                }
            }
        }
    }

    pub fn free_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.is_free.iter().positions(|&is_free| is_free)
    }

    /// The rows of the free tables that hold probabilities.
    pub fn discrete_rows(&self) -> impl Iterator<Item = Range<usize>> {
        let nodes = self.free_nodes().filter(|&node| !self.structure.is_gaussian(node));
        nodes.flat_map(|node| self.structure.rows(node))
    }

    /// Each free row of `weights` as a distribution. Empty rows and fixed tables are the network's own.
    pub fn normalised(&self, mut weights: Vec<f64>) -> Vec<f64> {
        for node in self.structure.network.ids() {
            for row in self.structure.rows(node) {
                let total: f64 = weights[row.clone()].iter().sum();
                if self.is_free[node] && self.structure.is_gaussian(node) {
                    weights[row.end - 1] = weights[row.end - 1].max(self.least_variance(node));
                } else if self.is_free[node] && total > 0.0 {
                    weights[row].iter_mut().for_each(|weight| *weight /= total);
                } else {
                    weights[row.clone()].copy_from_slice(&self.given[row]);
                }
            }
        }
        weights
    }

    /// The M-step: the mean of the Dirichlet posterior of each row, or its least squares.
    pub fn maximised(&self, statistics: &Statistics) -> Vec<f64> {
        let sums = statistics.counts.iter().zip(&self.prior.counts).map(|(count, added)| count + added);
        let mut tables = sums.collect_vec();
        for (node, row, cells) in self.normal_rows() {
            write_normal(&mut tables[cells], &self.fit_normal(node, row, &statistics.scatters[node][row]).0);
        }
        self.normalised(tables)
    }

    /// The log likelihood of the prior's cases.
    pub fn log_prior(&self, tables: &[f64]) -> f64 {
        let added = self.prior.counts.iter().zip(tables).filter(|(count, _)| **count > 0.0);
        let of_cells: f64 = added.map(|(count, p)| count * p.max(f64::MIN_POSITIVE).ln()).sum();
        self.normal_rows().fold(of_cells, |sum, (node, row, cells)| {
            sum + self.prior.scatters[node][row].log_likelihood(&LinearGaussian::from_numbers(&tables[cells]))
        })
    }
}

/// Whether the table of `node` holds a probability or a variance of 0 that may be kept.
pub(super) fn rules_out(plan: &LearningPlan, node: NodeId) -> bool {
    let mut rows = plan.structure.rows(node).map(|row| &plan.given[row]);
    if plan.structure.is_gaussian(node) {
        rows.any(|row| row.ends_with(&[0.0]))
    } else {
        plan.structure.is_gate(node) || !plan.is_free[node] && rows.any(|row| row.contains(&0.0))
    }
}

/// The error for cases that have no probability under the tables of `nodes`.
pub(super) fn ruled_out(plan: &LearningPlan, nodes: impl IntoIterator<Item = NodeId>) -> LearnError {
    let (fixed, others): (Vec<_>, Vec<_>) = nodes.into_iter().partition(|&node| rules_out(plan, node));
    let names = |nodes: Vec<NodeId>| listed(nodes.into_iter().map(|node| plan.structure.name(node)).unique());
    if fixed.is_empty() { LearnError::OutOfRange(names(others)) } else { LearnError::RuledOut(names(fixed)) }
}

/// That of the node's column or, if it has none, of its first row.
fn spread(structure: &Structure, evidence: &CaseCounts, node: NodeId) -> Result<Spread, LearnError> {
    let (column, written) =
        (&evidence.columns[node], structure.written(node).filter(|_| structure.is_gaussian(node)));
    let (mean, deviation) = match written {
        _ if column.cases() > 0.0 => (column.mean(0), column.deviation(0)),
        Some(table) => (table[0], table[structure.width(node) - 1].sqrt()),
        None => (0.0, 1.0),
    };
    let is_too_small = mean != 0.0 && mean.abs() + deviation < 1e-100;
    if is_too_small || !(mean * mean + deviation * deviation).is_finite() {
        return Err(LearnError::OutOfRange(structure.name(node).into()));
    }
    Ok(Spread { mean, deviation: if deviation > 0.0 { deviation } else { 1.0 } })
}
