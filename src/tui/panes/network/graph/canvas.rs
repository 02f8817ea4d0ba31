//! A diagram of the network, or of a part of it, seen through a camera.

use std::ops::Range;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::layout::{GraphLayout, Picture, Subgraph};
use super::view::{Border, announce, extent, is_cut_off, room, view_area};
use crate::diagram::{Area, DiagramError, Direction, Size};
use crate::draw::Theme;
use crate::draw::graph::{Drawing, Edges, NodeView, undirected_entry};
use crate::model::NodeKey;
use crate::text::number::{counted, grouped};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::network::node_view::node_view;
use crate::tui::panes::network::session::Session;

/// The cells kept in view around a node, across and down, so that its edges show too.
const CONTEXT: (i32, i32) = (4, 3);
/// Among more nodes than this, colour alone is too little to follow the selected node's edges by.
const LARGEST_UNTANGLED: usize = 10;

#[derive(Default)]
pub struct Canvas {
    pub layout: GraphLayout,
    pub camera: Camera,
    /// The sorted positions of the nodes to draw, unless it is all of them.
    pub only: Option<Arc<[usize]>>,
    /// The rows to leave free at the top.
    pub headroom: u16,
    /// What the camera was last set for.
    framed: Option<(Picture, Rect)>,
    /// A node to bring into view once there is a picture.
    sought: Option<NodeKey>,
}

impl Canvas {
    pub fn sync(&mut self, sought: Option<NodeKey>, session: &Session, cx: &mut Context) {
        let room = self.under_headroom(room(session));
        let nodes = Subgraph { model: session.document.snapshot(), only: self.only.clone() };
        self.layout.sync(nodes, extent(room), session, cx);
        self.sought = sought.or(self.sought);
        let view_area = self.under_headroom(view_area(session, &cx.theme));
        let Some((picture, selected)) = self.layout.of(session).zip(session.selected()) else {
            return;
        };
        let sought = self.sought.take();
        let number = |node| picture.nodes.number(node);
        let shown = sought.or(session.marks.follow).and_then(number).or(number(selected));
        let area = picture.diagram.area(shown.unwrap_or(0));
        let framed = self.framed.replace((picture.clone(), room));
        let alike = framed.filter(|(before, was)| {
            (before.zoom, *was) == (picture.zoom, room) && picture.nodes.continues(&before.nodes)
        });
        let edited = alike.as_ref().filter(|(before, _)| before.drawn_at != picture.drawn_at);
        let drift = edited.map_or((0, 0), |(before, _)| picture.drift_from(before));
        self.camera.resize(picture.diagram.size(), extent(view_area), drift);
        if alike.is_none() {
            self.camera.centre(area);
        } else if edited.is_some() || sought.is_some() {
            self.camera.reveal(area);
        }
    }

    fn under_headroom(&self, area: Rect) -> Rect {
        let rows = self.headroom.min(area.height / 2);
        Rect { y: area.y + rows, height: area.height - rows, ..area }
    }

    /// Lays the graph out afresh.
    pub fn tidy(&mut self) {
        self.layout.tidy();
        self.framed = None;
    }

    pub fn neighbour(&self, from: NodeKey, direction: Direction, session: &Session) -> Option<NodeKey> {
        let Picture { nodes, diagram, .. } = self.layout.of(session)?;
        Some(nodes.at(diagram.neighbour(nodes.number(from)?, direction)?).key)
    }

    pub fn hit(&self, at: Position, session: &Session, theme: &Theme) -> Option<(NodeKey, Option<usize>)> {
        let picture = self.layout.of(session)?;
        let (node, state) =
            self.drawing(picture, session, theme).hit(at, |node| view(picture, node, session))?;
        Some((picture.nodes.at(node).key, state))
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) -> Border {
        let Some((picture, selected)) = self.layout.of(session).zip(session.selected()) else {
            announce(&[self.why_missing(cx)], session, &cx.theme, buf);
            return Border { title: "Graph", ..Border::default() };
        };
        let (key, count) = (|node| picture.nodes.at(node).key, picture.nodes.count());
        let none_is_lit = session.marks.edges.is_empty() && session.marks.hidden.is_empty();
        let edges = Edges {
            lit: &|parent, child| session.marks.edges.contains(&(key(parent), key(child))),
            near: &|parent, child| none_is_lit && (key(parent) == selected || key(child) == selected),
            near_is_heavy: none_is_lit && session.marks.nodes.is_empty() && count > LARGEST_UNTANGLED,
            cut: &|_, child| is_cut_off(key(child), session),
            informs: &|_, child| picture.nodes.at(child).is_decision(),
            undirected: &|parent, child| session.marks.undirected.contains(&(key(parent), key(child))),
            hidden: &|parent, child| session.marks.hidden.contains(&(key(parent), key(child))),
        };
        let drawing = self.drawing(picture, session, &cx.theme);
        let shows_near = drawing.render(|node| view(picture, node, session), &edges, buf);
        let in_sight = picture.diagram.nodes_in(drawing.window()).map(key).collect();
        let mut border = Border { title: "Graph", more: self.camera.more(), in_sight, ..Border::default() };
        if border.in_sight.len() < count {
            border.remark =
                format!("{} of {}", grouped(border.in_sight.len() as u64), counted(count, "node"));
        }
        if edges.near_is_heavy && shows_near {
            let sign = Rich::new(if cx.theme.ascii { "=" } else { "━" }, Role::Accent);
            border.foot = Some(sign.and(" selected node's edges", Role::Muted));
        }
        if !session.marks.undirected.is_empty() {
            border.foot = Some(undirected_entry());
        }
        border
    }

