//! Finding a table's delimiter and its header from its first rows.

use itertools::Itertools;

use super::blocks::{Block, DELIMITERS, NO_DELIMITER, Row};
use super::{cell, decimal};
use crate::format::Fault;
use crate::text::names::quoted;

/// How many rows are looked at, titles included.
pub(super) const SAMPLE_ROWS: usize = 100;

/// What the reader of a table knows beforehand.
#[derive(Clone, Copy)]
pub(super) struct Clues<'a> {
    /// Whether a text is the name of a column that is wanted.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// Whether a text is data rather than a heading.
    pub is_value: &'a dyn Fn(&str) -> bool,
}

pub(super) struct Layout {
    pub delimiter: u8,
    pub header: Option<Row>,
    /// The first rows of data that are not blank.
    pub body: Vec<Row>,
}

impl Layout {
    pub fn of(head: &Block, clues: Clues) -> Result<Self, Fault> {
        let mut delimiter = delimiter(head, clues.is_name);
        let mut rows = sample(head, delimiter);
        let names_several =
            named_header(&rows, clues.is_name).is_some_and(|at| names_in(&rows[at], clues.is_name) > 1);
        if delimiter == b',' && !names_several && commas_are_decimal(head)? {
            (delimiter, rows) = (NO_DELIMITER, sample(head, NO_DELIMITER));
        }
        let header = named_header(&rows, clues.is_name).or_else(|| header_above_values(&rows, clues));
        if header.is_some_and(|at| rows[at].record.len() == 1) {
            // Whatever looked like a delimiter is part of the cells, as in the state `(0,5]`.
            let line = header.map(|at| rows[at].line);
            (delimiter, rows) = (NO_DELIMITER, sample(head, NO_DELIMITER));
            rows.retain(|row| Some(row.line) >= line);
        } else {
            rows.drain(..header.unwrap_or(0));
        }
        let header = header.map(|_| rows.remove(0));
        Ok(Self { delimiter, header, body: rows })
    }

    pub fn width(&self) -> usize {
        self.header.as_ref().map_or_else(|| usual_width(&self.body).0, |header| header.record.len())
    }
}

pub(super) fn sample(head: &Block, delimiter: u8) -> Vec<Row> {
    let mut rows = head.rows(delimiter);
    std::iter::from_fn(|| rows.read().cloned()).filter(|row| !row.is_blank()).take(SAMPLE_ROWS).collect()
}

/// The commonest number of cells, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let counts = rows.iter().map(|row| row.record.len()).counts();
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((1, 0))
}

/// The delimiter that reveals the most names, and after that the one that splits the rows most evenly.
pub(super) fn delimiter(head: &Block, is_name: &dyn Fn(&str) -> bool) -> u8 {
    let score = |&delimiter: &u8| {
        let rows = sample(head, delimiter);
        let names = named_header(&rows, is_name).map_or(0, |at| names_in(&rows[at], is_name));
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
    let is_number = |line: &Row| decimal::reading(line.text(0)).is_some();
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

fn names_in(row: &Row, is_name: &dyn Fn(&str) -> bool) -> usize {
    let is_named =
        |column: &usize| cell::refers_to(row.raw(*column), |text| is_name(text).then_some(())).is_some();
    (0..row.record.len()).filter(is_named).count()
}

/// The first row that names a wanted column, passing over a title that happens to.
fn named_header(rows: &[Row], is_name: &dyn Fn(&str) -> bool) -> Option<usize> {
    let width = usual_width(rows).0;
    let is_full = |row: &Row| {
        row.record.len() >= width && (width == 1 || row.texts().skip(1).any(|text| !text.is_empty()))
    };
    let mut naming = rows.iter().positions(|row| names_in(row, is_name) > 0).peekable();
    let first = naming.peek().copied();
    naming.find(|&at| is_full(&rows[at])).or(first)
}

/// The row of words above the columns that hold values.
fn header_above_values(rows: &[Row], Clues { is_value, .. }: Clues) -> Option<usize> {
    let width = usual_width(rows).0;
    let columns = value_columns(&rows[rows.len() / 2..], width, is_value);
    let is_word = |text: &str| !cell::is_missing(text) && !is_value(text) && !is_spoilt_number(text);
    let is_data = |row: &Row| {
        let holds_value = |&column: &usize| !row.text(column).is_empty() && !is_word(row.text(column));
        let has_word = columns.iter().any(|&column| is_word(row.text(column)));
        row.record.len() >= width && !has_word && columns.iter().any(holds_value)
    };
    let above = &rows[..rows.iter().position(is_data).unwrap_or(rows.len())];
    let is_title = |(row, next): (&Row, &Row)| {
        let is_phrase = row.filled() == 1 && row.text(0).contains([' ', ':', '#', '=', '`']);
        let is_narrow = row.record.len() < width || row.filled() * 2 <= width && row.filled() < next.filled();
        is_narrow || (!columns.is_empty() && (is_phrase || next.line > row.line + 1))
    };
    above.iter().tuple_windows().position(|pair| !is_title(pair)).or(above.len().checked_sub(1))
}

/// A cell such as `16l.5`, `about 161.5` or `#DIV/0!`. It must end in an error, and not pass for a heading.
fn is_spoilt_number(text: &str) -> bool {
    let digits = text.chars().filter(|c| c.is_numeric()).count();
    let is_mostly_digits = !text.starts_with(char::is_alphabetic) && digits * 2 >= text.chars().count();
    let is_decimal = |word: &str| word.contains(['.', ',']) && decimal::reading(word).is_some();
    let is_error_code = text.starts_with('#') && text.ends_with(['!', '?']);
    is_mostly_digits || text.split(' ').any(is_decimal) || is_error_code || text.parse::<f64>().is_ok()
}

/// The columns in which values outnumber other text.
pub(super) fn value_columns(rows: &[Row], width: usize, is_value: &dyn Fn(&str) -> bool) -> Vec<usize> {
    let holds_values = |&column: &usize| {
        let texts = || rows.iter().map(|row| row.text(column));
        let values = texts().filter(|text| is_value(text)).count();
        values > 0 && values >= texts().filter(|text| !is_value(text) && !cell::is_missing(text)).count()
    };
    (0..width).filter(holds_values).collect()
}
