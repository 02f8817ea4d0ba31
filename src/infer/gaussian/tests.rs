use std::f64::consts::TAU;
use std::sync::Arc;

use approx::assert_relative_eq;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rand::prelude::*;

use crate::infer::{Beliefs, Engine, InferError};
use crate::model::{Cpd, Finding, Findings, LinearGaussian, Model, Network, NodeId, Variable};
use crate::progress::Progress;
use crate::testing::{assert_close, random_findings, random_network, seeded, worlds};

const DISCRETE: usize = 3;

/// Three discrete nodes and then seven Gaussian ones. The numbers are few and round, so that sums often coincide.
fn random_mixed(rng: &mut StdRng) -> Network {
    let discrete = random_network(rng, DISCRETE, 0.2);
    let mut nodes =
        discrete.nodes().iter().map(|node| (Variable::clone(node), node.kind().clone())).collect_vec();
    for node in DISCRETE..DISCRETE + 7 {
        let count = rng.random_range(0..=3);
        let parents = (0..node).sample(rng, count);
        let (switches, gaussian): (Vec<NodeId>, Vec<NodeId>) =
            parents.iter().partition(|&&parent| parent < DISCRETE);
        let mut pick = |numbers: &[f64]| *numbers.choose(rng).unwrap();
        let normal = |_| LinearGaussian {
            intercept: pick(&[0.0, 0.0, 1.0, -0.7]),
            slopes: gaussian.iter().map(|_| pick(&[0.0, 1.0, 1.0, -1.0, 0.3, 2.0])).collect(),
            variance: pick(&[0.0, 0.0, 0.5, 1.0, 3.0]),
        };
        let normals = (0..discrete.combinations(&switches).count()).map(normal).collect();
        let variable = Variable { name: format!("X{node}"), parents, ..Variable::default() };
        nodes.push((variable, Cpd::Gaussian(Arc::new(normals)).into()));
    }
    Model::from_variables(nodes).compile().unwrap()
}

/// The dense joint of all nodes when the discrete ones are in `states`. Those have rows of zeros.
fn dense_joint(network: &Network, findings: &Findings, states: &[usize]) -> (DVector<f64>, DMatrix<f64>) {
    let count = network.nodes().len();
    let (mut mean, mut loadings) = (DVector::zeros(count), DMatrix::zeros(count, count));
    for node in DISCRETE..count {
        let (switches, gaussian): (Vec<NodeId>, Vec<NodeId>) =
            network.node(node).parents.iter().partition(|&&parent| parent < DISCRETE);
        let row = network.rows(node).index(switches.iter().map(|&switch| states[switch]));
        let normal = &network.node(node).normals().unwrap()[row];
        if findings.is_forced(node) {
            mean[node] = findings.value(node).unwrap();
            continue;
        }
        (mean[node], loadings[(node, node)]) = (normal.intercept, normal.variance.sqrt());
        for (parent, &slope) in gaussian.into_iter().zip(&normal.slopes) {
            mean[node] += slope * mean[parent];
            loadings.set_row(node, &(loadings.row(node) + loadings.row(parent) * slope));
        }
    }
    (mean, &loadings * loadings.transpose())
}

struct World {
    states: Vec<usize>,
    weight: f64,
    point_masses: usize,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
}

/// Conditions on one reading after another, in every setting, and keeps the settings with the most point masses.
fn brute_force(network: &Network, findings: &Findings) -> Vec<World> {
    let condition = |(states, weight): (Vec<usize>, f64)| {
        let (mean, covariance) = dense_joint(network, findings, &states);
        let mut world = World { states, weight, point_masses: 0, mean, covariance };
        for &node in network.parents_first().iter().filter(|&&node| !findings.is_forced(node)) {
            let Some(value) = findings.value(node) else { continue };
            let (miss, variance) = (value - world.mean[node], world.covariance[(node, node)]);
            if variance < 1e-11 {
                world.point_masses += 1;
                world.weight *= f64::from(miss.abs() < 1e-9);
            } else {
                let gain = world.covariance.column(node) / variance;
                world.weight *= ((-0.5 * miss * miss / variance).exp() / (TAU * variance).sqrt()).max(1e-60);
                world.mean += &gain * miss;
                world.covariance -= &gain * gain.transpose() * variance;
            }
        }
        Some(world).filter(|world| world.weight > 0.0)
    };
    let all = worlds(&network.to_discrete(), findings);
    all.into_iter().filter_map(condition).max_set_by_key(|world| world.point_masses)
}

fn random_readings(rng: &mut StdRng, network: &Network) -> Findings {
    let mut findings = random_findings(rng, &network.to_discrete());
    // Readings come from one setting's means, so that they often fit its variances of 0.
    let (likely, _) = dense_joint(network, &Findings::default(), &[0; DISCRETE]);
    for node in DISCRETE..network.nodes().len() {
        let reading = Finding::reading(likely[node] + f64::from(rng.random_bool(0.3)), rng.random_bool(0.15));
        findings.set(node, if rng.random_bool(0.4) { reading } else { Finding::default() });
    }
    findings
}

