//! A Gaussian over named variables: its marginals, its conditionals, and its fit to data.

use std::f64::consts::TAU;

use itertools::Itertools;
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::{Density, Interval, Moments, OutOfRange, Reservoir, ValueRange};
use crate::text::names::{self, UnknownName, quoted};
use crate::text::number::{counted, exact, significant};

pub const MAX_DIMENSIONS: usize = 500;
/// A variable with less than this share of its variance left, given those before it, has only rounding.
const LEAST_FREEDOM: f64 = 1e-13;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GaussianError {
    #[error("a Gaussian has from 1 to {MAX_DIMENSIONS} dimensions, not {0}")]
    Dimensions(usize),
    #[error("the mean has {}, so the covariance must be {size} by {size}, with `;` between rows", counted(*.size, "number"))]
    Shape { size: usize },
    #[error("the covariance is not symmetric: row {row}, column {column} is {}, but row {column}, column {row} is {}", exact(*.here), exact(*.there))]
    NotSymmetric { row: usize, column: usize, here: f64, there: f64 },
    #[error("the covariance is not positive definite: {reason}")]
    NotPositiveDefinite { variable: usize, reason: String },
    #[error("{} is given twice", quoted(.0))]
    GivenTwice(String),
    #[error("every variable is given, so none is left to ask about")]
    AllGiven,
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
}

#[derive(Clone, Debug)]
pub struct Gaussian {
    names: Vec<String>,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    cholesky: Cholesky<f64, Dyn>,
}

impl PartialEq for Gaussian {
    fn eq(&self, other: &Self) -> bool {
        (&self.names, &self.mean, &self.covariance) == (&other.names, &other.mean, &other.covariance)
    }
}

impl Gaussian {
    /// Calls the variables x1, x2 and so on.
    pub fn new(mean: &[f64], covariance: &[Vec<f64>]) -> Result<Self, GaussianError> {
        Self::checked((1..=mean.len()).map(|place| format!("x{place}")).collect(), mean, covariance)
    }

    pub fn pair(names: [&str; 2], mean: [f64; 2], covariance: [[f64; 2]; 2]) -> Result<Self, GaussianError> {
        Self::checked(names.map(String::from).into(), &mean, &covariance.map(Vec::from))
    }

    fn checked(names: Vec<String>, mean: &[f64], covariance: &[Vec<f64>]) -> Result<Self, GaussianError> {
        let size = check_dimensions(mean.len())?;
        if covariance.len() != size || covariance.iter().any(|row| row.len() != size) {
            return Err(GaussianError::Shape { size });
        }
        for (i, j) in (0..size).cartesian_product(0..size) {
            let (here, there) = (ValueRange::Real.check("a covariance", covariance[i][j])?, covariance[j][i]);
            if (here - there).abs() > 1e-9 * (covariance[i][i] * covariance[j][j]).abs().sqrt() {
                return Err(GaussianError::NotSymmetric { row: i + 1, column: j + 1, here, there });
            }
        }
        ValueRange::Real.check_all("a mean", mean)?;
        let symmetric = DMatrix::from_fn(size, size, |i, j| covariance[i.max(j)][i.min(j)]);
        Self::factored(names, mean.to_vec().into(), symmetric)
    }

