//! The posterior of a Gaussian node: a weighted sum of normal distributions.

use std::f64::consts::{SQRT_2, TAU};

use libm::{erf, erfc};
use smallvec::{SmallVec, smallvec};

use crate::text::number::Between;

/// One normal distribution of a mixture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Component {
    /// Its probability.
    pub weight: f64,
    /// Its centre.
    pub mean: f64,
    /// At 0, the whole weight lies at the mean.
    pub variance: f64,
}

impl Component {
    /// The probability of `range` under this component alone.
    fn probability(&self, range: Between) -> f64 {
        if self.variance == 0.0 {
            return f64::from(range.contains(self.mean));
        }
        let [low, high] =
            [range.low, range.high].map(|end| (end - self.mean) / self.variance.sqrt() / SQRT_2);
        // In a tail erf is all but 1, so a difference of two would have no digits left.
        let twice = if low > 0.5 {
            erfc(low) - erfc(high)
        } else if high < -0.5 {
            erfc(-high) - erfc(-low)
        } else {
            erf(high) - erf(low)
        };
        twice / 2.0
    }
}

/// Its components differ, are in order of their means, and have weights that sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture(SmallVec<[Component; 1]>);

impl Mixture {
    /// Scales the weights to sum to 1, drops those of 0, and merges components that differ only by rounding.
    /// Some weight must be above 0.
    pub fn new(components: impl IntoIterator<Item = Component>) -> Self {
        let mut all: SmallVec<[_; 1]> = components.into_iter().filter(|part| part.weight > 0.0).collect();
        // Variances go first and coarsely, so that rounding in a mean cannot part two equal components.
        all.sort_by(|a, b| {
            (a.variance as f32).total_cmp(&(b.variance as f32)).then(a.mean.total_cmp(&b.mean))
        });
        all.dedup_by(|next, kept| {
            let is_same = (next.variance - kept.variance).abs() <= 1e-13 * kept.variance
                && (next.mean - kept.mean).abs() <= 1e-13 * kept.variance.sqrt() + 1e-15 * kept.mean.abs();
            if is_same {
                kept.weight += next.weight;
            }
            is_same
        });
        all.sort_by(|a, b| a.mean.total_cmp(&b.mean));
        let total: f64 = all.iter().map(|part| part.weight).sum();
        all.iter_mut().for_each(|part| part.weight /= total);
        Self(all)
    }

    /// One component. With a variance of 0, it is a known number.
    pub fn normal(mean: f64, variance: f64) -> Self {
        Self(smallvec![Component { weight: 1.0, mean, variance }])
    }

    pub fn components(&self) -> &[Component] {
        &self.0
    }

    pub fn mean(&self) -> f64 {
        // Measured from the heaviest component, so that means far from zero keep their digits.
        let origin = self.0.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or(0.0, |part| part.mean);
        origin + self.0.iter().map(|part| part.weight * (part.mean - origin)).sum::<f64>()
    }

    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.0.iter().map(|part| part.weight * (part.variance + (part.mean - mean).powi(2))).sum()
    }

    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// The density at `x`. Points have none, and are left out.
    pub fn pdf(&self, x: f64) -> f64 {
        let density = |part: &Component| {
            part.weight * (-0.5 * (x - part.mean).powi(2) / part.variance).exp()
                / (TAU * part.variance).sqrt()
        };
        self.0.iter().filter(|part| part.variance > 0.0).map(density).sum()
    }

    pub fn probability(&self, range: Between) -> f64 {
        self.0.iter().map(|part| part.weight * part.probability(range)).sum::<f64>().clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn equal_components_merge_and_a_point_counts_in_a_range() {
        let part = |weight, mean, variance| Component { weight, mean, variance };
        let mixture = Mixture::new([part(1.0, 4.0, 0.0), part(2.0, 0.0, 1.0), part(1.0, 1e-16, 1.0)]);
        assert_eq!(mixture.components(), [part(0.75, 0.0, 1.0), part(0.25, 4.0, 0.0)]);
        let above = mixture.probability(Between { low: 0.0, high: f64::INFINITY });
        assert_close(&[mixture.mean(), mixture.variance(), above], &[1.0, 3.75, 0.625]);
        assert_close(&[mixture.pdf(0.0)], &[0.75 / TAU.sqrt()]);
    }

    #[test]
    fn an_area_keeps_its_digits_far_into_either_tail() {
        for (low, high) in [(30.0, f64::INFINITY), (-40.0, -30.0)] {
            let area = Mixture::normal(0.0, 1.0).probability(Between { low, high });
            assert_close(&[area * 1e198], &[4.906713927148187]);
        }
    }
}
