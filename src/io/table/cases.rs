//! A table of cases: a column for each of some nodes, and in each cell a state, a number or a gap. Any other column holds the
//! weight of its row, or is not read.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;

use super::case_decoder::{Case, CaseDecoder, DecoderMemory, NodeColumn};
use super::cell::{self, DecimalDetector, unguarded};
use super::netica::{ID_COLUMN, WEIGHT_COLUMN};
use super::reader::{RowReader, check_unique, find_column};
use super::rows::{DataRow, TableHints};
use super::source::{DataSource, TableName};
use super::summaries::Summaries;
use crate::io::{Fault, FileError};
use crate::model::{NodeId, Variable};
use crate::progress::Progress;
use crate::text::names::{self, NameIndex, listed, quoted};

/// The most times that one row may count. Sums of such weights stay far from overflow.
pub(super) const MAX_WEIGHT: f64 = 1e15;
const TIME_COLUMNS: [&str; 13] = [
    "step",
    "t",
    "time",
    "timestamp",
    "date",
    "datetime",
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "year",
];

#[derive(Clone, Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    File(#[from] FileError),
    /// To pass over these columns would change the answer, if they are misspelt. They must be renamed or ignored.
    #[error("{error}")]
    NearMiss { error: FileError, columns: Vec<String> },
}

/// A row of blank cells is a case with nothing observed; a line with nothing on it is no case.
pub struct Cases<'a> {
    pub(super) reader: RowReader<'a>,
    pub(super) decoder: CaseDecoder,
    memory: DecoderMemory,
    pub(super) weight: Option<usize>,
    /// The column called `step`, if it is no node's and is not ignored.
    pub(super) step: Option<usize>,
    unmatched: Vec<usize>,
    /// The columns that are not read for a state.
    others: Vec<usize>,
}

impl<'a> Cases<'a> {
    /// Opens a table, and matches its columns to `variables` by name or title.
    pub fn open(
        source: &DataSource,
        variables: &[&Variable],
        choices: &ColumnChoices,
        progress: &'a Progress,
    ) -> Result<Self, OpenError> {
        Self::open_passing(source, variables, choices, &[], progress)
    }

    /// As [`Self::open`], for a `SeriesReader`. A column may number or date the steps.
    pub fn open_series(
        source: &DataSource,
        variables: &[&Variable],
        choices: &ColumnChoices,
        progress: &'a Progress,
    ) -> Result<Self, OpenError> {
        let mut cases = Self::open_passing(source, variables, choices, &TIME_COLUMNS, progress)?;
        // A second header may or may not start another series.
        cases.decoder.header = None;
        Ok(Self { others: Vec::new(), ..cases })
    }

    /// Columns with the `usual` names need no explanation.
    fn open_passing(
        source: &DataSource,
        variables: &[&Variable],
        choices: &ColumnChoices,
        usual: &[&str],
        progress: &'a Progress,
    ) -> Result<Self, OpenError> {
        let names = NameIndex::new(variables.iter().map(|variable| &variable.name)).unwrap_or_default();
        // A title that nodes share names none of them.
        let uses = variables.iter().counts_by(|variable| variable.label());
        let titled = variables.iter().positions(|variable| uses[variable.label()] == 1).collect_vec();
        let titles = NameIndex::new(titled.iter().map(|&node| variables[node].label())).unwrap_or_default();
        let find = |text: &str| names.get(text).or_else(|| Some(titled[titles.get(text)?]));
        let hints =
            TableHints { is_name: &|text| find(text).is_some(), is_value: &|_| false, holds_cases: true };
        let reader = RowReader::with_hints(source, hints, progress)?;
        let (header, headings) = (reader.source.head.header.clone().unwrap_or_default(), reader.columns());
        let in_header = |cause: String| Fault::at(header.line, cause).in_file(reader.name());

        let nodes = (0..headings.len()).map(|at| cell::refers_to(header.raw(at), find)).collect_vec();
        let mut roles = ColumnRoles::new(headings, &nodes, variables, choices).map_err(in_header)?;
        let step = roles.unmatched.iter().copied().find(|&at| letters(&headings[at]) == letters("step"));
        roles.unmatched.retain(|&at| {
            names::find(usual, headings[at].split(['(', '[']).next().unwrap_or_default()).is_none()
        });
        let near_misses = roles.near_misses(headings, &nodes, variables);
        if !near_misses.is_empty() {
            let describe = |&(at, node): &(usize, NodeId)| {
                format!("{} is nearly {}", quoted(&headings[at]), quoted(&variables[node].name))
            };
            let cause =
                format!("a column is not quite a node's name: {}", listed(near_misses.iter().map(describe)));
            let columns = near_misses.iter().map(|&(at, _)| headings[at].clone()).collect();
            return Err(OpenError::NearMiss { error: in_header(cause), columns });
        }

        let ColumnRoles { read, weight, unmatched } = roles;
        // A separator at the end of each line makes a column of nothing.
        let is_other = |&at: &usize| {
            read.binary_search_by_key(&at, |&(at, _)| at).is_err()
                && !(headings[at].is_empty()
                    && reader.source.head.sample.iter().all(|row| row.text(at).is_empty()))
        };
        let others = (0..headings.len()).filter(is_other).collect();
        let column = |&(at, node): &(usize, NodeId)| {
            NodeColumn::new(at, node, variables[node], reader.source.allows_state_index)
        };
        let columns = read.iter().map(column).collect_vec();
        let numeric =
            columns.iter().filter(|column| column.takes_numbers).map(|column| column.position).collect_vec();
        let decimals = (!numeric.is_empty()).then(|| reader.decimal_detector(&numeric));
        let has_numbers = decimals.is_some() || weight.is_some();
        let summaries =
            if has_numbers { Summaries::new(&reader.source.head.sample) } else { Summaries::default() };
        let decoder =
            CaseDecoder { columns, width: headings.len(), header: Some(header), summaries, decimals };
        Ok(Self { reader, memory: decoder.memory(), decoder, weight, step, unmatched, others })
    }

