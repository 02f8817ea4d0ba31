//! Charts as a scene, for a file. They are the charts that the terminal draws, with the same ticks.

use itertools::Itertools;

use super::axis::{Axis, Ruler};
use super::canvas::{PlotPoint, Stroke};
use super::chart::{Chart, Geometry, RING, Series};
use super::stack::Stack;
use crate::figure::{Anchor, Bounds, Colour, Font, Point, Scene, Style};
use crate::stats::Interval;
use crate::text::Role;

/// The cells that a chart is made for, where its bins or its contours depend on that.
pub const PLOT_CELLS: (u16, u16) = (64, 20);
/// The room for one plot, with its legend and its axes.
const PANEL: Point = Point::new(500.0, 340.0);
const LEAST_ROW: f64 = 40.0;
const LINE: f64 = 17.0;
const SWATCH: f64 = 22.0;
const TEXT: Font = Font::new(12.0, Colour::Ink);
const TICKS: Font = Font::new(11.0, Colour::Grey);

#[expect(clippy::large_enum_variant, reason = "a picture has only a few")]
pub enum Plot {
    Chart(Chart),
    Stack(Stack),
}

/// Two to a row.
pub fn plots_scene(plots: &[Plot]) -> Scene {
    let (mut scene, mut top) = (Scene::default(), 0.0);
    for row in plots.chunks(2) {
        for (column, plot) in row.iter().enumerate() {
            let panel = Bounds::new(column as f64 * (PANEL.x + 30.0), top, PANEL.x, PANEL.y);
            match plot {
                Plot::Chart(chart) => draw_chart(chart, panel, &mut scene),
                Plot::Stack(stack) => draw_stack(stack, panel, &mut scene),
            }
        }
        top = scene.page().max.y + LINE;
    }
    scene
}

fn draw_chart(chart: &Chart, panel: Bounds, scene: &mut Scene) {
    let ticks = ticks(&chart.y, chart.y.up(PLOT_CELLS.1, true), PLOT_CELLS.1);
    let labels = ticks.iter().map(|(_, label)| TICKS.width(label)).fold(0.0, f64::max);
    let plot = draw_legend(chart, panel, labels + 2.0 * LINE, scene);
    draw_series(chart, plot, scene);
    draw_x_axis(&chart.x, plot, scene);
    scene.line([plot.at(0.0, 0.0), plot.at(0.0, 1.0)], rule());
    for (share, label) in ticks {
        let at = plot.at(0.0, share);
        scene.line([at, at - Point::new(4.0, 0.0)], rule());
        scene.text(at - Point::new(7.0, 0.0), &label, Anchor::End, TICKS);
    }
    let beside = plot.at(0.0, 0.5) - Point::new(labels + LINE + 3.0, 0.0);
    scene.text(beside, &chart.y.name, Anchor::Middle, Font { is_turned: true, ..TEXT });
}

fn draw_stack(Stack { rows }: &Stack, mut panel: Bounds, scene: &mut Scene) {
    let Some((_, first)) = rows.first() else { return };
    let labels = rows.iter().map(|(label, _)| TEXT.width(&label.to_string())).fold(0.0, f64::max);
    panel.max.y += (LEAST_ROW * (rows.len() + 2) as f64 - PANEL.y).max(0.0);
    let plot = draw_legend(first, panel, labels + 2.0 * LINE, scene);
    let beside = Point::new(panel.min.x + LINE / 2.0, plot.centre().y);
    scene.text(beside, &first.y.name, Anchor::Middle, Font { is_turned: true, ..TEXT });
    let height = plot.size().y / rows.len() as f64;
    for (at, (label, chart)) in rows.iter().enumerate() {
        let row = Bounds::new(plot.min.x, plot.min.y + at as f64 * height + 5.0, plot.size().x, height - 5.0);
        draw_series(chart, row, scene);
        scene.line([row.at(0.0, 0.0), row.at(1.0, 0.0)], rule());
        scene.text(row.at(0.0, 0.0) - Point::new(7.0, 7.0), &label.to_string(), Anchor::End, TEXT);
    }
    draw_x_axis(&first.x, plot, scene);
}

fn rule() -> Style {
    Style::stroke(Colour::Grey, 0.8)
}

/// Each label with its share of the way along `axis`. A ruler widens the span to fit its `cells`, which a scene
/// has no need of.
fn ticks(axis: &Axis, ruler: Ruler, cells: u16) -> Vec<(f64, String)> {
    let share = |place: f64| axis.span.share(ruler.span.at(place / f64::from(cells)));
    ruler.ticks.into_iter().map(|tick| (share(tick.place), tick.label)).collect()
}

fn draw_x_axis(axis: &Axis, plot: Bounds, scene: &mut Scene) {
    scene.line([plot.at(0.0, 0.0), plot.at(1.0, 0.0)], rule());
    for (share, label) in ticks(axis, axis.across(PLOT_CELLS.0), PLOT_CELLS.0) {
        let at = plot.at(share, 0.0);
        scene.line([at, at + Point::new(0.0, 4.0)], rule());
        scene.text(at + Point::new(0.0, 13.0), &label, Anchor::Middle, TICKS);
    }
    scene.text(plot.at(0.5, 0.0) + Point::new(0.0, 32.0), &axis.name, Anchor::Middle, TEXT);
}

