//! Why no tables are learned.

use crate::infer::InferError;
use crate::infer::time::TrackError;
use crate::model::NetworkError;
use crate::progress::Cancelled;
use crate::text::names::quoted;
use crate::text::number::grouped;

/// The most cells in all the distinct gaps and their surroundings: 512 MiB of them.
pub const MAX_GAP_CELLS: usize = 1 << 26;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LearnError {
    #[error("the table has no case with anything in it")]
    NoCases,
    #[error(
        "the distinct gaps in the cases, with the cells around them, pass the limit of {} cells",
        grouped(MAX_GAP_CELLS as u64)
    )]
    TooManyGaps,
    #[error("what is kept of {0} gives some cases no probability; correct the cases, or learn that too")]
    RuledOut(String),
    #[error("the numbers of {0} are too large or too small to compute with; use another unit")]
    OutOfRange(String),
    #[error("a table that is to be kept is not sound: {0}")]
    Unsound(#[from] NetworkError),
    #[error("the gaps cannot be filled: {0}")]
    Inference(#[from] InferError),
    #[error("the gaps cannot be filled: {0}")]
    Tracking(#[from] TrackError),
    #[error(
        "{} switches the hidden Gaussian {}, so the gaps can be filled only if every step gives one of the two",
        quoted(.switch),
        quoted(.hidden)
    )]
    Growth { switch: String, hidden: String },
    #[error("a series with gaps must give the decision {} at every step, and step {step} lacks it", quoted(.name))]
    OpenDecision { name: String, step: usize },
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
