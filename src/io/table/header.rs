//! Telling a table's header from the titles above it and the data below it.

use itertools::Itertools;

use super::cell::{self, CellNumber};
use super::rows::{DataRow, TableHead, TableHints};
use crate::io::Fault;
use crate::text::names::{self, quoted};

/// What people type where they have no value. Under another line, it is a bad cell and no heading.
const PLACEHOLDERS: [&str; 10] =
    ["unknown", "missing", "none", "null", "nil", "absent", "error", "n.a.", "n.d.", "tbd"];

/// Where words come this often on average, a row with none of them is hardly a case.
const SURELY_REPEATED: usize = 3;

/// Heads and tails, in turn. There is no `f`, so a column in which `t` means true is refused, not misread.
pub const TOSSES: [&str; 12] = ["heads", "tails", "1", "0", "yes", "no", "true", "false", "h", "t", "y", "n"];

/// Divides the first `rows` that are not blank into titles, which are dropped, the header and the data.
pub fn find(mut rows: Vec<DataRow>, hints: TableHints) -> Result<TableHead, Fault> {
    let (at, note) = match named(&rows, hints.is_name) {
        Some((at, _)) => (Some(at), None),
        None => {
            let search = HeaderSearch::new(&rows, hints.is_value);
            search.header()?.map_or((None, None), |at| (Some(at), search.note(at)))
        }
    };
    let header = at.and_then(|at| rows.drain(..=at).next_back());
    let width = header.as_ref().map_or_else(|| usual_width(&rows).0, DataRow::width);
    Ok(TableHead { header, sample: rows, width, note })
}

/// The commonest number of cells, and how many rows have it.
pub fn usual_width(rows: &[DataRow]) -> (usize, usize) {
    let counts = rows.iter().map(|row| row.width()).counts();
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((1, 0))
}

/// The columns in which values outnumber other text.
pub fn value_columns(rows: &[DataRow], width: usize, is_value: &dyn Fn(&str) -> bool) -> Vec<usize> {
    let holds_values = |&column: &usize| {
        let texts = || rows.iter().map(|row| row.text(column));
        let values = texts().filter(|text| is_value(text)).count();
        let is_other = |text: &&str| !is_value(text) && !cell::is_missing(text) && !is_placeholder(text);
        values > 0 && values >= texts().filter(is_other).count()
    };
    (0..width).filter(holds_values).collect()
}

/// The first row that names a wanted column, passing over a title that happens to, and how many it names.
pub fn named(rows: &[DataRow], is_name: &dyn Fn(&str) -> bool) -> Option<(usize, usize)> {
    let names_in = |row: &DataRow| {
        let is_named =
            |&at: &usize| cell::refers_to(row.raw(at), |text| is_name(text).then_some(())).is_some();
        (0..row.width()).filter(is_named).count()
    };
    let width = usual_width(rows).0;
    let is_full = |row: &DataRow| {
        row.width() >= width && (width == 1 || row.texts().skip(1).any(|text| !text.is_empty()))
    };
    let mut naming = rows.iter().map(names_in).enumerate().filter(|&(_, names)| names > 0).peekable();
    let first = naming.peek().copied();
    naming.find(|&(at, _)| is_full(&rows[at])).or(first)
}

/// The search for a header by the look of the rows, when none names a wanted column.
pub struct HeaderSearch<'a> {
    rows: &'a [DataRow],
    width: usize,
    /// The columns that hold values further down.
    columns: Vec<usize>,
    is_value: &'a dyn Fn(&str) -> bool,
}

impl<'a> HeaderSearch<'a> {
    pub fn new(rows: &'a [DataRow], is_value: &'a dyn Fn(&str) -> bool) -> Self {
        let width = usual_width(rows).0;
        Self { rows, width, columns: value_columns(&rows[rows.len() / 2..], width, is_value), is_value }
    }

    /// The first row above the data that is no title. A row that could be either header or data is refused.
    pub fn header(&self) -> Result<Option<usize>, Fault> {
        if matches!(self.rows, [only] if only.texts().all(is_malformed_number)) {
            return Ok(None);
        }
        let data = (0..self.rows.len()).find(|&at| self.starts_data(at)).unwrap_or(self.rows.len());
        let header = (0..data).find(|&at| at + 1 == data || !self.is_title(at));
        match self.rows[header.unwrap_or(0)..].split_first() {
            Some((first, below))
                if self.is_misspelt(first, below) || self.heads_values(first, below).is_none() =>
            {
                let cause = format!(
                    "{} is ambiguous: it may be the header or data; if it is the header, reword it, and if not, \
                     put a row of column names above it",
                    quoted(&first.texts().join(", "))
                );
                Err(Fault::at(first.line, cause))
            }
            Some((first, below @ [second, ..])) if self.heads_words(below, SURELY_REPEATED) => {
                let cause = format!(
                    "{} is ambiguous: it may be the header, or a case unlike all the others; if it is the header, \
                     delete line {}, and if not, delete it or move it down",
                    quoted(&second.texts().join(", ")),
                    first.line
                );
                Err(Fault::at(second.line, cause))
            }
            _ => Ok(header),
        }
    }

