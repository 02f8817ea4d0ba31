//! Puts a query's factor graph to the search, and reads its answer back.

use itertools::Itertools;

use super::gate::CostGate;
use super::rounds::{ENTRY_BYTES, cheapest};
use super::table::{CostTable, IMPOSSIBLE, Scope};
use crate::infer::InferError;
use crate::infer::factor::{LogFactor, Scaled};
use crate::infer::junction_tree::{FactorGraph, InitialPotential, QueryKind, QueryResult};
use crate::model::NodeId;
use crate::progress::{BestSoFar, Cancelled, Progress};

/// Elimination is quicker than a search up to this many entries in its cliques, and this many more for each entry
/// of the factors.
const QUICK_ENTRIES: f64 = 1e6;
const QUICK_GROWTH: f64 = 1000.0;
/// Beside a larger cost, which only Gaussian readings have, rounding could hide the difference between two solutions.
const LARGEST_COST: f64 = 1e6;

/// Whether the query can be searched: it sums over nothing, and its factors leave room for the bound.
pub fn is_possible(graph: &FactorGraph, memory_limit: u64) -> bool {
    let mut weights = graph.factors.iter().flat_map(|factor| &factor.weights);
    matches!(graph.query, QueryKind::Map(_))
        && graph.network.ids().all(|node| graph.is_maximised(node) || !graph.is_variable(node))
        && weights.all(|weight| weight.ln().is_none_or(|log| log > -LARGEST_COST))
        && graph.entries() * ENTRY_BYTES <= memory_limit as f64 / 8.0
}

/// Whether elimination would be slow, to judge by one greedy order.
pub fn is_better(graph: &FactorGraph, progress: &Progress) -> Result<bool, Cancelled> {
    let (_, variables) = graph.stages(graph.network.ids());
    graph.moral_graph().exceeds(&variables, QUICK_ENTRIES + QUICK_GROWTH * graph.entries(), progress)
}

/// `None` if the findings are impossible. Until it ends, `progress` has the best solution so far. `gates` are further
/// factors, which have been taken out of the graph's potentials.
pub fn most_probable(
    graph: &FactorGraph,
    gates: &[NodeId],
    memory_limit: u64,
    progress: &Progress,
) -> Result<Option<QueryResult>, InferError> {
    let nodes = graph.query.nodes();
    let report = |places: &[usize], log_gap: f64| {
        if let Ok(QueryResult { log_total, states, .. }) = read(graph, gates, &nodes, places) {
            let states = nodes.iter().copied().zip(states).collect();
            *progress.best() = Some(BestSoFar { states, log_joint: log_total, log_gap });
        }
    };
    let mut tables = graph.potentials.iter().map(|&potential| costs(graph, potential)).collect_vec();
    let mut factored = Vec::new();
    for gate in gates.iter().map(|&node| CostGate::new(graph, node)) {
        match gate.tables() {
            Some(small) => tables.extend(small),
            None => factored.push(gate),
        }
    }
    let best = cheapest(graph.domains.sizes(), tables, factored, memory_limit, report, progress)?;
    best.map(|places| read(graph, gates, &nodes, &places)).transpose()
}

/// A potential over the pruned domains.
fn costs(graph: &FactorGraph, potential: InitialPotential) -> CostTable {
    let nodes = graph.scope_of(potential).collect_vec();
    let scope: Scope = nodes.iter().map(|&node| (node, graph.domains.sizes()[node])).collect();
    let cost = |row| weight(graph, potential, row).ln().map_or(IMPOSSIBLE, |log| -log);
    CostTable {
        scope: scope.into_iter().filter(|&(_, size)| size > 1).collect(),
        costs: graph.domains.rows(graph.network, &nodes).into_iter().map(cost).collect(),
    }
}

/// The answer in which each node has the state at its place in its domain. Its probability is multiplied out
/// afresh, free of the search's rounding.
fn read(
    graph: &FactorGraph,
    gates: &[NodeId],
    nodes: &[NodeId],
    places: &[usize],
) -> Result<QueryResult, InferError> {
    let state = |node: NodeId| graph.domains.of(node)[places[node]] as usize;
    let chosen = |&potential: &InitialPotential| {
        let longer = |row, node| row * graph.network.node(node).states.len() + state(node);
        weight(graph, potential, graph.scope_of(potential).fold(0, longer))
    };
    let of_gate = |&node: &NodeId| {
        let own = graph.network.node(node);
        let gate = own.gate().expect("it is a gate");
        gate.total_effect(own.parents.iter().copied().map(state), Scaled::new)[gate.level_of(state(node))]
    };
    let total = graph.potentials.iter().map(chosen).chain(gates.iter().map(of_gate)).product();
    let log_total = LogFactor::log_total(graph.factors, total).ok_or(InferError::OutOfRange)?;
    Ok(QueryResult { log_total, posteriors: Vec::new(), states: nodes.iter().copied().map(state).collect() })
}

fn weight(graph: &FactorGraph, potential: InitialPotential, row: usize) -> Scaled {
    match potential {
        InitialPotential::Cpt(node) => Scaled::new(graph.network.node(node).table()[row]),
        InitialPotential::Likelihood(node) => {
            Scaled::new(graph.findings.get(node).map_or(1.0, |finding| finding.weight(row)))
        }
        InitialPotential::Factor(index) => graph.factors[index].weights[row],
        InitialPotential::Probe(_) => Scaled::one(),
    }
}
