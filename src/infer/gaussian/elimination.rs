//! Gaussian conditioning, as the elimination of variables from linear equations with independent noise.
//!
//! It is a multifrontal QR factorisation by Givens rotations without square roots. Neither a covariance nor a precision
//! matrix is formed, and no variance is ever subtracted. So a vague prior can stand beside a sharp reading, and a
//! variance of 0 is just an equation without noise.

use std::f64::consts::TAU;
use std::rc::Rc;

use nalgebra::DMatrix;
use smallvec::{SmallVec, smallvec};

use super::fronts::{Fronts, Variables};
use crate::infer::InferError;
use crate::infer::factor::LogWeight;
use crate::progress::Progress;

/// Between equations without noise, a difference below this share of its terms is rounding.
const ROUNDING: f64 = 1e-12;
/// An equation is scaled back when its variance passes the square of this.
const RESCALED_AT: f64 = (1u128 << 100) as f64;

/// Σ coefficient × variable = value + noise.
#[derive(Clone)]
pub struct Equation {
    /// One for each variable of its scope or, within a front, for each column up to the last that is not 0.
    pub coefficients: SmallVec<[f64; 6]>,
    pub value: f64,
    /// The largest term that went into `value`, by which its rounding is judged.
    pub magnitude: f64,
    /// Of the noise.
    pub variance: f64,
    /// Its place in parents-first order. Of readings that fix one another, the later counts as the certain one.
    pub rank: usize,
}

/// The log density of a normal distribution at `residual` from its mean.
pub fn log_normal(residual: f64, variance: f64) -> f64 {
    -0.5 * (residual / variance * residual + (TAU * variance).ln())
}

impl Equation {
    /// How likely it is to hold, once it has no variable left.
    fn weight(&self) -> LogWeight {
        if self.variance > 0.0 {
            let log = log_normal(self.value, self.variance);
            // An overflow must not pass for an impossibility.
            LogWeight { point_masses: 0, log: if log.is_finite() { log } else { f64::NAN } }
        } else if self.value.abs() > ROUNDING * self.magnitude {
            LogWeight::IMPOSSIBLE
        } else {
            LogWeight { point_masses: 1, log: if self.value.is_finite() { 0.0 } else { f64::NAN } }
        }
    }

    /// Takes the last variable, which both have, out of `other`. The two then say what they said before, and their
    /// noises are still independent.
    fn rotate(&mut self, other: &mut Self) {
        let last = self.coefficients.len() - 1;
        let mut ratio = other.coefficients[last] / self.coefficients[last];
        let is_exact = self.variance == 0.0 && other.variance == 0.0;
        // The equation that says more of the variable keeps it.
        if if is_exact { other.rank < self.rank } else { ratio * self.variance * ratio > other.variance } {
            std::mem::swap(self, other);
            ratio = other.coefficients[last] / self.coefficients[last];
        }
        let variance = other.variance + ratio * self.variance * ratio;
        let (gain, rounding) =
            if is_exact { (0.0, ROUNDING) } else { (ratio * self.variance / variance, 2.0 * f64::EPSILON) };
        other.coefficients.pop();
        for (kept, reduced) in self.coefficients.iter_mut().zip(other.coefficients.iter_mut()) {
            let difference = *reduced - ratio * *kept;
            *reduced = if difference.abs() < rounding * reduced.abs() { 0.0 } else { difference };
            *kept += gain * difference;
        }
        other.value -= ratio * self.value;
        other.magnitude = other.magnitude.max(ratio.abs() * self.magnitude);
        self.value += gain * other.value;
        if !is_exact {
            self.variance *= other.variance / variance;
        }
        other.variance = variance;
    }

    /// Keeps an equation that is handed down a long chain within range. Gives the log of the factor applied.
    fn rescale(&mut self) -> f64 {
        if self.variance < RESCALED_AT * RESCALED_AT {
            return 0.0;
        }
        self.coefficients.iter_mut().for_each(|coefficient| *coefficient /= RESCALED_AT);
        self.value /= RESCALED_AT;
        self.variance /= RESCALED_AT * RESCALED_AT;
        -RESCALED_AT.ln()
    }
}

