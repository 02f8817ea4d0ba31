//! Saved scenarios side by side.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::beliefs::{evidence_in_words, expected_value, headline_state, posteriors_json};
use super::conditioning::{Conditioned, TargetState};
use super::declaration::{
    Action, Agenda, Analysis, Answer, Arguments, CommandLine, Computation, Inputs, Printout, Selection,
    ViewCommand,
};
use super::numbers::{Moments, with_deviation};
use super::wording::{Wording, rest_of_panel};
use crate::infer::{Beliefs, InferError};
use crate::model::{Findings, Network, NetworkScenario, NodeId};
use crate::report::Align::{Left, Right};
use crate::report::{GAP, Link, Report, Table};
use crate::text::names::listed;
use crate::text::number::{percent, probability};
use crate::text::{Rich, Role, cells};
use crate::usage::usage;

/// In the panel, the fewest cells that the scenarios' columns leave for a node and its state.
const LABELS: usize = 16;

pub const ANALYSIS: Analysis = Analysis {
    view: "Scenarios",
    question: "How do the scenarios compare?",
    about_query: true,
    agenda,
    commands: &[ViewCommand::new("why.scenarios", "", "Compare the scenarios side by side", Action::Show)
        .words("cases what-if versus")],
    command_line: CommandLine::subcommand::<CompareArgs>("compare", 5),
};

fn agenda(Selection { network, target, key, .. }: &Selection) -> Agenda {
    let comparison = Computation::new("scenarios", *target, |engine, target| {
        let nodes = engine.network.ids().collect_vec();
        let comparison = compare(engine, engine.network.scenarios(), &nodes)?;
        Ok(Comparison { target, differing: comparison.differing(), ..comparison })
    });
    let advice = format!(
        "To add this evidence as a scenario, press {} and type \"save scenario\".",
        key("app.palette")
    );
    let agenda = Agenda::of([comparison.with_own_plan()]);
    if network.scenarios().len() < 2 { agenda.advising(advice) } else { agenda }
}

/// Posteriors under no findings, each saved scenario and any findings given, side by side
#[derive(clap::Args)]
struct CompareArgs {
    /// The nodes to ask about; by default, all of them
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// A scenario to compare; by default, all of them
    #[arg(long, value_name = "NAME")]
    with: Vec<String>,
}

impl Arguments for CompareArgs {
    fn nodes(&self) -> Vec<String> {
        self.nodes.clone()
    }

    fn under_plan(&self, _: &Inputs) -> Option<Vec<NodeId>> {
        None
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
        let network = &inputs.network;
        let named: Vec<_> =
            self.with.iter().map(|name| network.scenario(name).cloned().map_err(usage)).try_collect()?;
        let scenarios = if named.is_empty() { network.scenarios() } else { &named };
        if scenarios.is_empty() && inputs.findings.is_empty() {
            return Err(usage(
                "the network has no scenarios; save some in the explorer, or give findings with -e",
            ));
        }
        let comparison = compare(engine, scenarios, &inputs.nodes)?;
        let conditions = Some((Findings::default(), Vec::new()));
        Ok(Printout { conditions, ..Printout::new(vec![Box::new(comparison)], usize::MAX) })
    }
}

pub struct Comparison {
    /// It has the steps that every scenario needs.
    network: Arc<Network>,
    nodes: Vec<NodeId>,
    columns: Vec<Column>,
    /// What the panel opens on.
    target: Option<TargetState>,
    /// For the panel, which has no time to rank the nodes between two keys.
    differing: Vec<Row>,
}

struct Column {
    name: String,
    findings: Findings,
    /// One scenario that has no answer does not keep the others from theirs.
    beliefs: Result<Beliefs, String>,
}

