//! The problem that a working answers, stated in full: the question in words, the graph and the given tables. It is
//! all of an exercise's sheet, and the opening of every worked solution.

use std::ops::Range;

use itertools::{Itertools, chain};

use super::arithmetic::operand;
use super::derivation::{Aim, Technique};
use super::elimination::USUAL_CELLS;
use super::notation::MOST_FACTORS;
use crate::analysis::Wording;
use crate::analysis::beliefs::UNDER_PLAN;
use crate::infer::trace::Formula;
use crate::model::gate::is_inert;
use crate::model::{
    Cpd, Finding, Kind, LinearGaussian, Network, NetworkNode, NodeId, NoisyMax, name_at, name_without_step,
};
use crate::report::phrase::{Phrase, joined, name, number, symbols, words};
use crate::report::{Report, Table};
use crate::text::names::true_state;
use crate::text::number::{counted, exact, significant};

/// A network of up to this many nodes is stated whole. Of a larger one, only what the working uses is.
const SMALL: usize = 12;
/// The steps in time that the graph shows.
const STEPS_DRAWN: usize = 3;
/// A given number keeps this many digits, however few the working shows.
const DIGITS: usize = 6;

pub struct Statement<'a> {
    wording: Wording<'a>,
    /// Its paragraphs.
    pub question: Vec<String>,
    nodes: Vec<NodeId>,
    /// A question about the graph alone needs none.
    pub has_tables: bool,
}

impl<'a> Statement<'a> {
    /// Of a sum. It lists up to `limit` numbers of each table.
    pub fn of_sum(formula: &'a Formula, limit: usize) -> Self {
        let wording = Wording::for_page(formula.network(), formula.findings(), limit, DIGITS);
        let used = formula.initial_factors().iter().map(|initial| initial.node()).collect_vec();
        Self::about(wording, &used, question(&wording, formula.query(), false))
    }

    /// With no `technique`, it is of the chance of `query`.
    pub fn new(wording: Wording<'a>, technique: Option<&Technique>, query: Option<NodeId>) -> Self {
        let network = wording.network;
        let aim = technique.map_or(Aim::Answer, |technique| technique.aim);
        let asked = match aim {
            Aim::Answer => Vec::from_iter(query),
            Aim::Plan => network.ids().filter(|&node| !network.node(node).is_chance()).collect(),
            Aim::Estimate => network.chance_nodes().chain(query).collect(),
        };
        Self::about(wording, &asked, question(&wording, query, aim == Aim::Plan))
    }

    /// Of a `question` about `nodes` that the graph alone answers.
    pub fn of_graph(wording: Wording<'a>, nodes: &[NodeId], question: String) -> Self {
        Self { has_tables: false, ..Self::about(wording, nodes, question) }
    }

    fn about(wording: Wording<'a>, asked: &[NodeId], question: String) -> Self {
        let Wording { network, findings, .. } = wording;
        let is_used = findings.relevant(network, asked);
        let is_context = |node| network.nodes().len() <= SMALL && network.node(node).is_chance();
        let nodes = network.ids().filter(|&node| is_used[node] || is_context(node)).collect();
        Self { wording, question: vec![question], nodes, has_tables: network.has_numbers() }
    }

    pub fn report(&self) -> Report {
        let (mut report, network) = (Report::default(), self.wording.network);
        if let Some(story) = network.description() {
            report.say(story.split_whitespace().join(" "));
        }
        report.heading("The question");
        for paragraph in &self.question {
            report.say(paragraph.as_str());
        }
        if self.nodes.is_empty() {
            return report;
        }
        let drawn = self.nodes.iter().copied().filter(|&node| origin(network, node).1 < STEPS_DRAWN);
        report.heading("The network").graph(network, &drawn.collect_vec(), self.wording.findings);
        let own = self.nodes.iter().map(|&node| origin(network, node).0).unique().take(MOST_FACTORS);
        let meanings = own.filter_map(|node| meaning(network, node)).join(" ");
        if !meanings.is_empty() {
            report.say(meanings);
        }
        if self.has_tables {
            self.add_tables(&mut report);
        }
        report
    }

    /// Whether the tables keep the rows that the findings rule out. In time, another step may need them.
    fn is_whole(&self) -> bool {
        self.wording.network.nodes().len() <= SMALL || self.wording.network.time().is_some()
    }

