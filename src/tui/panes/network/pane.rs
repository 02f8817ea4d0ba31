//! The parts of the Network pane, and the order in which data flows through them.

use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;

use super::about::About;
use super::autosave::Autosave;
use super::beliefs::LiveBeliefs;
use super::connect::Connect;
use super::data::DataTab;
use super::frame::Frame;
use super::graph::Graph;
use super::learning::{Learning, View};
use super::sample::Sample;
use super::session::{Focus, Session, Split, Tab};
use super::source::Source;
use super::steps::Steps;
use super::table::TableTab;
use super::timeline::Timeline;
use super::why::Why;
use crate::analysis::marks::{Mark, Marks};
use crate::config::Config;
use crate::document::Document;
use crate::io::table::DataSource;
use crate::model::NodeKey;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::launch::Launch;
use crate::tui::pane::{Pane, Quiz};
use crate::tui::practice::WITHHELD;
use crate::tui::widgets::{Motion, click, wheel};

/// The rows in a page of the panel.
const PAGE: isize = 10;

pub struct NetworkPane {
    pub session: Session,
    pub autosave: Autosave,
    beliefs: LiveBeliefs,
    frame: Frame,
    pub graph: Graph,
    pub connect: Connect,
    about: About,
    pub steps: Steps,
    pub table: TableTab,
    pub why: Why,
    pub sample: Sample,
    pub timeline: Timeline,
    pub data: DataTab,
    /// Here if the document was begun from a table.
    pub learning: Option<Learning>,
    /// The table that was last opened as cases, even if it did not suit the network.
    pub last_table: Option<DataSource>,
    pub source: Source,
}

impl NetworkPane {
    pub fn new(config: &Config, launch: Launch) -> Self {
        let session = Session::new(launch.document, config.memory_limit(), launch.seed);
        Self::with_session(session, Autosave::new(launch.state_folder.as_deref()))
    }

    /// Starts afresh on another document.
    pub fn open(&mut self, document: Document) {
        let (session, method) = (self.session.with_document(document), self.steps.preferred);
        *self = Self::with_session(session, std::mem::take(&mut self.autosave));
        self.steps.preferred = method;
    }

    fn with_session(mut session: Session, autosave: Autosave) -> Self {
        let mut source = Source::default();
        if session.document.opening_fault.is_some() {
            source.enter(&mut session);
        }
        Self {
            session,
            autosave,
            beliefs: LiveBeliefs::default(),
            frame: Frame::default(),
            graph: Graph::default(),
            connect: Connect::default(),
            about: About::default(),
            steps: Steps::default(),
            table: TableTab::default(),
            why: Why::default(),
            sample: Sample::default(),
            timeline: Timeline::default(),
            data: DataTab::default(),
            learning: None,
            last_table: None,
            source,
        }
    }

    /// Whether the Data tab has the cases, and not the columns of a table or what is learned from them.
    fn has_cases_on_top(&self) -> bool {
        self.learning
            .as_ref()
            .map_or(!self.data.score.is_open, |learning| learning.view() == Some(View::Cases))
    }

    pub fn shows_score(&self) -> bool {
        let is_chosen = |learning: &Learning| learning.view() == Some(View::Score);
        self.session.shows(Tab::Data) && self.learning.as_ref().map_or(self.data.score.is_open, is_chosen)
    }

    fn sync_score(&mut self, cx: &mut Context) {
        let origin = self.data.origin.as_ref().filter(|_| self.shows_score());
        let outcome = self.learning.as_ref().and_then(|learning| learning.outcomes.unedited());
        let column =
            outcome.zip(self.session.likely_query()).and_then(|(outcome, node)| outcome.column(node));
        let recipe = outcome.map(|outcome| outcome.recipe.clone()).zip(column);
        self.data.score.sync(origin, self.data.request.as_deref(), recipe, &self.session, cx);
    }

    pub fn is_in_cases(&self) -> bool {
        self.session.is_in(Tab::Data) && self.has_cases_on_top()
    }

