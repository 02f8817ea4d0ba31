//! The Why and Decide tabs. Each topic is a few questions, put to the worker one at a time while it shows.

mod commands;
mod page;
mod question;
mod replies;
mod tint;
mod topic;
mod view;

use crossterm::event::Event;
use ratatui::buffer::Buffer;

use self::page::{Page, Recipe, Stop};
use self::question::Question;
use self::replies::{Replies, Reply, Request};
use self::topic::{Agenda, Choices, Topic};
use super::session::{Session, Situation, Tab};
use crate::progress::Progress;
use crate::tui::command::Command;
use crate::tui::context::Context;
use crate::tui::part::{Pane, Part, View};
use crate::tui::scroll::{Scroll, click, wheel};

const WORK: &str = "Analysing";

pub fn join(pane: Pane<Session>) -> Pane<Session> {
    pane.with(Why::default())
}

#[derive(Default)]
struct Why {
    /// The topic of the Why tab.
    view: Topic,
    choices: Choices,
    /// A question of the kind that has the panel to itself.
    expanded: Option<Question>,
    replies: Replies,
    running: Option<Request>,
    /// What the user cancelled, and the count of retries then.
    cancelled_at: Option<(Request, u64)>,
    /// What the state above belongs to: a count of the documents opened, and a topic.
    shown: (u64, Option<Topic>),
    recipe: Option<Recipe>,
    page: Page,
    cursor: Option<usize>,
    scroll: Scroll,
}

impl Part for Why {
    type Shared = Session;
    const GROUP: &'static str = "Network: why";
    const COMMANDS: &'static [Command<Self>] = commands::COMMANDS;

    fn is_focused(&self, session: &Session) -> bool {
        session.is_in(Tab::Why) || session.is_in(Tab::Decide)
    }

    fn sync(&mut self, cx: &mut Context<Self>) {
        if self.shown.0 != cx.shared.opened {
            *self = Self { running: self.running.take(), shown: (cx.shared.opened, None), ..Self::default() };
        }
        let Some(topic) = self.topic(cx.shared) else { return self.keep_working(None, cx) };
        if self.shown.1.replace(topic) != Some(topic) {
            self.expand(None);
        }
        let mut agenda = Agenda::of(topic, &self.choices, cx.shared, |command| cx.key(command));
        self.expanded.take_if(|kind| !agenda.questions.iter().any(|question| question.is_same_kind(kind)));
        if let Some(kind) = &self.expanded {
            agenda
                .questions
                .retain(|question| question.is_same_kind(kind) || matches!(question, Question::Answer(_)));
        }
        let (situation, area) = (cx.shared.situation(), cx.shared.areas.panel);
        self.keep_working(situation.as_ref().and_then(|now| self.replies.next(&agenda.questions, now)), cx);
        let (width, height, received) = (area.width.into(), area.height.into(), self.replies.received);
        let recipe = Recipe { agenda, situation, in_full: self.expanded.is_some(), width, height, received };
        if self.recipe.as_ref() != Some(&recipe) {
            self.turn_to(Page::new(&recipe, &self.replies, cx.theme()));
        }
        self.mark(&recipe, cx.shared);
        self.recipe = Some(recipe);
    }

    fn input(&mut self, event: &Event, cx: &mut Context<Self>) -> bool {
        let Some(topic) = self.topic(cx.shared).filter(|_| event.is_mouse()) else { return false };
        let parts = self.parts(cx.shared, &cx.theme());
        if let Some(lines) = wheel(event, cx.shared.areas.panel) {
            self.scroll.by(lines);
        } else if let Some(at) = click(event, parts.strip) {
            let mut end = usize::from(parts.strip.x);
            let clicked = view::strip(topic, parts.strip.width).into_iter().find(|(_, label)| {
                end += label.width() + 1;
                usize::from(at.x) < end
            });
            self.show(clicked.map_or(topic, |(topic, _)| topic), cx.shared);
        } else if let Some(at) = click(event, parts.body) {
            let line = self.scroll.first() + usize::from(at.y - parts.body.y);
            self.cursor = self.page.stops.iter().position(|stop| stop.lines.contains(&line));
            self.select_row(cx.shared);
        }
        // The frame sees every click as well, to move the focus.
        false
    }

    fn cancelled(&mut self, cx: &mut Context<Self>) {
        self.cancelled_at = self.running.take().map(|request| (request, cx.shared.retries));
    }

    fn render(&self, session: &Session, view: &View, buf: &mut Buffer) {
        if let Some(topic) = self.topic(session) {
            self.draw(topic, session, view, buf);
        }
    }
}

