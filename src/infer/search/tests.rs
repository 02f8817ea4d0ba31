//! Holds the search to brute force and to elimination.

use std::sync::Arc;

use approx::assert_relative_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::consistency::{Backtracking, Verdict};
use super::most_probable;
use super::rounds::cheapest;
use super::simplify::Simplified;
use super::table::{CostTable, IMPOSSIBLE, Scope, entries, lesser};
use crate::infer::domains::Domains;
use crate::infer::junction_tree::{FactorGraph, QueryContext, QueryKind};
use crate::infer::{Engine, InferError};
use crate::model::{Finding, Findings, Model, Network};
use crate::progress::{Cancelled, Progress};
use crate::testing::*;

/// Tables over three variables each. With `ties`, costs are whole numbers.
fn random_tables(rng: &mut StdRng, sizes: &[usize], count: usize, zeros: f64, ties: bool) -> Vec<CostTable> {
    let mut tables = Vec::new();
    for _ in 0..count {
        let scope: Scope = sizes.iter().copied().enumerate().sample(rng, 3).into_iter().collect();
        let mut cost = || match rng.random_range(-1.0..3.0f64) {
            _ if rng.random_bool(zeros) => IMPOSSIBLE,
            cost if ties => cost.round(),
            cost => cost,
        };
        tables.push(CostTable { costs: (0..entries(&scope) as usize).map(|_| cost()).collect(), scope });
    }
    tables
}

fn total(tables: &[CostTable], states: &[usize]) -> f64 {
    tables.iter().map(|table| table.cost(states)).sum()
}

fn brute_force(sizes: &[usize], tables: &[CostTable]) -> f64 {
    let all = sizes.iter().map(|&size| 0..size).multi_cartesian_product();
    all.map(|states| total(tables, &states)).fold(IMPOSSIBLE, lesser)
}

#[test]
fn the_cheapest_solution_matches_brute_force_in_any_memory() {
    let (mut reports, mut impossible) = (0, 0);
    for seed in 0..90 {
        let rng = &mut seeded(seed);
        let sizes = (0..10).map(|_| *[2, 2, 2, 3].choose(rng).unwrap()).collect_vec();
        let tables = random_tables(rng, &sizes, 20, [0.0, 0.15, 0.3][seed as usize % 3], seed % 2 == 0);
        let least = brute_force(&sizes, &tables);
        impossible += usize::from(least == IMPOSSIBLE);
        for limit in [0, 1 << 13, 1 << 30] {
            let report = |states: &[usize], gap: f64| {
                assert!(total(&tables, states) - gap <= least + 1e-9, "{seed}");
                reports += 1;
            };
            let found =
                cheapest(&sizes, tables.clone(), Vec::new(), limit, report, &Progress::default()).unwrap();
            assert_eq!(found.is_some(), least < IMPOSSIBLE, "{seed}");
            assert!(found.is_none_or(|states| total(&tables, &states) < least + 1e-9), "{seed}");
        }
    }
    assert!(reports > 0 && (5..45).contains(&impossible), "{reports} reports, {impossible} impossible");
}

#[test]
fn a_weak_bound_with_a_cache_finds_what_exact_elimination_does() {
    for seed in 0..12 {
        let (rng, sizes) = (&mut seeded(seed), [2; 28]);
        let tables = random_tables(rng, &sizes, 42, 0.05, seed % 2 == 0);
        let [weak, exact] = [1 << 14, 1 << 30].map(|limit| {
            let found = cheapest(&sizes, tables.clone(), Vec::new(), limit, |_, _| (), &Progress::default());
            total(&tables, &found.unwrap().unwrap())
        });
        assert_relative_eq!(weak, exact, epsilon = 1e-9);
    }
}