/// The equations in triangular form: for each step, its variable in terms of its separator.
pub struct Eliminated<'a> {
    fronts: &'a Fronts,
    pivots: Vec<Equation>,
    /// The integral of the equations' densities over all the variables.
    pub weight: LogWeight,
}

impl<'a> Eliminated<'a> {
    /// `equation` gives the one over each of `scopes`, from which `fronts` was made. A scope may have none.
    pub fn new(
        fronts: &'a Fronts,
        scopes: &[Variables],
        equation: impl Fn(usize) -> Option<Equation>,
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let count = fronts.steps.len();
        let (mut weight, mut pivots) = (LogWeight::default(), Vec::with_capacity(count));
        for constant in (0..scopes.len()).filter(|&scope| scopes[scope].is_empty()).filter_map(&equation) {
            weight += constant.weight();
        }
        let mut handed_on: Vec<Vec<Equation>> = vec![Vec::new(); count];
        let (mut place, mut triangle) = (vec![0; count], Vec::new());
        for (step, front) in fronts.steps.iter().enumerate() {
            progress.check()?;
            front.columns.iter().enumerate().for_each(|(at, &column)| place[column] = at);
            triangle.resize(front.columns.len(), None);
            let mut add = |mut row: Equation, columns: &mut dyn Iterator<Item = usize>| {
                let narrow = std::mem::replace(&mut row.coefficients, smallvec![0.0; front.columns.len()]);
                let wide = &mut row.coefficients[..];
                narrow.iter().zip(columns).for_each(|(number, column)| wide[place[column]] += number);
                weight.log += row.rescale();
                if let Some(constant) = insert(&mut triangle, row) {
                    weight += constant.weight();
                }
            };
            for &child in &front.children {
                for row in std::mem::take(&mut handed_on[child]) {
                    add(row, &mut fronts.steps[child].columns.iter().copied());
                }
            }
            for &scope in &front.scopes {
                if let Some(row) = equation(scope) {
                    add(row, &mut scopes[scope].iter().map(|&variable| fronts.step_of[variable]));
                }
            }
            // Every variable has an equation of its own, so only underflow can leave it without one.
            let pivot = triangle.pop().flatten().ok_or(InferError::OutOfRange)?;
            weight.log -= pivot.coefficients[front.columns.len() - 1].abs().ln();
            pivots.push(pivot);
            handed_on[step] = triangle.drain(..).flatten().collect();
            if weight.log.is_nan() {
                break;
            }
        }
        if weight.log.is_nan() { Err(InferError::OutOfRange) } else { Ok(Self { fronts, pivots, weight }) }
    }

    /// A value for each variable from their joint posterior, given standard normal `noise`.
    pub fn draw(&self, mut noise: impl FnMut() -> f64) -> Result<SmallVec<[f64; 8]>, InferError> {
        let Fronts { step_of, steps } = self.fronts;
        let mut values: SmallVec<[f64; 8]> = smallvec![0.0; steps.len()];
        for (step, (front, pivot)) in steps.iter().zip(&self.pivots).enumerate().rev() {
            let known =
                front.separator().iter().zip(&pivot.coefficients).map(|(&at, slope)| slope * values[at]);
            let rest = pivot.value + noise() * pivot.variance.sqrt() - known.sum::<f64>();
            values[step] = rest / pivot.coefficients[front.separator().len()] + 0.0;
            if !values[step].is_finite() {
                return Err(InferError::OutOfRange);
            }
        }
        Ok(step_of.iter().map(|&step| values[step]).collect())
    }

