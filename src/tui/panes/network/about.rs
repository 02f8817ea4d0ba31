//! The About tab: the network's story, what is known, and the selected node in full.

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::node_view::{marked_range, node_view};
use super::partners::pairable;
use super::session::Session;
use crate::analysis::beliefs::chance;
use crate::analysis::numbers::with_deviation;
use crate::analysis::wording::{chance_is, in_a_sentence};
use crate::document::Revision;
use crate::draw::graph::{Belief, Histogram, NodeView, density_chart, plot_lines, with_unit};
use crate::model::{Finding, Kind, Node, Parent, Variable};
use crate::report::{Align, Report, Table};
use crate::text::number::{amount, counted, exact};
use crate::text::{Rich, Role, names};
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
        let lay_out = |report: &Report| cx.theme.lay_out(report, area.width);
        let (mut lines, mut chart) = (Vec::new(), None);
        if let Some(view) = session.selected().map(|node| node_view(session, node)) {
            let rows = (area.height / 3).clamp(8, 14);
            lines = lay_out(&introduce(&view, cx));
            let range = session.range_on(view.node.key);
            chart = density_chart(&view, range, area.width).map(|chart| (chart, lines.len(), rows));
            if chart.is_some() {
                lines.extend(vec![Rich::default(); rows.into()]);
            } else if Histogram::new(view.node, 1).is_some() {
                lines.extend(plot_lines(&view, area.width.into(), usize::from(rows / 2), true, &cx.theme));
            }
            let mut rest = describe(&view, session, cx);
            list_findings(rest.gap(), session, cx);
            lines.extend(lay_out(&rest));
        }
        // A short story sets the scene, but a long one must not push the selected node out of sight.
        let mut story = lay_out(&story_with_size(session, edges, cx));
        let room = usize::from(area.height);
        let figure_end = chart.as_ref().map_or(0, |(_, top, rows)| top + usize::from(*rows) + 3);
        let comes_first = story.len() * 5 <= room * 3 && story.len() + figure_end < room;
        let offset = if comes_first { story.len() + 1 } else { 0 };
        if comes_first {
            std::mem::swap(&mut lines, &mut story);
        }
        lines.extend((!story.is_empty() && !lines.is_empty()).then(Rich::default).into_iter().chain(story));
        self.scroll.draw(&lines, None, area, &cx.theme, buf);
        if let Some((chart, top, rows)) = chart {
            let mut picture = Buffer::empty(Rect::new(area.x, 0, area.width, rows));
            chart.render(picture.area, &cx.theme, &mut picture);
            for at in picture.area.positions() {
                let row = (offset + top + usize::from(at.y)).checked_sub(self.scroll.first());
                if let Some(row) = row.filter(|&row| row < room) {
                    buf[(at.x, area.y + row as u16)] = picture[at].clone();
                }
            }
        }
    }
}

fn tell(report: &mut Report, story: Option<&str>) {
    let story: String = story.unwrap_or_default().chars().take(LONGEST_STORY).collect();
    for paragraph in story.trim().lines() {
        report.say(paragraph);
    }
}

pub fn story(session: &Session) -> Report {
    let (model, mut story) = (session.model(), Report::default());
    story.heading(model.name.as_deref().unwrap_or(session.document.name()));
    tell(&mut story, model.description.as_deref());
    story
}

fn story_with_size(session: &Session, edges: usize, cx: &Context) -> Report {
    let (model, mut story) = (session.model(), story(session));
    if model.description.is_none() && model.nodes.iter().any(|node| node.diagnosis.is_watched()) {
        story.say(cx.with_keys(
            "Enter what you know, and the watched nodes are ranked by chance. {graph.view} turns the view.",
        ));
    } else if cx.details || model.description.is_none() {
        story.aside(format!("{}, {}", counted(model.nodes.len(), "node"), counted(edges, "edge")));
    }
    story
}

/// What stands over the node's picture.
fn introduce(view: &NodeView, cx: &Context) -> Report {
    let (node, mut report) = (view.node, Report::default());
    let name = (cx.details && node.label() != node.name).then_some(node.name.as_str());
    let remarks = name.into_iter().chain(node.scale.unit.as_deref()).join(", ");
    let remarks = if remarks.is_empty() { remarks } else { format!(" ({remarks})") };
    let kind = match node.kind {
        Kind::Chance(_) => "",
        _ if node.label().ends_with('?') => "",
        Kind::Decision => ", a decision",
        Kind::Utility(_) => ", a utility",
    };
    report.say(Rich::new(node.label(), Role::Accent).and(remarks + kind, Role::Muted));
    tell(&mut report, node.description.as_deref());
    report
}

