//! The tables of a discrete state, which have a row for each entry and are cut down to what a panel holds.

use std::ops::Range;

use itertools::Itertools;
use serde_json::Value;

use super::parts::{finding, own_name, state_name};
use crate::analysis::Wording;
use crate::analysis::working::sheet::{Need, Sheet, add_table};
use crate::infer::time::working::Chain;
use crate::infer::trace::Scaled;
use crate::model::NodeId;
use crate::report::panel::rows_near;
use crate::report::phrase::{Phrase, joined, number, words};
use crate::report::{GAP, Table};
use crate::text::cells;
use crate::text::names::listed;
use crate::text::number::probability;

/// The lines of a page that are not the rows of its main table.
const AROUND_A_TABLE: usize = 15;
const FEWEST_ROWS: usize = 3;
/// In a panel, a longer label does not head a column.
const WIDEST_HEADING: usize = 8;

pub struct Column {
    heading: String,
    /// One for each entry.
    cells: Vec<Phrase>,
    foot: Phrase,
    /// Whether a narrow panel does without it.
    is_spare: bool,
}

impl Column {
    pub fn over(self, foot: Phrase) -> Self {
        Self { foot, ..self }
    }

    /// With `result` at its foot, unless the column at `place` comes after the one in `focus`.
    pub fn reaching(self, result: String, place: usize, focus: Option<usize>) -> Self {
        if focus.is_none_or(|focus| place <= focus) { self.over(number(result)) } else { self }
    }

    pub fn spare(self) -> Self {
        Self { is_spare: true, ..self }
    }

    fn width(&self) -> usize {
        let cells = self.cells.iter().chain([&self.foot]).map(Phrase::width);
        cells.fold(words(&self.heading).width(), usize::max) + GAP
    }
}

#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub wording: &'a Wording<'a>,
    pub chain: &'a Chain,
}

