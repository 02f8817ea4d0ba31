//! Bars, curves and points over two axes, under a legend.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::axis::{Axis, Tick, cell_at};
use super::canvas::{PlotCanvas, PlotPoint, Stroke, shading};
use crate::config::ThemeName;
use crate::draw::Theme;
use crate::stats::{Density, DensitySum, Interval};
use crate::text::number::Between;
use crate::text::{Rich, Role, cells};

/// In less room than this a chart draws nothing.
const SMALLEST: (u16, u16) = (12, 4);
/// In fewer rows than this, the name of the x axis moves to the legend.
const NAMED_BELOW_FROM: u16 = 10;
/// Bars this many cells wide give one up to stand apart.
const PARTED_FROM: u16 = 6;
pub(super) const RING: char = '○';

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub span: Interval,
    pub height: f64,
}

pub(super) enum Geometry {
    Bars(Vec<Bar>),
    Line(Vec<PlotPoint>, Stroke),
    Dots(Vec<PlotPoint>),
    /// Each takes a whole cell, with this letter.
    Marks(Vec<PlotPoint>, char),
    /// A density scaled to its own peak.
    Area(Density),
    /// A range of x, and the curve under which it is shaded.
    Shade(Between, Vec<PlotPoint>),
}

pub(super) struct Series {
    pub name: String,
    pub role: Role,
    pub geometry: Geometry,
}

