//! The E-step: shares each case with a gap among the cells that it could have fallen in.

use std::sync::Arc;

use itertools::{Either, Itertools};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::counter::{CaseCounts, Gap, UNOBSERVED};
use super::layout::{Expected, Statistics};
use super::plan::{LearningPlan, ruled_out, rules_out};
use super::smoother::Smoother;
use super::{LearnError, Structure};
use crate::infer::factor::normalise_logs;
use crate::infer::{Engine, InferError, log_normal, residual};
use crate::model::{Finding, Findings, LinearGaussian, NodeId};
use crate::progress::Progress;
use crate::text::names::listed;

/// A gap that can be filled in this many ways or fewer is quicker enumerated than put to the engine.
const MOST_COMPLETIONS: usize = 512;
/// The gaps are summed in this many batches whatever the number of threads, so that rounding is the same.
const BATCHES: usize = 8;
/// Roughly what the engine spends on each family of a gap, in visits to an entry.
const ENGINE_WORK: usize = 2000;
/// The same for a reading under one completion.
const READING_WORK: usize = 20;

pub(super) struct EStep<'a> {
    plan: &'a LearningPlan<'a>,
    /// Of the families that were seen in full.
    pub whole: Statistics,
    small: Vec<SmallGap>,
    large: Vec<(Gap, f64)>,
    engine: Engine,
    /// It accounts for the whole of a series with gaps, even the families that were seen in full.
    smoother: Option<Smoother>,
}

impl<'a> EStep<'a> {
    /// The evidence that bears on a free table, and the rest, whose likelihood is a constant.
    pub fn split(plan: &'a LearningPlan, evidence: CaseCounts, memory_limit: u64) -> [Self; 2] {
        let structure = plan.structure;
        let (mut free, mut fixed) = (Statistics::new(structure), evidence.whole);
        for node in plan.free_nodes() {
            free.counts[structure.table(node)].swap_with_slice(&mut fixed.counts[structure.table(node)]);
            std::mem::swap(&mut free.scatters[node], &mut fixed.scatters[node]);
        }
        let (free_gaps, fixed_gaps) = evidence.gaps.into_iter().partition(|(gap, _)| {
            gap.unobserved()
                .flat_map(|node| structure.with_children(node))
                .any(|node| plan.is_free[node] && gap.state(node).is_some())
        });
        let (mut free, mut fixed) = (
            Self::new(plan, free, free_gaps, memory_limit),
            Self::new(plan, fixed, fixed_gaps, memory_limit),
        );
        if !evidence.series.is_empty() {
            free.smoother = Some(Smoother::new(plan, evidence.series, evidence.of_decisions, memory_limit));
            fixed.whole = Statistics::new(structure);
        }
        [free, fixed]
    }

    fn new(plan: &'a LearningPlan, whole: Statistics, gaps: Vec<(Gap, f64)>, memory_limit: u64) -> Self {
        let structure = plan.structure;
        // Only the engine weighs a reading that is certain against one that has a density.
        let has_point = |node| structure.is_gaussian(node) && rules_out(plan, node);
        let points = structure.network.ids().filter(|&node| has_point(node)).collect_vec();
        let (small, large) = gaps.into_iter().partition_map(|(gap, cases)| {
            let completions = gap
                .unobserved()
                .fold(1usize, |completions, node| completions.saturating_mul(structure.states(node)));
            let needs_engine = gap.unobserved().any(|node| structure.is_gaussian(node))
                || !structure.gates.is_empty()
                    && families(structure, &gap).into_iter().any(|node| structure.is_gate(node))
                || points.iter().any(|&node| gap.state(node).is_some());
            if completions <= MOST_COMPLETIONS && !needs_engine {
                Either::Left(SmallGap::new(structure, &gap, cases))
            } else {
                Either::Right((gap, cases))
            }
        });
        let engine = Engine::new(Arc::new(structure.network.clone()), memory_limit);
        Self { plan, whole, small, large, engine, smoother: None }
    }

    pub fn has_gaps(&self) -> bool {
        !(self.small.is_empty() && self.large.is_empty() && self.smoother.is_none())
    }

    /// Roughly how many entries one round visits. Unlike a time, it is the same on every run.
    pub fn work(&self) -> usize {
        let small = |gap: &SmallGap| {
            gap.completions()
                * (gap.families.len() / (1 + gap.sizes.len()) + 4 + READING_WORK * gap.readings.len())
        };
        let large = |(gap, _): &(Gap, f64)| gap.cells.len() * ENGINE_WORK;
        8 * self.whole.counts.len()
            + self.smoother.as_ref().map_or(0, Smoother::work)
            + self.small.iter().map(small).chain(self.large.iter().map(large)).sum::<usize>()
    }

