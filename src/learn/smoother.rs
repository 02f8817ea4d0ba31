//! The E-step of a model that repeats: the tracker smooths each series, and what it expects of a table is summed over
//! the steps that share it.

use std::sync::Arc;

use itertools::Itertools;

use super::layout::{Expected, Statistics};
use super::plan::{LearningPlan, ruled_out};
use super::{LearnError, Structure};
use crate::infer::time::{Expectations, Markov, TrackError, Tracker};
use crate::model::{NodeId, Series, graph};
use crate::progress::Progress;

/// Roughly what the tracker spends on one node at one step, in visits to an entry.
const TRACKER_WORK: usize = 1500;
/// The same for the fast path.
const MARKOV_WORK: usize = 25;

/// Series with gaps, each with its weight.
pub(super) struct Smoother {
    all: Vec<(Series, f64)>,
    /// The nodes that have a column, and those with their ancestors.
    seen: Vec<NodeId>,
    relevant: Vec<NodeId>,
    /// Whether it is a hidden Markov model, for which EM is the Baum-Welch algorithm.
    is_markov: bool,
    /// What the even odds that stand in for the decisions take from the log likelihood.
    of_decisions: f64,
    memory_limit: u64,
}

impl Smoother {
    pub fn new(plan: &LearningPlan, all: Vec<(Series, f64)>, of_decisions: f64, memory_limit: u64) -> Self {
        let structure = plan.structure;
        let seen = all.iter().flat_map(|(series, _)| series.nodes()).unique().collect_vec();
        let parents = structure.parents_in_time();
        let is_relevant = graph::reachable(parents.len(), seen.iter().copied(), |node| &parents[node]);
        let relevant = is_relevant.into_iter().positions(|is| is).collect_vec();
        let fits = |markov: Markov| {
            all.iter()
                .all(|(series, _)| (series.steps * markov.held() * size_of::<f64>()) as u64 <= memory_limit)
        };
        let is_markov =
            plan.zero_rows.is_empty() && markov(structure, &relevant, &plan.given).is_some_and(fits);
        Self { all, seen, relevant, is_markov, of_decisions, memory_limit }
    }

    pub fn work(&self) -> usize {
        let each = if self.is_markov { MARKOV_WORK } else { TRACKER_WORK };
        self.all.iter().map(|(series, _)| series.steps).sum::<usize>() * self.relevant.len() * each
    }

    pub fn under(
        &self,
        plan: &LearningPlan,
        tables: &[f64],
        progress: &Progress,
    ) -> Result<Expected, LearnError> {
        let structure = plan.structure;
        let mut expected =
            Expected { statistics: Statistics::new(structure), log_likelihood: self.of_decisions };
        let mut left = self.all.iter().collect_vec();
        if let Some(markov) = self.is_markov.then(|| markov(structure, &self.relevant, tables)).flatten() {
            let mut sums = Expectations::new(&structure.network);
            left = markov.add_expected(&self.all, &mut sums, progress)?;
            add(structure, &mut expected, &sums, 1.0);
        }
        if left.is_empty() {
            return Ok(expected);
        }
        let is_free = |&node: &NodeId| plan.free_nodes().any(|free| structure.origin(free) == node);
        let asked = self.relevant.iter().copied().filter(is_free).collect_vec();
        let network = Arc::new(structure.with_tables(tables)?);
        let mut tracker = Tracker::new(&network, &self.seen, &asked, self.memory_limit)?;
        for (series, weight) in left {
            let found = match tracker.expectations(series, progress) {
                Err(TrackError::Impossible { .. }) => return Err(ruled_out(plan, structure.holders())),
                Err(TrackError::Growth { switch, hidden, .. }) => {
                    return Err(LearnError::Growth { switch, hidden });
                }
                found => found?,
            };
            add(structure, &mut expected, &found, *weight);
        }
        Ok(expected)
    }
}

/// It reads `tables` as they are, since compiling them would take longer than a short series does.
fn markov(structure: &Structure, relevant: &[NodeId], tables: &[f64]) -> Option<Markov> {
    Markov::new(&structure.network, relevant, |node| tables[structure.table(node)].to_vec())
}

fn add(structure: &Structure, expected: &mut Expected, found: &Expectations, weight: f64) {
    let Expected { statistics, log_likelihood } = expected;
    *log_likelihood += weight * found.log_evidence;
    for (node, (counts, scatters)) in found.counts.iter().zip(&found.scatters).enumerate() {
        let holder = structure.holder(node);
        structure.table(holder).zip(counts).for_each(|(at, count)| statistics.counts[at] += weight * count);
        for (row, scatter) in structure.rows(holder).zip(scatters) {
            statistics.counts[row.start] += weight * scatter.cases();
            statistics.scatter(structure, holder, row.start).merge(scatter, weight);
        }
    }
}
