//! The value of information: what seeing a chance node before the first open decision would add to the best plan.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::reduced::Reduced;
use crate::analysis::conditioning::{Conditioned, JointEntry, PairwiseJoints, possible, supposing};
use crate::infer::decision::{Plan, Policy, Standing, Timeline, beats};
use crate::infer::factor::offsets;
use crate::infer::{Engine, InferError};
use crate::model::{Finding, Network, NodeId, Rule};

/// With more histories than this before the last decision, the plan is solved anew for each thing that might be seen.
const MOST_HISTORIES: usize = 256;

#[derive(Clone)]
pub struct ValueOfInformation {
    pub node: NodeId,
    /// The expected gain, in the payoffs' units.
    pub value: f64,
    /// Why a value is 0. A node that is `Telling` and worth nothing never changes a choice.
    pub standing: Standing,
    /// Each state that can happen. There are none unless the node is `Telling`.
    pub choices: Vec<InformedChoice>,
}

/// Something that may be seen, and how the plan fares once it has been.
#[derive(Clone)]
pub struct InformedChoice {
    pub state: usize,
    pub p: f64,
    /// Each open decision with its best option then, unless that turns on what else it sees.
    pub best: Vec<(NodeId, Option<usize>)>,
    /// The expected utility of the best plan then.
    pub value: f64,
    /// By how much that beats keeping to the plan that is best now.
    pub gain: f64,
}

/// For those of `nodes` that could be seen first, the most valuable first. `nodes` are in file order.
pub fn values_of_information(
    engine: &mut Conditioned,
    nodes: &[NodeId],
) -> Result<Vec<ValueOfInformation>, InferError> {
    let plan = engine.plan()?;
    let telling =
        nodes.iter().copied().filter(|&node| plan.standing(node) == Some(Standing::Telling)).collect_vec();
    let mut choices = informed_choices(engine, &plan, &telling)?.into_iter();
    let value_of = |node: NodeId| {
        let standing = plan.standing(node)?;
        let choices = if standing == Standing::Telling { choices.next()? } else { Vec::new() };
        let value = choices.iter().fold(0.0, |sum, seen| sum + seen.p * seen.gain);
        Some(ValueOfInformation { node, value, standing, choices })
    };
    Ok(nodes.iter().copied().filter_map(value_of).sorted_by(|a, b| b.value.total_cmp(&a.value)).collect())
}

/// For each of `candidates`, by whichever way is cheapest.
fn informed_choices(
    engine: &mut Conditioned,
    plan: &Plan,
    candidates: &[NodeId],
) -> Result<Vec<Vec<InformedChoice>>, InferError> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let Conditioned { network, findings, .. } = *engine;
    let histories = Histories::new(&Timeline::new(network, findings)?, plan);
    if let (Some(histories), [_]) = (&histories, &plan.policies[..]) {
        return histories.informed_choices(engine, candidates);
    }
    let reduced = Reduced::new(network, findings, plan);
    let states: usize = candidates.iter().map(|&node| network.node(node).states.len()).sum();
    match histories {
        Some(histories) if reduced.is_none() && histories.propagations() < states => {
            histories.informed_choices(engine, candidates)
        }
        _ => by_solving_again(engine, plan, reduced, candidates),
    }
}

