//! The tables that some rows need. A row that shows the target's Markov blanket needs no other to predict it, and a gap
//! adds only the families that it ties to the target.

use itertools::Itertools;

use crate::learn::cells::Cells;
use crate::model::{Findings, Network, NodeId};

/// A network that gives each of `tested` the same posterior of `target`, and finds the same ones impossible. With it
/// come the nodes that it has, in order.
pub fn requisite_part(
    network: &Network,
    given: &[(NodeId, Cells)],
    target: Option<NodeId>,
    tested: &[(usize, f64)],
) -> (Network, Vec<NodeId>) {
    // Whether a row of zeros is reached depends on all the tables above it.
    if !network.with_zero_rows().is_empty() {
        return (network.clone(), network.ids().collect());
    }
    let is_requisite = requisite_tables(network, given, target, tested);
    let members = network.with_parents(is_requisite.iter().positions(|&is_requisite| is_requisite));
    (network.part(&members, |node| is_requisite[node]), members)
}

/// For each node, whether its table bears on `target` in one of `tested`, or may make one of them impossible.
fn requisite_tables(
    network: &Network,
    given: &[(NodeId, Cells)],
    target: Option<NodeId>,
    tested: &[(usize, f64)],
) -> Vec<bool> {
    let mut columns = vec![None; network.nodes().len()];
    for (node, cells) in given.iter().filter(|(node, _)| Some(*node) != target) {
        columns[*node] = Some(cells);
    }
    let read = columns.iter().positions(Option::is_some).chain(target).collect_vec();
    let is_relevant = Findings::default().relevant(network, &read);
    let may_rule_out = |node| tested.iter().any(|&(row, _)| may_rule_out(network, &columns, node, row));
    let mut is_requisite = network
        .ids()
        .map(|node| is_relevant[node] && has_zeros(network, node) && may_rule_out(node))
        .collect_vec();

    let (mut met_in, mut waiting) = (vec![None; columns.len()], Vec::new());
    for &(row, _) in tested {
        waiting.extend(target);
        while let Some(node) = waiting.pop() {
            if met_in[node].replace(row) == Some(row) {
                continue;
            }
            for &table in network.children(node).iter().chain([&node]).filter(|&&table| is_relevant[table]) {
                is_requisite[table] = true;
                let family = network.node(table).parents.iter().copied().chain([table]);
                waiting
                    .extend(family.filter(|&member| member != node && cell(&columns, member, row).is_none()));
            }
        }
    }
    is_requisite
}

fn cell(columns: &[Option<&Cells>], node: NodeId, row: usize) -> Option<f64> {
    columns[node]?.get(row)
}

/// A wide gate is taken to have some.
fn has_zeros(network: &Network, node: NodeId) -> bool {
    let own = network.node(node);
    match own.normals() {
        Some(normals) => normals.iter().any(|normal| normal.variance == 0.0),
        None => own.is_wide() || own.table().contains(&0.0),
    }
}

/// A table with zeros may, unless the row shows its whole family and falls on another entry.
fn may_rule_out(network: &Network, columns: &[Option<&Cells>], node: NodeId, row: usize) -> bool {
    let own = network.node(node);
    let state = |member| cell(columns, member, row).map(|state| state as usize);
    if !own.has_table() || own.parents.iter().any(|&parent| state(parent).is_none()) {
        return true;
    }
    state(node).is_none_or(|seen| network.row_given(node, |parent| state(parent).unwrap_or(0))[seen] == 0.0)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::prelude::*;

    use super::*;
    use crate::io::table::GAP;
    use crate::model::Finding;
    use crate::testing::{assert_close, brute_posterior, random_network, seeded};

    #[test]
    fn the_part_predicts_and_rules_out_as_the_whole_does() {
        let (mut smaller, mut impossible) = (0, 0);
        for seed in 0..300 {
            let rng = &mut seeded(seed);
            let network = random_network(rng, 7, [0.0, 0.1][seed as usize % 2]);
            let (target, gaps) = (rng.random_range(0..7), [0.0, 0.2, 0.5][seed as usize % 3]);
            let column = |node| {
                let count = network.node(node).states.len();
                let codes = [(); 2]
                    .map(|()| if rng.random_bool(gaps) { GAP } else { rng.random_range(0..count as u8) });
                (node, Cells::States { count, codes: Arc::new(codes.into()) })
            };
            let given = network.ids().skip(seed as usize % 5 / 3).map(column).collect_vec();
            let (part, members) = requisite_part(&network, &given, Some(target), &[(0, 1.0), (1, 1.0)]);
            let place = |node| members.binary_search(&node).ok();
            smaller += usize::from(members.len() < 7);
            for row in 0..2 {
                let seen = |(node, cells): &(NodeId, Cells)| {
                    Some((*node, Finding::observed(cells.get(row)? as usize)))
                };
                let findings: Findings =
                    given.iter().filter_map(seen).filter(|&(node, _)| node != target).collect();
                let found = brute_posterior(&part, &findings.map_nodes(place), &[place(target).unwrap()]);
                let expected = brute_posterior(&network, &findings, &[target]);
                impossible += usize::from(expected.is_none());
                assert_close(&found.unwrap_or_default(), &expected.unwrap_or_default());
            }
        }
        assert!(smaller > 50 && impossible > 20, "{smaller} smaller, {impossible} impossible");
    }
}