/// The posteriors of `nodes`, or else of all, under no findings, under each of `scenarios` and under the engine's own.
fn compare(
    engine: &mut Conditioned,
    scenarios: &[NetworkScenario],
    nodes: &[NodeId],
) -> Result<Comparison, InferError> {
    let mut named = scenarios.iter().map(|saved| (saved.name.clone(), saved.findings.clone())).collect_vec();
    if named.iter().all(|(_, findings)| !findings.is_empty()) {
        named.insert(0, ("No evidence".into(), Findings::default()));
    }
    if named.iter().all(|(_, findings)| findings != engine.findings) {
        named.push(("This evidence".into(), engine.findings.clone()));
    }
    let shown = engine.exact.network().clone();
    let reached = named.iter().flat_map(|(_, findings)| findings.nodes());
    let longer = shown.time().and_then(|time| {
        let steps = reached.map(|node| time.origin(node).1 + 1).filter(|&steps| steps <= time.most_steps());
        shown.unrolled(steps.fold(time.steps, usize::max)).ok()
    });
    let network = longer.map_or_else(|| shown.clone(), Arc::new);
    let nodes = if nodes.is_empty() { network.ids().collect() } else { nodes.to_vec() };
    let (mut columns, count) = (Vec::new(), named.len());
    engine.exact.set_network(network.clone());
    for (at, (name, findings)) in named.into_iter().enumerate() {
        engine.progress.round(at, count);
        let beliefs = if findings.nodes().all(|node| network.ids().contains(&node)) {
            engine.exact.beliefs(&findings, &nodes, engine.progress).map_err(|error| error.to_string())
        } else {
            Err("it has too many steps to unroll".into())
        };
        columns.push(Column { name, findings, beliefs });
    }
    engine.exact.set_network(shown);
    engine.progress.check()?;
    Ok(Comparison { network, nodes, columns, target: None, differing: Vec::new() })
}

/// One thing that the scenarios are compared on: a state of a node or, if it has none, its value.
struct Row {
    subject: TargetState,
    /// For each column, the probability or the mean, and any deviation.
    figures: Vec<Option<(f64, f64)>>,
}

impl Row {
    /// How far apart the columns lie: in probability, or as a share of what the value ranges over.
    fn spread(&self, network: &Network) -> f64 {
        let figures = || self.figures.iter().flatten();
        let Some((low, high)) = figures().map(|figure| figure.0).minmax().into_option() else { return 0.0 };
        if high == low || !self.subject.is_number(network) {
            return high - low;
        }
        (high - low) / (high - low + 4.0 * figures().map(|figure| figure.1).fold(0.0, f64::max))
    }

    fn texts(&self, wording: &Wording, chance: impl Fn(f64) -> String) -> impl Iterator<Item = String> {
        self.figures.iter().map(move |&figure| match figure {
            None => "-".into(),
            Some((p, _)) if !self.subject.is_number(wording.network) => chance(p),
            Some((mean, 0.0)) => wording.amount(mean),
            Some(moments) => with_deviation(moments, wording.digits),
        })
    }

    /// The node, and its state if it has one.
    fn labels(&self, wording: &Wording) -> [String; 2] {
        let TargetState { node, state } = self.subject;
        let is_number = self.subject.is_number(wording.network);
        [wording.name(node), if is_number { String::new() } else { wording.state(node, state) }]
    }

    fn label(&self, wording: &Wording) -> String {
        let TargetState { node, state } = self.subject;
        if self.subject.is_number(wording.network) {
            wording.name(node)
        } else {
            wording.assignment(node, state)
        }
    }
}

impl Comparison {
    fn row(&self, subject @ TargetState { node, state }: TargetState) -> Row {
        let figure = |beliefs: &Beliefs| {
            let of_state = || Some((*beliefs.of(node)?.get(state)?, 0.0));
            let moments =
                || Moments::of(&self.network, beliefs, node).map(|found| (found.mean, found.variance.sqrt()));
            of_state().or_else(moments).or_else(|| Some((expected_value(&self.network, beliefs, node)?, 0.0)))
        };
        Row {
            subject,
            figures: self.columns.iter().map(|column| figure(column.beliefs.as_ref().ok()?)).collect(),
        }
    }

