//! The Source tab: the text of the network, which the graph follows as it is typed.

mod text_window;
mod view;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use tui_textarea::TextArea;

use self::text_window::{Spot, TextWindow};
use self::view::SourceView;
use crate::document::{ParsedText, Revision, TextChange, Version};
use crate::io::{Fault, Format, Lines};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::key::Key;
use crate::tui::panes::network::session::{Focus, Session, Tab};
use crate::tui::widgets::{click, wheel};

#[derive(Default)]
pub struct Source {
    page: Option<Page>,
    view: SourceView,
    /// What a revision of the text says, and the line of the selected node in it.
    reading: Derived<Revision, (ParsedText, Option<usize>)>,
    /// The revision last read, and what was wrong with it.
    read: Option<Revision>,
    fault: Option<Fault>,
    /// Whether the cursor should go to the fault or the selected node once the text is read.
    seeks: bool,
    /// Typed while the text of a large network was still being written out.
    typed_ahead: Vec<Event>,
    /// Counts the visits to the tab, each of which is one step of undo.
    visits: u64,
    had_focus: bool,
}

struct Page {
    revision: Revision,
    format: Format,
    window: TextWindow,
}

impl Source {
    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        let has_focus = session.is_in(Tab::Source);
        self.visits += u64::from(std::mem::replace(&mut self.had_focus, has_focus) != has_focus);
        if let Some((revision, (text, line))) = self.reading.take(cx) {
            self.receive(revision, text, line, session);
        }
        if session.shows(Tab::Source) {
            self.turn_to(session.document.version());
        }
        if self.is_current(session.document.version()) {
            for event in std::mem::take(&mut self.typed_ahead) {
                self.take(&event, session);
            }
        }
        let version = session.document.version();
        if (session.shows(Tab::Source) || !version.is_parsed()) && self.read != Some(version.text_revision())
        {
            self.start_reading(session, cx);
        }
    }

    pub fn input(&mut self, event: &Event, session: &mut Session, cx: &Context) -> bool {
        let is_for_text = match event {
            Event::Mouse(_) => return self.mouse(event, session, cx),
            Event::Key(key) => is_editing_key(key),
            other => other.is_paste(),
        };
        if !is_for_text || !session.is_in(Tab::Source) {
            return false;
        }
        self.seeks &= !self.is_current(session.document.version());
        self.typed_ahead.push(event.clone());
        true
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let (area, has_focus) = (session.areas.panel, session.is_in(Tab::Source));
        match &self.page {
            Some(page) => self.view.draw(&page.window, self.fault.as_ref(), has_focus, area, &cx.theme, buf),
            None => cx.theme.write(Rich::new("Writing the YAML…", Role::Muted), area, buf),
        }
    }

    pub fn notice(&self, session: &Session, cx: &Context) -> Option<Rich> {
        let fault = self.fault.as_ref().filter(|_| !session.document.version().is_parsed())?;
        let text = if !session.is_in(Tab::Source) {
            format!("{} goes to an error in the source, {fault}", cx.key("source.edit"))
        } else if session.model().nodes.is_empty() {
            "The graph appears once the source makes sense.".into()
        } else {
            "The graph shows the last source that made sense.".into()
        };
        Some(Rich::new(text, Role::Warning))
    }

    pub fn enter(&mut self, session: &mut Session) {
        session.show(Tab::Source);
        (session.focus, self.seeks, self.read) = (Focus::Panel, true, None);
        self.reading.stop();
    }

    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    /// Takes the text that comes back from the user's own editor, as one step of undo.
    pub fn replace(&mut self, format: Format, text: String, session: &mut Session) {
        self.visits += 2;
        session.document.set_text(format, text.into(), TextChange::Typing(self.visits - 1));
    }

    fn is_current(&self, version: &Version) -> bool {
        self.page.as_ref().is_some_and(|page| page.revision == version.text_revision())
    }

    /// Shows the text of `version` if it is ready, with the cursor where it was.
    fn turn_to(&mut self, version: &Version) {
        if let Some((format, text)) = version.quick_text().filter(|_| !self.is_current(version)) {
            let cursor = self.page.as_ref().map_or((0, 0), |page| page.window.cursor());
            let window = TextWindow::new(text, cursor);
            self.page = Some(Page { revision: version.text_revision(), format, window });
        }
    }

    fn start_reading(&mut self, session: &Session, cx: &mut Context) {
        // Edits wait until the text is parsed, so a cancelled parse starts again.
        if self.reading.is_cancelled() {
            self.reading.stop();
        }
        let version = session.document.version().clone();
        let selected = session.selected().filter(|_| self.seeks);
        let selected = selected.map(|node| session.model().nodes[node].name.clone());
        self.reading.update(version.text_revision(), "Reading the source", cx, move |_, _| {
            let (format, text) = version.text();
            let reading = ParsedText::of_text(format, &text);
            let position =
                |name: String| reading.model.as_ref()?.nodes.iter().position(|node| node.name == name);
            let place =
                selected.clone().and_then(position).and_then(|node| reading.source_map.nodes.get(node));
            let line = place.map(|place| Lines::new(&text).line(place.at));
            (reading, line)
        });
    }

    /// `line` is that of the selected node.
    fn receive(&mut self, revision: Revision, text: ParsedText, line: Option<usize>, session: &mut Session) {
        if revision != session.document.version().text_revision() {
            return;
        }
        (self.read, self.fault) = (Some(revision), text.fault.clone());
        session.document.follow(revision, text);
        self.turn_to(session.document.version());
        if std::mem::take(&mut self.seeks) {
            match self.fault.as_ref().and_then(|fault| fault.line).or(line) {
                Some(line) => self.go_to_line(line),
                None => self.go_to_end_of_text(),
            }
        }
    }

    fn go_to(&mut self, spot: Spot) {
        if let Some(page) = &mut self.page {
            page.window.go_to(spot);
        }
    }

    /// Goes to the first thing written on a line, counted from 1.
    fn go_to_line(&mut self, line: usize) {
        self.go_to((line - 1, 0));
        if let Some(Page { window, .. }) = &mut self.page {
            let line = window.cursor().0;
            window.go_to((line, indent_of(window.line(line)).len()));
            self.view.reveal(line);
        }
    }

    /// From there, Enter starts the first node at the right indentation.
    fn go_to_end_of_text(&mut self) {
        let lines = self.page.as_ref().map_or(0, |page| page.window.text().trim_end().lines().count());
        self.go_to((lines.saturating_sub(1), usize::MAX));
    }

    pub fn go_to_fault(&mut self) {
        if let Some(line) = self.fault.as_ref().and_then(|fault| fault.line) {
            self.go_to_line(line);
        }
    }

    pub fn act(&mut self, session: &mut Session, action: impl FnOnce(&mut TextArea<'static>) -> bool) {
        let document = &mut session.document;
        let revision = document.version().text_revision();
        let Some(page) = self.page.as_mut().filter(|page| page.revision == revision) else { return };
        if page.window.act(action) {
            document.set_text(page.format, page.window.text().clone(), TextChange::Typing(self.visits));
            page.revision = document.version().text_revision();
        }
    }

    fn take(&mut self, event: &Event, session: &mut Session) {
        let key = match event {
            Event::Key(key) => *key,
            Event::Paste(text) => {
                return self
                    .act(session, |area| area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n")));
            }
            _ => return,
        };
        let page = session.areas.panel.height as isize - 1;
        match (key.code, key.modifiers) {
            (KeyCode::Enter, _) => self.act(session, new_line),
            // A line feed, as a terminal sends in text that it does not mark as pasted.
            (KeyCode::Char('j'), KeyModifiers::CONTROL) => self.act(session, |area| area.insert_str("\n")),
            (KeyCode::PageDown, _) => self.move_by(page),
            (KeyCode::PageUp, _) => self.move_by(-page),
            (KeyCode::Home, KeyModifiers::CONTROL) => self.go_to((0, 0)),
            (KeyCode::End, KeyModifiers::CONTROL) => self.go_to((usize::MAX, usize::MAX)),
            _ => self.act(session, |area| area.input(key)),
        }
    }

    fn move_by(&mut self, lines: isize) {
        if let Some((line, column)) = self.page.as_ref().map(|page| page.window.cursor()) {
            self.go_to((line.saturating_add_signed(lines), column));
        }
    }

    fn mouse(&mut self, event: &Event, session: &mut Session, cx: &Context) -> bool {
        let area = session.areas.panel;
        if let Some((at, page)) = click(event, area).zip(self.page.as_ref()) {
            self.go_to(self.view.spot_at(&page.window, self.fault.as_ref(), at, area, &cx.theme));
            session.focus = Focus::Panel;
            return true;
        }
        wheel(event, area).map(|lines| self.move_by(lines)).is_some()
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

/// Keeps the indentation, and adds to it under a key that has no value yet.
fn new_line(area: &mut TextArea<'static>) -> bool {
    let cursor = area.cursor();
    let before: String = area.lines()[cursor.0].chars().take(cursor.1).collect();
    let deeper = if before.trim_end().ends_with(':') { "  " } else { "" };
    area.insert_str(format!("\n{}{deeper}", indent_of(&before)))
}

/// The chords that the text area gets are those that no command of the pane needs.
fn is_editing_key(key: &KeyEvent) -> bool {
    match key.code {
        KeyCode::Esc | KeyCode::F(_) => false,
        KeyCode::Char(letter) if Key::from(*key).is_chord() => "adhjkwxy".contains(letter),
        _ => true,
    }
}
