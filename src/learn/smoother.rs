//! The E-step of a model that repeats: the tracker smooths each series, and what it expects of a table is summed over
//! the steps that share it.

use std::sync::Arc;

use itertools::Itertools;

use super::LearnError;
use super::baum_welch::BaumWelch;
use super::layout::{Expected, Statistics};
use super::plan::{LearningPlan, ruled_out};
use crate::infer::time::{TrackError, Tracker};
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
    markov: Option<BaumWelch>,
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
        let fits = |markov: &BaumWelch| {
            all.iter().all(|(series, _)| (series.steps * markov.bytes()) as u64 <= memory_limit)
        };
        let markov =
            BaumWelch::new(structure, &relevant).filter(|markov| plan.zero_rows.is_empty() && fits(markov));
        Self { all, seen, relevant, markov, of_decisions, memory_limit }
    }

    pub fn work(&self) -> usize {
        let each = if self.markov.is_some() { MARKOV_WORK } else { TRACKER_WORK };
        self.all.iter().map(|(series, _)| series.steps).sum::<usize>() * self.relevant.len() * each
    }

    pub fn under(
        &self,
        plan: &LearningPlan,
        tables: &[f64],
        progress: &Progress,
    ) -> Result<Expected, LearnError> {
        let structure = plan.structure;
        let (mut statistics, mut log_likelihood, mut left) =
            (Statistics::new(structure), self.of_decisions, Vec::new());
        for own in &self.all {
            let quickly = self
                .markov
                .as_ref()
                .map(|markov| markov.add(structure, tables, own, &mut statistics, progress));
            match quickly.transpose()?.flatten() {
                Some(log) => log_likelihood += own.1 * log,
                None => left.push(own),
            }
        }
        if left.is_empty() {
            return Ok(Expected { statistics, log_likelihood });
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
            log_likelihood += weight * found.log_evidence;
            for (node, (counts, scatters)) in found.counts.iter().zip(&found.scatters).enumerate() {
                let holder = structure.holder(node);
                structure
                    .table(holder)
                    .zip(counts)
                    .for_each(|(at, count)| statistics.counts[at] += weight * count);
                for (row, scatter) in structure.rows(holder).zip(scatters) {
                    statistics.counts[row.start] += weight * scatter.cases();
                    statistics.scatter(structure, holder, row.start).merge(scatter, *weight);
                }
            }
        }
        Ok(Expected { statistics, log_likelihood })
    }
}
