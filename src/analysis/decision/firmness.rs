//! How firm the plan is: for some numbers of one node, how far each can move before a choice changes.

use std::sync::Arc;

use anyhow::{bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::rules;
use super::thresholds::{Cell, Search, Threshold};
use crate::analysis::conditioning::Conditioned;
use crate::analysis::declaration::Answer;
use crate::analysis::wording::{Wording, third_of_panel};
use crate::infer::InferError;
use crate::infer::decision::Plan;
use crate::infer::factor::offsets;
use crate::model::{Network, NodeId};
use crate::report::Align::{Left, Right};
use crate::report::{Link, Report, Table};
use crate::text::names::{self, UnknownName, quoted};
use crate::text::number::{amount, grouped, tidied, told_apart};
use crate::text::{Rich, Role};
use crate::usage::usage;

/// Each number takes a few solutions of the whole diagram, so this over the count of nodes is how many are tried.
const EFFORT: usize = 2000;
const FEWEST_TRIED: usize = 8;
const MOST_TRIED: usize = 64;
/// The most thresholds on one side of a number. Where not all numbers are tried, each gets only its nearest.
const MOST_THRESHOLDS: usize = 8;
const FEWEST_ROWS: usize = 6;

pub struct Firmness {
    node: NodeId,
    plan: Arc<Plan>,
    /// The least firm first.
    numbers: Vec<Number>,
    /// How many more there are, in rows that are less likely.
    untried: usize,
}

struct Number {
    cell: Cell,
    value: f64,
    /// Those below and those above, each with the nearest first.
    sides: [Vec<Threshold>; 2],
}

impl Number {
    fn margin(&self) -> f64 {
        self.sides
            .iter()
            .flatten()
            .map(|threshold| (threshold.value - self.value).abs())
            .fold(f64::INFINITY, f64::min)
    }
}

/// The row and the state of `node` that a command line names.
pub fn named_cell(
    network: &Network,
    node: NodeId,
    row: Option<&str>,
    state: Option<&str>,
) -> anyhow::Result<(Option<usize>, Option<usize>)> {
    let (own, rows) = (network.node(node), network.rows(node));
    let name = quoted(&own.name);
    ensure!(own.has_table() || own.payoffs().is_some(), "{name} has no probabilities or payoffs to vary");
    ensure!(!own.is_too_wide(), "{name} is a gate with too many rows to vary");
    if state.is_some() && !own.has_table() {
        return Err(usage(format!("{name} is a utility, which has one number in a row; leave out --state")));
    }
    if row.is_some() && own.parents.is_empty() {
        return Err(usage(format!("{name} has no parents, and so only one row; leave out --row")));
    }
    let find_row = |typed: &str| {
        let labels = (0..rows.count()).map(|row| rows.label(row)).collect_vec();
        let found = names::find(&labels, typed)
            .or_else(|| names::find(&labels, &typed.split(',').map(str::trim).join(", ")))
            .or_else(|| {
                let states = rows
                    .variables()
                    .iter()
                    .zip(typed.split(','))
                    .map(|(parent, state)| parent.state(state).ok());
                let is_whole = typed.split(',').count() == rows.variables().len();
                Some(rows.index(states.collect::<Option<Vec<_>>>().filter(|_| is_whole)?))
            });
        found.ok_or_else(|| usage(UnknownName::new("row", typed, labels.iter().map(String::as_str))))
    };
    let row = row.map(find_row).transpose()?;
    if let Some(row) = row.filter(|&row| own.zero_rows().contains(&row)) {
        bail!("{}, so it has no probabilities to vary", network.zero_row(node, row));
    }
    Ok((row, state.map(|typed| own.state(typed).map_err(usage)).transpose()?))
}

impl Firmness {
    /// For the numbers of `node`, or only those in `row` or of `state`.
    pub fn new(
        engine: &mut Conditioned,
        node: NodeId,
        row: Option<usize>,
        state: Option<usize>,
    ) -> Result<Self, InferError> {
        let (network, plan) = (engine.network, engine.plan()?);
        let mut cells = if plan.policies.is_empty() { Vec::new() } else { cells(network, node, row, state) };
        let most = (EFFORT / network.nodes().len()).clamp(FEWEST_TRIED, MOST_TRIED);
        let untried = cells.len().saturating_sub(most);
        if untried > 0 {
            let chances = row_chances(engine, node)?;
            cells = cells
                .into_iter()
                .k_smallest_by(most, |a, b| chances[b.row].total_cmp(&chances[a.row]))
                .collect();
        }
        let (mut search, mut numbers) = (Search::new(engine)?, Vec::new());
        let depth = if untried > 0 { 1 } else { MOST_THRESHOLDS };
        for cell in cells {
            let sides = [search.thresholds(cell, false, depth)?, search.thresholds(cell, true, depth)?];
            numbers.push(Number { cell, value: cell.value(network), sides });
        }
        numbers.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
        Ok(Self { node, plan, numbers, untried })
    }

    /// `P(Result = open | Test = test, Oil = dry)`, or `Reward for Drill = drill, Oil = dry`.
    fn name(&self, wording: &Wording, Cell { node, row, state }: Cell) -> String {
        let own = wording.network.node(node);
        match (own.has_table(), wording.assignments(&own.parents, row)) {
            (true, given) if given.is_empty() => format!("P({})", wording.assignment(node, state)),
            (true, given) => format!("P({} | {given})", wording.assignment(node, state)),
            (false, given) if given.is_empty() => wording.name(node),
            (false, given) => format!("{} for {given}", wording.name(node)),
        }
    }

    /// The number, and what changes on either side of it.
    fn story(&self, wording: &Wording, number: &Number) -> Vec<String> {
        let shown = writer(wording, number);
        let mut sentences = vec![format!("{} is {}.", self.name(wording, number.cell), shown(number.value))];
        for (thresholds, (side, further)) in
            number.sides.iter().zip([("Below", "lower"), ("Above", "higher")])
        {
            for &Threshold { value, stage, row, choice } in thresholds {
                let policy = &self.plan.policies[stage];
                let case = wording.assignments(&policy.given, row);
                let case = if case.is_empty() { case } else { format!(" if {case}") };
                let choice = rules::choice(wording, policy.decision, choice);
                sentences.push(format!("{side} {}, switch to {choice}{case}.", shown(value)));
            }
            if thresholds.is_empty() && number.margin().is_finite() {
                sentences.push(format!("No {further} value changes the plan."));
            }
        }
        sentences.extend(number.margin().is_infinite().then(|| "No value changes the plan.".into()));
        sentences
    }
}

/// Unless one is named, this leaves out certainties, and the second of a row's two probabilities, which mirrors the first.
fn cells(network: &Network, node: NodeId, row: Option<usize>, state: Option<usize>) -> Vec<Cell> {
    let own = network.node(node);
    let rows = row.map_or(0..network.rows(node).count(), |row| row..row + 1);
    if own.is_too_wide() {
        return Vec::new();
    } else if !own.has_table() {
        return rows.filter(|_| own.payoffs().is_some()).map(|row| Cell { node, row, state: 0 }).collect();
    }
    let is_named = state.is_some() && rows.len() == 1 && own.states.len() > 1;
    let states = |row: usize| {
        let written = &own.written()[row * own.states.len()..][..own.states.len()];
        let mut states = written.iter().positions(|&p| is_named || (0.0 < p && p < 1.0)).collect_vec();
        match state {
            Some(state) => states.retain(|&other| other == state),
            None if states.len() == 2 => states.truncate(1),
            None => {}
        }
        states.into_iter().map(move |state| Cell { node, row, state })
    };
    rows.flat_map(states).collect()
}

/// For each row of `node`, the posterior of its chance parents' states. Every option counts, taken or not.
fn row_chances(engine: &mut Conditioned, node: NodeId) -> Result<Vec<f64>, InferError> {
    let network = engine.network;
    let parents = &network.node(node).parents;
    let chance = parents.iter().copied().filter(|&parent| network.node(parent).has_table()).collect_vec();
    let joint = engine.joint(&chance)?;
    Ok(offsets(network, parents, [&chance]).iter().map(|&[row]| joint[row]).collect())
}

/// Writes a number and its thresholds with the digits that tell them apart.
fn writer(wording: &Wording, number: &Number) -> impl Fn(f64) -> String + use<> {
    let values = number.sides.iter().flatten().map(|threshold| threshold.value).chain([number.value]);
    told_apart(&values.collect_vec(), wording.digits, amount)
}

impl Answer for Firmness {
    fn report(&self, wording: &Wording) -> Report {
        if self.plan.policies.is_empty() && wording.in_panel {
            return Report::default();
        }
        let (own, name) = (wording.network.node(self.node), wording.name(self.node));
        let rest = if own.has_table() { " The rest of its row keeps its proportions." } else { "" };
        let note = format!("The values at which a choice changes, as one number moves.{rest}");
        let mut report = wording.headed(&format!("How firm is it, as {name} varies?"), note);
        let Some(least) = self.numbers.first() else {
            report.aside(match own.has_table() {
                _ if self.plan.policies.is_empty() => "No decision is left open.",
                true => "Its probabilities are all 0 or 1.",
                false => "Select a node that has probabilities or payoffs.",
            });
            return report;
        };
        if self.numbers.len() > 1 && least.margin().is_infinite() {
            report.say("No one of these numbers can change the plan.");
        } else {
            report.say(self.story(wording, least).join(" "));
        }
        let line = |number: &Number| {
            let (Cell { row, state, .. }, shown) = (number.cell, writer(wording, number));
            let own_state = (state < own.states.len()).then(|| wording.state(self.node, state));
            let parts = own_state.into_iter().chain(Some(wording.row_label(&own.parents, row)));
            let [below, above] = number.sides.each_ref().map(|side| {
                side.first().map_or(Rich::new("never", Role::Muted), |nearest| shown(nearest.value).into())
            });
            let label = parts.filter(|part| !part.is_empty()).join(" | ");
            let cells = vec![label.into(), below, Rich::new(shown(number.value), Role::Strong), above];
            (cells, Link::about(None, self.story(wording, number).join(" ")))
        };
        if self.numbers.len() > 1 && least.margin().is_finite() {
            let table =
                Table::new([("it changes", Left), ("below", Right), ("now", Right), ("above", Right)]);
            wording.list(report.gap(), table, self.numbers.iter().map(line));
        }
        if self.untried > 0 {
            let (tried, all) = (self.numbers.len(), grouped((self.numbers.len() + self.untried) as u64));
            report.aside(format!("Of {all} numbers, the {tried} in the likeliest rows were tried. decide --vary --row tries any."));
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        let named = |nodes: &[NodeId], row| -> Value {
            let rows = network.combinations(nodes);
            rows.variables().iter().map(|node| &node.name).zip(rows.labels(row)).collect()
        };
        let threshold = |own: &Threshold| {
            let policy = &self.plan.policies[own.stage];
            let decision = network.node(policy.decision);
            json!({
                "value": tidied(own.value),
                "decision": decision.name,
                "given": named(&policy.given, own.row),
                "choose": decision.states[own.choice],
            })
        };
        let node = network.node(self.node);
        let number = |number: &Number| {
            let [below, above] = number.sides.each_ref().map(|side| side.iter().map(threshold).collect_vec());
            json!({
                "given": named(&node.parents, number.cell.row),
                "state": node.states.get(number.cell.state),
                "value": number.value,
                "below": below,
                "above": above,
            })
        };
        let numbers = self.numbers.iter().map(number).collect_vec();
        json!({"firmness": {"node": node.name, "numbers": numbers, "untried": self.untried}})
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        third_of_panel(height).max(FEWEST_ROWS)
    }
}
