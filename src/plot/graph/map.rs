//! The whole of a diagram scaled to fit: a dot for each node, with names where there is room.
//!
//! At this scale wires would run together, so only the selected node's edges are drawn.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Line};

use super::super::Theme;
use super::subject::{Subject, cut};
use crate::diagram::Diagram;
use crate::network::NodeId;
use crate::text::{Rich, Role, cells};

/// With more edges than this the lines would hide the map, so the nodes at their ends are only marked.
const MOST_LINES: usize = 40;
const LONGEST_NAME: usize = 20;
/// A node that has just moved by this much probability is marked.
const NOTABLE_MOVE: f64 = 0.05;

pub struct Map<'a> {
    pub diagram: &'a Diagram,
    pub area: Rect,
    pub theme: &'a Theme,
}

/// What a cell of the map shows. Of several nodes in one cell, the one with the lowest rank shows.
#[derive(Clone, Copy)]
struct Dot {
    rank: u8,
    node: NodeId,
    glyph: char,
    role: Role,
}

impl Map<'_> {
    pub fn legend() -> Rich {
        let entries =
            [("▼", Role::Accent, "parent"), ("◇", Role::Accent, "child"), ("◆", Role::Warning, "moved")];
        entries.iter().fold(Rich::default(), |line, (sign, role, meaning)| {
            let gap = if line.is_empty() { "" } else { "  " };
            line.and(gap, Role::Plain).and(sign, *role).and(format!(" {meaning}"), Role::Muted)
        })
    }

    /// Every node with its cell. A layer that has several rows deals its nodes among them, to make room for names.
    fn cells(&self) -> impl Iterator<Item = (NodeId, Position)> {
        let (layers, rows) = (self.diagram.layers().len(), usize::from(self.area.height));
        let for_names = (self.area.width / 6).min(LONGEST_NAME as u16 / 2);
        let scale = f64::from(self.area.width - 1 - for_names) / f64::from(self.diagram.size().width);
        let x = move |node| self.area.x + 1 + (f64::from(self.diagram.area(node).middle()) * scale) as u16;
        self.diagram.layers().enumerate().flat_map(move |(layer, nodes)| {
            let band = (rows / layers).max(1);
            let used = band.min(nodes.len());
            let top = layer * rows / layers + (band - used) / 2;
            let y = move |at: usize| self.area.y + (top + at % used) as u16;
            nodes.iter().enumerate().map(move |(at, &node)| (node, Position::new(x(node), y(at))))
        })
    }

    /// The node nearest to a cell of the screen.
    pub fn hit(&self, at: Position) -> Option<NodeId> {
        let distance = |cell: &Position| cell.x.abs_diff(at.x) + 3 * cell.y.abs_diff(at.y);
        self.cells().min_by_key(|(_, cell)| distance(cell)).map(|(node, _)| node)
    }

    pub fn render<'s>(&self, selected: NodeId, subject: impl Fn(NodeId) -> Subject<'s>, buf: &mut Buffer) {
        let (parents, children) = (&subject(selected).variable.parents, self.diagram.children(selected));
        let mut dots: Vec<Option<Dot>> = vec![None; self.area.area() as usize];
        let (mut centre, mut ends) = (Position::ORIGIN, Vec::new());
        for (node, at) in self.cells() {
            let kin = match parents.contains(&node) {
                true => Some('▼'),
                false => children.binary_search(&node).ok().map(|_| '◇'),
            };
            centre = if node == selected { at } else { centre };
            ends.extend(kin.map(|_| at));
            let dot = dot(node, &subject(node), kin);
            let cell = &mut dots[usize::from(at.y - self.area.y) * usize::from(self.area.width)
                + usize::from(at.x - self.area.x)];
            *cell = cell.filter(|old| old.rank <= dot.rank).or(Some(dot));
        }
        if ends.len() <= MOST_LINES {
            self.draw_lines(centre, &ends, buf);
        }
        let dots = self.area.positions().zip(dots).filter_map(|(at, dot)| Some((at, dot?))).collect_vec();
        let mut names = Buffer::empty(self.area);
        for (at, dot) in &dots {
            names[*at].set_char(dot.glyph).set_style(self.theme.style(dot.role));
        }
        for (at, dot) in dots.iter().sorted_by_key(|(_, dot)| dot.rank) {
            self.name(&subject(dot.node), dot, *at, &mut names, buf);
        }
        dots.iter().for_each(|(at, _)| buf[*at] = names[*at].clone());
    }

    /// Writes a name beside its dot, if the cells there are not `taken`. The selected node's always shows.
    fn name(&self, subject: &Subject, dot: &Dot, at: Position, taken: &mut Buffer, buf: &mut Buffer) {
        let name = cut(subject.variable.label(), LONGEST_NAME, self.theme);
        let width = cells::width(&name) as u16;
        let right = Rect::new(at.x + 1, at.y, width + 1, 1);
        let centred =
            (at.x.saturating_sub(width / 2).min(self.area.right().saturating_sub(width))).max(self.area.x);
        let [under, over] = [at.y + 1, at.y.saturating_sub(1)].map(|y| Rect::new(centred, y, width, 1));
        let inside = [right, under, over].into_iter().filter(|place| self.area.union(*place) == self.area);
        let is_free = |place: &Rect| {
            let around = if *place == right { *place } else { place.outer(Margin::new(1, 0)) };
            around.intersection(self.area).positions().all(|cell| taken[cell].symbol() == " ")
        };
        // Only a name just after its dot is sure to be read as that dot's.
        let tried = if dot.rank <= 2 { 3 } else { usize::from(inside.clone().next() == Some(right)) };
        let free = inside.clone().take(tried).find(is_free);
        if let Some(place) = free.or_else(|| inside.clone().next_back().filter(|_| subject.is_selected)) {
            let role = if subject.is_selected { Role::Selected } else { dot.role };
            for cell in place.positions() {
                taken[cell].set_char('#');
            }
            Rect { width, ..place }.positions().for_each(|cell| buf[cell].reset());
            self.theme.write(Rich::new(name, role), place, buf);
        }
    }

    fn draw_lines(&self, centre: Position, ends: &[Position], buf: &mut Buffer) {
        let color = self.theme.style(Role::Frame).fg.unwrap_or_default();
        let point = |at: Position| (f64::from(at.x) + 0.5, -f64::from(at.y) - 0.5);
        Canvas::default()
            .marker(if self.theme.ascii { Marker::Custom('.') } else { Marker::Braille })
            .x_bounds([self.area.left(), self.area.right()].map(f64::from))
            .y_bounds([self.area.bottom(), self.area.top()].map(|y| -f64::from(y)))
            .paint(|canvas| {
                for ((x1, y1), (x2, y2)) in ends.iter().map(|&end| (point(centre), point(end))) {
                    canvas.draw(&Line { x1, y1, x2, y2, color });
                }
            })
            .render(self.area, buf);
    }
}

fn dot(node: NodeId, subject: &Subject, kin: Option<char>) -> Dot {
    let moved = subject.belief.zip(subject.before).is_some_and(|(now, before)| {
        now.iter().zip(before).any(|(now, before)| (now - before).abs() >= NOTABLE_MOVE)
    });
    let (rank, glyph, role) = match (subject.badges().next(), kin) {
        _ if subject.is_selected => (0, '▶', Role::Accent),
        (Some((badge, role)), _) if role != Role::Muted => (1, badge, role),
        (_, Some(glyph)) => (2, glyph, Role::Accent),
        _ if moved => (3, '◆', Role::Warning),
        (Some((badge, role)), _) => (5, badge, role),
        _ => (4, '•', Role::Muted),
    };
    Dot { rank, node, glyph, role }
}
