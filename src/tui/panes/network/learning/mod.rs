//! A whole network from a table, in the Data tab: its columns, then the search, and then the edges that were learned.

pub mod columns;
mod columns_view;
mod edges_view;
pub mod outcome;
mod search;

use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use self::columns::Columns;
use self::edges_view::EdgeList;
use self::outcome::{Outcomes, Rule};
use self::search::Search;
use super::data::{CaseSource, DataTab};
use super::session::{Focus, Session, Split, Tab};
use crate::analysis::marks::Marks;
use crate::learn::{Recipe, Request};
use crate::model::NodeKey;
use crate::text::names::quoted;
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::widgets::{Tabs, click, cycled, wheel};

/// What the Data tab shows of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Columns,
    Edges,
    /// The tab as it is for any network.
    Cases,
    Score,
}

const VIEWS: [View; 4] = [View::Columns, View::Edges, View::Cases, View::Score];

pub struct Learning {
    pub columns: Columns,
    pub outcomes: Outcomes,
    search: Option<Search>,
    view: View,
    edges: EdgeList,
    /// The row that lists the views, once there is more than one.
    strip: Rect,
    /// Whether there was no graph to show, as last seen.
    was_bare: bool,
    /// The name of the open cases, the one in hand, and whether tables were fitted to them, as last seen.
    cases_seen: (Option<String>, Option<usize>, bool),
}

impl Learning {
    pub fn new(columns: Columns) -> Self {
        Self {
            columns,
            outcomes: Outcomes::default(),
            search: None,
            view: View::Columns,
            edges: EdgeList::default(),
            strip: Rect::ZERO,
            was_bare: false,
            cases_seen: Default::default(),
        }
    }

    /// `None` during a search.
    pub fn view(&self) -> Option<View> {
        let view = if self.outcomes.current().is_some() { self.view } else { View::Columns };
        self.search.is_none().then_some(view)
    }

    pub fn show(&mut self, view: View, session: &mut Session) {
        self.view = view;
        session.show(Tab::Data);
        session.focus = Focus::Panel;
    }

    pub fn turn(&mut self, by: isize) {
        self.view = cycled(&VIEWS, self.view, by);
    }

    pub fn move_by(&mut self, rows: isize, session: &Session) {
        match self.view() {
            Some(View::Columns) => self.columns.move_by(rows),
            Some(View::Edges) => self.edges.move_by(rows, &self.outcomes, session),
            Some(View::Cases | View::Score) | None => {}
        }
    }

    /// The required and forbidden edges between columns that are to be nodes.
    pub fn rules(&self) -> Vec<Rule> {
        let is_used = |rule: &&Rule| self.columns.is_used(rule.parent) && self.columns.is_used(rule.child);
        self.outcomes.rules().iter().filter(is_used).copied().collect()
    }

    /// The edits of nodes that learning would undo, in words.
    pub fn edits_at_stake(&self, session: &Session) -> Vec<String> {
        let (model, outcome) = (session.model(), self.outcomes.current());
        let is_used = |column| self.columns.is_used(column);
        let changes = outcome.into_iter().flat_map(|outcome| outcome.changes_of_nodes(model, is_used));
        let added =
            model.nodes.iter().filter(|node| outcome.and_then(|outcome| outcome.column(node.key)).is_none());
        changes.chain(added.map(|node| format!("adding {}", quoted(&node.name)))).collect()
    }

    /// Starts the search, unless the choices cannot give a network.
    pub fn learn(&mut self, session: &mut Session, cx: &mut Context) {
        if let Some(obstacle) = self.columns.obstacle(cx) {
            self.show(View::Columns, session);
            return cx.say(obstacle);
        }
        let choices = self.columns.choices();
        let mut request = Request { method: choices.method, target: choices.target, ..Request::default() };
        for rule in self.rules() {
            rule.add_to(&mut request);
        }
        let recipe = Recipe { data: choices.data.clone(), request };
        self.search = Some(Search::start(recipe, self.columns.variables(), session, cx));
        (session.tab, session.split, session.focus) = (Tab::Data, Split::Both, Focus::Panel);
    }

    pub fn cancel(&mut self) {
        self.search = None;
    }

    /// Takes in a search that is over. Says whether the network has just been replaced.
    pub fn adopt(&mut self, session: &mut Session, data: &mut DataTab, cx: &mut Context) -> bool {
        let Some(result) = self.search.as_mut().and_then(|search| search.finish(session)) else {
            return false;
        };
        let (rules, target) = (self.rules(), self.columns.choices().target);
        self.search = None;
        let adopted = result.and_then(|(recipe, learned)| {
            let edges = counted(learned.edges.len(), "edge");
            self.outcomes.adopt(recipe, learned, rules, session).map(|()| edges)
        });
        let edges = match adopted {
            Ok(edges) => edges,
            Err(cause) => {
                cx.fail(format!("Nothing was learned: {cause}."));
                return false;
            }
        };
        if let Some(node) = self.outcomes.first_node(target) {
            session.select(node);
        }
        self.columns.forget_history();
        *data = DataTab::default();
        data.score.is_training_table = true;
        data.origin = Some(CaseSource::new(self.columns.source.clone()));
        (self.view, self.cases_seen) = (View::Edges, cases_state(data));
        if session.shows(Tab::Data) {
            (session.split, session.focus) = (Split::Both, Focus::Graph);
        }
        // The key that cut the replay short is about to act on the result.
        self.outcomes.sync(session);
        session.is_learned = true;
        let next = "{edit.undo} undoes that.";
        cx.say(Rich::from(format!("Learned {edges}. ")).then(&cx.with_keys(next)));
        true
    }

