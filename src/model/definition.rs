//! A network as written or half edited: CPDs may be missing, and rows need not sum to 1.

use std::fmt;
use std::sync::Arc;

use encoding_rs::Encoding;
use itertools::Itertools;

use super::{
    Cpd, Domain, Finding, Findings, Kind, Node, NodeKey, Nodes, NoisyMax, Parent, Problem, Rows, Scenario,
    Variable, check_row, graph,
};
use crate::text::names::affirmative;

/// A Bayesian network: nodes with their states, parents and tables. Get one from [`crate::load`] or [`Model::parse`].
// Readers produce it and edits change it. `compile` turns it into the `Network` that inference takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) nodes: Nodes,
    pub(crate) scenarios: Vec<Scenario>,
    /// Set only by the library's `load` and `fit`. The program shows its warnings as they arise.
    pub(crate) warnings: Vec<String>,
    /// Set only by the library. The program keeps its texts beside its models.
    pub(crate) source: Option<Arc<LoadedText>>,
}

/// The text that a model was read from, for writing it back. Two models are equal whatever their texts.
pub struct LoadedText {
    pub text: String,
    pub encoding: &'static Encoding,
    pub byte_order_mark: bool,
}

impl PartialEq for LoadedText {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for LoadedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadedText").finish_non_exhaustive()
    }
}

impl Model {
    /// A model from variables whose parents are positions in the same list. Each gets the key [`NodeKey::nth`].
    pub(crate) fn from_variables(variables: impl IntoIterator<Item = (Variable, Kind)>) -> Self {
        let node = |(position, (variable, kind)): (usize, (Variable, Kind))| Node {
            key: NodeKey::nth(position),
            name: variable.name,
            title: variable.title,
            description: variable.description,
            domain: if variable.states.is_empty() { Domain::Real } else { Domain::States(variable.states) },
            state_titles: variable.state_titles,
            scale: variable.scale,
            parents: variable.parents.into_iter().map(|parent| NodeKey::nth(parent).into()).collect(),
            kind,
            first: None,
            is_static: false,
            position: variable.position,
            diagnosis: variable.diagnosis,
        };
        Self { nodes: variables.into_iter().enumerate().map(node).collect(), ..Self::default() }
    }