    fn add_tables(&self, report: &mut Report) {
        let network = self.wording.network;
        // In time, a node has one table for all steps, or else another for step 0, which has fewer parents.
        let table_of = |node: &&NodeId| (origin(network, **node).0, network.node(**node).parents.len());
        let (decisions, mut others): (Vec<NodeId>, Vec<NodeId>) =
            self.nodes.iter().unique_by(table_of).partition(|&&node| network.node(node).is_decision());
        for &node in decisions.iter().take(MOST_FACTORS) {
            report.say(choice(network, node));
        }
        others.retain(|&node| self.is_whole() || !self.wording.findings.is_forced(node));
        for &node in others.iter().take(MOST_FACTORS) {
            match network.node(node).kind().gate() {
                Some(gate) => add_gate(network, node, gate, report),
                None => self.add_table(node, report),
            }
        }
        if let Some(more @ 1..) = others.len().checked_sub(MOST_FACTORS) {
            report.say(format!(
                "The working also uses {}, from the network's file.",
                counted(more, "more table")
            ));
        }
    }

    fn add_table(&self, node: NodeId, report: &mut Report) {
        let Wording { network, findings, rows: limit, .. } = self.wording;
        let (own, rows) = (network.node(node), network.rows(node));
        let label = |other| name(&label_in_table(network, node, other));
        let (switches, numeric): (Vec<NodeId>, Vec<NodeId>) =
            own.parents.iter().partition(|&&parent| !network.node(parent).states.is_empty());
        let headings = match own.kind() {
            Kind::Chance(Cpd::Gaussian(_)) => vec![words("mean of ").then(label(node)), words("variance")],
            Kind::Utility(_) => vec![label(node)],
            _ => events(network, node),
        };
        let numbers = |row: usize| match own.kind() {
            Kind::Chance(Cpd::Gaussian(normals)) => {
                let parents = numeric.iter().map(|&parent| label(parent));
                vec![mean(&normals[row], parents), given(normals[row].variance)]
            }
            Kind::Utility(payoffs) => vec![number(exact(payoffs[row]))],
            _ => chances(own, &own.written()[row * own.states.len()..]),
        };
        let is_used = |row: &usize| {
            let mut states = switches.iter().zip(rows.states(*row));
            states.all(|(&parent, state)| findings.state(parent).is_none_or(|known| known == state))
        };
        let used = (0..rows.count()).filter(|row| self.is_whole() || is_used(row)).collect_vec();
        let most = limit.max(USUAL_CELLS).div_ceil(headings.len());
        let mut table = Table::labelled(switches.iter().map(|&parent| label(parent)), headings);
        for &row in used.iter().take(most) {
            table.labelled_row(rows.labels(row).map(name), numbers(row));
        }
        report.split_table(table);
        self.wording.count_rest(report, used.len(), most);
    }
}

/// A gate is given by its causes, since its table may be too large to make.
fn add_gate(network: &Network, node: NodeId, gate: &NoisyMax, report: &mut Report) {
    let (own, label) = (network.node(node), |other| label_in_table(network, node, other));
    let levels = gate.severity.iter().map(|&state| &own.states[state]).join(" < ");
    report.say(format!(
        "Each cause acts on {} by itself, and the greatest effect holds ({levels}).",
        label(node)
    ));
    let mut table = Table::labelled([words("cause")], events(network, node));
    for (cause, &parent) in own.parents.iter().enumerate() {
        let effects = network.node(parent).states.iter().zip(gate.effects_of(cause));
        for (state, effect) in effects.filter(|(_, effect)| !is_inert(effect)) {
            table.labelled_row(
                [name(&label(parent)).symbols("=").then(name(state))],
                chances(own, &gate.by_state(effect)),
            );
        }
    }
    table.labelled_row([words("the leak")], chances(own, &gate.by_state(&gate.leak)));
    report.split_table(table);
}

/// The states that have a column. As in a textbook, false has none.
fn listed_states(node: &NetworkNode) -> Range<usize> {
    true_state(&node.states).map_or(0..node.states.len(), |holds| holds..holds + 1)
}

/// `P(Alarm=true)`, for each column.
fn events(network: &Network, node: NodeId) -> Vec<Phrase> {
    let (own, label) = (network.node(node), label_in_table(network, node, node));
    let event = |state: &String| symbols("P(").then(name(&label)).symbols("=").then(name(state)).symbols(")");
    own.states[listed_states(own)].iter().map(event).collect()
}

fn chances(node: &NetworkNode, row: &[f64]) -> Vec<Phrase> {
    row[listed_states(node)].iter().map(|&p| given(p)).collect()
}

fn given(x: f64) -> Phrase {
    number(significant(x, DIGITS))
}

/// `−50 + 0.7×Height`
fn mean(normal: &LinearGaussian, parents: impl Iterator<Item = Phrase>) -> Phrase {
    let term = |(&slope, parent): (&f64, Phrase)| {
        if slope == 1.0 { parent } else { operand(significant(slope, DIGITS)).symbols("×").then(parent) }
    };
    let terms = normal.slopes.iter().zip(parents).filter(|(slope, _)| **slope != 0.0).map(term).collect_vec();
    let intercept = (normal.intercept != 0.0 || terms.is_empty()).then(|| number(exact(normal.intercept)));
    joined(chain(intercept, terms), " + ", MOST_FACTORS)
}