#[test]
fn backtracking_finds_a_solution_just_when_there_is_one() {
    let (mut verdicts, progress) = ([0, 0], &Progress::default());
    for seed in 0..100 {
        let sizes = [2, 3, 2, 2, 3, 2, 2, 2];
        let tables = random_tables(&mut seeded(seed), &sizes, 20, 0.27, false);
        let problem = Simplified::new(&sizes, tables.clone(), Vec::new(), 0.0, progress).unwrap();
        if problem.constant == IMPOSSIBLE {
            continue;
        }
        let verdict = Backtracking::new(&problem, &mut [0; 8]).run(f64::MAX, progress).unwrap();
        verdicts[usize::from(matches!(verdict, Verdict::Impossible))] += 1;
        match verdict {
            Verdict::Possible(states) => assert!(total(&tables, &problem.restore(states)) < IMPOSSIBLE),
            _ => assert_eq!(brute_force(&sizes, &tables), IMPOSSIBLE),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}

#[test]
fn the_search_agrees_with_elimination_under_every_kind_of_finding() {
    for seed in 0..200 {
        let (rng, progress) = (&mut seeded(seed), &Progress::default());
        let network = &random_network(rng, 1 + seed as usize % 30, [0.0, 0.3, 0.6][seed as usize % 3]);
        let (findings, nodes) = (&random_findings(rng, network), network.ids().collect_vec());
        let context = QueryContext { network, findings, factors: &[], progress };
        let graph = FactorGraph::new(context, QueryKind::Map(&nodes), &Domains::full(network)).ok();
        let found = graph.and_then(|graph| most_probable(&graph, &[], 1 << 12, progress).unwrap());
        match Engine::new(Arc::new(network.clone()), 1 << 30).most_probable(findings, &nodes, progress) {
            Ok(best) => assert_relative_eq!(found.unwrap().log_total, best.log_joint, epsilon = 1e-9),
            Err(_) => assert!(found.is_none()),
        }
    }
}

#[test]
fn factored_gates_give_the_maximum_of_brute_force() {
    let (mut possible, progress) = (0, &Progress::default());
    for seed in 0..400 {
        let rng = &mut seeded(seed);
        let network = &match seed % 4 {
            0 => diagnostic(rng, 5, 3, 1.0),
            1 => diagnostic(rng, 5, 3, 1e-30),
            _ => random_model(rng, 8, Features { gates: 0.7, ..Features::default() }).compile().unwrap(),
        };
        let (findings, nodes) = (&random_findings(rng, network), network.ids().collect_vec());
        let context = QueryContext { network, findings, factors: &[], progress };
        let graph = FactorGraph::new(context, QueryKind::Map(&nodes), &Domains::full(network)).ok();
        let found = graph.and_then(|mut graph| {
            let gates = graph.take_cpts(|node| network.node(node).gate().is_some());
            most_probable(&graph, &gates, [0, 1 << 20][seed as usize / 4 % 2], progress).unwrap()
        });
        let joint = brute_joint(network, findings, &nodes);
        let most = joint.iter().copied().fold(0.0, f64::max);
        assert_eq!(found.is_some(), most > 0.0, "{seed}");
        if let Some(best) = found {
            assert_relative_eq!(best.log_total, most.ln(), epsilon = 1e-9);
            assert_relative_eq!(
                joint[network.combinations(&nodes).index(best.states)].ln(),
                most.ln(),
                epsilon = 1e-9
            );
            possible += 1;
        }
    }
    assert!(possible > 200, "{possible}");
}

/// Each cause costs about what it gives, so the fronts are long, and the likeliest diagnosis has several causes.
#[test]
fn many_weak_causes_give_the_maximum_of_their_tables() {
    for seed in 0..10 {
        let (rng, progress) = (&mut seeded(seed), &Progress::default());
        let odds = (0..13).map(|_| rng.random_range(0.6..1.0f64)).collect_vec();
        let mut text = String::from("nodes:\n");
        for (cause, odds) in odds.iter().enumerate() {
            text += &format!("  C{cause}: {{p: {}}}\n", odds / (1.0 + odds));
        }
        for sign in 0..3 {
            let strengths = odds.iter().map(|odds| -odds.ln() * rng.random_range(0.09..0.11)).join(", ");
            let causes = (0..13).map(|cause| format!("C{cause}")).join(", ");
            text += &format!("  S{sign}: {{parents: [{causes}], noisy_or: [{strengths}]}}\n");
        }
        let network = &Model::parse(&text).unwrap().compile().unwrap();
        let findings = &[13, 14].into_iter().map(|sign| (sign, Finding::observed(0))).collect();
        let (context, nodes) =
            (QueryContext { network, findings, factors: &[], progress }, network.ids().collect_vec());
        let [factored, spelled] = [true, false].map(|is_factored| {
            let mut graph =
                FactorGraph::new(context, QueryKind::Map(&nodes), &Domains::full(network)).ok().unwrap();
            let gates = graph.take_cpts(|node| is_factored && node >= 13);
            most_probable(&graph, &gates, 1 << 30, progress).unwrap().unwrap().log_total
        });
        assert_relative_eq!(factored, spelled, epsilon = 1e-9);
    }
}

/// Fair causes, and for each pair of them a node that says whether they differ.
fn differences(causes: usize) -> Network {
    let pairs = (0..causes).tuple_combinations().map(|(a, b)| vec![a, b]);
    let parents = std::iter::repeat_n(vec![], causes).chain(pairs).collect_vec();
    let names = (0..parents.len()).map(|node| format!("N{node}")).collect_vec();
    let table = |parents: &[usize]| match parents {
        [] => &[0.5, 0.5][..],
        _ => &[0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0],
    };
    let nodes = names.iter().zip(&parents).map(|(name, parents)| (&name[..], &parents[..], table(parents)));
    two_state_model(&nodes.collect_vec()).compile().unwrap()
}

#[test]
fn the_engine_searches_where_elimination_does_not_fit_and_still_names_a_conflict() {
    let (network, progress) = (Arc::new(differences(40)), &Progress::default());
    let (mut engine, nodes) = (Engine::new(network.clone(), 1 << 20), network.ids().collect_vec());
    let all_agree: Findings = nodes[40..].iter().map(|&node| (node, Finding::observed(1))).collect();
    let best = engine.most_probable(&all_agree, &nodes, progress).unwrap();
    assert_relative_eq!(best.log_joint, 40.0 * 0.5f64.ln(), epsilon = 1e-12);
    assert_eq!(engine.last_log_probability(&all_agree, progress), Ok(None));

    let triangle: Findings = [40, 41, 79, 500].into_iter().map(|node| (node, Finding::observed(0))).collect();
    let refusal = engine.most_probable(&triangle, &nodes, progress).unwrap_err();
    assert!(matches!(refusal, InferError::Impossible { conflict, .. } if conflict == [40, 41, 79]));
}

#[test]
fn a_deep_search_has_stack_enough_and_stops_when_cancelled() {
    let (rng, sizes) = (&mut seeded(1), vec![2; 3000]);
    let mut tables = Vec::new();
    for start in 0..sizes.len() - 8 {
        let mut table = random_tables(rng, &[2; 8], 1, 0.0, false).remove(0);
        table.scope.iter_mut().for_each(|(variable, _)| *variable += start);
        tables.push(table);
    }
    let progress = &Progress::default();
    assert_eq!(
        cheapest(&sizes, tables, Vec::new(), 0, |_, _| progress.cancel(), progress),
        Err(Cancelled.into())
    );
}
