//! Posteriors of nodes whose values are numbers: their moments, their shapes, and the probability of a range.

use itertools::Itertools;
use serde::Serialize;

use super::distributions::areas::figure;
use super::distributions::humps::humps;
use super::distributions::located;
use super::wording::Wording;
use crate::infer::{Beliefs, Mixture};
use crate::model::{Levels, Network, NodeId};
use crate::report::Align::{Left, Right};
use crate::report::Table;
use crate::stats::Area;
use crate::text::names::quoted;
use crate::text::number::{Between, exact, significant};
use crate::text::{Rich, Role};

const SPARKLINE_CELLS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    /// Of a Gaussian node, or of one whose states have finite bounds or values.
    pub fn of(network: &Network, beliefs: &Beliefs, node: NodeId) -> Option<Self> {
        let (mean, variance) = match beliefs.density(node) {
            Some(mixture) => (mixture.mean(), mixture.variance()),
            None => network.node(node).scale.levels.moments(beliefs.of(node)?)?,
        };
        Some(Self { mean, variance })
    }

    /// The mean, with as many digits as the deviation calls for, and the deviation.
    pub fn figures(self, digits: usize) -> [String; 2] {
        let deviation = self.variance.sqrt();
        let mean = located(
            rounded_mean((self.mean, deviation), digits + 1),
            deviation / 10.0,
            if deviation > 0.0 { digits } else { digits.max(12) },
        );
        [mean, significant(deviation, digits)]
    }

    /// `491.2 ± 9.3 ml`
    pub fn in_words(self, wording: &Wording, node: NodeId) -> String {
        let number = with_deviation((self.mean, self.variance.sqrt()), wording.digits);
        [&number].into_iter().chain(&wording.network.node(node).scale.unit).join(" ")
    }
}

/// A mean without the digits that its deviation makes noise of, so that 1e-17 ± 1 reads 0 ± 1.
pub fn rounded_mean((mean, deviation): (f64, f64), digits: usize) -> f64 {
    let last_place = 10f64.powf(deviation.log10().floor() + 2.0 - digits as f64);
    Some((mean / last_place).round() * last_place).filter(|rounded| rounded.is_finite()).unwrap_or(mean)
}

/// `171.5 ± 9.72`, or a number alone if it is certain.
pub fn with_deviation(moments @ (_, deviation): (f64, f64), digits: usize) -> String {
    let mean = located(rounded_mean(moments, digits), deviation, digits);
    if deviation > 0.0 { format!("{mean} ± {}", significant(deviation, digits - 1)) } else { mean }
}

/// A row for each of `nodes` that has moments, if any has. A Gaussian node's density lies between the ends of its axis.
pub fn moments_table(wording: &Wording, nodes: &[NodeId], beliefs: &Beliefs) -> Option<Table> {
    let Wording { network, findings, digits, .. } = *wording;
    let rows =
        nodes.iter().filter_map(|&node| Some((node, Moments::of(network, beliefs, node)?))).collect_vec();
    let has_units = rows.iter().any(|&(node, _)| network.node(node).scale.unit.is_some());
    let has_densities = !wording.in_document && rows.iter().any(|&(node, _)| beliefs.density(node).is_some());
    let mut columns = vec![("node", Left), ("mean", Right), ("sd", Right)];
    columns.extend(has_units.then_some(("unit", Left)));
    if has_densities {
        columns.extend([("", Right), ("density", Left), ("", Left)]);
    }
    let mut table = Table::new(columns);
    for &(node, moments) in &rows {
        let mut cells = vec![Rich::new(&network.node(node).name, Role::Strong)];
        cells.extend(moments.figures(digits).map(Rich::from));
        cells.extend(has_units.then(|| network.node(node).scale.unit.clone().unwrap_or_default().into()));
        let word = |word: &str| [Rich::default(), Rich::new(word, Role::Evidence), Rich::default()];
        let shape = match beliefs.density(node) {
            None => word(""),
            Some(_) if findings.is_forced(node) => word("forced"),
            Some(_) if findings.is_settled(node) => word("observed"),
            Some(_) if moments.variance == 0.0 => word("certain"),
            Some(mixture) => humps(mixture, SPARKLINE_CELLS),
        };
        table.row(cells.into_iter().chain(shape.into_iter().filter(|_| has_densities)));
    }
    (!rows.is_empty()).then_some(table)
}

pub fn mixture_area(mixture: &Mixture, range: Between) -> Area {
    let is_all_or_none = range.low == range.high || (range.low.is_infinite() && range.high.is_infinite());
    let is_certain = is_all_or_none || mixture.components().iter().all(|part| part.variance == 0.0);
    Area { probability: mixture.probability(range), is_certain }
}

/// The probability that `node`, which `beliefs` has, lies in `range`; or why it has none.
pub fn area(network: &Network, beliefs: &Beliefs, node: NodeId, range: Between) -> Result<Area, String> {
    if let Some(mixture) = beliefs.density(node) {
        return Ok(mixture_area(mixture, range));
    }
    area_of_states(network, node, beliefs.of(node).unwrap_or_default(), range)
}

/// As [`area`], for a node that is not Gaussian.
pub fn area_of_states(
    network: &Network,
    node: NodeId,
    belief: &[f64],
    range: Between,
) -> Result<Area, String> {
    let (name, levels) = (quoted(&network.node(node).name), &network.node(node).scale.levels);
    match (levels.probability(belief, range).filter(|_| !belief.is_empty()), levels) {
        (Some(probability), _) => Ok(Area { probability, is_certain: true }),
        (None, Levels::Bounds(bounds)) => Err(format!(
            "the range cuts an interval of {name}, and nothing says how its probability is spread; end the range at \
             its bounds: {}",
            bounds.iter().copied().map(exact).join(", ")
        )),
        (None, _) => Err(format!(
            "{name} is not Gaussian and has no `bounds` or `values`; --between needs one of those"
        )),
    }
}

/// `P(0 ≤ Depth ≤ 5 | evidence) = 0.3`
pub fn area_in_words(wording: &Wording, node: NodeId, range: Between, area: Area) -> Rich {
    let chance = wording.chance(range.event(&wording.name(node)));
    Rich::from(chance + " = ").and(figure(area, wording.digits), Role::Query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_digits_that_its_deviation_leaves_it() {
        let shown = [(171.54, 9.718), (1e-17, 1.0), (1e6 + 0.26, 0.1), (3.5, 0.0), (-0.123_456, 2.0)];
        assert_eq!(
            shown.map(|moments| with_deviation(moments, 4)),
            ["171.5 ± 9.72", "0 ± 1", "1000000.26 ± 0.1", "3.5", "-0.12 ± 2"]
        );
    }
}