fn describe(view: &NodeView, session: &Session, cx: &Context) -> Report {
    let (node, mut report) = (view.node, Report::default());
    let width = usize::from(session.areas.panel.width);
    if Histogram::new(node, width).is_some_and(|histogram| !histogram.is_to_scale) {
        report.aside("The axis is not to scale.");
    }
    if !node.states().is_empty() {
        list_states(&mut report, view, width, cx);
    }
    tell_numbers(&mut report, view, session, cx);
    if node.is_decision() && view.fixed().is_none() && !view.belief.is_chance() {
        let has_others =
            session.model().nodes.iter().any(|other| other.is_decision() && other.key != node.key);
        let others = if has_others { ", with any earlier choice as planned" } else { "" };
        report.aside(format!("Each number is the utility to expect if you commit to that option{others}."));
        if let Some(chances) = view.belief.chances.filter(|_| view.belief.best().is_none()) {
            let taken = (0..chances.len()).filter(|&option| view.belief.takes(option));
            let shares = taken
                .map(|option| format!("{} {}", node.state_label(option), cx.theme.percent(chances[option])));
            report.say(format!(
                "The best choice depends on what is known by then. The plan takes {} of the time.",
                names::listed(shares)
            ));
        }
    }
    list_relatives(&mut report, view, session, cx);
    report
}

fn list_states(report: &mut Report, view: &NodeView, width: usize, cx: &Context) {
    let (node, mut table) = (view.node, Table::plain([Align::Left, Align::Left, Align::Right, Align::Left]));
    for (state, name) in node.state_labels().enumerate().take(MOST_STATES) {
        let show = |belief: Belief| {
            let x = belief.number(state)?;
            Some(if belief.is_chance() { cx.theme.percent(x) } else { amount(x, cx.theme.digits) })
        };
        let mut row = vec![Rich::from(name)];
        if let Some((.., how)) = view.fixing() {
            row.extend((view.fixed() == Some(state)).then(|| Rich::new(how, Role::Evidence)));
        } else if let Some(shown) = show(view.belief) {
            let was = show(view.before).filter(|was| *was != shown && width >= 40);
            let was = was.map(|was| Rich::new(format!("was {was}"), Role::Muted));
            row.extend([view.bar(state, width / 5), Rich::new(shown, view.belief_ink(Role::Plain))]);
            row.extend(view.state_sign(state).filter(|_| node.is_decision()).or(was));
        }
        table.row(row);
    }
    report.table(table).and_more(node.states().len(), MOST_STATES, "state");
    let watched = &node.diagnosis.watched;
    if let Some(chances) = view.belief.chances.filter(|_| view.fixed().is_none() && watched.len() > 1) {
        let states = watched.iter().take(MOST_STATES).map(|&state| node.state_label(state)).join(" + ");
        report.aside(format!("The watch list has {states}: {}.", cx.theme.percent(chance(chances, watched))));
    }
}

/// A reading, a mean and a deviation, the chance of a range, or what a utility is expected to be.
fn tell_numbers(report: &mut Report, view: &NodeView, session: &Session, cx: &Context) {
    let (node, ink) = (view.node, view.belief_ink(Role::Strong));
    if let Some((value, (_, role, how))) = view.value().zip(view.fixing()) {
        report.say(Rich::new(format!("{} {how}", with_unit(exact(value), node)), role));
    } else if let Some(moments) =
        view.belief.moments(node).filter(|_| view.fixed().is_none() && !node.is_decision())
    {
        let shown = with_deviation(moments, cx.theme.digits);
        let (mean, deviation) = shown.split_once(" ± ").unwrap_or((&shown, "0"));
        report.say(Rich::from("Mean ").and(mean, ink).and(", deviation ", Role::Plain).and(deviation, ink));
    } else if let Some(worth) = view.belief.number(0).filter(|_| node.is_utility()) {
        let worth = with_unit(amount(worth, cx.theme.digits), node);
        report.say(Rich::from("Expected value: ").and(worth, ink));
        report.aside("Utilities add up, and the best plan makes their sum highest.");
    }
    if let Some((range, chance)) = marked_range(view, session) {
        report.say(chance_is(range.event(node.label()), chance).and(".", Role::Plain));
    } else if view.belief.density.is_some() && view.value().is_none() {
        report.say(cx.with_keys("The menu ({evidence.pick}) can mark a range."));
    }
    if pairable(session).is_some() {
        report.say(cx.with_keys("{app.gaussian} plots it against a second node."));
    }
}

