//! Jointly normal variables in square-root form: each is its mean plus a weighted sum of independent standard noises.
//!
//! Rotating the noises changes no distribution, and is all that filtering and smoothing need. Nothing is inverted and no
//! variance is a difference, so none can turn negative, and variances of 0 need no special care.

use std::ops::Range;

use crate::infer::factor::LogWeight;
use crate::infer::log_normal;

/// A sum this much smaller than its terms is taken for 0 and rounding.
const ROUNDING: f64 = 1e-14;
/// A reading of a determined variable may miss it by this share of its size.
const AGREEMENT: f64 = 1e-11;

/// A weight that has converged still moves by this share of its variable's deviation.
const LAST_DIGITS: f64 = 4.0 * f64::EPSILON;
/// A variable with less of its deviation to itself is nearly a sum of the others.
const FAIR_SHARE: f64 = 1e-3;

/// A row for each variable: its mean, and then its weight on each noise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Normal {
    noises: usize,
    numbers: Vec<f64>,
}

fn sum(a: f64, b: f64) -> f64 {
    if (a + b).abs() < ROUNDING * a.abs() { 0.0 } else { a + b }
}

impl Normal {
    /// The noises of `self` as variables, then its own variables, then `more` that are 0, each with a noise to spare.
    pub fn extended(&self, more: usize) -> Self {
        let noises = self.noises + more;
        let mut joint = Self { noises, numbers: vec![0.0; (noises + self.len()) * (1 + noises)] };
        for noise in 0..self.noises {
            joint.row_mut(noise)[1 + noise] = 1.0;
        }
        for variable in 0..self.len() {
            joint.row_mut(self.noises + variable)[..=self.noises].copy_from_slice(self.row(variable));
        }
        joint
    }

    pub fn len(&self) -> usize {
        self.numbers.len() / (1 + self.noises)
    }

    pub fn noises(&self) -> usize {
        self.noises
    }

    fn row(&self, variable: usize) -> &[f64] {
        &self.numbers[variable * (1 + self.noises)..][..=self.noises]
    }

    fn row_mut(&mut self, variable: usize) -> &mut [f64] {
        &mut self.numbers[variable * (1 + self.noises)..][..=self.noises]
    }

    pub fn mean(&self, variable: usize) -> f64 {
        self.row(variable)[0]
    }

    pub fn with_means(&self, means: &[f64]) -> Self {
        let mut moved = self.clone();
        moved.numbers.chunks_mut(1 + self.noises).zip(means).for_each(|(row, &mean)| row[0] = mean);
        moved
    }

    pub fn weights(&self, variable: usize) -> &[f64] {
        &self.row(variable)[1..]
    }

    /// Whether the two differ only in their means, and by rounding. Both must come from [`Self::separate`].
    pub fn has_weights_of(&self, other: &Self) -> bool {
        let agrees = |share_of_deviation: f64| {
            (0..self.len()).all(|variable| {
                let least = share_of_deviation * self.covariance(variable, variable).sqrt();
                let mut pairs = self.weights(variable).iter().zip(other.weights(variable));
                pairs.all(|(a, b)| (a - b).abs() <= LAST_DIGITS * least.max(a.abs()))
            })
        };
        // Where large weights can cancel between variables, the small ones are all that is left, and must agree too.
        (self.noises, self.numbers.len()) == (other.noises, other.numbers.len())
            && agrees(1.0)
            && (self.is_well_conditioned() || agrees(0.0))
    }

