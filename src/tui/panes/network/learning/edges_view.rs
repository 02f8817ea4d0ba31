//! The learned edges of the selected node: what each is worth, and how sure it is.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::outcome::{Outcome, Outcomes, Rule, rules_in_words};
use crate::analysis::marks::Marks;
use crate::analysis::structure::{NOT_CAUSES, points};
use crate::learn::{Direction, Edge};
use crate::model::NodeKey;
use crate::report::{Align, Report, Table};
use crate::text::number::counted;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::panes::network::session::{Focus, Session};
use crate::tui::widgets::{Scroll, mark_more};

/// Below this height, the edge is told of in as few lines as will do.
const ROOMY: u16 = 24;

#[derive(Default)]
pub struct EdgeList {
    /// A node, and the place of the cursor among its edges.
    cursor: Option<(NodeKey, usize)>,
    scroll: Scroll,
}

impl EdgeList {
    /// The edges of the selected node, and the place of the cursor.
    fn rows(&self, outcomes: &Outcomes, session: &Session) -> (Vec<usize>, usize) {
        let edges = session.selected().map(|node| outcomes.edges_of(node)).unwrap_or_default();
        let cursor = self.cursor.filter(|&(node, _)| Some(node) == session.selected());
        let cursor = cursor.map_or(0, |(_, at)| at).min(edges.len().saturating_sub(1));
        (edges, cursor)
    }

    pub fn move_by(&mut self, rows: isize, outcomes: &Outcomes, session: &Session) {
        let (_, cursor) = self.rows(outcomes, session);
        self.cursor = session.selected().map(|node| (node, cursor.saturating_add_signed(rows)));
    }

    pub fn mark(&self, outcomes: &Outcomes, session: &Session, marks: &mut Marks<NodeKey>) {
        let (edges, cursor) = self.rows(outcomes, session);
        if let Some((outcome, &at)) = outcomes.unedited().zip(edges.get(cursor)) {
            marks.edges.insert((outcome.key(outcome.edges[at].parent), outcome.key(outcome.edges[at].child)));
        }
    }

    pub fn render(
        &self,
        outcomes: &Outcomes,
        rules: &[Rule],
        session: &Session,
        cx: &Context,
        buf: &mut Buffer,
    ) {
        let (area, theme) = (session.areas.panel, &cx.theme);
        let Some((outcome, node)) = outcomes.current().zip(session.selected()) else { return };
        let rules = rules_in_words(rules, &outcome.recipe.data);
        if outcomes.unedited().is_none() {
            return theme.write_lines(theme.lay_out(&edited(rules, cx), area.width), area, buf);
        }
        let (edges, cursor) = self.rows(outcomes, session);
        let [mut head, mut detail, mut foot] = [(); 3].map(|()| Report::default());
        let is_roomy = area.height >= ROOMY;
        if is_roomy {
            head.gap();
        }
        let score = format!(
            "With {} it scores {} points: fit minus a size cost. Higher is better.",
            counted(outcome.edges.len(), "edge"),
            points(outcome.bic)
        );
        head.say(score).append(rules);
        match edges.get(cursor) {
            Some(&at) => detail.append(in_full(outcome, at, session, cx)),
            None => detail.say(
                Rich::new(session.model().nodes[node].label(), Role::Accent)
                    .and(" has no edge: none would raise the score.", Role::Plain),
            ),
        };
        let caution = if is_roomy { NOT_CAUSES } else { "Learned arrows are not causes." };
        foot.say(Rich::new(caution, Role::Warning));
        let [head, detail, mut foot] = [head, detail, foot].map(|report| theme.lay_out(&report, area.width));
        let advice = theme.lay_out(&advice(edges.len(), session, cx), area.width);
        if head.len() + edges.len() + detail.len() + foot.len() + advice.len() + 4 <= area.height.into() {
            foot.extend(advice);
        }
        let [head_height, detail_height, foot_height] =
            [&head, &detail, &foot].map(|lines| lines.len() as u16);
        let room = area.height.saturating_sub(head_height + detail_height + foot_height + 3).max(2);
        let list_height = if edges.is_empty() { 0 } else { (edges.len() + 1).min(room.into()) as u16 + 1 };
        let [head_area, list_area, detail_area, foot_area] = Layout::vertical([
            Constraint::Max(head_height + 1),
            Constraint::Length(list_height),
            Constraint::Max(detail_height + 1),
            Constraint::Min(foot_height),
        ])
        .areas(area);
        for (lines, area) in [(head, head_area), (detail, detail_area), (foot, foot_area)] {
            theme.write_lines(lines, area, buf);
        }

        let rows = Rect { y: list_area.y + 1, height: list_area.height.saturating_sub(2), ..list_area };
        let window = self.scroll.window(edges.len(), rows.height.into(), Some(cursor));
        let title = format!("  edges of {}", session.model().nodes[node].label());
        let mut table = Table::new([
            (title, Align::Left),
            ("points".into(), Align::Right),
            ("found".into(), Align::Right),
        ]);
        for row in window.clone() {
            let edge = &outcome.edges[edges[row]];
            let is_inward = outcome.key(edge.child) == node;
            let (arrow, other) = if is_inward { ("←", edge.parent) } else { ("→", edge.child) };
            let arrow = if edge.direction == Direction::Open { "↔" } else { arrow };
            let (marker, role) = if row == cursor { ("▶ ", Role::Selected) } else { ("  ", Role::Plain) };
            let other = session.model().nodes[outcome.key(other)].label();
            let found =
                strength(outcome, edges[row]).map_or("…".into(), |share| format!("{:.0}%", share * 100.0));
            let name = Rich::new(marker, Role::Accent).and(format!("{arrow} {other}"), role);
            table.row([name, points(edge.loss).into(), found.into()]);
        }
        theme.write_lines(table.lines(area.width.into(), theme.ascii), list_area, buf);
        mark_more(&window, edges.len(), rows, theme, buf);
    }
}

