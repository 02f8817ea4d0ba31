//! The working of the best plan: its decision tree, rolled back from the leaves a number at a time.

use itertools::Itertools;
use serde_json::{Value, json};

use super::plan::BestPlan;
use super::stages::{Stages, opening, product};
use super::tree::{Tree, levels};
use super::tree_lines::Picture;
use crate::analysis::conditioning::Conditioned;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::practice::{Question, Slip};
use crate::analysis::wording::Wording;
use crate::analysis::working::{Aim, Derivation, Technique};
use crate::infer::InferError;
use crate::model::{Network, NodeId};
use crate::report::phrase::{joined, number, words};
use crate::report::{Phrase, Report};
use crate::text::names::listed;
use crate::text::number::{amount, told_apart};
use crate::text::{Rich, Role};

/// A tree that could have more leaves is never built.
const MOST_LEAVES: usize = 1024;
/// In the panel, a longer sum shows as a running total.
const MOST_TERMS: usize = 4;
/// The words above the tree take this many lines at least, so that it stays still from step to step.
const LINES_OF_WORDS: usize = 4;
const SENTENCES: usize = 3;
const METHOD: &str = "Work back from the total payoff at each tip. At a chance ○, take the average. At a choice □, take the highest.";

pub const TREE: Technique = Technique {
    name: "tree",
    title: "the decision tree",
    aim: Aim::Plan,
    objection: |network, _, _| network.utilities().next().is_none().then_some("the network has no utility"),
    derive: |engine, query, _| derive(engine, query),
};

fn derive(engine: &mut Conditioned, _: Option<NodeId>) -> Result<Box<dyn Derivation>, InferError> {
    let (network, best) = (engine.network, BestPlan::new(engine)?);
    let levels = levels(network, engine.findings, &best.plan);
    if network.combinations(&levels).count() > MOST_LEAVES {
        let log_leaves = levels.iter().map(|&node| (network.node(node).states.len() as f64).ln()).sum();
        return Ok(Box::new(Stages::new(best, log_leaves)));
    }
    let (tree, mut steps) = (Tree::new(engine, &levels)?, Vec::new());
    list_steps(&tree, 0, &mut steps);
    Ok(Box::new(Rollback { best, tree, steps }))
}

struct Rollback {
    best: BestPlan,
    tree: Tree,
    /// Those between the opening and the result.
    steps: Vec<Step>,
}

/// An average takes one more outcome at each step. A choice takes all its options at once.
#[derive(Clone, Copy)]
struct Step {
    fork: usize,
    taken: usize,
}

fn list_steps(tree: &Tree, fork: usize, steps: &mut Vec<Step>) {
    let (children, is_choice) = (&tree.0[fork].children, tree.0[fork].chosen.is_some());
    for &child in children {
        list_steps(tree, child, steps);
    }
    let first = if is_choice { children.len() } else { 1 };
    steps.extend((first..=children.len()).map(|taken| Step { fork, taken }));
}

impl Rollback {
    fn step(&self, step: usize) -> Option<Step> {
        self.steps.get(step.checked_sub(1)?).copied()
    }

    fn is_whole(&self, step: Step) -> bool {
        step.taken == self.tree.0[step.fork].children.len()
    }

