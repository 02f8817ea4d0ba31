//! The Conjugate pane as a lesson: its tabs, and what each draws and says.

use std::collections::BTreeMap;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::pictures::Pictures;
use super::{
    Case, Conjugate, ConjugateTab, Demonstration, Limit, ObservationSource, Summaries, UserData, prior_shape,
};
use crate::analysis::distributions::conjugate::{area, estimates, form, weights};
use crate::analysis::distributions::{observations, questions, stories};
use crate::analysis::practice::Question;
use crate::draw::Theme;
use crate::draw::charts::Plot;
use crate::report::{Align, Report, Table};
use crate::stats::conjugate::{ConjugateModel, ObservationKind, Update};
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::distributions::lesson::Lesson;
use crate::tui::panes::distributions::parameter::{Parameter, Step, typed_range};

impl Lesson for Conjugate {
    type Tab = ConjugateTab;
    type Setup = (
        BTreeMap<ConjugateModel, Case>,
        ConjugateModel,
        BTreeMap<ObservationKind, Arc<UserData>>,
        f64,
        Option<Demonstration>,
    );
    const TYPE_COMMAND: &'static str = "conjugate.type";
    const ADJUSTS_IN_PRACTICE: bool = true;

    fn setup(&self) -> Self::Setup {
        (self.cases.clone(), self.model, self.user_data.clone(), self.count, self.demonstration.clone())
    }

    fn restore(&mut self, setup: Self::Setup) {
        (self.cases, self.model, self.user_data, self.count, self.demonstration) = setup;
    }

    fn names(&self) -> Vec<&str> {
        observations::words(&self.case().prior)
    }

    fn tabs(&self, shown: ConjugateTab, details: bool) -> Vec<(ConjugateTab, &'static str)> {
        let mut tabs = vec![
            (ConjugateTab::Update, "Update"),
            (ConjugateTab::Sharpen, "Sharpen"),
            (ConjugateTab::Predict, "Predict"),
        ];
        if details {
            tabs.push((ConjugateTab::Why, "Why"));
            tabs.extend(
                (self.model == ConjugateModel::NormalGamma).then_some((ConjugateTab::Joint, "Joint")),
            );
            let has_shapes = shown == ConjugateTab::Shapes && self.shapes_of == Some(self.model);
            tabs.extend(has_shapes.then_some((ConjugateTab::Shapes, "Shapes")));
        }
        tabs
    }

    fn story(&self, _tab: ConjugateTab) -> String {
        stories::conjugate(&self.case().prior, self.user_data().is_none())
    }

    fn result(&self, tab: ConjugateTab) -> Rich {
        if let Some((update, between)) = self.update().zip(self.case().marked).filter(|_| is_shaded(tab)) {
            return stories::conjugate_area(update, between);
        }
        match self.update() {
            Some(update) if tab == ConjugateTab::Predict => stories::prediction(update),
            Some(update) => stories::conjugate_result(update, self.limit() == Some(Limit::WidePrior)),
            None => Rich::default(),
        }
    }

    fn control(&self, _tab: ConjugateTab) -> Parameter<Self> {
        self.observed(match self.model.kind() {
            ObservationKind::Toss => "Tosses seen",
            ObservationKind::Category => "Rolls seen",
            ObservationKind::Count => "Counts seen",
            ObservationKind::Real => "Values seen",
        })
    }

    fn range(&self, tab: ConjugateTab) -> Option<Parameter<Self>> {
        let Case { prior, shown, marked, .. } = self.case();
        let density = self.update().map_or_else(|| prior.marginal(*shown), |update| update.marginal());
        let (bulk, support) = (density.bulk(), density.support());
        let scale = (density.mean().unwrap_or(density.mode()), bulk.width() / 7.4, 0.0);
        let range = Parameter::range((*marked, ""), scale, move |lesson: &mut Self, text| {
            let marked = typed_range(&text)?;
            // The axis is in percentages, which tempts one to type 45 for 45%.
            if support.high == 1.0
                && marked
                    .is_some_and(|marked| marked.ends().iter().any(|(end, _)| (2.0..f64::MAX).contains(end)))
            {
                return Err("a chance lies from 0 to 1; write 45% or 0.45".into());
            }
            lesson.case_mut().marked = marked;
            Ok(())
        });
        is_shaded(tab).then_some(range)
    }

