//! Some posteriors, where all of them together would not fit in memory.
//!
//! A node's posterior needs only its ancestors and those of the findings. So the nodes are asked about a run at a time,
//! parents first, and a node that is too dear rules out its descendants.

use itertools::Itertools;

use super::{Beliefs, Engine};
use crate::infer::InferError;
use crate::model::{Findings, Network, NodeId, graph};
use crate::progress::Progress;

/// Up to this many nodes each get all the time and memory that they need.
const FEW_NODES: usize = 8;
/// The most multiplications for one run of nodes, in each pass. The cheap ones go first.
const PASSES: [f64; 2] = [3e6, 2e8];
/// The most multiplications in a pass, which take some seconds.
const MOST_IN_A_PASS: f64 = 6e9;
/// What trying a run costs, in multiplications, for each node of the network.
const TRYING_A_NODE: f64 = 1000.0;

impl Beliefs {
    /// Whether anything is believed of `node`.
    pub fn has(&self, node: NodeId) -> bool {
        self.of(node).is_some() || self.density(node).is_some() || self.utilities(node).is_some()
    }

    /// With the beliefs of `more` too, which are under the same findings.
    pub fn joined(&self, more: &Self, network: &Network) -> Self {
        let belief = |node| {
            let posterior = self.of(node).or(more.of(node)).unwrap_or_default();
            (posterior, self.density(node).or(more.density(node)).cloned())
        };
        let (plan, refusal) = (self.plan.clone().or(more.plan.clone()), self.refusal.clone());
        Self { plan, refusal, ..Self::new(self.log_evidence, network.ids().map(belief)) }
    }
}

impl Engine {
    /// As [`Self::beliefs`]. If they will not fit, it gives those that do, with their [`Beliefs::refusal`].
    pub fn beliefs_that_fit(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Beliefs, InferError> {
        let refusal = match self.beliefs(findings, nodes, progress) {
            Err(refusal @ InferError::Memory { .. }) if nodes.len() > 1 => refusal,
            whole => return whole,
        };
        let network = self.network.clone();
        let mut found = self.beliefs(findings, &[], progress)?;
        let mut ask = |engine: &mut Self, nodes: &[NodeId]| match engine.beliefs(findings, nodes, progress) {
            Err(InferError::Memory { .. }) => Ok(()),
            more => more.map(|more| found = found.joined(&more, &network)),
        };
        if nodes.len() <= FEW_NODES {
            for node in nodes.chunks(1) {
                ask(self, node)?;
            }
        } else {
            // These cost little more than the findings alone, however dear those are.
            let above = graph::reachable(network.nodes().len(), findings.nodes(), |node| {
                findings.acting_parents(&network, node)
            });
            ask(self, &nodes.iter().copied().filter(|&node| above[node]).collect_vec())?;
            for most in PASSES {
                self.add_quick(&mut found, most, findings, nodes, progress)?;
            }
        }
        if nodes.iter().all(|&node| !found.has(node) || findings.is_settled(node)) {
            return Err(refusal);
        }
        found.refusal = nodes.iter().any(|&node| !found.has(node)).then(|| refusal.into());
        Ok(found)
    }

    /// Adds to `found` those of `nodes` that take at `most` so many multiplications.
    fn add_quick(
        &mut self,
        found: &mut Beliefs,
        most: f64,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<(), InferError> {
        let network = self.network.clone();
        let mut is_wanted = vec![false; network.nodes().len()];
        nodes.iter().for_each(|&node| is_wanted[node] = !found.has(node));
        let mut waiting =
            network.parents_first().iter().copied().filter(|&node| is_wanted[node]).collect_vec();
        let (mut run, mut spent) = (1, 0.0);
        while !waiting.is_empty() && spent < MOST_IN_A_PASS {
            run = run.min(waiting.len());
            spent += TRYING_A_NODE * is_wanted.len() as f64;
            if let Some(more) =
                self.quickly(most, |engine| engine.beliefs(findings, &waiting[..run], progress))?
            {
                *found = found.joined(&more, &network);
                waiting.drain(..run);
                (run, spent) = (run * 2, spent + most);
            } else if run > 1 {
                run /= 2;
            } else {
                let is_below = graph::reachable(is_wanted.len(), [waiting[0]], |node| network.children(node));
                waiting.retain(|&node| !is_below[node]);
            }
        }
        Ok(())
    }

    /// What `ask` gives, unless some query of it would not fit or would take over about `most` multiplications.
    pub fn quickly<T>(
        &mut self,
        most: f64,
        ask: impl FnOnce(&mut Self) -> Result<T, InferError>,
    ) -> Result<Option<T>, InferError> {
        self.junction_tree.most_products = Some(most);
        let answer = ask(self);
        self.junction_tree.most_products = None;
        if let Err(InferError::Memory { .. }) = answer { Ok(None) } else { answer.map(Some) }
    }
}
