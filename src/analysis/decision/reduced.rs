//! A diagram cut down to what lies below its decisions, so that it is cheap to solve again and again.
//!
//! The rest of the network bears on a plan only through the joint posterior of the *border*: the chance nodes that
//! wait for no decision and are parents of what is kept.

use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::conditioning::Conditioned;
use crate::infer::decision::{Plan, Timeline};
use crate::infer::{Engine, InferError};
use crate::model::{Finding, Findings, Network, NodeId, Rule};

/// A joint posterior of the border is held for each thing that might be seen, so it may have no more rows.
const MOST_BORDER_ROWS: usize = 1024;

pub struct Reduced {
    /// In the whole network.
    pub border: Vec<NodeId>,
    /// The nodes of the whole network that the reduced one has. All that follows is about the reduced one.
    members: Vec<NodeId>,
    roots: Vec<NodeId>,
    network: Network,
    pub findings: Findings,
    rules: Vec<Rule>,
}

impl Reduced {
    /// `None` if no node would go, the border is too large, or the order of the decisions rests on nodes that would go.
    pub fn new(whole: &Network, findings: &Findings, plan: &Plan) -> Option<Self> {
        let timeline = Timeline::new(whole, findings).ok()?;
        let is_kept = |node: NodeId| {
            !whole.node(node).is_chance()
                || (whole.node(node).has_table() && timeline.waits_for[node].is_some())
        };
        let members = whole.with_parents(whole.ids().filter(|&node| is_kept(node)));
        let border = members.iter().copied().filter(|&node| !is_kept(node)).collect_vec();
        if members.len() == whole.nodes().len() || whole.combinations(&border).count() > MOST_BORDER_ROWS {
            return None;
        }
        let place = |node: &NodeId| members.binary_search(node).expect("it is a member");
        let network = whole.part(&members, is_kept);
        if network.decisions_in_order().0 != whole.decisions_in_order().0.iter().map(place).collect_vec() {
            return None;
        }
        let rule = |Rule { decision, given, choices }: &Rule| Rule {
            decision: place(decision),
            given: given.iter().map(place).collect(),
            choices: choices.clone(),
        };
        // The joint of the border has taken in its likelihoods.
        let finding = |node: &NodeId| {
            let own = findings.get(*node)?;
            Some((place(node), if is_kept(*node) { own.clone() } else { Finding::observed(own.state()?) }))
        };
        Some(Self {
            roots: border.iter().map(place).collect(),
            findings: members.iter().filter_map(finding).collect(),
            rules: plan.rules.iter().map(rule).collect(),
            border,
            members,
            network,
        })
    }

    /// Where `node` is, if its numbers are kept as they are.
    pub fn place(&self, node: NodeId) -> Option<NodeId> {
        self.members.binary_search(&node).ok().filter(|_| !self.border.contains(&node))
    }

    /// The diagram, if the border's rows have these `weights`.
    pub fn weighted(&self, weights: &[f64]) -> Network {
        self.network.with_joint(&self.roots, weights)
    }

    /// Whether the policies of a `plan` for it are over the same cases as the original ones. They may be over more, since
    /// the joint hides which nodes of the border are independent.
    pub fn has_same_cases(&self, plan: &Plan) -> bool {
        self.rules.iter().zip(&plan.rules).all(|(original, own)| original.given == own.given)
    }

    /// The best plan if the border's rows have these `weights`, and how the original plan then fares.
    pub fn solve(&self, weights: &[f64], engine: &Conditioned) -> Result<[Arc<Plan>; 2], InferError> {
        let solve = |network: Network| {
            Engine::new(Arc::new(network), engine.exact.memory_limit()).plan(&self.findings, engine.progress)
        };
        let network = self.weighted(weights);
        let kept = solve(network.following(&self.rules))?;
        Ok([solve(network)?, kept])
    }
}
