//! A stream of text cut into chunks of whole rows, so that memory stays constant and chunks can be parsed in parallel.

use std::io::Read;

use csv::ReaderBuilder;

use super::cell::DELIMITERS;
use super::pipe::{Pipe, read_ready};
use super::rows::{DataRow, MAX_ROW_BYTES, RowCursor};
use crate::io::Fault;
use crate::text::number::bytes;

const CHUNK_BYTES: usize = 128 << 10;

#[derive(Debug)]
pub struct Chunk {
    pub text: Vec<u8>,
    /// The line on which it starts.
    pub line: usize,
}

impl Chunk {
    pub fn rows(&self, delimiter: u8) -> ChunkRows<'_> {
        let mut builder = ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(&*self.text);
        ChunkRows { chunk: self, reader, row: DataRow::default() }
    }
}

pub fn line_ends(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

pub struct ChunkRows<'a> {
    chunk: &'a Chunk,
    reader: csv::Reader<&'a [u8]>,
    row: DataRow,
}

impl RowCursor for ChunkRows<'_> {
    fn read(&mut self) -> Option<&DataRow> {
        let (offset, line) = (self.reader.position().byte() as usize, self.reader.position().line() as usize);
        // Reading bytes from memory into rows of any length has no way to fail.
        self.reader.read_byte_record(&mut self.row.cells).ok().filter(|&found| found)?;
        // The reader's position lies before the line ends that it skips.
        let skipped = self.chunk.text[offset..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        self.row.line = self.chunk.line + line - 1 + skipped.filter(|&&byte| byte == b'\n').count();
        Some(&self.row)
    }
}

pub struct ChunkReader<'a> {
    source: Box<dyn Read + Send + 'a>,
    /// What has been read beyond the last whole row.
    rest: Chunk,
    pipe: Option<Pipe>,
}

impl<'a> ChunkReader<'a> {
    /// `source` gives UTF-8.
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self { source: Box::new(source), rest: Chunk { text: Vec::new(), line: 1 }, pipe: None }
    }

    /// If the source comes from a `pipe`, no whole row waits for the next.
    pub fn with_pipe(self, pipe: Option<Pipe>) -> Self {
        Self { pipe, ..self }
    }

    /// Whether the source is a pipe with nothing ready.
    pub fn is_dry(&self) -> bool {
        self.pipe.as_ref().is_some_and(Pipe::is_dry)
    }

    pub fn read(&mut self) -> Result<Option<Chunk>, Fault> {
        let (mut text, line) = (std::mem::take(&mut self.rest.text), self.rest.line);
        loop {
            // Doubling keeps the work on one very long row linear.
            let wanted = CHUNK_BYTES.max(text.len());
            let at_end =
                read_ready(&mut self.source, self.pipe.as_ref(), wanted, &mut text).map_err(Fault::whole)?;
            normalise_line_ends(&mut text, at_end);
            let end = whole_rows(&text, at_end).map_err(|quote| {
                Fault::at(line + line_ends(&text[..quote]), "a quotation mark opens here and is not closed")
            })?;
            if end > 0 || at_end {
                let rest = text.split_off(end);
                self.rest = Chunk { text: rest, line: line + line_ends(&text) };
                drop_fences(&mut text);
                return Ok((end > 0).then_some(Chunk { text, line }));
            } else if text.len() > MAX_ROW_BYTES {
                let limit = bytes(MAX_ROW_BYTES as f64);
                return Err(Fault::at(line, format!("the row is longer than the limit of {limit}")));
            }
        }
    }
}

/// Turns each carriage return that stands alone into a line feed, so that lines can be counted by those.
fn normalise_line_ends(text: &mut [u8], at_end: bool) {
    // On Windows, Python's csv module may end each line with two before the line feed.
    let is_alone = |&at: &usize| match text[at + 1..] {
        [] | [b'\r'] => at_end,
        [b'\n', ..] | [b'\r', b'\n', ..] => false,
        _ => true,
    };
    let alone: Vec<usize> = memchr::memchr_iter(b'\r', text).filter(is_alone).collect();
    for at in alone {
        text[at] = b'\n';
    }
}

/// Empties the lines that fence a table copied from Markdown.
fn drop_fences(text: &mut Vec<u8>) {
    if memchr::memmem::find(text, b"```").is_some() {
        let is_fence = |line: &[u8]| {
            line.trim_ascii()
                .strip_prefix(b"```")
                .is_some_and(|label| label.iter().all(u8::is_ascii_alphabetic))
        };
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        *text = lines.flat_map(|line| if is_fence(line) { b"\n" } else { line }).copied().collect();
    }
}

/// The length of the whole rows in `text`, or the place of a quote that would swallow the rows after it.
fn whole_rows(text: &[u8], at_end: bool) -> Result<usize, usize> {
    let is_edge = |byte: &u8| DELIMITERS.contains(byte) || matches!(byte, b'\r' | b'\n');
    let mut quotes = memchr::memchr_iter(b'"', text).peekable();
    let mut end = if at_end { text.len() } else { memchr::memrchr(b'\n', text).map_or(0, |at| at + 1) };
    let mut multiline_cells = Vec::new();
    while let Some(open) = quotes.find(|&at| at == 0 || is_edge(&text[at - 1])) {
        let mut close = quotes.next();
        while close.is_some_and(|at| quotes.next_if_eq(&(at + 1)).is_some()) {
            close = quotes.next();
        }
        let inside = open..close.unwrap_or(text.len());
        let spans_lines = text[inside.clone()].contains(&b'\n');
        let ends_its_cell = text.get(inside.end + 1).is_none_or(|next| is_edge(next) || *next == b' ');
        if (close.is_none() && at_end) || (spans_lines && !ends_its_cell) {
            return Err(open);
        } else if spans_lines {
            multiline_cells.push(inside);
        }
    }
    for cell in multiline_cells.iter().rev() {
        if (cell.start + 1..=cell.end).contains(&end) {
            end = memchr::memrchr(b'\n', &text[..cell.start]).map_or(0, |at| at + 1);
        }
    }
    Ok(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_never_ends_inside_a_quoted_cell() {
        assert_eq!(whole_rows(b"a,b\n1,\"x\ny\",\"z\nw", false), Ok(4));
        assert_eq!(whole_rows(b"a,5'11\"\n1,\"x\"\"\ny\"\n2", false), Ok(18));
        assert_eq!(whole_rows(b"a,b\n1,\"x\n2,y\n", true), Err(6));
        assert_eq!(whole_rows(b"1,\"x\n2,\"y\"\n", true), Err(2));
    }

    #[test]
    fn rows_keep_their_lines_across_chunks_with_any_line_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let text: String =
                (0..20_000).map(|n| format!("{},\"a{ending}b\"{ending}{ending}", 3 * n + 1)).collect();
            let (mut chunks, mut count) = (ChunkReader::new(text.as_bytes()), 0);
            while let Some(chunk) = chunks.read().unwrap() {
                let mut rows = chunk.rows(b',');
                while let Some(row) = rows.read() {
                    assert_eq!(row.text(0), row.line.to_string());
                    count += 1;
                }
            }
            assert_eq!(count, 20_000);
        }
    }
}