/// Series are drawn in the order in which they are added. Each that has a name is in the legend.
pub struct Chart {
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) title: Option<Rich>,
    gutter: u16,
    /// Whether heights rise from the foot of the plot. Otherwise a value lies mid-row, level with its tick.
    grounded: bool,
    pub(super) series: Vec<Series>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, title: None, gutter: 0, grounded: false, series: Vec::new() }
    }

    /// Heads the chart with `title` alone, for one of several that share a legend.
    pub fn titled(self, title: Rich) -> Self {
        Self { title: Some(title), ..self }
    }

    /// Keeps at least `cells` left of the plot, so that charts line up and hold still.
    pub fn gutter(self, cells: u16) -> Self {
        Self { gutter: cells, ..self }
    }

    /// Has lines rise from the foot of the plot, as bars do.
    pub fn grounded(self) -> Self {
        Self { grounded: true, ..self }
    }

    fn with(mut self, name: &str, role: Role, geometry: Geometry) -> Self {
        self.series.push(Series { name: name.into(), role, geometry });
        self
    }

    pub fn bars(self, name: &str, role: Role, bars: impl IntoIterator<Item = Bar>) -> Self {
        self.grounded().with(name, role, Geometry::Bars(bars.into_iter().collect()))
    }

    pub fn line(
        self,
        name: &str,
        role: Role,
        stroke: Stroke,
        points: impl IntoIterator<Item = PlotPoint>,
    ) -> Self {
        self.with(name, role, Geometry::Line(points.into_iter().collect(), stroke))
    }

    /// The curve of `density` times `scale`, less the tails that would only underline the axis.
    pub fn density(self, name: &str, role: Role, stroke: Stroke, density: &Density, scale: f64) -> Self {
        self.mixture(name, role, stroke, &DensitySum::from(*density), scale)
    }

    /// Like [`Self::density`].
    pub fn mixture(self, name: &str, role: Role, stroke: Stroke, density: &DensitySum, scale: f64) -> Self {
        let mut curve = density.curve(self.x.span);
        let faint = (density.peak() / 500.0).min(self.y.span.high / scale / 100.0);
        let first = curve.iter().position(|&(_, y)| y > faint).unwrap_or(curve.len());
        curve.truncate(curve.iter().rposition(|&(_, y)| y > faint).map_or(0, |last| last + 2));
        let scaled = curve.into_iter().skip(first.saturating_sub(1)).map(|(x, y)| (x, y * scale));
        self.grounded().line(name, role, stroke, scaled)
    }

    pub fn dots(self, name: &str, role: Role, points: impl IntoIterator<Item = PlotPoint>) -> Self {
        self.with(name, role, Geometry::Dots(points.into_iter().collect()))
    }

    /// Like [`Self::dots`], for a few that must stand out.
    pub fn points(self, name: &str, role: Role, points: impl IntoIterator<Item = PlotPoint>) -> Self {
        self.with(name, role, Geometry::Marks(points.into_iter().collect(), '●'))
    }

    /// Like [`Self::points`], but lighter.
    pub fn crosses(self, name: &str, role: Role, points: Vec<PlotPoint>) -> Self {
        self.with(name, role, Geometry::Marks(points, '×'))
    }

    /// Like [`Self::points`], but hollow, and in front of curves that are added later.
    pub fn rings(self, name: &str, role: Role, points: Vec<PlotPoint>) -> Self {
        self.with(name, role, Geometry::Marks(points, RING))
    }

    /// Fills under `density`, scaled to its own peak.
    pub fn area(self, role: Role, density: Density) -> Self {
        self.with("", role, Geometry::Area(density))
    }

    /// Shades `between` under `curve`, whose points go from left to right, and in any bars that were added
    /// before. It hides earlier curves, so its own is added after it. The axis is thickened there too, so that a
    /// tail too low to shade still shows.
    pub fn shaded(self, name: &str, role: Role, between: Between, curve: Vec<PlotPoint>) -> Self {
        self.with(name, role, Geometry::Shade(between, curve))
    }

    /// Shades a range under `density`, if one is marked. With the variable's `name`, it is in the legend.
    pub fn marked(self, name: Option<&str>, between: Option<Between>, density: &DensitySum) -> Self {
        let Some(between) = between else { return self };
        let curve = density.curve(self.x.span);
        self.shaded(&name.map(|name| between.event(name)).unwrap_or_default(), Role::Magenta, between, curve)
    }

    /// The two edges of a range of y at each x. Shading would be in whole cells, which is too coarse for a thin band.
    pub fn band(self, name: &str, role: Role, ranges: &[(f64, Interval)]) -> Self {
        let edge = |end: fn(Interval) -> f64| ranges.iter().map(move |&(x, range)| (x, end(range)));
        let lower = self.line("", role, Stroke::Guide, edge(|range| range.low));
        lower.line(name, role, Stroke::Guide, edge(|range| range.high))
    }

    /// A guide across the chart at height `y`.
    pub fn level(self, name: &str, role: Role, y: f64) -> Self {
        // The axis may yet be widened for its ticks.
        let [low, high] = [-1.0, 2.0].map(|share| self.x.span.at(share));
        self.line(name, role, Stroke::Guide, [(low, y), (high, y)])
    }

    /// A guide up the chart at `x`.
    pub fn upright(self, name: &str, role: Role, x: f64) -> Self {
        let [low, high] = [-1.0, 2.0].map(|share| self.y.span.at(share));
        self.line(name, role, Stroke::Guide, [(x, low), (x, high)])
    }

    /// How many rows lower than the foot of the plot the y axis starts.
    fn drop(&self) -> f64 {
        if self.grounded { 0.0 } else { 0.5 }
    }

    fn is_lettered(&self, theme: &Theme) -> bool {
        let is_broken =
            |series: &Series| matches!(series.geometry, Geometry::Line(_, Stroke::Dashed | Stroke::Dotted));
        theme.ascii || (theme.name == ThemeName::Mono && self.series.iter().any(is_broken))
    }

    /// The name of the y axis, that of the x axis if `names_x`, and the series, on as many lines as they need.
    pub fn legend(&self, width: u16, names_x: bool, theme: &Theme) -> Vec<Rich> {
        let lettered = self.is_lettered(theme);
        let entry = |series: &Series| {
            let swatch = match &series.geometry {
                Geometry::Bars(_) | Geometry::Area(_) => "█".into(),
                Geometry::Shade(_, curve) => shading(curve.is_empty(), theme).into(),
                Geometry::Line(points, Stroke::Guide)
                    if points.first().map(|p| p.0) == points.last().map(|p| p.0) =>
                {
                    if lettered { "|" } else { "⠅" }.into()
                }
                Geometry::Line(_, stroke) => stroke.swatch(lettered),
                Geometry::Dots(_) => if lettered { "." } else { "⠌" }.into(),
                Geometry::Marks(_, letter) => mark(*letter, theme).into(),
            };
            Rich::new(swatch, series.role).and(format!(" {}", series.name), Role::Plain).spelled(theme.ascii)
        };
        let arrow = Rich::new(if self.y.name.is_empty() { "" } else { "↑ " }, Role::Muted);
        let mut lines = vec![arrow.and(&self.y.name, Role::Plain).spelled(theme.ascii)];
        let across = Rich::new("→ ", Role::Muted).and(&self.x.name, Role::Plain).spelled(theme.ascii);
        let across = (names_x && !self.x.name.is_empty()).then_some(across);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        for entry in across.into_iter().chain(named.map(entry)) {
            match lines.last_mut().filter(|line| line.width() + 2 + entry.width() <= width.into()) {
                Some(line) => {
                    line.push(if line.is_empty() { "" } else { "  " }, Role::Plain);
                    line.append(&entry);
                }
                None => lines.push(entry),
            }
        }
        lines
    }

    pub fn render(&self, area: Rect, theme: &Theme, buf: &mut Buffer) {
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            return;
        }
        let is_named_below =
            self.title.is_none() && !self.x.name.is_empty() && area.height >= NAMED_BELOW_FROM;
        let legend = || self.legend(area.width, !is_named_below, theme);
        let (mut head, foot) =
            (self.title.clone().map_or_else(legend, |title| vec![title]), 2 + u16::from(is_named_below));
        head.truncate(usize::from(area.height - foot) - 1);
        let height = area.height - head.len() as u16 - foot;
        // Chances keep 0 at the foot, so that each tick is level with the middle of its row.
        let up = self.y.up(height, self.grounded || self.y.span == Interval::UNIT);
        let labels = up.ticks.iter().map(|tick| tick.label.len() as u16).max().unwrap_or(0);
        let gutter = (labels + 1).max(self.gutter).min(area.width / 2);
        let plot = Rect::new(area.x + gutter, area.y + head.len() as u16, area.width - gutter, height);
        let indent = if self.title.is_some() { gutter } else { 0 };
        theme.write_lines(head, Rect { x: area.x + indent, width: area.width - indent, ..area }, buf);
        let y_area = Rect { x: area.x, width: gutter, height: height + 1, ..plot };
        render_y_axis(&up.ticks, self.drop(), y_area, theme, buf);
        let across = self.x.across(plot.width);
        across.render_below(plot, area, theme, buf);
        self.thicken_axis(across.span, plot, theme, buf);
        if is_named_below {
            self.x.render_name(Rect { y: area.bottom() - 1, height: 1, ..plot }, theme, buf);
        }
        self.render_series([across.span, up.span], plot, theme, buf);
    }

    /// Marks each shaded range on the axis under `plot`.
    fn thicken_axis(&self, across: Interval, plot: Rect, theme: &Theme, buf: &mut Buffer) {
        for series in &self.series {
            let Geometry::Shade(between, _) = series.geometry else { continue };
            for column in columns_of(between, across, plot.width) {
                let cell = &mut buf[(plot.x + column, plot.bottom())];
                let thick = match cell.symbol() {
                    "─" | "-" if theme.ascii => '=',
                    "─" => '━',
                    _ => '┯',
                };
                cell.set_char(thick).set_style(theme.style(series.role));
            }
        }
    }

    /// Draws what lies inside the axes, and nothing else.
    pub(super) fn render_series(&self, spans: [Interval; 2], plot: Rect, theme: &Theme, buf: &mut Buffer) {
        let mut canvas = PlotCanvas::new(plot, self.is_lettered(theme));
        let in_front = |series: &&Series| matches!(series.geometry, Geometry::Marks(_, RING));
        for series in self.series.iter().sorted_by_key(in_front) {
            self.paint(series, spans, plot, theme, &mut canvas);
        }
        canvas.render(theme, buf);
    }

    fn paint(
        &self,
        series: &Series,
        [across, up]: [Interval; 2],
        plot: Rect,
        theme: &Theme,
        canvas: &mut PlotCanvas,
    ) {
        let Series { role, geometry, .. } = series;
        let (width, drop) = (plot.width, self.drop() / f64::from(plot.height));
        let lowered = |share: f64| (share - drop).max(share.min(0.0));
        let place = |&(x, y): &PlotPoint| (across.share(x), lowered(up.share(y)));
        match geometry {
            Geometry::Line(points, stroke) => canvas.line(points.iter().map(place), *stroke, *role),
            Geometry::Dots(points) => points.iter().for_each(|point| canvas.dot(place(point), *role)),
            Geometry::Marks(points, letter) => {
                points.iter().for_each(|at| canvas.mark(place(at), mark(*letter, theme), *role))
            }
            Geometry::Area(density) => {
                // Stacked peaks would otherwise run together.
                let headroom = 1.0 - 1.0 / (8.0 * f64::from(plot.height));
                for (column, height) in density.outline(across, width.into()).into_iter().enumerate() {
                    canvas.raise(column, height * headroom, *role);
                }
            }
            Geometry::Shade(between, curve) => {
                for column in columns_of(*between, across, width) {
                    let middle = across.at((f64::from(column) + 0.5) / f64::from(width));
                    let x = middle.max(between.low).min(between.high);
                    let next = curve.get(curve.partition_point(|point| point.0 < x));
                    canvas.shade(column.into(), next.map_or(0.0, |point| up.share(point.1)), *role);
                }
            }
            Geometry::Bars(bars) => {
                for bar in bars.iter().filter(|bar| across.contains(bar.span.at(0.5))) {
                    let edge = |x| ((across.share(x) * f64::from(width)).round() as u16).min(width);
                    let middle = cell_at(across.share(bar.span.at(0.5)), width);
                    let (left, right) = (edge(bar.span.low), edge(bar.span.high));
                    let columns = match right - left {
                        // A bar narrower than a cell still takes the cell that it stands in.
                        0 => middle..middle + 1,
                        1..PARTED_FROM => left..right,
                        _ => left..right - 1,
                    };
                    for column in columns {
                        canvas.raise(column.into(), up.share(bar.height), *role);
                    }
                }
            }
        }
    }
}