impl Tables<'_> {
    /// A panel has a digit less, as its percentages do.
    pub fn figure(&self, x: Scaled) -> String {
        let digits = (self.wording.digits - usize::from(self.wording.in_panel)).max(2);
        match x.to_f64() {
            p @ 0.5..1.0 if p < 1.0 - 1e-12 => probability(p, digits),
            _ => x.to_digits(digits),
        }
    }

    /// `0.818×0.7`
    pub fn product(&self, factors: &[Scaled]) -> Phrase {
        joined(factors.iter().map(|&x| number(self.figure(x))), "×", usize::MAX)
    }

    pub fn entries(&self) -> Range<usize> {
        0..self.chain.entries.len()
    }

    pub fn state_name(&self) -> String {
        state_name(self.wording, &self.chain.layout)
    }

    /// `true`, or `true, calm`.
    pub fn label(&self, entry: usize) -> String {
        let states = self.chain.layout.state.iter().zip(&self.chain.entries[entry]);
        states.map(|(&node, &state)| self.wording.state(node, state)).join(if self.wording.in_panel {
            ","
        } else {
            ", "
        })
    }

    /// `to true`, or `to it` where the page has named an entry that is too long to repeat.
    pub fn heading(&self, word: &str, entry: usize) -> String {
        format!("{word} {}", if self.has_long_labels() { "it".into() } else { self.label(entry) })
    }

    fn widest_label(&self) -> usize {
        self.entries().map(|entry| cells::width(&self.label(entry))).max().unwrap_or(0)
    }

    fn has_long_labels(&self) -> bool {
        self.wording.in_panel && self.widest_label() > WIDEST_HEADING
    }

    /// The product of `factors` for each entry at which it is not 0. Those of `first` lead, so that a sum that is cut
    /// short has the terms that its table shows.
    pub fn terms<const N: usize>(
        &self,
        first: &[usize],
        factors: impl Fn(usize) -> [Scaled; N],
    ) -> impl Iterator<Item = Phrase> {
        let terms = first.iter().copied().chain(self.entries()).unique().map(factors);
        terms.filter(|term| !term.contains(&Scaled::ZERO)).map(|term| self.product(&term))
    }

    /// `Rain = true`
    pub fn event(&self, entry: usize) -> String {
        format!("{} = {}", self.state_name(), self.label(entry))
    }

    pub fn column(&self, heading: impl Into<String>, is_lit: bool, cell: impl Fn(usize) -> Scaled) -> Column {
        let cell = |entry| self.figure(cell(entry));
        let cell = |entry| if is_lit { self.wording.fresh(cell(entry)) } else { number(cell(entry)) };
        let cells = self.entries().map(cell).collect();
        Column { heading: heading.into(), cells, foot: Phrase::default(), is_spare: false }
    }

    /// The entries that have a row: all, or in a short panel those of most weight.
    pub fn rows(&self, weights: &[Scaled]) -> Vec<usize> {
        let room = self.wording.rows.saturating_sub(AROUND_A_TABLE).max(FEWEST_ROWS);
        let count = if self.wording.in_panel && weights.len() > room + 1 { room } else { weights.len() };
        let heavier =
            |&a: &usize, &b: &usize| weights[b].partial_cmp(&weights[a]).expect("weights are numbers");
        (0..weights.len()).sorted_by(heavier).take(count).sorted().collect()
    }

    /// The columns of a matrix that fit beside `others`: the one in `focus`, and those nearest to it.
    pub fn matrix(
        &self,
        others: &[Column],
        (focus, count): (Option<usize>, usize),
        column: impl Fn(usize) -> Column,
    ) -> Vec<Column> {
        let Some(focus) = focus.filter(|_| self.wording.in_panel) else {
            return (0..count).map(column).collect();
        };
        let used = self.widest_label().max("predicted".len());
        let room = self.wording.width.saturating_sub(used + others.iter().map(Column::width).sum::<usize>());
        let near = |shown| rows_near(&[focus], count, shown).into_iter().map(&column).collect_vec();
        let fitting = (2..=count).map(near).take_while(|columns| {
            columns.iter().map(Column::width).sum::<usize>() <= room
                && columns.iter().map(|column| &column.heading).all_unique()
        });
        fitting.last().unwrap_or_else(|| near(1))
    }

    pub fn add(&self, sheet: &mut Sheet, need: Need, labels: [&str; 2], rows: &[usize], columns: &[Column]) {
        sheet.table(need, self.table(labels, rows, columns));
    }

    /// With `corner` over the labels of `rows`. If `foot` is not empty, it labels the columns' feet.
    pub fn table(&self, [corner, foot]: [&str; 2], rows: &[usize], columns: &[Column]) -> Table {
        let width = self.widest_label() + columns.iter().map(Column::width).sum::<usize>();
        let is_narrow = self.wording.in_panel && width > self.wording.width;
        let columns = columns.iter().filter(|column| !(column.is_spare && is_narrow)).collect_vec();
        let mut table = Table::labelled([corner], columns.iter().map(|column| column.heading.as_str()));
        for &entry in rows {
            table.labelled_row(
                [words(self.label(entry))],
                columns.iter().map(|column| column.cells[entry].clone()),
            );
        }
        if rows.len() < self.chain.entries.len() {
            table.row([format!("{} more", self.chain.entries.len() - rows.len())]);
        }
        if !foot.is_empty() {
            table.labelled_row([words(foot)], columns.iter().map(|column| column.foot.clone()));
        }
        table
    }

    /// Adds the table of a sensor, with the cells that its finding picks lit. A Gaussian one has its mean and variance.
    pub fn add_sensor(&self, sheet: &mut Sheet, need: Need, node: NodeId, rows: &[usize]) {
        let Self { wording, chain } = *self;
        let (own, Some(finding), None) =
            (chain.network.node(node), chain.findings.get(node), chain.layout.place(node))
        else {
            return;
        };
        let is_picked = |state| finding.weight(state) > 0.0;
        let column = |state| {
            self.column(wording.state(node, state), is_picked(state), |entry| {
                chain.chance(node, state, entry)
            })
        };
        let columns = match own.normals() {
            Some(normals) => {
                let mut mean = self.column("mean", true, |_| Scaled::ZERO);
                for (entry, cell) in mean.cells.iter_mut().enumerate() {
                    *cell = wording.fresh(wording.amount(chain.expected(node, entry)));
                }
                let variance = |entry| Scaled::new(normals[chain.row(node, None, entry)].variance);
                vec![mean, self.column("variance", true, variance)]
            }
            None => self.matrix(
                &[],
                ((0..own.states.len()).find(|&state| is_picked(state)), own.states.len()),
                column,
            ),
        };
        let table = self.table([&format!("if {}", self.state_name()), ""], rows, &columns);
        add_table(
            wording,
            sheet.part(need).aside(format!("From the table of {}:", own_name(wording, node))),
            table,
        );
    }

    /// The findings at `step`, if there are any.
    pub fn seen(&self, step: usize) -> Option<String> {
        let seen = self.chain.seen(step);
        (!seen.is_empty()).then(|| listed(seen.iter().map(|&node| finding(self.wording, node))))
    }

    /// What the likelihood at `step` is called.
    pub fn fit(&self, step: usize) -> &'static str {
        let is_density = self.chain.seen(step).iter().any(|&node| self.chain.findings.value(node).is_some());
        if is_density { "density" } else { "chance" }
    }
}

/// `{"nodes", "states"}`, with a list of states for each entry.
pub fn state_json(chain: &Chain) -> Value {
    let (slice, rows) = (chain.network.slice(), chain.network.combinations(&chain.layout.state));
    let nodes = chain.layout.state.iter().map(|&node| &slice[node].name).collect_vec();
    let states = (0..rows.count()).map(|entry| rows.labels(entry).collect_vec()).collect_vec();
    serde_json::json!({"nodes": nodes, "states": states})
}

pub fn doubles(weights: &[Scaled]) -> Vec<f64> {
    weights.iter().map(|weight| weight.to_f64()).collect()
}

pub fn logs(weights: &[Scaled]) -> Vec<Option<f64>> {
    weights.iter().map(|weight| weight.ln()).collect()
}
