//! What the side panel and the editor want shown on the graph.

use std::collections::{HashMap, HashSet};

use crate::network::NodeId;
use crate::text::{Rich, Role};

/// Cleared before every round of syncing, so a mark lasts only while some part keeps setting it.
#[derive(Debug, Default)]
pub struct Marks {
    pub nodes: HashMap<NodeId, Mark>,
    /// Edges to light, as parent and child.
    pub edges: HashSet<(NodeId, NodeId)>,
    /// A node to keep in view, in place of the selected one.
    pub follow: Option<NodeId>,
    /// What the marks mean, for the foot of the graph.
    pub legend: Option<Rich>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Tints the node. `Muted` dims all of it, and `Lit` lights it.
    pub role: Role,
    /// One cell beside the name, since colour alone must not carry the meaning.
    pub badge: char,
    /// A state to single out.
    pub state: Option<usize>,
}

impl Mark {
    pub fn new(role: Role, badge: char) -> Self {
        Self { role, badge, state: None }
    }
}