    /// Whether each variable that varies has a fair share of a noise that none before it has.
    fn is_well_conditioned(&self) -> bool {
        let deviations =
            (0..self.len()).map(|variable| (variable, self.covariance(variable, variable).sqrt()));
        deviations.filter(|&(_, deviation)| deviation > 0.0).enumerate().all(
            |(noise, (variable, deviation))| {
                self.weights(variable).get(noise).is_some_and(|own| own.abs() >= FAIR_SHARE * deviation)
            },
        )
    }

    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        self.weights(a).iter().zip(self.weights(b)).fold(0.0, |total, (a, b)| total + a * b)
    }

    pub fn is_finite(&self) -> bool {
        (0..self.len())
            .all(|variable| (self.mean(variable) + self.covariance(variable, variable)).is_finite())
    }

    /// Makes a `variable` that was 0 normal, with a `noise` that nothing else has.
    pub fn define(&mut self, variable: usize, mean: f64, noise: usize, variance: f64) {
        let row = self.row_mut(variable);
        (row[0], row[1 + noise]) = (mean, variance.sqrt());
    }

    /// Adds `slope` times `parent` to `variable`.
    pub fn add(&mut self, variable: usize, slope: f64, parent: usize) {
        for at in 0..=self.noises {
            let term = slope * self.row(parent)[at];
            let own = &mut self.row_mut(variable)[at];
            *own = sum(*own, term);
        }
    }

    /// Rotates the noises in `among` until `variable` has none of them but `into`.
    fn gather(&mut self, variable: usize, into: usize, among: Range<usize>) {
        for from in among.filter(|&from| from != into) {
            let (a, b) = (self.row(variable)[1 + into], self.row(variable)[1 + from]);
            if b != 0.0 {
                // `hypot` is slow, and is needed only where the squares leave the range of a double.
                let squared = a * a + b * b;
                let length = if (1e-290..1e290).contains(&squared) { squared.sqrt() } else { a.hypot(b) };
                let (cos, sin) = (a / length, b / length);
                for row in self.numbers.chunks_mut(1 + self.noises) {
                    let (a, b) = (row[1 + into], row[1 + from]);
                    (row[1 + into], row[1 + from]) = (sum(cos * a, sin * b), sum(cos * b, -sin * a));
                }
                self.row_mut(variable)[1 + from] = 0.0;
            }
        }
    }

    /// Conditions on a reading of the `variable` that was defined with `noise`, and gives how likely it was.
    pub fn observe(&mut self, variable: usize, noise: usize, value: f64) -> LogWeight {
        self.gather(variable, noise, 0..self.noises);
        let (mean, deviation) = (self.mean(variable), self.row(variable)[1 + noise]);
        let weight = if deviation == 0.0 {
            let agrees = (value - mean).abs() <= AGREEMENT * value.abs().max(mean.abs());
            if agrees { LogWeight { point_masses: 1, log: 0.0 } } else { LogWeight::IMPOSSIBLE }
        } else {
            let standard = (value - mean) / deviation;
            for row in self.numbers.chunks_mut(1 + self.noises) {
                row[0] += standard * std::mem::take(&mut row[1 + noise]);
            }
            let log = log_normal(standard, 1.0) - deviation.abs().ln();
            // An overflow must not pass for an impossibility.
            LogWeight { point_masses: 0, log: if log.is_finite() { log } else { f64::NAN } }
        };
        self.row_mut(variable)[0] = value;
        weight
    }

    /// Rotates the noises so that `variables` have only the first few, and gives those variables alone.
    pub fn separate(&mut self, variables: impl Iterator<Item = usize> + Clone) -> Self {
        let mut noises = 0;
        for variable in variables.clone() {
            if self.row(variable)[1 + noises..].iter().any(|&weight| weight != 0.0) {
                self.gather(variable, noises, noises..self.noises);
                noises += 1;
            }
        }
        Self {
            noises,
            numbers: variables.flat_map(|variable| &self.row(variable)[..=noises]).copied().collect(),
        }
    }

    /// The same variables, once their first noises are known to be the variables of `first`.
    pub fn given(&self, first: &Self) -> Self {
        let mut numbers = Vec::with_capacity(self.numbers.len());
        for row in self.numbers.chunks(1 + self.noises) {
            let (weights, rest) = row[1..].split_at(first.len());
            let part = |at: usize| {
                weights
                    .iter()
                    .enumerate()
                    .fold(0.0, |total, (noise, weight)| total + weight * first.row(noise)[at])
            };
            numbers.push(row[0] + part(0));
            numbers.extend((1..=first.noises).map(part));
            numbers.extend(rest);
        }
        Self { noises: self.noises - first.len() + first.noises, numbers }
    }
}
