//! A table of cases as a series, in which each row is a step.

use super::case_decoder::Case;
use super::cases::Cases;
use crate::io::{Fault, FileError};
use crate::model::{Column, Series};

/// Reads a series a batch of rows at a time.
pub struct SeriesReader<'a> {
    cases: Cases<'a>,
    /// The steps that have been read since the last [`Self::clear`].
    pub series: Series,
    lines: Vec<usize>,
    cleared: usize,
    /// In a table of one column, where an empty line is a step with nothing seen: the first line not yet read.
    next_line: Option<usize>,
}

impl<'a> SeriesReader<'a> {
    /// `cases` come from [`Cases::open_series`].
    pub fn new(cases: Cases<'a>) -> Self {
        let empty =
            |is_gaussian| if is_gaussian { Column::Numbers(Vec::new()) } else { Column::States(Vec::new()) };
        let columns =
            cases.decoder.columns.iter().map(|column| (column.node, empty(column.is_gaussian()))).collect();
        // Netica's comments leave empty lines.
        let source = &cases.reader.source;
        let header =
            source.head.header.as_ref().filter(|_| cases.decoder.width == 1 && !source.allows_state_index);
        let (series, next_line) =
            (Series { columns, ..Series::default() }, header.map(|header| header.line + 1));
        Self { cases, series, lines: Vec::new(), cleared: 0, next_line }
    }

    /// Adds the rows that are ready, or those before a fault. Tells whether there were any more.
    pub fn read(&mut self) -> Result<bool, FileError> {
        let Self { cases, series, lines, next_line, .. } = self;
        let name = cases.name().clone();
        let mut add = |line: usize, case: Option<Case>| {
            let empty = next_line
                .as_mut()
                .map_or(0..0, |next| std::mem::replace(next, line + usize::from(case.is_some()))..line);
            for (line, case) in empty.map(|line| (line, None)).chain(case.map(|case| (line, Some(case)))) {
                for (at, (_, column)) in series.columns.iter_mut().enumerate() {
                    match column {
                        Column::States(states) => {
                            states.push(case.map_or(Column::UNSEEN, |case| case.states[at]))
                        }
                        Column::Numbers(numbers) => {
                            numbers.push(case.map_or(f64::NAN, |case| case.numbers[at]))
                        }
                    }
                }
                lines.push(line);
                series.steps += 1;
            }
        };
        let end = cases.next_rows(|line, case, _| {
            add(line, case.as_ref().ok().copied());
            case.map(drop).map_err(|fault| fault.in_file(&name))
        })?;
        Ok(end.map(|end| add(end, None)).is_some())
    }

    /// Forgets the steps so far, so that memory stays constant.
    pub fn clear(&mut self) {
        for (_, column) in &mut self.series.columns {
            match column {
                Column::States(states) => states.clear(),
                Column::Numbers(numbers) => numbers.clear(),
            }
        }
        self.cleared += std::mem::take(&mut self.series.steps);
        self.lines.clear();
    }

    /// The memory that each step takes here.
    pub fn step_bytes(&self) -> f64 {
        8.0 * (1 + self.series.columns.len()) as f64
    }

    /// How many steps the series has had, with those that were cleared.
    pub fn steps(&self) -> usize {
        self.cleared + self.series.steps
    }

    /// `cause`, in the file and on the line of `step` if it has one.
    pub fn fault(&self, step: usize, cause: impl std::fmt::Display) -> FileError {
        match step.checked_sub(self.cleared).and_then(|at| self.lines.get(at)) {
            Some(&line) => Fault::at(line, cause).in_file(self.cases.name()),
            None => Fault::whole(cause).in_file(self.cases.name()),
        }
    }
}