    /// Has each case give the number in a column that is no node's. Tells where in the case that is.
    pub(super) fn read_numbers(&mut self, position: usize) -> usize {
        let (variable, columns) =
            (Variable::new(&self.reader.columns()[position], [""; 0]), &mut self.decoder.columns);
        columns.push(NodeColumn::new(position, NodeId::MAX, &variable, false));
        let numeric = columns.iter().filter(|column| column.takes_numbers).map(|column| column.position);
        self.decoder.decimals = Some(self.reader.decimal_detector(&numeric.collect_vec()));
        self.memory = self.decoder.memory();
        self.decoder.columns.len() - 1
    }

    /// What messages call the table.
    pub fn name(&self) -> &TableName {
        self.reader.name()
    }

    /// Says which sheet or which header was taken, if it could have been another.
    pub fn note(&self) -> Option<String> {
        self.reader.header_note()
    }

    /// The nodes that have a column, in the order of the columns.
    pub fn nodes(&self) -> Vec<NodeId> {
        self.decoder.columns.iter().map(|column| column.node).collect()
    }

    /// The columns that name no node, and that the user did not account for.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        self.unmatched.iter().map(|&at| &*self.reader.columns()[at])
    }

    /// Every column that is not read for a state.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        self.others.iter().map(|&at| &*self.reader.columns()[at])
    }

    /// The column that says how many times each row counts.
    pub fn weight(&self) -> Option<&str> {
        self.weight.map(|at| &*self.reader.columns()[at])
    }

    /// Visits each row with its line, and its case or what is wrong with it.
    pub fn each<E: From<FileError>>(
        mut self,
        mut visit: impl FnMut(usize, Result<Case, Fault>) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some(batch) = self.reader.read_batch()? {
            self.decoder.each(&*batch, &mut self.memory, &mut visit)?;
        }
        Ok(())
    }

    /// As [`Self::each`] for the rows that are ready, and gives each one's cells in [`Self::others`] too. Gives the line
    /// that comes next, or `None` at the end.
    pub fn next_rows<E: From<FileError>>(
        &mut self,
        mut visit: impl FnMut(usize, Result<Case, Fault>, &[&str]) -> Result<(), E>,
    ) -> Result<Option<usize>, E> {
        let Some(batch) = self.reader.read_batch()? else { return Ok(None) };
        if self.others.is_empty() {
            self.decoder.each(&*batch, &mut self.memory, &mut |line, case| visit(line, case, &[]))?;
        } else if let Some((first_line, states)) = self.decoder.look_up(&*batch, &self.memory) {
            let mut cells = batch.bare_cells(self.decoder.width, &self.others);
            cells.iter_mut().for_each(|text| *text = unguarded(cell::tidy(text)));
            let rows = states.chunks(self.decoder.columns.len()).zip(cells.chunks(self.others.len()));
            for ((states, cells), line) in rows.zip(first_line..) {
                visit(line, Ok(Case { states, numbers: &[] }), cells)?;
            }
        } else {
            self.decoder.parse(&*batch, &mut self.memory, &mut |row, case| {
                visit(row.line, case, &self.others.iter().map(|&at| unguarded(row.text(at))).collect_vec())
            })?;
        }
        Ok(Some(batch.end_line()))
    }

    /// Gives `take` each case with its line and its weight. The error is that of the first bad row.
    pub fn each_weighted(
        mut self,
        mut take: impl FnMut(usize, Case, f64) -> Result<(), String>,
    ) -> Result<(), FileError> {
        let name = self.reader.name().clone();
        let mut visit = |line, case: Result<Case, Fault>, weight: Result<f64, Fault>| {
            let taken =
                case.and_then(|case| take(line, case, weight?).map_err(|cause| Fault::at(line, cause)));
            taken.map_err(|fault| fault.in_file(&name))
        };
        let Some(column) = self.weight else { return self.each(|line, case| visit(line, case, Ok(1.0))) };
        let (heading, mut detector) =
            (self.reader.columns()[column].clone(), self.reader.decimal_detector(&[column]));
        while let Some(batch) = self.reader.read_batch()? {
            self.decoder.parse(&*batch, &mut self.memory, &mut |row, case| {
                visit(row.line, case, weight_of(row, column, &heading, &mut detector))
            })?;
        }
        Ok(())
    }

    /// Shares the cases and their weights among `workers`, which run in parallel. The error is that of the
    /// first bad row.
    pub fn par_each<W: Send>(
        self,
        workers: &mut [W],
        take: impl Fn(&mut W, Case, f64) -> Result<(), String> + Sync,
    ) -> Result<(), FileError> {
        // One worker takes all weighted rows, so that their sums round the same way on every run.
        if let (Some(_), Some(worker)) = (self.weight, workers.first_mut()) {
            return self.each_weighted(|_, case, weight| take(worker, case, weight));
        }
        // What a number means may depend on the rows before it.
        let count = if self.decoder.decimals.is_some() { 1 } else { workers.len() };
        // A worker that meets a fault takes the reader away, and the other workers finish the batches that they hold.
        let (name, reader) = (self.reader.name().clone(), Mutex::new(Some(self.reader)));
        let lock = || reader.lock().unwrap_or_else(PoisonError::into_inner);
        let next_batch =
            || lock().as_mut().map_or(Ok(None), RowReader::read_batch).map_err(|error| error.fault);
        let work = |worker: &mut W| {
            let mut memory = self.decoder.memory();
            let mut visit = |line, case: Result<Case, Fault>| {
                take(worker, case?, 1.0).map_err(|cause| Fault::at(line, cause))
            };
            let mut batches = std::iter::from_fn(|| next_batch().transpose());
            let fault =
                batches.try_for_each(|batch| self.decoder.each(&*batch?, &mut memory, &mut visit)).err();
            fault.inspect(|_| *lock() = None)
        };
        let first = workers
            .par_iter_mut()
            .take(count)
            .filter_map(work)
            .min_by_key(|fault| fault.line.unwrap_or(usize::MAX));
        first.map_or(Ok(()), |fault| Err(fault.in_file(name)))
    }
}

