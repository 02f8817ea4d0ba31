//! What a question needs of a network that repeats, and what each step must hand to the next.

use itertools::Itertools;

use crate::model::{Network, NodeId, Unrolling, graph};

/// Nodes go by their ids at step 0, in rising order.
pub struct Interface {
    /// Those that are seen or asked about, and their ancestors at any step. The rest sum to 1.
    pub relevant: Vec<NodeId>,
    /// The discrete nodes that are handed on.
    pub discrete: Vec<NodeId>,
    pub groups: Vec<GaussianGroup>,
}

/// Gaussian nodes that edges connect, within a step or across steps.
pub struct GaussianGroup {
    pub nodes: Vec<NodeId>,
    /// Those that are handed on.
    pub carried: Vec<NodeId>,
    pub static_switches: Vec<NodeId>,
}

/// A decision is given, so what was known when it was made has no bearing.
pub fn acting_parents(network: &Network, node: NodeId) -> &[NodeId] {
    if network.node(node).is_decision() { &[] } else { &network.node(node).parents }
}

impl Interface {
    /// `named` are the nodes that are seen or asked about.
    pub fn new(network: &Network, time: &Unrolling, named: &[NodeId]) -> Self {
        let (count, is_gaussian) =
            (time.slice().len(), |node: NodeId| network.node(node).normals().is_some());
        let later_parents = |node| acting_parents(network, time.at(node, 1));
        let origins = |node| later_parents(node).iter().map(|&parent| time.origin(parent).0).collect_vec();
        let parents = time.slice().map(origins).collect_vec();
        let is_relevant = graph::reachable(count, named.iter().copied(), |node| &parents[node][..]);
        let relevant = is_relevant.into_iter().positions(|is| is).collect_vec();

        let (mut is_carried, mut neighbours) = (vec![false; count], vec![Vec::new(); count]);
        for &node in named {
            is_carried[node] = time.is_static(node);
        }
        for &node in &relevant {
            for (&parent, &origin) in later_parents(node).iter().zip(&parents[node]) {
                let is_switch = is_gaussian(node) && !is_gaussian(origin);
                is_carried[origin] |= parent < count && (is_switch || !time.is_static(node));
                if is_gaussian(origin) {
                    neighbours[node].push(origin);
                    neighbours[origin].push(node);
                }
            }
        }
        let (mut ungrouped, discrete): (Vec<_>, Vec<_>) =
            relevant.iter().partition(|&&node| is_gaussian(node));
        let mut groups = Vec::new();
        while let Some(&seed) = ungrouped.first() {
            let is_member = graph::reachable(count, [seed], |node| &neighbours[node][..]);
            let nodes = ungrouped.extract_if(.., |node| is_member[*node]).collect_vec();
            let switches = nodes.iter().flat_map(|&node| &parents[node]).copied().sorted().dedup();
            groups.push(GaussianGroup {
                carried: nodes.iter().copied().filter(|&node| is_carried[node]).collect(),
                static_switches: switches
                    .filter(|&node| time.is_static(node) && !is_gaussian(node))
                    .collect(),
                nodes,
            });
        }
        Self { relevant, discrete: discrete.into_iter().filter(|&node| is_carried[node]).collect(), groups }
    }
}
