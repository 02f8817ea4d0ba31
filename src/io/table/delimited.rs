//! Delimited text as a source of rows: CSV with any of the usual delimiters, columns parted by spaces as statistics
//! programs print them, and Netica's case files. The first rows tell which.

use std::io::{Cursor, Read};

use itertools::Itertools;

use super::cell::{self, DELIMITERS};
use super::chunks::{Chunk, ChunkReader, line_ends};
use super::header::{self, HeaderSearch, usual_width};
use super::netica;
use super::pipe::Pipe;
use super::rows::{
    DataRow, MAX_ROW_BYTES, RowBatch, RowCursor, RowSource, SAMPLE_ROWS, TableHead, TableHints,
};
use super::state_cache::{StateCache, bare_cells, look_up_chunk};
use crate::io::Fault;
use crate::text::names::quoted;
use crate::text::number::{DecimalMark, counted, parse_with};

/// Stands in for the delimiter of a table with one column.
const NO_DELIMITER: u8 = 0x1f;
/// Stands in for each run of spaces between two cells.
const SPACES: u8 = 0x1e;

/// Finds the delimiter and the header of `text`, which gives UTF-8. If that comes from a `pipe`, no whole row
/// waits for the next.
pub fn open<'a>(
    text: Box<dyn Read + Send + 'a>,
    pipe: Option<Pipe>,
    hints: TableHints,
    decimal: Option<DecimalMark>,
) -> Result<RowSource<'a>, Fault> {
    let (text, is_netica) =
        if hints.holds_cases { netica::plain(text).map_err(Fault::whole)? } else { (text, false) };
    let mut chunks = ChunkReader::new(text).with_pipe(pipe);
    let first = read_head(&mut chunks, hints)?;
    let (delimiter, head) = split_head(&first, hints, decimal)?;
    Ok(RowSource { decimal, allows_state_index: is_netica, ..row_source(head, first, chunks, delimiter) })
}

/// Finds the header of `csv`, which is UTF-8 and is known to have commas between its cells.
pub fn open_csv<'a>(csv: Vec<u8>, hints: TableHints, decimal: DecimalMark) -> Result<RowSource<'a>, Fault> {
    let mut chunks = ChunkReader::new(Cursor::new(csv));
    let first = read_head(&mut chunks, hints)?;
    let head = header::find(sample(&first, b','), hints)?;
    Ok(RowSource { decimal: Some(decimal), ..row_source(head, first, chunks, b',') })
}

fn row_source(head: TableHead, first: Chunk, mut chunks: ChunkReader<'_>, delimiter: u8) -> RowSource<'_> {
    let first =
        DelimitedBatch::new(first, delimiter).below(head.header.as_ref().map_or(0, |header| header.line));
    let rest = std::iter::from_fn(move || chunks.read().transpose());
    let rest = rest.map_ok(move |chunk| DelimitedBatch::new(chunk, delimiter));
    let batches = std::iter::once(Ok(first)).chain(rest).map_ok(|batch| Box::new(batch) as Box<dyn RowBatch>);
    let (batches, may_group_with_points) = (Box::new(batches), delimiter == b';');
    RowSource { head, batches, decimal: None, may_group_with_points, allows_state_index: false }
}

pub struct DelimitedBatch {
    chunk: Chunk,
    delimiter: u8,
}

impl DelimitedBatch {
    pub fn new(chunk: Chunk, delimiter: u8) -> Self {
        Self { chunk: if delimiter == SPACES { split_at_spaces(&chunk) } else { chunk }, delimiter }
    }

    /// Drops the rows that start on or above line `last`.
    fn below(mut self, last: usize) -> Self {
        let mut rows = self.chunk.rows(self.delimiter);
        let first = std::iter::from_fn(|| rows.read().map(|row| row.line)).find(|&line| line > last);
        let Chunk { text, line } = &mut self.chunk;
        let dropped = first.map_or(usize::MAX, |first| first - *line);
        let length: usize = text.split_inclusive(|&byte| byte == b'\n').take(dropped).map(<[u8]>::len).sum();
        *line += line_ends(&text[..length]);
        text.drain(..length);
        self
    }
}

impl RowBatch for DelimitedBatch {
    fn rows(&self) -> Box<dyn RowCursor + '_> {
        Box::new(self.chunk.rows(self.delimiter))
    }

    fn bytes(&self) -> usize {
        self.chunk.text.len()
    }

    fn end_line(&self) -> usize {
        self.chunk.line + line_ends(&self.chunk.text)
    }

    /// Spaces cannot show which cell of a short row is blank, so between spaces every row must be full.
    fn check(&self, width: usize) -> Result<(), Fault> {
        if self.delimiter != SPACES {
            return Ok(());
        }
        for (row, line) in self.chunk.text.split(|&byte| byte == b'\n').zip(self.chunk.line..) {
            let cells = memchr::memchr_iter(SPACES, row).count() + 1;
            if !row.is_empty() && cells != width {
                let cause = format!(
                    "the row has {} but the table has {width} columns parted by spaces; write NA for a gap, and put \
                 quotes round a cell that holds a space",
                    counted(cells, "cell")
                );
                return Err(Fault::at(line, cause));
            }
        }
        Ok(())
    }

    fn look_up(&self, width: usize, caches: &[StateCache]) -> Option<(usize, Vec<u32>)> {
        Some((self.chunk.line, look_up_chunk(&self.chunk.text, self.delimiter, width, caches)?))
    }

    fn bare_cells(&self, width: usize, columns: &[usize]) -> Vec<&str> {
        bare_cells(&self.chunk.text, self.delimiter, width, columns)
    }
}

