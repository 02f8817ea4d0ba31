//! The best plan: its first choice, the sums behind that, and the value of information of each node.

mod information;

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::ensure;
use itertools::Itertools;
use serde_json::{Value, json};

use self::information::{InformedChoice, ValueOfInformation, values_of_information};
use super::conditioning::{Conditioned, possible};
use super::declaration::{
    Action, Agenda, Analysis, Answer, Arguments, CommandLine, Computation, DECIDE_TAB, Inputs, Printout,
    Selection, ViewCommand,
};
use super::marks::{Mark, Marks};
use super::wording::{Object, Wording, by_node, fifth_of_panel, rest_of_panel};
use crate::infer::InferError;
use crate::infer::decision::{Plan, Policy, PolicyRow, Standing, beats};
use crate::model::{Findings, Network, NodeId};
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::number::{amount, counted, percents_apart, probability, told_apart};
use crate::text::{Rich, Role, cells, names};

const NO_DECISION: &str = "This network has no decision. To give it one, add a node with `options` \
    and a node with a `utility`, as in the oil example.";
/// A sum of up to this many terms is always written out whole.
const FEWEST_TERMS: usize = 8;
/// A longer description would push the options out of sight.
const LONGEST_REASON: usize = 400;
/// Without the details, a sum stops after this many terms.
const SHORT_SUM: usize = 3;
const MOST_SWITCHES: usize = 3;

pub const ANALYSIS: Analysis = Analysis {
    view: DECIDE_TAB,
    question: "Which choice is best?",
    about_query: false,
    agenda,
    commands: &[ViewCommand::new("why.decide", "",
        "Decide: expected utilities and the value of information",
        Action::ShowWhole,
    ).words("decision utility payoff maximum expected MEU VPI EVPI VOI value of perfect information influence diagram")],
    command_line: CommandLine::subcommand::<DecideArgs>("decide", 4),
};

fn agenda(selection: &Selection) -> Agenda {
    if !selection.network.has_decisions() {
        return Agenda::default().advising(NO_DECISION);
    }
    let choice = |engine: &mut Conditioned, ()| choose(engine);
    let values = |engine: &mut Conditioned, ()| information(engine);
    let sums = |engine: &mut Conditioned, ()| choose(engine).map(UtilitySums);
    Agenda::of([
        Computation::new("choice", (), choice),
        Computation::new("value of information", (), values).into_detail(),
        Computation::new("sums", (), sums).into_detail(),
    ])
}

/// The best plan, each option's expected utility, and the value of information
#[derive(clap::Args)]
struct DecideArgs {
    /// How many rows each list shows; JSON has every option and node regardless
    #[arg(long, value_name = "N", default_value = "20")]
    top: NonZeroUsize,
}

impl Arguments for DecideArgs {
    fn under_plan(&self, _: &Inputs) -> Option<Vec<NodeId>> {
        None
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
        let Inputs { file, network, .. } = inputs;
        ensure!(
            network.has_decisions() || network.utilities().next().is_some(),
            "{}: {NO_DECISION}",
            file.display()
        );
        let choice = choose(engine)?;
        let values = information(engine)?;
        let sums = UtilitySums(choice.clone());
        Ok(Printout::new(vec![Box::new(choice), Box::new(values), Box::new(sums)], self.top.get()))
    }
}

#[derive(Clone)]
struct BestPlan {
    plan: Arc<Plan>,
    /// There is none once every decision is made.
    first: Option<ExpectedUtilities>,
}

/// The options of the first open decision that are not ruled out.
#[derive(Clone)]
struct ExpectedUtilities {
    options: Vec<String>,
    utilities: Vec<f64>,
    /// The option with the highest; of several, the first.
    best: usize,
    /// The nodes that the payoffs depend on, if each expected utility is one sum over them. Otherwise there are none.
    given: Vec<NodeId>,
    /// Each row of `given` that can happen, with its posterior, the likeliest first.
    rows: Vec<(usize, f64)>,
    /// One for each option in each row of `given`.
    payoffs: Vec<f64>,
}

