//! The Why and Decide tabs, which show the analyses.

mod agenda;
mod answers;

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use self::agenda::{agenda, sections};
use self::answers::Answers;
use super::session::{Session, Tab};
use super::situation::Situation;
use crate::analysis::beliefs::{UNDER_PLAN, described, given};
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::working::Statement;
use crate::analysis::{ANALYSES, Action, Agenda, Analysis, DECIDE_TAB, MAX_LISTED, VERDICT, Wording};
use crate::draw::Theme;

use crate::model::NodeAt;
use crate::report::{CursorStop, Report};
use crate::text::{Rich, Role};
use crate::tui::context::Context;

use crate::tui::widgets::{Scroll, Tabs, click, cycled, mark_more, wheel};

/// All that the lines depend on besides the replies, so that they are laid out only when something changes.
#[derive(PartialEq)]
struct PanelContents {
    agenda: Agenda,
    situation: Option<Situation>,
    expanded: Option<&'static str>,
    details: bool,
    width: usize,
    height: usize,
}

#[derive(Default)]
pub struct Why {
    /// The view of the Why tab, once one has been chosen.
    why_view: Option<&'static str>,
    /// The nodes of the joint.
    pub chosen: Vec<NodeAt>,
    /// The name of the computation that has the panel to itself.
    pub expanded: Option<&'static str>,
    answers: Answers,
    /// The view that `expanded` and the state below belong to.
    shown: Option<&'static str>,
    contents: Option<PanelContents>,
    lines: Vec<Rich>,
    /// Each with the name of the computation that it is part of.
    stops: Vec<(CursorStop, &'static str)>,
    cursor: Option<usize>,
    scroll: Scroll,
}

/// The first analysis of each view of the Why tab.
fn why_views() -> impl Iterator<Item = &'static Analysis> {
    ANALYSES.iter().filter(|analysis| analysis.view != DECIDE_TAB).unique_by(|analysis| analysis.view)
}

fn question(view: &str) -> &'static str {
    sections(view).next().map_or("", |analysis| analysis.question)
}

