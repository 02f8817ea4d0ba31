//! The Time tab: a row for each node and a column for each step, over the selected node's beliefs as curves.

mod curves;
mod grid;

use std::ops::Range;
use std::sync::Arc;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

pub use self::curves::fault_in_words;
use self::curves::{Curves, step_axis};
use self::grid::Grid;
use super::about::story;
use super::session::{Focus, Session, Tab};
use super::situation::Situation;
use crate::analysis::trajectory::Trajectory;
use crate::document::Revision;
use crate::model::{MAX_STEPS, TimedFindings};
use crate::report::Report;
use crate::text::Rich;
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::widgets::{Motion, Scroll, click, wheel};

/// Beliefs are found in whole stretches of this many steps, so that few moves wait for them.
const STRETCH: usize = 128;
/// The steps of prediction that show past the cursor and the last finding.
const AHEAD: usize = 3;
/// The lines that are kept for the sentence, so that the chart holds still.
const SENTENCE: u16 = 3;
const LEAST_CHART: u16 = 9;
/// In fewer lines than this, the legend and the axis would leave the curves no height.
const FLAT_CHART: u16 = 7;
/// Enough for the usual labels of the y axis.
const LEAST_GUTTER: u16 = 5;
/// The cells that a step takes in the chart, however long the series.
const LEAST_STEP: u16 = 2;
/// The story shows only if it leaves the chart this many lines.
const ROOMY_CHART: u16 = 14;

#[derive(Default)]
pub struct Timeline {
    tracked: Derived<(Revision, TimedFindings, usize), Arc<Trajectory>>,
    /// Stands in where the tracker refuses.
    unrolled: Derived<Situation, Arc<Trajectory>>,
    rows: Scroll,
    columns: Scroll,
    charted: Scroll,
}

/// Where everything is in the panel.
struct Page<'a> {
    story: (Vec<Rich>, Rect),
    /// The lines of the story that have no room above the grid.
    untold: Vec<Rich>,
    grid: Grid<'a>,
    /// With the steps that it spans, which are more than the grid's if the series is long.
    chart: (Range<usize>, Rect),
    /// The cells left of the plot.
    gutter: u16,
    sentence: Rect,
}

