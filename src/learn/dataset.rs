//! A table in memory, with the node that each of its columns is to become.

use std::sync::Arc;

use itertools::Itertools;

use super::bins::{default_bins, quantile_bounds};
use super::cells::Cells;
use crate::io::FileError;
use crate::io::table::{Column, ColumnChoices, Columns, DataSource, FEW_VALUES, GAP, MAX_STATES, Values};
use crate::model::{Levels, Scale, Variable};
use crate::progress::Progress;
use crate::text::names::{self, UnknownName, quoted};

/// The most bars in the histogram of a column of numbers.
const BARS: usize = 12;
/// Beyond this, the sums of squares of a Gaussian node could overflow.
const LARGEST_GAUSSIAN: f64 = 1e100;

/// What a column becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// A state for each distinct value.
    States,
    /// At most this many intervals, cut at the quantiles.
    Bins(usize),
    Gaussian,
    /// With the reason, which follows the column's name: "holds dates or times".
    LeftOut(&'static str),
}

/// A clone shares the cells, so it is cheap to try other treatments or another subset of the rows.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What messages call the table.
    pub name: String,
    pub columns: Arc<[Column]>,
    /// How many times each row counts. A row with 0 has no say in bins, structure or tables.
    pub weights: Arc<[f64]>,
    /// The line of each row.
    pub lines: Arc<[usize]>,
    /// The choices that were made in reading, for the user to check.
    pub notes: Vec<String>,
    treatments: Vec<Treatment>,
}

/// A column as a node.
#[derive(Clone, Debug)]
pub struct Survey {
    /// It has no parents, and no states if it is Gaussian.
    pub variable: Variable,
    /// For every row, even one that has no weight.
    pub cells: Cells,
}

impl Dataset {
    /// Numeric columns get the default number of bins.
    pub fn read(
        source: &DataSource,
        choices: &ColumnChoices,
        progress: &Progress,
    ) -> Result<Self, FileError> {
        let Columns { name, mut columns, weights, lines, mut notes } =
            Columns::read(source, choices, progress)?;
        // A separator at the end of each line makes a column of nothing.
        columns.retain(|column| {
            !column.name.is_empty()
                || !matches!(&column.values, Values::Labels { states, .. } if states.is_empty())
        });
        for column in &columns {
            notes.extend(
                column.note.as_ref().map(|note| format!("In column {}, {note}", quoted(&column.name))),
            );
        }
        let (bins, is_tally) =
            (default_bins(weights.iter().sum()), weights.iter().any(|&weight| weight != 1.0));
        let treatments = columns.iter().map(|column| default_treatment(column, bins, is_tally)).collect();
        Ok(Self {
            name,
            columns: columns.into(),
            weights: weights.into(),
            lines: lines.into(),
            notes,
            treatments,
        })
    }

    /// The same table with another weight for each row. A weight of 0 holds the row out.
    pub fn reweighted(&self, weights: &[f64]) -> Self {
        Self { weights: weights.into(), ..self.clone() }
    }

    /// The same table, in which any intervals that `column` has now are its states whatever the weights.
    pub fn with_fixed_bins(&self, column: usize) -> Self {
        let mut fixed = self.clone();
        if let Some(Survey { variable, cells: Cells::States { codes, .. } }) = self.survey(column) {
            let values = Values::Labels { states: variable.states.to_vec(), numbers: None, codes };
            (Arc::make_mut(&mut fixed.columns)[column].values, fixed.treatments[column]) =
                (values, Treatment::States);
        }
        fixed
    }

    pub fn find(&self, name: &str) -> Result<usize, UnknownName> {
        let names = self.columns.iter().map(|column| &*column.name).collect_vec();
        names::find(&names, name).ok_or_else(|| UnknownName::new("column", name, names))
    }

    pub fn treatment(&self, column: usize) -> Treatment {
        self.treatments[column]
    }

