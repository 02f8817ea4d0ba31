//! Draws a [`Sheet`], at a cost that depends only on what is in view. Parents that do not fit as columns are named
//! over the grid, which then shows the block of rows that share their states with the cursor's.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::sheet::{Cell, Content, Sheet};
use crate::draw::Theme;
use crate::report::fit_columns;
use crate::text::names::shortened;
use crate::text::number::grouped;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::widgets::{Scroll, mark_more};

const WIDEST_LABEL: usize = 30;
/// A state up to this long, and as much of a parent's name, is not cut to make room for another column.
const READABLE_LABEL: usize = 12;
const NARROWEST_NUMBER: usize = 6;
const WIDEST_NUMBER: usize = 12;
/// The least room for a gap and the cursor's cell in words.
const BELOW: u16 = 4;
/// Enough states or numbers to judge how wide a column should be.
const MOST_MEASURED: usize = 200;

#[derive(Default)]
pub struct Grid {
    down: Scroll,
    across: Scroll,
}

/// The cursor, and what is being typed at it.
#[derive(Clone, Copy)]
pub struct Caret<'a> {
    pub cell: Cell,
    pub entry: Option<&'a str>,
    pub has_focus: bool,
}

/// The widths of the columns, each with the space after it.
struct Widths {
    /// For the last of the parents, if not all fit.
    labels: Vec<usize>,
    number: usize,
    /// In place of `number`, for each column of a Gaussian node, whose headings differ much in length.
    own: Vec<usize>,
    /// How many columns of numbers fit.
    across: usize,
}

/// Where everything goes.
struct GridLayout {
    widths: Widths,
    /// The lines between the title and the rows.
    head: Vec<Rich>,
    rows: Range<usize>,
    columns: Range<usize>,
    body: Rect,
}

impl Widths {
    fn new(sheet: &Sheet, width: u16, theme: &Theme) -> Self {
        let heading = (0..sheet.columns.min(MOST_MEASURED))
            .map(|column| cells::width(&sheet.column_name(column)))
            .max()
            .unwrap_or(0);
        let digits = number_width(sheet, theme);
        let of_heading =
            |column| cells::width(&sheet.column_name(column)).min(WIDEST_LABEL).max(digits - 1) + 2;
        let own = (0..sheet.columns)
            .take_while(|_| sheet.content == Content::Normals)
            .map(of_heading)
            .collect_vec();
        let number = own.iter().copied().max().unwrap_or(heading.min(WIDEST_NUMBER).max(digits) + 1);
        let all = if own.is_empty() { number * sheet.columns } else { own.iter().sum() };
        let room = usize::from(width).saturating_sub(1);
        let wanted = label_widths(sheet);
        let last = wanted.last().map_or(0, |&(_, least)| least);
        let least: usize = wanted.iter().map(|(_, least)| least).sum();
        // The labels give way if that brings every state into view.
        let for_numbers = if all + least <= room { all } else { all.min(number.max(room * 3 / 5)) };
        let for_labels = room.saturating_sub(for_numbers).max(last);
        // The first parents change least often, so they are the ones to go.
        let mut kept = &wanted[..];
        while kept.iter().map(|(_, least)| least).sum::<usize>() > for_labels {
            kept = &kept[1..];
        }
        let labels = fit_columns(kept, for_labels);
        let left = room.saturating_sub(labels.iter().sum());
        Self { across: if all <= left { sheet.columns } else { (left / number).max(1) }, labels, number, own }
    }

    fn of(&self, column: usize) -> usize {
        *self.own.get(column).unwrap_or(&self.number)
    }
}

/// Whether every parent and every state has a column in a panel of `width`.
pub fn fits(sheet: &Sheet, width: u16, theme: &Theme) -> bool {
    let widths = Widths::new(sheet, width, theme);
    widths.labels.len() == sheet.label_names().len() && widths.across >= sheet.columns
}

impl Grid {
    fn layout(&self, sheet: &Sheet, cursor: Cell, area: Rect, theme: &Theme) -> GridLayout {
        let widths = Widths::new(sheet, area.width, theme);
        let columns = self.across.window(sheet.columns, widths.across, Some(cursor.column));
        let folded = sheet.label_names().len() - widths.labels.len();
        let (mut head, mut block) = (Vec::new(), 0..sheet.rows);
        if folded > 0 {
            let labels;
            (block, labels) = sheet.block(cursor.row, folded);
            let shared = Rich::from("The rows where ").and(labels, Role::Accent);
            head = shared
                .spelled(theme.ascii)
                .wrapped_within(area.width.into(), (area.height / 4).max(1).into());
        }
        head.extend(heading(sheet, &widths, &columns));
        let above = 1 + head.len() as u16;
        let height = area.height.saturating_sub(above + room_below(sheet, area)).max(1);
        let window = self.down.window(block.len(), height.into(), Some(cursor.row - block.start));
        let body = Rect { y: area.y + above, height, ..area };
        GridLayout { widths, head, rows: block.start + window.start..block.start + window.end, columns, body }
    }

