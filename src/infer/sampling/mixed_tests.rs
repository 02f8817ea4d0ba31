//! Estimates and drawn cases against the exact engine, on models with every kind of node.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::infer::{Beliefs, Engine, InferError};
use crate::model::{Column, Evidence, Finding, Findings, Model, Network, NodeId};
use crate::testing::{Features, random_model, seeded};
use crate::text::number::Between;

const AMPLE_MEMORY: u64 = 1 << 30;

/// A model under its best plan, with findings of every kind, and the exact answer if they are possible.
fn problem(seed: u64) -> Option<(Arc<Network>, Findings, Option<Beliefs>)> {
    let rng = &mut seeded(seed);
    let features = Features { gaussian: 0.5, decisions: 0.15, scales: 0.3, ..Features::default() };
    let network = Arc::new(random_model(rng, 7, features).compile().unwrap());
    let mut finding = |node: NodeId| match (network.node(node).states.len(), rng.random_range(0..10)) {
        (0, kind @ 0..4) => Finding::reading(rng.random_range(-4.0..4.0), kind == 0),
        (states @ 1.., 0) => Finding::observed(rng.random_range(0..states)),
        (states @ 1.., 1) => Finding::soft((0..states).map(|_| rng.random_range(0.1..2.0)).collect()),
        (states @ 1.., 2) => Finding::forced(rng.random_range(0..states)),
        _ => Finding::default(),
    };
    let findings = network.chance_nodes().map(|node| (node, finding(node))).collect();
    let (mut engine, progress) = (Engine::new(network, AMPLE_MEMORY), &Progress::default());
    let planned = engine.under_plan(&findings, &[], progress).ok()?;
    let exact = engine.beliefs(&findings, &planned.chance_nodes().collect_vec(), progress);
    assert!(matches!(exact, Ok(_) | Err(InferError::Impossible { .. })));
    Some((planned, findings, exact.ok()))
}

fn estimate(
    method: SamplingMethod,
    target: SamplingTarget,
    samples: u64,
    seed: u64,
    memory_limit: u64,
) -> Result<Estimate, SamplingError> {
    let mut sampler = Sampler::new(method, target, seed, memory_limit, &Progress::default())?;
    sampler.draw(samples, &Progress::default())?;
    sampler.estimate()
}

/// How many of its standard errors each number lies from the truth.
fn misses(estimate: &Estimate, network: &Network, exact: &Beliefs) -> Vec<f64> {
    let mut all = Vec::new();
    for node in network.chance_nodes() {
        let states = estimate.of(node).unwrap_or_default().iter().zip(exact.of(node).unwrap_or_default());
        all.extend(states.map(|(found, p)| (found.p - p, found.standard_error)));
        let moments = match exact.density(node) {
            Some(density) => Some((density.mean(), density.variance(), estimate.moments[&node])),
            None => estimate.moments.get(&node).map(|&found| {
                let (mean, variance) =
                    network.node(node).scale.levels.moments(exact.of(node).unwrap()).unwrap();
                (mean, variance, found)
            }),
        };
        if let Some((mean, variance, found)) = moments {
            all.extend([
                (found.mean - mean, found.mean_error),
                (found.variance - variance, found.variance_error),
            ]);
        }
    }
    if let Some((log, error)) = estimate.log_evidence.zip(estimate.evidence_error) {
        all.push((log - exact.log_evidence, error));
    }
    all.into_iter().filter(|(miss, _)| miss.abs() > 1e-9).map(|(miss, error)| miss.abs() / error).collect()
}

#[test]
fn estimates_lie_within_their_errors_whether_or_not_the_settings_are_listed() {
    let [rejection, weighting, gibbs] = SamplingMethod::ALL;
    let trials = [
        (rejection, AMPLE_MEMORY),
        (weighting, AMPLE_MEMORY),
        (weighting, 8),
        (gibbs, AMPLE_MEMORY),
        (gibbs, 8),
    ];
    for (method, memory_limit) in trials {
        let (mut all, mut answered) = (Vec::new(), 0);
        for seed in 0..40 {
            let Some((network, findings, exact)) = problem(seed) else { continue };
            let nodes = &network.chance_nodes().collect_vec();
            let target = SamplingTarget { network: &network, findings: &findings, nodes, between: None };
            match estimate(method, target, 1500, seed, memory_limit) {
                Ok(estimate) => {
                    let misses = misses(&estimate, &network, &exact.unwrap());
                    assert!(
                        misses.iter().all(|&miss| miss < 4.5),
                        "{method:?} {memory_limit} {seed}: {misses:?}"
                    );
                    all.extend(misses);
                    answered += 1;
                }
                Err(error) => assert!(
                    exact.is_none() || (method, memory_limit) != (gibbs, AMPLE_MEMORY),
                    "{seed}: {error}"
                ),
            }
        }
        let typical = (all.iter().map(|miss| miss * miss).sum::<f64>() / all.len() as f64).sqrt();
        let enough = if method == rejection { 5 } else { 15 };
        assert!(
            answered >= enough && (0.5..1.3).contains(&typical),
            "{method:?} {memory_limit}: {answered}, {typical}"
        );
    }
}

