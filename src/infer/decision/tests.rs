//! The solver against brute force over the whole past, and against backward induction on a long run.

use std::fmt::Write;
use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use itertools::Itertools;
use rand::prelude::*;

use super::Plan;
use crate::infer::{DecisionError, Engine, InferError};
use crate::model::{Evidence, Findings, Model, Network};
use crate::progress::Progress;
use crate::testing::diagrams::{BruteForce, random_case};
use crate::testing::seeded;

fn engine(text: &str) -> Engine {
    Engine::new(Arc::new(Model::parse(text).unwrap().compile().unwrap()), 1 << 30)
}

fn solve(text: &str, evidence: Evidence) -> Result<Arc<Plan>, InferError> {
    let mut engine = engine(text);
    engine.plan(&evidence.resolve(engine.network()).unwrap(), &Progress::default())
}

fn oil() -> &'static str {
    include_str!("../../../assets/examples/oil.yaml")
}

#[test]
fn the_plan_is_that_of_brute_force() {
    let (mut solved, mut remembering) = (0, 0);
    for seed in 0..250 {
        let (network, findings) = random_case(&mut seeded(seed));
        let (mut engine, progress) = (Engine::new(network.clone(), 1 << 30), &Progress::default());
        let brute = BruteForce::new(&network, &findings);
        let beliefs = match engine.beliefs(&findings, &network.ids().collect_vec(), progress) {
            Err(InferError::Impossible { .. }) if brute.worlds.is_empty() => continue,
            beliefs => beliefs.unwrap(),
        };
        let plan = engine.plan(&findings, progress).unwrap();
        assert_abs_diff_eq!(plan.expected_utility, brute.best(None, None), epsilon = 1e-9);
        let followed = brute.following(&plan.rules);
        let chance = |holds: &dyn Fn(&[usize]) -> bool| -> f64 {
            followed.iter().filter(|world| holds(&world.states)).map(|world| world.p).sum()
        };
        let worth = followed.iter().map(|world| world.p * world.payoff).sum();
        assert_abs_diff_eq!(plan.expected_utility, worth, epsilon = 1e-9);
        for node in network.ids() {
            for (state, &p) in beliefs.of(node).unwrap_or_default().iter().enumerate() {
                assert_abs_diff_eq!(p, chance(&|states| states[node] == state), epsilon = 1e-11);
            }
        }
        for (stage, policy) in plan.policies.iter().enumerate() {
            let rows = network.combinations(&policy.given);
            for row in &policy.rows {
                let holds = |states: &[usize]| {
                    rows.index(policy.given.iter().map(|&node| states[node])) == row.row
                        && states[policy.decision] == row.choice
                };
                assert_abs_diff_eq!(row.probability, chance(&holds), epsilon = 1e-11);
            }
            for (option, utility) in policy.utilities.iter().enumerate() {
                assert_eq!(utility.is_some(), brute.allows(policy.decision, option));
                let Some(utility) = *utility else { continue };
                let committed = brute.best(None, Some((&plan.rules[..stage], option)));
                assert_abs_diff_eq!(utility, committed, epsilon = 1e-9);
            }
            remembering += usize::from(!policy.remembered(&network).is_empty());
        }
        solved += 1;
    }
    assert!(solved > 180 && remembering > 5, "{solved} solved, {remembering} remember");
}

/// A machine that wears out. Each decision sees its state or, if that is `hidden`, a noisy reading.
fn upkeep(stages: usize, hidden: bool) -> (String, Vec<[[f64; 4]; 2]>) {
    let (rng, mut text, mut numbers) = (&mut seeded(1), "nodes:\n  S0: {p: 0.5}\n".to_string(), Vec::new());
    for t in 0..stages {
        let [moves, payoffs] =
            [0.1..0.9, -9.0..9.0].map(|range| [(); 4].map(|()| rng.random_range(range.clone())));
        let seen = if hidden { "R" } else { "S" };
        write!(
            text,
            "  R{t}: {{parents: [S{t}], p: [0.8, 0.3]}}\n  D{t}: {{options: [a, b], parents: [{seen}{t}]}}\n  \
             U{t}: {{parents: [S{t}, D{t}], utility: {payoffs:?}}}\n  S{}: {{parents: [S{t}, D{t}], p: {moves:?}}}\n",
            t + 1
        )
        .unwrap();
        numbers.push([moves, payoffs]);
    }
    (text, numbers)
}

#[test]
fn three_hundred_stages_agree_with_backward_induction_in_little_memory() {
    let (text, numbers) = upkeep(300, false);
    let mut values = [0.0; 2];
    for [moves, payoffs] in numbers.iter().rev() {
        let q = |at: usize| payoffs[at] + moves[at] * values[0] + (1.0 - moves[at]) * values[1];
        values = [q(0).max(q(1)), q(2).max(q(3))];
    }
    let mut engine = Engine::new(engine(&text).network().clone(), 1 << 20);
    let plan = engine.plan(&Findings::default(), &Progress::default()).unwrap();
    assert_relative_eq!(plan.expected_utility, (values[0] + values[1]) / 2.0, max_relative = 1e-12);
    assert!(plan.policies.iter().all(|policy| policy.given.len() == 1));
}

