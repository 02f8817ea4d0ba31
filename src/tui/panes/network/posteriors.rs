//! The beliefs that are on show, and the earlier ones that they are compared with.

use std::mem::discriminant;
use std::sync::Arc;

use crate::draw::graph::Belief;
use crate::infer::{Beliefs, InferError};
use crate::model::{Network, Node, NodeAt, NodeId};

/// Beliefs with the network that they were computed on, which may be of an earlier revision.
#[derive(Clone)]
pub struct KeyedBeliefs {
    pub network: Arc<Network>,
    pub beliefs: Arc<Beliefs>,
    /// The step of the network that is on show.
    pub step: usize,
}

impl KeyedBeliefs {
    /// Empty unless the node was asked about, and had the states and the kind that it has now.
    pub fn belief(&self, node: &Node) -> Belief<'_> {
        let id = id_of_alike(&self.network, node)
            .and_then(|_| self.network.id_at(NodeAt { node: node.key, step: self.step }));
        id.filter(|id| self.network.ids().contains(id))
            .map(|id| Belief::of(&self.beliefs, id))
            .unwrap_or_default()
    }
}

/// What `node` is in a `network` that may be of an earlier revision, if it had the same states and kind then.
pub fn id_of_alike(network: &Network, node: &Node) -> Option<NodeId> {
    network.id(node.key).filter(|&id| {
        let then = network.node(id);
        // Nearly always the two share one list, which spares a large network its comparisons.
        let has_states = std::ptr::eq(&*then.states, node.states()) || *then.states == *node.states();
        has_states && discriminant(then.kind()) == discriminant(&node.kind)
    })
}

/// The live beliefs, as the graph and the tabs read them.
#[derive(Default)]
pub struct Posteriors {
    pub current: Option<KeyedBeliefs>,
    /// From before the last change, to show which way each belief moved.
    pub previous: Option<KeyedBeliefs>,
    /// With no findings. They are here only while there are some, and only if they fit in memory.
    pub priors: Option<KeyedBeliefs>,
    /// What the axes of densities are set by: `current`, or what that was before a slide.
    pub framed: Option<KeyedBeliefs>,
    /// Whether `current` belongs to an earlier situation.
    pub stale: bool,
    /// Why beliefs are missing.
    pub error: Option<InferError>,
    /// Counts the changes to `current` and `previous`.
    pub updates: u64,
}

impl Posteriors {
    /// Has every set of beliefs speak of `step`.
    pub fn turn_to(&mut self, step: usize) {
        let all = [&mut self.current, &mut self.previous, &mut self.priors, &mut self.framed];
        for beliefs in all.into_iter().flatten().filter(|beliefs| beliefs.step != step) {
            (beliefs.step, self.updates) = (step, self.updates + 1);
        }
    }

    /// The belief in `node`, even if it is stale.
    pub fn now(&self, node: &Node) -> Option<&[f64]> {
        self.current.as_ref()?.belief(node).chances
    }

    /// The belief in a node of the present situation.
    pub fn fresh(&self, node: NodeId) -> Option<&[f64]> {
        self.current.as_ref().filter(|_| !self.stale)?.beliefs.of(node)
    }
}
