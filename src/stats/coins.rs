//! Many trials, each of which tosses a coin N times and counts the heads.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::SeedableRng;
use rand_distr::{Binomial, Distribution};

use super::special::{fall, stirling_error};
use super::{Area, Density, DensitySum, Generator, Interval, Moments, OutOfRange, ValueRange};
use crate::text::number::Between;

pub const MAX_TOSSES: u64 = 1_000_000_000;
pub const MAX_TRIALS: u64 = 10_000_000;
pub const TOSSES: ValueRange = ValueRange::Whole { least: 1, most: MAX_TOSSES };
pub const TRIALS: ValueRange = ValueRange::Whole { least: 1, most: MAX_TRIALS };

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Experiment {
    tosses: u64,
    trials: u64,
    p: f64,
}

impl Experiment {
    pub fn new(tosses: f64, trials: f64, p: f64) -> Result<Self, OutOfRange> {
        Ok(Self {
            tosses: TOSSES.check("tosses", tosses)? as u64,
            trials: TRIALS.check("trials", trials)? as u64,
            p: ValueRange::Probability.check("p", p)?,
        })
    }

    pub fn tosses(&self) -> u64 {
        self.tosses
    }

    pub fn trials(&self) -> u64 {
        self.trials
    }

    pub fn p(&self) -> f64 {
        self.p
    }

    /// Of m/N.
    pub fn variance(&self) -> f64 {
        self.p * (1.0 - self.p) / self.tosses as f64
    }

    /// What the distribution of m/N tends to. A coin that always lands one way has none.
    pub fn normal(&self) -> Option<Density> {
        Density::normal(self.p, self.variance())
    }

    /// The counts of heads within `deviations` and `margin` more of their mean.
    fn heads_within(&self, deviations: f64, margin: f64) -> (u64, u64) {
        let n = self.tosses as f64;
        let likely = Interval::around(n * self.p, deviations * n * self.variance().sqrt() + margin);
        (likely.low.floor() as u64, (likely.high.ceil() as u64).min(self.tosses))
    }

    /// Takes time in proportion to the trials or to √N, whichever is less.
    pub fn run(&self, seed: u64) -> Outcome {
        let generator = &mut Generator::seed_from_u64(seed ^ self.tosses.rotate_left(32));
        // Less than 1e-18 of the probability lies outside.
        let (fewest, most) = self.heads_within(9.0, 30.0);
        let counts = if self.variance() == 0.0 {
            vec![(self.tosses * self.p as u64, self.trials)]
        } else if self.trials > most - fewest {
            self.deal_trials(fewest, most, generator)
        } else {
            self.draw_trials(generator)
        };
        let mut heads = Moments::default();
        let running = counts.into_iter().filter(|&(_, trials)| trials > 0).map(|(m, trials)| {
            heads.add(m as f64, trials);
            (m, heads.count())
        });
        Outcome { experiment: *self, running: running.collect(), heads }
    }

    fn draw_trials(&self, generator: &mut Generator) -> Vec<(u64, u64)> {
        let draws = binomial(self.tosses, self.p).sample_iter(generator).take(self.trials as usize);
        draws.sorted_unstable().dedup_with_count().map(|(trials, m)| (m, trials as u64)).collect()
    }

    /// How many trials end on each m is one multinomial draw, which needs no trial drawn by itself: each m
    /// in turn takes a binomial share of the trials that are left.
    fn deal_trials(&self, fewest: u64, most: u64, generator: &mut Generator) -> Vec<(u64, u64)> {
        let weights = self.weights(fewest, most);
        let mut beyond = weights.clone();
        (1..beyond.len()).rev().for_each(|at| beyond[at - 1] += beyond[at]);
        let mut left = self.trials;
        let deal = |(m, (weight, beyond)): (u64, (f64, f64))| {
            let taken = (left > 0).then(|| binomial(left, weight / beyond).sample(generator))?;
            left -= taken;
            Some((m, taken))
        };
        (fewest..).zip(weights.into_iter().zip(beyond)).map_while(deal).collect()
    }

