//! The working in time: filtering, smoothing and Viterbi's algorithm.

mod belief;
mod kalman;
mod kalman_questions;
mod parts;
mod questions;

mod tables;
mod trellis;
mod viterbi;

use super::derivation::{Aim, Derivation, Technique};
use crate::analysis::Conditioned;
use crate::infer::time::working::{Chain, KalmanTrace, Layout};
use crate::infer::{Beliefs, InferError, WorkingError};
use crate::model::NodeId;

/// Below this, the rounding of a density's logarithm would reach the digits shown.
const LEAST_LOG_EVIDENCE: f64 = -1e9;

pub const FILTERING: Technique = Technique {
    name: "filtering",
    title: "filtering",
    aim: Aim::Answer,
    objection: |network, findings, query| match Layout::new(network, findings, query) {
        Ok(layout) if layout.looks_back() => Some("there is a finding after the step that is asked about"),
        layout => layout.err(),
    },
    derive: |engine, query, _| follow(engine, query),
};

pub const SMOOTHING: Technique = Technique {
    name: "smoothing",
    title: "smoothing",
    objection: |network, findings, query| match Layout::new(network, findings, query) {
        Ok(layout) if !layout.looks_back() => Some("there is no finding after the step that is asked about"),
        layout => layout.err(),
    },
    ..FILTERING
};

pub const VITERBI: Technique = Technique {
    name: "viterbi",
    title: "the likeliest path",
    aim: Aim::Answer,
    objection: |network, findings, query| match Layout::new(network, findings, query) {
        Ok(layout) if layout.is_gaussian => Some("a Gaussian node has no states to make a path of"),
        Ok(layout) if layout.last == 0 => Some("a path needs a finding or the query after step 0"),
        layout => layout.err(),
    },
    derive: |engine, query, _| {
        let (layout, beliefs) = prepare(engine, query)?;
        Ok(Box::new(viterbi::Viterbi::new(chain(engine, layout, &beliefs)?, engine.progress)?))
    },
};

/// The engine goes first, since its refusal names the findings that conflict.
fn prepare(engine: &mut Conditioned, query: Option<NodeId>) -> Result<(Layout, Beliefs), InferError> {
    let beliefs = engine.beliefs(query.as_slice())?;
    Ok((Layout::new(engine.network, engine.findings, query).expect("there was no objection"), beliefs))
}

fn chain(engine: &Conditioned, layout: Layout, beliefs: &Beliefs) -> Result<Chain, WorkingError> {
    if beliefs.log_evidence < LEAST_LOG_EVIDENCE {
        return Err(WorkingError::Rounding);
    }
    Ok(Chain::new(engine.exact.network().clone(), engine.findings.clone(), layout))
}

/// Smoothing is filtering with a way back.
fn follow(engine: &mut Conditioned, query: Option<NodeId>) -> Result<Box<dyn Derivation>, InferError> {
    let (layout, beliefs) = prepare(engine, query)?;
    let Some(exact) = query.and_then(|node| beliefs.density(node)) else {
        return Ok(Box::new(belief::Messages::new(chain(engine, layout, &beliefs)?, engine.progress)?));
    };
    let trace = KalmanTrace::new(engine.network, engine.findings, layout, engine.progress)?;
    if !trace.agrees_with(exact) {
        return Err(WorkingError::Rounding.into());
    }
    Ok(Box::new(kalman::Kalman::new(trace)))
}