    fn picture(&self, step: usize) -> Picture<'_> {
        let mut is_known = self.tree.0.iter().map(|branch| branch.fork.is_none()).collect_vec();
        for &done in self.steps.iter().take(step) {
            is_known[done.fork] = self.is_whole(done);
        }
        let lit = self.step(step).map_or(&[][..], |Step { fork, taken }| {
            let branch = &self.tree.0[fork];
            &branch.children[if branch.chosen.is_some() { 0 } else { taken - 1 }..taken]
        });
        Picture { tree: &self.tree, is_known, focus: self.step(step).map(|step| step.fork), lit }
    }

    /// What a step does, and where in the tree.
    fn task(&self, wording: &Wording, fork: usize) -> String {
        let branch = &self.tree.0[fork];
        let name = branch.fork.map(|node| wording.name(node)).unwrap_or_default();
        let task = if branch.chosen.is_some() {
            format!("Choose at {name}")
        } else {
            format!("Average over {name}")
        };
        let way = self.tree.ancestry(fork).filter_map(|at| self.tree.outcome(at)).collect_vec();
        if way.is_empty() {
            return task;
        }
        let is_cramped = wording.in_panel && !wording.is_roomy();
        let outcome = |(node, state)| {
            if is_cramped { wording.state(node, state) } else { wording.assignment(node, state) }
        };
        format!("{task}, after {}", listed(way.into_iter().rev().map(outcome)))
    }

    fn arithmetic(&self, wording: &Wording, step: Step) -> Phrase {
        let (branches, fork) = (&self.tree.0, &self.tree.0[step.fork]);
        let most = if wording.in_panel { MOST_TERMS } else { wording.rows };
        if let Some((node, option)) = fork.chosen.and_then(|chosen| self.tree.outcome(chosen)) {
            let values = fork.children.iter().map(|&child| branches[child].value).collect_vec();
            let shown = told_apart(&values, wording.digits, amount);
            let rivals = joined(values.iter().map(|&value| number(shown(value))), ", ", most);
            let option = Rich::new(wording.state(node, option), Role::Good);
            let highest = words("The highest of ").then(rivals).words(" is ").then(number(shown(fork.value)));
            return highest.words(": take ").then(option.into()).words(", and prune the rest.");
        }
        let taken = &fork.children[..step.taken];
        let term = |&child: &usize| {
            let term = product(wording, branches[child].probability.unwrap_or(1.0), branches[child].value);
            if wording.in_panel && taken.last() == Some(&child) { term.rich(Role::Lit).into() } else { term }
        };
        let (summed, spelled) = taken.split_at(if taken.len() > most { taken.len() - 1 } else { 0 });
        let before = (!summed.is_empty()).then(|| number(wording.amount(self.tree.sum(summed))));
        let sum = joined(before.into_iter().chain(spelled.iter().map(term)), " + ", usize::MAX);
        let is_rounded = |&child: &usize| {
            let p = branches[child].probability.unwrap_or(1.0);
            !wording
                .percent(p)
                .trim_end_matches('%')
                .parse()
                .is_ok_and(|shown: f64| (shown - 100.0 * p).abs() < 1e-9)
        };
        // Rounded chances times large payoffs can miss the sum in its last digits.
        let equals = if spelled.iter().any(is_rounded) { " ≈ " } else { " = " };
        let total = sum.symbols(equals).then(number(wording.amount(self.tree.sum(taken))));
        if self.is_whole(step) { total } else { total.words(" so far") }
    }

    fn branch_json(&self, network: &Network, at: usize) -> Value {
        let (branch, mut json) = (&self.tree.0[at], json!({}));
        if let Some((node, state)) = self.tree.outcome(at) {
            json["state"] = json!(network.node(node).states[state]);
        }
        if let Some(p) = branch.probability {
            json["probability"] = json!(p);
        }
        json["value"] = json!(branch.value);
        if let Some(node) = branch.fork {
            json["node"] = json!(network.node(node).name);
            if let Some((_, option)) = branch.chosen.and_then(|chosen| self.tree.outcome(chosen)) {
                json["choose"] = json!(network.node(node).states[option]);
            }
            json["branches"] =
                branch.children.iter().map(|&child| self.branch_json(network, child)).collect();
        }
        json
    }
}

impl Derivation for Rollback {
    fn last_step(&self) -> usize {
        self.steps.len() + 1
    }

