//! What the text of one cell stands for: a gap, a number, a name or a category.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

use crate::io::Fault;
use crate::text::names::{NameIndex, quoted};
use crate::text::number::DecimalMark::{self, Comma, Point};
use crate::text::number::{parse_plain, parse_with};

/// What may stand between cells, the likeliest first: a table with semicolons often holds commas too.
pub const DELIMITERS: [u8; 4] = *b"\t;,|";
const MISSING: [&str; 5] = ["", "NA", "?", "N/A", "#N/A"];

/// A cell without its stray spaces, and without the quotes that a stray space hid from the parser.
pub fn tidy(raw: &str) -> &str {
    let text = raw.trim();
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|_| raw.starts_with(' ')).map_or(text, str::trim)
}

/// `word` without a full stop after it, and with full-width letters as ordinary ones.
pub fn plainly(word: &str) -> String {
    let word: String = word.nfkc().collect();
    word.strip_suffix('.').filter(|rest| rest.ends_with(char::is_alphabetic)).unwrap_or(&word).into()
}

pub fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a cell is what programs write for no value, such as `NaN`, `NULL` or `#DIV/0!`, or is missing.
pub fn is_gap(text: &str) -> bool {
    let is_error_code = text.starts_with('#') && text.ends_with(['!', '?']);
    is_missing(text)
        || is_error_code
        || ["*", "nan", "null", "<na>", "n.a."].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Where numbers are expected, a dash or `unknown` can be no state, so it is a gap too.
pub fn is_gap_among_numbers(text: &str) -> bool {
    if text.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_dash = text.chars().all(|c| "-–—.".contains(c));
    is_gap(text)
        || is_dash
        || ["unknown", "missing", "n.d."].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a cell is a date or a time of day, such as `2024-03-01`, `1/3/24`, `1 Mar 2024` or `09:30`.
pub fn is_date(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let is_digits = |part: &str, most: usize| {
        (1..=most).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_month = |part: &str| {
        part.get(..3).is_some_and(|start| MONTHS.iter().any(|month| month.eq_ignore_ascii_case(start)))
    };
    let parts: Vec<_> =
        text.split(['-', '/', '.', ' ', ',', 'T']).filter(|part| !part.is_empty()).take(3).collect();
    match parts[..] {
        [a, b, c] if [a, b, c].iter().all(|part| is_digits(part, 4)) => {
            b.len() <= 2 && a.len().max(c.len()) >= 2
        }
        [a, b, c] if is_digits(c, 4) => (is_month(a) && is_digits(b, 2)) || (is_digits(a, 2) && is_month(b)),
        [time] | [time, _] => {
            time.split_once(':').is_some_and(|(hour, rest)| {
                is_digits(hour, 2) && rest.split(':').all(|part| part.len() == 2 && is_digits(part, 2))
            }) && !text.contains('-')
        }
        _ => false,
    }
}

/// What a cell can mean as a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellNumber {
    /// With the decimal mark that it proves, if any.
    Certain(f64, Option<DecimalMark>),
    /// `1,234` or `1.234`, with its value under each decimal mark.
    Ambiguous { point: f64, comma: f64 },
}

pub fn number(text: &str) -> Option<CellNumber> {
    // Most cells are plain, and need no second reading.
    if let Some(value) = parse_plain(text) {
        let unsigned = text
            .as_bytes()
            .strip_prefix(b"-")
            .or(text.as_bytes().strip_prefix(b"+"))
            .unwrap_or(text.as_bytes());
        return Some(match unsigned {
            [b'1'..=b'9', rest @ .., b'.', _, _, _]
                if rest.len() < 3 && !unsigned.iter().any(u8::is_ascii_alphabetic) =>
            {
                CellNumber::Ambiguous { point: value, comma: (value * 1000.0).round() }
            }
            _ => CellNumber::Certain(value, unsigned.contains(&b'.').then_some(Point)),
        });
    }
    match (parse_with(text, Point), parse_with(text, Comma)) {
        (Some(point), Some(comma)) if point == comma => Some(CellNumber::Certain(point, None)),
        (Some(point), Some(comma)) => Some(CellNumber::Ambiguous { point, comma }),
        (Some(value), None) => Some(CellNumber::Certain(value, Some(Point))),
        (None, Some(value)) => Some(CellNumber::Certain(value, Some(Comma))),
        (None, None) => None,
    }
}

pub fn is_number(text: &str) -> bool {
    number(text).is_some()
}

/// Whether a line such as `162 171 180` is as likely a list as one number with spaces between its thousands.
pub fn may_be_several(text: &str) -> bool {
    let Some((first, rest)) = text.split_once(' ') else { return false };
    let is_three_digits = first.trim_start_matches(['-', '−']).len() >= 3;
    is_number(first) && rest.split_whitespace().all(is_number) && (is_three_digits || rest.contains(' '))
}

/// Whether a cell holds an amount that is no number as it stands, such as `161 cm` or `$5`.
pub fn is_amount(text: &str) -> bool {
    let bare = text.trim_start_matches(['$', '€', '£', '¥', '<', '>', '~', ' ']);
    let number = bare.trim_end_matches(|c: char| !c.is_ascii_digit());
    // `5A` is a label.
    is_number(number) && !bare[number.len()..].starts_with(char::is_uppercase)
}

/// A spreadsheet would run such a cell as a formula. A name that already looks guarded is guarded again, so
/// that taking one apostrophe off always gives the name back.
pub fn needs_guard(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    let is_number = bare.parse::<f64>().is_ok_and(f64::is_finite);
    bare.starts_with(['\t', '\r']) || (bare.trim_start().starts_with(['=', '+', '-', '@']) && !is_number)
}

/// The name in a cell that `write::field` may have written.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| needs_guard(name)).unwrap_or(cell)
}

/// The name that a cell refers to, among those that `find` knows.
pub fn refers_to<T>(raw: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    find(unguarded(raw)).or_else(|| find(raw)).or_else(|| find(unguarded(tidy(raw))))
}

/// The category in a cell, or `None` for a gap. A declared category wins over a sign for missing.
pub fn category(raw: &str, categories: &NameIndex) -> Result<Option<usize>, UnknownCategory> {
    // pandas writes whole numbers as `1.0` once their column has a gap.
    let whole = || tidy(raw).strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok());
    match refers_to(raw, |name| categories.get(name)).or_else(|| categories.get(whole()?)) {
        None if !is_missing(tidy(raw)) => Err(UnknownCategory),
        found => Ok(found),
    }
}

