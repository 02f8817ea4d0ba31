//! Gaussian: the marginals and conditionals of a Gaussian are Gaussian.

mod parameters;
pub mod scene;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use self::scene::Scene;
use super::lesson::{Lesson, footnote, split_rows};
use super::pane::LessonPane;
use super::parameter::{Parameter, Step, typed_range};
use crate::analysis::distributions::{gaussian as words, questions, stories};
use crate::analysis::practice::Question;
use crate::config;
use crate::draw::Theme;
use crate::draw::charts::{Chart, PLOT_CELLS, Plot, gaussian as charts, point_letter};
use crate::report::Report;
use crate::stats::bias::{Bias, MAX_SAMPLES, SAMPLE_SIZE, SAMPLES};
use crate::stats::pair::Slice;
use crate::stats::{Interval, ValueRange};
use crate::text::number::{counted, percent};
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::derived::Derived;

/// The fewest rows in which a chart is worth drawing above its working.
const SHORTEST_CHART: u16 = 8;
/// From this height on, the slice has room for the bias under it.
const ROOM_FOR_BOTH: u16 = 38;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum GaussianTab {
    #[default]
    Slice,
    Bias,
}

pub struct Gaussians {
    start: config::GaussianConfig,
    pub scene: Scene,
    /// Always that of the scene.
    slice: Slice,
    /// Whether the slice goes up while it plays.
    rising: bool,
    sample_size: f64,
    samples: f64,
    pub seed: u64,
    bias: Derived<[u64; 3], Option<Bias>>,
}

impl Gaussians {
    pub fn new(start: config::GaussianConfig, seed: u64) -> Self {
        let checked = "the settings were checked when they were read";
        let scene = if start.is_given() {
            let mut scene = Scene::new(start.joint().expect(checked), None).expect(checked);
            scene.given[1] = Some(start.slice());
            scene
        } else {
            Scene::heights()
        };
        let (slice, sample_size, samples) = (scene.slice().expect(checked), start.sample_size, start.samples);
        Self { start, scene, slice, rising: false, sample_size, samples, seed, bias: Derived::default() }
    }

    pub fn restarted(&self) -> Self {
        Self::new(self.start.clone(), self.seed)
    }

    /// Makes an edit, unless it leaves no Gaussian to draw.
    pub fn change(&mut self, edit: impl FnOnce(&mut Scene) -> Result<(), String>) -> Result<(), String> {
        let mut scene = self.scene.clone();
        edit(&mut scene)?;
        (self.slice, self.scene) = (scene.slice().map_err(|error| error.to_string())?, scene);
        Ok(())
    }

    fn cursor(&self) -> f64 {
        self.scene.cursor.unwrap_or(self.slice.likeliest().mode())
    }

    /// The contours and the densities, for `height` rows.
    fn slice_charts(&self, height: u16, details: bool) -> [Chart; 2] {
        let (slice, x, spans) = (&self.slice, self.cursor(), self.scene.spans(&self.slice));
        let contours = charts::sliced(slice, self.scene.contours(), spans, self.scene.points(slice), height);
        let densities = charts::marginal_and_conditional(slice, spans[0], self.scene.marked, details);
        [
            contours.points("", Role::Strong, details.then_some((x, slice.at))),
            densities.points("", Role::Strong, details.then(|| (x, slice.conditional.at(x)))),
        ]
    }

    fn draw_slice(&self, mut area: Rect, cx: &Context, buf: &mut Buffer) {
        let (slice, theme) = (&self.slice, &cx.theme);
        if cx.details {
            let working = words::working(slice, area.width.into(), theme.ascii, theme.digits);
            area = footnote(&working, SHORTEST_CHART, area, theme, buf);
        }
        let [left, right] =
            Layout::horizontal([Constraint::Fill(1); 2]).spacing(1 + area.width / 70).areas(area);
        let [contours, densities] = self.slice_charts(area.height, cx.details);
        contours.render(left, theme, buf);
        densities.render(right, theme, buf);
    }

    fn draw_bias(&self, area: Rect, theme: &Theme, buf: &mut Buffer) {
        if let Some(Some(bias)) = self.bias.last() {
            let mut table = Report::default();
            table.table(words::estimates(bias, &self.slice.pair, theme.digits));
            let area = footnote(&table, SHORTEST_CHART + 2, area, theme, buf);
            charts::bias(bias, &self.slice.pair).render(area, theme, buf);
        }
    }

    /// Sweeps the slice up and down through the contours.
    fn sweep(&mut self) -> bool {
        let (whole, up) =
            if self.slice.is_mixed() { (&*self.scene.joint, self.scene.up) } else { (&self.slice.pair, 1) };
        let (at, deviation) = (self.slice.at, whole.deviation(up));
        let travel = Interval::around(whole.mean()[up], 2.5 * deviation);
        self.rising = if travel.contains(at) { self.rising } else { at < travel.low };
        let at = at.clamp(travel.low, travel.high);
        let next = Step::within(deviation / 2.0).from(at, self.rising, ValueRange::Real);
        let moved = self.change(|scene| {
            scene.given[scene.up] = Some(next);
            Ok(())
        });
        moved.is_ok()
    }
}

