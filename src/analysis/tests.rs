//! Every analysis held to brute force, on random networks with zeros and every kind of finding.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::conditioning::{Conditioned, TargetState, possible};
use super::information::{MutualInformation, rank_by_information};
use super::joint::joint;
use super::mpe::explanation;
use super::sensitivity::{CptEntry, sensitivity};
use super::withdrawals::{Withdrawal, withdraw_each};
use crate::infer::{Engine, InferError};
use crate::model::{Finding, Findings, Network, NodeId};
use crate::progress::Progress;
use crate::testing::{
    assert_close, brute_joint, brute_posterior, random_findings, random_network, seeded, two_state_model,
};

struct RandomCase {
    network: Arc<Network>,
    findings: Findings,
    engine: Engine,
    target: TargetState,
}

impl RandomCase {
    fn new(network: Network, findings: Findings, mut rng: StdRng) -> Self {
        let target = TargetState { node: 0, state: rng.random_range(0..network.node(0).states.len()) };
        let network = Arc::new(network);
        Self { engine: Engine::new(network.clone(), 1 << 30), network, findings, target }
    }

    fn ask<T>(&mut self, ask: impl FnOnce(&mut Conditioned, TargetState) -> Result<T, InferError>) -> T {
        let Self { engine: exact, network, findings, target } = self;
        ask(&mut Conditioned { exact, network, findings, progress: &Progress::default() }, *target).unwrap()
    }

    fn brute(&self, nodes: &[NodeId]) -> Vec<f64> {
        brute_posterior(&self.network, &self.findings, nodes).unwrap()
    }

    fn unobserved(&self) -> impl Iterator<Item = NodeId> {
        self.network.ids().filter(|&node| self.findings.state(node).is_none())
    }
}

/// Cases whose findings are possible.
fn cases(count: usize, nodes: usize) -> impl Iterator<Item = RandomCase> {
    let case = move |seed: u64| {
        let mut rng = seeded(seed);
        let network = random_network(&mut rng, nodes, [0.0, 0.3][seed as usize % 2]);
        let findings = random_findings(&mut rng, &network);
        brute_posterior(&network, &findings, &[]).map(|_| RandomCase::new(network, findings, rng))
    };
    (0..).filter_map(case).take(count)
}

fn entropy(p: &[f64]) -> f64 {
    -possible(p).map(|(_, p)| p * p.log2()).sum::<f64>()
}

#[test]
fn information_is_the_entropy_that_two_nodes_share() {
    for mut case in cases(100, 6) {
        let ranking = case.ask(rank_by_information);
        let own = case.brute(&[0]);
        assert_abs_diff_eq!(ranking.entropy, entropy(&own), epsilon = 1e-12);
        assert!(
            ranking.candidates.iter().map(|one| one.node).sorted().eq(case.unobserved().filter(|&n| n != 0))
        );
        assert!(ranking.candidates.is_sorted_by(|a, b| a.bits >= b.bits));
        for MutualInformation { node, bits, outcomes } in ranking.candidates {
            let (other, both) = (case.brute(&[node]), case.brute(&[node, 0]));
            assert_abs_diff_eq!(bits, entropy(&own) + entropy(&other) - entropy(&both), epsilon = 1e-12);
            for (state, p) in outcomes {
                assert_close(&[p], &[both[state * own.len() + case.target.state] / other[state]]);
            }
        }
    }
}

fn check_withdrawals(mut case: RandomCase) {
    let found = case.ask(withdraw_each);
    assert!(found.without.iter().map(|one| one.node).sorted().eq(case.findings.nodes()));
    for Withdrawal { node, posterior } in found.without {
        let mut others = case.findings.clone();
        others.clear(node);
        let expected = brute_posterior(&case.network, &others, &[0]);
        assert_close(&posterior.unwrap_or_default(), &expected.unwrap_or_default());
    }
}

#[test]
fn a_withdrawal_is_the_question_asked_without_that_finding() {
    for case in cases(200, 6) {
        check_withdrawals(case);
    }
}

#[test]
fn many_findings_are_withdrawn_together() {
    let nodes: [(&str, &[NodeId], &[f64]); 7] = [
        ("Query", &[], &[0.3, 0.7]),
        ("Hidden", &[0], &[0.9, 0.1, 0.2, 0.8]),
        ("Seen", &[0], &[0.6, 0.4, 0.1, 0.9]),
        ("Shared", &[1, 0], &[0.9, 0.1, 0.7, 0.3, 0.4, 0.6, 0.1, 0.9]),
        ("Weighed", &[1], &[0.5, 0.5, 1.0, 0.0]),
        ("Decisive", &[1], &[0.5, 0.5, 0.0, 1.0]),
        ("Barren", &[2], &[0.5, 0.5, 0.3, 0.7]),
    ];
    let findings = [
        Finding::soft(vec![0.2, 0.7]),
        Finding::observed(0),
        Finding::observed(1),
        Finding::soft(vec![3.0, 0.5]),
        Finding::observed(0),
    ];
    check_withdrawals(RandomCase::new(
        two_state_model(&nodes).compile().unwrap(),
        (1..).zip(findings).collect(),
        seeded(0),
    ));
}