/// Solves for each state of each candidate: a reduced diagram if there is one, and otherwise the whole.
fn by_solving_again(
    engine: &mut Conditioned,
    plan: &Plan,
    reduced: Option<Reduced>,
    candidates: &[NodeId],
) -> Result<Vec<Vec<InformedChoice>>, InferError> {
    let Conditioned { network, findings, progress, .. } = *engine;
    let beliefs = engine.beliefs(candidates)?;
    let parts = candidates.len() * (1 + usize::from(reduced.is_some()));
    let (mut weights, mut regardless) = (FxHashMap::default(), Vec::new());
    if let Some(Reduced { border, .. }) = &reduced {
        progress.part(0, 2);
        let joints = PairwiseJoints::new(engine, border, candidates)?;
        joints.visit(engine, |JointEntry { node, state, row, p }| {
            weights.entry((node, state)).or_insert_with(|| vec![0.0; joints.rows.len()])[row] = p;
        })?;
        regardless = joints.rows;
    }
    let mut uninformed = Engine::new(Arc::new(network.following(&plan.rules)), engine.exact.memory_limit());
    let mut all = Vec::new();
    for (at, &node) in candidates.iter().enumerate() {
        progress.part(parts - candidates.len() + at, parts);
        let mut choices = Vec::new();
        for (state, p) in possible(beliefs.of(node).expect("it was asked about")) {
            let [then, kept] = if let Some(reduced) = &reduced {
                reduced.solve(weights.get(&(node, state)).unwrap_or(&regardless), engine)?
            } else {
                let findings = supposing(findings, [(node, state)]);
                [engine.given(&findings).plan()?, uninformed.plan(&findings, progress)?]
            };
            let decisions = plan.policies.iter().map(|policy| policy.decision);
            let best = decisions.zip(then.policies.iter().map(Policy::only_choice)).collect();
            let (value, gain) = (then.expected_utility, then.gain_over(&kept));
            choices.push(InformedChoice { state, p, best, value, gain });
        }
        all.push(choices);
    }
    Ok(all)
}

/// Every way in which the open decisions and what they see can go. If those are few, a few propagations give the
/// expected utility of each, for all the candidates together.
struct Histories<'a> {
    network: &'a Network,
    /// See [`Timeline::history`].
    nodes: Vec<NodeId>,
    decisions: Vec<Turn>,
}

/// An open decision among the nodes of a history.
struct Turn {
    node: NodeId,
    allowed: Vec<usize>,
    /// Whether a chance node depends on it. If not, its options share their probabilities.
    acts: bool,
    /// The choice of the present plan, after each history up to it.
    planned: Vec<usize>,
}

impl<'a> Histories<'a> {
    /// `None` if they are too many.
    fn new(timeline: &Timeline<'a>, plan: &Plan) -> Option<Self> {
        let (network, nodes) = (timeline.network, timeline.history());
        if network.combinations(nodes.split_last()?.1).count() > MOST_HISTORIES {
            return None;
        }
        let turn = |(at, rule): (usize, &Rule)| Turn {
            node: rule.decision,
            allowed: timeline.allowed(rule.decision).into_iter().positions(|is_allowed| is_allowed).collect(),
            acts: network.children(rule.decision).iter().any(|&child| network.node(child).is_chance()),
            planned: offsets(network, &nodes[..at], [&rule.given])
                .iter()
                .map(|&[row]| rule.choices[row])
                .collect(),
        };
        let places = nodes.iter().positions(|&node| network.node(node).is_decision());
        Some(Self { decisions: places.zip(&plan.rules).map(turn).collect(), network, nodes })
    }

    /// The nodes but for the open decisions that settle both the history and the payoff of `utility`.
    fn subject(&self, utility: NodeId) -> Vec<NodeId> {
        let nodes = self.nodes.iter().chain(&self.network.node(utility).parents).copied().unique();
        nodes.filter(|&node| self.decisions.iter().all(|turn| turn.node != node)).collect()
    }

    /// The most that [`Self::informed_choices`] takes.
    fn propagations(&self) -> usize {
        let acting = self.decisions.iter().filter(|turn| turn.acts).map(|turn| turn.allowed.len());
        let rows = |utility| self.network.combinations(&self.subject(utility)).count();
        self.network.utilities().map(rows).fold(0, usize::saturating_add).saturating_mul(acting.product())
    }

