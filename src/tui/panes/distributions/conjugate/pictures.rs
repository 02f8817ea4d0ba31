//! What each tab draws. With more room, a tab brings in its neighbours.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::{Conjugate, ConjugateTab, Summaries};
use crate::analysis::distributions::conjugate::{prediction, setting, stage_table, why};
use crate::analysis::distributions::stories;
use crate::draw::Theme;
use crate::draw::charts::{Chart, PLOT_CELLS, Plot, Stack, conjugate as charts};
use crate::report::Report;
use crate::stats::Interval;
use crate::stats::conjugate::{ConjugateModel, SufficientStatistics, Update};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::distributions::lesson::{footnote, split_rows};

/// The fewest rows in which a chart is worth adding.
const SHORTEST_CHART: u16 = 9;
/// The width that the three formulas need.
const WHY_WIDTH: u16 = 50;
/// From this height on, the update has room for the stack under it.
const ROOM_FOR_BOTH: u16 = 32;

pub(super) struct Pictures<'a> {
    lesson: &'a Conjugate,
    update: Update<'a>,
    summaries: &'a Summaries,
    theme: &'a Theme,
    details: bool,
}

/// The most of `height` that gives each of `rows` rows the same share.
fn even(rows: usize, height: u16) -> u16 {
    Stack::height(rows, (Stack::capacity(height) / rows).max(1) as u16).min(height)
}

impl<'a> Pictures<'a> {
    /// `None` until the observations are in.
    pub fn new(lesson: &'a Conjugate, cx: &'a Context) -> Option<Self> {
        let (update, summaries) = lesson.update().zip(lesson.summaries())?;
        Some(Self { lesson, update, summaries, theme: &cx.theme, details: cx.details })
    }

    /// The tab's own chart, for a file.
    pub fn plot(&self, tab: ConjugateTab) -> Plot {
        let Self { update, details, .. } = *self;
        match tab {
            ConjugateTab::Update | ConjugateTab::Why => Plot::Chart(self.update()),
            ConjugateTab::Sharpen => Plot::Stack(charts::stages(
                update,
                &self.stages(usize::MAX),
                self.steady_span(update),
                details,
            )),
            ConjugateTab::Predict => {
                Plot::Chart(charts::predictive(update.prior, &self.summaries.seen, PLOT_CELLS.0, details))
            }
            ConjugateTab::Joint => Plot::Chart(self.joint()),
            ConjugateTab::Shapes => Plot::Stack(charts::shapes(update)),
        }
    }

    pub fn draw(&self, tab: ConjugateTab, area: Rect, buf: &mut Buffer) {
        let (update, theme) = (self.update, self.theme);
        theme.write(stories::seen(update, &self.summaries.latest, area.width.into(), theme.ascii), area, buf);
        let head = 1 + u16::from(area.height >= ROOM_FOR_BOTH);
        let area = Rect { y: area.y + head, height: area.height.saturating_sub(head), ..area };
        match tab {
            ConjugateTab::Update if area.height >= ROOM_FOR_BOTH => {
                let [above, below] = split_rows(area, area.height - 17);
                self.update_and_why(above, buf);
                self.stack(below, buf);
            }
            ConjugateTab::Sharpen => self.stack(area, buf),
            ConjugateTab::Update => {
                self.update().render(self.above_setting(SHORTEST_CHART, area, buf), theme, buf)
            }
            ConjugateTab::Why => match self.why(area, buf) {
                below if below.height >= SHORTEST_CHART => self.update().render(below, theme, buf),
                below => _ = self.above_setting(0, below, buf),
            },
            ConjugateTab::Predict => self.predictive(area, buf),
            ConjugateTab::Joint => {
                let mut rings = Report::default();
                rings.aside("Rings join equal densities, 1 and 2 sd out.");
                let area = footnote(&rings, SHORTEST_CHART, area, theme, buf);
                self.joint().render(area, theme, buf);
            }
            ConjugateTab::Shapes => _ = charts::shapes(update).render(area, theme, buf),
        }
    }

    /// With details, states the model at the foot of `area`, if that leaves `least` rows, and gives those above.
    fn above_setting(&self, least: u16, area: Rect, buf: &mut Buffer) -> Rect {
        if !self.details {
            return area;
        }
        footnote(Report::default().aside(setting(self.lesson.model)), least, area, self.theme, buf)
    }

    /// Writes why the prior is conjugate, and gives the room that is left below.
    fn why(&self, area: Rect, buf: &mut Buffer) -> Rect {
        let Theme { ascii, digits, .. } = *self.theme;
        let lines = self.theme.lay_out(&why(self.update, area.width.into(), ascii, digits), area.width);
        let [above, below] = split_rows(area, lines.len() as u16);
        self.theme.write_lines(lines, above, buf);
        below
    }