    fn rows(&self, node: NodeId) -> impl Iterator<Item = Row> {
        (0..self.network.node(node).states.len().max(1))
            .map(move |state| self.row(TargetState { node, state }))
    }

    /// The state of `node` on which the scenarios differ most. Of two, they differ alike on both.
    fn telling_row(&self, node: NodeId) -> Row {
        let variable = self.network.node(node);
        if variable.states.len() == 2 {
            return self.row(TargetState { node, state: headline_state(variable, &[]) });
        }
        let spread = |row: &Row| row.spread(&self.network);
        self.rows(node).max_by(|a, b| spread(a).total_cmp(&spread(b))).expect("a node has a row")
    }

    /// A row for each node that no scenario observes and on which they differ, the most first.
    fn differing(&self) -> Vec<Row> {
        let is_open = |&node: &NodeId| self.columns.iter().all(|column| column.findings.get(node).is_none());
        let rows = self.nodes.iter().copied().filter(is_open).map(|node| self.telling_row(node));
        let rows = rows.map(|row| (row.spread(&self.network), row)).filter(|(spread, _)| *spread > 1e-9);
        rows.sorted_by(|(a, _), (b, _)| b.total_cmp(a)).map(|(_, row)| row).collect()
    }

    /// What each scenario is worth in all, where that is spread over several utilities.
    fn worth(&self, wording: &Wording) -> Option<String> {
        let utilities = self.network.utilities().collect_vec();
        let total = |column: &Column| {
            let beliefs = column.beliefs.as_ref().ok()?;
            utilities.iter().map(|&node| expected_value(&self.network, beliefs, node)).sum::<Option<f64>>()
        };
        let totals: Vec<_> =
            self.columns.iter().map(total).collect::<Option<_>>().filter(|_| utilities.len() > 1)?;
        let totals = listed(totals.into_iter().map(|total| wording.amount(total)));
        Some(format!("The utilities add up to {totals}."))
    }

    fn in_full(&self, wording: &Wording) -> Report {
        let mut report = Report::default();
        report.heading("Scenarios side by side");
        for column in &self.columns {
            report.say(
                Rich::new(&column.name, Role::Strong)
                    .and(format!(": {}", column.account(wording)), Role::Plain),
            );
        }
        let names = self.columns.iter().map(|column| column.name.as_str());
        let mut table = Table::labelled(["node", "state"], names.collect_vec());
        for row in self.nodes.iter().flat_map(|&node| self.rows(node)) {
            table.labelled_row(row.labels(wording), row.texts(wording, |p| probability(p, wording.digits)));
        }
        report.gap().table(table);
        if let Some(worth) = self.worth(wording) {
            report.gap().say(worth);
        }
        report
    }

