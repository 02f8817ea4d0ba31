//! Posteriors in a network of independent causes and of gates below them, as diagnostic models are.

use itertools::Itertools;
use rayon::prelude::*;

use super::frontier::{Link, Sign, Sweep};
use super::order::sweep_order;
use crate::infer::factor::{Scaled, normalised};
use crate::infer::junction_tree::{QueryContext, QueryResult};
use crate::model::gate::add_effect;
use crate::model::{Findings, Network, NodeId, NoisyMax};
use crate::progress::{Cancelled, Progress};

/// The last level of a gate is what the others leave, which saves a sweep, if that loses under three digits.
const LEAST_REST: f64 = 1e-3;

pub struct TwoLayers<'a> {
    network: &'a Network,
    /// For each node that is settled or is a cause, its distribution given the findings but for the signs.
    weights: Vec<Vec<Scaled>>,
    /// P(those findings).
    constant: Scaled,
    /// The gates that are seen to have an effect, and have a cause in doubt.
    signs: Vec<Sign>,
    /// Their causes in the order of the sweep, and the step of each node that is one of those.
    swept: Vec<NodeId>,
    steps: Vec<Option<usize>>,
}

fn scaled(numbers: &[f64]) -> Vec<Scaled> {
    numbers.iter().copied().map(Scaled::new).collect()
}

impl<'a> TwoLayers<'a> {
    /// `None` if what the question needs is of another shape, or if a junction tree may do better.
    pub fn new(context: QueryContext<'a>, asked: &[NodeId], memory_limit: u64) -> Option<Self> {
        let QueryContext { network, findings, factors, .. } = context;
        let parents = |node| findings.acting_parents(network, node).iter().copied();
        let is_cause = |node| parents(node).all(|parent| findings.is_settled(parent));
        let is_seen_gate = |node| {
            network.node(node).gate().is_some() && findings.is_settled(node) && !findings.is_forced(node)
        };
        let fits_as_gate = |node| {
            network.node(node).gate().is_some()
                && (findings.get(node).is_none() || findings.is_settled(node))
                && parents(node).all(|parent| findings.is_settled(parent) || is_cause(parent))
        };
        let is_relevant = context.relevant(asked);
        let relevant = || network.parents_first().iter().copied().filter(|&node| is_relevant[node]);
        if !factors.is_empty() || !relevant().all(|node| is_cause(node) || fits_as_gate(node)) {
            return None;
        }
        let count = network.nodes().len();
        let (weights, steps) = (vec![Vec::new(); count], vec![None; count]);
        let mut layers =
            Self { network, weights, constant: Scaled::one(), signs: Vec::new(), swept: Vec::new(), steps };
        let (mut present, is_ancestor) = (Vec::new(), context.relevant(&[]));
        for node in relevant().filter(|&node| is_cause(node) || is_seen_gate(node)) {
            present.extend(layers.weigh(node, findings, is_seen_gate(node)));
        }
        for node in relevant() {
            let total: Scaled = layers.weights[node].iter().copied().sum();
            if is_ancestor[node] {
                layers.constant = layers.constant * total;
            }
            if !total.is_zero() {
                layers.weights[node].iter_mut().for_each(|weight| *weight = *weight / total);
            }
        }
        let in_doubt = |&(node, _): &(NodeId, usize)| {
            parents(node).filter(|&cause| !findings.is_settled(cause)).collect()
        };
        layers.swept = sweep_order(&present.iter().map(in_doubt).collect_vec());
        layers.swept.iter().enumerate().for_each(|(step, &cause)| layers.steps[cause] = Some(step));
        for (node, level) in present {
            let leak = layers.leak(node);
            match layers.sign(node, &leak, level) {
                sign if sign.links.is_empty() => layers.constant = layers.constant * leak[level],
                sign => layers.signs.push(sign),
            }
        }
        layers.is_worthwhile(memory_limit).then_some(layers)
    }

    /// Takes in `node`, after its parents. Gives it with its level if it is a gate that is seen to have an effect.
    fn weigh(&mut self, node: NodeId, findings: &Findings, is_seen_gate: bool) -> Option<(NodeId, usize)> {
        let own = self.network.node(node);
        let weight = |state| Scaled::new(findings.get(node).map_or(1.0, |finding| finding.weight(state)));
        self.weights[node] = (0..own.states.len()).map(weight).collect();
        let states = own.parents.iter().filter_map(|&parent| findings.state(parent));
        let chances = match own.gate() {
            _ if findings.is_forced(node) => return None,
            Some(gate) if is_seen_gate => {
                let level = gate.level_of(findings.state(node)?);
                if level > 0 {
                    return Some((node, level));
                }
                for (at, &cause) in own.parents.iter().enumerate() {
                    for (weight, effect) in self.weights[cause].iter_mut().zip(gate.effects_of(at)) {
                        *weight = *weight * Scaled::new(effect[0]);
                    }
                }
                scaled(&gate.by_state(&gate.leak))
            }
            Some(gate) => by_state(gate, &gate.total_effect(states, Scaled::new)),
            None => scaled(own.row(self.network.rows(node).index(states))),
        };
        self.weights[node].iter_mut().zip(chances).for_each(|(weight, p)| *weight = *weight * p);
        None
    }

