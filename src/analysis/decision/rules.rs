//! A policy cut down to the nodes that change its choice, with like rows merged, as a sentence or a table.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::wording::Wording;
use crate::infer::decision::{Plan, Policy, PolicyRow};
use crate::model::{Network, NodeId};
use crate::progress::{Cancelled, Progress};
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::names::{affirms, fold, listed};
use crate::text::number::counted;
use crate::text::{Rich, Role};

/// A rule that needs more tests of a node than this, or more characters, goes in a table.
const MOST_TESTS: usize = 3;
const LONGEST_CLAUSE: usize = 130;
/// A rule on more nodes than this names them in each row of its table, and not above.
const MOST_COLUMNS: usize = 3;
/// An option that starts with fewer letters is taken for a code.
const SHORTEST_WORD: usize = 2;

pub struct ShortRule {
    pub decision: NodeId,
    /// The nodes that change the choice.
    pub given: Vec<NodeId>,
    /// Those of them that are not its parents.
    pub remembered: Vec<NodeId>,
    /// No two overlap, and together they cover all that can happen. The likeliest come first if they are many.
    pub cases: Vec<Case>,
    /// The decisions straight after it that have the same rule on their own parents.
    pub followers: Vec<NodeId>,
}

pub struct Case {
    /// For each node that the rule is given, the states that it may be in. With none, it may be in any.
    pub states: Vec<Vec<usize>>,
    pub choice: usize,
    pub probability: f64,
}

/// The states of the nodes that are kept, a choice and a probability.
type Row = (Vec<usize>, usize, f64);

pub fn shortened(network: &Network, plan: &Plan, progress: &Progress) -> Result<Vec<ShortRule>, Cancelled> {
    let mut rules: Vec<ShortRule> = Vec::new();
    for policy in &plan.policies {
        let rule = ShortRule::new(network, policy, progress)?;
        match rules.last_mut() {
            Some(last) if last.is_like(&rule, network) => last.followers.push(rule.decision),
            _ => rules.push(rule),
        }
    }
    for rule in rules.iter_mut().filter(|rule| rule.cases.len() > 2 * MOST_TESTS) {
        rule.cases.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    }
    Ok(rules)
}

impl ShortRule {
    pub fn new(network: &Network, policy: &Policy, progress: &Progress) -> Result<Self, Cancelled> {
        let (decision, combinations) = (policy.decision, network.combinations(&policy.given));
        let is_parent = |node: &NodeId| network.node(decision).parents.contains(node);
        let row = |row: &PolicyRow| (combinations.states(row.row), row.choice, row.probability);
        let (mut given, mut rows) = (policy.given.clone(), policy.rows.iter().map(row).collect_vec());
        // What is only remembered goes first, so that the rule keeps to the arrows where it can.
        for node in policy.given.iter().sorted_by_key(|node| is_parent(node)) {
            progress.check()?;
            let at = given.iter().take_while(|&other| other != node).count();
            if let Some(fewer) = without(&rows, at) {
                rows = fewer;
                given.remove(at);
            }
        }
        let remembered = given.iter().copied().filter(|node| !is_parent(node)).collect();
        Ok(Self { decision, given, remembered, cases: merged(&rows, 0), followers: Vec::new() })
    }

    fn is_like(&self, other: &Self, network: &Network) -> bool {
        let names = |rule: &Self| {
            rule.given.iter().chain([&rule.decision]).map(|&node| &network.node(node).states).collect_vec()
        };
        let is_same = |(a, b): (&Case, &Case)| a.states == b.states && a.choice == b.choice;
        self.remembered.is_empty()
            && other.remembered.is_empty()
            && names(self) == names(other)
            && self.cases.len() == other.cases.len()
            && self.cases.iter().zip(&other.cases).all(is_same)
    }