/// The strip of views, with `view` as the current.
fn tabs(view: &'static str, width: u16) -> Tabs<&'static str> {
    Tabs::new(why_views().map(|analysis| (analysis.view, analysis.view)), view, " ".into())
        .fitted(width.into(), "")
}

impl Why {
    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        if self.answers.receive(cx) {
            self.contents = None;
        }
        if session.shows(Tab::Why)
            && session.document.structure().is_some_and(|network| !network.has_numbers())
        {
            // The usual first view would have nothing to say.
            self.why_view.get_or_insert(VERDICT[0]);
        }
        let Some(view) = self.view(session) else { return self.answers.stop() };
        if self.shown.replace(view) != Some(view) {
            self.expand(None);
        }
        let mut agenda = agenda(view, &self.chosen, session, cx);
        self.expanded.take_if(|name| agenda.computations.iter().all(|computation| computation.name != *name));
        if session.hides_answers {
            agenda.computations.retain(|computation| computation.name == VERDICT[1]);
        } else if let Some(name) = self.expanded {
            agenda.computations.retain(|computation| computation.name == name || computation.is_headline);
        } else if !cx.details {
            agenda.computations.retain(|computation| !computation.is_detail);
        }
        let (situation, area) = (session.structure(), session.areas.panel);
        self.answers.work_on(&agenda, situation.as_ref(), session, cx);
        let (width, height) = (area.width.into(), area.height.into());
        let contents =
            PanelContents { agenda, situation, expanded: self.expanded, details: cx.details, width, height };
        if self.contents.as_ref() != Some(&contents) {
            self.lay_out(&contents, cx);
        }
        self.contents = Some(contents);
    }

    fn lay_out(&mut self, contents: &PanelContents, cx: &Context) {
        let ascii = cx.theme.ascii;
        let keys = cx.with_keys(" ({panel.focus}, {why.down} to here, {why.expand})").to_string();
        let how_to_expand = if contents.expanded.is_some() { "" } else { &keys };
        let &PanelContents { width, height, .. } = contents;
        let (mut lines, mut stops, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (computation, now) in contents.agenda.computations.iter().cartesian_product(&contents.situation) {
            let Some((reply, then, is_fresh)) = self.answers.reply(computation, now) else {
                continue;
            };
            let mut report = Report::default();
            match reply {
                Ok((answer, _)) => {
                    let is_alone = contents.expanded.is_some();
                    let rows = if is_alone { MAX_LISTED } else { answer.rows_in_panel(height, lines.len()) };
                    let wording = Wording { rows, how_to_expand, ..then.wording(width as u16, cx) };
                    report = answer.report(&wording);
                }
                Err(error) if !errors.contains(&error) => {
                    errors.push(error);
                    report.say(Rich::new(error.to_string(), Role::Error));
                }
                Err(_) => {}
            }
            if !report.is_empty() && !lines.is_empty() {
                lines.push(Rich::default());
            }
            let start = lines.len();
            let added = report.lay_out(width, ascii, &mut lines);
            stops.extend(added.into_iter().map(|stop| (stop, computation.name)));
            if !is_fresh {
                for line in &mut lines[start..] {
                    *line = line.in_role(Role::Muted);
                }
            }
        }
        if let Some(advice) = &contents.agenda.advice {
            lines.extend((!lines.is_empty()).then(Rich::default));
            lines.extend(Report::default().aside(advice).lines(width, ascii));
        }
        // New findings reorder the lists, so a cursor on a node stays with that node, which keys still act on.
        self.cursor = self.cursor.and_then(|at| {
            let node = self.stops.get(at)?.0.link.node;
            let has_node = |(stop, _): &(CursorStop, &str)| stop.link.node == node;
            let stays = stops.get(at).is_some_and(has_node);
            if stays { Some(at) } else { node.and(stops.iter().position(has_node)) }
        });
        (self.lines, self.stops) = (lines, stops);
    }

    pub fn input(&mut self, event: &Event, session: &mut Session, cx: &Context) -> bool {
        let Some(view) = self.view(session).filter(|_| event.is_mouse()) else { return false };
        let [strip, body, _] = self.areas(session, cx);
        if let Some(lines) = wheel(event, session.areas.panel) {
            self.scroll.by(lines);
        } else if let Some(at) = click(event, strip).filter(|_| cx.details) {
            self.show(tabs(view, strip.width).at(at.x - strip.x).unwrap_or(view), session);
        } else if let Some(at) = click(event, body) {
            let line = self.scroll.first() + usize::from(at.y - body.y);
            self.cursor = self.stops.iter().position(|(stop, _)| stop.lines.contains(&line));
            self.select_row(session);
        }
        false
    }

    /// The view that shows as a document, with all its details. `None` until its answers are here.
    pub fn document(&self, session: &Session, cx: &Context) -> Option<Report> {
        let PanelContents { agenda, situation, .. } =
            self.contents.as_ref().filter(|_| self.view(session).is_some())?;
        let now = situation.as_ref().filter(|_| !agenda.computations.is_empty())?;
        let assumes_plan = self.view(session) != Some(DECIDE_TAB);
        let conditions = described(&now.network, &now.findings);
        let mut document = given(conditions.filter(|said| assumes_plan || said != UNDER_PLAN));
        let wording = Wording { in_document: true, ..now.page_wording(MAX_LISTED, cx.theme.digits) };
        for computation in &agenda.computations {
            let (Ok((answer, _)), _, true) = self.answers.reply(computation, now)? else { return None };
            document.section(answer.report(&wording));
        }
        let Some(Question { prompt, .. }) = self.questions(session, cx).pop() else { return Some(document) };
        let ends = [session.query_id()?, session.id(session.selected()?)?];
        let statement = Statement::of_graph(now.page_wording(MAX_LISTED, cx.theme.digits), &ends, prompt);
        Some(document.opened_by(statement.report()))
    }

    /// What practice asks about the answers that show, even if they are out of date.
    pub fn questions(&self, session: &Session, cx: &Context) -> Vec<Question> {
        let Some(PanelContents { agenda, situation: Some(now), .. }) = &self.contents else {
            return Vec::new();
        };
        let question = |computation| {
            let (reply, then, _) = self.answers.reply(computation, now)?;
            reply.as_ref().ok()?.0.question(&then.wording(session.areas.panel.width, cx))
        };
        agenda.computations.iter().filter_map(question).collect()
    }

    pub fn has_focus(&self, session: &Session) -> bool {
        session.is_in(Tab::Why) || session.is_in(Tab::Decide)
    }

    pub fn is_working(&self) -> bool {
        self.answers.is_working()
    }

    pub fn turn(&mut self, by: isize, session: &mut Session) {
        self.show(self.turned(by), session);
    }

    /// The view `by` places after the Why tab's own.
    fn turned(&self, by: isize) -> &'static str {
        let views = why_views().map(|analysis| analysis.view).collect_vec();
        cycled(&views, self.why_view.unwrap_or(views[0]), by)
    }

    /// What the panel shows, if it is one of these two tabs.
    fn view(&self, session: &Session) -> Option<&'static str> {
        let own = if session.hides_answers { VERDICT[0] } else { self.why_view.unwrap_or(ANALYSES[0].view) };
        let why = session.shows(Tab::Why).then_some(own);
        why.or(session.shows(Tab::Decide).then_some(DECIDE_TAB))
    }

    fn showing(&self, session: &Session) -> impl Iterator<Item = &'static Analysis> {
        self.view(session).into_iter().flat_map(sections)
    }

    pub fn is_about_query(&self, session: &Session) -> bool {
        self.showing(session).any(|analysis| analysis.about_query)
    }

    /// Whether the panel shows a view of the chosen nodes.
    pub fn shows_chosen_nodes(&self, session: &Session) -> bool {
        self.showing(session)
            .flat_map(|analysis| analysis.commands)
            .any(|command| command.action == Action::ToggleNode)
    }

    pub fn show(&mut self, view: &'static str, session: &mut Session) {
        if view != DECIDE_TAB {
            self.why_view = Some(view);
        }
        session.show(if view == DECIDE_TAB { Tab::Decide } else { Tab::Why });
        self.shown = Some(view);
        self.expand(None);
    }

    pub fn expand(&mut self, computation: Option<&'static str>) {
        (self.expanded, self.cursor, self.scroll) = (computation, None, Scroll::default());
    }

    pub fn mark(&self, session: &Session, marks: &mut Marks) {
        let Some(PanelContents { agenda, situation: Some(now), .. }) = &self.contents else { return };
        for computation in &agenda.computations {
            // Old marks would mislead while numbers are awaited, but the graph's own answers come within a frame.
            if let Some((Ok((_, own)), _, is_fresh)) = self.answers.reply(computation, now)
                && (is_fresh || !computation.needs_numbers)
            {
                marks.merge(own);
            }
        }
        if let Some((stop, _)) = self.stop(session).filter(|(stop, _)| !stop.link.edges.is_empty()) {
            marks.edges = stop.link.edges.iter().copied().collect();
        }
    }

    /// The row under the cursor, which shows only while the panel has the focus, and its computation's name.
    pub fn stop(&self, session: &Session) -> Option<&(CursorStop, &'static str)> {
        self.stops.get(self.cursor.filter(|_| self.has_focus(session))?)
    }

    pub fn move_by(&mut self, rows: isize, session: &mut Session, cx: &mut Context) {
        let Some(last) = self.stops.len().checked_sub(1) else { return self.scroll.by(rows) };
        let at = self.cursor.map_or(0, |at| at.saturating_add_signed(rows).min(last));
        if self.cursor.replace(at) == Some(at) {
            // There may be text beyond the first row or the last.
            return self.scroll.by(rows);
        }
        self.select_row(session);
        let (lines, [_, body, _]) = (&self.stops[at].0.lines, self.areas(session, cx));
        for line in
            [lines.end.min(self.lines.len() - 1), if at == 0 { 0 } else { lines.start - 1 }, lines.start]
        {
            self.scroll.window(self.lines.len(), body.height.into(), Some(line));
        }
    }

    /// Selects the node of the cursor's row, so that the graph shows it and the keys for a node act on it.
    fn select_row(&self, session: &mut Session) {
        if let Some(node) = self.stop(session).and_then(|(stop, _)| stop.link.node)
            && let Ok(network) = session.document.network()
        {
            let NodeAt { node, step } = network.node_at(node);
            if self.is_about_query(session) {
                session.pin_query();
            }
            session.select(node);
            if !session.model().nodes[node].is_static {
                session.document.go_to(step);
            }
        }
    }

    /// The view's question or the strip of views, the lines, and a foot with the cursor's row or what to press.
    fn areas(&self, session: &Session, cx: &Context) -> [Rect; 3] {
        let strip = u16::from(self.view(session) != Some(DECIDE_TAB));
        let foot = self.detail(session, &cx.theme).len().max((!cx.details).into()) as u16 + 1;
        let heights = [Constraint::Length(strip), Constraint::Fill(1), Constraint::Length(foot)];
        Layout::vertical(heights).areas(session.areas.panel)
    }

    fn detail(&self, session: &Session, theme: &Theme) -> Vec<Rich> {
        let area = session.areas.panel;
        let Some((stop, _)) = self.stop(session).filter(|(stop, _)| !stop.link.detail.is_empty()) else {
            return Vec::new();
        };
        let mut lines = Rich::from(stop.link.detail.as_str()).spelled(theme.ascii).wrapped(area.width.into());
        lines.truncate((area.height / 2).into());
        lines
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let Some(view) = self.view(session) else { return };
        let (theme, [strip, body, foot]) = (&cx.theme, self.areas(session, cx));
        let top =
            if cx.details { tabs(view, strip.width).line() } else { Rich::new(question(view), Role::Strong) };
        theme.write(top, strip, buf);

        let lines = &self.lines;
        let window = self.scroll.window(lines.len(), body.height.into(), None);
        let lit = self.stop(session).map_or(0..0, |(stop, _)| stop.lines.clone());
        let line = |at: usize| if lit.contains(&at) { selected(&lines[at]) } else { lines[at].clone() };
        theme.write_lines(window.clone().map(line), body, buf);
        mark_more(&window, lines.len(), body, theme, buf);

        let detail = self.detail(session, theme);
        if detail.is_empty() {
            return theme.write_lines(self.what_to_press(view, session, cx), foot, buf);
        }
        let rule = Rich::new("─".repeat(foot.width.into()), Role::Frame);
        theme.write_lines(std::iter::once(rule).chain(detail), foot, buf);
    }

    pub fn is_cancelled(&self) -> bool {
        self.answers.is_cancelled()
    }

    /// Two lines, of which the details leave room for the first.
    fn what_to_press(&self, view: &str, session: &Session, cx: &Context) -> [Rich; 2] {
        if self.is_cancelled() {
            let note = format!("Cancelled. {} starts again.", cx.key("network.retry"));
            return [Rich::new(note, Role::Warning), Rich::default()];
        }
        let (has_focus, next) = (self.has_focus(session), question(self.turned(1)));
        let is_cut = self.lines.len() > self.areas(session, cx)[1].height.into();
        let is_expanded = self.expanded.is_some();
        match (has_focus, view == DECIDE_TAB) {
            (false, _) if is_cut => ["{panel.focus}, then {why.down}, shows the rest.", ""],
            _ if session.hides_answers => ["{steps.next} asks about the next node.", ""],
            (false, false) if cx.details => ["{panel.focus}, then {why.next}, shows the next view.", ""],
            (true, false) if cx.details => ["{why.previous} and {why.next} turn the views.", ""],
            (false, false) => ["{panel.focus}, then {why.next}, asks the next question:", next],
            (true, false) => ["{why.next} asks the next question:", next],
            (false, true) if is_expanded => [
                "{panel.focus}, then {why.collapse}, goes back to the plan.",
                "Select a node to try it instead.",
            ],
            (true, true) if is_expanded => {
                ["{why.collapse} goes back to the plan.", "{panel.focus}, then an arrow, tries another node."]
            }
            (_, true) if !cx.details => {
                ["{app.details} shows what it is worth to know a node", "first, and how firm the plan is."]
            }
            (false, true) => ["Select a node to see how firm it is.", ""],
            (true, true) => ["{why.down} goes to the next row.", ""],
        }
        .map(|line| cx.with_keys(line))
    }
}

/// A line under the cursor. Bars keep their colours, since reversed they would show as gaps.
fn selected(line: &Rich) -> Rich {
    let lit = |role| if matches!(role, Role::Blue | Role::Red) { role } else { Role::Selected };
    line.parts().fold(Rich::default(), |line, (text, role)| line.and(text, lit(role)))
}