/// The columns whose middles lie in `between` or, if it is narrower than one, the column that holds it.
fn columns_of(between: Between, across: Interval, width: u16) -> std::ops::Range<u16> {
    let [left, right] = [between.low, between.high]
        .map(|x| (across.share(x).clamp(0.0, 1.0) * f64::from(width)).round() as u16);
    let middle = between.low.max(across.low).midpoint(between.high.min(across.high));
    if left == right && across.contains(middle) {
        let column = cell_at(across.share(middle), width);
        return column..column + 1;
    }
    left..right
}

/// What [`Chart::points`] are drawn with.
pub fn point_letter(theme: &Theme) -> char {
    mark('●', theme)
}

/// The usual spelling of `●` in ASCII is the letter of a solid line.
fn mark(letter: char, theme: &Theme) -> char {
    if theme.ascii && letter == '●' { 'O' } else { letter }
}

/// The last row of `area` is the corner, which stands for the bottom of the range.
fn render_y_axis(ticks: &[Tick], drop: f64, area: Rect, theme: &Theme, buf: &mut Buffer) {
    let row_of = |tick: &Tick| (tick.place - drop - 1e-6).ceil() as u16;
    let line = |row: u16| {
        let label = ticks.iter().find(|tick| row_of(tick) == row).map_or("", |tick| &tick.label);
        let joint = match (row, label) {
            (0, _) => "└",
            (_, "") => "│",
            _ => "┤",
        };
        Rich::new(cells::right(label, usize::from(area.width) - 1), Role::Muted).and(joint, Role::Frame)
    };
    theme.write_lines((0..area.height).rev().map(line), area, buf);
}
