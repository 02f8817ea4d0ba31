//! A row of a Gaussian node's table.

use super::fields::fields;
use crate::io::Fault;
use crate::io::yaml::tables::read_number;
use crate::io::yaml::tree::Value;
use crate::model::{Parent, Problem};
use crate::text::names::quoted;

/// The intercept, a slope for each of the Gaussian `parents`, and the variance.
pub fn read_normal(
    row: &Value,
    parents: &[Parent],
    named: impl Fn(&str) -> Option<Parent>,
) -> Result<Vec<f64>, Fault> {
    let keys = ["mean", "intercept", "slopes", "sd", "variance"];
    let [mean, intercept, slopes, sd, variance] = fields(row, "a normal distribution", keys)?;
    let intercept = match (mean, intercept) {
        (Some(_), Some(both)) => return Err(both.fault("`mean` and `intercept` are one thing; remove one")),
        (None, None) if slopes.is_none() => return Err(row.fault("it needs a `mean`")),
        _ => mean.or(intercept).map_or(Ok(0.0), read_number)?,
    };
    let (spread, power) = match (sd, variance) {
        (Some(sd), None) => (sd, 2),
        (None, Some(variance)) => (variance, 1),
        _ => return Err(row.fault("it needs either an `sd` or a `variance`")),
    };
    let variance = match read_number(spread)? {
        ..0.0 => return Err(spread.fault("a deviation or a variance cannot be negative")),
        0.0 => 0.0,
        spread if spread.powi(power).is_normal() => spread.powi(power),
        _ => return Err(spread.fault("the variance is too large or small to hold; change the unit")),
    };
    let mut given = vec![None; parents.len()];
    for entry in slopes.map_or(Ok(&[][..]), |slopes| slopes.map("`slopes`"))? {
        let parent = named(entry.name());
        let at = parents.iter().position(|&other| Some(other) == parent).ok_or_else(|| {
            entry.key.fault(format!(
                "{} has a slope, but is no Gaussian node among `parents`",
                quoted(entry.name())
            ))
        })?;
        if given[at].replace(read_number(&entry.value)?).is_some() {
            return Err(entry.key.fault(Problem::Doubled(entry.name().into())));
        }
    }
    Ok([intercept]
        .into_iter()
        .chain(given.into_iter().map(|slope| slope.unwrap_or(0.0)))
        .chain([variance])
        .collect())
}
