//! Telling a table's header from the titles above it and the data below it.

use itertools::Itertools;

use super::blocks::Row;
use super::{cell, decimal};
use crate::text::names::quoted;

/// What people type where they have no value. Under another line, it is a bad cell and no heading.
const PLACEHOLDERS: [&str; 10] =
    ["unknown", "missing", "none", "null", "nil", "absent", "error", "n.a.", "n.d.", "tbd"];

/// What the reader of a table knows beforehand.
#[derive(Clone, Copy)]
pub(super) struct Clues<'a> {
    /// Whether a text is the name of a column that is wanted.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// Whether a text is data rather than a heading.
    pub is_value: &'a dyn Fn(&str) -> bool,
}

/// The commonest number of cells, and how many rows have it.
pub(super) fn usual_width(rows: &[Row]) -> (usize, usize) {
    let counts = rows.iter().map(|row| row.record.len()).counts();
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((1, 0))
}

/// The columns in which values outnumber other text.
pub(super) fn value_columns(rows: &[Row], width: usize, is_value: &dyn Fn(&str) -> bool) -> Vec<usize> {
    let holds_values = |&column: &usize| {
        let texts = || rows.iter().map(|row| row.text(column));
        let values = texts().filter(|text| is_value(text)).count();
        let is_other = |text: &&str| !is_value(text) && !cell::is_missing(text) && !is_placeholder(text);
        values > 0 && values >= texts().filter(is_other).count()
    };
    (0..width).filter(holds_values).collect()
}

/// The first row that names a wanted column, passing over a title that happens to, and how many it names.
pub(super) fn named(rows: &[Row], is_name: &dyn Fn(&str) -> bool) -> Option<(usize, usize)> {
    let names_in = |row: &Row| {
        let is_named =
            |&at: &usize| cell::refers_to(row.raw(at), |text| is_name(text).then_some(())).is_some();
        (0..row.record.len()).filter(is_named).count()
    };
    let width = usual_width(rows).0;
    let is_full = |row: &Row| {
        row.record.len() >= width && (width == 1 || row.texts().skip(1).any(|text| !text.is_empty()))
    };
    let mut naming = rows.iter().map(names_in).enumerate().filter(|&(_, names)| names > 0).peekable();
    let first = naming.peek().copied();
    naming.find(|&(at, _)| is_full(&rows[at])).or(first)
}

/// The search for a header by the look of the rows, when none names a wanted column.
pub(super) struct Guess<'a> {
    rows: &'a [Row],
    width: usize,
    /// The columns that hold values further down.
    columns: Vec<usize>,
    is_value: &'a dyn Fn(&str) -> bool,
}

impl<'a> Guess<'a> {
    pub fn new(rows: &'a [Row], is_value: &'a dyn Fn(&str) -> bool) -> Self {
        let width = usual_width(rows).0;
        Self { rows, width, columns: value_columns(&rows[rows.len() / 2..], width, is_value), is_value }
    }

    /// The first row above the data that is no title.
    pub fn header(&self) -> Option<usize> {
        if matches!(self.rows, [only] if only.texts().all(is_spoilt_number)) {
            return None;
        }
        let data = (0..self.rows.len()).find(|&at| self.starts_data(at)).unwrap_or(self.rows.len());
        let mut pairs = self.rows[..data].iter().tuple_windows();
        pairs.position(|(row, next)| !self.is_title(row, next)).or(data.checked_sub(1))
    }

    /// What to tell the user if the row taken for the header could as well be the first row of data.
    pub fn doubt(&self, header: usize) -> Option<String> {
        let row = &self.rows[header];
        let above = self.rows[..header].last().filter(|above| self.width == 1 && !is_set_apart(above, row));
        let title = above.map(|above| format!(", and {} above it for a title", quoted(above.text(0))));
        let (line, text) = (row.line, quoted(&row.texts().join(", ")));
        let is_misspelt = |below: &Row| {
            let (heading, value) = (row.text(0), below.text(0));
            self.width == 1 && self.is_word_value(value) && strsim::osa_distance(heading, value) == 1
        };
        (title.is_some() || self.looks_like_data(row) || self.rows[header + 1..].iter().any(is_misspelt))
            .then(|| format!("Took line {line}, {text}, for the header{}", title.unwrap_or_default()))
    }