/// Plain parents and children are for the details, since the arrows show them.
fn list_relatives(report: &mut Report, view: &NodeView, session: &Session, cx: &Context) {
    let (node, model) = (view.node, session.model());
    let mut list = |relation: &str, labels: Vec<&str>| {
        if !labels.is_empty() {
            report.say(Rich::new(relation, Role::Muted).and(names::listed(labels), Role::Plain));
        }
    };
    let parents = node.present_parents().map(|parent| model.nodes[parent].label());
    if node.is_decision() || cx.details {
        list(if node.is_decision() { "Known by then: " } else { "Parents: " }, parents.collect());
    }
    list("From the step before: ", view.earlier_parents.clone());
    if cx.details {
        let children = |earlier| {
            let parent = Parent { node: node.key, earlier };
            model.nodes.iter().filter(|child| child.parents.contains(&parent)).map(Node::label).collect()
        };
        list("Children: ", children(false));
        list("Children at the next step: ", children(true));
    }
    if node.is_static {
        report.aside("It is the same at every step.");
    }
}

fn list_findings(report: &mut Report, session: &Session, cx: &Context) {
    let (model, findings) = (session.model(), session.all_findings());
    let current = model.scenarios.iter().find(|scenario| scenario.findings == *findings);
    let scenario = current.map(|scenario| format!(": {}", scenario.name)).unwrap_or_default();
    report.say(Rich::new("Evidence", Role::Strong).and(scenario, Role::Plain));
    if findings.is_empty() {
        let does = match session.selected().map(|node| &model.nodes[node].kind) {
            Some(Kind::Decision) => "chooses an option",
            Some(Kind::Utility(_)) => "observes a chance node",
            _ => "observes the selected node",
        };
        report.aside(format!("None yet. {} {does}.", cx.key("evidence.cycle")));
    }
    let suffix = model.step_suffix();
    for (at, node, finding) in model.in_order(findings).take(MOST_FINDINGS) {
        report.say(Rich::new(finding_in_words(finding, node, &suffix(at), cx.details), Role::Evidence));
    }
    report.and_more(findings.len(), MOST_FINDINGS, "finding");
    if let Some(error) = &session.posteriors.error {
        let scope = if session.posteriors.current.is_some() { "For all nodes at once" } else { "No beliefs" };
        report.say(Rich::new(format!("{scope}: {error}"), Role::Error));
    }
    if model.scenarios.len() > usize::from(current.is_some()) {
        report.say(cx.with_keys("{scenario.switch} tries other evidence."));
    }
}

/// With the `details`, as it is typed on the command line. `suffix` follows the name.
pub fn finding_in_words(finding: &Finding, node: &Node, suffix: &str, details: bool) -> String {
    if details {
        return finding.describe(&Variable::new(&(node.name.clone() + suffix), node.states()));
    }
    let (label, states) =
        (in_a_sentence(node.label()).to_owned() + suffix, node.state_labels().collect_vec());
    if let Some(value) = finding.value() {
        let how = if finding.is_forced() { "forced to" } else { "=" };
        return format!("{label} {how} {}", with_unit(exact(value), node));
    } else if let Some(option) = finding.state().filter(|_| node.is_decision()) {
        return format!("{label}: chose {}", states[option]);
    }
    let forced = finding.forced.map(|state| format!("{label} forced to {}", states[state]));
    let observed = finding.observed.map(|state| format!("{label} = {}", states[state]));
    let ruled_out = finding.ruled_out.iter().map(|&state| format!("{label} is not {}", states[state]));
    let soft = finding.soft.as_ref().map(|_| format!("Soft evidence on {label}"));
    names::listed(forced.into_iter().chain(observed).chain(ruled_out).chain(soft))
}