    /// Changes what a column becomes, unless its cells cannot be that.
    pub fn treat(&mut self, column: usize, treatment: Treatment) -> Result<(), String> {
        let held = &self.columns[column];
        let obstacle = match (treatment, &held.values) {
            (Treatment::LeftOut(_), _) => None,
            (_, Values::Unreadable(fault)) => return Err(fault.to_string()),
            (_, Values::Unusable(reason)) => Some(*reason),
            _ if held.name.is_empty() => Some("has no name"),
            (_, Values::Labels { states, .. }) if states.len() < 2 => Some("never varies"),
            (Treatment::States, Values::Numbers(_)) => {
                Some("has too many different numbers for a state each")
            }
            (Treatment::States, _) => None,
            _ if !held.holds_numbers() => Some("holds words, not numbers"),
            (Treatment::Bins(bins), _) => {
                (!(2..=MAX_STATES).contains(&bins)).then_some("needs from 2 to 255 bins")
            }
            (Treatment::Gaussian, _) => {
                let is_vast = numbers_of(held).iter().any(|number| number.abs() > LARGEST_GAUSSIAN);
                is_vast.then_some("has numbers too large for a Gaussian node")
            }
        };
        if let Some(obstacle) = obstacle {
            return Err(format!("the column {} {obstacle}", quoted(&held.name)));
        }
        self.treatments[column] = treatment;
        Ok(())
    }

    /// The columns that are cut into intervals.
    pub fn binned(&self) -> Vec<usize> {
        self.treatments.iter().positions(|treatment| matches!(treatment, Treatment::Bins(_))).collect()
    }

    /// Each column that is left out, with the reason.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.columns.iter().zip(&self.treatments).filter_map(|(column, treatment)| match treatment {
            Treatment::LeftOut(reason) => Some((&*column.name, *reason)),
            _ => None,
        })
    }

    /// `None` if the column is left out, or has a cell that cannot be read.
    pub fn survey(&self, column: usize) -> Option<Survey> {
        let held = &self.columns[column];
        let (states, levels, cells) = match (self.treatments[column], &held.values) {
            (Treatment::LeftOut(_), _) | (_, Values::Unusable(_) | Values::Unreadable(_)) => return None,
            (Treatment::States, Values::Labels { states, codes, .. }) => {
                (states.clone(), Levels::None, Cells::States { count: states.len(), codes: codes.clone() })
            }
            (Treatment::Bins(bins), _) => {
                let numbers = numbers_of(held);
                let bounds = quantile_bounds(self.weighted(&numbers).collect(), bins);
                let code = |&x: &f64| {
                    if x.is_nan() { GAP } else { bounds[1..].partition_point(|&cut| cut <= x) as u8 }
                };
                let cells = Cells::States {
                    count: bounds.len() - 1,
                    codes: Arc::new(numbers.iter().map(code).collect()),
                };
                let levels = Levels::Bounds(bounds);
                (levels.state_names()?, levels, cells)
            }
            _ => (Vec::new(), Levels::None, Cells::Numbers(numbers_of(held))),
        };
        Some(Survey {
            variable: Variable { scale: Scale { levels, unit: None }, ..Variable::new(&held.name, states) },
            cells,
        })
    }

    /// The cases in each state of a column or, if it holds numbers that are not its states, in equal steps from the
    /// least to the greatest.
    pub fn histogram(&self, column: usize) -> Vec<f64> {
        let held = &self.columns[column];
        if let Values::Labels { states, codes, .. } = &held.values
            && (self.treatments[column] == Treatment::States || !held.holds_numbers())
        {
            let mut bars = vec![0.0; states.len()];
            for (&code, weight) in codes.iter().zip(&*self.weights).filter(|(code, _)| **code != GAP) {
                bars[code as usize] += weight;
            }
            return bars;
        }
        let numbers = numbers_of(held);
        let Some((low, high)) = self.weighted(&numbers).map(|(x, _)| x).minmax().into_option() else {
            return Vec::new();
        };
        // Where the numbers go in even steps, each bar takes as many of those, or the bars would be jagged.
        let step = least_step(held).filter(|step| (high - low) / step < MAX_STATES as f64);
        let (start, width) = step.map_or((low, (high - low) / BARS as f64), |step| {
            (low - step / 2.0, step * ((((high - low) / step).round() + 1.0) / BARS as f64).ceil())
        });
        let bar = |x: f64| (((x - start) / width) as usize).min(BARS - 1);
        let mut bars = vec![0.0; bar(high) + 1];
        for (x, weight) in self.weighted(&numbers) {
            bars[bar(x).min(bar(high))] += weight;
        }
        bars
    }

    /// The cases that have a gap in a column. `None` if its cells were not kept.
    pub fn gaps(&self, column: usize) -> Option<f64> {
        let cells = match &self.columns[column].values {
            Values::Labels { states, codes, .. } => {
                Cells::States { count: states.len(), codes: codes.clone() }
            }
            Values::Numbers(numbers) => Cells::Numbers(numbers.clone()),
            Values::Unusable(_) | Values::Unreadable(_) => return None,
        };
        Some(cells.gaps().fold(0.0, |cases, row| cases + self.weights[row]))
    }

    fn weighted(&self, numbers: &[f64]) -> impl Iterator<Item = (f64, f64)> {
        let all = numbers.iter().copied().zip(self.weights.iter().copied());
        all.filter(|&(number, weight)| weight > 0.0 && !number.is_nan())
    }
}

