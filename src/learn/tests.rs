//! Learning against EM by brute force.

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::model::{Cpd, Domain, Finding, Findings, Model, Network, NodeId, NodeKey};
use crate::testing::{
    assert_close, brute_joint, brute_posterior, random_network, seeded, two_state_model, worlds,
};

type TestCase = Vec<(NodeId, usize)>;

fn try_fit(
    model: &Model,
    cases: &[(TestCase, f64)],
    settings: &Settings,
) -> Result<(Learned, Model), LearnError> {
    let structure = Structure::new(model).unwrap();
    let mut counters = [Counter::new(&structure), Counter::new(&structure)];
    for (at, (case, weight)) in cases.iter().enumerate() {
        counters[at % 2].add(case.iter().copied(), [].into_iter(), *weight).unwrap();
    }
    let [mut counter, other] = counters;
    counter.merge(other).unwrap();
    let (learned, mut model) = (learn(counter, settings, 1 << 30, &Progress::default())?, model.clone());
    learned.apply(&mut model);
    Ok((learned, model))
}

/// Learns every table.
fn fit(model: &Model, cases: &[(TestCase, f64)], prior: f64) -> (Learned, Network) {
    let settings = Settings { prior: Prior::Even(prior), nodes: Some(model.nodes.keys().to_vec()) };
    let (learned, model) = try_fit(model, cases, &settings).unwrap();
    (learned, model.compile().unwrap())
}

fn findings(case: &TestCase) -> Findings {
    case.iter().map(|&(node, state)| (node, Finding::observed(state))).collect()
}

fn log_likelihood(network: &Network, cases: &[(TestCase, f64)]) -> f64 {
    cases.iter().map(|(case, weight)| weight * brute_joint(network, &findings(case), &[])[0].ln()).sum()
}

/// Every case that shows just the nodes from `first_shown` on, weighted as `total` cases would be.
fn ideal_cases(network: &Network, first_shown: NodeId, total: f64) -> Vec<(TestCase, f64)> {
    let shown = (first_shown..network.nodes().len()).collect_vec();
    let (rows, joint) = (network.combinations(&shown), brute_joint(network, &Findings::default(), &shown));
    let case = |(row, p): (usize, f64)| (shown.iter().copied().zip(rows.states(row)).collect(), p * total);
    joint.into_iter().enumerate().map(case).collect()
}

fn without_tables(model: &Model) -> Model {
    let mut bare = model.clone();
    for node in bare.nodes.iter_mut() {
        node.kind = Cpd::Missing.into();
    }
    bare
}

/// Cases drawn from `network`, in which each node shows with the chance that `shown` gives it.
fn cases(
    rng: &mut StdRng,
    network: &Network,
    count: usize,
    shown: impl Fn(NodeId) -> f64,
) -> Vec<(TestCase, f64)> {
    let worlds = worlds(network, &Findings::default());
    let case = |_| {
        let (states, _) = worlds.choose_weighted(rng, |(_, p)| *p).unwrap();
        (states.iter().copied().enumerate().filter(|&(node, _)| rng.random_bool(shown(node))).collect(), 1.0)
    };
    (0..count).map(case).collect()
}

/// Asserts that a round of textbook EM leaves the new tables where they are, and agrees on the likelihood.
fn assert_settled(before: &Model, learned: &Learned, network: &Network, cases: &[(TestCase, f64)]) {
    assert_close(&[learned.log_likelihood], &[log_likelihood(network, cases)]);
    for key in learned.nodes() {
        let node = network.id(key).unwrap();
        let (states, old) = (network.node(node).states.len(), before.numbers(key).ok());
        let family = [&network.node(node).parents[..], &[node]].concat();
        let mut counts = vec![0.0; network.node(node).table().len()];
        // A case with nothing seen at or below the node says nothing of it.
        let mut below = vec![node];
        for &other in network.parents_first() {
            if network.node(other).parents.iter().any(|parent| below.contains(parent)) {
                below.push(other);
            }
        }
        for (case, weight) in
            cases.iter().filter(|(case, _)| case.iter().any(|(node, _)| below.contains(node)))
        {
            let shares = brute_posterior(network, &findings(case), &family).unwrap();
            counts.iter_mut().zip(shares).for_each(|(count, share)| *count += weight * share);
        }
        for (row, counts) in counts.chunks(states).enumerate() {
            let found = network.node(node).row(row);
            let old = old.as_ref().map(|old| &old[row * states..][..states]);
            if learned.unreached().contains(&(key.into(), row)) {
                assert!(counts.iter().sum::<f64>() < 1e-4);
                assert_close(found, old.unwrap_or(&vec![1.0 / states as f64; states]));
                continue;
            }
            assert!(counts.iter().sum::<f64>() > 0.0);
            let added = |state: usize| match (learned.prior, old) {
                (Prior::Even(count), _) => count,
                (Prior::Trust(count), Some(old)) => count * old[state],
                (Prior::Trust(_), None) => 1.0,
            };
            let sums = (0..states).map(|state| counts[state] + added(state)).collect_vec();
            let expected = found.iter().map(|p| p * sums.iter().sum::<f64>()).collect_vec();
            approx::assert_abs_diff_eq!(&sums[..], &expected[..], epsilon = 1e-5);
        }
    }
}

