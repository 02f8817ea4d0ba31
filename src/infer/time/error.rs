//! Why a series cannot be followed.

use crate::infer::InferError;
use crate::model::NodeId;
use crate::progress::Cancelled;
use crate::text::names::quoted;
use crate::text::number::{bytes, counted, grouped};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TrackError {
    #[error(
        "the network does not repeat in time: no node has a parent from the step before, such as `Rain@-1`; use `query`"
    )]
    NoTime,
    #[error("the evidence is impossible at step {step}: {described} cannot happen{}", if *.step > 0 { " after the steps before" } else { "" })]
    Impossible { step: usize, conflict: Vec<NodeId>, described: String },
    /// `steps` is how far the unrolled network can be answered.
    #[error(
        "at step {step}, {} is not seen and switches the hidden Gaussian {}, so the exact belief is a mixture, which grows \
         without bound for as long as both go unseen; `track` carries no mixture, but `query` can still do {} or more, with --steps",
        quoted(.switch),
        quoted(.hidden),
        counted(*.steps, "step")
    )]
    Growth { step: usize, switch: String, hidden: String, steps: usize },
    #[error(
        "the series does not give the decision {} at step {step}; put the choices in a column, or find the best with \
         `decide --steps N`",
        quoted(.name)
    )]
    OpenDecision { step: usize, name: String },
    #[error("{} is a utility, which has no belief to follow; use `decide --steps N`", quoted(.0))]
    Utility(String),
    #[error("the likeliest path is for discrete networks, and {} is Gaussian; its smoothed means follow it best", quoted(.0))]
    NotDiscrete(String),
    #[error(
        "at step {step}, a Gaussian node's numbers are too large to compute with; check the readings and the slopes"
    )]
    OutOfRange { step: usize },
    /// The limit is in bytes.
    #[error(
        "looking back holds every step, and no more than {} fit in the limit of {} of memory; filtering has no such limit",
        grouped(*.most as u64),
        bytes(*.limit as f64)
    )]
    TooLong { most: usize, limit: u64 },
    #[error(transparent)]
    Infer(#[from] InferError),
}

impl From<Cancelled> for TrackError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Infer(cancelled.into())
    }
}

impl TrackError {
    /// The step whose row is at fault.
    pub fn step(&self) -> Option<usize> {
        match *self {
            Self::Impossible { step, .. }
            | Self::Growth { step, .. }
            | Self::OpenDecision { step, .. }
            | Self::OutOfRange { step } => Some(step),
            _ => None,
        }
    }
}
