//! The beliefs that are on show, and the earlier ones that they are compared with.

use std::mem::discriminant;
use std::sync::Arc;

use crate::draw::graph::Belief;
use crate::infer::{Beliefs, InferError};
use crate::model::{Network, Node, NodeId};

/// Beliefs with the network that they were computed on, which may be of an earlier revision.
#[derive(Clone)]
pub struct KeyedBeliefs {
    pub network: Arc<Network>,
    pub beliefs: Arc<Beliefs>,
}

impl KeyedBeliefs {
    /// Empty unless the node was asked about, and had the states and the kind that it has now. In time, it is the
    /// belief at step 0.
    pub fn belief(&self, node: &Node) -> Belief<'_> {
        let is_alike = |&id: &NodeId| {
            let then = self.network.node(id);
            then.states == node.states() && discriminant(then.kind()) == discriminant(&node.kind)
        };
        self.network.id(node.key).filter(is_alike).map(|id| Belief::of(&self.beliefs, id)).unwrap_or_default()
    }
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
    /// The belief in `node`, even if it is stale.
    pub fn now(&self, node: &Node) -> Option<&[f64]> {
        self.current.as_ref()?.belief(node).chances
    }

    pub fn fresh(&self, node: &Node) -> Option<&[f64]> {
        self.now(node).filter(|_| !self.stale)
    }
}
