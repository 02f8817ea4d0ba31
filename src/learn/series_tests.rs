//! Learning from series, against the unrolled network.

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::gaussian_tests::{assert_sound_rounds, bare, draw, everything, log_likelihood, model};
use super::*;
use crate::model::{Column, Findings, Model, Network, Series};
use crate::testing::{assert_close, brute_posterior, seeded};

const MEMORY: u64 = 1 << 30;

/// A series in which each node shows at a step with the chance that `shown` gives it.
fn series(rng: &mut StdRng, model: &Model, steps: usize, shown: &[f64]) -> (Series, f64) {
    let network = model.to_network().unwrap().unrolled(steps).unwrap();
    let (world, time) = (draw(rng, &network), network.time().unwrap());
    let column = |node: usize| {
        let steps = 0..if time.is_static(node) { 1 } else { steps };
        let cells = steps.map(|step| rng.random_bool(shown[node]).then_some(world[time.at(node, step)]));
        if network.node(node).states.is_empty() {
            (node, Column::Numbers(cells.map(|x| x.unwrap_or(f64::NAN)).collect()))
        } else {
            (node, Column::States(cells.map(|x| x.map_or(Column::UNSEEN, |x| x as u32)).collect()))
        }
    };
    let columns = time.slice().filter(|&node| shown[node] > 0.0).map(column).collect();
    (Series { steps, columns, ..Series::default() }, 1.0)
}

fn unrolled(network: &Network, series: &Series) -> (Network, Findings) {
    let (network, time) = (network.unrolled(series.steps).unwrap(), network.time().unwrap());
    let at =
        |step| series.at(step).iter().map(|(node, own)| (time.at(node, step), own.clone())).collect_vec();
    (network, (0..series.steps).flat_map(at).collect())
}

fn oracle(network: &Network, all: &[(Series, f64)]) -> f64 {
    let of_one = |(series, weight): &(Series, f64)| {
        let (network, findings) = unrolled(network, series);
        weight * log_likelihood(&network, &[findings])
    };
    all.iter().map(of_one).sum()
}

fn counter<'a>(structure: &'a Structure, all: &[(Series, f64)]) -> Counter<'a> {
    let mut counter = Counter::new(structure);
    counter.add_series(all.to_vec()).unwrap();
    counter
}

fn fit(model: &Model, all: &[(Series, f64)], settings: &Settings) -> (Learned, Network) {
    let (structure, mut fitted) = (Structure::new(model).unwrap(), model.clone());
    let learned = learn(counter(&structure, all), settings, MEMORY, &Progress::default()).unwrap();
    learned.apply(&mut fitted);
    (learned, fitted.compile().unwrap())
}

const WEAR: &str = "
  Make: {static: true, p: 0.4}
  Wear: {parents: [Make, Wear@-1], p: [0.9, 0.2, 0.7, 0.1], first: [0.2, 0.5]}
  Noise: {parents: [Wear], p: [0.8, 0.1]}";
const LEVELS: &str = "
  Mode: {parents: [Mode@-1], p: [0.9, 0.2], first: 0.5}
  Level: {parents: [Mode], normal: [{mean: 1000000, sd: 1}, {mean: 1000004, sd: 1}]}";
const KALMAN: &str = "
  X: {parents: [X@-1], normal: {mean: 1, slopes: {X@-1: 0.8}, sd: 1}, first: {mean: 5, sd: 2}}
  Y: {parents: [X], normal: {mean: 0, slopes: {X: 1}, sd: 0.7}}";

#[test]
fn the_expected_counts_are_those_of_the_unrolled_network() {
    let (rng, progress) = (&mut seeded(1), &Progress::default());
    let markov =
        "  Rain: {parents: [Rain@-1], p: [0.7, 0.2], first: 0.4}\n  Wet: {parents: [Rain], p: [0.9, 0.3]}";
    for (nodes, shown) in
        [(WEAR, &[1.0; 3][..]), (WEAR, &[0.0, 0.0, 1.0]), (WEAR, &[0.5, 0.5, 0.8]), (markov, &[0.3, 1.0])]
    {
        let model = model(nodes);
        let (structure, network) = (Structure::new(&model).unwrap(), model.to_network().unwrap());
        let all = [1, 3, 4].map(|steps| (series(rng, &model, steps, shown).0, steps as f64 / 2.0));
        let (_, evidence, seen) = counter(&structure, &all).finish();
        let plan = &LearningPlan::new(&structure, &everything(&model, 0.0), &evidence, &seen).unwrap();
        let found = EStep::split(plan, evidence, MEMORY)[0].under(&plan.given, progress).unwrap();
        let mut counts = vec![0.0; structure.entries()];
        for (series, weight) in all.iter().filter(|(series, _)| !unrolled(&network, series).1.is_empty()) {
            let ((unrolled, findings), time) = (unrolled(&network, series), network.time().unwrap());
            for node in unrolled.ids() {
                let ((origin, step), family) =
                    (time.origin(node), [&unrolled.node(node).parents[..], &[node]].concat());
                let table = structure.table(structure.holder(time.at(origin, step.min(1))));
                table
                    .zip(brute_posterior(&unrolled, &findings, &family).unwrap())
                    .for_each(|(at, p)| counts[at] += weight * p);
            }
        }
        assert_close(&found.statistics.counts, &counts);
        assert_close(&[found.log_likelihood], &[oracle(&network, &all)]);
    }
}

