//! Time: a model with an edge from the step before compiles to its first two steps, which repeat to any length.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Cpd, Kind, MAX_NODES, Model, Network, NetworkError, NetworkNode, Node, NodeId, NodeKey, Parent, Problem,
};
use crate::text::names::NameIndex;

/// How a network's nodes stand in time. Step 0 has every node of the model, in file order, and each later step has
/// those that are not static.
#[derive(Clone, Debug)]
pub struct Unrolling {
    pub steps: usize,
    /// The nodes of step 0 that repeat, in order.
    pub repeating: Vec<NodeId>,
    first_step: usize,
}

impl Unrolling {
    /// The node of step 0 that `node` repeats, and its step.
    pub fn origin(&self, node: NodeId) -> (NodeId, usize) {
        match node.checked_sub(self.first_step) {
            Some(later) => (self.repeating[later % self.repeating.len()], 1 + later / self.repeating.len()),
            None => (node, 0),
        }
    }

    /// A node of step 0, at `step`. A static node is itself at every step.
    pub fn at(&self, node: NodeId, step: usize) -> NodeId {
        match self.repeating.binary_search(&node) {
            Ok(place) if step > 0 => self.first_step + (step - 1) * self.repeating.len() + place,
            _ => node,
        }
    }
}

/// `name@step`.
pub fn name_at(name: &str, step: impl std::fmt::Display) -> String {
    format!("{name}@{step}")
}

/// A name that [`name_at`] gave, without its step.
pub fn name_without_step(name: &str) -> &str {
    name.rsplit_once('@').map_or(name, |(name, _)| name)
}

impl Node {
    pub fn has_earlier_parent(&self) -> bool {
        self.parents.iter().any(|parent| parent.earlier)
    }

    /// The node as it is at step 0: with no parent from the step before, and its first table.
    pub fn at_first_step(&self) -> Self {
        let mut node = Self { first: None, ..self.clone() };
        if self.has_earlier_parent() {
            node.parents.retain(|parent| !parent.earlier);
            node.kind = self.first.clone().unwrap_or_else(|| match self.kind {
                Kind::Chance(_) => Cpd::Missing.into(),
                Kind::Decision => Kind::Decision,
                Kind::Utility(_) => Kind::Utility(Arc::default()),
            });
        }
        node
    }
}

impl Model {
    /// Whether it repeats in time.
    pub(crate) fn is_dynamic(&self) -> bool {
        self.nodes.iter().any(Node::has_earlier_parent)
    }

    /// Step 0 alone, with the same keys and names.
    pub(crate) fn at_first_step(&self) -> Self {
        Self { nodes: self.nodes.iter().map(Node::at_first_step).collect(), ..self.clone() }
    }

    /// A parent as a file names it: `Rain`, or `Rain@-1`.
    pub(crate) fn parent_name(&self, parent: Parent) -> String {
        let name = &self.nodes[parent].name;
        if parent.earlier { name_at(name, -1) } else { name.clone() }
    }

    /// The structure must be sound.
    pub(super) fn compile_two_steps(self) -> Result<Network, NetworkError> {
        let repeating = self.nodes.iter().positions(|node| !node.is_static).collect_vec();
        let time = Unrolling { steps: 2, repeating, first_step: self.nodes.len() };
        let key_at = |key, step| self.nodes.position(key).map(|at| NodeKey::nth(time.at(at, step)));
        let placed = |id: NodeId| {
            let (at, step) = time.origin(id);
            let own = self.nodes.at(at);
            let mut node = if step == 0 { own.at_first_step() } else { Node { first: None, ..own.clone() } };
            let parents = node.parents.iter().filter_map(|p| key_at(p.node, step - usize::from(p.earlier)));
            (node.key, node.parents) = (NodeKey::nth(id), parents.map(Parent::from).collect());
            if !node.is_static {
                node.name = name_at(&node.name, step);
                node.title = node.title.map(|title| name_at(&title, step));
            }
            node
        };
        let two_steps = Self {
            name: self.name.clone(),
            description: self.description.clone(),
            nodes: (0..self.nodes.len() + time.repeating.len()).map(placed).collect(),
            scenarios: self.scenarios.iter().map(|saved| saved.map_nodes(|key| key_at(key, 0))).collect(),
            ..Self::default()
        };
        let mut network = two_steps.compile().map_err(|error| match error {
            NetworkError::Node { node, problem, .. } => {
                let (at, step) = time.origin(node);
                let is_first = step == 0 && self.nodes.at(at).has_earlier_parent();
                self.error_at(at, if is_first { problem.of_first_table() } else { problem })
            }
            other => other,
        })?;
        // A table that serves both steps was rescaled twice.
        network.rescaled.retain(|row| {
            let (at, step) = time.origin(row.node);
            step == 0 || self.nodes.at(at).has_earlier_parent()
        });
        network.rescaled.iter_mut().for_each(|row| row.node = time.origin(row.node).0);
        (network.keys, network.time) = (self.nodes.keys().iter().copied().collect(), Some(time));
        Ok(network)
    }
}

impl Problem {
    fn of_first_table(self) -> Self {
        match self {
            Self::NoTable | Self::NoPayoffs => Self::NoFirstTable,
            other => Self::InFirstTable(Box::new(other)),
        }
    }
}

impl Network {
    /// `None` if the network does not repeat.
    pub fn time(&self) -> Option<&Unrolling> {
        self.time.as_ref()
    }

    /// A network that repeats, over `steps` steps. It must have at least two to begin with, as it has when compiled.
    pub fn unrolled(&self, steps: usize) -> Result<Self, NetworkError> {
        let Some(time) = self.time.clone().filter(|time| time.steps != steps) else {
            return Ok(self.clone());
        };
        let most = 1 + (MAX_NODES - time.first_step) / time.repeating.len();
        if !(1..=most).contains(&steps) {
            return Err(NetworkError::Steps { most });
        }
        let placed = |id: NodeId| -> NetworkNode {
            let (origin, step) = time.origin(id);
            let mut node = self.nodes[time.at(origin, step.min(1))].clone();
            if step > 1 {
                for parent in &mut node.variable.parents {
                    let (origin, its_step) = time.origin(*parent);
                    *parent = time.at(origin, step - 1 + its_step);
                }
                node.variable.name = name_at(name_without_step(&node.name), step);
                node.variable.title =
                    node.title.as_ref().map(|title| name_at(name_without_step(title), step));
            }
            node
        };
        let nodes = (0..time.first_step + (steps - 1) * time.repeating.len()).map(placed).collect_vec();
        let index = NameIndex::new(nodes.iter().map(|node| &node.name)).map_err(|at| NetworkError::Node {
            node: time.origin(at).0,
            name: nodes[at].name.clone(),
            problem: Problem::DoubledNode,
        })?;
        let mut network = Self { index, time: Some(Unrolling { steps, ..time }), ..self.with_nodes(nodes) };
        network.scenarios.retain(|scenario| scenario.findings.nodes().all(|node| node < network.nodes.len()));
        Ok(network)
    }
}
