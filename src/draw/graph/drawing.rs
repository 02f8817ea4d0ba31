//! Paints the part of a diagram that a window looks onto, with a box-drawing glyph for each cell of a wire.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use super::node_lines::{Zoom, node_lines};
use super::outline::{border_role, root_glyph};
use super::signs::{CUT, INFORMS, UNDIRECTED};
use super::view::NodeView;
use crate::diagram::{Area, Arms, Diagram, WireCell};
use crate::draw::Theme;
use crate::model::NodeId;
use crate::text::{Role, cells};

/// Which edges, as parent and child, stand out.
pub struct Edges<'a> {
    /// Drawn heavy.
    pub lit: &'a dyn Fn(NodeId, NodeId) -> bool,
    /// Drawn in the colour of the selection.
    pub near: &'a dyn Fn(NodeId, NodeId) -> bool,
    /// Whether those are also drawn heavy, and over the wires that they cross.
    pub near_is_heavy: bool,
    /// Drawn broken, with a cross in place of the arrowhead.
    pub cut: &'a dyn Fn(NodeId, NodeId) -> bool,
    /// Those into a decision, which say only what is known by then. Drawn dotted, with a hollow arrowhead.
    pub informs: &'a dyn Fn(NodeId, NodeId) -> bool,
    /// Drawn with a double arrow in place of the arrowhead.
    pub undirected: &'a dyn Fn(NodeId, NodeId) -> bool,
    /// Not drawn. None of these is `lit` or `near`.
    pub hidden: &'a dyn Fn(NodeId, NodeId) -> bool,
}

pub struct Drawing<'a> {
    pub diagram: &'a Diagram,
    pub zoom: Zoom,
    /// The place in the diagram that shows at the top left of `area`.
    pub origin: (i32, i32),
    pub area: Rect,
    pub theme: &'a Theme,
}

