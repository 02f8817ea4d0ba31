//! Holds factored gates to brute force, and large ones to their closed forms.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::infer::Engine;
use crate::model::{Finding, Findings, Model, Network};
use crate::progress::Progress;
use crate::testing::{Features, brute_joint, diagnostic, random_findings, random_model, seeded, worlds};

const AMPLE_MEMORY: u64 = 1 << 30;

/// Tiny chances must keep their digits too.
#[track_caller]
fn assert_same(found: &[f64], expected: &[f64]) {
    approx::assert_relative_eq!(found, expected, max_relative = 1e-10, epsilon = 0.0);
}

#[track_caller]
fn assert_marginals(network: &Network, findings: &Findings, answer: Option<QueryResult>) {
    let (worlds, mut expected) = (worlds(network, findings), Vec::new());
    let total: f64 = worlds.iter().map(|(_, p)| p).sum();
    let Some(answer) = answer else { return assert_eq!(total, 0.0) };
    for node in network.ids() {
        let share = |state| {
            worlds.iter().filter(|(states, _)| states[node] == state).map(|(_, p)| p / total).sum::<f64>()
        };
        expected.extend((0..network.node(node).states.len()).map(share));
    }
    assert_same(&[answer.log_total.exp()], &[total]);
    assert_same(&answer.posteriors, &expected);
}

#[test]
fn two_layers_and_chains_agree_with_brute_force_however_tiny_the_chances() {
    let (mut swept, progress) = (0, &Progress::default());
    for seed in 0..150 {
        let rng = &mut seeded(seed);
        let network = &diagnostic(rng, 4, 4, [1.0, 1e-9, 1e-30][seed as usize % 3]);
        let mut findings = random_findings(rng, network);
        for node in 4..7 {
            findings.set(node, Finding::observed(rng.random_range(0..2)));
        }
        let (context, all) = (
            QueryContext { network, findings: &findings, factors: &[], progress },
            &network.ids().collect_vec(),
        );
        let tree = &mut JunctionTree::new(AMPLE_MEMORY);
        assert_marginals(
            network,
            &findings,
            chains::solve(tree, context, QueryKind::Marginals(all)).unwrap(),
        );
        if let Some(layers) = TwoLayers::new(context, all, AMPLE_MEMORY) {
            assert_marginals(network, &findings, layers.solve(all, progress).unwrap());
            swept += 1;
        }
    }
    assert!(swept > 100, "{swept}");
}

#[test]
fn gates_anywhere_in_a_network_give_the_marginals_joints_and_maxima_of_brute_force() {
    let mut conditioned = 0;
    for seed in 0..200 {
        let rng = &mut seeded(seed);
        let network =
            &random_model(rng, 7, Features { gates: 0.7, ..Features::default() }).compile().unwrap();
        let (findings, progress) = (&random_findings(rng, network), &Progress::default());
        let (tree, all) = (&mut JunctionTree::new(AMPLE_MEMORY), network.ids().collect_vec());
        let mut ask =
            |query| solve(tree, QueryContext { network, findings, factors: &[], progress }, query).unwrap();
        assert_marginals(network, findings, ask(QueryKind::Marginals(&all)));
        let context = QueryContext { network, findings, factors: &[], progress };
        if let Some(settings) = Settings::new(context, &all, AMPLE_MEMORY) {
            assert_marginals(network, findings, settings.solve(context, &all, AMPLE_MEMORY).unwrap());
            conditioned += 1;
        }
        let some = [all.sample(rng, 3).copied().collect_vec()];
        let joint = brute_joint(network, findings, &some[0]);
        let Some(found) = ask(QueryKind::Joints(&some)) else { continue };
        assert_same(&found.posteriors.iter().map(|p| p * found.log_total.exp()).collect_vec(), &joint);
        let (best, most) =
            (ask(QueryKind::Map(&some[0])).unwrap(), joint.iter().copied().fold(0.0, f64::max));
        assert_same(
            &[best.log_total.exp(), joint[network.combinations(&some[0]).index(best.states)]],
            &[most; 2],
        );
    }
    assert!(conditioned > 100, "{conditioned}");
}

