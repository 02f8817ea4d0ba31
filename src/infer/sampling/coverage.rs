//! How often estimates lie within their own errors, on networks that are made to mislead a sampler.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::tests::estimate_within;
use super::{SamplingError, SamplingMethod};
use crate::infer::Engine;
use crate::model::{Finding, Findings, Kind, Model, Network, Node, NodeId, NodeKey};
use crate::progress::Progress;
use crate::testing::{random_findings, random_network, seeded};

const AMPLE_MEMORY: u64 = 1 << 30;

/// A network of true/false nodes in the making, with its findings.
#[derive(Default)]
struct TestProblem {
    model: Model,
    findings: Findings,
}

impl TestProblem {
    /// `chances` has the chance of true in each row.
    fn node(&mut self, parents: &[NodeId], chances: &[f64]) -> NodeId {
        let node = self.model.nodes.len();
        self.model.nodes.push(Node {
            parents: parents.iter().map(|&parent| NodeKey::nth(parent).into()).collect(),
            kind: Kind::Chance(chances.iter().flat_map(|&p| [p, 1.0 - p]).collect_vec().into()),
            ..Node::new(NodeKey::nth(node), format!("N{node}"), ["true", "false"])
        });
        node
    }

    fn sensor(&mut self, parents: &[NodeId], chances: &[f64]) {
        let node = self.node(parents, chances);
        self.findings.set(node, Finding::observed(0));
    }

    fn finish(self) -> (Network, Findings) {
        (self.model.compile().unwrap(), self.findings)
    }
}

/// A cause with a tiny prior, which two sensors and a likelihood finding make plausible.
fn rare_cause(rng: &mut StdRng) -> (Network, Findings) {
    let (mut problem, prior) = (TestProblem::default(), 10f64.powf(-rng.random_range(2.0..12.0)));
    let switch = problem.node(&[], &[0.5]);
    let cause = problem.node(&[switch], &[prior, 0.5]);
    problem.findings.set(switch, Finding::forced(0));
    problem.findings.set(cause, Finding::soft(vec![rng.random_range(0.1..30.0), 1.0]));
    for _ in 0..2 {
        problem.sensor(&[cause], &[0.99, prior.sqrt()]);
    }
    problem.finish()
}

/// A hub whose many children hold it in either state, though no one table is extreme.
fn far_modes(rng: &mut StdRng) -> (Network, Findings) {
    let mut problem = TestProblem::default();
    let hub = problem.node(&[], &[10f64.powf(-rng.random_range(0.3..6.0))]);
    for _ in 0..8 {
        let part = problem.node(&[hub], &[0.99, 0.01]);
        problem.sensor(&[part], &[0.8, rng.random_range(0.2..0.5)]);
    }
    problem.finish()
}

fn many_weak_findings(rng: &mut StdRng) -> (Network, Findings) {
    let mut problem = TestProblem::default();
    let cause = problem.node(&[], &[10f64.powf(-rng.random_range(1.0..7.0))]);
    for _ in 0..30 {
        problem.sensor(&[cause], &[0.6, 0.4]);
    }
    problem.finish()
}

fn nearly_deterministic_chain(rng: &mut StdRng) -> (Network, Findings) {
    let (mut problem, slip) = (TestProblem::default(), 10f64.powf(-rng.random_range(2.0..6.0)));
    let mut last = problem.node(&[], &[10f64.powf(-rng.random_range(0.3..5.0))]);
    for _ in 0..6 {
        last = problem.node(&[last], &[1.0 - slip, slip]);
    }
    problem.sensor(&[last], &[0.9, 10f64.powf(-rng.random_range(1.0..5.0))]);
    problem.finish()
}

fn ordinary(rng: &mut StdRng) -> (Network, Findings) {
    let network = random_network(rng, 8, 0.0);
    let findings = random_findings(rng, &network);
    (network, findings)
}

/// How many of its errors each node's first state lies from the truth.
fn misses(
    method: SamplingMethod,
    (network, findings): &(Network, Findings),
    samples: u64,
    seed: u64,
    memory_limit: u64,
) -> Result<Vec<f64>, SamplingError> {
    let estimate = estimate_within(method, network, findings, samples, seed, memory_limit)?;
    let mut engine = Engine::new(Arc::new(network.clone()), AMPLE_MEMORY);
    let exact = engine.beliefs(findings, &network.ids().collect_vec(), &Progress::default()).unwrap();
    let states = network.ids().map(|node| (estimate.of(node).unwrap()[0], exact.of(node).unwrap()[0]));
    let open = states.filter(|(found, _)| found.standard_error > 0.0);
    Ok(open.map(|(found, exact)| (found.p - exact).abs() / found.standard_error).collect())
}

#[test]
fn errors_cover_the_truth_on_hard_and_ordinary_networks() {
    let families = [ordinary, rare_cause, far_modes, many_weak_findings, nearly_deterministic_chain];
    for method in SamplingMethod::ALL {
        let (mut rng, mut all) = (seeded(1), Vec::new());
        for ((number, family), seed) in families.iter().enumerate().cartesian_product(0..9) {
            let (problem, samples) = (family(&mut rng), [10, 300, 3000][seed as usize % 3]);
            match misses(method, &problem, samples, seed, AMPLE_MEMORY) {
                Ok(misses) => {
                    assert!(misses.iter().all(|&miss| miss < 4.0), "{method:?} {number} {seed}: {misses:?}");
                    all.extend(misses);
                }
                Err(error) => {
                    let is_easy = method == SamplingMethod::Gibbs || (number == 0 && samples == 3000);
                    assert!(error.needs_more_samples() && !is_easy, "{method:?} {number} {seed}: {error}");
                }
            }
        }
        let beyond_two = all.iter().filter(|&&miss| miss > 2.0).count();
        assert!(all.len() > 30 && beyond_two * 12 < all.len(), "{method:?}: {beyond_two} of {}", all.len());
    }
}

#[test]
fn without_room_for_exact_sums_far_modes_are_refused_and_ordinary_networks_estimated() {
    let mut rng = seeded(2);
    let refusal = misses(SamplingMethod::Gibbs, &far_modes(&mut rng), 3000, 1, 8);
    assert_eq!(refusal, Err(SamplingError::Unmixed));
    for seed in 0..4 {
        let problem = ordinary(&mut rng);
        for method in [SamplingMethod::Weighting, SamplingMethod::Gibbs] {
            assert!(misses(method, &problem, 3000, seed, 8).unwrap().iter().all(|&miss| miss < 4.0));
        }
    }
}

#[test]
fn many_findings_do_not_stop_weighting_when_the_heaviest_case_is_negligible() {
    let mut problem = TestProblem::default();
    for _ in 0..60 {
        let cause = problem.node(&[], &[0.1]);
        problem.sensor(&[cause], &[0.6, 0.4]);
    }
    let (network, findings) = problem.finish();
    for memory_limit in [8, AMPLE_MEMORY] {
        let estimate =
            estimate_within(SamplingMethod::Weighting, &network, &findings, 5000, 1, memory_limit).unwrap();
        let found = estimate.of(0).unwrap()[0];
        assert!(found.standard_error < 0.05 && (found.p - 1.0 / 7.0).abs() < 3.0 * found.standard_error);
    }
}
