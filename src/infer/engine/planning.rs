//! The engine's side of decisions: it keeps the best plan, and gives the solver its probabilities.

use std::sync::Arc;

use itertools::Itertools;

use super::Engine;
use crate::infer::decision::{self, Plan, Posteriors, Timeline};
use crate::infer::error::{DecisionError, InferError};
use crate::infer::junction_tree::QueryKind;
use crate::model::{Findings, Network, NetworkNode, NodeId, Rule};
use crate::progress::Progress;

impl Engine {
    /// The best plan. Every question that an open decision bears on is answered as if it were followed.
    ///
    /// To solve again with other numbers, use [`Self::set_network`], which keeps the elimination order.
    pub fn plan(&mut self, findings: &Findings, progress: &Progress) -> Result<Arc<Plan>, InferError> {
        match self.try_plan(findings, progress)? {
            Some(plan) => Ok(plan),
            None => Err(self.conflict(findings, QueryKind::Marginals(&[]), progress)?),
        }
    }

    /// The network with the best plan for `findings` built in, for a question about its chance nodes and `asked`.
    /// Further findings on it do not change the plan. See [`Network::under_plan`] for what it leaves out.
    pub fn under_plan(
        &mut self,
        findings: &Findings,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Arc<Network>, InferError> {
        if let Some(network) = Self::unplanned(&self.network, findings, asked)? {
            return Ok(network);
        }
        let plan = self.plan(findings, progress)?;
        Ok(Arc::new(self.network.under_plan(&plan.rules, findings, asked)))
    }

    /// What [`Self::under_plan`] gives, if no open decision bears on it. That takes no inference.
    pub fn unplanned(
        network: &Arc<Network>,
        findings: &Findings,
        asked: &[NodeId],
    ) -> Result<Option<Arc<Network>>, InferError> {
        if network.nodes().iter().all(NetworkNode::is_chance) {
            return Ok(Some(network.clone()));
        }
        let timeline = Timeline::new(network, findings)?;
        let needs_plan =
            timeline.bears_on(&network.chance_nodes().chain(asked.iter().copied()).collect_vec());
        Ok((!needs_plan)
            .then(|| Arc::new(network.under_plan(&timeline.fixed().collect_vec(), findings, asked))))
    }

    /// Refuses a question about the states of a utility.
    pub fn check_no_utility(&self, nodes: &[NodeId]) -> Result<(), DecisionError> {
        let utility = nodes.iter().map(|&node| self.network.node(node)).find(|node| node.payoffs().is_some());
        utility.map_or(Ok(()), |node| Err(DecisionError::Utility(node.name.clone())))
    }

    /// `None` if the findings are impossible.
    pub(super) fn try_plan(
        &mut self,
        findings: &Findings,
        progress: &Progress,
    ) -> Result<Option<Arc<Plan>>, InferError> {
        if self.plan.as_ref().is_none_or(|(planned_for, _)| planned_for != findings) {
            let (network, memory_limit) = (self.network.clone(), self.memory_limit);
            let plan = decision::solve(self, &network, findings, memory_limit, progress)?;
            self.plan = plan.map(|plan| (findings.clone(), Arc::new(plan)));
        }
        Ok(self.plan.as_ref().map(|(_, plan)| plan.clone()))
    }
}

impl Posteriors for Engine {
    fn of_part(part: Network, memory_limit: u64) -> Self {
        Self::new(Arc::new(part), memory_limit)
    }

    fn follow(&mut self, rules: &[Rule]) {
        self.plan = None;
        if self.network.has_decisions() {
            self.discrete = Arc::new(self.network.following(rules).to_discrete());
            self.junction_tree.forget_cpts();
        }
    }

    fn joints(
        &mut self,
        findings: &Findings,
        groups: &[Vec<NodeId>],
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>, InferError> {
        Ok(self.propagate(findings, QueryKind::Joints(groups), progress)?.map(|answer| answer.posteriors))
    }

    fn check_reach(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<(), InferError> {
        self.check_zero_rows(findings, nodes, progress)
    }
}
