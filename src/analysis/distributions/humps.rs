//! The shape of a Gaussian node's posterior, in cells.

use super::{located, sparkline_rows};
use crate::infer::Mixture;
use crate::stats::Interval;
use crate::text::number::Between;
use crate::text::{Rich, Role};

/// The span that shows each hump of `mixture` that is not too light to see. For a lone point it has no width.
pub fn mixture_span(mixture: &Mixture) -> Interval {
    let heaviest = mixture.components().iter().map(|part| part.weight).fold(0.0, f64::max);
    let visible = mixture.components().iter().filter(|part| part.weight >= heaviest / 200.0);
    let spans = visible.map(|part| Interval::around(part.mean, 3.0 * part.variance.sqrt()));
    spans.fold(Interval::around(mixture.mean(), 0.0), Interval::union)
}

/// The probability in each of `width` cells across `span`. Drawn by these, a point or a narrow hump cannot fall
/// between two cells.
pub fn mixture_masses(mixture: &Mixture, span: Interval, width: usize) -> Vec<f64> {
    let span = if span.width() > 0.0 { span } else { Interval::around(span.low, span.low.abs().max(1.0)) };
    let mass = |cell: usize| {
        let [low, high] = [cell, cell + 1].map(|edge| span.at(edge as f64 / width as f64));
        mixture
            .probability(Between { low, high: if cell + 1 < width { high.next_down() } else { span.high } })
    };
    (0..width).map(mass).collect()
}

/// `mixture` in exactly `width` cells, between the two ends of its axis.
pub fn humps(mixture: &Mixture, width: usize) -> [Rich; 3] {
    let span = mixture_span(mixture);
    let end = |x: f64| Rich::new(located(x, span.width() / 10.0, 3), Role::Muted);
    let sparkline = sparkline_rows(&mixture_masses(mixture, span, width), 1).concat();
    [end(span.low), Rich::new(sparkline, Role::Blue), end(span.high)]
}
