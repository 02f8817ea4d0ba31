//! What one column holds, judged from its cells: words, numbers, or nothing that could be a node.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell::{self, DecimalDetector, is_amount, is_date, is_gap, is_gap_among_numbers, unguarded};
use super::rows::DataRow;
use super::state_cache::StateCache;
use crate::io::Fault;
use crate::text::names::{self, listed, quoted};

/// The code of a cell that shows no state.
pub const GAP: u8 = u8::MAX;
pub const MAX_STATES: usize = GAP as usize;
/// A column with no more distinct values than this is a set of labels, whatever they look like.
pub const FEW_VALUES: usize = 10;
/// While a column is read, the code of an empty cell.
pub(super) const BLANK: u32 = 0;

#[derive(Clone, Debug)]
pub struct Column {
    /// It is empty if the header gave none.
    pub name: String,
    pub values: Values,
    /// A choice that was made in reading, for the user to check.
    pub note: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Each code is a position among `states`, or [`GAP`]. If the states are all `numbers`, they rise.
    Labels { states: Vec<String>, numbers: Option<Vec<f64>>, codes: Arc<Vec<u8>> },
    /// Too many distinct numbers for a byte each. A gap is NaN.
    Numbers(Arc<Vec<f64>>),
    /// Why it can be no node, as in "it holds dates".
    Unusable(&'static str),
    /// Numbers, but for a cell that must be corrected.
    Unreadable(Fault),
}

impl Column {
    pub fn holds_numbers(&self) -> bool {
        matches!(self.values, Values::Numbers(_) | Values::Labels { numbers: Some(_), .. })
    }
}

/// A column that is being read. It keeps a code for each cell until the spellings pass 256, and then a number.
pub(super) struct ColumnBuilder {
    /// By code, each with the line that first has it.
    spellings: Vec<(String, usize)>,
    code_of: FxHashMap<String, u8>,
    codes: Vec<u8>,
    many: Option<Census>,
}

impl Default for ColumnBuilder {
    fn default() -> Self {
        let code_of = [(String::new(), BLANK as u8)].into_iter().collect();
        Self { spellings: vec![Default::default()], code_of, codes: Vec::new(), many: None }
    }
}

impl ColumnBuilder {
    pub fn has_few(&self) -> bool {
        self.many.is_none()
    }

    pub fn has_seen(&self, text: &str) -> bool {
        self.code_of.contains_key(text)
    }

    /// Adds codes that a [`StateCache`] remembered.
    pub fn extend(&mut self, codes: impl Iterator<Item = u32>) {
        self.codes.extend(codes.map(|code| code as u8));
    }

    pub fn push(&mut self, row: &DataRow, at: usize, cache: &mut StateCache, decimals: &mut DecimalDetector) {
        if self.has_few() {
            let cell = row.cells.get(at).unwrap_or_default();
            if let Ok(code) = cache.state(cell, || self.code(unguarded(row.text(at)), row.line).ok_or(())) {
                return self.codes.push(code as u8);
            }
            let mut census = self.census(at, decimals);
            census.numbers =
                std::mem::take(&mut self.codes).iter().map(|&code| census.numbers[code as usize]).collect();
            self.many = Some(census);
        }
        if let Some(census) = &mut self.many {
            census.add(unguarded(row.text(at)), row.line, 1, |text| decimals.read(at, text));
        }
    }

    fn code(&mut self, text: &str, line: usize) -> Option<u32> {
        if !self.has_seen(text) {
            self.code_of.insert(text.into(), self.spellings.len().try_into().ok()?);
            self.spellings.push((text.into(), line));
        }
        Some(self.code_of[text].into())
    }

    fn uses(&self) -> [usize; 256] {
        let mut uses = [0; 256];
        self.codes.iter().for_each(|&code| uses[code as usize] += 1);
        uses
    }