impl LessonPane<Gaussians> {
    /// Shows `scene` in place of the one before, which undo brings back.
    pub fn present(&mut self, scene: Scene) -> Result<(), String> {
        self.lesson.change(|old| {
            *old = scene;
            Ok(())
        })?;
        (self.tab, self.cursor, self.playing) = (GaussianTab::Slice, 0, false);
        Ok(())
    }
}

impl Lesson for Gaussians {
    type Tab = GaussianTab;
    type Setup = (Scene, f64, f64);
    const TYPE_COMMAND: &'static str = "gaussian.type";

    fn setup(&self) -> Self::Setup {
        (self.scene.clone(), self.sample_size, self.samples)
    }

    fn restore(&mut self, setup: Self::Setup) {
        (self.scene, self.sample_size, self.samples) = setup;
        self.slice = self.scene.slice().expect("the scene had a slice before");
    }

    fn names(&self) -> Vec<&str> {
        self.scene.joint.names().iter().map(String::as_str).collect()
    }

    fn tabs(&self, _shown: GaussianTab, details: bool) -> Vec<(GaussianTab, &'static str)> {
        let mut tabs = vec![(GaussianTab::Slice, "Observe")];
        tabs.extend(
            (details && !self.slice.is_mixed()).then_some((GaussianTab::Bias, "Bias of the ML covariance")),
        );
        tabs
    }

    fn story(&self, _tab: GaussianTab) -> String {
        stories::gaussian(&self.slice, self.scene.plots_heights())
    }

    fn result(&self, _tab: GaussianTab) -> Rich {
        stories::gaussian_result(&self.slice, self.scene.plots_heights(), self.scene.marked)
    }

    fn control(&self, _tab: GaussianTab) -> Parameter<Self> {
        let name = &self.slice.pair.names()[1];
        self.observed(if self.scene.plots_heights() {
            format!("The {name}'s height")
        } else {
            cells::truncate(name, 20)
        })
    }

    fn range(&self, tab: GaussianTab) -> Option<Parameter<Self>> {
        let likeliest = self.slice.likeliest();
        let scale = (likeliest.mode(), likeliest.deviation(), 0.0);
        let range = Parameter::range((self.scene.marked, ""), scale, |lesson: &mut Self, text| {
            lesson.scene.marked = typed_range(&text)?;
            Ok(())
        });
        (tab == GaussianTab::Slice).then_some(range)
    }

