//! A row of chances laid end to end from 0 to 1, and the random number that falls on it.

use itertools::Itertools;

use crate::analysis::Wording;
use crate::infer::trace::falls_on;
use crate::report::panel::{pointed, rows_near};
use crate::report::{Align, Report, Table};
use crate::text::number::{probability, told_apart};
use crate::text::{Rich, Role, cells};

const WIDEST_BAR: usize = 64;
/// A table of a row lists this many outcomes.
pub const MOST_OUTCOMES: usize = 6;

pub struct Row {
    pub outcomes: Vec<String>,
    pub chances: Vec<f64>,
    pub number: f64,
    /// The outcome that the number falls on.
    pub hit: usize,
    /// Where each outcome starts, and then 1.
    bounds: Vec<f64>,
}

impl Row {
    pub fn new(outcomes: Vec<String>, chances: Vec<f64>, number: f64) -> Self {
        let mut bounds = vec![0.0];
        for chance in &chances {
            bounds.push((bounds[bounds.len() - 1] + chance).min(1.0));
        }
        let last = chances.iter().rposition(|&chance| chance > 0.0).unwrap_or(0);
        bounds[last + 1..].fill(1.0);
        Self { hit: falls_on(&chances, number), outcomes, chances, number, bounds }
    }

    /// Writes the number and the bounds, with the digits that show on which side of each it lies.
    pub fn show(&self, wording: &Wording) -> impl Fn(f64) -> String + use<> {
        told_apart(
            &[self.bounds[self.hit], self.number, self.bounds[self.hit + 1]],
            wording.digits,
            probability,
        )
    }

    pub fn number(&self, wording: &Wording) -> String {
        self.show(wording)(self.number)
    }

    /// `0.1 to 0.3`
    pub fn range(&self, outcome: usize, wording: &Wording) -> String {
        let show = self.show(wording);
        match self.chances[outcome] {
            0.0 => "none".into(),
            _ => format!("{} to {}", show(self.bounds[outcome]), show(self.bounds[outcome + 1])),
        }
    }

    /// The outcomes that a table lists.
    pub fn listed(&self) -> Vec<usize> {
        rows_near(&[self.hit], self.chances.len(), MOST_OUTCOMES)
    }

    /// The number over its place on the bar, and the names under their parts.
    pub fn picture(&self, wording: &Wording) -> Vec<Rich> {
        let width = wording.width.clamp(8, WIDEST_BAR);
        let edges = self.edges(width);
        let (left, right) = (edges[self.hit], edges[self.hit + 1]);
        let along = ((self.number - self.bounds[self.hit]) / self.chances[self.hit]).clamp(0.0, 1.0);
        let pointer = (left + (along * (right - left) as f64) as usize).min(right - 1);
        let number = self.number(wording);
        let (indent, label) = match pointer.checked_sub(number.len() + 1) {
            Some(indent) if pointer + 2 + number.len() > width => (indent, format!("{number} ▼")),
            _ => (pointer, format!("▼ {number}")),
        };
        let (mut bar, mut names) = (Rich::default(), Rich::default());
        let parts = edges.iter().tuple_windows().enumerate().filter(|(_, (from, to))| from < to);
        for (nth, (outcome, (&from, &to))) in parts.enumerate() {
            let (glyph, role) = if outcome == self.hit {
                ("█", Role::Warning)
            } else {
                (["░", "▒"][nth % 2], Role::Muted)
            };
            bar.push(glyph.repeat(to - from), role);
            let name = Rich::new(&self.outcomes[outcome], role).spelled(wording.ascii);
            // A name may run on under the next part, which then has its own further along.
            let start = from.max(names.width() + usize::from(!names.is_empty()));
            let start = if to == width { start.min(width.saturating_sub(name.width())) } else { start };
            if (names.is_empty() || start > names.width()) && start < to && start + name.width() <= width {
                names = names.clone().and(" ".repeat(start - names.width()), Role::Plain).then(&name);
            }
        }
        vec![Rich::from(" ".repeat(indent)).and(label, Role::Strong), bar, names]
    }

    /// The cell at which each outcome starts, and then `width`. The one that is hit has a cell however small its chance,
    /// as has every other that can happen if there is room.
    fn edges(&self, width: usize) -> Vec<usize> {
        let is_roomy = self.chances.len() <= width / 2;
        let has_cell = |at: usize| usize::from(at == self.hit || (is_roomy && self.chances[at] > 0.0));
        let shared = width - (0..self.chances.len()).map(has_cell).sum::<usize>();
        let (mut edges, mut kept) = (vec![0], 0);
        for (at, bound) in self.bounds[1..].iter().enumerate() {
            kept += has_cell(at);
            edges.push(kept + (bound * shared as f64).round() as usize);
        }
        edges
    }

    /// Each outcome with its chance and the numbers that give it.
    pub fn table(&self, wording: &Wording) -> Report {
        let mut table = Table::new([("", Align::Left), ("chance", Align::Right), ("numbers", Align::Right)]);
        let listed = self.listed();
        for &at in &listed {
            let role = if at == self.hit { Role::Warning } else { Role::Plain };
            let name = pointed(at == self.hit, &Rich::new(cells::truncate(&self.outcomes[at], 24), role));
            let [chance, range] = [probability(self.chances[at], wording.digits), self.range(at, wording)];
            table.row([name, chance.into(), Rich::new(range, role)]);
        }
        let mut report = Report::from(table);
        report.and_more(self.chances.len(), listed.len(), "state");
        report
    }
}
