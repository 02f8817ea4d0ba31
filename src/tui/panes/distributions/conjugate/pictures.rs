//! What each tab draws. With more room, a tab brings in its neighbours.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::{Conjugate, Digest, Tab};
use crate::explain::distributions::conjugacy::why;
use crate::explain::distributions::conjugate::{prediction, setting, stage_table};
use crate::plot::Theme;
use crate::plot::charts::{Stack, conjugate as charts};
use crate::stats::Span;
use crate::stats::conjugate::{Summary, Update};
use crate::text::{Report, Rich, Role};
use crate::tui::panes::distributions::lesson::{footnote, split_rows};

/// The fewest rows in which a chart is worth adding.
const SHORTEST_CHART: u16 = 9;
/// The width that the three formulas need.
const WHY_WIDTH: u16 = 50;

pub(super) struct Pictures<'a> {
    pub lesson: &'a Conjugate,
    pub update: Update<'a>,
    pub digest: &'a Digest,
    pub theme: &'a Theme,
}

impl Pictures<'_> {
    pub fn draw(&self, tab: Tab, area: Rect, buf: &mut Buffer) {
        let (update, theme) = (self.update, self.theme);
        let mut note = Report::default();
        match tab {
            Tab::Sharpen if area.height >= 32 => {
                let [above, below] = split_rows(area, area.height * 11 / 20 - 1);
                self.stack(above, buf);
                self.update_and_why(below, buf);
            }
            Tab::Sharpen => self.stack(area, buf),
            Tab::Update => {
                note.aside(setting(update.prior.model()));
                self.update(footnote(&note, SHORTEST_CHART, area, theme, buf), buf);
            }
            Tab::Why => {
                let lines = theme.lay_out(&why(update, theme.digits), area.width);
                let [above, below] = split_rows(area, lines.len() as u16);
                theme.write_lines(lines, above, buf);
                if below.height >= SHORTEST_CHART {
                    self.update(below, buf);
                }
            }
            Tab::Predict => {
                note.say(
                    Rich::new("Next: ", Role::Muted)
                        .and(prediction(&update.posterior(), theme.digits), Role::Plain),
                );
                let area = footnote(&note, SHORTEST_CHART, area, theme, buf);
                charts::predictive(update.prior, &self.digest.seen, area.width).render(area, theme, buf);
            }
            Tab::Joint => {
                let truth = self.lesson.truth().map(|truth| (truth.of(0), truth.of(1)));
                let area =
                    footnote(note.aside(setting(update.prior.model())), SHORTEST_CHART, area, theme, buf);
                charts::joint(update, self.lesson.zoomed, truth).render(area, theme, buf);
            }
            Tab::Shapes => drop(charts::gamma_shapes().render(area, theme, buf)),
        }
    }

    /// The usual stages and the selected one, thinned from the middle to at most `most`.
    fn stages(&self, most: usize) -> Vec<&Summary> {
        let all = self.digest.whole.stages().chain([self.update.data]).sorted_by_key(|data| data.count());
        let mut stages = all.dedup_by(|a, b| a.count() == b.count()).collect_vec();
        while stages.len() > most.max(3) {
            let middle = stages.len() / 2;
            stages.remove(if stages[middle].count() == self.update.data.count() {
                middle - 1
            } else {
                middle
            });
        }
        stages
    }

    /// It does not depend on N, so it holds still while observations play in.
    fn span(&self) -> Span {
        match self.lesson.zoomed {
            true => charts::span_of_posterior(self.update),
            false => charts::span_of_stages(self.update, &self.digest.whole.stages().collect_vec()),
        }
    }

    fn update(&self, area: Rect, buf: &mut Buffer) {
        let truth = self.lesson.truth().map(|truth| truth.of(self.update.unknown));
        charts::update(self.update, self.span(), truth).render(area, self.theme, buf);
    }

    fn update_and_why(&self, area: Rect, buf: &mut Buffer) {
        if area.width < WHY_WIDTH + 40 {
            return self.update(area, buf);
        }
        let [left, right] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(WHY_WIDTH)]).spacing(2).areas(area);
        self.update(left, buf);
        self.theme.write_lines(
            self.theme.lay_out(&why(self.update, self.theme.digits), right.width),
            right,
            buf,
        );
    }

    /// The sparklines, with their table beside them if there is room and else under them.
    fn stack(&self, area: Rect, buf: &mut Buffer) {
        let (update, theme) = (self.update, self.theme);
        let span = charts::span_of_stages(update, &self.digest.whole.stages().collect_vec());
        let table = |stages: &[&Summary]| {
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
            let feet = charts::stages(update, &stages, span)
                .render(left, theme, buf)
                .into_iter()
                .map(|row| row.bottom() - 1);
            for (line, y) in lines.into_iter().zip([area.y].into_iter().chain(feet)) {
                theme.write(line, Rect { y, height: 1, ..right }, buf);
            }
        } else {
            let stages = self.stages(Stack::capacity(area.height - 1) / 2);
            let lines = table(&stages);
            let [above, below] = split_rows(area, area.height.saturating_sub(lines.len() as u16 + 1));
            let rows = charts::stages(update, &stages, span).render(above, theme, buf);
            let y = rows.last().map_or(below.y, |row| (row.bottom() + 3).min(below.y));
            theme.write_lines(lines, Rect { y, height: area.bottom() - y, ..area }, buf);
        }
    }
}
