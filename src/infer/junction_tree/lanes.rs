//! One schedule run for several cases at once, with a lane of each number for each case.
//!
//! The tree is compiled once with a likelihood on every node that may be seen, and each contraction is written out as
//! a list of offsets. A case then only fills in its likelihoods, so gaps cost nothing.

use std::array::from_fn;
use std::ops::Range;

use itertools::Itertools;

use super::factor_graph::{FactorGraph, InitialPotential};
use super::propagation::{Reduction, axes};
use super::schedule::{MessageSource, ONE, Schedule};
use crate::infer::factor::list_offsets;
use crate::model::{Column, NodeId};

pub const LANES: usize = 8;
type Lane = [f64; LANES];

/// With more multiplications than this for each table, a case is answered sooner alone, over its pruned domains.
const MOST_PRODUCTS_EACH: f64 = 8000.0;
const MOST_PRODUCTS: f64 = 4e6;
/// Entries other than 0 stay within this many powers of two from 1, so that no product underflows.
const REACH: f64 = 400.0;

pub struct Lanes {
    block: Vec<Lane>,
    inputs: Vec<Input>,
    contractions: Vec<Contraction>,
    /// The entries whose product is the probability of the evidence.
    totals: Vec<usize>,
    /// For each node asked about: its message, and the place of each entry among the posteriors.
    answers: Vec<(Range<usize>, Vec<usize>)>,
    /// The posteriors of the last cases, end to end.
    posteriors: Vec<Lane>,
}

/// An entry of a likelihood, which is `weight` unless the case has another state in that column.
struct Input {
    entry: usize,
    column: usize,
    state: u32,
    weight: f64,
}

struct Contraction {
    out: Range<usize>,
    /// The entries to multiply: as many pairs for each entry of the result, in its order.
    pairs: Vec<[u32; 2]>,
    /// Whether the result may leave [`REACH`], so that each lane is divided by its largest entry.
    is_rescaled: bool,
    is_in_total: bool,
}

