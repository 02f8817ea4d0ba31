//! The names, numbers and lists that the reports and the JSON of all the analyses are made of.

use std::fmt::Display;

use itertools::Itertools;
use serde::ser::{Serialize, Serializer};

use crate::model::{Findings, Model, Network, NodeId, NodeKey, Variable};
use crate::report::{Link, PAGE_WIDTH, Report, Table};
use crate::text::names::listed;
use crate::text::number::{amount, grouped, percent, percents_apart};
use crate::text::{Rich, Role, cells};

/// The lines that a list's heading and notes take, with the panel's own first and last.
pub const AROUND_A_LIST: usize = 8;
/// A list in the panel has this many rows, however short the panel is.
const FEWEST_ROWS: usize = 3;
/// From this width on there is room for more columns, and for notes on what they mean.
const ROOMY: usize = 56;
/// Names are cut here, so that one of any length leaves the rest of its sentence in sight.
const LONGEST_NAME: usize = 60;

/// Puts the results for one network and its findings into words that suit the room there is.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    pub digits: usize,
    pub ascii: bool,
    pub width: usize,
    /// The most rows in one list. The rest are counted.
    pub rows: usize,
    /// Follows that count, where there are keys that show the rest.
    pub how_to_expand: &'a str,
    /// In a panel, nodes go by their titles as on the graph, and tables cannot run past the width.
    pub in_panel: bool,
    /// In a document of `--format` or of the Why tab, each row of a table stands alone, and has no bar.
    pub in_document: bool,
    /// Whether to show the apparatus as well as the result in words. The command line always does.
    pub details: bool,
    /// In practice, a working keeps its answer back until its end.
    pub in_practice: bool,
}

impl<'a> Wording<'a> {
    /// For a document, with at most `rows` in a list.
    pub fn for_page(network: &'a Network, findings: &'a Findings, rows: usize, digits: usize) -> Self {
        Self {
            network,
            findings,
            digits,
            ascii: false,
            width: PAGE_WIDTH,
            rows,
            how_to_expand: "",
            in_panel: false,
            in_document: false,
            details: true,
            in_practice: false,
        }
    }

    pub fn is_roomy(&self) -> bool {
        self.width >= ROOMY
    }

    /// Whether a result about states leaves out some Gaussian node that is still in doubt.
    pub fn has_unobserved_gaussian(&self) -> bool {
        let is_open = |node| self.network.node(node).normals().is_some() && !self.findings.is_settled(node);
        self.network.ids().any(is_open)
    }

    pub fn name(&self, node: NodeId) -> String {
        let node = self.network.node(node);
        cells::truncate(if self.in_panel { in_a_sentence(node.label()) } else { &node.name }, LONGEST_NAME)
    }

    pub fn state(&self, node: NodeId, state: usize) -> String {
        let node = self.network.node(node);
        cells::truncate(
            if self.in_panel { node.state_label(state) } else { &node.states[state] },
            LONGEST_NAME,
        )
    }

    pub fn assignment(&self, node: NodeId, state: usize) -> String {
        self.equation(node, self.state(node, state))
    }

    /// That `node` has `value`.
    pub fn equation(&self, node: NodeId, value: impl Display) -> String {
        format!("{}{}{value}", self.name(node), if self.in_panel { " = " } else { "=" })
    }

    /// The states in one row of the combinations of `nodes`: `true, low`.
    pub fn row_label(&self, nodes: &[NodeId], row: usize) -> String {
        let rows = self.network.combinations(nodes);
        if self.in_panel { rows.titles(row).join(", ") } else { rows.label(row) }
    }

    /// Each of `nodes` with its state in one row of their combinations.
    pub fn assignments(&self, nodes: &[NodeId], row: usize) -> String {
        let states = nodes.iter().zip(self.network.combinations(nodes).states(row));
        listed(states.map(|(&node, state)| self.assignment(node, state)))
    }

    /// `P(event | evidence)`
    pub fn chance(&self, event: impl Display) -> String {
        format!("P({event}{})", if self.findings.is_empty() { "" } else { " | evidence" })
    }

    /// The chance of `event` as a sentence or, with the details, as a formula.
    pub fn belief(&self, event: impl Display, p: f64) -> Rich {
        belief_in_words(event, self.percent(p), !self.findings.is_empty(), self.details)
    }

    pub fn percent(&self, p: f64) -> String {
        percent(p, self.digits - 1)
    }

    /// Two probabilities as percentages, with the digits that tell them apart.
    pub fn percent_pair(&self, pair: [f64; 2]) -> [String; 2] {
        pair.map(percents_apart(&pair, self.digits - 1))
    }

    /// A number in the payoffs' units.
    pub fn amount(&self, x: f64) -> String {
        amount(x, self.digits)
    }