/// A cell that is neither a gap nor a known category.
pub struct UnknownCategory;

pub fn fault(line: usize, column: &str, cause: impl Display) -> Fault {
    Fault::at(line, format!("in column {}, {cause}", quoted(column)))
}

/// Finds a table's decimal mark. `1,234` is read only when the user or the other numbers say what it means.
#[derive(Clone, Debug, Default)]
pub struct DecimalDetector {
    named: Option<DecimalMark>,
    may_group_with_points: bool,
    shows_point: bool,
    shows_comma: bool,
    /// For each column, the largest of its numbers that have no mark.
    largest_whole: Vec<f64>,
    /// The first number that could be read either way, and the mark that it was read with.
    settled: Option<(String, DecimalMark)>,
}

impl DecimalDetector {
    pub fn new(named: Option<DecimalMark>, may_group_with_points: bool, width: usize) -> Self {
        Self { named, may_group_with_points, largest_whole: vec![0.0; width], ..Self::default() }
    }

    pub fn observe(&mut self, column: usize, number: CellNumber) {
        match number {
            CellNumber::Certain(_, Some(Point)) => self.shows_point = true,
            CellNumber::Certain(_, Some(Comma)) => self.shows_comma = true,
            CellNumber::Certain(value, None) => {
                self.largest_whole[column] = self.largest_whole[column].max(value.abs())
            }
            CellNumber::Ambiguous { .. } => {}
        }
    }

