//! Histograms of m/N under the normal curve. m/N lies on a lattice, so every bin holds equally many of its
//! points: otherwise the picture shows aliasing.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::{Axis, Bar, Chart, PLOT_CELLS, Plot, Stack, Stroke};
use crate::analysis::distributions::coins::{beside_theory, tosses_label};
use crate::draw::Theme;
use crate::stats::Interval;
use crate::stats::coins::{HeadsArea, Outcome};
use crate::text::{Rich, Role};

/// Room for two digits and the axis.
const GUTTER: u16 = 3;
/// The columns and rows that a histogram needs to show its shape.
const SMALLEST: (u16, u16) = (18, 8);
/// Over the figures beside stacked histograms.
const HEADING: &str = "  measured vs theory";

/// `count` bins of `points` lattice points each, from `first` heads on.
#[derive(Clone, Copy, Debug)]
struct Bins {
    first: i64,
    points: i64,
    count: i64,
}

impl Bins {
    /// Bins around the outcome that are each the same whole number of `columns` wide, with the span that
    /// the columns then cover. It weighs filling the plot against the number of bins that is ideal for the trials.
    fn fitted(outcome: &Outcome, columns: u16, details: bool) -> (Self, Interval) {
        let ((fewest, most), columns) = (outcome.extent(), i64::from(columns.max(1)));
        let needed = (most - fewest + 1) as f64;
        let ideal = (2.6 * (outcome.experiment.trials() as f64).cbrt()).min(needed);
        let with_bars_of = |(wide, is_rounded): (i64, bool)| {
            let count = columns / wide;
            let least = (needed / count as f64).ceil();
            let decade = 10f64.powf(least.log10().floor());
            let round = [1.0, 2.0, 2.5, 4.0, 5.0, 10.0].map(|digit| (digit * decade).ceil());
            let points =
                round.into_iter().find(|&round| is_rounded && round >= least).unwrap_or(least) as i64;
            let first = fewest as i64 - (count * points - needed as i64) / 2;
            let covered = (points * columns) as f64 / wide as f64;
            let fault = 1.5 * (covered / needed).ln() + (needed / points as f64 / ideal).ln().abs();
            (fault, Self { first, points, count }, lattice_span(outcome, first, covered))
        };
        let mut best: Option<(f64, Self, Interval)> = None;
        for choice in itertools::iproduct!(1..=(columns / 4).max(1), [false, true]) {
            let (mut fault, bins, span) = with_bars_of(choice);
            let beats_best = |fault: f64| best.is_none_or(|(least, ..)| fault < least);
            // Placing ticks is the slow part, and can only add to the fault.
            if !beats_best(fault) {
                continue;
            }
            // An axis that is widened for its ticks leaves the bars unequal in width.
            let axis = share_axis(span, details);
            if axis.across(columns as u16).span.width() > 1.0001 * axis.span.width() {
                fault += 0.6;
            }
            if beats_best(fault) {
                best = Some((fault, bins, span));
            }
        }
        let (_, bins, span) = best.expect("bars one column wide");
        (bins, span)
    }

    /// Bins no narrower than `width` of m/N.
    fn at_least(outcome: &Outcome, width: f64) -> Self {
        let (fewest, most) = outcome.extent();
        let (needed, points) =
            ((most - fewest + 1) as i64, (width * outcome.experiment.tosses() as f64).ceil() as i64);
        let count = (needed - 1) / points + 1;
        Self { first: fewest as i64 - (count * points - needed) / 2, points, count }
    }

    fn bars(self, outcome: &Outcome) -> Vec<Bar> {
        let bar = |first: i64| Bar {
            span: lattice_span(outcome, first, self.points as f64),
            height: 100.0 * outcome.share(first..first + self.points),
        };
        (0..self.count).map(|bin| bar(self.first + bin * self.points)).collect()
    }

    /// The axis of `heights` reaches `headroom` times as high as it must.
    fn chart(self, outcome: &Outcome, across: Axis, heights: &str, headroom: f64) -> Chart {
        let (experiment, bars) = (outcome.experiment, self.bars(outcome));
        let scale = 100.0 * self.points as f64 / experiment.tosses() as f64;
        let normal = experiment.normal();
        // A bell much narrower than a bin would dwarf it, so it runs off the top.
        let bell = normal.map_or(0.0, |normal| (normal.peak() * scale).min(100.0));
        let top = bars.iter().map(|bar| bar.height).fold(bell, f64::max);
        let up = Axis::new(heights, Interval::new(0.0, headroom * top)).whole();
        let chart = Chart::new(across, up).gutter(GUTTER).bars("measured", Role::Blue, bars);
        match normal {
            Some(normal) => chart.density("bell curve", Role::Strong, Stroke::Solid, &normal, scale),
            None => chart,
        }
    }
}

/// Shades the bars of the counts that are in a marked range.
fn marked(chart: Chart, outcome: &Outcome, area: Option<&HeadsArea>) -> Chart {
    match area.filter(|area| !area.heads.is_empty()) {
        Some(area) => chart.shaded("", Role::Magenta, area.bars(&outcome.experiment), Vec::new()),
        None => chart,
    }
}

fn share_axis(span: Interval, details: bool) -> Axis {
    let axis = if details { Axis::new("m/N", span) } else { Axis::new("share of heads", span).percentages() };
    axis.within(Interval::UNIT)
}

fn histogram(outcome: &Outcome, width: u16, details: bool) -> Chart {
    let (bins, span) = Bins::fitted(outcome, width.saturating_sub(GUTTER), details);
    bins.chart(outcome, share_axis(span, details), "% of trials", 1.05)
}

