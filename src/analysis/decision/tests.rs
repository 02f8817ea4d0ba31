//! The explanations held to the solver, on random diagrams.

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::rules::ShortRule;
use super::thresholds::{Cell, Search};
use super::tree::{Tree, levels};
use crate::analysis::conditioning::Conditioned;
use crate::infer::Engine;
use crate::infer::decision::Plan;
use crate::progress::Progress;
use crate::testing::diagrams::random_case;
use crate::testing::seeded;

fn for_diagrams(count: u64, mut check: impl FnMut(&mut Conditioned, &Plan, &mut StdRng)) {
    for seed in 0..count {
        let rng = &mut seeded(seed);
        let (network, findings) = &random_case(rng);
        let exact = &mut Engine::new(network.clone(), 1 << 30);
        let engine = &mut Conditioned { exact, network, findings, progress: &Progress::default() };
        if let Ok(plan) = engine.plan() {
            check(engine, &plan, rng);
        }
    }
}

#[test]
fn the_root_of_the_tree_is_the_value_of_the_plan() {
    let mut deep = 0;
    for_diagrams(200, |engine, plan, _| {
        let tree = Tree::new(engine, &levels(engine.network, engine.findings, plan)).unwrap();
        assert_abs_diff_eq!(tree.0[0].value, plan.expected_utility, epsilon = 1e-9);
        deep += usize::from(tree.0.len() > 20);
    });
    assert!(deep > 20, "{deep}");
}

#[test]
fn a_short_rule_has_one_case_for_each_row_and_chooses_as_the_policy_does() {
    for_diagrams(300, |engine, plan, _| {
        for policy in &plan.policies {
            let rule = ShortRule::new(engine.network, policy, engine.progress).unwrap();
            assert_eq!(rule.remembered, policy.remembered(engine.network));
            assert_abs_diff_eq!(
                rule.cases.iter().map(|case| case.probability).sum::<f64>(),
                1.0,
                epsilon = 1e-9
            );
            for row in &policy.rows {
                let states = engine.network.combinations(&policy.given).states(row.row);
                let holds = |(node, allowed): (_, &Vec<usize>)| {
                    allowed.is_empty()
                        || allowed.contains(&states[policy.given.iter().position(|own| own == node).unwrap()])
                };
                let cases = rule.cases.iter().filter(|case| rule.given.iter().zip(&case.states).all(holds));
                assert_eq!(cases.map(|case| case.choice).collect_vec(), [row.choice]);
            }
        }
    });
}

#[test]
fn the_plan_holds_up_to_a_threshold_and_changes_as_it_says_just_past_it() {
    // For payoffs and for probabilities, how many thresholds there were.
    let mut found = [0; 2];
    for_diagrams(300, |engine, plan, rng| {
        let Conditioned { network, findings, progress, .. } = *engine;
        let mut search = Search::new(engine).unwrap();
        for node in network.ids().filter(|&node| !network.node(node).is_decision()) {
            let (states, is_chance) = (network.node(node).states.len(), network.node(node).has_table());
            let (row, state) =
                (rng.random_range(0..network.rows(node).count()), rng.random_range(0..states.max(1)));
            let cell = Cell { node, row, state };
            let now = cell.value(network);
            if is_chance && (now == 0.0 || now >= 1.0) {
                continue;
            }
            let solved =
                |value| Engine::new(cell.set(network, value), 1 << 30).plan(findings, progress).unwrap();
            let loss = |value| {
                let kept = cell.set(network, value).following(&plan.rules);
                solved(value).expected_utility
                    - Engine::new(kept.into(), 1 << 30).plan(findings, progress).unwrap().expected_utility
            };
            for (is_above, step) in [(false, -1e-6), (true, 1e-6)] {
                let Some(threshold) = search.thresholds(cell, is_above, 1).unwrap().pop() else {
                    assert!(loss(if is_chance { f64::from(is_above) - step } else { step * 1e10 }) < 1e-8);
                    continue;
                };
                let is_tie = threshold.value == now;
                assert!(is_tie || loss(threshold.value - step) < 1e-11, "{cell:?} {threshold:?}");
                let past = solved(threshold.value + step);
                assert!(loss(threshold.value + step) > 0.0, "{cell:?} {threshold:?}");
                let choice = past.rules[threshold.stage].choices[threshold.row];
                assert_eq!(choice, threshold.choice, "{cell:?} {threshold:?}");
                found[usize::from(is_chance)] += 1;
            }
        }
    });
    assert!(found.iter().all(|&count| count > 20), "{found:?}");
}