/// The number in each row, or NaN. It is empty for a column of words.
fn numbers_of(column: &Column) -> Arc<Vec<f64>> {
    match &column.values {
        Values::Numbers(numbers) => numbers.clone(),
        Values::Labels { numbers: Some(numbers), codes, .. } => Arc::new(
            codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect(),
        ),
        _ => Arc::default(),
    }
}

/// The least difference between two numbers of a column that has few.
fn least_step(column: &Column) -> Option<f64> {
    let Values::Labels { numbers: Some(numbers), .. } = &column.values else { return None };
    numbers.windows(2).map(|pair| pair[1] - pair[0]).min_by(f64::total_cmp)
}

/// In a tally, a label may well have one row to itself.
fn default_treatment(column: &Column, bins: usize, is_tally: bool) -> Treatment {
    let is_few_and_whole =
        |numbers: &[f64]| numbers.len() <= FEW_VALUES && numbers.iter().all(|x| x.fract() == 0.0);
    let reason = match &column.values {
        _ if column.name.is_empty() => "has no name",
        Values::Unusable(reason) => reason,
        Values::Unreadable(_) => return Treatment::Bins(bins),
        Values::Labels { states, .. } if states.is_empty() => "is empty",
        Values::Labels { states, .. } if states.len() == 1 => "never varies",
        // The search would find edges in the values that it draws for the gaps.
        Values::Labels { codes, .. } if !is_tally && is_nearly_empty(codes) => "is nearly empty",
        Values::Labels { states, numbers, codes } if numbers.as_deref().is_none_or(is_few_and_whole) => {
            let filled = filled(codes);
            if states.len() == filled && filled > 2 && (!is_tally || filled > FEW_VALUES) {
                "names each row"
            } else if states.len() > FEW_VALUES && states.len() * 2 > filled {
                "holds free text, or too many different words"
            } else {
                return Treatment::States;
            }
        }
        _ => match code_in(column) {
            Some(reason) => reason,
            None => return Treatment::Bins(bins),
        },
    };
    Treatment::LeftOut(reason)
}

fn filled(codes: &[u8]) -> usize {
    codes.len() - memchr::memchr_iter(GAP, codes).count()
}

fn is_nearly_empty(codes: &[u8]) -> bool {
    filled(codes) <= FEW_VALUES.min(codes.len() / 20)
}

/// What a column of many whole numbers holds, if they measure nothing.
fn code_in(column: &Column) -> Option<&'static str> {
    let numbers = numbers_of(column);
    let seen = || numbers.iter().copied().filter(|number| !number.is_nan());
    if seen().any(|number| number.fract() != 0.0) {
        return None;
    }
    let is_date = |x: f64| {
        let x = x as u64;
        (1900..2100).contains(&(x / 10_000))
            && (1..=12).contains(&(x / 100 % 100))
            && (1..=31).contains(&(x % 100))
    };
    let last_word = column.name.rsplit([' ', '_', '.', '-']).next()?;
    let before_id = last_word.strip_suffix("ID").or(last_word.strip_suffix("Id"));
    let (low, high) = seen().minmax().into_option()?;
    // A spreadsheet counts days from 1900.
    let is_serial = column.name.to_lowercase().contains("date") && low > 10_000.0 && high < 80_000.0;
    if is_serial || seen().all(is_date) {
        Some("holds dates or times")
    } else if last_word.eq_ignore_ascii_case("id")
        || before_id.is_some_and(|start| start.ends_with(char::is_lowercase))
    {
        Some("holds ids")
    } else {
        // Measurements that lay so close together would repeat.
        (high - low < 2.0 * seen().count() as f64 && seen().map(f64::to_bits).all_unique())
            .then_some("names each row")
    }
}
