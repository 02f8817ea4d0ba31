//! What the workings in time share: their names and evidence, the trail of a number, and the marks on the graph.

use itertools::Itertools;

use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::working::sheet::{Need, Sheet, add_alike, titled};
use crate::infer::time::working::Layout;
use crate::model::{Network, NodeId, name_without_step};
use crate::report::{Align, Report, Table};
use crate::text::Rich;
use crate::text::names::listed;
use crate::text::number::exact;

/// From this many rows on, a panel lists more than the fewest stages.
const TALL: usize = 30;
const FEWEST_STAGES: usize = 3;

/// What a number came to at one stage of the working.
pub struct Stage {
    pub step: usize,
    pub name: &'static str,
    pub value: String,
    /// A bar, or a deviation.
    pub beside: Rich,
}

/// How a number has moved so far, for the foot of a panel. `latest_first` runs back to the start.
pub fn trail(sheet: &mut Sheet, label: String, latest_first: impl Iterator<Item = Stage>) {
    let Wording { rows, in_panel, .. } = *sheet.wording;
    let most = if rows >= TALL { rows / 3 } else { FEWEST_STAGES };
    let stages = latest_first.take(if in_panel { most } else { 0 }).collect_vec();
    if stages.len() < 2 {
        return;
    }
    let mut table = Table::plain([Align::Left, Align::Left, Align::Right, Align::Left]);
    for Stage { step, name, value, beside } in stages.into_iter().rev() {
        table.row([format!("step {step}").into(), name.into(), value.into(), beside]);
    }
    sheet.part(Need::Helpful).aside(format!("{label}, so far:")).table(table);
}

impl Layout {
    /// Whether something is seen after the step that is asked about, which calls for smoothing.
    pub(super) fn looks_back(&self) -> bool {
        self.asked < self.last
    }
}

/// The name of `node` without its step.
pub fn own_name(wording: &Wording, node: NodeId) -> String {
    let is_static = wording.network.time().is_some_and(|time| time.is_static(node));
    if is_static { wording.name(node) } else { name_without_step(&wording.name(node)).into() }
}

/// `Rain`, or `Rain, Wind`.
pub fn state_name(wording: &Wording, layout: &Layout) -> String {
    listed(layout.state.iter().map(|&node| own_name(wording, node)))
}

/// The finding on `node`, without its step if it is a plain observation.
pub fn finding(wording: &Wording, node: NodeId) -> String {
    let (own, Some(finding)) = (wording.network.node(node), wording.findings.get(node)) else {
        return String::new();
    };
    let value = finding.observed.map(|state| wording.state(node, state)).or(finding.value().map(exact));
    match value.filter(|_| !finding.is_forced() && finding.soft.is_none()) {
        Some(value) => format!("{} = {value}", own_name(wording, node)),
        None => finding.describe(&**own),
    }
}

/// What is known at each step that has a finding.
pub fn evidence(sheet: &mut Sheet, layout: &Layout) {
    let wording = sheet.wording;
    let (mut table, mut steps) = (Table::labelled(["step", "evidence"], []), 0);
    for (step, nodes) in &wording.findings.nodes().chunk_by(|&node| layout.time.origin(node).1) {
        if steps < wording.rows / 3 || !wording.in_panel {
            table.row([step.to_string(), listed(nodes.map(|node| finding(wording, node)))]);
        }
        steps += 1;
    }
    let part = sheet.part(Need::Helpful);
    if steps == 0 {
        part.say("Nothing has been seen.");
    } else {
        part.table(table);
        wording.count_rest(part, steps, if wording.in_panel { wording.rows / 3 } else { steps });
    }
}

/// A document of `count` pages, under a title that names the network. It stops short of the last once it has about
/// `wording.rows` rows, at `rows_a_page`.
pub fn document(
    wording: &Wording,
    title: &str,
    count: usize,
    rows_a_page: usize,
    page: impl Fn(usize) -> Report,
) -> Report {
    let mut report = titled(wording, title);
    add_alike(&mut report, count - 1, 1 + wording.rows / rows_a_page, "stage", &page);
    report.append(page(count - 1));
    report
}

/// Lights `nodes` and the edges into them. The legend names the `step`, since the graph may be showing another.
pub fn lit(network: &Network, nodes: &[NodeId], meaning: &str, step: usize) -> Marks {
    let mut marks = Marks::lit(nodes, &format!("{meaning} at step {step}"));
    for &node in nodes {
        marks.light_edges_into(node, &network.node(node).parents);
    }
    marks
}