    fn factored(
        names: Vec<String>,
        mean: DVector<f64>,
        covariance: DMatrix<f64>,
    ) -> Result<Self, GaussianError> {
        match factor(covariance.clone()) {
            Some(cholesky) => Ok(Self { names, mean, covariance, cholesky }),
            None => Err(why_indefinite(&names, &covariance)),
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn find(&self, name: &str) -> Result<usize, UnknownName> {
        let unknown = || UnknownName::new("variable", name, self.names.iter().map(String::as_str));
        names::find(&self.names, name).ok_or_else(unknown)
    }

    pub fn mean(&self) -> &[f64] {
        self.mean.as_slice()
    }

    pub fn covariance(&self) -> &DMatrix<f64> {
        &self.covariance
    }

    pub fn precision(&self) -> DMatrix<f64> {
        self.cholesky.inverse()
    }

    pub fn deviation(&self, variable: usize) -> f64 {
        self.covariance[(variable, variable)].sqrt()
    }

    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        self.covariance[(a, b)] / self.deviation(a) / self.deviation(b)
    }

    /// The marginal of one variable.
    pub fn single(&self, variable: usize) -> Density {
        Density::normal(self.mean[variable], self.covariance[(variable, variable)])
            .expect("a positive variance")
    }

    #[cfg(test)]
    pub fn density(&self, at: &[f64]) -> f64 {
        let distance = DVector::from_column_slice(at) - &self.mean;
        let squared = self.cholesky.l_dirty().solve_lower_triangular_unchecked(&distance).norm_squared();
        (-0.5 * (squared + self.cholesky.ln_determinant() + at.len() as f64 * TAU.ln())).exp()
    }

    /// The lower triangle L with Σ = L Lᵀ.
    pub(super) fn factor(&self) -> DMatrix<f64> {
        self.cholesky.l()
    }

    /// The contour of the first two variables that holds `mass`.
    pub fn ellipse(&self, mass: f64) -> impl Iterator<Item = (f64, f64)> {
        let factor = self.factor() * (-2.0 * (1.0 - mass).ln()).sqrt();
        Interval::new(0.0, TAU).grid(160).map(f64::sin_cos).map(move |(u, v)| {
            (self.mean[0] + factor[(0, 0)] * u, self.mean[1] + factor[(1, 0)] * u + factor[(1, 1)] * v)
        })
    }

    /// The distribution of `wanted`, in that order, with `given` fixed and all the rest summed out.
    pub fn conditional(&self, wanted: &[usize], given: &[(usize, f64)]) -> Result<Self, GaussianError> {
        let order = given.iter().map(|&(variable, _)| variable).chain(wanted.iter().copied()).collect_vec();
        if let Some(&twice) = order.iter().duplicates().next() {
            return Err(GaussianError::GivenTwice(self.names[twice].clone()));
        } else if wanted.is_empty() {
            return Err(GaussianError::AllGiven);
        }
        for &(variable, x) in given {
            ValueRange::Real.check(&self.names[variable], x)?;
        }
        let joint = self.marginal(&order)?;
        if given.is_empty() {
            return Ok(joint);
        }
        // With the given variables first, the foot of the Cholesky factor is the conditional's own factor.
        // Nothing is subtracted, so a strong correlation cannot round a variance below zero.
        let (factor, fixed) = (joint.factor(), given.len());
        let distance = DVector::from_fn(fixed, |at, _| given[at].1 - joint.mean[at]);
        let standard = factor.view_range(..fixed, ..fixed).solve_lower_triangular_unchecked(&distance);
        let foot = factor.view_range(fixed.., fixed..).into_owned();
        let mean = joint.mean.rows_range(fixed..) + factor.view_range(fixed.., ..fixed) * standard;
        ValueRange::Real.check_all("the conditional mean", mean.as_slice())?;
        Ok(Self {
            names: joint.names[fixed..].to_vec(),
            mean,
            covariance: &foot * foot.transpose(),
            cholesky: Cholesky::pack_dirty(foot),
        })
    }

    fn marginal(&self, kept: &[usize]) -> Result<Self, GaussianError> {
        let names = kept.iter().map(|&variable| self.names[variable].clone()).collect();
        let covariance = self.covariance.select_rows(kept).select_columns(kept);
        Self::factored(names, self.mean.select_rows(kept), covariance)
    }

    pub fn with_mean(&self, variable: usize, mean: f64) -> Result<Self, GaussianError> {
        let mut moved = self.clone();
        moved.mean[variable] = ValueRange::Real.check("a mean", mean)?;
        Ok(moved)
    }

    /// Keeps every correlation.
    pub fn with_deviation(&self, variable: usize, deviation: f64) -> Result<Self, GaussianError> {
        let stretch = ValueRange::Positive.check("a deviation", deviation)? / self.deviation(variable);
        let mut covariance = self.covariance.clone();
        covariance.row_mut(variable).scale_mut(stretch);
        covariance.column_mut(variable).scale_mut(stretch);
        Self::factored(self.names.clone(), self.mean.clone(), covariance)
    }

    pub fn with_correlation(&self, a: usize, b: usize, correlation: f64) -> Result<Self, GaussianError> {
        let mut covariance = self.covariance.clone();
        covariance[(a, b)] = correlation * self.deviation(a) * self.deviation(b);
        covariance[(b, a)] = covariance[(a, b)];
        Self::factored(self.names.clone(), self.mean.clone(), covariance)
    }

    /// Drops the last variables, or adds copies of the last that each have `correlation` with the one before.
    pub fn resized(&self, size: usize, correlation: f64) -> Result<Self, GaussianError> {
        let (size, last) = (check_dimensions(size)?, self.names.len() - 1);
        let entry = |i: usize, j: usize| {
            let links = i.saturating_sub(last).abs_diff(j.saturating_sub(last));
            self.covariance[(i.min(last), j.min(last))] * correlation.powi(links as i32)
        };
        let fresh = (last + 2..).map(|place| format!("x{place}")).filter(|name| !self.names.contains(name));
        let names = self.names.iter().cloned().chain(fresh).take(size).collect();
        let mean = DVector::from_fn(size, |i, _| self.mean[i.min(last)]);
        Self::factored(names, mean, DMatrix::from_fn(size, size, entry))
    }
}

fn check_dimensions(size: usize) -> Result<usize, GaussianError> {
    Some(size).filter(|size| (1..=MAX_DIMENSIONS).contains(size)).ok_or(GaussianError::Dimensions(size))
}

fn factor(covariance: DMatrix<f64>) -> Option<Cholesky<f64, Dyn>> {
    let variances = covariance.diagonal();
    let is_free =
        |(root, variance): (&f64, &f64)| (root * root).is_normal() && root * root > LEAST_FREEDOM * variance;
    Cholesky::new(covariance)
        .filter(|cholesky| cholesky.l_dirty().diagonal().iter().zip(&variances).all(is_free))
}

/// Names the first variable that the matrix cannot hold.
fn why_indefinite(names: &[String], covariance: &DMatrix<f64>) -> GaussianError {
    let holds = |&last: &usize| factor(covariance.view_range(..last + 1, ..last + 1).into_owned()).is_some();
    let variable = (0..names.len() - 1).collect_vec().partition_point(holds);
    let (name, variance) = (quoted(&names[variable]), covariance[(variable, variable)]);
    let correlation =
        |other: usize| covariance[(variable, other)] / variance.sqrt() / covariance[(other, other)].sqrt();
    let reason = match (0..variable).find(|&other| correlation(other).abs() >= 1.0 - LEAST_FREEDOM) {
        _ if variance < f64::MIN_POSITIVE => format!("the variance of {name} is {}", exact(variance)),
        Some(other) => format!(
            "{} and {name} have a correlation of {}, which is not strictly between -1 and 1",
            quoted(&names[other]),
            significant(correlation(other), 6)
        ),
        None => format!("given {}, no variance is left for {name}", names::listed(&names[..variable])),
    };
    GaussianError::NotPositiveDefinite { variable, reason }
}

const POINTS_DRAWN: usize = 2000;

/// The maximum-likelihood Gaussian of a stream of rows.
#[derive(Clone, Debug)]
pub struct GaussianFit {
    names: Vec<String>,
    columns: Vec<Moments>,
    /// Only the lower triangle is kept.
    scatter: DMatrix<f64>,
    distance: DVector<f64>,
    points: Reservoir<Vec<f64>>,
}

impl GaussianFit {
    pub fn new(names: Vec<String>) -> Result<Self, GaussianError> {
        let size = check_dimensions(names.len())?;
        Ok(Self {
            names,
            columns: vec![Moments::default(); size],
            scatter: DMatrix::zeros(size, size),
            distance: DVector::zeros(size),
            points: Reservoir::new(POINTS_DRAWN),
        })
    }

