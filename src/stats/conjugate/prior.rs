//! The six conjugate models, and a prior for each with its hyperparameters. The posterior has the same form, and
//! so the same type.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use crate::stats::{Density, MAX_SHAPE, OutOfRange, ValueRange};
use crate::text::names::{self, listed, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ConjugateModel {
    /// A Gaussian's mean. Prior: mean, variance or sd. Known: variance or sd
    NormalMean,
    /// A Gaussian's precision. Prior: a, b (shape, rate). Known: mean
    NormalPrecision,
    /// A Gaussian's mean and precision. Prior: mean, beta, a, b
    NormalGamma,
    /// A coin's chance of heads. Prior: a, b
    BetaBernoulli,
    /// A die's chances. Prior: a count for each category, as in red=1,green=1
    Dirichlet,
    /// The rate of counts. Prior: a, b (shape, rate)
    GammaPoisson,
}

/// What one observation is. Every kind is held as an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObservationKind {
    Real,
    /// Heads is category 0, and tails is category 1.
    Toss,
    /// The place of a category in the prior.
    Category,
    Count,
}

impl ObservationKind {
    /// `None` for what is not read as a number.
    pub fn range(self) -> Option<ValueRange> {
        match self {
            Self::Real => Some(ValueRange::Real),
            Self::Count => Some(ValueRange::Whole { least: 0, most: MAX_SHAPE as u64 }),
            Self::Toss | Self::Category => None,
        }
    }
}

/// A parameter or hyperparameter: its name in arguments, JSON and settings, its symbol in formulas, and its values.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterSpec {
    pub name: String,
    pub symbol: String,
    pub range: ValueRange,
}

impl ParameterSpec {
    pub(super) fn new(name: &str, symbol: &str, range: ValueRange) -> Self {
        Self { name: name.into(), symbol: symbol.into(), range }
    }
}

impl ConjugateModel {
    pub const ALL: [Self; 6] = [
        Self::NormalMean,
        Self::NormalPrecision,
        Self::NormalGamma,
        Self::BetaBernoulli,
        Self::Dirichlet,
        Self::GammaPoisson,
    ];

    /// As commands and settings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NormalMean => "normal-mean",
            Self::NormalPrecision => "normal-precision",
            Self::NormalGamma => "normal-gamma",
            Self::BetaBernoulli => "beta-bernoulli",
            Self::Dirichlet => "dirichlet",
            Self::GammaPoisson => "gamma-poisson",
        }
    }

    pub fn kind(self) -> ObservationKind {
        match self {
            Self::NormalMean | Self::NormalPrecision | Self::NormalGamma => ObservationKind::Real,
            Self::BetaBernoulli => ObservationKind::Toss,
            Self::Dirichlet => ObservationKind::Category,
            Self::GammaPoisson => ObservationKind::Count,
        }
    }

    /// A Dirichlet has none of its own: the user names its categories.
    pub fn hyperparameters(self) -> Vec<ParameterSpec> {
        let mean = ParameterSpec::new("mean", "μ₀", ValueRange::Real);
        let a = ParameterSpec::new("a", "a", ValueRange::Shape);
        let rate = ParameterSpec::new("b", "b", ValueRange::Positive);
        match self {
            Self::NormalMean => vec![mean, ParameterSpec::new("variance", "σ₀²", ValueRange::Positive)],
            Self::NormalPrecision | Self::GammaPoisson => vec![a, rate],
            Self::NormalGamma => vec![mean, ParameterSpec::new("beta", "β", ValueRange::Positive), a, rate],
            Self::BetaBernoulli => vec![a, ParameterSpec::new("b", "b", ValueRange::Shape)],
            Self::Dirichlet => Vec::new(),
        }
    }

    pub fn known_parameter(self) -> Option<ParameterSpec> {
        match self {
            Self::NormalMean => Some(ParameterSpec::new("variance", "σ²", ValueRange::Positive)),
            Self::NormalPrecision => Some(ParameterSpec::new("mean", "μ", ValueRange::Real)),
            _ => None,
        }
    }
}

