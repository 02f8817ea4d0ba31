//! Finding a table's delimiter and its header from its first rows.

use itertools::Itertools;

use super::blocks::{Block, DELIMITERS, NO_DELIMITER, Row};
use super::cell;
use super::header::{self, Clues, Guess, usual_width};
use crate::format::Fault;
use crate::text::names::quoted;

/// How many rows are looked at, titles included.
pub(super) const SAMPLE_ROWS: usize = 100;

pub(super) struct Layout {
    pub delimiter: u8,
    pub header: Option<Row>,
    /// The first rows of data that are not blank.
    pub body: Vec<Row>,
    pub doubt: Option<String>,
}

impl Layout {
    pub fn of(head: &Block, clues: Clues) -> Result<Self, Fault> {
        let mut delimiter = delimiter(head, clues.is_name);
        let mut rows = sample(head, delimiter);
        let names_several = header::named(&rows, clues.is_name).is_some_and(|(_, names)| names > 1);
        if delimiter == b',' && !names_several && commas_are_decimal(head)? {
            (delimiter, rows) = (NO_DELIMITER, sample(head, NO_DELIMITER));
        }
        let (header, doubt) = match header::named(&rows, clues.is_name) {
            Some((at, _)) => (Some(at), None),
            None => {
                let guess = Guess::new(&rows, clues.is_value);
                guess.header().map_or((None, None), |at| (Some(at), guess.doubt(at)))
            }
        };
        if header.is_some_and(|at| rows[at].record.len() == 1) {
            // Whatever looked like a delimiter is part of the cells, as in the state `(0,5]`.
            let line = header.map(|at| rows[at].line);
            (delimiter, rows) = (NO_DELIMITER, sample(head, NO_DELIMITER));
            rows.retain(|row| Some(row.line) >= line);
        } else {
            rows.drain(..header.unwrap_or(0));
        }
        let header = header.map(|_| rows.remove(0));
        Ok(Self { delimiter, header, body: rows, doubt })
    }

    pub fn width(&self) -> usize {
        self.header.as_ref().map_or_else(|| usual_width(&self.body).0, |header| header.record.len())
    }
}

fn sample(head: &Block, delimiter: u8) -> Vec<Row> {
    let mut rows = head.rows(delimiter);
    std::iter::from_fn(|| rows.read().cloned()).filter(|row| !row.is_blank()).take(SAMPLE_ROWS).collect()
}

/// The delimiter that reveals the most names, and after that the one that splits the rows most evenly.
pub(super) fn delimiter(head: &Block, is_name: &dyn Fn(&str) -> bool) -> u8 {
    let score = |&delimiter: &u8| {
        let rows = sample(head, delimiter);
        let names = header::named(&rows, is_name).map_or(0, |(_, names)| names);
        let (width, agreeing) = usual_width(&rows);
        (names, if width > 1 { agreeing } else { 0 }, rows.first().is_some_and(|row| row.record.len() > 1))
    };
    let present = DELIMITERS.into_iter().filter(|&delimiter| memchr::memchr(delimiter, &head.text).is_some());
    match present.rev().collect_vec()[..] {
        [only] => only,
        ref several => several.iter().copied().max_by_key(score).unwrap_or(NO_DELIMITER),
    }
}

/// Whether lines such as `161,5` are one column of numbers rather than two.
fn commas_are_decimal(head: &Block) -> Result<bool, Fault> {
    let lines = sample(head, NO_DELIMITER);
    let is_number = |line: &Row| cell::is_number(line.text(0));
    let Some(first) = lines.iter().position(is_number) else { return Ok(false) };
    let is_split = |line: &Row| line.text(0).contains(',') && head.text[line.offset] != b'"';
    let (above, below) = lines.split_at(first);
    if below.iter().filter(|line| is_number(line)).count() * 2 <= below.len() {
        Ok(false)
    } else if let Some(heading) = above.last() {
        // Under a line of one cell there is one column, unless that line is the first row and has a gap.
        let has_gap = above.iter().any(is_split) && below.iter().all(is_split);
        Ok(!is_split(heading) && !has_gap)
    } else if lines.iter().all(|line| is_number(line) && is_split(line)) {
        let cause = format!(
            "{} is ambiguous: its comma may be part of one number or may divide columns; put a row of column \
             names above it",
            quoted(lines[0].text(0))
        );
        Err(Fault::at(lines[0].line, cause))
    } else {
        Ok(lines.iter().all(|line| is_number(line) || !is_split(line)))
    }
}
