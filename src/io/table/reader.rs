//! A table that is open for reading, whatever its format: its columns are known, and its rows are still to come.

use std::collections::VecDeque;

use itertools::Itertools;

use super::cell::{self, DecimalDetector, is_amount, is_missing, is_number, unguarded};
use super::header::value_columns;
use super::rows::{DataRow, MAX_ROW_BYTES, RowBatch, RowSource, TableHints};
use super::source::{DataSource, TableName};
use super::summaries::Summaries;
use crate::io::{Fault, FileError};
use crate::progress::Progress;
use crate::text::names::{self, NameIndex, UnknownName, listed, quoted};
use crate::text::number::counted;

/// What is expected of a table, which helps to tell its header from a title or from data.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableContent<'a> {
    /// The names of columns that will be asked for.
    pub columns: &'a [&'a str],
    /// The words that are data, as numbers are.
    pub words: &'a [&'a str],
}

/// How many rows were used, and how many were skipped for a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowCount {
    pub rows: u64,
    pub skipped: u64,
}

impl RowCount {
    /// What was skipped, if anything was.
    pub fn note(&self) -> Option<String> {
        (self.skipped > 0)
            .then(|| format!("Skipped {} with a missing value", counted(self.skipped as usize, "row")))
    }
}

/// Streams the numbers or the categories in chosen columns of a table.
pub struct RowReader<'a> {
    name: TableName,
    pub(super) source: RowSource<'a>,
    columns: Vec<String>,
    value_columns: Vec<usize>,
    /// The batches that were read to judge the columns, and are still to be handed out.
    ahead: VecDeque<Box<dyn RowBatch>>,
    progress: &'a Progress,
}

impl<'a> RowReader<'a> {
    pub fn open(
        source: &DataSource,
        expected: TableContent,
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let is_name = |text: &str| names::find(expected.columns, text).is_some();
        let is_value = |text: &str| is_number(text) || names::find(expected.words, text).is_some();
        let hints = TableHints { is_name: &is_name, is_value: &is_value, holds_cases: false };
        let mut reader = Self::with_hints(source, hints, progress)?;
        reader.sample_blank_columns().map_err(|fault| fault.in_file(&reader.name))?;
        reader.value_columns = reader.columns_of(&is_value);
        Ok(reader)
    }

    pub(super) fn with_hints(
        source: &DataSource,
        hints: TableHints,
        progress: &'a Progress,
    ) -> Result<Self, FileError> {
        let (name, mut source) = source.open(hints, progress)?;
        let columns = match &source.head.header {
            Some(header) => header.texts().map(|text| unguarded(text).into()).collect_vec(),
            None if source.head.sample.is_empty() => {
                return Err(Fault::whole("the table is empty").in_file(name));
            }
            None => (1..=source.head.width).map(|number| format!("x{number}")).collect(),
        };
        let ahead = source.batches.by_ref().take(1).try_collect().map_err(|fault| fault.in_file(&name))?;
        Ok(Self { name, source, columns, value_columns: Vec::new(), ahead, progress })
    }

