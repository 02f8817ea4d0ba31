//! The calibration plot: how often things came true, against the probability that they were given.

use super::{Axis, Chart, Stroke};
use crate::draw::Theme;
use crate::learn::score::{Calibration, Predictions};
use crate::stats::Interval;
use crate::text::Role;

/// With fewer cases, a point may well lie far from the line by chance.
const FEW_CASES: f64 = 10.0;
/// The heights of plots in which 0%, 100% and the ticks between each have a row. Points often lie at those ends.
const ROWS: [u16; 5] = [9, 11, 13, 16, 21];
/// The x axis, its labels and its name.
const FOOT: u16 = 3;

/// The chart with its height, which is at most `room` unless even the smallest needs more.
pub fn chart(predictions: &Predictions, width: u16, room: u16, theme: &Theme) -> (Chart, u16) {
    let trim = with_rows(predictions, ROWS[0]).legend(width, false, theme).len() as u16 + FOOT;
    let rows = ROWS.into_iter().rfind(|rows| rows + trim <= room.min(width / 2)).unwrap_or(ROWS[0]);
    (with_rows(predictions, rows), rows + trim)
}

fn with_rows(predictions: &Predictions, rows: u16) -> Chart {
    let shares = Interval::new(0.0, 1.0);
    let across = Axis::new("chance given", shares).percentages();
    let up =
        Axis::new("came true", Interval::new(-1.0 / f64::from(rows - 1), 1.0)).within(shares).percentages();
    let place = |point: &Calibration| (point.predicted, point.observed);
    let (few, many): (Vec<_>, Vec<_>) =
        predictions.calibration().into_iter().partition(|point| point.cases < FEW_CASES);
    let mut chart =
        Chart::new(across, up).line("ideal", Role::Muted, Stroke::Dotted, [(0.0, 0.0), (1.0, 1.0)]);
    if !few.is_empty() {
        chart = chart.crosses("few cases", Role::Muted, few.iter().map(place).collect());
    }
    chart.points("", Role::Query, many.iter().map(place))
}
