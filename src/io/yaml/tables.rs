//! Reads the rows of a table, in each way that they may be written.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use itertools::Itertools;

use super::tree::{Content, MapEntry, Style, Value};
use crate::io::{CptBuilder, CptEntries, Fault};
use crate::model::edit::complement;
use crate::model::{FindingError, Model, NodeKey, Parent, Problem, RowFault};
use crate::text::names::{self, NameIndex, UnknownName, listed, quoted};
use crate::text::number;

pub struct RowParser<'a> {
    /// The names of the columns: a node's states, or a decision's options.
    names: &'a [String],
    are_states: bool,
    index: OnceCell<NameIndex>,
}

pub fn read_number(value: &Value) -> Result<f64, Fault> {
    let text =
        value.as_text().ok_or_else(|| value.fault("a number should stand here, not a list or a map"))?;
    number::parse(text).map_err(|error| value.fault(error))
}

pub fn read_chance(value: &Value) -> Result<f64, Fault> {
    let p = read_number(value)?;
    if (0.0..=1.0).contains(&p) { Ok(p) } else { Err(value.fault(Problem::NotAProbability(p))) }
}

/// A table as a file has it.
#[derive(Clone, Copy)]
pub struct WrittenTable<'v> {
    pub rows: Option<&'v Value>,
    /// Fills the rows that are left out.
    pub otherwise: Option<&'v Value>,
    /// Where to look if there are no rows.
    pub line: usize,
}

impl WrittenTable<'_> {
    /// The `columns` numbers that `read_row` finds for each combination of `given`.
    pub fn read(
        self,
        labels: &RowLabels,
        given: &[Parent],
        columns: usize,
        read_row: impl Fn(&Value) -> Result<Vec<f64>, Fault>,
    ) -> Result<CptEntries, Fault> {
        let Self { rows, otherwise, line } = self;
        let mut cpt = CptBuilder::new(labels.model.combinations(given), columns)
            .map_err(|problem| Fault::at(line, problem))?;
        let placed = rows.map(|rows| placed_rows(labels, given, rows)).transpose()?;
        for (row, value) in placed.unwrap_or_default() {
            let numbers = read_row(value).map_err(|fault| match cpt.rows().label(row) {
                label if label.is_empty() => fault,
                label => fault.prefixed(format!("in the row for {}, ", quoted(&label))),
            })?;
            cpt.set(row, value.span.start, &numbers).map_err(|problem| value.fault(problem))?;
        }
        if let Some(value) = otherwise {
            cpt.fill_rest(value.span.start, &read_row(value)?).map_err(|problem| value.fault(problem))?;
        }
        cpt.finish().map_err(|problem| {
            let missing = matches!(problem, Problem::Row { fault: RowFault::Missing, .. });
            let advice = if missing { "; add it, or give an `otherwise` row" } else { "" };
            Fault::at(rows.map_or(line, |rows| rows.line), format!("{problem}{advice}"))
        })
    }
}

impl<'a> RowParser<'a> {
    pub fn of_states(names: &'a [String]) -> Self {
        Self { names, are_states: true, index: OnceCell::new() }
    }

    pub fn of_options(names: &'a [String]) -> Self {
        Self { are_states: false, ..Self::of_states(names) }
    }

    pub fn row(&self, value: &Value) -> Result<Vec<f64>, Fault> {
        match &value.content {
            Content::List(items) => items.iter().map(read_number).collect(),
            Content::Map(entries) => self.named_row(value, entries),
            Content::Text(_) => self.lone_number(value),
        }
    }

    fn lone_number(&self, value: &Value) -> Result<Vec<f64>, Fault> {
        match names::true_state(self.names).filter(|_| self.are_states) {
            Some(0) => read_chance(value).map(|p| vec![p, complement(p)]),
            Some(_) => read_chance(value).map(|p| vec![complement(p), p]),
            None => {
                read_number(value)?;
                Err(value.fault(format!(
                    "a lone number is P(true), which does not fit here; give a list with a number for each of {}",
                    listed(self.names)
                )))
            }
        }
    }

    fn named_row(&self, row: &Value, entries: &[MapEntry]) -> Result<Vec<f64>, Fault> {
        let names = self.names;
        let index = self.index.get_or_init(|| NameIndex::new(names).unwrap_or_default());
        let (kind, left_out) = if self.are_states { ("state", Some(0.0)) } else { ("option", None) };
        let mut numbers = vec![None; names.len()];
        for entry in entries {
            let column = index.get(entry.name()).ok_or_else(|| {
                let unknown = UnknownName::new(kind, entry.name(), names.iter().map(String::as_str));
                entry.key.fault(format!("{unknown} (the {kind}s are {})", listed(names)))
            })?;
            if numbers[column].replace(read_number(&entry.value)?).is_some() {
                return Err(entry.key.fault(Problem::Doubled(entry.name().into())));
            }
        }
        let given = |(number, name): (Option<f64>, &String)| {
            number.or(left_out).ok_or_else(|| row.fault(format!("{} has no payoff", quoted(name))))
        };
        numbers.into_iter().zip(names).map(given).collect()
    }
}

