//! Discrete variables, and the one order of a table's rows: every combination of their states, the last changing
//! fastest.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    Diagnosis, FindingError, Levels, MAX_TABLE_ENTRIES, NodeId, Position, Problem, RowFault, Scale,
    StateTitles,
};
use crate::text::cells::printable;
use crate::text::names::{self, NameIndex, UnknownName};
use crate::text::number;

/// The slack lets 0.33 + 0.33 + 0.33 count as missing by exactly 0.01.
const RESCALE_WITHIN: f64 = 0.01 + 1e-12;

#[derive(Debug)]
pub struct Rows<'a, V = Variable> {
    variables: Vec<&'a V>,
}

impl<'a, V: Discrete> Rows<'a, V> {
    /// A real-valued variable has no states, and so no part in the rows.
    pub fn new(variables: impl IntoIterator<Item = &'a V>) -> Self {
        let mut variables = variables.into_iter().collect_vec();
        variables.retain(|variable| !variable.states().is_empty());
        Self { variables }
    }

    pub fn variables(&self) -> &[&'a V] {
        &self.variables
    }

    /// How many rows there are, or `usize::MAX` if more than that.
    pub fn count(&self) -> usize {
        self.variables.iter().fold(1, |count, variable| count.saturating_mul(variable.states().len()))
    }

    /// The size of a table with `columns` numbers in each row, if that is within the limit.
    pub fn allowed_entries(&self, columns: usize) -> Option<usize> {
        Some(self.count().saturating_mul(columns)).filter(|&entries| entries <= MAX_TABLE_ENTRIES)
    }

    /// As [`Self::allowed_entries`], with the refusal. Ask before allocating a table.
    pub fn entries(&self, columns: usize) -> Result<usize, Problem> {
        self.allowed_entries(columns).ok_or_else(|| {
            let log_rows: f64 =
                self.variables.iter().map(|variable| (variable.states().len() as f64).ln()).sum();
            Problem::TableTooLarge { log_entries: log_rows + (columns as f64).ln() }
        })
    }

    /// The numbers that inference needs for a gate of so many `states` over these rows, if the gate is *wide*: its table
    /// is large, and larger than that.
    pub fn wide_gate_entries(&self, states: usize) -> Option<usize> {
        const LARGEST_NARROW: usize = 1 << 12;
        let effects: usize = self.variables.iter().map(|variable| variable.states().len()).sum();
        let links = effects.saturating_mul(states).saturating_mul(states);
        (self.count().saturating_mul(states) > links.max(LARGEST_NARROW)).then_some(links)
    }

    /// The row for one state of each node.
    pub fn index(&self, states: impl IntoIterator<Item = usize>) -> usize {
        let sizes = self.variables.iter().map(|variable| variable.states().len());
        sizes.zip(states).fold(0, |row, (size, state)| row * size + state)
    }

    /// The state of each node in `row`.
    pub fn states(&self, mut row: usize) -> Vec<usize> {
        let mut states = vec![0; self.variables.len()];
        for (state, variable) in states.iter_mut().zip(&self.variables).rev() {
            *state = row % variable.states().len();
            row /= variable.states().len();
        }
        states
    }

    /// The name of each node's state in `row`.
    pub fn labels(&self, row: usize) -> impl Iterator<Item = &'a str> + '_ {
        self.variables.iter().zip(self.states(row)).map(|(variable, state)| variable.states()[state].as_str())
    }

    /// As [`Self::labels`], with a state's title where it has one to show.
    pub fn titles(&self, row: usize) -> impl Iterator<Item = &'a str> + '_ {
        let titles = self.variables.iter().zip(self.states(row));
        titles.map(|(&variable, state)| {
            variable.state_titles().shown(state).unwrap_or(&variable.states()[state])
        })
    }

    /// The row as a file labels it: `true, false`. Empty for a root's only row.
    pub fn label(&self, row: usize) -> String {
        self.labels(row).join(", ")
    }
}

/// The sum of a row that is a distribution, or near enough to one to be rescaled.
pub fn check_row(row: &[f64]) -> Result<f64, RowFault> {
    let (sum, least) =
        row.iter().fold((0.0, 0.0), |(sum, least), &p| (sum + p, if p < least { p } else { least }));
    if !sum.is_finite() {
        Err(RowFault::NotFinite)
    } else if least < 0.0 {
        Err(RowFault::Negative(least))
    } else if (sum - 1.0).abs() > RESCALE_WITHIN {
        Err(RowFault::Sum(sum))
    } else {
        Ok(sum)
    }
}

