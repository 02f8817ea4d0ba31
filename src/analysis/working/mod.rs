//! The working of an answer, in words, formulas and tables.

mod arithmetic;
mod derivation;
mod elimination;
mod enumeration;
mod gaussian;
mod notation;
mod questions;
mod samples;
mod sheet;
mod statement;
mod story;
mod time;

pub use arithmetic::formula;
pub use derivation::{Aim, Derivation, Technique, is_sum};
pub use elimination::USUAL_CELLS;
pub use enumeration::USUAL_TERMS;
pub use notation::{Notation, TooLong};
pub use samples::SAMPLERS;
pub use statement::{Statement, in_prose};
pub use time::FILTERING;

pub use super::decision::TREE;
use crate::model::{Findings, Network, NodeId};

/// In the order in which the explorer offers them. Enumeration and elimination come after.
pub const TECHNIQUES: &[Technique] = &[
    time::FILTERING,
    time::SMOOTHING,
    time::VITERBI,
    gaussian::TECHNIQUE,
    TREE,
    samples::REJECTION,
    samples::WEIGHTING,
    samples::GIBBS,
];

/// Those of [`TECHNIQUES`] that suit the question.
pub fn techniques_for(
    network: &Network,
    findings: &Findings,
    query: Option<NodeId>,
) -> Vec<&'static Technique> {
    TECHNIQUES.iter().filter(|technique| (technique.objection)(network, findings, query).is_none()).collect()
}
