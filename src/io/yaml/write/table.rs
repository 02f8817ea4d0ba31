//! A table, with each row in the style of the old row that it comes from.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{ModelWriter, named, part};
use crate::io::yaml::emit::CollectionLayout::{Inline, Lines};
use crate::io::yaml::emit::{OutputEntry, OutputValue};
use crate::io::yaml::read::read_normal;
use crate::io::yaml::tables::{RowParser, placed_rows, read_number};
use crate::io::yaml::tree::{Content, Value, entries, items};
use crate::model::edit::complement;
use crate::model::{LinearGaussian, Node, NodeKey, Parent};
use crate::text::names::{self, NameIndex};
use crate::text::number::exact;

/// What each row of a table holds.
pub enum Columns<'a, 'w> {
    Named(ColumnMap<'a, 'w>),
    Payoff,
    /// [`LinearGaussian::numbers`], with a slope for each of these.
    Normal(Vec<Parent>),
}

/// The columns of a table, now and in the old text.
pub struct ColumnMap<'a, 'w> {
    pub names: &'a [String],
    pub was: &'a [String],
    pub origins: &'w [Option<usize>],
    /// Only then may P(true) stand for a row, or a state be left out of it.
    pub sums_to_one: bool,
}

pub struct TableShape<'a, 'w> {
    pub columns: Columns<'a, 'w>,
    /// The parents that have states, now and in the old text.
    pub given: Vec<Parent>,
    pub was_given: Vec<Parent>,
}

