//! Where a table comes from: a file, standard input or a paste.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pipe::{Pipe, read_ready};
use super::rows::{RowSource, TableHints};
use super::{delimited, workbook};
use crate::io::decode::{self, DetectedEncoding, SAMPLE_BYTES, encoding_note, text_stream};
use crate::io::{Fault, FileError, ReadOptions};
use crate::progress::Progress;
use crate::text::number::DecimalMark;

/// A table that can be opened, with the options to read it by. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct DataSource {
    location: DataLocation,
    pub options: ReadOptions,
    is_live: bool,
}

#[derive(Clone, Debug)]
enum DataLocation {
    File(PathBuf),
    Stdin,
    Paste(Arc<[u8]>),
}

impl DataSource {
    /// A file, gzipped or not, or standard input for `-`.
    pub fn file(path: impl AsRef<Path>, options: ReadOptions) -> Self {
        let path = path.as_ref();
        let location =
            if path == Path::new("-") { DataLocation::Stdin } else { DataLocation::File(path.into()) };
        Self { location, options, is_live: false }
    }

    /// Whether the ending of a file's name is one that only tables have.
    pub fn has_table_name(path: &Path) -> bool {
        has_ending(path, &[".csv", ".tsv", ".tab", ".cas", ".xlsx", ".xlsm", ".xls"])
    }

    /// Whether the ending of a file's name would suit a table as well as a network.
    pub fn has_vague_name(path: &Path) -> bool {
        has_ending(path, &[".txt", ".dat"])
    }

    /// Whether a file holds a table and not a network. Where its name does not tell, it must open on a row of cells,
    /// as no format of networks does.
    pub fn is_table(path: &Path) -> bool {
        let first_line = || {
            let text = text_stream(decode::open(path).ok()?, None, DetectedEncoding::default()).ok()?;
            BufReader::new(text.take(SAMPLE_BYTES as u64)).lines().next()?.ok()
        };
        let is_row = |line: String| {
            line.trim().contains([',', ';', '\t'])
                && !line.contains([':', '{'])
                && !line.trim().starts_with(['#', '/', '%', '<'])
        };
        Self::has_table_name(path)
            || (Self::has_vague_name(path) && path.is_file() && first_line().is_some_and(is_row))
    }

    pub fn pasted(text: &str, options: ReadOptions) -> Self {
        Self { location: DataLocation::Paste(text.as_bytes().into()), options, is_live: false }
    }

    pub fn with_decimal(mut self, mark: DecimalMark) -> Self {
        self.options.decimal = Some(mark);
        self
    }

    /// If `is_live`, the rows of a slow pipe are handed on as they come, though fewer then show the table's layout.
    pub fn live(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    pub fn is_paste(&self) -> bool {
        matches!(self.location, DataLocation::Paste(_))
    }

    /// A short name for a title: a file's is without its folder.
    pub fn label(&self) -> String {
        match &self.location {
            DataLocation::File(path) => path.file_name().unwrap_or(path.as_os_str()).display().to_string(),
            DataLocation::Stdin => "standard input".into(),
            DataLocation::Paste(_) => "pasted data".into(),
        }
    }

    /// Reads as far as the header. The content tells the format.
    pub(super) fn open<'a>(
        &self,
        hints: TableHints,
        progress: &'a Progress,
    ) -> Result<(TableName, RowSource<'a>), FileError> {
        let file = match &self.location {
            DataLocation::File(path) => path.display().to_string(),
            DataLocation::Stdin => self.label(),
            DataLocation::Paste(_) => "the pasted text".into(),
        };
        let name = TableName { file, encoding: DetectedEncoding::default() };
        let rows = self.rows(hints, name.encoding.clone(), progress).map_err(|fault| fault.in_file(&name))?;
        Ok((name, rows))
    }

    /// `None` unless it is live, and no regular file.
    fn pipe(&self) -> Result<Option<Pipe>, Fault> {
        Ok(match &self.location {
            DataLocation::Stdin if self.is_live => Some(Pipe::new(io::stdin())),
            DataLocation::File(path) if self.is_live && !path.is_file() => {
                Some(Pipe::new(decode::open(path)?))
            }
            _ => None,
        })
    }

    fn rows<'a>(
        &self,
        hints: TableHints,
        encoding: DetectedEncoding,
        progress: &'a Progress,
    ) -> Result<RowSource<'a>, Fault> {
        let pipe = self.pipe()?;
        let mut bytes: Box<dyn Read + Send> = match (&pipe, &self.location) {
            (Some(pipe), _) => Box::new(pipe.clone()),
            (_, DataLocation::File(path)) => {
                let file = decode::open(path)?;
                progress.begin(file.metadata().map_err(Fault::whole)?.len());
                Box::new(ProgressReader(file, progress))
            }
            (_, DataLocation::Stdin) => Box::new(io::stdin()),
            (_, DataLocation::Paste(text)) => {
                return delimited::open(
                    Box::new(Cursor::new(text.clone())),
                    None,
                    hints,
                    self.options.decimal,
                );
            }
        };
        // The encoding is judged from the first read of the text, so that much is read here, or what a pipe has ready.
        let mut start = Vec::new();
        read_ready(&mut bytes, pipe.as_ref(), SAMPLE_BYTES, &mut start).map_err(Fault::whole)?;
        let is_workbook = start.starts_with(workbook::MAGIC);
        let bytes = Cursor::new(start).chain(bytes);
        if is_workbook {
            return workbook::open(bytes, hints, self.options, progress);
        }
        let text = text_stream(bytes, self.options.encoding, encoding).map_err(Fault::whole)?;
        delimited::open(text, pipe, hints, self.options.decimal)
    }
}

/// It looks past `.gz`.
fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

/// What messages call a table. It includes the encoding, if that could have garbled a name.
#[derive(Clone, Debug)]
pub struct TableName {
    file: String,
    encoding: DetectedEncoding,
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.encoding.get().and_then(|encoding| encoding_note(encoding)) {
            Some(note) => write!(f, "{} ({note})", self.file),
            None => f.write_str(&self.file),
        }
    }
}

/// Counts the bytes of the file itself, since its length once unzipped is not known.
struct ProgressReader<'a, R>(R, &'a Progress);

impl<R: Read> Read for ProgressReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}
