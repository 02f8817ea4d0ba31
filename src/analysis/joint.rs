//! The posterior over several nodes together. On the command line it is `query --joint`.

use itertools::Itertools;
use serde::Serialize;

use super::conditioning::Conditioned;
use super::covariance::covariance;
use super::declaration::{
    Action, Agenda, Analysis, Answer, CommandLine, Computation, Selection, ViewCommand,
};
use super::mpe::explanation;
use super::wording::{Array, Object, Wording};
use crate::infer::InferError;
use crate::model::{Network, NodeId, Rows};
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::number::{grouped, percents_apart, probability, told_apart};
use crate::text::{Rich, names};

/// How many of a joint's rows are ranked, to sum up one that is too long to list.
const RANKED_ROWS: usize = 5_000;
/// A longer table is summed up by its likeliest rows. JSON always has them all.
const MOST_PRINTED: usize = 4096;
const SUMMARY_ROWS: usize = 50;
const MOST_IN_PANEL: usize = 64;
/// The fewest cells that a column of states can be read in, with its gap.
const STATE_COLUMN: usize = 8;

pub const ANALYSIS: Analysis = Analysis {
    view: "Joint",
    question: "How likely are several things at once?",
    about_query: false,
    agenda,
    commands: &[
        ViewCommand::new(
            "why.joint",
            "",
            "Add or drop the node in the joint and marginal MAP",
            Action::ToggleNode,
        )
        .words("MAP marginal joint distribution"),
        ViewCommand::new("why.joint-clear", "", "Drop every node from the joint", Action::ClearNodes),
    ],
    command_line: CommandLine::None,
};

fn agenda(Selection { network, chosen, key, .. }: &Selection) -> Agenda {
    let how = format!("select it, press {} and type \"joint\"", key("evidence.pick"));
    if chosen.is_empty() {
        return Agenda::default().advising(format!(
            "This shows the chance of each combination of the states of some nodes. To add a node, {how}."
        ));
    }
    let advice = format!("To add or drop a node, {how}.");
    match are_gaussian(network, chosen) {
        Err(why) => return Agenda::default().advising(format!("No joint: {why}. {advice}")),
        Ok(true) => {
            let moments =
                Computation::new("joint", chosen.clone(), |engine, nodes| covariance(engine, &nodes));
            return Agenda::of([moments]).advising(advice);
        }
        Ok(false) => {}
    }
    let table = Computation::new("joint", chosen.clone(), |engine, nodes| joint(engine, &nodes));
    let likeliest =
        Computation::new("marginal MAP", chosen.clone(), |engine, nodes| explanation(engine, &nodes));
    Agenda::of([table, likeliest]).advising(advice)
}

/// Whether `nodes` are all Gaussian or none is. A joint of both kinds is an error.
pub fn are_gaussian(network: &Network, nodes: &[NodeId]) -> Result<bool, String> {
    let first = |is_gaussian: bool| {
        let mut nodes = nodes.iter().map(|&node| network.node(node));
        Some(names::quoted(&nodes.find(|node| node.normals().is_some() == is_gaussian)?.name))
    };
    match (first(true), first(false)) {
        (Some(gaussian), Some(other)) => Err(format!(
            "{gaussian} is Gaussian and {other} is not; ask about one kind at a time, with findings on the other"
        )),
        (gaussian, _) => Ok(gaussian.is_some()),
    }
}

pub struct Joint {
    pub nodes: Vec<NodeId>,
    /// In [`Rows`] order.
    pub table: Vec<f64>,
    /// The likeliest rows, from the very likeliest down.
    pub likeliest: Vec<usize>,
    pub log_evidence: f64,
}

