use std::sync::Arc;

use approx::assert_relative_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::infer::{Engine, InferError};
use crate::model::{Column, Finding, Findings, Model, Network, NodeId, Series};
use crate::progress::Progress;
use crate::testing::{assert_close, seeded};

pub(super) const MEMORY: u64 = 1 << 30;

fn compiled(nodes: &str) -> Arc<Network> {
    Arc::new(Model::parse(&format!("nodes:\n{nodes}")).unwrap().compile().unwrap())
}

/// `discrete` nodes and then `gaussian` ones, of which some are static. With `is_markov`, a hidden Markov model.
pub(super) fn random_model(
    rng: &mut StdRng,
    discrete: usize,
    gaussian: usize,
    is_markov: bool,
) -> Arc<Network> {
    let count = discrete + gaussian;
    let states =
        (0..count).map(|node| if node < discrete { rng.random_range(2..=3) } else { 0 }).collect_vec();
    let is_static =
        (0..count).map(|node| !is_markov && node + 1 < count && rng.random_ratio(1, 5)).collect_vec();
    let mut text = String::new();
    for node in 0..count {
        let may_be = |&(parent, earlier): &(usize, bool)| match earlier {
            true => !is_static[node] && !is_static[parent] && (parent < discrete || node >= discrete),
            false => parent < node && (is_static[parent] || !is_static[node]),
        };
        let mut parents = (0..count).cartesian_product([false, true]).filter(may_be).sample(rng, 2);
        if is_markov {
            parents = vec![(0, node == 0)];
        } else if node + 1 == count && !parents.contains(&(node, true)) {
            parents.push((node, true));
        }
        let name =
            |&(parent, earlier): &(usize, bool)| format!("N{parent}{}", if earlier { "@-1" } else { "" });
        let mut table = |parents: &[(usize, bool)]| {
            let row = |_| {
                if node >= discrete {
                    let slopes = parents.iter().filter(|(parent, _)| *parent >= discrete);
                    let slopes = slopes
                        .map(|parent| format!("{}: {}", name(parent), rng.random_range(-1.0..1.0)))
                        .join(", ");
                    return format!(
                        "{{intercept: {}, slopes: {{{slopes}}}, sd: {}}}",
                        rng.random::<f64>(),
                        rng.random_range(0.2..2.0)
                    );
                }
                let weights = (0..states[node])
                    .map(|at| rng.random_range(-0.2..1.0f64).max(if at == 0 { 0.1 } else { 0.0 }))
                    .collect_vec();
                format!("[{}]", weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).join(", "))
            };
            let rows: usize = parents.iter().map(|&(parent, _)| states[parent].max(1)).product();
            let text = (0..rows).map(row).join(", ");
            if rows > 1 { format!("[{text}]") } else { text }
        };
        let kind = if node < discrete {
            format!("states: [{}], p", ["a", "b", "c"][..states[node]].join(", "))
        } else {
            "normal".into()
        };
        let names = parents.iter().map(name).join(", ");
        text += &format!(
            "  N{node}: {{static: {}, parents: [{names}], {kind}: {}",
            is_static[node],
            table(&parents)
        );
        let present = parents.iter().copied().filter(|(_, earlier)| !earlier).collect_vec();
        text += &if present.len() < parents.len() {
            format!(", first: {}}}\n", table(&present))
        } else {
            "}\n".into()
        };
    }
    compiled(&text)
}

