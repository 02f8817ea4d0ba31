//! The expectation step: shares each case with a gap among the cells that it could have fallen in.

use std::sync::Arc;

use itertools::{Either, Itertools};
use rayon::prelude::*;

use super::counter::{Evidence, Gap, OPEN};
use super::{LearnError, Structure};
use crate::infer::Engine;
use crate::infer::sampling::logs::normalise_logs;
use crate::network::{Finding, Findings, NodeId};
use crate::progress::{Cancelled, Progress};

/// A gap that can be filled in this many ways or fewer is quicker enumerated than put to the engine.
const MOST_WAYS: usize = 512;
/// The gaps are summed in this many lots whatever the number of threads, so that rounding is the same.
const LOTS: usize = 8;

pub(super) struct Expectation<'a> {
    structure: &'a Structure,
    whole_counts: Vec<f64>,
    small: Vec<SmallGap>,
    large: Vec<(Gap, u64)>,
    engine: Engine,
}

pub(super) struct Expected {
    pub counts: Vec<f64>,
    pub log_likelihood: f64,
}

impl<'a> Expectation<'a> {
    pub fn new(
        structure: &'a Structure,
        Evidence { whole_counts, gaps }: Evidence,
        memory_limit: u64,
    ) -> Self {
        let (small, large) = gaps.into_iter().partition_map(|(gap, cases)| {
            let ways =
                open_nodes(&gap).fold(1usize, |ways, node| ways.saturating_mul(structure.states(node)));
            if ways <= MOST_WAYS {
                Either::Left(SmallGap::new(structure, &gap, cases))
            } else {
                Either::Right((gap, cases))
            }
        });
        let engine = Engine::new(Arc::new(structure.network.clone()), memory_limit);
        Self { structure, whole_counts, small, large, engine }
    }

    pub fn whole_counts(&self) -> &[f64] {
        &self.whole_counts
    }

    pub fn has_gaps(&self) -> bool {
        !(self.small.is_empty() && self.large.is_empty())
    }

    pub fn under(&mut self, tables: &[f64], progress: &Progress) -> Result<Expected, LearnError> {
        let logs = tables.iter().map(|p| p.ln()).collect_vec();
        let seen = self.whole_counts.iter().zip(&logs).filter(|(count, _)| **count > 0.0);
        let log_likelihood = seen.map(|(count, log)| count * log).sum();
        let mut expected = Expected { counts: self.whole_counts.clone(), log_likelihood };
        let lots = self.small.par_chunks(self.small.len().div_ceil(LOTS).max(64));
        for lot in lots.map(|gaps| enumerate(gaps, &logs, progress)).collect::<Result<Vec<_>, _>>()? {
            expected.log_likelihood += lot.log_likelihood;
            expected.counts.iter_mut().zip(lot.counts).for_each(|(count, more)| *count += more);
        }
        if !self.large.is_empty() {
            self.engine.set_network(Arc::new(self.structure.with_tables(tables)));
        }
        for (gap, cases) in &self.large {
            let (families, cases) = (families(self.structure, gap), *cases as f64);
            let joints = self.engine.families(&surroundings(gap, &families), &families, progress)?;
            expected.log_likelihood += cases * joints.log_evidence;
            for (&node, shares) in families.iter().zip(joints.tables) {
                let counts = &mut expected.counts[self.structure.table(node)];
                counts.iter_mut().zip(shares).for_each(|(count, share)| *count += cases * share);
            }
        }
        Ok(expected)
    }
}

fn open_nodes(gap: &Gap) -> impl Iterator<Item = NodeId> {
    gap.iter().filter(|(_, state)| *state == OPEN).map(|&(node, _)| node as NodeId)
}

fn state_in(gap: &Gap, node: NodeId) -> Option<u32> {
    gap.binary_search_by_key(&node, |&(member, _)| member as NodeId).ok().map(|at| gap[at].1)
}

/// The nodes whose tables the gap touches, in order.
fn families(structure: &Structure, gap: &Gap) -> Vec<NodeId> {
    let is_touched = |&node: &NodeId| {
        structure.family(node).iter().any(|&(member, _)| state_in(gap, member) == Some(OPEN))
    };
    gap.iter().map(|&(node, _)| node as NodeId).filter(is_touched).collect()
}

/// What was seen around a gap. Forcing the nodes whose own tables it does not touch cuts it loose from the
/// rest of the network, so that the probability of these findings is the gap's own factor in the likelihood.
fn surroundings(gap: &Gap, families: &[NodeId]) -> Findings {
    let finding = |&(node, state): &(u32, u32)| {
        let (node, state) = (node as NodeId, state as usize);
        (
            node,
            if families.binary_search(&node).is_ok() {
                Finding::observed(state)
            } else {
                Finding::forced(state)
            },
        )
    };
    gap.iter().filter(|(_, state)| *state != OPEN).map(finding).collect()
}

struct SmallGap {
    cases: f64,
    /// The number of states of each unseen node.
    sizes: Box<[u32]>,
    /// For each family, its entry when every unseen node is in its first state, and then each one's stride.
    families: Box<[u32]>,
}

impl SmallGap {
    fn new(structure: &Structure, gap: &Gap, cases: u64) -> Self {
        let open = open_nodes(gap).filter(|&node| structure.states(node) > 1).collect_vec();
        let place = |node: NodeId| {
            let family = structure.family(node);
            let known = |&(member, stride)| {
                Some(state_in(gap, member).filter(|&state| state != OPEN)? as usize * stride)
            };
            let first = structure.table(node).start + family.iter().filter_map(known).sum::<usize>();
            let stride = |unseen: &NodeId| {
                family.iter().find(|(member, _)| member == unseen).map_or(0, |found| found.1)
            };
            [first].into_iter().chain(open.iter().map(stride)).map(|number| number as u32)
        };
        Self {
            cases: cases as f64,
            sizes: open.iter().map(|&node| structure.states(node) as u32).collect(),
            families: families(structure, gap).into_iter().flat_map(place).collect(),
        }
    }

    /// Lists, family after family, the entry that each way of filling the gap falls on.
    fn list_entries(&self, entries: &mut Vec<u32>) {
        entries.clear();
        for family in self.families.chunks(1 + self.sizes.len()) {
            let start = entries.len();
            entries.push(family[0]);
            for (&size, &stride) in self.sizes.iter().zip(&family[1..]) {
                let ways = entries.len() - start;
                for earlier in start..start + ways * (size as usize - 1) {
                    entries.push(entries[earlier] + stride);
                }
            }
        }
    }
}

fn enumerate(gaps: &[SmallGap], logs: &[f64], progress: &Progress) -> Result<Expected, Cancelled> {
    let mut expected = Expected { counts: vec![0.0; logs.len()], log_likelihood: 0.0 };
    let (mut entries, mut shares) = (Vec::new(), Vec::new());
    for gap in gaps {
        progress.check()?;
        gap.list_entries(&mut entries);
        shares.clear();
        shares.resize(gap.sizes.iter().product::<u32>() as usize, 0.0);
        for family in entries.chunks(shares.len()) {
            shares.iter_mut().zip(family).for_each(|(share, &entry)| *share += logs[entry as usize]);
        }
        expected.log_likelihood += gap.cases * normalise_logs(&mut shares);
        for family in entries.chunks(shares.len()) {
            shares
                .iter()
                .zip(family)
                .for_each(|(share, &entry)| expected.counts[entry as usize] += gap.cases * share);
        }
    }
    Ok(expected)
}
