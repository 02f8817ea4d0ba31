//! The numbers behind a node's values: the bounds of its intervals or the value of each state, and their unit.

use itertools::Itertools;

use super::Problem;
use crate::text::number::{Between, exact};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    pub levels: Levels,
    pub unit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Levels {
    #[default]
    None,
    /// One more than there are states, rising or falling. The ends may be infinite, and equal neighbours make a
    /// state of one point.
    Bounds(Vec<f64>),
    /// One for each state. They may repeat.
    Values(Vec<f64>),
}

impl Levels {
    /// The names of states that have no others: `0 to 5` and `5 to inf`, or each value.
    pub fn state_names(&self) -> Option<Vec<String>> {
        let interval = |(&from, &to): (&f64, &f64)| {
            if from == to { exact(from) } else { format!("{} to {}", exact(from), exact(to)) }
        };
        match self {
            Self::None => None,
            Self::Bounds(bounds) => Some(bounds.iter().tuple_windows().map(interval).collect()),
            Self::Values(values) => Some(values.iter().copied().map(exact).collect()),
        }
    }

    /// The lowest and the highest number in `state`, which are the same if it has a value.
    pub fn range(&self, state: usize) -> Option<(f64, f64)> {
        match self {
            Self::None => None,
            Self::Bounds(bounds) => {
                Some((bounds[state].min(bounds[state + 1]), bounds[state].max(bounds[state + 1])))
            }
            Self::Values(values) => Some((values[state], values[state])),
        }
    }

    /// The state that holds `x`. An interval holds its lower end, and the highest holds both.
    pub fn state_of(&self, x: f64) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Values(values) => values.iter().positions(|&value| value == x).exactly_one().ok(),
            Self::Bounds(bounds) => {
                let ranges = || (0..bounds.len() - 1).filter_map(|state| self.range(state));
                (ranges().position(|range| range == (x, x)))
                    .or_else(|| ranges().position(|(low, high)| low <= x && x < high))
                    .or_else(|| ranges().position(|(_, high)| x == high))
            }
        }
    }

    /// The mean and the variance when each state has its probability in `beliefs`, spread evenly over its interval.
    /// `None` without numbers, or if a state that is possible has an infinite end.
    pub fn moments(&self, beliefs: &[f64]) -> Option<(f64, f64)> {
        let mut parts = Vec::new();
        for (state, &p) in beliefs.iter().enumerate().filter(|&(_, &p)| p > 0.0) {
            let (low, high) = self.range(state)?;
            parts.push((p, low.midpoint(high), (high - low).powi(2) / 12.0));
        }
        let mean: f64 = parts.iter().map(|&(p, middle, _)| p * middle).sum();
        let variance: f64 =
            parts.iter().map(|&(p, middle, within)| p * (within + (middle - mean).powi(2))).sum();
        variance.is_finite().then_some((mean, variance))
    }

    /// The probability of `range` under `beliefs`. `None` without numbers, or if it cuts an interval.
    pub fn probability(&self, beliefs: &[f64], range: Between) -> Option<f64> {
        let (mut inside, mut outside) = (0.0, 0.0);
        for (state, p) in beliefs.iter().enumerate() {
            let (low, high) = self.range(state)?;
            if range.contains(low) && range.contains(high) {
                inside += p;
            } else if high <= range.low || low >= range.high {
                outside += p;
            } else {
                return None;
            }
        }
        Some(inside / (inside + outside))
    }

    pub(crate) fn check(&self, states: usize) -> Result<(), Problem> {
        match self {
            Self::Bounds(bounds) if bounds.len() != states + 1 => {
                Err(Problem::BoundCount { states, found: bounds.len() })
            }
            Self::Bounds(bounds) => {
                let in_order = bounds.is_sorted() || bounds.iter().rev().is_sorted();
                let is_finite_inside = bounds[1..states].iter().all(|bound| bound.is_finite());
                let repeats = bounds.iter().tuple_windows().any(|(a, b, c)| a == b && b == c);
                if in_order && is_finite_inside && !repeats { Ok(()) } else { Err(Problem::BoundOrder) }
            }
            Self::Values(values) if values.len() != states || !values.iter().all(|x| x.is_finite()) => {
                Err(Problem::StateValues(states))
            }
            Self::None | Self::Values(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_take_an_interval_as_uniform_and_need_finite_ends() {
        let levels = Levels::Bounds(vec![0.0, 6.0, 12.0, f64::INFINITY]);
        assert_eq!(levels.moments(&[0.5, 0.5, 0.0]), Some((6.0, 12.0)));
        assert_eq!(levels.moments(&[0.5, 0.25, 0.25]), None);
        assert_eq!(Levels::Values(vec![1.0, 5.0]).moments(&[0.75, 0.25]), Some((2.0, 3.0)));
    }

    #[test]
    fn an_interval_holds_its_lower_end_and_the_highest_holds_both() {
        let states = |bounds: &[f64]| {
            [-1.0, 0.0, 1.0, 5.0, 10.0, 11.0].map(|x| Levels::Bounds(bounds.into()).state_of(x))
        };
        assert_eq!(states(&[0.0, 5.0, 10.0]), [None, Some(0), Some(0), Some(1), Some(1), None]);
        assert_eq!(states(&[10.0, 5.0, 0.0]), [None, Some(1), Some(1), Some(0), Some(0), None]);
        assert_eq!(
            states(&[0.0, 0.0, 5.0, f64::INFINITY]),
            [None, Some(0), Some(1), Some(2), Some(2), Some(2)]
        );
    }
}
