//! Items to choose among, narrowed by what has been typed.

use std::cell::Cell;

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::scroll::{Scroll, click, lines_moved, mark_more};
use crate::draw::Theme;
use crate::report::fit_columns;
use crate::text::{Rich, Role, cells};

const MOST_SHOWN: usize = 30;

#[derive(Clone, Debug)]
pub struct Item {
    pub(super) label: String,
    detail: String,
    /// The label, and all else that typing matches, in lower case.
    folded: [String; 2],
    names: Vec<String>,
}

impl Item {
    pub fn new(label: impl Into<String>) -> Self {
        let label = label.into();
        Self {
            folded: [label.to_lowercase(), String::new()],
            label,
            detail: String::new(),
            names: Vec::new(),
        }
    }

    /// Dimmer text beside the label, which typing also matches.
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self.folded[1] = self.detail.to_lowercase();
        self
    }

    /// Names that are not shown. Typing one whole puts the item first.
    pub fn named<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.names = names.into_iter().map(str::to_lowercase).collect();
        self.folded[1] += &format!(" {}", self.names.join(" "));
        self
    }

    /// Words that are not shown, but that typing matches.
    pub fn found_by(mut self, words: &str) -> Self {
        self.folded[1] += &format!(" {}", words.to_lowercase());
        self
    }

    /// Lower is better: the label as typed, in another case, its start, then words anywhere.
    fn rank(&self, typed: &str, folded: &str, words: &[&str]) -> Option<usize> {
        let [label, detail] = &self.folded;
        if !words.iter().all(|word| label.contains(word) || detail.contains(word)) {
            return None;
        }
        Some(if words.is_empty() || self.label == typed {
            0
        } else if label == folded || self.names.iter().any(|name| name == folded) {
            1
        } else if label.starts_with(folded) {
            2
        } else if words.iter().all(|word| label.contains(word)) {
            3
        } else {
            4
        })
    }
}

#[derive(Default)]
pub struct List {
    items: Vec<Item>,
    matching: Vec<usize>,
    /// A place in `matching`.
    pub cursor: Option<usize>,
    scroll: Scroll,
    drawn_at: Cell<Rect>,
}

impl List {
    pub fn new(items: Vec<Item>) -> Self {
        Self { matching: (0..items.len()).collect(), items, ..Self::default() }
    }

    pub fn narrow(&mut self, typed: &str) {
        let (typed, folded) = (typed.trim(), typed.trim().to_lowercase());
        let words = folded.split_whitespace().unique().collect_vec();
        let mut by_rank: [Vec<usize>; 5] = Default::default();
        for (at, item) in self.items.iter().enumerate() {
            if let Some(rank) = item.rank(typed, &folded, &words) {
                by_rank[rank].push(at);
            }
        }
        self.matching = by_rank.concat();
    }

    pub fn matches(&self) -> impl Iterator<Item = &Item> {
        self.matching.iter().map(|&at| &self.items[at])
    }

    /// The item under the cursor, with its position among all the items.
    pub fn chosen(&self) -> Option<(usize, &Item)> {
        self.matching.get(self.cursor?).map(|&at| (at, &self.items[at]))
    }

    pub fn height(&self) -> usize {
        self.matching.len().min(MOST_SHOWN)
    }

    /// Whether `event` was one that moves the cursor.
    pub fn moved_by(&mut self, event: &Event) -> bool {
        let Some(lines) = lines_moved(event) else { return false };
        let wanted = self.cursor.map_or(0, |at| at.saturating_add_signed(lines));
        self.cursor = self.matching.len().checked_sub(1).map(|last| wanted.min(last));
        true
    }

    /// Whether `event` was a click on an item, which is then under the cursor.
    pub fn clicked_by(&mut self, event: &Event) -> bool {
        let area = self.drawn_at.get();
        let row = click(event, area).map(|at| self.scroll.first() + usize::from(at.y - area.y));
        row.filter(|&row| row < self.matching.len()).map(|row| self.cursor = Some(row)).is_some()
    }

    pub fn render(&self, area: Rect, theme: &Theme, buf: &mut Buffer) {
        self.drawn_at.set(area);
        let window = self.scroll.window(self.matching.len(), area.height.into(), self.cursor);
        let shown = self.matching[window.clone()].iter().map(|&at| &self.items[at]).collect_vec();
        let widest =
            |text: fn(&Item) -> &str| shown.iter().map(|item| theme.width(text(item))).max().unwrap_or(0);
        let room = usize::from(area.width);
        let details = (widest(|item| &item.detail) + 2).min(room / 3);
        let labels = fit_columns(&[(widest(|item| &item.label), 0), (details, details)], room)[0];
        let lines = shown.iter().zip(window.clone()).map(|(item, at)| {
            let own = if item.detail.is_empty() { room.saturating_sub(2) } else { labels };
            let label = cells::left(&Rich::from(item.label.as_str()).spelled(theme.ascii).to_string(), own);
            let line = Rich::from(label).and(format!("  {}", item.detail), Role::Muted).spelled(theme.ascii);
            if self.cursor == Some(at) {
                Rich::new(cells::left(&line.to_string(), room), Role::Selected)
            } else {
                line
            }
        });
        theme.write_lines(lines, area, buf);
        mark_more(&window, self.matching.len(), area, theme, buf);
    }
}
