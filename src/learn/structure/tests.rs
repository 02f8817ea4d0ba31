//! Scores, searches and directions against brute force.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use approx::assert_relative_eq;
use rand_distr::StandardNormal;

use super::*;
use crate::io::table::GAP;
use crate::model::graph;
use crate::testing::seeded;

fn unconstrained(cells: &[Cells]) -> Constraints {
    Constraints {
        required: vec![Vec::new(); cells.len()],
        forbidden: Default::default(),
        is_gaussian: cells.iter().map(|cells| cells.numbers().is_some()).collect(),
        class: None,
    }
}

/// Each column leans on up to two before it. Those with 0 states are Gaussian, and must come last.
fn random_columns(rng: &mut StdRng, states: &[usize], rows: usize) -> Vec<Cells> {
    let mut columns: Vec<Cells> = Vec::new();
    for &count in states {
        let parents = columns.sample(rng, 2).cloned().collect_vec();
        let sums = (0..rows).map(|row| parents.iter().filter_map(|parent| parent.get(row)).sum::<f64>());
        columns.push(if count == 0 {
            Cells::Numbers(Arc::new(
                sums.map(|sum| 50.0 + sum + rng.sample::<f64, _>(StandardNormal)).collect(),
            ))
        } else {
            let mut state = |sum: f64| match !parents.is_empty() && rng.random_bool(0.6) {
                true => (sum as usize).min(count - 1),
                false => rng.random_range(0..count),
            };
            Cells::States { count, codes: Arc::new(sums.map(|sum| state(sum) as u8).collect()) }
        });
    }
    columns
}

/// A required edge and two forbidden ones, which some graph can meet.
fn random_constraints(rng: &mut StdRng, cells: &[Cells]) -> Constraints {
    let mut constraints = unconstrained(cells);
    let pairs = (0..cells.len()).permutations(2).map(|pair| (pair[0], pair[1]));
    let edges = pairs.filter(|&(a, b)| constraints.allows(a, b)).sample(rng, 3);
    constraints.required[edges[0].1].push(edges[0].0);
    constraints.forbidden.extend(&edges[1..]);
    constraints
}

fn all_graphs(constraints: &Constraints) -> impl Iterator<Item = Graph> {
    let choices = |(child, required): (usize, &Vec<usize>)| {
        let extras = constraints.candidates(child, required).into_iter().powerset();
        extras.map(|extra| required.iter().copied().chain(extra).sorted().collect_vec()).collect_vec()
    };
    let graphs = constraints.required.iter().enumerate().map(choices).multi_cartesian_product();
    graphs.filter(|graph| graph::parents_first(graph.len(), |node| graph[node].iter().copied()).is_ok())
}

fn found(
    cells: &[Cells],
    constraints: &Constraints,
    method: Method,
    weights: &[f64],
    bootstrap: usize,
) -> Found {
    let names = (0..cells.len()).map(|node| format!("N{}", node * 7 % 13)).collect_vec();
    let problem =
        Problem { names: &names.iter().map(|name| &**name).collect_vec(), cells, constraints, method };
    find(&problem, weights, bootstrap, &Progress::default(), &mut |_, _| {}).unwrap()
}

/// From the definition: by counting rows, or by taking each Gaussian parent out of the others in turn.
fn plain_score(cells: &[Cells], weights: &[f64], child: usize, parents: &[usize]) -> f64 {
    let (gaussian, discrete): (Vec<usize>, Vec<usize>) =
        parents.iter().partition(|&&node| cells[node].numbers().is_some());
    let value = |node: usize, row: usize| cells[node].get(row).unwrap();
    let key = |&row: &usize| discrete.iter().map(|&node| value(node, row) as u8).collect_vec();
    let mut log_likelihood = 0.0;
    for rows in (0..weights.len()).filter(|&row| weights[row] > 0.0).into_group_map_by(key).values() {
        let cases: f64 = rows.iter().map(|&row| weights[row]).sum();
        if cells[child].states().is_some() {
            let mut counts = BTreeMap::new();
            rows.iter()
                .for_each(|&row| *counts.entry(value(child, row) as u8).or_insert(0.0) += weights[row]);
            log_likelihood += counts.values().map(|count| count * (count / cases).ln()).sum::<f64>();
            continue;
        }
        let dot =
            |a: &[f64], b: &[f64]| (0..rows.len()).map(|at| weights[rows[at]] * a[at] * b[at]).sum::<f64>();
        let mut basis = vec![vec![1.0; rows.len()]];
        for &node in gaussian.iter().chain([&child]) {
            let mut residual = rows.iter().map(|&row| value(node, row)).collect_vec();
            for other in &basis {
                let slope = dot(&residual, other) / dot(other, other);
                residual.iter_mut().zip(other).for_each(|(x, other)| *x -= slope * other);
            }
            basis.push(residual);
        }
        let residual = basis.last().unwrap();
        log_likelihood -= cases / 2.0 * ((TAU * dot(residual, residual) / cases).ln() + 1.0);
    }
    let rows: usize = discrete.iter().map(|&node| cells[node].states().unwrap().0).product();
    let in_each = cells[child].states().map_or(gaussian.len() + 2, |(count, _)| count - 1);
    log_likelihood - weights.iter().sum::<f64>().ln() / 2.0 * (rows * in_each) as f64
}

