//! Coins, Gaussians and conjugate updates as formulas, tables and remarks, and how a distribution is written
//! inside a line of text.

pub mod areas;
pub mod coins;
pub mod conjugate;
pub mod gaussian;
pub mod observations;
pub mod stories;
pub mod tallies;

use crate::infer::Mixture;
use crate::stats::{Density, Interval};
use crate::text::number::{Between, significant};

/// A cell filled from below, by eighths.
pub const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// `density` across `span` in exactly `width` cells, scaled to its own peak.
pub fn sparkline(density: &Density, span: Interval, width: usize) -> String {
    density.outline(span, width).into_iter().map(|share| BLOCKS[(share * 8.0).ceil() as usize]).collect()
}

/// The span that shows each hump of `mixture` that is not too light to see. For a lone point it has no width.
pub fn mixture_span(mixture: &Mixture) -> Interval {
    let heaviest = mixture.components().iter().map(|part| part.weight).fold(0.0, f64::max);
    let visible = mixture.components().iter().filter(|part| part.weight >= heaviest / 200.0);
    let spans = visible.map(|part| Interval::around(part.mean, 3.0 * part.variance.sqrt()));
    spans.fold(Interval::around(mixture.mean(), 0.0), Interval::union)
}

/// The one sparkline of a mixture, for the graph's cards and for `query` alike: exactly `width` cells across `span`.
/// A cell's height is its probability, so a point or a narrow hump cannot fall between two cells.
pub fn mixture_sparkline(mixture: &Mixture, span: Interval, width: usize) -> String {
    let span = if span.width() > 0.0 { span } else { Interval::around(span.low, span.low.abs().max(1.0)) };
    let mass = |cell: usize| {
        let [low, high] = [cell, cell + 1].map(|edge| span.at(edge as f64 / width as f64));
        mixture
            .probability(Between { low, high: if cell + 1 < width { high.next_down() } else { span.high } })
    };
    let masses: Vec<f64> = (0..width).map(mass).collect();
    let top = masses.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    masses.iter().map(|mass| BLOCKS[(mass / top * 8.0 - 0.04).ceil() as usize]).collect()
}

/// `x` to `digits` digits, or to more if those would hide a change as large as `spread`.
pub fn located(x: f64, spread: f64, digits: usize) -> String {
    let telling = (x.abs() / spread).log10() + 2.0;
    significant(x, digits.max(if spread > 0.0 { telling.min(15.0) as usize } else { 0 }))
}
