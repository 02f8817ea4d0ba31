//! Sampling as it is done by hand, with every draw kept: rejection, likelihood weighting, and Gibbs sampling of one
//! node at a time.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;

use super::draws::{Draws, Source};
use super::{InitialFactor, Scaled};
use crate::infer::sampling::SamplingMethod;
use crate::infer::{Engine, InferError, WorkingError, ZeroRowError};
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

/// The most samples times nodes in one trace.
const MAX_STATES: usize = 1_000_000;

/// What is done at one node of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// This random number fell on the node's row or, for Gibbs, on its conditional.
    Drawn(f64),
    /// This random number decided whether rejection keeps a state that a likelihood weighs.
    Tested(f64),
    /// Weighting gave the node the state that it was seen in.
    Observed,
    /// An intervention or a decision set the node.
    Set,
}

#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub node: NodeId,
    pub action: Action,
    /// The weight of the sample after it. That is 0 for a sample that is rejected.
    pub weight: Scaled,
}

#[derive(Clone, Debug)]
pub struct Sample {
    /// Never empty. A sample of Gibbs has one.
    pub draws: Vec<Draw>,
    /// By node. A node that the sample did not reach has 0.
    pub states: Vec<usize>,
}

impl Sample {
    pub fn weight(&self) -> Scaled {
        self.draws.last().map_or(Scaled::one(), |draw| draw.weight)
    }
}

#[derive(Debug)]
pub struct SampleTrace {
    pub method: SamplingMethod,
    /// With any plan built in. Only its nodes that have tables take part.
    pub network: Arc<Network>,
    pub findings: Findings,
    /// The nodes in the order in which they are visited.
    pub order: Vec<NodeId>,
    /// By node, the state that Gibbs starts from.
    pub start: Vec<usize>,
    pub samples: Vec<Sample>,
    /// How many of the given numbers were left, too few for another sample.
    pub unused: usize,
    decisions: Vec<NodeId>,
}

impl SampleTrace {
    /// The findings and the `query` must be on nodes that have states.
    pub fn new(
        method: SamplingMethod,
        engine: &mut Engine,
        findings: &Findings,
        query: NodeId,
        draws: &Draws,
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let network = engine.under_plan(findings, &[query], progress)?;
        let mut trace = Self {
            method,
            findings: findings.clone(),
            order: Vec::new(),
            start: Vec::new(),
            samples: Vec::new(),
            unused: 0,
            decisions: engine.network().decisions().collect(),
            network,
        };
        if method == SamplingMethod::Gibbs {
            trace.order = trace.members().filter(|&node| findings.state(node).is_none()).collect();
            trace.start = trace.likeliest_start(draws, engine.memory_limit(), progress)?;
        } else {
            trace.order = trace.forward_order();
        }
        let (mut source, most) = (Source::new(draws), MAX_STATES / trace.network.nodes().len());
        while trace.samples.len() < draws.most_samples() {
            progress.check()?;
            let left = source.left();
            let sample = match method {
                SamplingMethod::Gibbs => trace.redraw(&mut source),
                _ => trace.forward(&mut source)?,
            };
            let Some(sample) = sample else {
                trace.unused = left.unwrap_or(0);
                break;
            };
            if trace.samples.len() == most {
                return Err(WorkingError::Samples { limit: most }.into());
            }
            trace.samples.push(sample);
            // Samples that take no number would never use up the given ones.
            if left.is_some() && source.left() == left {
                break;
            }
        }
        Ok(trace)
    }

    /// The nodes that take part, in file order.
    pub fn members(&self) -> impl Iterator<Item = NodeId> {
        self.network.ids().filter(|&node| self.network.node(node).has_table())
    }