#[test]
fn scores_are_those_of_the_definition_by_bitsets_by_rows_and_by_moments() {
    let mut rng = seeded(1);
    let cells = random_columns(&mut rng, &[2, 3, 20, 12, 9, 0, 0, 0], 700);
    let constraints = unconstrained(&cells);
    let whole = (0..700).map(|_| f64::from(rng.random_range(0..3))).collect_vec();
    for weights in [vec![1.0; 700], whole, (0..700).map(|_| rng.random_range(0.1..9.0)).collect()] {
        let sample = Sample::new(&cells, &weights);
        let mut scorer = Scorer::new(&sample);
        for child in 0..cells.len() {
            let mut candidates = constraints.candidates(child, &[]);
            candidates.retain(|&node| child < 5 || !(2..5).contains(&node));
            for parents in candidates.iter().copied().powerset().filter(|parents| parents.len() == child % 3)
            {
                let expected = plain_score(&cells, &weights, child, &parents);
                assert_relative_eq!(scorer.score(child, &parents), expected, max_relative = 1e-9);
                let others = candidates.iter().copied().filter(|node| !parents.contains(node)).collect_vec();
                for (extra, score) in scorer.extended(child, &parents, &others, f64::NEG_INFINITY) {
                    let expected = plain_score(&cells, &weights, child, &[&parents[..], &[extra]].concat());
                    assert_relative_eq!(score, expected, max_relative = 1e-9);
                }
            }
        }
    }
}

#[test]
fn searches_and_trees_find_the_best_graph_that_the_constraints_allow() {
    for seed in 0..12 {
        let mut rng = seeded(seed);
        let cells = random_columns(&mut rng, if seed % 3 == 0 { &[2, 2, 0, 0] } else { &[2, 3, 2, 3] }, 300);
        let constraints = if seed < 4 { unconstrained(&cells) } else { random_constraints(&mut rng, &cells) };
        let (weights, graphs) = (vec![1.0; 300], all_graphs(&constraints).collect_vec());
        let sample = Sample::new(&cells, &weights);
        let mut scorer = Scorer::new(&sample);
        let mut families = BTreeMap::new();
        for (child, parents) in graphs.iter().flat_map(|graph| graph.iter().enumerate()).unique() {
            families.insert((child, parents), (scorer.score(child, parents), scorer.penalty(child, parents)));
        }
        let bic = |graph: &Graph| graph.iter().enumerate().map(|family| families[&family].0).sum::<f64>();
        let best = graphs.iter().map(bic).fold(f64::MIN, f64::max);
        let exact = found(&cells, &constraints, Method::Search, &weights, 0);
        assert_relative_eq!(bic(&exact.graph), best, max_relative = 1e-10);
        assert_relative_eq!(exact.bic, best, max_relative = 1e-10);
        let start = &constraints.required;
        let climbed =
            orders::search(&mut scorer, &constraints, start, true, &Progress::default(), &mut |_, _| {});
        assert_relative_eq!(bic(&climbed.unwrap()), best, max_relative = 1e-10);

        // Each edge is worth 1 more than its likelihood, which makes the forest as connected as it can be.
        let worth = |graph: &Graph| {
            graph
                .iter()
                .enumerate()
                .map(|family| families[&family].0 + families[&family].1 + family.1.len() as f64)
                .sum()
        };
        let forests = graphs.iter().filter(|graph| graph.iter().all(|parents| parents.len() < 2));
        let tree = found(&cells, &constraints, Method::Tree, &weights, 0).graph;
        assert_relative_eq!(worth(&tree), forests.map(worth).fold(f64::MIN, f64::max), max_relative = 1e-10);
    }
}