    /// The probability of each m, relative to the likeliest.
    fn weights(&self, fewest: u64, most: u64) -> Vec<f64> {
        let (n, odds) = (self.tosses as f64, self.p / (1.0 - self.p));
        let mode = ((((n + 1.0) * self.p) as u64).clamp(fewest, most) - fewest) as usize;
        let rise_to = |at: usize| {
            let m = (fewest + at as u64) as f64;
            odds * (n - m + 1.0) / m
        };
        let mut weights = vec![1.0; (most - fewest) as usize + 1];
        (mode + 1..weights.len()).for_each(|at| weights[at] = weights[at - 1] * rise_to(at));
        (0..mode).rev().for_each(|at| weights[at] = weights[at + 1] / rise_to(at + 1));
        weights
    }
}

/// A range of m/N, with its probability.
#[derive(Clone, Debug, PartialEq)]
pub struct HeadsArea {
    pub shares: Between,
    /// The counts of heads that lie in it.
    pub heads: RangeInclusive<u64>,
    /// By the binomial.
    pub exact: Area,
    /// Under the normal curve, with no continuity correction.
    pub normal: Area,
}

impl HeadsArea {
    /// The values of m/N that the bars of its counts cover, which reach half a head further each way.
    pub fn bars(&self, experiment: &Experiment) -> Between {
        let n = experiment.tosses as f64;
        let low = (*self.heads.start() as f64 - 0.5) / n;
        Between { low, high: ((*self.heads.end() as f64 + 0.5) / n).max(low) }
    }
}

impl Experiment {
    /// Of exactly `m` heads. Written around the mean, so that large N loses no digits.
    pub fn ln_probability(&self, m: u64) -> f64 {
        let (n, heads, tails) = (self.tosses as f64, m as f64, (self.tosses - m) as f64);
        if m == 0 || m == self.tosses {
            return n * if m == 0 { (-self.p).ln_1p() } else { self.p.ln() };
        }
        let deviance = heads * fall(n * self.p / heads) + tails * fall(n * (1.0 - self.p) / tails);
        let stirling = stirling_error(n) - stirling_error(heads) - stirling_error(tails);
        deviance + stirling + 0.5 * (n / (TAU * heads * tails)).ln()
    }

    /// Takes time in proportion to √N.
    pub fn area(&self, shares: Between) -> HeadsArea {
        // 0.55 × 100 is not 55, but 55/100 is 0.55. So the product only says where to look.
        let n = self.tosses as f64;
        let near = |share: f64| {
            let m = (share.clamp(0.0, 1.0) * n) as u64;
            (m.saturating_sub(1)..=(m + 2).min(self.tosses)).filter(|&m| shares.contains(m as f64 / n))
        };
        let (first, last) = near(shares.low).next().zip(near(shares.high).next_back()).unwrap_or((1, 0));
        let (heads, mode) = (first..=last, (((n + 1.0) * self.p) as u64).min(self.tosses));
        let exact = if heads.is_empty() || heads == (0..=self.tosses) || self.p.fract() == 0.0 {
            Area { probability: f64::from(heads.contains(&mode)), is_certain: true }
        } else {
            // The terms fall away from the likeliest, and those too far from it add nothing.
            let (likeliest, (low, high)) = (mode.clamp(first, last), self.heads_within(9.0, 30.0));
            let (from, to) =
                (likeliest.saturating_sub(high - low).max(first), (likeliest + high - low).min(last));
            let sum: f64 = self.weights(from, to).iter().sum();
            Area {
                probability: (self.ln_probability(likeliest) + sum.ln()).exp().min(1.0),
                is_certain: false,
            }
        };
        let normal = self.normal().map_or(exact, |normal| DensitySum::from(normal).area(shares));
        HeadsArea { shares, heads, exact, normal }
    }
}

fn binomial(n: u64, p: f64) -> Binomial {
    Binomial::new(n, p).expect("a probability")
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub experiment: Experiment,
    /// Each m that came up, in order, with the number of trials that had at most m heads.
    running: Vec<(u64, u64)>,
    heads: Moments,
}

