//! The arrows that a diagram implies and does not draw, each as a parent and a decision.

use itertools::Itertools;

use super::stage::Stage;
use super::timeline::Timeline;
use crate::infer::error::InferError;
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

/// From each decision to the next, wherever no path leads there already.
pub fn order_arrows(network: &Network) -> Vec<(NodeId, NodeId)> {
    let timeline = Timeline::new(network, &Findings::default()).expect("only a finding can be at fault");
    let is_drawn = |&(earlier, later): &(NodeId, NodeId)| {
        network.node(later).parents.iter().any(|&parent| timeline.waits_for[parent] == Some(earlier))
    };
    timeline.open.iter().copied().tuple_windows().filter(|pair| !is_drawn(pair)).collect()
}

/// From each requisite observation that a decision only remembers. Fails if no memory could hold the policies.
pub fn memory_arrows(network: &Network) -> Result<Vec<(NodeId, NodeId)>, InferError> {
    let timeline = Timeline::new(network, &Findings::default())?;
    let (stages, _) = Stage::all(&timeline, u64::MAX, &Progress::default())?;
    let arrows = stages.iter().flat_map(|stage| stage.context.iter().map(|&known| (known, stage.decision)));
    Ok(arrows.filter(|(known, decision)| !network.node(*decision).parents.contains(known)).collect())
}