/// Columns with gaps for some nodes and, unless `is_plain`, a few findings of the other kinds.
pub(super) fn random_series(rng: &mut StdRng, network: &Network, is_plain: bool) -> Series {
    let mut series = Series { steps: rng.random_range(1..=4), ..Series::default() };
    let time = network.time().unwrap();
    for node in time.slice() {
        let (states, steps) =
            (network.node(node).states.len(), if time.is_static(node) { 1 } else { series.steps });
        if rng.random() {
            let seen = (0..steps).map(|_| rng.random_ratio(5, 6).then(|| rng.random::<f64>()));
            series.columns.push(match states {
                0 => (node, Column::Numbers(seen.map(|x| x.unwrap_or(f64::NAN)).collect())),
                _ => (
                    node,
                    Column::States(
                        seen.map(|x| x.map_or(Column::UNSEEN, |x| (x * states as f64) as u32)).collect(),
                    ),
                ),
            });
        } else if !is_plain && rng.random() {
            let finding = match rng.random_range(0..3) {
                _ if states == 0 => Finding::reading(1.5, true),
                0 => Finding::forced(1),
                1 => Finding::ruled_out([0]),
                _ => Finding::soft((0..states).map(|_| rng.random_range(0.1..2.0)).collect()),
            };
            series.findings.entry(rng.random_range(0..steps)).or_default().set(node, finding);
        }
    }
    series
}

/// The findings of the first `steps`, on the unrolled network.
pub(super) fn unrolled_findings(network: &Network, series: &Series, steps: usize) -> Findings {
    let at = |step| series.at(step).map_nodes(|node| Some(network.time().unwrap().at(node, step)));
    (0..steps)
        .flat_map(|step| at(step).iter().map(|(node, finding)| (node, finding.clone())).collect_vec())
        .collect()
}

/// The logarithm of the evidence, and then the row for `asked` at `step`.
fn unrolled_row(
    engine: &mut Engine,
    findings: &Findings,
    asked: &[NodeId],
    step: usize,
) -> Result<Vec<f64>, InferError> {
    let nodes = asked.iter().map(|&node| engine.network().time().unwrap().at(node, step)).collect_vec();
    let beliefs = engine.beliefs(findings, &nodes, &Progress::default())?;
    let numbers = nodes.iter().flat_map(|&node| match beliefs.density(node) {
        Some(mixture) => vec![mixture.mean(), mixture.variance()],
        None => beliefs.of(node).unwrap().to_vec(),
    });
    Ok([beliefs.log_evidence].into_iter().chain(numbers).collect())
}

fn rows(tracked: &Tracked) -> impl Iterator<Item = Vec<f64>> {
    tracked.rows().map(|(_, log_evidence, row)| [&[log_evidence], row].concat())
}

fn tracker(network: &Arc<Network>, series: &Series, asked: &[NodeId]) -> Tracker {
    Tracker::new(network, &series.nodes(), asked, MEMORY).unwrap()
}

fn filtered(
    network: &Arc<Network>,
    series: &Series,
    asked: &[NodeId],
) -> (Vec<Vec<f64>>, Result<(), TrackError>) {
    let mut found = Vec::new();
    let result = tracker(network, series, asked).filter(series, &Progress::default(), |tracked| {
        found.extend(rows(tracked));
        Ok(())
    });
    (found, result)
}

#[test]
fn filtering_and_smoothing_match_the_unrolled_network() {
    let (mut answered, mut impossible) = ([0; 5], 0);
    for seed in 0..500 {
        let (rng, shape) = (&mut seeded(seed), seed as usize % 5);
        let (discrete, gaussian, is_markov) =
            [(3, 0, true), (4, 0, false), (0, 4, false), (2, 2, false), (1, 2, false)][shape];
        let network = &random_model(rng, discrete, gaussian, is_markov);
        let series = &random_series(rng, network, is_markov);
        let count = rng.random_range(1..=3);
        let asked = &Tracker::every_node(network).into_iter().sample(rng, count);
        let engine = &mut Engine::new(Arc::new(network.unrolled(series.steps).unwrap()), MEMORY);
        let mut expected =
            |seen, step| unrolled_row(engine, &unrolled_findings(network, series, seen), asked, step);
        let (found, result) = filtered(network, series, asked);
        for (step, row) in found.iter().enumerate() {
            assert_relative_eq!(row[..], expected(step + 1, step).unwrap()[..], epsilon = 1e-9);
        }
        match result.and_then(|()| tracker(network, series, asked).smooth(series, &Progress::default())) {
            Ok(smoothed) => {
                assert_eq!([found.len(), smoothed.log_evidence.len()], [series.steps; 2]);
                for (step, row) in rows(&smoothed).enumerate() {
                    assert_relative_eq!(row[..], expected(series.steps, step).unwrap()[..], epsilon = 1e-9);
                }
                answered[shape] += 1;
            }
            Err(TrackError::Impossible { step, .. }) => {
                assert!(step == found.len() && expected(step + 1, step).is_err(), "{seed}");
                impossible += 1;
            }
            Err(error) => assert!(matches!(error, TrackError::Growth { .. }) && shape > 2, "{seed}: {error}"),
        }
    }
    assert!(answered.iter().all(|&count| count > 30) && impossible > 10, "{answered:?} {impossible}");
}

