//! Finding a scenario's nodes, each at its step, in a model and in a network.

use itertools::Itertools;

use super::{
    Finding, Findings, MAX_STEPS, Model, Network, NetworkScenario, Node, NodeAt, NodeId, NodeKey, Scenario,
    StepError, TimedFindings, Variable,
};
use crate::text::names::{self, listed, quoted};
use crate::text::number::grouped;

impl Scenario {
    /// Drops the findings at steps that `model` does not have, and brings such a query back to step 0. Says whether it
    /// dropped any.
    pub fn fit_steps_of(&mut self, model: &Model) -> bool {
        if self.steps() <= 1 {
            return false;
        }
        let repeats = model.is_dynamic();
        let is_gone = |at: NodeAt| at.step > 0 && (!repeats || model.nodes[at.node].is_static);
        self.query = self.query.map(|query| if is_gone(query) { query.node.into() } else { query });
        self.findings.carry(is_gone, |_, _| None)
    }

    pub fn on(&self, network: &Network) -> NetworkScenario {
        let findings =
            self.findings.iter().filter_map(|(at, found)| Some((network.id_at(at)?, found.clone())));
        let query = self.query.and_then(|query| network.id_at(query));
        NetworkScenario { name: self.name.clone(), query, findings: findings.collect() }
    }
}

impl Network {
    pub(super) fn with_scenarios(self, saved: &[Scenario]) -> Self {
        Self { scenarios: saved.iter().map(|scenario| scenario.on(&self)).collect(), ..self }
    }

    /// The saved scenario that `name` refers to.
    pub fn scenario(&self, name: &str) -> Result<&NetworkScenario, String> {
        let all = self.scenarios.iter().map(|scenario| &scenario.name).collect_vec();
        let choices = || if all.is_empty() { "none".into() } else { listed(&all) };
        let found = names::find(&all, name).map(|at| &self.scenarios[at]);
        found.ok_or_else(|| format!("unknown scenario {}; the network has: {}", quoted(name), choices()))
    }

    /// As [`Self::id`], at a step that the network need not be unrolled to.
    pub fn id_at(&self, NodeAt { node, step }: NodeAt) -> Option<NodeId> {
        self.id(node).map(|id| self.time().map_or(id, |time| time.at(id, step)))
    }

    /// As [`Self::key`], with the step.
    pub fn node_at(&self, node: NodeId) -> NodeAt {
        NodeAt { node: self.key(node), step: self.time().map_or(0, |time| time.origin(node).1) }
    }
}

impl Model {
    /// Each of `findings` with its node, step by step and then in file order.
    pub(crate) fn in_order<'a>(
        &'a self,
        findings: &'a TimedFindings,
    ) -> impl Iterator<Item = (NodeAt, &'a Node, &'a Finding)> {
        let sorted = |block: &'a Findings<NodeAt>| {
            block.iter().sorted_by_key(|(at, _)| (at.step, self.nodes.position(at.node)))
        };
        findings.blocks().flat_map(sorted).map(|(at, finding)| (at, &self.nodes[at.node], finding))
    }

    /// Gives what follows a node's name to say its step: `@3`, or nothing if it has only one.
    pub(crate) fn step_suffix(&self) -> impl Fn(NodeAt) -> String {
        let repeats = self.is_dynamic();
        move |at| {
            if repeats && !self.nodes[at.node].is_static { format!("@{}", at.step) } else { String::new() }
        }
    }

    /// A list of `findings` as they are typed on the command line.
    pub(crate) fn describe_findings(&self, findings: &TimedFindings) -> String {
        const MOST_DESCRIBED: usize = 8;
        let suffix = self.step_suffix();
        let described = self.in_order(findings).take(MOST_DESCRIBED).map(|(at, node, finding)| {
            finding.describe(&Variable::new(&(node.name.clone() + &suffix(at)), node.states()))
        });
        match findings.len().saturating_sub(MOST_DESCRIBED) {
            0 => listed(described),
            more => format!("{} and {} more", listed(described), grouped(more as u64)),
        }
    }

    /// `node` at the step that is `written` after its `@`. The model `repeats` or not.
    pub(crate) fn at_written_step(
        &self,
        node: NodeKey,
        written: &str,
        repeats: bool,
    ) -> Result<NodeAt, String> {
        let name = &self.nodes[node].name;
        match written.parse().ok().filter(|&step| step < MAX_STEPS) {
            _ if !repeats => Err(format!(
                "no node has a parent from the step before, so {} has no steps; name it without `@`",
                quoted(name)
            )),
            _ if self.nodes[node].is_static => Err(StepError::Static(name.clone()).to_string()),
            Some(step) => Ok(NodeAt { node, step }),
            None => Err(format!(
                "{} is no step of {}: they run from 0 to {}",
                quoted(written),
                quoted(name),
                grouped(MAX_STEPS as u64 - 1)
            )),
        }
    }
}