    /// With many signs and few causes, it is less work to go through the states of the causes.
    fn is_worthwhile(&self, memory_limit: u64) -> bool {
        let sweep = Sweep::new(self.signs.iter(), self.swept.len());
        let (all, largest) = (sweep.sizes().sum::<f64>(), sweep.sizes().fold(0.0, f64::max));
        let settings: f64 = self.swept.iter().map(|&cause| self.weights[cause].len() as f64).product();
        // A sweep with one more sign has three buffers of twice the size.
        let entries = all.max(6.0 * largest * rayon::current_num_threads() as f64) + 4.0 * largest;
        largest <= settings.max(1024.0) && entries * size_of::<Scaled>() as f64 <= memory_limit as f64
    }

    fn gate(&self, node: NodeId) -> &'a NoisyMax {
        self.network.node(node).gate().expect("a node that is no cause is a gate")
    }

    /// The effect of a gate's leak together with its causes that are not swept, which are independent of all else.
    fn leak(&self, node: NodeId) -> Vec<Scaled> {
        let gate = self.gate(node);
        let mut total = scaled(&gate.leak);
        for (at, &cause) in self.network.node(node).parents.iter().enumerate() {
            if self.steps[cause].is_none() {
                let mean = |level: usize| {
                    let terms = gate.effects_of(at).zip(&self.weights[cause]);
                    terms.map(|(effect, &weight)| Scaled::new(effect[level]) * weight).sum()
                };
                add_effect(&mut total, &(0..gate.levels()).map(mean).collect_vec());
            }
        }
        total
    }

    /// The place among a gate's parents of each that is swept, with its step.
    fn swept_causes(&self, node: NodeId) -> impl Iterator<Item = (usize, usize)> {
        self.network
            .node(node)
            .parents
            .iter()
            .enumerate()
            .filter_map(|(at, &cause)| Some((at, self.steps[cause]?)))
    }

    fn sign(&self, node: NodeId, leak: &[Scaled], level: usize) -> Sign {
        let links = |(at, step)| {
            (step, self.gate(node).effects_of(at).map(|effect| Link::new(effect, level)).collect())
        };
        Sign { leak: Link::new(leak, level), links: self.swept_causes(node).map(links).collect() }
    }

    /// `None` if the findings are impossible.
    pub fn solve(&self, asked: &[NodeId], progress: &Progress) -> Result<Option<QueryResult>, Cancelled> {
        progress.begin(asked.len() as u64);
        let sweep = &Sweep::new(self.signs.iter(), self.swept.len());
        let weights = &self.swept.iter().map(|&cause| self.weights[cause].clone()).collect_vec();
        let needs_likelihoods = asked.iter().any(|&node| self.steps[node].is_some());
        let likelihoods = if needs_likelihoods { sweep.likelihoods(weights, progress)? } else { Vec::new() };
        let joint =
            |step: usize| likelihoods[step].iter().zip(&weights[step]).map(|(&p, &weight)| p * weight);
        let total = if needs_likelihoods { joint(0).sum() } else { sweep.total(weights, progress)? };
        let Some(log_total) = (total * self.constant).ln() else { return Ok(None) };
        let posterior = |&node: &NodeId| {
            let joint = match self.steps[node] {
                Some(step) => joint(step).collect(),
                None if self.weights[node].is_empty() => {
                    self.unseen_gate(node, sweep, weights, total, progress)?
                }
                None => self.weights[node].clone(),
            };
            progress.advance(1).map(|()| normalised(&joint).collect_vec())
        };
        let posteriors: Vec<_> = asked.par_iter().map(posterior).collect::<Result<_, Cancelled>>()?;
        Ok(Some(QueryResult { log_total, posteriors: posteriors.concat(), states: Vec::new() }))
    }

    /// The posterior of a gate with no finding, up to a factor. Each level is tried as one more finding.
    fn unseen_gate(
        &self,
        node: NodeId,
        sweep: &Sweep,
        weights: &[Vec<Scaled>],
        total: Scaled,
        progress: &Progress,
    ) -> Result<Vec<Scaled>, Cancelled> {
        let (gate, leak) = (self.gate(node), self.leak(node));
        if self.swept_causes(node).next().is_none() {
            return Ok(by_state(gate, &leak));
        }
        let mut if_absent = weights.to_vec();
        for (at, step) in self.swept_causes(node) {
            if_absent[step]
                .iter_mut()
                .zip(gate.effects_of(at))
                .for_each(|(weight, effect)| *weight = *weight * Scaled::new(effect[0]));
        }
        let mut joint = vec![leak[0] * sweep.total(&if_absent, progress)?];
        for level in 1..gate.levels() {
            let rest = 1.0 - (joint.iter().copied().sum::<Scaled>() / total).to_f64();
            joint.push(if level + 1 == gate.levels() && rest >= LEAST_REST {
                total * Scaled::new(rest)
            } else {
                let sign = self.sign(node, &leak, level);
                Sweep::new(self.signs.iter().chain([&sign]), weights.len()).total(weights, progress)?
            });
        }
        Ok(by_state(gate, &joint))
    }
}

fn by_state(gate: &NoisyMax, levels: &[Scaled]) -> Vec<Scaled> {
    (0..gate.levels()).map(|state| levels[gate.level_of(state)]).collect()
}
