//! The focus view: one node's card, between its parents and its children and their other parents. Room
//! that they leave goes to the watched nodes or, with none, to those that the evidence has moved most.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use rustc_hash::FxHashSet;

use super::ranking::Ranking;
use super::rows::{NodeRows, Subject};
use super::view::{Border, foot_width, is_cut_off, longest_names, view_area};
use crate::diagram::Direction;
use crate::document::Snapshot;
use crate::draw::Theme;
use crate::draw::graph::{
    NodeColumns, NodeLines, UNDIRECTED, Zoom, node_lines, root_glyph, undirected_entry,
};
use crate::model::NodeKey;
use crate::text::number::{counted, grouped};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::network::node_view::node_view;
use crate::tui::panes::network::session::Session;
use crate::tui::widgets::{Scroll, hint, mark_more, without_last_gap};

/// The most cells that a card spreads to.
const WIDEST_CARD: u16 = 50;
/// A gap, a heading and three nodes.
const SHORTEST_MOVERS: u16 = 5;
/// The cells before each row, for its edge.
const LEAD: u16 = 3;

#[derive(Default)]
pub struct FocusView {
    blanket: Option<BlanketRows>,
    /// The centres that came before, to go back to.
    trail: Vec<NodeKey>,
    /// Over the card, and under it.
    scrolls: [Scroll; 2],
    /// The node to keep in view, until the user scrolls.
    cursor: Option<NodeKey>,
}

/// Where the parts of the view stand.
struct FocusLayout {
    card: (NodeLines, Rect),
    /// For each side of the card, the rows that show and their place.
    sides: [(Range<usize>, Rect); 2],
    /// The table of what moved most, from its heading down, if there is room for one.
    movers: Option<Rect>,
}

/// The title and the first `most` nodes of the table under the blanket. Observed nodes are the causes of the moves,
/// so they are not among those that moved. With no findings, nothing has.
fn leaders(ranking: &Ranking, session: &Session, most: usize) -> (&'static str, Vec<NodeKey>) {
    let [watched, others] = ranking.parted(0..ranking.rows().len());
    if !watched.is_empty() {
        return ("Watched", watched.iter().copied().take(most).collect());
    }
    let open = others.iter().copied().filter(|&node| !session.findings().is_settled(node));
    ("Moved most", open.take(if session.has_evidence() { most } else { 0 }).collect())
}

impl FocusView {
    /// Has the view centre on whichever node is sought next.
    pub fn forget(&mut self) {
        self.trail.extend(self.blanket.take().map(|blanket| blanket.centre));
    }

    pub fn sync(&mut self, sought: Option<NodeKey>, session: &Session) {
        let (model, Some(selected)) = (&session.document.snapshot(), session.selected()) else { return };
        if let Some(edited) = self.blanket.take_if(|blanket| blanket.model != *model) {
            let blanket = model.nodes.contains(edited.centre).then(|| BlanketRows::of(model, edited.centre));
            self.blanket = blanket.filter(|blanket| blanket.members().contains(&selected));
        }
        match (&self.blanket, sought) {
            (Some(_), None) => {}
            (Some(blanket), Some(node)) if blanket.members().contains(&node) => self.cursor = sought,
            _ => self.centre_on(sought.unwrap_or(selected), model),
        }
    }

    fn centre_on(&mut self, node: NodeKey, model: &Snapshot) {
        (self.blanket, self.scrolls, self.cursor) =
            (Some(BlanketRows::of(model, node)), Default::default(), Some(node));
    }

    /// Up and down go through the rows. Right centres on the selected node, and left goes back; with nowhere
    /// else to go, they go through the nodes in file order.
    pub fn step(&mut self, from: NodeKey, direction: Direction, session: &Session) -> Option<NodeKey> {
        let (blanket, nodes) = (self.blanket.as_ref()?, &session.model().nodes);
        let (position, count) = (nodes.position(from)?, nodes.len());
        let centre = match direction {
            Direction::Up => return blanket.members().rev().skip_while(|&node| node != from).nth(1),
            Direction::Down => return blanket.members().skip_while(|&node| node != from).nth(1),
            Direction::Left if from != blanket.centre => return Some(blanket.centre),
            Direction::Left => {
                self.trail.retain(|&node| nodes.contains(node));
                self.trail.pop().unwrap_or(nodes.at((position + count - 1) % count).key)
            }
            Direction::Right => {
                self.trail.push(blanket.centre);
                if from == blanket.centre { nodes.at((position + 1) % count).key } else { from }
            }
        };
        self.centre_on(centre, &session.document.snapshot());
        Some(centre)
    }

    /// Scrolls the rows under the card, unless `row` is over it or there is nothing to scroll there.
    pub fn scroll(&mut self, lines: isize, row: Option<u16>, session: &Session, theme: &Theme) {
        let Some(blanket) = &self.blanket else { return };
        let FocusLayout { card: (_, card), sides: [_, (under, _)], .. } =
            self.layout(blanket, session, theme);
        let over = row.is_some_and(|row| row < card.y) || under.len() == blanket.rows[1].len();
        self.scrolls[usize::from(!over)].by(lines);
        self.cursor = None;
    }