impl Lanes {
    /// `graph` has a likelihood on each of `seen`. `None` if lanes would not be faster, or would pass `limit` bytes.
    pub(super) fn new(
        graph: &FactorGraph,
        schedule: &Schedule,
        seen: &[NodeId],
        asked: &[NodeId],
        limit: u64,
    ) -> Option<Self> {
        let Schedule { messages, products, .. } = schedule;
        let entries: f64 = messages.iter().map(|message| message.entries).sum();
        if *products > MOST_PRODUCTS.min(MOST_PRODUCTS_EACH * graph.potentials.len() as f64)
            || entries * size_of::<Lane>() as f64 + products * 8.0 > limit as f64
        {
            return None;
        }
        let place = |end: &mut usize, length: usize| Some(std::mem::replace(end, *end + length)..*end);
        let places = messages.iter().map(|message| message.entries as usize).scan(0, place).collect_vec();
        let mut is_in_total = vec![false; messages.len()];
        schedule.totals.iter().for_each(|&total| is_in_total[total] = true);
        for (id, message) in messages.iter().enumerate().rev() {
            if let (true, MessageSource::Contract { factors, .. }) = (is_in_total[id], message.source) {
                factors.into_iter().for_each(|factor| is_in_total[factor] = true);
            }
        }

        let mut block = vec![[1.0; LANES]; entries as usize];
        let (mut inputs, mut contractions, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        let mut reduction = Reduction::new(graph, &schedule.variables);
        let columns: rustc_hash::FxHashMap<NodeId, usize> = seen.iter().copied().zip(0..).collect();
        // For each message, how many powers of two from 1 its entries may lie.
        let mut reach = vec![0.0; messages.len()];
        for (id, message) in messages.iter().enumerate().skip(ONE + 1) {
            let out = places[id].clone();
            if let MessageSource::Load(potential) = message.source {
                let (numbers, column) = match potential {
                    InitialPotential::Cpt(node) => (graph.network.node(node).table(), None),
                    InitialPotential::Likelihood(node) => {
                        (graph.findings.get(node)?.soft.as_deref()?, columns.get(&node))
                    }
                    InitialPotential::Factor(_) | InitialPotential::Probe(_) => return None,
                };
                reduction.select(graph.scope_of(potential), &message.scope);
                for (entry, at) in out.zip(reduction.offsets()) {
                    let weight = numbers[at];
                    block[entry] = [weight; LANES];
                    reach[id] = if weight > 0.0 { weight.log2().abs().max(reach[id]) } else { reach[id] };
                    inputs.extend(column.map(|&column| Input { entry, column, state: at as u32, weight }));
                }
                if reach[id] > REACH {
                    return None;
                }
            } else if let MessageSource::Contract { factors: [a, b], products, .. } = message.source {
                let mut axes = axes(schedule, &places, id, [a, b]);
                axes.sort_by_key(|axis| axis.strides[0]);
                list_offsets(&axes, &mut offsets);
                let pair =
                    |&[_, i, j]: &[usize; 3]| [(places[a].start + i) as u32, (places[b].start + j) as u32];
                let bound = reach[a] + reach[b] + (products / message.entries).log2();
                reach[id] = if bound > REACH { REACH / 2.0 } else { bound };
                let (pairs, is_in_total) = (offsets.iter().map(pair).collect(), is_in_total[id]);
                contractions.push(Contraction { out, pairs, is_rescaled: bound > REACH, is_in_total });
            }
        }
        let (mut answers, mut width) = (Vec::new(), 0);
        for (&node, &message) in asked.iter().zip(&schedule.answers) {
            reduction.select([node].into_iter(), &messages[message].scope);
            answers.push((places[message].clone(), reduction.offsets().map(|state| width + state).collect()));
            width += graph.network.node(node).states.len();
        }
        let totals = schedule.totals.iter().map(|&total| places[total].start).collect();
        Some(Self { block, inputs, contractions, totals, answers, posteriors: vec![[0.0; LANES]; width] })
    }

    /// ln P(evidence) for each case, which has a state or a gap for each node that may be seen. It is not finite if the
    /// case is impossible, or if its numbers lie too far apart for doubles.
    pub fn propagate(&mut self, cases: [&[u32]; LANES]) -> Lane {
        for &Input { entry, column, state, weight } in &self.inputs {
            let fits = |seen: u32| (seen == state) | (seen == Column::UNSEEN);
            self.block[entry] = from_fn(|lane| weight * f64::from(u8::from(fits(cases[lane][column]))));
        }
        let mut logs = [0.0; LANES];
        contract(&self.contractions, &mut self.block, &mut logs);
        for &total in &self.totals {
            logs = from_fn(|lane| logs[lane] + self.block[total][lane].ln());
        }
        normalise(&self.answers, &self.block, &mut self.posteriors);
        logs
    }

    /// Those of one of the last cases, end to end.
    pub fn posteriors(&self, lane: usize) -> Vec<f64> {
        self.posteriors.iter().map(|lanes| lanes[lane]).collect()
    }
}

/// Adds to `logs` what rescaling takes out of the total.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn contract(contractions: &[Contraction], block: &mut [Lane], logs: &mut Lane) {
    for Contraction { out, pairs, is_rescaled, is_in_total } in contractions {
        let (earlier, rest) = block.split_at_mut(out.start);
        let out = &mut rest[..out.len()];
        let terms = pairs.len() / out.len();
        for (entry, pairs) in out.iter_mut().zip(pairs.chunks_exact(terms)) {
            let mut sum = [0.0; LANES];
            for &[a, b] in pairs {
                let (a, b) = (&earlier[a as usize], &earlier[b as usize]);
                for lane in 0..LANES {
                    sum[lane] += a[lane] * b[lane];
                }
            }
            *entry = sum;
        }
        if *is_rescaled {
            let largest =
                out.iter().fold([0.0; LANES], |most: Lane, entry| from_fn(|at| most[at].max(entry[at])));
            for entry in out {
                *entry = from_fn(|lane| entry[lane] / largest[lane]);
                let is_lost = |share: f64| share != 0.0 && share < (-REACH / 2.0).exp2();
                *logs = from_fn(|lane| if is_lost(entry[lane]) { f64::NAN } else { logs[lane] });
            }
            if *is_in_total {
                *logs = from_fn(|lane| logs[lane] + largest[lane].ln());
            }
        }
    }
}

/// As for a single case, only what is certain comes out as 1.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn normalise(answers: &[(Range<usize>, Vec<usize>)], block: &[Lane], posteriors: &mut [Lane]) {
    for (message, places) in answers {
        let (entries, mut total, mut possible) = (&block[message.clone()], [0.0; LANES], [0.0; LANES]);
        for entry in entries {
            for lane in 0..LANES {
                total[lane] += entry[lane];
                possible[lane] += if entry[lane] > 0.0 { 1.0 } else { 0.0 };
            }
        }
        for (entry, &place) in entries.iter().zip(places) {
            for lane in 0..LANES {
                let most = if possible[lane] > 1.0 { 1f64.next_down() } else { 1.0 };
                posteriors[place][lane] = (entry[lane] / total[lane]).min(most);
            }
        }
    }
}
