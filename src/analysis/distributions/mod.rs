//! Coins, Gaussians and conjugate updates as formulas, tables and remarks, and how a distribution is written
//! inside a line of text.

pub mod areas;
pub mod coins;
pub mod conjugate;
pub mod gaussian;
pub mod humps;
pub mod observations;
pub mod questions;
pub mod stories;
pub mod tallies;

use crate::stats::{Density, Interval};
use crate::text::number::significant;

/// A cell filled from below, by eighths.
pub const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// `density` across `span` in exactly `width` cells, scaled to its own peak.
pub fn sparkline(density: &Density, span: Interval, width: usize) -> String {
    density.outline(span, width).into_iter().map(|share| BLOCKS[(share * 8.0).ceil() as usize]).collect()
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
