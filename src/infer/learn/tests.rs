//! Learning against EM by brute force.

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::network::{Finding, Findings, Network};
use crate::testing::{
    assert_close, brute_joint, brute_posterior, random_network, seeded, two_state_draft, worlds,
};

type Case = Vec<(NodeId, usize)>;

fn fit(draft: &Draft, cases: &[Case], prior: f64) -> (Learned, Network) {
    let structure = Structure::new(draft).unwrap();
    let mut counters = [Counter::new(&structure), Counter::new(&structure)];
    cases.iter().enumerate().for_each(|(at, case)| counters[at % 2].add(case.iter().copied()).unwrap());
    let [mut counter, other] = counters;
    counter.merge(other).unwrap();
    let (learned, mut draft) = (learn(counter, prior, 1 << 30, &Progress::default()).unwrap(), draft.clone());
    learned.apply(&mut draft);
    (learned, draft.validate().unwrap())
}

/// Cases drawn from `network`, in which each node shows with the chance that `shown` gives it.
fn cases(rng: &mut StdRng, network: &Network, count: usize, shown: impl Fn(NodeId) -> f64) -> Vec<Case> {
    let worlds = worlds(network, &Findings::default());
    let case = |_| {
        let (states, _) = worlds.choose_weighted(rng, |(_, p)| *p).unwrap();
        states.iter().copied().enumerate().filter(|&(node, _)| rng.random_bool(shown(node))).collect()
    };
    (0..count).map(case).collect()
}

/// Asserts that a round of textbook EM leaves the tables where they are, and agrees on the likelihood.
fn assert_settled(learned: &Learned, network: &Network, cases: &[Case]) {
    let findings = cases
        .iter()
        .map(|case| case.iter().map(|&(node, state)| (node, Finding::observed(state))).collect::<Findings>());
    let log_likelihood = findings.clone().map(|findings| brute_joint(network, &findings, &[])[0].ln()).sum();
    assert_close(&[learned.log_likelihood], &[log_likelihood]);
    for node in network.ids() {
        let family = [&network.node(node).parents[..], &[node]].concat();
        let mut counts = vec![learned.prior; network.node(node).table().len()];
        for findings in findings.clone() {
            let shares = brute_posterior(network, &findings, &family).unwrap();
            counts.iter_mut().zip(shares).for_each(|(count, share)| *count += share);
        }
        for (row, counts) in counts.chunks(network.node(node).states.len()).enumerate() {
            let total: f64 = counts.iter().sum();
            let expected = network.node(node).row(row).iter().map(|p| p * total).collect_vec();
            approx::assert_abs_diff_eq!(counts, &expected[..], epsilon = 1e-5);
        }
    }
}

#[test]
fn em_ends_where_textbook_em_stands_still() {
    let mut rng = seeded(1);
    for trial in 0..12 {
        let network = random_network(&mut rng, 5, 0.2);
        let cases = cases(&mut rng, &network, 25, |_| [1.0, 0.8, 0.5][trial % 3]);
        let (learned, fitted) = fit(&network.to_draft(), &cases, [0.0, 0.5][trial % 2]);
        assert!(learned.converged);
        assert_eq!(learned.rounds == 0, trial % 3 == 0);
        assert_settled(&learned, &fitted, &cases);
    }
}

#[test]
fn a_gap_too_large_to_enumerate_is_filled_alike() {
    let (names, parents) = ((0..12).map(|at| format!("N{at}")).collect_vec(), (0..12).collect_vec());
    let link = |at: usize| {
        (&*names[at], &parents[at.saturating_sub(1)..at], &[0.9, 0.1, 0.2, 0.8][..2 + 2 * at.min(1)])
    };
    let draft = two_state_draft(&(0..12).map(link).collect_vec());
    let cases = [vec![(0, 0), (11, 1)], (0..12).map(|node| (node, node / 5 % 2)).collect()];
    let (learned, fitted) = fit(&draft, &cases, 1.0);
    assert_settled(&learned, &fitted, &cases);
}

#[test]
fn a_hidden_cause_is_found_from_even_tables_and_from_tables_that_forbid_the_cases() {
    let with_signs = |sign: &[f64]| {
        two_state_draft(&[
            ("Cause", &[], &[0.5, 0.5]),
            ("A", &[0], sign),
            ("B", &[0], sign),
            ("C", &[0], sign),
        ])
    };
    let truth = with_signs(&[0.9, 0.1, 0.1, 0.9]).validate().unwrap();
    let cases = cases(&mut seeded(1), &truth, 2000, |node| if node == 0 { 0.0 } else { 1.0 });
    for start in [[0.5; 4], [1.0, 0.0, 1.0, 0.0]] {
        let (_, fitted) = fit(&with_signs(&start), &cases, 1.0);
        let contrast = (fitted.node(1).row(0)[0] - fitted.node(1).row(1)[0]).abs();
        assert!((contrast - 0.8).abs() < 0.05, "{contrast}");
    }
}

#[test]
fn a_row_that_no_case_reaches_is_even_and_is_named() {
    let draft = two_state_draft(&[("A", &[], &[]), ("B", &[0], &[])]);
    let (learned, fitted) = fit(&draft, &[vec![(0, 0), (1, 1)], vec![(0, 0)], vec![]], 0.0);
    assert_eq!(fitted.node(1).table(), [0.0, 1.0, 0.5, 0.5]);
    assert_eq!(learned.unreached(1, 2).collect_vec(), [1]);
    assert_eq!(learned.seen, Seen { cases: 2, blank: 1, by_node: vec![2, 1] });
}
