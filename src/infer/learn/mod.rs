//! A network's tables learned from cases, under a Dirichlet prior.
//!
//! A family that a case shows whole is simply counted. What the case leaves unseen falls into gaps, which are
//! independent of one another and recur from case to case. EM fills each distinct gap once in a round.

mod counter;
mod em;
mod expect;
mod structure;

use std::sync::Arc;

pub use counter::{Counter, MAX_GAP_CELLS, Seen};
pub use em::MAX_EM_ROUNDS;
pub use structure::Structure;

use super::InferError;
use crate::network::{Draft, NodeId, Table};
use crate::progress::{Cancelled, Progress};
use crate::text::number::grouped;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LearnError {
    #[error("the table has no case with anything in it")]
    NoCases,
    #[error(
        "the distinct gaps in the cases, with the cells around them, pass the limit of {} cells",
        grouped(MAX_GAP_CELLS as u64)
    )]
    TooManyGaps,
    #[error("the gaps cannot be filled: {0}")]
    Inference(#[from] InferError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

#[derive(Clone, Debug)]
pub struct Learned {
    /// For each node, its new table.
    pub tables: Vec<Arc<Vec<f64>>>,
    /// For each node, the cases in each cell of its table. A case with a gap is shared among several.
    pub counts: Vec<Vec<f64>>,
    /// The count that was added to every cell.
    pub prior: f64,
    pub seen: Seen,
    /// The rounds of EM, which are none if no gap needed filling.
    pub rounds: usize,
    pub converged: bool,
    /// ln P(cases) under the new tables.
    pub log_likelihood: f64,
}

/// Learns from the cases in `counter`, with `prior` added to every cell. `memory_limit` is in bytes.
pub fn learn(
    counter: Counter,
    prior: f64,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Learned, LearnError> {
    let (structure, evidence, seen) = counter.finish();
    if seen.cases == 0 {
        return Err(LearnError::NoCases);
    }
    let mut expectation = expect::Expectation::new(structure, evidence, memory_limit);
    let start = structure.start(expectation.whole_counts(), &seen.by_node);
    let outcome = em::run(structure, &mut expectation, start, prior, progress)?;
    Ok(Learned {
        tables: structure.split(&outcome.tables).map(Arc::new).collect(),
        counts: structure.split(&outcome.counts).collect(),
        prior,
        seen,
        rounds: outcome.rounds,
        converged: outcome.converged,
        log_likelihood: outcome.log_likelihood,
    })
}

impl Learned {
    /// Gives the tables to `draft`, which has the structure that they were learned for.
    pub fn apply(&self, draft: &mut Draft) {
        for (node, table) in draft.nodes.iter_mut().zip(&self.tables) {
            node.table = Table::Full(table.clone());
        }
    }

    /// The rows of a node's table that no case reached. `states` is how many the node has.
    pub fn unreached(&self, node: NodeId, states: usize) -> impl Iterator<Item = usize> + '_ {
        // EM takes the count of a row that the cases rule out toward 0 without ever arriving.
        const NEGLIGIBLE: f64 = 1e-6;
        let totals = self.counts[node].chunks(states).map(|row| row.iter().sum::<f64>());
        totals.enumerate().filter_map(|(row, total)| (total < NEGLIGIBLE).then_some(row))
    }
}

#[cfg(test)]
mod tests;