    pub fn add(&mut self, row: &[f64]) -> Result<(), OutOfRange> {
        for ((column, distance), &x) in self.columns.iter_mut().zip(self.distance.as_mut_slice()).zip(row) {
            column.add(ValueRange::Real.check("a value", x)?, 1);
            *distance = column.distance(x);
        }
        let n = self.columns[0].count() as f64;
        self.scatter.syger(n / (n - 1.0).max(1.0), &self.distance, &self.distance, 1.0);
        self.points.offer(|| row.to_vec());
        Ok(())
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The Gaussian of the `kept` columns.
    pub fn gaussian(&self, kept: &[usize]) -> Result<Gaussian, GaussianError> {
        let (size, n) = (check_dimensions(kept.len())?, self.columns[0].count().max(1) as f64);
        let names = kept.iter().map(|&column| self.names[column].clone()).collect();
        let mean = DVector::from_fn(size, |i, _| self.columns[kept[i]].mean());
        let entry = |i: usize, j: usize| self.scatter[(kept[i].max(kept[j]), kept[i].min(kept[j]))] / n;
        Gaussian::factored(names, mean, DMatrix::from_fn(size, size, entry))
    }

    /// The `kept` columns of the rows or, if they are many, of a uniform sample of them.
    pub fn points(&self, kept: &[usize]) -> Vec<Vec<f64>> {
        self.points.kept().iter().map(|row| kept.iter().map(|&column| row[column]).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn three() -> Gaussian {
        let rows = [vec![2.0, 0.6, -0.4], vec![0.6, 1.0, 0.3], vec![-0.4, 0.3, 1.5]];
        Gaussian::new(&[1.0, -2.0, 0.5], &rows).unwrap()
    }

    #[test]
    fn a_conditional_times_a_marginal_is_the_joint() {
        let (joint, x) = (three().resized(4, 0.5).unwrap(), [0.3, -1.1, 2.0, 0.9]);
        for order in (0..4).permutations(4) {
            let (given, wanted) = order.split_at(1 + order[0] % 3);
            let at = |variables: &[usize]| variables.iter().map(|&variable| x[variable]).collect_vec();
            let fixed = given.iter().map(|&variable| (variable, x[variable])).collect_vec();
            let conditional = joint.conditional(wanted, &fixed).unwrap().density(&at(wanted));
            let marginal = joint.conditional(given, &[]).unwrap().density(&at(given));
            assert_relative_eq!(conditional * marginal, joint.density(&x), max_relative = 1e-12);
        }
    }

    #[test]
    fn a_refusal_says_why_the_matrix_is_not_positive_definite() {
        let reason = |result: Result<Gaussian, GaussianError>| result.unwrap_err().to_string();
        assert!(reason(Gaussian::new(&[0.0], &[vec![-1.0]])).ends_with("the variance of `x1` is -1"));
        assert!(
            reason(three().with_correlation(0, 2, 1.0)).contains("`x1` and `x3` have a correlation of 1,")
        );
        assert!(
            reason(three().with_correlation(0, 2, -0.9))
                .ends_with("given x1, x2, no variance is left for `x3`")
        );
    }

    #[test]
    fn a_fit_far_from_zero_is_as_good_as_one_near_it() {
        let mut fit = GaussianFit::new(vec!["a".into(), "b".into()]).unwrap();
        for (a, b) in [(0.125, 0.25), (-0.125, 0.0), (0.125, 0.0), (-0.125, -0.25)].repeat(500) {
            fit.add(&[1e9 + a, b - 1e9]).unwrap();
        }
        let gaussian = fit.gaussian(&[0, 1]).unwrap();
        assert_relative_eq!(gaussian.covariance()[(0, 1)], 1.0 / 64.0, max_relative = 1e-12);
        assert_relative_eq!(gaussian.covariance()[(1, 1)], 1.0 / 32.0, max_relative = 1e-12);
    }
}