pub(super) fn is_zeros(numbers: &[f64]) -> bool {
    numbers.iter().all(|&p| p == 0.0)
}

/// Anything with a name and named states: a node of a model, or a variable of a network.
pub trait Discrete {
    fn name(&self) -> &str;
    fn label(&self) -> &str;
    fn states(&self) -> &[String];
    fn state_titles(&self) -> &StateTitles;
    fn scale(&self) -> &Scale;
    fn is_utility(&self) -> bool {
        false
    }
    fn diagnosis(&self) -> &Diagnosis;
}

/// A node of a compiled network, without its CPT.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Shown in place of the name.
    pub title: Option<String>,
    pub description: Option<String>,
    /// A real-valued node has none.
    pub states: Arc<[String]>,
    pub state_titles: StateTitles,
    pub scale: Scale,
    pub parents: Vec<NodeId>,
    pub diagnosis: Diagnosis,
    pub position: Option<Position>,
}

impl Variable {
    pub fn new<S: Into<String>>(name: impl Into<String>, states: impl IntoIterator<Item = S>) -> Self {
        Self { name: name.into(), states: states.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The title if there is one, else the name.
    pub fn label(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    /// The title of `state` if it has one to show, else its name.
    pub fn state_label(&self, state: usize) -> &str {
        self.state_titles.shown(state).unwrap_or(&self.states[state])
    }

    pub fn state_labels(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.states.len()).map(|state| self.state_label(state))
    }

    /// The state that `typed` refers to.
    pub fn state(&self, typed: &str) -> Result<usize, FindingError> {
        find_state(self, typed)
    }
}

impl Discrete for Variable {
    fn name(&self) -> &str {
        &self.name
    }

    fn label(&self) -> &str {
        self.label()
    }

    fn states(&self) -> &[String] {
        &self.states
    }

    fn state_titles(&self) -> &StateTitles {
        &self.state_titles
    }

    fn scale(&self) -> &Scale {
        &self.scale
    }

    fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }
}

/// A state's name is tried first, then a number that the state holds, and then its title.
pub(super) fn find_state(variable: &impl Discrete, typed: &str) -> Result<usize, FindingError> {
    let (node, levels) = (|| variable.name().to_owned(), &variable.scale().levels);
    if let Some(state) = names::find(variable.states(), typed) {
        return Ok(state);
    }
    let x = number::parse(typed).ok();
    x.and_then(|x| levels.state_of(x)).or_else(|| variable.state_titles().find(typed)).ok_or_else(|| {
        match levels {
            _ if variable.is_utility() => FindingError::OnUtility(node()),
            _ if variable.states().is_empty() => FindingError::NeedsNumber(node()),
            Levels::Bounds(bounds) if x.is_some() => {
                let [from, to] = [bounds[0], bounds[bounds.len() - 1]].map(number::exact);
                FindingError::OutOfBounds { node: node(), typed: typed.into(), from, to }
            }
            _ => FindingError::UnknownState {
                node: node(),
                typed: typed.into(),
                states: names::listed(variable.states()),
            },
        }
    })
}

/// The index in `nodes` of the one that `typed` names. A name wins over a title,
/// and the error for a shared title names the nodes that share it. `index` holds
/// the names of `nodes`.
pub fn find_node<'a, V: Discrete + 'a>(
    index: &NameIndex,
    nodes: impl Iterator<Item = &'a V> + Clone,
    typed: &str,
) -> Result<usize, UnknownName> {
    if let Some(node) = index.get(typed) {
        return Ok(node);
    }
    let names = nodes.clone().map(|node| node.name()).collect_vec();
    match titled(nodes.clone(), typed)[..] {
        [node] => Ok(node),
        [] => Err(UnknownName::new("node", typed, names.into_iter().chain(nodes.map(V::label)))),
        ref several => {
            let likely = several.iter().map(|&node| names[node].into()).collect();
            Err(UnknownName { kind: "node", typed: typed.into(), likely })
        }
    }
}

/// The nodes whose title, as it is shown on one line, matches `typed`.
pub(super) fn titled<'a, V: Discrete + 'a>(nodes: impl Iterator<Item = &'a V>, typed: &str) -> Vec<usize> {
    names::matches(&nodes.map(|node| printable(node.label())).collect_vec(), &printable(typed))
}
