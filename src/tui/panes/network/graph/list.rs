//! The list view: every node in a row, sorted to show what the evidence has changed.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::super::session::{Session, Situation};
use super::surround::{Surround, stage};
use super::{Cx, Graph, longest_names, room, subject};
use crate::diagram::Direction;
use crate::infer::Beliefs;
use crate::network::{Draft, Findings, NodeId};
use crate::plot::Theme;
use crate::plot::graph::Columns;
use crate::text::{Role, names};
use crate::tui::chrome::{hint, without_last_gap};
use crate::tui::latest::Latest;
use crate::tui::part::View;
use crate::tui::scroll::Scroll;

/// From this width on there is room for both the last change and the change from the prior.
const WIDE: u16 = 60;
/// Below this width there is room for neither.
const NARROW: u16 = 32;

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    LastMove,
    FromPrior,
    Name,
    File,
}

impl Order {
    fn next(self) -> Self {
        match self {
            Self::LastMove => Self::FromPrior,
            Self::FromPrior => Self::Name,
            Self::Name => Self::File,
            Self::File => Self::LastMove,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::LastMove => "by last move",
            Self::FromPrior => "by move from prior",
            Self::Name => "by name",
            Self::File => "in file order",
        }
    }
}

#[derive(Default)]
pub struct List {
    order: Order,
    /// `None` inside if the priors do not fit in memory.
    priors: Latest<(Situation, u64), Option<Arc<Beliefs>>>,
    sorted_for: Option<Basis>,
    rows: Vec<NodeId>,
    scroll: Scroll,
    /// The row to keep in view, until the user scrolls.
    cursor: Option<usize>,
}

/// All that the order of the rows depends on.
struct Basis {
    order: Order,
    draft: Arc<Draft>,
    /// The beliefs now and those that they are measured from, for the orders that use them.
    beliefs: [Option<Arc<Beliefs>>; 2],
}

impl Basis {
    fn is(&self, other: &Self) -> bool {
        let addresses =
            |basis: &Self| basis.beliefs.each_ref().map(|beliefs| beliefs.as_ref().map(Arc::as_ptr));
        self.order == other.order
            && Arc::ptr_eq(&self.draft, &other.draft)
            && addresses(self) == addresses(other)
    }
}

impl List {
    pub fn next_order(&mut self) {
        self.order = self.order.next();
    }

    pub fn scroll(&mut self, lines: isize) {
        self.scroll.by(lines);
        self.cursor = None;
    }

    pub fn sync(&mut self, sought: Option<NodeId>, cx: &mut Cx) {
        self.ask_for_priors(cx);
        let session = &*cx.shared;
        let by_move = matches!(self.order, Order::LastMove | Order::FromPrior);
        let beliefs = [session.posteriors.current.as_ref(), self.baseline(self.order, session)];
        let beliefs = beliefs.map(|beliefs| beliefs.filter(|_| by_move).cloned());
        let basis = Basis { order: self.order, draft: session.document.draft().clone(), beliefs };
        if !self.sorted_for.as_ref().is_some_and(|sorted_for| sorted_for.is(&basis)) {
            (self.rows, self.sorted_for) = (self.sorted(session), Some(basis));
            // What moved most is what the user came to see.
            (self.scroll, self.cursor) = (
                Scroll::default(),
                session.selected().filter(|_| !by_move).and_then(|node| self.row_of(node)),
            );
        } else if let Some(node) = sought {
            self.cursor = self.row_of(node);
        }
    }

    fn row_of(&self, node: NodeId) -> Option<usize> {
        self.rows.iter().position(|&listed| listed == node)
    }

    fn ask_for_priors(&mut self, cx: &mut Cx) {
        let Some(Situation { network, .. }) = cx.shared.situation() else {
            return self.priors = Latest::default();
        };
        if self
            .priors
            .ask((Situation { network: network.clone(), findings: Findings::default() }, cx.shared.retries))
        {
            let solver = cx.shared.solver.clone();
            let job = move |progress: &_| {
                let nodes = network.ids().collect_vec();
                solver.with(&network, |engine| engine.beliefs(&Findings::default(), &nodes, progress))
            };
            cx.work("Finding the priors", job, |graph: &mut Graph, priors, _| {
                graph.list.priors.receive(priors.ok().map(Arc::new));
            });
        }
    }

    /// The beliefs that a move is measured from. Before any change, the last move is the one from the prior.
    fn baseline<'a>(&'a self, order: Order, session: &'a Session) -> Option<&'a Arc<Beliefs>> {
        let previous = session.posteriors.previous.as_ref().filter(|_| order != Order::FromPrior);
        previous.or(self.priors.fresh().and_then(Option::as_ref))
    }