#[test]
fn drawn_cases_follow_the_posterior() {
    const CASES: f64 = 2000.0;
    let (mut compared, progress) = (0, &Progress::default());
    for (network, findings, exact) in (0..60).filter_map(problem) {
        let sampler = CaseSampler::new(&network, &findings, AMPLE_MEMORY, progress);
        let Some(exact) = exact else {
            assert_eq!(sampler.err(), Some(SamplingError::Impossible));
            continue;
        };
        let (nodes, mut batches) = (network.chance_nodes().collect_vec(), Vec::new());
        let keep = |columns| {
            batches.push(columns);
            Ok::<_, SamplingError>(())
        };
        sampler.unwrap().run(1, CASES as u64, &nodes, progress, |columns| columns, keep).unwrap();
        for (at, &node) in nodes.iter().enumerate() {
            // The first state, or a number above the mean.
            let range = exact
                .density(node)
                .map(|density| Between { low: density.mean() + 1e-6, high: f64::INFINITY });
            let p = range.map_or_else(
                || exact.of(node).unwrap()[0],
                |range| exact.density(node).unwrap().probability(range),
            );
            let count = |columns: &Vec<Column>| match &columns[at] {
                Column::States(states) => states.iter().filter(|&&state| state == 0).count(),
                Column::Numbers(numbers) => numbers.iter().filter(|&&x| range.unwrap().contains(x)).count(),
            };
            let share = batches.iter().map(count).sum::<usize>() as f64 / CASES;
            let allowed = 4.5 * (p * (1.0 - p) / CASES).sqrt() + if p.fract() == 0.0 { 0.0 } else { 1e-3 };
            assert!((share - p).abs() <= allowed, "{share} {p}");
            compared += 1;
        }
    }
    assert!(compared > 150, "{compared}");
}

/// Each switch adds 1 to a noisy part of the sum, so the count that are on is binomial.
#[test]
fn forty_switches_on_one_sum_are_estimated_and_not_drawn() {
    let part = |at| {
        format!(
            "  S{at}: {{p: 0.3}}\n  X{at}: {{parents: [S{at}], normal: {{true: {{mean: 1, sd: 1}}, false: {{mean: 0, sd: 1}}}}}}\n"
        )
    };
    let [parents, slopes] = ["", ": 1"].map(|slope| (0..40).map(|at| format!("X{at}{slope}")).join(", "));
    let sum = format!("  Sum: {{parents: [{parents}], normal: {{mean: 0, slopes: {{{slopes}}}, sd: 0}}}}");
    let network =
        Model::parse(&format!("nodes:\n{}{sum}", (0..40).map(part).join(""))).unwrap().compile().unwrap();
    let findings = Evidence::new().observe_number("Sum", 22.0).resolve(&network).unwrap();
    let (mut ways, mut total, mut on) = (1.0, 0.0, 0.0);
    for count in (0..=40).map(f64::from) {
        let weight = ways * (-(22.0 - count).powi(2) / 80.0).exp();
        (total, on) = (total + weight, on + weight * count / 40.0);
        ways *= (40.0 - count) / (count + 1.0) * 0.3 / 0.7;
    }
    let target = SamplingTarget { network: &network, findings: &findings, nodes: &[0, 1], between: None };
    let found = estimate(SamplingMethod::Weighting, target, 1500, 1, AMPLE_MEMORY).unwrap();
    let (switch, part) = (found.of(0).unwrap()[0], found.moments[&1]);
    assert!((switch.p - on / total).abs() < 3.0 * switch.standard_error && switch.standard_error < 0.03);
    assert!((part.mean - 0.55).abs() < 3.0 * part.mean_error && part.mean_error < 0.06);
    let drawn = CaseSampler::new(&network, &findings, AMPLE_MEMORY, &Progress::default());
    assert_eq!(drawn.err(), Some(SamplingError::NoExactDraw));
}

#[test]
fn a_rare_switch_that_no_sample_has_met_still_counts_in_the_error_of_a_mean() {
    let text = "nodes:\n  Win: {p: 0.000001}\n  Prize: {parents: [Win], normal: {true: {mean: 1e9, sd: 1}, false: {mean: 0, sd: 1}}}";
    let (network, findings) = (&Model::parse(text).unwrap().compile().unwrap(), &Findings::default());
    for method in SamplingMethod::ALL {
        let target = SamplingTarget { network, findings, nodes: &[1], between: None };
        let found = estimate(method, target, 2000, 1, AMPLE_MEMORY).unwrap().moments[&1];
        assert!(
            found.mean.abs() < 1.0 && found.mean_error > 1000.0 && found.variance_error > 1e12,
            "{found:?}"
        );
    }
}
