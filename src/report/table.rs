//! A table whose columns are as wide as their cells, and whose rows may point at the graph.

use std::ops::Range;

use itertools::Itertools;

use super::phrase::{Phrase, joined};
use crate::model::NodeId;
use crate::text::{Rich, Role};

/// The characters that fit across a page of a document.
pub const PAGE_WIDTH: usize = 88;
pub const GAP: usize = 2;
/// The fewest cells that a column of text is cut to.
const NARROWEST: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    /// For numbers. Such a column is the last to be cut when room is short.
    Right,
}

/// What a row or a passage is about. In a panel, the cursor stops on whatever has one.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub node: Option<NodeId>,
    /// The edges of a path, as parent and child.
    pub edges: Vec<(NodeId, NodeId)>,
    /// The row as a whole sentence, with nothing cut short.
    pub detail: String,
}

impl Link {
    pub fn about(node: impl Into<Option<NodeId>>, detail: String) -> Self {
        Self { node: node.into(), edges: Vec::new(), detail }
    }
}

/// Its labels are the columns of text that it starts with.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) aligns: Vec<Align>,
    pub(super) has_headings: bool,
    /// Any headings come first. Every row has a cell for each column.
    pub(super) rows: Vec<Vec<Phrase>>,
    /// By position in `rows`.
    pub(super) links: Vec<(usize, Link)>,
}

impl Table {
    /// A table with no row of headings.
    pub fn plain(aligns: impl IntoIterator<Item = Align>) -> Self {
        Self { aligns: aligns.into_iter().collect(), ..Self::default() }
    }

    pub fn new<H: Into<Phrase>>(columns: impl IntoIterator<Item = (H, Align)>) -> Self {
        let (headings, aligns) = columns.into_iter().map(|(heading, align)| (heading.into(), align)).unzip();
        Self { aligns, has_headings: true, rows: vec![headings], links: Vec::new() }
    }

    /// A table with these headings over its labels, and these over its numbers.
    pub fn labelled<H: Into<Phrase>>(
        labels: impl IntoIterator<Item = H>,
        numbers: impl IntoIterator<Item = H>,
    ) -> Self {
        let labels = labels.into_iter().map(|label| (label, Align::Left));
        Self::new(labels.chain(numbers.into_iter().map(|number| (number, Align::Right))))
    }

    pub fn row<C: Into<Phrase>>(&mut self, cells: impl IntoIterator<Item = C>) {
        let cells = cells.into_iter().map(Into::into).chain(std::iter::repeat(Phrase::default()));
        self.rows.push(cells.take(self.aligns.len()).collect());
    }

    /// Adds a row in which the labels that are not given are blank.
    pub fn labelled_row<C: Into<Phrase>>(
        &mut self,
        labels: impl IntoIterator<Item = C>,
        numbers: impl IntoIterator<Item = C>,
    ) {
        let labels = labels.into_iter().map(C::into).pad_using(self.labels(), |_| Phrase::default());
        self.row(labels.take(self.labels()).chain(numbers.into_iter().map(C::into)));
    }

    /// With some numbers lit. `is_lit` takes a row under the headings, and a number's place in it.
    pub fn lit(mut self, is_lit: impl Fn(usize, usize) -> bool) -> Self {
        let labels = self.labels();
        for (row, cells) in self.rows.iter_mut().skip(1).enumerate() {
            for (_, cell) in cells[labels..].iter_mut().enumerate().filter(|&(at, _)| is_lit(row, at)) {
                *cell = cell.rich(Role::Lit).into();
            }
        }
        self
    }

    /// With more rows, each about something.
    pub fn with_linked_rows(mut self, rows: impl IntoIterator<Item = (Vec<Rich>, Link)>) -> Self {
        for (cells, link) in rows {
            self.links.push((self.rows.len(), link));
            self.row(cells);
        }
        self
    }

    /// One line for each row, headings first, of at most `width` cells.
    pub fn lines(&self, width: usize, ascii: bool) -> Vec<Rich> {
        let spell = |(at, row): (usize, &Vec<Phrase>)| {
            let role = if at == 0 && self.has_headings { Role::Muted } else { Role::Plain };
            row.iter().map(|cell| cell.spelled(role, ascii)).collect_vec()
        };
        let rows = self.rows.iter().enumerate().map(spell).collect_vec();
        let column = |(at, &align): (usize, &Align)| {
            let wanted = rows.iter().map(|row| row[at].width()).max().unwrap_or(0).min(width);
            (wanted, if align == Align::Left { NARROWEST } else { wanted })
        };
        let columns = self.aligns.iter().enumerate().map(column).collect_vec();
        let widths = fit_columns(&columns, width.saturating_sub(GAP * columns.len().saturating_sub(1)));
        rows.iter().map(|row| self.line(row, &widths).truncated(width)).collect()
    }

