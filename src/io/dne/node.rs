//! A node of a DNE file, and the ways in which its table and its finding may give a state.

use super::blocks::NodeBlock;
use crate::io::builder::{Builder, Reference};
use crate::model::{Levels, NodeId};

/// A node's block, with the fields that its table and its finding need.
pub struct NeticaNode<'a> {
    pub block: &'a NodeBlock<'a>,
    pub levels: Levels,
    pub parents: Vec<Reference<'a>>,
}

/// The state that `label` gives: by a number such as `#0`, by a value among the levels, or by name.
pub fn state(builder: &Builder, node: NodeId, fields: &NeticaNode, label: &str) -> Result<usize, String> {
    let state = match label.strip_prefix('#') {
        Some(number) => number.parse().ok(),
        None => label.parse().ok().and_then(|value| level_of(value, &fields.levels)),
    };
    state.filter(|&state| state < builder.state_count(node)).map_or_else(|| builder.state(node, label), Ok)
}

/// Of several states with one value, the first.
fn level_of(value: f64, levels: &Levels) -> Option<usize> {
    match levels {
        Levels::Values(values) => values.iter().position(|&level| level == value),
        _ => levels.state_of(value),
    }
}