/// Enough of the text to show its layout, however wide its rows are. A slow pipe need give only a header and a row.
fn read_head(chunks: &mut ChunkReader, hints: TableHints) -> Result<Chunk, Fault> {
    let (mut head, mut lines) = (Chunk { text: Vec::new(), line: 1 }, 0);
    while lines < SAMPLE_ROWS && head.text.len() < MAX_ROW_BYTES {
        let Some(chunk) = chunks.read()? else { break };
        lines += chunk.text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).count();
        head.text.extend(chunk.text);
        if head.text.iter().take(1024).any(|&byte| byte == 0) {
            return Err(Fault::whole(
                "it holds binary data, as an old or locked workbook does; save the sheet as CSV or .xlsx",
            ));
        }
        if chunks.is_dry() && has_header_and_row(&head, hints) {
            break;
        }
    }
    Ok(head)
}

fn has_header_and_row(head: &Chunk, hints: TableHints) -> bool {
    [sample(head, delimiter(head, hints.is_name)), sample(&split_at_spaces(head), SPACES)].iter().any(
        |rows| {
            header::named(rows, hints.is_name).is_some_and(|(at, _)| rows[at].line < line_ends(&head.text))
        },
    )
}

/// The delimiter of the table that starts with `text`, and its head.
fn split_head(
    text: &Chunk,
    hints: TableHints,
    decimal: Option<DecimalMark>,
) -> Result<(u8, TableHead), Fault> {
    let mut delimiter = delimiter(text, hints.is_name);
    let mut rows = sample(text, delimiter);
    let names = header::named(&rows, hints.is_name).map_or(0, |(_, names)| names);
    if matches!(delimiter, b',' | NO_DELIMITER) && names < 2 {
        let spaced = sample(&split_at_spaces(text), SPACES);
        if spaces_part_columns(&spaced, hints, names)? {
            (delimiter, rows) = (SPACES, spaced);
        } else if delimiter == b',' && commas_are_decimal(text, decimal)? {
            (delimiter, rows) = (NO_DELIMITER, sample(text, NO_DELIMITER));
        }
    }

    let mut head = header::find(rows, hints)?;
    if let Some(line) = head.header.as_ref().filter(|_| head.width == 1).map(|header| header.line) {
        // Whatever looked like a delimiter is part of the cells, as in the state `(0,5]`.
        delimiter = NO_DELIMITER;
        head.sample = sample(text, delimiter);
        head.sample.retain(|row| row.line >= line);
        head.header = Some(head.sample.remove(0));
    }
    Ok((delimiter, head))
}

fn sample(head: &Chunk, delimiter: u8) -> Vec<DataRow> {
    let mut rows = head.rows(delimiter);
    std::iter::from_fn(|| rows.read().cloned()).filter(|row| !row.is_blank()).take(SAMPLE_ROWS).collect()
}

