//! What the views share: their room, their border, and each node as it is to be drawn.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::widgets::{Clear, Widget};

use crate::diagram::{Direction, Size};
use crate::draw::Theme;
use crate::draw::graph;
use crate::model::{Model, NodeKey};
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::panes::network::node_view::node_view;
use crate::tui::panes::network::session::{Focus, Session, Tab};
use crate::tui::widgets::hint;

const TALLEST_LEGEND: usize = 3;
/// Signs that only a newcomer asks about. They get what room the others leave in the border.
const BASICS: [(char, &str); 2] = [('▼', "influences"), ('╔', "selected")];
/// Between the entries of a legend.
const GAP: &str = "  ";

/// Inside the graph's border.
pub fn room(session: &Session) -> Rect {
    session.areas.graph.inner(Margin::new(1, 1))
}

pub fn extent(area: Rect) -> Size {
    Size { width: area.width.into(), height: area.height.into() }
}

/// Whether an intervention has cut the edges into `node`. A decision still knows its parents, however it was fixed.
pub fn is_cut_off(node: NodeKey, session: &Session) -> bool {
    session.findings().is_forced(node) && !session.model().nodes[node].is_decision()
}

/// The cells that the longest label and the longest state of `nodes` take, judging by the first of many.
pub fn longest_names(nodes: impl Iterator<Item = NodeKey>, model: &Model) -> (usize, usize) {
    const SAMPLE: usize = 2_000;
    let variables = nodes.take(SAMPLE).map(|node| &model.nodes[node]).collect::<Vec<_>>();
    let labels = variables.iter().map(|variable| {
        cells::width(variable.label())
            + if variable.cpd().is_none() || variable.has_earlier_parent() { 2 } else { 0 }
    });
    let states = variables.iter().flat_map(|variable| variable.state_labels()).take(SAMPLE).map(cells::width);
    (labels.max().unwrap_or(0), states.max().unwrap_or(0))
}

/// The graph's border: its title, its legend, and arrows on the sides where more lies beyond it.
#[derive(Default)]
pub struct Border {
    pub title: &'static str,
    pub remark: String,
    /// Follows the legend, if there is room.
    pub foot: Option<Rich>,
    pub more: Vec<Direction>,
    /// The nodes whose kinds the legend explains.
    pub in_sight: Vec<NodeKey>,
}

impl Border {
    pub fn render(self, session: &Session, theme: &Theme, buf: &mut Buffer) {
        let area = session.areas.graph;
        let view_area = view_area(session, theme);
        let shows = |sign: char, role: Role| {
            let (spelled, colour) = (theme.line(sign.to_string()).to_string(), theme.style(role).fg);
            let mut cells = view_area.positions().map(|at| &buf[at]);
            cells.any(|cell| {
                (cell.symbol().starts_with(sign) || cell.symbol() == spelled)
                    && cell.fg == colour.unwrap_or_default()
            })
        };
        let findings = session.findings().iter().map(|(_, finding)| finding);
        let (query, moved) = (session.document.query().is_some(), session.posteriors.previous.is_some());
        let signs = graph::legend(findings, query, moved, shows);
        let views = self.in_sight.iter().map(|&node| node_view(session, node));
        let kinds = graph::kinds_legend(views, |sign| {
            let spelled = theme.line(sign.to_string()).to_string();
            let text = |row: Rect| row.positions().map(|at| buf[at].symbol()).collect::<String>();
            view_area.rows().map(text).any(|row| row.contains(sign) || row.contains(&spelled))
        });
        let arrows: String = self.more.iter().map(|&direction| arrow(direction)).collect();
        let more = (!arrows.is_empty()).then(|| Rich::new(arrows, Role::Accent).and(" more", Role::Muted));
        let entries =
            session.marks.legend.iter().cloned().chain(signs).chain(kinds).chain(self.foot).chain(more);
        let mut entries: Vec<Rich> = entries.collect();
        for (sign, meaning) in BASICS.into_iter().filter(|_| self.more.is_empty()) {
            // A learned arrow says nothing of influence.
            let meaning = if sign == '▼' && session.is_learned { "one way" } else { meaning };
            entries.push(Rich::new(format!("{sign} {meaning}"), Role::Muted));
            let shown = view_area.positions().any(|at| buf[at].symbol().starts_with(sign));
            if !shown || packed(entries.clone(), session, theme).len() > 1 {
                entries.pop();
            }
        }
        let mut lines = packed(entries, session, theme);

        // Lines that have no rows kept for them take those that the view has left blank, and then the top border.
        let is_blank = |row: &Rect| row.positions().all(|at| buf[at].symbol() == " ");
        let blank = view_area.rows().rev().take_while(is_blank).count();
        let rows = usize::from(room(session).height - view_area.height) + blank + 1;
        let overflow = lines.get(rows).cloned();
        lines.truncate(rows);

        let stale = session.posteriors.stale && session.posteriors.current.is_some();
        let name =
            Rich::new(self.title, Role::Strong).and(if stale { " … out of date" } else { "" }, Role::Warning);
        let step = session.document.repeats().then(|| format!(" at step {}", session.document.step()));
        let step = step.unwrap_or_default();
        let name = name.and(&step, Role::Plain);
        // Nothing displaces the remark that keeps the graph's numbers apart from the working's.
        let titles = match self.remark.as_str() {
            "" if is_ahead_of_working(&self.in_sight, session) => {
                let brief = Rich::new("Final answers", Role::Warning).and(&step, Role::Plain);
                vec![name.and(" · ", Role::Muted).and("final answers", Role::Warning), brief]
            }
            "" => vec![name],
            remark => vec![name.clone().and(format!(" · {remark}"), Role::Muted), name],
        };
        let beside = |title: &Rich| Some(title.clone().and(GAP, Role::Plain).then(overflow.as_ref()?));
        let with_overflow =
            titles.iter().filter_map(beside).find(|title| title.width() <= foot_width(session));
        let title = with_overflow.unwrap_or_else(|| titles[0].truncated(foot_width(session)));
        theme.frame(title, session.focus == Focus::Graph, area, buf);

        let last = lines.pop().unwrap_or_default();
        let height = lines.len() as u16;
        let over = Rect { y: room(session).bottom() - height, height, ..view_area };
        Clear.render(over, buf);
        theme.write_lines(lines, Rect { x: over.x + 1, width: over.width - 1, ..over }, buf);
        if !last.is_empty() {
            let mut padded = Rich::from(" ");
            padded.append(&last.spelled(theme.ascii).truncated(foot_width(session)));
            let foot = Rect::new(area.x + 1, area.bottom() - 1, padded.width() as u16 + 1, 1);
            Clear.render(foot, buf);
            theme.write(padded, foot, buf);
        }

        for direction in self.more {
            let (x, y) = match direction {
                Direction::Up => (area.right() - 2, area.y),
                Direction::Down => (area.right() - 2, area.bottom() - 1),
                Direction::Left => (area.x, area.y + area.height / 2),
                Direction::Right => (area.right() - 1, area.y + area.height / 2),
            };
            theme.write(Rich::new(arrow(direction), Role::Accent), Rect::new(x, y, 1, 1), buf);
        }
    }
}

