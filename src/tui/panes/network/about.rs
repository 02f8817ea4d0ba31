//! The About tab: the network's story, what is known, and the selected node in full.

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::buffer::Buffer;

use super::session::Session;
use crate::analysis::beliefs::chance;
use crate::document::Revision;
use crate::model::{Finding, Node, NodeKey};
use crate::report::{Align, Report, Table};
use crate::text::number::counted;
use crate::text::{Rich, Role, cells, names};
use crate::tui::context::Context;
use crate::tui::widgets::{Scroll, wheel};

const MOST_FINDINGS: usize = 50;
const MOST_STATES: usize = 200;
/// Keeps the cost of a frame bounded, whatever a file holds.
const LONGEST_STORY: usize = 4000;

#[derive(Default)]
pub struct About {
    pub scroll: Scroll,
    /// The number of edges, and the revision that it was counted at.
    edges: Option<(Revision, usize)>,
}

impl About {
    pub fn sync(&mut self, session: &Session) {
        let revision = session.document.revision();
        if self.edges.is_none_or(|(counted, _)| counted != revision) {
            self.edges = Some((revision, session.model().nodes.iter().map(|node| node.parents.len()).sum()));
            self.scroll = Scroll::default();
        }
    }

    pub fn input(&mut self, event: &Event, session: &Session) -> bool {
        wheel(event, session.areas.panel).map(|lines| self.scroll.by(lines)).is_some()
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let (area, edges) = (session.areas.panel, self.edges.map_or(0, |(_, edges)| edges));
        let lines = cx.theme.lay_out(&report(session, edges, cx), area.width);
        self.scroll.draw(&lines, None, area, &cx.theme, buf);
    }
}

fn tell(report: &mut Report, story: Option<&str>) {
    let story: String = story.unwrap_or_default().chars().take(LONGEST_STORY).collect();
    for paragraph in story.trim().lines() {
        report.say(paragraph);
    }
}

fn report(session: &Session, edges: usize, cx: &Context) -> Report {
    let (model, mut report) = (session.model(), Report::default());
    let mut story = Report::default();
    story.heading(model.name.as_deref().unwrap_or(session.document.name()));
    tell(&mut story, model.description.as_deref());
    if model.description.is_none() && model.nodes.iter().any(|node| node.diagnosis.is_watched()) {
        story.say(cx.with_keys(
            "Enter what you know, and the watched nodes are ranked by chance. {graph.view} turns the view.",
        ));
    } else if cx.details || model.description.is_none() {
        story.aside(format!("{}, {}", counted(model.nodes.len(), "node"), counted(edges, "edge")));
    }
    if let Some(node) = session.selected() {
        describe_node(&mut report, session, node, cx);
        list_findings(report.gap(), session, cx);
    }
    // A short story sets the scene, but a long one must not push the selected node out of sight.
    let is_short = cx.theme.lay_out(&story, session.areas.panel.width).len() * 5
        <= usize::from(session.areas.panel.height) * 3;
    let (mut first, second) = if is_short { (story, report) } else { (report, story) };
    first.gap().append(second);
    first
}

