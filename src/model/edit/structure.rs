//! Edits to the nodes and the edges.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::numbers::TableAxis;
use crate::model::error::EditError;
use crate::model::{Cpd, Kind, Model, Node, NodeKey, Problem, Scenario};
use crate::text::cells::truncate;
use crate::text::names::{affirmative, listed};

/// The strength that a new cause of a noisy-OR starts with: like repeated rows, it changes no belief.
const NO_EFFECT: f64 = 0.0;

/// The shortest cycle that an edge from `parent` to `child` would close, spelled out.
pub fn cycle_through(model: &Model, parent: NodeKey, child: NodeKey) -> Option<String> {
    const MOST_SPELLED: usize = 8;
    let mut leads_to = FxHashMap::default();
    let mut waiting = VecDeque::from([parent]);
    while let Some(node) = waiting.pop_front().filter(|&node| node != child) {
        for above in model.nodes[node].present_parents() {
            leads_to.entry(above).or_insert_with(|| {
                waiting.push_back(above);
                node
            });
        }
    }
    let path = std::iter::successors(Some(child), |node| leads_to.get(node).copied()).collect_vec();
    let name = |&node: &NodeKey| truncate(&model.nodes[node].name, 40);
    let gap = (path.len() > MOST_SPELLED).then(|| "…".to_string());
    let shown = path.iter().take(MOST_SPELLED).map(name).chain(gap).chain([name(&child)]);
    (path.last() == Some(&parent)).then(|| shown.collect_vec().join(" → "))
}

impl Model {
    fn check_new_name(&self, name: &str) -> Result<(), EditError> {
        match name {
            "" => Err(Problem::EmptyName.into()),
            _ if self.nodes.iter().any(|node| node.name == name) => Err(EditError::NameTaken(name.into())),
            _ => Ok(()),
        }
    }

    pub(super) fn add_node(&mut self, name: String, states: Vec<String>) -> Result<String, EditError> {
        self.check_new_name(&name)?;
        let said = format!("Added {name} with the states {}.", listed(&states));
        let kind = Kind::Chance(super::states::even(states.len()).into());
        self.nodes.push(Node { kind, ..Node::new(self.nodes.new_key(), name, states) });
        Ok(said)
    }

    pub(super) fn rename_node(&mut self, node: NodeKey, name: String) -> Result<String, EditError> {
        if self.nodes[node].name != name {
            self.check_new_name(&name)?;
        }
        let old = std::mem::replace(&mut self.nodes[node].name, name);
        let title = self.nodes[node].title.as_ref().map(|title| format!(" Its title is still {title}."));
        Ok(format!("Renamed {old} to {}.{}", self.nodes[node].name, title.unwrap_or_default()))
    }

    pub(super) fn delete_node(
        &mut self,
        node: NodeKey,
        weights: &[f64],
        current: &mut Scenario<NodeKey>,
    ) -> Result<String, EditError> {
        let children = self.children_of(node);
        let changed = children.iter().map(|&child| self.nodes[child].name.clone()).collect_vec();
        for child in children {
            self.disconnect(node, child, weights)?;
        }
        let name = self.nodes[node].name.clone();
        self.nodes.remove(node);
        for scenario in self.scenarios.iter_mut().chain([current]) {
            scenario.query.take_if(|query| *query == node);
            scenario.findings.clear(node);
        }
        if changed.is_empty() {
            return Ok(format!("Deleted {name}."));
        }
        Ok(format!("Deleted {name}, and averaged it out of {}.", listed(changed)))
    }

    pub(super) fn connect(&mut self, parent: NodeKey, child: NodeKey) -> Result<String, EditError> {
        if let Some(cycle) = cycle_through(self, parent, child) {
            return Err(EditError::Cycle(cycle));
        }
        let (columns, states) = (self.nodes[child].states().len(), self.nodes[parent].states().len());
        let parents = [&self.nodes[child].parents[..], &[parent.into()]].concat();
        self.combinations(&parents).entries(columns)?;
        let was_gate = affirmative(self.nodes[parent].states()).is_none() && self.expand_to_table(child);
        let (from, to) = (self.nodes[parent].name.clone(), self.nodes[child].name.clone());
        let outcome = match self.nodes[child].cpd_mut() {
            None | Some(Cpd::Missing | Cpd::Gaussian(_)) => String::new(),
            Some(Cpd::Table(numbers)) => {
                *numbers = numbers.chunks(columns).flat_map(|row| row.repeat(states)).collect_vec().into();
                let spelled_out = if was_gate { " Its noisy-OR is now a full table." } else { "" };
                format!(" The rows of {to} repeat for each state of {from}.{spelled_out}")
            }
            Some(Cpd::NoisyOr(gate)) => {
                gate.strengths.push(NO_EFFECT);
                format!(" {from} starts as a cause of strength {NO_EFFECT}.")
            }
        };
        self.nodes[child].parents = parents;
        Ok(format!("Connected {from} → {to}.{outcome}"))
    }

    pub(super) fn disconnect(
        &mut self,
        parent: NodeKey,
        child: NodeKey,
        weights: &[f64],
    ) -> Result<String, EditError> {
        let at = self.nodes[child]
            .parents
            .iter()
            .position(|&other| other == parent.into())
            .ok_or(EditError::Gone)?;
        self.rearrange_rows(child, parent, &[None], weights);
        let holds = affirmative(self.nodes[parent].states()).map_or(0.0, |state| weights[state]);
        let (from, to) = (self.nodes[parent].name.clone(), self.nodes[child].name.clone());
        self.nodes[child].parents.remove(at);
        let outcome = match self.nodes[child].cpd_mut() {
            None | Some(Cpd::Missing | Cpd::Gaussian(_)) => String::new(),
            Some(Cpd::Table(_)) => format!(" The rows of {to} were averaged over the states of {from}."),
            Some(Cpd::NoisyOr(gate)) => {
                // The average of the rows with and without this cause is a noisy-OR with a larger leak.
                gate.leak =
                    super::numbers::tidy(gate.leak + (1.0 - gate.leak) * gate.strengths.remove(at) * holds);
                format!(" {from} was averaged into the leak of {to}.")
            }
        };
        Ok(format!("Disconnected {from} → {to}.{outcome}"))
    }

    /// Where `node` lies in a table with rows for `given`.
    fn axis(&self, given: &[impl Copy + Into<NodeKey>], node: NodeKey, columns: usize) -> Option<TableAxis> {
        let faster = &given[given.iter().position(|&other| other.into() == node)? + 1..];
        let run = self.combinations(faster).count() * columns;
        Some(TableAxis { states: self.nodes[node].states().len(), run, distribution: Some(columns) })
    }

    /// Fits the table of `child` to new states of `parent`, before the states themselves change.
    pub(super) fn rearrange_rows(
        &mut self,
        child: NodeKey,
        parent: NodeKey,
        origins: &[Option<usize>],
        weights: &[f64],
    ) {
        let axis = self.axis(&self.nodes[child].parents, parent, self.nodes[child].states().len());
        if let (Some(axis), Some(Cpd::Table(numbers))) = (axis, self.nodes[child].cpd_mut()) {
            *numbers = axis.rearranged(numbers, origins, weights).into();
        }
    }
}
