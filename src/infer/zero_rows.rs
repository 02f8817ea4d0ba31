//! Refuses a question whose answer depends on a row of zeros.
//!
//! A uniform row stands in for each, so every CPT sums to 1 and barren nodes can still be pruned. It also
//! allows whatever any true row could. So if the row's parent states have probability 0 even then, every way
//! of filling it gives the same answer.

use itertools::Itertools;

use super::error::{InferError, ZeroRowError};
use super::gates;
use super::junction_tree::{JunctionTree, QueryContext, QueryKind};
use crate::model::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// For work that does not go through an `Engine`: whether `nodes` can be asked about under `findings`.
pub fn check_zero_rows(
    network: &Network,
    findings: &Findings,
    nodes: &[NodeId],
    memory_limit: u64,
    progress: &Progress,
) -> Result<Result<(), ZeroRowError>, Cancelled> {
    if !network.is_discrete() && !network.with_zero_rows().is_empty() {
        // The discrete network has lost the edges by which Gaussian nodes reach their switches.
        let nodes =
            findings.relevant(network, nodes).into_iter().positions(|is_relevant| is_relevant).collect_vec();
        return check_zero_rows(&network.to_discrete(), findings, &nodes, memory_limit, progress);
    }
    check(
        &mut JunctionTree::new(memory_limit),
        QueryContext { network, findings, factors: &[], progress },
        nodes,
    )
}

/// Impossible findings reach no row.
pub(super) fn check(
    junction_tree: &mut JunctionTree,
    context: QueryContext,
    asked: &[NodeId],
) -> Result<Result<(), ZeroRowError>, Cancelled> {
    let QueryContext { network, findings, .. } = context;
    if network.with_zero_rows().is_empty() {
        return Ok(Ok(()));
    }
    let relevant = context.relevant(asked);
    let is_suspect = |node: &NodeId| {
        relevant[*node] && !findings.is_forced(*node) && network.with_zero_rows().binary_search(node).is_ok()
    };
    // Parents come first, since a lower row may be reached only through the stand-in for a higher one.
    let suspects = network.parents_first().iter().copied().filter(is_suspect).collect_vec();
    let mut batches = Vec::from_iter((!suspects.is_empty()).then_some(&suspects[..]));
    while let Some(batch) = batches.pop() {
        let parents = batch.iter().map(|&node| network.node(node).parents.clone()).collect_vec();
        let posteriors = match gates::solve(junction_tree, context, QueryKind::Joints(&parents)) {
            Ok(Some(answer)) => answer.posteriors,
            Ok(None) => break,
            Err(InferError::Cancelled(cancelled)) => return Err(cancelled),
            // Fewer nodes have fewer ancestors, and may fit.
            Err(_) if batch.len() > 1 => {
                batches.extend(batch.chunks(batch.len().div_ceil(2)).rev());
                continue;
            }
            Err(_) => {
                let row = network.node(batch[0]).zero_rows().next().expect("a suspect has a row of zeros");
                return Ok(Err(ZeroRowError::Undecided(network.zero_row(batch[0], row))));
            }
        };
        let mut start = 0;
        for &node in batch {
            if let Some(row) = network.node(node).zero_rows().find(|row| posteriors[start + row] > 0.0) {
                return Ok(Err(ZeroRowError::Reached(network.zero_row(node, row))));
            }
            start += network.rows(node).count();
        }
    }
    Ok(Ok(()))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::prelude::*;

    use super::*;
    use crate::infer::Engine;
    use crate::testing::{assert_close, brute_joint, random_findings, random_network, seeded};

    #[test]
    fn an_answer_is_given_only_if_the_missing_row_could_not_change_it() {
        let (mut answered, mut refused) = (0, 0);
        for seed in 0..400 {
            let rng = &mut seeded(seed);
            let whole = random_network(rng, 6, 0.4);
            let Some(node) = whole.ids().filter(|&node| whole.rows(node).count() > 1).choose(rng) else {
                continue;
            };
            let (row, states) =
                (rng.random_range(0..whole.rows(node).count()), whole.node(node).states.len());
            let (mut model, mut table) = (whole.to_model(), whole.node(node).table().to_vec());
            table[row * states..][..states].fill(0.0);
            model.nodes[whole.key(node)].kind = table.into();
            let holed = Arc::new(model.compile().unwrap());
            let (findings, asked) = (random_findings(rng, &whole), [rng.random_range(0..6)]);
            match Engine::new(holed.clone(), 1 << 30).joint(&findings, &asked, &Progress::default()) {
                Ok(joints) => {
                    let joint = joints.tables[0].iter().map(|p| p * joints.log_evidence.exp()).collect_vec();
                    assert_close(&joint, &brute_joint(&whole, &findings, &asked));
                    answered += 1;
                }
                Err(InferError::ZeroRow(error)) => {
                    assert_eq!(error, ZeroRowError::Reached(holed.zero_row(node, row)));
                    assert!(brute_joint(&holed, &findings, &whole.node(node).parents)[row] > 0.0);
                    refused += 1;
                }
                Err(_) => assert_eq!(brute_joint(&whole, &findings, &[]), [0.0]),
            }
        }
        assert!(answered > 50 && refused > 20, "{answered} answered, {refused} refused");
    }
}
