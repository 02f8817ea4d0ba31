//! Inference that keeps noisy-OR and noisy-MAX gates factored.
//!
//! A gate that is seen to have no effect is one factor for each cause. One with no finding at or below it is left out
//! until it is asked about. Each of the others carries how far its causes so far have got, so a sweep over the causes
//! holds 2 to the number of gates that are seen to be present. Only sums of products are taken.
//!
//! `chains` brings any question to the junction tree. `two_layers` is several times as fast for the usual diagnostic
//! network, whose causes are independent and whose gates are leaves, and `conditioning` extends it to causes that share a
//! few parents. A chain cannot be maximised over, so an MPE goes to [`super::search`].

mod chains;
mod conditioning;
mod frontier;
mod order;
#[cfg(test)]
mod tests;
mod two_layers;

use itertools::Itertools;

pub use self::chains::{Chained, is_absent};
use self::conditioning::Settings;
use self::two_layers::TwoLayers;
use super::domains::Domains;
use super::junction_tree::{
    FactorGraph, InitialPotential, JunctionTree, QueryContext, QueryKind, QueryResult, solve_apart, split,
};
use super::{InferError, search};
use crate::model::{Findings, Network, NodeId};

/// Each barren gate that is asked about doubles the sweep, so more than this many are asked about one at a time.
const MOST_BARREN: usize = 3;
/// Wide gates with more entries than this in all, over the causes in doubt, are searched without their tables.
const MOST_SPELLED: f64 = 1e6;

/// Whether a question under `findings` keeps some gate factored.
fn are_factored(network: &Network, findings: &Findings) -> bool {
    network.has_wide_gates() || findings.nodes().any(|node| chains::is_factored(network, findings, node))
}

/// As [`JunctionTree::solve`], for a network that may have gates.
pub fn solve(
    tree: &mut JunctionTree,
    context: QueryContext,
    query: QueryKind,
) -> Result<Option<QueryResult>, InferError> {
    let QueryContext { network, findings, progress, .. } = context;
    if !are_factored(network, findings) {
        return tree.solve(context, query);
    }
    let nodes = match query {
        QueryKind::Marginals(nodes) => nodes,
        QueryKind::Joints(groups) if groups.iter().all(|group| group.len() == 1) => &groups.concat(),
        QueryKind::Joints(_) => return chains::solve(tree, context, query),
        QueryKind::Map(_) => return maximise(tree, context, query),
    };
    if let Some(layers) = TwoLayers::new(context, nodes, tree.memory_limit()) {
        return Ok(layers.solve(nodes, progress)?);
    }
    let subqueries = subqueries(context, nodes);
    if subqueries.len() > 1
        && let Some(settings) = Settings::new(context, nodes, tree.memory_limit())
    {
        return Ok(settings.solve(context, nodes, tree.memory_limit())?);
    }
    let mut done = 0..;
    solve_apart(network, nodes, &subqueries, |nodes| {
        if subqueries.len() > 1 {
            progress.round(done.next().unwrap_or_default(), subqueries.len());
        }
        chains::solve(tree, context, QueryKind::Marginals(nodes))
    })
}

/// By a search that keeps the wide gates factored, unless their tables are small or some node is to be summed out.
fn maximise(
    tree: &mut JunctionTree,
    context: QueryContext,
    query: QueryKind,
) -> Result<Option<QueryResult>, InferError> {
    let QueryContext { network, findings, progress, .. } = context;
    let Ok(mut graph) = FactorGraph::new(context, query, &Domains::full(network)) else { return Ok(None) };
    let absent = |node: NodeId| network.node(node).gate().is_some_and(|gate| is_absent(gate, findings, node));
    let gates = graph.take_cpts(|node| network.node(node).is_wide() || absent(node));
    let in_doubt = gates.iter().copied().filter(|&node| !absent(node));
    let entries: f64 = in_doubt.clone().map(|node| graph.entries_of(InitialPotential::Cpt(node))).sum();
    let needs_search =
        entries > MOST_SPELLED || in_doubt.clone().any(|node| network.node(node).is_too_wide());
    if needs_search && search::is_possible(&graph, tree.memory_limit()) {
        progress.begin(0);
        return search::most_probable(&graph, &gates, tree.memory_limit(), progress);
    }
    chains::solve(tree, context, query)
}

/// Those of `asked` that need no barren wide gate together, and then the others in small groups.
fn subqueries(context: QueryContext, asked: &[NodeId]) -> Vec<Vec<NodeId>> {
    let QueryContext { network, findings, .. } = context;
    let (is_relevant, is_ancestor) = (context.relevant(asked), context.relevant(&[]));
    let is_barren_gate =
        |node: NodeId| network.node(node).is_wide() && is_relevant[node] && !is_ancestor[node];
    if network.ids().filter(|&node| is_barren_gate(node)).count() <= MOST_BARREN {
        return vec![asked.to_vec()];
    }
    let mut needs_one = vec![false; network.nodes().len()];
    for &node in network.parents_first() {
        needs_one[node] = is_barren_gate(node)
            || findings.acting_parents(network, node).iter().any(|&parent| needs_one[parent]);
    }
    let (apart, together): (Vec<_>, Vec<_>) = asked.iter().partition(|&&node| needs_one[node]);
    [together].into_iter().chain(split(context, &apart)).collect_vec()
}