    fn drawing<'a>(&self, picture: &'a Picture, session: &Session, theme: &'a Theme) -> Drawing<'a> {
        let (origin, area) = (self.camera.origin(), self.under_headroom(view_area(session, theme)));
        Drawing { diagram: &picture.diagram, zoom: picture.zoom, origin, area, theme }
    }

    /// Why there is no picture.
    fn why_missing(&self, cx: &Context) -> Rich {
        let other_views = format!("{} shows the other views.", cx.key("graph.view"));
        match self.layout.failure() {
            None => Rich::new("Laying out the graph…", Role::Muted),
            Some(DiagramError::Cancelled(_)) => {
                format!("{} lays out the graph. {other_views}", cx.key("network.retry")).into()
            }
            Some(error) => {
                Rich::new(format!("This graph is not drawn, since {error}. {other_views}"), Role::Warning)
            }
        }
    }
}

fn view<'a>(picture: &'a Picture, number: usize, session: &'a Session) -> NodeView<'a> {
    NodeView { short: Some(&picture.names[number]), ..node_view(session, picture.nodes.at(number).key) }
}

/// Which part of a diagram shows.
#[derive(Default)]
pub struct Camera {
    window: Area,
    whole: Size,
}

impl Camera {
    pub fn origin(&self) -> (i32, i32) {
        (self.window.x, self.window.y)
    }

    /// Takes a new size of diagram or of window, and keeps in place whatever has moved by `drift`.
    pub fn resize(&mut self, whole: Size, Size { width, height }: Size, drift: (i32, i32)) {
        (self.whole, self.window) = (whole, Area { width, height, ..self.window });
        self.pan(drift.0, drift.1);
    }

    /// A diagram that fits stays wholly in view, and one that does not fills the window.
    pub fn pan(&mut self, across: i32, down: i32) {
        let confined = |start: i32, spare: i32| start.clamp(spare.min(0), spare.max(0));
        self.window.x = confined(self.window.x + across, self.whole.width - self.window.width);
        self.window.y = confined(self.window.y + down, self.whole.height - self.window.height);
    }

    /// Puts `node` in the middle or, in each direction in which it fits, the whole diagram.
    pub fn centre(&mut self, node: Area) {
        let start = |node: Range<i32>, whole: i32, window: i32| {
            (if whole <= window { whole - window } else { node.start + node.end - window }) / 2
        };
        self.window.x = start(node.columns(), self.whole.width, self.window.width);
        self.window.y = start(node.rows(), self.whole.height, self.window.height);
        self.pan(0, 0);
    }

    /// Moves as little as shows `node`. One that was far out of sight comes to the middle.
    pub fn reveal(&mut self, node: Area) {
        let shift = |node: Range<i32>, window: Range<i32>, whole: i32, context: i32| {
            let length = window.len() as i32;
            let context = context.min((length - node.len() as i32) / 2).max(0);
            let least = (node.end + context - window.end).max(0).min(node.start - context - window.start);
            match least.abs() {
                _ if whole <= length => 0,
                far if far > length / 2 => (node.start + node.end - window.start - window.end) / 2,
                _ => least,
            }
        };
        let across = shift(node.columns(), self.window.columns(), self.whole.width, CONTEXT.0);
        self.pan(across, shift(node.rows(), self.window.rows(), self.whole.height, CONTEXT.1));
    }

    /// The sides beyond which there is more.
    pub fn more(&self) -> Vec<Direction> {
        let sides = [
            (self.window.y > 0, Direction::Up),
            (self.window.rows().end < self.whole.height, Direction::Down),
            (self.window.x > 0, Direction::Left),
            (self.window.columns().end < self.whole.width, Direction::Right),
        ];
        sides.into_iter().filter_map(|(more, side)| more.then_some(side)).collect()
    }
}
