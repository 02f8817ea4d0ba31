//! What to try when a question does not fit in memory. More memory always helps, and any other way round is the
//! command's to name, since it has to answer the same question.

use crate::infer::time::TrackError;
use crate::infer::{CaseError, InferError};
use crate::learn::LearnError;
use crate::learn::score::ScoreError;

/// Sampling would need the plan too, so this takes the place of a command's own way round.
pub const FIX_DECISIONS: &str =
    "The best plan has a row for all that a decision remembers and can use. Fix some decisions with -e";

/// A refusal for memory gets its advice, once. Any other error is left as it is.
pub fn with_advice(error: impl Into<anyhow::Error>, way_round: Option<&str>) -> anyhow::Error {
    let error = error.into();
    match (cause(&error), way_round) {
        (Some(InferError::Memory { .. }), Some(way_round)) => {
            anyhow::anyhow!("{error:#}. {way_round}, or raise memory_limit_mib in the config")
        }
        (Some(InferError::Memory { .. }), None) => {
            anyhow::anyhow!("{error:#}. Raise memory_limit_mib in the config")
        }
        _ => error,
    }
}

fn cause(error: &anyhow::Error) -> Option<&InferError> {
    if let Some(TrackError::Infer(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    if let Some(LearnError::Inference(cause)) = error.downcast_ref() {
        return Some(cause);
    }
    match error.downcast_ref() {
        Some(
            ScoreError::Row(_, CaseError::Infer(cause)) | ScoreError::Learn(LearnError::Inference(cause)),
        ) => Some(cause),
        _ => error.downcast_ref(),
    }
}
