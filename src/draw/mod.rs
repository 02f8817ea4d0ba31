//! The theme, and widgets that the explorer draws and the command line prints or saves.

pub mod charts;
mod files;
pub mod graph;
mod theme;

use ratatui::buffer::Buffer;
use ratatui::text::{Line, Span};

pub use self::files::{GraphWriter, scene_writer};
pub use self::theme::Theme;
use crate::text::cells;

/// Each row of `buf`, without the blanks at its end, for standard output and for tests.
pub fn lines_of(buf: &Buffer) -> Vec<Line<'static>> {
    let line = |row: &[ratatui::buffer::Cell]| {
        let mut spans: Vec<Span> = Vec::new();
        let end = row.iter().rposition(|cell| cell.symbol() != " ").map_or(0, |last| last + 1);
        let mut column = 0;
        while let Some(cell) = row[..end].get(column) {
            match spans.last_mut() {
                Some(span) if span.style == cell.style() => span.content.to_mut().push_str(cell.symbol()),
                _ => spans.push(Span::styled(cell.symbol().to_string(), cell.style())),
            }
            // A wide character covers the cell after it.
            column += cells::width(cell.symbol()).max(1);
        }
        Line::from(spans)
    };
    buf.content.chunks(buf.area.width.max(1).into()).map(line).collect()
}
