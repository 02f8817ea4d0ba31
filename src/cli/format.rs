//! `--format`: all that a command prints, gathered into one document.

use std::io::{self, Write};
use std::sync::Mutex;

use itertools::Itertools;

use crate::io::table::unguarded;
use crate::report::{Align, Report, Table, csv, latex, markdown};
use crate::text::number::{bytes, significant};

/// The most CSV that is set as the table of a document.
const MOST_ROW_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DocumentFormat {
    Text,
    Markdown,
    Latex,
    Csv,
}

pub struct Document {
    render: fn(&Report) -> String,
    report: Mutex<Report>,
}

impl Document {
    /// Text is printed as it comes, so it has none.
    pub fn new(format: DocumentFormat) -> Option<Self> {
        let render = match format {
            DocumentFormat::Text => return None,
            DocumentFormat::Markdown => markdown,
            DocumentFormat::Latex => latex,
            DocumentFormat::Csv => csv,
        };
        Some(Self { render, report: Mutex::default() })
    }

    pub fn add(&self, report: Report) {
        self.report.lock().expect("adding does not panic").append(report);
    }

    /// `None` if nothing was added.
    pub fn text(&self) -> Option<String> {
        let report = self.report.lock().expect("adding does not panic");
        (!report.is_empty()).then(|| (self.render)(&report))
    }

    /// Takes CSV, and adds it as a table when it is dropped. The columns that are `computed` are rounded to `digits`.
    pub fn rows(&self, computed: Vec<bool>, digits: usize) -> impl Write {
        HeldRows { document: self, csv: Vec::new(), computed, digits }
    }
}

struct HeldRows<'a> {
    document: &'a Document,
    csv: Vec<u8>,
    computed: Vec<bool>,
    digits: usize,
}

impl Write for HeldRows<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if self.csv.len() + text.len() > MOST_ROW_BYTES {
            self.csv.clear();
            let limit = bytes(MOST_ROW_BYTES as f64);
            return Err(io::Error::other(format!(
                "the rows pass a document's limit of {limit}; leave out --format"
            )));
        }
        self.csv.write(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for HeldRows<'_> {
    fn drop(&mut self) {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&*self.csv);
        let records = reader.into_records().flatten().collect_vec();
        let Some((header, rows)) = records.split_first() else { return };
        let is_computed = |at: usize| self.computed.get(at) == Some(&true);
        let is_used = |&at: &usize| rows.is_empty() || rows.iter().any(|row| !row[at].is_empty());
        let columns = (0..header.len()).filter(is_used).collect_vec();
        let align = |at| if is_computed(at) { Align::Right } else { Align::Left };
        let mut table = Table::new(columns.iter().map(|&at| (unguarded(&header[at]), align(at))));
        for row in rows {
            table.row(columns.iter().map(|&at| match row[at].parse() {
                Ok(number) if is_computed(at) => significant(number, self.digits),
                _ => unguarded(&row[at]).into(),
            }));
        }
        self.document.add(std::mem::take(Report::default().table(table)));
    }
}
