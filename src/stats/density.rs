//! The densities of one variable that priors, posteriors and predictions take.

use std::f64::consts::{PI, SQRT_2, TAU};

use DensityFamily::{Beta, Gamma, Normal, Student};
use statrs::function::erf::erfc_inv;

use super::Interval;
use super::special::{
    NEARLY_NORMAL, beta_tails, bisect, fall, gamma_tails, ln_rising, normal_tails, stirling_error,
    student_cdf,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum DensityFamily {
    Normal { mean: f64, deviation: f64 },
    Student { centre: f64, scale: f64, freedom: f64 },
    Gamma { shape: f64, rate: f64 },
    Beta { a: f64, b: f64 },
}

/// Constructors give `None` unless every parameter is finite and every spread is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Density(DensityFamily);

impl Density {
    fn checked(family: DensityFamily, centre: f64, positive: &[f64]) -> Option<Self> {
        (centre.is_finite() && positive.iter().all(|x| x.is_finite() && *x > 0.0)).then_some(Self(family))
    }

    pub fn normal(mean: f64, variance: f64) -> Option<Self> {
        Self::checked(Normal { mean, deviation: variance.sqrt() }, mean, &[variance])
    }

    pub fn student(centre: f64, scale: f64, freedom: f64) -> Option<Self> {
        Self::checked(Student { centre, scale, freedom }, centre, &[scale, freedom])
    }

    pub fn gamma(shape: f64, rate: f64) -> Option<Self> {
        Self::checked(Gamma { shape, rate }, 0.0, &[shape, rate])
    }

    pub fn beta(a: f64, b: f64) -> Option<Self> {
        Self::checked(Beta { a, b }, 0.0, &[a, b])
    }

    /// The marginal of one category's share under a Dirichlet.
    pub fn dirichlet_share(alpha: &[f64], category: usize) -> Option<Self> {
        let others = alpha.iter().enumerate().filter(|(other, _)| *other != category);
        Self::beta(*alpha.get(category)?, others.map(|(_, count)| count).sum())
    }

    /// `None` for tails too heavy to have one.
    pub fn mean(&self) -> Option<f64> {
        match self.0 {
            Student { freedom: ..=1.0, .. } => None,
            _ => Some(self.centre()),
        }
    }

    fn centre(&self) -> f64 {
        match self.0 {
            Normal { mean: centre, .. } | Student { centre, .. } => centre,
            Gamma { shape, rate } => shape / rate,
            Beta { a, b } => a / (a + b),
        }
    }

    /// Infinite for heavy tails.
    pub fn deviation(&self) -> f64 {
        match self.0 {
            Normal { deviation, .. } => deviation,
            Student { scale, freedom, .. } => scale * (freedom / (freedom - 2.0).max(0.0)).sqrt(),
            Gamma { shape, rate } => shape.sqrt() / rate,
            Beta { a, b } => (a * b / (a + b + 1.0)).sqrt() / (a + b),
        }
    }

    pub fn variance(&self) -> f64 {
        self.deviation().powi(2)
    }

    /// Of a Student-t.
    pub fn freedom_and_scale(&self) -> Option<(f64, f64)> {
        match self.0 {
            Student { freedom, scale, .. } => Some((freedom, scale)),
            _ => None,
        }
    }

    /// Where the density is highest. Of two infinite edges, the one with more mass.
    pub fn mode(&self) -> f64 {
        match self.0 {
            Gamma { shape, rate } => (shape - 1.0).max(0.0) / rate,
            Beta { a, b } if a > 1.0 && b > 1.0 => (a - 1.0) / (a + b - 2.0),
            Beta { a, b } => f64::from(a > b),
            _ => self.centre(),
        }
    }

    /// The density at the mode, which may be infinite.
    pub fn peak(&self) -> f64 {
        match self.0 {
            // Mirrored, the mode is near 0, where it cannot round to the edge.
            Beta { a, b } if a > b => Self(Beta { a: b, b: a }).peak(),
            _ => self.at(self.mode()),
        }
    }

    pub fn support(&self) -> Interval {
        match self.0 {
            Gamma { .. } => Interval::new(0.0, f64::INFINITY),
            Beta { .. } => Interval::UNIT,
            _ => Interval::around(0.0, f64::INFINITY),
        }
    }

    pub fn at(&self, x: f64) -> f64 {
        let at_edge = |shape: f64, if_flat: f64| match shape {
            ..1.0 => f64::INFINITY,
            1.0 => if_flat,
            _ => 0.0,
        };
        match (self.0, x) {
            _ if !self.support().contains(x) => 0.0,
            (Gamma { shape, rate }, 0.0) => at_edge(shape, rate),
            (Beta { a, b }, 0.0) => at_edge(a, b),
            (Beta { a, b }, 1.0) => at_edge(b, a),
            _ => self.ln_inside(x).exp(),
        }
    }

    /// Written around the mean, so that large shapes lose no digits.
    pub(super) fn ln_inside(&self, x: f64) -> f64 {
        let term = |shape: f64, r: f64| shape * fall(r) + 0.5 * (shape / TAU).ln() - stirling_error(shape);
        match self.0 {
            Normal { mean, deviation } => {
                -0.5 * (((x - mean) / deviation).powi(2) + TAU.ln()) - deviation.ln()
            }
            Student { centre, scale, freedom } => {
                let tail = (((x - centre) / scale).powi(2) / freedom).ln_1p() * (freedom + 1.0) / 2.0;
                ln_rising(freedom / 2.0, 0.5) - 0.5 * (PI * freedom).ln() - scale.ln() - tail
            }
            Gamma { shape, rate } => term(shape, x * rate / shape) - x.ln(),
            Beta { a, b } => {
                let n = a + b;
                term(a, x * n / a) + term(b, (1.0 - x) * n / b) - term(n, 1.0) - x.ln() - (-x).ln_1p()
            }
        }
    }

    pub fn is_normal(&self) -> bool {
        matches!(self.0, Normal { .. })
    }

    pub fn cdf(&self, x: f64) -> f64 {
        self.quick_tails(x)[0]
    }

    fn quick_tails(&self, x: f64) -> [f64; 2] {
        match self.0 {
            Normal { mean, deviation } => normal_tails((x - mean) / deviation),
            Student { centre, scale, freedom } => {
                [x - centre, centre - x].map(|t| student_cdf(freedom, t / scale))
            }
            Gamma { shape, rate } => gamma_tails(shape, x * rate),
            Beta { a, b } => beta_tails(a, b, x),
        }
    }

    /// The probabilities below `x` and above it. Each keeps its digits, however small it is.
    pub fn tails(&self, x: f64) -> [f64; 2] {
        let z = (x - self.centre()) / self.deviation();
        let is_expanded = match self.0 {
            Gamma { shape, .. } => shape >= NEARLY_NORMAL,
            Beta { a, b } => a.min(b) >= NEARLY_NORMAL,
            _ => false,
        };
        if !is_expanded || z.abs() < 2.0 {
            return self.quick_tails(x);
        }
        // The expansion fails far out. There the density falls by a factor e every deviation/z, so Simpson's rule
        // has the tail within thirty such lengths.
        let step = self.deviation() / z / 30.0;
        let weight = |at: u32| if at == 0 { 1.0 } else { f64::from(2 + 2 * (at % 2)) };
        let sum: f64 = (0..900).map(|at| weight(at) * self.at(x + f64::from(at) * step)).sum();
        let tail = if x.is_finite() { sum * step.abs() / 3.0 } else { 0.0 };
        if z < 0.0 { [tail, 1.0 - tail] } else { [1.0 - tail, tail] }
    }

    /// The equal-tailed interval that holds `mass`. An end too large for a number is infinite.
    pub fn interval(&self, mass: f64) -> Interval {
        let tail = (1.0 - mass) / 2.0;
        match self.0 {
            Normal { mean, deviation } => Interval::around(mean, deviation * SQRT_2 * erfc_inv(2.0 * tail)),
            Student { centre, scale, freedom } => {
                // From here on the tail is a power of t to every digit, and soon t² would overflow.
                let far = 1e50 * freedom.sqrt();
                let t = bisect(0.0, far, |t| student_cdf(freedom, -t) <= tail);
                let ln_further = (student_cdf(freedom, -far) / tail).ln().max(0.0) / freedom;
                Interval::around(centre, ((scale * t).ln() + ln_further).exp())
            }
            Gamma { shape, rate } => {
                let quantile = |p| quantile(|x| gamma_tails(shape, x)[0], p, 2.0 * shape + 100.0) / rate;
                Interval::new(quantile(tail), quantile(1.0 - tail))
            }
            Beta { .. } => {
                let quantile = |p| quantile(|x| self.cdf(x), p, 1.0);
                Interval::new(quantile(tail), quantile(1.0 - tail))
            }
        }
    }

    /// A finite interval that shows the shape.
    pub fn bulk(&self) -> Interval {
        let reach = match self.0 {
            Student { scale, freedom, .. } => scale * (3.7 + 6.0 / freedom.max(2.0)),
            _ => 3.7 * self.deviation(),
        };
        let (wide, support) = (Interval::around(self.centre(), reach), self.support());
        Interval::new(wide.low.max(support.low), wide.high.min(support.high))
    }

    /// A finite height for each of `cells` equal parts of `within`. The part that holds the peak takes the
    /// peak's height, so that a narrow spike shows; at an infinite edge, a part takes its mean height.
    pub fn profile(&self, within: Interval, cells: usize) -> Vec<f64> {
        let (support, mode, peak) = (self.support(), self.mode(), self.peak());
        let height = |(from, to): (f64, f64)| {
            let cell = Interval::new(from, to);
            let is_pole = |edge: f64| cell.contains(edge) && self.at(edge).is_infinite();
            if is_pole(support.low) || is_pole(support.high) {
                (self.cdf(to) - self.cdf(from)) / cell.width().max(f64::MIN_POSITIVE)
            } else if cell.contains(mode) {
                peak
            } else {
                self.at(cell.at(0.5))
            }
        };
        within.grid(cells).zip(within.grid(cells).skip(1)).map(height).collect()
    }

    /// The [`Self::profile`] as shares of its highest part, with 0 for what is too low to draw.
    pub fn outline(&self, within: Interval, cells: usize) -> Vec<f64> {
        let heights = self.profile(within, cells);
        let top = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        heights.into_iter().map(|height| if height < top / 200.0 { 0.0 } else { height / top }).collect()
    }
}

/// Of a variable between 0 and `most`. What is too small to have its full precision is 0.
fn quantile(cdf: impl Fn(f64) -> f64, p: f64, most: f64) -> f64 {
    Some(bisect(0.0, most, |x| cdf(x) >= p)).filter(|x| x.is_normal()).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn extremes() -> Vec<Density> {
        let shapes = [1e-3, 0.5, 1.0, 7.0, 9e3, 2e4, 1e9];
        let of_two = |(a, b)| [Density::gamma(a, b), Density::beta(a, b), Density::student(1.0, b, a)];
        itertools::iproduct!(shapes, shapes).flat_map(of_two).flatten().collect()
    }

    #[test]
    fn an_interval_holds_its_mass_by_quadrature() {
        let is_smooth = |density: &Density| density.peak().is_finite() && density.mean().is_some();
        for density in extremes().into_iter().filter(is_smooth) {
            let (interval, parts) = (density.interval(0.95), 2000);
            let heights =
                (0..parts).map(|part| density.at(interval.at((f64::from(part) + 0.5) / f64::from(parts))));
            let mass = heights.sum::<f64>() * interval.width() / f64::from(parts);
            assert!((mass - 0.95).abs() < 2e-6, "{density:?} holds {mass}");
        }
    }

    #[test]
    fn quantiles_match_their_closed_forms_at_extreme_shapes() {
        // The cdf of Beta(a, 1) is x^a, and that of Beta(1, b) is 1 − (1 − x)^b.
        let upper = |a, b| Density::beta(a, b).unwrap().interval(0.95).high;
        assert_relative_eq!(upper(1e-3, 1.0), 0.975f64.powi(1000), epsilon = 0.0, max_relative = 1e-9);
        let expected = -(0.025f64.ln() / 1e9).exp_m1();
        assert_relative_eq!(upper(1.0, 1e9), expected, epsilon = 0.0, max_relative = 1e-9);
        let cauchy = Density::student(0.0, 1.0, 1.0).unwrap();
        assert_relative_eq!(cauchy.interval(0.95).high, (0.475 * PI).tan(), max_relative = 1e-9);
    }

    #[test]
    fn heavy_tails_reach_as_far_as_numbers_go() {
        let reach = |freedom| Density::student(0.0, 1.0, freedom).unwrap().interval(0.95).high;
        // Far out, P(|T| > t) = (√ν/t)^ν / (ν/2 · B(ν/2, ½)).
        let share = 0.05 * 0.0025 * statrs::function::beta::beta(0.0025, 0.5);
        assert_relative_eq!(reach(0.005), 0.005f64.sqrt() * share.powi(-200), max_relative = 1e-9);
        assert_eq!([reach(0.002), reach(1e-100)], [f64::INFINITY; 2]);
    }

    #[test]
    fn every_outline_shows_its_spike_or_its_infinite_edge() {
        for density in extremes() {
            let outline = density.outline(density.bulk().union(Interval::UNIT), 40);
            assert!(
                outline.contains(&1.0) && outline.iter().all(|share| (0.0..=1.0).contains(share)),
                "{density:?}"
            );
        }
        assert_eq!(Density::gamma(0.5, 1.0).unwrap().outline(Interval::UNIT, 10)[0], 1.0);
    }
}