    /// The names in the header, or `x1`, `x2`, ... when there is none.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn name(&self) -> &TableName {
        &self.name
    }

    /// Says which line was taken for the header, if it could be a stray word. It affects no value.
    pub fn header_note(&self) -> Option<String> {
        self.source.head.note.clone()
    }

    /// The named columns whose first rows hold mostly numbers.
    pub fn numeric_columns(&self) -> Vec<usize> {
        let mut columns = self.columns_of(&is_number);
        columns.retain(|&column| self.columns.len() == 1 || !self.holds_pairs(column));
        columns
    }

    /// Names the columns that [`Self::numeric_columns`] leaves out although they hold no words.
    pub fn skipped_columns_note(&self) -> Option<String> {
        let numeric = self.numeric_columns();
        let unread = self.columns_of(&is_amount).into_iter().filter(|column| !numeric.contains(column));
        let names = listed(unread.chain(self.blank_columns()).map(|column| &self.columns[column]));
        (!names.is_empty()).then(|| format!("Left out {names} for want of plain numbers"))
    }

    /// The named columns whose first rows hold mostly [`TableContent::words`] or numbers, even with units.
    pub fn value_columns(&self) -> Vec<usize> {
        self.value_columns.iter().copied().chain(self.columns_of(&is_amount)).sorted().dedup().collect()
    }

    fn columns_of(&self, is_value: &dyn Fn(&str) -> bool) -> Vec<usize> {
        self.named(value_columns(&self.source.head.sample, self.columns.len(), is_value))
    }

    fn blank_columns(&self) -> Vec<usize> {
        let is_blank =
            |&column: &usize| self.source.head.sample.iter().all(|row| is_missing(row.text(column)));
        self.named((0..self.columns.len()).filter(is_blank))
    }

    /// Whether a column holds dates or readings such as `3/12` and `120/80`, which as fractions would be reduced.
    fn holds_pairs(&self, column: usize) -> bool {
        let texts =
            self.source.head.sample.iter().map(|row| row.text(column)).filter(|text| !is_missing(text));
        let pairs: Option<Vec<_>> = texts.map(|text| text.split_once('/')).collect();
        let is_unreduced = |&(above, below): &(&str, &str)| {
            let divides = |factor: u64| {
                [above, below].iter().all(|n| n.parse().is_ok_and(|n: u64| n.is_multiple_of(factor)))
            };
            below.starts_with('0') || (above.starts_with('0') && above != "0") || (2..32).any(divides)
        };
        pairs.is_some_and(|pairs| pairs.iter().any(is_unreduced))
    }

    /// A column with no name is the row index that pandas and R write.
    fn named(&self, columns: impl IntoIterator<Item = usize>) -> Vec<usize> {
        columns.into_iter().filter(|&column| !self.columns[column].is_empty()).collect()
    }

    /// The column called `name` or, when no name is given, the only one that could be meant.
    pub fn choose(&self, name: Option<&str>) -> Result<usize, FileError> {
        let all = self.named(0..self.columns.len());
        let list = |columns: &[usize]| listed(columns.iter().map(|&column| &self.columns[column]));
        let chosen = match name.map(|name| find_column(&self.columns, name)) {
            Some(Ok(column)) => check_unique(&self.columns, column).map(|()| column),
            Some(Err(unknown)) => Err(format!("the columns are {}: {unknown}", list(&all))),
            None => match Some(self.value_columns()).filter(|found| !found.is_empty()).unwrap_or(all)[..] {
                [only] => Ok(only),
                ref several => Err(format!("which column is meant? Name one of: {}", list(several))),
            },
        };
        chosen.map_err(|cause| Fault::whole(cause).in_file(&self.name))
    }

    /// Adds to the sample the first row that has a value in each column that is blank so far.
    fn sample_blank_columns(&mut self) -> Result<(), Fault> {
        let (mut blank, mut bytes) = (self.blank_columns(), 0);
        while let Some(batch) = self.ahead.back() {
            let mut rows = batch.rows();
            while !blank.is_empty()
                && let Some(row) = rows.read()
            {
                if blank.extract_if(.., |column| !is_missing(row.text(*column))).count() > 0 {
                    self.source.head.sample.push(row.clone());
                }
            }
            drop(rows);
            bytes += batch.bytes();
            if blank.is_empty() || bytes > MAX_ROW_BYTES {
                break;
            }
            let Some(next) = self.source.batches.next() else { break };
            self.ahead.push_back(next?);
        }
        Ok(())
    }

    /// Fails at the first number near the top of the table that cannot be read until the decimal mark is named.
    pub fn check_decimal_mark(&self) -> Result<(), FileError> {
        let (columns, mut detector) = (self.numeric_columns(), self.decimal_detector(&[]));
        for batch in &self.ahead {
            let mut rows = batch.rows();
            while let Some(row) = rows.read() {
                for &column in columns.iter().filter(|&&column| is_number(row.text(column))) {
                    let fault =
                        |cause| cell::fault(row.line, &self.columns[column], cause).in_file(&self.name);
                    detector.read(column, row.text(column)).map_err(fault)?;
                }
            }
        }
        Ok(())
    }

    /// A detector that has seen the top of `columns` and of every numeric column, so that a later cell can settle an
    /// earlier one.
    pub(super) fn decimal_detector(&self, columns: &[usize]) -> DecimalDetector {
        let columns = columns.iter().copied().chain(self.numeric_columns()).unique().collect_vec();
        let mut detector =
            DecimalDetector::new(self.source.decimal, self.source.may_group_with_points, self.columns.len());
        for batch in &self.ahead {
            let mut rows = batch.rows();
            while let Some(row) = rows.read() {
                for &column in &columns {
                    if let Some(number) = cell::number(row.text(column)) {
                        detector.observe(column, number);
                    }
                }
            }
        }
        detector
    }

    pub(super) fn read_batch(&mut self) -> Result<Option<Box<dyn RowBatch>>, FileError> {
        let mut read = || {
            self.progress.check().map_err(Fault::whole)?;
            let batch = self.ahead.pop_front().map(Ok).or_else(|| self.source.batches.next()).transpose()?;
            if let Some(batch) = &batch {
                batch.check(self.columns.len())?;
            }
            Ok(batch)
        };
        read().map_err(|fault: Fault| fault.in_file(&self.name))
    }

    /// Visits every row that is not blank. `visit` tells whether it used the row, or skipped it for a gap.
    fn each_row(
        mut self,
        mut visit: impl FnMut(&DataRow) -> Result<bool, Fault>,
    ) -> Result<RowCount, FileError> {
        let mut count = RowCount::default();
        while let Some(batch) = self.read_batch()? {
            let mut rows = batch.rows();
            while let Some(row) = rows.read() {
                if row.is_blank() {
                    continue;
                }
                match row.check_width(self.columns.len()).and_then(|()| visit(row)) {
                    Ok(true) => count.rows += 1,
                    Ok(false) => count.skipped += 1,
                    Err(fault) => return Err(fault.in_file(&self.name)),
                }
            }
        }
        Ok(count)
    }

    /// Gives `take` the numbers in `columns`, a row at a time. Its error is reported with the line.
    pub fn numbers(
        self,
        columns: &[usize],
        mut take: impl FnMut(&[f64]) -> Result<(), String>,
    ) -> Result<RowCount, FileError> {
        let (names, mut detector, mut values) =
            (self.columns.clone(), self.decimal_detector(columns), Vec::new());
        let summaries = Summaries::new(&self.source.head.sample);
        self.each_row(|row| {
            if let Some(summary) = summaries.find(row) {
                return Err(summary.fault);
            }
            values.clear();
            for &column in columns {
                let text = row.text(column);
                if names.len() == 1 && cell::may_be_several(text) {
                    let cause = "it may be several numbers; put one on each line, with no spaces in it";
                    return Err(value_fault(row, column, &names[column], cause));
                } else if !cell::is_gap(text) {
                    let value = detector.read(column, text);
                    values.push(value.map_err(|cause| cell::fault(row.line, &names[column], cause))?);
                }
            }
            if values.len() < columns.len() {
                return Ok(false);
            }
            take(&values).map(|()| true).map_err(|cause| match *columns {
                [only] => value_fault(row, only, &names[only], &cause),
                _ => Fault::at(row.line, cause),
            })
        })
    }

    /// Gives `take` the position among `categories` of each cell in `column`.
    pub fn categories<S: AsRef<str>>(
        self,
        column: usize,
        categories: &[S],
        mut take: impl FnMut(usize),
    ) -> Result<RowCount, FileError> {
        let index = NameIndex::new(categories).map_err(|again| {
            Fault::whole(format!("the category {} is given twice", quoted(categories[again].as_ref())))
                .in_file(&self.name)
        })?;
        let name = self.columns[column].clone();
        self.each_row(|row| {
            let category = cell::category(row.raw(column), &index).map_err(|_| {
                let cause = format!("{} is none of {}", quoted(row.text(column)), listed(categories));
                cell::fault(row.line, &name, cause)
            })?;
            Ok(category.map(&mut take).is_some())
        })
    }

    /// Gives `take` the text of each cell in `column`. Its error is reported with the line.
    pub fn labels(
        self,
        column: usize,
        mut take: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<RowCount, FileError> {
        let name = self.columns[column].clone();
        self.each_row(|row| {
            let text = row.text(column);
            if is_missing(text) {
                return Ok(false);
            }
            take(unguarded(text)).map(|()| true).map_err(|cause| value_fault(row, column, &name, &cause))
        })
    }
}

pub fn find_column(columns: &[String], name: &str) -> Result<usize, UnknownName> {
    names::find(columns, name)
        .ok_or_else(|| UnknownName::new("column", name, columns.iter().map(String::as_str)))
}

/// Refuses a column that was chosen by a name which a later column has too.
pub fn check_unique(columns: &[String], at: usize) -> Result<(), String> {
    if columns[at + 1..].contains(&columns[at]) {
        return Err(format!("two columns are called {}", quoted(&columns[at])));
    }
    Ok(())
}

fn value_fault(row: &DataRow, column: usize, name: &str, cause: &str) -> Fault {
    cell::fault(row.line, name, format!("{}: {cause}", quoted(row.text(column))))
}
