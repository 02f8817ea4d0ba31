//! Exact inference on a junction tree.
#![allow(unused)] // UNBUILT

use std::sync::Arc;

use crate::network::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum InferError {
    /// `conflict` is a minimal set of findings that cannot hold together, and `described` spells them out.
    #[error("the evidence is impossible: {described} cannot happen")]
    Impossible { conflict: Vec<NodeId>, described: String },
    /// In bytes.
    #[error("UNBUILT")]
    Memory { needed: f64, limit: u64 },
    #[error("UNBUILT")]
    JointTooLarge { log_entries: f64 },
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Posteriors of the nodes that were asked about.
#[derive(Clone, Debug)]
pub struct Beliefs {
    /// ln P(findings).
    pub log_evidence: f64,
}

impl Beliefs {
    /// `None` for a node that was not asked about.
    pub fn of(&self, node: NodeId) -> Option<&[f64]> {
        todo!()
    }
}

/// Posteriors over several nodes at once, each table in [`crate::network::Rows`] order.
#[derive(Clone, Debug)]
pub struct Joints {
    pub log_evidence: f64,
    pub tables: Vec<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// Each node with its state, in file order.
    pub states: Vec<(NodeId, usize)>,
    /// ln P(assignment, findings).
    pub log_joint: f64,
}

pub struct Engine {
    network: Arc<Network>,
}

impl Engine {
    /// `memory_limit` is in bytes. Nothing is compiled until a question is asked.
    pub fn new(network: Arc<Network>, memory_limit: u64) -> Self {
        Self { network }
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// Moves to another network, keeping the compiled tree if the structure is the same.
    pub fn set_network(&mut self, network: Arc<Network>) {
        self.network = network;
    }

    /// The posterior of each of `nodes`. With none, only P(findings).
    pub fn beliefs(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Beliefs, InferError> {
        todo!()
    }

    /// One table: the posterior over `nodes` together.
    pub fn joint(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Joints, InferError> {
        todo!()
    }

    /// For each of `nodes`, the posterior over its parents and itself, laid out as its table is.
    pub fn families(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Joints, InferError> {
        todo!()
    }

    /// The likeliest states of `nodes`, with every other node summed out. With all nodes, that is the MPE.
    pub fn most_probable(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Assignment, InferError> {
        todo!()
    }
}
