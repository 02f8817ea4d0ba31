//! The view of just the nodes that bear on the query.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::view::{Border, room};
use crate::model::independence::{Relevance, relevance};
use crate::model::{NodeAt, NodeKey};
use crate::text::number::grouped;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;
use crate::tui::panes::network::situation::Situation;

#[derive(Default)]
pub struct RelevantView {
    pub canvas: Canvas,
    /// The query or, while there is none, the node that was selected when the view opened.
    subject: Option<NodeKey>,
    /// What the nodes were sorted for, and the selected node and the step then. `None` while the network is unsound.
    basis: Option<(Situation, NodeAt, Option<NodeKey>, usize)>,
    /// The numbers of nodes that are left out as barren, and as independent.
    left_out: [usize; 2],
    /// Whether the selected node shows only because it is selected.
    has_guest: bool,
}

impl RelevantView {
    /// Has the view take the selected node for its subject, unless there is a query.
    pub fn forget(&mut self) {
        self.subject = None;
    }

    /// Finds the nodes to draw, and says how many they are.
    pub fn choose_nodes(&mut self, session: &Session) -> usize {
        let nodes = &session.model().nodes;
        let kept = self.subject.filter(|&node| nodes.contains(node));
        self.subject = session.document.query().or(kept).or(session.likely_query()).or(session.selected());
        let basis = session.structure().zip(
            self.subject.map(|node| session.document.scenario().query.unwrap_or(session.document.at(node))),
        );
        let basis = basis
            .map(|(situation, subject)| (situation, subject, session.selected(), session.document.step()));
        if basis != self.basis || basis.is_none() {
            (self.left_out, self.has_guest) = ([0, 0], false);
            self.canvas.only = basis.as_ref().and_then(|(situation, subject, selected, _)| {
                let Situation { network, findings, .. } = situation;
                let relevance = relevance(network, findings, network.id_at(*subject)?);
                let mut shown = Vec::new();
                for (position, &node) in nodes.keys().iter().enumerate() {
                    match relevance[session.id(node)?] {
                        Relevance::Requisite => shown.push(position),
                        // A finding can be entered only on a node that shows.
                        _ if Some(node) == *selected => {
                            shown.push(position);
                            self.has_guest = true;
                        }
                        Relevance::Barren => self.left_out[0] += 1,
                        Relevance::Independent => self.left_out[1] += 1,
                    }
                }
                Some(shown.into())
            });
            self.basis = basis;
        }
        self.canvas.only.as_ref().map_or(nodes.len(), |only| only.len())
    }

    pub fn sync(&mut self, sought: Option<NodeKey>, session: &Session, cx: &mut Context) {
        self.choose_nodes(session);
        self.canvas.headroom = self.note(session).len() as u16;
        self.canvas.sync(sought, session, cx);
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) -> Border {
        let (room, nodes) = (room(session), &session.model().nodes);
        let area = Rect { x: room.x + 1, width: room.width - 1, height: self.canvas.headroom, ..room };
        cx.theme.write_lines(self.note(session), area.intersection(room), buf);
        let border = self.canvas.render(session, cx, buf);
        let subject = self.subject.and_then(|node| nodes.get(node)).map_or("", |node| node.label());
        Border { title: "Relevant", remark: format!("what bears on {subject}"), ..border }
    }

    /// The lines that say what is left out, and why.
    fn note(&self, session: &Session) -> Vec<Rich> {
        let [barren, independent] = self.left_out.map(|count| grouped(count as u64));
        let left_out = match self.left_out {
            _ if session.document.obstacle().is_some() => "In so long a series, every node shows.".into(),
            _ if self.basis.is_none() => "Every node shows until the network is mended.".into(),
            [0, 0] => "No node is left out.".into(),
            [_, 0] => format!("Left out: {barren} leading to no finding."),
            [0, _] => format!("Left out: {independent} independent of the query."),
            _ => format!("Left out: {barren} leading to no finding, {independent} independent of the query."),
        };
        let note = left_out + if self.has_guest { " The selected node has no bearing." } else { "" };
        Rich::new(note, Role::Muted).wrapped(usize::from(room(session).width).saturating_sub(1))
    }
}
