//! The values of one probability or payoff at which the best plan changes.
//!
//! For any one plan, P(findings) × the expected utility is linear in the number. The best of all plans is
//! therefore convex and piecewise linear, and each plan is best over one interval. To find where that ends, take
//! the plan that is best at the far end, go to where its line crosses the present plan's, and solve again there.
//! Once nothing does better at a crossing, that crossing is the end.

use std::sync::Arc;

use itertools::Itertools;

use super::reduced::Reduced;
use crate::analysis::conditioning::Conditioned;
use crate::infer::decision::Plan;
use crate::infer::factor::normalise_logs;
use crate::infer::{Engine, InferError, Joints};
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

/// A wider border makes its posterior costlier than the solutions of the whole diagram that it would save.
const MOST_BORDER_ROWS: usize = 64;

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
    whole: &'a Network,
    given: &'a Findings,
    progress: &'a Progress,
    /// If there is one, the next three are about it.
    reduced: Option<Reduced>,
    network: Arc<Network>,
    findings: Findings,
    plan: Arc<Plan>,
    /// Each keeps its elimination order. They find plans, follow them, and weigh the border of a reduced diagram.
    solver: Engine,
    follower: Engine,
    weigher: Engine,
}

/// How the diagram that is searched depends on the number.
enum Dependence {
    /// It has the number itself.
    Direct(Cell),
    /// Through P(border, findings), which is linear in a probability. These are the posteriors at 0 and at 1, unless the
    /// findings are impossible there.
    Border([Option<Joints>; 2]),
}

impl<'a> Search<'a> {
    pub fn new(engine: &mut Conditioned<'a>) -> Result<Self, InferError> {
        let Conditioned { network: whole, findings: given, progress, .. } = *engine;
        let (network, plan) = (engine.exact.network().clone(), engine.plan()?);
        let [solver, follower, weigher] =
            [(); 3].map(|()| Engine::new(network.clone(), engine.exact.memory_limit()));
        let findings = given.clone();
        let mut search = Self {
            whole,
            given,
            progress,
            reduced: None,
            network,
            findings,
            plan,
            solver,
            follower,
            weigher,
        };
        let is_narrow = |reduced: &Reduced| whole.combinations(&reduced.border).count() <= MOST_BORDER_ROWS;
        let Some(reduced) = Reduced::new(whole, given, &search.plan).filter(is_narrow) else {
            return Ok(search);
        };
        let network = match engine.joint(&reduced.border) {
            Err(InferError::Memory { .. }) => return Ok(search),
            weights => Arc::new(reduced.weighted(&weights?)),
        };
        search.solver.set_network(network.clone());
        match search.solver.plan(&reduced.findings, progress) {
            Ok(plan) if reduced.has_same_cases(&plan) => Ok(Self {
                network,
                findings: reduced.findings.clone(),
                plan,
                reduced: Some(reduced),
                ..search
            }),
            _ => Ok(search),
        }
    }

    /// Up to `most` thresholds on one side, the nearest first, as far as one that changes the first decision.
    pub fn thresholds(
        &mut self,
        cell: Cell,
        is_above: bool,
        most: usize,
    ) -> Result<Vec<Threshold>, InferError> {
        let number = &self.dependence(cell)?;
        let (mut plan, mut value, mut found) =
            (self.plan.clone(), cell.value(self.whole), Vec::<Threshold>::new());
        while found.len() < most
            && found.last().is_none_or(|last| last.stage > 0)
            && let Some(far) = self.far_end(number, &plan, value, is_above)?
            && let Some((end, inside)) = self.end_of_interval(number, &plan, value, far)?
        {
            let next = self.solve(self.at(number, inside).0)?;
            found.extend(first_difference(&plan, &next, end));
            (plan, value) = (next, inside);
        }
        Ok(found)
    }

    fn dependence(&mut self, cell: Cell) -> Result<Dependence, InferError> {
        let Some(reduced) = &self.reduced else { return Ok(Dependence::Direct(cell)) };
        if let Some(node) = reduced.place(cell.node) {
            return Ok(Dependence::Direct(Cell { node, ..cell }));
        }
        let mut end = |value| {
            self.weigher.set_network(cell.set(self.whole, value));
            let is_possible = self.weigher.log_probability(self.given, self.progress)?.is_finite();
            is_possible.then(|| self.weigher.joint(self.given, &reduced.border, self.progress)).transpose()
        };
        Ok(Dependence::Border([end(0.0)?, end(1.0)?]))
    }

    /// The diagram with the number at `value`, and the part of ln P(findings) that varies and that it leaves out.
    fn at(&self, number: &Dependence, value: f64) -> (Arc<Network>, f64) {
        let ends = match number {
            Dependence::Direct(cell) => return (cell.set(&self.network, value), 0.0),
            Dependence::Border(ends) => {
                ends.iter().zip([1.0 - value, value]).filter_map(|(end, share)| Some((end.as_ref()?, share)))
            }
        };
        let reduced = self.reduced.as_ref().expect("only a reduced diagram has a border");
        let mut shares = ends.clone().map(|(end, share)| share.ln() + end.log_evidence).collect_vec();
        let log_evidence = normalise_logs(&mut shares);
        let mut weights = vec![0.0; self.whole.combinations(&reduced.border).count()];
        for ((end, _), share) in ends.zip(shares) {
            weights.iter_mut().zip(&end.tables[0]).for_each(|(weight, p)| *weight += share * p);
        }
        (Arc::new(reduced.weighted(&weights)), log_evidence)
    }

    /// A value at which `plan`, which is best at `value`, is no longer so if it ever stops being so.
    fn far_end(
        &mut self,
        number: &Dependence,
        plan: &Plan,
        value: f64,
        is_above: bool,
    ) -> Result<Option<f64>, InferError> {
        let network = &*self.network.clone();
        let cell = match number {
            Dependence::Direct(cell) if !network.node(cell.node).has_table() => cell,
            _ => return Ok(Some(f64::from(is_above))),
        };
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
        number: &Dependence,
        plan: &Plan,
        value: f64,
        mut far: f64,
    ) -> Result<Option<(f64, f64)>, InferError> {
        let (here, mut found) = (self.at(number, value), None);
        while far != value {
            let (there, left_out) = self.at(number, far);
            self.solver.set_network(there.clone());
            // If the findings are impossible at one end, the number only scales every plan alike.
            if left_out + self.solver.log_probability(&self.findings, self.progress)? == f64::NEG_INFINITY {
                break;
            }
            let (rival, (kept, log_there)) = (self.solve(there.clone())?, self.follow(&there, plan)?);
            let ahead = rival.gain_over(&kept);
            if ahead == 0.0 {
                break;
            }
            let (rival_here, log_here) = self.follow(&here.0, &rival)?;
            let behind = plan.gain_over(&rival_here);
            let evidence_ratio = (log_there + left_out - log_here - here.1).exp();
            let crossing = value + (far - value) * behind / (behind + ahead * evidence_ratio);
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
        self.solver.plan(&self.findings, self.progress)
    }

    /// What keeping to `plan` is worth in `network`, and ln P(findings) there.
    fn follow(&mut self, network: &Network, plan: &Plan) -> Result<(Arc<Plan>, f64), InferError> {
        self.follower.set_network(Arc::new(network.following(&plan.rules)));
        let log_evidence = self.follower.log_probability(&self.findings, self.progress)?;
        Ok((self.follower.plan(&self.findings, self.progress)?, log_evidence))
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