#[test]
fn the_likeliest_path_and_the_expected_counts_match_the_unrolled_network() {
    let (mut answered, progress) = (0, &Progress::default());
    for seed in 0..200 {
        let (rng, is_markov) = (&mut seeded(seed), seed % 2 == 0);
        let network = &random_model(rng, 4, 0, is_markov);
        let (series, time) = (&random_series(rng, network, is_markov), network.time().unwrap());
        let engine = &mut Engine::new(Arc::new(network.unrolled(series.steps).unwrap()), MEMORY);
        let (findings, ids) =
            (unrolled_findings(network, series, series.steps), engine.network().ids().collect_vec());
        let tracker = &mut tracker(network, series, &Tracker::every_node(network));
        let Ok(best) = engine.most_probable(&findings, &ids, progress) else {
            assert!(matches!(tracker.likeliest(series, 4, progress), Err(TrackError::Impossible { .. })));
            continue;
        };
        let (paths, mut with_path) = (tracker.likeliest(series, 4, progress).unwrap(), findings.clone());
        for (node, step) in time.slice().cartesian_product(0..series.steps) {
            let finding = Finding::observed(paths[node][step] as usize);
            with_path.add(time.at(node, step), network.node(node), finding).unwrap();
        }
        assert_close(&[engine.log_probability(&with_path, progress).unwrap()], &[best.log_joint]);

        let free = ids.iter().copied().filter(|&node| !findings.is_forced(node)).collect_vec();
        let (families, mut found) = (
            engine.families(&findings, &free, progress).unwrap(),
            tracker.expectations(series, progress).unwrap(),
        );
        for (node, table) in free.into_iter().zip(families.tables) {
            let (origin, step) = time.origin(node);
            found.counts[time.at(origin, step.min(1))].iter_mut().zip(table).for_each(|(sum, p)| *sum -= p);
        }
        assert!(found.counts.iter().flatten().all(|rest| rest.abs() < 1e-10), "{seed}");
        assert_close(&[found.log_evidence], &[families.log_evidence]);
        answered += 1;
    }
    assert!(answered > 100, "{answered}");
}

fn series_of(node: NodeId, steps: usize, column: Column) -> Series {
    Series { steps, columns: vec![(node, column)], ..Series::default() }
}

/// The same findings, in the form that only the slices take.
fn for_slices(series: &Series) -> Series {
    Series { findings: [(0, series.at(0))].into(), ..series.clone() }
}

#[test]
fn the_fast_paths_match_the_slices_on_long_series() {
    for seed in 0..24 {
        let (rng, progress) = (&mut seeded(seed), &Progress::default());
        let network =
            &if seed % 2 == 0 { random_model(rng, 1, 2, true) } else { random_model(rng, 0, 3, false) };
        let reading =
            |step| if step % 400 < 3 || (step < 50 && rng.random()) { f64::NAN } else { rng.random() };
        let (series, every) =
            (&series_of(2, 600, Column::Numbers((0..590).map(reading).collect())), &[0, 1, 2]);
        let [fast, slow] = [series, &for_slices(series)].map(|series| {
            let tracker = &mut tracker(network, series, every);
            let sums = tracker.expectations(series, progress).unwrap();
            let moments = sums.scatters.iter().flatten().filter(|scatter| scatter.cases() > 0.0);
            let moments =
                moments.flat_map(|scatter| [scatter.cases(), scatter.mean(0), scatter.deviation(0)]);
            let all = filtered(network, series, every).0.into_iter();
            all.chain(rows(&tracker.smooth(series, progress).unwrap())).flatten().chain(moments).collect_vec()
        });
        assert_relative_eq!(fast[..], slow[..], epsilon = 1e-9, max_relative = 1e-9);
    }
}