/// Heads `panel` with the title and the named series, and gives the room that is left inside the axes.
fn draw_legend(chart: &Chart, panel: Bounds, gutter: f64, scene: &mut Scene) -> Bounds {
    let left = panel.min.x + gutter;
    let mut at = Point::new(left, panel.min.y + LINE / 2.0);
    if let Some(title) = chart.title.as_ref().map(ToString::to_string) {
        scene.text(at, &title, Anchor::Start, TEXT.bold());
        at.x += TEXT.bold().width(&title) + LINE;
    }
    for series in chart.series.iter().filter(|series| !series.name.is_empty()) {
        let width = SWATCH + 5.0 + TEXT.width(&series.name);
        if at.x > left && at.x + width > panel.max.x {
            at = Point::new(left, at.y + LINE);
        }
        let swatch = Bounds::new(at.x, at.y - 5.0, SWATCH, 10.0);
        match series.geometry {
            Geometry::Line(..) => scene.line([swatch.at(0.0, 0.5), swatch.at(1.0, 0.5)], style(series)),
            Geometry::Dots(_) | Geometry::Marks(..) => draw_mark(series, swatch.centre(), scene),
            _ => scene.rectangle(swatch, 0.0, style(series)),
        }
        scene.text(at + Point::new(SWATCH + 5.0, 0.0), &series.name, Anchor::Start, TEXT);
        at.x += width + LINE;
    }
    Bounds { min: Point::new(left, at.y + LINE), max: panel.max - Point::new(0.0, 40.0) }
}

fn style(series: &Series) -> Style {
    let (strong, pale) = match series.role {
        Role::Blue => (Colour::Blue, Colour::PaleBlue),
        Role::Red => (Colour::Red, Colour::PaleRed),
        Role::Green => (Colour::Green, Colour::PaleGreen),
        Role::Magenta => (Colour::Purple, Colour::PalePurple),
        Role::Strong => (Colour::Ink, Colour::PaleGrey),
        _ => (Colour::Grey, Colour::PaleGrey),
    };
    let dashed = |width, dash| Style { dash: Some(dash), ..Style::stroke(strong, width) };
    match series.geometry {
        Geometry::Line(_, Stroke::Dashed) => dashed(1.8, (7.0, 4.0)),
        Geometry::Line(_, Stroke::Dotted) => dashed(1.8, (2.0, 3.0)),
        Geometry::Line(_, Stroke::Guide) => dashed(1.0, (4.0, 3.0)),
        Geometry::Line(..) => Style::stroke(strong, 1.8),
        Geometry::Marks(_, RING | '×') => Style::stroke(strong, 1.2),
        Geometry::Dots(_) | Geometry::Marks(..) => Style::fill(strong),
        Geometry::Bars(_) | Geometry::Area(_) | Geometry::Shade(..) => {
            Style { fill: Some(pale), ..Style::stroke(strong, 0.7) }
        }
    }
}

fn draw_mark(series: &Series, at: Point, scene: &mut Scene) {
    match series.geometry {
        Geometry::Marks(_, '×') => scene.cross(at, 2.5, style(series)),
        Geometry::Marks(..) => scene.ellipse(Bounds::around(at, Point::repeat(7.0)), style(series)),
        _ => scene.ellipse(Bounds::around(at, Point::repeat(2.6)), style(series)),
    }
}

fn draw_series(chart: &Chart, plot: Bounds, scene: &mut Scene) {
    let (across, up) = (chart.x.span, chart.y.span);
    // A density may be infinite at an edge.
    let share = |span: Interval, x: f64| span.share(x).clamp(-1e4, 1e4);
    let place = |&(x, y): &PlotPoint| plot.at(share(across, x), share(up, y));
    let inside = |point: PlotPoint| place(&point).sup(&plot.min).inf(&plot.max);
    // Shading goes behind everything, since on paper it need hide nothing.
    for series in chart.series.iter().sorted_by_key(|series| !matches!(series.geometry, Geometry::Shade(..)))
    {
        match &series.geometry {
            Geometry::Line(points, _) => {
                for piece in plot.grown(0.5).clipped(points.iter().map(place)) {
                    scene.line(piece, style(series));
                }
            }
            Geometry::Dots(points) | Geometry::Marks(points, _) => {
                for at in points.iter().map(place).filter(|&at| plot.grown(0.5).crossing(at, at).is_some()) {
                    draw_mark(series, at, scene);
                }
            }
            Geometry::Bars(bars) => {
                for bar in bars.iter().filter(|bar| bar.height > 0.0 && across.contains(bar.span.at(0.5))) {
                    let part = |low: f64, high: f64| {
                        Bounds::between(inside((low, up.low)), inside((high, bar.height)))
                    };
                    scene.rectangle(part(bar.span.low, bar.span.high), 0.0, style(series));
                    for shading in &chart.series {
                        let Geometry::Shade(range, _) = shading.geometry else { continue };
                        let (low, high) = (range.low.max(bar.span.low), range.high.min(bar.span.high));
                        if high - low > 1e-6 * bar.span.width() {
                            scene.rectangle(part(low, high), 0.0, style(shading));
                        }
                    }
                }
            }
            Geometry::Area(density) => {
                let heights = density.outline(across, plot.size().x as usize);
                let point = |(at, &height)| plot.at((at as f64 + 0.5) / heights.len() as f64, height);
                let feet = [plot.at(1.0, 0.0), plot.at(0.0, 0.0)];
                scene.polygon(heights.iter().enumerate().map(point).chain(feet), style(series));
            }
            Geometry::Shade(range, curve) => {
                let (low, high) = (range.low.max(across.low), range.high.min(across.high));
                if low > high {
                    continue;
                }
                let feet = [high, low].map(|x| inside((x, up.low)));
                let strip = Bounds::between(feet[0], Point::new(feet[1].x, plot.min.y));
                let tops = curve.iter().map(|&point| inside(point));
                scene.polygon(strip.clipped(tops).concat().into_iter().chain(feet), style(series));
                // A tail too low to shade still shows on the axis.
                scene.line(feet, Style::stroke(Colour::Purple, 3.0));
            }
        }
    }
}
