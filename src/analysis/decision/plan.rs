//! The best plan in words: what to do, what that is worth, and against what.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::options::ExpectedUtilities;
use super::rules::{self, ShortRule};
use crate::analysis::conditioning::Conditioned;
use crate::analysis::declaration::Answer;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::wording::{Object, Wording, names};
use crate::infer::InferError;
use crate::infer::decision::{Plan, Policy, PolicyRow};
use crate::model::{Findings, Network};
use crate::progress::Progress;
use crate::report::Report;
use crate::text::names::listed;
use crate::text::number::{amount, counted, told_apart};
use crate::text::{Rich, Role, cells};

/// A longer description would push the options out of sight.
const LONGEST_REASON: usize = 400;
/// A rule that has a sentence gets a table too, if the plan has no more rules than this.
const FEW_RULES: usize = 3;
const FEWEST_ROWS: usize = 8;
const MOST_ROWS_IN_A_LINE: usize = 64;

pub struct BestPlan {
    pub plan: Arc<Plan>,
    /// There is none once every decision is made.
    pub first: Option<ExpectedUtilities>,
    rules: Vec<ShortRule>,
}

impl BestPlan {
    pub fn new(engine: &mut Conditioned) -> Result<Self, InferError> {
        let plan = engine.plan()?;
        let first =
            plan.policies.first().map(|policy| ExpectedUtilities::new(engine, &plan, policy)).transpose()?;
        Ok(Self { rules: rules::shortened(engine.network, &plan, engine.progress)?, plan, first })
    }

    /// The first `most` rules as sentences, and then what the plan is worth.
    pub fn summary(&self, wording: &Wording, most: usize) -> Report {
        let (mut report, worth) = (Report::default(), self.plan.expected_utility);
        let Some(first) = self.plan.policies.first() else {
            report
                .say(format!("No decision is left open. The expected utility is {}.", wording.amount(worth)));
            return report;
        };
        let (shown, rest) = self.rules.split_at(most.min(self.rules.len()));
        report.say(sentences(shown, wording));
        if !rest.is_empty() {
            let count = rest.iter().map(|rule| 1 + rule.followers.len()).sum();
            wording.rest_of_list(&mut report, format!("and {}", counted(count, "more decision")));
        }
        let others =
            first.utilities.iter().enumerate().filter(|&(option, _)| Some(option) != first.only_choice());
        let rival =
            others.filter_map(|(option, value)| Some((option, (*value)?))).min_by(|a, b| b.1.total_cmp(&a.1));
        let shown = told_apart(&[worth, rival.map_or(worth, |(_, value)| value)], wording.digits, amount);
        let against = rival.map(|(option, value)| {
            let (value, choice) = (shown(value), rules::choice(wording, first.decision, option));
            match first.only_choice() {
                Some(_) if self.plan.policies.len() == 1 => format!(", against {value} for {choice}"),
                Some(_) => format!(", against {value} if you start with {choice}"),
                None => format!(", against {value} for {choice} whatever you see"),
            }
        });
        report.say(format!("It is worth {} on average{}.", shown(worth), against.unwrap_or_default()));
        report
    }

    /// What the plan takes for granted.
    fn assumptions(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        if self.plan.is_order_assumed {
            report.aside("The arrows leave the order of the decisions open, so that of the file is assumed.");
        }
        if let Some(time) = wording.network.time() {
            let more = if wording.in_panel { "" } else { " --steps looks further." };
            report
                .aside(format!("The plan counts the payoffs of {} only.{more}", counted(time.steps, "step")));
        }
        let mut remembering = self.rules.iter().filter(|rule| !rule.remembered.is_empty());
        if let Some(rule) = remembering.next() {
            let nodes = listed(rule.remembered.iter().map(|&node| wording.name(node)));
            let others = match remembering.count() {
                0 => String::new(),
                count => format!(" The same goes for {}.", counted(count, "later decision")),
            };
            report.aside(format!(
                "{} relies on remembering {nodes}, with no arrow to say so. Hugin would forget that.{others}",
                wording.name(rule.decision)
            ));
        }
        report
    }
}

fn sentences(rules: &[ShortRule], wording: &Wording) -> Rich {
    let mut text = Rich::from("Best plan:");
    for (at, rule) in rules.iter().enumerate() {
        text.push(" ", Role::Plain);
        text.push(rule.sentence(wording, at == 0), Role::Good);
    }
    text
}

