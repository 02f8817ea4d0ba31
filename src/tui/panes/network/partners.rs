//! Which Gaussian nodes the selected one can be plotted against, in the Gaussian pane.

use std::collections::VecDeque;

use itertools::{Itertools, chain};

use super::session::Session;
use super::situation::Situation;
use crate::model::NodeId;
use crate::model::independence::connected;

/// A forced node has no distribution to draw.
fn plottable(Situation { network, findings, .. }: &Situation, node: NodeId) -> bool {
    network.node(node).normals().is_some() && !findings.is_forced(node)
}

/// The selected node, if it can be plotted and so can another.
pub fn pairable(session: &Session) -> Option<(Situation, NodeId)> {
    let (situation, node) = (session.situation()?, session.id(session.selected()?)?);
    let is_partner = |other| other != node && plottable(&situation, other);
    (session.is_on_node() && plottable(&situation, node) && situation.network.ids().any(is_partner))
        .then_some((situation, node))
}

/// The query comes first, then the nodes that depend on `node`: the nearest first and, of those, the observed.
pub fn partners(situation: &Situation, node: NodeId, query: Option<NodeId>) -> Vec<NodeId> {
    let Situation { network, findings, .. } = situation;
    let (mut distances, mut waiting) = (vec![usize::MAX; network.nodes().len()], VecDeque::from([node]));
    distances[node] = 0;
    while let Some(near) = waiting.pop_front() {
        for &next in chain(&network.node(near).parents, network.children(near)) {
            if distances[next] == usize::MAX {
                distances[next] = distances[near] + 1;
                waiting.push_back(next);
            }
        }
    }
    let is_linked =
        connected(network, &findings.map_nodes(|other| (other != node).then_some(other)), &[node]);
    let rank = |&other: &NodeId| {
        let depends = distances[other] == 1 || is_linked[other];
        (Some(other) != query, !depends, distances[other], !findings.is_settled(other))
    };
    network.ids().filter(|&other| other != node && plottable(situation, other)).sorted_by_key(rank).collect()
}
