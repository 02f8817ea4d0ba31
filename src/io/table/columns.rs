//! A whole table in memory, by column, when no network says what its columns hold.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cases::weight_of;
use super::column::{BLANK, Column, ColumnBuilder, MAX_STATES};
use super::netica::{ID_COLUMN, WEIGHT_COLUMN};
use super::reader::{RowReader, check_unique, find_column};
use super::rows::{DataRow, TableHints};
use super::source::DataSource;
use super::state_cache::StateCache;
use super::summaries::{Summaries, Summary};
use super::{ColumnChoices, cell};
use crate::io::{Fault, FileError};
use crate::progress::Progress;
use crate::text::names::{self, listed};

pub struct Columns {
    /// What messages call the table.
    pub name: String,
    /// All but the weights and those that were to be ignored.
    pub columns: Vec<Column>,
    /// One for each row that is not blank.
    pub weights: Vec<f64>,
    pub lines: Vec<usize>,
    /// The choices that were made in reading, for the user to check.
    pub notes: Vec<String>,
}

impl Columns {
    pub fn read(
        source: &DataSource,
        choices: &ColumnChoices,
        progress: &Progress,
    ) -> Result<Self, FileError> {
        let hints = TableHints { is_name: &|_| false, is_value: &cell::is_number, holds_cases: true };
        let mut reader = RowReader::with_hints(source, hints, progress)?;
        let (headings, header) =
            (reader.columns().to_vec(), reader.source.head.header.clone().unwrap_or_default());
        let (read, weight) = roles(&headings, choices)
            .map_err(|cause| Fault::at(header.line.max(1), cause).in_file(reader.name()))?;
        let mut builders = read.iter().map(|_| ColumnBuilder::default()).collect_vec();
        let mut caches = read.iter().map(|&at| StateCache::new(at, MAX_STATES / 4)).collect_vec();
        let mut decimals = reader.decimal_detector(weight.as_slice());
        let (mut weights, mut lines, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
        let summaries = Summaries::new(&reader.source.head.sample);
        // The first row that has each word of a summary, with its place and whether the word came again.
        let mut suspects: FxHashMap<_, (Summary, usize, bool)> = FxHashMap::default();

        while let Some(batch) = reader.read_batch()? {
            let has_few = weight.is_none() && builders.iter().all(ColumnBuilder::has_few);
            // The fast path would not see that a total's word comes again.
            let is_settled = suspects.values().all(|(summary, _, again)| *again || !summary.is_total);
            if has_few
                && is_settled
                && let Some((first_line, codes)) = batch.look_up(headings.len(), &caches)
            {
                let numbered = codes.chunks(read.len()).zip(first_line..);
                let (rows, numbers): (Vec<_>, Vec<_>) =
                    numbered.filter(|(row, _)| row.iter().any(|&code| code != BLANK)).unzip();
                lines.extend(numbers);
                for (at, builder) in builders.iter_mut().enumerate() {
                    builder.extend(rows.iter().map(|row| row[at]));
                }
                weights.resize(weights.len() + rows.len(), 1.0);
                continue;
            }
            let mut rows = batch.rows();
            while let Some(row) = rows.read() {
                if row.is_blank() {
                    continue;
                }
                row.check_width(headings.len()).map_err(|fault| fault.in_file(reader.name()))?;
                // A label that the first column has had before is data, whatever it looks like.
                let is_new = || read.first() != Some(&0) || !builders[0].has_seen(row.text(0));
                if is_remark(row, &header) && is_new() {
                    remarks.push(row.line.to_string());
                    continue;
                }
                if let Some(summary) = summaries.find(row) {
                    let earlier = suspects.entry(summary.word).and_modify(|(.., again)| *again = true);
                    earlier.or_insert((summary, lines.len(), false));
                }
                for ((&at, builder), cache) in read.iter().zip(&mut builders).zip(&mut caches) {
                    builder.push(row, at, cache, &mut decimals);
                }
                lines.push(row.line);
                let weight = weight.map(|at| weight_of(row, at, &headings[at], &mut decimals));
                weights
                    .push(weight.transpose().map_err(|fault| fault.in_file(reader.name()))?.unwrap_or(1.0));
            }
        }

        let in_file = |fault: Fault| fault.in_file(reader.name());
        let mut notes = Vec::from_iter(reader.header_note());
        if !remarks.is_empty() {
            notes.push(format!("Passed over a remark or a second header on line {}", listed(remarks)));
        }
        if header.width() > 1
            && !read.is_empty()
            && read.iter().zip(&builders).all(|(&at, builder)| builder.has_seen(&headings[at]))
        {
            let cause = "the first row looks like the others; put a row of column names above it";
            return Err(in_file(Fault::at(header.line, cause)));
        }
        let finish = |(at, builder): (usize, ColumnBuilder)| builder.finish(at, &headings[at], &mut decimals);
        let columns = read.into_iter().zip(builders).map(finish).collect_vec();
        // Among words alone, `average` is a state.
        if weight.is_some() || columns.iter().any(Column::holds_numbers) {
            for (summary, at, again) in suspects.into_values().sorted_by_key(|&(_, at, _)| at) {
                // A standard deviation may follow a mean.
                let is_in_place = summary.is_total || at + 2 >= lines.len();
                if summaries.heads_a_sum(summary.word) || (is_in_place && !again) {
                    return Err(in_file(summary.fault));
                }
            }
        }
        Ok(Self { name: reader.name().to_string(), columns, weights, lines, notes })
    }
}

/// The columns to read, and the one of weights.
fn roles(headings: &[String], choices: &ColumnChoices) -> Result<(Vec<usize>, Option<usize>), String> {
    let mut ignored = choices.ignored_among(headings)?;
    ignored.extend(headings.iter().filter(|name| name.eq_ignore_ascii_case(ID_COLUMN)));
    let mut read = (0..headings.len()).filter(|&at| !ignored.contains(&&headings[at])).collect_vec();
    for &at in read.iter().filter(|&&at| !headings[at].is_empty()) {
        check_unique(headings, at)?;
    }
    let weight = match &choices.weight {
        Some(name) => Some(find_column(headings, name).map_err(|unknown| unknown.to_string())?),
        None => names::find(headings, WEIGHT_COLUMN).filter(|at| read.contains(at)),
    };
    read.retain(|&at| Some(at) != weight);
    Ok((read, weight))
}

/// Whether a row is a line of prose, such as a footnote, or the header again where two files were joined.
fn is_remark(row: &DataRow, header: &DataRow) -> bool {
    let first = row.text(0);
    let is_prose =
        first.starts_with('#') || (first.contains([' ', ':']) && first.contains(char::is_alphabetic));
    header.width() > 1 && ((is_prose && row.filled() == 1) || row.texts().eq(header.texts()))
}
