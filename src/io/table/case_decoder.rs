//! From the cells of a row to the states and numbers of nodes.

use itertools::{Itertools, izip};

use super::cell::{self, CellNumber, DecimalDetector};
use super::rows::{DataRow, RowBatch};
use super::state_cache::StateCache;
use super::summaries::Summaries;
use crate::io::Fault;
use crate::model::{Column, Levels, NodeId, Variable};
use crate::text::names::{self, NameIndex, listed, quoted};
use crate::text::number::exact;

const UNOBSERVED: u32 = Column::UNSEEN;
/// How a footnote starts. Any other words alone in a row may be a misspelt state, or name a case with nothing seen.
const FOOTNOTES: [&str; 5] = ["# ", "source:", "sources:", "note:", "notes:"];

/// One row, with an entry for each of [`super::Cases::nodes`].
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// Codes, which [`observed`] reads.
    pub states: &'a [u32],
    /// The numbers of Gaussian nodes, which [`readings`] reads. It is empty if no column is of one.
    pub numbers: &'a [f64],
}

/// The Gaussian nodes that a case shows, each with its number.
pub fn readings<'a>(nodes: &'a [NodeId], numbers: &'a [f64]) -> impl Iterator<Item = (NodeId, f64)> + 'a {
    nodes.iter().copied().zip(numbers.iter().copied()).filter(|(_, number)| !number.is_nan())
}

/// The nodes that a case shows, each with its state. `nodes` are those of [`super::Cases::nodes`].
pub fn observed<'a>(nodes: &'a [NodeId], case: &'a [u32]) -> impl Iterator<Item = (NodeId, usize)> + 'a {
    let shown = nodes.iter().zip(case).filter(|(_, state)| **state != UNOBSERVED);
    shown.map(|(&node, &state)| (node, state as usize))
}

#[derive(Default)]
pub struct CaseDecoder {
    pub columns: Vec<NodeColumn>,
    pub width: usize,
    /// A row to pass over wherever it comes again.
    pub header: Option<DataRow>,
    /// It knows no words if the table has no numbers to add up.
    pub summaries: Summaries,
    /// `None` if no column takes numbers.
    pub decimals: Option<DecimalDetector>,
}

/// What a decoder has learned from the rows so far.
pub struct DecoderMemory {
    pub caches: Vec<StateCache>,
    decimals: DecimalDetector,
}

impl CaseDecoder {
    pub fn memory(&self) -> DecoderMemory {
        let blank = |column: &NodeColumn| StateCache::new(column.position, column.variable.states.len() + 1);
        DecoderMemory {
            caches: self.columns.iter().map(blank).collect(),
            decimals: self.decimals.clone().unwrap_or_default(),
        }
    }

    fn reads(&self, position: usize) -> bool {
        self.columns.iter().any(|column| column.position == position)
    }

    /// As [`RowBatch::look_up`], unless a row with nothing seen may have a footnote in its unread first cell.
    pub fn look_up(&self, batch: &dyn RowBatch, memory: &DecoderMemory) -> Option<(usize, Vec<u32>)> {
        let is_blank = |case: &[u32]| case.iter().all(|&state| state == UNOBSERVED);
        let found = batch.look_up(self.width, &memory.caches);
        found.filter(|(_, states)| self.reads(0) || !states.chunks(self.columns.len()).any(is_blank))
    }