#[test]
fn the_likeliest_path_through_many_states_matches_the_slices() {
    for states in [5, 16, 17, 40, 128] {
        let (rng, names) = (&mut seeded(states as u64), (0..states).collect_vec());
        let mut rows = |count, width| {
            let weights = (0..count).map(|_| (0..width).map(|_| rng.random::<f64>()).collect_vec());
            weights
                .map(|row| row.iter().map(|weight| weight / row.iter().sum::<f64>()).collect_vec())
                .collect_vec()
        };
        let (first, moves, signs) = (rows(1, states).concat(), rows(states, states), rows(states, 3));
        let network = &compiled(&format!(
            "  H: {{states: {names:?}, parents: [H@-1], p: {moves:?}, first: {first:?}}}
  Y: {{states: [a, b, c], parents: [H], p: {signs:?}}}"
        ));
        let series = &series_of(1, 8, Column::States((0..8).map(|_| rng.random_range(0..3)).collect()));
        let [fast, slow] = [series, &for_slices(series)]
            .map(|series| tracker(network, series, &[0]).likeliest(series, 1, &Progress::default()).unwrap());
        assert_eq!(fast, slow, "{states}");
    }
}

#[test]
fn filtering_gives_the_same_digits_however_a_series_is_cut() {
    let rng = &mut seeded(1);
    let readings = (0..300).map(|_| rng.random()).collect_vec();
    let part = |readings: &[f64]| series_of(1, readings.len(), Column::Numbers(readings.into()));
    for network in [random_model(rng, 1, 1, true), random_model(rng, 0, 2, false)] {
        let (mut tracker, mut found) = (tracker(&network, &part(&readings), &[0]), Vec::new());
        for readings in readings.chunks(7) {
            let keep = |tracked: &Tracked| {
                found.extend(rows(tracked));
                Ok::<_, TrackError>(())
            };
            tracker.filter(&part(readings), &Progress::default(), keep).unwrap();
        }
        assert_eq!(found, filtered(&network, &part(&readings), &[0]).0);
    }
}

#[test]
fn a_state_that_is_far_behind_can_become_the_only_one() {
    let network = &compiled(
        "  Coin: {parents: [Coin@-1], p: [1, 0], first: 0.5}
  Toss: {states: [h, t, edge], parents: [Coin], p: [[0.5, 0.5, 0], [0.001, 0.998, 0.001]]}",
    );
    let series = &series_of(1, 401, Column::States([vec![0; 400], vec![2]].concat()));
    let expected = [0.5f64.ln() + 401.0 * 0.001f64.ln(), 0.0, 1.0];
    let (tracker, progress) = (&mut tracker(network, series, &[0]), &Progress::default());
    assert_close(&filtered(network, series, &[0]).0[400], &expected);
    assert_close(&rows(&tracker.smooth(series, progress).unwrap()).next().unwrap(), &expected);
    assert_eq!(tracker.likeliest(series, 1, progress).unwrap(), [[1; 401]]);
}

#[test]
fn a_reading_far_out_keeps_its_density() {
    let network = &compiled(
        "  Regime: {parents: [Regime@-1], p: [0.5, 0.5], first: 1}
  Price: {parents: [Regime], normal: [{mean: 0, sd: 1}, {mean: 60, sd: 1}]}",
    );
    let found = filtered(network, &series_of(1, 1, Column::Numbers(vec![60.0])), &[0]).0;
    assert_close(&found[0], &[-1800.0 - std::f64::consts::TAU.ln() / 2.0, 1.0, 0.0]);
    let far = series_of(1, 1, Column::Numbers(vec![1e200]));
    assert_eq!(filtered(network, &far, &[0]).1, Err(TrackError::OutOfRange { step: 0 }));
}