#[test]
fn a_context_of_several_blocks_agrees_with_a_search_over_beliefs() {
    /// `weights` are P(state, the readings so far).
    fn value(numbers: &[[[f64; 4]; 2]], weights: [f64; 2]) -> f64 {
        let [[moves, payoffs], later @ ..] = numbers else { return 0.0 };
        let q = |[a, b]: [f64; 2], option: usize| {
            let next = a * moves[option] + b * moves[2 + option];
            a * payoffs[option] + b * payoffs[2 + option] + value(later, [next, a + b - next])
        };
        let readings = [[0.8, 0.3], [0.2, 0.7]].map(|[a, b]| [a * weights[0], b * weights[1]]);
        readings.into_iter().map(|seen| q(seen, 0).max(q(seen, 1))).sum()
    }
    let (text, numbers) = upkeep(8, true);
    let plan = solve(&text, Evidence::new()).unwrap();
    assert_relative_eq!(plan.expected_utility, value(&numbers, [0.5; 2]), max_relative = 1e-12);
    assert_eq!(plan.policies[7].rows.len(), 1 << 8);
    assert!(matches!(solve(&upkeep(40, true).0, Evidence::new()), Err(InferError::Memory { .. })));
}

#[test]
fn a_row_that_its_own_findings_make_faint_keeps_its_digits() {
    // The first 200 findings put X=true at 1e-400 against, and favour H=true. The other 300 make it all but sure.
    let mut text = "nodes:\n  X: {p: 0.5}\n  H: {p: 0.5}\n  First: {options: [go]}\n  \
        Guess: {options: [false, true], parents: [First, X]}\n  U: {parents: [H, Guess], utility: [0, 1, 1, 0]}\n"
        .to_string();
    let mut evidence = Evidence::new();
    for n in 0..500 {
        let table = if n < 200 { "[X, H], p: [0.01, 0.009, 1, 1]" } else { "[X], p: [1, 0.01]" };
        writeln!(text, "  F{n}: {{parents: {table}}}").unwrap();
        evidence = evidence.observe(&format!("F{n}"), "true");
    }
    let expected = 1.0 / (1.0 + 0.9f64.powi(200));
    assert_relative_eq!(solve(&text, evidence).unwrap().expected_utility, expected, max_relative = 1e-12);
}

#[test]
fn a_vast_loss_leaves_the_other_options_their_digits() {
    let text = "nodes:\n  D: {options: [a, b, c]}\n  E: {options: [a, b], parents: [D]}\n  \
        U: {parents: [D], utility: [3.7, -5e22, 3.75]}\n  V: {parents: [E], utility: [-5e22, 0]}";
    let plan = solve(text, Evidence::new()).unwrap();
    assert_eq!((plan.expected_utility, plan.policies[0].best), (3.75, 2));
    assert_eq!(plan.policies[0].utilities, [3.7, -5e22, 3.75].map(Some));
    assert_eq!(plan.policies[1].utilities, [-5e22, 3.75].map(Some));
    let too_large = solve(&text.replace("-5e22", "1e308"), Evidence::new());
    assert_eq!(too_large, Err(DecisionError::Overflow("U".into()).into()));
}

#[test]
fn rounding_breaks_no_tie() {
    let text = "nodes:\n  X: {p: {a: 0.1, b: 0.2, c: 0.7}}\n  D: {options: [pass, bet]}\n  \
        U: {parents: [D, X], utility: [0, 0, 0, 7, 7, -3]}";
    assert_eq!(solve(text, Evidence::new()).unwrap().policies[0].best, 0);
}

#[test]
fn a_row_of_zeros_is_refused_only_if_an_allowed_option_reaches_it() {
    let text = oil().replace("otherwise: {none: 1}", "otherwise: [0, 0, 0, 0]");
    assert!(matches!(solve(&text, Evidence::new()), Err(InferError::ZeroRow(_))));
    for evidence in [Evidence::new().observe("Test", "test"), Evidence::new().rule_out("Test", "skip")] {
        assert_relative_eq!(solve(&text, evidence).unwrap().expected_utility, 22.5, max_relative = 1e-12);
    }
}

#[test]
fn a_reading_counts_as_a_finding_at_every_stage() {
    let text = "nodes:\n  X: {p: 0.5}\n  Y: {parents: [X], normal: [{mean: 1, sd: 1}, {mean: 0, sd: 1}]}\n  \
        Z: {parents: [Y], normal: {slopes: {Y: 1}, variance: 1}}\n  D: {options: [a, b]}\n  E: {options: [a, b]}\n  \
        U: {parents: [X, D], utility: [0, 1, 1, 0]}\n  V: {parents: [X, E], utility: [0, 1, 1, 0]}";
    let plan = solve(text, Evidence::new().observe("Z", "2.5")).unwrap();
    assert_relative_eq!(plan.expected_utility, 2.0 / (1.0 + (-1f64).exp()), max_relative = 1e-12);
    assert!(plan.is_order_assumed && plan.policies.iter().all(|policy| policy.best == 1));
}

#[test]
fn a_finding_waits_for_the_decision_above_it_and_an_intervention_does_not() {
    let waits = DecisionError::Waits { node: "Result".into(), decision: "Test".into() };
    assert_eq!(solve(oil(), Evidence::new().observe("Result", "open")), Err(waits.into()));
    assert_relative_eq!(
        solve(oil(), Evidence::new().intervene("Result", "open")).unwrap().expected_utility,
        20.0
    );
    let weighed = solve(oil(), Evidence::new().likelihood("Test", vec![1.0, 2.0]));
    assert_eq!(weighed, Err(DecisionError::Likelihood("Test".into()).into()));
}

#[test]
fn cancelled_work_leaves_no_plan_behind() {
    let (mut engine, findings, cancelled) = (engine(oil()), Findings::default(), Progress::default());
    cancelled.cancel();
    assert!(matches!(engine.plan(&findings, &cancelled), Err(InferError::Cancelled(_))));
    let network: Arc<Network> = engine.network().clone();
    let beliefs = engine.beliefs(&findings, &network.ids().collect_vec(), &Progress::default()).unwrap();
    assert_eq!(beliefs.utilities(network.find("Cost").unwrap()), Some(&[Some(-10.0)][..]));
}
