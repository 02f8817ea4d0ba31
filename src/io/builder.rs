//! Builds a model from what a reader finds: its nodes, and the entries of each CPT, which a file lists in one
//! run or as labelled rows in any order.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt::Display;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Fault, Lines};
use super::parsed::{NodeOffsets, Parsed, SourceMap};
use super::stand_ins::RealNames;
use crate::model::{
    Cpd, Diagnosis, Discrete, Finding, Kind, MAX_NETWORK_ENTRIES, MAX_NODES, Model, NetworkError, NodeId,
    NodeKey, ObservationCost, Problem, RowFault, Rows, Scale, Scenario, Variable,
};
use crate::text::names::{NameIndex, quoted};

/// What the scenario made from a file's own evidence is called.
pub const SAVED_EVIDENCE: &str = "Saved evidence";

/// What a file says of a node, apart from its parents and numbers.
#[derive(Default)]
pub struct Declaration {
    pub states: Vec<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    /// Where a finding is saved, and the state that it names.
    pub observed: Option<(usize, String)>,
    pub real_names: RealNames,
    pub diagnosis: Diagnosis,
}

/// Why a node of some `kind`, such as "a decision node", is refused.
pub fn unsupported(kind: impl Display) -> String {
    format!("it is {kind}, and only discrete chance nodes can be read")
}

/// A name that refers to a node, and the offset at which it stands.
pub type Reference<'a> = (usize, Cow<'a, str>);

#[derive(Default)]
pub struct Builder<'a> {
    text: &'a str,
    /// Takes the nodes at the end. Until then, a node is referred to by its place in `variables`.
    model: Model,
    variables: Vec<Variable>,
    kinds: Vec<Kind>,
    source_map: SourceMap,
    ids: FxHashMap<Cow<'a, str>, NodeId>,
    /// These two indexes match names inexactly. They are built on demand, since most files never need them.
    node_index: OnceLock<NameIndex>,
    state_indexes: Vec<OnceLock<Box<NameIndex>>>,
    real_names: Vec<(NodeId, RealNames)>,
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

    pub fn declare(&mut self, at: usize, name: Cow<'a, str>, declared: Declaration) -> Result<NodeId, Fault> {
        let node = self.variables.len();
        if node == MAX_NODES {
            return Err(Fault::at_byte(self.text, at, NetworkError::TooManyNodes));
        }
        let says_more = |text: String| {
            Some(text.trim().to_owned()).filter(|text| !text.is_empty() && text != name.trim())
        };
        let variable = Variable {
            name: name.to_string(),
            title: declared.title.and_then(says_more),
            description: declared.description.and_then(says_more),
            states: declared.states,
            scale: Scale::default(),
            parents: Vec::new(),
            diagnosis: declared.diagnosis,
        };
        let stateless = variable.states.is_empty();
        self.variables.push(variable);
        self.kinds.push(Cpd::Missing.into());
        self.source_map.nodes.push(NodeOffsets { at, ..NodeOffsets::default() });
        self.state_indexes.push(OnceLock::new());
        if self.ids.insert(name, node).is_some() {
            return Err(self.fault(at, node, Problem::DoubledNode));
        }
        if stateless {
            return Err(self.fault(at, node, Problem::NoStates));
        }
        self.number_blank_states(at, node);
        if !declared.real_names.is_empty() {
            self.real_names.push((node, declared.real_names));
        }
        if let Some((at, state)) = declared.observed {
            self.observe(SAVED_EVIDENCE, at, node, self.state(node, &state).map(Finding::observed));
        }
        Ok(node)
    }

    fn number_blank_states(&mut self, at: usize, node: NodeId) {
        let states = self.variables[node].states.iter_mut().enumerate();
        let blank = states.filter(|(_, state)| state.is_empty());
        if blank.map(|(number, state)| *state = number.to_string()).count() > 0 {
            self.warn(at, node, "states without a name are named by their numbers from 0");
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
            .get_or_init(|| Box::new(NameIndex::new(&variable.states).unwrap_or_default()));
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
        if self.source_map.nodes[node].table.replace(at).is_some() {
            return Err(self.fault(at, node, "it has two tables; remove one"));
        }
        self.variables[node].parents = parents;
        let entries = self.rows(node).entries(self.variables[node].states.len());
        let entries = entries.map_err(|problem| self.fault(at, node, problem))?;
        self.entries += entries;
        if self.entries > MAX_NETWORK_ENTRIES {
            return Err(self.fault(at, node, Problem::NetworkTooLarge));
        }
        Ok(entries)
    }

    /// Ends the table of `node`, which must be whole.
    pub fn close_table(&mut self, node: NodeId, numbers: CptEntries) -> Result<(), Fault> {
        let (expected, found) = (self.rows(node).count() * self.state_count(node), numbers.values.len());
        self.kinds[node] = numbers.values.into();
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
            last.findings.set(NodeKey::nth(node), finding);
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
        for (node, real_names) in self.real_names {
            real_names.restore(&mut self.variables[node]);
        }
        self.model.scenarios.retain(|scenario| !self.incomplete.contains(&scenario.name));
        self.model.nodes = Model::from_variables(self.variables.into_iter().zip(self.kinds)).nodes;
        let lines = LazyCell::new(|| Lines::new(self.text));
        let warnings = self.warnings.into_iter().map(|(at, cause)| Fault::at(lines.line(at), cause));
        Parsed { model: self.model, source_map: self.source_map, warnings: warnings.collect() }
    }
}