    fn invitation(&self) -> &'static str {
        if self.has_seen_all() {
            "That is all your data. {conjugate.play} plays them again."
        } else {
            "Press {conjugate.add} for one more, or {conjugate.play} to play."
        }
    }

    fn parameters(&self, tab: ConjugateTab) -> Vec<Parameter<Self>> {
        self.adjustable().into_iter().chain(self.range(tab)).collect()
    }

    fn draw(&self, tab: ConjugateTab, area: Rect, cx: &Context, buf: &mut Buffer) {
        if let Some(pictures) = Pictures::new(self, cx) {
            pictures.draw(tab, area, buf);
        }
    }

    fn plots(&self, tab: ConjugateTab, cx: &Context) -> Vec<Plot> {
        Pictures::new(self, cx).map(|pictures| pictures.plot(tab)).into_iter().collect()
    }

    fn facts(&self, tab: ConjugateTab, width: u16, theme: &Theme) -> Report {
        let (Some(update), mut report) = (self.update(), Report::default()) else { return Report::default() };
        if let Some(between) = self.case().marked.filter(|_| is_shaded(tab)) {
            report.append(area(update, between, theme.digits)).gap();
        }
        report.append(facts(update, width, theme));
        report
    }

    fn notes(&self, _tab: ConjugateTab) -> &'static [&'static str] {
        match self.model {
            ConjugateModel::NormalMean => &[
                "The observations are Gaussian, with an unknown mean μ and a known variance σ². The prior is Normal(μ₀, σ₀²), written Normal(mean, variance).",
                "Precisions add: each observation brings 1/σ², and the posterior mean leans toward whichever side has more.",
            ],
            ConjugateModel::NormalPrecision => &[
                "The observations are Gaussian, with a known mean μ and an unknown precision λ = 1/σ². The prior is a Gamma with shape a and rate b.",
                "The prior counts as 2a observations whose variance was b/a.",
            ],
            ConjugateModel::NormalGamma => &[
                "The observations are Gaussian, with mean μ and precision λ both unknown. λ is Gamma with shape a and rate b; given λ, μ is Gaussian with precision βλ.",
                "Summing λ out leaves μ a Student-t, whose tails are heavier than a Gaussian's.",
            ],
            ConjugateModel::BetaBernoulli => &[
                "Each toss is heads with an unknown chance p. The prior is Beta(a, b).",
                "The prior counts as a heads and b tails already seen. With a = b = 1 it is flat.",
            ],
            ConjugateModel::Dirichlet => &[
                "Each roll shows face k with an unknown chance p(k). The prior is a Dirichlet, with a count α for each face.",
                "One face against all the others is a coin, so its marginal is a Beta.",
            ],
            ConjugateModel::GammaPoisson => &[
                "Each observation is a Poisson count with an unknown rate λ. The prior is a Gamma with shape a and rate b.",
                "The prior counts as a events seen in b intervals.",
            ],
        }
    }

    fn notice(&self, tab: ConjugateTab, cx: &Context) -> Rich {
        if self.user_data().is_none() && self.user_data.contains_key(&self.model.kind()) {
            return Rich::new(
                "This case needs the variance of your data, so it shows simulated ones.",
                Role::Warning,
            );
        }
        let misfit = self.misfit(&cx.key("conjugate.suit")).filter(|_| tab != ConjugateTab::Shapes);
        misfit.or_else(|| Some(notice(self.update()?, tab, self.limit(), cx.details))).unwrap_or_default()
    }

    fn questions(&self, digits: usize) -> (Vec<Question>, &'static str) {
        let next = if self.has_seen_all() {
            "That is all your data. {conjugate.values} takes others, and asks again."
        } else {
            "{conjugate.add} adds an observation, and asks again."
        };
        (self.update().map(|update| questions::update(update, digits)).unwrap_or_default(), next)
    }

    fn caption(&self) -> Rich {
        match self.user_data() {
            Some(data) => Rich::new(&data.name, Role::Strong)
                .and(format!(" · {}", counted(data.summary.count() as usize, "value")), Role::Muted),
            None => Rich::new("simulated observations", Role::Muted),
        }
    }

    fn sync(&mut self, cx: &mut Context) {
        let Case { prior, truth, .. } = self.case();
        let simulated = || ObservationSource::Simulated(truth.clone(), prior.known(), self.seed);
        let (prior, source) =
            (prior.clone(), self.user_data().cloned().map_or_else(simulated, ObservationSource::User));
        let key = (prior_shape(&prior), source, self.count() as u64);
        self.summaries.update(key, "Observing", cx, move |(_, source, count), progress| {
            Summaries::new(&prior, source, *count, progress).ok()
        });
    }

    fn is_cancelled(&self) -> bool {
        self.summaries.is_cancelled()
    }

    fn is_current(&self, _tab: ConjugateTab) -> bool {
        self.summaries.fresh().is_some()
    }

    fn start(&mut self, tab: ConjugateTab) -> ConjugateTab {
        if self.count() >= self.end_of_play() {
            self.count = 0.0;
        }
        if tab == ConjugateTab::Shapes { ConjugateTab::Update } else { tab }
    }

    fn advance(&mut self, _tab: ConjugateTab) -> bool {
        self.count = Step::Ladder.from(self.count(), true, self.counts());
        self.count < self.end_of_play()
    }
}

