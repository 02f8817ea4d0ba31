//! A diagram cut down to what lies below its decisions, so that it is cheap to solve again and again.
//!
//! The rest of the network bears on a plan only through the joint posterior of the *border*: the chance nodes that
//! wait for no decision and are parents of what is kept.

use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::conditioning::Conditioned;
use crate::infer::decision::{Plan, Timeline};
use crate::infer::{Engine, InferError};
use crate::model::{Findings, Network, NodeId, Rule};

/// A joint posterior of the border is held for each thing that might be seen, so it may have no more rows.
const MOST_BORDER_ROWS: usize = 1024;

pub struct Reduced {
    /// In the whole network.
    pub border: Vec<NodeId>,
    /// The border in the reduced one, which all that follows is about.
    roots: Vec<NodeId>,
    network: Network,
    findings: Findings,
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
        let kept = whole.ids().filter(|&node| is_kept(node)).collect_vec();
        let parents = kept.iter().flat_map(|&node| &whole.node(node).parents).copied();
        let border = parents.filter(|&node| !is_kept(node)).sorted().dedup().collect_vec();
        let is_whole = kept.len() + border.len() == whole.nodes().len();
        if is_whole || whole.combinations(&border).count() > MOST_BORDER_ROWS {
            return None;
        }
        let members = kept.iter().merge(&border).copied().collect_vec();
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
        Some(Self {
            roots: border.iter().map(place).collect(),
            findings: findings.map_nodes(|node| whole.node(node).is_decision().then(|| place(&node))),
            rules: plan.rules.iter().map(rule).collect(),
            border,
            network,
        })
    }

    /// The best plan if the border's rows have these `weights`, and how the original plan then fares.
    pub fn solve(&self, weights: &[f64], engine: &Conditioned) -> Result<[Arc<Plan>; 2], InferError> {
        let solve = |network: Network| {
            Engine::new(Arc::new(network), engine.exact.memory_limit()).plan(&self.findings, engine.progress)
        };
        let network = self.network.with_joint(&self.roots, weights);
        let kept = solve(network.following(&self.rules))?;
        Ok([solve(network)?, kept])
    }
}