    /// A value such as `heads`, short enough to compare spellings with.
    fn is_word_value(&self, text: &str) -> bool {
        (3..40).contains(&text.len()) && (self.is_value)(text) && !cell::is_number(text)
    }

    fn is_word(&self, text: &str) -> bool {
        !cell::is_missing(text) && !(self.is_value)(text) && !is_spoilt_number(text)
    }

    /// The cells of `row` that stand in the columns of values.
    fn cells<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        self.columns.iter().map(|&column| row.text(column)).filter(|text| !text.is_empty())
    }

    fn looks_like_data(&self, row: &Row) -> bool {
        let has_word = self.cells(row).any(|text| self.is_word(text));
        row.record.len() >= self.width && !has_word && self.cells(row).next().is_some()
    }

    fn starts_data(&self, at: usize) -> bool {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let has_label = row.texts().any(|text| self.is_word(text));
        // A title may hold a number, as in `Table 1.2` or `Year,2024`.
        let is_title = below.first().is_some_and(|next| {
            let has_value = self.cells(row).any(|text| (self.is_value)(text) || cell::is_missing(text));
            self.cells(next).any(|text| self.is_word(text))
                && (!has_value || (has_label && is_set_apart(row, next)))
        });
        // So may a header, as in `Country,2023,2024`; and `heads` may stand above ones and zeros.
        let is_heading = |&column: &usize| {
            let values = below.iter().map(|row| row.text(column)).filter(|text| (self.is_value)(text));
            let (text, values) = (row.text(column), values.collect_vec());
            if is_year(text) {
                has_label && values.iter().filter(|text| is_year(text)).count() * 2 < values.len()
            } else {
                (self.is_value)(text)
                    && !cell::is_number(text)
                    && !values.is_empty()
                    && values.into_iter().all(cell::is_number)
            }
        };
        self.looks_like_data(row) && !is_title && !self.columns.iter().all(is_heading)
    }

    fn is_title(&self, row: &Row, next: &Row) -> bool {
        let is_sparse = row.filled() * 2 <= self.width && row.filled() < next.filled();
        let is_phrase = row.filled() == 1 && row.text(0).contains([' ', ':', '#', '=', '`']);
        // A comma in a sentence has a space after it, which the table's own commas lack.
        let is_sentence = self.width > 1 && row.raw(1).starts_with(" ") && !next.raw(1).starts_with(" ");
        let header_may_follow = !self.columns.is_empty() && !next.texts().all(is_placeholder);
        row.record.len() < self.width
            || is_sparse
            || (header_may_follow && (is_phrase || is_sentence || is_set_apart(row, next)))
    }
}

fn is_set_apart(row: &Row, next: &Row) -> bool {
    next.line > row.line + 1
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

fn is_placeholder(text: &str) -> bool {
    text.chars().all(|c| "-–—.*".contains(c))
        || PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A cell such as `16l.5`, `about 161.5` or `#DIV/0!`. It must end in an error, and not pass for a heading.
fn is_spoilt_number(text: &str) -> bool {
    let digits = text.chars().filter(|&c| c.is_numeric() || c == '.').count();
    let is_mostly_digits = !text.starts_with(char::is_alphabetic)
        && text.contains(char::is_numeric)
        && digits * 2 >= text.chars().count();
    let is_decimal = |word: &str| {
        word.trim_end_matches(['.', ',']).contains(['.', ',']) && decimal::reading(word).is_some()
    };
    let is_error_code = text.starts_with('#') && text.ends_with(['!', '?']);
    is_mostly_digits || text.split(' ').any(is_decimal) || is_error_code || text.parse::<f64>().is_ok()
}
