//! A report as CSV: a record for each row of a table, and one of a single cell for any other text.

use itertools::Itertools;

use super::blocks::{Block, Report};
use super::phrase::Phrase;
use crate::io::table::field;

/// No cell is one that a spreadsheet would run as a formula.
pub fn csv(report: &Report) -> String {
    let mut records: Vec<Vec<String>> = Vec::new();
    let cells = |row: &[Phrase]| row.iter().map(Phrase::to_string).collect_vec();
    for block in &report.0 {
        match block {
            Block::Title(text) | Block::Heading(text) | Block::Paragraph(text) | Block::Formula(text) => {
                records.push(vec![text.to_string()])
            }
            Block::Passage(texts, _) => records.extend(texts.chunks(1).map(cells)),
            Block::Table(table) => records.extend(table.rows.iter().map(|row| cells(row))),
            Block::Picture(lines) => records.extend(lines.iter().map(|line| vec![line.to_string()])),
            Block::Graph(..) => {}
            Block::Gap => records.push(Vec::new()),
        }
    }
    let mut text = Vec::new();
    for record in records {
        text.extend(record.iter().map(|cell| field(cell)).collect_vec().join(&b','));
        text.push(b'\n');
    }
    String::from_utf8(text).expect("quoting keeps UTF-8 whole")
}