/// A hundred causes with the table `cause`, and signs that each have them all at `strength`.
fn signs(cause: &str, signs: usize, strength: f64) -> Engine {
    let causes = (0..100).map(|at| format!("C{at}")).collect_vec();
    let gate = format!(
        "{{parents: [{}], noisy_or: [{}]}}",
        causes.join(", "),
        vec![format!("{strength:e}"); 100].join(", ")
    );
    let nodes = causes
        .iter()
        .map(|name| format!("  {name}: {cause}\n"))
        .chain((0..signs).map(|at| format!("  S{at}: {gate}\n")));
    let model = Model::parse(&format!("nodes:\n{}  Age: {{p: 0.5}}", nodes.format(""))).unwrap();
    Engine::new(Arc::new(model.compile().unwrap()), AMPLE_MEMORY)
}

#[test]
fn a_hundred_causes_answer_with_or_without_a_parent_of_their_own() {
    let findings = [(100, Finding::observed(0)), (101, Finding::observed(1))].into_iter().collect();
    // The chance that this many signs are absent, when each cause has the chance `p`.
    let absent = |p: f64, signs: i32| (1.0 - p + p * 0.7f64.powi(signs)).powi(100);
    for (cause, chances) in [("{p: 0.01}", [0.01, 0.01]), ("{parents: [Age], p: [0.01, 0.03]}", [0.01, 0.03])]
    {
        let seen = |others: i32| {
            chances.iter().map(|&p| absent(p, others) - absent(p, others + 1)).sum::<f64>() / 2.0
        };
        let beliefs =
            signs(cause, 8, 0.3).beliefs(&findings, &(0..109).collect_vec(), &Progress::default()).unwrap();
        assert_same(
            &[beliefs.log_evidence.exp(), beliefs.of(107).unwrap()[1]],
            &[seen(1), seen(2) / seen(1)],
        );
    }
}

#[test]
fn findings_less_likely_than_the_smallest_double_keep_their_digits() {
    let findings = (100..104).map(|sign| (sign, Finding::observed(0))).collect();
    for cause in ["{p: 1/2}", "{parents: [Age], p: [1/2, 1/2]}"] {
        let beliefs = signs(cause, 5, 1e-100).beliefs(&findings, &[0, 104], &Progress::default()).unwrap();
        // Each sign has 1e-100 for each cause that holds, and these are the fourth and fifth moments of their count.
        let (fourth, fifth) = (6_626_862.5f64, 344_215_625.0);
        assert_same(&[beliefs.log_evidence], &[fourth.ln() - 400.0 * 10f64.ln()]);
        assert_same(
            &[beliefs.of(0).unwrap()[0], beliefs.of(104).unwrap()[0]],
            &[fifth / fourth / 100.0, fifth / fourth * 1e-100],
        );
    }
}

#[test]
fn many_signs_below_causes_that_share_many_parents_are_asked_about_one_at_a_time() {
    let names = |letter: char, count: usize| (0..count).map(move |at| format!("{letter}{at}"));
    let gate =
        format!("{{parents: [{}], noisy_or: [{}]}}", names('C', 30).join(", "), ["0.3"; 30].join(", "));
    let nodes = (names('S', 6).map(|name| format!("  {name}: {gate}\n"))).chain(
        (0..30).map(|at| format!("  C{at}: {{parents: [P{at}], p: [0.03, 0.01]}}\n  P{at}: {{p: 0.5}}\n")),
    );
    let network = Model::parse(&format!("nodes:\n{}", nodes.format(""))).unwrap().compile().unwrap();
    let (findings, all) = ([(0, Finding::observed(0))].into_iter().collect(), network.ids().collect_vec());
    let beliefs =
        Engine::new(Arc::new(network), AMPLE_MEMORY).beliefs(&findings, &all, &Progress::default()).unwrap();
    let absent = |signs: i32| (0.98 + 0.02 * 0.7f64.powi(signs)).powi(30);
    assert_same(
        &[beliefs.log_evidence.exp(), beliefs.of(5).unwrap()[1]],
        &[1.0 - absent(1), (absent(1) - absent(2)) / (1.0 - absent(1))],
    );
}
