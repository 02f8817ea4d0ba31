//! What the workings in time share: a page whose lesser parts give way, the question, and the marks on the graph.

use itertools::Itertools;

use crate::analysis::Wording;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::working::arithmetic::formula;
use crate::infer::time::working::Layout;
use crate::model::{Network, NodeId, name_without_step};
use crate::report::phrase::Phrase;
use crate::report::{Align, Report, Table};
use crate::text::names::listed;
use crate::text::number::{counted, exact};
use crate::text::{Rich, Role};

/// From this many rows on, a panel has a table of the stages so far, in place of a line.
const TALL: usize = 30;

/// What a number came to at one stage of the working.
pub struct Stage {
    pub step: usize,
    pub name: &'static str,
    pub value: String,
    /// A bar, or a deviation.
    pub beside: Rich,
}

/// How much a part of a page is needed. In a short panel the last go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    Wanted,
    Helpful,
    Spare,
}

pub struct Sheet<'a> {
    pub wording: &'a Wording<'a>,
    parts: Vec<(Need, Report)>,
}

impl<'a> Sheet<'a> {
    pub fn new(wording: &'a Wording<'a>, heading: impl Into<Phrase>) -> Self {
        let mut sheet = Self { wording, parts: Vec::new() };
        sheet.part(Need::Always).heading(heading);
        sheet
    }

    /// Starts a part, after a blank line.
    pub fn part(&mut self, need: Need) -> &mut Report {
        let mut report = Report::default();
        if self.wording.in_panel && self.parts.len() > 1 {
            report.gap();
        }
        self.parts.push((need, report));
        &mut self.parts.last_mut().expect("it was just added").1
    }

    /// The step in words and, with details, as `formulas`, which then count for more.
    pub fn explain(&mut self, sentence: impl Into<Phrase>, formulas: &[&str]) {
        self.part(if self.wording.details { Need::Helpful } else { Need::Wanted }).say(sentence);
        if self.wording.details && !formulas.is_empty() {
            let (wording, part) = (self.wording, self.part(Need::Wanted));
            for text in formulas {
                match text
                    .split_once(" = ")
                    .filter(|_| wording.in_panel && formula(text).width() > wording.width)
                {
                    Some((left, right)) => {
                        part.formula(formula(left)).formula(formula(&format!("  = {right}")))
                    }
                    None => part.formula(formula(text)),
                };
            }
        }
    }

    pub fn table(&mut self, need: Need, table: Table) {
        add_table(self.wording, self.part(need), table);
    }

    /// How a number has moved so far, for the foot of a panel. `latest_first` runs back to the start.
    pub fn trail(&mut self, label: String, latest_first: impl Iterator<Item = Stage>) {
        let Wording { rows, width, in_panel, .. } = *self.wording;
        let stages = latest_first.take(if in_panel { rows / 3 } else { 0 }).collect_vec();
        if stages.len() < 2 {
            return;
        } else if rows >= TALL {
            let mut table = Table::plain([Align::Left, Align::Left, Align::Right, Align::Left]);
            for Stage { step, name, value, beside } in stages.into_iter().rev() {
                table.row([format!("step {step}").into(), name.into(), value.into(), beside]);
            }
            self.part(Need::Helpful).aside(format!("{label}, so far:")).table(table);
            return;
        }
        let latest = |count: usize| {
            let earlier = (count < stages.len() || stages[count - 1].name != "start").then_some("…");
            let values = stages[..count].iter().rev().map(|stage| stage.value.as_str());
            Rich::from(earlier.into_iter().chain(values).join(" → ")).spelled(self.wording.ascii)
        };
        let trail = (2..=stages.len())
            .rev()
            .map(latest)
            .find(|trail| trail.width() <= width)
            .unwrap_or_else(|| latest(1));
        let (label, part) = (Rich::new(format!("{label}: "), Role::Muted), self.part(Need::Helpful));
        if label.width() + trail.width() <= width {
            part.say(label.then(&trail))
        } else {
            part.say(label).say(trail)
        };
    }

    pub fn finish(mut self) -> Report {
        let Wording { width, ascii, rows, in_panel, .. } = *self.wording;
        let height = |(_, part): &(Need, Report)| part.lines(width, ascii).len();
        while in_panel && self.parts.iter().map(height).sum::<usize>() > rows {
            match self.parts.iter().position_max_by_key(|(need, _)| *need) {
                Some(at) if self.parts[at].0 > Need::Always => self.parts.remove(at),
                _ => break,
            };
        }
        let mut report = Report::default();
        for (_, part) in self.parts {
            report.append(part);
        }
        report
    }
}

/// A document parts a table that is too wide for its page.
pub fn add_table(wording: &Wording, report: &mut Report, table: Table) {
    if wording.in_panel {
        report.table(table)
    } else {
        report.split_table(table)
    };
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
    let (mut report, shown) = (Report::default(), (1 + wording.rows / rows_a_page).min(count - 1));
    report.title(wording.network.name().map_or(title.into(), |name| format!("{name}: {title}")));
    for at in 0..shown {
        report.append(page(at));
    }
    if shown < count - 1 {
        report.say(format!(
            "The working goes on in the same way for {}.",
            counted(count - 1 - shown, "more stage")
        ));
    }
    report.append(page(count - 1));
    report
}

/// Lights `nodes` and the edges into them. The legend names the `step`, since the graph may be showing another.
pub fn lit(network: &Network, nodes: &[NodeId], meaning: &str, step: usize) -> Marks {
    let mut marks =
        Marks::on(nodes.iter().copied(), Mark::new(Role::Lit, '▶'), &format!("{meaning} at step {step}"));
    for &node in nodes {
        marks.edges.extend(network.node(node).parents.iter().map(|&parent| (parent, node)));
    }
    marks.follow = nodes.first().copied();
    marks
}