impl Timeline {
    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        if session.tab == Tab::Time && !session.document.repeats() {
            (session.tab, session.focus) = (Tab::About, Focus::Graph);
        }
        let Some(network) = session.document.network().ok().filter(|_| session.document.repeats()).cloned()
        else {
            (*self, session.trajectory) = (Self::default(), None);
            return;
        };
        let (document, limit) = (&session.document, session.solver.memory_limit);
        let steps =
            (document.scenario().steps().max(document.step()) + STRETCH / 2).next_multiple_of(STRETCH);
        let key = (document.revision(), session.all_findings().clone(), steps);
        self.tracked.update(key, "Following the series", cx, move |(_, findings, steps), progress| {
            Arc::new(Trajectory::tracked(&network, findings, *steps, limit, progress))
        });
        let fresh = match (self.tracked.fresh().cloned(), session.situation()) {
            (Some(refused), Some(situation)) if refused.falls_short_of(&situation.network) => {
                self.unrolled.update(situation, "Unrolling", cx, move |now, progress| {
                    Arc::new(refused.by_unrolling(&now.network, &now.findings, limit, progress))
                });
                self.unrolled.fresh().cloned()
            }
            (tracked, _) => {
                self.unrolled.stop();
                tracked
            }
        };
        let stale = session.trajectory.take().map(|(trajectory, _)| (trajectory, false));
        session.trajectory = fresh.map(|trajectory| (trajectory, true)).or(stale);
    }

    pub fn go(&self, motion: Motion, session: &mut Session, cx: &mut Context) {
        let page = self.page(session, cx).chart.0.len() as isize;
        let (nodes, step) = (&session.model().nodes, session.document.step());
        match (motion, motion.offsets(page)) {
            (Motion::Up | Motion::Down, (by, _)) => {
                let at = session.selected().and_then(|node| nodes.position(node)).unwrap_or(0);
                if let Some(&node) = nodes.keys().get(at.saturating_add_signed(by)) {
                    session.select(node);
                }
            }
            (Motion::Last, _) => session.document.go_to(session.all_findings().steps().saturating_sub(1)),
            (_, (pages, steps)) => session.document.go_to(step.saturating_add_signed(pages + steps)),
        }
    }

    /// A click selects a cell, and another observes it. The wheel moves through time.
    pub fn input(&self, event: &Event, session: &mut Session, cx: &mut Context) -> bool {
        if let Some(steps) = wheel(event, session.areas.panel) {
            session.document.go_to(session.document.step().saturating_add_signed(steps.signum()));
            return true;
        }
        let Some(at) = click(event, session.areas.panel) else { return false };
        let Page { grid, chart: (steps, area), gutter, .. } = self.page(session, cx);
        let (node, mut step) = grid.hit(at);
        if let Some(column) = at.x.checked_sub(area.x + gutter).filter(|_| area.contains(at)) {
            let width = area.width - gutter;
            let (span, _) = step_axis(&steps).ticks(width);
            step = Some(span.at((f64::from(column) + 0.5) / f64::from(width)).round() as usize);
        }
        if node.is_some() && (node, step) == (session.selected(), Some(session.document.step())) {
            cx.run("evidence.cycle");
        }
        if let Some(node) = node {
            session.select(node);
        }
        if let Some(step) = step {
            session.document.go_to(step);
        }
        true
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let Page { story, untold, grid, chart: (steps, area), gutter, sentence } = self.page(session, cx);
        cx.theme.write_lines(story.0, story.1, buf);
        grid.render(buf);
        let Some(curves) = Curves::of_selected(session) else { return };
        let mut place = sentence;
        match curves.chart(steps, area.width - gutter, cx.details).filter(|_| area.height >= FLAT_CHART) {
            Some(chart) => chart.gutter(gutter).render(area, &cx.theme, buf),
            None => {
                place = Rect { y: area.y + 1, height: sentence.bottom().saturating_sub(area.y + 1), ..area }
            }
        }
        let sentence = if self.tracked.is_cancelled() || self.unrolled.is_cancelled() {
            cx.with_keys("The beliefs are out of date. {network.retry} works them out.")
        } else if curves.repeats_answer() && (1..=place.height.into()).contains(&untold.len()) {
            return cx.theme.write_lines(untold, place, buf);
        } else {
            curves.sentence(cx)
        };
        let lines = cx.theme.lay_out(Report::default().say(sentence), place.width);
        cx.theme.write_lines(lines, place, buf);
    }

    fn page<'a>(&self, session: &'a Session, cx: &'a Context) -> Page<'a> {
        let (area, step) = (session.areas.panel, session.document.step());
        let nodes = session.model().nodes.len();
        let around_rows = Grid::height(session, 0);
        let rows = nodes.min(area.height.saturating_sub(around_rows + LEAST_CHART + SENTENCE).max(2).into());
        let rows = rows.min(usize::from(area.height / 3));
        let grid_height = Grid::height(session, rows);
        let spare = area.height.saturating_sub(grid_height + ROOMY_CHART + SENTENCE);
        let mut story = cx.theme.lay_out(&story(session), area.width);
        let mut untold = Vec::new();
        if story.len() < spare.into() {
            story.push(Rich::default());
        } else {
            untold = story.split_off(1);
            let has_room = area.height > grid_height + LEAST_CHART + SENTENCE;
            story.truncate(usize::from(has_room && session.model().name.is_some()));
        }
        let free = area.height.saturating_sub(story.len() as u16 + grid_height + SENTENCE);
        let [above, below] = [LEAST_CHART, ROOMY_CHART].map(|least| u16::from(free > least));
        let chart_height = (free - above - below).min(area.width / 4 + 2);
        let heights = [story.len() as u16, grid_height, above, chart_height, below];
        let heights = heights.map(Constraint::Length).into_iter().chain([Constraint::Fill(1)]);
        let [story_area, grid_area, _, chart_area, _, sentence] = Layout::vertical(heights).areas(area);

        let selected = session.selected().and_then(|node| session.model().nodes.position(node));
        let mut grid = Grid::new(session, cx, grid_area, self.rows.window(nodes, rows, selected));
        let reach = session.all_findings().steps().max(step + 1) + AHEAD;
        // Each window keeps a step in sight on either side of the cursor.
        let window = |scroll: &Scroll, width: usize| {
            let total = reach.max(width).min(MAX_STEPS);
            for cursor in [step.saturating_sub(1), step + 1] {
                scroll.window(total, width, Some(cursor));
            }
            scroll.window(total, width, Some(step))
        };
        grid.steps = window(&self.columns, grid.capacity());
        let widest = usize::from((area.width - LEAST_GUTTER) / LEAST_STEP);
        let charted = (session.all_findings().steps() + AHEAD).min(widest).max(grid.capacity());
        // A chart of the same steps as the grid lines up with its columns.
        let gutter = if charted == grid.capacity() { grid.gutter } else { LEAST_GUTTER };
        Page {
            gutter,
            story: (story, story_area),
            untold,
            grid,
            chart: (window(&self.charted, charted), chart_area),
            sentence,
        }
    }
}