#[test]
#[cfg(feature = "terminal")]
fn the_working_comes_to_the_engines_answer() {
    use crate::infer::trace::{GaussianTrace, Outcome};

    let (progress, mut mixed, mut pruned) = (&Progress::default(), 0, 0);
    for seed in 0..300 {
        let rng = &mut seeded(seed);
        let network = Arc::new(random_mixed(rng));
        let (findings, mut engine) = (random_readings(rng, &network), Engine::new(network.clone(), 1 << 30));
        for query in network.ids().sample(rng, 3).into_iter().map(Some).chain([None]) {
            let trace = GaussianTrace::new(&mut engine, &findings, query, progress);
            let beliefs = match engine.beliefs(&findings, query.as_slice(), progress) {
                Ok(beliefs) => beliefs,
                Err(error) => {
                    assert_eq!(trace.err(), Some(error), "{seed}");
                    continue;
                }
            };
            let trace = trace.unwrap_or_else(|error| panic!("{seed}, {query:?}: {error}"));
            let pairs = match &trace.outcome {
                Outcome::Evidence(log) => vec![(log + trace.log_total, beliefs.log_evidence)],
                Outcome::Chances(own) => {
                    own.iter().copied().zip_eq(beliefs.of(query.unwrap()).unwrap().iter().copied()).collect()
                }
                Outcome::Density(own) => {
                    let exact = beliefs.density(query.unwrap()).unwrap();
                    vec![(own.mean(), exact.mean()), (own.variance(), exact.variance())]
                }
            };
            for (own, exact) in pairs {
                assert!((own - exact).abs() < 1e-10 * (1.0 + exact.abs()), "{seed}: {own} for {exact}");
            }
            let is_reading = |&node: &NodeId| findings.value(node).is_some() && !findings.is_forced(node);
            mixed += usize::from(trace.settings.len() > 1 && trace.readings.len() > 1);
            pruned += usize::from(trace.readings.len() < findings.nodes().filter(is_reading).count());
        }
    }
    assert!(mixed > 20 && pruned > 20, "{mixed} {pruned}");
}

#[test]
fn every_answer_agrees_with_brute_force() {
    let (progress, mut impossible, mut certain) = (&Progress::default(), 0, 0);
    for seed in 0..400 {
        let rng = &mut seeded(seed);
        let network = Arc::new(random_mixed(rng));
        let findings = random_readings(rng, &network);
        let (worlds, mut engine) = (brute_force(&network, &findings), Engine::new(network.clone(), 1 << 30));
        let total: f64 = worlds.iter().map(|world| world.weight).sum();
        let beliefs = match engine.beliefs(&findings, &network.ids().collect_vec(), progress) {
            Err(InferError::Impossible { conflict, .. }) => {
                let named = findings.map_nodes(|node| conflict.contains(&node).then_some(node));
                assert!(worlds.is_empty() && brute_force(&network, &named).is_empty(), "{seed}");
                impossible += 1;
                continue;
            }
            beliefs => beliefs.unwrap(),
        };
        if beliefs.log_evidence < -100.0 {
            continue;
        }
        certain += usize::from(worlds[0].point_masses > 0);
        let expect =
            |of: &dyn Fn(&World) -> f64| worlds.iter().map(|world| world.weight / total * of(world)).sum();
        let check = |found: f64, expected: f64| {
            assert!(
                (found - expected).abs() < 1e-10 * (1.0 + expected.abs()),
                "{seed}: {found} for {expected}"
            );
        };
        check(beliefs.log_evidence, total.ln());
        for node in 0..DISCRETE {
            for (state, &p) in beliefs.of(node).unwrap().iter().enumerate() {
                check(p, expect(&|world| f64::from(world.states[node] == state)));
                assert_eq!(p > 0.0, worlds.iter().any(|world| world.states[node] == state), "{seed}");
            }
        }
        let mean = |node: NodeId| expect(&|world| world.mean[node]);
        let covariance = |a: NodeId, b: NodeId| {
            let centres = [mean(a), mean(b)];
            expect(&|world| {
                world.covariance[(a, b)] + (world.mean[a] - centres[0]) * (world.mean[b] - centres[1])
            })
        };
        for node in DISCRETE..network.nodes().len() {
            check(beliefs.density(node).unwrap().mean(), mean(node));
            check(beliefs.density(node).unwrap().variance(), covariance(node, node));
        }
        let few = (DISCRETE..network.nodes().len()).sample(rng, 3);
        let (means, covariances) = engine.joint_density(&findings, &few, progress).unwrap().moments();
        for (i, j) in (0..3).cartesian_product(0..3) {
            check(means[i], mean(few[i]));
            check(covariances[(i, j)], covariance(few[i], few[j]));
        }
        let best = engine.most_probable(&findings, &network.ids().collect_vec(), progress).unwrap();
        check(best.log_joint, worlds.iter().map(|world| world.weight).fold(0.0, f64::max).ln());
    }
    assert!(impossible > 20 && certain > 50, "{impossible} impossible, {certain} with a point mass");
}

