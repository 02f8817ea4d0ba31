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
use crate::model::NodeKey;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::launch::Launch;
use crate::tui::pane::Pane;
use crate::tui::widgets::{Motion, click};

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
            source,
        }
    }

    /// Moves the cursor of the tab that shows.
    pub fn move_in_panel(&mut self, motion: Motion, cx: &mut Context) {
        let (session, (rows, columns)) = (&mut self.session, motion.offsets(PAGE));
        match session.tab {
            Tab::About => self.about.scroll.by(rows),
            Tab::Steps => self.steps.move_by(rows),
            Tab::Table => self.table.go(motion, session, cx),
            Tab::Why if columns != 0 => self.why.turn(columns, session),
            Tab::Why | Tab::Decide => self.why.move_by(rows, session, cx),
            Tab::Sample => self.sample.move_by(rows, columns, session),
            Tab::Time => self.timeline.go(motion, session, cx),
            Tab::Data => self.data.move_row(rows, session),
            Tab::Source => {}
        }
    }

    /// What the graph is to show besides the beliefs.
    fn marks(&self) -> Marks<NodeKey> {
        let session = &self.session;
        if let Some(marks) = self.connect.marks() {
            return marks;
        }
        let Ok(network) = session.document.network() else { return Marks::default() };
        let mut marks = LiveBeliefs::marks(session);
        match session.panel() {
            Some(Tab::Steps) => self.steps.mark(session, &mut marks),
            Some(Tab::Why | Tab::Decide) => self.why.mark(session, &mut marks),
            _ => {}
        }
        let mut marks = marks.by_key(network, session.document.step());
        if let Some((node, state)) =
            session.asked_state().filter(|(node, _)| session.likely_query() == Some(*node))
        {
            marks.nodes.entry(node).or_insert(Mark::new(Role::Query, ' ')).state.get_or_insert(state);
        }
        marks
    }
}

impl Pane for NetworkPane {
    fn sync(&mut self, cx: &mut Context) {
        let session = &mut self.session;
        // Only the source changes the document here, so all that follows sees one revision.
        self.source.sync(session, cx);
        session.track_selection();
        self.data.sync(session, cx);
        self.timeline.sync(session, cx);
        self.frame.sync(session, cx);
        self.connect.sync(session, cx);
        session.follow_attention();
        self.beliefs.sync(session, cx);

        self.about.sync(session);
        self.steps.sync(session, cx);
        self.table.sync(session);
        self.why.sync(session, cx);
        self.sample.sync(session, cx);

        self.session.marks = self.marks();
        self.graph.sync(&self.session, cx);
    }

    fn input(&mut self, event: &Event, cx: &mut Context) -> bool {
        let session = &mut self.session;
        // A click anywhere ends the number that is being typed, unless that is refused.
        if click(event, cx.area).is_some()
            && (!self.table.commit(session, cx) || Frame::click(event, session, cx))
        {
            return true;
        }
        let is_taken = match session.panel() {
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
            Some(Tab::About) => self.about.render(session, cx, buf),
            Some(Tab::Steps) => self.steps.render(session, cx, buf),
            Some(Tab::Table) => self.table.render(session, cx, buf),
            Some(Tab::Why | Tab::Decide) => self.why.render(session, cx, buf),
            Some(Tab::Sample) => self.sample.render(session, cx, buf),
            Some(Tab::Time) => self.timeline.render(session, cx, buf),
            Some(Tab::Data) => self.data.render(session, cx, buf),
            Some(Tab::Source) => self.source.render(session, cx, buf),
            None => {}
        }
        self.graph.render(session, cx, buf);
    }

    fn caption(&self, cx: &Context) -> Rich {
        self.frame.caption(&self.session, cx)
    }

    fn notice(&self, cx: &Context) -> Rich {
        let session = &self.session;
        let urgent = self.connect.notice(session, cx).or_else(|| self.source.notice(session, cx));
        urgent.unwrap_or_else(|| self.beliefs.notice(session, cx))
    }

    fn pace(&self) -> Option<Duration> {
        self.steps.pace().or(self.sample.pace(&self.session))
    }

    fn tick(&mut self, cx: &mut Context) {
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