/// Whether the tab has the large plot of the posterior, under which a range is shaded.
fn is_shaded(tab: ConjugateTab) -> bool {
    matches!(tab, ConjugateTab::Update | ConjugateTab::Why)
}

fn facts(update: Update, width: u16, &Theme { ascii, digits, .. }: &Theme) -> Report {
    let [mean, variance, low, high, likeliest] = estimates(update, digits);
    let [mean_name, variance_name] = match (update.prior.model(), update.unknown) {
        (ConjugateModel::NormalPrecision | ConjugateModel::GammaPoisson, _)
        | (ConjugateModel::NormalGamma, 1) => ["mean a/b", "variance a/b²"],
        _ => ["mean", "variance"],
    };
    let mut table = Table::plain([Align::Left, Align::Right]);
    for (name, figure) in [
        (mean_name, mean),
        (variance_name, variance),
        ("95% from", low),
        ("      to", high),
        ("ML estimate", likeliest),
    ] {
        table.row([Rich::new(name, Role::Muted), figure.into()]);
    }
    let mut report = Report::default();
    let symbol = update.parameter().symbol;
    report
        .say(Rich::new(format!("Posterior of {symbol}"), Role::Red))
        .heading(form(update, digits))
        .table(table);
    if update.prior.model() == ConjugateModel::NormalMean {
        report.gap().aside("Weights in the mean").append(weights(update, width.into(), ascii, digits));
    }
    report
}

fn notice(update: Update, tab: ConjugateTab, limit: Option<Limit>, details: bool) -> Rich {
    Rich::from(match (tab, limit) {
        (ConjugateTab::Shapes, _) => {
            "The prior's family has many shapes, and every posterior is one of them."
        }
        (ConjugateTab::Why, _) => "Prior and likelihood have one form, so their product has it too.",
        (ConjugateTab::Predict, _) => "A prediction weighs what you have seen with what you believed before.",
        (ConjugateTab::Joint, _) => "μ and λ are not independent: the lower λ is, the wider μ spreads.",
        _ if update.data.count() == 0 => "With nothing observed, the posterior is the prior.",
        (_, Some(Limit::EndlessData)) => {
            "With ever more data the posterior becomes a spike, whatever the prior was."
        }
        (_, Some(Limit::WidePrior)) => "A flat prior favours no value, so the posterior follows the data.",
        (ConjugateTab::Update, _) => {
            "Bayes' rule: the posterior is the prior times the likelihood, rescaled."
        }
        (ConjugateTab::Sharpen, _) if details => {
            "Every row has the prior's form. Observations only move and sharpen it."
        }
        (ConjugateTab::Sharpen, _) => {
            "Each row is the belief after that much data. More data make it sharper."
        }
    })
}

impl Conjugate {
    /// A warning, if the user's data lie far from the prior or the known parameter. `key` fits those to the data.
    pub fn misfit(&self, key: &str) -> Option<Rich> {
        let (prior, data) = (&self.case().prior, &self.user_data()?.summary);
        let known = prior.model().known_parameter().filter(|_| prior.contradicts_known(data));
        let (from, remedy) = match (known.map(|known| known.name), prior.excludes(data)) {
            (Some(name), true) => (format!("from the prior and known {name}"), "fits both"),
            (Some(name), false) => (format!("from the known {name}"), "takes it from the data"),
            (None, true) => ("outside the prior".into(), "takes a weak one that suits them"),
            (None, false) => return None,
        };
        Some(Rich::new(format!("The data lie far {from}. {key} {remedy}."), Role::Warning))
    }
}
