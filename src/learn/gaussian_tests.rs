//! Gaussian rows, against the likelihood that the engine gives case by case.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use rand::prelude::*;
use rand_distr::StandardNormal;

use super::*;
use crate::infer::Engine;
use crate::model::{Cpd, Finding, Findings, Model, Network, NodeId};
use crate::testing::seeded;

const MEMORY: u64 = 1 << 30;

pub fn model(nodes: &str) -> Model {
    Model::parse(&format!("nodes:\n{nodes}")).unwrap()
}

pub fn bare(model: &Model) -> Model {
    let mut bare = model.clone();
    bare.nodes.iter_mut().for_each(|node| (node.kind, node.first) = (Cpd::Missing.into(), None));
    bare
}

pub fn everything(model: &Model, prior: f64) -> Settings {
    Settings { prior: Prior::Even(prior), nodes: Some(model.nodes.keys().to_vec()) }
}

/// A state or a number for each node.
pub fn draw(rng: &mut StdRng, network: &Network) -> Vec<f64> {
    let mut world = vec![0.0; network.nodes().len()];
    for &id in network.parents_first() {
        let node = network.node(id);
        let (numeric, discrete): (Vec<NodeId>, Vec<_>) =
            node.parents.iter().partition(|&&parent| network.node(parent).states.is_empty());
        let row = network.rows(id).index(discrete.iter().map(|&parent| world[parent] as usize));
        world[id] = match node.normals().map(|normals| &normals[row]) {
            Some(normal) => {
                let noise = normal.variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
                normal
                    .slopes
                    .iter()
                    .zip(numeric)
                    .fold(normal.intercept + noise, |x, (b, at)| x + b * world[at])
            }
            None => {
                *(0..node.states.len()).collect_vec().choose_weighted(rng, |&at| node.row(row)[at]).unwrap()
                    as f64
            }
        };
    }
    world
}

pub fn finding(network: &Network, node: NodeId, x: f64) -> Finding {
    if network.node(node).states.is_empty() {
        Finding::reading(x, false)
    } else {
        Finding::observed(x as usize)
    }
}

/// Cases in which each node shows with the chance that `shown` gives it.
fn cases(rng: &mut StdRng, model: &Model, count: usize, shown: &[f64]) -> Vec<Findings> {
    let network = &model.to_network().unwrap();
    let case = |_| {
        let world =
            draw(rng, network).into_iter().enumerate().filter(|&(node, _)| rng.random_bool(shown[node]));
        world.map(|(node, x)| (node, finding(network, node, x))).collect()
    };
    (0..count).map(case).collect()
}

fn counter<'a>(structure: &'a Structure, cases: &[Findings]) -> Counter<'a> {
    let mut counter = Counter::new(structure);
    for case in cases {
        let states = case.iter().filter_map(|(node, finding)| Some((node, finding.state()?)));
        counter
            .add(states, case.iter().filter_map(|(node, finding)| Some((node, finding.value()?))), 1.0)
            .unwrap();
    }
    counter
}

fn fit(model: &Model, cases: &[Findings], settings: &Settings) -> (Learned, Network) {
    let (structure, mut fitted) = (Structure::new(model).unwrap(), model.clone());
    let learned = learn(counter(&structure, cases), settings, MEMORY, &Progress::default()).unwrap();
    learned.apply(&mut fitted);
    (learned, fitted.compile().unwrap())
}

pub fn log_likelihood(network: &Network, cases: &[Findings]) -> f64 {
    let mut engine = Engine::new(Arc::new(network.clone()), MEMORY);
    cases.iter().map(|case| engine.log_probability(case, &Progress::default()).unwrap()).sum()
}

/// Asserts that no round of plain EM lowers the likelihood, and that the expected statistics are right: the slope
/// of `oracle` along each number of a Gaussian row is the one that they give (Fisher's identity).
pub fn assert_sound_rounds(counter: Counter, oracle: impl Fn(&Network) -> f64) {
    let ((structure, evidence, seen), progress) = (counter.finish(), &Progress::default());
    let plan = &LearningPlan::new(structure, &everything(&structure.model, 0.0), &evidence, &seen).unwrap();
    let [mut e_step, _] = EStep::split(plan, evidence, MEMORY);
    let (mut tables, mut before) = (plan.given.clone(), f64::NEG_INFINITY);
    let of = |tables: &[f64]| oracle(&structure.with_tables(tables).unwrap());
    let expected = e_step.under(&tables, progress).unwrap();
    assert_abs_diff_eq!(expected.log_likelihood, of(&tables), epsilon = 1e-8);
    for (node, row, cells) in plan.normal_rows() {
        for entry in cells.clone() {
            let [low, high] = [-1e-5, 1e-5].map(|step| {
                let mut moved = tables.clone();
                moved[entry] += step;
                let normal = crate::model::LinearGaussian::from_numbers(&moved[cells.clone()]);
                of(&moved) - expected.statistics.scatters[node][row].log_likelihood(&normal)
            });
            assert_abs_diff_eq!(low, high, epsilon = 1e-9);
        }
    }
    for _ in 0..10 {
        let expected = e_step.under(&tables, progress).unwrap();
        assert!(expected.log_likelihood >= before - 1e-9);
        (tables, before) = (plan.maximised(&expected.statistics), expected.log_likelihood);
    }
}

const MIXED: &str = "
  Kind: {p: 0.4}
  X: {parents: [Kind], normal: [{mean: -1, sd: 1}, {mean: 2, sd: 0.5}]}
  Y: {parents: [X, Kind], normal: [{mean: 1, slopes: {X: 2}, sd: 1}, {mean: 0, slopes: {X: -1}, sd: 2}]}
  Z: {parents: [X, Y], normal: {mean: 3, slopes: {X: 0.5, Y: 1}, sd: 1}}
  Sign: {parents: [Kind], p: [0.8, 0.3]}";