    pub fn rows_in_view(&self, sheet: &Sheet, cursor: Cell, area: Rect, theme: &Theme) -> Range<usize> {
        self.layout(sheet, cursor, area, theme).rows
    }

    pub fn cell_at(
        &self,
        sheet: &Sheet,
        cursor: Cell,
        at: Position,
        area: Rect,
        theme: &Theme,
    ) -> Option<Cell> {
        let GridLayout { widths, mut rows, columns, body, .. } = self.layout(sheet, cursor, area, theme);
        let mut across = usize::from(at.x - body.x).saturating_sub(widths.labels.iter().sum());
        let row = rows.nth(at.y.checked_sub(body.y)?.into())?;
        for column in columns {
            if across < widths.of(column) {
                return Some(Cell { row, column });
            }
            across -= widths.of(column);
        }
        None
    }

    /// Gives the rows that show, and the room that is left under them.
    pub fn draw(
        &self,
        sheet: &Sheet,
        caret: Caret,
        area: Rect,
        cx: &Context,
        buf: &mut Buffer,
    ) -> (Range<usize>, Rect) {
        let theme = &cx.theme;
        let layout = self.layout(sheet, caret.cell, area, theme);
        let above = [sheet.title(cx.details)].into_iter().chain(layout.head.iter().cloned());
        let lines = above
            .chain(layout.lines(sheet, caret, theme))
            .chain([layout.place(sheet, caret.cell)])
            .collect_vec();
        let has_gap = layout.rows.len() < usize::from(layout.body.height)
            && lines.last().is_some_and(|place| !place.is_empty());
        let used = (lines.len() as u16 + u16::from(has_gap)).min(area.height);
        theme.write_lines(lines, area, buf);
        mark_more(
            &layout.rows,
            sheet.rows,
            Rect { height: layout.rows.len() as u16, ..layout.body },
            theme,
            buf,
        );
        let sides = [
            (layout.columns.start > 0, "◀", area.x - 1),
            (layout.columns.end < sheet.columns, "▶", area.right()),
        ];
        for (_, arrow, x) in sides.into_iter().filter(|(more, ..)| *more) {
            theme.write(Rich::new(arrow, Role::Accent), Rect::new(x, layout.body.y - 1, 1, 1), buf);
        }
        (layout.rows, Rect { y: area.y + used, height: area.height - used, ..area })
    }
}

impl GridLayout {
    fn lines(&self, sheet: &Sheet, caret: Caret, theme: &Theme) -> Vec<Rich> {
        let labels = self.rows.clone().map(|row| sheet.row_labels(row)).collect_vec();
        let mut lines = vec![Rich::default(); labels.len()];
        for (from_end, width) in self.widths.labels.iter().rev().enumerate().rev() {
            let column = labels.iter().map(|row| row[row.len() - 1 - from_end]).collect_vec();
            for ((line, label), row) in
                lines.iter_mut().zip(shortened(&column, width - 1)).zip(self.rows.clone())
            {
                let role = if row == caret.cell.row { Role::Accent } else { Role::Plain };
                line.push(cells::left(&label, *width), role);
            }
        }
        for (line, row) in lines.iter_mut().zip(self.rows.clone()) {
            line.append(&self.numbers(sheet, row, caret, theme));
        }
        lines
    }

    fn numbers(&self, sheet: &Sheet, row: usize, caret: Caret, theme: &Theme) -> Rich {
        let (mut line, is_faulty) = (Rich::default(), sheet.fault(row).is_some());
        for cell in self.columns.clone().map(|column| Cell { row, column }) {
            let (number, mut width) = (sheet.rounded(cell, theme.digits), self.widths.of(cell.column) - 1);
            let (text, role) = match caret.entry {
                _ if cell != caret.cell => (number, if is_faulty { Role::Warning } else { Role::Plain }),
                Some(typed) => {
                    // In the last column, a long entry may use the room to its right.
                    if cell.column + 1 == self.columns.end {
                        let used = self.widths.labels.iter().sum::<usize>() + line.width() + 2;
                        width =
                            width.max(usize::from(self.body.width).saturating_sub(used).min(typed.len() + 1));
                    }
                    (tail(typed, width - 1) + "_", Role::Lit)
                }
                None => (number, if caret.has_focus { Role::Selected } else { Role::Accent }),
            };
            line.push(format!(" {}", cells::left(&text, width)), role);
        }
        line.and(if is_faulty { "✗" } else { "" }, Role::Error)
    }