    fn informed_choices(
        &self,
        engine: &mut Conditioned,
        candidates: &[NodeId],
    ) -> Result<Vec<Vec<InformedChoice>>, InferError> {
        let (network, count) = (self.network, self.network.combinations(&self.nodes).count());
        let (acting, idle): (Vec<_>, Vec<_>) = self.decisions.iter().partition(|turn| turn.acts);
        // For each candidate, state and history: P(what it sees | state, its choices) × the expected utility.
        let zeros = |&node: &NodeId| vec![vec![0.0; count]; network.node(node).states.len()];
        let mut sums = candidates.iter().map(zeros).collect_vec();
        let mut beliefs = vec![Vec::new(); candidates.len()];
        let settings = acting.iter().map(|turn| turn.allowed.iter().map(|&option| (turn.node, option)));
        for (utility, setting) in network.utilities().cartesian_product(settings.multi_cartesian_product()) {
            let mut findings = engine.findings.clone();
            for (decision, option) in
                idle.iter().map(|turn| (turn.node, turn.allowed[0])).chain(setting.clone())
            {
                findings.set(decision, Finding::forced(option));
            }
            let (engine, subject) = (&mut engine.given(&findings), self.subject(utility));
            let joints = PairwiseJoints::new(engine, &subject, candidates)?;

            let scopes = [&self.nodes[..], &network.node(utility).parents];
            let set =
                |node: &NodeId| setting.iter().find(|(own, _)| own == node).map_or(0, |&(_, option)| option);
            let start = scopes.map(|scope| network.combinations(scope).index(scope.iter().map(set)));
            let rows = offsets(network, &subject, scopes);
            let alike = offsets(network, &idle.iter().map(|turn| turn.node).collect_vec(), scopes);
            let payoffs = network.node(utility).payoffs().unwrap_or_default();
            let add = |sums: &mut [f64], row: usize, p: f64| {
                for [history, payoff] in &alike {
                    sums[start[0] + rows[row][0] + history] += p * payoffs[start[1] + rows[row][1] + payoff];
                }
            };
            joints.visit(engine, |JointEntry { node, state, row, p }| {
                let at = candidates.binary_search(&node).expect("it is a candidate");
                add(&mut sums[at][state], row, p / joints.belief(node)[state]);
            })?;
            let mut regardless = vec![0.0; count];
            possible(&joints.rows).for_each(|(row, p)| add(&mut regardless, row, p));
            for (at, &node) in candidates.iter().enumerate() {
                if joints.belief(node).is_empty() {
                    for sums in &mut sums[at] {
                        sums.iter_mut().zip(&regardless).for_each(|(sum, more)| *sum += more);
                    }
                } else {
                    beliefs[at] = joints.belief(node).to_vec();
                }
            }
        }
        // No joint gave the posterior of a candidate that is d-separated from every subject.
        for (belief, &node) in beliefs.iter_mut().zip(candidates).filter(|(belief, _)| belief.is_empty()) {
            *belief = engine.posterior(node)?;
        }
        let choices = |(sums, belief): (&Vec<Vec<f64>>, &Vec<f64>)| {
            possible(belief).map(|(state, p)| self.roll_back(state, p, &sums[state])).collect()
        };
        Ok(sums.iter().zip(&beliefs).map(choices).collect())
    }

