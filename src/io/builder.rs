//! Builds a model from what a reader finds: its nodes, their tables and its saved findings.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cpt::CptEntries;
use super::error::{Fault, Lines};
use super::parsed::{NodeOffsets, Parsed, SourceMap};
use super::properties::OwnProperties;
use crate::model::{
    Cpd, Diagnosis, Finding, Kind, Levels, LinearGaussian, MAX_NETWORK_ENTRIES, MAX_NODES, Model,
    NetworkError, NodeId, NodeKey, NoisyMax, ObservationCost, Position, Problem, Rows, Scale, Scenario,
    StateTitles, Variable,
};
use crate::text::names::{NameIndex, quoted};

/// What the scenario made from a file's own evidence is called.
pub const SAVED_EVIDENCE: &str = "Saved evidence";

/// The sort of node that a file declares.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Discrete,
    Gaussian,
    Decision,
    Utility,
}

/// What a file says of a node, apart from its parents and numbers.
#[derive(Default)]
pub struct Declaration {
    pub sort: Sort,
    /// Those of a Gaussian node or a utility are dummies, and are dropped.
    pub states: Vec<String>,
    /// Left out, with a warning, unless there is one for each state. A blank one is none.
    pub state_titles: Vec<String>,
    pub scale: Scale,
    pub title: Option<String>,
    pub description: Option<String>,
    /// Where a finding is saved, and the state that it names.
    pub observed: Option<(usize, String)>,
    pub own_properties: OwnProperties,
    pub diagnosis: Diagnosis,
    pub position: Option<Position>,
}

/// Why a node of some `kind`, such as "a function node", is refused.
pub fn unsupported(kind: impl Display) -> String {
    format!("it is {kind}, which cannot be read")
}

/// A name that refers to a node, and the offset at which it stands.
pub type Reference<'a> = (usize, Cow<'a, str>);

