//! What settles a node's value, with the numbers that it takes.

use std::sync::Arc;

use super::{NoisyMax, Problem};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Chance(Cpd),
    /// Its states are the options, and its parents are what is known when it is made.
    Decision,
    /// A payoff for each row, in [`super::Rows`] order.
    Utility(Arc<Vec<f64>>),
}

impl Kind {
    pub fn gate(&self) -> Option<&NoisyMax> {
        if let Self::Chance(Cpd::NoisyMax(gate)) = self { Some(gate) } else { None }
    }

    /// Whether it needs numbers and has none yet.
    pub fn is_missing(&self) -> bool {
        match self {
            Self::Chance(cpd) => *cpd == Cpd::Missing,
            Self::Decision => false,
            Self::Utility(payoffs) => payoffs.is_empty(),
        }
    }

    /// Where its numbers are, which is the same for all that share them.
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::Chance(Cpd::Table(numbers)) | Self::Utility(numbers) => Some(Arc::as_ptr(numbers).addr()),
            Self::Chance(Cpd::Gaussian(normals)) => Some(Arc::as_ptr(normals).addr()),
            Self::Chance(Cpd::NoisyMax(gate)) => Some(Arc::as_ptr(gate).addr()),
            Self::Chance(Cpd::Missing) | Self::Decision => None,
        }
    }

    /// Roughly the memory that its numbers take.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Chance(Cpd::Table(numbers)) | Self::Utility(numbers) => size_of_val(&numbers[..]),
            Self::Chance(Cpd::Gaussian(normals)) => {
                normals.iter().map(|normal| size_of_val(normal) + size_of_val(&normal.slopes[..])).sum()
            }
            Self::Chance(Cpd::NoisyMax(gate)) => gate.effects().map(size_of_val).sum(),
            Self::Chance(Cpd::Missing) | Self::Decision => 0,
        }
    }
}

/// A conditional probability distribution, as the user gave it. Its rows need not sum to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cpd {
    #[default]
    Missing,
    /// A CPT: one number for each state in each row, in [`super::Rows`] order. Shared, so that copying a model
    /// is cheap.
    Table(Arc<Vec<f64>>),
    NoisyMax(Arc<NoisyMax>),
    /// One for each row of the discrete parents.
    Gaussian(Arc<Vec<LinearGaussian>>),
}

impl From<Vec<f64>> for Cpd {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Table(Arc::new(numbers))
    }
}

impl From<NoisyMax> for Cpd {
    fn from(gate: NoisyMax) -> Self {
        Self::NoisyMax(Arc::new(gate))
    }
}

impl<C: Into<Cpd>> From<C> for Kind {
    fn from(cpd: C) -> Self {
        Self::Chance(cpd.into())
    }
}

/// A normal distribution whose mean is linear in the node's Gaussian parents.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearGaussian {
    pub intercept: f64,
    /// One for each Gaussian parent, in the order of the parents.
    pub slopes: Vec<f64>,
    /// At 0, the node is a sum of its parents.
    pub variance: f64,
}

impl LinearGaussian {
    /// The intercept, the slopes and the variance, as a row of a table.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        [self.intercept].into_iter().chain(self.slopes.iter().copied()).chain([self.variance])
    }

    /// The inverse of [`Self::numbers`].
    pub fn from_numbers(row: &[f64]) -> Self {
        Self { intercept: row[0], slopes: row[1..row.len() - 1].into(), variance: row[row.len() - 1] }
    }

    /// `spread` to the `power`: 2 for a standard deviation, and 1 for a variance.
    pub fn variance_from(spread: f64, power: i32) -> Result<f64, Problem> {
        match spread {
            ..0.0 => Err(Problem::NegativeSpread),
            0.0 => Ok(0.0),
            _ => {
                Some(spread.powi(power)).filter(|variance| variance.is_normal()).ok_or(Problem::VarianceRange)
            }
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.numbers().all(f64::is_finite) && self.variance >= 0.0
    }
}