impl Why {
    /// What the panel shows, if it is one of these two tabs.
    fn topic(&self, session: &Session) -> Option<Topic> {
        session.shows(Tab::Why).then_some(self.view).or(session.shows(Tab::Decide).then_some(Topic::Decision))
    }

    fn show(&mut self, topic: Topic, session: &mut Session) {
        if topic != Topic::Decision {
            self.view = topic;
        }
        session.show(if topic == Topic::Decision { Tab::Decide } else { Tab::Why });
        self.shown.1 = Some(topic);
        self.expand(None);
    }

    fn expand(&mut self, question: Option<Question>) {
        (self.expanded, self.cursor, self.scroll) = (question, None, Scroll::default());
    }

    /// New findings reorder the lists, so a cursor on a node stays with that node, which keys still act on.
    fn turn_to(&mut self, page: Page) {
        let node_at = |page: &Page, at: usize| page.stops.get(at).map(|stop| stop.row.node);
        self.cursor = self.cursor.and_then(|at| {
            let node = node_at(&self.page, at)?;
            let same_node = || page.stops.iter().position(|stop| node.is_some() && stop.row.node == node);
            (node_at(&page, at) == Some(node)).then_some(at).or_else(same_node)
        });
        self.page = page;
    }

    /// Makes `wanted` the one job that runs, so that nothing holds the engine for an answer nobody will see.
    fn keep_working(&mut self, wanted: Option<Request>, cx: &mut Context<Self>) {
        let session = &*cx.shared;
        self.cancelled_at
            .take_if(|(request, retries)| wanted.as_ref() != Some(request) || *retries != session.retries);
        // The beliefs on the graph come first, and there is one engine for both.
        let must_wait = |request: &Request| {
            request.question.needs_numbers()
                && session.posteriors.stale
                && self.running.as_ref() != Some(request)
        };
        let wanted = wanted.filter(|request| self.cancelled_at.is_none() && !must_wait(request));
        if wanted == self.running {
            return;
        }
        self.running = wanted.clone();
        let solver = session.solver.clone();
        let answer = move |request: Request, progress: &Progress| {
            let Situation { network, findings } = &request.situation;
            let result = solver.with(network, |engine| request.question.answer(engine, findings, progress));
            Reply { request, result }
        };
        // With nothing wanted, an empty job takes the place of the one that runs.
        cx.work(
            WORK,
            move |progress| wanted.map(|request| answer(request, progress)),
            |why, reply, _| {
                why.running = None;
                reply.into_iter().for_each(|reply| why.replies.receive(reply));
            },
        );
    }

    fn mark(&self, recipe: &Recipe, session: &mut Session) {
        let Some(situation) = &recipe.situation else { return };
        for question in &recipe.agenda.questions {
            // Old marks would mislead while numbers are awaited, but the graph's own answers come within a frame.
            if let Some((Reply { result: Ok(answer), .. }, fresh)) = self.replies.to(question, situation)
                && (fresh || !question.needs_numbers())
            {
                session.marks.merge(&answer.marks);
            }
        }
        if let Some(stop) = self.stop(session).filter(|stop| !stop.row.edges.is_empty()) {
            session.marks.edges = stop.row.edges.iter().copied().collect();
        }
    }

    /// The row under the cursor, which shows only while the panel has the focus.
    fn stop(&self, session: &Session) -> Option<&Stop> {
        self.page.stops.get(self.cursor.filter(|_| self.is_focused(session))?)
    }

    fn move_by(&mut self, rows: isize, cx: &mut Context<Self>) {
        let Some(last) = self.page.stops.len().checked_sub(1) else { return self.scroll.by(rows) };
        let at = self.cursor.map_or(0, |at| at.saturating_add_signed(rows).min(last));
        if self.cursor.replace(at) == Some(at) {
            // There may be text beyond the first row or the last.
            return self.scroll.by(rows);
        }
        self.select_row(cx.shared);
        let (lines, height) =
            (&self.page.stops[at].lines, self.parts(cx.shared, &cx.theme()).body.height.into());
        for line in
            [lines.end.min(self.page.lines.len() - 1), if at == 0 { 0 } else { lines.start - 1 }, lines.start]
        {
            self.scroll.window(self.page.lines.len(), height, Some(line));
        }
    }

    /// Selects the node of the cursor's row, so that the graph shows it and the keys for a node act on it.
    fn select_row(&self, session: &mut Session) {
        if let Some(node) = self.stop(session).and_then(|stop| stop.row.node) {
            if self.topic(session) == Some(Topic::Drivers) {
                commands::pin_query(session);
            }
            session.select(node);
        }
    }
}