    /// Starts a report with a heading and, where there is room, a note under it.
    pub fn headed(&self, heading: &str, note: impl AsRef<str>) -> Report {
        let mut report = Report::default();
        report.heading(heading);
        if self.is_roomy() {
            report.aside(note);
        }
        report
    }

    /// How many of `total` rows a list shows. In a panel, one more row beats a line that counts it.
    pub fn shown(&self, total: usize) -> usize {
        if self.in_panel && total.saturating_sub(1) <= self.rows { total } else { total.min(self.rows) }
    }

    /// Adds `table` with the first of `lines` in it, and counts the rest.
    pub fn list(
        &self,
        report: &mut Report,
        table: Table,
        lines: impl ExactSizeIterator<Item = (Vec<Rich>, Link)>,
    ) {
        let (total, shown) = (lines.len(), self.shown(lines.len()));
        report.table(table.with_linked_rows(lines.take(shown)));
        self.count_rest(report, total, shown);
    }

    /// Counts what a list of `total` items leaves out if it stops at `shown`.
    pub fn count_rest(&self, report: &mut Report, total: usize, shown: usize) {
        if total > shown {
            self.rest_of_list(report, format!("and {} more", grouped((total - shown) as u64)));
        }
    }

    /// Adds a line that stands for the rest of a list. The cursor stops on it, so that the list can be expanded.
    pub fn rest_of_list(&self, report: &mut Report, text: String) {
        report.passage([Rich::new(text + self.how_to_expand, Role::Muted)], Link::default());
    }

    /// A bar for `value`, where `largest` would fill it.
    pub fn bar(&self, value: f64, largest: f64) -> Rich {
        let share = if value > 0.0 { value / largest } else { 0.0 };
        Rich::new(cells::bar(share, self.width.min(100) / 6), Role::Blue)
    }
}

/// `label` without the question mark that a title may end in.
pub fn in_a_sentence(label: &str) -> &str {
    label.strip_suffix('?').filter(|rest| !rest.is_empty()).unwrap_or(label)
}

/// That `event` has the chance `value`, with the value picked out. The value comes early, since a
/// status line may be cut short.
pub fn belief_in_words(event: impl Display, value: String, has_evidence: bool, as_formula: bool) -> Rich {
    if as_formula {
        let given = if has_evidence { " | evidence" } else { "" };
        return Rich::from(format!("P({event}{given}) = ")).and(value, Role::Query);
    }
    let end = if has_evidence { ", given the evidence." } else { ". No evidence yet." };
    chance_is(event, value).and(end, Role::Plain)
}

/// For a node that is named several times in a line: its title, unless that is past `room` and its name is shorter.
pub fn short_name(node: &Variable, room: usize) -> &str {
    let title = cells::width(node.label());
    if title > room && cells::width(&node.name) < title { &node.name } else { node.label() }
}

/// `The chance of Rain = true is 70.8%`, for the caller to finish.
pub fn chance_is(event: impl Display, value: String) -> Rich {
    Rich::from(format!("The chance of {event} is ")).and(value, Role::Query)
}

/// Each parent of `node` with its state in `row`: `Cloudy = true`.
pub fn parent_states(model: &Model, node: NodeKey, row: usize) -> Vec<String> {
    let rows = model.rows(node);
    let states = rows.variables().iter().zip(rows.titles(row));
    states.map(|(parent, state)| format!("{} = {state}", parent.label())).collect()
}

/// The rows for a list that shares a panel of `height` lines equally with two others.
pub fn third_of_panel(height: usize) -> usize {
    (height.saturating_sub(2 * AROUND_A_LIST) / 3).max(FEWEST_ROWS)
}

/// The rows for a list that is not the main one of its view.
pub fn fifth_of_panel(height: usize) -> usize {
    (height / 5).max(FEWEST_ROWS)
}

/// The rows for a list that comes last, after `used` lines.
pub fn rest_of_panel(height: usize, used: usize) -> usize {
    height.saturating_sub(used + AROUND_A_LIST).max(FEWEST_ROWS)
}

/// Serialises as a JSON object with the keys in the order given, without building it first.
#[derive(Clone)]
pub struct Object<I>(pub I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// Serialises as a JSON array, without building it first.
pub struct Array<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// `{state: value}` for one node.
pub fn by_state<'a>(network: &'a Network, node: NodeId, values: &'a [f64]) -> impl Serialize + Clone {
    Object(network.node(node).states.iter().zip(values))
}

/// `{node: value}`, in file order.
pub fn by_node<V: Serialize + Clone>(
    network: &Network,
    values: impl Iterator<Item = (NodeId, V)>,
) -> impl Serialize {
    Object(values.sorted_by_key(|(node, _)| *node).map(|(node, value)| (&network.node(node).name, value)))
}

/// The names of `nodes`, as a list.
pub fn names<'a>(network: &'a Network, nodes: &[NodeId]) -> Vec<&'a String> {
    nodes.iter().map(|&node| &network.node(node).name).collect()
}
