//! A sheet of an .xlsx workbook as a source of rows. It becomes CSV in memory, with a line for each row of the sheet,
//! so that titles, gaps and line numbers mean what they do in any other table.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;
use zip::ZipArchive;

use super::delimited;
use super::rows::{RowSource, TableHints};
use crate::io::error::MAX_FILE_BYTES;
use crate::io::{Fault, ReadOptions};
use crate::progress::Progress;
use crate::text::names::{self, listed, quoted};
use crate::text::number::{DecimalMark, bytes, exact};

/// How every zip archive starts.
pub const MAGIC: &[u8] = b"PK\x03\x04";
/// The most XML in a workbook. A cell takes about 30 bytes of it.
const MAX_UNZIPPED_BYTES: u64 = 1 << 30;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Opens the sheet that `options` name, or else the first that shows and holds a table.
pub fn open<'a>(
    file: impl Read,
    hints: TableHints,
    options: ReadOptions,
    progress: &Progress,
) -> Result<RowSource<'a>, Fault> {
    let mut zipped = Vec::new();
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut zipped).map_err(Fault::whole)?;
    check_size(&zipped, progress)?;
    let mut workbook = Xlsx::new(Cursor::new(&zipped[..])).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| options.sheet.is_some() || sheet.visible == SheetVisible::Visible);
    let names = sheets.map(|sheet| sheet.name.clone()).collect_vec();
    let candidates = match options.sheet {
        Some(typed) => std::slice::from_ref(find_sheet(&names, typed)?),
        None => &names,
    };

    let mark = options.decimal.unwrap_or(DecimalMark::Point);
    let mut chosen = None;
    for name in candidates {
        let in_sheet = |fault: Fault| fault.prefixed(format!("in sheet {}, ", quoted(name)));
        let sheet = Sheet::read(&mut workbook, name, mark, progress).map_err(in_sheet)?;
        if sheet.is_table() {
            chosen = Some((name, sheet));
            break;
        } else if chosen
            .as_ref()
            .is_none_or(|(_, longest): &(_, Sheet)| sheet.cells.len() > longest.cells.len())
        {
            chosen = Some((name, sheet));
        }
    }
    let (name, sheet) = chosen.ok_or_else(|| Fault::whole("the workbook shows no sheet of cells"))?;
    let mut rows = delimited::open_csv(sheet.to_csv()?, hints, mark)?;
    if candidates.len() > 1 {
        let others = listed(names.iter().filter(|&other| other != name));
        rows.head.note = Some(format!("Read the sheet {}; --sheet names another: {others}", quoted(name)));
    }
    Ok(rows)
}

/// A sheet by its name, or by its number from 1.
fn find_sheet<'a>(names: &'a [String], typed: &str) -> Result<&'a String, Fault> {
    let at = names::find(names, typed).or_else(|| typed.parse::<usize>().ok()?.checked_sub(1));
    at.and_then(|at| names.get(at)).ok_or_else(|| {
        Fault::whole(format!("there is no sheet {}; the sheets are {}", quoted(typed), listed(names)))
    })
}

/// The sizes that an archive states may be false, so its parts are unzipped to nowhere and measured.
fn check_size(zipped: &[u8], progress: &Progress) -> Result<(), Fault> {
    if zipped.len() > MAX_FILE_BYTES {
        return Err(too_large("the workbook", MAX_FILE_BYTES as u64));
    }
    let (mut archive, mut left) =
        (ZipArchive::new(Cursor::new(zipped)).map_err(unreadable)?, MAX_UNZIPPED_BYTES);
    for part in 0..archive.len() {
        progress.check().map_err(Fault::whole)?;
        let mut content = archive.by_index(part).map_err(unreadable)?.take(left + 1);
        let length = io::copy(&mut content, &mut io::sink()).map_err(unreadable)?;
        left = left
            .checked_sub(length)
            .ok_or_else(|| too_large("once unzipped, the workbook", MAX_UNZIPPED_BYTES))?;
    }
    Ok(())
}

fn too_large(subject: &str, limit: u64) -> Fault {
    Fault::whole(format!(
        "{subject} is larger than the limit of {}; save the sheet as CSV",
        bytes(limit as f64)
    ))
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::whole(format!("it is damaged, or is no .xlsx workbook ({error}); save the sheet as .xlsx or CSV"))
}

/// The cells that hold something. A sheet's stated size counts for nothing, since formatting alone can make it vast.
#[derive(Default)]
struct Sheet {
    /// Row and column from 0, and the place in `text`, in order.
    cells: Vec<((u32, u32), Range<u32>)>,
    /// Each cell as CSV.
    text: String,
}