/// Each written row, with its position in the table.
pub fn placed_rows<'v>(
    labels: &RowLabels,
    given: &[Parent],
    rows: &'v Value,
) -> Result<Vec<(usize, &'v Value)>, Fault> {
    let expected = labels.model.combinations(given).count();
    match &rows.content {
        _ if given.is_empty() => Ok(vec![(0, rows)]),
        Content::List(items) if items.len() == expected => Ok(items.iter().enumerate().collect()),
        Content::List(items) => Err(rows.fault(format!(
            "the list should have {}, one for each combination of the parents' states, but has {}",
            number::counted(expected, "row"),
            items.len()
        ))),
        Content::Map(entries) => {
            let place = |entry: &'v MapEntry| {
                if rows.style == Style::Flow && given.len() > 1 && entry.value.is_blank() {
                    let example = labels.model.combinations(given).label(0);
                    let advice = format!(
                        "inside {{...}} YAML splits a label at its comma; quote the label, as in \"{example}\""
                    );
                    return Err(entry.key.fault(crate::text::cells::truncate(&advice, 200)));
                }
                let row = labels.row(given, entry.name()).map_err(|cause| entry.key.fault(cause))?;
                Ok((row, &entry.value))
            };
            entries.iter().map(place).collect()
        }
        Content::Text(_) => Err(rows.fault(format!(
            "with parents it needs a row for each combination of their states, such as {}",
            quoted(&format!("{}: ...", labels.model.combinations(given).label(0)))
        ))),
    }
}

/// Matches a row's label, such as `true, false`, against the declared states of the nodes that it names.
pub struct RowLabels<'a> {
    pub model: &'a Model,
    /// In file order.
    states: Vec<OnceLock<StateIndex>>,
}

struct StateIndex {
    index: NameIndex,
    /// The most commas in any one of them.
    commas: usize,
}

impl<'a> RowLabels<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, states: model.nodes.iter().map(|_| Default::default()).collect() }
    }

    fn states(&self, node: NodeKey) -> &StateIndex {
        let position = self.model.nodes.position(node).expect("the key is of a node in this model");
        self.states[position].get_or_init(|| {
            let states = self.model.nodes[node].states();
            let commas = states.iter().map(|state| state.matches(',').count()).max().unwrap_or(0);
            StateIndex { index: NameIndex::new(states).unwrap_or_default(), commas }
        })
    }

    pub fn state(&self, node: NodeKey, typed: &str) -> Option<usize> {
        self.states(node).index.get(typed).or_else(|| self.model.nodes[node].state_titles.find(typed))
    }

    /// The row among the combinations of `given` that `label` names, or why it names none.
    pub fn row(&self, given: &[Parent], label: &str) -> Result<usize, String> {
        let cuts = label.match_indices(',').map(|(at, _)| at + 1);
        let starts = [0].into_iter().chain(cuts).chain([label.len() + 1]).collect_vec();
        let parts = starts.len() - 1;
        let state = |node, from: usize, to: usize| {
            let typed = &label[starts[from]..starts[to] - 1];
            self.state(node, if from == 0 { typed } else { typed.strip_prefix(' ').unwrap_or(typed) })
        };
        let extend = |row: usize, node: NodeKey, state| row * self.model.nodes[node].states().len() + state;
        if parts == given.len() {
            return given.iter().enumerate().try_fold(0, |row, (at, &Parent { node, .. })| {
                match state(node, at, at + 1) {
                    Some(state) => Ok(extend(row, node, state)),
                    None => Err(self.unknown_state(node, label[starts[at]..starts[at + 1] - 1].trim())),
                }
            });
        }
        // For each count of parts used so far, the row they spell, or `None` if they can spell two.
        let mut parses = BTreeMap::from([(0, Some(0))]);
        for &Parent { node, .. } in given {
            for (from, row) in std::mem::take(&mut parses) {
                for to in from + 1..=parts.min(from + 1 + self.states(node).commas) {
                    if let Some(state) = state(node, from, to) {
                        let row = row.map(|row| extend(row, node, state));
                        parses.entry(to).and_modify(|clash| *clash = None).or_insert(row);
                    }
                }
            }
        }
        match parses.get(&parts) {
            Some(Some(row)) => Ok(*row),
            Some(None) => Err(format!(
                "the label {} can be read in two ways; give the rows as a list instead",
                quoted(label)
            )),
            None => Err(self.unreadable(given, label)),
        }
    }

    fn unknown_state(&self, node: NodeKey, typed: &str) -> String {
        let node = &self.model.nodes[node];
        FindingError::UnknownState {
            node: node.name.clone(),
            typed: typed.into(),
            states: listed(node.states()),
        }
        .to_string()
    }

    fn unreadable(&self, given: &[Parent], label: &str) -> String {
        match given {
            [only] => self.unknown_state(only.node, label),
            _ => format!(
                "the label {} should name one state for each of {}, as in {}",
                quoted(label),
                listed(given.iter().map(|&parent| self.model.parent_name(parent))),
                quoted(&self.model.combinations(given).label(0))
            ),
        }
    }
}
