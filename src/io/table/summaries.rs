//! Rows that a spreadsheet computes from the others. One would pass for an observation, far from the rest.

use itertools::Itertools;

use super::cell::{self, CellNumber};
use super::rows::DataRow;
use crate::io::Fault;
use crate::text::names::{fold, quoted};

/// Words that are also common labels, such as `Media` and `Somme`, are left out.
const TOTALS: &str = "total|totals|grand total|subtotal|sum|summe|gesamt|insgesamt|gesamtsumme|gesamtergebnis|\
    total général|total general|total geral|totale|totaal|razem|итого|всего|合計|合计|总计";
const AVERAGES: &str = "average|mean|median|mittelwert|durchschnitt|moyenne|promedio";

/// A row whose first word is that of a summary.
pub struct Summary {
    /// Where the word stands.
    pub column: usize,
    pub word: &'static str,
    /// An average is the likelier of the two to be an ordinary label.
    pub is_total: bool,
    pub fault: Fault,
}

#[derive(Default)]
pub struct Summaries {
    /// Each word that this table does not use as an ordinary label, and whether it is one of [`TOTALS`].
    words: Vec<(&'static str, bool)>,
    /// Those of them that are seen to head the sum of the rows above.
    sums: Vec<&'static str>,
}

impl Summaries {
    /// A word that comes twice in the `sample` is a label, unless it heads a sum.
    pub fn new(sample: &[DataRow]) -> Self {
        let words =
            TOTALS.split('|').map(|word| (word, true)).chain(AVERAGES.split('|').map(|word| (word, false)));
        let mut summaries = Self { words: words.collect(), sums: Vec::new() };
        let found = (0..sample.len()).filter_map(|at| Some((summaries.find(&sample[at])?.word, at)));
        for (word, rows) in found.into_group_map() {
            if is_sum(&sample[rows[0]], &sample[..rows[0]]) {
                summaries.sums.push(word);
            } else if rows.len() > 1 {
                summaries.words.retain(|&(other, _)| other != word);
            }
        }
        summaries
    }

    pub fn heads_a_sum(&self, word: &str) -> bool {
        self.sums.contains(&word)
    }

    pub fn find(&self, row: &DataRow) -> Option<Summary> {
        if self.words.is_empty() {
            return None;
        }
        let (column, text) = row.texts().find_position(|text| !text.is_empty())?;
        if !text.starts_with(char::is_alphabetic) {
            return None;
        }
        let label = text.trim_end_matches(':');
        let folded = (!label.is_ascii()).then(|| fold(label));
        let whole = folded.as_deref().unwrap_or(label);
        // A total may say what it counts, as in `Total (n = 60)`, but `Average (3)` is a rating.
        let start = whole.split_once('(').map_or(whole, |(start, _)| start.trim_end());
        let &(word, is_total) = self
            .words
            .iter()
            .find(|&&(word, is_total)| word.eq_ignore_ascii_case(if is_total { start } else { whole }))?;
        let cause =
            format!("the row {} looks like a summary of the others; delete or rename it", quoted(label));
        Some(Summary { column, word, is_total, fault: Fault::at(row.line, cause) })
    }
}

/// Whether some number in `row` is the sum of those `above` it.
fn is_sum(row: &DataRow, above: &[DataRow]) -> bool {
    let number = |row: &DataRow, column| match cell::number(row.text(column))? {
        CellNumber::Certain(x, _) | CellNumber::Ambiguous { point: x, .. } => Some(x),
    };
    (0..row.width()).any(|column| {
        let parts = above.iter().filter_map(|row| number(row, column)).filter(|&x| x != 0.0).collect_vec();
        let is_near = |total: f64| (parts.iter().sum::<f64>() - total).abs() < 1e-9 * total.abs();
        parts.len() > 1 && number(row, column).is_some_and(is_near)
    })
}
