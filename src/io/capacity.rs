//! What each format can hold, what it must be told outright, and the refusal of a model that needs more.

use itertools::Itertools;

use super::format::Format;
use crate::infer::decision::{memory_arrows, order_arrows};
use crate::model::{Levels, Model, Network, NetworkError, Node, NodeId, Scale};
use crate::text::names::quoted;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Unsound(#[from] NetworkError),
    #[error("{0} files can be read but not written")]
    ReadOnly(Format),
    #[error("node {}: {format} cannot hold {cause}; write {able}", quoted(.name))]
    Unfit { name: String, cause: &'static str, format: Format, able: String },
}

impl Format {
    pub(crate) fn holds_decisions(self) -> bool {
        !matches!(self, Self::Bif | Self::Uai)
    }

    /// The part of `scale` that the format has fields for.
    pub(super) fn held_scale(self, scale: &Scale) -> Scale {
        // Hugin wants its numbers to rise.
        let rises = match &scale.levels {
            Levels::None => true,
            Levels::Bounds(bounds) => bounds.is_sorted(),
            Levels::Values(values) => values.is_sorted_by(|a, b| a < b),
        };
        match self {
            Self::Dne => scale.clone(),
            Self::Net if rises => Scale { levels: scale.levels.clone(), unit: None },
            _ => Scale::default(),
        }
    }
}

/// Refuses a model that would give other answers once written, and names the formats that can hold it.
pub fn check(model: &Model, format: Format) -> Result<(), WriteError> {
    let Some((node, cause)) = obstacle(model, format) else { return Ok(()) };
    let able =
        Format::written().filter(|&(other, _)| other != Format::Dot && obstacle(model, other).is_none());
    let able = able.map(|(other, extension)| format!("{other} (.{extension})")).join(" or ");
    Err(WriteError::Unfit { name: node.name.clone(), cause, format, able })
}

/// The arrows into decisions that a file needs so that its own tool solves the same problem. Every tool takes the order
/// from the arrows alone, and Hugin and aGrUM let a decision know only its parents.
pub fn implied_arrows(network: &Network, format: Format) -> Result<Vec<(NodeId, NodeId)>, WriteError> {
    let Some(decision) = network.decisions().last().filter(|_| format != Format::Dot) else {
        return Ok(Vec::new());
    };
    let mut arrows = order_arrows(network);
    if matches!(format, Format::Net | Format::XmlBif) {
        arrows.extend(memory_arrows(network).map_err(|_| WriteError::Unfit {
            name: network.node(decision).name.clone(),
            cause: "a decision that must remember so much",
            format,
            able: "YAML (.yaml)".into(),
        })?);
    }
    Ok(arrows.into_iter().unique().collect())
}

/// The first node that `format` cannot hold, and what it is.
fn obstacle(model: &Model, format: Format) -> Option<(&Node, &'static str)> {
    let first = |cause, is: &dyn Fn(&Node) -> bool| Some((model.nodes.iter().find(|node| is(node))?, cause));
    let is_discrete_chance = |node: &Node| node.cpd().is_some() && !node.is_gaussian();
    match format {
        Format::Yaml | Format::Dot => None,
        Format::Xdsl if model.is_dynamic() => {
            first("a Gaussian node in a network that repeats", &Node::is_gaussian).or_else(|| {
                first("a decision or a utility in a network that repeats", &|node| node.cpd().is_none())
            })
        }
        _ if model.is_dynamic() => {
            first("a node with a parent from the step before", &Node::has_earlier_parent)
        }
        Format::Net => None,
        Format::Xdsl if model.nodes.iter().all(Node::is_gaussian) => None,
        Format::Xdsl => first("a Gaussian node among nodes of other kinds", &Node::is_gaussian),
        _ if model.nodes.iter().any(Node::is_gaussian) => first("a Gaussian node", &Node::is_gaussian),
        _ if format.holds_decisions() => None,
        _ if !model.nodes.iter().any(is_discrete_chance) => first("a decision or a utility", &|_| true),
        _ => {
            let chance = model.nodes.iter().filter(|node| is_discrete_chance(node));
            let mut parents = chance.flat_map(|node| &node.parents).map(|&parent| &model.nodes[parent]);
            Some((parents.find(|parent| parent.is_decision())?, "a decision that a chance node depends on"))
        }
    }
}
