//! The focus view: one node's card, between its parents and its children and their other parents.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Position, Rect};

use super::super::session::Session;
use super::surround::{Surround, stage};
use super::{longest_names, subject};
use crate::diagram::Direction;
use crate::network::{Draft, NodeId};
use crate::plot::Theme;
use crate::plot::graph::{Columns, Face, Zoom, face};
use crate::text::number::{counted, grouped};
use crate::text::{Rich, Role};
use crate::tui::chrome::{hint, without_last_gap};
use crate::tui::part::View;
use crate::tui::scroll::{Scroll, mark_more};

const WIDEST: u16 = 76;
/// The cells before each row, for its edge.
const LEAD: u16 = 3;

#[derive(Default)]
pub struct Family {
    kin: Option<Kin>,
    /// The centres that came before, to go back to.
    trail: Vec<NodeId>,
    /// Over the card, and under it.
    scrolls: [Scroll; 2],
    /// The node to keep in view, until the user scrolls.
    cursor: Option<NodeId>,
}

struct Kin {
    draft: Arc<Draft>,
    centre: NodeId,
    /// The rows over the card and the rows under it.
    rows: [Vec<Row>; 2],
    children: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Parent(NodeId),
    Child(NodeId),
    Heading,
    CoParent(NodeId),
}

impl Row {
    fn node(self) -> Option<NodeId> {
        match self {
            Self::Parent(node) | Self::Child(node) | Self::CoParent(node) => Some(node),
            Self::Heading => None,
        }
    }
}

impl Kin {
    fn of(draft: &Arc<Draft>, centre: NodeId) -> Self {
        let (nodes, parents) = (&draft.nodes, &draft.nodes[centre].parents);
        let children = (0..nodes.len()).filter(|&node| nodes[node].parents.contains(&centre)).collect_vec();
        let is_listed =
            |node: &NodeId| *node == centre || parents.contains(node) || children.binary_search(node).is_ok();
        let others = children.iter().flat_map(|&child| &nodes[child].parents).filter(|node| !is_listed(node));
        let others = others.sorted_unstable().dedup().map(|&node| Row::CoParent(node)).collect_vec();
        let under = children
            .iter()
            .map(|&child| Row::Child(child))
            .chain((!others.is_empty()).then_some(Row::Heading));
        let rows =
            [parents.iter().map(|&parent| Row::Parent(parent)).collect(), under.chain(others).collect()];
        Self { draft: draft.clone(), centre, rows, children: children.len() }
    }

    /// From the top of the view to its foot.
    fn members(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        let [over, under] = self.rows.each_ref().map(|rows| rows.iter().filter_map(|row| row.node()));
        over.chain([self.centre]).chain(under)
    }

    /// The piece of edge before a row, which joins it to the card.
    fn lead(&self, side: usize, at: usize, session: &Session) -> Rich {
        let (parent, child, glyphs) = match self.rows[side][at] {
            Row::Parent(parent) => (parent, self.centre, if at == 0 { "╭─" } else { "├─" }),
            Row::Child(child) => (self.centre, child, if at + 1 == self.children { "╰▸" } else { "├▸" }),
            Row::Heading | Row::CoParent(_) => return "   ".into(),
        };
        let lead = Rich::from(" ");
        match session.document.findings().is_forced(child) {
            true => lead.and(&glyphs[..'╭'.len_utf8()], Role::Frame).and("╳", Role::Red),
            false if session.marks.edges.contains(&(parent, child)) => lead.and(glyphs, Role::Lit),
            false => lead.and(glyphs, Role::Frame),
        }
    }
}

/// Where everything stands.
struct Plan {
    card: (Face, Rect),
    /// For each side of the card, the rows that show and their place.
    sides: [(Range<usize>, Rect); 2],
}

impl Family {
    /// Has the view centre on whichever node is sought next.
    pub fn forget(&mut self) {
        self.trail.extend(self.kin.take().map(|kin| kin.centre));
    }

    pub fn sync(&mut self, sought: Option<NodeId>, session: &Session) {
        let (draft, Some(selected)) = (session.document.draft(), session.selected()) else { return };
        if let Some(edited) = self.kin.take_if(|kin| !Arc::ptr_eq(&kin.draft, draft)) {
            self.trail.clear();
            let same_nodes = edited.draft.nodes.len() == draft.nodes.len();
            self.kin = same_nodes
                .then(|| Kin::of(draft, edited.centre))
                .filter(|kin| kin.members().contains(&selected));
        }
        match (&self.kin, sought) {
            (Some(_), None) => {}
            (Some(kin), Some(node)) if kin.members().contains(&node) => self.cursor = sought,
            _ => self.centre_on(sought.unwrap_or(selected), draft),
        }
    }

    fn centre_on(&mut self, node: NodeId, draft: &Arc<Draft>) {
        (self.kin, self.scrolls, self.cursor) = (Some(Kin::of(draft, node)), Default::default(), Some(node));
    }

