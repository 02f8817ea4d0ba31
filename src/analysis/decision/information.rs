//! The value of information: what seeing a chance node before the first open decision would add to the best plan.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::reduced::Reduced;
use crate::analysis::conditioning::{Conditioned, JointEntry, PairwiseJoints, possible, supposing};
use crate::infer::decision::{Plan, Policy, Standing, beats};
use crate::infer::{Engine, InferError};
use crate::model::{Finding, NodeId};

/// A lone decision that sees more combinations than this is solved anew for each thing that might be seen.
const MOST_SIGHTS: usize = 256;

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
    let (network, plan) = (engine.network, engine.plan()?);
    let telling =
        nodes.iter().copied().filter(|&node| plan.standing(node) == Some(Standing::Telling)).collect_vec();
    let seen = network.ids().filter(|&node| plan.standing(node) == Some(Standing::Seen)).collect_vec();
    let mut choices = match &plan.policies[..] {
        _ if telling.is_empty() => Vec::new(),
        [policy] if network.combinations(&seen).count() <= MOST_SIGHTS => {
            by_pairwise_joints(engine, &plan, policy, &seen, &telling)?
        }
        _ => by_solving_again(engine, &plan, &telling)?,
    }
    .into_iter();
    let value_of = |node: NodeId| {
        let standing = plan.standing(node)?;
        let choices = if standing == Standing::Telling { choices.next()? } else { Vec::new() };
        let value = choices.iter().fold(0.0, |sum, seen| sum + seen.p * seen.gain);
        Some(ValueOfInformation { node, value, standing, choices })
    };
    Ok(nodes.iter().copied().filter_map(value_of).sorted_by(|a, b| b.value.total_cmp(&a.value)).collect())
}

/// Solves for each state of each candidate: a reduced diagram if there is one, and otherwise the whole.
fn by_solving_again(
    engine: &mut Conditioned,
    plan: &Plan,
    candidates: &[NodeId],
) -> Result<Vec<Vec<InformedChoice>>, InferError> {
    let Conditioned { network, findings, progress, .. } = *engine;
    let (beliefs, reduced) = (engine.beliefs(candidates)?, Reduced::new(network, findings, plan));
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

/// With one open decision, a few propagations serve all the candidates together. It has `seen` some nodes anyway.
fn by_pairwise_joints(
    engine: &mut Conditioned,
    plan: &Plan,
    policy: &Policy,
    seen: &[NodeId],
    candidates: &[NodeId],
) -> Result<Vec<Vec<InformedChoice>>, InferError> {
    let (network, decision) = (engine.network, policy.decision);
    let allowed = policy.utilities.iter().positions(Option::is_some).collect_vec();
    let (sights, options) = (network.combinations(seen), policy.utilities.len());
    // For each candidate and state: P(sight | state) × the expected utility, of each option after each sight.
    let zeros = |&node: &NodeId| vec![vec![0.0; sights.count() * options]; network.node(node).states.len()];
    let mut sums = candidates.iter().map(zeros).collect_vec();
    let mut beliefs = vec![Vec::new(); candidates.len()];
    for utility in network.utilities() {
        let (parents, payoffs) =
            (&network.node(utility).parents, network.node(utility).payoffs().unwrap_or_default());
        let subject =
            seen.iter().chain(parents).copied().filter(|&node| node != decision).unique().collect_vec();
        let (rows, payoff_rows) = (network.combinations(&subject), network.rows(utility));
        let places =
            parents.iter().map(|parent| subject.iter().position(|node| node == parent)).collect_vec();
        // Options share their probabilities unless the decision acts on a chance node.
        let acts = network.children(decision).iter().any(|&child| network.node(child).is_chance());
        for alike in allowed.chunks(if acts { 1 } else { options }) {
            let mut findings = engine.findings.clone();
            findings.set(decision, Finding::forced(alike[0]));
            let engine = &mut engine.given(&findings);
            let joints = PairwiseJoints::new(engine, &subject, candidates)?;
            let pays = |row: usize| {
                let states = rows.states(row);
                let payoff = |&option: &usize| {
                    payoffs
                        [payoff_rows.index(places.iter().map(|place| place.map_or(option, |at| states[at])))]
                };
                alike.iter().map(payoff).collect_vec()
            };
            let pays = (0..rows.count()).map(pays).collect_vec();
            let add = |sums: &mut [f64], row: usize, p: f64| {
                let sight = row / (rows.count() / sights.count());
                for (option, payoff) in alike.iter().zip(&pays[row]) {
                    sums[sight * options + option] += p * payoff;
                }
            };
            joints.visit(engine, |JointEntry { node, state, row, p }| {
                let at = candidates.binary_search(&node).expect("it is a candidate");
                add(&mut sums[at][state], row, p / joints.belief(node)[state]);
            })?;
            let mut regardless = vec![0.0; sights.count() * options];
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
    }
    let planned = |sight: usize| {
        let states = sights.states(sight);
        plan.rules[0].choice(network, |node| states[seen.binary_search(&node).expect("it is seen")])
    };
    let planned = (0..sights.count()).map(planned).collect_vec();
    let choices = |(sums, belief): (&Vec<Vec<f64>>, &Vec<f64>)| {
        possible(belief)
            .map(|(state, p)| informed_choice(decision, state, p, &sums[state], &planned, &allowed))
            .collect()
    };
    Ok(sums.iter().zip(&beliefs).map(choices).collect())
}

/// Chooses anew after each sight, from its share of each option's utility. A tie keeps to the `planned` option.
fn informed_choice(
    decision: NodeId,
    state: usize,
    p: f64,
    sums: &[f64],
    planned: &[usize],
    allowed: &[usize],
) -> InformedChoice {
    let (mut value, mut gain, mut chosen) = (0.0, 0.0, Vec::new());
    for (utilities, &planned) in sums.chunks(sums.len() / planned.len()).zip(planned) {
        let better = |best: usize, &next: &usize| {
            let size = utilities[next].abs().max(utilities[best].abs());
            if beats(utilities[next], utilities[best], size) { next } else { best }
        };
        let best = allowed.iter().fold(planned, better);
        value += utilities[best];
        gain += utilities[best] - utilities[planned];
        if utilities.iter().any(|&utility| utility != 0.0) {
            chosen.push(best);
        }
    }
    let best = if chosen.is_empty() { Some(planned[0]) } else { chosen.into_iter().all_equal_value().ok() };
    InformedChoice { state, p, best: vec![(decision, best)], value, gain }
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
        for seed in 0..400 {
            let (network, findings) = &random_case(&mut seeded(seed));
            let (exact, brute) =
                (&mut Engine::new(network.clone(), 1 << 30), BruteForce::new(network, findings));
            let engine = &mut Conditioned { exact, network, findings, progress: &Progress::default() };
            let Ok(plan) = engine.plan() else { continue };
            reduced +=
                usize::from(plan.policies.len() > 1 && Reduced::new(network, findings, &plan).is_some());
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
    }
}
