//! One line of typed text.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tui_textarea::{CursorMove, TextArea};

use crate::plot::Theme;
use crate::text::{Rich, Role, cells};

pub struct Field(TextArea<'static>);

impl Field {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from([cells::printable(text)]);
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(Style::new().reversed());
        area.move_cursor(CursorMove::End);
        Self(area)
    }

    /// Has the next character typed replace all the text, while an arrow keeps it.
    pub fn selected(mut self) -> Self {
        self.0.select_all();
        self
    }

    pub fn text(&self) -> &str {
        &self.0.lines()[0]
    }

    /// Whether the text changed.
    pub fn input(&mut self, event: &Event) -> bool {
        match event {
            Event::Paste(text) => self.0.insert_str(cells::printable(text.trim_end_matches(['\r', '\n']))),
            Event::Key(key) => match (key.code, key.modifiers) {
                (KeyCode::Char('u'), KeyModifiers::CONTROL) => self.0.delete_line_by_head(),
                // These would break the line in two, or put a tab in it.
                (KeyCode::Enter | KeyCode::Tab, _) | (KeyCode::Char('m'), KeyModifiers::CONTROL) => false,
                (KeyCode::Char(c), _) if c.is_control() => false,
                _ => self.0.input(*key),
            },
            _ => false,
        }
    }

    pub fn render(&self, row: Rect, theme: &Theme, buf: &mut Buffer) {
        theme.write(Rich::new("› ", Role::Accent), row, buf);
        self.0.render(Rect { x: row.x + 2, width: row.width.saturating_sub(2), height: 1, ..row }, buf);
    }
}
