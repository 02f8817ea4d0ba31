//! What the side panel and the editor want shown on the graph.

use std::collections::{HashMap, HashSet};

use crate::model::{Network, NodeAt, NodeId, NodeKey};
use crate::text::{Rich, Role};

/// Cleared before every round of syncing, so a mark lasts only while some part keeps setting it.
#[derive(Debug)]
pub struct Marks<N = NodeId> {
    pub nodes: HashMap<N, Mark>,
    /// Edges to light, as parent and child.
    pub edges: HashSet<(N, N)>,
    /// Edges that could as well point the other way.
    pub undirected: HashSet<(N, N)>,
    /// Edges that have their place in the layout, but are not drawn yet.
    pub hidden: HashSet<(N, N)>,
    /// A node to keep in view, in place of the selected one.
    pub follow: Option<N>,
    /// What each mark means, for the foot of the graph.
    pub legend: Vec<Rich>,
}

impl<N> Default for Marks<N> {
    fn default() -> Self {
        let [edges, undirected, hidden] = Default::default();
        Self { nodes: HashMap::new(), edges, undirected, hidden, follow: None, legend: Vec::new() }
    }
}

impl Marks {
    /// The same marks on the nodes of the model that `network` was compiled from. In time, only those at
    /// `step` are kept, and whatever is lit.
    pub fn by_key(self, network: &Network, step: usize) -> Marks<NodeKey> {
        let is_at = |node, step| network.id_at(NodeAt { node: network.key(node), step }) == Some(node);
        let (lit, others): (Vec<_>, Vec<_>) =
            self.nodes.into_iter().partition(|(_, mark)| mark.role == Role::Lit);
        let nodes = others.into_iter().filter(|&(node, _)| is_at(node, step)).chain(lit);
        let edges = self.edges.into_iter().filter(|&(from, to)| is_at(from, network.node_at(to).step));
        Marks {
            nodes: nodes.map(|(node, mark)| (network.key(node), mark)).collect(),
            edges: edges.map(|(from, to)| (network.key(from), network.key(to))).collect(),
            follow: self.follow.map(|node| network.key(node)),
            legend: self.legend,
            ..Marks::default()
        }
    }

    /// `mark` on each of `nodes`, with its `meaning` in the legend if there are any.
    pub fn on(nodes: impl IntoIterator<Item = NodeId>, mark: Mark, meaning: &str) -> Self {
        let legend = mark.sign().and(format!(" {meaning}"), Role::Muted);
        let nodes: HashMap<_, _> = nodes.into_iter().map(|node| (node, mark.clone())).collect();
        Self { legend: Vec::from_iter((!nodes.is_empty()).then_some(legend)), nodes, ..Self::default() }
    }

    /// Lights the nodes that a step of a working is about, and keeps the first in view.
    pub fn lit(nodes: &[NodeId], meaning: &str) -> Self {
        Self { follow: nodes.first().copied(), ..Self::on(nodes.iter().copied(), Mark::lit(), meaning) }
    }

    pub fn light_edges_into(&mut self, node: NodeId, parents: &[NodeId]) {
        self.edges.extend(parents.iter().map(|&parent| (parent, node)));
    }

    /// Adds `more`. A node keeps the mark that it has, and the legend explains only marks that show.
    pub fn merge(&mut self, more: &Self) {
        let before = self.nodes.len();
        self.nodes.reserve(more.nodes.len());
        for (&node, mark) in &more.nodes {
            self.nodes.entry(node).or_insert_with(|| mark.clone());
        }
        self.edges.extend(&more.edges);
        if self.nodes.len() > before {
            self.legend.extend_from_slice(&more.legend);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Tints the node. `Muted` dims all of it, and `Lit` lights it.
    pub role: Role,
    /// One cell beside the name, since colour alone must not carry the meaning.
    pub badge: char,
    /// A state to single out.
    pub state: Option<usize>,
    /// Stands beside that state, in place of all the node's beliefs.
    pub word: Option<&'static str>,
}

impl Mark {
    pub fn new(role: Role, badge: char) -> Self {
        Self { role, badge, state: None, word: None }
    }

    pub fn lit() -> Self {
        Self::new(Role::Lit, '▶')
    }

    /// The badge, as both the graph and its legend draw it. In reverse video a single sign is hard to make out.
    pub fn sign(&self) -> Rich {
        Rich::new(self.badge.to_string(), if self.role == Role::Lit { Role::Warning } else { self.role })
    }
}
