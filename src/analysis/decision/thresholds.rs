//! The values of one probability or payoff at which the best plan changes.
//!
//! For any one plan, P(findings) × the expected utility is linear in the number. The best of all plans is
//! therefore convex and piecewise linear, and each plan is best over one interval. To find where that ends, take
//! the plan that is best at the far end, go to where its line crosses the present plan's, and solve again there.
//! Once nothing does better at a crossing, that crossing is the end.

use std::sync::Arc;

use crate::analysis::conditioning::Conditioned;
use crate::infer::decision::Plan;
use crate::infer::{Engine, InferError};
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

/// One number of a node's table. A payoff has the `state` 0.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub node: NodeId,
    pub row: usize,
    pub state: usize,
}

impl Cell {
    pub fn value(self, network: &Network) -> f64 {
        let node = network.node(self.node);
        node.payoffs().map_or_else(|| node.row(self.row)[self.state], |payoffs| payoffs[self.row])
    }

    /// `network` with this number at `value`. The rest of a row keeps its proportions, or shares equally if it has none.
    pub fn set(self, network: &Network, value: f64) -> Arc<Network> {
        let mut numbers = vec![value];
        if network.node(self.node).has_table() {
            numbers = network.node(self.node).row(self.row).to_vec();
            numbers[self.state] = 0.0;
            let (rest, others) = (numbers.iter().sum::<f64>(), numbers.len() as f64 - 1.0);
            for p in &mut numbers {
                *p = (1.0 - value) * if rest > 0.0 { *p / rest } else { 1.0 / others };
            }
            numbers[self.state] = value;
        }
        Arc::new(network.with_numbers([(self.node, self.row * numbers.len(), numbers)]))
    }
}

/// Past `value`, the plan chooses otherwise. Of several such choices, this is the earliest.
#[derive(Clone, Debug)]
pub struct Threshold {
    pub value: f64,
    /// The decision's place among the plan's policies.
    pub stage: usize,
    /// The case, as a row of that policy.
    pub row: usize,
    pub choice: usize,
}

pub struct Search<'a> {
    network: &'a Network,
    findings: &'a Findings,
    progress: &'a Progress,
    plan: Arc<Plan>,
    /// One engine finds plans, and one follows them. Each keeps its elimination order.
    solver: Engine,
    follower: Engine,
}

impl<'a> Search<'a> {
    pub fn new(engine: &mut Conditioned<'a>) -> Result<Self, InferError> {
        let Conditioned { network, findings, progress, .. } = *engine;
        let [solver, follower] =
            [(); 2].map(|()| Engine::new(engine.exact.network().clone(), engine.exact.memory_limit()));
        Ok(Self { network, findings, progress, plan: engine.plan()?, solver, follower })
    }

    /// Up to `most` thresholds on one side, the nearest first, as far as one that changes the first decision.
    pub fn thresholds(
        &mut self,
        cell: Cell,
        is_above: bool,
        most: usize,
    ) -> Result<Vec<Threshold>, InferError> {
        let (mut plan, mut value, mut found) =
            (self.plan.clone(), cell.value(self.network), Vec::<Threshold>::new());
        while found.len() < most
            && found.last().is_none_or(|last| last.stage > 0)
            && let Some(far) = self.far_end(cell, &plan, value, is_above)?
            && let Some((end, inside)) = self.end_of_interval(cell, &plan, value, far)?
        {
            let next = self.solve(cell.set(self.network, inside))?;
            found.extend(first_difference(&plan, &next, end));
            (plan, value) = (next, inside);
        }
        Ok(found)
    }

    /// A value at which `plan`, which is best at `value`, is no longer so if it ever stops being so.
    fn far_end(
        &mut self,
        cell: Cell,
        plan: &Plan,
        value: f64,
        is_above: bool,
    ) -> Result<Option<f64>, InferError> {
        let network = self.network;
        if network.node(cell.node).has_table() {
            return Ok(Some(f64::from(is_above)));
        }
        // In the limit only this payoff counts, so a plan's worth is the slope of its line.
        let sign = if is_above { 1.0 } else { -1.0 };
        let zeros = |node| (node, 0, vec![0.0; network.rows(node).count()]);
        let limit = cell.set(&network.with_numbers(network.utilities().map(zeros)), sign);
        let steepest = self.solve(limit.clone())?;
        let slope = steepest.gain_over(&self.follow(&limit, plan)?.0);
        let here = cell.set(network, value);
        let behind = plan.gain_over(&self.follow(&here, &steepest)?.0);
        let far = value + sign * (2.0 * behind / slope + value.abs().max(1.0));
        Ok((far.abs() < f64::MAX / 16.0).then_some(far))
    }

    /// Where `plan` stops being best on the way from `value` to `far`, and a value inside the next interval.
    fn end_of_interval(
        &mut self,
        cell: Cell,
        plan: &Plan,
        value: f64,
        mut far: f64,
    ) -> Result<Option<(f64, f64)>, InferError> {
        let (here, mut found) = (cell.set(self.network, value), None);
        while far != value {
            let there = cell.set(self.network, far);
            self.solver.set_network(there.clone());
            // If the findings are impossible at one end, the number only scales every plan alike.
            if self.solver.log_probability(self.findings, self.progress)? == f64::NEG_INFINITY {
                break;
            }
            let (rival, (kept, log_there)) = (self.solve(there.clone())?, self.follow(&there, plan)?);
            let ahead = rival.gain_over(&kept);
            if ahead == 0.0 {
                break;
            }
            let (rival_here, log_here) = self.follow(&here, &rival)?;
            let behind = plan.gain_over(&rival_here);
            let crossing = value + (far - value) * behind / (behind + ahead * (log_there - log_here).exp());
            found = Some((crossing, crossing.midpoint(far)));
            if (crossing - value).abs() >= (far - value).abs() {
                break;
            }
            far = crossing;
        }
        Ok(found)
    }

    fn solve(&mut self, network: Arc<Network>) -> Result<Arc<Plan>, InferError> {
        self.solver.set_network(network);
        self.solver.plan(self.findings, self.progress)
    }

    /// What keeping to `plan` is worth in `network`, and ln P(findings) there.
    fn follow(&mut self, network: &Network, plan: &Plan) -> Result<(Arc<Plan>, f64), InferError> {
        self.follower.set_network(Arc::new(network.following(&plan.rules)));
        let log_evidence = self.follower.log_probability(self.findings, self.progress)?;
        Ok((self.follower.plan(self.findings, self.progress)?, log_evidence))
    }
}

/// There is none if `next` differs only in cases that could not come up before.
fn first_difference(plan: &Plan, next: &Plan, value: f64) -> Option<Threshold> {
    for (stage, (old, new)) in plan.policies.iter().zip(&next.policies).enumerate() {
        for row in &new.rows {
            let before = old.rows.binary_search_by_key(&row.row, |row| row.row);
            if before.is_ok_and(|at| old.rows[at].choice != row.choice) {
                return Some(Threshold { value, stage, row: row.row, choice: row.choice });
            }
        }
    }
    None
}