fn describe_node(report: &mut Report, session: &Session, node: NodeKey, cx: &Context) {
    let (nodes, posteriors) = (&session.model().nodes, &session.posteriors);
    let variable = &nodes[node];
    let shows_name = cx.details && variable.label() != variable.name;
    let name = if shows_name { format!(" ({})", variable.name) } else { String::new() };
    report.say(Rich::new(variable.label(), Role::Accent).and(name, Role::Muted));
    tell(report, variable.description.as_deref());
    let (now, before) = (posteriors.now(variable), posteriors.before(variable));
    let (bar_role, number_role) =
        if posteriors.stale { (Role::Muted, Role::Muted) } else { (Role::Blue, Role::Plain) };
    let width = usize::from(session.areas.panel.width);
    let known = session.findings().get(node).and_then(|finding| {
        finding.forced.map(|state| (state, "forced")).or(finding.observed.map(|state| (state, "observed")))
    });
    let mut table = Table::plain([Align::Left, Align::Left, Align::Right, Align::Left]);
    for (state, name) in variable.states().iter().enumerate().take(MOST_STATES) {
        let mut row = vec![Rich::from(name.as_str())];
        if let Some((known, how)) = known {
            row.extend((state == known).then(|| Rich::new(how, Role::Evidence)));
        } else if let Some(p) = now.map(|belief| belief[state]) {
            let (shown, was) = (cx.theme.percent(p), before.map(|belief| cx.theme.percent(belief[state])));
            let was = was.filter(|was| *was != shown && width >= 40).map(|was| format!("was {was}"));
            row.extend([Rich::new(cells::bar(p, width / 5), bar_role), Rich::new(shown, number_role)]);
            row.extend(was.map(|was| Rich::new(was, Role::Muted)));
        }
        table.row(row);
    }
    report.table(table);
    if variable.states().len() > MOST_STATES {
        report.aside(format!("and {}", counted(variable.states().len() - MOST_STATES, "more state")));
    }
    if let Some(belief) = now.filter(|_| known.is_none() && variable.diagnosis.watched.len() > 1) {
        let watched = &variable.diagnosis.watched;
        let states = watched.iter().take(MOST_STATES).map(|&state| &variable.states()[state]).join(" + ");
        report.aside(format!("The watch list has {states}: {}.", cx.theme.percent(chance(belief, watched))));
    }
    if !cx.details {
        return;
    }
    let list = |keys: &[NodeKey]| names::listed(keys.iter().map(|&node| nodes[node].label()));
    let children = match session.document.network().ok().zip(session.id(node)) {
        Some((network, id)) => {
            names::listed(network.children(id).iter().map(|&child| network.node(child).label()))
        }
        None => list(&session.model().children_of(node)),
    };
    for (relation, listed) in [
        (
            "Parents: ",
            names::listed(variable.parents.iter().map(|&parent| session.model().nodes[parent].label())),
        ),
        ("Children: ", children),
    ] {
        if !listed.is_empty() {
            report.say(Rich::new(relation, Role::Muted).and(listed, Role::Plain));
        }
    }
}

fn list_findings(report: &mut Report, session: &Session, cx: &Context) {
    let (model, findings) = (session.model(), session.findings());
    let current = model.scenarios.iter().find(|scenario| scenario.findings == *findings);
    let scenario = current.map(|scenario| format!(": {}", scenario.name)).unwrap_or_default();
    report.say(Rich::new("Evidence", Role::Strong).and(scenario, Role::Plain));
    if findings.is_empty() {
        report.aside(format!("None yet. {} observes the selected node.", cx.key("evidence.cycle")));
    }
    for (node, finding) in model.in_file_order(findings).take(MOST_FINDINGS) {
        report.say(Rich::new(finding_in_words(finding, node, cx.details), Role::Evidence));
    }
    if findings.len() > MOST_FINDINGS {
        report.aside(format!("and {}", counted(findings.len() - MOST_FINDINGS, "more finding")));
    }
    if let Some(error) = &session.posteriors.error {
        let scope = if session.posteriors.current.is_some() { "For all nodes at once" } else { "No beliefs" };
        report.say(Rich::new(format!("{scope}: {error}"), Role::Error));
    }
    if model.scenarios.len() > usize::from(current.is_some()) {
        report.say(cx.with_keys("{scenario.switch} tries other evidence."));
    }
}

/// With the `details`, as it is typed on the command line.
fn finding_in_words(finding: &Finding, node: &Node, details: bool) -> String {
    if details {
        return finding.describe(node);
    }
    let (label, states) = (node.label(), node.states());
    let forced = finding.forced.map(|state| format!("{label} forced to {}", states[state]));
    let observed = finding.observed.map(|state| format!("{label} = {}", states[state]));
    let ruled_out = finding.ruled_out.iter().map(|&state| format!("{label} is not {}", states[state]));
    let soft = finding.soft.as_ref().map(|_| format!("Soft evidence on {label}"));
    names::listed(forced.into_iter().chain(observed).chain(ruled_out).chain(soft))
}