    /// Moves the cursor of the tab that shows.
    pub fn move_in_panel(&mut self, motion: Motion, cx: &mut Context) {
        let (has_cases, has_score) = (self.has_cases_on_top(), self.shows_score());
        let (session, (rows, columns)) = (&mut self.session, motion.offsets(PAGE));
        match self.learning.as_mut().filter(|_| session.tab == Tab::Data) {
            Some(learning) if columns != 0 => return learning.turn(columns),
            _ if has_score => return self.data.score.scroll.by(rows),
            Some(learning) if !has_cases => return learning.move_by(rows, session),
            _ => {}
        }
        match session.tab {
            Tab::About => self.about.scroll.by(rows),
            Tab::Steps => self.steps.move_by(rows),
            Tab::Table => self.table.go(motion, session, cx),
            Tab::Why if columns != 0 && cx.is_practising() => cx.say(cx.with_keys(WITHHELD)),
            Tab::Why if columns != 0 => self.why.turn(columns, session),
            Tab::Why | Tab::Decide => self.why.move_by(rows, session, cx),
            Tab::Sample => self.sample.move_by(rows, columns, session),
            Tab::Time => self.timeline.go(motion, session, cx),
            Tab::Data => self.data.move_row(rows, session),
            Tab::Source => {}
        }
    }

    /// What the graph is to show besides the beliefs.
    fn marks(&self, cx: &Context) -> Marks<NodeKey> {
        let session = &self.session;
        if let Some(marks) = self.connect.marks() {
            return marks;
        }
        let Some(network) = session.document.network().ok().or(session.document.structure()) else {
            return Marks::default();
        };
        let mut marks = LiveBeliefs::marks(session);
        match session.panel() {
            Some(Tab::Steps) => self.steps.mark(session, &mut marks),
            _ if cx.is_asking() || session.withholds_panel() => {}
            Some(Tab::Why | Tab::Decide) => self.why.mark(session, &mut marks),
            _ => {}
        }
        for mark in marks.nodes.values_mut().filter(|mark| cx.is_asking() && mark.role == Role::Lit) {
            mark.state = None;
        }
        let mut marks = marks.by_key(network, session.document.step());
        if let Some((node, state)) =
            session.asked_state().filter(|(node, _)| session.likely_query() == Some(*node))
        {
            marks.nodes.entry(node).or_insert(Mark::new(Role::Query, ' ')).state.get_or_insert(state);
        }
        if let Some(learning) = &self.learning {
            learning.mark(session, &mut marks);
        }
        marks
    }

    /// Takes in a network that has been learned, which opens as any other does.
    fn adopt_learned(&mut self, cx: &mut Context) {
        if self
            .learning
            .as_mut()
            .is_some_and(|learning| learning.adopt(&mut self.session, &mut self.data, cx))
        {
            self.graph = Graph::default();
        }
    }
}

impl Pane for NetworkPane {
    fn sync(&mut self, cx: &mut Context) {
        self.adopt_learned(cx);
        let session = &mut self.session;
        // Only learning and the source change the document here, so all that follows sees one revision.
        self.source.sync(session, cx);
        session.track_selection();
        self.data.sync(session, cx);
        self.timeline.sync(session, cx);
        if let Some(learning) = &mut self.learning {
            learning.share_pane(session);
        }
        self.frame.sync(session, cx);
        if let Some(learning) = &mut self.learning {
            learning.sync(session, &self.data, cx);
        }
        self.connect.sync(session, cx);
        session.follow_attention();
        self.beliefs.sync(session, cx);

        self.about.sync(session);
        self.steps.sync(session, cx);
        let is_worked_out = session.shows(Tab::Steps) && self.steps.has_result() && !cx.is_asking();
        if session.hides_answers != (cx.is_practising() && !is_worked_out) {
            session.hides_answers ^= true;
            self.beliefs.sync(session, cx);
        }
        self.table.sync(session);
        self.why.sync(session, cx);
        self.sample.sync(session, cx);
        self.sync_score(cx);

        self.session.marks = self.marks(cx);
        self.graph.sync(&self.session, cx);
    }

    fn input(&mut self, event: &Event, cx: &mut Context) -> bool {
        if let Some(learning) = self.learning.as_mut().filter(|learning| learning.view().is_none()) {
            learning.hurry(event, cx);
            self.adopt_learned(cx);
            return self.session.shows(Tab::Data) && event.is_mouse();
        }
        if let Some(lines) = wheel(event, self.session.areas.panel).filter(|_| self.shows_score()) {
            self.data.score.scroll.by(lines);
            return true;
        }
        let session = &mut self.session;
        // A click anywhere ends the number that is being typed, unless that is refused.
        if click(event, cx.area).is_some()
            && (!self.table.commit(session, cx) || Frame::click(event, session, cx))
        {
            return true;
        }
        let is_taken = match session.panel() {
            Some(Tab::Data)
                if self.learning.as_mut().is_some_and(|learning| learning.input(event, session)) =>
            {
                true
            }
            Some(Tab::About) => self.about.input(event, session),
            Some(Tab::Steps) => self.steps.input(event, session),
            Some(Tab::Table) => self.table.input(event, session, cx),
            Some(Tab::Why | Tab::Decide) => self.why.input(event, session, cx),
            Some(Tab::Time) => self.timeline.input(event, session, cx),
            Some(Tab::Data) => self.data.input(event, session),
            Some(Tab::Source) => self.source.input(event, session, cx),
            Some(Tab::Sample) | None => false,
        };
        is_taken || self.graph.point(event, session, cx)
    }