    /// Names the header where a stray word could stand in its place: straight under a title in a table of one column,
    /// or under one that is as wide as a table of words.
    fn note(&self, header: usize) -> Option<String> {
        let row = &self.rows[header];
        let above = self.rows[..header].last().filter(|above| match self.width {
            1 => !is_set_apart(above, row),
            width => self.columns.is_empty() && above.filled() == width,
        })?;
        let [text, title] = [row, above].map(|row| quoted(&row.texts().take(self.width).join(", ")));
        Some(format!("Took line {}, {text}, for the header, and {title} above it for a title", row.line))
    }

    /// Whether `row` is one typing error away from a value further down, as `haeds` is.
    fn is_misspelt(&self, row: &DataRow, below: &[DataRow]) -> bool {
        let is_near =
            |value: &str| self.is_word_value(value) && strsim::osa_distance(row.text(0), value) == 1;
        self.width == 1 && !(self.is_value)(row.text(0)) && below.iter().any(|row| is_near(row.text(0)))
    }

    /// Whether a row of values is a header all the same, as `Country,2023,2024` is, or `y` above yes and no.
    /// `None` if it could be either.
    fn heads_values(&self, row: &DataRow, below: &[DataRow]) -> Option<bool> {
        let headings = self.cells(row).collect_vec();
        // pandas numbers the columns that have no names, and leaves a blank above its index.
        let is_numbered = row.texts().skip(1).zip(0..).all(|(text, number)| text == number.to_string());
        let has_index = below.iter().zip(0..).all(|(row, number)| row.text(0) == number.to_string());
        if self.width > 1 && row.text(0).is_empty() && is_numbered && has_index {
            return Some(true);
        } else if headings.len() < self.columns.len() || headings.is_empty() || below.is_empty() {
            return Some(false);
        }
        // `161.5,abc` is more likely a row with a bad cell than a header.
        if cell::is_number(headings[0])
            && year(headings[0]).is_none()
            && headings.iter().any(|text| self.is_word(text))
        {
            return None;
        }
        match headings.into_iter().map(year).collect::<Option<Vec<_>>>() {
            Some(years) => self.years_are_header(&years, row, below),
            None if TOSSES.iter().all(|word| (self.is_value)(word)) => self.tosses_are_header(row, below),
            None => Some(false),
        }
    }

    fn years_are_header(&self, years: &[i32], row: &DataRow, below: &[DataRow]) -> Option<bool> {
        let values = self.columns.iter().flat_map(|&column| self.values_in(below, column)).collect_vec();
        if values.iter().filter_map(|text| year(text)).count() * 2 >= values.len() {
            return Some(false);
        }
        let steps = years.iter().tuple_windows().map(|(year, next)| (next - year).abs());
        if matches!(steps.dedup().collect_vec()[..], [1..=10]) {
            return Some(true);
        }
        let has_label = row.texts().any(|text| self.is_word(text));
        let is_small = |text: &&str| matches!(cell::number(text), Some(CellNumber::Certain(x, _)) if x < 1e3);
        (!has_label && !values.iter().all(is_small)).then_some(false)
    }

    /// A column spells its tosses one way, so a toss that is spelt another way is its heading.
    fn tosses_are_header(&self, row: &DataRow, below: &[DataRow]) -> Option<bool> {
        let spelling = |text: &str| {
            names::find(&TOSSES, if cell::is_number(text) { "1" } else { text }).map(|at| at / 2)
        };
        let mut is_header = true;
        for (&column, heading) in self.columns.iter().zip(self.cells(row)) {
            let spellings = self.values_in(below, column).map(spelling).unique().collect_vec();
            if spelling(heading).is_none() || spellings.is_empty() || spellings.contains(&spelling(heading)) {
                return Some(false);
            }
            let is_uniform = spellings.len() == 1;
            let is_unsure =
                if cell::is_number(heading) { is_uniform } else { !is_uniform && heading.len() == 1 };
            if is_unsure {
                return None;
            }
            is_header &= is_uniform;
        }
        Some(is_header)
    }

