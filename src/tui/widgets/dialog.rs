//! What opens over a pane and takes every key until it closes: a question, a page, a list or a prompt.

use std::path::{self, PathBuf};

use crossterm::event::{Event, KeyCode, KeyModifiers};
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Clear, Widget};

use super::field::Field;
use super::hint::{hint, without_last_gap};
use super::list::{Item, List};
use super::scroll::{PAGE, Scroll, lines_moved};
use crate::draw::Theme;
use crate::report::Report;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::derived::Derived;

const WIDTH: u16 = 76;

/// A question that one key answers.
pub struct Question {
    title: String,
    pub text: String,
    answers: Vec<(char, &'static str)>,
}

impl Question {
    pub fn new(title: impl Into<String>, text: impl Into<String>, answers: &[(char, &'static str)]) -> Self {
        Self { title: title.into(), text: text.into(), answers: answers.to_vec() }
    }
}

pub enum Dialog {
    Prompt(Box<Prompt>),
    Picker(Box<Picker>),
    Question(Question),
    /// With the words for what `?` leads on to, if there is anything.
    Page {
        title: String,
        report: Report,
        scroll: Scroll,
        more: Option<&'static str>,
    },
}

impl Dialog {
    pub fn page(title: impl Into<String>, report: Report, more: Option<&'static str>) -> Self {
        Self::Page { title: title.into(), report, scroll: Scroll::default(), more }
    }

    pub fn takes_text(&self) -> bool {
        matches!(self, Self::Prompt(..) | Self::Picker(..))
    }

    pub fn sync(&mut self, cx: &mut Context) {
        if let Self::Prompt(prompt) = self {
            prompt.sync(cx);
        }
    }

    /// Says what is wrong with the answer.
    pub fn reject(&mut self, error: String) {
        if let Self::Prompt(prompt) = self {
            prompt.reject(error);
        }
    }

    pub fn input(&mut self, event: &Event) -> Response {
        let key = event.as_key_event().map(|key| (key.code, key.modifiers));
        match (self, key) {
            (_, Some((KeyCode::Esc, _) | (KeyCode::Char('c'), KeyModifiers::CONTROL))) => Response::Close,
            (Self::Prompt(prompt), _) => prompt.input(event),
            (Self::Picker(picker), _) => picker.input(event),
            (
                Self::Question(question),
                Some((KeyCode::Char(typed), KeyModifiers::NONE | KeyModifiers::SHIFT)),
            ) => {
                let answer = question.answers.iter().find(|(key, _)| key.eq_ignore_ascii_case(&typed));
                answer.map_or(Response::Stay, |&(key, _)| Response::Answer(key))
            }
            (Self::Question(..), _) => Response::Stay,
            (Self::Page { more: Some(_), .. }, Some((KeyCode::Char('?') | KeyCode::F(1), _))) => {
                Response::Answer('?')
            }
            (Self::Page { .. }, Some((KeyCode::Enter | KeyCode::Char('q' | '?') | KeyCode::F(1), _))) => {
                Response::Close
            }
            (Self::Page { scroll, .. }, key) => {
                scroll.by(match key {
                    Some((KeyCode::Char('j'), _)) => 1,
                    Some((KeyCode::Char('k'), _)) => -1,
                    Some((KeyCode::Char(' '), _)) => PAGE,
                    Some((KeyCode::Home, _)) => isize::MIN,
                    Some((KeyCode::End, _)) => i32::MAX as isize,
                    _ => lines_moved(event).unwrap_or(0),
                });
                Response::Stay
            }
        }
    }

    /// What the footer shows in place of the pane's hints.
    pub fn hints(&self) -> Rich {
        let hints = match self {
            Self::Prompt(prompt) if prompt.suggests() => {
                vec![hint("Up/Down", "choose"), hint("Tab", "complete"), hint("Enter", "accept")]
            }
            Self::Prompt(..) => vec![hint("Enter", "accept")],
            Self::Picker(..) => vec![hint("Up/Down", "choose"), hint("Enter", "accept")],
            Self::Question(question) => {
                question.answers.iter().map(|(key, word)| hint(&key.to_string(), word)).collect()
            }
            Self::Page { more: Some(more), .. } => vec![hint("?", more)],
            Self::Page { .. } => vec![hint("Up/Down", "scroll"), hint("Space", "next page")],
        };
        let mut line = Rich::default();
        hints.iter().chain([&hint("Esc", "back")]).for_each(|hint| line.append(hint));
        without_last_gap(&line)
    }

    pub fn render(&self, pane: Rect, theme: &Theme, buf: &mut Buffer) {
        match self {
            Self::Prompt(prompt) => prompt.render(pane, theme, buf),
            Self::Picker(picker) => picker.render(pane, theme, buf),
            Self::Question(question) => {
                let mut lines = remark(&question.text.as_str().into(), pane, theme);
                lines.extend([Rich::default(), self.hints()]);
                let inner = open_box(&question.title, lines.len(), pane, theme, buf);
                theme.write_lines(lines, inner, buf);
            }
            Self::Page { title, report, scroll, .. } => {
                let lines = theme.lay_out(report, text_width(pane));
                scroll.draw(&lines, None, open_box(title, lines.len(), pane, theme, buf), theme, buf);
            }
        }
    }
}

pub enum Response {
    Stay,
    Close,
    Text(String),
    Picked(usize),
    Answer(char),
}

pub fn text_width(pane: Rect) -> u16 {
    WIDTH.min(pane.width) - 4
}

/// A few lines for a box, so that however long a name in `text` is, what stands under it still shows.
pub fn remark(text: &Rich, pane: Rect, theme: &Theme) -> Vec<Rich> {
    text.spelled(theme.ascii).wrapped_within(text_width(pane).into(), 8)
}

/// Clears and frames a box for up to `lines` lines, and gives the room for them. Boxes hang from one
/// height, so that a text field stays still while the list under it changes.
pub fn open_box(title: &str, lines: usize, pane: Rect, theme: &Theme, buf: &mut Buffer) -> Rect {
    let height = (lines + 2).min(pane.height.into()) as u16;
    let width = text_width(pane) + 4;
    let drop = (pane.height / 6).min(pane.height - height);
    let area = Rect::new(pane.x + (pane.width - width) / 2, pane.y + drop, width, height);
    // The pane fades, so that the box is the one thing to read.
    buf.set_style(pane, Style::reset().patch(theme.style(Role::Muted)));
    // One more column on each side, so that half of a wide character never hides the border.
    Clear.render(area.outer(Margin::new(1, 0)).intersection(pane), buf);
    theme.frame(Rich::new(title, Role::Strong), true, area, buf).inner(Margin::new(1, 0))
}

pub struct Picker {
    title: String,
    field: Field,
    list: List,
}

impl Picker {
    pub fn new(title: impl Into<String>, items: impl IntoIterator<Item = Item>) -> Self {
        Self { title: title.into(), field: Field::new(""), list: List::new(items.into_iter().collect()) }
            .starting_at(0)
    }

    pub fn starting_at(mut self, item: usize) -> Self {
        self.list.cursor = Some(item);
        self
    }

    fn input(&mut self, event: &Event) -> Response {
        if self.list.clicked_by(event) || event.as_key_event().is_some_and(|key| key.code == KeyCode::Enter) {
            return self.list.chosen().map_or(Response::Stay, |(item, _)| Response::Picked(item));
        }
        if !self.list.moved_by(event) && self.field.input(event) {
            self.list.narrow(self.field.text());
            self.list.cursor = Some(0);
        }
        Response::Stay
    }

    fn render(&self, pane: Rect, theme: &Theme, buf: &mut Buffer) {
        let inner = open_box(&self.title, 1 + self.list.height().max(1), pane, theme, buf);
        self.field.render(inner, theme, buf);
        let invitation =
            self.field.text().is_empty().then(|| Rich::new("type to narrow the list", Role::Muted));
        if let Some(remark) = self.field.refusal().or(invitation) {
            theme.write(remark, Rect { x: inner.x + 4, width: inner.width - 4, ..inner }, buf);
        }
        let below = Rect { y: inner.y + 1, height: inner.height - 1, ..inner };
        self.list.render(below, theme, buf);
        if self.list.height() == 0 {
            theme.write(Rich::new("Nothing matches.", Role::Warning), below, buf);
        }
    }
}

#[derive(Default)]
pub struct Prompt {
    title: String,
    note: Rich,
    examples: Vec<(String, &'static str)>,
    error: Option<Rich>,
    field: Field,
    suggestions: Vec<Item>,
    /// For a path, the entries of its folder.
    listing: Option<Derived<String, Vec<Item>>>,
    list: List,
}

impl Prompt {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), field: Field::new(""), ..Self::default() }
    }

