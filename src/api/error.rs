//! The library's one error, and how each internal error becomes it.

use crate::infer::sampling::SamplingError;
use crate::infer::time::TrackError;
use crate::infer::{DecisionError, InferError, ZeroRowError};
use crate::io::FileError;
use crate::model::{FindingError, Network, NetworkError, Problem};

/// Why a call failed. Each `message` is a full account for a person, and is what `Display` prints.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's comment describes its fields")]
pub enum Error {
    /// `file` cannot be read, parsed, learned from or written. `line` counts from 1. A table that does not
    /// parse is reported here, with its node in the message.
    File { file: String, line: Option<usize>, message: String },
    /// `node` is unsound, or a question reaches a row of zeros in it. `row` of its table counts from 0.
    Node { node: String, row: Option<usize>, message: String },
    /// The edges form a `cycle`, spelled as `A -> B -> A`.
    Cycle { cycle: String, message: String },
    /// No single node has `name` as its name or title.
    UnknownNode { name: String, message: String },
    /// `node` has no `state`.
    UnknownState { node: String, state: String, message: String },
    /// The findings on `node` contradict each other, or its likelihood is malformed.
    Finding { node: String, message: String },
    /// The evidence has probability 0. The findings on `conflict` are enough for that; a sampler leaves it empty.
    Impossible { conflict: Vec<String>, message: String },
    /// An exact answer would take more than the memory `limit`, in bytes.
    Memory { limit: u64, message: String },
    /// The samples give no estimate whose standard errors could be trusted.
    Sampling { message: String },
    /// An argument is out of range, or the request is otherwise one that cannot be met.
    Invalid { message: String },
}

impl Error {
    pub(super) fn invalid(message: impl ToString) -> Self {
        Self::Invalid { message: message.to_string() }
    }

    pub(super) fn of_file(error: FileError) -> Self {
        let message = error.to_string();
        let at_node = error.fault.unsound.and_then(|unsound| Self::at_node(&unsound, message.clone()));
        at_node.unwrap_or(Self::File { file: error.file, line: error.fault.line, message })
    }

    pub(super) fn of_model(error: NetworkError) -> Self {
        Self::at_node(&error, error.to_string()).unwrap_or_else(|| Self::invalid(error))
    }

    /// `None` if no node is to blame.
    fn at_node(error: &NetworkError, message: String) -> Option<Self> {
        let NetworkError::Node { name, problem, .. } = error else { return None };
        Some(match problem {
            Problem::Cycle(cycle) => Self::Cycle { cycle: cycle.clone(), message },
            Problem::Row { row, .. } => Self::Node { node: name.clone(), row: Some(*row), message },
            _ => Self::Node { node: name.clone(), row: None, message },
        })
    }

    pub(super) fn of_finding(error: impl Into<FindingError>) -> Self {
        let error = error.into();
        let message = error.to_string();
        match error {
            FindingError::UnknownNode(unknown) => Self::UnknownNode { name: unknown.typed, message },
            FindingError::UnknownState { node, typed, .. }
            | FindingError::OutOfBounds { node, typed, .. } => {
                Self::UnknownState { node, state: typed, message }
            }
            FindingError::Contradiction(node)
            | FindingError::NeedsNumber(node)
            | FindingError::NeedsState(node)
            | FindingError::OnUtility(node)
            | FindingError::LikelihoodLength { node, .. }
            | FindingError::LikelihoodValue(node)
            | FindingError::LikelihoodRange(node) => Self::Finding { node, message },
        }
    }

    pub(super) fn of_inference(network: &Network, error: InferError) -> Self {
        let (message, name) = (error.to_string(), |node| network.node(node).name.clone());
        match error {
            InferError::Impossible { conflict, .. } => {
                Self::Impossible { conflict: conflict.into_iter().map(name).collect(), message }
            }
            InferError::Memory { limit, .. } => Self::Memory { limit, message },
            InferError::ZeroRow(ZeroRowError::Reached(zeros) | ZeroRowError::Undecided(zeros)) => {
                Self::Node { node: name(zeros.node), row: Some(zeros.row), message }
            }
            InferError::Decision(DecisionError::Waits { node, .. } | DecisionError::Likelihood(node)) => {
                Self::Finding { node, message }
            }
            InferError::Decision(DecisionError::Overflow(node)) => Self::Node { node, row: None, message },
            InferError::Decision(DecisionError::Utility(_))
            | InferError::JointTooLarge { .. }
            | InferError::OutOfRange
            | InferError::TooWide(_)
            | InferError::Working(_)
            | InferError::Cancelled(_) => Self::Invalid { message },
        }
    }

    pub(super) fn of_tracking(network: &Network, error: TrackError) -> Self {
        let message = error.to_string();
        match error {
            TrackError::Infer(error) => Self::of_inference(network, error),
            TrackError::TooLong { limit, .. } => Self::Memory { limit, message },
            TrackError::Impossible { conflict, .. } => {
                let slice = network.slice();
                Self::Impossible {
                    conflict: conflict.into_iter().map(|node| slice[node].name.clone()).collect(),
                    message,
                }
            }
            _ => Self::Invalid { message },
        }
    }

    pub(super) fn of_sampling(network: &Network, error: SamplingError) -> Self {
        match error {
            SamplingError::ZeroRow(error) => Self::of_inference(network, error.into()),
            SamplingError::Exact(error) => Self::of_inference(network, error),
            SamplingError::Impossible => {
                Self::Impossible { conflict: Vec::new(), message: error.to_string() }
            }
            _ => Self::Sampling { message: error.to_string() },
        }
    }
}
