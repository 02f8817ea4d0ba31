//! A table of cases as a series, in which each row is a step.

use super::case_decoder::Case;
use super::cases::Cases;
use crate::io::{Fault, FileError};
use crate::model::{Column, Series};
use crate::text::number::{exact, grouped};

/// The most steps that the numbers in a `step` column may pass over.
const MAX_SKIPPED_STEPS: usize = 10_000_000;

/// Reads a series a batch of rows at a time.
pub struct SeriesReader<'a> {
    cases: Cases<'a>,
    /// The steps that have been read since the last [`Self::clear`].
    pub series: Series,
    lines: Vec<usize>,
    cleared: usize,
    /// In a table of one column, where an empty line is a step with nothing seen: the first line not yet read.
    next_line: Option<usize>,
    /// Where a case has the number in the `step` column, if there is one.
    numbered: Option<usize>,
    /// The number of step 0, which is 1 if the first row says so.
    origin: f64,
}

impl<'a> SeriesReader<'a> {
    /// `cases` come from [`Cases::open_series`].
    pub fn new(mut cases: Cases<'a>) -> Self {
        let empty =
            |is_gaussian| if is_gaussian { Column::Numbers(Vec::new()) } else { Column::States(Vec::new()) };
        let columns =
            cases.decoder.columns.iter().map(|column| (column.node, empty(column.is_gaussian()))).collect();
        let numbered = cases.step.map(|column| cases.read_numbers(column));
        // Netica's comments leave empty lines.
        let source = &cases.reader.source;
        let header =
            source.head.header.as_ref().filter(|_| cases.decoder.width == 1 && !source.allows_state_index);
        let (series, next_line) =
            (Series { columns, ..Series::default() }, header.map(|header| header.line + 1));
        Self { cases, series, lines: Vec::new(), cleared: 0, next_line, numbered, origin: 0.0 }
    }

    /// Adds the rows that are ready, or those before a fault. Tells whether there were any more.
    pub fn read(&mut self) -> Result<bool, FileError> {
        let Self { cases, series, lines, cleared, next_line, numbered, origin } = self;
        let (name, mut skipped) = (cases.name().clone(), 0);
        let mut add = |line: usize, case: Option<Case>| {
            let mut unseen = next_line.as_mut().map_or(0, |next| {
                line.saturating_sub(std::mem::replace(next, line + usize::from(case.is_some())))
            });
            if let Some((case, at)) = case.zip(*numbered) {
                let (number, next) = (case.numbers[at], *cleared + series.steps);
                if case.numbers.iter().all(|x| x.is_nan())
                    && case.states.iter().all(|&state| state == Column::UNSEEN)
                {
                    return Ok(());
                } else if next == 0 && number == 1.0 {
                    *origin = 1.0;
                }
                let step = step_of(number, *origin, next, &mut skipped)?;
                unseen = step.checked_sub(next).ok_or_else(|| {
                    format!("the steps start again from {origin}; follow one series at a time, or ignore the column `step`")
                })?;
            }
            for (before, case) in
                (1..=unseen).rev().map(|before| (before, None)).chain(case.map(|case| (0, Some(case))))
            {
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
                // A step that the numbers pass over takes the line of the row after it.
                lines.push(if numbered.is_some() { line } else { line - before });
                series.steps += 1;
            }
            Ok::<_, String>(())
        };
        let mut add =
            |line, case: Option<Case>| add(line, case).map_err(|cause| Fault::at(line, cause).in_file(&name));
        let end = cases.next_rows(|line, case, _| {
            add(line, case.as_ref().ok().copied())?;
            case.map(drop).map_err(|fault| fault.in_file(&name))
        })?;
        Ok(end.map(|end| add(end, None)).transpose()?.is_some())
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

/// The step that `number` stands for, where `next` is due. It may be 0 again. Those that it passes over are added to `skipped`.
pub(super) fn step_of(number: f64, origin: f64, next: usize, skipped: &mut usize) -> Result<usize, String> {
    if number.fract() != 0.0 || number < 0.0 {
        return Err("a step is a whole number from 0; correct it, or ignore the column `step`".into());
    }
    let step = (number - origin) as usize;
    *skipped = skipped.saturating_add(step.saturating_sub(next));
    if number < origin || (1..next).contains(&step) {
        let before = exact((next - 1) as f64 + origin);
        Err(format!("step {} follows step {before}; the steps of a series must rise", exact(number)))
    } else if *skipped > MAX_SKIPPED_STEPS {
        Err(format!("the column `step` passes over more than {} steps", grouped(MAX_SKIPPED_STEPS as u64)))
    } else {
        Ok(step)
    }
}