pub fn joint(engine: &mut Conditioned, nodes: &[NodeId]) -> Result<Joint, InferError> {
    let mut joints = engine.exact.joint(engine.findings, nodes, engine.progress)?;
    let table = joints.tables.remove(0);
    let likelier = |a: &usize, b: &usize| table[*b].total_cmp(&table[*a]).then(a.cmp(b));
    let likeliest = (0..table.len()).k_smallest_relaxed_by(RANKED_ROWS, likelier).collect();
    Ok(Joint { nodes: nodes.to_vec(), table, likeliest, log_evidence: joints.log_evidence })
}

impl Answer for Joint {
    /// Every row in order or, if they are too many, the likeliest.
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, Self { nodes, table, .. }) = (Report::default(), self);
        let node_names = nodes.iter().map(|&node| wording.name(node)).collect_vec();
        if wording.details {
            report.heading(wording.chance(names::listed(&node_names)));
        } else {
            report.heading("The chance of each combination");
        }
        let shown = if table.len() > wording.rows {
            self.likeliest.iter().copied().take(wording.rows).collect_vec()
        } else {
            (0..table.len()).collect()
        };
        let chances = shown.iter().map(|&row| table[row]).collect_vec();
        if shown.len() < table.len() {
            let [some, all] = [shown.len(), table.len()].map(|rows| grouped(rows as u64));
            let share = wording.percent(chances.iter().sum());
            report.aside(format!("The likeliest {some} of {all} rows, which make up {share}."));
        }
        // Where a column for each node would push the numbers out of sight, the states share one.
        let spread = !wording.in_panel || nodes.len() * STATE_COLUMN + wording.digits + 5 <= wording.width;
        let with_bar = (nodes.len() + 2) * STATE_COLUMN + wording.width / 6 <= wording.width;
        let columns = |states: Vec<String>| if spread { states } else { vec![states.join(",")] };
        let headings = columns(node_names).into_iter().map(|name| (name, Left));
        let numbers = [(String::new(), Right), (if wording.details { "P" } else { "chance" }.into(), Right)]
            .into_iter()
            .skip(usize::from(!with_bar));
        let (combinations, largest) = (wording.network.combinations(nodes), table[self.likeliest[0]]);
        let written = told_apart(&chances, wording.digits, probability);
        let percent = percents_apart(&chances, wording.digits - 1);
        let line = |row: usize| {
            let states =
                nodes.iter().zip(combinations.states(row)).map(|(&node, state)| wording.state(node, state));
            let p = if wording.details { written(table[row]) } else { percent(table[row]) };
            let detail = format!("{} = {p}", wording.chance(wording.assignments(nodes, row)));
            let states = columns(states.collect()).into_iter().map(Rich::from);
            let bar = with_bar.then(|| wording.bar(table[row], largest));
            (states.chain(bar).chain([p.into()]).collect(), Link::about(None, detail))
        };
        report.table(Table::new(headings.chain(numbers)).with_linked_rows(shown.into_iter().map(line)));
        report
    }

    fn rows_in_panel(&self, _: usize, _: usize) -> usize {
        MOST_IN_PANEL
    }
}

impl Joint {
    pub fn rows_to_print(&self) -> usize {
        if self.table.len() > MOST_PRINTED { SUMMARY_ROWS } else { MOST_PRINTED }
    }

    /// In place of [`Answer::json`], since there can be millions of rows: these are written one by one.
    /// `rows` are the combinations of its nodes.
    pub fn streamed_json<'a>(&'a self, rows: &'a Rows) -> impl Serialize {
        #[derive(Serialize)]
        struct JointJson<R> {
            log_evidence: f64,
            joint: R,
        }
        #[derive(Serialize)]
        struct JointRow<M> {
            states: M,
            p: f64,
        }
        let line = move |(row, &p): (usize, &f64)| {
            let states = rows.variables().iter().zip(rows.states(row));
            JointRow { states: Object(states.map(|(node, state)| (&node.name, &node.states[state]))), p }
        };
        JointJson { log_evidence: self.log_evidence, joint: Array(self.table.iter().enumerate().map(line)) }
    }
}