#[test]
fn exact_readings_fix_a_state_that_has_no_noise() {
    let network = &compiled(
        "  Speed: {static: true, normal: {mean: 0, sd: 1e6}}
  Place: {parents: [Place@-1, Speed], normal: {mean: 0, slopes: {Place@-1: 1, Speed: 0.3}, sd: 0}, first: {mean: 0, sd: 7}}
  Radar: {parents: [Place], normal: {mean: 0, slopes: {Place: 1}, sd: 0}}",
    );
    let series = |last| series_of(2, 5, Column::Numbers(vec![f64::NAN, 1.3, 1.6, f64::NAN, last]));
    let smoothed =
        tracker(network, &series(2.2), &[0, 1]).smooth(&series(2.2), &Progress::default()).unwrap();
    assert_relative_eq!(smoothed.numbers[..4], [1.0, 0.0, 1.0, 0.0], epsilon = 1e-9);
    assert!(matches!(filtered(network, &series(2.3), &[0]).1, Err(TrackError::Impossible { step: 4, .. })));
}

#[test]
fn a_walk_from_a_vague_start_keeps_spreading() {
    let network = &compiled(
        "  Start: {parents: [Start@-1], normal: {slopes: {Start@-1: 1}, sd: 0}, first: {mean: 0, sd: 1e12}}
  X: {parents: [Start, X@-1], normal: {slopes: {X@-1: 1}, sd: 0.001}, first: {slopes: {Start: 1}, sd: 0.001}}",
    );
    let at_last = |reading| Column::Numbers([vec![f64::NAN; 99], vec![reading]].concat());
    let series =
        &Series { steps: 100, columns: vec![(0, at_last(5.0)), (1, at_last(5.01))], ..Series::default() };
    let smoothed = tracker(network, series, &[1]).smooth(series, &Progress::default()).unwrap();
    // Halfway along a Brownian bridge of 100 steps, each of variance 1e-6.
    assert_relative_eq!(smoothed.numbers[2 * 49..][..2], [5.005, 2.5e-5], max_relative = 1e-9);
}

#[test]
fn a_random_walk_has_its_moments() {
    let network = &compiled(
        "  X: {parents: [X@-1], normal: {mean: 0, slopes: {X@-1: 1}, variance: 2}, first: {mean: 0, variance: 3}}
  Y: {parents: [X], normal: {mean: 0, slopes: {X: 1}, variance: 1}}",
    );
    let (series, progress) = (&series_of(1, 2, Column::Numbers(vec![4.0])), &Progress::default());
    let tracker = &mut tracker(network, series, &[0, 1]);
    // X is N(3, 0.75), and then 2 wider.
    let scatter = &tracker.expectations(series, progress).unwrap().scatters[2][0];
    let (normal, _) = scatter.least_squares(&[0.0]);
    assert_close(
        &[scatter.mean(0), scatter.deviation(0).powi(2), normal.slopes[0], normal.variance],
        &[3.0, 0.75, 1.0, 2.0],
    );
}

#[test]
fn a_step_costs_its_cliques_and_not_the_square_of_the_interface() {
    let chain = |at| format!("  C{at}: {{parents: [C{at}@-1], p: [0.9, 0.2], first: 1}}\n");
    let network = &compiled(&(0..14).map(chain).join(""));
    let (every, series) = (Tracker::every_node(network), Series { steps: 2, ..Series::default() });
    let smoothed = Tracker::new(network, &[], &every, 1 << 25).unwrap().smooth(&series, &Progress::default());
    assert_close(&smoothed.unwrap().numbers[54..], &[0.9, 0.1]);
    assert!(matches!(
        Tracker::new(network, &[], &every, 1 << 20),
        Err(TrackError::Infer(InferError::Memory { .. }))
    ));
}

#[test]
fn cancelling_stops_it() {
    let (network, progress) = (&random_model(&mut seeded(1), 3, 0, false), Progress::default());
    let series = Series { steps: 10, ..Series::default() };
    progress.cancel();
    let stopped = tracker(network, &series, &[0]).smooth(&series, &progress);
    assert_eq!(stopped, Err(crate::progress::Cancelled.into()));
}
