//! Brings gates to the junction tree. A gate becomes a chain of helper nodes, each of which is the most severe level
//! that the leak and the causes so far bring about.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::order::sweep_order;
use crate::infer::InferError;
use crate::infer::factor::{LogFactor, LogWeight};
use crate::infer::junction_tree::{JunctionTree, QueryContext, QueryKind, QueryResult, searched_order};
use crate::model::edit::even;
use crate::model::gate::add_effect;
use crate::model::{Findings, Network, NewTable, NodeId, NoisyMax};

/// A link has the square of this many numbers for each state of its cause, so with more a small table is the cheaper.
const MOST_LEVELS: usize = 8;

/// A small gate is as well served by its table, unless a finding on it would tie its causes together.
pub(super) fn is_factored(network: &Network, findings: &Findings, node: NodeId) -> bool {
    let own = network.node(node);
    let ties = |gate: &NoisyMax| {
        findings.get(node).is_some() && gate.causes.len() > 1 && gate.levels() <= MOST_LEVELS
    };
    !findings.is_forced(node) && (own.is_wide() || own.gate().is_some_and(ties))
}

/// Whether the finding on `node` leaves `gate` only its level of no effect.
pub fn is_absent(gate: &NoisyMax, findings: &Findings, node: NodeId) -> bool {
    findings
        .get(node)
        .is_some_and(|finding| gate.severity[1..].iter().all(|&state| finding.weight(state) == 0.0))
}

/// A network in which some gates are chains. The helpers come after the nodes that it had.
pub struct Chained {
    pub network: Network,
    /// The helpers and the causes as a sweep eliminates them, and then the other nodes.
    pub sweep: Vec<NodeId>,
}

impl Chained {
    /// It serves only questions under `findings`. It also takes the other `tables`.
    pub fn new(network: &Network, findings: &Findings, gates: &[NodeId], mut tables: Vec<NewTable>) -> Self {
        let parents = |&gate: &NodeId| network.node(gate).parents.iter().copied();
        let open =
            gates.iter().map(|gate| parents(gate).filter(|&cause| !findings.is_settled(cause)).collect());
        let settled = gates.iter().flat_map(parents).filter(|&cause| findings.is_settled(cause)).unique();
        let causes = settled.chain(sweep_order(&open.collect_vec())).collect_vec();
        let turns: FxHashMap<NodeId, usize> = causes.iter().copied().zip(0..).collect();
        let (mut spent, mut helpers) = (vec![Vec::new(); causes.len()], network.nodes().len()..);
        for &node in gates {
            let (own, gate) = (network.node(node), network.node(node).gate().expect("it is a gate"));
            let seen = findings.state(node).map_or(0, |state| gate.level_of(state));
            let (mut parents, mut table, mut turn) = (Vec::new(), lumped(&gate.leak, seen), 0);
            for (at, &cause) in own.parents.iter().enumerate().sorted_by_key(|(_, cause)| turns[cause]) {
                let helper = helpers.next().expect("there are ids to spare");
                tables.push(NewTable { node: helper, states: gate.levels(), parents, table });
                (parents, table, turn) = (vec![helper, cause], link(gate, at, seen), turns[&cause]);
                spent[turn].push(helper);
            }
            tables.push(NewTable { node, states: gate.levels(), parents, table: gate.by_state(&table) });
            spent[turn].extend((!turns.contains_key(&node)).then_some(node));
        }
        let swept = spent.into_iter().zip(causes).flat_map(|(spent, cause)| spent.into_iter().chain([cause]));
        let sweep = swept.chain(network.parents_first().iter().copied()).unique().collect();
        Self { network: network.with_tables(tables), sweep }
    }
}

/// `effect` with every level below the one that is `seen` counted as level 0. The finding cannot tell them apart, and
/// rules out those above, so each helper is left with two states.
fn lumped(effect: &[f64], seen: usize) -> Vec<f64> {
    let mut effect = effect.to_vec();
    for level in 1..seen {
        effect[0] += std::mem::take(&mut effect[level]);
    }
    effect
}

/// The table of a helper, given the helper before and the parent at `cause`.
fn link(gate: &NoisyMax, cause: usize, seen: usize) -> Vec<f64> {
    let row = |(before, effect): (usize, &[f64])| {
        let mut row = (0..gate.levels()).map(|level| f64::from(level == before)).collect_vec();
        add_effect(&mut row, &lumped(effect, seen));
        row
    };
    (0..gate.levels()).cartesian_product(gate.effects_of(cause)).flat_map(row).collect()
}

pub(super) fn solve(
    tree: &mut JunctionTree,
    context: QueryContext,
    query: QueryKind,
) -> Result<Option<QueryResult>, InferError> {
    let QueryContext { network, findings, progress, .. } = context;
    let is_relevant = context.relevant(&query.nodes());
    // Helpers are summed out before any maximum is taken, which is no less work than a table.
    let is_map = matches!(query, QueryKind::Map(_));
    let (mut gates, mut roots, mut of_absent) =
        (Vec::new(), Vec::new(), vec![Vec::new(); network.nodes().len()]);
    for (node, own) in network.nodes().iter().enumerate() {
        let Some(gate) = own.gate() else { continue };
        let root = |table| NewTable { node, states: gate.levels(), parents: Vec::new(), table };
        if !is_relevant[node] || findings.is_forced(node) {
            roots.push(root(even(gate.levels())));
        } else if is_absent(gate, findings, node) {
            roots.push(root(gate.by_state(&gate.leak)));
            for (at, &cause) in own.parents.iter().enumerate() {
                of_absent[cause].resize(gate.effects_of(at).len(), LogWeight::default());
                for (weight, effect) in of_absent[cause].iter_mut().zip(gate.effects_of(at)) {
                    weight.log += effect[0].ln();
                }
            }
        } else if own.is_too_wide() || !is_map && is_factored(network, findings, node) {
            gates.push(node);
        }
    }
    let weighed = of_absent.iter().enumerate().filter(|(_, logs)| !logs.is_empty());
    let mut factors = context.factors.to_vec();
    factors.extend(weighed.map(|(cause, logs)| LogFactor::new(vec![cause], logs)));

    let chained = Chained::new(network, findings, &gates, roots);
    let context = QueryContext { network: &chained.network, factors: &factors, ..context };
    let is_relevant = context.relevant(&query.nodes());
    let sweep = chained.sweep.iter().copied().filter(|&node| is_relevant[node]).collect_vec();
    let mut sizes = chained.network.nodes().iter().map(|node| node.states.len()).collect_vec();
    for node in findings.nodes().filter(|&node| findings.is_settled(node)) {
        sizes[node] = 1;
        let helper_before = |&node: &NodeId| chained.network.node(node).parents.first().copied();
        let chain = std::iter::successors(Some(node), helper_before).skip(1);
        chain.take_while(|&helper| helper >= network.nodes().len()).for_each(|helper| sizes[helper] = 2);
    }
    let families =
        sweep.iter().map(|&node| [findings.acting_parents(&chained.network, node), &[node]].concat());
    let scopes = families.chain(factors.iter().map(|factor| factor.nodes.clone()));
    tree.solve_once(context, query, searched_order(&sizes, scopes, &sweep, progress)?)
}
