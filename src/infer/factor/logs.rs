//! Further factors for the junction tree, given in logarithms because they may lie far outside the range of a double.

use std::ops::AddAssign;

use super::scalar::{Scalar, Scaled};
use crate::model::NodeId;

/// The power of two that stands for the infinite ratio of a point mass to a density.
const POINT_MASS: i64 = 1 << 44;
/// The lowest logarithm that a factor keeps, counted from its highest. It is far inside [`POINT_MASS`].
const FLOOR: f64 = -1e11;

/// How likely some readings are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogWeight {
    /// How many of them are certain. One more of these outweighs any density.
    pub point_masses: u32,
    /// The log density of the others.
    pub log: f64,
}

impl LogWeight {
    pub const IMPOSSIBLE: Self = Self { point_masses: 0, log: f64::NEG_INFINITY };

    pub fn is_possible(self) -> bool {
        self.log > f64::NEG_INFINITY
    }
}

impl AddAssign for LogWeight {
    fn add_assign(&mut self, other: Self) {
        self.point_masses += other.point_masses;
        self.log += other.log;
    }
}

/// A weight for each combination of the states of some nodes.
#[derive(Clone, Debug)]
pub struct LogFactor {
    pub nodes: Vec<NodeId>,
    /// In [`crate::model::Rows`] order, and relative to `log_scale`.
    pub weights: Vec<Scaled>,
    log_scale: f64,
    is_floored: bool,
}

impl LogFactor {
    pub fn new(nodes: Vec<NodeId>, logs: &[LogWeight]) -> Self {
        let possible = || logs.iter().filter(|weight| weight.is_possible());
        let log_scale = possible().map(|weight| weight.log).reduce(f64::max).unwrap_or(0.0);
        let most = possible().map(|weight| weight.point_masses).max().unwrap_or(0);
        let scaled = |weight: &LogWeight| {
            if !weight.is_possible() {
                return Scaled::ZERO;
            }
            let missing = i64::from(most - weight.point_masses);
            Scaled::from_ln((weight.log - log_scale).max(FLOOR)).shifted(-missing * POINT_MASS)
        };
        let is_floored = possible().any(|weight| weight.log - log_scale < FLOOR);
        Self { nodes, weights: logs.iter().map(scaled).collect(), log_scale, is_floored }
    }

    /// The logarithm of a `total` above 0 that has one weight of each of `factors` in every term.
    /// `None` if it rests on a weight that was raised to the floor.
    pub fn log_total(factors: &[Self], total: Scaled) -> Option<f64> {
        let missing = (POINT_MASS / 2 - total.exponent()) / POINT_MASS;
        let log = total.shifted(missing * POINT_MASS).ln()?;
        let is_sound = log > FLOOR / 2.0 || !factors.iter().any(|factor| factor.is_floored);
        is_sound.then(|| log + factors.iter().map(|factor| factor.log_scale).sum::<f64>())
    }

    /// Whether `part` has fewer point masses than `total`, and so no share of it at all.
    pub fn is_outweighed(part: Scaled, total: Scaled) -> bool {
        part.exponent() < total.exponent() - POINT_MASS / 2
    }
}

/// Only what is impossible comes out as 0, and only what is certain as 1.
pub fn normalised<W: Scalar>(values: &[W]) -> impl Iterator<Item = f64> {
    let total = values.iter().copied().fold(W::ZERO, |sum, value| sum + value);
    let is_zero = move |value: W| {
        value == W::ZERO || (!W::BOUNDED && LogFactor::is_outweighed(value.widen(), total.widen()))
    };
    let is_certain = values.iter().filter(|&&value| !is_zero(value)).count() == 1;
    let most = if is_certain { 1.0 } else { 1f64.next_down() };
    values.iter().map(
        move |&value| if is_zero(value) { 0.0 } else { value.share_of(total).clamp(0f64.next_up(), most) },
    )
}