/// The delimiter that reveals the most names, and after that the one that splits the rows most evenly.
fn delimiter(head: &Chunk, is_name: &dyn Fn(&str) -> bool) -> u8 {
    let score = |&delimiter: &u8| {
        let rows = sample(head, delimiter);
        let names = header::named(&rows, is_name).map_or(0, |(_, names)| names);
        let (width, agreeing) = usual_width(&rows);
        (names, if width > 1 { agreeing } else { 0 }, rows.first().is_some_and(|row| row.width() > 1))
    };
    let present = DELIMITERS.into_iter().filter(|&delimiter| memchr::memchr(delimiter, &head.text).is_some());
    match present.rev().collect_vec()[..] {
        [only] => only,
        ref several => several.iter().copied().max_by_key(score).unwrap_or(NO_DELIMITER),
    }
}

/// Whether `rows`, which are split at spaces, show the table's columns. Unsplit, they show `names` wanted names.
fn spaces_part_columns(rows: &[DataRow], hints: TableHints, names: usize) -> Result<bool, Fault> {
    let width = usual_width(rows).0;
    if width == 1 {
        return Ok(false);
    } else if let Some((at, found)) = header::named(rows, hints.is_name) {
        let has_commas = rows[at].texts().any(|text| text.contains(','));
        if found > names && rows[at].width() == width && !has_commas {
            return Ok(true);
        }
    }
    let columns = header::value_columns(rows, width, hints.is_value);
    // A number before a word, as in `5 kg`, is one cell.
    if names > 0 || (columns.len() < 2 && columns != [width - 1]) {
        return Ok(false);
    }
    let is_cell = |text: &str| {
        !text.contains(',') || (columns.len() == width && cell::is_number(text) && !text.ends_with(','))
    };
    // The commas part the columns here, so a doubt about a header between spaces is no fault.
    if rows[rows.len() / 2..].iter().any(|row| !row.texts().all(is_cell)) {
        return Ok(false);
    }
    let header = HeaderSearch::new(rows, hints.is_value).header()?;
    let (table, body) = (&rows[header.unwrap_or(0)..], &rows[header.map_or(0, |at| at + 1)..]);
    if !table.iter().all(|row| row.texts().all(is_cell)) {
        return Ok(false);
    }
    let line = |row: &DataRow| row.texts().join(" ");
    let is_one_value = |row: &DataRow| (hints.is_value)(&line(row)) && !cell::may_be_several(&line(row));
    match body {
        [first, ..] if body.iter().all(is_one_value) => {
            if table.iter().any(|row| row.width() != width) || !cell::is_number(&line(first)) {
                return Ok(false);
            }
            let cause = format!(
                "{} is ambiguous: it may be one number or two; put commas between columns, and no spaces in numbers",
                quoted(&line(first))
            );
            Err(Fault::at(first.line, cause))
        }
        _ if table[0].width() == width => Ok(table.len() > 1),
        _ if table[0].texts().all(cell::is_number) || table[0].width() == 1 || columns.len() == 1 => {
            Ok(false)
        }
        _ => {
            let cause = format!(
                "the header has {} words but the rows have {width} cells parted by spaces; name every column, with \
                 quotes round a name that holds a space",
                table[0].width()
            );
            Err(Fault::at(table[0].line, cause))
        }
    }
}

