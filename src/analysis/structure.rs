//! A learned network in words and as JSON: its edges, how far to trust each, and what became of the columns.

use itertools::Itertools;
use serde_json::{Value, json};

use super::learning::{amount_json, missing_cells, weighed};
use crate::learn::{Dataset, Direction, Edge, LearnedNetwork, Method, Request};
use crate::model::Levels;
use crate::report::{Align, Report, Table};
use crate::text::names::listed;
use crate::text::number::{counted, grouped, percent};

pub const NOT_CAUSES: &str = "Learned arrows are not causes: they show which columns tell you about which.";

/// A BIC, or a difference of two.
pub fn points(score: f64) -> String {
    let tenths = (score.abs() * 10.0).round() as u64;
    format!("{}{}.{}", if score < 0.0 && tenths > 0 { "-" } else { "" }, grouped(tenths / 10), tenths % 10)
}

/// What settles an edge's direction, in a word or two.
pub fn direction_in_words(direction: Direction) -> &'static str {
    match direction {
        Direction::Given => "given",
        Direction::Compelled => "one way",
        Direction::Open => "either way",
    }
}

/// A method's name, to follow "by", and what it gives.
pub fn method_in_words(method: Method) -> (&'static str, &'static str) {
    match method {
        Method::Search => ("search", "the graph with the best score (BIC)"),
        Method::Tree => ("Chow-Liu", "the best tree: one parent each"),
        Method::Naive => ("naive Bayes", "the target is every node's parent"),
        Method::Tan => ("TAN", "naive Bayes, and a tree among the rest"),
    }
}

pub fn summary(data: &Dataset, request: &Request, learned: &LearnedNetwork) -> Report {
    let LearnedNetwork { nodes, edges, bic, tables, .. } = learned;
    let how = match request.method {
        Method::Search => "",
        Method::Tree => " as a tree",
        Method::Naive => " as naive Bayes",
        Method::Tan => " as tree-augmented naive Bayes",
    };
    let mut report = Report::default();
    report.say(format!(
        "Learned {} among {} from {}{how}. The score (BIC) is {}; higher is better.",
        counted(edges.len(), "edge"),
        counted(nodes.variables.len(), "node"),
        weighed(tables.seen.cases, "case"),
        points(*bic)
    ));
    if edges.is_empty() {
        report.say("No column tells enough about another to pay for an edge.");
    } else {
        report.gap().append(edge_table(request, learned)).gap();
    }
    let binned = nodes.variables.iter().filter(|variable| matches!(variable.scale.levels, Levels::Bounds(_)));
    let binned = listed(binned.map(|variable| format!("{} ({})", variable.name, variable.states.len())));
    if !binned.is_empty() {
        report.say(format!("Cut into intervals with about equal numbers of cases: {binned}."));
    }
    for (reason, columns) in data.left_out().into_group_map_by(|(_, reason)| *reason).into_iter().sorted() {
        let names = listed(columns.iter().map(|(name, _)| if name.is_empty() { "a column" } else { name }));
        report.say(format!("Left out {names}: {} {reason}.", if columns.len() == 1 { "it" } else { "each" }));
    }
    let missing = missing_cells(tables);
    if missing > 0.0 {
        let cells = weighed(missing, "cell");
        report
            .say(format!("No case was dropped for its gaps: {cells} missing, and estimated from the rest."));
    }
    report
}

/// The edges that matter most come first.
fn edge_table(request: &Request, LearnedNetwork { nodes, edges, .. }: &LearnedNetwork) -> Report {
    let columns =
        [("edge", Align::Left), ("direction", Align::Left), ("worth", Align::Right), ("found", Align::Right)];
    let mut table = Table::new(columns.into_iter().take(if request.bootstrap > 0 { 4 } else { 3 }));
    for edge in edges.iter().sorted_by(|a, b| b.loss.total_cmp(&a.loss)) {
        let [parent, child] = [edge.parent, edge.child].map(|node| &nodes.variables[node].name);
        let link = if edge.direction == Direction::Open { '─' } else { '→' };
        let cells = [
            format!("{parent} {link} {child}"),
            direction_in_words(edge.direction).into(),
            points(edge.loss),
        ];
        table.row(cells.into_iter().chain(edge.strength.map(|share| percent(share, 2))));
    }
    let mut legend = String::from("An edge is worth what the score would lose without it.");
    if request.bootstrap > 0 {
        legend += &format!(" Found is its share of {} of the cases.", counted(request.bootstrap, "resample"));
    }
    if edges.iter().any(|edge| edge.direction == Direction::Open) {
        legend += " Where the data fit either way, the file has the arrow from left to right.";
    }
    let mut report = Report::default();
    report.table(table).gap().aside(legend).say(NOT_CAUSES);
    report
}

pub fn to_json(file: &str, data: &Dataset, learned: &LearnedNetwork) -> Value {
    let LearnedNetwork { nodes, edges, bic, tables, .. } = learned;
    let name = |node: usize| &nodes.variables[node].name;
    let support = |edge: &Edge| {
        let direction = match edge.direction {
            Direction::Given => "given",
            Direction::Compelled => "compelled",
            Direction::Open => "open",
        };
        json!({"parent": name(edge.parent), "child": name(edge.child), "loss": edge.loss, "direction": direction, "strength": edge.strength})
    };
    json!({
        "file": file,
        "cases": amount_json(tables.seen.cases),
        "missing": amount_json(missing_cells(tables)),
        "nodes": (0..nodes.variables.len()).map(name).collect_vec(),
        "edges": edges.iter().map(|edge| [name(edge.parent), name(edge.child)]).collect_vec(),
        "bic": bic,
        "support": edges.iter().map(support).collect_vec(),
        "left_out": data.left_out().map(|(column, reason)| json!({"column": column, "reason": reason})).collect_vec(),
    })
}
