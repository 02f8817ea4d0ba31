//! The conjugate update: from the sufficient statistics of the observations, in constant memory, to the
//! posterior, the likelihood, the marginal likelihood and the predictive distribution.

use std::f64::consts::TAU;

use statrs::function::factorial::ln_factorial;

use super::{ConjugateModel, ConjugatePrior, ObservationKind, ParameterSpec};
use crate::stats::special::ln_rising;
use crate::stats::{Density, Interval, Moments, Reservoir};
use ConjugateModel::{BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision};

const VALUES_DRAWN: usize = 50_000;

/// All that a conjugate update needs of the observations.
#[derive(Clone, Debug, PartialEq)]
pub struct SufficientStatistics {
    kind: ObservationKind,
    pub moments: Moments,
    /// For each category, how often it came up; for counts, their sum alone.
    pub totals: Vec<f64>,
    /// Σ ln x! over counts.
    ln_factorials: f64,
    /// Whether they came from a summary that lacks the scatter of real values, or the factorials of counts.
    pub is_partial: bool,
}

impl SufficientStatistics {
    /// Of no observations yet, of the kind that `prior` is about.
    pub fn new(prior: &ConjugatePrior) -> Self {
        let totals = vec![0.0; prior.values.len()];
        Self {
            kind: prior.model.kind(),
            moments: Moments::default(),
            totals,
            ln_factorials: 0.0,
            is_partial: false,
        }
    }

    pub fn count(&self) -> u64 {
        self.moments.count()
    }

    /// The sample variance, dividing by N − 1, if the observations differ at all.
    pub fn variance(&self) -> Option<f64> {
        Some(self.moments.scatter() / (self.count() as f64 - 1.0)).filter(|&variance| variance > 0.0)
    }

    /// `x` must be an observation of the prior's [`ObservationKind`].
    pub fn add(&mut self, x: f64) {
        self.add_times(x, 1);
    }

    pub fn add_times(&mut self, x: f64, times: u64) {
        if times == 0 {
            return;
        }
        self.moments.add(x, times);
        let times = times as f64;
        match self.kind {
            ObservationKind::Real => {}
            ObservationKind::Toss | ObservationKind::Category => self.totals[x as usize] += times,
            ObservationKind::Count => {
                self.totals[0] += times * x;
                self.ln_factorials += times * ln_factorial(x as u64);
            }
        }
    }
}

/// The statistics of a stream, and what they were after 0, 1, 2, 10, 100, ... observations.
#[derive(Clone, Debug)]
pub struct RunningStatistics {
    earlier: Vec<SufficientStatistics>,
    summary: SufficientStatistics,
    next_stage: u64,
    values: Reservoir<f64>,
}

impl RunningStatistics {
    pub fn new(prior: &ConjugatePrior) -> Self {
        let (summary, values) = (SufficientStatistics::new(prior), Reservoir::new(VALUES_DRAWN));
        Self { earlier: Vec::new(), summary, next_stage: 0, values }
    }

    /// Of observations that came all at once, with no values or order known. No more can be added.
    pub fn at_once(prior: &ConjugatePrior, summary: SufficientStatistics) -> Self {
        let earlier = Vec::from_iter((summary.count() > 0).then(|| SufficientStatistics::new(prior)));
        Self { earlier, summary, ..Self::new(prior) }
    }

    pub fn add(&mut self, x: f64) {
        if self.summary.count() == self.next_stage {
            self.earlier.push(self.summary.clone());
            self.next_stage = match self.next_stage {
                stage @ (0 | 1) => stage + 1,
                2 => 10,
                stage => stage * 10,
            };
        }
        self.summary.add(x);
        self.values.offer(|| x);
    }

    pub fn summary(&self) -> &SufficientStatistics {
        &self.summary
    }

    /// From no observations to all of them.
    pub fn stages(&self) -> impl Iterator<Item = &SufficientStatistics> {
        self.earlier.iter().chain([&self.summary])
    }

    /// The observations or, if they are many, a uniform sample of them.
    pub fn values(&self) -> &[f64] {
        self.values.kept()
    }
}

/// A prior, some observations, and the one unknown that is being looked at.
#[derive(Clone, Copy, Debug)]
pub struct Update<'a> {
    pub prior: &'a ConjugatePrior,
    pub data: &'a SufficientStatistics,
    pub unknown: usize,
}

impl Update<'_> {
    pub fn posterior(&self) -> ConjugatePrior {
        self.prior.posterior(self.data)
    }

    /// The unknown's posterior.
    pub fn marginal(&self) -> Density {
        self.posterior().marginal(self.unknown)
    }

    pub fn parameter(&self) -> ParameterSpec {
        self.prior.unknowns().swap_remove(self.unknown)
    }
}

