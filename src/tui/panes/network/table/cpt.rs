//! A node's numbers as rows and columns, and what typing or pasting does to them.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::edit::{complement, complete_row, normalised};
use crate::model::{Cpd, Model, NodeKey, NoisyOr, RowFault, check_row};
use crate::text::names::{self, quoted};
use crate::text::number::{self, DecimalMark, counted, significant};

/// A row that misses 1 by no more than this is off only by rounding.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

/// A noisy-OR has one column, with a row for each cause and a last one for the leak.
pub struct Cpt<'a> {
    pub model: &'a Model,
    pub node: NodeKey,
    pub columns: usize,
    pub rows: usize,
    /// `None` stands for even odds in a node that has no table yet.
    numbers: Option<Arc<Vec<f64>>>,
}

impl<'a> Cpt<'a> {
    pub fn new(model: &'a Model, node: NodeKey) -> Self {
        let (columns, rows) = (model.nodes[node].states().len(), model.rows(node).count());
        let (columns, rows, numbers) = match model.nodes[node].cpd() {
            None | Some(Cpd::Missing | Cpd::Gaussian(_)) => (columns, rows, None),
            Some(Cpd::Table(numbers)) => (columns, rows, Some(numbers.clone())),
            Some(Cpd::NoisyOr(gate)) => {
                (1, gate.strengths.len() + 1, Some([&gate.strengths[..], &[gate.leak]].concat().into()))
            }
        };
        Self { model, node, columns, rows, numbers }
    }

    pub fn is_noisy_or(&self) -> bool {
        matches!(self.model.nodes[self.node].cpd(), Some(Cpd::NoisyOr(_)))
    }

    pub fn row(&self, row: usize) -> Option<&[f64]> {
        Some(&self.numbers.as_ref()?[row * self.columns..][..self.columns])
    }

    pub fn get(&self, cell: Cell) -> Option<f64> {
        Some(self.row(cell.row)?[cell.column])
    }

    /// Why a row is not a distribution, even if it is near enough to be used as one.
    pub fn fault(&self, row: usize) -> Option<RowFault> {
        match check_row(self.row(row).filter(|_| !self.is_noisy_or())?) {
            Ok(sum) => ((sum - 1.0).abs() > ROUNDING).then_some(RowFault::Sum(sum)),
            Err(fault) => Some(fault),
        }
    }

    fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let (columns, rows) = (self.columns, self.rows);
        let numbers = self.numbers.get_or_insert_with(|| vec![1.0 / columns as f64; rows * columns].into());
        &mut Arc::make_mut(numbers)[row * columns..][..columns]
    }

    /// The other cell of a valid row of two states, which can take the complement of this one.
    pub fn partner(&self, cell: Cell) -> Option<Cell> {
        (self.columns == 2 && self.fault(cell.row).is_none())
            .then(|| Cell { column: 1 - cell.column, ..cell })
    }

    /// Gives any `partner` the rest. If that changed it, its number comes back to be announced.
    pub fn set(&mut self, cell: Cell, typed: &str, partner: Option<Cell>) -> Result<Option<f64>, String> {
        let p = probability(typed)?;
        let partner = partner.filter(|_| p <= 1.0 && self.get(cell) != Some(p));
        let row = self.row_mut(cell.row);
        row[cell.column] = p;
        Ok(partner.map(|partner| {
            row[partner.column] = complement(p);
            row[partner.column]
        }))
    }

    pub fn complete(&mut self, cell: Cell) -> Result<(), String> {
        complete_row(self.row_mut(cell.row), cell.column)
            .map_err(|others| format!("the other cells already sum to {}", significant(others, 6)))
    }

    pub fn normalise(&mut self, row: usize) -> Result<(), String> {
        let numbers = self.row_mut(row);
        let scaled = normalised(numbers).ok_or("a row needs a positive number and no negative one")?;
        numbers.copy_from_slice(&scaled);
        Ok(())
    }

    /// Pastes a block at `corner`. A heading of states or labels before the numbers, as a spreadsheet of the
    /// whole table has, place the numbers by name instead. Says what was done.
    pub fn paste(&mut self, corner: Cell, block: &[Vec<String>]) -> Result<String, String> {
        let is_heading = |line: &Vec<String>| line.last().is_some_and(|cell| number::parse(cell).is_err());
        let (heading, lines) =
            match block.split_first().filter(|(first, rest)| is_heading(first) && !rest.is_empty()) {
                Some((heading, lines)) => (Some(heading), lines),
                None => (None, block),
            };
        let width = lines.iter().map(Vec::len).max().ok_or("there is nothing to paste")?;
        let labels = self.label_columns(lines, width);
        let first = if labels > 0 { 0 } else { corner.column };
        let columns: Vec<usize> = match heading.filter(|_| !self.is_noisy_or()) {
            Some(heading) if heading.len() >= width - labels => {
                let node = &self.model.nodes[self.node];
                let states = heading[heading.len() - (width - labels)..].iter().map(|name| node.state(name));
                states.try_collect().map_err(|error| format!("in the heading, {error}"))?
            }
            _ => (first..first + width - labels).collect(),
        };
        if columns.iter().any(|&column| column >= self.columns)
            || (labels == 0 && corner.row + lines.len() > self.rows)
        {
            let room = format!("{} by {}", self.rows - corner.row, self.columns - first);
            return Err(format!(
                "the block is {} by {width}, and from the cursor there is room for {room}",
                lines.len()
            ));
        }
        let (mut pasted, mut followed) = (0, 0);
        for (at, line) in lines.iter().enumerate() {
            let (label, cells) = line.split_at(labels.min(line.len()));
            let row = if labels > 0 { self.row_named(label)? } else { corner.row + at };
            for (&column, text) in columns.iter().zip(cells).filter(|(_, text)| !text.is_empty()) {
                let cell = Cell { row, column };
                let partner = self.partner(cell).filter(|_| columns.len() == 1);
                followed += usize::from(self.set(cell, text, partner)?.is_some());
                pasted += 1;
            }
        }
        let rest = format!(" The other state took the rest in {}.", counted(followed, "row"));
        Ok(format!("Pasted {}.{}", counted(pasted, "number"), if followed > 0 { &rest } else { "" }))
    }

    /// How many cells of each line are the parents' states.
    fn label_columns(&self, lines: &[Vec<String>], width: usize) -> usize {
        let parents = if self.is_noisy_or() { 0 } else { self.model.nodes[self.node].parents.len() };
        let has_words = lines.iter().flatten().any(|cell| !cell.is_empty() && number::parse(cell).is_err());
        if width > parents && (has_words || width == parents + self.columns) { parents } else { 0 }
    }

    fn row_named(&self, label: &[String]) -> Result<usize, String> {
        let rows = self.model.rows(self.node);
        if label.len() < rows.variables().len() {
            return Err(format!("the line {} has no numbers", quoted(&names::listed(label))));
        }
        let states = rows.variables().iter().zip(label).map(|(parent, state)| parent.state(state));
        Ok(rows.index(states.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?))
    }

    pub fn into_table(self) -> Cpd {
        match (self.is_noisy_or(), self.numbers) {
            (_, None) => Cpd::Missing,
            (false, Some(numbers)) => Cpd::Table(numbers),
            (true, Some(numbers)) => Cpd::NoisyOr(NoisyOr {
                strengths: numbers[..self.rows - 1].to_vec(),
                leak: numbers[self.rows - 1],
            }),
        }
    }
}

/// A number above 1 is let in, since a row of counts can then be normalised. So a comma is a decimal mark only
/// where it cannot part thousands.
fn probability(typed: &str) -> Result<f64, String> {
    let read = match [DecimalMark::Point, DecimalMark::Comma].map(|mark| number::parse_with(typed, mark)) {
        [None, Some(p)] if !typed.contains('.') => Ok(p),
        _ => number::parse(typed),
    };
    match read {
        Ok(p) if p < 0.0 => Err(format!("{} is negative, which a probability cannot be", quoted(typed))),
        read => read.map(f64::abs).map_err(|error| error.to_string()),
    }
}