    fn layout(&self, blanket: &BlanketRows, session: &Session, theme: &Theme) -> FocusLayout {
        let view_area = view_area(session, theme);
        let area = Rect { width: view_area.width - 1, ..view_area };
        let centre = node_view(session, blanket.centre);
        let tall = Zoom::Cards.size(centre.node, theme).height * 5 > i32::from(area.height) * 3;
        let zoom = if tall { Zoom::Tiles } else { Zoom::Cards };
        let roomy = (area.width * 2 / 3).min(WIDEST_CARD);
        let width = (Zoom::Cards.size(centre.node, theme).width as u16).max(roomy).min(area.width);
        let card = node_lines(&centre, zoom, width.into(), theme);

        let [parents, others] = blanket.rows.each_ref().map(Vec::len);
        let arrow = usize::from(parents > 0);
        let spare = usize::from(area.height).saturating_sub(card.len() + arrow);
        let over = parents.min((spare / 3).max(spare.saturating_sub(others)));
        let under = others.min(spare - over);
        let left = (spare - over - under) as u16;
        let movers =
            (left >= SHORTEST_MOVERS).then(|| Rect { y: area.bottom() - left + 1, height: left - 1, ..area });
        let card_area = Rect::new(area.x, area.y + (over + arrow) as u16, width, card.len() as u16);
        let sides = [(0, area.y, over), (1, card_area.bottom(), under)].map(|(side, y, height)| {
            let cursor =
                blanket.rows[side].iter().position(|row| self.cursor.is_some() && row.node() == self.cursor);
            let window = self.scrolls[side].window(blanket.rows[side].len(), height, cursor);
            (window, Rect { y, height: height as u16, ..area })
        });
        FocusLayout { card: (card, card_area), sides, movers }
    }

    pub fn hit(
        &self,
        ranking: &Ranking,
        at: Position,
        session: &Session,
        theme: &Theme,
    ) -> Option<(NodeKey, Option<usize>)> {
        let blanket = self.blanket.as_ref()?;
        let FocusLayout { card: (card, card_area), sides, movers } = self.layout(blanket, session, theme);
        if let Some(row) = movers.and_then(|area| at.y.checked_sub(area.y + 1)) {
            return Some((*leaders(ranking, session, usize::from(row) + 1).1.get(usize::from(row))?, None));
        }
        if card_area.contains(at) {
            return Some((blanket.centre, card[usize::from(at.y - card_area.y)].1));
        }
        let ((window, area), rows) =
            sides.iter().zip(&blanket.rows).find(|((_, area), _)| area.contains(at))?;
        Some((rows[window.start + usize::from(at.y - area.y)].node()?, None))
    }

    pub fn render(&self, ranking: &Ranking, session: &Session, cx: &Context, buf: &mut Buffer) -> Border {
        let (theme, Some(blanket)) = (&cx.theme, &self.blanket) else { return Border::default() };
        let FocusLayout { card: (card, card_area), sides, movers } = self.layout(blanket, session, theme);
        blanket.draw_rows(&sides, session, theme, buf);
        theme.write_lines(card.into_iter().map(|(line, _)| line), card_area, buf);
        blanket.join_to_card(card_area, session, theme, buf);
        let rows = sides.iter().zip(&blanket.rows).flat_map(|((window, _), rows)| &rows[window.clone()]);
        let mut in_sight = rows.filter_map(|row| row.node()).chain([blanket.centre]).collect_vec();
        if let Some(area) = movers {
            let (title, nodes) = leaders(ranking, session, usize::from(area.height) - 1);
            in_sight.extend(&nodes);
            if !nodes.is_empty() {
                theme.write_lines(ranking.table(title, &nodes, area.width, session, theme), area, buf);
            }
        }
        let onward = if session.selected() == Some(blanket.centre) { "next" } else { "focus" };
        let mut foot = Rich::default();
        if blanket.rows.iter().flatten().any(|&row| blanket.is_undirected(row, session)) {
            foot = undirected_entry().and("  ", Role::Plain);
        }
        for (command, word) in [("graph.right", onward), ("graph.left", "back")] {
            let hint = hint(&cx.key(command), word);
            if foot.width() + without_last_gap(&hint).width() <= foot_width(session) {
                foot.append(&hint);
            }
        }
        let children = if blanket.children == 1 { "child" } else { "children" };
        let parents = counted(blanket.rows[0].len(), "parent");
        let remark = format!("{parents}, {} {children}", grouped(blanket.children as u64));
        Border { title: "Focus", remark, foot: Some(without_last_gap(&foot)), more: Vec::new(), in_sight }
    }
}