#[test]
fn findings_with_children_are_withdrawn_together() {
    for seed in 0..10 {
        let rng = &mut seeded(seed);
        let mut nodes = Vec::new();
        for node in 0..60usize {
            let mut parents = (node.saturating_sub(4)..node).sample(rng, 2);
            parents.extend((node > 4).then_some(0));
            let mut row = |_| {
                let p = if rng.random_bool(0.02) { 1.0 } else { rng.random_range(0.1..0.9) };
                [p, 1.0 - p]
            };
            let table = (0..1 << parents.len()).flat_map(&mut row).collect_vec();
            nodes.push((format!("N{node}"), parents, table));
        }
        let nodes =
            nodes.iter().map(|(name, parents, table)| (&name[..], &parents[..], &table[..])).collect_vec();
        let findings = (1..60).step_by(2).map(|node| (node, Finding::observed(0))).collect();
        let mut case = RandomCase::new(two_state_model(&nodes).compile().unwrap(), findings, seeded(0));
        for Withdrawal { node, posterior } in case.ask(withdraw_each).without {
            let mut others = case.findings.clone();
            others.clear(node);
            assert_close(&posterior.unwrap(), &case.ask(|engine, _| engine.given(&others).posterior(0)));
        }
    }
}

#[test]
fn findings_can_be_impossible_without_an_intervention() {
    let copy: &[f64] = &[1.0, 0.0, 0.0, 1.0];
    let model = two_state_model(&[("A", &[], &[1.0, 0.0]), ("B", &[0], copy), ("C", &[1], copy)]);
    let findings = Findings::from_iter([(1, Finding::forced(1)), (2, Finding::observed(1))]);
    let mut case = RandomCase::new(model.compile().unwrap(), findings, seeded(0));
    let found = case.ask(withdraw_each);
    assert_eq!(found.without[0], Withdrawal { node: 1, posterior: None });
}

/// The target's probability with one entry set to `value` and the rest of its row scaled to suit.
fn answer_with(case: &RandomCase, (node, row, state): (NodeId, usize, usize), value: f64) -> f64 {
    let (mut table, states) =
        (case.network.node(node).table().to_vec(), case.network.node(node).states.len());
    let changed = &mut table[row * states..][..states];
    let scale = (1.0 - value) / (1.0 - changed[state]);
    for p in changed.iter_mut() {
        *p *= scale;
    }
    changed[state] = value;
    let mut model = case.network.to_model();
    model.nodes[case.network.key(node)].kind = table.into();
    brute_posterior(&model.compile().unwrap(), &case.findings, &[0]).unwrap()[case.target.state]
}

#[test]
fn a_swing_is_the_question_asked_with_that_entry_changed() {
    for mut case in cases(60, 4) {
        let found = case.ask(|engine, target| sensitivity(engine, target, 6));
        for entry in &found.entries {
            let answer = |value| answer_with(&case, (entry.node, entry.row, entry.state), value);
            assert_close(&entry.answers, &entry.varied.map(answer));
            let difference = (answer(entry.value + 1e-6) - answer(entry.value - 1e-6)) / 2e-6;
            assert_abs_diff_eq!(entry.slope, difference, epsilon = 1e-6);
        }
        let mut widest: f64 = 0.0;
        for node in case.network.ids() {
            let states = case.network.node(node).states.len();
            for (at, p) in possible(case.network.node(node).table()).filter(|&(_, p)| p < 1.0) {
                let answer = |value| answer_with(&case, (node, at / states, at % states), value);
                widest = widest.max((answer(2.0 * p / (1.0 + p)) - answer(p / (2.0 - p))).abs());
            }
        }
        assert_abs_diff_eq!(found.entries.first().map_or(0.0, CptEntry::swing), widest, epsilon = 1e-11);
    }
}

#[test]
fn an_explanation_is_the_largest_entry_of_the_joint() {
    for (round, mut case) in cases(100, 6).enumerate() {
        let nodes = (0..=round % 6).collect_vec();
        let expected = case.brute(&nodes);
        assert_close(&case.ask(|engine, _| joint(engine, &nodes)).table, &expected);
        let found = case.ask(|engine, _| explanation(engine, &nodes));
        let row = case.network.combinations(&nodes).index(found.states.iter().map(|&(_, state)| state));
        let largest = expected.iter().copied().fold(0.0, f64::max);
        assert_close(&[expected[row], found.log_posterior.unwrap().exp()], &[largest, largest]);
        assert_close(&[found.log_joint.exp()], &[brute_joint(&case.network, &case.findings, &nodes)[row]]);
        assert_eq!(found.summed_out, case.unobserved().filter(|node| !nodes.contains(node)).count());
    }
}

#[test]
fn the_sections_of_a_view_agree_on_whether_it_is_about_the_query() {
    for (view, sections) in super::ANALYSES.iter().into_group_map_by(|analysis| analysis.view) {
        assert!(sections.iter().map(|analysis| analysis.about_query).all_equal(), "{view}");
        assert!(!sections[0].commands.is_empty(), "no command shows {view}");
    }
}