/// The node of step 0 that `node` repeats, and its step.
fn origin(network: &Network, node: NodeId) -> (NodeId, usize) {
    network.time().map_or((node, 0), |time| time.origin(node))
}

fn repeats(network: &Network, node: NodeId) -> bool {
    network.time().is_some_and(|time| !time.is_static(node))
}

/// What the table of `owner` calls `node`. One that serves many steps speaks of `@t` and `@t-1`.
fn label_in_table(network: &Network, owner: NodeId, node: NodeId) -> String {
    let (label, (first, step)) = (network.node(node).label(), origin(network, owner));
    let next = network.time().filter(|time| time.steps > 1).map(|time| network.node(time.at(first, 1)));
    let serves_many =
        step > 0 || next.is_some_and(|next| next.parents.len() == network.node(owner).parents.len());
    if !serves_many || !repeats(network, node) {
        return label.into();
    }
    name_at(name_without_step(label), if origin(network, node).1 < step { "t-1" } else { "t" })
}

/// `Weight on the scale (Scale, in g): A millilitre weighs a gram.`, if there is anything to add to the label.
fn meaning(network: &Network, node: NodeId) -> Option<String> {
    let own = network.node(node);
    let [label, name] = [own.label(), &own.name]
        .map(|text| if repeats(network, node) { name_without_step(text) } else { text });
    let unit = own.scale.unit.as_ref().map(|unit| format!("in {unit}"));
    let asides = chain((label != name).then(|| name.to_string()), unit).join(", ");
    let head = if asides.is_empty() { label.into() } else { format!("{label} ({asides})") };
    match &own.description {
        Some(text) => Some(format!("{head}: {}.", text.split_whitespace().join(" ").trim_end_matches('.'))),
        None => (!asides.is_empty()).then(|| format!("{head}.")),
    }
}

/// `Drill is a choice of drill or leave, made knowing Test and Result.`
fn choice(network: &Network, node: NodeId) -> String {
    let own = network.node(node);
    let known = in_prose(own.parents.iter().map(|&parent| label_in_table(network, node, parent)), "and");
    let known = if known.is_empty() { known } else { format!(", made knowing {known}") };
    format!(
        "{} is a choice of {}{known}.",
        label_in_table(network, node, node),
        in_prose(own.states.iter(), "or")
    )
}

fn question(&Wording { network, findings, .. }: &Wording, query: Option<NodeId>, is_plan: bool) -> String {
    let facts = findings.iter().flat_map(|(node, finding)| facts(network, node, finding));
    let mut facts = in_prose(facts, "and");
    if !is_plan && network.follows_plan(findings) {
        facts = if facts.is_empty() {
            UNDER_PLAN["that ".len()..].into()
        } else {
            format!("{facts}, and {UNDER_PLAN}")
        };
    }
    let given = if facts.is_empty() { String::new() } else { format!(", given that {facts}") };
    match query.map(|node| network.node(node)) {
        _ if is_plan => format!("Which plan has the highest expected payoff{given}?"),
        Some(node) if node.states.is_empty() => {
            format!("What is the distribution of {}{given}?", node.label())
        }
        Some(node) => format!("How likely is each state of {}{given}?", node.label()),
        None if facts.is_empty() => "What do the chances of all the outcomes add up to?".into(),
        None => format!("How likely is it that {facts}?"),
    }
}

/// A finding as clauses, such as `Alarm is true`.
fn facts(network: &Network, node: NodeId, finding: &Finding) -> Vec<String> {
    let (label, states) = (network.node(node).label(), &network.node(node).states);
    let verb = if finding.is_forced() { "is set by intervention to" } else { "is" };
    let value = finding.value().map(exact).or(finding.state().map(|state| states[state].clone()));
    let likelihoods = |weights: &Vec<f64>| {
        let each = weights
            .iter()
            .zip(states.iter())
            .map(|(&weight, state)| format!("{} for {state}", exact(weight)));
        format!("the evidence on {label} has a likelihood of {}", in_prose(each, "and"))
    };
    let ruled_out = finding.ruled_out.iter().map(|&state| format!("{label} is not {}", states[state]));
    chain!(
        value.map(|value| format!("{label} {verb} {value}")),
        ruled_out,
        finding.soft.as_ref().map(likelihoods)
    )
    .collect()
}

/// `a, b and c`. A very long list ends with a count of the rest.
pub fn in_prose(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    if items.len() > MOST_FACTORS + 1 {
        let more = items.drain(MOST_FACTORS..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