/// A node's Markov blanket, as the rows over and under its card.
pub struct BlanketRows {
    pub model: Snapshot,
    pub centre: NodeKey,
    /// The rows over the card and the rows under it.
    pub rows: [Vec<Row>; 2],
    pub children: usize,
    lines: NodeRows,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Row {
    Parent(NodeKey),
    Child(NodeKey),
    Heading,
    CoParent(NodeKey),
}

impl Row {
    pub fn node(self) -> Option<NodeKey> {
        match self {
            Self::Parent(node) | Self::Child(node) | Self::CoParent(node) => Some(node),
            Self::Heading => None,
        }
    }
}

impl BlanketRows {
    pub fn of(model: &Snapshot, centre: NodeKey) -> Self {
        let (nodes, parents) = (&model.nodes, model.nodes[centre].present_parents().collect_vec());
        let children = model.children_of(centre);
        let listed: FxHashSet<_> = parents.iter().chain(&children).chain([&centre]).collect();
        let others = children
            .iter()
            .flat_map(|&child| nodes[child].present_parents())
            .filter(|node| !listed.contains(node));
        let others = others.sorted_unstable_by_key(|&node| nodes.position(node)).dedup();
        let others = others.map(Row::CoParent).collect_vec();
        let heading = (!others.is_empty()).then_some(Row::Heading);
        let under = children.iter().map(|&child| Row::Child(child)).chain(heading);
        let rows =
            [parents.iter().map(|&parent| Row::Parent(parent)).collect(), under.chain(others).collect()];
        Self { model: model.clone(), centre, rows, children: children.len(), lines: NodeRows::default() }
    }

    /// From the top of the view to its foot.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = NodeKey> {
        let [over, under] = self.rows.each_ref().map(|rows| rows.iter().filter_map(|row| row.node()));
        over.chain([self.centre]).chain(under)
    }

    /// Whether `row` is joined to the card by a learned edge whose direction the data cannot tell.
    fn is_undirected(&self, row: Row, session: &Session) -> bool {
        match row {
            Row::Parent(parent) => session.marks.undirected.contains(&(parent, self.centre)),
            Row::Child(child) => session.marks.undirected.contains(&(self.centre, child)),
            Row::Heading | Row::CoParent(_) => false,
        }
    }

    /// The part of an edge before a row, which joins it to the card.
    fn lead(&self, side: usize, at: usize, session: &Session) -> Rich {
        let (parent, child, glyphs) = match self.rows[side][at] {
            Row::Parent(parent) => (parent, self.centre, if at == 0 { "╭─" } else { "├─" }),
            Row::Child(child) => (self.centre, child, if at + 1 == self.children { "╰▸" } else { "├▸" }),
            Row::Heading | Row::CoParent(_) => return "   ".into(),
        };
        let lead = Rich::from(" ");
        if is_cut_off(child, session) {
            return lead.and(&glyphs[..'╭'.len_utf8()], Role::Frame).and("╳", Role::Red);
        }
        let role = if session.marks.edges.contains(&(parent, child)) { Role::Lit } else { Role::Frame };
        if self.is_undirected(self.rows[side][at], session) {
            return lead.and(&glyphs[..'╭'.len_utf8()], role).and(UNDIRECTED.0.to_string(), UNDIRECTED.1);
        }
        let informs = session.model().nodes[child].is_decision();
        let glyphs = if informs { glyphs.replace('─', "┄").replace('▸', "▹") } else { glyphs.into() };
        lead.and(glyphs, role)
    }

    /// Draws, for each side of the card, the rows that show in their place.
    fn draw_rows(
        &self,
        sides: &[(Range<usize>, Rect); 2],
        session: &Session,
        theme: &Theme,
        buf: &mut Buffer,
    ) {
        let longest = longest_names(self.members().filter(|&node| node != self.centre), session.model());
        let columns = NodeColumns::new((sides[0].1.width - LEAD).into(), longest, 0, theme);
        for (side, (window, area)) in sides.iter().enumerate() {
            let line = |at: usize| {
                let mut line = self.lead(side, at, session);
                match self.rows[side][at].node() {
                    Some(node) => {
                        let subject = Subject::State(node_view(session, node).headline());
                        line.append(&self.lines.row(&columns, node, subject, &[], session, theme));
                    }
                    None => line.push("Its children's other parents", Role::Muted),
                }
                line
            };
            theme.write_lines(window.clone().map(line), *area, buf);
            mark_more(window, self.rows[side].len(), *area, theme, buf);
        }
    }

    /// Draws where the edges of the rows enter and leave the card.
    pub fn join_to_card(&self, card: Rect, session: &Session, theme: &Theme, buf: &mut Buffer) {
        let x = card.x + 1;
        if !self.rows[0].is_empty() {
            let end = match session.model().nodes[self.centre].is_decision() {
                true => Rich::new("▽", Role::Muted),
                false if is_cut_off(self.centre, session) => Rich::new("╳", Role::Red),
                false if self.rows[0].iter().all(|&row| self.is_undirected(row, session)) => {
                    Rich::new("│", Role::Frame)
                }
                false => Rich::new("▼", Role::Muted),
            };
            theme.write(end, Rect::new(x, card.y - 1, 1, 1), buf);
        }
        if self.children > 0 {
            buf[(x, card.bottom() - 1)].set_char(root_glyph(&node_view(session, self.centre), theme));
        }
    }
}