    pub fn read(&mut self, column: usize, text: &str) -> Result<f64, String> {
        if let Some(mark) = self.named {
            let name = if mark == Point { "point" } else { "comma" };
            return parse_with(text, mark)
                .ok_or_else(|| format!("{} is not a number with a decimal {name}", quoted(text)));
        }
        let number = number(text).ok_or_else(|| format!("{} is not a number", quoted(text)))?;
        self.observe(column, number);
        match (number, &self.settled) {
            (CellNumber::Certain(_, Some(shown)), Some((earlier, taken))) if shown != *taken => Err(format!(
                "{} has another decimal mark than the earlier {} was read with, which makes that ambiguous; {FIX}",
                quoted(text),
                quoted(earlier)
            )),
            (CellNumber::Certain(value, _), _) => Ok(value),
            (CellNumber::Ambiguous { point, comma }, _) => {
                let mark = self.mark_for(column, text).ok_or_else(|| {
                    format!("{} is ambiguous: it may be {point} or {comma}; {FIX}", quoted(text))
                })?;
                self.settled.get_or_insert_with(|| (text.into(), mark));
                Ok(if mark == Point { point } else { comma })
            }
        }
    }

    /// The mark for a number that could be read either way.
    fn mark_for(&self, column: usize, text: &str) -> Option<DecimalMark> {
        // Thousands stand among hundreds, and a program that pads 1.2 to `1.200` pads 7 as well.
        let whole = self.largest_whole[column];
        let may_be_thousands =
            self.may_group_with_points || whole >= 100.0 || (whole > 0.0 && text.ends_with('0'));
        match (self.shows_point, self.shows_comma) {
            (true, false) => Some(Point),
            (false, true) => Some(Comma),
            (false, false) if text.contains('.') && !may_be_thousands => Some(Point),
            _ => None,
        }
    }
}

const FIX: &str = "start with --decimal point or --decimal comma";

#[cfg(test)]
mod tests {
    use super::*;

    fn last_of(cells: &[&str]) -> Result<f64, String> {
        let mut decimals = DecimalDetector::new(None, false, 1);
        cells.iter().try_fold(0.0, |_, cell| decimals.read(0, cell))
    }

    #[test]
    fn every_spelling_with_one_meaning_is_read() {
        for text in [
            "-1234.5",
            "-1234,5",
            "−1.234,5",
            "-1,234.5",
            "-1 234,5",
            "-1'234.5",
            "-1,2345E+03",
            "-123450 %",
            "-2469/2",
        ] {
            assert_eq!(last_of(&[text]), Ok(-1234.5), "{text}");
        }
        assert_eq!(last_of(&["0,125"]), Ok(0.125));
        for text in ["nan", "inf", "1e999", "1,2,3", "12.03.2024", "1/2/2024", "-", "5 kg", "1 2", "%", "--1"]
        {
            assert!(last_of(&[text]).unwrap_err().contains("not a number"), "{text}");
        }
    }

    #[test]
    fn a_plain_number_is_ambiguous_only_if_its_point_could_mark_thousands() {
        for text in
            ["1.234", "-999.999", "+12.001", "0.123", "1234.567", ".123", "1.2e3", "01.234", "1.23", "1234"]
        {
            let expected = match (parse_with(text, Point).unwrap(), parse_with(text, Comma)) {
                (point, Some(comma)) if point != comma => CellNumber::Ambiguous { point, comma },
                (point, comma) => CellNumber::Certain(point, comma.is_none().then_some(Point)),
            };
            assert_eq!(number(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn other_cells_settle_what_three_digits_mean() {
        assert_eq!(last_of(&["2,5", "1,234"]), Ok(1.234));
        assert_eq!(last_of(&["2.5", "1,234"]), Ok(1234.0));
        assert_eq!(last_of(&["2,5", "1.234"]), Ok(1234.0));
        assert_eq!(last_of(&["2", "1.234"]), Ok(1.234));
        assert_eq!(last_of(&["0.500", "990", "1.200"]), Ok(1.2));
        for cells in [
            &["7", "1,234"][..],
            &["2,5", "2.5", "1,234"],
            &["1.234", "2,5"],
            &["990", "1.234"],
            &["7", "1.200"],
        ] {
            assert!(last_of(cells).unwrap_err().contains("ambiguous"), "{cells:?}");
        }
    }
}