impl Outcome {
    /// Of m/N.
    pub fn mean(&self) -> f64 {
        self.heads.mean() / self.experiment.tosses as f64
    }

    /// Of m/N, dividing by one less than the trials.
    pub fn variance(&self) -> f64 {
        let Experiment { tosses, trials, .. } = self.experiment;
        self.heads.scatter() / (trials - 1).max(1) as f64 / (tosses as f64).powi(2)
    }

    /// The fewest and the most heads that a picture must hold: every trial, and the bell.
    pub fn extent(&self) -> (u64, u64) {
        let (fewest, most) = self.experiment.heads_within(3.2, 0.01);
        (fewest.min(self.running[0].0), most.max(self.running[self.running.len() - 1].0))
    }

    /// The share of trials whose count of heads is in `heads`.
    pub fn share(&self, heads: std::ops::Range<i64>) -> f64 {
        let below = |limit: i64| {
            let place = self.running.partition_point(|&(m, _)| (m as i64) < limit);
            place.checked_sub(1).map_or(0, |last| self.running[last].1)
        };
        (below(heads.end) - below(heads.start)) as f64 / self.experiment.trials as f64
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::Discrete;

    use super::*;

    #[test]
    fn dealt_trials_follow_the_binomial() {
        for (tosses, p) in [(1, 0.5), (10, 0.5), (40, 0.03), (300, 0.9), (1_000_000, 2e-6)] {
            let outcome = Experiment::new(tosses as f64, 1e7, p).unwrap().run(3);
            let exact = statrs::distribution::Binomial::new(p, tosses).unwrap();
            for m in 0..=tosses.min(300) {
                let (found, expected) = (outcome.share(m as i64..m as i64 + 1), exact.pmf(m));
                assert!((found - expected).abs() < 5.0 * (expected / 1e7).sqrt() + 3e-7, "{m} of {tosses}");
            }
        }
    }

    #[test]
    fn both_methods_keep_every_trial_and_vary_as_they_should() {
        for trials in [50.0, 5000.0] {
            let experiment = Experiment::new(500.0, trials, 0.3).unwrap();
            let mut means = Moments::default();
            for outcome in (0..400).map(|seed| experiment.run(seed)) {
                assert_eq!(outcome.share(0..501), 1.0);
                means.add(outcome.mean(), 1);
            }
            let expected = experiment.variance() / trials;
            approx::assert_relative_eq!(means.scatter_about(0.3) / 400.0, expected, max_relative = 0.25);
        }
    }

    #[test]
    fn an_area_is_the_sum_over_exactly_the_heads_in_it() {
        for (tosses, p) in [(1, 0.5), (100, 0.5), (100, 0.07), (49, 0.999), (30, 0.0), (30, 1.0)] {
            let experiment = Experiment::new(tosses as f64, 1.0, p).unwrap();
            let binomial = statrs::distribution::Binomial::new(p, tosses).unwrap();
            for (first, last) in (0..=tosses).tuple_combinations().chain([(1, 1)]) {
                let [low, high] = [first, last].map(|m| m as f64 / tosses as f64);
                let area = experiment.area(Between { low, high });
                let sum: f64 = (first..=last).map(|m| binomial.pmf(m)).sum();
                assert_eq!(area.heads, first..=last);
                approx::assert_relative_eq!(area.exact.probability, sum, epsilon = 0.0, max_relative = 1e-10);
            }
        }
        // More than half of an odd number of tosses is as likely as fewer.
        let most = Experiment::new(999_999_999.0, 1.0, 0.5).unwrap().area(Between::typed("> 0.5").unwrap());
        approx::assert_relative_eq!(most.exact.probability, 0.5, max_relative = 1e-10);
    }

    #[test]
    fn a_coin_that_is_certain_or_nearly_so_never_varies() {
        for p in [0.0, 1e-300, 1.0 - 1e-16, 1.0] {
            let outcome = Experiment::new(1000.0, 1e7, p).unwrap().run(1);
            assert_eq!((outcome.mean(), outcome.variance()), (p.round(), 0.0));
        }
    }
}
