//! Exercises whose story is a whole network file, with choices for its numbers.

use itertools::Itertools;
use serde::Deserialize;

use super::dice::{Dice, are_apart};
use super::network::{NetworkProblem, Task};
use crate::analysis::decision::{TREE, Tree, levels};
use crate::analysis::working::{FILTERING, Technique};
use crate::infer::time::working::{Chain, Layout};
use crate::infer::trace::Draws;
use crate::progress::Progress;

#[derive(Deserialize)]
struct Story {
    question: String,
    network: String,
}

fn draft(
    stories: &str,
    technique: &'static Technique,
    instructions: &str,
    dice: &mut Dice,
) -> NetworkProblem {
    let Story { question, network } = dice.story(stories);
    let problem = NetworkProblem::new(network, question, Task::Derivation(technique, Draws::default()));
    NetworkProblem { instructions: instructions.into(), ..problem }
}

/// `None` if the tree has a tie anywhere, or if what is seen never changes a choice.
pub fn decisions(dice: &mut Dice) -> Option<NetworkProblem> {
    let stories = include_str!("../../../assets/exercises/decisions.yaml");
    let problem = draft(stories, &TREE, "Draw the decision tree, and roll it back.", dice);
    let solved = problem.solve(|engine| {
        let plan = engine.plan()?;
        Tree::new(engine, &levels(&problem.network, &problem.findings, &plan))
    });
    let Tree(branches) = solved.expect("the diagram is small");
    let has_no_tie = branches.iter().all(|fork| {
        let ways = fork.children.iter().map(|&child| &branches[child]);
        are_apart(ways.clone().map(|way| way.value), 1.0)
            && are_apart(ways.filter_map(|way| way.probability), 0.02)
    });
    let taken = branches.iter().filter_map(|fork| Some((fork.fork?, branches[fork.chosen?].from?.1)));
    let varies =
        taken.into_group_map().values().all(|options| options.len() == 1 || !options.iter().all_equal());
    (has_no_tie && varies).then_some(problem)
}

/// `None` if two states are ever about as likely.
pub fn filtering(dice: &mut Dice) -> Option<NetworkProblem> {
    let stories = include_str!("../../../assets/exercises/filtering.yaml");
    let instructions = "Filter: at each step, predict and then update. Steps count from 0.";
    let problem = draft(stories, &FILTERING, instructions, dice);
    let NetworkProblem { network, findings, query, .. } = &problem;
    let layout = Layout::new(network, findings, Some(*query)).expect("the story repeats in time");
    let steps = Chain::new(network.clone(), findings.clone(), layout).forward(&Progress::default()).ok()?;
    let mut beliefs = steps.iter().flat_map(|step| [&step.predicted, &step.updated]);
    beliefs.all(|belief| are_apart(belief.iter().map(|p| p.to_f64()), 0.02)).then_some(problem)
}