    fn line(&self, row: &[Rich], widths: &[usize]) -> Rich {
        let (mut line, mut pending_spaces) = (Rich::default(), 0);
        for ((cell, &width), &align) in row.iter().zip(widths).zip(&self.aligns) {
            let cell = cell.truncated(width);
            let spare = width.saturating_sub(cell.width());
            let (before, after) = if align == Align::Right { (spare, 0) } else { (0, spare) };
            pending_spaces += before;
            // Spaces are written only when something follows them, so that no line ends in any.
            if !cell.is_empty() {
                line.push(" ".repeat(std::mem::take(&mut pending_spaces)), Role::Plain);
                line.append(&cell);
            }
            pending_spaces += after + GAP;
        }
        line
    }

    pub(super) fn labels(&self) -> usize {
        self.aligns.iter().take_while(|&&align| align == Align::Left).count()
    }

    /// The columns after the labels.
    pub(super) fn numbers(&self) -> Range<usize> {
        self.labels()..self.aligns.len()
    }

    pub(super) fn widest(&self, column: usize) -> Option<&Phrase> {
        self.rows.iter().map(|row| &row[column]).max_by_key(|cell| cell.width())
    }

    /// The cells that `columns` take, each with a gap after it.
    pub(super) fn width_of(&self, columns: Range<usize>) -> usize {
        columns.map(|column| self.widest(column).map_or(0, Phrase::width) + GAP).sum()
    }

    pub fn width(&self) -> usize {
        self.width_of(0..self.aligns.len()).saturating_sub(GAP)
    }

    /// With all the labels of a row in one column, which can then be wrapped or cut as a whole.
    pub(super) fn folded(&self) -> Self {
        let count = self.labels();
        let fold = |row: &Vec<Phrase>| {
            let labels = row[..count].iter().filter(|label| !label.0.is_empty()).cloned();
            [&[joined(labels, ", ", usize::MAX)], &row[count..]].concat()
        };
        self.reshaped([&[Align::Left], &self.aligns[count..]].concat(), fold)
    }

    /// As many tables as it takes for each to fit across a page, where `width_of` measures some columns. All have the
    /// first `labels` columns.
    pub(super) fn split(&self, labels: usize, width_of: impl Fn(Range<usize>) -> usize) -> Vec<Self> {
        let (mut parts, mut used) = (Vec::<Range<usize>>::new(), 0);
        let room = PAGE_WIDTH - width_of(0..labels).min(PAGE_WIDTH / 2);
        for column in labels..self.aligns.len() {
            let width = width_of(column..column + 1);
            if let Some(part) = parts.last_mut().filter(|part| used + width <= room || part.len() < 2) {
                (part.end, used) = (column + 1, used + width);
            } else {
                parts.push(column..column + 1);
                used = width;
            }
        }
        let keep = |part: Range<usize>| {
            let aligns = [&self.aligns[..labels], &self.aligns[part.clone()]].concat();
            self.reshaped(aligns, |row| [&row[..labels], &row[part.clone()]].concat())
        };
        parts.into_iter().map(keep).collect()
    }

    fn reshaped(&self, aligns: Vec<Align>, reshape: impl Fn(&Vec<Phrase>) -> Vec<Phrase>) -> Self {
        let rows = self.rows.iter().map(reshape).collect();
        Self { aligns, has_headings: self.has_headings, rows, links: self.links.clone() }
    }
}

/// The width of each column, given as the cells that it wants and the fewest that it can be narrowed to.
/// The widest that can still give way loses a cell, until all fit in `room` or none can.
pub fn fit_columns(columns: &[(usize, usize)], room: usize) -> Vec<usize> {
    let mut widths: Vec<usize> = columns.iter().map(|&(wanted, least)| wanted.min(room.max(least))).collect();
    for _ in room..widths.iter().sum() {
        let can_give_way = widths.iter_mut().zip(columns).filter(|(width, (_, least))| **width > *least);
        let Some(widest) = can_give_way.map(|(width, _)| width).max() else { break };
        *widest -= 1;
    }
    widths
}