    pub fn each<E>(
        &self,
        batch: &dyn RowBatch,
        memory: &mut DecoderMemory,
        visit: &mut impl FnMut(usize, Result<Case, Fault>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some((first_line, states)) = self.look_up(batch, memory) else {
            return self.parse(batch, memory, &mut |row, case| visit(row.line, case));
        };
        states
            .chunks(self.columns.len())
            .zip(first_line..)
            .try_for_each(|(states, line)| visit(line, Ok(Case { states, numbers: &[] })))
    }

    pub fn parse<E>(
        &self,
        batch: &dyn RowBatch,
        memory: &mut DecoderMemory,
        visit: &mut impl FnMut(&DataRow, Result<Case, Fault>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut rows, mut states) = (batch.rows(), vec![UNOBSERVED; self.columns.len()]);
        let has_gaussian = self.columns.iter().any(NodeColumn::is_gaussian);
        let mut numbers = vec![f64::NAN; if has_gaussian { states.len() } else { 0 }];
        let reads_first = self.reads(0);
        while let Some(row) = rows.read() {
            let only_spaces = self.width > 1 && row.width() == 1 && row.is_blank();
            if only_spaces {
                continue;
            }
            let decoded = self.decode(row, memory, &mut states, &mut numbers);
            if !((decoded.is_err() || !reads_first) && self.is_no_case(row)) {
                visit(row, decoded.map(|()| Case { states: &states, numbers: &numbers }))?;
            }
        }
        Ok(())
    }

    fn is_no_case(&self, row: &DataRow) -> bool {
        let first = row.text(0);
        let starts_with =
            |start: &str| first.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        let is_footnote = FOOTNOTES.into_iter().any(starts_with) && row.filled() == 1;
        self.width > 1
            && (is_footnote || self.header.as_ref().is_some_and(|header| row.texts().eq(header.texts())))
    }

    fn decode(
        &self,
        row: &DataRow,
        memory: &mut DecoderMemory,
        states: &mut [u32],
        numbers: &mut [f64],
    ) -> Result<(), Fault> {
        row.check_width(self.width)?;
        if let Some(total) =
            self.summaries.find(row).filter(|found| found.is_total && !self.reads(found.column))
        {
            return Err(total.fault);
        }
        for (at, (column, cache, state)) in izip!(&self.columns, &mut memory.caches, states).enumerate() {
            if column.is_gaussian() {
                numbers[at] = column.number(row, &mut memory.decimals)?;
            } else if column.takes_numbers
                && cell::category(row.raw(column.position), &column.states).is_err()
                && cell::is_number(row.text(column.position))
            {
                *state = column.state_holding(row, &mut memory.decimals)?;
            } else {
                let cell = row.cells.get(column.position).unwrap_or_default();
                *state = cache.state(cell, || column.state(row))?;
            }
        }
        Ok(())
    }
}

pub struct NodeColumn {
    pub position: usize,
    pub node: NodeId,
    pub variable: Variable,
    states: NameIndex,
    /// Whether a state may be given by its position, as in Netica's files.
    allows_state_index: bool,
    pub takes_numbers: bool,
}

impl NodeColumn {
    pub fn new(position: usize, node: NodeId, variable: &Variable, allows_state_index: bool) -> Self {
        let states = NameIndex::new(variable.states.iter()).unwrap_or_default();
        let takes_numbers = variable.states.is_empty() || variable.scale.levels != Levels::None;
        Self { position, node, variable: variable.clone(), states, allows_state_index, takes_numbers }
    }

    pub fn is_gaussian(&self) -> bool {
        self.variable.states.is_empty()
    }

    /// NaN for a gap.
    fn number(&self, row: &DataRow, decimals: &mut DecimalDetector) -> Result<f64, Fault> {
        match row.text(self.position) {
            text if cell::is_gap_among_numbers(text) => Ok(f64::NAN),
            text => decimals
                .read(self.position, text)
                .map_err(|cause| cell::fault(row.line, &self.variable.name, cause)),
        }
    }

    /// The state that holds the cell's number.
    fn state_holding(&self, row: &DataRow, decimals: &mut DecimalDetector) -> Result<u32, Fault> {
        let x = self.number(row, decimals)?;
        let state = self.variable.scale.levels.state_of(x).map_or_else(|| self.variable.state(&exact(x)), Ok);
        state.map(|state| state as u32).map_err(|cause| cell::fault(row.line, &self.variable.name, cause))
    }

    fn state(&self, row: &DataRow) -> Result<u32, Fault> {
        let state = cell::category(row.raw(self.position), &self.states)
            .or_else(|_| self.state_by_alias(row.text(self.position)))
            .map_err(|cause| cell::fault(row.line, &self.variable.name, cause))?;
        Ok(state.map_or(UNOBSERVED, |state| state as u32))
    }

    /// The one state that learning would have merged `text` with, as `good.` with `good`, or `1,0` with `1`.
    fn state_spelt_like(&self, text: &str) -> Option<usize> {
        // Among words, `1.10` is a code and not 1.1.
        let are_numbers = self.variable.states.iter().all(|state| cell::is_number(state));
        let spelling = |text: &str| match cell::number(text).filter(|_| are_numbers) {
            // Longer numbers may have lost digits.
            Some(CellNumber::Certain(x, _)) if x.abs() < 1e15 && !text.contains('/') => exact(x),
            _ => cell::plainly(&names::fold(text)),
        };
        let typed = spelling(text);
        self.variable.states.iter().positions(|state| spelling(state) == typed).exactly_one().ok()
    }

