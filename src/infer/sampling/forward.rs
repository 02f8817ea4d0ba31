//! Forward sampling: drawing each node after its parents, which every sampler here is built on.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;

use super::SamplingTarget;
use super::batch::{Batch, BatchShape};
use super::normals::Normals;
use super::random::Random;
use crate::infer::InferError;
use crate::infer::factor::normalise_logs;
use crate::model::gate::{add_effect, is_inert};
use crate::model::{Network, NodeId, NoisyMax};

/// Random numbers lie below this, so that a threshold can lie above them all and a zero is never drawn.
const SCALE: f64 = (1u32 << 31) as f64;

pub(super) struct Forward {
    pub(super) shape: BatchShape,
    samplers: Vec<NodeSampler>,
    pub(super) normals: Option<Arc<Normals>>,
}

struct NodeSampler {
    node: NodeId,
    /// Each with its number of states.
    parents: Vec<(NodeId, u32)>,
    /// For each row, where each state but the last ends on the scale of random numbers.
    thresholds: Vec<u32>,
    per_row: usize,
    finding: Option<EvidenceWeight>,
    /// A wide gate has no rows until it is given a batch, and then one for each sample. It is weighed by any likelihood.
    gate: Option<(NoisyMax, Option<Vec<f64>>)>,
}

/// What a finding does to a sample's weight.
enum EvidenceWeight {
    /// For each row, the logarithm of the chance that it gives the finding.
    Weigh(Vec<f64>),
    /// The sample is kept with its state's chance, which is the likelihood over the largest likelihood.
    Test { chances: Vec<u32>, log_largest: f64 },
}

impl Forward {
    /// Draws the rest of what the question needs, for a batch that holds the findings' discrete ancestors.
    pub(super) fn completing(target: SamplingTarget, normals: &Option<Arc<Normals>>) -> Self {
        let given = target.findings.relevant(target.network, &[]);
        Self::over(target, normals, |node| (!given[node]).then(|| NodeSampler::plain(target.network, node)))
    }

    pub(super) fn rejecting(target: SamplingTarget, normals: &Option<Arc<Normals>>) -> Self {
        Self::toward(target, normals, |node, likelihood| {
            let largest = likelihood.iter().copied().fold(0.0, f64::max);
            let chances = likelihood.iter().map(|weight| (weight / largest * SCALE).round() as u32).collect();
            let finding = Some(EvidenceWeight::Test { chances, log_largest: largest.ln() });
            NodeSampler { finding, ..NodeSampler::plain(target.network, node) }
        })
    }

    pub(super) fn weighting(target: SamplingTarget, normals: &Option<Arc<Normals>>) -> Self {
        Self::toward(target, normals, |node, likelihood| {
            let variable = target.network.node(node);
            match variable.gate().filter(|_| variable.is_wide()) {
                Some(gate) => NodeSampler {
                    finding: Some(EvidenceWeight::Weigh(
                        likelihood.iter().map(|weight| weight.ln()).collect(),
                    )),
                    gate: Some((gate.clone(), Some(likelihood))),
                    ..NodeSampler::plain(target.network, node)
                },
                None => NodeSampler::weighed(
                    node,
                    sized(target.network, &variable.parents),
                    variable.table(),
                    &likelihood,
                ),
            }
        })
    }

    /// Draws only the nodes that the question needs. `observed` makes the step for a node with a likelihood.
    fn toward(
        target @ SamplingTarget { network, findings, .. }: SamplingTarget,
        normals: &Option<Arc<Normals>>,
        observed: impl Fn(NodeId, Vec<f64>) -> NodeSampler,
    ) -> Self {
        Self::over(target, normals, |node| {
            let states = network.node(node).states.len();
            match findings.get(node).map(|finding| finding.likelihood(states)) {
                None => Some(NodeSampler::plain(network, node)),
                Some(likelihood) if findings.is_forced(node) => {
                    Some(NodeSampler::weighed(node, Vec::new(), &vec![1.0; states], &likelihood))
                }
                Some(likelihood) => Some(observed(node, likelihood)),
            }
        })
    }

    fn over(
        SamplingTarget { network, findings, nodes, .. }: SamplingTarget,
        normals: &Option<Arc<Normals>>,
        sampler: impl FnMut(NodeId) -> Option<NodeSampler>,
    ) -> Self {
        let is_held = findings.relevant(network, nodes);
        let held = network.parents_first().iter().copied().filter(|&node| is_held[node]);
        let samplers = held.filter(|&node| network.node(node).has_table()).filter_map(sampler).collect();
        Self { shape: BatchShape::new(&is_held, normals.is_some()), samplers, normals: normals.clone() }
    }

    pub(super) fn cost(&self) -> u64 {
        let discrete: u64 = self.samplers.iter().map(|sampler| 2 + sampler.parents.len() as u64).sum();
        discrete + self.normals.as_deref().map_or(0, Normals::cost)
    }

    /// The logarithm of a weight that no sample can exceed.
    pub(super) fn log_weight_bound(&self) -> f64 {
        let largest = |effect: &EvidenceWeight| match effect {
            EvidenceWeight::Weigh(by_row) => by_row.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            EvidenceWeight::Test { log_largest, .. } => *log_largest,
        };
        let discrete: f64 =
            self.samplers.iter().filter_map(|sampler| sampler.finding.as_ref()).map(largest).sum();
        discrete + self.normals.as_deref().map_or(0.0, Normals::log_weight_bound)
    }

    /// Roughly the chance of the cases that rounding to the scale of random numbers keeps from being drawn.
    pub(super) fn resolution(&self) -> f64 {
        self.samplers.len() as f64 / SCALE
    }