pub const MAX_CATEGORIES: usize = 1000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PriorError {
    #[error("`{part}` takes {}, so it has no place for {}", if .wanted.is_empty() { "nothing" } else { .wanted }, quoted(.name))]
    Unknown { part: &'static str, name: String, wanted: String },
    #[error("`{part}` needs {wanted}, but {} is missing", quoted(.name))]
    Missing { part: &'static str, name: String, wanted: String },
    #[error("{} is given twice", quoted(.0))]
    Doubled(String),
    #[error("a Dirichlet has from 2 to {MAX_CATEGORIES} categories, not {0}")]
    Categories(usize),
    #[error("in `{part}`, {error}")]
    OutOfRange { part: &'static str, error: OutOfRange },
}

impl PriorError {
    /// `prior`, `known` or `truth`.
    pub fn part(&self) -> &'static str {
        match self {
            Self::Unknown { part, .. } | Self::Missing { part, .. } | Self::OutOfRange { part, .. } => part,
            Self::Doubled(_) | Self::Categories(_) => "prior",
        }
    }
}

/// The value that `given` has for each of `specs`, if any. An `sd` stands for the variance that is its square.
pub(super) fn in_any_order(
    part: &'static str,
    specs: &[ParameterSpec],
    given: &[(String, f64)],
) -> Result<Vec<Option<f64>>, PriorError> {
    let names = specs.iter().map(|spec| spec.name.as_str()).collect_vec();
    let out_of_range = |error| PriorError::OutOfRange { part, error };
    let mut values = vec![None; specs.len()];
    for (name, value) in given {
        let (at, value) = match (names::find(&names, name), names::find(&names, "variance")) {
            (Some(at), _) => (at, *value),
            (None, Some(at)) if name.eq_ignore_ascii_case("sd") => {
                (at, variance_of(*value).map_err(out_of_range)?)
            }
            _ => return Err(PriorError::Unknown { part, name: name.clone(), wanted: listed(&names) }),
        };
        if values[at].replace(specs[at].range.check(names[at], value).map_err(out_of_range)?).is_some() {
            return Err(PriorError::Doubled(names[at].into()));
        }
    }
    Ok(values)
}

/// The square of a typed deviation, which must not hide that it was negative.
pub fn variance_of(sd: f64) -> Result<f64, OutOfRange> {
    if sd < 0.0 { ValueRange::Positive.check("sd", sd) } else { Ok(sd * sd) }
}

/// The values of `given` in the order of `specs`, each of which it must have once.
pub(super) fn in_order(
    part: &'static str,
    specs: &[ParameterSpec],
    given: &[(String, f64)],
) -> Result<Vec<f64>, PriorError> {
    let wanted = || listed(specs.iter().map(|spec| &spec.name));
    let missing =
        |spec: &ParameterSpec| PriorError::Missing { part, name: spec.name.clone(), wanted: wanted() };
    in_any_order(part, specs, given)?
        .into_iter()
        .zip(specs)
        .map(|(value, spec)| value.ok_or_else(|| missing(spec)))
        .collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConjugatePrior {
    pub(super) model: ConjugateModel,
    specs: Arc<[ParameterSpec]>,
    /// The hyperparameters, one for each of `specs`.
    pub(super) values: Vec<f64>,
    /// The likelihood's fixed parameter, if the model has one.
    pub(super) known: f64,
}

impl ConjugatePrior {
    pub fn new(
        model: ConjugateModel,
        prior: &[(String, f64)],
        known: &[(String, f64)],
    ) -> Result<Self, PriorError> {
        let specs = match model {
            ConjugateModel::Dirichlet if !(2..=MAX_CATEGORIES).contains(&prior.len()) => {
                return Err(PriorError::Categories(prior.len()));
            }
            ConjugateModel::Dirichlet => prior
                .iter()
                .map(|(name, _)| ParameterSpec::new(name, &format!("α({name})"), ValueRange::Shape))
                .collect(),
            _ => model.hyperparameters(),
        };
        let values = in_order("prior", &specs, prior)?;
        let known = in_order("known", model.known_parameter().as_slice(), known)?.pop().unwrap_or(0.0);
        Ok(Self { model, specs: specs.into(), values, known })
    }

    pub fn model(&self) -> ConjugateModel {
        self.model
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = (&ParameterSpec, f64)> + Clone {
        self.specs.iter().zip(self.values.iter().copied())
    }

    /// The first few hyperparameters.
    pub fn first<const N: usize>(&self) -> [f64; N] {
        std::array::from_fn(|at| self.values[at])
    }

    pub fn known(&self) -> f64 {
        self.known
    }

    pub fn set(&mut self, parameter: usize, value: f64) -> Result<(), OutOfRange> {
        let ParameterSpec { symbol, range, .. } = &self.specs[parameter];
        self.values[parameter] = range.check(symbol, value)?;
        Ok(())
    }

    pub(super) fn set_all(&mut self, values: Vec<f64>) -> Result<(), OutOfRange> {
        values.into_iter().enumerate().try_for_each(|(at, value)| self.set(at, value))
    }

    pub fn set_known(&mut self, value: f64) -> Result<(), OutOfRange> {
        if let Some(ParameterSpec { symbol, range, .. }) = self.model.known_parameter() {
            self.known = range.check(&symbol, value)?;
        }
        Ok(())
    }

    /// The likelihood's unknown parameters. The other methods' `unknown` is a place in this list.
    pub fn unknowns(&self) -> Vec<ParameterSpec> {
        let mean = ParameterSpec::new("mean", "μ", ValueRange::Real);
        let precision = ParameterSpec::new("precision", "λ", ValueRange::Positive);
        let share = |spec: &ParameterSpec| {
            ParameterSpec::new(&spec.name, &format!("p({})", spec.name), ValueRange::Probability)
        };
        match self.model {
            ConjugateModel::NormalMean => vec![mean],
            ConjugateModel::NormalPrecision => vec![precision],
            ConjugateModel::NormalGamma => vec![mean, precision],
            ConjugateModel::BetaBernoulli => vec![ParameterSpec::new("p", "p", ValueRange::Probability)],
            ConjugateModel::Dirichlet => self.specs.iter().map(share).collect(),
            ConjugateModel::GammaPoisson => vec![ParameterSpec::new("rate", "λ", ValueRange::Shape)],
        }
    }

    pub fn marginal(&self, unknown: usize) -> Density {
        let [first, second] = self.first();
        let density = match self.model {
            ConjugateModel::NormalMean => Density::normal(first, second),
            ConjugateModel::NormalPrecision | ConjugateModel::GammaPoisson => Density::gamma(first, second),
            ConjugateModel::NormalGamma => match self.first() {
                [mean, beta, a, b] if unknown == 0 => {
                    Density::student(mean, b.sqrt() / (a * beta).sqrt(), 2.0 * a)
                }
                [.., a, b] => Density::gamma(a, b),
            },
            ConjugateModel::BetaBernoulli | ConjugateModel::Dirichlet => {
                Density::dirichlet_share(&self.values, unknown)
            }
        };
        density.expect("the ranges of parameters and data keep every density proper")
    }

    /// For a normal-gamma, the contour in (μ, λ) whose height is that of a Gaussian's at `deviations`.
    pub fn contour(&self, deviations: f64) -> Vec<(f64, f64)> {
        let [mean, beta, a, b] = self.first();
        // With a small shape the density rises all the way to λ = 0, so heights are taken from a point inside.
        let summit = (a - 0.5).max(a / 2.0) / b;
        let half_width = |precision: f64| {
            let along = (a - 0.5) * (precision / summit).ln() - b * (precision - summit);
            ((2.0 * along + deviations * deviations) / (beta * precision)).sqrt()
        };
        let bulk = self.marginal(1).bulk();
        let rungs =
            bulk.including(bulk.at(1.5)).grid(600).map(|precision| (half_width(precision), precision));
        let rungs = rungs.filter(|(half, _)| half.is_finite()).collect_vec();
        let side = |sign: f64| rungs.iter().map(move |(half, precision)| (mean + sign * half, *precision));
        side(-1.0).chain(side(1.0).rev()).chain(side(-1.0).take(usize::from(a > 0.5))).collect()
    }
}