/// A table in row order, with the offset at which each row starts if that is known.
#[derive(Default)]
pub struct CptEntries {
    pub values: Vec<f64>,
    pub rows: Vec<u32>,
}

impl CptEntries {
    /// Adds the number found at `at` to a table whose rows hold `columns` numbers.
    #[inline]
    pub fn push(&mut self, columns: usize, at: usize, value: f64) {
        if self.values.len() == self.rows.len() * columns {
            self.rows.push(at as u32);
        }
        self.values.push(value);
    }

    /// Adds a row that is certain of one state or, with none, a row of zeros.
    pub fn push_certain(&mut self, columns: usize, at: usize, state: Option<usize>) {
        for column in 0..columns {
            self.push(columns, at, f64::from(Some(column) == state));
        }
    }
}

/// Puts in row order a table that gives every row's first state, then every row's second, and so on.
pub fn from_child_slowest(numbers: &[f64], states: usize) -> Vec<f64> {
    let rows = numbers.len() / states;
    (0..numbers.len()).map(|entry| numbers[entry % states * rows + entry / states]).collect()
}

/// No offset, since a file is far smaller than this.
const NOT_GIVEN: u32 = u32::MAX;

/// Catches rows that are doubled, missing or of the wrong length, for every format that labels them.
pub struct CptBuilder<'a, V = Variable> {
    rows: Rows<'a, V>,
    columns: usize,
    entries: CptEntries,
}

impl<'a, V: Discrete> CptBuilder<'a, V> {
    /// Refuses a table past the size limit before allocating it.
    pub fn new(rows: Rows<'a, V>, columns: usize) -> Result<Self, Problem> {
        if columns == 0 {
            return Err(Problem::NoStates);
        }
        let entries = rows.entries(columns)?;
        let entries = CptEntries { values: vec![0.0; entries], rows: vec![NOT_GIVEN; entries / columns] };
        Ok(Self { rows, columns, entries })
    }

    pub fn rows(&self) -> &Rows<'a, V> {
        &self.rows
    }

    pub fn has(&self, row: usize) -> bool {
        self.entries.rows[row] != NOT_GIVEN
    }

    /// Gives `row` the numbers that stand at the offset `at`.
    pub fn set(&mut self, row: usize, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        if self.has(row) {
            return Err(self.problem(row, RowFault::Doubled));
        }
        if numbers.len() != self.columns {
            return Err(self.problem(row, RowFault::Length { expected: self.columns, found: numbers.len() }));
        }
        self.entries.rows[row] = at as u32;
        self.entries.values[row * self.columns..][..self.columns].copy_from_slice(numbers);
        Ok(())
    }

    /// Gives `numbers` to every row that has none yet.
    pub fn fill_rest(&mut self, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        for row in 0..self.entries.rows.len() {
            if !self.has(row) {
                self.set(row, at, numbers)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<CptEntries, Problem> {
        match self.entries.rows.iter().position(|&at| at == NOT_GIVEN) {
            Some(row) => Err(self.problem(row, RowFault::Missing)),
            None => Ok(self.entries),
        }
    }

    fn problem(&self, row: usize, fault: RowFault) -> Problem {
        Problem::Row { row, label: self.rows.label(row), fault }
    }
}