    /// The state or the gap that `text` stands for, when it is no state's name.
    fn state_by_alias(&self, text: &str) -> Result<Option<usize>, String> {
        if let Some(state) = self.variable.state_titles.find(text).or_else(|| self.state_spelt_like(text)) {
            return Ok(Some(state));
        }
        let states = &self.variable.states[..];
        let index = |digits: &str| {
            digits.parse().ok().filter(|&at: &usize| self.allows_state_index && at < states.len())
        };
        // pandas writes `1.0` once a column has a gap.
        let word = text.strip_suffix(".0").filter(|digit| ["0", "1"].contains(digit)).unwrap_or(text);
        let by_meaning = names::affirmative(states).zip(names::affirms(word));
        match (by_meaning.map(|(holds, affirms)| if affirms { holds } else { 1 - holds }), index(word)) {
            (Some(meant), Some(at)) if meant != at => Err(format!(
                "{} is ambiguous: it may mean {} or, as Netica numbers states, {}; write the state's name",
                quoted(text),
                quoted(&states[meant]),
                quoted(&states[at])
            )),
            (Some(meant), _) => Ok(Some(meant)),
            _ if cell::is_gap(text) => Ok(None),
            _ if cell::is_gap_among_numbers(text)
                && (self.takes_numbers || states.iter().all(|state| cell::is_number(state))) =>
            {
                Ok(None)
            }
            _ => match text.strip_prefix('#').and_then(index) {
                Some(at) => Ok(Some(at)),
                None if self.takes_numbers => Err(format!(
                    "{} is neither a finite number nor a state; the states are {}",
                    quoted(text),
                    listed(states)
                )),
                None => Err(format!("{} is not a state; the states are {}", quoted(text), listed(states))),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::io::table::chunks::{Chunk, ChunkReader};
    use crate::io::table::delimited::DelimitedBatch;
    use crate::testing::seeded;

    /// A few rows, in which something is odd about once in thirty times.
    fn untidy_chunk(rng: &mut StdRng, delimiter: char) -> Chunk {
        let usual = ["a", "b", "", "NA", " A ", "é", "fifteen letters"];
        let odd = ["a\0", "c", "\"a\"", "\"a\nb\"", "a\"", "fifteen letters ", "a\r", "\n", ",", "\t"];
        let mut text = String::new();
        for _ in 0..rng.random_range(1..6) {
            let width = if rng.random_ratio(1, 30) { rng.random_range(0..6) } else { 3 };
            let cell = |_| if rng.random_ratio(1, 30) { &odd[..] } else { &usual }.choose(rng).unwrap();
            text += &(0..width).map(cell).join(&delimiter.to_string());
            text += ["\n", "\r\n", "\r"].choose(rng).unwrap();
        }
        ChunkReader::new(text.as_bytes()).read().ok().flatten().unwrap_or(Chunk { text: Vec::new(), line: 1 })
    }

    #[test]
    fn the_fast_path_gives_what_the_csv_crate_gives() {
        let (mut rng, variable) = (seeded(1), Variable::new("Node", ["a", "b", "é", "fifteen letters"]));
        for (delimiter, positions) in [(b',', &[0, 1, 2][..]), (b'\t', &[0, 2]), (b',', &[1])] {
            let columns =
                positions.iter().map(|&position| NodeColumn::new(position, 0, &variable, false)).collect();
            let decoder = CaseDecoder { columns, width: 3, ..CaseDecoder::default() };
            let (mut memory, mut recognised) = (decoder.memory(), 0);
            for _ in 0..1500 {
                let chunk = untidy_chunk(&mut rng, delimiter.into());
                let text = String::from_utf8_lossy(&chunk.text).into_owned();
                let (batch, mut rows) = (DelimitedBatch::new(chunk, delimiter), Vec::new());
                let mut keep = |line, case: Result<Case, Fault>| {
                    rows.push((line, case.map(|case| case.states.to_vec())));
                    Ok::<_, ()>(())
                };
                recognised += usize::from(batch.look_up(3, &memory.caches).is_some());
                decoder.each(&batch, &mut memory, &mut keep).unwrap();
                decoder.parse(&batch, &mut decoder.memory(), &mut |row, case| keep(row.line, case)).unwrap();
                let (remembered, parsed) = rows.split_at(rows.len() / 2);
                assert_eq!(remembered, parsed, "{text:?}");
            }
            assert!(recognised > 500, "{recognised}");
        }
    }
}