/// How many times `row` counts.
pub(super) fn weight_of(
    row: &DataRow,
    column: usize,
    heading: &str,
    decimals: &mut DecimalDetector,
) -> Result<f64, Fault> {
    let weight = match row.text(column) {
        "" if row.is_blank() => Ok(1.0),
        "" => Err("the row has no weight".into()),
        text => decimals.read(column, text).and_then(|weight| match weight {
            0.0..=MAX_WEIGHT => Ok(weight),
            _ => Err(format!("{} is not a weight, which is from 0 to {MAX_WEIGHT:e}", quoted(text))),
        }),
    };
    weight.map_err(|cause| cell::fault(row.line, heading, cause))
}

/// What the user says of the columns.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    /// Columns to leave unread, whatever they are called. Each is one name, or several between commas.
    pub ignored: Vec<String>,
    /// Nodes whose columns hold the answer, and so are no evidence.
    pub withheld: Vec<NodeId>,
    /// The column that says how many times each row counts, in place of `NumCases`.
    pub weight: Option<String>,
}

impl ColumnChoices {
    pub(super) fn ignored_among<'a>(&self, columns: &'a [String]) -> Result<Vec<&'a String>, String> {
        let find = |name: &str| {
            find_column(columns, name).map(|at| &columns[at]).map_err(|unknown| unknown.to_string())
        };
        self.ignored.iter().map(|names| names::one_or_several(names, find)).flatten_ok().collect()
    }
}

