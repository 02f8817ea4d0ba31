//! The Data tab's view of how well the query is predicted from the other columns.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::cases::{CaseSource, FitRequest};
use crate::analysis::score;
use crate::document::Snapshot;
use crate::draw::charts::calibration;
use crate::learn::score::{Predictions, Scoring, USUAL_FOLDS, relearned};
use crate::learn::{Prior, Recipe, Structure};
use crate::model::NodeKey;
use crate::progress::Progress;
use crate::report::Report;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::Session;
use crate::tui::widgets::{Scroll, mark_more};

/// From this width, the plot stands beside the figures.
const SIDE_BY_SIDE: u16 = 70;

#[derive(Clone, PartialEq)]
struct Question {
    model: Snapshot,
    target: NodeKey,
    is_held_out: bool,
    /// What was last typed at the prompt for learning, which may name a prior and a column of weights.
    request: String,
}

#[derive(Default)]
pub struct ScoreView {
    /// A document that was begun from a table lists this among its views instead.
    pub is_open: bool,
    /// Whether the network's own numbers predict, with nothing held out.
    pub is_as_given: bool,
    /// Whether the cases are the table that the network was learned from.
    pub is_training_table: bool,
    pub scroll: Scroll,
    predictions: Derived<Question, Result<Predictions, String>>,
}

impl Question {
    /// `recipe` comes with the target's column, if the network is just as that made it.
    fn answer(
        &self,
        origin: &CaseSource,
        recipe: Option<(Arc<Recipe>, usize)>,
        memory_limit: u64,
        progress: &Progress,
    ) -> anyhow::Result<Predictions> {
        if let Some((recipe, column)) = recipe.filter(|_| self.is_held_out) {
            return Ok(relearned(&recipe, column, USUAL_FOLDS, memory_limit, progress)?);
        }
        let FitRequest { settings, weight } =
            FitRequest::parse(&self.request, &self.model).unwrap_or_default();
        let structure = Structure::new(&self.model)?;
        let cases = structure.open(&origin.table, origin.ignored.clone(), weight, progress)?;
        let scoring = Scoring::read(&self.model, &structure, cases, memory_limit, progress)?;
        if !self.is_held_out {
            return Ok(scoring.as_given(self.target)?);
        }
        let prior = if let Prior::Even(count) = settings.prior { count } else { 1.0 };
        Ok(scoring.refitted(self.target, USUAL_FOLDS, prior)?)
    }
}

impl ScoreView {
    /// Works on the cases at `origin`. It is `None` while the view does not show.
    pub fn sync(
        &mut self,
        origin: Option<&CaseSource>,
        request: Option<&str>,
        recipe: Option<(Arc<Recipe>, usize)>,
        session: &Session,
        cx: &mut Context,
    ) {
        let (Some(origin), Some(target)) = (origin.cloned(), session.likely_query()) else {
            return self.predictions.stop();
        };
        let (model, request) = (session.document.snapshot(), request.unwrap_or_default().into());
        let question = Question { model, target, is_held_out: !self.is_as_given, request };
        let (recipe, memory_limit) = (recipe.filter(|_| self.is_training_table), session.solver.memory_limit);
        self.predictions.update(question, "Checking predictions", cx, move |question, progress| {
            question.answer(&origin, recipe, memory_limit, progress).map_err(|error| error.to_string())
        });
    }

    pub fn document(&self, session: &Session) -> Option<Report> {
        let called = session.model().nodes[session.likely_query()?].label();
        Some(score::document(self.predictions.fresh()?.as_ref().ok()?, called))
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let (area, mut report) = (session.areas.panel, Report::default());
        let called = session.likely_query().map(|node| session.model().nodes[node].label());
        match (called, self.predictions.fresh()) {
            (None, _) => report.say(cx.with_keys("{query.set} on a node asks how well it is predicted.")),
            (Some(called), Some(Ok(predictions))) => {
                return self.render_all(predictions, called, area, cx, buf);
            }
            (Some(_), Some(Err(error))) => report
                .say(Rich::new(format!("There is no score: {error}."), Role::Error))
                .gap()
                .say(self.keys(cx)),
            _ if self.predictions.is_cancelled() => report.say("Cancelled.").gap().say(self.keys(cx)),
            (Some(called), None) => {
                report.aside(format!("Predicting {} in each case…", cells::truncate(called, 40)))
            }
        };
        cx.theme.write_lines(cx.theme.lay_out(&report, area.width), area, buf);
    }

    fn keys(&self, cx: &Context) -> Rich {
        let method = if self.is_as_given { "holds cases out" } else { "holds no case out" };
        cx.with_keys(&format!("{{score.method}} {method}. {{query.set}} on the graph picks another node."))
    }

    /// Draws a page as long as it needs to be, and shows a window of that.
    fn render_all(
        &self,
        predictions: &Predictions,
        called: &str,
        area: Rect,
        cx: &Context,
        buf: &mut Buffer,
    ) {
        let (theme, is_wide) = (&cx.theme, area.width >= SIDE_BY_SIDE);
        let across = Rect::new(0, 0, area.width, 0);
        let [left, right] = if is_wide {
            Layout::horizontal([Constraint::Fill(1); 2]).spacing(3).areas(across)
        } else {
            [across; 2]
        };
        let figures =
            theme.lay_out(&score::figures(predictions, called, Some(left.width.into())), left.width);
        let title = theme.lay_out(&score::calibration_title(predictions), right.width);
        let notes = theme.lay_out(score::notes(predictions, called).say(self.keys(cx)), area.width);
        let [figures_height, title_height, notes_height] =
            [&figures, &title, &notes].map(|lines| lines.len() as u16);

        let title_area =
            Rect { y: if is_wide { 0 } else { figures_height + 1 }, height: title_height, ..right };
        let room = area.height.saturating_sub(title_area.bottom() + 1 + notes_height);
        let (chart, height) = calibration::chart(predictions, right.width, room, theme);
        let plot = Rect { y: title_area.bottom(), height, ..right };
        let notes_area = Rect {
            y: (plot.bottom() + u16::from(height <= room)).max(figures_height + 1),
            height: notes_height,
            ..across
        };
        let mut page = Buffer::empty(Rect { height: notes_area.bottom(), ..across });
        theme.write_lines(figures, Rect { height: figures_height, ..left }, &mut page);
        theme.write_lines(title, title_area, &mut page);
        chart.render(plot, theme, &mut page);
        theme.write_lines(notes, notes_area, &mut page);

        let window = self.scroll.window(page.area.height.into(), area.height.into(), None);
        for at in area.positions().take(window.len() * usize::from(area.width)) {
            buf[at] = page[(at.x - area.x, at.y - area.y + window.start as u16)].clone();
        }
        mark_more(&window, page.area.height.into(), area, theme, buf);
    }
}