    pub fn under(&mut self, tables: &[f64], progress: &Progress) -> Result<Expected, LearnError> {
        progress.check()?;
        let (plan, structure) = (self.plan, self.plan.structure);
        if let Some(smoother) = &self.smoother {
            return smoother.under(plan, tables, progress);
        }
        let logs = logs(structure, tables);
        let log_likelihood = self.of_whole(tables, &logs)?;
        let mut expected = Expected { statistics: self.whole.clone(), log_likelihood };
        let batches = self.small.par_chunks(self.small.len().div_ceil(BATCHES).max(64));
        for batch in batches.map(|gaps| enumerate(plan, gaps, tables, &logs, progress)).collect::<Vec<_>>() {
            let batch = batch?;
            expected.log_likelihood += batch.log_likelihood;
            expected.statistics.merge(&batch.statistics);
        }
        if !self.large.is_empty() {
            self.engine.set_network(Arc::new(structure.with_tables(tables)?));
        }
        for (gap, cases) in &self.large {
            let log_evidence =
                infer(plan, &mut self.engine, gap, *cases, &mut expected.statistics, progress)?;
            expected.log_likelihood += cases * log_evidence;
        }
        let is_reached = |counts: &[f64]| counts.iter().any(|&count| count > 0.0);
        match plan.zero_rows.iter().find(|(_, row)| is_reached(&expected.statistics.counts[row.clone()])) {
            Some(&(node, _)) => Err(LearnError::RuledOut(listed([structure.name(node)]))),
            None => Ok(expected),
        }
    }

    /// The log likelihood of the families that were seen in full.
    fn of_whole(&self, tables: &[f64], logs: &[f64]) -> Result<f64, LearnError> {
        let (structure, counts, mut total) = (self.plan.structure, &self.whole.counts, 0.0);
        for node in structure.network.ids() {
            if structure.is_gaussian(node) {
                for (row, scatter) in structure.rows(node).zip(&self.whole.scatters[node]) {
                    total += scatter.log_likelihood(&LinearGaussian::from_numbers(&tables[row]));
                }
            } else {
                for entry in structure.table(node).filter(|&entry| counts[entry] > 0.0) {
                    total += counts[entry] * logs[entry];
                }
            }
            if !total.is_finite() {
                return Err(ruled_out(self.plan, [node]));
            }
        }
        Ok(total)
    }
}

/// The logarithm of each probability and, at the start of each Gaussian row, that of the density at its mean.
fn logs(structure: &Structure, tables: &[f64]) -> Vec<f64> {
    let mut logs = tables.iter().map(|p| p.ln()).collect_vec();
    for row in
        structure.holders().filter(|&node| structure.is_gaussian(node)).flat_map(|node| structure.rows(node))
    {
        logs[row.start] = log_normal(0.0, tables[row.end - 1]);
    }
    logs
}

/// Adds what the engine expects of the gap's families to `statistics`, and gives its factor in the log likelihood.
fn infer(
    plan: &LearningPlan,
    engine: &mut Engine,
    gap: &Gap,
    cases: f64,
    statistics: &mut Statistics,
    progress: &Progress,
) -> Result<f64, LearnError> {
    let (structure, families) = (plan.structure, families(plan.structure, gap));
    let is_counted =
        |&node: &NodeId| plan.is_free[node] || plan.zero_rows.iter().any(|(owner, _)| *owner == node);
    let counted = families.iter().copied().filter(is_counted).collect_vec();
    let findings = blanket_findings(structure, gap, &families);
    let joints = match engine.families(&findings, &counted, progress) {
        Err(InferError::Impossible { .. }) => return Err(ruled_out(plan, families)),
        joints => joints?,
    };
    for (&node, shares) in counted.iter().zip(joints.tables) {
        let (numeric, scatters) = (structure.numeric_family(node), &mut statistics.scatters[node]);
        let entries = structure.table(node).step_by(numeric.len() + 1);
        entries.zip(&shares).for_each(|(entry, share)| statistics.counts[entry] += cases * share);
        if let Some(numbers) = gap.numbers_of(numeric) {
            scatters.iter_mut().zip(shares).for_each(|(scatter, share)| scatter.add(&numbers, cases * share));
            continue;
        }
        let mixture = engine.joint_density(&findings, numeric, progress)?;
        let switches = structure.network.node(node).parents.iter().filter(|parent| !numeric.contains(parent));
        for part in &mixture.components {
            let state = |&switch: &NodeId| match mixture.switches.binary_search(&switch) {
                Ok(at) => part.setting[at],
                Err(_) => findings.state(switch).unwrap_or(0),
            };
            let scatter = &mut scatters[structure.network.rows(node).index(switches.clone().map(state))];
            scatter.add_normal(part.mean.as_slice(), |a, b| part.covariance[(a, b)], cases * part.weight);
        }
    }
    Ok(joints.log_evidence)
}

/// The nodes whose tables the gap touches, in order.
fn families(structure: &Structure, gap: &Gap) -> Vec<NodeId> {
    let is_touched = |&node: &NodeId| {
        structure.family(node).iter().any(|&(member, _)| gap.state(member) == Some(UNOBSERVED))
    };
    gap.cells.iter().map(|&(node, _)| node as NodeId).filter(is_touched).collect()
}