    /// `drill, unless Result is diffuse`. There is none for a rule that would make a long one.
    pub fn clause(&self, wording: &Wording) -> Option<String> {
        if self.cases.len() > 2 * MOST_TESTS {
            return None;
        }
        let option = |choice| wording.state(self.decision, choice);
        let breadth = |choice: usize| -> usize {
            let cases = self.cases.iter().filter(|case| case.choice == choice);
            cases.flat_map(|case| &case.states).map(Vec::len).sum()
        };
        // The option that would take the most words to pin down is left for "otherwise".
        let usual =
            self.cases.iter().map(|case| case.choice).max_by_key(|&choice| (breadth(choice), choice))?;
        let exceptions = self.cases.iter().filter(|case| case.choice != usual).collect_vec();
        let tests =
            exceptions.iter().flat_map(|case| &case.states).filter(|states| !states.is_empty()).count();
        let is_either_or = wording.network.node(self.decision).states.len() == 2;
        let clause = match exceptions[..] {
            [] => option(usual),
            [case] if is_either_or && breadth(usual) > breadth(case.choice) => {
                format!("{}, unless {}", option(usual), self.condition(wording, case))
            }
            _ => {
                let branch =
                    |case: &&Case| format!("{} if {}", option(case.choice), self.condition(wording, case));
                format!("{}, otherwise {}", exceptions.iter().map(branch).join(", "), option(usual))
            }
        };
        (tests <= MOST_TESTS && clause.chars().count() <= LONGEST_CLAUSE).then_some(clause)
    }

    pub fn sentence(&self, wording: &Wording, is_first: bool) -> String {
        let (name, then) = (wording.name(self.decision), if is_first { "" } else { "Then " });
        let own = match self.clause(wording) {
            None => {
                format!("{then}{name} goes by {}.", listed(self.given.iter().map(|&node| wording.name(node))))
            }
            Some(clause) if !options_speak(wording.network, self.decision) => {
                format!("{then}{}.", answering(wording, self.decision, &clause))
            }
            Some(clause) if is_first => {
                let mut letters = clause.chars();
                format!(
                    "{}{}.",
                    letters.next().into_iter().flat_map(char::to_uppercase).join(""),
                    letters.as_str()
                )
            }
            Some(clause) => format!("Then {clause}."),
        };
        let on_its_own = if self.given.is_empty() { "" } else { ", on what is seen by then" };
        match self.followers[..] {
            [] => own,
            [next] => format!("{own} Likewise {}{on_its_own}.", wording.name(next)),
            [.., last] => {
                let count = counted(self.followers.len(), "decision");
                format!("{own} Likewise the next {count}, up to {}{on_its_own}.", wording.name(last))
            }
        }
    }

    /// `Result is closed or open and Sky is true`
    fn condition(&self, wording: &Wording, case: &Case) -> String {
        let tests = self.given.iter().zip(&case.states).filter(|(_, states)| !states.is_empty());
        tests
            .map(|(&node, states)| format!("{} is {}", wording.name(node), either(wording, node, states)))
            .join(" and ")
    }

    pub fn table(&self, wording: &Wording) -> Report {
        let has_columns = self.given.len() <= MOST_COLUMNS || !wording.in_panel;
        let columns = if has_columns { &self.given[..] } else { &[] };
        let heading = |&node: &NodeId| wording.name(node);
        let mut labels = columns.iter().map(heading).collect_vec();
        labels.extend((!has_columns).then(|| listed(self.given.iter().map(heading))));
        let ends = [(wording.name(self.decision), Left), ("how often".into(), Right)];
        let table = Table::new(labels.into_iter().map(|label| (label, Left)).chain(ends));
        let line = |case: &Case| {
            let states =
                self.given.iter().zip(&case.states).map(|(&node, states)| either(wording, node, states));
            let labels = if has_columns { states.collect() } else { vec![{ states }.join(", ")] };
            let (option, p) = (wording.state(self.decision, case.choice), wording.percent(case.probability));
            let detail =
                format!("Choose {option} if {}, which is {p} likely.", self.condition(wording, case));
            let cells = labels.into_iter().map(Rich::from).chain([Rich::new(option, Role::Good), p.into()]);
            (cells.collect(), Link::about(None, detail))
        };
        let mut report = Report::default();
        wording.list(&mut report, table, self.cases.iter().map(line));
        report
    }
}