    /// Whatever the user has named: nodes with their titles and states, and scenarios.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> + Clone {
        let nodes =
            self.nodes.iter().flat_map(|node| node.states().iter().chain([&node.name]).chain(&node.title));
        let titles = self.nodes.iter().flat_map(|node| node.state_titles.iter().map(|(_, title)| title));
        nodes.chain(titles).chain(self.scenarios.iter().map(|scenario| &scenario.name))
    }

    /// In file order, with those of the step after. So a node may be its own child.
    pub(crate) fn children_of(&self, node: NodeKey) -> Vec<NodeKey> {
        self.nodes.iter().filter(|child| child.depends_on(node)).map(|child| child.key).collect()
    }

    /// `node` and its ancestors within one step, in file order.
    pub(crate) fn with_ancestors(&self, node: NodeKey) -> Vec<NodeKey> {
        let parents = |position| self.nodes.parent_positions(position);
        self.keys_where(graph::reachable(self.nodes.len(), self.nodes.position(node), parents))
    }

    /// `node` and its descendants within one step, in file order.
    pub(crate) fn with_descendants(&self, node: NodeKey) -> Vec<NodeKey> {
        let children = graph::children(self.nodes.len(), |position| self.nodes.parent_positions(position));
        self.keys_where(graph::reachable(self.nodes.len(), self.nodes.position(node), |at| &children[at]))
    }

    fn keys_where(&self, is_chosen: Vec<bool>) -> Vec<NodeKey> {
        self.nodes.keys().iter().zip(is_chosen).filter_map(|(&key, chosen)| chosen.then_some(key)).collect()
    }

    /// Each of `findings` with its node, in file order.
    pub(crate) fn in_file_order<'a>(
        &'a self,
        findings: &'a Findings<NodeKey>,
    ) -> impl Iterator<Item = (&'a Node, &'a Finding)> + Clone {
        let sorted = findings.iter().sorted_by_key(|&(node, _)| self.nodes.position(node));
        sorted.map(|(node, finding)| (&self.nodes[node], finding))
    }

    /// The combinations of the states of `nodes`.
    pub(crate) fn combinations(&self, nodes: &[impl Copy + Into<NodeKey>]) -> Rows<'_, Node> {
        Rows::new(nodes.iter().map(|&node| &self.nodes[node]))
    }

    /// The parents that a Gaussian node has a slope for.
    pub(crate) fn gaussian_parents<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = Parent> + Clone {
        node.parents.iter().copied().filter(|&parent| self.nodes[parent].is_gaussian())
    }

    /// The rows of a node's table.
    pub(crate) fn rows(&self, node: NodeKey) -> Rows<'_, Node> {
        self.combinations(&self.nodes[node].parents)
    }

    /// A node's CPT in full, with a gate spelled out. Row sums are not checked.
    pub(crate) fn numbers(&self, node: NodeKey) -> Result<Arc<Vec<f64>>, Problem> {
        let expected = self.rows(node).entries(self.nodes[node].states().len())?;
        match self.nodes[node].cpd() {
            Some(Cpd::Missing) => Err(Problem::NoTable),
            Some(Cpd::Table(numbers)) if numbers.len() == expected => Ok(numbers.clone()),
            Some(Cpd::Table(numbers)) => Err(Problem::TableLength { expected, found: numbers.len() }),
            Some(Cpd::NoisyMax(gate)) => {
                self.check_gate(&self.nodes[node], gate).map(|()| Arc::new(gate.table()))
            }
            Some(Cpd::Gaussian(_)) | None => Err(Problem::WrongKind),
        }
    }

    /// Whether `node` is a gate that holds or does not, as each of its causes does.
    pub(crate) fn is_noisy_or(&self, node: &Node) -> bool {
        node.gate().is_some_and(|gate| {
            let mut parents = node.parents.iter().map(|&parent| self.nodes[parent].states()).enumerate();
            affirmative(node.states()).is_some_and(|holds| gate.level_of(holds) == 1)
                && parents.all(|(cause, states)| gate.holding_state(cause, states).is_some())
        })
    }

    /// Whether `node` is a wide gate. See [`Rows::wide_gate_entries`].
    pub(crate) fn is_wide(&self, node: &Node) -> bool {
        node.gate().is_some()
            && self.combinations(&node.parents).wide_gate_entries(node.states().len()).is_some()
    }

    /// What to call the gate of `node`.
    pub(crate) fn gate_name(&self, node: &Node) -> &'static str {
        if self.is_noisy_or(node) { "noisy-OR" } else { "noisy-MAX" }
    }

    /// Checks that `gate` fits the states and the parents of `node`.
    pub(super) fn check_gate_shape(&self, node: &Node, gate: &NoisyMax) -> Result<(), Problem> {
        let levels = node.states().len();
        if levels < 2 {
            return Err(Problem::OneStateGate);
        }
        let sizes = node.parents.iter().map(|&parent| self.nodes[parent].states().len() * levels);
        if !gate.severity.iter().copied().sorted().eq(0..levels)
            || !gate.causes.iter().map(Vec::len).eq(sizes)
            || gate.leak.len() != levels
        {
            return Err(Problem::WrongKind);
        }
        Ok(())
    }

    /// Checks the shape of `gate`, and that each effect is near enough to a distribution to be rescaled.
    pub(super) fn check_gate(&self, node: &Node, gate: &NoisyMax) -> Result<(), Problem> {
        self.check_gate_shape(node, gate)?;
        for (row, effect) in gate.effects().enumerate() {
            if let Some(&bad) = effect[1..].iter().find(|p| !(0.0..=1.0).contains(*p)) {
                return Err(Problem::NotAProbability(bad));
            }
            check_row(effect).map_err(|fault| Problem::Row {
                row,
                label: self.effect_label(node, row),
                fault,
            })?;
        }
        Ok(())
    }

    /// `Flu = true` or `leak`, for one of [`NoisyMax::effects`].
    pub(super) fn effect_label(&self, node: &Node, row: usize) -> String {
        let mut causes = node
            .parents
            .iter()
            .flat_map(|&parent| self.nodes[parent].states().iter().map(move |state| (parent, state)));
        causes
            .nth(row)
            .map_or("leak".into(), |(parent, state)| format!("{} = {state}", self.nodes[parent].name))
    }
}
