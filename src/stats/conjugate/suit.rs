//! Stand-ins for the settings of a textbook example, when real observations are on another scale.

use super::{Belief, Model, Summary};
use crate::stats::Span;

/// A variance this many times too large or too small is not that of the observations.
const WRONG_SCALE: f64 = 10.0;
/// Fewer observations than this often lie close together by chance.
const TELLING: u64 = 8;

impl Summary {
    /// Dividing by N − 1, if the observations differ at all.
    pub fn variance(&self) -> Option<f64> {
        Some(self.moments.scatter() / (self.count() as f64 - 1.0)).filter(|&variance| variance > 0.0)
    }
}

impl Belief {
    /// Whether `data` rule out the value of the known parameter.
    pub fn contradicts_known(&self, data: &Summary) -> bool {
        data.variance().is_some_and(|variance| match self.model {
            Model::NormalMean => {
                variance > WRONG_SCALE * self.known
                    || (data.count() >= TELLING && variance < self.known / WRONG_SCALE)
            }
            Model::NormalPrecision => data.moments.distance(self.known).powi(2) > WRONG_SCALE * variance,
            _ => false,
        })
    }

    /// Whether the likelihood of `data` lies wholly outside this prior.
    pub fn excludes(&self, data: &Summary, unknown: usize) -> bool {
        let Span { low, high } = self.marginal(unknown).bulk();
        self.likelihood(data, unknown)
            .map(|likelihood| likelihood.bulk())
            .is_some_and(|likely| likely.high < low || high < likely.low)
    }

    /// This belief if it suits `data`. Otherwise one that is centred on them, and worth about one of them.
    pub fn suited_to(&self, data: &Summary) -> Self {
        let variance =
            data.variance().unwrap_or(if self.model == Model::NormalMean { self.known } else { 1.0 });
        // The third digit of the spread is precise enough, and keeps the working readable.
        let rounded = |x: f64, spread: f64| {
            let digits = (x.abs().max(spread).log10().floor() - spread.log10().floor()) as usize + 2;
            format!("{x:.digits$e}").parse().unwrap_or(x)
        };
        let (mean, variance) = (rounded(data.moments.mean(), variance.sqrt()), rounded(variance, variance));
        let (known, values) = match self.model {
            Model::NormalMean => (variance, vec![mean, variance]),
            Model::NormalPrecision => (mean, vec![1.0, variance]),
            Model::NormalGamma => (self.known, vec![mean, 1.0, 1.0, variance]),
            Model::GammaPoisson => (self.known, vec![mean, 1.0]),
            // A chance has only one scale.
            Model::BetaBernoulli | Model::Dirichlet => return self.clone(),
        };
        if !self.contradicts_known(data)
            && !(0..self.unknowns().len()).any(|unknown| self.excludes(data, unknown))
        {
            return self.clone();
        }
        let mut suited = self.clone();
        let set = suited.set_known(known).and_then(|()| suited.set_all(values));
        if set.is_ok() { suited } else { self.clone() }
    }

    /// Takes the prior of `new` if it still has that of `old`, and likewise the known parameter.
    pub fn follow(&mut self, old: &Self, new: &Self) {
        if self.has_prior_of(old) {
            self.values.clone_from(&new.values);
        }
        if self.known == old.known {
            self.known = new.known;
        }
    }

    pub fn has_prior_of(&self, other: &Self) -> bool {
        self.parameters().eq(other.parameters())
    }
}