/// `rows` without their node at `at`, in order, unless the choice turns on it.
fn without(rows: &[Row], at: usize) -> Option<Vec<Row>> {
    let shorter =
        rows.iter().map(|(states, choice, p)| ([&states[..at], &states[at + 1..]].concat(), *choice, *p));
    let mut fewer: Vec<Row> = Vec::new();
    for row in shorter.sorted_by(|a, b| a.0.cmp(&b.0)) {
        match fewer.last_mut().filter(|last| last.0 == row.0) {
            Some(last) if last.1 != row.1 => return None,
            Some(last) => last.2 += row.2,
            None => fewer.push(row),
        }
    }
    Some(fewer)
}

/// The cases for `rows`, which are in order and agree on their first `depth` nodes.
fn merged(rows: &[Row], depth: usize) -> Vec<Case> {
    if let Ok(choice) = rows.iter().map(|row| row.1).all_equal_value() {
        let probability = rows.iter().map(|row| row.2).sum();
        return vec![Case { states: vec![Vec::new(); rows[0].0.len()], choice, probability }];
    }
    let parts = rows.chunk_by(|a, b| a.0[depth] == b.0[depth]).collect_vec();
    let (mut cases, mut places) = (Vec::<Case>::new(), FxHashMap::default());
    for part in &parts {
        for case in merged(part, depth + 1) {
            let at = *places.entry((case.states.clone(), case.choice)).or_insert(cases.len());
            match cases.get_mut(at) {
                Some(alike) => alike.probability += case.probability,
                None => cases.push(case),
            }
            cases[at].states[depth].push(part[0].0[depth]);
        }
    }
    for case in cases.iter_mut().filter(|case| case.states[depth].len() == parts.len()) {
        case.states[depth].clear();
    }
    cases
}

fn either(wording: &Wording, node: NodeId, states: &[usize]) -> String {
    match states {
        [] => "any".into(),
        [only] => wording.state(node, *only),
        [others @ .., last] => {
            format!(
                "{} or {}",
                listed(others.iter().map(|&state| wording.state(node, state))),
                wording.state(node, *last)
            )
        }
    }
}

/// Whether a decision's options are clear without its name: they are words that no other decision has, and it is
/// named after one of them, as `Drill` is with `drill` and `leave`.
fn options_speak(network: &Network, decision: NodeId) -> bool {
    let node = network.node(decision);
    let is_word = |option: &String| {
        option.chars().take_while(char::is_ascii_lowercase).count() >= SHORTEST_WORD
            && affirms(option).is_none()
    };
    let is_shared =
        |other| other != decision && network.node(other).states.iter().any(|own| node.states.contains(own));
    let names = fold(&format!("{} {}", node.name, node.label()));
    node.states.iter().all(is_word)
        && node.states.iter().any(|option| names.contains(&fold(option)))
        && !network.decisions().any(is_shared)
}

fn answering(wording: &Wording, decision: NodeId, answer: &str) -> String {
    let (name, label) = (wording.name(decision), wording.network.node(decision).label());
    let asked =
        if wording.in_panel && label.strip_suffix('?') == Some(name.as_str()) { label } else { &name };
    if asked.ends_with('?') { format!("{asked} {answer}") } else { format!("for {asked}, {answer}") }
}

/// An option, with its decision's name if it would not be clear alone.
pub fn choice(wording: &Wording, decision: NodeId, option: usize) -> String {
    if options_speak(wording.network, decision) {
        wording.state(decision, option)
    } else {
        wording.assignment(decision, option)
    }
}