/// The predictive distribution: that of the next observation.
#[derive(Clone, Debug, PartialEq)]
pub enum Prediction {
    Real(Density),
    Categories(Vec<f64>),
    /// A negative binomial, from a Gamma over the rate.
    Counts {
        a: f64,
        b: f64,
    },
}

impl Prediction {
    /// The density or the probability of `x`.
    pub fn at(&self, x: f64) -> f64 {
        match self {
            Self::Real(density) => density.at(x),
            Self::Categories(shares) => shares.get(x as usize).copied().unwrap_or(0.0),
            Self::Counts { a, b } => (gamma_evidence(*a, *b, x, 1.0) - ln_factorial(x as u64)).exp().min(1.0),
        }
    }

    /// A finite interval that shows the shape.
    pub fn bulk(&self) -> Interval {
        match self {
            Self::Real(density) => density.bulk(),
            Self::Categories(shares) => Interval::new(0.0, shares.len() as f64 - 1.0),
            Self::Counts { a, b } => {
                let wide = Interval::around(a / b, 3.5 * (a * (b + 1.0)).sqrt() / b);
                Interval::new(wide.low.max(0.0).floor(), wide.high.ceil())
            }
        }
    }
}

/// ln E[λ^power · exp(−λ·exposure)] for λ from Gam(a, b).
fn gamma_evidence(a: f64, b: f64, power: f64, exposure: f64) -> f64 {
    ln_rising(a, power) - a * (exposure / b).ln_1p() - power * (b + exposure).ln()
}

impl ConjugatePrior {
    /// The weights of the prior's mean and of x̄ in the posterior mean of a Gaussian's mean.
    pub fn weights(&self, data: &SufficientStatistics) -> Option<[f64; 2]> {
        let n = data.count() as f64;
        let [prior, observed] = match self.model {
            NormalMean => [self.known, n * self.values[1]],
            NormalGamma => [self.values[1], n],
            _ => return None,
        };
        Some([prior, observed].map(|part| part / (prior + observed)))
    }

    /// What is added to twice the rate b of a Gamma over a precision.
    fn squares(&self, data: &SufficientStatistics) -> f64 {
        match self.weights(data) {
            Some([prior, _]) => {
                data.moments.scatter()
                    + prior * data.count() as f64 * data.moments.distance(self.values[0]).powi(2)
            }
            None => data.moments.scatter_about(self.known),
        }
    }

    /// Whether `data` hold all that the posterior depends on.
    pub fn can_update_with(&self, data: &SufficientStatistics) -> bool {
        !(data.is_partial && matches!(self.model, NormalPrecision | NormalGamma))
    }

    pub fn posterior(&self, data: &SufficientStatistics) -> Self {
        let (n, [first, second]) = (data.count() as f64, self.first());
        let [prior, observed] = self.weights(data).unwrap_or_default();
        let mean = prior * first + observed * data.moments.mean();
        let mut posterior = self.clone();
        posterior.values = match self.model {
            NormalMean => vec![mean, second * prior],
            NormalPrecision => vec![first + n / 2.0, second + self.squares(data) / 2.0],
            NormalGamma => {
                let [_, beta, a, b] = self.first();
                vec![mean, beta + n, a + n / 2.0, b + self.squares(data) / 2.0]
            }
            BetaBernoulli | Dirichlet => {
                self.values.iter().zip(&data.totals).map(|(a, seen)| a + seen).collect()
            }
            GammaPoisson => vec![first + data.totals[0], second + n],
        };
        posterior
    }

    /// The log probability, or density, of the observations in the order given. A partial summary has none.
    pub fn log_evidence(&self, data: &SufficientStatistics) -> Option<f64> {
        let (n, [first, second]) = (data.count() as f64, self.first());
        let [prior, _] = self.weights(data).unwrap_or([1.0, 0.0]);
        let gaussian = 0.5 * (prior.ln() - n * TAU.ln());
        (!data.is_partial).then(|| match self.model {
            NormalMean => gaussian - 0.5 * (n * self.known.ln() + self.squares(data) / self.known),
            NormalPrecision => gaussian + gamma_evidence(first, second, n / 2.0, self.squares(data) / 2.0),
            NormalGamma => {
                let [_, _, a, b] = self.first();
                gaussian + gamma_evidence(a, b, n / 2.0, self.squares(data) / 2.0)
            }
            BetaBernoulli | Dirichlet => {
                let each = self.values.iter().zip(&data.totals).map(|(&a, &seen)| ln_rising(a, seen));
                each.sum::<f64>() - ln_rising(self.values.iter().sum(), n)
            }
            GammaPoisson => gamma_evidence(first, second, data.totals[0], n) - data.ln_factorials,
        })
    }

