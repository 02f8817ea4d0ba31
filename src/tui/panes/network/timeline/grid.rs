//! The timeline's cells: a finding or a belief for each node at each step, and the selected node's likeliest path.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::curves::Curves;
use crate::analysis::beliefs::likeliest_state;
use crate::draw::graph::{finding_sign, short_amount};
use crate::model::{Node, NodeAt, NodeKey};
use crate::text::{Rich, Role, cells, names};
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;
use crate::tui::widgets::mark_more;

const PATH: &str = "likeliest ";
/// Enough for a sign and `false`, or for a step's number, and a space.
const LEAST_CELL: u16 = 7;

pub struct Grid<'a> {
    session: &'a Session,
    cx: &'a Context,
    area: Rect,
    /// The positions of the nodes that show.
    rows: Range<usize>,
    pub steps: Range<usize>,
    /// The width of the labels, with a space.
    pub gutter: u16,
    cell: u16,
}

impl<'a> Grid<'a> {
    /// With the line of steps, and that of the path if the model can have one.
    pub fn height(session: &Session, rows: usize) -> u16 {
        rows as u16 + 1 + u16::from(has_path(session))
    }

    pub fn new(session: &'a Session, cx: &'a Context, area: Rect, rows: Range<usize>) -> Self {
        let labels = rows.clone().map(|at| cx.theme.width(label(session.model().nodes.at(at), session)));
        let longest = labels.max().unwrap_or(0).max(5) + if has_path(session) { PATH.len() } else { 0 };
        let gutter = (longest + 1).min(usize::from(area.width / 3)) as u16;
        let room = area.width - gutter;
        let cell = (room / (room / LEAST_CELL).max(1)).max(1);
        Self { session, cx, area, rows, steps: 0..0, gutter, cell }
    }

    /// How many steps fit.
    pub fn capacity(&self) -> usize {
        usize::from((self.area.width - self.gutter) / self.cell)
    }

    /// The node of the row at `at`, and the step of its column.
    pub fn hit(&self, at: Position) -> (Option<NodeKey>, Option<usize>) {
        if !self.area.contains(at) {
            return (None, None);
        }
        let row = (at.y - self.area.y).checked_sub(1).and_then(|row| self.rows.clone().nth(row.into()));
        let column = (at.x - self.area.x).checked_sub(self.gutter).map(|x| x / self.cell);
        let step = column.and_then(|column| self.steps.clone().nth(column.into()));
        (row.map(|row| self.session.model().nodes.at(row).key), step)
    }

    pub fn render(&self, buf: &mut Buffer) {
        let (session, theme, cursor) = (self.session, &self.cx.theme, self.session.document.step());
        let impossible = session.trajectory.as_ref().and_then(|(trajectory, _)| trajectory.impossible_step());
        let mut lines = vec![self.line(Rich::new("step", Role::Muted), |step| match step {
            _ if Some(step) == impossible => Rich::new(format!("!{step}"), Role::Error),
            _ if step == cursor => Rich::new(format!("▾{step}"), Role::Accent),
            _ => Rich::new(step.to_string(), Role::Muted),
        })];
        for node in self.rows.clone().map(|at| session.model().nodes.at(at)) {
            let (curves, is_selected) = (Curves::new(session, node), session.selected() == Some(node.key));
            let role = if is_selected { Role::Accent } else { Role::Plain };
            lines.push(self.line(Rich::new(label(node, session), role), |step| {
                let cell = self.cell(&curves, step);
                if is_selected && step == cursor { cell.in_role(Role::Selected) } else { cell }
            }));
        }
        if let Some(curves) = Curves::of_selected(session).filter(|curves| !curves.path().is_empty()) {
            let state = |step: usize| Some(curves.node.state_label(*curves.path().get(step)? as usize));
            let cell = |step| Rich::new(state(step).unwrap_or_default(), Role::Muted);
            lines.push(self.line(Rich::new(format!("{PATH}{}", curves.node.label()), Role::Muted), cell));
        }
        theme.write_lines(lines, self.area, buf);
        let body = Rect { y: self.area.y + 1, height: self.rows.len() as u16, ..self.area };
        mark_more(&self.rows, session.model().nodes.len(), body.intersection(self.area), theme, buf);
    }

    fn line(&self, label: Rich, cell: impl Fn(usize) -> Rich) -> Rich {
        let label = label.spelled(self.cx.theme.ascii).truncated(usize::from(self.gutter).saturating_sub(1));
        let gap = " ".repeat(usize::from(self.gutter) - label.width());
        self.steps.clone().fold(label.and(gap, Role::Plain), |line, step| line.then(&self.padded(cell(step))))
    }

    /// `text` in the middle of a cell.
    fn padded(&self, text: Rich) -> Rich {
        let (width, text) = (usize::from(self.cell), text.spelled(self.cx.theme.ascii));
        let text = text.truncated(width - 1);
        let spare = width - text.width();
        let right = (spare / 2).max(1);
        Rich::from(" ".repeat(spare - right)).then(&text).and(" ".repeat(right), Role::Plain)
    }

    fn cell(&self, curves: &Curves, step: usize) -> Rich {
        let (node, session) = (curves.node, self.session);
        let amount = |x| short_amount(x, self.cx.theme.digits, usize::from(self.cell).saturating_sub(2));
        if let Some(finding) = curves.finding(step) {
            let state = finding.state().map(|state| node.state_label(state).to_owned());
            let shown = state
                .or(finding.value().map(amount))
                .or_else(|| Some(self.cx.theme.percent(curves.hindsight(step)?[curves.state])));
            let (sign, role) = finding_sign(finding);
            return Rich::new(format!("{sign}{}", shown.unwrap_or_default()), role);
        }
        let shown = match curves.hindsight(step) {
            None => "·".into(),
            Some(moments) if node.is_gaussian() => amount(moments[0]),
            Some(chances) if chances.len() == 2 => self.cx.theme.percent(chances[curves.state]),
            Some(chances) => node.state_label(likeliest_state(chances)).to_owned(),
        };
        let at = NodeAt { node: node.key, step: if node.is_static { 0 } else { step } };
        match (curves.is_fresh, session.document.scenario().query == Some(at)) {
            (false, _) => Rich::new(shown, Role::Muted),
            (_, true) => Rich::new(format!("?{shown}"), Role::Query),
            _ if curves.is_forecast(step) => Rich::new(shown, Role::Magenta),
            _ => shown.into(),
        }
    }
}

fn has_path(session: &Session) -> bool {
    !session.model().nodes.iter().any(Node::is_gaussian)
}

/// A row of chances says which state they are of, unless that is the one that means yes.
fn label(node: &Node, session: &Session) -> String {
    let state = Curves::new(session, node).state;
    match node.states() {
        states @ [_, _] if names::affirmative(states) != Some(state) => {
            format!("{}={}", cells::truncate(node.label(), 12), node.state_label(state))
        }
        _ => node.label().into(),
    }
}
