//! A diagram as a decision tree, with every value rolled back.

use itertools::Itertools;

use crate::analysis::conditioning::{Conditioned, possible, supposing};
use crate::infer::InferError;
use crate::infer::decision::{Plan, beats};
use crate::model::{Findings, Network, NodeId};

/// In the order in which they are drawn, so the root comes first.
pub struct Tree(pub Vec<Branch>);

/// An outcome or an option, with all that follows it.
#[derive(Default)]
pub struct Branch {
    /// The branch that it forks from, and the state of that fork's node. The root has none.
    pub from: Option<(usize, usize)>,
    /// An outcome's probability, given the findings and the way to it.
    pub probability: Option<f64>,
    /// The node at which it forks. A leaf has none.
    pub fork: Option<NodeId>,
    pub children: Vec<usize>,
    /// At a leaf, all the payoffs together. At a fork, the average or the highest of its children's values.
    pub value: f64,
    /// The child that a decision takes.
    pub chosen: Option<usize>,
}

/// The nodes at which the tree forks, in order: each open decision after what it needs to see, and then what else
/// the payoffs depend on.
pub fn levels(network: &Network, findings: &Findings, plan: &Plan) -> Vec<NodeId> {
    let stages = plan.policies.iter().flat_map(|policy| policy.given.iter().chain([&policy.decision]));
    let paid_on = network.utilities().flat_map(|utility| &network.node(utility).parents);
    stages.chain(paid_on).copied().unique().filter(|&node| !findings.is_settled(node)).collect()
}

impl Tree {
    pub fn new(engine: &mut Conditioned, levels: &[NodeId]) -> Result<Self, InferError> {
        let mut tree = Self(vec![Branch::default()]);
        tree.grow(engine, levels)?;
        Ok(tree)
    }

    /// Grows the newest branch, whose way there is among the findings of `engine`.
    fn grow(&mut self, engine: &mut Conditioned, levels: &[NodeId]) -> Result<(), InferError> {
        let (Conditioned { network, findings, .. }, at) = (&*engine, self.0.len() - 1);
        let (network, findings) = (*network, *findings);
        let [node, later @ ..] = levels else {
            self.0[at].value = payoff(network, findings);
            return Ok(());
        };
        let (node, is_decision) = (*node, network.node(*node).is_decision());
        let ways = if is_decision {
            let is_allowed =
                |&option: &usize| findings.get(node).is_none_or(|barred| barred.weight(option) > 0.0);
            (0..network.node(node).states.len()).filter(is_allowed).map(|option| (option, None)).collect_vec()
        } else {
            possible(&engine.posterior(node)?).map(|(state, p)| (state, Some(p))).collect()
        };
        if let [(certain, Some(_))] = ways[..] {
            return self.grow(&mut engine.given(&supposing(findings, [(node, certain)])), later);
        }
        let mut children = Vec::new();
        for (state, probability) in ways {
            children.push(self.0.len());
            self.0.push(Branch { from: Some((at, state)), probability, ..Branch::default() });
            self.grow(&mut engine.given(&supposing(findings, [(node, state)])), later)?;
        }
        let value = |child: usize| self.0[child].value;
        let is_flat =
            children.iter().all(|&child| self.0[child].fork.is_none() && value(child) == value(children[0]));
        if is_flat && !is_decision {
            // Nothing hangs on this node here, so the branch ends without it.
            self.0[at].value = self.0[children[0]].value;
            self.0.truncate(at + 1);
            return Ok(());
        }
        let size = self.0[at..].iter().fold(0.0, |size, branch| branch.value.abs().max(size));
        let better =
            |best: usize, next: usize| if beats(value(next), value(best), size) { next } else { best };
        let chosen = children.iter().copied().reduce(better).filter(|_| is_decision);
        let value = chosen.map_or_else(|| self.sum(&children), value);
        self.0[at] = Branch { fork: Some(node), children, value, chosen, ..self.0[at] };
        Ok(())
    }

    /// Of probability × value. What rounding leaves of gains and losses that cancel counts as 0.
    pub fn sum(&self, outcomes: &[usize]) -> f64 {
        let terms = || outcomes.iter().map(|&at| self.0[at].probability.unwrap_or(1.0) * self.0[at].value);
        let sum: f64 = terms().sum();
        if beats(sum.abs(), 0.0, terms().map(f64::abs).sum()) { sum } else { 0.0 }
    }

    /// `branch`, the one that it forks from, and so on to the root.
    pub fn ancestry(&self, branch: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(branch), |&at| Some(self.0[at].from?.0))
    }

    /// The node and the state that `branch` stands for. The root has none.
    pub fn outcome(&self, branch: usize) -> Option<(NodeId, usize)> {
        let (parent, state) = self.0[branch].from?;
        Some((self.0[parent].fork?, state))
    }
}

fn payoff(network: &Network, findings: &Findings) -> f64 {
    let pays = |utility: NodeId| {
        let node = network.node(utility);
        let states = node.parents.iter().filter_map(|&parent| findings.state(parent));
        node.payoffs().unwrap_or_default()[network.rows(utility).index(states)]
    };
    network.utilities().map(pays).fold(0.0, |sum, payoff| sum + payoff)
}
