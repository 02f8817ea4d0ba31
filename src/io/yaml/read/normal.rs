//! A row of a Gaussian node's table.

use super::fields::fields;
use crate::io::Fault;
use crate::io::yaml::tables::{RowLabels, read_number};
use crate::io::yaml::tree::{MapEntry, Value, entries};
use crate::model::{LinearGaussian, Parent, Problem};
use crate::text::names::{self, quoted};

const KEYS: [&str; 5] = ["mean", "intercept", "slopes", "sd", "variance"];
/// What other programs call some of [`KEYS`]. The nearest spelling would often be the wrong advice.
const OTHER_NAMES: [(&str, &[&str]); 4] = [
    ("sd", &["std", "stdev", "stddev", "std_dev", "sigma", "σ", "scale", "deviation"]),
    ("variance", &["var", "sigma2", "σ²"]),
    ("mean", &["mu", "μ", "loc"]),
    ("slopes", &["slope", "coefficients", "weights", "beta"]),
];

/// Refuses one normal distribution where there must be one for each state of the `given` parents.
pub fn check_labelled(rows: &Value, given: &[Parent], labels: &RowLabels) -> Result<(), Fault> {
    let is_key = |entry: &MapEntry| KEYS.contains(&entry.name()) && labels.row(given, entry.name()).is_err();
    match given.first().filter(|_| entries(Some(rows)).iter().any(is_key)) {
        None => Ok(()),
        Some(&parent) => Err(rows.fault(format!(
            "its parent {} has states, so it needs a row for each, such as {}",
            quoted(&labels.model.parent_name(parent)),
            quoted(&format!("{}: {{mean: 0, sd: 1}}", labels.model.combinations(given).label(0)))
        ))),
    }
}

/// The intercept, a slope for each of the Gaussian `parents`, and the variance.
pub fn read_normal(
    row: &Value,
    parents: &[Parent],
    named: impl Fn(&str) -> Option<Parent>,
) -> Result<Vec<f64>, Fault> {
    for MapEntry { key, .. } in entries(Some(row)) {
        let written = key.as_text().unwrap_or_default();
        if let Some((ours, _)) = OTHER_NAMES.iter().find(|(_, others)| names::find(others, written).is_some())
        {
            return Err(key.fault(format!("unknown key {}; write `{ours}`", quoted(written))));
        }
    }
    let [mean, intercept, slopes, sd, variance] = fields(row, "a normal distribution", KEYS)?;
    let intercept = match (mean, intercept) {
        (Some(_), Some(both)) => return Err(both.fault("`mean` and `intercept` are one thing; remove one")),
        (None, None) if slopes.is_none() => return Err(row.fault("it needs a `mean`")),
        _ => mean.or(intercept).map_or(Ok(0.0), read_number)?,
    };
    let (spread, power) = match (sd, variance) {
        (Some(sd), None) => (sd, 2),
        (None, Some(variance)) => (variance, 1),
        (Some(_), Some(both)) => return Err(both.fault("it has both `sd` and `variance`; remove one")),
        (None, None) => return Err(row.fault("it needs an `sd` or a `variance`")),
    };
    let variance = LinearGaussian::variance_from(read_number(spread)?, power)
        .map_err(|problem| spread.fault(problem))?;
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
