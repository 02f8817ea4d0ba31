//! Tables of data as spreadsheets save them, and the CSV that we write.
//!
//! A [`DataSource`] opens as a `rows::RowSource`, which hides the format. [`RowReader`] reads numbers and categories
//! from that, [`Cases`] reads the states of nodes, and [`Columns`] holds a whole table that has no network yet. A new
//! format is a file like `workbook.rs` that makes a `RowSource`, and a line in `DataSource::open`.

mod case_decoder;
mod cases;
mod cell;
mod chunks;
mod column;
mod columns;
mod delimited;
mod header;
mod netica;
mod pipe;
mod reader;
mod rows;
mod series;
mod several_series;
mod source;
mod state_cache;
mod summaries;
mod workbook;
mod write;

pub use case_decoder::{observed, readings};
pub use cases::{Cases, ColumnChoices, OpenError};
pub use cell::unguarded;
pub use column::{Column, FEW_VALUES, GAP, MAX_STATES, Values};
pub use columns::Columns;
pub use delimited::pasted_cells;
pub use header::TOSSES;
pub use reader::{RowCount, RowReader, TableContent};
pub use series::SeriesReader;
pub use several_series::read_series;
pub use source::DataSource;
pub use write::{CaseWriter, field};

#[cfg(test)]
mod tests;
