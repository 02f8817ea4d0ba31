//! A weighted sum of densities of one variable, and the probability that it gives to a range.

use super::special::bisect;
use super::{Density, Interval};
use crate::text::number::Between;

/// What panes 1 to 3 draw: densities of any family, in the order given and with weights that sum to 1.
#[derive(Clone, Debug)]
pub struct DensitySum(pub Vec<(f64, Density)>);

impl From<Density> for DensitySum {
    fn from(density: Density) -> Self {
        Self(vec![(1.0, density)])
    }
}

/// The probability of a range. Rounding can take it to 0 or 1, so it also holds whether it really is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub probability: f64,
    /// Whether the range holds all the values that can occur, or none.
    pub is_certain: bool,
}

impl DensitySum {
    fn sum(&self, of: impl Fn(&Density) -> f64) -> f64 {
        self.0.iter().map(|(weight, density)| weight * of(density)).sum()
    }

    pub fn at(&self, x: f64) -> f64 {
        self.sum(|density| density.at(x))
    }

    /// The mean, with the centre standing in for that of tails too heavy to have one.
    pub fn middle(&self) -> f64 {
        self.sum(|density| density.mean().unwrap_or(density.mode()))
    }

    /// The greatest height at a component's mode.
    pub fn peak(&self) -> f64 {
        match &self.0[..] {
            [(_, only)] => only.peak(),
            all => all.iter().map(|(_, density)| self.at(density.mode())).fold(0.0, f64::max),
        }
    }

    /// The equal-tailed interval that holds `mass`.
    pub fn interval(&self, mass: f64) -> Interval {
        let each = self.0.iter().map(|(_, density)| density.interval(mass));
        let outer = each.reduce(Interval::union).expect("a mixture has a component");
        if self.0.len() == 1 {
            return outer;
        }
        let quantile = |p| outer.at(bisect(0.0, 1.0, |share| self.sum(|one| one.cdf(outer.at(share))) >= p));
        Interval::new(quantile((1.0 - mass) / 2.0), quantile((1.0 + mass) / 2.0))
    }

    /// Points of the curve across `within`, closer together where it has its shape.
    pub fn curve(&self, within: Interval) -> Vec<(f64, f64)> {
        let mut xs: Vec<f64> = within.grid(240).collect();
        for (_, density) in &self.0 {
            let close = density.bulk().grid(120usize.div_ceil(self.0.len())).chain([density.mode()]);
            xs.extend(close.filter(|&x| within.contains(x)));
        }
        xs.sort_by(f64::total_cmp);
        xs.into_iter().map(|x| (x, self.at(x))).collect()
    }

    pub fn area(&self, Between { low, high }: Between) -> Area {
        let inside = |density: &Density| {
            let ([below_low, above_low], [below_high, above_high]) =
                (density.tails(low), density.tails(high));
            // The smaller tails are subtracted, since those near 1 have lost their digits.
            if below_low > 0.5 { above_low - above_high } else { below_high - below_low }
        };
        let support = self.0[0].1.support();
        let (from, to) = (low.max(support.low), high.min(support.high));
        if from >= to || Interval::new(from, to) == support {
            return Area { probability: f64::from(from < to), is_certain: true };
        }
        Area { probability: self.sum(inside).clamp(0.0, 1.0), is_certain: false }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn far_tails_keep_their_digits() {
        // The expected values are mpmath's.
        for (density, range, expected) in [
            (Density::normal(0.0, 1.0), "30,31", 4.90671393e-198),
            (Density::beta(9.0, 140.0), "0.5,inf", 1.39865608e-32),
            (Density::beta(3e4, 2e4), "-inf,0.55", 4.31842054e-113),
            (Density::beta(3e9, 2e9), "0.60004,1", 3.88058399e-09),
            (Density::beta(2.0, 1e12), "5e-11,1", 9.83662421e-21),
            (Density::beta(5.0, 6e4), "0.005,1", 8.29796331e-123),
            (Density::gamma(3.0, 2.0), "100,inf", 2.79560937e-83),
            (Density::gamma(2e4, 1.0), "23000,inf", 2.22105923e-91),
            (Density::student(0.0, 1.0, 500.0), "15,inf", 1.45005116e-42),
            (Density::student(0.0, 1.0, 1e5), "-inf,-20", 4.11174696e-89),
        ] {
            let area = DensitySum::from(density.unwrap()).area(range.parse().unwrap());
            assert_relative_eq!(area.probability, expected, epsilon = 0.0, max_relative = 1e-6);
        }
    }

    #[test]
    fn an_interval_of_two_humps_holds_its_mass() {
        let humps = DensitySum(
            [(0.3, -5.0), (0.7, 1e3)].map(|(w, mean)| (w, Density::normal(mean, 4.0).unwrap())).into(),
        );
        let Interval { low, high } = humps.interval(0.95);
        assert_relative_eq!(humps.area(Between { low, high }).probability, 0.95, max_relative = 1e-9);
    }
}