fn advice(edges: usize, session: &Session, cx: &Context) -> Report {
    let mut report = Report::default();
    report.gap();
    if edges > 1 && session.focus == Focus::Graph {
        report.say(cx.with_keys("{panel.focus} moves here, to choose an edge."));
    }
    report.say(cx.with_keys("{edit.connect} requires an edge, or forbids one."));
    report
}

fn strength(outcome: &Outcome, edge: usize) -> Option<f64> {
    outcome.bootstrap.last()?.as_ref()?.get(edge).copied()
}

fn in_full(outcome: &Outcome, at: usize, session: &Session, cx: &Context) -> Report {
    let Edge { parent, child, loss, direction, .. } = outcome.edges[at];
    let [from, to] =
        [parent, child].map(|node| cells::truncate(session.model().nodes[outcome.key(node)].label(), 30));
    let (link, way) = match direction {
        Direction::Open => ('↔', "The data cannot tell its direction."),
        Direction::Compelled => ('→', "The data fit best with this direction."),
        Direction::Given => ('→', "Its direction was given, not learned."),
    };
    let mut report = Report::default();
    let change = if loss < 0.0 { " the score would gain " } else { " the score would lose " };
    let edge = Rich::from("Without ").and(format!("{from} {link} {to}"), Role::Accent);
    report.say(edge.and(change, Role::Plain).and(points(loss.abs()), Role::Strong).and(".", Role::Plain));
    match strength(outcome, at) {
        Some(share) => {
            let found = format!("{:.0} of {}", share * outcome.resamples as f64, outcome.resamples);
            let doubt = if share < 0.5 { ", so it may be chance." } else { "." };
            let how = format!(" searches on cases redrawn at random find it{doubt}");
            report.say(Rich::new(found, Role::Strong).and(how, Role::Plain))
        }
        None if outcome.bootstrap.is_cancelled() => {
            report.say(cx.with_keys("{network.retry} resamples the cases, to see how sure it is."))
        }
        None => report.aside("Resampling, to see how sure it is…"),
    };
    report.say(way);
    report
}

/// What shows in place of figures that no longer hold.
fn edited(rules: Report, cx: &Context) -> Report {
    let mut report = Report::default();
    report
        .gap()
        .say("You have changed the network, so the score and the edges' figures no longer hold.")
        .gap();
    if rules.is_empty() {
        report.say(cx.with_keys("{learning.learn} learns again, and {edit.undo} undoes your change."));
    } else {
        let next = "{learning.learn} learns again under these rules, and {edit.undo} undoes your change.";
        report.append(rules).gap().say(cx.with_keys(next));
    }
    report
}