#[test]
fn weighted_trusted_and_partial_fits_end_where_textbook_em_stands_still() {
    let mut rng = seeded(1);
    let priors = [Prior::Even(0.0), Prior::Even(0.5), Prior::Trust(4.0)];
    for (shown, prior, kind) in itertools::iproduct!([1.0, 0.8, 0.5], priors, 0..4) {
        let network = random_network(&mut rng, 5, 0.2);
        let mut before = network.to_model();
        let mut cases = cases(&mut rng, &network, 20, |node| if kind > 1 && node == 0 { 0.0 } else { shown });
        cases.iter_mut().for_each(|(_, weight)| *weight = *[0.25, 1.0, 7.0].choose(&mut rng).unwrap());
        if kind > 0 {
            before.nodes[NodeKey::nth(1)].kind = Cpd::Missing.into();
        }
        let nodes = (kind % 2 == 1).then(|| {
            network.ids().filter(|&node| node == 1 || rng.random_bool(0.5)).map(NodeKey::nth).collect_vec()
        });
        let (learned, after) = try_fit(&before, &cases, &Settings { prior, nodes: nodes.clone() }).unwrap();
        assert!(learned.converged, "{shown} {prior:?} {kind}");
        assert!(learned.rounds == 0 || shown < 1.0 || kind > 1);
        let is_shown =
            |node: &NodeId| cases.iter().flat_map(|(case, _)| case).any(|(shown, _)| shown == node);
        for node in network.ids() {
            let by_rule = (kind > 0 && node == 1)
                || (is_shown(&node) && network.node(node).parents.iter().all(is_shown));
            if !nodes.as_ref().map_or(by_rule, |nodes| nodes.contains(&network.key(node))) {
                assert_eq!(after.nodes.at(node), before.nodes.at(node));
            } else if is_shown(&node) {
                assert!(learned.table(network.key(node).into()).is_some());
            }
        }
        assert_settled(&before, &learned, &after.compile().unwrap(), &cases);
    }
}

#[test]
fn a_gap_too_large_to_enumerate_is_filled_alike() {
    let (names, parents) = ((0..12).map(|at| format!("N{at}")).collect_vec(), (0..12).collect_vec());
    let link = |at: usize| {
        (&*names[at], &parents[at.saturating_sub(1)..at], &[0.9, 0.1, 0.2, 0.8][..2 + 2 * at.min(1)])
    };
    let model = two_state_model(&(0..12).map(link).collect_vec());
    let cases = [(vec![(0, 0), (11, 1)], 2.0), ((0..12).map(|node| (node, node / 5 % 2)).collect(), 1.0)];
    for nodes in [vec![0], vec![0, 5, 11]] {
        let (learned, fitted) = try_fit(
            &model,
            &cases,
            &Settings { nodes: Some(nodes.into_iter().map(NodeKey::nth).collect()), ..Settings::default() },
        )
        .unwrap();
        assert_settled(&model, &learned, &fitted.compile().unwrap(), &cases);
    }
}

#[test]
fn a_hidden_cause_is_found_from_even_tables_and_from_tables_that_forbid_the_cases() {
    let with_signs = |sign: &[f64]| {
        two_state_model(&[
            ("Cause", &[], &[0.5, 0.5]),
            ("A", &[0], sign),
            ("B", &[0], sign),
            ("C", &[0], sign),
        ])
    };
    let truth = with_signs(&[0.9, 0.1, 0.1, 0.9]).compile().unwrap();
    let cases = cases(&mut seeded(1), &truth, 2000, |node| if node == 0 { 0.0 } else { 1.0 });
    for start in [[0.5; 4], [1.0, 0.0, 1.0, 0.0]] {
        let (_, fitted) = fit(&with_signs(&start), &cases, 1.0);
        let contrast = (fitted.node(1).row(0)[0] - fitted.node(1).row(1)[0]).abs();
        assert!((contrast - 0.8).abs() < 0.05, "{contrast}");
    }
}

#[test]
fn a_row_that_no_case_reaches_is_even_and_is_named() {
    let model = two_state_model(&[("A", &[], &[]), ("B", &[0], &[])]);
    let (learned, fitted) =
        fit(&model, &[(vec![(0, 0), (1, 1)], 1.0), (vec![(0, 0)], 1.0), (vec![], 1.0)], 0.0);
    assert_eq!(fitted.node(1).table(), [0.0, 1.0, 0.5, 0.5]);
    assert_eq!(learned.unreached().collect_vec(), [(NodeKey::nth(1).into(), 1)]);
    assert_eq!(learned.seen, CaseTotals { cases: 2.0, blank: 1, by_node: vec![2.0, 1.0], series: 0 });
}

