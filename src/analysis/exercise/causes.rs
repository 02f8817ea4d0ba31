//! Exercises on a few true-or-false events, which are cut from a larger story of causes and effects.

use itertools::Itertools;
use serde::Deserialize;

use super::dice::{Dice, are_apart};
use super::network::{NetworkProblem, Task};
use crate::analysis::working::in_prose;
use crate::model::independence::Connection;
use crate::model::{Finding, Findings, NodeId};

const STORIES: &str = include_str!("../../../assets/exercises/causes.yaml");

#[derive(Deserialize)]
struct Story {
    name: String,
    story: String,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    name: String,
    #[serde(default)]
    parents: Vec<String>,
    /// The event and its complement, as clauses.
    holds: String,
    fails: String,
}

impl Story {
    /// Keeps `size` events that hang together.
    fn cut_to(&mut self, size: usize, dice: &mut Dice) {
        let events = &self.events;
        let causes = |a: usize, b: usize| events[b].parents.contains(&events[a].name);
        let mut kept = vec![dice.below(events.len())];
        while kept.len() < size {
            let touches = |&new: &usize| kept.iter().any(|&old| causes(old, new) || causes(new, old));
            let next = dice.pick((0..events.len()).filter(|new| !kept.contains(new)).filter(touches));
            kept.push(next);
        }
        let names = kept.iter().map(|&at| events[at].name.clone()).collect_vec();
        self.events.retain(|event| names.contains(&event.name));
        for event in &mut self.events {
            event.parents.retain(|parent| names.contains(parent));
        }
    }

    /// As a network file with fresh tables. Each of `seen` is an event and whether it holds.
    fn text(&self, query: usize, seen: &[(usize, bool)], dice: &mut Dice) -> String {
        let Self { name, story, events } = self;
        let mut text = format!("name: {name}\ndescription: {story}\nnodes:\n");
        for Event { name, parents, holds, .. } in events {
            text += &format!("  {name}:\n    description: {holds}\n");
            let table = table(parents.len(), dice).iter().map(|tenths| format!("0.{tenths}")).join(", ");
            text += &match &parents[..] {
                [] => format!("    p: {table}\n"),
                _ => format!("    parents: [{}]\n    p: [{table}]\n", parents.join(", ")),
            };
        }
        let evidence = seen.iter().map(|&(at, holds)| format!("{}: {holds}", events[at].name)).join(", ");
        text + &format!(
            "scenarios:\n  The exercise: {{query: {}, evidence: {{{evidence}}}}}\n",
            events[query].name
        )
    }
}

/// The tenths of P(true) in each row, which rise with the parents that hold. No two rows are equal or complementary
/// and none is a half, so the wrong row or column always gives another number.
fn table(parents: usize, dice: &mut Dice) -> Vec<usize> {
    let small = dice.shuffled(1..5);
    let [least, second, third, fourth] = small[..].try_into().expect("there are four");
    match parents {
        0 => vec![least],
        1 => vec![10 - second, least],
        _ => {
            let [highest, high, low, lowest] =
                [10 - least.min(second), 10 - least.max(second), third.max(fourth), third.min(fourth)];
            dice.pick([vec![highest, high, low, lowest], vec![highest, low, high, lowest]])
        }
    }
}

/// Asks for the chance of one of `size` events, given `known` others. `None` unless every event has a part to play.
pub fn posterior(size: usize, known: usize, dice: &mut Dice) -> Option<NetworkProblem> {
    let mut story: Story = dice.story(STORIES);
    story.cut_to(size, dice);
    let order = dice.shuffled(0..size);
    let seen = order[1..=known].iter().sorted().map(|&at| (at, dice.below(3) > 0)).collect_vec();
    let clause = |&(at, holds): &(usize, bool)| {
        if holds { &story.events[at].holds } else { &story.events[at].fails }
    };
    let question = format!(
        "Given that {}, how likely is it that {}?",
        in_prose(seen.iter().map(clause), "and"),
        story.events[order[0]].holds
    );
    let problem = NetworkProblem::new(story.text(order[0], &seen, dice), question, Task::Enumeration);
    let NetworkProblem { network, findings, query, .. } = &problem;
    let tells = |node| !Connection::between(network, findings, [*query, node]).is_independent();
    let needs_bayes = findings.nodes().any(|node| node > *query);
    let is_whole = !findings.relevant(network, &[*query]).contains(&false) && findings.nodes().all(tells);
    (is_whole && needs_bayes && shows_slips(&problem)).then_some(problem)
}

