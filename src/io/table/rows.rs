//! The interface between a table's format and what reads the table: a head, and then batches of rows.

use csv::ByteRecord;

use super::cell;
use super::state_cache::StateCache;
use crate::io::Fault;
use crate::text::number::DecimalMark;

/// The longest row of a table, and about as far as a reader looks ahead.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// How many rows are sampled to find the header, titles included.
pub const SAMPLE_ROWS: usize = 100;

/// What the reader of a table knows beforehand, which helps to find its header.
#[derive(Clone, Copy)]
pub struct TableHints<'a> {
    /// Whether a text is the name of a column that is wanted.
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// Whether a text is data rather than a heading.
    pub is_value: &'a dyn Fn(&str) -> bool,
    /// Whether it is a table of cases, and so may be Netica's.
    pub holds_cases: bool,
}

/// An open table, in whatever format.
pub struct RowSource<'a> {
    pub head: TableHead,
    /// Every row below the header, with those of the head's sample. The first batch is also the sample for the
    /// decimal mark.
    pub batches: Box<dyn Iterator<Item = Result<Box<dyn RowBatch>, Fault>> + Send + 'a>,
    /// The decimal mark, if the user named it or the format fixes it.
    pub decimal: Option<DecimalMark>,
    /// Whether the point of `1.234` may well mark thousands, as it does in most tables with semicolons.
    pub may_group_with_points: bool,
    /// Whether a state may be given by its position, as in Netica's files.
    pub allows_state_index: bool,
}

/// The top of a table, as `header::find` divides it.
pub struct TableHead {
    pub header: Option<DataRow>,
    /// The first rows of data that are not blank.
    pub sample: Vec<DataRow>,
    pub width: usize,
    /// Says which sheet was read, or which line was taken for the header, if it could have been another.
    pub note: Option<String>,
}

/// Consecutive rows. Batches keep memory constant, and several threads can read one each.
pub trait RowBatch: Send {
    fn rows(&self) -> Box<dyn RowCursor + '_>;

    /// The memory that it holds.
    fn bytes(&self) -> usize;

    /// The line after its last, even if that is empty.
    fn end_line(&self) -> usize;

    /// Refuses rows that the format cannot divide into `width` columns for certain.
    fn check(&self, _width: usize) -> Result<(), Fault> {
        Ok(())
    }

    /// The fast path for cases: the first line's number and the states of every line, if `caches` know every cell.
    fn look_up(&self, _width: usize, _caches: &[StateCache]) -> Option<(usize, Vec<u32>)> {
        None
    }

    /// The cells in `columns` as written, line after line, of a batch that [`Self::look_up`] has read.
    fn bare_cells(&self, _width: usize, _columns: &[usize]) -> Vec<&str> {
        Vec::new()
    }
}

/// Lends the rows of a batch one at a time, so that reading allocates nothing for each.
pub trait RowCursor {
    /// The next line that is not empty.
    fn read(&mut self) -> Option<&DataRow>;
}

/// The cells of a row, as UTF-8. A format with typed cells spells each number exactly, with a decimal point.
#[derive(Clone, Debug, Default)]
pub struct DataRow {
    pub cells: ByteRecord,
    /// Counted from 1.
    pub line: usize,
}

impl DataRow {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell as it was written. A row that ends early is blank from there on.
    pub fn raw(&self, column: usize) -> &str {
        self.cells.get(column).and_then(|cell| str::from_utf8(cell).ok()).unwrap_or_default()
    }

    pub fn text(&self, column: usize) -> &str {
        cell::tidy(self.raw(column))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.text(column))
    }

    pub fn filled(&self) -> usize {
        self.texts().filter(|text| !text.is_empty()).count()
    }

    pub fn is_blank(&self) -> bool {
        self.texts().all(str::is_empty)
    }

    /// A cell beyond the last column means that the cells before it may have slipped.
    pub fn check_width(&self, width: usize) -> Result<(), Fault> {
        if (width..self.width()).all(|column| self.text(column).is_empty()) {
            return Ok(());
        }
        let cause = format!(
            "the row has {} cells but the table has {width} columns; a cell that holds the separator, \
             such as a number with a decimal comma, needs quotes round it",
            self.width()
        );
        Err(Fault::at(self.line, cause))
    }
}