#[test]
fn a_state_that_is_far_behind_at_both_ends_of_a_series_is_still_counted() {
    let model = model(
        "  Coin: {parents: [Coin@-1], p: [1, 0], first: 0.5}\n  Toss: {parents: [Coin], p: [0.999, 0.001]}",
    );
    let tosses = Column::States([vec![0; 120], vec![1; 300], vec![0; 120]].concat());
    let all = [(Series { steps: 540, columns: vec![(1, tosses)], ..Series::default() }, 1.0)];
    let structure = Structure::new(&model).unwrap();
    let (_, evidence, seen) = counter(&structure, &all).finish();
    let plan = &LearningPlan::new(&structure, &everything(&model, 0.0), &evidence, &seen).unwrap();
    let found = EStep::split(plan, evidence, MEMORY)[0].under(&plan.given, &Progress::default()).unwrap();
    assert_abs_diff_eq!(
        found.statistics.counts[structure.table(1)],
        [0.0, 0.0, 240.0, 300.0],
        epsilon = 1e-9
    );
}

#[test]
fn em_never_lowers_the_likelihood_of_a_series() {
    let (rng, levels) = (&mut seeded(2), LEVELS.replace("100000", ""));
    for (nodes, shown) in
        [(WEAR, &[0.0, 0.3, 0.9][..]), (&levels, &[0.0, 0.9]), (KALMAN, &[0.2, 0.8]), (KALMAN, &[1.0; 2])]
    {
        let model = model(nodes);
        let all = (0..6).map(|_| series(rng, &model, 6, shown)).collect_vec();
        assert_sound_rounds(counter(&Structure::new(&model).unwrap(), &all), |network| oracle(network, &all));
    }
}

#[test]
fn baum_welch_finds_gaussian_readings_from_nothing() {
    let truth = model(LEVELS);
    let all = [series(&mut seeded(3), &truth, 80, &[0.0, 1.0])];
    let (learned, fitted) = fit(&bare(&truth), &all, &everything(&truth, 0.0));
    assert!(learned.converged && learned.log_likelihood > oracle(&truth.compile().unwrap(), &all));
    assert_abs_diff_eq!(learned.log_likelihood, oracle(&fitted, &all), epsilon = 1e-6);
    let means = fitted.node(1).normals().unwrap().iter().map(|normal| normal.intercept - 1e6);
    assert_abs_diff_eq!(&means.sorted_by(f64::total_cmp).collect_vec()[..], &[0.0, 4.0][..], epsilon = 0.5);
}

#[test]
fn em_stops_creeping_along_the_scale_of_a_hidden_state() {
    let truth = model(KALMAN);
    let all = [series(&mut seeded(5), &truth, 20, &[0.0, 1.0])];
    let (learned, _) = fit(&truth, &all, &everything(&truth, 0.0));
    assert!(learned.converged && learned.rounds < 600, "{}", learned.rounds);
}

#[test]
fn a_kalman_model_is_recovered_and_keeps_the_first_row_that_one_series_cannot_settle() {
    let (truth, start) = (model(KALMAN), model(&KALMAN.replace("0.8}, sd: 1", "0.1}, sd: 3")));
    let all = [series(&mut seeded(4), &truth, 200, &[0.0, 0.9])];
    let (learned, fitted) =
        fit(&start, &all, &Settings { nodes: Some(start.nodes.keys()[..1].to_vec()), ..Settings::default() });
    let truth = truth.compile().unwrap();
    assert!(learned.converged && learned.log_likelihood > oracle(&truth, &all));
    assert_eq!((fitted.node(0), learned.unsettled().count()), (truth.node(0), 1));
    let normal = &fitted.node(2).normals().unwrap()[0];
    assert_abs_diff_eq!(&[normal.slopes[0], normal.variance.sqrt()][..], &[0.8, 1.0][..], epsilon = 0.2);
}