/// Whether the answer stands apart from what each slip would give.
fn shows_slips(problem: &NetworkProblem) -> bool {
    let chance = |findings: &Findings| {
        let beliefs = problem.solve(|engine| engine.given(findings).beliefs(&[problem.query]));
        let beliefs = beliefs.expect("no table has a zero");
        (beliefs.of(problem.query).expect("it was asked for")[0], beliefs.log_evidence.exp())
    };
    let ((answer, evidence), (prior, _)) = (chance(&problem.findings), chance(&Findings::default()));
    let likelihoods = [answer * evidence / prior, (1.0 - answer) * evidence / (1.0 - prior)];
    let without_prior = likelihoods[0] / (likelihoods[0] + likelihoods[1]);
    let slips = [1.0 - answer, prior, answer * evidence, likelihoods[0], without_prior, 0.0, 1.0];
    slips.iter().all(|&slip| are_apart([answer, slip], 0.02))
}

pub fn enumeration(dice: &mut Dice) -> Option<NetworkProblem> {
    let (size, known) = dice.pick([(3, 1), (4, 1), (4, 2), (5, 2)]);
    let problem = posterior(size, known, dice)?;
    Some(NetworkProblem { instructions: "Work it out by enumeration, and show each term.".into(), ..problem })
}

pub fn elimination(dice: &mut Dice) -> Option<NetworkProblem> {
    let (size, known) = dice.pick([(4, 1), (5, 1), (5, 2)]);
    let problem = posterior(size, known, dice)?;
    let NetworkProblem { network, findings, query, .. } = &problem;
    let order = network.ids().filter(|&node| node != *query && !findings.is_settled(node)).collect_vec();
    let names = order.iter().map(|&node| &network.node(node).name).join(", then ");
    let instructions = format!("Use variable elimination, and show each factor. Sum out {names}.");
    Some(NetworkProblem { task: Task::Elimination(order), instructions, ..problem })
}

/// The answer is drawn first, so that guessing gains nothing. What is given always changes some path.
pub fn separation(dice: &mut Dice) -> Option<NetworkProblem> {
    let (mut story, size, known) = (dice.story::<Story>(STORIES), 5 + dice.below(3), 1 + dice.below(2));
    story.cut_to(size, dice);
    let is_independent = dice.below(2) == 0;
    let network = NetworkProblem::new(story.text(0, &[], dice), String::new(), Task::Enumeration).network;
    let is_fit = |order: &Vec<NodeId>| {
        let findings = order[2..].iter().map(|&node| (node, Finding::observed(0))).collect();
        let [before, after] = [Findings::default(), findings]
            .map(|findings| Connection::between(&network, &findings, [order[0], order[1]]));
        let open = |connection: &Connection| connection.paths.iter().filter(|path| path.is_open()).count();
        after.is_independent() == is_independent
            && open(&before) != open(&after)
            && after.paths.iter().all(|path| path.nodes.len() > 2)
    };
    let order = (0..50).map(|_| dice.shuffled(0..size)[..2 + known].to_vec()).find(is_fit)?;
    let seen = order[2..].iter().sorted().map(|&at| (at, true)).collect_vec();
    let name = |at: usize| &story.events[at].name;
    let given = in_prose(seen.iter().map(|&(at, _)| name(at)), "and");
    let question =
        format!("Does the graph make {} independent of {}, given {given}?", name(order[0]), name(order[1]));
    let problem =
        NetworkProblem::new(story.text(order[0], &seen, dice), question, Task::Separation(order[1]));
    Some(NetworkProblem {
        instructions: "List the paths between them, and say what blocks or opens each.".into(),
        ..problem
    })
}