    /// Gives the columns the whole pane whenever there comes to be no graph, and takes it back when there is one.
    pub fn share_pane(&mut self, session: &mut Session) {
        let is_bare = session.model().nodes.is_empty() && self.search.is_none();
        if std::mem::replace(&mut self.was_bare, is_bare) == is_bare || session.shows(Tab::Source) {
            return;
        }
        if is_bare {
            (session.tab, session.split, session.focus) = (Tab::Data, Split::PanelOnly, Focus::Panel);
        } else if session.split == Split::PanelOnly {
            session.split = Split::Both;
        }
    }

    /// Runs after the frame has shared out the pane.
    pub fn sync(&mut self, session: &mut Session, data: &DataTab, cx: &mut Context) {
        session.has_data = true;
        self.columns.sync(cx);
        self.outcomes.sync(session);
        self.outcomes.resample(self.search.is_none(), session, cx);
        session.is_learned = self.outcomes.current().is_some();
        // Someone who has just opened cases, paged through them or fitted tables to them wants to see them.
        let (was, now) = (std::mem::replace(&mut self.cases_seen, cases_state(data)), &self.cases_seen);
        if was.0 != now.0 || (was.1 != now.1 && now.1.is_some()) || (now.2 && !was.2) {
            self.view = View::Cases;
        }
        let (panel, has_views) =
            (session.areas.panel, self.outcomes.current().is_some() && self.search.is_none());
        self.strip = Rect::ZERO;
        if has_views && session.shows(Tab::Data) && panel.height > 1 {
            self.strip = Rect { height: 1, ..panel };
            session.areas.panel = Rect { y: panel.y + 1, height: panel.height - 1, ..panel };
        }
        if let Some(search) = &mut self.search {
            search.sync(session, cx);
        }
    }

    pub fn mark(&self, session: &Session, marks: &mut Marks<NodeKey>) {
        // The other tabs work with the arrows as the file has them.
        if matches!(session.panel(), None | Some(Tab::About | Tab::Data)) {
            self.outcomes.mark_directions(marks);
        }
        if session.shows(Tab::Data) && self.view() == Some(View::Edges) {
            self.edges.mark(&self.outcomes, session, marks);
        }
    }

    /// A key that is meant for the result of a search does not wait for its replay.
    pub fn hurry(&mut self, event: &Event, cx: &Context) {
        let cancels = |key| cx.keymap.keys("learning.cancel").contains(&key);
        if let Some(search) = &mut self.search
            && event.as_key_event().is_some_and(|key| !cancels(key.into()))
        {
            search.skip_replay();
        }
    }

    /// Takes the mouse. Says whether `event` was for this.
    pub fn input(&mut self, event: &Event, session: &Session) -> bool {
        if let Some(at) = click(event, self.strip) {
            self.view = self.tabs().at(at.x - self.strip.x).unwrap_or(self.view);
            return true;
        }
        if matches!(self.view(), Some(View::Cases | View::Score)) {
            return false;
        }
        if self.view() == Some(View::Columns) && self.columns.click(event) {
            return true;
        }
        wheel(event, session.areas.panel).map(|lines| self.move_by(lines.signum(), session)).is_some()
    }

    fn tabs(&self) -> Tabs<View> {
        Tabs::new(VIEWS.map(|view| (view, format!("{view:?}"))), self.view, Rich::from(" "))
    }

    /// Draws the Data tab, but for the cases and their score. During a search it draws the graph too.
    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        if let Some(search) = &self.search {
            return search.render(self.columns.has_gaps(), session.areas.panel, cx, buf);
        }
        cx.theme.write(self.tabs().line(), self.strip, buf);
        match self.view() {
            Some(View::Columns) => self.columns.render(&self.rules(), session.areas.panel, cx, buf),
            Some(View::Edges) => self.edges.render(&self.outcomes, &self.rules(), session, cx, buf),
            Some(View::Cases | View::Score) | None => {}
        }
    }

    /// What stands in for the line about beliefs.
    pub fn notice(&self, session: &Session, cx: &Context) -> Option<Rich> {
        match self.view() {
            None => Some(Rich::new("Looking for the edges that account best for the cases.", Role::Muted)),
            _ if session.model().nodes.is_empty() => {
                let invitation =
                    cx.with_keys("Press {learning.learn} to learn a network from these columns.");
                Some(if self.columns.obstacle(cx).is_none() { invitation } else { Rich::default() })
            }
            _ => None,
        }
    }

    pub fn pace(&self) -> Option<Duration> {
        self.search.as_ref().map(|_| search::PACE)
    }

    pub fn tick(&mut self) {
        if let Some(search) = &mut self.search {
            search.advance();
        }
    }
}

fn cases_state(data: &DataTab) -> (Option<String>, Option<usize>, bool) {
    (data.origin.as_ref().map(CaseSource::name), data.case, data.fit.is_some())
}