fn compiled(nodes: &str) -> Network {
    Model::parse(&format!("nodes:\n{nodes}")).unwrap().compile().unwrap()
}

/// Every node's posterior, given findings such as `X=1.5`.
fn ask(network: Network, typed: &[(&str, &str)]) -> Result<Beliefs, InferError> {
    let finding = |&(name, value): &(&str, &str)| {
        let node = network.find(name).unwrap();
        (node, Finding::typed(network.node(node), value, false).unwrap())
    };
    let (findings, all) = (typed.iter().map(finding).collect(), network.ids().collect_vec());
    Engine::new(Arc::new(network), 1 << 26).beliefs(&findings, &all, &Progress::default())
}

fn moments(beliefs: &Beliefs, node: NodeId) -> [f64; 2] {
    let mixture = beliefs.density(node).unwrap();
    [mixture.mean(), mixture.variance()]
}

#[test]
fn readings_far_out_have_an_answer_whatever_pulls_against_them() {
    let network = compiled(
        "  K: {p: 0.3}
  Copy: {parents: [K], p: [1, 0]}
  A: {parents: [K], normal: [{mean: 0, sd: 1}, {mean: 100, sd: 1}]}
  B: {parents: [Copy], normal: [{mean: 0, sd: 1}, {mean: 100, sd: 1}]}",
    );
    let torn = ask(network.clone(), &[("A", "0"), ("B", "100")]).unwrap();
    assert_close(&[torn.of(0).unwrap()[0], torn.log_evidence], &[0.3, -5000.0 - TAU.ln()]);
    let overruled = ask(network.clone(), &[("A", "0"), ("Copy", "false")]).unwrap();
    assert_close(&[overruled.log_evidence], &[0.7f64.ln() - 5000.0 - TAU.ln() / 2.0]);
    assert_eq!(ask(network.clone(), &[("A", "1e12")]).unwrap().of(0).unwrap()[1], 1f64.next_down());
    assert_eq!(ask(network.clone(), &[("A", "1e12"), ("B", "-1e12")]), Err(InferError::OutOfRange));
    assert_eq!(ask(network, &[("A", "1e200")]), Err(InferError::OutOfRange));
}

#[test]
fn a_vague_prior_far_from_zero_leaves_sharp_differences_their_digits() {
    let network = compiled(
        "  X: {normal: {mean: 1e6, variance: 1e12}}
  Y: {parents: [X], normal: {slopes: {X: 1}, variance: 1e-6}}
  Gap: {parents: [X, Y], normal: {slopes: {X: -1, Y: 1}, variance: 0}}",
    );
    assert_relative_eq!(moments(&ask(network.clone(), &[]).unwrap(), 2)[1], 1e-6, max_relative = 1e-12);
    let [mean, variance] = moments(&ask(network, &[("Y", "1000007")]).unwrap(), 0);
    assert_close(&[mean - 1e6, variance * 1e6], &[7.0, 1.0]);
}

#[test]
fn a_mixture_is_only_over_the_switches_that_bear_on_it() {
    let child = |n| {
        format!(
            "  K{n}: {{p: 0.5}}
  X{n}: {{parents: [K{n}, Hub], normal: [{{slopes: {{Hub: 1}}, sd: 1}}, {{mean: 4, sd: 1}}]}}\n"
        )
    };
    let network =
        compiled(&format!("  Hub: {{normal: {{mean: 0, sd: 1}}}}\n{}", (0..200).map(child).join("")));
    let names = (0..200).map(|n| format!("X{n}")).collect_vec();
    let mut readings = names.iter().map(|name| (name.as_str(), "2")).collect_vec();
    let beliefs = ask(network.clone(), &readings[..3]).unwrap();
    // The hub depends on how many of the three readings follow it, and not on which.
    assert_eq!([0, 400].map(|node| beliefs.density(node).unwrap().components().len()), [4, 5]);
    assert!(matches!(ask(network.clone(), &readings), Err(InferError::Memory { .. })));
    readings.push(("Hub", "0"));
    assert_close(ask(network, &readings).unwrap().of(1).unwrap(), &[0.5, 0.5]);
}

#[test]
fn a_long_chain_stays_in_range_and_can_be_cancelled() {
    let chain =
        "  X: {parents: [X@-1], normal: {slopes: {X@-1: 0.8}, variance: 0.36}, first: {mean: 0, sd: 1}}";
    let network = compiled(chain).unrolled(5000).unwrap();
    let beliefs = ask(network.clone(), &[("X@4999", "2")]).unwrap();
    assert_close(&[beliefs.log_evidence], &[-2.0 - TAU.ln() / 2.0]);
    assert_close(&[moments(&beliefs, 0), moments(&beliefs, 4998)].concat(), &[0.0, 1.0, 1.6, 0.36]);
    let progress = Progress::default();
    progress.cancel();
    let cancelled = Engine::new(Arc::new(network), 1 << 26).beliefs(&Findings::default(), &[4999], &progress);
    assert!(matches!(cancelled, Err(InferError::Cancelled(_))));
}
