//! The entries of a table as a reader finds them: in one run, or as labelled rows in any order.

use crate::model::{Discrete, Problem, RowFault, Rows, Variable};

/// A table in row order, with the offset at which each row starts if that is known.
#[derive(Default)]
pub struct CptEntries {
    pub values: Vec<f64>,
    pub rows: Vec<u32>,
}

impl CptEntries {
    /// Adds the number found at `at` to a table whose rows hold `columns` numbers.
    #[inline]
    pub fn push(&mut self, columns: usize, at: usize, value: f64) {
        if self.values.len() == self.rows.len() * columns {
            self.rows.push(at as u32);
        }
        self.values.push(value);
    }

    /// Adds a row that is certain of one state or, with none, a row of zeros.
    pub fn push_certain(&mut self, columns: usize, at: usize, state: Option<usize>) {
        for column in 0..columns {
            self.push(columns, at, f64::from(Some(column) == state));
        }
    }
}

/// Puts in row order a table that gives every row's first state, then every row's second, and so on.
pub fn from_child_slowest(numbers: &[f64], states: usize) -> Vec<f64> {
    let rows = numbers.len() / states;
    (0..numbers.len()).map(|entry| numbers[entry % states * rows + entry / states]).collect()
}

/// No offset, since a file is far smaller than this.
const NOT_GIVEN: u32 = u32::MAX;

/// Catches rows that are doubled, missing or of the wrong length, for every format that labels them.
pub struct CptBuilder<'a, V = Variable> {
    rows: Rows<'a, V>,
    columns: usize,
    entries: CptEntries,
}

impl<'a, V: Discrete> CptBuilder<'a, V> {
    /// Refuses a table past the size limit before allocating it.
    pub fn new(rows: Rows<'a, V>, columns: usize) -> Result<Self, Problem> {
        if columns == 0 {
            return Err(Problem::NoStates);
        }
        let entries = rows.entries(columns)?;
        let entries = CptEntries { values: vec![0.0; entries], rows: vec![NOT_GIVEN; entries / columns] };
        Ok(Self { rows, columns, entries })
    }

    pub fn rows(&self) -> &Rows<'a, V> {
        &self.rows
    }

    pub fn has(&self, row: usize) -> bool {
        self.entries.rows[row] != NOT_GIVEN
    }

    /// Gives `row` the numbers that stand at the offset `at`.
    pub fn set(&mut self, row: usize, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        if self.has(row) {
            return Err(self.problem(row, RowFault::Doubled));
        }
        if numbers.len() != self.columns {
            return Err(self.problem(row, RowFault::Length { expected: self.columns, found: numbers.len() }));
        }
        self.entries.rows[row] = at as u32;
        self.entries.values[row * self.columns..][..self.columns].copy_from_slice(numbers);
        Ok(())
    }

    /// Gives `numbers` to every row that has none yet.
    pub fn fill_rest(&mut self, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        for row in 0..self.entries.rows.len() {
            if !self.has(row) {
                self.set(row, at, numbers)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<CptEntries, Problem> {
        match self.entries.rows.iter().position(|&at| at == NOT_GIVEN) {
            Some(row) => Err(self.problem(row, RowFault::Missing)),
            None => Ok(self.entries),
        }
    }

    fn problem(&self, row: usize, fault: RowFault) -> Problem {
        Problem::Row { row, label: self.rows.label(row), fault }
    }
}