impl ExpectedUtilities {
    fn new(engine: &mut Conditioned, plan: &Plan, policy: &Policy) -> Result<Self, InferError> {
        let (network, decision) = (engine.network, policy.decision);
        let allowed = policy.utilities.iter().positions(Option::is_some).collect_vec();
        let mut choice = Self {
            options: allowed.iter().map(|&option| network.node(decision).states[option].clone()).collect(),
            utilities: policy.utilities.iter().flatten().copied().collect(),
            best: allowed.partition_point(|&option| option < policy.best),
            given: Vec::new(),
            rows: Vec::new(),
            payoffs: Vec::new(),
        };
        if let (Ok(utility), 1) = (network.utilities().exactly_one(), plan.policies.len())
            && network.children(decision) == [utility]
        {
            let (parents, payoffs) =
                (&network.node(utility).parents, network.node(utility).payoffs().unwrap_or_default());
            let at = parents.iter().take_while(|&&parent| parent != decision).count();
            choice.given = [&parents[..at], &parents[at + 1..]].concat();
            let (posterior, faster) =
                (engine.joint(&choice.given)?, network.combinations(&parents[at + 1..]).count());
            for (row, option) in (0..posterior.len()).cartesian_product(allowed) {
                choice
                    .payoffs
                    .push(payoffs[(row / faster * policy.utilities.len() + option) * faster + row % faster]);
            }
            choice.rows = possible(&posterior).sorted_by(|a, b| b.1.total_cmp(&a.1)).collect();
        }
        Ok(choice)
    }

    /// Whether `option` is the best, or tied with it.
    fn is_best(&self, option: usize) -> bool {
        let (best, own) = (self.utilities[self.best], self.utilities[option]);
        !beats(best, own, best.abs().max(own.abs()))
    }

    /// The chances of the likeliest outcomes, then each option's average with the sum that gives it.
    fn short_sums(&self, wording: &Wording, shown: impl Fn(f64) -> String) -> Report {
        let mut report = Report::default();
        let rows = &self.rows[..self.rows.len().min(SHORT_SUM)];
        let rest = if rows.len() < self.rows.len() { " …" } else { "" };
        let chance = percents_apart(&rows.iter().map(|&(_, p)| p).collect_vec(), wording.digits - 1);
        if !self.given.is_empty() {
            report.gap().say("Weigh each gain or loss by its chance:");
            for &(row, p) in rows {
                report.aside(format!("{} for {}", chance(p), wording.assignments(&self.given, row)));
            }
            report.gap();
        }
        for option in leading_options(wording, self) {
            let role = if self.is_best(option) { Role::Good } else { Role::Plain };
            let average = format!("{}: {} on average", self.options[option], shown(self.utilities[option]));
            let mut sum = String::from("=");
            for (at, &(row, p)) in rows.iter().enumerate() {
                let rivals = &self.payoffs[row * self.options.len()..][..self.options.len()];
                let payoff = told_apart(rivals, wording.digits, amount)(rivals[option]);
                let signed = match payoff.strip_prefix('-') {
                    _ if at == 0 => payoff,
                    Some(loss) => format!("- {loss}"),
                    None => format!("+ {payoff}"),
                };
                sum += &format!(" {signed} × {}", chance(p));
            }
            let sum = (!self.given.is_empty()).then(|| Rich::new(sum + rest, Role::Muted));
            report.passage([Rich::new(average, role)].into_iter().chain(sum), Link::default());
        }
        wording.count_rest(&mut report, self.options.len(), wording.rows);
        report
    }
}

fn choose(engine: &mut Conditioned) -> Result<BestPlan, InferError> {
    let plan = engine.plan()?;
    let first =
        plan.policies.first().map(|policy| ExpectedUtilities::new(engine, &plan, policy)).transpose()?;
    Ok(BestPlan { plan, first })
}

/// The values of information, for this decision.
struct Information(Option<NodeId>, Vec<ValueOfInformation>);

fn information(engine: &mut Conditioned) -> Result<Information, InferError> {
    let first = engine.plan()?.policies.first().map(|policy| policy.decision);
    Ok(Information(first, values_of_information(engine)?))
}