    /// The query under each scenario, and then as many scenarios as fit across, for the nodes that differ most.
    fn in_brief(&self, target: TargetState, wording: &Wording) -> Report {
        let (mut report, asked) = (Report::default(), self.row(target));
        let numbers = || (1..=self.columns.len()).map(|number| Rich::new(number.to_string(), Role::Muted));
        let has_bars = wording.is_roomy() && !target.is_number(&self.network);
        let texts = asked.texts(wording, |p| wording.percent(p));
        let line = |(at, (number, text)): (usize, (Rich, String))| {
            let (column, figure) = (&self.columns[at], asked.figures[at]);
            let role = if column.findings == *wording.findings { Role::Evidence } else { Role::Plain };
            let mut cells = vec![number, Rich::new(&column.name, role)];
            cells.extend(has_bars.then(|| wording.bar(figure.map_or(0.0, |(p, _)| p), 1.0)));
            cells.push(text.into());
            (cells, Link::about(None, format!("{}: {}", column.name, column.account(wording))))
        };
        let lines = numbers().zip(texts).enumerate().map(line);
        let aligns = [Right, Left].into_iter().chain(has_bars.then_some(Left)).chain([Right]);
        let lead = match () {
            _ if target.is_number(&self.network) => "",
            _ if self.network.node(target.node).is_decision() => "How often you choose ",
            _ => "The chance of ",
        };
        report
            .heading(format!("{lead}{}", asked.label(wording)))
            .table(Table::plain(aligns).with_linked_rows(lines));
        if let Some(worth) = self.worth(wording) {
            report.say(worth);
        }

        if self.differing.is_empty() {
            return report;
        }
        let (brief, rows) =
            (&Wording { digits: 3, ..*wording }, &self.differing[..wording.shown(self.differing.len())]);
        let texts = rows.iter().map(|row| row.texts(brief, whole_percent).collect_vec()).collect_vec();
        let mut used = LABELS;
        let fits = |&at: &usize| {
            used += GAP + texts.iter().map(|texts| cells::width(&texts[at])).max().unwrap_or(0);
            used <= wording.width
        };
        let across = (0..self.columns.len()).take_while(fits).count();
        let line = |(row, texts): (&Row, Vec<String>)| {
            let in_words = self.columns.iter().zip(row.texts(wording, |p| wording.percent(p)));
            let in_words = in_words.map(|(column, text)| format!("{text} ({})", column.name));
            let link = Link::about(row.subject.node, format!("{}: {}", row.label(wording), listed(in_words)));
            (row.labels(wording).into_iter().chain(texts).take(2 + across).map(Rich::from).collect(), link)
        };
        let table = Table::labelled([Rich::default(), Rich::default()], numbers().take(across));
        report
            .gap()
            .heading("Where they differ most")
            .table(table.with_linked_rows(rows.iter().zip(texts).map(line)));
        wording.count_rest(&mut report, self.differing.len(), rows.len());
        if across < self.columns.len() {
            report.aside(format!("Only {across} fit across. A row that is selected gives them all."));
        }
        report
    }
}

/// In four cells at most, and never 0% or 100% unless it is so.
fn whole_percent(p: f64) -> String {
    match p {
        0.0 | 1.0 => percent(p, 3),
        ..0.01 => "<1%".into(),
        ..=0.99 => format!("{:.0}%", p * 100.0),
        _ => ">99%".into(),
    }
}

impl Column {
    /// Its findings and how likely they are, or why it has no answer.
    fn account(&self, wording: &Wording) -> String {
        let findings = || {
            listed(self.findings.iter().map(|(node, finding)| finding.describe(wording.network.node(node))))
        };
        match &self.beliefs {
            Ok(_) if self.findings.is_empty() => "nothing is observed.".into(),
            Ok(beliefs) => format!(
                "{}. {}",
                findings(),
                evidence_in_words(&self.findings, beliefs.log_evidence, wording.digits)
            ),
            Err(error) => format!("no answer, since {error}."),
        }
    }
}

impl Answer for Comparison {
    fn report(&self, wording: &Wording) -> Report {
        let wording = &Wording { network: &self.network, ..*wording };
        match self.target.filter(|_| wording.in_panel) {
            Some(target) => self.in_brief(target, wording),
            None => self.in_full(wording),
        }
    }

    fn json(&self, _: &Network) -> Value {
        let column = |Column { name, beliefs, .. }: &Column| {
            let mut answer = match beliefs {
                Ok(beliefs) => json!(posteriors_json(&self.network, &self.nodes, beliefs)),
                Err(error) => json!({"error": error}),
            };
            answer["name"] = name.as_str().into();
            answer
        };
        json!({"scenarios": self.columns.iter().map(column).collect_vec()})
    }

    fn rows_in_panel(&self, height: usize, used: usize) -> usize {
        rest_of_panel(height, used + self.columns.len() + 1)
    }
}