    pub(super) fn fill(&self, batch: &mut Batch, rng: &mut Random) -> Result<(), InferError> {
        let (mut rows, mut random) = (vec![0; batch.samples()], vec![0; batch.samples()]);
        for sampler in &self.samplers {
            let for_batch = sampler.for_batch(batch);
            if for_batch.is_some() {
                rows.iter_mut().zip(0..).for_each(|(row, sample)| *row = sample);
            } else {
                rows.fill(0);
                for &(parent, states) in &sampler.parents {
                    rows.iter_mut()
                        .zip(batch.states(parent))
                        .for_each(|(row, state)| *row = *row * states + state);
                }
            }
            let drawing = for_batch.as_ref().unwrap_or(sampler);
            refill(&mut random, rng);
            drawing.draw(&rows, &random, batch.states_mut(sampler.node));
            match drawing.finding.as_ref().or(sampler.finding.as_ref()) {
                None => {}
                Some(EvidenceWeight::Weigh(by_row)) => {
                    let weights = batch.log_weights.iter_mut().zip(&rows);
                    weights.for_each(|(sum, &row)| *sum += by_row[row as usize]);
                }
                Some(EvidenceWeight::Test { chances, log_largest }) => {
                    refill(&mut random, rng);
                    for (sample, &random) in random.iter().enumerate() {
                        let kept = random < chances[batch.states(sampler.node)[sample] as usize];
                        batch.log_weights[sample] += [f64::NEG_INFINITY, *log_largest][usize::from(kept)];
                    }
                }
            }
        }
        self.normals.as_ref().map_or(Ok(()), |normals| normals.fill(batch, rng))
    }
}

fn refill(random: &mut [u32], rng: &mut Random) {
    rng.fill(random);
    random.iter_mut().for_each(|number| *number >>= 1);
}

/// Each of `nodes` with its number of states.
fn sized(network: &Network, nodes: &[NodeId]) -> Vec<(NodeId, u32)> {
    nodes.iter().map(|&node| (node, network.node(node).states.len() as u32)).collect()
}

impl NodeSampler {
    fn plain(network: &Network, node: NodeId) -> Self {
        let own = network.node(node);
        let gate = own.gate().filter(|_| own.is_wide()).map(|gate| (gate.clone(), None));
        let table = if own.is_wide() { &[] } else { own.table() };
        Self { gate, ..Self::new(node, sized(network, &own.parents), table, own.states.len()) }
    }

    /// For a wide gate, a sampler whose rows are those of the samples in `batch`.
    fn for_batch(&self, batch: &Batch) -> Option<Self> {
        let (gate, likelihood) = self.gate.as_ref()?;
        let mut totals = gate.leak.repeat(batch.samples());
        for (cause, &(parent, _)) in self.parents.iter().enumerate() {
            let acts = gate.effects_of(cause).map(|effect| !is_inert(effect)).collect_vec();
            for (sample, &state) in
                batch.states(parent).iter().enumerate().filter(|&(_, &state)| acts[state as usize])
            {
                add_effect(
                    &mut totals[sample * gate.levels()..][..gate.levels()],
                    gate.effect(cause, state as usize),
                );
            }
        }
        let table = gate.by_state(&totals);
        Some(match likelihood {
            Some(likelihood) => Self::weighed(self.node, Vec::new(), &table, likelihood),
            None => Self::new(self.node, Vec::new(), &table, gate.levels()),
        })
    }

    /// Draws in proportion to each entry times the likelihood, and weighs the sample by the row's total.
    fn weighed(node: NodeId, parents: Vec<(NodeId, u32)>, table: &[f64], likelihood: &[f64]) -> Self {
        // In logarithms, since a tiny entry times a tiny likelihood can be too small for an `f64`.
        let logs = table.iter().zip(likelihood.iter().cycle()).map(|(p, weight)| p.ln() + weight.ln());
        let mut table = logs.collect_vec();
        let log_totals = table.chunks_mut(likelihood.len()).map(normalise_logs).collect();
        Self {
            finding: Some(EvidenceWeight::Weigh(log_totals)),
            ..Self::new(node, parents, &table, likelihood.len())
        }
    }

    fn new(node: NodeId, parents: Vec<(NodeId, u32)>, table: &[f64], states: usize) -> Self {
        let per_row = states - 1;
        let ends = table.chunks(states).flat_map(|row| {
            row[..per_row].iter().scan(0.0, |sum, p| {
                *sum += p;
                Some((*sum * SCALE).round() as u32)
            })
        });
        Self { node, parents, thresholds: ends.collect(), per_row, finding: None, gate: None }
    }

    fn draw(&self, rows: &[u32], random: &[u32], states: &mut [u32]) {
        // With the length known to the compiler, the count over a row has neither loop nor branch.
        fn short<const N: usize>(thresholds: &[u32], rows: &[u32], random: &[u32], states: &mut [u32]) {
            let table = thresholds.as_chunks::<N>().0;
            for ((state, &row), random) in states.iter_mut().zip(rows).zip(random) {
                *state = table[row as usize].iter().map(|end| u32::from(end <= random)).sum();
            }
        }
        match self.per_row {
            1 => short::<1>(&self.thresholds, rows, random, states),
            2 => short::<2>(&self.thresholds, rows, random, states),
            3 => short::<3>(&self.thresholds, rows, random, states),
            length => {
                for ((state, &row), random) in states.iter_mut().zip(rows).zip(random) {
                    let ends = &self.thresholds[row as usize * length..][..length];
                    *state = ends.partition_point(|end| end <= random) as u32;
                }
            }
        }
    }
}
