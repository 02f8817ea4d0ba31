//! Names as CSV cells that a spreadsheet shows as text and that read back unchanged.

use std::io::Write;

use super::cell::{DELIMITERS, needs_guard};
use crate::model::{Column, Variable};

/// `name` as one cell, quoted where need be. Cells that repeat are spelled once, and then joined by commas.
pub fn field(name: &str) -> Vec<u8> {
    // Quotes round any delimiter keep the cell whole in a spreadsheet that expects another.
    let splits = |byte: u8| DELIMITERS.contains(&byte) || matches!(byte, b'"' | b'\r' | b'\n');
    let text = if needs_guard(name) { format!("'{name}") } else { name.into() };
    if text.bytes().any(splits) { format!("\"{}\"", text.replace('"', "\"\"")).into() } else { text.into() }
}

/// Writes complete cases, with a column for each node and perhaps one for the step before those.
pub struct CaseWriter {
    header: Vec<u8>,
    /// For each node and state, the cell with the comma that follows it.
    cells: Vec<Vec<PaddedCell>>,
}

struct PaddedCell {
    /// Padded to a whole number of lanes, since a copy of fixed length is a single instruction.
    lanes: Vec<[u8; 16]>,
    len: usize,
}

impl CaseWriter {
    /// `field` spells each name, as [`field`] does.
    pub fn new(variables: &[&Variable], has_steps: bool, field: impl Fn(&str) -> Vec<u8>) -> Self {
        let cell = |state: &String| {
            let mut text = field(state);
            text.push(b',');
            let len = text.len();
            text.resize(len.next_multiple_of(16), 0);
            PaddedCell { lanes: text.as_chunks().0.to_vec(), len }
        };
        let names =
            has_steps.then_some("step").into_iter().chain(variables.iter().map(|node| &node.name[..]));
        let mut header = names.map(&field).collect::<Vec<_>>().join(&b',');
        header.push(b'\n');
        Self { header, cells: variables.iter().map(|node| node.states.iter().map(cell).collect()).collect() }
    }

    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// The rows for some cases, given a column for each node. `steps` is empty if they have no column.
    pub fn rows(&self, steps: &[u64], columns: &[Column]) -> Vec<u8> {
        let (cases, mut digits) = (columns.first().map_or(0, Column::rows), zmij::Buffer::new());
        let mut text = Vec::with_capacity(cases * self.cells.len() * 8);
        for case in 0..cases {
            if let Some(step) = steps.get(case) {
                write!(text, "{step},").expect("a vector takes any bytes");
            }
            for (cells, column) in self.cells.iter().zip(columns) {
                match column {
                    Column::States(states) => {
                        let cell = &cells[states[case] as usize];
                        let end = text.len() + cell.len;
                        for lane in &cell.lanes {
                            text.extend_from_slice(lane);
                        }
                        text.truncate(end);
                    }
                    Column::Numbers(numbers) => {
                        text.extend_from_slice(digits.format(numbers[case]).as_bytes());
                        text.push(b',');
                    }
                }
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }
}