impl Answer for BestPlan {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, plan) = (Report::default(), &self.plan);
        let worth = wording.amount(plan.expected_utility);
        let Some((first, choice)) = plan.policies.first().zip(self.first.as_ref()) else {
            report.say(format!("No decision is left open. The expected utility is {worth}."));
            return report;
        };
        let decision = wording.network.node(first.decision);
        report.heading(decision.label());
        if let Some(reason) = &decision.description {
            report.say(cells::truncate(&reason.split_whitespace().join(" "), LONGEST_REASON));
        }
        report.append(choice.report(wording));
        if plan.policies.len() > 1 || !first.given.is_empty() {
            report.gap().say(format!("The best plan is worth {worth}."));
            let line = |policy: &Policy, row: &PolicyRow| {
                let cells = [
                    wording.assignment(policy.decision, row.choice),
                    wording.assignments(&policy.given, row.row),
                ];
                (cells.map(Rich::from).to_vec(), Link::default())
            };
            let lines =
                plan.policies.iter().flat_map(|policy| policy.rows.iter().map(move |row| (policy, row)));
            let table = Table::new([("choose", Left), ("if", Left)]);
            wording.list(
                &mut report,
                table,
                lines.collect_vec().into_iter().map(|(policy, row)| line(policy, row)),
            );
        }
        if plan.is_order_assumed {
            report.aside("The arrows leave the order of the decisions open, so that of the file is assumed.");
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        let plan = &self.plan;
        let mut json = json!({"expected_utility": plan.expected_utility});
        if let Some((first, choice)) = plan.policies.first().zip(self.first.as_ref()) {
            json["decision"] = json!(network.node(first.decision).name);
            json["utilities"] = json!(Object(choice.options.iter().zip(&choice.utilities)));
            json["best"] = json!(choice.options[choice.best]);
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
            (!nodes.is_empty()).then(|| json!(super::wording::names(network, &nodes)))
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

impl ExpectedUtilities {
    fn report(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        let best = (0..self.utilities.len()).filter(|&option| self.is_best(option)).collect_vec();
        let start = if best.len() == 1 { "Best choice now: " } else { "Equally good now: " };
        let best = names::listed(best.iter().map(|&option| &self.options[option]));
        report.gap().say(Rich::from(start).and(best, Role::Good).and(".", Role::Plain));
        let shown = told_apart(&self.utilities, wording.digits, amount);
        if !wording.details {
            report.append(self.short_sums(wording, shown));
            return report;
        }
        let line = |option: usize| {
            let (name, utility) = (&self.options[option], self.utilities[option]);
            let (mark, role) = if self.is_best(option) { ("best", Role::Good) } else { ("", Role::Plain) };
            let standing = if self.is_best(option) {
                "no option does better".into()
            } else {
                format!("{} less than the best", wording.amount(self.utilities[self.best] - utility))
            };
            let detail = format!("On average, {name} pays {}: {standing}.", shown(utility));
            let cells = [name, &shown(utility), mark].map(|text| Rich::new(text, role));
            (cells.to_vec(), Link::about(None, detail))
        };
        let table = Table::new([("option", Left), ("expected utility", Right), ("", Right)]);
        report.table(table.with_linked_rows(leading_options(wording, self).map(line)));
        wording.count_rest(&mut report, self.options.len(), wording.rows);
        report
    }
}

/// Each expected utility as its sum of probability × payoff.
struct UtilitySums(BestPlan);

impl Answer for UtilitySums {
    fn report(&self, wording: &Wording) -> Report {
        let Some(choice) = self.0.first.as_ref().filter(|choice| !choice.rows.is_empty()) else {
            return Report::default();
        };
        let note = "Sums of probability × payoff, the likeliest outcome first.";
        let mut report = wording.headed("The expected utilities, worked out", note);
        let given = names::listed(choice.given.iter().map(|&node| wording.name(node)));
        let table = Table::new([(given.as_str(), Left), ("P", Right), ("payoff", Right), ("product", Right)]);
        let terms = (wording.rows / choice.options.len()).max(FEWEST_TERMS);
        let sums = leading_options(wording, choice).flat_map(|option| sum(wording, choice, option, terms));
        report.table(table.with_linked_rows(sums));
        report
    }

    fn rows_in_panel(&self, height: usize, used: usize) -> usize {
        rest_of_panel(height, used)
    }
}

impl Answer for Information {
    fn report(&self, wording: &Wording) -> Report {
        let &Self(Some(decision), ref all) = self else { return Report::default() };
        let note = "The value of information: the average gain from choosing after seeing it.";
        let mut report = wording.headed("What it is worth to find out first", note);
        let Some(first) = all.first().filter(|first| first.value > 0.0) else {
            report.aside("Nothing: no one node could change the choice.");
            return report;
        };
        let values = all.iter().take(wording.shown(all.len())).map(|candidate| candidate.value).collect_vec();
        let shown = told_apart(&values, wording.digits, amount);
        let line = |candidate: &ValueOfInformation| {
            let &ValueOfInformation { node, value, .. } = candidate;
            let cells = vec![wording.name(node).into(), wording.bar(value, first.value), shown(value).into()];
            (cells, Link::about(node, policy(wording, decision, candidate)))
        };
        wording.list(&mut report, Table::plain([Left, Right, Right]), all.iter().map(line));
        report.say(policy(wording, decision, first));
        report
    }

    fn json(&self, network: &Network) -> Value {
        let values = self.1.iter().map(|candidate| (candidate.node, candidate.value));
        json!({"value_of_information": by_node(network, values)})
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        fifth_of_panel(height)
    }
}

/// A line for one option's total, and one for each of its first `terms`.
fn sum(wording: &Wording, choice: &ExpectedUtilities, option: usize, terms: usize) -> Vec<(Vec<Rich>, Link)> {
    let (name, total) = (&choice.options[option], choice.utilities[option]);
    let payoff = |row: usize| choice.payoffs[row * choice.options.len() + option];
    let subtotal = |label: &str, value: String, role| {
        ([label, "", "", &value].map(|text| Rich::new(text, role)).to_vec(), Link::default())
    };
    let (shown, rest) = choice.rows.split_at(choice.rows.len().min(terms));
    let chances = told_apart(&shown.iter().map(|&(_, p)| p).collect_vec(), wording.digits, probability);
    let term = |&(row, p): &(usize, f64)| {
        let rivals = &choice.payoffs[row * choice.options.len()..][..choice.options.len()];
        let (chance, pays) = (chances(p), told_apart(rivals, wording.digits, amount)(payoff(row)));
        let outcome = wording.chance(wording.assignments(&choice.given, row));
        let detail = format!("{outcome} = {chance}, and {name} then pays {pays}.");
        let label = wording.network.combinations(&choice.given).label(row);
        let cells = [format!("  {label}"), chance, format!("× {pays}"), wording.amount(p * payoff(row))];
        (cells.map(Rich::from).to_vec(), Link::about(None, detail))
    };
    let total = told_apart(&choice.utilities, wording.digits, amount)(total);
    let mut lines = vec![subtotal(name, total, Role::Strong)];
    lines.extend(shown.iter().filter(|_| !choice.given.is_empty()).map(term));
    if !rest.is_empty() {
        let part = rest.iter().map(|&(row, p)| p * payoff(row)).sum();
        let label = format!("  {}", counted(rest.len(), "more row"));
        lines.push(subtotal(&label, wording.amount(part), Role::Muted));
    }
    lines
}

/// What would have to be seen for the choice to change.
fn policy(wording: &Wording, decision: NodeId, candidate: &ValueOfInformation) -> String {
    let switches = candidate.choices.iter().filter(|seen| seen.gain > 0.0).collect_vec();
    if candidate.standing == Standing::Seen {
        return format!("{} is seen in time anyway.", wording.name(candidate.node));
    }
    if switches.is_empty() {
        return format!("Whatever {} is, the choice stays the same.", wording.name(candidate.node));
    }
    let sentence = |seen: &&InformedChoice| {
        let (state, p) = (wording.assignment(candidate.node, seen.state), wording.percent(seen.p));
        let option = seen.best.map_or("anew".into(), |best| wording.state(decision, best));
        format!("If {state} ({p} likely), choose {option}: it gains {}.", wording.amount(seen.gain))
    };
    let rest = (switches.len() > MOST_SWITCHES)
        .then(|| format!("{} would change it too.", counted(switches.len() - MOST_SWITCHES, "more state")));
    switches.iter().take(MOST_SWITCHES).map(sentence).chain(rest).join(" ")
}

/// The options in order or, if they are too many, the best of them.
fn leading_options(wording: &Wording, choice: &ExpectedUtilities) -> impl Iterator<Item = usize> + use<> {
    let by_utility = |a: &usize, b: &usize| choice.utilities[*b].total_cmp(&choice.utilities[*a]);
    (0..choice.utilities.len()).k_smallest_by(wording.rows, by_utility).sorted()
}