    /// The next node is the earliest in the file whose parents have been.
    fn forward_order(&self) -> Vec<NodeId> {
        let mut parents_left = self.network.ids().map(|node| self.parents(node).len()).collect_vec();
        let mut ready: BinaryHeap<_> =
            self.members().filter(|&node| parents_left[node] == 0).map(Reverse).collect();
        let mut order = Vec::new();
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for child in self.children(node) {
                parents_left[child] -= 1;
                if parents_left[child] == 0 {
                    ready.push(Reverse(child));
                }
            }
        }
        order
    }

    /// The given start, and for every other node the state that is likeliest with it.
    fn likeliest_start(
        &self,
        draws: &Draws,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Vec<usize>, InferError> {
        let refusal = |reason: String| InferError::from(WorkingError::Start(reason));
        let mut known = self.findings.clone();
        let given = draws.start.resolve(&self.network).map_err(|error| refusal(error.to_string()))?;
        for (node, finding) in given.iter().filter(|&(node, _)| self.network.node(node).has_table()) {
            known
                .add(node, self.network.node(node), finding.clone())
                .map_err(|error| refusal(error.to_string()))?;
        }
        let mut engine = Engine::new(Arc::new(self.network.to_discrete()), memory_limit);
        engine.check_zero_rows(&self.findings, &self.order, progress)?;
        let likeliest = match engine.most_probable(&known, &self.members().collect_vec(), progress) {
            Err(InferError::Impossible { described, .. }) => {
                Err(refusal(format!("{described} cannot happen")))
            }
            other => other,
        }?;
        let mut start = vec![0; self.network.nodes().len()];
        for (node, state) in likeliest.states {
            start[node] = state;
        }
        Ok(start)
    }

    /// One sample by rejection or weighting. `None` if the numbers run out.
    fn forward(&self, source: &mut Source) -> Result<Option<Sample>, ZeroRowError> {
        let mut sample = Sample { draws: Vec::new(), states: vec![0; self.network.nodes().len()] };
        for &node in &self.order {
            let (finding, row) = (self.findings.get(node), self.row(node, &sample.states));
            let (forced, weight) = (finding.and_then(|finding| finding.forced), sample.weight());
            let first_possible = row.iter().position(|&chance| chance > 0.0);
            let Some(possible) = forced.or(first_possible) else {
                if weight.is_zero() {
                    break;
                }
                let row = self.network.row_of(node, |parent| sample.states[parent]);
                return Err(ZeroRowError::Reached(self.network.zero_row(node, row)));
            };
            if forced.is_some() || self.is_decision(node) {
                sample.states[node] = possible;
                sample.draws.push(Draw { node, action: Action::Set, weight });
                continue;
            }
            let is_weighting = self.method == SamplingMethod::Weighting;
            if let Some(seen) = self.findings.state(node).filter(|_| is_weighting) {
                let weight = weight * Scaled::new(row[seen]) * Scaled::new(self.likelihood(node, seen));
                sample.states[node] = seen;
                sample.draws.push(Draw { node, action: Action::Observed, weight });
                continue;
            }
            let Some((number, state)) = source.draw(&row) else { return Ok(None) };
            sample.states[node] = state;
            let mut push = |action, factor| {
                sample.draws.push(Draw { node, action, weight: weight * Scaled::new(factor) })
            };
            if is_weighting {
                push(Action::Drawn(number), self.likelihood(node, state));
                continue;
            }
            let chances = self.keeping(node, state);
            push(Action::Drawn(number), f64::from(chances[0] > 0.0));
            if chances.iter().all(|&chance| chance > 0.0) {
                let Some((number, verdict)) = source.draw(&chances) else { return Ok(None) };
                push(Action::Tested(number), f64::from(verdict == 0));
            }
            if sample.weight().is_zero() {
                break;
            }
        }
        Ok(Some(sample))
    }

    /// The next sample by Gibbs. `None` if the numbers run out.
    fn redraw(&self, source: &mut Source) -> Option<Sample> {
        let node = self.order[self.samples.len() % self.order.len()];
        let mut states = self.samples.last().map_or(&self.start, |last| &last.states).clone();
        let (number, state) = source.draw(&self.conditional(node, &states))?;
        states[node] = state;
        Some(Sample {
            draws: vec![Draw { node, action: Action::Drawn(number), weight: Scaled::one() }],
            states,
        })
    }

    pub fn is_decision(&self, node: NodeId) -> bool {
        self.decisions.contains(&node)
    }

    /// Those that act on it, which an intervention leaves none of.
    pub fn parents(&self, node: NodeId) -> &[NodeId] {
        self.findings.acting_parents(&self.network, node)
    }

    /// Those that take part, and that it acts on.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let children = self.network.children(node).iter().copied();
        children.filter(|&child| self.network.node(child).has_table() && !self.findings.is_forced(child))
    }

    /// The row of the node's table for the `states` of its parents.
    pub fn row(&self, node: NodeId, states: &[usize]) -> Cow<'_, [f64]> {
        self.network.row_given(node, |parent| states[parent])
    }

    /// The weight that the findings give to one state.
    pub fn likelihood(&self, node: NodeId, state: usize) -> f64 {
        self.findings.get(node).map_or(1.0, |finding| finding.weight(state))
    }

    /// The chances that rejection keeps and rejects `state`. The state of highest likelihood is always kept.
    pub fn keeping(&self, node: NodeId, state: usize) -> [f64; 2] {
        let Some(finding) = self.findings.get(node) else { return [1.0, 0.0] };
        let highest =
            finding.likelihood(self.network.node(node).states.len()).into_iter().fold(0.0, f64::max);
        let kept = finding.weight(state) / highest;
        [kept, 1.0 - kept]
    }

    /// The factors that mention `node`, each with its number for every state of that node while the others are in
    /// `states`: its own row, its children's entries and any likelihood.
    pub fn blanket_factors(&self, node: NodeId, states: &[usize]) -> Vec<(InitialFactor, Vec<f64>)> {
        let (count, mut supposed) = (self.network.node(node).states.len(), states.to_vec());
        let mut factors = vec![(InitialFactor::Table(node), self.row(node, states).to_vec())];
        for child in self.children(node) {
            let entry = |state| {
                supposed[node] = state;
                self.row(child, &supposed)[states[child]]
            };
            factors.push((InitialFactor::Table(child), (0..count).map(entry).collect()));
        }
        let likelihood = self.findings.get(node).map(|finding| finding.likelihood(count));
        factors.extend(likelihood.map(|weights| (InitialFactor::Likelihood(node), weights)));
        factors
    }

    /// P(node | its Markov blanket).
    pub fn conditional(&self, node: NodeId, states: &[usize]) -> Vec<f64> {
        shares(&products(&self.blanket_factors(node, states)))
    }

    /// For each state of `node`, the weight that the first `count` samples give it.
    pub fn tally(&self, node: NodeId, count: usize) -> Vec<Scaled> {
        let mut sums = vec![Scaled::ZERO; self.network.node(node).states.len()];
        for sample in &self.samples[..count] {
            sums[sample.states[node]] = sums[sample.states[node]] + sample.weight();
        }
        sums
    }
}

