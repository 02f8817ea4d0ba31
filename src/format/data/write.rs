//! Names as CSV cells that a spreadsheet shows as text and that read back unchanged.

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::blocks::DELIMITERS;

/// A spreadsheet would run such a cell as a formula. A name that already looks guarded is guarded again, so
/// that taking one apostrophe off always gives the name back.
fn needs_guard(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    let is_number = bare.parse::<f64>().is_ok_and(f64::is_finite);
    bare.starts_with(['\t', '\r']) || (bare.trim_start().starts_with(['=', '+', '-', '@']) && !is_number)
}

/// The name in a cell that [`field`] may have written.
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| needs_guard(name)).unwrap_or(cell)
}

/// `name` as one cell, quoted where need be. Cells that repeat are spelled once, and then joined by commas.
pub fn field(name: &str) -> Vec<u8> {
    // Quotes round any delimiter keep the cell whole in a spreadsheet that expects another.
    let splits = |byte: u8| DELIMITERS.contains(&byte) || matches!(byte, b'"' | b'\r' | b'\n');
    let text = if needs_guard(name) { format!("'{name}") } else { name.into() };
    if !text.bytes().any(splits) {
        return text.into_bytes();
    }
    let mut builder = WriterBuilder::new();
    builder.quote_style(QuoteStyle::Always).terminator(Terminator::Any(b'\n')).buffer_capacity(256);
    let mut writer = builder.from_writer(Vec::new());
    writer.write_record([text]).expect("writing to memory");
    let mut cell = writer.into_inner().expect("writing to memory");
    cell.pop();
    cell
}