    /// With a number for each spelling.
    fn census(&self, at: usize, decimals: &mut DecimalDetector) -> Census {
        for number in self.spellings.iter().filter_map(|(text, _)| cell::number(text)) {
            decimals.observe(at, number);
        }
        let mut census = Census::default();
        for ((text, line), uses) in self.spellings.iter().zip(self.uses()) {
            census.add(text, *line, uses, |text| decimals.read(at, text));
        }
        census
    }

    pub fn finish(mut self, at: usize, name: &str, decimals: &mut DecimalDetector) -> Column {
        let has_few = self.has_few();
        let census = self.many.take().unwrap_or_else(|| self.census(at, decimals));
        let is_numeric = census.words.is_empty() && census.number_cells > 0;
        let distinct_numbers = census.numbers.iter().filter(|number| !number.is_nan()).count();
        let mut note = (is_numeric && !census.placeholders.is_empty()).then(|| {
            format!("took {} for a gap", listed(census.placeholders.iter().map(|text| quoted(text))))
        });
        let fault = |(line, cause): &(usize, String)| Values::Unreadable(cell::fault(*line, name, cause));
        let values = if census.date_cells * 2 > census.word_cells + census.number_cells {
            Values::Unusable("holds dates or times")
        } else if let Some(unread) = census.unread.as_ref().filter(|_| is_numeric) {
            fault(unread)
        } else if is_numeric && has_few {
            self.numbers(&census.numbers)
        } else if is_numeric {
            Values::Numbers(census.numbers.into())
        } else if let Some(stray) = census.stray().filter(|_| distinct_numbers > FEW_VALUES) {
            fault(&stray)
        } else if census.amount_cells * 2 > census.word_cells && census.words.len() > FEW_VALUES {
            Values::Unusable("holds units or signs beside its numbers")
        } else if has_few {
            self.words(&mut note)
        } else {
            Values::Unusable("holds ids, free text or too many words")
        };
        Column { name: name.into(), values, note }
    }

    /// `numbers` has one for each spelling.
    fn numbers(self, numbers: &[f64]) -> Values {
        let codes = (0..numbers.len()).filter(|&code| !numbers[code].is_nan());
        let rising = codes.sorted_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).collect_vec();
        // A double cannot tell long ids apart.
        let whole = |code: usize| self.spellings[code].0.parse::<i128>().ok();
        let is_same = |&a: &usize, &b: &usize| {
            numbers[a] == numbers[b] && whole(a).zip(whole(b)).is_none_or(|(a, b)| a == b)
        };
        let groups = rising.chunk_by(is_same).collect_vec();
        let (states, codes) = self.merge(&groups);
        // pandas writes whole numbers as `1.0` once their column has a gap.
        let states = states.iter().map(|state| state.strip_suffix(".0").unwrap_or(state).into()).collect();
        Values::Labels {
            states,
            numbers: Some(groups.iter().map(|group| numbers[group[0]]).collect()),
            codes,
        }
    }

