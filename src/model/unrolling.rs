//! Where each node of a network that repeats stands in time.

use std::ops::Range;

use super::{MAX_NODES, NodeId};

/// How a network's nodes stand in time. Step 0 has every node of the model, in file order, and each later step has
/// those that are not static.
#[derive(Clone, Debug)]
pub struct Unrolling {
    pub steps: usize,
    /// The nodes of step 0 that repeat, in order.
    pub repeating: Vec<NodeId>,
    pub(super) first_step: usize,
}

impl Unrolling {
    /// The node of step 0 that `node` repeats, and its step.
    pub fn origin(&self, node: NodeId) -> (NodeId, usize) {
        match node.checked_sub(self.first_step) {
            Some(later) => (self.repeating[later % self.repeating.len()], 1 + later / self.repeating.len()),
            None => (node, 0),
        }
    }

    /// The most steps that the network can be unrolled to.
    pub fn most_steps(&self) -> usize {
        1 + (MAX_NODES - self.first_step) / self.repeating.len()
    }

    /// The nodes of step 0, which are those of the model.
    pub fn slice(&self) -> Range<NodeId> {
        0..self.first_step
    }

    /// Whether `node` exists once for all steps.
    pub fn is_static(&self, node: NodeId) -> bool {
        node < self.first_step && self.repeating.binary_search(&node).is_err()
    }

    /// A node of step 0, at `step`. A static node is itself at every step.
    pub fn at(&self, node: NodeId, step: usize) -> NodeId {
        match self.repeating.binary_search(&node) {
            Ok(place) if step > 0 => self.first_step + (step - 1) * self.repeating.len() + place,
            _ => node,
        }
    }
}
