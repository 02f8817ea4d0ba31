//! The table entries that an answer is most sensitive to, as a tornado chart.

use itertools::Itertools;

use super::{Row, Sheet, Wording};
use crate::infer::analysis::{Entry, Sensitivity};
use crate::text::Align::{Left, Right};
use crate::text::number::probability;
use crate::text::{Grid, Rich, Role};

/// How the bars for an entry's lowered and raised odds look.
const BARS: [(&str, Role); 2] = [("▒", Role::Blue), ("█", Role::Red)];

/// One linear scale for all the bars, with the present answer on the line between two wings.
struct Scale {
    now: f64,
    per_cell: f64,
    wings: [usize; 2],
}

impl Scale {
    fn new(now: f64, [low, high]: [f64; 2], cells: usize) -> Self {
        let per_cell = (high - low) / cells as f64;
        let left = (((now - low) / per_cell).round() as usize).clamp(1, cells - 1);
        Self { now, per_cell, wings: [left, cells - left] }
    }

    fn bars(&self, entry: &Entry) -> Rich {
        let wing = |side: usize| {
            let which = if entry.answers[1] > entry.answers[0] { side } else { 1 - side };
            let cells = ((entry.answers[which] - self.now).abs() / self.per_cell).round() as usize;
            let (glyph, role) = BARS[which];
            // A whole cell would overstate a bar that rounds to none.
            let (glyph, cells) = if cells == 0 { ("·", 1) } else { (glyph, cells.min(self.wings[side])) };
            (glyph.repeat(cells), role, " ".repeat(self.wings[side] - cells))
        };
        let ((left, left_role, before), (right, right_role, after)) = (wing(0), wing(1));
        Rich::from(before)
            .and(left, left_role)
            .and("│", Role::Frame)
            .and(right, right_role)
            .and(after, Role::Plain)
    }
}

impl Wording<'_> {
    pub fn tornado(&self, found: &Sensitivity) -> Sheet {
        let note =
            "One at a time, the rest of its row in proportion. Entries of 0 and 1 have no odds to change.";
        let mut sheet = self.headed("Most sensitive table entries", note);
        let entries = &found.entries[..found.entries.len().min(self.rows)];
        let Some((low, high)) = entries.iter().flat_map(|entry| entry.answers).minmax().into_option() else {
            sheet.aside("No entry between 0 and 1 moves it.");
            return sheet;
        };
        let [(lowered, lowered_role), (raised, raised_role)] = BARS;
        let legend = Rich::new(lowered, lowered_role).and(" odds halved  ", Role::Muted);
        sheet.say(legend.and(raised, raised_role).and(" odds doubled", Role::Muted));
        let cells = if self.is_roomy() { self.width.min(120) / 4 } else { self.width.max(30) * 2 / 5 - 2 };
        let scale = Scale::new(found.now, [low, high], cells);
        let line = |entry: &Entry| {
            let (least, most) = entry.answers.into_iter().minmax().into_option().unwrap_or_default();
            let mut cells = vec![self.entry_label(entry).into(), scale.bars(entry)];
            if self.is_roomy() {
                cells.insert(1, self.percent(least).into());
                cells.push(self.percent(most).into());
            }
            (cells, Row::about(entry.node, self.entry_detail(entry)))
        };
        let mut grid =
            Grid::plain([Left, Right, Right, Right].into_iter().take(if self.is_roomy() { 4 } else { 2 }));
        if !self.is_roomy() {
            let [low, high] = [low, high].map(|p| self.percent(p));
            let axis = format!("{low} {high:>0$}", cells.saturating_sub(low.len()));
            grid.row([Rich::default(), Rich::new(axis, Role::Muted)]);
        }
        sheet.table(grid, entries.iter().map(line)).more(found.moving, entries.len());
        sheet
    }

    fn entry_label(&self, entry: &Entry) -> String {
        let own = self.assignment(entry.node, entry.state);
        match self.network.rows(entry.node).label(entry.row) {
            row if row.is_empty() => own,
            row => format!("{own}|{}", row.replace(", ", ",")),
        }
    }

    fn entry_detail(&self, entry: &Entry) -> String {
        let parents = self.assignments(&self.network.node(entry.node).parents, entry.row);
        let bar = if parents.is_empty() { "" } else { " | " };
        let [value, lowered, raised] =
            [entry.value, entry.varied[0], entry.varied[1]].map(|p| probability(p, 3));
        let [first, second] = self.told_apart(entry.answers);
        format!(
            "P({}{bar}{parents}) is {value}. At {lowered}, the answer would be {first}; at {raised}, {second}.",
            self.assignment(entry.node, entry.state)
        )
    }
}
