//! Placing a block that was pasted from a spreadsheet.

use itertools::Itertools;

use super::sheet::{Cell, Content, Sheet};
use crate::text::names::{self, quoted};
use crate::text::number::{self, DecimalMark, counted};

impl Sheet<'_> {
    /// Pastes a block at `corner`. A heading of states or labels before the numbers, as a spreadsheet of the
    /// whole table has, place the numbers by name instead. Says what was done.
    pub fn paste(&mut self, corner: Cell, block: &[Vec<String>]) -> Result<String, String> {
        let is_heading = |line: &Vec<String>| line.last().is_some_and(|cell| is_word(cell));
        let (heading, lines) =
            match block.split_first().filter(|(first, rest)| is_heading(first) && !rest.is_empty()) {
                Some((heading, lines)) => (Some(heading), lines),
                None => (None, block),
            };
        let width = lines.iter().map(Vec::len).max().ok_or("there is nothing to paste")?;
        let labels = self.label_columns(corner, lines, width);
        let first = if labels > 0 { 0 } else { corner.column };
        let columns: Vec<usize> = match heading
            .filter(|_| self.columns > 1 || self.content == Content::Chances)
        {
            Some(heading) if heading.len() >= width - labels => {
                let named =
                    heading[heading.len() - (width - labels)..].iter().map(|name| self.column_named(name));
                named.try_collect().map_err(|error| format!("in the heading, {error}"))?
            }
            _ => (first..first + width - labels).collect(),
        };
        if columns.iter().any(|&column| column >= self.columns)
            || (labels == 0 && corner.row + lines.len() > self.rows)
        {
            let room = format!("{} by {}", self.rows - corner.row, self.columns - first);
            return Err(format!(
                "the block is {} by {width}, and from the cursor there is room for {room}",
                lines.len()
            ));
        }
        let (mut pasted, mut followed) = (0, 0);
        for (at, line) in lines.iter().enumerate() {
            let (label, cells) = line.split_at(labels.min(line.len()));
            let row = if labels > 0 { self.row_named(corner, label)? } else { corner.row + at };
            for (&column, text) in columns.iter().zip(cells).filter(|(_, text)| !text.is_empty()) {
                let cell = Cell { row, column };
                let partner = self.partner(cell).filter(|_| columns.len() == 1);
                followed += usize::from(self.set(cell, text, partner)?.is_some());
                pasted += 1;
            }
        }
        let rest = format!(" The other state took the rest in {}.", counted(followed, "row"));
        Ok(format!("Pasted {}.{}", counted(pasted, "number"), if followed > 0 { &rest } else { "" }))
    }

    /// How many cells of each line are the parents' states.
    fn label_columns(&self, corner: Cell, lines: &[Vec<String>], width: usize) -> usize {
        let parents = if self.content == Content::Gate { 0 } else { self.part(corner.row).given.len() };
        let has_words = lines.iter().flatten().any(|cell| !cell.is_empty() && is_word(cell));
        if width > parents && (has_words || width == parents + self.columns) { parents } else { 0 }
    }

    fn column_named(&self, name: &str) -> Result<usize, String> {
        if self.content == Content::Chances {
            return self.node.state(name).map_err(|error| error.to_string());
        }
        let known = (0..self.columns)
            .map(|column| self.column_name(column).trim_start_matches("per ").to_owned())
            .collect_vec();
        names::find(&known, name)
            .ok_or_else(|| format!("{} is none of {}", quoted(name), names::listed(&known)))
    }

    /// A row of the table that `corner` is in.
    fn row_named(&self, corner: Cell, label: &[String]) -> Result<usize, String> {
        let rows = self.combinations(corner.row);
        if label.len() < rows.variables().len() {
            return Err(format!("the line {} has no numbers", quoted(&names::listed(label))));
        }
        let states = rows.variables().iter().zip(label).map(|(parent, state)| parent.state(state));
        Ok(self.part(corner.row).rows.start
            + rows.index(states.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?))
    }
}

fn is_word(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().all(|mark| number::parse_with(cell, mark).is_none())
}
