//! A working that is a list of steps, worded once for the Steps tab, for `steps` and for an exported solution.

use serde_json::Value;

use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::{Conditioned, Wording};
use crate::infer::InferError;
use crate::infer::trace::Draws;
use crate::model::{Findings, Network, NodeId};
use crate::report::Report;

type Derive = fn(&mut Conditioned, Option<NodeId>, &Draws) -> Result<Box<dyn Derivation>, InferError>;

/// A way of working out an answer.
pub struct Technique {
    /// As `steps --method` takes it.
    pub name: &'static str,
    /// Follows "switches to", in the explorer.
    pub title: &'static str,
    pub aim: Aim,
    /// Why it does not suit a question, if it does not.
    pub objection: fn(&Network, &Findings, Option<NodeId>) -> Option<&'static str>,
    /// Works out the query. It runs on the worker. Only a sampler uses the draws.
    pub derive: Derive,
}

/// What a technique comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// The exact answer to the query.
    Answer,
    /// The best plan, whatever the query.
    Plan,
    /// An estimate from samples.
    Estimate,
}

impl Technique {
    /// Whether the explorer lists it among the ways of working out `query`, once the user has `chosen` one.
    pub fn is_offered(&self, network: &Network, query: Option<NodeId>, chosen: Option<&Self>) -> bool {
        let is_asked_for = chosen.is_some_and(|chosen| chosen.aim == self.aim);
        match self.aim {
            Aim::Answer => true,
            Aim::Plan => is_asked_for || query.is_some_and(|node| !network.node(node).is_chance()),
            Aim::Estimate => is_asked_for,
        }
    }

    pub fn is_sampler(&self) -> bool {
        self.aim == Aim::Estimate
    }
}

impl PartialEq for Technique {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Step 0 opens it with the question, and the last step gives the result.
pub trait Derivation: Send + Sync {
    fn last_step(&self) -> usize;

    /// Whether `step` completes a part, such as one branch or one time step.
    fn ends_group(&self, _step: usize) -> bool {
        true
    }

    /// What the panel shows, in about `wording.rows` lines. It is worded for each frame.
    fn page(&self, step: usize, wording: &Wording) -> Report;

    fn marks(&self, step: usize, network: &Network) -> Marks;

    /// What practice asks before it shows `step`. Meanwhile the graph has the step's marks, without the state of any
    /// node that is lit.
    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question>;

    /// The whole working as a document, with at most `wording.rows` rows in a list.
    fn solution(&self, wording: &Wording) -> Report;

    fn json(&self, network: &Network) -> Value;
}

/// Whether enumeration and elimination can answer the question, once any plan is built in: it is a sum over states.
pub fn is_sum(network: &Network, findings: &Findings, query: Option<NodeId>) -> bool {
    findings.nodes().chain(query).all(|node| !network.node(node).states.is_empty())
}
