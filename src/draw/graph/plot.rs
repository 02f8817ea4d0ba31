//! Nodes whose values lie on an axis: the histogram of intervals and the density of a Gaussian node.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::view::NodeView;
use crate::analysis::distributions::humps::{mixture_masses, mixture_span};
use crate::analysis::distributions::sparkline_rows;
use crate::draw::Theme;
use crate::draw::charts::{Axis, Chart, Stroke};
use crate::infer::{Component, Mixture};
use crate::model::{Levels, Node};
use crate::stats::Interval;
use crate::text::number::{Between, significant};
use crate::text::{Rich, Role, ascii, cells};

/// Where the widest interval is more than this many times the narrowest, a true scale would flatten it.
const MOST_UNEVEN: f64 = 12.0;
/// Intervals that are all this many cells wide give one up to stand apart.
const PARTED_FROM: f64 = 4.0;
/// A mixture of more components is drawn from a sample of them, so that a frame stays quick.
const MOST_DRAWN: usize = 256;

/// Where a node's intervals stand in a row of cells, with the lowest on the left.
pub struct Histogram {
    /// From left to right: the state, its columns, and the width that its chance is spread over.
    bins: Vec<(usize, Range<usize>, f64)>,
    /// Each bound with its place in cells.
    bounds: Vec<(f64, f64)>,
    /// Whether widths are true and heights are densities. Otherwise the intervals are equally wide.
    pub is_to_scale: bool,
}

impl Histogram {
    /// `None` for a node with no bounds. An open end is drawn as wide as the interval beside it.
    pub fn new(node: &Node, width: usize) -> Option<Self> {
        let Levels::Bounds(bounds) = &node.scale.levels else { return None };
        let (mut bounds, mut states) = (bounds.clone(), (0..bounds.len() - 1).collect_vec());
        if !bounds.is_sorted() {
            bounds.reverse();
            states.reverse();
        }
        let spans = bounds.iter().tuple_windows().map(|(low, high)| high - low).collect_vec();
        let closed = |at: usize| {
            [at, at + 1, at.wrapping_sub(1)]
                .into_iter()
                .find_map(|at| spans.get(at).filter(|span| span.is_finite()))
        };
        let mut spans = (0..spans.len()).map(|at| *closed(at).unwrap_or(&1.0)).collect_vec();
        let (least, most) = spans.iter().copied().minmax().into_option()?;
        let is_visible = least * width as f64 >= spans.iter().sum() || most <= 2.0 * least;
        let is_to_scale = least > 0.0 && most <= MOST_UNEVEN * least && is_visible;
        spans.iter_mut().for_each(|span| *span = if is_to_scale { *span / most } else { 1.0 });
        let (cells_a_unit, mut places) = (width as f64 / spans.iter().sum::<f64>(), vec![0.0]);
        for (at, span) in spans.iter().enumerate() {
            places.push(places[at] + span * cells_a_unit);
        }
        let are_parted = places.iter().tuple_windows().all(|(start, end)| end - start >= PARTED_FROM);
        let bin = |(at, state): (usize, usize)| {
            let start = (places[at].round() as usize).min(width.saturating_sub(1));
            let end = (places[at + 1].round() as usize).max(start + 1).min(width);
            (state, start..end - usize::from(are_parted && end < width), spans[at])
        };
        let bins = states.into_iter().enumerate().map(bin).collect();
        Some(Self { bins, bounds: bounds.into_iter().zip(places).collect(), is_to_scale })
    }

    /// For each column, its height and the state that it shows. Of intervals that share one, the tallest shows.
    fn columns(&self, chance: impl Fn(usize) -> f64, width: usize) -> Vec<(f64, usize)> {
        let mut columns = vec![(-1.0, 0); width];
        for (state, range, span) in &self.bins {
            let height = chance(*state) / span;
            for column in columns[range.clone()].iter_mut().filter(|column| height > column.0) {
                *column = (height, *state);
            }
        }
        columns
    }

    /// The ends come first, so that they are the last to be crowded out.
    fn ticks(&self) -> Vec<(f64, String)> {
        let last = self.bounds.len() - 1;
        let order = [0, last].into_iter().chain(1..last).map(|at| self.bounds[at]);
        order.map(|(bound, place)| (place.round(), significant(bound, 6))).collect()
    }
}

/// Whether `node` is drawn over an axis.
pub(super) fn is_plotted(node: &Node) -> bool {
    node.is_gaussian() || matches!(node.scale.levels, Levels::Bounds(_))
}

