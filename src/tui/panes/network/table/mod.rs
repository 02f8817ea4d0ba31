//! The Table tab: the selected node's numbers, which become a spreadsheet when the tab has the focus.

mod grid;
mod paste;
mod sheet;
mod words;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use rustc_hash::FxHashSet;

use self::grid::{Caret, Grid, fits};
use self::sheet::{Cell, Content, Sheet};
use super::session::{Focus, Session, Split, Tab};
use crate::io::table;
use crate::model::NodeKey;
use crate::report::Report;
use crate::text::number::{counted, exact};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::key::Key;
use crate::tui::widgets::{Motion, click, wheel};

/// Far longer than any number.
const LONGEST_ENTRY: usize = 64;
/// About the most cells that the panel has beside the graph.
const WIDEST_PANEL: u16 = 62;
/// The commands that must see a number that is half entered.
const ENDING_AN_ENTRY: [&str; 5] = ["file.save", "file.save-as", "file.new", "app.interrupt", "app.palette"];

#[derive(Default)]
pub struct TableTab {
    /// The node that the cursor belongs to.
    node: Option<NodeKey>,
    cursor: Cell,
    /// What is being typed into the cursor's cell.
    entry: Option<String>,
    /// The cells typed into since the tab took the focus, which are never set to the complement of another.
    typed: FxHashSet<Cell>,
    grid: Grid,
}

fn selected_sheet(session: &Session) -> Option<Sheet<'_>> {
    Sheet::new(session.model(), session.selected()?)
}

impl TableTab {
    /// A table whose columns do not all fit beside the graph takes the whole pane until it is left.
    pub fn enter(&self, session: &mut Session, cx: &Context) {
        session.show(Tab::Table);
        session.focus = Focus::Panel;
        let beside_graph = (cx.area.width / 2).min(WIDEST_PANEL);
        if selected_sheet(session).is_some_and(|sheet| !fits(&sheet, beside_graph, &cx.theme)) {
            session.split = Split::PanelOnly;
        }
    }

    pub fn is_typing(&self) -> bool {
        self.entry.is_some()
    }

    /// Whether the rows on show are distributions, as those of no other content are.
    pub fn has_rows(&self, session: &Session) -> bool {
        selected_sheet(session).is_some_and(|sheet| sheet.content == Content::Chances)
    }

    pub fn abandon(&mut self) {
        self.entry = None;
    }

    pub fn sync(&mut self, session: &Session) {
        let node = session.selected();
        if node != self.node {
            *self = Self { node, ..Self::default() };
        }
        if !session.is_in(Tab::Table) || selected_sheet(session).is_none() {
            self.entry = None;
            self.typed.clear();
        }
        self.shift(session, 0, 0);
    }

    pub fn input(&mut self, event: &Event, session: &mut Session, cx: &mut Context) -> bool {
        match event {
            _ if !session.is_on_node() => false,
            Event::Mouse(_) => self.mouse(event, session, cx),
            _ if !session.is_in(Tab::Table) => false,
            Event::Paste(text) => {
                self.paste(text, session, cx);
                true
            }
            Event::Key(key) => self.key(key.code, Key::from(*key), session, cx),
            _ => false,
        }
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let Some(node) = session.selected() else { return };
        let (area, has_focus) = (session.areas.panel, session.is_in(Tab::Table));
        let Some(sheet) = selected_sheet(session) else {
            let report = words::decision(session.model(), &session.model().nodes[node], cx);
            return cx.theme.write_lines(cx.theme.lay_out(&report, area.width), area, buf);
        };
        let caret = Caret { cell: self.cursor, entry: self.entry.as_deref(), has_focus };
        let (mut rows, below) = self.grid.draw(&sheet, caret, area, cx, buf);
        let shows_fault = rows.any(|row| sheet.fault(row).is_some());
        let remarks = self.remarks(&sheet, has_focus, shows_fault, cx);
        cx.theme.write_lines(cx.theme.lay_out(&remarks, below.width), below, buf);
    }

    fn remarks(&self, sheet: &Sheet, has_focus: bool, shows_fault: bool, cx: &Context) -> Report {
        let mut report = Report::default();
        let sign = Rich::new("✗ ", Role::Error);
        if let Some(fault) = sheet.fault(self.cursor.row).filter(|_| has_focus) {
            report.say(sign.and(format!("This row {fault}."), Role::Warning));
            report.say(cx.with_keys(
                "{table.complete} gives this cell the rest, and {table.normalise} scales the row.",
            ));
            return report;
        }
        if shows_fault {
            report.say(sign.and("marks a row that does not sum to 1.", Role::Warning));
        }
        report.say(sheet.in_words(self.cursor, cx.details));
        if has_focus {
            report.aside(self.what_to_type(sheet));
        } else if sheet.get(Cell { row: self.cursor.row, column: 0 }).is_some() {
            report.say(cx.with_keys("{table.edit} goes into the table, to read or edit."));
        } else {
            report.say(cx.with_keys("{table.edit} gives it numbers; it has none yet."));
        }
        if sheet.content == Content::Payoffs && sheet.node.parents.is_empty() {
            report
                .gap()
                .say("Connect a decision or a chance node to it, and each state gets its own payoff.");
        }
        if sheet.content == Content::Gate && !sheet.model.is_noisy_or(sheet.node) {
            report.gap().say(format!(
                "What a row leaves goes to {} = {}. Of all that the causes bring about, the state furthest right wins.", sheet.node.label(),
                sheet.state_at(0)
            ));
        } else if sheet.content == Content::Gate && cx.details {
            report.gap().say("P(no effect) = (1 − leak) × Π (1 − strength), over the causes that hold");
        }
        report
    }

