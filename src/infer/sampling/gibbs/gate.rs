//! A wide gate as a factor of Gibbs sampling, whose entries are computed as they are needed.

use crate::infer::domains::Domains;
use crate::model::{Findings, Network, NodeId, NoisyMax};

/// States are given as positions in the domains.
pub(super) struct GateFactor {
    node: NodeId,
    /// Each parent, and where its states start among [`Level::effects`].
    causes: Vec<(NodeId, usize)>,
    /// One for each state of the node.
    levels: Vec<Level>,
}

struct Level {
    log_likelihood: f64,
    leak: Effect,
    effects: Vec<Effect>,
}

/// The chances that some causes stay below a level, and that they reach it and no more.
#[derive(Clone, Copy)]
struct Effect {
    below: f64,
    at: f64,
}

impl Effect {
    fn with(self, other: Self) -> Self {
        Self {
            below: self.below * other.below,
            at: self.at * (other.below + other.at) + self.below * other.at,
        }
    }
}

impl GateFactor {
    pub fn new(
        network: &Network,
        findings: &Findings,
        domains: &Domains,
        node: NodeId,
        gate: &NoisyMax,
    ) -> Self {
        let (mut causes, mut effects) = (Vec::new(), Vec::new());
        for (cause, &parent) in network.node(node).parents.iter().enumerate() {
            causes.push((parent, effects.len()));
            effects.extend(domains.of(parent).iter().map(|&state| gate.effect(cause, state as usize)));
        }
        let level = |&state: &u32| {
            let level = gate.level_of(state as usize);
            let split = |effect: &[f64]| Effect { below: effect[..level].iter().sum(), at: effect[level] };
            Level {
                log_likelihood: findings.get(node).map_or(0.0, |finding| finding.weight(state as usize).ln()),
                leak: split(&gate.leak),
                effects: effects.iter().copied().map(split).collect(),
            }
        };
        Self { node, causes, levels: domains.of(node).iter().map(level).collect() }
    }

    pub fn log(&self, state_of: impl Fn(NodeId) -> u32) -> f64 {
        let level = &self.levels[state_of(self.node) as usize];
        level.joined(level.leak, &self.causes, state_of).at.ln() + level.log_likelihood
    }

    /// Adds to `scores` the logarithm for each state of `member`, while the others stay `at` theirs.
    pub fn add_logs(&self, member: NodeId, at: &[u32], scores: &mut [f64]) {
        let Some(cause) = self.causes.iter().position(|&(parent, _)| parent == member) else {
            for (score, state) in scores.iter_mut().zip(0..) {
                *score += self.log(|node| if node == member { state } else { at[node] });
            }
            return;
        };
        let level = &self.levels[at[self.node] as usize];
        let earlier = level.joined(level.leak, &self.causes[..cause], |node| at[node]);
        let others = level.joined(earlier, &self.causes[cause + 1..], |node| at[node]);
        for (score, &own) in scores.iter_mut().zip(&level.effects[self.causes[cause].1..]) {
            *score += others.with(own).at.ln() + level.log_likelihood;
        }
    }

    /// Logarithms that every entry lies between. The leak alone brings about a level, if no cause goes beyond it.
    pub fn bounds(&self, domains: &Domains) -> Vec<f64> {
        let of_level = |Level { log_likelihood, leak, effects }: &Level| {
            let least_up_to = |&(parent, start): &(NodeId, usize)| {
                let own = &effects[start..][..domains.sizes()[parent]];
                own.iter().map(|effect| (effect.below + effect.at).ln()).fold(0.0, f64::min)
            };
            [
                leak.at.ln() + self.causes.iter().map(least_up_to).sum::<f64>() + log_likelihood,
                *log_likelihood,
            ]
        };
        self.levels.iter().flat_map(of_level).collect()
    }
}

impl Level {
    fn joined(&self, start: Effect, causes: &[(NodeId, usize)], state_of: impl Fn(NodeId) -> u32) -> Effect {
        causes
            .iter()
            .fold(start, |all, &(parent, first)| all.with(self.effects[first + state_of(parent) as usize]))
    }
}