    /// Up and down go through the rows. Right centres on the selected node, and left goes back; with nowhere
    /// else to go, they go through the nodes in file order.
    pub fn step(&mut self, from: NodeId, direction: Direction, session: &Session) -> Option<NodeId> {
        let (kin, count) = (self.kin.as_ref()?, session.draft().nodes.len());
        let centre = match direction {
            Direction::Up => return kin.members().rev().skip_while(|&node| node != from).nth(1),
            Direction::Down => return kin.members().skip_while(|&node| node != from).nth(1),
            Direction::Left if from != kin.centre => return Some(kin.centre),
            Direction::Left => {
                self.trail.pop().filter(|&node| node < count).unwrap_or((from + count - 1) % count)
            }
            Direction::Right => {
                self.trail.push(kin.centre);
                if from == kin.centre { (from + 1) % count } else { from }
            }
        };
        self.centre_on(centre, session.document.draft());
        Some(centre)
    }

    /// Scrolls the rows under the card, unless `row` is over it or there is nothing to scroll there.
    pub fn scroll(&mut self, lines: isize, row: Option<u16>, session: &Session, theme: &Theme) {
        let Some(kin) = &self.kin else { return };
        let Plan { card: (_, card), sides: [_, (under, _)] } = self.plan(kin, session, theme);
        let over = row.is_some_and(|row| row < card.y) || under.len() == kin.rows[1].len();
        self.scrolls[usize::from(!over)].by(lines);
        self.cursor = None;
    }

    fn plan(&self, kin: &Kin, session: &Session, theme: &Theme) -> Plan {
        let stage = stage(session, theme);
        let area = Rect { width: stage.width - 1, ..stage }.centered_horizontally(Constraint::Max(WIDEST));
        let centre = subject(session, kin.centre);
        let tall = Zoom::Cards.size(centre.variable, theme).height * 5 > i32::from(area.height) * 3;
        let zoom = if tall { Zoom::Tiles } else { Zoom::Cards };
        let width =
            (Zoom::Cards.size(centre.variable, theme).width as u16).max(area.width * 2 / 3).min(area.width);
        let card = face(&centre, zoom, width.into(), theme);

        let [parents, others] = kin.rows.each_ref().map(Vec::len);
        let arrow = usize::from(parents > 0);
        let spare = usize::from(area.height).saturating_sub(card.len() + arrow);
        let over = parents.min((spare / 3).max(spare.saturating_sub(others)));
        let under = others.min(spare - over);
        let top = area.y + (spare - over - under) as u16 / 3;
        let card_area = Rect::new(area.x, top + (over + arrow) as u16, width, card.len() as u16);
        let sides = [(0, top, over), (1, card_area.bottom(), under)].map(|(side, y, height)| {
            let cursor =
                kin.rows[side].iter().position(|row| self.cursor.is_some() && row.node() == self.cursor);
            (
                self.scrolls[side].window(kin.rows[side].len(), height, cursor),
                Rect { y, height: height as u16, ..area },
            )
        });
        Plan { card: (card, card_area), sides }
    }

    pub fn hit(&self, at: Position, session: &Session, theme: &Theme) -> Option<(NodeId, Option<usize>)> {
        let kin = self.kin.as_ref()?;
        let Plan { card: (card, card_area), sides } = self.plan(kin, session, theme);
        if card_area.contains(at) {
            return Some((kin.centre, card[usize::from(at.y - card_area.y)].1));
        }
        let ((window, area), rows) = sides.iter().zip(&kin.rows).find(|((_, area), _)| area.contains(at))?;
        Some((rows[window.start + usize::from(at.y - area.y)].node()?, None))
    }

    pub fn render(&self, session: &Session, view: &View, buf: &mut Buffer) -> Surround {
        let (theme, Some(kin)) = (view.theme, &self.kin) else { return Surround::default() };
        let Plan { card: (card, card_area), sides } = self.plan(kin, session, theme);
        let longest = longest_names(kin.members().filter(|&node| node != kin.centre), session.draft());
        let columns = Columns::new((sides[0].1.width - LEAD).into(), longest, 0, theme);
        for (side, (window, area)) in sides.iter().enumerate() {
            let line = |at: usize| {
                let mut line = kin.lead(side, at, session);
                match kin.rows[side][at].node().map(|node| subject(session, node)) {
                    Some(subject) => line.append(&columns.row(&subject, subject.headline(), &[], theme)),
                    None => line.push("Its children's other parents", Role::Muted),
                }
                line
            };
            theme.write_lines(window.clone().map(line), *area, buf);
            mark_more(window, kin.rows[side].len(), *area, theme, buf);
        }
        theme.write_lines(card.into_iter().map(|(line, _)| line), card_area, buf);
        let x = card_area.x + 1;
        if !kin.rows[0].is_empty() {
            let cut = session.document.findings().is_forced(kin.centre);
            let end = if cut { Rich::new("╳", Role::Red) } else { Rich::new("▼", Role::Muted) };
            theme.write(end, Rect::new(x, card_area.y - 1, 1, 1), buf);
        }
        if kin.children > 0 {
            buf[(x, card_area.bottom() - 1)].set_char(if session.selected() == Some(kin.centre) {
                '╤'
            } else {
                '┬'
            });
        }
        let children = format!(
            "{} {}",
            grouped(kin.children as u64),
            if kin.children == 1 { "child" } else { "children" }
        );
        let mut foot = hint(
            &view.key("graph.right"),
            if session.selected() == Some(kin.centre) { "next" } else { "focus" },
        );
        foot.append(&hint(&view.key("graph.left"), "back"));
        let remark = format!("{}, {children}", counted(kin.rows[0].len(), "parent"));
        Surround { title: "Focus", remark, foot: Some(without_last_gap(&foot)), more: Vec::new() }
    }
}