impl Drawing<'_> {
    pub fn window(&self) -> Area {
        let (x, y) = self.origin;
        Area { x, y, width: self.area.width.into(), height: self.area.height.into() }
    }

    /// Says whether any line of a `near` edge shows.
    pub fn render<'s>(&self, view: impl Fn(NodeId) -> NodeView<'s>, edges: &Edges, buf: &mut Buffer) -> bool {
        let mut shows_near = false;
        let wires = self.diagram.rasterise(self.window(), |parent, child| !(edges.hidden)(parent, child));
        let undirected = self.diagram.rasterise(self.window(), edges.undirected);
        let [lit, near] = [edges.lit, edges.near].map(|wanted| self.diagram.rasterise(self.window(), wanted));
        let acting = self.diagram.rasterise(self.window(), |parent, child| !(edges.cut)(parent, child));
        let causal = self.diagram.rasterise(self.window(), |parent, child| !(edges.informs)(parent, child));
        for at in self.area.positions() {
            let (x, y) = self.place_of(at);
            let cell = match near.at(x, y) {
                over @ WireCell::Line(_) if edges.near_is_heavy && !is_part(over, wires.at(x, y)) => over,
                _ => wires.at(x, y),
            };
            let heavy = match if edges.near_is_heavy { near.at(x, y) } else { lit.at(x, y) } {
                WireCell::Line(arms) => arms,
                _ => Arms::default(),
            };
            let [lit, near, acting, causal] =
                [&lit, &near, &acting, &causal].map(|some| is_part(some.at(x, y), cell));
            let (glyph, role) = match cell {
                WireCell::Blank | WireCell::Root => continue,
                WireCell::Arrow if !acting => (CUT.0, CUT.1),
                WireCell::Arrow if !causal => (INFORMS.0, INFORMS.1),
                WireCell::Arrow if undirected.at(x, y) == cell => (UNDIRECTED.0, UNDIRECTED.1),
                WireCell::Arrow => ('▼', Role::Muted),
                WireCell::Line(arms) if !acting => (broken(arms, self.theme.ascii), Role::Frame),
                WireCell::Line(arms) if !causal => (dotted(arms.glyph(heavy, self.theme.ascii)), Role::Frame),
                WireCell::Line(arms) => (arms.glyph(heavy, self.theme.ascii), Role::Frame),
            };
            shows_near |= acting && near && cell != WireCell::Arrow;
            buf[at].set_char(glyph).set_style(match (acting, lit, near) {
                (true, true, _) => self.theme.style(Role::Warning).bold(),
                (true, _, true) => self.theme.style(Role::Accent).not_bold(),
                _ => self.theme.style(role),
            });
        }
        for node in self.diagram.nodes_in(self.window()) {
            let (view, area) = (view(node), self.diagram.area(node));
            self.paint_node(&view, area, buf);
            let y = area.rows().end - 1;
            let root = area.columns().find(|&x| self.zoom.is_boxed() && wires.at(x, y) == WireCell::Root);
            if let Some(at) = root.and_then(|x| self.cell_of(x, y)) {
                buf[at]
                    .set_char(root_glyph(&view, self.theme))
                    .set_style(self.theme.style(border_role(&view)));
            }
        }
        shows_near
    }

    /// The node under a cell of the screen, and the state that it shows there.
    pub fn hit<'s>(
        &self,
        at: Position,
        view: impl Fn(NodeId) -> NodeView<'s>,
    ) -> Option<(NodeId, Option<usize>)> {
        let (x, y) = self.place_of(at);
        let node = self.diagram.nodes_in(Area { x, y, width: 1, height: 1 }).next()?;
        let area = self.diagram.area(node);
        let lines = node_lines(&view(node), self.zoom, area.width as usize, self.theme);
        Some((node, lines[(y - area.y) as usize].1))
    }

    fn place_of(&self, at: Position) -> (i32, i32) {
        let (across, down) =
            (i32::from(at.x) - i32::from(self.area.x), i32::from(at.y) - i32::from(self.area.y));
        (self.origin.0 + across, self.origin.1 + down)
    }

    fn cell_of(&self, x: i32, y: i32) -> Option<Position> {
        let (across, down) = ((x - self.origin.0) as u16, (y - self.origin.1) as u16);
        self.window().contains(x, y).then(|| Position::new(self.area.x + across, self.area.y + down))
    }

    /// Goes grapheme by grapheme, since the window may cut through the node, and through a wide character.
    fn paint_node(&self, view: &NodeView, area: Area, buf: &mut Buffer) {
        let lines = node_lines(view, self.zoom, area.width as usize, self.theme);
        for ((line, _), y) in lines.into_iter().zip(area.y..) {
            let mut x = area.x;
            for grapheme in self.theme.line(line).styled_graphemes(Style::new()) {
                let end = x + cells::width(grapheme.symbol) as i32;
                if let (Some(at), Some(_)) = (self.cell_of(x, y), self.cell_of(end - 1, y)) {
                    // The rest of a number that the window cuts must not pass for the whole of it.
                    let at_edge = (x == self.origin.0 && x > area.x)
                        || (end == self.window().columns().end && end < area.columns().end);
                    let is_cut =
                        at_edge && grapheme.symbol.contains(|c: char| c.is_alphanumeric() || c == '.');
                    buf.set_string(at.x, at.y, if is_cut { "…" } else { grapheme.symbol }, grapheme.style);
                }
                x = end;
            }
        }
    }
}

/// Whether `cell` shows `part`. At a crossing it does not show the wire that passes under.
fn is_part(part: WireCell, cell: WireCell) -> bool {
    match (part, cell) {
        (WireCell::Line(part), WireCell::Line(whole)) => whole.left || whole.right || part.up,
        _ => part == cell,
    }
}

fn dotted(glyph: char) -> char {
    match glyph {
        '─' => '┄',
        '│' => '┆',
        other => other,
    }
}

/// The glyph for a wire that an intervention has cut.
fn broken(arms: Arms, ascii: bool) -> char {
    match arms.glyph(Arms::default(), ascii) {
        '-' => '~',
        '|' => ':',
        '─' => '╌',
        '│' => '╎',
        turn => turn,
    }
}