    fn invitation(&self) -> &'static str {
        "Press {gaussian.less} or {gaussian.more} to change it."
    }

    fn parameters(&self, tab: GaussianTab) -> Vec<Parameter<Self>> {
        let size = (self.sample_size, SAMPLE_SIZE, Step::Ladder);
        let samples = (self.samples, SAMPLES, Step::Ladder);
        let mut parameters = match tab {
            GaussianTab::Slice => self.places().into(),
            GaussianTab::Bias => vec![
                Parameter::number("sample size N", size, |lesson: &mut Self| &mut lesson.sample_size),
                Parameter::number("samples", samples, |lesson: &mut Self| &mut lesson.samples),
            ],
        };
        parameters.extend(self.range(tab));
        if self.slice.is_mixed() {
            return parameters;
        }
        parameters.extend(self.shape());
        if tab == GaussianTab::Slice {
            parameters.extend(self.roles());
        }
        parameters
    }

    fn draw(&self, tab: GaussianTab, area: Rect, cx: &Context, buf: &mut Buffer) {
        let theme = &cx.theme;
        match tab {
            GaussianTab::Bias => self.draw_bias(area, theme, buf),
            GaussianTab::Slice if !cx.details || self.slice.is_mixed() || area.height < ROOM_FOR_BOTH => {
                self.draw_slice(area, cx, buf)
            }
            GaussianTab::Slice => {
                let [above, below] = split_rows(area, area.height * 7 / 10);
                self.draw_slice(above, cx, buf);
                self.draw_bias(below, theme, buf);
            }
        }
    }

    fn plots(&self, tab: GaussianTab, cx: &Context) -> Vec<Plot> {
        match (tab, self.bias.last()) {
            (GaussianTab::Slice, _) => self.slice_charts(PLOT_CELLS.1, cx.details).map(Plot::Chart).into(),
            (GaussianTab::Bias, Some(Some(bias))) => vec![Plot::Chart(charts::bias(bias, &self.slice.pair))],
            (GaussianTab::Bias, _) => Vec::new(),
        }
    }

    fn facts(&self, tab: GaussianTab, width: u16, theme: &Theme) -> Report {
        let mut report = Report::default();
        match tab {
            GaussianTab::Slice => {
                let (slice, digits) = (&self.slice, theme.digits);
                if let Some(between) = self.scene.marked {
                    let (name, given) =
                        (&slice.pair.names()[0], [&slice.pair.names()[1..], &slice.given].concat());
                    report.append(words::area(name, &given, &slice.conditional, between, digits)).gap();
                }
                if slice.is_mixed() {
                    report.append(words::weights(slice, digits)).gap().aside("Of the likeliest:");
                }
                report.append(words::matrices(&self.slice.pair, width.into(), theme.ascii, theme.digits));
                let title = Rich::new("Density at the cursor ", Role::Muted);
                report.say(title.and(point_letter(theme).to_string(), Role::Strong));
                report.table(words::densities(&self.slice, self.cursor(), theme.digits))
            }
            GaussianTab::Bias => {
                let n = self.sample_size;
                report.say("Σ_ML = ∑ (x−x̄)(x−x̄)ᵀ / N").gap();
                report.heading("E[Σ_ML] = (N−1)/N Σ").say(format!("        = {}/{n} Σ", n - 1.0))
            }
        };
        report
    }

    fn notes(&self, tab: GaussianTab) -> &'static [&'static str] {
        match tab {
            GaussianTab::Slice if self.slice.is_mixed() => &[
                "Each component is conditioned by itself. Its weight is multiplied by its density at the given value, and the weights are rescaled to sum to 1.",
            ],
            GaussianTab::Slice => &[
                "Σ is the covariance of the two plotted variables, and Λ = Σ⁻¹ is their precision.",
                "Normal(x | μ, Σ) = (2π)^(−D/2) |Σ|^(−½) exp(−½ (x−μ)ᵀ Σ⁻¹ (x−μ))",
                "The marginal sums the other variable out, and reads its variance from Σ. The conditional is the cut along the slice, rescaled, and reads its variance from Λ.",
            ],
            GaussianTab::Bias => &[
                "Each sample's x̄ is fitted to that sample, so it lies closer to the points than μ does.",
                "Dividing by N−1 in place of N makes up for that exactly, on average.",
            ],
        }
    }

    fn notice(&self, tab: GaussianTab, cx: &Context) -> Rich {
        let correlation = self.slice.pair.correlation(0, 1);
        match tab {
            GaussianTab::Bias => {
                let short = percent(1.0 / self.sample_size, cx.theme.digits - 1);
                format!("More samples do not help: the ML estimate stays {short} too small.").into()
            }
            GaussianTab::Slice if self.scene.origin.is_some() => cx.with_keys(
                "{app.network} goes back to the network. {app.gaussian} brings back what this pane showed before.",
            ),
            GaussianTab::Slice if correlation.abs() < 1e-9 => {
                "With no correlation, one tells nothing of the other: the curves are the same.".into()
            }
            GaussianTab::Slice if !cx.details => {
                "Knowing one of the two narrows your belief about the other.".into()
            }
            GaussianTab::Slice => {
                "The conditional follows the given value, but never changes its width.".into()
            }
        }
    }

    fn questions(&self, digits: usize) -> (Vec<Question>, &'static str) {
        (
            questions::conditional(&self.slice, digits),
            "{gaussian.less} or {gaussian.more} changes what is seen, and asks again.",
        )
    }

    fn caption(&self) -> Rich {
        if let Some(origin) = &self.scene.origin {
            return Rich::new("from ", Role::Muted).and(&origin.network, Role::Strong);
        }
        match &self.scene.data {
            Some(data) => Rich::new(&data.name, Role::Strong)
                .and(format!(" · {}", counted(data.rows as usize, "row")), Role::Muted),
            None => Rich::new("one thing tells of another", Role::Muted),
        }
    }

    fn sync(&mut self, cx: &mut Context) {
        let key = [self.sample_size as u64, self.samples as u64, self.seed];
        self.bias.update(key, "Sampling", cx, |&[size, samples, seed], progress| {
            Bias::run(size, samples, seed, progress).ok()
        });
    }

    fn is_cancelled(&self) -> bool {
        self.bias.is_cancelled()
    }

    fn is_current(&self, tab: GaussianTab) -> bool {
        tab == GaussianTab::Slice || self.bias.fresh().is_some()
    }

    fn start(&mut self, tab: GaussianTab) -> GaussianTab {
        if tab == GaussianTab::Bias && self.samples >= 1000.0 {
            self.samples = 1.0;
        }
        tab
    }

    fn advance(&mut self, tab: GaussianTab) -> bool {
        if tab == GaussianTab::Slice {
            return self.sweep();
        }
        self.samples = Step::Ladder.from(self.samples, true, SAMPLES);
        self.samples < (MAX_SAMPLES / 10) as f64
    }
}

#[cfg(test)]
mod tests;