    fn predictive(&self, mut area: Rect, buf: &mut Buffer) {
        if self.details {
            let next = prediction(&self.update.posterior(), self.theme.digits);
            let next = Rich::new("Next: ", Role::Muted).and(next, Role::Plain);
            area = footnote(Report::default().say(next), SHORTEST_CHART, area, self.theme, buf);
        }
        charts::predictive(self.update.prior, &self.summaries.seen, area.width, self.details)
            .render(area, self.theme, buf);
    }

    /// The usual stages and the selected one, thinned from the middle to at most `most`.
    fn stages(&self, most: usize) -> Vec<&SufficientStatistics> {
        let all = self.summaries.whole.stages().chain([self.update.data]).sorted_by_key(|data| data.count());
        let mut stages = all.dedup_by(|a, b| a.count() == b.count()).collect_vec();
        while stages.len() > most.max(3) {
            let middle = stages.len() / 2;
            let is_selected = stages[middle].count() == self.update.data.count();
            stages.remove(middle - usize::from(is_selected));
        }
        stages
    }

    /// The axis of an unknown. Unless zoomed, it holds still while observations play in.
    fn span(&self, unknown: usize) -> Interval {
        let update = Update { unknown, ..self.update };
        if self.lesson.zoomed {
            return charts::span_of_posterior(update);
        }
        self.steady_span(update)
    }

    fn steady_span(&self, update: Update) -> Interval {
        if self.lesson.model == ConjugateModel::BetaBernoulli && self.lesson.truth().is_some() {
            return Interval::UNIT;
        }
        charts::span_of_stages(update, &self.summaries.whole.stages().collect_vec())
    }

    fn joint(&self) -> Chart {
        let truth = self.lesson.truth().map(|truth| (truth.of(0), truth.of(1)));
        charts::joint(self.update, [0, 1].map(|unknown| self.span(unknown)), truth)
    }

    fn update(&self) -> Chart {
        let truth = self.lesson.truth().map(|truth| truth.of(self.update.unknown));
        charts::update(
            self.update,
            self.span(self.update.unknown),
            truth,
            self.lesson.case().marked,
            self.details,
        )
    }

    fn update_and_why(&self, area: Rect, buf: &mut Buffer) {
        if !self.details || area.width < WHY_WIDTH + 40 {
            return self.update().render(area, self.theme, buf);
        }
        let [left, right] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(WHY_WIDTH)]).spacing(2).areas(area);
        self.update().render(left, self.theme, buf);
        let below = self.why(right, buf);
        if below.height >= SHORTEST_CHART {
            self.predictive(below, buf);
        }
    }

    /// The sparklines. With details, their table is beside them if there is room and else under them.
    fn stack(&self, area: Rect, buf: &mut Buffer) {
        let (update, theme) = (self.update, self.theme);
        let span = self.steady_span(update);
        if !self.details {
            let stages = self.stages(Stack::capacity(area.height));
            let area = Rect { height: even(stages.len(), area.height), ..area };
            charts::stages(update, &stages, span, false).render(area, theme, buf);
            return;
        }
        let table = |stages: &[&SufficientStatistics]| {
            let lines =
                |brief| stage_table(update, stages, brief, theme.digits - 1).lines(usize::MAX, theme.ascii);
            let whole = lines(false);
            if whole[0].width() <= area.width.into() { whole } else { lines(true) }
        };
        let stages = self.stages(Stack::capacity(area.height));
        let lines = table(&stages);
        let width = lines[0].width() as u16;
        if area.width >= width + 44 {
            let [left, right] =
                Layout::horizontal([Constraint::Fill(1), Constraint::Length(width)]).spacing(2).areas(area);
            let left = Rect { height: even(stages.len(), left.height), ..left };
            let rows = charts::stages(update, &stages, span, true).render(left, theme, buf);
            let feet = rows.into_iter().map(|row| row.bottom() - 1);
            for (line, y) in lines.into_iter().zip([area.y].into_iter().chain(feet)) {
                theme.write(line, Rect { y, height: 1, ..right }, buf);
            }
        } else {
            let stages = self.stages(Stack::capacity(area.height.saturating_sub(2)) / 2);
            let lines = table(&stages);
            let [above, below] =
                split_rows(area, even(stages.len(), area.height.saturating_sub(lines.len() as u16 + 1)));
            charts::stages(update, &stages, span, true).render(above, theme, buf);
            self.above_setting(lines.len() as u16, below, buf);
            theme.write_lines(lines, below, buf);
        }
    }
}