    fn ends_group(&self, step: usize) -> bool {
        self.step(step).is_none_or(|step| self.is_whole(step))
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let mut report = Report::default();
        match self.step(step) {
            Some(own) => {
                let place = Rich::new(format!("{step}/{} ", self.steps.len()), Role::Muted);
                report
                    .say(place.and(self.task(wording, own.fork), Role::Strong))
                    .say(self.arithmetic(wording, own))
            }
            None if step == 0 => report.heading("Which plan is best?").say(METHOD),
            None => report.append(self.best.summary(wording, SENTENCES)),
        };
        let used = report.lines(wording.width, wording.ascii).len();
        for _ in used..LINES_OF_WORDS {
            report.gap();
        }
        let height = wording.rows.saturating_sub(used.max(LINES_OF_WORDS));
        report.table(self.picture(step).table(wording, height));
        report
    }

    fn marks(&self, step: usize, _: &Network) -> Marks {
        let Some(Step { fork, taken }) = self.step(step) else { return Marks::default() };
        let branch = &self.tree.0[fork];
        let outcome = self.tree.outcome(branch.chosen.unwrap_or(branch.children[taken - 1]));
        let (meaning, word) =
            if branch.chosen.is_some() { ("choosing", "best here") } else { ("averaging", "this term") };
        let mark = Mark { state: outcome.map(|(_, state)| state), word: Some(word), ..Mark::lit() };
        Marks { follow: branch.fork, ..Marks::on(branch.fork, mark, meaning) }
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let Some(own) = self.step(step) else { return Vec::new() };
        let (branches, fork) = (&self.tree.0, &self.tree.0[own.fork]);
        let taken = &fork.children[..own.taken];
        let before = Picture { is_known: self.picture(step - 1).is_known, lit: taken, ..self.picture(step) };
        let mut given = Report::default();
        given.table(before.table(wording, wording.rows));
        let task = format!("{step}/{} {}.", self.steps.len(), self.task(wording, own.fork));
        let question = if fork.chosen.is_some() {
            Question::new(format!("{task} What is the best option worth?"), fork.value)
                .slip(Slip::WrongRow, taken.iter().map(|&child| branches[child].value))
                .arithmetic(wording.amount(fork.value))
                .hint("A choice is worth as much as its highest option.")
        } else {
            let terms = taken
                .iter()
                .map(|&child| (branches[child].probability.unwrap_or(1.0), branches[child].value))
                .collect_vec();
            let what = match own.taken {
                _ if self.is_whole(own) => "What is it worth?".into(),
                1 => "What does the first outcome add to it?".into(),
                count => format!("What do the first {count} outcomes add to it?"),
            };
            Question::new(format!("{task} {what}"), self.tree.sum(taken))
                .arithmetic(terms.iter().map(|&(p, value)| product(wording, p, value)).join(" + "))
                .averaging(&terms)
        };
        vec![question.given(given)]
    }

    fn solution(&self, wording: &Wording) -> Report {
        let mut report = opening(wording);
        report
            .heading("The decision tree")
            .say("Each chance is given all that comes before it, and a tip has all the payoffs together.");
        let table = self.picture(self.last_step()).table(wording, wording.rows.saturating_add(1));
        let legend = Rich::new("□ choice  ○ chance  ✓ taken  ✗ pruned", Role::Muted);
        report.picture([table.lines(usize::MAX, wording.ascii), vec![Rich::default(), legend]].concat());
        let forks = self.steps.iter().filter(|&&step| self.is_whole(step)).collect_vec();
        if !forks.is_empty() {
            report.heading("Rolling it back");
        }
        for &&step in forks.iter().take(wording.rows) {
            report.formula(words(self.task(wording, step.fork) + ". ").then(self.arithmetic(wording, step)));
        }
        wording.count_rest(&mut report, forks.len(), wording.rows);
        report.heading("Result").append(self.best.summary(wording, wording.rows));
        report
    }

    fn json(&self, network: &Network) -> Value {
        json!({"expected_utility": self.tree.0[0].value, "tree": self.branch_json(network, 0)})
    }
}