/// For each state, the product of its numbers in `factors`.
pub fn products(factors: &[(InitialFactor, Vec<f64>)]) -> Vec<Scaled> {
    let product = |state: usize| factors.iter().map(|(_, numbers)| Scaled::new(numbers[state])).product();
    (0..factors.first().map_or(0, |(_, numbers)| numbers.len())).map(product).collect()
}

/// Each weight's share of them all.
pub fn shares(weights: &[Scaled]) -> Vec<f64> {
    let total: Scaled = weights.iter().copied().sum();
    weights.iter().map(|&weight| (weight / total).to_f64()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, brute_posterior, random_findings, random_network, seeded};

    fn trace(
        method: SamplingMethod,
        network: &Arc<Network>,
        findings: &Findings,
        draws: &Draws,
    ) -> SampleTrace {
        let engine = &mut Engine::new(network.clone(), 1 << 30);
        SampleTrace::new(method, engine, findings, 0, draws, &Progress::default()).unwrap()
    }

    #[test]
    fn every_method_closes_in_on_the_posterior_under_every_kind_of_finding() {
        let mut checked = 0;
        for seed in 0..12 {
            let rng = &mut seeded(seed);
            let network = Arc::new(random_network(rng, 4, 0.0));
            let findings = random_findings(rng, &network);
            let Some(exact) = brute_posterior(&network, &findings, &[0]) else { continue };
            for method in SamplingMethod::ALL.into_iter().filter(|_| findings.state(0).is_none()) {
                let trace = trace(
                    method,
                    &network,
                    &findings,
                    &Draws { seed, samples: Some(6000), ..Draws::default() },
                );
                let kept = trace.samples.iter().filter(|sample| !sample.weight().is_zero()).count();
                for (share, exact) in shares(&trace.tally(0, 6000)).into_iter().zip(&exact) {
                    assert!(
                        (share - exact).abs() < 5.0 / (kept as f64).sqrt(),
                        "{seed} {method:?}: {share} {exact}"
                    );
                }
                checked += 1;
            }
        }
        assert!(checked >= 15, "{checked}");
    }

    #[test]
    fn a_gibbs_conditional_is_the_posterior_given_every_other_node() {
        for seed in 0..60 {
            let rng = &mut seeded(seed);
            let network = Arc::new(random_network(rng, 5, 0.2));
            let findings = random_findings(rng, &network);
            if findings.state(0).is_some() || brute_posterior(&network, &findings, &[0]).is_none() {
                continue;
            }
            let trace =
                trace(SamplingMethod::Gibbs, &network, &findings, &Draws { seed, ..Draws::default() });
            for Sample { draws, states } in &trace.samples {
                let (node, mut known) = (draws[0].node, findings.clone());
                for &other in trace.order.iter().filter(|&&other| other != node) {
                    known.set(other, crate::model::Finding::observed(states[other]));
                }
                assert_close(
                    &trace.conditional(node, states),
                    &brute_posterior(&network, &known, &[node]).unwrap(),
                );
            }
        }
    }
}
