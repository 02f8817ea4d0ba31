//! Charts one above another, over the x axis that they share.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::chart::Chart;
use crate::draw::Theme;
use crate::text::{Rich, Role};

/// The legend above the rows, and the axis, its labels and its name below.
const TRIM: u16 = 4;

pub struct Stack {
    /// Each chart with its label. The first gives the legend and the axis.
    pub rows: Vec<(Rich, Chart)>,
}

impl Stack {
    /// The height at which each of `rows` rows gets `lines` lines.
    pub fn height(rows: usize, lines: u16) -> u16 {
        rows as u16 * lines + TRIM
    }

    /// How many rows fit in `height`.
    pub fn capacity(height: u16) -> usize {
        height.saturating_sub(TRIM).into()
    }

    /// Gives where each row was drawn, without its label.
    pub fn render(&self, area: Rect, theme: &Theme, buf: &mut Buffer) -> Vec<Rect> {
        let count = self.rows.len().min(Self::capacity(area.height)) as u16;
        let Some((_, first)) = self.rows.first().filter(|_| count > 0) else { return Vec::new() };
        let height = area.height - TRIM;
        let labels = self.rows.iter().map(|(label, _)| theme.width(label.clone()) as u16).max().unwrap_or(0);
        let gutter = (labels + 1).min(area.width / 2);
        let plot = Rect::new(area.x + gutter, area.y + 1, area.width - gutter, height);
        theme.write_lines(first.legend(u16::MAX, false, theme), area, buf);
        let across = first.x.across(plot.width);
        across.render_below(plot, area, theme, buf);
        first.x.render_name(Rect { y: area.bottom() - 1, height: 1, ..plot }, theme, buf);
        let draw = |(at, (label, chart)): (u16, &(Rich, Chart))| {
            let [top, bottom] =
                [at, at + 1].map(|edge| (u32::from(edge) * u32::from(height)).div_ceil(count.into()) as u16);
            let row = Rect { y: plot.y + top, height: bottom - top, ..plot };
            let foot = Rect { y: row.bottom() - 1, height: 1, ..row };
            let indent = labels - theme.width(label.clone()) as u16;
            let label_area = Rect { x: area.x + indent, width: gutter.saturating_sub(indent), ..foot };
            theme.write(label.clone(), label_area, buf);
            theme.write(Rich::new("_".repeat(row.width.into()), Role::Frame), foot, buf);
            chart.render_series([across.span, chart.y.span], row, theme, buf);
            row
        };
        (0..count).zip(&self.rows).map(draw).collect()
    }
}