#[test]
fn twins_that_agree_are_explained_by_a_cause_seen_only_on_its_own() {
    let model = without_tables(&two_state_model(&[("Cause", &[], &[]), ("A", &[0], &[]), ("B", &[0], &[])]));
    let cases = [
        (vec![(1, 0), (2, 0)], 50.0),
        (vec![(1, 1), (2, 1)], 50.0),
        (vec![(0, 0)], 1.0),
        (vec![(0, 1)], 1.0),
    ];
    let (learned, fitted) = fit(&model, &cases, 1.0);
    assert!(learned.converged && brute_posterior(&fitted, &findings(&vec![(1, 0)]), &[2]).unwrap()[0] > 0.95);
    assert_eq!(fit(&model, &cases, 1.0).1.nodes(), fitted.nodes());
}

/// A hidden node of six states, and three signs that each tend to take its state.
fn six_kinds() -> Network {
    let states = || (0..6).map(|state| state.to_string());
    let sign = (0..36).map(|cell| if cell / 6 == cell % 6 { 0.9 } else { 0.02 }).collect_vec();
    let mut model = two_state_model(&[
        ("Kind", &[], &[0.5, 0.3, 0.08, 0.06, 0.04, 0.02]),
        ("A", &[0], &sign),
        ("B", &[0], &sign),
        ("C", &[0], &sign),
    ]);
    for node in model.nodes.iter_mut() {
        node.domain = Domain::States(states().collect());
    }
    model.compile().unwrap()
}

#[test]
fn many_hidden_states_are_all_found_and_named_by_a_few_cases() {
    let truth = six_kinds();
    let mut cases = ideal_cases(&truth, 1, 1e4);
    cases.extend((0..6).map(|state| ((0..4).map(|node| (node, state)).collect(), 1.0)));
    let (_, fitted) = fit(&without_tables(&truth.to_model()), &cases, 0.0);
    approx::assert_abs_diff_eq!(fitted.node(1).table(), truth.node(1).table(), epsilon = 0.01);
}

#[test]
fn a_chain_of_hidden_nodes_fits_as_well_as_the_truth() {
    let link: &[f64] = &[0.9, 0.1, 0.15, 0.85];
    let truth = two_state_model(&[
        ("H", &[], &[0.5, 0.5]),
        ("I", &[0], link),
        ("J", &[0], link),
        ("A", &[1], link),
        ("B", &[1], link),
        ("C", &[2], link),
        ("D", &[2], link),
        ("E", &[0], link),
    ]);
    let (bare, truth) = (without_tables(&truth), truth.compile().unwrap());
    let cases = ideal_cases(&truth, 3, 1e3);
    assert!(fit(&bare, &cases, 0.0).0.log_likelihood > log_likelihood(&truth, &cases) - 1e-6);
}

#[test]
fn creeping_is_not_taken_for_convergence() {
    // Only the ten whole cases say how A and B go together, and each round goes a millionth of the way.
    let model = without_tables(&two_state_model(&[("A", &[], &[]), ("B", &[0], &[])]));
    let whole = [(0, 0, 4.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 4.0)]
        .map(|(a, b, weight)| (vec![(0, a), (1, b)], weight));
    let cases = [&whole[..], &[(vec![(1, 0)], 9e6), (vec![(1, 1)], 1e6)]].concat();
    let (learned, fitted) = fit(&model, &cases, 0.0);
    assert!(learned.converged);
    approx::assert_abs_diff_eq!(fitted.node(0).table()[0], 0.9 * 0.8 + 0.1 * 0.2, epsilon = 1e-5);
}

#[test]
fn a_kept_table_that_is_unsound_or_forbids_a_case_is_named() {
    let with_sign = |sign| two_state_model(&[("Cause", &[], &[0.5, 0.5]), ("Sign", &[0], sign)]);
    let settings = Settings { nodes: Some(vec![NodeKey::nth(0)]), ..Settings::default() };
    let (gap, whole) = ([(vec![(1, 1)], 1.0)], [(vec![(0, 0), (1, 1)], 1.0)]);
    let never = with_sign(&[1.0, 0.0, 1.0, 0.0]);
    assert_eq!(try_fit(&never, &gap, &settings).unwrap_err(), LearnError::RuledOut("Sign".into()));
    let holed = with_sign(&[0.0, 0.0, 0.5, 0.5]);
    assert_eq!(try_fit(&holed, &gap, &settings).unwrap_err(), LearnError::RuledOut("Sign".into()));
    assert_eq!(try_fit(&never, &whole, &settings).unwrap().0.ruled_out_by.as_deref(), Some("Sign"));
    assert!(matches!(
        try_fit(&with_sign(&[0.7, 0.1, 0.5, 0.5]), &gap, &settings),
        Err(LearnError::Unsound(_))
    ));
}
