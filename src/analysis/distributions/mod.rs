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

/// `mixture` across `span` in exactly `width` cells.
pub fn mixture_sparkline(mixture: &Mixture, span: Interval, width: usize) -> String {
    sparkline_rows(&mixture_masses(mixture, span, width), 1).concat()
}

/// `heights` scaled to their peak, in `rows` lines from the top.
pub fn sparkline_rows(heights: &[f64], rows: usize) -> Vec<String> {
    let top = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let eighths = |height: &f64| ((height / top - 0.005) * (8 * rows) as f64).ceil() as usize;
    let line = |row: usize| {
        heights.iter().map(|height| BLOCKS[eighths(height).saturating_sub(8 * row).min(8)]).collect()
    };
    (0..rows).rev().map(line).collect()
}

/// `x` to `digits` digits, or to more if those would hide a change as large as `spread`.
pub fn located(x: f64, spread: f64, digits: usize) -> String {
    let telling = (x.abs() / spread).log10() + 2.0;
    significant(x, digits.max(if spread > 0.0 { telling.min(15.0) as usize } else { 0 }))
}