    fn render(&self, cx: &Context, buf: &mut Buffer) {
        let session = &self.session;
        Frame::render(session, cx, buf);
        match session.panel() {
            _ if cx.is_asking() => {}
            _ if session.withholds_panel() => {
                let note = cx.with_keys("This tab would give the answers away. {steps.next} goes on with the questions, and {practice.toggle} ends practice.");
                cx.theme.write_lines(note.wrapped(session.areas.panel.width.into()), session.areas.panel, buf)
            }
            Some(Tab::About) => self.about.render(session, cx, buf),
            Some(Tab::Steps) => self.steps.render(session, cx, buf),
            Some(Tab::Table) => self.table.render(session, cx, buf),
            Some(Tab::Why | Tab::Decide) => self.why.render(session, cx, buf),
            Some(Tab::Sample) => self.sample.render(session, cx, buf),
            Some(Tab::Time) => self.timeline.render(session, cx, buf),
            Some(Tab::Data) if self.shows_score() => self.data.score.render(session, cx, buf),
            Some(Tab::Data) if self.has_cases_on_top() => self.data.render(session, cx, buf),
            Some(Tab::Source) => self.source.render(session, cx, buf),
            Some(Tab::Data) | None => {}
        }
        let learning = self.learning.as_ref().filter(|_| session.shows(Tab::Data) && !session.hides_answers);
        if let Some(learning) = learning {
            learning.render(session, cx, buf);
        }
        // A search draws the graph that it has so far.
        if learning.is_none_or(|learning| learning.view().is_some()) {
            self.graph.render(session, cx, buf);
        }
    }

    fn caption(&self, cx: &Context) -> Rich {
        self.frame.caption(&self.session, cx)
    }

    fn notice(&self, cx: &Context) -> Rich {
        let session = &self.session;
        let urgent = self.connect.notice(session, cx).or_else(|| self.source.notice(session, cx));
        let urgent = urgent.or_else(|| self.learning.as_ref()?.notice(session, cx));
        urgent.unwrap_or_else(|| self.beliefs.notice(session, cx))
    }

    fn quiz(&self, cx: &Context) -> Quiz {
        let session = &self.session;
        let questions = match session.panel() {
            Some(Tab::Steps) => self.steps.questions(session, cx),
            Some(Tab::Why) => self.why.questions(session, cx),
            _ => Vec::new(),
        };
        let is_busy =
            session.choosing_node || session.shows(Tab::Source) || session.document.network().is_err();
        let next = match session.panel() {
            Some(Tab::Why) => {
                "{steps.next} asks about the next node. {evidence.cycle} observes the selected one."
            }
            _ if is_busy || !session.hides_answers => "",
            _ => "The answers are hidden. {steps.next} goes on, and {practice.toggle} ends practice.",
        };
        Quiz { questions, area: session.areas.panel, next }
    }

    fn pace(&self) -> Option<Duration> {
        self.learning
            .as_ref()
            .and_then(Learning::pace)
            .or(self.steps.pace())
            .or(self.sample.pace(&self.session))
    }

    fn tick(&mut self, cx: &mut Context) {
        if let Some(learning) = self.learning.as_mut().filter(|learning| learning.pace().is_some()) {
            return learning.tick();
        }
        match self.session.tab {
            Tab::Steps => self.steps.tick(),
            Tab::Sample => self.sample.tick(&self.session, cx),
            _ => {}
        }
    }

    fn reset_view(&mut self) {
        (self.session.split, self.session.focus) = (Split::Both, Focus::Graph);
        self.session.enter_scenario(0);
        self.steps.reset();
    }

    fn takes_text(&self) -> bool {
        self.table.is_typing() || self.takes_line_feeds()
    }

    /// Lines that are pasted without being marked so bring their own indentation, which `Enter` would add to.
    fn takes_line_feeds(&self) -> bool {
        self.session.is_in(Tab::Source)
    }
}
