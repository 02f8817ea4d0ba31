//! The cells inside a chart's axes. Places are shares of the width and height, from the bottom left.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::analysis::distributions::BLOCKS;
use crate::draw::Theme;
use crate::text::Role;

/// The bit of each Braille dot, by column and by row from the bottom.
const DOTS: [[u8; 4]; 2] = [[0x40, 0x04, 0x02, 0x01], [0x80, 0x20, 0x10, 0x08]];

/// Across and up.
pub type PlotPoint = (f64, f64);

/// What tells one curve from another without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Solid,
    Dashed,
    Dotted,
    /// For a straight line to compare with.
    Guide,
}

impl Stroke {
    fn inks(self, dot: usize) -> bool {
        match self {
            Self::Solid => true,
            Self::Dashed => dot % 6 < 4,
            Self::Dotted => dot.is_multiple_of(2),
            Self::Guide => dot % 4 < 3,
        }
    }

    fn letter(self, steep: bool) -> char {
        match self {
            Self::Solid => '*',
            Self::Dashed => '+',
            Self::Dotted => '.',
            Self::Guide if steep => '|',
            Self::Guide => '-',
        }
    }

    /// A sample for the legend.
    pub(super) fn swatch(self, lettered: bool) -> String {
        match self {
            _ if lettered => self.letter(false).to_string().repeat(2),
            Self::Solid => "⠒⠒".into(),
            Self::Dashed => "⠒⠐".into(),
            Self::Dotted => "⠂⠂".into(),
            Self::Guide => "⠒⠂".into(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct PlotCell {
    /// Eighths filled by a bar.
    fill: usize,
    fill_role: Role,
    /// Whether it lies in a marked range, in a bar or under a curve.
    shade: bool,
    dots: u8,
    letter: Option<char>,
    role: Role,
}

pub(super) struct PlotCanvas {
    area: Rect,
    /// Whether curves are drawn in characters of their own rather than in Braille dots.
    lettered: bool,
    /// Row by row, from the bottom.
    cells: Vec<PlotCell>,
}

impl PlotCanvas {
    pub fn new(area: Rect, lettered: bool) -> Self {
        Self { area, lettered, cells: vec![PlotCell::default(); area.area() as usize] }
    }

    fn cell(&mut self, column: usize, row: usize) -> &mut PlotCell {
        &mut self.cells[row * usize::from(self.area.width) + column]
    }

    /// Fills `column` up to `height`. Any height above 0 shows.
    pub fn raise(&mut self, column: usize, height: f64, role: Role) {
        let rows = usize::from(self.area.height);
        let eighths = ((height * (rows * 8) as f64).round() as usize).max(usize::from(height > 0.0));
        for row in 0..rows.min(eighths.div_ceil(8)) {
            let cell = self.cell(column, row);
            (cell.fill, cell.fill_role) = (cell.fill.max((eighths - row * 8).min(8)), role);
        }
    }

    /// Shades the bar in `column`, and the cells whose middles lie under `height`.
    pub fn shade(&mut self, column: usize, height: f64, role: Role) {
        let rows = usize::from(self.area.height);
        for row in 0..rows {
            let cell = self.cell(column, row);
            if cell.fill > 0 || row as f64 + 0.5 < height * rows as f64 {
                (cell.shade, cell.fill_role) = (true, role);
                // A curve that went on in front would leave a gap in the shading.
                if cell.fill == 0 {
                    (cell.dots, cell.letter) = (0, None);
                }
            }
        }
    }

    /// The dot at a place. Whatever lies outside is brought to just beyond the edge.
    fn dot_at(&self, (x, y): PlotPoint) -> (i32, i32) {
        let along = |share: f64, dots: i32| match share {
            0.0..=1.000_001 => ((share * f64::from(dots)) as i32).min(dots - 1),
            ..0.0 => -1,
            _ => dots,
        };
        (along(x, i32::from(self.area.width) * 2), along(y, i32::from(self.area.height) * 4))
    }

    fn cell_of(&mut self, (x, y): (i32, i32)) -> Option<&mut PlotCell> {
        let (column, row) = (usize::try_from(x).ok()? / 2, usize::try_from(y).ok()? / 4);
        (column < self.area.width.into() && row < self.area.height.into()).then(|| self.cell(column, row))
    }

    /// A `sparing` pen leaves other curves two cells in three, so that both show where they run together,
    /// and it leaves marks alone.
    fn ink(&mut self, (x, y): (i32, i32), letter: char, role: Role, sparing: bool) {
        let letter = self.lettered.then_some(letter);
        let is_free = |cell: &&mut PlotCell| {
            !sparing || if cell.dots == 0 { cell.letter.is_none() } else { x / 2 % 3 == 0 }
        };
        if let Some(cell) = self.cell_of((x, y)).filter(is_free) {
            // A cell has one colour, so the later curve takes it whole.
            let kept = if cell.role == role { cell.dots } else { 0 };
            (cell.dots, cell.letter, cell.role) = (kept | DOTS[x as usize % 2][y as usize % 4], letter, role);
        }
    }

    pub fn dot(&mut self, place: PlotPoint, role: Role) {
        self.ink(self.dot_at(place), '.', role, false);
    }

    pub fn mark(&mut self, place: PlotPoint, letter: char, role: Role) {
        if let Some(cell) = self.cell_of(self.dot_at(place)) {
            (cell.letter, cell.role) = (Some(letter), role);
        }
    }

    pub fn line(&mut self, places: impl Iterator<Item = PlotPoint>, stroke: Stroke, role: Role) {
        // A letter takes a whole cell, so a lettered line goes from cell to cell.
        let (wide, tall) = if self.lettered { (2, 4) } else { (1, 1) };
        let corners =
            places.map(|place| self.dot_at(place)).map(|(x, y)| (x.div_euclid(wide), y.div_euclid(tall)));
        let path = thin_path(corners);
        let letter = stroke.letter(path.iter().map(|(x, _)| x).all_equal());
        for (step, (x, y)) in path.into_iter().enumerate() {
            if self.lettered || stroke.inks(step) {
                self.ink((x * wide, y * tall), letter, role, stroke == Stroke::Guide);
            }
        }
    }

    /// A cell shows either a curve or the top of a bar, so a bar that is crossed there is rounded to a whole
    /// row. The tops that it passes go with it, which keeps bars level and in their order. The lowest
    /// bars would vanish, so the curve goes behind those.
    fn round_crossed_bars(&mut self) {
        for (row, cells) in self.cells.chunks_mut(self.area.width.max(1).into()).enumerate() {
            let crossed = cells.iter().filter(|cell| cell.dots > 0 || cell.letter.is_some());
            let (low, high): (Vec<_>, Vec<_>) = crossed.map(|cell| cell.fill).partition(|&fill| fill <= 4);
            let (down, up) = (low.into_iter().max().unwrap_or(0), high.into_iter().min().unwrap_or(8));
            for cell in cells {
                match cell.fill {
                    1..=4 if row == 0 => cell.dots = 0,
                    fill @ 1.. if fill <= down => (cell.fill, cell.shade) = (0, false),
                    fill if fill >= up => cell.fill = 8,
                    _ => {}
                }
            }
        }
    }

    pub fn render(mut self, theme: &Theme, buf: &mut Buffer) {
        if !self.lettered {
            self.round_crossed_bars();
        }
        let rows = self.cells.chunks(self.area.width.max(1).into()).zip(self.area.rows().rev());
        for (cell, at) in rows.flat_map(|(cells, row)| cells.iter().zip(row.positions())) {
            let braille = char::from_u32(0x2800 + u32::from(cell.dots)).filter(|_| cell.dots > 0);
            let (bar, curve) = (theme.style(cell.fill_role), theme.style(cell.role));
            let (symbol, style) = match (cell.letter.or(braille), bar.fg) {
                (None, _) if cell.shade && cell.fill % 8 == 0 => (shading(cell.fill > 0, theme), bar),
                (None, _) if cell.fill == 0 => continue,
                (None, _) => (BLOCKS[cell.fill], bar),
                (Some(symbol), _) if cell.fill <= 4 || theme.ascii => (symbol, curve),
                // The bar goes on behind a curve that crosses it.
                (Some(symbol), Some(colour)) => (symbol, curve.bg(colour)),
                (Some(symbol), None) => (symbol, curve.reversed()),
            };
            buf[at].reset();
            buf[at].set_char(symbol).set_style(style);
        }
    }
}

/// What fills a marked range. A bar stays solid if its colour can set it apart.
pub(super) fn shading(is_bar: bool, theme: &Theme) -> char {
    match (is_bar, theme.ascii) {
        (false, false) => '░',
        (true, false) if theme.style(Role::Magenta).fg.is_some() => '█',
        _ => '▒',
    }
}

/// Every step from corner to corner, without those that would only thicken a bend.
fn thin_path(corners: impl Iterator<Item = (i32, i32)>) -> Vec<(i32, i32)> {
    let mut path: Vec<(i32, i32)> = Vec::new();
    for (to_x, to_y) in corners {
        let Some(&(x, y)) = path.last() else {
            path.push((to_x, to_y));
            continue;
        };
        let steps = (to_x - x).abs().max((to_y - y).abs());
        let part = |whole: i32, step: i32| (f64::from(whole * step) / f64::from(steps)).round() as i32;
        for next in (1..=steps).map(|step| (x + part(to_x - x, step), y + part(to_y - y, step))) {
            if matches!(path[..], [.., (x, y), _] if (next.0 - x).abs() == 1 && (next.1 - y).abs() == 1) {
                path.pop();
            }
            path.push(next);
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_keeps_its_place_over_bars_that_keep_their_order() {
        let mut canvas = PlotCanvas::new(Rect::new(0, 0, 8, 2), false);
        (0..8).for_each(|column| canvas.raise(column, (8 + column) as f64 / 16.0, Role::Blue));
        [2.1, 6.1].into_iter().for_each(|column| canvas.dot((column / 8.0, 0.7), Role::Strong));
        canvas.round_crossed_bars();
        let top = &canvas.cells[8..];
        assert_eq!(top.iter().map(|cell| cell.fill).collect_vec(), [0, 0, 0, 3, 4, 5, 8, 8]);
        assert_eq!([top[2].dots, top[6].dots], [DOTS[0][1]; 2]);
    }
}