    /// Where the cursor is and what the arrows at the edges mean, if some of the table is out of sight.
    fn place(&self, sheet: &Sheet, cursor: Cell) -> Rich {
        let mut parts = Vec::new();
        if self.rows.len() < sheet.rows {
            parts.push(format!("Row {} of {}", grouped(cursor.row as u64 + 1), grouped(sheet.rows as u64)));
        }
        let sides = [
            (&self.rows, sheet.rows, ["▲", "▼"], "more"),
            (
                &self.columns,
                sheet.columns,
                ["◀", "▶"],
                if sheet.content == Content::Chances { "more states" } else { "more columns" },
            ),
        ];
        for (shown, total, [back, on], what) in
            sides.into_iter().filter(|(shown, total, ..)| shown.len() < *total)
        {
            let (back, on) =
                (if shown.start > 0 { back } else { "" }, if shown.end < total { on } else { "" });
            parts.push(format!("{back}{on} {what}"));
        }
        Rich::new(parts.join("  "), Role::Muted)
    }
}

/// The parents' names, on two lines if some need that, and the node's states.
fn heading(sheet: &Sheet, widths: &Widths, columns: &Range<usize>) -> Vec<Rich> {
    let names = sheet.label_names();
    let names = names[names.len() - widths.labels.len()..].iter().zip(&widths.labels);
    let (starts, ends): (Vec<_>, Vec<_>) = names.map(|(name, width)| broken(name, width - 1)).unzip();
    let [mut upper, mut lower] = [Rich::default(), Rich::default()];
    for (at, &width) in widths.labels.iter().enumerate() {
        upper.push(cells::left(starts[at], width), Role::Muted);
        lower.push(cells::left(&shortened(&ends, width - 1)[at], width), Role::Muted);
    }
    let states = columns.clone().map(|column| sheet.column_name(column)).collect_vec();
    let states = states.iter().map(String::as_str).collect_vec();
    for (state, column) in shortened(&states, widths.number - 1).into_iter().zip(columns.clone()) {
        lower.push(format!(" {}", cells::left(&state, widths.of(column) - 1)), Role::Strong);
    }
    if starts.iter().all(|start| start.is_empty()) { vec![lower] } else { vec![upper, lower] }
}

/// The words of `name` that fill a first line of `width`, if it needs two, and the rest.
fn broken(name: &str, width: usize) -> (&str, &str) {
    let spaces =
        name.match_indices(' ').map(|(at, _)| at).take_while(|&at| cells::width(&name[..at]) <= width);
    match spaces.last().filter(|_| cells::width(name) > width) {
        Some(at) => (&name[..at], &name[at + 1..]),
        None => ("", name),
    }
}

/// The rows leave room to say a cell in full.
fn room_below(sheet: &Sheet, area: Rect) -> u16 {
    let words = sheet.in_words(Cell { row: sheet.rows - 1, column: 0 }, false).width();
    // Other cells have longer names, and lines break between words.
    let lines = (words * 4 / 3).div_ceil(area.width.max(1).into()).min(usize::from(area.height) * 2 / 5);
    BELOW.max(2 + lines as u16)
}

fn tail(text: &str, length: usize) -> String {
    match text.chars().count().saturating_sub(length) {
        0 => text.into(),
        hidden => "…".chars().chain(text.chars().skip(hidden + 1)).collect(),
    }
}

/// A large table gets the room that any number could need, so that its columns stay still as it scrolls.
fn number_width(sheet: &Sheet, theme: &Theme) -> usize {
    if sheet.rows * sheet.columns > MOST_MEASURED {
        return if matches!(sheet.content, Content::Chances | Content::Gate) {
            theme.digits + 4
        } else {
            WIDEST_NUMBER
        };
    }
    let cells = (0..sheet.rows).cartesian_product(0..sheet.columns).map(|(row, column)| Cell { row, column });
    cells
        .map(|cell| sheet.rounded(cell, theme.digits).len())
        .fold(NARROWEST_NUMBER, usize::max)
        .min(WIDEST_NUMBER)
}

/// For each column of labels, the width that it wants and the least that can be read.
fn label_widths(sheet: &Sheet) -> Vec<(usize, usize)> {
    fn widest<'a>(names: impl IntoIterator<Item = &'a str>) -> usize {
        names.into_iter().take(MOST_MEASURED).map(cells::width).max().unwrap_or(0)
    }
    let widths = |wanted: usize, least: usize| (wanted.min(WIDEST_LABEL) + 1, least.min(READABLE_LABEL) + 1);
    if sheet.content == Content::Gate {
        let causes = widest((0..sheet.rows).flat_map(|row| sheet.row_labels(row)));
        return vec![widths(causes, causes)];
    }
    let step = sheet.first.is_some().then(|| 1 + widest(sheet.row_labels(0).into_iter().take(1)));
    let of_parent = |&parent| widest(sheet.model.nodes[parent].state_labels());
    let column = |(name, states): (String, usize)| {
        let on_two_lines = widest(<[_; 2]>::from(broken(&name, READABLE_LABEL)));
        widths(cells::width(&name).max(states), on_two_lines.max(states))
    };
    sheet
        .label_names()
        .into_iter()
        .zip(step.into_iter().chain(sheet.later.given.iter().map(of_parent)))
        .map(column)
        .collect()
}