#[test]
fn an_edge_is_open_exactly_if_an_equivalent_graph_turns_it() {
    let (mut rng, cells) = (seeded(2), random_columns(&mut seeded(2), &[2; 4], 1));
    for round in 0..12 {
        let constraints =
            if round == 0 { unconstrained(&cells) } else { random_constraints(&mut rng, &cells) };
        let class = |graph: &Graph| {
            let is_joined = |a: usize, b: usize| graph[a].contains(&b) || graph[b].contains(&a);
            let colliders = |&(a, b): &(usize, usize)| {
                (0..4)
                    .filter(|&c| !is_joined(a, b) && graph[c].contains(&a) && graph[c].contains(&b))
                    .collect_vec()
            };
            (0..4).tuple_combinations().map(|(a, b)| (is_joined(a, b), colliders(&(a, b)))).collect_vec()
        };
        for equivalents in all_graphs(&constraints).into_group_map_by(class).values() {
            for graph in equivalents {
                for ((parent, child), direction) in directions::of(graph, &constraints) {
                    let is_turned = equivalents.iter().any(|other| other[parent].contains(&child));
                    assert_eq!(direction == Direction::Open, is_turned, "{parent} -> {child} in {graph:?}");
                }
            }
        }
    }
}

#[test]
fn the_order_of_the_columns_changes_nothing_and_each_report_is_better_than_the_last() {
    let mut rng = seeded(3);
    let cells = random_columns(&mut rng, &[2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 0, 0], 400);
    let mut learn = || {
        let order = (0..12).collect_vec().sample(&mut rng, 12).copied().collect_vec();
        let names = order.iter().map(usize::to_string).collect_vec();
        let cells = &order.iter().map(|&node| cells[node].clone()).collect_vec();
        let names = &names.iter().map(|name| &**name).collect_vec();
        let problem = Problem { names, cells, constraints: &unconstrained(cells), method: Method::Search };
        let mut scores = Vec::new();
        let found =
            find(&problem, &[1.0; 400], 0, &Progress::default(), &mut |_, bic| scores.push(bic)).unwrap();
        assert!(scores.len() > 3 && scores.is_sorted() && found.edges.iter().all(|edge| edge.loss > 0.0));
        assert_relative_eq!(scores[scores.len() - 1], found.bic, max_relative = 1e-10);

        let cancelled = Progress::default();
        assert!(find(&problem, &[1.0; 400], 0, &cancelled, &mut |_, _| cancelled.cancel()).is_err());
        found.edges.iter().map(|edge| (order[edge.parent], order[edge.child])).sorted().collect_vec()
    };
    assert_eq!(learn(), learn());
}

#[test]
fn gaps_neither_hide_an_edge_nor_make_one() {
    // A chain of 0, 1 and 2 with a Gaussian on its end, and 3 apart. Hardly a row is complete.
    let (mut rng, rows) = (seeded(4), 1500);
    let mut columns = vec![Vec::new(); 4];
    let mut numbers = Vec::new();
    for _ in 0..rows {
        let mut state = rng.random_bool(0.5);
        for (node, column) in columns.iter_mut().enumerate() {
            if node == 3 {
                let x = f64::from(state) * 2.0 + rng.sample::<f64, _>(StandardNormal);
                numbers.push(if rng.random_bool(0.3) { f64::NAN } else { x });
            }
            state ^= rng.random_bool(if node == 3 { 0.5 } else { 0.15 });
            column.push(if rng.random_bool(if node == 3 { 0.8 } else { 0.3 }) { GAP } else { state.into() });
        }
    }
    let mut cells =
        columns.into_iter().map(|codes| Cells::States { count: 2, codes: codes.into() }).collect_vec();
    cells.push(Cells::Numbers(numbers.into()));
    let edges = found(&cells, &unconstrained(&cells), Method::Search, &vec![1.0; rows], 0).edges;
    let pairs = edges.iter().map(|edge| (edge.parent.min(edge.child), edge.parent.max(edge.child))).sorted();
    assert_eq!(pairs.collect_vec(), [(0, 1), (1, 2), (2, 4)]);
}

#[test]
fn the_bootstrap_is_sure_of_a_strong_edge_and_not_of_a_weak_one() {
    let column = |codes: [u8; 8]| Cells::States { count: 2, codes: Arc::new(codes.into()) };
    let cells = [[0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 0, 0, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1]].map(column);
    let weights = [108.0, 82.0, 8.0, 12.0, 11.0, 9.0, 80.0, 108.0];
    let edges = found(&cells, &unconstrained(&cells), Method::Search, &weights, 40).edges;
    let strengths = edges.iter().filter_map(|edge| edge.strength).sorted_by(f64::total_cmp).collect_vec();
    assert!(matches!(strengths[..], [0.2..0.9, 1.0]), "{edges:?}");
}