    /// The likelihood along one unknown, with any other at its best, scaled to have area 1. `None` when
    /// it cannot be: too few observations leave it flat or without a peak.
    pub fn likelihood(&self, data: &SufficientStatistics, unknown: usize) -> Option<Density> {
        let (n, moments) = (Some(data.count() as f64).filter(|&n| n > 0.0)?, &data.moments);
        match (self.model, unknown) {
            (NormalMean, _) => Density::normal(moments.mean(), self.known / n),
            (NormalPrecision, _) => Density::gamma(n / 2.0 + 1.0, moments.scatter_about(self.known) / 2.0),
            (NormalGamma, 0) => {
                Density::student(moments.mean(), (moments.scatter() / n / (n - 1.0)).sqrt(), n - 1.0)
            }
            (NormalGamma, _) => Density::gamma(n / 2.0 + 1.0, moments.scatter() / 2.0),
            (BetaBernoulli | Dirichlet, _) => {
                Density::beta(data.totals[unknown] + 1.0, n - data.totals[unknown] + 1.0)
            }
            (GammaPoisson, _) => Density::gamma(data.totals[0] + 1.0, n),
        }
    }

    pub fn maximum_likelihood(&self, data: &SufficientStatistics, unknown: usize) -> Option<f64> {
        match (self.model, unknown) {
            (NormalGamma, 0) => (data.count() > 0).then(|| data.moments.mean()),
            _ => self.likelihood(data, unknown).map(|likelihood| likelihood.mode()),
        }
    }

    pub fn prediction(&self) -> Prediction {
        let [first, second] = self.first();
        let density = match self.model {
            NormalMean => Density::normal(first, second + self.known),
            NormalPrecision => Density::student(self.known, second.sqrt() / first.sqrt(), 2.0 * first),
            NormalGamma => {
                let [mean, beta, a, b] = self.first();
                Density::student(mean, b.sqrt() * ((1.0 + 1.0 / beta) / a).sqrt(), 2.0 * a)
            }
            BetaBernoulli | Dirichlet => {
                let total: f64 = self.values.iter().sum();
                return Prediction::Categories(self.values.iter().map(|a| a / total).collect());
            }
            GammaPoisson => return Prediction::Counts { a: first, b: second },
        };
        Prediction::Real(density.expect("the ranges of parameters and data keep every density proper"))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::stats::conjugate::{RunningStatistics, Truth};

    fn example(model: ConjugateModel) -> (ConjugatePrior, Vec<f64>) {
        let names = match model {
            Dirichlet => ["red", "green", "blue"].map(String::from).into(),
            _ => model.hyperparameters().into_iter().map(|spec| spec.name).collect::<Vec<_>>(),
        };
        let given: Vec<_> = names.into_iter().zip([1.5, 0.7, 2.0, 3.0]).collect();
        let known: Vec<_> = model.known_parameter().into_iter().map(|spec| (spec.name, 0.4)).collect();
        let prior = ConjugatePrior::new(model, &given, &known).unwrap();
        let truth: Vec<_> = prior.unknowns().into_iter().map(|spec| (spec.name, 0.6)).collect();
        let values = Truth::new(&prior, &truth).unwrap().observations(&prior, 5).take(12).collect();
        (prior, values)
    }

    fn summary(prior: &ConjugatePrior, values: &[f64]) -> SufficientStatistics {
        let mut running = RunningStatistics::new(prior);
        values.iter().for_each(|&x| running.add(x));
        running.summary().clone()
    }

    #[test]
    fn one_update_with_everything_is_the_chain_of_single_updates() {
        for (prior, values) in ConjugateModel::ALL.map(example) {
            let (mut updated, mut log_evidence) = (prior.clone(), 0.0);
            for &x in &values {
                log_evidence += updated.prediction().at(x).ln();
                updated = updated.posterior(&summary(&updated, &[x]));
            }
            let data = summary(&prior, &values);
            assert_relative_eq!(prior.log_evidence(&data).unwrap(), log_evidence, max_relative = 1e-11);
            assert_relative_eq!(prior.posterior(&data).values[..], updated.values[..], max_relative = 1e-11);
        }
    }

    #[test]
    fn the_posterior_is_proportional_to_likelihood_times_prior() {
        for (prior, values) in [NormalMean, NormalPrecision, BetaBernoulli, GammaPoisson].map(example) {
            let data = summary(&prior, &values);
            let (likelihood, posterior) =
                (prior.likelihood(&data, 0).unwrap(), prior.posterior(&data).marginal(0));
            let ratio = |x| posterior.at(x) / likelihood.at(x) / prior.marginal(0).at(x);
            assert_relative_eq!(ratio(0.3), ratio(0.8), max_relative = 1e-10);
        }
    }

    #[test]
    fn no_observations_leave_the_prior() {
        for (prior, _) in ConjugateModel::ALL.map(example) {
            let nothing = SufficientStatistics::new(&prior);
            assert_eq!((prior.posterior(&nothing), prior.log_evidence(&nothing)), (prior.clone(), Some(0.0)));
        }
    }
}