/// A small plan and its worth, if it is more than one choice and fits the width. It is quick enough for any frame.
pub fn plan_in_a_line(plan: &Plan, wording: &Wording) -> Option<Rich> {
    let rows = plan.policies.iter().map(|policy| policy.rows.len()).sum::<usize>();
    if !(2..=MOST_ROWS_IN_A_LINE).contains(&rows) {
        return None;
    }
    let rules = rules::shortened(wording.network, plan, &Progress::default()).ok()?;
    let worth = wording.amount(plan.expected_utility);
    let line = sentences(&rules, wording).and(" It is worth ", Role::Plain).and(worth, Role::Query);
    Some(line.and(".", Role::Plain)).filter(|line| line.width() <= wording.width)
}

impl Answer for BestPlan {
    fn report(&self, wording: &Wording) -> Report {
        let Some((first, options)) = self.plan.policies.first().zip(self.first.as_ref()) else {
            return self.summary(wording, 0);
        };
        let (mut report, decision) = (Report::default(), wording.network.node(first.decision));
        report.heading(decision.label());
        if let Some(reason) = &decision.description {
            report.say(cells::truncate(&reason.split_whitespace().join(" "), LONGEST_REASON));
        }
        if self.plan.policies.len() == 1 && first.given.is_empty() {
            report.gap().say(options.verdict(wording)).append(options.report(wording));
            report.append(self.assumptions(wording));
            return report;
        }
        let most = wording.rows.div_ceil(2);
        report.section(self.summary(wording, most));
        let is_tabled = |rule: &&ShortRule| {
            rule.cases.len() > 1 && (self.rules.len() <= FEW_RULES || rule.clause(wording).is_none())
        };
        let tabled = self.rules.iter().take(most).filter(is_tabled).collect_vec();
        let rows = (wording.rows / tabled.len().max(1)).max(FEWEST_ROWS.min(wording.rows));
        for rule in tabled {
            report.section(rule.table(&Wording { rows, ..*wording }));
        }
        let assumptions = self.assumptions(wording);
        if !assumptions.is_empty() {
            report.section(assumptions);
        }
        if wording.details {
            let whatever = if first.given.is_empty() { "" } else { " whatever you see" };
            let then = if self.plan.policies.len() > 1 { ", and choose well afterwards" } else { "" };
            report.gap().say(format!("If you had to commit to one option now{whatever}{then}:"));
            report.append(options.report(wording));
        }
        report
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        (height / 2).max(FEWEST_ROWS)
    }

    fn json(&self, network: &Network) -> Value {
        let plan = &self.plan;
        let mut json = json!({"expected_utility": plan.expected_utility});
        if let Some((first, choice)) = plan.policies.first().zip(self.first.as_ref()) {
            json["decision"] = json!(network.node(first.decision).name);
            let name = |&option: &usize| &network.node(first.decision).states[option];
            json["utilities"] = json!(Object(choice.options.iter().map(name).zip(&choice.utilities)));
            json["best"] = json!(name(&choice.options[choice.best]));
        }
        let by_decision = |of: &dyn Fn(&Policy) -> Option<Value>| -> Value {
            plan.policies
                .iter()
                .filter_map(|policy| Some((&network.node(policy.decision).name, of(policy)?)))
                .collect()
        };
        json["policies"] = by_decision(&|policy| Some(policy_json(network, policy)));
        json["remembered"] = by_decision(&|policy| {
            let nodes = policy.remembered(network);
            (!nodes.is_empty()).then(|| json!(names(network, &nodes)))
        });
        json["order_assumed"] = json!(plan.is_order_assumed);
        json
    }

    fn marks(&self, network: &Network, _: &Findings) -> Marks {
        let parents = network.utilities().flat_map(|utility| network.node(utility).parents.iter().copied());
        let chance = parents.filter(|&node| network.node(node).is_chance()).unique();
        Marks::on(chance, Mark::new(Role::Blue, '★'), "sways the choice")
    }
}

fn policy_json(network: &Network, policy: &Policy) -> Value {
    let (rows, options) = (network.combinations(&policy.given), &network.node(policy.decision).states);
    let row = |row: &PolicyRow| {
        let given = rows.variables().iter().map(|node| &node.name).zip(rows.labels(row.row)).collect_vec();
        let total = |(name, utility): (_, &Option<f64>)| Some((name, (*utility)? + policy.elsewhere));
        let utilities = Object(options.iter().zip(&row.utilities).filter_map(total));
        json!({"given": Object(given.into_iter()), "probability": row.probability, "choose": options[row.choice], "utilities": utilities})
    };
    policy.rows.iter().map(row).collect()
}