    /// A line under the field that says what to type.
    pub fn note(self, note: impl AsRef<str>) -> Self {
        Self { note: Rich::new(note, Role::Muted), ..self }
    }

    /// Lines that could be typed, each with what it means. They stay up under an error.
    pub fn examples(self, examples: impl IntoIterator<Item = (String, &'static str)>) -> Self {
        Self { examples: examples.into_iter().collect(), ..self }
    }

    /// Starts with `text` selected: typing replaces it, and an arrow keeps it.
    pub fn initial(self, text: impl AsRef<str>) -> Self {
        Self { field: Field::new(text.as_ref()).selected(), ..self }
    }

    /// Offers the labels of `items`, as far as they match what is typed.
    pub fn suggesting(self, items: impl IntoIterator<Item = Item>) -> Self {
        let suggestions: Vec<Item> = items.into_iter().collect();
        Self { list: List::new(suggestions.clone()), suggestions, ..self }
    }

    /// Completes file names, and expands `~` in the answer.
    pub fn path(self) -> Self {
        Self { listing: Some(Derived::default()), ..self }
    }

    fn suggests(&self) -> bool {
        self.list.height() > 0
    }

    fn reject(&mut self, error: String) {
        self.error = Some(Rich::new(error, Role::Error));
    }

    /// Offers the entries of the folder that is being typed, once they have been read.
    fn sync(&mut self, cx: &mut Context) {
        let Some(listing) = &mut self.listing else { return };
        let (folder, was_fresh) = (folder_of(self.field.text()).to_string(), listing.fresh().is_some());
        let arrived = listing.update(folder, "Listing files", cx, |folder, _| entries(folder));
        if arrived || was_fresh != listing.fresh().is_some() {
            let cursor = self.list.cursor;
            let files = listing.fresh().into_iter().flatten();
            self.list = List::new(self.suggestions.iter().chain(files).cloned().collect());
            self.list.narrow(self.field.text());
            self.list.cursor = cursor;
        }
    }

    fn input(&mut self, event: &Event) -> Response {
        let code = event.as_key_event().map(|key| key.code);
        let accepted = self.list.clicked_by(event) || code == Some(KeyCode::Enter);
        let chosen = self.list.chosen().map(|(_, item)| item.label.clone());
        if accepted {
            match chosen.unwrap_or_else(|| self.field.text().into()) {
                text if self.listing.is_none() => return Response::Text(text),
                folder if folder.is_empty() || folder.ends_with(path::is_separator) => {
                    self.field = Field::new(&folder)
                }
                path => return Response::Text(expand_home(&path)),
            }
        } else if code == Some(KeyCode::Tab) {
            self.field = Field::new(&chosen.unwrap_or_else(|| self.completion()));
        } else if self.list.moved_by(event) || !self.field.input(event) {
            return Response::Stay;
        }
        (self.error, self.list.cursor) = (None, None);
        self.list.narrow(self.field.text());
        Response::Stay
    }

    /// As much as every suggestion that starts with the text agrees on, or else the best match.
    fn completion(&self) -> String {
        let typed = self.field.text();
        let labels = || self.list.matches().map(|item| item.label.clone());
        let shared = |a: String, b: String| {
            a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        };
        let prefix = labels().filter(|label| label.starts_with(typed)).reduce(shared);
        prefix.or_else(|| labels().next()).unwrap_or(typed.into())
    }

    fn render(&self, pane: Rect, theme: &Theme, buf: &mut Buffer) {
        let text = self.field.refusal().or(self.error.clone()).unwrap_or(self.note.clone());
        let mut remark = if text.is_empty() { Vec::new() } else { remark(&text, pane, theme) };
        let width = self.examples.iter().map(|(typed, _)| typed.len()).max().unwrap_or(0);
        for (typed, meaning) in &self.examples {
            remark.push(Rich::new(format!("{typed:width$}  "), Role::Accent).and(meaning, Role::Muted));
        }
        let inner = open_box(&self.title, 1 + remark.len() + self.list.height(), pane, theme, buf);
        let heights = [Constraint::Length(1), Constraint::Length(remark.len() as u16), Constraint::Fill(1)];
        let [field, under, list] = Layout::vertical(heights).areas(inner);
        self.field.render(field, theme, buf);
        theme.write_lines(remark, under, buf);
        self.list.render(list, theme, buf);
    }
}

/// The entries of a folder, each spelled as it would be typed. One that cannot be read has nothing to offer;
/// opening a file in it will say why.
fn entries(folder: &str) -> Vec<Item> {
    let found =
        std::fs::read_dir(PathBuf::from(".").join(expand_home(folder))).into_iter().flatten().flatten();
    let spell = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some(format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    found.filter_map(spell).sorted().map(Item::new).collect()
}

/// All of `typed` up to its last separator.
fn folder_of(typed: &str) -> &str {
    typed.rfind(path::is_separator).map_or("", |last| &typed[..=last])
}

/// No shell stands between the prompt and the file, so `~` is expanded here.
fn expand_home(typed: &str) -> String {
    match (
        typed.strip_prefix('~').and_then(|rest| rest.strip_prefix(path::is_separator)),
        std::env::home_dir(),
    ) {
        (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into_owned(),
        _ => typed.into(),
    }
}