    /// The change in each state of `node` since the baseline of `order`.
    fn changes<'a>(&'a self, node: NodeId, order: Order, session: &'a Session) -> impl Iterator<Item = f64> {
        let now = session.posteriors.current.as_ref().and_then(|beliefs| beliefs.of(node));
        let before = self.baseline(order, session).and_then(|beliefs| beliefs.of(node));
        now.into_iter().flatten().zip(before.into_iter().flatten()).map(|(now, before)| now - before)
    }

    fn sorted(&self, session: &Session) -> Vec<NodeId> {
        let (nodes, findings) = (&session.draft().nodes, session.document.findings());
        // A finding is a cause of the moves, not one of them: the one just made leads, and the others come last.
        let rank =
            |&node: &NodeId| match findings.state(node) {
                Some(_) if session.selected() == Some(node) => i64::MIN,
                Some(_) => i64::MAX,
                None => -(self.changes(node, self.order, session).map(f64::abs).fold(0.0, f64::max) * 1e9)
                    .round() as i64,
            };
        match self.order {
            Order::LastMove | Order::FromPrior => (0..nodes.len()).sorted_by_cached_key(rank).collect(),
            Order::Name => {
                (0..nodes.len()).sorted_by_cached_key(|&node| nodes[node].label().to_lowercase()).collect()
            }
            Order::File => (0..nodes.len()).collect(),
        }
    }

    /// Up and down go by a row, and left and right by a page.
    pub fn step(&self, from: NodeId, direction: Direction, session: &Session) -> Option<NodeId> {
        let page = room(session).height.saturating_sub(1) as isize;
        let by = match direction {
            Direction::Up => -1,
            Direction::Down => 1,
            Direction::Left => -page,
            Direction::Right => page,
        };
        let (row, first) = (self.row_of(from)?, self.scroll.first());
        // A selection that is out of sight starts again from the top of what shows.
        let in_sight = self.cursor.is_some() || (first..first + page as usize).contains(&row);
        let to = if in_sight { row.saturating_add_signed(by) } else { first };
        self.rows.get(to).or(self.rows.last()).copied()
    }

    /// The rows that show, and their place under the heading.
    fn window(&self, session: &Session, theme: &Theme) -> (Range<usize>, Rect) {
        let stage = stage(session, theme);
        let area = Rect { y: stage.y + 1, height: stage.height - 1, width: stage.width - 1, ..stage };
        (self.scroll.window(self.rows.len(), area.height.into(), self.cursor), area)
    }

    pub fn hit(&self, at: Position, session: &Session, theme: &Theme) -> Option<NodeId> {
        let (mut window, area) = self.window(session, theme);
        Some(self.rows[window.nth(at.y.checked_sub(area.y)?.into())?])
    }

    /// The state that moved most, unless the node has an obvious one.
    fn state_to_show(&self, node: NodeId, session: &Session) -> usize {
        let subject = subject(session, node);
        let obvious = subject.singled.or(subject.fixed()).or(names::affirmative(&subject.variable.states));
        // Of a rise and a fall of one size, the rise says more.
        let size = |change: f64| change.abs() + change * 1e-6;
        let changes =
            self.changes(node, self.order, session).map(size).enumerate().filter(|(_, size)| *size > 1e-9);
        let most = changes.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(state, _)| state);
        obvious.or(most).unwrap_or_else(|| subject.headline())
    }

    pub fn render(&self, session: &Session, view: &View, buf: &mut Buffer) -> Surround {
        let (theme, (window, area)) = (view.theme, self.window(session, view.theme));
        let (orders, titles): (&[_], &[_]) = match self.order {
            _ if area.width >= WIDE => (&[Order::LastMove, Order::FromPrior], &["last", "in all"]),
            _ if area.width < NARROW => (&[], &[]),
            Order::FromPrior => (&[Order::FromPrior], &["in all"]),
            _ => (&[Order::LastMove], &["last"]),
        };
        let shown = &self.rows[window.clone()];
        let longest = longest_names(0..self.rows.len(), session.draft());
        let columns = Columns::new(area.width.into(), longest, orders.len(), theme);
        theme.write(columns.heading(titles, theme), Rect { y: area.y - 1, height: 1, ..area }, buf);
        let row = |&node: &NodeId| {
            let state = self.state_to_show(node, session);
            let changes =
                orders.iter().map(|&order| self.changes(node, order, session).nth(state)).collect_vec();
            columns.row(&subject(session, node), state, &changes, theme)
        };
        theme.write_lines(shown.iter().map(row), area, buf);
        let next = hint(&view.key("graph.sort"), self.order.next().words());
        let foot = if area.width < 44 {
            without_last_gap(&next)
        } else {
            next.and("↑↓", Role::Plain).and(" in % points", Role::Muted)
        };
        let more = [(window.start > 0, Direction::Up), (window.end < self.rows.len(), Direction::Down)];
        let more = more.into_iter().filter_map(|(more, side)| more.then_some(side)).collect();
        Surround { title: "List", remark: self.order.words().into(), foot: Some(foot), more }
    }
}
