//! The nodes as rows of a table: the watched ones by their chance, then the rest by how far the evidence moved them.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::rows::{NodeRows, Subject};
use super::view::{Border, longest_names, room, view_area};
use crate::analysis::beliefs::chance;
use crate::diagram::Direction;
use crate::document::Revision;
use crate::draw::Theme;
use crate::draw::graph::{Belief, NodeColumns};
use crate::model::NodeKey;
use crate::text::{Rich, cells, names};
use crate::tui::context::Context;
use crate::tui::panes::network::node_view::{belief, node_view};
use crate::tui::panes::network::posteriors::KeyedBeliefs;
use crate::tui::panes::network::session::Session;
use crate::tui::widgets::Scroll;

/// From this width on there is room for both the belief before the last change and the prior.
const WIDE: u16 = 66;
/// Below this width there is room for neither.
const NARROW: u16 = 42;
/// The longest title of a table, for which every table leaves room so that their columns line up.
const OTHERS: &str = "Other nodes";
/// A smaller change is rounding in the engine, and must not shuffle the rows.
const LEAST_MOVE: f64 = 1e-9;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    LastMove,
    FromPrior,
    Name,
    File,
}

impl Order {
    pub fn next(self) -> Self {
        match self {
            Self::LastMove => Self::FromPrior,
            Self::FromPrior => Self::Name,
            Self::Name => Self::File,
            Self::File => Self::LastMove,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::LastMove => "what just moved first",
            Self::FromPrior => "what moved most first",
            Self::Name => "by name",
            Self::File => "in file order",
        }
    }

    pub fn is_by_move(self) -> bool {
        matches!(self, Self::LastMove | Self::FromPrior)
    }
}

#[derive(Default)]
pub struct Ranking {
    order: Order,
    /// What else the order of the rows depends on: the revision and, for an order by beliefs, the count of
    /// updates to the beliefs and whether the priors are there.
    basis: Option<(Revision, Option<(u64, bool)>)>,
    rows: Vec<NodeKey>,
    /// How many of the first rows are watched nodes.
    watched: usize,
    lines: NodeRows,
}

impl Ranking {
    pub fn rows(&self) -> &[NodeKey] {
        &self.rows
    }

    pub fn has_watched(&self) -> bool {
        self.watched > 0
    }

    /// Puts the rows in `order`, and tells whether that had to be done afresh.
    pub fn sync(&mut self, order: Order, session: &Session) -> bool {
        let watched = session.model().nodes.iter().filter(|node| node.diagnosis.is_watched()).count();
        let moves = (order.is_by_move() || watched > 0)
            .then(|| (session.posteriors.updates, self.baseline(order, session).is_some()));
        let basis = Some((session.document.revision(), moves));
        let afresh = (order, basis) != (self.order, self.basis);
        if afresh {
            (self.rows, self.order, self.basis) = (self.sorted(order, session), order, basis);
            self.watched = watched;
        }
        afresh
    }