    /// Back substitution, from the last step to the first. The covariance is of `together`, which must be a scope.
    pub fn moments(&self, together: &[usize], progress: &Progress) -> Result<Moments, InferError> {
        let Fronts { step_of, steps } = self.fronts;
        let (mut means, mut variances) = (vec![0.0; steps.len()], vec![0.0; steps.len()]);
        let mut covariance = DMatrix::zeros(together.len(), together.len());
        let meeting = together.iter().map(|&variable| step_of[variable]).min();
        let roots = (0..steps.len()).filter(|&step| steps[step].separator().is_empty());
        let mut waiting: Vec<(usize, Vec<Loading>)> = roots.map(|step| (step, Vec::new())).collect();
        while let Some((step, mut loadings)) = waiting.pop() {
            progress.check()?;
            let (front, pivot) = (&steps[step], &self.pivots[step]);
            if width(&loadings) > 2 * loadings.len() + 16 && front.descendants > loadings.len() {
                loadings = compressed(&loadings);
            }
            let own = pivot.coefficients[loadings.len()];
            let (mut mean, mut largest) = (pivot.value / own, 0f64);
            let mut loading = vec![0.0; width(&loadings)];
            for ((&column, other), coefficient) in
                front.columns.iter().zip(&loadings).zip(&pivot.coefficients)
            {
                let slope = -coefficient / own;
                if slope != 0.0 {
                    mean += slope * means[column];
                    largest = largest.max(slope * variances[column] * slope);
                    loading.iter_mut().zip(other.iter()).for_each(|(sum, part)| *sum += slope * part);
                }
            }
            let mut inherited = dot(&loading, &loading);
            // A sum that the readings fix is left with rounding alone.
            if inherited < (ROUNDING / 10.0).powi(2) * largest {
                (inherited, loading) = (0.0, Vec::new());
            }
            let noise = pivot.variance / own / own;
            if noise > 0.0 {
                loading.resize(width(&loadings), 0.0);
                loading.push(noise.sqrt());
            }
            (means[step], variances[step]) = (mean + 0.0, inherited + noise);
            if !(mean + variances[step]).is_finite() {
                return Err(InferError::OutOfRange);
            }
            loadings.push(loading.into());
            let of = |column: usize| &loadings[front.columns.partition_point(|&other| other > column)];
            if meeting == Some(step) {
                covariance = covariance.map_with_location(|i, j, _| {
                    let [a, b] = [i, j].map(|at| step_of[together[at]]);
                    if a == b { variances[a] } else { dot(of(a), of(b)) }
                });
            }
            for &child in &front.children {
                waiting.push((
                    child,
                    steps[child].separator().iter().map(|&column| of(column).clone()).collect(),
                ));
            }
        }
        let by_variable = |by_step: Vec<f64>| step_of.iter().map(|&step| by_step[step]).collect();
        Ok(Moments { means: by_variable(means), variances: by_variable(variances), covariance })
    }
}

/// The posterior of each variable, and the covariance of those that were asked for together.
pub struct Moments {
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
    pub covariance: DMatrix<f64>,
}

/// Rotates `row` into `triangle`, which has a place for the equation that ends at each column. Gives it back if it
/// loses every variable.
fn insert(triangle: &mut [Option<Equation>], mut row: Equation) -> Option<Equation> {
    while let Some(last) = row.coefficients.iter().rposition(|&coefficient| coefficient != 0.0) {
        row.coefficients.truncate(last + 1);
        let Some(pivot) = &mut triangle[last] else {
            triangle[last] = Some(row);
            return None;
        };
        pivot.rotate(&mut row);
    }
    Some(row)
}

/// A variable's deviation from its mean, as multiples of independent standard noises. Those left off the end are 0.
type Loading = Rc<[f64]>;

fn width(loadings: &[Loading]) -> usize {
    loadings.iter().map(|loading| loading.len()).max().unwrap_or(0)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// The same joint distribution over only as many noises as variables, so that a chain takes linear time.
fn compressed(loadings: &[Loading]) -> Vec<Loading> {
    let entry = |noise: usize, variable: usize| loadings[variable].get(noise).copied().unwrap_or(0.0);
    let triangle = DMatrix::from_fn(width(loadings), loadings.len(), entry).qr().unpack_r();
    triangle
        .column_iter()
        .enumerate()
        .map(|(at, column)| column.iter().take(at + 1).copied().collect())
        .collect()
}
