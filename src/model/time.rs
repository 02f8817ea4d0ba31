//! Time: a model with an edge from the step before compiles to its first two steps, which repeat to any length.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Cpd, Kind, Model, Network, NetworkError, NetworkNode, Node, NodeId, NodeKey, Parent, Problem, StepError,
    Unrolling, Variable, find_node,
};
use crate::text::names::{NameIndex, UnknownName};

/// `name@step`.
pub fn name_at(name: &str, step: impl std::fmt::Display) -> String {
    format!("{name}@{step}")
}

/// A name that [`name_at`] gave, without its step.
pub fn name_without_step(name: &str) -> &str {
    name.rsplit_once('@').map_or(name, |(name, _)| name)
}

/// One of a node's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableKey {
    pub node: NodeKey,
    /// Whether it is the one for step 0 alone.
    pub is_first: bool,
}

impl From<NodeKey> for TableKey {
    fn from(node: NodeKey) -> Self {
        Self { node, is_first: false }
    }
}

impl TableKey {
    pub fn set(self, model: &mut Model, cpd: Cpd) {
        let node = &mut model.nodes[self.node];
        if self.is_first { node.first = Some(cpd.into()) } else { node.kind = cpd.into() }
    }

    /// The node with the parents and the numbers of this table.
    pub fn in_model(self, model: &Model) -> Node {
        let node = &model.nodes[self.node];
        if self.is_first { node.at_first_step() } else { node.clone() }
    }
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

    /// Step 0 alone, with the same keys and names, and no scenarios.
    pub(crate) fn at_first_step(&self) -> Self {
        Self {
            nodes: self.nodes.iter().map(Node::at_first_step).collect(),
            scenarios: Vec::new(),
            ..self.clone()
        }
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
        if let Some(node) = network.nodes.iter().position(NetworkNode::is_too_wide) {
            return Err(self.error_at(time.origin(node).0, Problem::NetworkTooLarge));
        }
        // A table that serves both steps was rescaled twice.
        network.rescaled.retain(|row| {
            let (at, step) = time.origin(row.node);
            step == 0 || self.nodes.at(at).has_earlier_parent()
        });
        network.rescaled.iter_mut().for_each(|row| row.node = time.origin(row.node).0);
        (network.keys, network.time) = (self.nodes.keys().iter().copied().collect(), Some(time));
        Ok(network.with_scenarios(&self.scenarios))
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

    /// The model's nodes under their own names, with the ids of step 0.
    pub fn slice(&self) -> Vec<Variable> {
        let Some(time) = &self.time else {
            return self.nodes.iter().map(|node| node.variable.clone()).collect();
        };
        let own = |node: NodeId| {
            let mut variable = self.nodes[node].variable.clone();
            if !time.is_static(node) {
                variable.name = name_without_step(&variable.name).into();
                variable.title = variable.title.map(|title| name_without_step(&title).into());
            }
            variable
        };
        time.slice().map(own).collect()
    }

    /// The node of [`Self::slice`] that has the name or the title `typed`.
    pub fn find_in_slice(&self, typed: &str) -> Result<NodeId, UnknownName> {
        let slice = self.slice();
        find_node(
            &NameIndex::new(slice.iter().map(|node| &node.name)).unwrap_or_default(),
            slice.iter(),
            typed,
        )
    }

    /// The step that `typed` names, however far the network is unrolled. `None` if it names no node. A node's own name
    /// is never split at `@`.
    pub fn step_named(&self, typed: &str) -> Option<Result<usize, StepError>> {
        let Some(time) = &self.time else { return self.get(typed).map(|_| Ok(0)) };
        let is_static = |name: &str| self.get(name).is_some_and(|node| time.is_static(node));
        let repeats =
            |name: &str| self.get(&name_at(name.trim(), 0)).is_some_and(|node| !time.is_static(node));
        if is_static(typed) {
            return Some(Ok(0));
        } else if repeats(typed) {
            return Some(Err(StepError::Missing(typed.trim().into())));
        }
        let (name, step) = typed.trim().rsplit_once('@')?;
        if is_static(name) {
            return Some(Err(StepError::Static(name.into())));
        }
        let last = time.most_steps() - 1;
        let found = step.parse().ok().filter(|&step| step <= last);
        repeats(name)
            .then(|| found.ok_or_else(|| StepError::Range { typed: typed.into(), name: name.into(), last }))
    }

    /// How many steps it takes to reach all of `names`. Those that name no node are passed over.
    pub fn steps_to_reach<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<usize, StepError> {
        let mut steps = names.into_iter().filter_map(|name| self.step_named(name));
        steps.try_fold(1, |most, step| Ok(most.max(step? + 1)))
    }

    /// A network that repeats, over `steps` steps.
    pub fn unrolled(&self, steps: usize) -> Result<Self, NetworkError> {
        let Some(time) = self.time.clone().filter(|time| time.steps != steps) else {
            return Ok(self.clone());
        };
        if let Some(longer) = &self.longer {
            return longer.unrolled(steps);
        }
        let most = time.most_steps();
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
        let longer = (steps == 1).then(|| self.clone().into());
        Ok(Self { index, longer, time: Some(Unrolling { steps, ..time }), ..self.with_nodes(nodes) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(nodes: &str) -> Network {
        Model::parse(&format!("nodes:\n{nodes}")).unwrap().compile().unwrap()
    }

    const WEAR: &str = "
  Make: {static: true, p: 0.5}
  Wear: {title: Worn out, parents: [Make, Wear@-1], p: [0.9, 0.2, 0.8, 0.1], first: [0.1, 0.3]}
  Noise@2: {parents: [Wear], p: [0.7, 0.1]}";

    #[test]
    fn each_step_has_the_parents_and_the_table_of_the_second() {
        let network = compiled(WEAR).unrolled(4).unwrap();
        let node = |name| network.node(network.find(name).unwrap());
        let parents = |name| node(name).parents.iter().map(|&parent| &network.node(parent).name).join(" ");
        assert_eq!(network.nodes().len(), 9);
        assert_eq!([parents("Wear@0"), parents("Worn out@3")], ["Make", "Make Wear@2"]);
        assert_eq!(parents("Noise@2@3"), "Wear@3");
        assert_eq!(node("Wear@3").table(), node("Wear@1").table());
        let time = network.time().unwrap();
        assert!(network.ids().all(|node| time.at(time.origin(node).0, time.origin(node).1) == node));
        assert_eq!(network.slice().iter().map(Variable::label).join(", "), "Make, Worn out, Noise@2");
    }

    #[test]
    fn the_steps_reach_the_last_that_is_named() {
        let network = compiled(WEAR);
        assert_eq!(network.steps_to_reach(["Make", "no such node@9"]), Ok(1));
        assert_eq!(network.steps_to_reach(["wear@3", "Noise@2@5", "Worn out@4"]), Ok(6));
        assert_eq!(network.steps_to_reach(["Noise@2"]), Err(StepError::Missing("Noise@2".into())));
        assert_eq!(network.steps_to_reach(["Make@1"]), Err(StepError::Static("Make".into())));
        for typed in ["Wear@-1", "Wear@499999", "Wear@99999999999999999999", "Wear@", "Wear@x"] {
            let error = StepError::Range { typed: typed.into(), name: "Wear".into(), last: 499_998 };
            assert_eq!(network.steps_to_reach([typed]), Err(error));
        }
    }
}
