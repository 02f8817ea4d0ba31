//! What each format can hold, what it must be told outright, and the refusal of a model that needs more.

use itertools::Itertools;

use super::builder::SAVED_EVIDENCE;
use super::format::Format;
use super::gates;
use super::xml::is_attribute_text;
use crate::infer::decision::{memory_arrows, order_arrows};
use crate::model::{
    Diagnosis, Finding, Levels, Model, Network, NetworkError, Node, NodeAt, NodeId, Scale, Scenario,
    StateTitles, Variable,
};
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

    /// The titles that the format has a field for, when the states of `node` are `written` under those names.
    pub(super) fn held_state_titles(self, node: &Variable, written: &[String]) -> StateTitles {
        let title = |(state, name): (usize, &String)| match self {
            Self::Xdsl => node.state_titles.get(state).filter(|title| is_attribute_text(title)),
            Self::Dne => Some(node.state_label(state)).filter(|label| label != name),
            _ => None,
        };
        written.iter().enumerate().map(title).collect()
    }

    /// The part of `diagnosis` that the format has fields for. GeNIe gives a node one role, and has no range of costs.
    pub(super) fn held_diagnosis(self, diagnosis: &Diagnosis) -> Diagnosis {
        if self != Self::Xdsl {
            return Diagnosis::default();
        }
        Diagnosis {
            watched: diagnosis.watched.clone(),
            is_observation: diagnosis.is_observation && !diagnosis.is_watched(),
            cost: diagnosis.cost.filter(|cost| cost.fixed().is_some()),
        }
    }

    /// The scenarios whose findings a file of another tool holds. Those are observed states alone, and a scenario goes
    /// whole or not at all. GeNIe has named cases; Netica and JavaBayes have one set of findings.
    pub(super) fn held_scenarios(self, model: &Model) -> Vec<&Scenario> {
        let repeats = model.is_dynamic();
        let is_held = |(at, finding): (NodeAt, &Finding)| {
            let node = &model.nodes[at.node];
            finding.observed.is_some_and(|state| *finding == Finding::observed(state))
                && (self.holds_decisions() || node.cpd().is_some())
                && (node.is_static || !repeats)
        };
        let fitting = model
            .scenarios
            .iter()
            .filter(|saved| !saved.findings.is_empty() && saved.findings.iter().all(is_held));
        match self {
            Self::Xdsl => fitting.filter(|saved| is_attribute_text(&saved.name)).collect(),
            Self::Dne | Self::Bif | Self::XmlBif => {
                Vec::from_iter(fitting.min_by_key(|saved| saved.name != SAVED_EVIDENCE))
            }
            _ => Vec::new(),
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
    let Some(decision) = network.decisions().last() else {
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
    if let Some(gate) = gates::too_large(model, format) {
        return Some((gate, "this gate, and the table that it stands for is too large"));
    }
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