/// The node's histogram or density in `rows` lines of exactly `width` cells, and then its ticks if `is_ticked`.
pub fn plot_lines(view: &NodeView, width: usize, rows: usize, is_ticked: bool, theme: &Theme) -> Vec<Rich> {
    let blank = Rich::from(" ".repeat(width));
    let (mut lines, mut ticks) = (vec![blank.clone(); rows], Vec::new());
    if let Some(histogram) = Histogram::new(view.node, width).filter(|_| width > 0) {
        let chance = |state| {
            view.fixed().map_or(view.belief.number(state).unwrap_or(0.0), |fixed| f64::from(fixed == state))
        };
        let (heights, states): (Vec<_>, Vec<_>) = histogram.columns(chance, width).into_iter().unzip();
        let role = |state| match view.fixing() {
            Some((_, role, _)) => view.ink(role),
            None if view.singled == Some(state) => Role::Warning,
            None => view.bar_role(),
        };
        let line = |row: String| {
            row.chars()
                .zip(&states)
                .fold(Rich::default(), |line, (block, &state)| line.and(block.to_string(), role(state)))
        };
        (lines, ticks) = (sparkline_rows(&heights, rows).into_iter().map(line).collect(), histogram.ticks());
    } else if let Some(mut span) = view.axis.filter(|_| width > 0) {
        if is_ticked {
            (span, ticks) = Axis::new("", span).ticks(width as u16);
        }
        let drawn = |density: &Mixture, rows, role| {
            let masses = mixture_masses(&thinned(density), span, width);
            sparkline_rows(&masses, rows).into_iter().map(move |row| Rich::new(row, role))
        };
        if let Some((value, (sign, role, _))) = view.value().zip(view.fixing()) {
            // A slider, under what was expected of the node.
            if let Some(prior) = view.prior.density.filter(|prior| span.contains(prior.mean())) {
                lines.splice(..rows - 1, drawn(prior, rows - 1, Role::Frame));
            }
            let before = ((span.share(value) * width as f64) as usize).min(width - 1);
            lines[rows - 1] = Rich::new("─".repeat(before), Role::Frame)
                .and(sign.to_string(), view.ink(role))
                .and("─".repeat(width - 1 - before), Role::Frame);
        } else if let Some(density) = view.belief.density {
            lines = drawn(density, rows, view.bar_role()).collect();
        }
    }
    lines.extend(is_ticked.then(|| Rich::new(tick_labels(ticks, width, theme), Role::Muted)));
    lines
}

/// Each label centred on its place, unless one before it is in the way.
fn tick_labels(ticks: Vec<(f64, String)>, width: usize, theme: &Theme) -> String {
    let mut line = vec![' '; width];
    for (place, label) in ticks {
        let label = if theme.ascii { ascii::spell(&label).into_owned() } else { label };
        let Some(last_start) = width.checked_sub(cells::width(&label)) else { continue };
        let start = (place as usize).saturating_sub(cells::width(&label) / 2).min(last_start);
        let end = start + cells::width(&label);
        if line[start.saturating_sub(1)..(end + 1).min(width)].iter().all(|&cell| cell == ' ') {
            line.splice(start..end, label.chars());
        }
    }
    line.into_iter().collect()
}

/// The components at evenly spaced shares of the weight, if there are too many to draw.
pub(super) fn thinned(mixture: &Mixture) -> Cow<'_, Mixture> {
    if mixture.components().len() <= MOST_DRAWN {
        return Cow::Borrowed(mixture);
    }
    let mut passed = 0.5;
    let counted = mixture.components().iter().map(|part| {
        let before = f64::floor(passed);
        passed += part.weight * MOST_DRAWN as f64;
        Component { weight: passed.floor() - before, ..*part }
    });
    Cow::Owned(Mixture::new(counted))
}

/// The axis for a density whose mean is now at `mean`. It is set by the `prior` and by the posterior that it was
/// `framed` for, so it holds still while those do. If the mean leaves it, it turns a whole page.
pub fn density_axis(framed: &Mixture, prior: Option<&Mixture>, mean: f64) -> Interval {
    let own = mixture_span(framed);
    let prior = prior.map_or(own, mixture_span);
    let mut span = own.union(prior);
    if own.width() > 0.0 && span.width() > 6.0 * own.width() {
        // Beside all of the prior, the posterior would be one spike.
        span = Interval::around(own.at(0.5), own.width());
    } else if span.width() > 6.0 * prior.width() {
        span = Interval::around(own.at(0.5), own.width().max(prior.width()) / 2.0);
    }
    if span.width() <= span.low.abs() * 1e-12 {
        span = Interval::around(span.low, span.low.abs().max(1.0));
    }
    let pages = if span.contains(mean) { 0.0 } else { span.share(mean).floor() };
    Interval::new(span.at(pages), span.at(pages + 1.0))
}

