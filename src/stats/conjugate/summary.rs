//! Sufficient statistics from a summary: how many observations there were, their mean and their variance.

use super::prior::{PriorError, in_any_order};
use super::{ConjugatePrior, ObservationKind, ParameterSpec, SufficientStatistics};
use crate::stats::{MAX_SHAPE, Moments, ValueRange};
use crate::text::number::significant;

/// How many observations a count or a summary may stand for.
pub const TIMES: ValueRange = ValueRange::Whole { least: 0, most: MAX_SHAPE as u64 };

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SummaryError {
    #[error(transparent)]
    Keys(#[from] PriorError),
    #[error("a summary needs n, and either the mean or the sum, as in n=60, mean=3.2")]
    Incomplete,
    #[error("the posterior of a precision depends on how the values scatter; add their variance or sd")]
    NoVariance,
    #[error("a mean says too little about a die; give a count for each face, as in red=7, blue=11")]
    Categories,
    #[error("no data have this summary: {0}")]
    Impossible(String),
}

impl SufficientStatistics {
    /// Of `n` observations with a `mean` or a `sum`, and perhaps a `variance`, which is divided by n, or an `sd`.
    pub fn of_summary(prior: &ConjugatePrior, given: &[(String, f64)]) -> Result<Self, SummaryError> {
        let (kind, mut data) = (prior.model.kind(), Self::new(prior));
        if kind == ObservationKind::Category {
            return Err(SummaryError::Categories);
        }
        let real = |name| ParameterSpec::new(name, name, ValueRange::Real);
        let sum = if kind == ObservationKind::Toss && given.iter().any(|(name, _)| name == "heads") {
            "heads"
        } else {
            "sum"
        };
        let specs = [ParameterSpec::new("n", "n", TIMES), real("mean"), real(sum), real("variance")];
        let (n, mean, sum, variance) = match in_any_order("summary", &specs, given)?[..] {
            [Some(0.0), ..] => return Ok(data),
            [Some(n), Some(mean), None, variance] => (n, mean, n * mean, variance),
            [Some(n), None, Some(sum), variance] => (n, sum / n, sum, variance),
            _ => return Err(SummaryError::Incomplete),
        };
        check_possible(kind, n, sum, variance).map_err(SummaryError::Impossible)?;
        let sum = sum.round();
        match kind {
            ObservationKind::Toss => {
                data.add_times(0.0, sum as u64);
                data.add_times(1.0, (n - sum) as u64);
            }
            ObservationKind::Real if n == 1.0 => data.add(mean),
            _ => {
                data.moments = Moments::of(n as u64, mean, n * variance.unwrap_or(0.0));
                data.totals[0] = if kind == ObservationKind::Count { sum } else { 0.0 };
                data.is_partial = kind == ObservationKind::Count || variance.is_none();
            }
        }
        if prior.can_update_with(&data) { Ok(data) } else { Err(SummaryError::NoVariance) }
    }
}

fn check_possible(kind: ObservationKind, n: f64, sum: f64, variance: Option<f64>) -> Result<(), String> {
    let (mean, shown) = (sum / n, |x| significant(x, 10));
    // Whole numbers scatter least when they all lie next to their mean, and most when one holds their sum.
    let nearest = mean.fract() * (1.0 - mean.fract());
    let (least, most) = match kind {
        ObservationKind::Real => (0.0, if n == 1.0 { 0.0 } else { f64::INFINITY }),
        ObservationKind::Toss if !(0.0..=1.0).contains(&mean) => {
            return Err(format!("a coin's mean is its share of heads, from 0 to 1, not {}", shown(mean)));
        }
        _ if !(0.0..=MAX_SHAPE).contains(&mean) => {
            return Err(format!("the mean of counts is from 0 to {MAX_SHAPE:e}, not {}", shown(mean)));
        }
        _ if (sum - sum.round()).abs() > 1e-6f64.max(1e-9 * sum) => {
            let (sum, whole) = (shown(sum), sum.round());
            return Err(format!(
                "they would sum to {sum}, which is not whole. If it was rounded, write n={n}, sum={whole}"
            ));
        }
        ObservationKind::Toss => (nearest, nearest),
        _ => (nearest, mean * mean * (n - 1.0)),
    };
    // An exercise rounds its variance.
    match variance.filter(|&variance| variance < 0.98 * least || variance > 1.02 * most) {
        Some(variance) => {
            let (bound, limit) = if variance < least { ("least", least) } else { ("most", most) };
            Err(format!(
                "their variance, dividing by n, is at {bound} {}, not {}",
                shown(limit),
                shown(variance)
            ))
        }
        None => Ok(()),
    }
}
