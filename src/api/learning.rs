//! Learning a whole network from a table.

use std::path::Path;

use itertools::Itertools;

use super::error::Error;
use super::model::DEFAULT_MEMORY_LIMIT;
use crate::io::ReadOptions;
use crate::io::table::{ColumnChoices, DataSource};
use crate::learn::{Dataset, Request, StructureError, Treatment, learn_network};
use crate::model::Model;
use crate::progress::Progress;
use crate::text::names::quoted;

/// The choices for [`Model::learn`]. By default every usable column is a node, and any edge may be found.
#[derive(Clone, Debug, Default)]
pub struct LearnOptions {
    choices: ColumnChoices,
    numbers: Option<Treatment>,
    required: Vec<[String; 2]>,
    forbidden: Vec<[String; 2]>,
}

impl LearnOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps an edge from the column `parent` to the column `child`.
    pub fn require(mut self, parent: &str, child: &str) -> Self {
        self.required.push([parent.into(), child.into()]);
        self
    }

    /// Allows no edge from the column `parent` to the column `child`.
    pub fn forbid(mut self, parent: &str, child: &str) -> Self {
        self.forbidden.push([parent.into(), child.into()]);
        self
    }

    /// Leaves a column out.
    pub fn ignore(mut self, column: &str) -> Self {
        self.choices.ignored.push(column.into());
        self
    }

    /// Counts each row as many times as this column says.
    pub fn weight(mut self, column: &str) -> Self {
        self.choices.weight = Some(column.into());
        self
    }

    /// Cuts each column of numbers into this many intervals.
    pub fn bins(self, bins: usize) -> Self {
        Self { numbers: Some(Treatment::Bins(bins)), ..self }
    }

    /// Keeps each column of numbers as a Gaussian node.
    pub fn gaussian(self) -> Self {
        Self { numbers: Some(Treatment::Gaussian), ..self }
    }
}

impl Model {
    /// Makes a node of each column in `table`, a CSV file or a workbook, finds the graph of highest BIC, and fits its
    /// tables as [`Model::fit`] does with a prior of 1. [`Model::warnings`] names the columns that were left out.
    ///
    /// # Errors
    /// [`Error::File`] if the table cannot be read or learned from; [`Error::Invalid`] if `options` name an unknown
    /// column, or edges that no graph can have.
    pub fn learn(table: impl AsRef<Path>, options: &LearnOptions) -> Result<Self, Error> {
        let (source, progress) = (DataSource::file(table, ReadOptions::default()), &Progress::default());
        let mut data = Dataset::read(&source, &options.choices, progress).map_err(Error::of_file)?;
        for (column, treatment) in data.binned().into_iter().cartesian_product(options.numbers) {
            data.treat(column, treatment).map_err(Error::invalid)?;
        }
        let column = |name: &str| data.find(name).map_err(Error::invalid);
        let edge = |[parent, child]: &[String; 2]| Ok::<_, Error>((column(parent)?, column(child)?));
        let request = Request {
            required: options.required.iter().map(edge).try_collect()?,
            forbidden: options.forbidden.iter().map(edge).try_collect()?,
            ..Request::default()
        };
        let learned = match learn_network(&data, &request, DEFAULT_MEMORY_LIMIT, progress, &mut |_, _| {}) {
            Err(StructureError::Data(error)) => return Err(Error::of_file(error)),
            learned => learned.map_err(Error::invalid)?,
        };
        let left_out =
            data.left_out().map(|(name, reason)| format!("left out {}, which {reason}", quoted(name)));
        let warnings =
            left_out.chain(data.notes.clone()).chain(learned.tables.warnings(&learned.model)).collect();
        Ok(Self { warnings, ..learned.model })
    }
}