/// A Gaussian node's density over its prior, `width` cells wide, with a `range` shaded.
pub fn density_chart(view: &NodeView, range: Option<Between>, width: u16) -> Option<Chart> {
    let (span, steps) = (view.axis?, 2 * usize::from(width));
    let curve = |mixture: &Mixture| {
        let middles = (0..steps).map(|step| span.at((step as f64 + 0.5) / steps as f64));
        middles.zip(mixture_masses(&thinned(mixture), span, steps)).collect_vec()
    };
    let [now, prior] =
        [view.belief.density.filter(|_| view.value().is_none()), view.prior.density].map(|of| of.map(curve));
    let top = now.iter().chain(&prior).flatten().map(|&(_, mass)| mass).fold(1e-9, f64::max);
    let up = Axis::new("", Interval::new(0.0, 1.04 * top)).without_ticks();
    let mut chart = Chart::new(Axis::new("", span), up).grounded();
    if let Some((range, now)) = range.zip(now.clone()) {
        chart = chart.shaded("", Role::Magenta, range, now);
    }
    // The tails would only underline the axis.
    let trimmed = |curve: Vec<(f64, f64)>| {
        let mut shown = curve.iter().positions(|&(_, mass)| mass > top / 300.0);
        let (first, last) = (shown.next().unwrap_or(steps), shown.next_back());
        curve[first.saturating_sub(1)..(last.unwrap_or(first) + 2).min(steps)].to_vec()
    };
    let name = if prior.is_some() { "now" } else { "" };
    if let Some(prior) = prior {
        chart = chart.line("no evidence", Role::Muted, Stroke::Dotted, trimmed(prior));
    }
    if let Some(now) = now {
        chart = chart.line(name, view.bar_role(), Stroke::Solid, trimmed(now));
    }
    if let Some((value, (_, role, how))) = view.value().zip(view.fixing()) {
        chart = chart.upright(how, role, value);
    }
    Some(chart)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::NodeKey;

    fn heights(bounds: &[f64], chances: &[f64], width: usize) -> String {
        let mut node = Node::new(NodeKey::nth(0), "x", vec![""; chances.len()]);
        node.scale.levels = Levels::Bounds(bounds.into());
        let histogram = Histogram::new(&node, width).unwrap();
        let columns = histogram.columns(|state| chances[state], width);
        sparkline_rows(&columns.iter().map(|column| column.0).collect_vec(), 1).concat()
    }

    #[test]
    fn a_histogram_shows_density_on_a_true_scale_and_else_chance() {
        assert_eq!(heights(&[0.0, 1.0, 3.0], &[0.5, 0.5], 6), "██▄▄▄▄");
        assert_eq!(heights(&[0.0, 1.0, 2.0], &[0.5, 0.5], 8), "███ ████");
        assert_eq!(heights(&[3.0, 1.0, 0.0], &[0.5, 0.5], 6), "██▄▄▄▄");
        assert_eq!(heights(&[0.0, 5.0, f64::INFINITY], &[0.2, 0.8], 6), "▂▂▂███");
        assert_eq!(heights(&[0.0, 0.0, 1.0, 1000.0], &[0.25, 0.25, 0.5], 6), "▄▄▄▄██");
        assert_eq!(heights(&[f64::NEG_INFINITY, f64::INFINITY], &[1.0], 2), "██");
    }

    #[test]
    fn an_axis_holds_still_until_the_mean_leaves_it() {
        let (prior, framed) = (Mixture::normal(0.0, 4.0), Mixture::normal(1.0, 1.0));
        let axes = [-5.9, 5.9, 6.1].map(|mean| density_axis(&framed, Some(&prior), mean));
        assert_eq!(axes.map(|axis| (axis.low, axis.high)), [(-6.0, 6.0), (-6.0, 6.0), (6.0, 18.0)]);
        let far = density_axis(&Mixture::normal(120.0, 1.0), Some(&prior), 120.0);
        assert_eq!((far.low, far.high), (114.0, 126.0));
    }

    #[test]
    fn a_vast_mixture_is_drawn_from_a_fair_sample() {
        let vast = Mixture::new((0..9_000).map(|at| Component {
            weight: at.into(),
            mean: at.into(),
            variance: 1.0,
        }));
        let thin = thinned(&vast);
        assert!(thin.components().len() <= MOST_DRAWN && (thin.mean() - vast.mean()).abs() < 2.0);
    }
}