/// Whether the graph has its usual beliefs while a working is midway, where they could pass for those of the step.
fn is_ahead_of_working(in_sight: &[NodeKey], session: &Session) -> bool {
    let marks = &session.marks.nodes;
    let has_beliefs = |&node: &NodeKey| {
        session.findings().get(node).is_none() && marks.get(&node).is_none_or(|mark| mark.word.is_none())
    };
    session.tab == Tab::Steps
        && session.posteriors.current.is_some()
        && marks.values().any(|mark| mark.role == Role::Lit)
        && in_sight.iter().any(has_beliefs)
}

fn arrow(direction: Direction) -> &'static str {
    match direction {
        Direction::Up => "▲",
        Direction::Down => "▼",
        Direction::Left => "◀",
        Direction::Right => "▶",
    }
}

pub fn foot_width(session: &Session) -> usize {
    usize::from(session.areas.graph.width).saturating_sub(5)
}

/// Lines for the foot, with no entry split between two. The last goes in the border, and any others above it.
fn packed(entries: impl IntoIterator<Item = Rich>, session: &Session, theme: &Theme) -> Vec<Rich> {
    let mut lines: Vec<Rich> = Vec::new();
    for entry in entries.into_iter().map(|entry| entry.spelled(theme.ascii)) {
        match lines.last_mut() {
            Some(line) if line.width() + GAP.len() + entry.width() <= foot_width(session) => {
                line.append(&Rich::from(GAP).then(&entry));
            }
            _ => lines.extend(entry.wrapped(foot_width(session))),
        }
    }
    lines
}

/// The room that a long legend leaves. Only the side panel's marks take any, since evidence must move no node.
pub fn view_area(session: &Session, theme: &Theme) -> Rect {
    let room = room(session);
    let lines = packed(session.marks.legend.clone(), session, theme).len().clamp(1, TALLEST_LEGEND);
    Rect { height: room.height - (lines - 1) as u16, ..room }
}

/// Writes a few lines in the middle of the room.
pub fn announce(lines: &[Rich], session: &Session, theme: &Theme, buf: &mut Buffer) {
    let room = room(session);
    let width = usize::from(room.width).saturating_sub(2);
    let lines: Vec<Rich> = lines.iter().flat_map(|line| line.spelled(theme.ascii).wrapped(width)).collect();
    let widest = lines.iter().map(Rich::width).max().unwrap_or(0);
    let area = room.centered(Constraint::Length(widest as u16), Constraint::Length(lines.len() as u16));
    theme.write_lines(lines, area, buf);
}

/// What an empty network shows.
pub fn invite(session: &Session, cx: &Context, buf: &mut Buffer) -> Border {
    let lines = [
        Rich::new("No nodes yet.", Role::Strong),
        Rich::default(),
        hint(&cx.key("edit.add"), "add a node"),
        hint(&cx.key("source.edit"), "write the YAML"),
        hint(&cx.key("file.open"), "open a file or example"),
    ];
    announce(&lines, session, &cx.theme, buf);
    Border { title: "Graph", ..Border::default() }
}