    fn words(self, note: &mut Option<String>) -> Values {
        let text = |code: usize| &*self.spellings[code].0;
        // `*` beside `**` is a rating.
        let is_state = |&code: &usize| !is_gap(text(code)) || (text(code) == "*" && self.has_seen("**"));
        let codes = (0..self.spellings.len()).filter(is_state).collect_vec();
        // Letter case is all that tells the genotypes `AA`, `Aa` and `aa` apart.
        let case_matters = codes.iter().all(|&code| text(code).len() <= 2)
            && codes.iter().map(|&code| names::fold(text(code))).all_equal();
        let words = codes.iter().map(|&code| names::fold(text(code))).unique().collect_vec();
        let abbreviates =
            words.len() > 2 && words.iter().all(|word| matches!(word.as_str(), "yes" | "y" | "no" | "n"));
        let key = |&code: &usize| match names::fold(text(code)) {
            _ if case_matters => text(code).into(),
            word if abbreviates => word[..1].into(),
            word => cell::plainly(&word),
        };
        // A shorter run of digits is a smaller number, so `grade 9` comes before `grade 10`.
        let natural = |key: &String| {
            let runs = key.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec()))
                .collect_vec()
        };
        let groups = codes
            .into_iter()
            .into_group_map_by(key)
            .into_iter()
            .sorted_by_cached_key(|(key, _)| natural(key));
        let mut groups = groups.map(|(_, group)| group).collect_vec();
        if abbreviates
            || names::affirmative(&groups.iter().map(|group| text(group[0])).collect_vec()) == Some(1)
        {
            groups.reverse();
        }
        if let Some(group) = groups.iter().find(|group| group.len() > 1) {
            *note = Some(format!(
                "took {} for one state",
                group.iter().map(|&code| quoted(text(code))).join(" and ")
            ));
        }
        let (states, codes) = self.merge(&groups.iter().map(Vec::as_slice).collect_vec());
        // Against this pair, a table of cases may use any of the four spellings.
        let states = if abbreviates { vec!["yes".into(), "no".into()] } else { states };
        Values::Labels { states, numbers: None, codes }
    }

    /// Makes a state of each group of spellings, named by the commonest. Any other spelling is a gap.
    fn merge(mut self, groups: &[&[usize]]) -> (Vec<String>, Arc<Vec<u8>>) {
        let (mut state_of, mut states) = ([GAP; 256], Vec::new());
        let uses = if groups.iter().any(|group| group.len() > 1) { self.uses() } else { [0; 256] };
        for group in groups {
            group.iter().for_each(|&code| state_of[code] = states.len() as u8);
            let commonest = group.iter().map(|&code| (uses[code], &self.spellings[code].0)).max();
            states.extend(commonest.map(|(_, text)| text.clone()));
        }
        self.codes.iter_mut().for_each(|code| *code = state_of[*code as usize]);
        self.codes.shrink_to_fit();
        (states, self.codes.into())
    }
}

/// How many of a column's cells are of each kind.
#[derive(Default)]
struct Census {
    /// One for each text that was added. It is NaN for what is no number.
    numbers: Vec<f64>,
    number_cells: usize,
    /// These include the dates and the amounts.
    word_cells: usize,
    date_cells: usize,
    amount_cells: usize,
    /// The first few distinct words, each with its line.
    words: Vec<(String, usize)>,
    placeholders: Vec<String>,
    /// The line of the first number whose decimal mark is in doubt, and the cause.
    unread: Option<(usize, String)>,
}

impl Census {
    fn add(&mut self, text: &str, line: usize, cells: usize, read: impl FnOnce(&str) -> Result<f64, String>) {
        let mut number = f64::NAN;
        // `3/12` and `120/80` are more often a date and a reading than fractions.
        match (!text.contains('/')).then(|| read(text)) {
            Some(Ok(read)) => (number, self.number_cells) = (read, self.number_cells + cells),
            Some(Err(cause)) if cell::is_number(text) => {
                self.number_cells += cells;
                self.unread.get_or_insert((line, cause));
            }
            _ if cell::is_missing(text) => {}
            _ if is_gap_among_numbers(text) => {
                if self.placeholders.len() < FEW_VALUES && !self.placeholders.iter().any(|seen| seen == text)
                {
                    self.placeholders.push(text.into());
                }
            }
            _ => {
                self.word_cells += cells;
                self.date_cells += if is_date(text) { cells } else { 0 };
                self.amount_cells += if is_amount(text) { cells } else { 0 };
                if self.words.len() <= FEW_VALUES && self.words.iter().all(|(seen, _)| seen != text) {
                    self.words.push((text.into(), line));
                }
            }
        }
        self.numbers.push(number);
    }

    /// The line of a word in what is otherwise a column of numbers, and what to do about it.
    fn stray(&self) -> Option<(usize, String)> {
        let are_rare = self.word_cells * 20 <= self.number_cells;
        let are_alike = self.word_cells <= self.number_cells && self.words.len() <= FEW_VALUES / 2;
        let (word, line) = self.words.first().filter(|_| are_rare || are_alike)?;
        let fix = "write a number, or NA for a gap, or leave the column out";
        Some((*line, format!("{} stands among numbers; {fix}", quoted(word))))
    }
}