    fn values_in<'r>(&self, rows: &'r [DataRow], column: usize) -> impl Iterator<Item = &'r str> {
        rows.iter().map(move |row| row.text(column)).filter(|text| (self.is_value)(text))
    }

    /// A value such as `heads`, short enough to compare spellings with.
    fn is_word_value(&self, text: &str) -> bool {
        (3..40).contains(&text.len()) && (self.is_value)(text) && !cell::is_number(text)
    }

    fn is_word(&self, text: &str) -> bool {
        !cell::is_missing(text) && !(self.is_value)(text) && !is_malformed_number(text)
    }

    /// The cells of `row` that stand in the columns of values.
    fn cells<'r>(&self, row: &'r DataRow) -> impl Iterator<Item = &'r str> {
        self.columns.iter().map(|&column| row.text(column)).filter(|text| !text.is_empty())
    }

    fn looks_like_data(&self, row: &DataRow) -> bool {
        let has_word = self.cells(row).any(|text| self.is_word(text));
        row.width() >= self.width && !has_word && self.cells(row).next().is_some()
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
        self.looks_like_data(row) && !is_title && self.heads_values(row, below) != Some(true)
    }

    /// Whether the first of `rows` heads a table of words alone: none of its cells comes again in its column, although
    /// two columns hold each of their words `times` over, on average.
    fn heads_words(&self, rows: &[DataRow], times: usize) -> bool {
        let Some((first, below)) = rows.split_first().filter(|_| self.columns.is_empty() && self.width > 1)
        else {
            return false;
        };
        let mut repeating = 0;
        for column in (0..self.width).filter(|&column| !cell::is_gap(first.text(column))) {
            let words = below.iter().map(|row| names::fold(row.text(column))).counts();
            if words.contains_key(&names::fold(first.text(column))) {
                return false;
            }
            repeating += usize::from(!words.is_empty() && below.len() >= times * words.len());
        }
        repeating >= 2
    }

    fn is_title(&self, at: usize) -> bool {
        let (row, next) = (&self.rows[at], &self.rows[at + 1]);
        // A spreadsheet pads a title to the table's width, and another title may follow it.
        let is_above_wider =
            !row.text(0).is_empty() && self.rows[self.rows.len() / 2..].iter().all(|row| row.filled() > 1);
        let is_sparse = row.filled() * 2 <= self.width
            && (row.filled() < next.filled() || (row.filled() == 1 && is_above_wider));
        let is_phrase = row.filled() == 1 && row.text(0).contains([' ', ':', '#', '=', '`']);
        // A comma in a sentence has a space after it, which the table's own commas lack.
        let is_sentence = self.width > 1 && row.raw(1).starts_with(" ") && !next.raw(1).starts_with(" ");
        let is_field = row.filled() == 2 && row.text(0).ends_with(':') && !row.text(1).ends_with(':');
        // Above words alone, only prose is safely a title.
        let is_prose = is_field || row.texts().any(|text| text.contains(' '));
        let header_may_follow = || {
            (!self.columns.is_empty() && !next.texts().all(is_placeholder))
                || (is_prose && self.heads_words(&self.rows[at + 1..], 2))
        };
        row.width() < self.width
            || is_sparse
            || ((is_phrase || is_sentence || is_field || is_set_apart(row, next)) && header_may_follow())
    }
}

fn is_set_apart(row: &DataRow, next: &DataRow) -> bool {
    next.line > row.line + 1
}

fn year(text: &str) -> Option<i32> {
    text.parse().ok().filter(|year| (1900..2100).contains(year))
}

fn is_placeholder(text: &str) -> bool {
    text.chars().all(|c| "-–—.*".contains(c))
        || PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A cell such as `16l.5`, `about 161.5` or `#DIV/0!`. It must end in an error, and not pass for a heading.
fn is_malformed_number(text: &str) -> bool {
    let digits = text.chars().filter(|&c| c.is_numeric() || c == '.').count();
    let is_mostly_digits = !text.starts_with(char::is_alphabetic)
        && text.contains(char::is_numeric)
        && digits * 2 >= text.chars().count();
    let is_decimal =
        |word: &str| word.trim_end_matches(['.', ',']).contains(['.', ',']) && cell::number(word).is_some();
    let is_error_code = text.starts_with('#') && text.ends_with(['!', '?']);
    is_mostly_digits || text.split(' ').any(is_decimal) || is_error_code || text.parse::<f64>().is_ok()
}