struct ColumnRoles {
    /// The columns to read, each with its node.
    read: Vec<(usize, NodeId)>,
    weight: Option<usize>,
    /// The columns that name no node, and that nothing accounts for.
    unmatched: Vec<usize>,
}

impl ColumnRoles {
    /// `nodes` has the node that each of `columns` names, if it names one.
    fn new(
        columns: &[String],
        nodes: &[Option<NodeId>],
        variables: &[&Variable],
        choices: &ColumnChoices,
    ) -> Result<Self, String> {
        if nodes.iter().all(Option::is_none) {
            return Err(format!(
                "no column is named after a node: the columns are {}, and the nodes are {}",
                listed(columns.iter().filter(|name| !name.is_empty())),
                listed(variables.iter().map(|variable| &variable.name))
            ));
        }
        let find = |name: &str| find_column(columns, name).map_err(|unknown| unknown.to_string());
        let ignored = choices.ignored_among(columns)?;
        let used = (0..columns.len()).filter(|&at| !ignored.contains(&&columns[at])).collect_vec();
        let mut read = used.iter().filter_map(|&at| Some((at, nodes[at]?))).collect_vec();
        if let Some(&(_, again)) = read.iter().duplicates_by(|(_, node)| node).next() {
            return Err(format!("two columns stand for the node {}", quoted(&variables[again].name)));
        }
        read.retain(|(_, node)| !choices.withheld.contains(node));

        let is_called = |at: usize, name: &str| letters(&columns[at]) == letters(name);
        let mut unmatched =
            used.into_iter().filter(|&at| nodes[at].is_none() && !columns[at].is_empty()).collect_vec();
        let weight = match &choices.weight {
            Some(name) => Some(find(name)?),
            None => unmatched.iter().copied().find(|&at| is_called(at, WEIGHT_COLUMN)),
        };
        if let Some(at) = weight {
            if read.iter().any(|&(column, _)| column == at) {
                let name = quoted(&columns[at]);
                return Err(format!("the column {name} is a node's, so it cannot be the weight"));
            }
            check_unique(columns, at)?;
        }
        unmatched.retain(|&at| Some(at) != weight && !is_called(at, ID_COLUMN));
        Ok(Self { read, weight, unmatched })
    }

    /// The unmatched columns whose names are nearly that of a node with no column, each with that node.
    fn near_misses(
        &self,
        columns: &[String],
        nodes: &[Option<NodeId>],
        variables: &[&Variable],
    ) -> Vec<(usize, NodeId)> {
        let mut has_column = vec![false; variables.len()];
        for &node in nodes.iter().flatten() {
            has_column[node] = true;
        }
        let names_of = |node: NodeId| {
            let variable = variables[node];
            [&variable.name].into_iter().chain(&variable.title).map(move |name| (node, letters(name)))
        };
        let absent = has_column.iter().positions(|has| !has).flat_map(names_of).collect_vec();
        let meant = |&at: &usize| {
            // A unit or a remark may follow the name, as in `Rain (yes/no)`.
            let (whole, start) = (letters(&columns[at]), letters(columns[at].split(['(', '[']).next()?));
            let distance = |name| {
                edit_distance(&whole, name)
                    .or_else(|| (start != whole).then(|| edit_distance(&start, name))?)
            };
            let near = absent.iter().filter_map(|(node, name)| Some((distance(name)?, *node)));
            Some((at, near.min()?.1))
        };
        self.unmatched.iter().filter_map(meant).collect()
    }
}

/// A name without its case, spaces and punctuation.
fn letters(name: &str) -> Vec<char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The edit distance between two names, if it is small enough for one to be meant for the other. The
/// measure behind "did you mean" is too generous here, where a match stops the command.
fn edit_distance(a: &[char], b: &[char]) -> Option<usize> {
    let allowed = match a.len().max(b.len()) {
        0 => return None,
        1..=2 | 81.. => 0,
        3..=6 => 1,
        _ => 2,
    };
    if a == b || allowed == 0 || a.len().abs_diff(b.len()) > allowed {
        return (a == b).then_some(0);
    }
    Some(strsim::osa_distance(&String::from_iter(a), &String::from_iter(b))).filter(|&edits| edits <= allowed)
}
