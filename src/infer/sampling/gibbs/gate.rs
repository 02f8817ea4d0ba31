//! A wide gate as a factor of Gibbs sampling, whose entries are computed as they are needed.

use crate::model::{Findings, Network, NodeId, NoisyMax};

pub(super) struct GateFactor {
    node: NodeId,
    parents: Vec<NodeId>,
    gate: NoisyMax,
    /// For each state of the node, its level and the logarithm of its likelihood.
    states: Vec<(usize, f64)>,
}

impl GateFactor {
    pub fn new(network: &Network, findings: &Findings, node: NodeId, gate: &NoisyMax) -> Self {
        let state = |state| {
            (gate.level_of(state), findings.get(node).map_or(0.0, |finding| finding.weight(state).ln()))
        };
        let (parents, states) = (network.node(node).parents.clone(), (0..gate.levels()).map(state).collect());
        Self { node, parents, gate: gate.clone(), states }
    }

    pub fn log(&self, state_of: impl Fn(NodeId) -> u32) -> f64 {
        let (level, log_likelihood) = self.states[state_of(self.node) as usize];
        let (mut below, mut at) = (self.gate.leak[..level].iter().sum::<f64>(), self.gate.leak[level]);
        for (cause, &parent) in self.parents.iter().enumerate() {
            let effect = self.gate.effect(cause, state_of(parent) as usize);
            let stays: f64 = effect[..level].iter().sum();
            (below, at) = (below * stays, at * (stays + effect[level]) + below * effect[level]);
        }
        at.ln() + log_likelihood
    }

    /// Logarithms that every entry lies between, while the node is in one of `states`. The leak alone brings about a
    /// level, if no cause goes beyond it.
    pub fn bounds(&self, states: &[u32]) -> Vec<f64> {
        let of_state = |&state: &u32| {
            let (level, log_likelihood) = self.states[state as usize];
            let least_up_to = |cause| {
                self.gate
                    .effects_of(cause)
                    .map(|effect| effect[..=level].iter().sum::<f64>().ln())
                    .fold(0.0, f64::min)
            };
            let least = self.gate.leak[level].ln() + (0..self.parents.len()).map(least_up_to).sum::<f64>();
            [least + log_likelihood, log_likelihood]
        };
        states.iter().flat_map(of_state).collect()
    }
}