impl Sheet {
    fn read(
        workbook: &mut Workbook,
        name: &str,
        mark: DecimalMark,
        progress: &Progress,
    ) -> Result<Self, Fault> {
        let (mut sheet, mut cells) =
            (Self::default(), workbook.worksheet_cells_reader(name).map_err(unreadable)?);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            progress.check().map_err(Fault::whole)?;
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                let cause =
                    "a formula has no saved value; open the workbook in a spreadsheet and save it again";
                return Err(Fault::at(cell.pos.0 as usize + 1, cause));
            }
            sheet.push(cell.pos, &spelled(cell.value, mark))?;
        }
        drop(cells);
        sheet.cells.sort_by_key(|cell| cell.0);
        // A cell that is merged down several rows holds for each of them.
        let written = sheet.cells.len();
        for merged in workbook.merge_cells_by_sheet_name(name).map_err(unreadable)? {
            let Ok(at) = sheet.cells[..written].binary_search_by_key(&merged.start, |cell| cell.0) else {
                continue;
            };
            let ((top, column), text) = sheet.cells[at].clone();
            let below = sheet.cells[at..written].iter().map(|cell| cell.0.0).dedup().skip(1);
            let rows = below.take_while(|&row| row > top && row <= merged.end.0).collect_vec();
            sheet.cells.extend(rows.into_iter().map(|row| ((row, column), text.clone())));
            sheet.check_size(sheet.cells.len())?;
        }
        sheet.cells.sort_by_key(|cell| cell.0);
        sheet.cells.dedup_by_key(|cell| cell.0);
        Ok(sheet)
    }

    fn push(&mut self, position: (u32, u32), text: &str) -> Result<(), Fault> {
        if text.trim().is_empty() {
            return Ok(());
        }
        let start = self.text.len() as u32;
        if text.contains([',', '"', '\r', '\n']) {
            // A line break within a cell would put the line numbers out of step with the rows.
            let line = text.split(['\r', '\n']).filter(|part| !part.is_empty()).join(" ");
            self.text += &format!("\"{}\"", line.replace('"', "\"\""));
        } else {
            self.text += text;
        }
        self.check_size(self.text.len())?;
        self.cells.push((position, start..self.text.len() as u32));
        Ok(())
    }

    fn check_size(&self, length: usize) -> Result<(), Fault> {
        if length > MAX_FILE_BYTES { Err(too_large("the table", MAX_FILE_BYTES as u64)) } else { Ok(()) }
    }

    fn rows(&self) -> impl Iterator<Item = &[((u32, u32), Range<u32>)]> {
        self.cells.chunk_by(|a, b| a.0.0 == b.0.0)
    }

    /// A cover or a page of notes has a few rows, or a single cell in each.
    fn is_table(&self) -> bool {
        self.rows().filter(|row| row.len() > 1).nth(2).is_some()
    }

    /// Without the columns that are empty throughout.
    fn to_csv(&self) -> Result<Vec<u8>, Fault> {
        let columns = self.cells.iter().map(|cell| cell.0.1).unique().sorted().collect_vec();
        let lines = self.cells.last().map_or(0, |cell| cell.0.0 as usize + 1);
        let texts: usize = self.cells.iter().map(|cell| cell.1.len()).sum();
        self.check_size(texts + lines + self.rows().count() * columns.len())?;
        let (mut csv, mut line) = (Vec::new(), 0);
        for row in self.rows() {
            csv.resize(csv.len() + (row[0].0.0 as usize - line), b'\n');
            line = row[0].0.0 as usize + 1;
            let mut cells = row.iter().peekable();
            for &column in &columns {
                if let Some((_, text)) = cells.next_if(|cell| cell.0.1 == column) {
                    csv.extend(self.text[text.start as usize..text.end as usize].bytes());
                }
                csv.push(if Some(&column) == columns.last() { b'\n' } else { b',' });
            }
        }
        Ok(csv)
    }
}

fn spelled(value: DataRef, mark: DecimalMark) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if mark == DecimalMark::Comma => exact(number).replace('.', ","),
        DataRef::Float(number) => exact(number),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => text.into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        DataRef::DateTime(moment) => date(moment),
        DataRef::Error(error) => error.to_string(),
    }
}

/// `2024-03-01`, `09:30:00`, or both.
fn date(moment: ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = moment.as_f64();
    if moment.is_duration() || !(1.0..LAST_DAY).contains(&days) {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let time =
        if days.fract() == 0.0 { String::new() } else { format!(" {hour:02}:{minute:02}:{second:02}") };
    format!("{year}-{month:02}-{day:02}{time}")
}
