//! Edits to the nodes and the edges.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::shape::in_words;
use super::{EditError, Form, Marginal, Shape, carried_by_name};
use crate::model::{Cpd, Kind, Model, NetworkError, Node, NodeAt, NodeKey, Parent, Problem, Scenario};
use crate::text::cells::truncate;
use crate::text::names::{NameIndex, listed};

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
    pub(super) fn check_new_name(&self, name: &str) -> Result<(), EditError> {
        match name {
            "" => Err(Problem::EmptyName.into()),
            _ if self.nodes.iter().any(|node| node.name == name) => Err(EditError::NameTaken(name.into())),
            _ => Ok(()),
        }
    }

    pub(super) fn add_node(&mut self, name: String, shape: Shape) -> Result<String, EditError> {
        self.check_new_name(&name)?;
        let is_gate = matches!(shape.form, Form::Gate(_));
        let is_plain = is_gate || matches!(shape.form, Form::States(_));
        let mut node = shape.given_to(Node::new(self.nodes.new_key(), name, [""; 0]));
        node.kind = self.starting_table(&node)?;
        let said = if is_plain {
            format!("Added {} with the states {}.", node.name, listed(node.states()))
        } else {
            format!("Added {}, {}.", node.name, in_words(&node))
        };
        let key = node.key;
        self.nodes.push(node);
        if !is_gate {
            return Ok(said);
        }
        self.nodes[key].kind = Cpd::Missing.into();
        Ok(format!("{said} {}", self.make_gate(key)?))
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
        marginal: &Marginal,
        current: &mut Scenario,
    ) -> Result<String, EditError> {
        let mut changed = Vec::new();
        for (parent, child) in self.edges_from(node).into_iter().filter(|&(_, child)| child != node) {
            self.disconnect(parent, child, marginal)?;
            changed.extend((!self.nodes[child].is_decision()).then(|| self.nodes[child].name.clone()));
        }
        let name = self.nodes[node].name.clone();
        self.nodes.remove(node);
        for scenario in self.scenarios.iter_mut().chain([current]) {
            scenario.query.take_if(|query| query.node == node);
            scenario.findings.carry(|at| at.node == node, |_, _| None);
        }
        if changed.is_empty() {
            return Ok(format!("Deleted {name}."));
        }
        Ok(format!("Deleted {name}, and averaged it out of {}.", listed(changed.iter().dedup())))
    }

    pub(super) fn replace_nodes(
        &mut self,
        other: Self,
        query: Option<usize>,
        current: &mut Scenario,
    ) -> String {
        let old = self.nodes.clone();
        let keys = other.nodes.iter().map(|_| old.new_key()).collect_vec();
        let rekeyed = |key: NodeKey| other.nodes.position(key).map_or(key, |at| keys[at]);
        let (old_names, new_names) = (old.names(), other.nodes.names());
        let node = |node: &Node| {
            let namesake = old_names.get(&node.name).map_or(node, |at| old.at(at));
            let states = NameIndex::new(namesake.states()).unwrap_or_default();
            let title = |state: &String| namesake.state_titles.get(states.get(state)?);
            Node {
                key: rekeyed(node.key),
                parents: node
                    .parents
                    .iter()
                    .map(|&parent| Parent { node: rekeyed(parent.node), ..parent })
                    .collect(),
                title: namesake.title.clone(),
                description: namesake.description.clone(),
                state_titles: node.states().iter().map(title).collect(),
                position: namesake.position,
                ..node.clone()
            }
        };
        self.nodes = other.nodes.iter().map(node).collect();
        self.nodes.next_key = old.next_key.clone();
        let heir = |at: NodeAt| {
            let node = old.get(at.node).filter(|_| at.step == 0)?;
            Some(self.nodes.at(new_names.get(&node.name)?))
        };
        for scenario in self.scenarios.iter_mut().chain([&mut *current]) {
            let findings = scenario.findings.iter().filter_map(|(at, finding)| {
                Some((heir(at)?.key, carried_by_name(finding, old[at.node].states(), heir(at)?)?))
            });
            scenario.findings = findings.collect();
            scenario.query = scenario.query.and_then(heir).map(|node| node.key.into());
        }
        current.query = query.and_then(|at| Some(NodeAt::from(*keys.get(at)?))).or(current.query);
        "Learned the network.".into()
    }

    /// Whether the kinds of the two nodes allow this edge. Cycles are for [`cycle_through`].
    pub(crate) fn check_edge(&self, parent: Parent, child: NodeKey) -> Result<(), EditError> {
        let to = &self.nodes[child].name;
        Err(EditError::Barred(match self.check_parent(parent, &self.nodes[child]) {
            Ok(()) => return Ok(()),
            Err(Problem::UtilityParent(from)) => format!("{from} as a utility can have no child"),
            Err(Problem::GaussianParent(from)) => {
                format!("{to} is not Gaussian, so {from} needs bounds to be its parent")
            }
            Err(Problem::MovingParent(from)) => format!("for {to} to be static, {from} must be too"),
            Err(Problem::StaticPast(from)) => format!("a static {from} has no step before"),
            Err(problem) => problem.to_string(),
        }))
    }

    /// `Rain → Wet`, and whether that is from the step before.
    pub(crate) fn edge_in_words(&self, parent: Parent, child: NodeKey) -> String {
        let when = if parent.earlier { " from the step before" } else { "" };
        format!("{} → {}{when}", self.nodes[parent].label(), self.nodes[child].label())
    }

    /// Refuses `parents` for `child` if its table would be too large, before any of that is allocated.
    pub(super) fn check_room(&self, child: NodeKey, parents: &[Parent]) -> Result<(), NetworkError> {
        let node = &self.nodes[child];
        if node.is_decision() || (node.gate().is_some() && !parents.iter().any(|parent| parent.earlier)) {
            return Ok(());
        }
        let columns = node.states().len().max(1) + self.gaussian_parents(node).count();
        let position = self.nodes.position(child).expect("the child is there");
        self.combinations(parents)
            .entries(columns)
            .map(drop)
            .map_err(|problem| self.error_at(position, problem))
    }

    pub(super) fn connect(&mut self, parent: Parent, child: NodeKey) -> Result<String, EditError> {
        self.check_edge(parent, child)?;
        if !parent.earlier
            && let Some(cycle) = cycle_through(self, parent.node, child)
        {
            return Err(EditError::Cycle(cycle));
        }
        if self.nodes[child].parents.contains(&parent) {
            return Err(Problem::Doubled(self.parent_name(parent)).into());
        }
        let parents = [&self.nodes[child].parents[..], &[parent]].concat();
        self.check_room(child, &parents)?;
        // A first table cannot be a gate.
        let spelled_out =
            if parent.earlier && self.spell_out(child)? { " Its gate is now a full table." } else { "" };
        let node = &mut self.nodes[child];
        if parent.earlier && !node.has_earlier_parent() && !node.is_decision() && !node.kind.is_missing() {
            node.first = Some(node.kind.clone());
        }
        node.parents = parents;
        self.widen(parent, child);
        let (from, to) = (self.nodes[parent].label(), self.nodes[child].label());
        let outcome = match &self.nodes[child].kind {
            Kind::Decision => format!(" {from} is known when {to} is decided."),
            kind if kind.is_missing() || parent.earlier => String::new(),
            Kind::Chance(Cpd::NoisyMax(_)) => format!(" {from} starts as a cause of strength 0."),
            _ if self.nodes[parent].is_gaussian() => " Its slope starts at 0.".into(),
            _ => format!(" The rows of {to} repeat for each state of {from}."),
        };
        Ok(format!("Connected {}.{outcome}{spelled_out}", self.edge_in_words(parent, child)))
    }

    pub(super) fn disconnect(
        &mut self,
        parent: Parent,
        child: NodeKey,
        marginal: &Marginal,
    ) -> Result<String, EditError> {
        let at =
            self.nodes[child].parents.iter().position(|&other| other == parent).ok_or(EditError::Gone)?;
        self.average_out(parent, child, marginal);
        let node = &mut self.nodes[child];
        node.parents.remove(at);
        let had_first = !node.has_earlier_parent() && node.first.take().is_some();
        if node.is_gaussian() {
            self.check_tables(child)?;
        }
        let (from, to) = (self.nodes[parent].label(), self.nodes[child].label());
        let outcome = match &self.nodes[child].kind {
            kind if kind.is_missing() || *kind == Kind::Decision => String::new(),
            _ if had_first => " One averaged table now serves every step.".into(),
            Kind::Chance(Cpd::NoisyMax(_)) => format!(" {from} was averaged into the leak of {to}."),
            _ if self.nodes[parent].is_gaussian() => format!(" {to} took in its mean and variance."),
            _ => format!(" The rows of {to} were averaged over the states of {from}."),
        };
        Ok(format!("Disconnected {}.{outcome}", self.edge_in_words(parent, child)))
    }

    pub(super) fn toggle_static(&mut self, node: NodeKey) -> Result<String, EditError> {
        self.nodes[node].is_static ^= true;
        let inward = self.nodes[node].parents.iter().map(|&parent| (parent, node));
        for (parent, child) in inward.chain(self.edges_from(node)) {
            self.check_edge(parent, child)?;
        }
        let how = if self.nodes[node].is_static {
            "is static: it has one value for all steps"
        } else {
            "now has a value at each step"
        };
        Ok(format!("{} {how}.", self.nodes[node].name))
    }
}
