//! Prior elicitation: a prior from a credible interval such as "95% sure it is between 160 and 180", or from
//! the scale of observations that conflict with the prior or the known value.

use std::str::FromStr;

use super::truth::rescale;
use super::{ConjugateModel, ConjugatePrior, SufficientStatistics};
use crate::stats::special::{beta_tails, bisect};
use crate::stats::{Density, Interval, MAX_SHAPE, OutOfRange};
use crate::text::names::quoted;
use crate::text::number;
use ConjugateModel::{BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision};

const LEAST_SHAPE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ElicitationError {
    #[error("{} does not give two ends; write it like: 95% between 0.2 and 0.6", quoted(.0))]
    Unreadable(String),
    #[error("how sure you are must be above 0% and below 100%")]
    Certainty,
    #[error("the two ends must differ")]
    NoWidth,
    #[error("both ends must be {0}")]
    Outside(&'static str),
    #[error("no prior of this form has exactly that interval; try one that is less extreme")]
    Unreachable,
}

/// An equal-tailed interval that holds an unknown with probability `mass`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CredibleInterval {
    mass: f64,
    ends: Interval,
}

impl FromStr for CredibleInterval {
    type Err = ElicitationError;

    /// Picks the numbers out of the words: a percentage, which is 95% if there is none, and two ends.
    fn from_str(text: &str) -> Result<Self, ElicitationError> {
        let unreadable = || ElicitationError::Unreadable(text.into());
        let spaced = text.replace(" %", "%").replace("..", " ");
        let words = spaced.split_whitespace().map(|word| word.trim_end_matches([',', '.', ':']));
        let words: Vec<&str> = words.filter(|word| word.contains(|c: char| c.is_ascii_digit())).collect();
        let (mass, low, high) = match words[..] {
            [low, high] if low.ends_with('%') == high.ends_with('%') => ("95%", low, high),
            [mass, low, high] if mass.ends_with('%') => (mass, low, high),
            [low, high, mass] if mass.ends_with('%') => (mass, low, high),
            _ => return Err(unreadable()),
        };
        let [Ok(mass), Ok(low), Ok(high)] = [mass, low, high].map(number::parse) else {
            return Err(unreadable());
        };
        if mass <= 0.0 || mass >= 1.0 {
            Err(ElicitationError::Certainty)
        } else if low == high {
            Err(ElicitationError::NoWidth)
        } else {
            Ok(Self { mass, ends: Interval::new(low.min(high), low.max(high)) })
        }
    }
}

impl CredibleInterval {
    fn gamma(self) -> Result<[f64; 2], ElicitationError> {
        if self.ends.low <= 0.0 {
            return Err(ElicitationError::Outside("above 0"));
        }
        let interval =
            |shape| Density::gamma(shape, 1.0).map_or(Interval::UNIT, |gamma| gamma.interval(self.mass));
        let ratio = |ends: Interval| ends.low / ends.high;
        let shape = bisect(LEAST_SHAPE, MAX_SHAPE, |shape| ratio(interval(shape)) >= ratio(self.ends));
        Ok([shape, interval(shape).high / self.ends.high])
    }

    fn beta(self) -> Result<[f64; 2], ElicitationError> {
        let (Interval { low, high }, tail) = (self.ends, (1.0 - self.mass) / 2.0);
        if low <= 0.0 || high >= 1.0 {
            return Err(ElicitationError::Outside("above 0 and below 1"));
        }
        // For each a, one b puts the lower tail right; the upper tail then shrinks as a grows.
        let b_for = |a| bisect(1e-30, 1e30, |b| beta_tails(a, b, low)[0] >= tail);
        let a = bisect(LEAST_SHAPE, MAX_SHAPE, |a| beta_tails(a, b_for(a), high)[0] >= 1.0 - tail);
        Ok([a, b_for(a)])
    }
}

impl ConjugatePrior {
    /// This prior, changed so that one unknown has the interval `credible`. A normal-gamma keeps the
    /// parameters of its other unknown, and a die the proportions of its other faces.
    pub fn elicited(&self, unknown: usize, credible: CredibleInterval) -> Result<Self, ElicitationError> {
        let CredibleInterval { mass, ends } = credible;
        let mut values = self.values.clone();
        match (self.model, unknown) {
            (NormalMean | NormalGamma, 0) => {
                // The second parameter is a variance in one model and a precision in the other.
                let power = if self.model == NormalMean { 2 } else { -2 };
                let mut standard = self.clone();
                standard.values[..2].copy_from_slice(&[0.0, 1.0]);
                let stretch = ends.width() / standard.marginal(0).interval(mass).width();
                values[..2].copy_from_slice(&[ends.at(0.5), stretch.powi(power)]);
            }
            (BetaBernoulli | Dirichlet, _) => {
                let [own, others] = credible.beta()?;
                values.remove(unknown);
                rescale(&mut values, others);
                values.insert(unknown, own);
            }
            _ => {
                values.truncate(values.len() - 2);
                values.extend(credible.gamma()?);
            }
        }
        let mut prior = self.clone();
        let set = prior.set_all(values);
        let found = prior.marginal(unknown).interval(mass);
        let miss = (found.low - ends.low).abs().max((found.high - ends.high).abs());
        (set.is_ok() && miss <= 1e-4 * ends.width()).then_some(prior).ok_or(ElicitationError::Unreachable)
    }

