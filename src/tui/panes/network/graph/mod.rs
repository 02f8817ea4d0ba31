//! The graph's half of the pane: four views of the nodes, and the keys and clicks that move among them.

mod canvas;
mod focus;
mod layout;
mod ranking;
mod relevant;
mod rows;
mod view;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEventKind};
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use self::canvas::Canvas;
use self::focus::FocusView;
use self::ranking::{ListView, Order, Ranking};
use self::relevant::RelevantView;
use self::view::{invite, room};
use super::session::{Focus, Session, Split};
use crate::diagram::Direction::{self, Left, Up};
use crate::draw::graph::Zoom;
use crate::model::{Finding, NodeKey};
use crate::tui::context::Context;
use crate::tui::widgets::{click, wheel};

/// A network opens as a graph if it has no more nodes than this, or if the window has [`CELLS_PER_NODE`] for
/// each. Of any other, a window would show little but wires, so it opens on the nodes that bear on its query
/// if those are as few, and else in the focus view. So does one that was just learned, whose edges are the news.
const MOST_ALWAYS_DRAWN: usize = 40;
const CELLS_PER_NODE: usize = 100;
/// Cells are about half as wide as they are tall.
const COLUMNS_A_LINE: i32 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Canvas,
    Focus,
    List,
    Relevant,
}

#[derive(Default)]
pub struct Graph {
    /// Whether the first view has been chosen, which takes knowing the room.
    has_opened: bool,
    mode: Mode,
    canvas: Canvas,
    relevant: RelevantView,
    focus: FocusView,
    list: ListView,
    ranking: Ranking,
    /// The selected node and the followed one, as last seen.
    last_seen: [Option<NodeKey>; 2],
    /// Where the mouse was when it last dragged.
    grip: Option<(u16, u16)>,
}

impl Graph {
    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        if session.areas.graph.is_empty() {
            return;
        }
        if !std::mem::replace(&mut self.has_opened, true) {
            let most = (room(session).area() as usize / CELLS_PER_NODE).max(MOST_ALWAYS_DRAWN);
            self.mode = if session.model().nodes.len() <= most {
                Mode::Canvas
            } else if session.model().nodes.iter().any(|node| node.diagnosis.is_watched()) {
                Mode::List
            } else if !session.is_learned
                && session.document.query().is_some()
                && self.relevant.choose_nodes(session) <= most
            {
                Mode::Relevant
            } else {
                Mode::Focus
            };
        }
        let Some(selected) = session.selected() else { return };
        let followed = session.marks.follow;
        // Whichever of the two changed last is the one to keep in view.
        let sought = match std::mem::replace(&mut self.last_seen, [Some(selected), followed]) {
            [_, before] if before != followed => followed.or(Some(selected)),
            [before, _] => (before != Some(selected)).then_some(selected),
        };
        match self.mode {
            Mode::Canvas => {
                let of_chance =
                    || session.model().nodes.iter().positions(|node| node.cpd().is_some()).collect();
                self.canvas.only = (!session.aside.is_empty()).then(of_chance);
                self.canvas.sync(sought, session, cx)
            }
            Mode::Relevant => self.relevant.sync(sought, session, cx),
            Mode::Focus => {
                self.focus.sync(sought, session);
                self.ranking.sync(Order::FromPrior, session);
            }
            Mode::List => self.list.sync(&mut self.ranking, sought, session),
        }
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        if session.areas.graph.is_empty() {
            return;
        }
        let border = match self.mode {
            _ if session.selected().is_none() => invite(session, cx, buf),
            Mode::Canvas => self.canvas.render(session, cx, buf),
            Mode::Relevant => self.relevant.render(session, cx, buf),
            Mode::Focus => self.focus.render(&self.ranking, session, cx, buf),
            Mode::List => self.list.render(&self.ranking, session, cx, buf),
        };
        border.render(session, &cx.theme, buf);
    }

    /// Selects a node that may be far away, and centres the view on it.
    pub fn jump_to(&mut self, node: NodeKey, session: &mut Session) {
        session.select(node);
        self.last_seen[0] = None;
        self.focus.forget();
    }

    /// Lays the graph out afresh.
    pub fn tidy(&mut self, session: &mut Session) {
        self.show_drawn(session).tidy();
    }

    /// Shows the whole graph, unless the view is one that is drawn.
    fn show_drawn(&mut self, session: &mut Session) -> &mut Canvas {
        self.show(if self.mode == Mode::Relevant { Mode::Relevant } else { Mode::Canvas }, session);
        self.drawn()
    }

    fn drawn(&mut self) -> &mut Canvas {
        if self.mode == Mode::Relevant { &mut self.relevant.canvas } else { &mut self.canvas }
    }

    pub fn show_relevant(&mut self, session: &mut Session) {
        self.show(Mode::Relevant, session);
    }

    fn show(&mut self, mode: Mode, session: &mut Session) {
        if session.split == Split::PanelOnly {
            (session.split, session.focus) = (Split::Both, Focus::Graph);
        }
        if self.mode != mode {
            // Forgetting the selection makes the new view seek it.
            (self.mode, self.last_seen[0]) = (mode, None);
            self.focus.forget();
            self.relevant.forget();
        }
    }

    pub fn next_view(&mut self, session: &mut Session) {
        let next = match self.mode {
            Mode::Canvas => Mode::Focus,
            Mode::Focus => Mode::List,
            Mode::List => Mode::Relevant,
            Mode::Relevant => Mode::Canvas,
        };
        self.show(next, session);
    }

    pub fn show_list(&mut self, session: &mut Session) {
        self.show(Mode::List, session);
    }

    pub fn sort(&mut self, session: &mut Session) {
        if self.mode == Mode::List {
            self.list.next_order();
        }
        self.show(Mode::List, session);
    }

    /// Zooms a step from what shows or, with no `step`, to whatever fits. Gives the zoom if the step could not
    /// go past it.
    pub fn zoom(&mut self, step: Option<fn(Zoom) -> Zoom>, session: &mut Session) -> Option<Zoom> {
        let was_drawn =
            matches!(self.mode, Mode::Canvas | Mode::Relevant) && session.split != Split::PanelOnly;
        let layout = &mut self.show_drawn(session).layout;
        let before = layout.zoom();
        layout.chosen = step.map(|step| step(before));
        layout.chosen.filter(|&zoom| was_drawn && zoom == before)
    }

    pub fn step(&mut self, direction: Direction, session: &mut Session) {
        let Some(from) = session.selected() else { return };
        let to = match self.mode {
            // With the graph out of sight, its directions mean nothing.
            _ if session.areas.graph.is_empty() => {
                let (nodes, by) =
                    (&session.model().nodes, if matches!(direction, Up | Left) { -1 } else { 1 });
                nodes.position(from).and_then(|at| nodes.keys().get(at.saturating_add_signed(by))).copied()
            }
            Mode::Canvas | Mode::Relevant => self.drawn().neighbour(from, direction, session),
            Mode::Focus => self.focus.step(from, direction, session),
            Mode::List => self.list.step(&self.ranking, from, direction, session),
        };
        session.select(to.unwrap_or(from));
        self.last_seen[0] = None;
    }

    /// Pans by thirds of the room.
    pub fn pan(&mut self, across: i32, down: i32, session: &Session, cx: &Context) {
        let room = room(session);
        self.scroll(across * i32::from(room.width / 3), down * i32::from(room.height / 3), None, session, cx);
    }

    /// Scrolls by cells. `row` is where the mouse is, if it was the mouse.
    fn scroll(&mut self, across: i32, down: i32, row: Option<u16>, session: &Session, cx: &Context) {
        match self.mode {
            _ if session.areas.graph.is_empty() => {}
            Mode::Canvas | Mode::Relevant => self.drawn().camera.pan(across, down),
            Mode::Focus => self.focus.scroll(down as isize, row, session, &cx.theme),
            Mode::List => self.list.scroll(down as isize),
        }
    }
}