#[test]
fn em_never_lowers_the_likelihood_and_expects_what_the_engine_does() {
    let (model, rng) = (model(MIXED), &mut seeded(1));
    let structure = Structure::new(&model).unwrap();
    for shown in [[1.0; 5], [0.0, 1.0, 1.0, 1.0, 1.0], [1.0, 0.4, 1.0, 1.0, 0.0], [0.6; 5]] {
        let cases = cases(rng, &model, 60, &shown);
        assert_sound_rounds(counter(&structure, &cases), |network| log_likelihood(network, &cases));
    }
}

#[test]
fn the_generating_model_is_recovered_through_gaps_far_from_zero() {
    let truth = model(&MIXED.replace("mean: -1,", "mean: 999997,").replace("mean: 2,", "mean: 1000000,"));
    let cases = cases(&mut seeded(2), &truth, 1500, &[1.0, 0.7, 0.7, 0.9, 1.0]);
    let (learned, fitted) = fit(&bare(&truth), &cases, &Settings::default());
    let truth = truth.compile().unwrap();
    assert!(learned.converged && learned.remarks.is_empty());
    assert_abs_diff_eq!(learned.log_likelihood, log_likelihood(&fitted, &cases), epsilon = 1e-4);
    assert!(learned.log_likelihood > log_likelihood(&truth, &cases));
    for (found, own) in
        (1..4).flat_map(|at| fitted.node(at).normals().unwrap().iter().zip(truth.node(at).normals().unwrap()))
    {
        assert_abs_diff_eq!(&found.slopes[..], &own.slopes[..], epsilon = 0.3);
        assert_abs_diff_eq!(found.variance / own.variance, 1.0, epsilon = 0.25);
    }
}

#[test]
fn a_mixture_is_found_from_nothing_and_from_rows_far_away() {
    let mixture = |rows| {
        model(&format!("  K: {{p: {{a: 0.5, b: 0.3, c: 0.2}}}}\n  X: {{parents: [K], normal: {rows}}}"))
    };
    let truth = mixture("[{mean: 100, sd: 1}, {mean: 106, sd: 1}, {mean: 130, sd: 3}]");
    let cases = cases(&mut seeded(3), &truth, 150, &[0.0, 1.0]);
    let best = log_likelihood(&truth.to_network().unwrap(), &cases);
    for start in [bare(&truth), mixture("[{mean: 0, sd: 1}, {mean: 0, sd: 1}, {mean: 0, sd: 1}]")] {
        let (learned, _) = fit(&start, &cases, &everything(&start, 0.0));
        assert!((best..best + 12.0).contains(&learned.log_likelihood), "{}", learned.log_likelihood - best);
    }
    let start = mixture("[{mean: 140, sd: 30}, {mean: 90, sd: 30}, {mean: 110, sd: 30}]");
    let (_, fitted) = fit(&start, &cases, &everything(&start, 0.0));
    let means = fitted.node(1).normals().unwrap().iter().map(|normal| normal.intercept).collect_vec();
    assert_abs_diff_eq!(&means[..], &[130.0, 100.0, 106.0][..], epsilon = 1.5);
}

#[test]
fn no_component_collapses_on_a_stray_or_a_repeated_value() {
    let truth = model("  K: {p: 0.5}\n  X: {parents: [K], normal: [{mean: 0, sd: 1}, {mean: 5, sd: 1}]}");
    for (seed, extra) in [(1, &[9.0][..]), (2, &[7.0; 3]), (3, &[])] {
        let mut cases = cases(&mut seeded(seed), &truth, 30, &[0.0, 1.0]);
        cases.extend(extra.iter().map(|&x| [(1, Finding::reading(x, false))].into_iter().collect()));
        let (_, fitted) = fit(&bare(&truth), &cases, &Settings::default());
        assert!(fitted.node(1).normals().unwrap().iter().all(|normal| normal.variance > 0.05), "{seed}");
    }
}

#[test]
fn a_hidden_factor_is_found_from_nothing() {
    let sign = |slope| format!("{{parents: [F], normal: {{mean: 50, slopes: {{F: {slope}}}, sd: 1}}}}");
    let truth = model(&format!(
        "  F: {{normal: {{mean: 0, sd: 1}}}}\n  A: {}\n  B: {}\n  C: {}",
        sign(2),
        sign(-1),
        sign(3)
    ));
    let cases = cases(&mut seeded(4), &truth, 500, &[0.0, 1.0, 1.0, 1.0]);
    let (learned, _) = fit(&bare(&truth), &cases, &Settings::default());
    assert!(learned.converged && learned.log_likelihood > log_likelihood(&truth.compile().unwrap(), &cases));
}

#[test]
fn trust_takes_the_old_line_as_earlier_cases() {
    let old = model(
        "  X: {normal: {mean: 0, sd: 1}}\n  Y: {parents: [X], normal: {mean: 10, slopes: {X: 4}, sd: 1}}",
    );
    let case = |(x, y)| [x, y].into_iter().map(|x| Finding::reading(x, false)).enumerate().collect();
    let cases = [(1.0, 2.0), (2.0, 4.0), (3.0, 6.0)].map(case);
    let (_, fitted) = fit(&old, &cases, &Settings { prior: Prior::Trust(3.0), nodes: None });
    let numbers = |node| fitted.node(node).normals().unwrap()[0].numbers().collect_vec();
    assert_abs_diff_eq!(&numbers(0)[..], &[1.0, (1.0 + 2.0 / 3.0) / 2.0 + 1.0][..], epsilon = 1e-12);
    assert_abs_diff_eq!(&numbers(1)[..2], &[5.0, 3.0][..], epsilon = 1e-12);
}