    /// The beliefs that a move is measured from. Before any change, the last move is the one from the prior.
    fn baseline<'a>(&self, order: Order, session: &'a Session) -> Option<&'a KeyedBeliefs> {
        let previous = session.posteriors.previous.as_ref().filter(|_| order != Order::FromPrior);
        previous.or(session.posteriors.priors.as_ref())
    }

    /// The belief in `node` now, and at the baseline of `order`.
    fn beliefs<'a>(&self, node: NodeKey, order: Order, session: &'a Session) -> [Belief<'a>; 2] {
        [session.posteriors.current.as_ref(), self.baseline(order, session)]
            .map(|beliefs| belief(beliefs, &session.model().nodes[node]))
    }

    fn sorted(&self, order: Order, session: &Session) -> Vec<NodeKey> {
        let (nodes, findings) = (&session.model().nodes, session.findings());
        let largest_move = |node| {
            let [now, before] = self.beliefs(node, order, session);
            now.distance(before)
        };
        // A finding is a cause of the moves, not one of them: the one just made leads, and the others come last.
        let rank = |&node: &NodeKey| match findings.is_settled(node) {
            true if session.selected() == Some(node) => i64::MIN,
            true => i64::MAX,
            false => -(largest_move(node) / LEAST_MOVE).round() as i64,
        };
        let (mut watched, mut others): (Vec<_>, Vec<_>) =
            nodes.keys().iter().partition(|&&node| nodes[node].diagnosis.is_watched());
        let watched_chance = |node: NodeKey| {
            session
                .posteriors
                .now(&nodes[node])
                .map_or(0.0, |belief| chance(belief, &nodes[node].diagnosis.watched))
        };
        // By logarithm, so that rare faults are ranked too and rounding still does not shuffle equals.
        watched.sort_by_cached_key(|&node| (-watched_chance(node).ln() / LEAST_MOVE).round() as i64);
        match order {
            Order::LastMove | Order::FromPrior => others.sort_by_cached_key(rank),
            Order::Name => others.sort_by_cached_key(|&node| nodes[node].label().to_lowercase()),
            Order::File => {}
        }
        [watched, others].concat()
    }

    /// The state that moved most, unless the node has an obvious one.
    fn state_to_show(&self, node: NodeKey, session: &Session) -> usize {
        let view = node_view(session, node);
        if view.node.is_decision() {
            return view.headline();
        }
        let states = view.node.states();
        // Among more than two states, `present` may hardly move while the others trade places.
        let affirmative = names::affirmative(states).filter(|_| states.len() == 2);
        // Of a rise and a fall of one size, the rise says more.
        let size = |change: f64| change.abs() + change * 1e-6;
        let [now, before] =
            self.beliefs(node, self.order, session).map(|belief| belief.chances.unwrap_or_default());
        let sizes = now.iter().zip(before).map(|(now, before)| size(now - before)).enumerate();
        let most = sizes.filter(|(_, size)| *size > LEAST_MOVE).max_by(|a, b| a.1.total_cmp(&b.1));
        let obvious = view.singled.or(view.fixed()).or(affirmative);
        obvious.or(most.map(|(state, _)| state)).unwrap_or_else(|| view.headline())
    }

    /// A heading that starts with `title`, and a row for each of `nodes`, in `width` cells.
    pub fn table(
        &self,
        title: &str,
        nodes: &[NodeKey],
        width: u16,
        session: &Session,
        theme: &Theme,
    ) -> Vec<Rich> {
        let is_still = !session.has_evidence() && self.baseline(self.order, session).is_none();
        let (orders, titles): (&[_], &[_]) = match self.order {
            _ if is_still || width < NARROW => (&[], &[]),
            _ if width >= WIDE => (&[Order::LastMove, Order::FromPrior], &["before", "prior"]),
            Order::FromPrior => (&[Order::FromPrior], &["prior"]),
            _ => (&[Order::LastMove], &["before"]),
        };
        let model = session.model();
        let (name, state) = longest_names(model.nodes.keys().iter().copied(), model);
        let watched = self.rows[..self.watched].iter().map(|&node| &model.nodes[node]);
        let state = watched
            .map(|node| cells::width(&node.diagnosis.watched_in_words(node.state_labels())))
            .fold(state, usize::max);
        let columns = NodeColumns::new(width.into(), (name.max(OTHERS.len()), state), orders.len(), theme);
        let row = |&node: &NodeKey| {
            let variable = &model.nodes[node];
            let subject = match variable.diagnosis.is_watched() {
                true => Subject::Watched,
                false => Subject::State(self.state_to_show(node, session)),
            };
            let earlier = orders.iter().map(|&order| belief(self.baseline(order, session), variable));
            self.lines.row(&columns, node, subject, &earlier.collect_vec(), session, theme)
        };
        let chances =
            nodes.iter().all(|&node| model.nodes[node].cpd().is_some() && !model.nodes[node].is_gaussian());
        [columns.heading(title, titles, chances, theme)].into_iter().chain(nodes.iter().map(row)).collect()
    }

    /// The watched nodes among `rows`, and the others.
    pub fn parted(&self, rows: Range<usize>) -> [&[NodeKey]; 2] {
        let watched = self.watched.saturating_sub(rows.start).min(rows.len());
        self.rows[rows].split_at(watched).into()
    }
}