impl Graph {
    /// Takes the mouse: a click selects a node or observes a state, the wheel scrolls, and a drag pans.
    /// Says whether `event` was for the graph.
    pub fn point(&mut self, event: &Event, session: &mut Session, cx: &Context) -> bool {
        let Some(mouse) = event.as_mouse_event().filter(|_| session.selected().is_some()) else {
            return false;
        };
        let (room, grip) = (room(session), self.grip.take());
        if let Some(at) = click(event, room) {
            self.grip = Some(at.into());
            self.click(at, session, cx);
            return true;
        }
        let inside = room.contains(Position::new(mouse.column, mouse.row));
        let (across, down) = match (mouse.kind, wheel(event, room), grip) {
            (_, Some(lines), _) if mouse.modifiers.contains(KeyModifiers::SHIFT) => {
                (lines as i32 * COLUMNS_A_LINE, 0)
            }
            (_, Some(lines), _) => (0, lines as i32),
            (MouseEventKind::ScrollLeft, ..) if inside => (-3 * COLUMNS_A_LINE, 0),
            (MouseEventKind::ScrollRight, ..) if inside => (3 * COLUMNS_A_LINE, 0),
            (MouseEventKind::Drag(MouseButton::Left), _, Some((x, y))) => {
                self.grip = Some((mouse.column, mouse.row));
                (i32::from(x) - i32::from(mouse.column), i32::from(y) - i32::from(mouse.row))
            }
            _ => return false,
        };
        self.scroll(across, down, Some(mouse.row), session, cx);
        true
    }

    fn click(&mut self, at: Position, session: &mut Session, cx: &Context) {
        let theme = cx.theme;
        let hit = match self.mode {
            Mode::Canvas | Mode::Relevant => self.drawn().hit(at, session, &theme),
            Mode::Focus => self.focus.hit(&self.ranking, at, session, &theme),
            Mode::List => self.list.hit(&self.ranking, at, session, &theme).map(|node| (node, None)),
        };
        let Some((node, state)) = hit else { return };
        session.select(node);
        // The node is in view already, and must not slide from under the mouse. The focus view is the
        // exception, since it must recentre on a node that is outside its Markov blanket.
        self.last_seen[0] = Some(node).filter(|_| self.mode != Mode::Focus);
        if let Some(state) = state.filter(|_| !session.choosing_node) {
            let observed = Finding::observed(state);
            let again = session.findings().get(node) == Some(&observed);
            session.set_finding(node, if again { Finding::default() } else { observed });
        }
    }
}