#[derive(Default)]
pub struct Builder<'a> {
    text: &'a str,
    /// Takes the nodes at the end. Until then, a node is referred to by its place in `variables`.
    model: Model,
    variables: Vec<Variable>,
    sorts: Vec<Sort>,
    kinds: Vec<Kind>,
    source_map: SourceMap,
    ids: FxHashMap<Cow<'a, str>, NodeId>,
    /// These two indexes match names inexactly. They are built on demand, since most files never need them.
    node_index: OnceLock<NameIndex>,
    state_indexes: Vec<OnceLock<Box<NameIndex>>>,
    own_properties: Vec<(NodeId, OwnProperties)>,
    /// Each node with parents from the step before, the number of its other parents, and its table for step 0.
    firsts: Vec<(NodeId, usize, Kind)>,
    entries: usize,
    /// The scenarios with a finding that could not be read.
    incomplete: FxHashSet<String>,
    warnings: Vec<(usize, String)>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    pub fn sort(&self, node: NodeId) -> Sort {
        self.sorts[node]
    }

    /// The names of the parents that a Gaussian node has a slope for.
    pub fn real_parents(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let parents = self.variables[node].parents.iter().map(|&parent| &self.variables[parent]);
        parents.filter(|parent| parent.states.is_empty()).map(|parent| parent.name.as_str())
    }

    /// How many numbers each row of a node's table holds.
    pub fn columns(&self, node: NodeId) -> usize {
        match self.sorts[node] {
            Sort::Discrete => self.state_count(node),
            Sort::Gaussian => 2 + self.real_parents(node).count(),
            Sort::Decision => 0,
            Sort::Utility => 1,
        }
    }

    /// The rows of a node's CPT.
    pub fn rows(&self, node: NodeId) -> Rows<'_> {
        Rows::new(self.variables[node].parents.iter().map(|&parent| &self.variables[parent]))
    }

    /// Names the network, unless the name is what tools write when they have none.
    pub fn name(&mut self, name: &str) {
        const PLACEHOLDERS: [&str; 5] = ["", "unknown", "unnamed", "unnamedbn", "anonymousbn"];
        if !PLACEHOLDERS.contains(&name.trim().to_lowercase().as_str()) {
            self.model.name = Some(name.into());
        }
    }

    /// Adds a paragraph to the network's description.
    pub fn describe(&mut self, paragraph: &str) {
        match &mut self.model.description {
            _ if paragraph.trim().is_empty() => {}
            Some(description) => description.extend(["\n\n", paragraph]),
            none => *none = Some(paragraph.into()),
        }
    }

    pub fn declare(
        &mut self,
        at: usize,
        name: Cow<'a, str>,
        mut declared: Declaration,
    ) -> Result<NodeId, Fault> {
        let node = self.variables.len();
        if node == MAX_NODES {
            return Err(Fault::at_byte(self.text, at, NetworkError::TooManyNodes));
        }
        let says_more = |text: String| {
            Some(text.trim().to_owned()).filter(|text| !text.is_empty() && text != name.trim())
        };
        let is_real = matches!(declared.sort, Sort::Gaussian | Sort::Utility);
        let variable = Variable {
            name: name.to_string(),
            title: declared.title.and_then(says_more),
            description: declared.description.and_then(says_more),
            states: if is_real { Arc::default() } else { declared.states.into() },
            scale: Scale { levels: Levels::None, unit: declared.scale.unit.filter(|unit| !unit.is_empty()) },
            state_titles: StateTitles::default(),
            position: declared.position,
            parents: Vec::new(),
            diagnosis: declared.diagnosis,
        };
        let stateless = !is_real && variable.states.is_empty();
        self.variables.push(variable);
        self.sorts.push(declared.sort);
        self.kinds.push(match declared.sort {
            Sort::Discrete | Sort::Gaussian => Cpd::Missing.into(),
            Sort::Decision => Kind::Decision,
            Sort::Utility => Kind::Utility(Arc::default()),
        });
        self.source_map.nodes.push(NodeOffsets { at, ..NodeOffsets::default() });
        self.state_indexes.push(OnceLock::new());
        if self.ids.insert(name, node).is_some() {
            return Err(self.fault(at, node, Problem::DoubledNode));
        }
        if stateless {
            return Err(self.fault(at, node, Problem::NoStates));
        }
        self.number_blank_states(at, node);
        if !is_real {
            let levels = match declared.scale.levels {
                Levels::None => declared.own_properties.levels.take().unwrap_or_default(),
                given => given,
            };
            self.set_levels(at, node, levels);
            self.set_state_titles(at, node, declared.state_titles);
        }
        if !declared.own_properties.is_empty() {
            self.own_properties.push((node, declared.own_properties));
        }
        if let Some((at, state)) = declared.observed {
            self.observe(SAVED_EVIDENCE, at, node, self.state(node, &state).map(Finding::observed));
        }
        Ok(node)
    }

    fn number_blank_states(&mut self, at: usize, node: NodeId) {
        let states = Arc::make_mut(&mut self.variables[node].states).iter_mut().enumerate();
        let blank = states.filter(|(_, state)| state.is_empty());
        if blank.map(|(number, state)| *state = number.to_string()).count() > 0 {
            self.warn(at, node, "states without a name are named by their numbers from 0");
        }
    }

    /// Levels change no belief, so ones that do not fit the states do not stop the file from opening.
    fn set_levels(&mut self, at: usize, node: NodeId, levels: Levels) {
        match levels.check(self.state_count(node)) {
            Ok(()) => self.variables[node].scale.levels = levels,
            Err(problem) => {
                self.warn(at, node, format!("the numbers of its states are left out, since {problem}"))
            }
        }
    }

    fn set_state_titles(&mut self, at: usize, node: NodeId, titles: Vec<String>) {
        if titles.len() == self.state_count(node) {
            self.variables[node].state_titles = titles.into_iter().map(Some).collect();
        } else if titles.iter().any(|title| !title.is_empty()) {
            self.warn(
                at,
                node,
                "the titles of its states are left out, since there is not one for each state",
            );
        }
    }

    pub fn set_cost(&mut self, node: NodeId, cost: ObservationCost) {
        self.variables[node].diagnosis.cost = Some(cost);
    }

    pub fn state_count(&self, node: NodeId) -> usize {
        self.variables[node].states.len()
    }

    /// The node of exactly this name, if it has been declared yet.
    pub fn get(&self, name: &str) -> Option<NodeId> {
        self.ids.get(name).copied()
    }

    /// The node that a name refers to. Until every node is declared, only for names that [`Self::get`] knows.
    pub fn find(&self, kind: &'static str, (at, name): &Reference) -> Result<NodeId, Fault> {
        if let Some(node) = self.get(name) {
            return Ok(node);
        }
        let names = self.variables.iter().map(|node| &node.name);
        let index = self.node_index.get_or_init(|| NameIndex::new(names).unwrap_or_default());
        index.require(kind, name).map_err(|unknown| Fault::at_byte(self.text, *at, unknown))
    }

    /// The state of `node` that `label` names.
    pub fn state(&self, node: NodeId, label: &str) -> Result<usize, String> {
        let variable = &self.variables[node];
        let index = self.state_indexes[node]
            .get_or_init(|| Box::new(NameIndex::new(variable.states.iter()).unwrap_or_default()));
        index.get(label).map_or_else(|| variable.state(label).map_err(|error| error.to_string()), Ok)
    }

    /// Starts the table under a heading that names a `kind` of node and then its parents, and gives that node.
    pub fn open_family(&mut self, kind: &'static str, family: &[Reference]) -> Result<NodeId, Fault> {
        let node = self.find(kind, &family[0])?;
        self.open_table_under(family[0].0, node, &family[1..]).map(|_| node)
    }

    /// Starts the table of `node`, as [`Self::open_table`] does, with its parents given by name.
    pub fn open_table_under(
        &mut self,
        at: usize,
        node: NodeId,
        parents: &[Reference],
    ) -> Result<usize, Fault> {
        let parents: Result<_, _> = parents.iter().map(|parent| self.find("parent", parent)).collect();
        self.open_table(at, node, parents.map_err(|fault| self.in_node(node, fault))?)
    }

    /// Starts the table of `node` and gives its number of entries, which is within the limits.
    pub fn open_table(&mut self, at: usize, node: NodeId, parents: Vec<NodeId>) -> Result<usize, Fault> {
        // A decision has no numbers, so to say the same of it twice is harmless. Some of aGrUM's files do.
        let is_repeat = self.sorts[node] == Sort::Decision && self.variables[node].parents == parents;
        if self.source_map.nodes[node].table.replace(at).is_some() && !is_repeat {
            return Err(self.fault(at, node, "it has two tables; remove one"));
        }
        self.variables[node].parents = parents;
        if self.kinds[node].gate().is_some() {
            return Ok(0);
        }
        let entries = self.rows(node).entries(self.columns(node));
        let entries = entries.map_err(|problem| self.fault(at, node, problem))?;
        self.entries += entries;
        if self.entries > MAX_NETWORK_ENTRIES {
            return Err(self.fault(at, node, Problem::NetworkTooLarge));
        }
        Ok(entries)
    }

    /// Makes `node` a gate. Before its table is opened, an empty gate says that the table needs no room.
    pub fn set_gate(&mut self, node: NodeId, gate: NoisyMax) {
        self.kinds[node] = gate.into();
    }

    /// Starts the table that `node` has from step 1, which also runs over these parents from the step before. The one
    /// that it has so far stays for step 0.
    pub fn open_later_table(&mut self, at: usize, node: NodeId, earlier: &[Reference]) -> Result<(), Fault> {
        let mut parents = self.variables[node].parents.clone();
        self.firsts.push((node, parents.len(), self.kinds[node].clone()));
        for parent in earlier {
            parents.push(self.find("parent", parent).map_err(|fault| self.in_node(node, fault))?);
        }
        self.source_map.nodes[node].table = None;
        self.open_table(at, node, parents).map(drop)
    }

    /// Ends the table of `node`, which must be whole. A Gaussian row holds [`LinearGaussian::numbers`].
    pub fn close_table(&mut self, node: NodeId, numbers: CptEntries) -> Result<(), Fault> {
        let columns = self.columns(node);
        let (expected, found) = (self.rows(node).count().saturating_mul(columns), numbers.values.len());
        self.kinds[node] = match self.sorts[node] {
            Sort::Discrete => numbers.values.into(),
            Sort::Gaussian => {
                let normals = numbers.values.chunks_exact(columns).map(LinearGaussian::from_numbers);
                Cpd::Gaussian(Arc::new(normals.collect())).into()
            }
            Sort::Decision => Kind::Decision,
            Sort::Utility => Kind::Utility(numbers.values.into()),
        };
        self.source_map.nodes[node].rows = numbers.rows;
        if found != expected {
            let at = self.source_map.nodes[node].table.unwrap_or_default();
            return Err(self.fault(at, node, Problem::TableLength { expected, found }));
        }
        Ok(())
    }

    /// Adds to the last scenario or, if that has another name, starts one.
    pub fn observe(&mut self, scenario: &str, at: usize, node: NodeId, finding: Result<Finding, String>) {
        let variable = &self.variables[node];
        let checked =
            |finding: Finding| finding.check(variable).map(|()| finding).map_err(|error| error.to_string());
        let finding = match finding.and_then(checked) {
            Ok(finding) => finding,
            Err(cause) => {
                let cause = format!("the finding on {} cannot be read: {cause}", quoted(&variable.name));
                return self.leave_out_scenario(scenario, at, cause);
            }
        };
        if self.model.scenarios.last().is_none_or(|last| last.name != scenario) {
            self.model.scenarios.push(Scenario { name: scenario.into(), ..Scenario::default() });
        }
        if let Some(last) = self.model.scenarios.last_mut() {
            last.findings.set(NodeKey::nth(node).into(), finding);
        }
    }

    /// Drops a whole scenario, since with only some of its findings it would answer another question.
    pub fn leave_out_scenario(&mut self, scenario: &str, at: usize, cause: impl Display) {
        self.incomplete.insert(scenario.into());
        self.warn_at(at, format!("the scenario {} is left out, since {cause}", quoted(scenario)));
    }

    /// A warning that is about no one node.
    pub fn warn_at(&mut self, at: usize, cause: impl Display) {
        self.warnings.push((at, cause.to_string()));
    }

    pub fn warn(&mut self, at: usize, node: NodeId, cause: impl Display) {
        self.warn_at(at, format!("node {}: {cause}", quoted(&self.variables[node].name)));
    }

    pub fn fault(&self, at: usize, node: NodeId, cause: impl Display) -> Fault {
        self.in_node(node, Fault::at_byte(self.text, at, cause))
    }

    pub fn in_node(&self, node: NodeId, fault: Fault) -> Fault {
        fault.in_node(&self.variables[node].name)
    }

    pub fn finish(mut self) -> Parsed {
        for (node, own_properties) in self.own_properties {
            own_properties.restore(&mut self.variables[node]);
        }
        // Tools that draw nothing put every node on the same spot.
        let positions = || self.variables.iter().filter_map(|variable| variable.position);
        let is_undrawn = positions().nth(1).is_some() && positions().all_equal();
        for Variable { position, states, state_titles, .. } in &mut self.variables {
            position.take_if(|_| is_undrawn);
            if !state_titles.is_empty() {
                let says_more =
                    |(at, state): (usize, &String)| state_titles.get(at).filter(|title| title != state);
                *state_titles = states.iter().enumerate().map(says_more).collect();
            }
        }
        self.model.scenarios.retain(|scenario| !self.incomplete.contains(&scenario.name));
        self.model.nodes = Model::from_variables(self.variables.into_iter().zip(self.kinds)).nodes;
        for (node, present, first) in self.firsts {
            let node = &mut self.model.nodes[NodeKey::nth(node)];
            node.first = Some(first);
            for parent in &mut node.parents[present..] {
                parent.earlier = true;
            }
        }
        let lines = LazyCell::new(|| Lines::new(self.text));
        let warnings = self.warnings.into_iter().map(|(at, cause)| Fault::at(lines.line(at), cause));
        Parsed { model: self.model, source_map: self.source_map, warnings: warnings.collect() }
    }
}
