//! An exercise that is set on a network.

use std::sync::Arc;

use crate::analysis::Conditioned;
use crate::analysis::working::Technique;
use crate::infer::Engine;
use crate::infer::trace::Draws;
use crate::io::SourceFile;
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

pub(super) const MEMORY_LIMIT: u64 = 1 << 30;

#[derive(Clone)]
pub struct NetworkProblem {
    /// A network file, whose one scenario has the findings and the query.
    pub text: String,
    pub network: Arc<Network>,
    pub findings: Findings,
    pub query: NodeId,
    pub task: Task,
    pub question: String,
    /// What a sheet adds to the question. The explorer says it step by step.
    pub instructions: String,
}

#[derive(Clone)]
pub enum Task {
    Enumeration,
    /// In this order.
    Elimination(Vec<NodeId>),
    Derivation(&'static Technique, Draws),
    /// Whether this node is d-separated from the query.
    Separation(NodeId),
}

impl NetworkProblem {
    pub(super) fn new(text: String, question: String, task: Task) -> Self {
        let source = SourceFile::from_text("exercise", text.as_str());
        let loaded = source.parse().and_then(|parsed| source.validate(parsed));
        let network = loaded.expect("the stories are sound networks").network;
        let scenario = network.scenarios()[0].clone();
        let steps = scenario.nodes().map(|node| network.node_at(node).step + 1).fold(1, usize::max);
        Self {
            network: Arc::new(network.unrolled(steps).expect("it has only a few steps")),
            query: scenario.query.expect("the scenario has a query"),
            findings: scenario.findings,
            text,
            task,
            question,
            instructions: String::new(),
        }
    }

    /// Puts a question to the exact engine.
    pub(super) fn solve<T>(&self, ask: impl FnOnce(&mut Conditioned) -> T) -> T {
        let Self { network, findings, .. } = self;
        let exact = &mut Engine::new(network.clone(), MEMORY_LIMIT);
        ask(&mut Conditioned { exact, network, findings, progress: &Progress::default() })
    }
}