impl<'a> ColumnMap<'a, '_> {
    pub fn row(&self, numbers: &[f64], old: Option<&'a Value>) -> OutputValue<'a> {
        let lone = names::true_state(self.names).filter(|&at| {
            self.sums_to_one
                && (0.0..=1.0).contains(&numbers[at])
                && complement(numbers[at]) == numbers[1 - at]
        });
        match (old.map(|old| &old.content), lone) {
            (Some(Content::Map(_)), _) => self.named_row(numbers, old),
            (None | Some(Content::Text(_)), Some(at)) => OutputValue::number(old, numbers[at]),
            // A lone number would pass for a list of one, and stay without its brackets.
            (Some(Content::Text(_)), None) if numbers.len() == 1 => self.row(numbers, None),
            _ => {
                let number = |(&x, origin): (&f64, &Option<usize>)| {
                    OutputValue::number(origin.and_then(|at| items(old).get(at)), x)
                };
                OutputValue::List(Inline, numbers.iter().zip(self.origins).map(number).collect())
            }
        }
    }

    fn named_row(&self, numbers: &[f64], old: Option<&'a Value>) -> OutputValue<'a> {
        let [was, now] = [self.was, self.names].map(|names| NameIndex::new(names).unwrap_or_default());
        let old: FxHashMap<_, _> = entries(old).iter().map(|entry| (was.get(entry.name()), entry)).collect();
        let field = |(column, &x): (usize, &f64)| {
            let origin = self.origins[column];
            let old = old.get(&origin).copied();
            let names_column = |key: &str| now.get(key) == Some(column);
            let key = OutputValue::text(old.map(|old| &old.key), &self.names[column], names_column);
            let value = OutputValue::number(old.map(|old| &old.value), x);
            let is_left_out = x == 0.0 && old.is_none() && origin.is_some();
            (!is_left_out).then_some(OutputEntry { old, key, value })
        };
        OutputValue::Map(Inline, numbers.iter().enumerate().filter_map(field).collect())
    }
}

impl<'a> ModelWriter<'a> {
    /// The states of `node` as columns.
    pub(super) fn columns(&self, node: NodeKey, sums_to_one: bool) -> ColumnMap<'a, '_> {
        ColumnMap {
            names: self.after.nodes[node].states(),
            was: self.before.nodes.get(node).map_or(&[], Node::states),
            origins: &self.states[&node],
            sums_to_one,
        }
    }

    /// The rows and the `otherwise` row.
    pub(super) fn table(
        &self,
        shape: &TableShape<'a, '_>,
        numbers: &[f64],
        old: Option<&'a Value>,
        old_otherwise: Option<&'a Value>,
    ) -> [Option<OutputValue<'a>>; 2] {
        let TableShape { columns, given, was_given } = shape;
        let placed =
            old.and_then(|old| placed_rows(&self.old_labels, was_given, old).ok()).unwrap_or_default();
        let written: FxHashMap<_, _> =
            placed.iter().enumerate().map(|(at, &(row, value))| (row, (at, value))).collect();
        let source = |row| if written.is_empty() { None } else { written.get(&self.old_row(shape, row)?) };
        let rows = || numbers.chunks(numbers.len() / self.after.combinations(given).count()).enumerate();
        let emit = |(row, numbers)| self.row(columns, numbers, source(row).map(|&(_, value)| value));
        let default = old_otherwise.and_then(|old| {
            let default = self.old_numbers(columns, old)?;
            Some((self.row(columns, &default, Some(old)), default))
        });
        let (otherwise, default) = default.unzip();
        let needed =
            rows().filter(|&(row, numbers)| source(row).is_some() || Some(numbers) != default.as_deref());
        let was_list = !was_given.is_empty() && matches!(old.map(|old| &old.content), Some(Content::List(_)));
        if given.is_empty() {
            return [needed.map(emit).next(), otherwise];
        }
        if was_list || !self.can_label(given) {
            return [Some(OutputValue::List(Lines, rows().map(emit).collect())), otherwise];
        }
        let labelled = if was_given.is_empty() { &[] } else { entries(old) };
        let combinations = self.after.combinations(given);
        let field = |(row, numbers)| {
            let old = source(row).and_then(|&(at, _)| labelled.get(at));
            let names_row = |label: &str| self.labels.row(given, label) == Ok(row);
            let key = OutputValue::text(old.map(|old| &old.key), combinations.label(row), names_row);
            OutputEntry { old, key, value: emit((row, numbers)) }
        };
        let fields = needed.map(field).collect_vec();
        [(old.is_some() || !fields.is_empty()).then_some(OutputValue::Map(Lines, fields)), otherwise]
    }

    fn row(&self, columns: &Columns<'a, '_>, numbers: &[f64], old: Option<&'a Value>) -> OutputValue<'a> {
        match columns {
            Columns::Named(columns) => columns.row(numbers, old),
            Columns::Payoff => OutputValue::number(old, numbers[0]),
            Columns::Normal(parents) => self.normal(parents, LinearGaussian::from_numbers(numbers), old),
        }
    }

    /// What a row of the old text comes to in the new `columns`.
    fn old_numbers(&self, columns: &Columns, old: &Value) -> Option<Vec<f64>> {
        match columns {
            Columns::Named(columns) => {
                let read = RowParser::of_states(columns.was).row(old).ok()?;
                columns
                    .origins
                    .iter()
                    .map(|origin| origin.map_or(Some(0.0), |at| read.get(at).copied()))
                    .collect()
            }
            Columns::Payoff => Some(vec![read_number(old).ok()?]),
            Columns::Normal(parents) => read_normal(old, parents, |name| self.old_key(name)).ok(),
        }
    }

    fn normal(&self, parents: &[Parent], normal: LinearGaussian, old: Option<&'a Value>) -> OutputValue<'a> {
        let LinearGaussian { intercept, slopes, variance } = normal;
        let had = |key| part(old, key).is_some();
        let slopes = parents.iter().copied().zip(slopes);
        let mut slopes = self.by_node(part(old, "slopes"), slopes, |_, x, old| OutputValue::number(old, x));
        slopes.retain(|slope| slope.old.is_some() || !matches!(slope.value, OutputValue::Number(0.0)));
        let centre =
            if had("intercept") || (!had("mean") && !parents.is_empty()) { "intercept" } else { "mean" };
        let sd = variance.sqrt();
        let prefers_sd = part(old, "sd").is_some_and(|old| read_number(old) == Ok(sd))
            || (!had("variance") && exact(sd).len() <= exact(variance).len());
        let (spread, size) =
            if prefers_sd && sd * sd == variance { ("sd", sd) } else { ("variance", variance) };
        let entry = |key, value| named(old.and_then(|old| old.get(key)), key, value);
        let number = |key, x| entry(key, OutputValue::number(part(old, key), x));
        let centre = (intercept != 0.0 || slopes.is_empty() || old.is_none() || had(centre))
            .then(|| number(centre, intercept));
        let slopes = (!slopes.is_empty()).then(|| entry("slopes", OutputValue::Map(Inline, slopes)));
        OutputValue::Map(Inline, centre.into_iter().chain(slopes).chain([number(spread, size)]).collect())
    }

    /// The old row that `row` carries on. Where a parent has come or gone, its first state stands for it.
    fn old_row(&self, TableShape { given, was_given, .. }: &TableShape, row: usize) -> Option<usize> {
        let mut old_states = vec![0; was_given.len()];
        for (&node, state) in given.iter().zip(self.after.combinations(given).states(row)) {
            match was_given.iter().position(|&old| old == node) {
                Some(at) => old_states[at] = self.states[&node.node][state]?,
                None if state == 0 => {}
                None => return None,
            }
        }
        Some(self.before.combinations(was_given).index(old_states))
    }

    /// States that hold commas can make a label mean two rows.
    fn can_label(&self, given: &[Parent]) -> bool {
        let rows = self.after.combinations(given);
        let has_commas =
            rows.variables().iter().flat_map(|node| node.states()).any(|state| state.contains(','));
        !has_commas || (0..rows.count()).all(|row| self.labels.row(given, &rows.label(row)) == Ok(row))
    }
}
