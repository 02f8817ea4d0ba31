//! Why there is no score.

use crate::infer::CaseError;
use crate::learn::{LearnError, StructureError};
use crate::model::NetworkError;
use crate::progress::Cancelled;
use crate::text::names::quoted;

#[derive(Debug, thiserror::Error)]
pub enum ScoreError {
    #[error("{} is a decision or a utility; only a chance node is predicted", quoted(.0))]
    NotChance(String),
    #[error(
        "the steps of a series depend on one another, so none is a case to predict; `track` predicts them"
    )]
    InTime,
    #[error("no case gives {} to check the prediction against", quoted(.0))]
    NoAnswers(String),
    #[error("no case that gives {} also says what was chosen at each decision", quoted(.0))]
    NoDecisions(String),
    #[error("only one case gives {}, so none can be held out", quoted(.0))]
    OneCase(String),
    #[error("without fold {0}, {1}")]
    InFold(usize, String),
    #[error("line {0} has no answer: {1}")]
    Row(usize, CaseError),
    #[error(transparent)]
    Unsound(#[from] NetworkError),
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Structure(#[from] StructureError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
