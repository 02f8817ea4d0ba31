//! The order of the decisions, what each of them knows, and what each can affect.

use crate::infer::error::DecisionError;
use crate::model::{Finding, Findings, Network, NodeId, Rule};

/// The stage of what never comes.
const NEVER: usize = usize::MAX;

/// A diagram under some findings. The open decisions are its stages, numbered from 0.
pub struct Timeline<'a> {
    pub network: &'a Network,
    /// With each fixed decision forced, since a choice is no evidence about anything.
    pub findings: Findings,
    pub open: Vec<NodeId>,
    pub(super) is_order_assumed: bool,
    /// For each node, the first stage that knows its state. A decision is known from its own stage.
    pub(super) known_at: Vec<usize>,
    /// For each node, the first stage that knows something of it or of a descendant. Until then it is barren.
    pub(super) informative_at: Vec<usize>,
    /// For each node, the last stage whose choice can affect it.
    pub(super) affected_at: Vec<Option<usize>>,
    /// For each node, the last open decision among its ancestors. Unlike an effect, this passes a fixed decision.
    pub waits_for: Vec<Option<NodeId>>,
}

impl<'a> Timeline<'a> {
    pub fn new(network: &'a Network, given: &Findings) -> Result<Self, DecisionError> {
        let count = network.nodes().len();
        let (decisions, is_order_assumed) = network.decisions_in_order();
        let (mut findings, mut open, mut known_at) = (given.clone(), Vec::new(), vec![NEVER; count]);
        for decision in decisions {
            for &node in network.node(decision).parents.iter().chain([&decision]) {
                known_at[node] = known_at[node].min(open.len());
            }
            match given.state(decision) {
                Some(option) => findings.set(decision, Finding::forced(option)),
                None => open.push(decision),
            }
        }
        for node in given.nodes().filter(|&node| given.is_settled(node)) {
            known_at[node] = 0;
        }

        let (mut affected_at, mut waits_for) = (vec![None; count], vec![None; count]);
        for &node in network.parents_first() {
            if network.node(node).is_decision() && !findings.is_settled(node) {
                (affected_at[node], waits_for[node]) = (Some(known_at[node]), Some(node));
                continue;
            }
            let acting = findings.acting_parents(network, node);
            affected_at[node] = acting.iter().filter_map(|&parent| affected_at[parent]).max();
            let earlier = if network.node(node).is_decision() { &network.node(node).parents } else { acting };
            let awaited = earlier.iter().filter_map(|&parent| waits_for[parent]);
            waits_for[node] = awaited.max_by_key(|&decision: &NodeId| known_at[decision]);
        }

        let mut informative_at = known_at.clone();
        for &node in network.parents_first().iter().rev().filter(|&&node| !network.node(node).is_decision()) {
            if findings.get(node).is_some() {
                informative_at[node] = 0;
            }
            for &parent in findings.acting_parents(network, node) {
                informative_at[parent] = informative_at[parent].min(informative_at[node]);
            }
        }
        let timeline = Self {
            network,
            findings,
            open,
            is_order_assumed,
            known_at,
            informative_at,
            affected_at,
            waits_for,
        };
        timeline.check(given)?;
        Ok(timeline)
    }

    fn check(&self, given: &Findings) -> Result<(), DecisionError> {
        for (node, finding) in given.iter() {
            let own = self.network.node(node);
            if own.is_decision() {
                if finding.soft.is_some() {
                    return Err(DecisionError::Likelihood(own.name.clone()));
                }
            } else if let Some(decision) = self.waits_for[node] {
                let decision = self.network.node(decision).name.clone();
                return Err(DecisionError::Waits { node: own.name.clone(), decision });
            }
        }
        Ok(())
    }

    /// Whether the answer to a question about `nodes` depends on the plan.
    pub fn bears_on(&self, nodes: &[NodeId]) -> bool {
        self.findings.nodes().chain(nodes.iter().copied()).any(|node| self.affected_at[node].is_some())
    }

    /// The open decisions in order, each after the nodes that it is the first to see.
    pub fn history(&self) -> Vec<NodeId> {
        let comes = |&node: &NodeId| self.known_at[node] < self.open.len() && !self.findings.is_settled(node);
        let mut history: Vec<_> = self.network.ids().filter(comes).collect();
        history.sort_by_key(|&node| self.turn(node));
        history
    }

    /// Orders the nodes by when they become known.
    pub(super) fn turn(&self, node: NodeId) -> impl Ord + use<> {
        (self.known_at[node], self.network.node(node).is_decision(), node)
    }

    /// A rule for each fixed decision.
    pub fn fixed(&self) -> impl Iterator<Item = Rule> {
        let fixed = self.findings.iter().filter(|&(node, _)| self.network.node(node).is_decision());
        fixed.filter_map(|(decision, finding)| Some(Rule::always(decision, finding.state()?)))
    }

    /// Whether each option of an open decision is still allowed.
    pub fn allowed(&self, decision: NodeId) -> Vec<bool> {
        let is_allowed =
            |option| self.findings.get(decision).is_none_or(|barred| barred.weight(option) > 0.0);
        (0..self.states(decision)).map(is_allowed).collect()
    }

    pub(super) fn states(&self, node: NodeId) -> usize {
        self.network.node(node).states.len()
    }

    /// The children whose distributions depend on `node`.
    pub(super) fn chance_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let acts = |&child: &NodeId| self.network.node(child).is_chance() && !self.findings.is_forced(child);
        self.network.children(node).iter().copied().filter(acts)
    }
}