/// The observed states of a gap's Markov blanket. Forcing the nodes whose own tables it does not touch cuts it
/// loose from the rest of the network, so that the probability of these findings is the gap's own factor in the
/// likelihood.
fn blanket_findings(structure: &Structure, gap: &Gap, families: &[NodeId]) -> Findings {
    let finding = |&(node, state): &(u32, u32)| {
        let (node, state) = (node as NodeId, state as usize);
        let is_touched = families.binary_search(&node).is_ok();
        if structure.is_gaussian(node) {
            return (node, Finding::reading(f64::from_bits(gap.numbers[state]), !is_touched));
        }
        (node, if is_touched { Finding::observed(state) } else { Finding::forced(state) })
    };
    gap.cells.iter().filter(|(_, state)| *state != UNOBSERVED).map(finding).collect()
}

/// A gap in which only discrete nodes are missing.
struct SmallGap {
    cases: f64,
    /// The number of states of each unobserved node.
    sizes: Box<[u32]>,
    /// For each family, its entry when every unobserved node is in its first state, and then each one's stride.
    families: Box<[u32]>,
    readings: Box<[Reading]>,
}

/// A Gaussian family of a [`SmallGap`].
struct Reading {
    /// Its place among the gap's families.
    place: usize,
    node: NodeId,
    numbers: SmallVec<[f64; 2]>,
}

impl SmallGap {
    fn new(structure: &Structure, gap: &Gap, cases: f64) -> Self {
        let unobserved = gap.unobserved().filter(|&node| structure.states(node) > 1).collect_vec();
        let place = |node: NodeId| {
            let family = structure.family(node);
            let known = |&(member, stride)| {
                let state =
                    gap.state(member).filter(|&state| state != UNOBSERVED && !structure.is_gaussian(member));
                Some(state? as usize * stride)
            };
            let first = structure.table(node).start + family.iter().filter_map(known).sum::<usize>();
            let stride = |unseen: &NodeId| {
                family.iter().find(|(member, _)| member == unseen).map_or(0, |found| found.1)
            };
            [first].into_iter().chain(unobserved.iter().map(stride)).map(|number| number as u32)
        };
        let families = families(structure, gap);
        let reading = |(place, &node): (usize, &NodeId)| {
            let numbers =
                gap.numbers_of(structure.numeric_family(node)).filter(|numbers| !numbers.is_empty())?;
            Some(Reading { place, node, numbers })
        };
        Self {
            cases,
            readings: families.iter().enumerate().filter_map(reading).collect(),
            sizes: unobserved.iter().map(|&node| structure.states(node) as u32).collect(),
            families: families.into_iter().flat_map(place).collect(),
        }
    }

    fn completions(&self) -> usize {
        self.sizes.iter().product::<u32>() as usize
    }

    /// Lists, family after family, the entry that each way of filling the gap falls on.
    fn list_entries(&self, entries: &mut Vec<u32>) {
        entries.clear();
        for family in self.families.chunks(1 + self.sizes.len()) {
            let start = entries.len();
            entries.push(family[0]);
            for (&size, &stride) in self.sizes.iter().zip(&family[1..]) {
                let completions = entries.len() - start;
                for earlier in start..start + completions * (size as usize - 1) {
                    entries.push(entries[earlier] + stride);
                }
            }
        }
    }
}

fn enumerate(
    plan: &LearningPlan,
    gaps: &[SmallGap],
    tables: &[f64],
    logs: &[f64],
    progress: &Progress,
) -> Result<Expected, LearnError> {
    let mut expected = Expected { statistics: Statistics::new(plan.structure), log_likelihood: 0.0 };
    let (mut entries, mut shares) = (Vec::new(), Vec::new());
    for gap in gaps {
        progress.check()?;
        gap.list_entries(&mut entries);
        shares.clear();
        shares.resize(gap.completions(), 0.0);
        for family in entries.chunks(shares.len()) {
            shares.iter_mut().zip(family).for_each(|(share, &entry)| *share += logs[entry as usize]);
        }
        let completions = shares.len();
        let rows = |place: usize| entries[place * completions..].iter().map(|&entry| entry as usize);
        for Reading { place, numbers, .. } in &gap.readings {
            for (share, start) in shares.iter_mut().zip(rows(*place)) {
                let end = start + numbers.len();
                let miss = residual(&tables[start + 1..end], |at| numbers[at]) - tables[start];
                *share -= 0.5 * miss * miss / tables[end];
            }
        }
        let log_total = normalise_logs(&mut shares);
        if !log_total.is_finite() {
            let firsts = entries.iter().step_by(shares.len());
            return Err(ruled_out(plan, firsts.map(|&entry| plan.structure.owner(entry as usize))));
        }
        expected.log_likelihood += gap.cases * log_total;
        for family in entries.chunks(shares.len()) {
            for (share, &entry) in shares.iter().zip(family) {
                expected.statistics.counts[entry as usize] += gap.cases * share;
            }
        }
        for Reading { place, node, numbers } in &gap.readings {
            for (share, start) in shares.iter().zip(rows(*place)) {
                expected.statistics.scatter(plan.structure, *node, start).add(numbers, gap.cases * share);
            }
        }
    }
    Ok(expected)
}
