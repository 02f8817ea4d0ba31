//! Viterbi's trellis as a picture: a row for each state, a column for each step, and the winning arrow into each cell.

use std::ops::Range;

use itertools::Itertools;

use super::tables::Tables;
use crate::infer::time::working::Trellis;
use crate::text::{Rich, Role, cells};

/// With more states than this, the arrows could not be told apart.
pub const MOST_ROWS: usize = 8;
const WIDEST_LABEL: usize = 14;

pub struct Picture<'a> {
    pub tables: Tables<'a>,
    pub trellis: &'a Trellis,
    /// The last cell that is filled in, as its step and its entry.
    pub filled: (usize, usize),
    /// The first step that the path has been traced back to.
    pub traced: usize,
    /// Whether the last cell that is filled in is lit.
    pub is_filling: bool,
}

impl Picture<'_> {
    fn rows(&self) -> usize {
        self.tables.chain.entries.len()
    }

    fn is_on_path(&self, step: usize, entry: usize) -> bool {
        step >= self.traced && self.trellis.path[step] == entry
    }

    fn role(&self, step: usize, entry: usize) -> Role {
        match self.is_on_path(step, entry) || self.is_filling && (step, entry) == self.filled {
            true => Role::Lit,
            false if self.traced < self.trellis.path.len() => Role::Muted,
            false => Role::Plain,
        }
    }

    fn labels(&self) -> Vec<Rich> {
        let label = |entry| Rich::from(self.tables.label(entry)).spelled(self.tables.wording.ascii);
        let labels = (0..self.rows()).map(|entry| label(entry).truncated(WIDEST_LABEL).and(" ", Role::Plain));
        [Rich::new("step", Role::Muted)]
            .into_iter()
            .chain(Itertools::intersperse(labels, Rich::default()))
            .collect()
    }

    /// The scores at `step`, under its number.
    fn scores(&self, step: usize) -> Vec<Rich> {
        let cell = |entry| {
            let score = self.tables.figure(self.trellis.scores[step][entry]);
            match (step, entry) {
                cell if cell > self.filled => {
                    Rich::new(" ·", Role::Muted).and(" ".repeat(score.len() - 1), Role::Plain)
                }
                _ if self.is_on_path(step, entry) => Rich::new(format!("●{score}"), Role::Lit),
                _ => Rich::from(" ").and(score, self.role(step, entry)),
            }
        };
        let cells = Itertools::intersperse((0..self.rows()).map(cell), Rich::default());
        [Rich::new(format!(" {step}"), Role::Muted)].into_iter().chain(cells).collect()
    }

    /// The arrows into `step`. Each runs along its row and then slants, so that no two slants share a line.
    fn arrows(&self, step: usize) -> Vec<Rich> {
        let width = 2 * self.rows();
        let mut grid = vec![vec![(' ', Role::Plain); width]; width];
        // What is lit is drawn last, and so on top.
        let targets = (0..self.rows()).filter(|&to| (step, to) <= self.filled);
        for to in targets.sorted_by_key(|&to| self.role(step, to) == Role::Lit) {
            let Some(from) = self.trellis.from[step][to] else { continue };
            let role = if self.role(step, to) == Role::Lit { Role::Warning } else { self.role(step, to) };
            let (start, end) = (1 + 2 * from, 1 + 2 * to);
            let run = width - start.abs_diff(end).max(1);
            for cell in grid[start][..run].iter_mut().filter(|cell| !"╱╲╳".contains(cell.0)) {
                *cell = ('─', role);
            }
            for line in start.min(end) + 1..start.max(end) {
                let cell = &mut grid[line][width - 1 - line.abs_diff(end)];
                *cell = (
                    if "╱╲".contains(cell.0) {
                        '╳'
                    } else if from < to {
                        '╲'
                    } else {
                        '╱'
                    },
                    role,
                );
            }
            grid[end][width - 1] = ('▶', role);
        }
        let line = |cells: Vec<(char, Role)>| {
            cells.into_iter().fold(Rich::from(" "), |line, (glyph, role)| line.and(glyph.to_string(), role))
        };
        grid.into_iter().map(line).collect()
    }

    fn blocks(&self, steps: Range<usize>) -> Vec<Vec<Rich>> {
        let mut blocks = vec![self.labels()];
        for step in steps.clone() {
            blocks.extend((step > steps.start).then(|| self.arrows(step)));
            blocks.push(self.scores(step));
        }
        blocks
    }

    /// The most steps that fit across, of those that `span` gives for each count.
    pub fn fitting(&self, span: impl Fn(usize) -> Range<usize>) -> Range<usize> {
        let fits = |steps: &Range<usize>| {
            self.blocks(steps.clone()).iter().map(|block| width(block)).sum::<usize>()
                <= self.tables.wording.width
        };
        (3..=self.trellis.path.len()).map(&span).dedup().take_while(fits).last().unwrap_or_else(|| span(2))
    }

    pub fn lines(&self, steps: Range<usize>) -> Vec<Rich> {
        let (mut lines, mut column) = (vec![Rich::default(); 2 * self.rows()], 0);
        for block in self.blocks(steps) {
            for (line, part) in
                lines.iter_mut().zip(&block).filter(|(_, part)| !part.to_string().trim().is_empty())
            {
                line.push(cells::left("", column - line.width()), Role::Plain);
                line.append(part);
            }
            column += width(&block);
        }
        lines
    }
}

fn width(block: &[Rich]) -> usize {
    block.iter().map(Rich::width).max().unwrap_or(0)
}