    fn what_to_type(&self, sheet: &Sheet) -> String {
        let column = self.cursor.column;
        match (sheet.content, sheet.sloped(column)) {
            (Content::Payoffs, _) => "Type a payoff. Higher is better, so a cost is negative.".into(),
            (Content::Normals, _) if !sheet.has(self.cursor) => {
                "The first step has no step before it.".into()
            }
            (Content::Normals, Some(parent)) => {
                format!("Type how far the mean moves as {} rises by 1.", words::labelled(sheet.model, parent))
            }
            (Content::Normals, None) if column > 0 => "Type the standard deviation, or variance=4.".into(),
            (Content::Normals, None) if sheet.part(self.cursor.row).sloped.is_empty() => {
                "Type the mean.".into()
            }
            (Content::Normals, None) => "Type the mean with every Gaussian parent at 0.".into(),
            (Content::Chances | Content::Gate, _) => {
                let partner = sheet.partner(self.cursor).filter(|partner| !self.typed.contains(partner));
                let follows = if partner.is_some() { " The other state takes the rest." } else { "" };
                format!("Type 0.25, 1/4 or 25%, or paste from a spreadsheet.{follows}")
            }
        }
    }

    /// Whether `typed` could begin what the cursor's cell takes. Any other key is a command.
    fn starts_entry(&self, typed: char, session: &Session) -> bool {
        selected_sheet(session).is_some_and(|sheet| match typed {
            '0'..='9' | '.' => true,
            '-' | '+' | '−' => matches!(sheet.content, Content::Payoffs | Content::Normals),
            'v' | 's' => sheet.is_deviation(self.cursor.column),
            _ => false,
        })
    }

    /// An entry, once started, takes every character.
    fn key(&mut self, code: KeyCode, key: Key, session: &mut Session, cx: &mut Context) -> bool {
        let starts = code.as_char().is_some_and(|typed| self.starts_entry(typed, session));
        match (code, &mut self.entry) {
            (KeyCode::Char(typed), Some(entry)) if key.types_text() => {
                entry.extend((entry.len() < LONGEST_ENTRY).then_some(typed));
            }
            (KeyCode::Char(typed), None) if starts && key.types_text() => self.entry = Some(typed.into()),
            (KeyCode::Backspace, Some(entry)) => drop(entry.pop()),
            (KeyCode::Char('u'), Some(entry)) => entry.clear(),
            // Any other chord may be a habit from another editor. If it ended the number, the next digit
            // would start a new one in its place.
            (_, Some(_)) if key.is_chord() => {
                let ends_entry = ENDING_AN_ENTRY.iter().any(|command| cx.keymap.keys(command).contains(&key));
                return !ends_entry || !self.commit(session, cx);
            }
            _ => return false,
        }
        true
    }

    fn mouse(&mut self, event: &Event, session: &mut Session, cx: &mut Context) -> bool {
        let area = session.areas.panel;
        if let Some(lines) = wheel(event, area) {
            if session.is_in(Tab::Table) {
                self.step(session, cx, lines, 0)
            } else {
                self.shift(session, lines, 0)
            }
            return true;
        }
        let clicked = click(event, area)
            .zip(selected_sheet(session))
            .and_then(|(at, sheet)| self.grid.cell_at(&sheet, self.cursor, at, area, &cx.theme));
        if let Some(cell) = clicked {
            (self.cursor, session.focus) = (cell, Focus::Panel);
        }
        clicked.is_some()
    }

    /// Changes a copy of the numbers, and makes that one edit. Says whether it worked.
    fn change(
        session: &mut Session,
        cx: &mut Context,
        change: impl FnOnce(&mut Sheet) -> Result<Option<String>, String>,
    ) -> bool {
        let Some(mut sheet) = selected_sheet(session) else { return false };
        let said = change(&mut sheet);
        let edit = sheet.into_edit();
        let apply = |said| session.document.edit(edit).map(|_| said).map_err(|error| error.to_string());
        let outcome = said.and_then(apply);
        match &outcome {
            Ok(Some(said)) => cx.say(said.as_str()),
            Ok(None) => {}
            Err(error) => cx.fail(format!("Nothing was changed: {error}.")),
        }
        outcome.is_ok()
    }

