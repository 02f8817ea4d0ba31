//! Every sampler against brute force.

use itertools::Itertools;

use super::*;
use crate::infer::Engine;
use crate::model::{Column, Finding, Findings, Kind, Model, Network, Node, NodeId, NodeKey};
use crate::testing::{
    brute_joint, brute_posterior, random_findings, random_gate, random_network, seeded, two_state_model,
    worlds,
};

fn estimate(
    method: SamplingMethod,
    network: &Network,
    findings: &Findings,
    samples: u64,
    seed: u64,
) -> Result<Estimate, SamplingError> {
    estimate_within(method, network, findings, samples, seed, 1 << 30)
}

pub(super) fn estimate_within(
    method: SamplingMethod,
    network: &Network,
    findings: &Findings,
    samples: u64,
    seed: u64,
    memory_limit: u64,
) -> Result<Estimate, SamplingError> {
    let (target, progress) = (
        SamplingTarget { network, findings, nodes: &network.ids().collect_vec(), between: None },
        Progress::default(),
    );
    let mut sampler = Sampler::new(method, target, seed, memory_limit, &progress)?;
    sampler.draw(samples / 3, &progress)?;
    sampler.draw(samples - samples / 3, &progress)?;
    sampler.estimate()
}

/// How many standard errors each state's estimate lies from the truth.
fn misses(estimate: &Estimate, network: &Network, findings: &Findings) -> Vec<f64> {
    let of_node = |node| {
        brute_posterior(network, findings, &[node]).unwrap().into_iter().zip(estimate.of(node).unwrap())
    };
    let miss = |(exact, found): (f64, &StateEstimate)| {
        assert!(exact > 0.0 || found.p == 0.0, "an impossible state was drawn");
        (found.p - exact).abs() / found.standard_error.max(1e-9)
    };
    network.ids().flat_map(of_node).map(miss).collect()
}

#[test]
fn estimates_lie_within_their_errors_and_impossible_evidence_gets_none() {
    for method in SamplingMethod::ALL {
        let (mut rng, mut all_misses) = (seeded(1), Vec::new());
        for seed in 0..24 {
            let network = random_network(&mut rng, 6, [0.0, 0.1, 0.4][seed as usize % 3]);
            let findings = random_findings(&mut rng, &network);
            let evidence = brute_joint(&network, &findings, &[])[0];
            let result = estimate(method, &network, &findings, 4000, seed);
            assert_eq!(result.is_ok(), evidence > 0.0, "{method:?} {seed}");
            let Ok(estimate) = result else { continue };
            let off = estimate.log_evidence.map_or(0.0, |log| (log - evidence.ln()).abs());
            assert!(off < 5.0 / estimate.effective.sqrt(), "{method:?} {seed}");
            all_misses.extend(misses(&estimate, &network, &findings).into_iter().filter(|&miss| miss > 1e-3));
        }
        let typical =
            (all_misses.iter().map(|miss| miss * miss).sum::<f64>() / all_misses.len() as f64).sqrt();
        assert!((0.7..1.3).contains(&typical), "{method:?}: the errors are off by a factor of {typical}");
        assert!(all_misses.iter().all(|&miss| miss < 5.0), "{method:?}");
    }
}

#[test]
fn gibbs_crosses_zeros_and_near_zeros() {
    for slip in [0.0, 1e-9] {
        let (same, differ) = ([1.0 - slip, slip], [slip, 1.0 - slip]);
        let (copy, parity) = ([same, differ].concat(), [same, differ, differ, same].concat());
        let network = two_state_model(&[
            ("A", &[], &[0.9, 0.1]),
            ("B", &[0], &copy),
            ("C", &[3], &[0.7, 0.3, 0.4, 0.6]),
            ("D", &[], &[0.5, 0.5]),
            ("Same", &[1, 2], &parity),
        ]);
        let (network, findings) =
            (network.compile().unwrap(), [(4, Finding::observed(0))].into_iter().collect());
        let estimate = estimate(SamplingMethod::Gibbs, &network, &findings, 4000, 1).unwrap();
        assert_eq!(estimate.largest_block, 3);
        assert!(
            estimate.of(0).unwrap()[0].standard_error < 0.02
                && misses(&estimate, &network, &findings).iter().all(|&miss| miss < 4.0)
        );
    }
}

#[test]
fn gibbs_is_refused_rather_than_split_nodes_that_zeros_tie() {
    let copy = [1.0, 0.0, 0.0, 1.0];
    let network = two_state_model(&[
        ("A", &[], &[0.5, 0.5]),
        ("B", &[0], &copy),
        ("Sign", &[1], &[0.9, 0.1, 0.2, 0.8]),
    ]);
    let (network, findings) = (network.compile().unwrap(), [(2, Finding::observed(0))].into_iter().collect());
    let target = SamplingTarget { network: &network, findings: &findings, nodes: &[0], between: None };
    let refusal = |method, bytes| Sampler::new(method, target, 1, bytes, &Progress::default()).err();
    assert_eq!(refusal(SamplingMethod::Gibbs, 8), Some(SamplingError::BlockTooLarge { nodes: 2 }));
    assert_eq!(
        (refusal(SamplingMethod::Gibbs, 1 << 10), refusal(SamplingMethod::Weighting, 8)),
        (None, None)
    );
}