/// Whether lines such as `161,5` are one column of numbers rather than two.
fn commas_are_decimal(head: &Chunk, decimal: Option<DecimalMark>) -> Result<bool, Fault> {
    let lines = sample(head, NO_DELIMITER);
    let is_number = |line: &DataRow| cell::is_number(line.text(0));
    let Some(first) = lines.iter().position(is_number) else { return Ok(false) };
    let written = head.text.split(|&byte| byte == b'\n').collect_vec();
    let is_split =
        |line: &DataRow| line.text(0).contains(',') && !written[line.line - head.line].starts_with(b"\"");
    let (above, below) = lines.split_at(first);
    if below.iter().filter(|line| is_number(line)).count() * 2 <= below.len() {
        Ok(false)
    } else if let Some(heading) = above.last() {
        let may_be_list = |line: &DataRow| {
            is_split(line) && line.text(0).find(',') == Some(3) && line.text(0).matches(',').count() > 1
        };
        if decimal.is_none() && !is_split(heading) && below.iter().all(may_be_list) {
            let cause = format!(
                "{} is ambiguous: it may be one number or several, which need a line each; start with --decimal \
                 point if it is one",
                quoted(below[0].text(0))
            );
            return Err(Fault::at(below[0].line, cause));
        }
        // Under a line of one cell there is one column, unless that line is the first row and has a gap.
        let has_gap = above.iter().any(is_split) && below.iter().all(is_split);
        Ok(!is_split(heading) && !has_gap)
    } else if lines.iter().all(|line| is_number(line) && is_split(line)) {
        let groups_thousands = |line: &DataRow| parse_with(line.text(0), DecimalMark::Point).is_some();
        match decimal {
            Some(DecimalMark::Comma) => return Ok(true),
            Some(DecimalMark::Point) if !lines.iter().all(groups_thousands) => return Ok(false),
            _ => {}
        }
        let cause = format!(
            "{} is ambiguous: its comma may be part of one number or may divide columns; put a row of column \
             names above it",
            quoted(lines[0].text(0))
        );
        Err(Fault::at(lines[0].line, cause))
    } else {
        Ok(lines.iter().all(|line| is_number(line) || !is_split(line)))
    }
}

/// The same lines, with [`SPACES`] between their cells and without quotes round any.
fn split_at_spaces(chunk: &Chunk) -> Chunk {
    let mut text = Vec::with_capacity(chunk.text.len());
    for line in chunk.text.split_inclusive(|&byte| byte == b'\n') {
        let mut rest = line.trim_ascii();
        while !rest.is_empty() {
            let (start, closer) = if rest[0] == b'"' { (1, b'"') } else { (0, b' ') };
            let end = memchr::memchr(closer, &rest[start..]).map_or(rest.len(), |at| start + at);
            text.extend(&rest[start..end]);
            rest = rest.get(end + 1..).unwrap_or_default().trim_ascii_start();
            if !rest.is_empty() {
                text.push(SPACES);
            }
        }
        text.push(b'\n');
    }
    Chunk { text, line: chunk.line }
}

/// The cells of a node's table that was pasted from a spreadsheet, trimmed and without blank rows. No probability has
/// thousands, so among those a comma in a number is a decimal mark, and becomes a point.
pub fn pasted_cells(text: &str, are_probabilities: bool) -> Result<Vec<Vec<String>>, Fault> {
    let (mut chunks, mut cells, mut known) = (ChunkReader::new(text.as_bytes()), Vec::new(), None);
    let with_point = |text: &str| {
        if are_probabilities && cell::is_number(text) { text.replace(',', ".") } else { text.into() }
    };
    while let Some(chunk) = chunks.read()? {
        let found = || if is_one_column(text) { NO_DELIMITER } else { delimiter(&chunk, &|_| false) };
        let mut rows = chunk.rows(*known.get_or_insert_with(found));
        while let Some(row) = rows.read() {
            if !row.is_blank() {
                cells.push(row.texts().map(with_point).collect_vec());
            }
        }
    }
    Ok(cells)
}

/// `0,25` is one probability, but `0,1` above `1,0` are two rows of two.
fn is_one_column(text: &str) -> bool {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines().all(cell::is_number) && !lines().all(|line| matches!(line, "0,1" | "1,0"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_reads_the_same_from_any_spreadsheet() {
        for text in ["0.25\t0.75\n1\t0\n", "0,25\t0,75\r\n\r\n1\t0", "0,25; 0,75\n1; 0", "0.25, 0.75\n1, 0"] {
            assert_eq!(pasted_cells(text, true).unwrap(), [["0.25", "0.75"], ["1", "0"]], "{text}");
        }
        assert_eq!(pasted_cells("0,25\n0,75", true).unwrap(), [["0.25"], ["0.75"]]);
        assert_eq!(pasted_cells("0,1\n1,0", true).unwrap(), [["0", "1"], ["1", "0"]]);
    }
}