/// The values of m/N around `points` lattice points from `first` heads on.
fn lattice_span(outcome: &Outcome, first: i64, points: f64) -> Interval {
    let (low, tosses) = (first as f64 - 0.5, outcome.experiment.tosses() as f64);
    Interval::new(low / tosses, (low + points) / tosses)
}

/// The height that [`side_by_side`] needs to give each histogram `lines` lines.
pub fn height_side_by_side(outcomes: usize, lines: u16) -> u16 {
    1 + outcomes.div_ceil(2) as u16 * lines
}

/// Two to a row, or all in one if that is too low, each on its own axis, so that the bell shows. `areas`
/// has one for each outcome, or none.
pub fn side_by_side(
    outcomes: &[Outcome],
    areas: &[HeadsArea],
    details: bool,
    area: Rect,
    theme: &Theme,
    buf: &mut Buffer,
) {
    if let ([only], false) = (outcomes, details) {
        return marked(histogram(only, area.width, details), only, areas.first()).render(area, theme, buf);
    }
    let [legend, grid] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let count = outcomes.len().max(1) as u16;
    let is_one_row = grid.height < SMALLEST.1 * count.div_ceil(2) && grid.width >= SMALLEST.0 * count;
    let (across, down) = if is_one_row { (count, 1) } else { (count.min(2), count.div_ceil(2)) };
    let gap = u16::from(grid.width > 60) * if is_one_row { 1 } else { 2 };
    let (width, height) = ((grid.width - gap * (across - 1)) / across, grid.height / down);
    for (at, outcome) in (0..).zip(outcomes) {
        let cell =
            Rect::new(grid.x + at % across * (width + gap), grid.y + at / across * height, width, height);
        let chart = marked(histogram(outcome, width, details), outcome, areas.get(usize::from(at)));
        if at == 0 {
            theme.write_lines(chart.legend(u16::MAX, true, theme), legend, buf);
        }
        chart.titled(tosses_label(outcome, details)).render(cell, theme, buf);
    }
}

/// What [`stacked`] or else [`side_by_side`] draws, for a file.
pub fn plots(outcomes: &[Outcome], areas: &[HeadsArea], details: bool, is_stacked: bool) -> Vec<Plot> {
    if is_stacked {
        return vec![Plot::Stack(stack(outcomes, areas, details, 2 * PLOT_CELLS.0))];
    }
    let plot = |(at, outcome)| {
        let chart = marked(histogram(outcome, PLOT_CELLS.0, details), outcome, areas.get(at));
        Plot::Chart(chart.titled(tosses_label(outcome, details)))
    };
    outcomes.iter().enumerate().map(plot).collect()
}

fn stack(outcomes: &[Outcome], areas: &[HeadsArea], details: bool, width: u16) -> Stack {
    let own_span = |outcome: &Outcome| {
        let (fewest, most) = outcome.extent();
        lattice_span(outcome, fewest as i64, (most - fewest + 1) as f64)
    };
    let Some(span) = outcomes.iter().map(own_span).reduce(Interval::union) else {
        return Stack { rows: Vec::new() };
    };
    let labels = outcomes.iter().map(|outcome| tosses_label(outcome, details).width() + 1).max().unwrap_or(0);
    let column = span.width() / (f64::from(width) - labels as f64).max(1.0);
    let chart = |outcome| {
        Bins::at_least(outcome, column).chart(outcome, share_axis(span, details), "trials (own scales)", 1.2)
    };
    let row =
        |(at, outcome)| (tosses_label(outcome, details), marked(chart(outcome), outcome, areas.get(at)));
    Stack { rows: outcomes.iter().enumerate().map(row).collect() }
}

/// One above another on one axis, so that the narrowing shows.
pub fn stacked(
    outcomes: &[Outcome],
    areas: &[HeadsArea],
    details: bool,
    area: Rect,
    theme: &Theme,
    buf: &mut Buffer,
) {
    let rows = stack(outcomes, areas, details, area.width).render(area, theme, buf);
    let figures = |outcome| beside_theory(outcome, theme.digits).lines(usize::MAX, theme.ascii);
    let widths = outcomes.iter().flat_map(figures).map(|line| line.width() as u16);
    let width = widths.fold(HEADING.len() as u16, u16::max);
    if !details || rows.iter().any(|row| row.height < 3 || row.width < width) {
        return;
    }
    // The figures go in the top corner of a row, if the histogram has left it clear.
    let mut write_if_clear = |lines: Vec<Rich>, y: u16| {
        let corner = Rect::new(area.right() - width, y, width, lines.len() as u16);
        if corner.positions().all(|at| buf[at].symbol() == " ") {
            theme.write_lines(lines, corner, buf);
        }
    };
    write_if_clear(vec![Rich::new(HEADING, Role::Muted)], area.y);
    for (outcome, row) in outcomes.iter().zip(rows) {
        write_if_clear(figures(outcome), row.bottom() - row.height.min(4));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::coins::Experiment;

    #[test]
    fn bins_hold_every_trial_and_grow_no_teeth() {
        for (tosses, columns) in itertools::iproduct!([1.0, 10.0, 37.0, 500.0, 5000.0], [9, 22, 47, 150]) {
            let outcome = Experiment::new(tosses, 1e7, 0.4).unwrap().run(2);
            for bins in
                [Bins::fitted(&outcome, columns, true).0, Bins::at_least(&outcome, 1.0 / f64::from(columns))]
            {
                let heights: Vec<f64> = bins.bars(&outcome).iter().map(|bar| bar.height).collect();
                approx::assert_relative_eq!(heights.iter().sum::<f64>(), 100.0, max_relative = 1e-9);
                assert!(
                    heights.windows(3).all(|three| three[1] + 0.03 >= three[0].min(three[2])),
                    "{bins:?}"
                );
            }
        }
    }
}
