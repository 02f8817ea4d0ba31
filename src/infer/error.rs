//! Why exact inference gives no answer.

use crate::model::{NodeId, TooWide, ZeroRow};
use crate::progress::Cancelled;
use crate::text::names::quoted;
use crate::text::number::{bytes, from_log, grouped};

/// The most rows in a joint posterior.
pub const MAX_JOINT_ENTRIES: usize = 1 << 22;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InferError {
    /// `conflict` is a minimal set of findings that cannot hold together, and `described` spells them out.
    #[error("the evidence is impossible: {described} cannot happen")]
    Impossible { conflict: Vec<NodeId>, described: String },
    /// In bytes.
    #[error("an exact answer would need {} of memory, and the limit is {}", amount(*.needed), bytes(*.limit as f64))]
    Memory { needed: f64, limit: u64 },
    #[error("the joint would have {} rows, and the limit is {}", from_log(*.log_entries, 3), grouped(MAX_JOINT_ENTRIES as u64))]
    JointTooLarge { log_entries: f64 },
    #[error(
        "the numbers are too extreme to compute with; check the readings and the slopes, or use other units"
    )]
    OutOfRange,
    #[error(transparent)]
    ZeroRow(#[from] ZeroRowError),
    #[error(transparent)]
    TooWide(#[from] TooWide),
    #[error(transparent)]
    Decision(#[from] DecisionError),
    #[error("{0}; the explorer's graph and `query` still give the answer")]
    Working(WorkingError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// With `#[from]` it would also be the source, and a chain of causes would say it twice.
impl From<WorkingError> for InferError {
    fn from(error: WorkingError) -> Self {
        Self::Working(error)
    }
}

/// Compiling stops at an intractable clique, so beyond that the amount is not known.
fn amount(needed: f64) -> String {
    const MOST_STATED: f64 = 1000.0 * (1u64 << 50) as f64;
    if needed > MOST_STATED { format!("more than {}", bytes(MOST_STATED)) } else { bytes(needed) }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ZeroRowError {
    #[error("{0}, and the answer depends on it; give the row its probabilities")]
    Reached(ZeroRow),
    #[error(
        "{0}, and there is too little memory to show that it cannot be reached; give the row its probabilities"
    )]
    Undecided(ZeroRow),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecisionError {
    #[error("{} cannot be known until {} is decided; choose an option there first", quoted(.node), quoted(.decision))]
    Waits { node: String, decision: String },
    #[error("{} is a decision, which takes no likelihood; choose an option, or rule some out", quoted(.0))]
    Likelihood(String),
    #[error("{} is a utility, which has an expected value and no states; `query` and `decide` give that", quoted(.0))]
    Utility(String),
    #[error("the payoffs are too large to add up, from {} on; give them in a larger unit", quoted(.0))]
    Overflow(String),
}

/// Why an answer cannot be shown step by step.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WorkingError {
    #[error("{} Gaussian nodes bear on the question, and at most {limit} can be stepped through", grouped(*.count as u64))]
    Nodes { count: usize, limit: usize },
    #[error(
        "the switches that bear on the question have more than {limit} settings, too many to step through"
    )]
    Settings { limit: usize },
    #[error("the numbers differ so much in size that rounding would spoil the steps")]
    Rounding,
    #[error("at most {} samples of this network can be stepped through", grouped(*.limit as u64))]
    Samples { limit: usize },
    #[error("Gibbs cannot start there: {0}")]
    Start(String),
}