/// The list view: the whole ranking, to scroll through.
#[derive(Default)]
pub struct ListView {
    order: Order,
    scroll: Scroll,
    /// The row to keep in view, until the user scrolls.
    cursor: Option<usize>,
}

impl ListView {
    pub fn next_order(&mut self) {
        self.order = self.order.next();
    }

    pub fn scroll(&mut self, lines: isize) {
        self.scroll.by(lines);
        self.cursor = None;
    }

    pub fn sync(&mut self, ranking: &mut Ranking, sought: Option<NodeKey>, session: &Session) {
        if ranking.sync(self.order, session) {
            // What moved most is what the user came to see.
            let kept_in_view = session.selected().filter(|_| !self.order.is_by_move());
            self.scroll = Scroll::default();
            self.cursor = kept_in_view.and_then(|node| row_of(node, ranking));
        } else if let Some(node) = sought {
            self.cursor = row_of(node, ranking);
        }
    }

    /// Up and down go by a row, and left and right by a page.
    pub fn step(
        &self,
        ranking: &Ranking,
        from: NodeKey,
        direction: Direction,
        session: &Session,
    ) -> Option<NodeKey> {
        let page = room(session).height.saturating_sub(headings(ranking)) as isize;
        let by = match direction {
            Direction::Up => -1,
            Direction::Down => 1,
            Direction::Left => -page,
            Direction::Right => page,
        };
        let (row, first) = (row_of(from, ranking)?, self.scroll.first());
        // A selection that is out of sight starts again from the top of what shows.
        let in_sight = self.cursor.is_some() || (first..first + page as usize).contains(&row);
        let to = if in_sight { row.saturating_add_signed(by) } else { first };
        ranking.rows().get(to).or(ranking.rows().last()).copied()
    }

    /// The rows that show, and the place of the table with its heading.
    fn window(&self, ranking: &Ranking, session: &Session, theme: &Theme) -> (Range<usize>, Rect) {
        let view_area = view_area(session, theme);
        let window = self.scroll.window(
            ranking.rows().len(),
            view_area.height.saturating_sub(headings(ranking)).into(),
            self.cursor,
        );
        (window, Rect { width: view_area.width - 1, ..view_area })
    }

    pub fn hit(&self, ranking: &Ranking, at: Position, session: &Session, theme: &Theme) -> Option<NodeKey> {
        let (window, area) = self.window(ranking, session, theme);
        let parts = ranking.parted(window).into_iter().filter(|nodes| !nodes.is_empty());
        let mut lines = parts.flat_map(|nodes| [None].into_iter().chain(nodes.iter().copied().map(Some)));
        lines.nth(at.y.checked_sub(area.y)?.into())?
    }

    pub fn render(&self, ranking: &Ranking, session: &Session, cx: &Context, buf: &mut Buffer) -> Border {
        let (window, area) = self.window(ranking, session, &cx.theme);
        let titles = ["Watched", if ranking.has_watched() { OTHERS } else { "Node" }];
        let parts =
            titles.into_iter().zip(ranking.parted(window.clone())).filter(|(_, nodes)| !nodes.is_empty());
        let lines =
            parts.flat_map(|(title, nodes)| ranking.table(title, nodes, area.width, session, &cx.theme));
        cx.theme.write_lines(lines, area, buf);
        let more = [(window.start > 0, Direction::Up), (window.end < ranking.rows().len(), Direction::Down)];
        let more = more.into_iter().filter_map(|(more, side)| more.then_some(side)).collect();
        let foot = Some(cx.with_keys("{graph.find} finds a node to observe"));
        let (title, remark) = match self.order {
            Order::LastMove if ranking.has_watched() => ("Watch list", "watched nodes by chance"),
            order => ("List", order.words()),
        };
        Border { title, remark: remark.into(), foot, more, in_sight: ranking.rows()[window].to_vec() }
    }
}

/// The lines that the list's headings may take.
fn headings(ranking: &Ranking) -> u16 {
    1 + u16::from(ranking.has_watched())
}

fn row_of(node: NodeKey, ranking: &Ranking) -> Option<usize> {
    ranking.rows().iter().position(|&listed| listed == node)
}
