//! Many samples side by side. Drawing one node for all of them at once keeps its table in the cache, and
//! lets the loops run without a branch.

use crate::network::NodeId;

pub struct Batch {
    len: usize,
    /// The states of the first node in every sample, then those of the second, and so on.
    states: Vec<u32>,
    pub(super) log_weights: Vec<f64>,
}

impl Batch {
    /// How many samples a batch holds at most, so that it takes about 2 MiB.
    pub(super) fn capacity(nodes: usize) -> usize {
        ((1 << 19) / nodes.max(1)).clamp(16, 1024)
    }

    pub(super) fn new(nodes: usize, len: usize) -> Self {
        Self { len, states: vec![0; nodes * len], log_weights: vec![0.0; len] }
    }

    pub fn samples(&self) -> usize {
        self.len
    }

    /// The state of `node` in each sample.
    pub fn states(&self, node: NodeId) -> &[u32] {
        &self.states[node * self.len..][..self.len]
    }

    pub(super) fn states_mut(&mut self, node: NodeId) -> &mut [u32] {
        &mut self.states[node * self.len..][..self.len]
    }
}