    /// Puts what was typed into its cell. `false` leaves it open for correction.
    pub fn commit(&mut self, session: &mut Session, cx: &mut Context) -> bool {
        let Some(typed) = self.entry.take().filter(|typed| !typed.trim().is_empty()) else { return true };
        let cell = self.cursor;
        let is_set = Self::change(session, cx, |sheet| {
            let partner = sheet.partner(cell).filter(|partner| !self.typed.contains(partner));
            let rest = sheet.set(cell, &typed, partner)?;
            let state = |cell: Cell| sheet.node.state_label(cell.column);
            Ok(rest.zip(partner).map(|(rest, partner)| {
                format!("{} is {typed}, so {} is now {}.", state(cell), state(partner), exact(rest))
            }))
        });
        if is_set {
            self.typed.insert(cell);
        } else {
            self.entry = Some(typed);
        }
        is_set
    }

    fn shift(&mut self, session: &Session, rows: isize, columns: isize) {
        let Some(sheet) = selected_sheet(session) else { return };
        self.cursor = Cell {
            row: self.cursor.row.saturating_add_signed(rows).min(sheet.rows - 1),
            column: self.cursor.column.saturating_add_signed(columns).min(sheet.columns - 1),
        };
    }

    pub fn go(&mut self, motion: Motion, session: &mut Session, cx: &mut Context) {
        // A page keeps one row of the last in view.
        let in_view =
            |sheet| self.grid.rows_in_view(&sheet, self.cursor, session.areas.panel, &cx.theme).len();
        let page = selected_sheet(session).map_or(0, in_view).max(2) - 1;
        let (rows, columns) = motion.offsets(page as isize);
        self.step(session, cx, rows, columns);
    }

    fn step(&mut self, session: &mut Session, cx: &mut Context, rows: isize, columns: isize) {
        if self.commit(session, cx) {
            self.shift(session, rows, columns);
        }
    }

    /// From the foot of a column that leaves the rows unfinished, this goes to the top of the next.
    pub fn accept(&mut self, session: &mut Session, cx: &mut Context) {
        let Some(sheet) = self.commit(session, cx).then(|| selected_sheet(session)).flatten() else { return };
        let Cell { row, column } = self.cursor;
        let is_unfinished =
            sheet.content == Content::Normals || sheet.columns > 2 || sheet.fault(row).is_some();
        let turns = row + 1 == sheet.rows && column + 1 < sheet.columns && is_unfinished;
        self.cursor = if turns { Cell { row: 0, column: column + 1 } } else { Cell { row: row + 1, column } };
        if !sheet.has(self.cursor) {
            self.cursor.row = sheet.later.rows.start;
        }
    }

    pub fn next(&mut self, session: &mut Session, cx: &mut Context) {
        let Some(sheet) = self.commit(session, cx).then(|| selected_sheet(session)).flatten() else { return };
        let Cell { row, column } = self.cursor;
        let turns = column + 1 == sheet.columns && row + 1 < sheet.rows;
        self.cursor = if turns { Cell { row: row + 1, column: 0 } } else { Cell { row, column: column + 1 } };
        while !sheet.has(self.cursor) {
            self.cursor.column += 1;
        }
    }

    pub fn retype(&mut self, session: &Session) {
        self.entry = selected_sheet(session).map(|sheet| sheet.as_typed(self.cursor).unwrap_or_default());
    }

    pub fn complete(&mut self, session: &mut Session, cx: &mut Context) {
        Self::change(session, cx, |sheet| {
            sheet.complete(self.cursor)?;
            Ok(sheet.get(self.cursor).map(|rest| format!("The rest of the row leaves {}.", exact(rest))))
        });
    }

    pub fn normalise(&mut self, session: &mut Session, cx: &mut Context, all: bool) {
        Self::change(session, cx, |sheet| {
            let rows = if all { 0..sheet.rows } else { self.cursor.row..self.cursor.row + 1 };
            let faulty: Vec<_> = rows.filter(|&row| sheet.fault(row).is_some()).collect();
            faulty.iter().try_for_each(|&row| sheet.normalise(row))?;
            Ok(Some(match faulty.len() {
                0 => "Nothing needed scaling.".into(),
                rows => format!("Scaled {} to sum to 1.", counted(rows, "row")),
            }))
        });
    }

    pub fn next_fault(&mut self, session: &mut Session, cx: &mut Context) {
        let Some(sheet) = selected_sheet(session) else { return };
        let mut rows = (1..=sheet.rows).map(|ahead| (self.cursor.row + ahead) % sheet.rows);
        match rows.find(|&row| sheet.fault(row).is_some()) {
            Some(row) => self.cursor.row = row,
            None => cx.say("Every row sums to 1."),
        }
    }

    fn paste(&mut self, text: &str, session: &mut Session, cx: &mut Context) {
        self.entry = None;
        Self::change(session, cx, |sheet| {
            let are_probabilities = matches!(sheet.content, Content::Chances | Content::Gate);
            let block = table::pasted_cells(text, are_probabilities).map_err(|fault| fault.to_string())?;
            sheet.paste(self.cursor, &block).map(Some)
        });
    }
}