#[test]
fn weights_far_below_the_smallest_number_still_count() {
    let sign = |at| Node {
        parents: vec![NodeKey::nth(0).into()],
        kind: Kind::Chance(vec![1e-100, 1.0, if at == 1 { 3e-100 } else { 1e-100 }, 1.0].into()),
        ..Node::new(NodeKey::nth(at), format!("Sign{at}"), ["true", "false"])
    };
    let mut model: Model = two_state_model(&[("Cause", &[], &[0.5, 0.5])]);
    for at in 1..=20 {
        model.nodes.push(sign(at));
    }
    let (network, findings) =
        (model.compile().unwrap(), (1..=20).map(|at| (at, Finding::observed(0))).collect());
    for method in [SamplingMethod::Weighting, SamplingMethod::Gibbs] {
        let estimate = estimate(method, &network, &findings, 4000, 1).unwrap();
        assert!((estimate.of(0).unwrap()[0].p - 0.25).abs() < 0.03);
        assert!(
            estimate.log_evidence.is_none_or(|log| (log - 2f64.ln() - 20.0 * 1e-100f64.ln()).abs() < 0.05)
        );
    }
}

#[test]
fn the_bound_on_the_mean_squared_weight_holds_and_is_exact_given_room() {
    let mut rng = seeded(3);
    for _ in 0..20 {
        let network = random_network(&mut rng, 7, 0.1);
        let findings = random_findings(&mut rng, &network);
        let row_weight = |(node, finding): (NodeId, &Finding), states: &[usize]| {
            let row = network.node(node).row(network.row_in(node, states));
            let weighed = row.iter().enumerate().map(|(state, p)| p * finding.weight(state));
            if findings.is_forced(node) { 1.0 } else { weighed.sum::<f64>() }
        };
        let weight =
            |states: &[usize]| findings.iter().map(|found| row_weight(found, states)).product::<f64>();
        let exact: f64 = worlds(&network, &findings).iter().map(|(states, p)| p * weight(states)).sum();
        let [cramped, roomy] = [1, 1 << 20].map(|entries| {
            weighted::log_mean_square_bound(&network, &findings, entries, &Progress::default()).unwrap().exp()
        });
        assert!(cramped >= exact * (1.0 - 1e-9) && (roomy - exact).abs() < 1e-9, "{cramped} {roomy} {exact}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let network = random_network(&mut seeded(2), 8, 0.0);
    let findings = random_findings(&mut seeded(2), &network);
    for method in SamplingMethod::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| estimate(method, &network, &findings, 15_000, 7).unwrap())
        });
        assert_eq!(one, three);
    }
}

/// Eight causes of three states, three wide gates that have them all, and a gate below the last of those.
fn wide_gates(seed: u64) -> Network {
    let (rng, mut model) = (&mut seeded(seed), Model::default());
    for at in 0..12 {
        let mut node = Node::new(NodeKey::nth(at), format!("N{at}"), ["a", "b", "c"]);
        let parents = [0..0, 0..8, 10..11][usize::from(at >= 8) + usize::from(at == 11)].clone();
        node.parents = parents.map(|parent| NodeKey::nth(parent).into()).collect();
        let mut gate = random_gate(rng, &model, &node);
        gate.causes
            .iter_mut()
            .flatten()
            .enumerate()
            .for_each(|(at, p)| *p = 0.3 * *p + 0.7 * f64::from(at % 3 == 0));
        (gate.severity, gate.leak) = (vec![2, 0, 1], vec![0.7, 0.2, 0.1]);
        node.kind = gate.into();
        model.nodes.push(node);
    }
    model.compile().unwrap()
}

#[test]
fn every_sampler_draws_wide_gates_without_their_tables() {
    let findings = [(8, Finding::observed(0)), (9, Finding::observed(2)), (11, Finding::observed(1))]
        .into_iter()
        .collect();
    for seed in 0..3 {
        let (network, progress) = (wide_gates(seed), &Progress::default());
        assert!(network.node(8).is_wide());
        let all = network.ids().collect_vec();
        let exact =
            Engine::new(Arc::new(network.clone()), 1 << 30).beliefs(&findings, &all, progress).unwrap();
        // With so little memory, Gibbs must take the causes one at a time.
        for (method, memory) in SamplingMethod::ALL.into_iter().zip([1 << 30, 1 << 30, 1 << 10]) {
            let found = estimate_within(method, &network, &findings, 6000, seed, memory).unwrap();
            for (p, found) in
                all.iter().flat_map(|&node| exact.of(node).unwrap().iter().zip(found.of(node).unwrap()))
            {
                assert!(
                    (found.p - p).abs() <= 4.5 * found.standard_error,
                    "{method:?} {seed}: {found:?} for {p}"
                );
            }
        }
        let mut firsts = [0.0; 12];
        let count = |columns: Vec<Column>| {
            for (first, column) in firsts.iter_mut().zip(columns) {
                *first += (0..column.rows())
                    .filter(|&row| column.at(row) == Some(Finding::observed(0)))
                    .count() as f64;
            }
            Ok::<_, SamplingError>(())
        };
        let sampler = CaseSampler::new(&network, &findings, 1 << 30, progress).unwrap();
        sampler.run(seed, 2000, &all, progress, |columns| columns, count).unwrap();
        assert!(
            all.iter().all(|&node| (firsts[node] / 2000.0 - exact.of(node).unwrap()[0]).abs() < 0.05),
            "{firsts:?}"
        );
    }
}
