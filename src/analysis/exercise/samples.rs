//! Exercises in sampling by hand, from random numbers that are given.

use itertools::Itertools;

use super::causes;
use super::dice::{Dice, are_apart};
use super::network::{NetworkProblem, Task};
use crate::analysis::working::{SAMPLERS, in_prose};
use crate::infer::sampling::SamplingMethod::{self, Gibbs, Rejection, Weighting};
use crate::infer::trace::{Action, Draws, SampleTrace, shares};
use crate::model::Evidence;

const RULE: &str = "A draw takes the next random number, and gives true if that is below the chance of true.";

pub fn draft(method: SamplingMethod, dice: &mut Dice) -> Option<NetworkProblem> {
    let (size, known, count, sampler) = match method {
        Rejection => (3, 1, 6, SAMPLERS[0]),
        Weighting => (4, 2, 4, SAMPLERS[1]),
        Gibbs => (4, 2, 4, SAMPLERS[2]),
    };
    let problem = causes::posterior(size, known, dice)?;
    let NetworkProblem { network, findings, .. } = &problem;
    let free = network.ids().filter(|&node| method == Rejection || !findings.is_settled(node));
    let names = free.map(|node| &network.node(node).name).collect_vec();
    let start = names.iter().filter(|_| method == Gibbs).map(|&name| (name, dice.pick(["true", "false"])));
    let start = start.collect_vec();
    let draws = Draws {
        start: start.iter().fold(Evidence::new(), |start, &(name, state)| start.observe(name, state)),
        samples: Some(count),
        ..Draws::default()
    };
    let draws = (0..20).find_map(|_| with_numbers(&problem, method, draws.clone(), dice))?;
    let order = names.iter().join(", then ");
    let procedure = match method {
        Rejection => {
            format!("In each sample draw {order}, and stop at a node that disagrees with the evidence.")
        }
        Weighting => format!("In each sample draw {order}, and give the sample's weight."),
        Gibbs => {
            let start = in_prose(start.iter().map(|(name, state)| format!("{name} = {state}")), "and");
            format!("Start from {start}. Redraw {order}, and so on in turn. Each redraw is a sample.")
        }
    };
    let numbers = draws.numbers.iter().map(|number| format!("{number:.2}")).join(", ");
    Some(NetworkProblem {
        question: format!("{} Estimate it from {count} samples, by {}.", problem.question, sampler.title),
        instructions: format!("{procedure} {RULE} The numbers are {numbers}."),
        task: Task::Derivation(sampler, draws),
        ..problem
    })
}

/// `draws` with just enough random numbers, if none is near a boundary and the samples make a telling estimate.
fn with_numbers(
    problem: &NetworkProblem,
    method: SamplingMethod,
    mut draws: Draws,
    dice: &mut Dice,
) -> Option<Draws> {
    draws.numbers = dice.shuffled((1..100).filter(|n| n % 10 != 0).map(|n| f64::from(n) / 100.0));
    let trace = problem
        .solve(|engine| {
            SampleTrace::new(method, engine.exact, engine.findings, problem.query, &draws, engine.progress)
        })
        .expect("no table has a zero");
    let mut used = 0;
    for sample in &trace.samples {
        for draw in &sample.draws {
            let Action::Drawn(number) = draw.action else { continue };
            let chance = if method == Gibbs {
                trace.conditional(draw.node, &sample.states)[0]
            } else {
                trace.row(draw.node, &sample.states)[0]
            };
            if !are_apart([chance, number], 0.015) || !are_apart([chance, 0.5], 0.015) {
                return None;
            }
            used += 1;
        }
    }
    draws.numbers.truncate(used);
    let weights = trace.samples.iter().map(|sample| sample.weight().to_f64()).collect_vec();
    let tally = trace.tally(problem.query, weights.len());
    let has_both = tally.iter().all(|sum| !sum.is_zero());
    let is_weighed = method == Gibbs || !weights.iter().all_equal();
    (has_both && is_weighed && are_apart([shares(&tally)[0], 0.0, 0.5, 1.0], 0.04)).then_some(draws)
}