    /// Whether `data` rule out the value of the known parameter.
    pub fn contradicts_known(&self, data: &SufficientStatistics) -> bool {
        data.variance().is_some_and(|variance| match self.model {
            NormalMean => {
                variance > WRONG_SCALE * self.known
                    || (data.count() >= FEWEST_FOR_VARIANCE && variance < self.known / WRONG_SCALE)
            }
            NormalPrecision => data.moments.distance(self.known).powi(2) > WRONG_SCALE * variance,
            _ => false,
        })
    }

    /// Whether the likelihood of `data` lies wholly outside this prior, for any of its unknowns.
    pub fn excludes(&self, data: &SufficientStatistics) -> bool {
        // A flat prior over chances is already the weakest.
        let is_flat = self.model.kind().range().is_none() && self.values.iter().all(|&count| count == 1.0);
        let is_outside = |unknown| {
            let Interval { low, high } = self.marginal(unknown).bulk();
            let likely = self.likelihood(data, unknown).map(|likelihood| likelihood.bulk());
            likely.is_some_and(|likely| likely.high < low || high < likely.low)
        };
        !is_flat && (0..self.unknowns().len()).any(is_outside)
    }

    /// This prior with only what is at odds with `data` replaced: the known value by theirs, and the prior
    /// by one that is centred on them, with an equivalent sample size of about 1.
    pub fn rescaled_to(&self, data: &SufficientStatistics) -> Result<Self, OutOfRange> {
        let variance = data.variance().unwrap_or(if self.model == NormalMean { self.known } else { 1.0 });
        // The third digit of the spread is precise enough, and keeps the working readable.
        let rounded = |x: f64, spread: f64| {
            let digits = (x.abs().max(spread).log10().floor() - spread.log10().floor()) as usize + 2;
            format!("{x:.digits$e}").parse().unwrap_or(x)
        };
        let (mean, variance) = (rounded(data.moments.mean(), variance.sqrt()), rounded(variance, variance));
        let (known, values) = match self.model {
            NormalMean => (variance, vec![mean, variance]),
            NormalPrecision => (mean, vec![1.0, variance]),
            NormalGamma => (self.known, vec![mean, 1.0, 1.0, variance]),
            GammaPoisson => (self.known, vec![mean.max(0.5), 1.0]),
            BetaBernoulli | Dirichlet => (self.known, vec![1.0; self.values.len()]),
        };
        let mut rescaled = self.clone();
        if rescaled.contradicts_known(data) {
            rescaled.set_known(known)?;
        }
        if rescaled.excludes(data) {
            rescaled.set_all(values)?;
        }
        Ok(rescaled)
    }
}

/// A variance this many times too large or too small is not that of the observations.
const WRONG_SCALE: f64 = 10.0;
/// Fewer observations than this often lie close together by chance.
const FEWEST_FOR_VARIANCE: u64 = 8;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conviction_is_read_from_plain_words() {
        let expected = CredibleInterval { mass: 0.95, ends: Interval::new(160.0, 180.0) };
        for text in ["95% sure it is between 160 and 180.", "160 180", "180..160", "160, 180 at 95 %"] {
            assert_eq!(text.parse(), Ok(expected), "{text}");
        }
        for text in ["95% below 180", "1,5 to 2,5", "100% 1 2", "3 3", "95 160 180"] {
            assert!(text.parse::<CredibleInterval>().is_err(), "{text}");
        }
    }

    #[test]
    fn every_model_takes_on_the_interval() {
        for model in ConjugateModel::ALL {
            let mut given: Vec<_> =
                model.hyperparameters().into_iter().map(|spec| (spec.name, 2.0)).collect();
            if given.is_empty() {
                given = ["a", "b", "c"].map(|name| (name.into(), 2.0)).into();
            }
            let known: Vec<_> = model.known_parameter().into_iter().map(|spec| (spec.name, 1.0)).collect();
            let prior = ConjugatePrior::new(model, &given, &known).unwrap();
            for (unknown, (low, high)) in
                itertools::iproduct!(0..prior.unknowns().len(), [(0.2, 0.5), (1e-6, 0.99), (0.9, 0.9001)])
            {
                let credible = CredibleInterval { mass: 0.9, ends: Interval::new(low, high) };
                let found = prior.elicited(unknown, credible).unwrap().marginal(unknown).interval(0.9);
                approx::assert_relative_eq!(
                    [found.low, found.high][..],
                    [low, high][..],
                    max_relative = 1e-6
                );
            }
        }
    }
}
