//! GeNIe's `<mau>` nodes, which are weighted sums of utilities and of each other. Utilities here simply add, so each
//! takes its weight into its payoffs.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::node::{is_on_plate, parents};
use crate::io::builder::{Builder, Sort};
use crate::io::error::Fault;
use crate::io::xml::Element;
use crate::model::{Problem, graph};
use crate::text::names::quoted;
use crate::text::number::counted;

/// What each of `nodes` counts for in the total: the product of the weights along a path to a `<mau>` that is part of
/// no other, added over the paths.
pub fn weights(nodes: &[&Element], sums: &[&Element], builder: &mut Builder) -> Result<Vec<f64>, Fault> {
    // The sums are numbered after the nodes.
    let ids: Vec<_> = sums.iter().map(|sum| sum.required_attribute("id")).try_collect()?;
    let mut numbers = FxHashMap::default();
    for (at, id) in ids.iter().enumerate() {
        if numbers.insert(id.as_str(), nodes.len() + at).is_some() || builder.get(id).is_some() {
            return Err(sums[at].fault(Problem::DoubledNode).in_node(id));
        }
    }
    let all = [nodes, sums].concat();
    let utility = |name: &str| builder.get(name).filter(|&node| builder.sort(node) == Sort::Utility);
    let number = |name: &str| numbers.get(name).copied().or_else(|| utility(name));
    let mut parts = vec![Vec::new(); nodes.len()];
    for (sum, id) in sums.iter().zip(&ids) {
        parts.push(weighted_parts(sum, &all, number).map_err(|fault| fault.in_node(id))?);
    }
    let order = graph::parents_first(all.len(), |sum| parts[sum].iter().map(|&(part, _)| part));
    let order = order
        .map_err(|cycle| all[cycle[0]].fault("it is part of itself").in_node(&ids[cycle[0] - nodes.len()]))?;
    let mut weights = vec![None; all.len()];
    for sum in order.into_iter().rev() {
        let own = weights[sum].unwrap_or(1.0);
        for &(part, weight) in &parts[sum] {
            *weights[part].get_or_insert(0.0) += own * weight;
        }
    }
    let weights = weights.iter().map(|weight| weight.unwrap_or(1.0)).collect_vec();
    if weights.iter().any(|&weight| weight != 1.0) {
        builder.warn_at(
            sums[0].at,
            "each utility's payoffs are multiplied by its weight in the `<mau>` nodes, which are left out",
        );
    }
    Ok(weights)
}

fn weighted_parts(
    sum: &Element,
    all: &[&Element],
    number: impl Fn(&str) -> Option<usize>,
) -> Result<Vec<(usize, f64)>, Fault> {
    let names = parents(sum)?;
    let weights = sum.optional("weights")?.map(Element::numbers).transpose()?.unwrap_or_default().values;
    if weights.len() != names.len() {
        return Err(sum.fault(format!(
            "it needs {} but has {}",
            counted(names.len(), "weight"),
            weights.len()
        )));
    }
    let mut parts = Vec::new();
    for ((_, name), weight) in names.iter().zip(weights) {
        let part =
            number(name).ok_or_else(|| sum.fault(format!("its parent {} is not a utility", quoted(name))))?;
        if is_on_plate(all[part])? != is_on_plate(sum)? {
            return Err(
                sum.fault(format!("only one of it and its parent {} is on the temporal plate", quoted(name)))
            );
        }
        parts.push((part, weight));
    }
    Ok(parts)
}