    /// Chooses anew at each decision, from each history's share of the utility. A tie keeps to the planned option.
    fn roll_back(&self, state: usize, p: f64, sums: &[f64]) -> InformedChoice {
        let states = |node: NodeId| self.network.node(node).states.len();
        let turn_of = |node: NodeId| self.decisions.iter().find(|turn| turn.node == node);
        // For each history so far, its value and its gain over keeping to the plan from there.
        let (mut worths, mut choices) = (sums.iter().map(|&sum| [sum, 0.0]).collect_vec(), Vec::new());
        for &node in self.nodes.iter().rev() {
            let forks = worths.chunks(states(node));
            let Some(Turn { allowed, planned, .. }) = turn_of(node) else {
                let sum =
                    |fork: &[[f64; 2]]| [0, 1].map(|at| fork.iter().fold(0.0, |sum, worth| sum + worth[at]));
                worths = forks.map(sum).collect();
                continue;
            };
            let choose = |(fork, &planned): (&[[f64; 2]], &usize)| {
                let better = |best: usize, &next: &usize| {
                    let [own, other] = [fork[next][0], fork[best][0]];
                    if beats(own, other, own.abs().max(other.abs())) { next } else { best }
                };
                let best = allowed.iter().fold(planned, better);
                let is_at_stake = allowed.iter().any(|&option| fork[option][0] != 0.0);
                ([fork[best][0], fork[best][0] - fork[planned][0] + fork[planned][1]], (best, is_at_stake))
            };
            let chosen: Vec<_>;
            (worths, chosen) = forks.zip(planned).map(choose).unzip();
            choices.push(chosen);
        }
        let (mut reached, mut best) = (vec![0], Vec::new());
        for &node in &self.nodes {
            let Some(chosen) = turn_of(node).and_then(|_| choices.pop()) else {
                reached = reached.iter().flat_map(|at| at * states(node)..(at + 1) * states(node)).collect();
                continue;
            };
            let mut at_stake = reached.iter().map(|&at| chosen[at]).filter(|&(_, is_at_stake)| is_at_stake);
            let first = at_stake.next().unwrap_or(chosen[reached[0]]);
            best.push((node, at_stake.all(|other| other == first).then_some(first.0)));
            reached.iter_mut().for_each(|at| *at = *at * states(node) + chosen[*at].0);
        }
        let [value, gain] = worths[0];
        InformedChoice { state, p, best, value, gain }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::progress::Progress;
    use crate::testing::diagrams::{BruteForce, random_case};
    use crate::testing::seeded;

    #[test]
    fn an_observation_is_worth_what_it_adds_to_the_best_plan() {
        // For one open decision and for several, how many nodes were worth something.
        let mut valuable = [0; 2];
        let mut reduced = 0;
        // How often the two ways named other options, as they may in a tie, and how often the same.
        let mut named = [0; 2];
        for seed in 0..400 {
            let (network, findings) = &random_case(&mut seeded(seed));
            let (exact, brute) =
                (&mut Engine::new(network.clone(), 1 << 30), BruteForce::new(network, findings));
            let engine = &mut Conditioned { exact, network, findings, progress: &Progress::default() };
            let Ok(plan) = engine.plan() else { continue };
            reduced +=
                usize::from(plan.policies.len() > 1 && Reduced::new(network, findings, &plan).is_some());
            let telling =
                network.ids().filter(|&node| plan.standing(node) == Some(Standing::Telling)).collect_vec();
            if let Some(histories) = Histories::new(&Timeline::new(network, findings).unwrap(), &plan) {
                let found = histories.informed_choices(engine, &telling).unwrap().concat();
                let solved = by_solving_again(engine, &plan, None, &telling).unwrap().concat();
                for (found, solved) in found.iter().zip_eq(solved) {
                    let numbers = |seen: &InformedChoice| [seen.p, seen.value, seen.gain];
                    assert_abs_diff_eq!(numbers(found)[..], numbers(&solved)[..], epsilon = 1e-9);
                    named[usize::from(found.best == solved.best)] += 1;
                }
            }
            for ValueOfInformation { node, value, choices, .. } in
                values_of_information(engine, &network.ids().collect_vec()).unwrap()
            {
                let informed = brute.best(Some(node), None);
                assert_abs_diff_eq!(value, informed - plan.expected_utility, epsilon = 1e-9);
                if !choices.is_empty() {
                    assert_abs_diff_eq!(
                        choices.iter().map(|seen| seen.p * seen.value).sum::<f64>(),
                        informed,
                        epsilon = 1e-9
                    );
                }
                assert!(value == 0.0 || value > 1e-9, "seed {seed}: rounding left {value}");
                valuable[usize::from(plan.policies.len() > 1)] += usize::from(value > 0.0);
            }
        }
        assert!(valuable.iter().all(|&count| count > 15), "{valuable:?}");
        assert!(reduced > 15, "{reduced}");
        assert!(named[0] * 20 < named[1], "{named:?}");
    }
}
