//! The answer with each finding withdrawn in turn.

use itertools::Itertools;

use super::{Target, possible, posterior, supposing};
use crate::infer::{Engine, InferError};
use crate::network::independence::{connected, is_known};
use crate::network::{Findings, Network, NodeId};
use crate::progress::Progress;

/// A likelihood below this share of its largest is too small to divide by.
const SMALLEST_DIVISOR: f64 = 1e-100;

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawal {
    /// The node whose finding is withdrawn.
    pub node: NodeId,
    /// `None` if the other findings are impossible without it, as they can be without an intervention.
    pub posterior: Option<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawals {
    pub target: Target,
    /// The posterior of the target's node under all the findings.
    pub now: Vec<f64>,
    /// One for each finding, the one that moves the target most first.
    pub without: Vec<Withdrawal>,
}

pub fn withdraw_each(
    engine: &mut Engine,
    findings: &Findings,
    target: Target,
    progress: &Progress,
) -> Result<Withdrawals, InferError> {
    let (network, query) = (engine.network().clone(), target.node);
    let now = posterior(engine, findings, query, progress)?;
    let (connected, settled) = (connected(&network, findings, &[query]), is_known(&network, findings, query));
    // Withdrawing an intervention restores edges, so the present graph cannot rule out that it matters.
    let matters = |&node: &NodeId| node == query || findings.is_forced(node) || connected[node] && !settled;
    let (mut pending, idle): (Vec<_>, Vec<_>) = findings.nodes().partition(matters);
    let mut without =
        idle.into_iter().map(|node| Withdrawal { node, posterior: Some(now.clone()) }).collect_vec();

    let leaves = divisible_leaves(&network, findings, query, &pending);
    if leaves.len() > now.len() {
        pending.retain(|node| leaves.binary_search_by_key(node, |leaf| leaf.node).is_err());
        without.extend(divide_out(engine, findings, query, &now, &leaves, progress)?);
    }
    for (round, &node) in pending.iter().enumerate() {
        progress.round(round, pending.len());
        let mut others = findings.clone();
        others.clear(node);
        let posterior = match posterior(engine, &others, query, progress) {
            Err(InferError::Impossible { .. }) => None,
            result => Some(result?),
        };
        without.push(Withdrawal { node, posterior });
    }
    let shift = |withdrawal: &Withdrawal| {
        withdrawal.posterior.as_ref().map_or(1.0, |p| (p[target.state] - now[target.state]).abs())
    };
    without.sort_by(|a, b| shift(b).total_cmp(&shift(a)).then(a.node.cmp(&b.node)));
    Ok(Withdrawals { target, now, without })
}

/// A finding that bears on the question only through a likelihood for each row of its node's table.
struct Leaf {
    node: NodeId,
    likelihoods: Vec<f64>,
}

fn divisible_leaves(network: &Network, findings: &Findings, query: NodeId, nodes: &[NodeId]) -> Vec<Leaf> {
    let relevant = findings.relevant(network, &[query]);
    let leaf = |&node: &NodeId| {
        if node == query || findings.is_forced(node) || network.children(node).iter().any(|&c| relevant[c]) {
            return None;
        }
        let weights = findings.get(node)?.likelihood(network.node(node).states.len());
        let weighed = |row: &[f64]| row.iter().zip(&weights).map(|(p, weight)| p * weight).sum::<f64>();
        let raw = network.node(node).table().chunks(weights.len()).map(weighed).collect_vec();
        let largest = raw.iter().copied().fold(0.0, f64::max);
        let likelihoods = raw.iter().map(|likelihood| likelihood / largest).collect_vec();
        likelihoods.iter().all(|&share| share > SMALLEST_DIVISOR).then_some(Leaf { node, likelihoods })
    };
    nodes.iter().filter_map(leaf).collect()
}

/// Withdraws any number of leaves in one propagation for each state q of the query, since
/// P(q, others) = P(q, findings) × E[1 / likelihood | q, findings].
fn divide_out(
    engine: &mut Engine,
    findings: &Findings,
    query: NodeId,
    now: &[f64],
    leaves: &[Leaf],
    progress: &Progress,
) -> Result<Vec<Withdrawal>, InferError> {
    let nodes = leaves.iter().map(|leaf| leaf.node).collect_vec();
    let mut weights = vec![vec![0.0; now.len()]; leaves.len()];
    for (state, p) in possible(now) {
        progress.round(state, now.len());
        let families = engine.families(&supposing(findings, [(query, state)]), &nodes, progress)?.tables;
        for ((leaf, family), weights) in leaves.iter().zip(families).zip(&mut weights) {
            let rows =
                family.chunks(family.len() / leaf.likelihoods.len()).map(|row| row.iter().sum::<f64>());
            weights[state] = p * rows.zip(&leaf.likelihoods).map(|(row, by)| row / by).sum::<f64>();
        }
    }
    let normalised = |(node, weights): (NodeId, Vec<f64>)| {
        let total: f64 = weights.iter().sum();
        Withdrawal { node, posterior: Some(weights.iter().map(|weight| weight / total).collect()) }
    };
    Ok(nodes.into_iter().zip(weights).map(normalised).collect())
}
