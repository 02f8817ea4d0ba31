//! Conjugate: a posterior keeps its prior's form, and sharpens.

mod limit;
mod pictures;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::parameter::{Parameter, Step};
use crate::analysis::distributions::conjugate::title;
use crate::config;
use crate::progress::{Cancelled, Progress};
use crate::stats::ValueRange;
use crate::stats::conjugate::{
    ConjugateModel, ConjugatePrior, MAX_OBSERVATIONS, ObservationKind, ParameterSpec, RunningStatistics,
    SufficientStatistics, Truth, Update,
};
use crate::text::number::Between;
use crate::tui::derived::Derived;

/// Simulated observations go at least this far, so that the stack shows where they lead.
const HORIZON: u64 = 1000;
/// More observations than this would not fit on a line.
const LATEST: u64 = 100;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ConjugateTab {
    #[default]
    Update,
    Sharpen,
    Predict,
    Why,
    Joint,
    Shapes,
}

#[derive(Clone, PartialEq)]
pub struct Case {
    pub prior: ConjugatePrior,
    truth: Truth,
    /// The unknown that is plotted.
    pub shown: usize,
    /// The range of it that is shaded.
    marked: Option<Between>,
}

impl Case {
    pub fn new(prior: ConjugatePrior, truth: Truth) -> Self {
        Self { prior, truth, shown: 0, marked: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Limit {
    NoData,
    EndlessData,
    WidePrior,
}

/// A limit that is showing, with the prior and N as they were before it and as it set them.
#[derive(Clone, PartialEq)]
pub struct Demonstration {
    limit: Limit,
    priors: [ConjugatePrior; 2],
    counts: [f64; 2],
}

/// The user's observations.
pub struct UserData {
    name: String,
    /// Empty if they were typed as counts or as a summary.
    pub values: Vec<f64>,
    /// What was typed, if so.
    pub tally: Option<String>,
    pub summary: SufficientStatistics,
}

impl UserData {
    pub fn new(name: String, values: Vec<f64>, prior: &ConjugatePrior) -> Self {
        let mut summary = SufficientStatistics::new(prior);
        values.iter().for_each(|&x| summary.add(x));
        Self { name, values, tally: None, summary }
    }

    pub fn of_tally(name: String, text: &str, summary: SufficientStatistics) -> Self {
        Self { name, values: Vec::new(), tally: Some(text.trim().into()), summary }
    }
}

/// Compared by identity, which spares comparing millions of values.
impl PartialEq for UserData {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Where observations come from.
#[derive(Clone, PartialEq)]
enum ObservationSource {
    User(Arc<UserData>),
    /// The truth, the known parameter and the seed.
    Simulated(Truth, f64, u64),
}

/// The sufficient statistics of the first N observations, and of them all. Neither depends on the prior's values.
struct Summaries {
    /// The model, and how many parameters its prior has.
    shape: (ConjugateModel, usize),
    seen: RunningStatistics,
    whole: RunningStatistics,
    /// The last of the first N observations.
    latest: Vec<f64>,
}

impl Summaries {
    fn new(
        prior: &ConjugatePrior,
        source: &ObservationSource,
        count: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        const BATCH: u64 = 1 << 14;
        let (mut values, total): (Box<dyn Iterator<Item = f64>>, u64) = match source {
            ObservationSource::User(data) if data.tally.is_some() => {
                let whole = RunningStatistics::at_once(prior, data.summary.clone());
                let seen = if count == 0 { RunningStatistics::new(prior) } else { whole.clone() };
                return Ok(Self { shape: prior_shape(prior), seen, whole, latest: Vec::new() });
            }
            ObservationSource::User(data) => {
                (Box::new(data.values.iter().copied()), data.values.len() as u64)
            }
            ObservationSource::Simulated(truth, _, seed) => {
                (truth.observations(prior, *seed), count.max(HORIZON))
            }
        };
        let mut running = RunningStatistics::new(prior);
        let mut add_up_to = |end: u64, mut kept: Option<&mut Vec<f64>>| {
            while let left @ 1.. = end - running.summary().count() {
                for x in values.by_ref().take(left.min(BATCH) as usize) {
                    running.add(x);
                    if let Some(kept) = kept.as_mut().filter(|_| running.summary().count() + LATEST > end) {
                        kept.push(x);
                    }
                }
                progress.advance(left.min(BATCH))?;
            }
            Ok(running.clone())
        };
        progress.begin(total);
        let mut latest = Vec::new();
        let (seen, whole) = (add_up_to(count, Some(&mut latest))?, add_up_to(total, None)?);
        Ok(Self { shape: prior_shape(prior), seen, whole, latest })
    }
}

fn prior_shape(prior: &ConjugatePrior) -> (ConjugateModel, usize) {
    (prior.model(), prior.parameters().len())
}

pub struct Conjugate {
    start: config::ConjugateConfig,
    cases: BTreeMap<ConjugateModel, Case>,
    model: ConjugateModel,
    demonstration: Option<Demonstration>,
    /// The case for which the shapes were asked. Their tab goes when another is chosen.
    pub shapes_of: Option<ConjugateModel>,
    /// The three Gaussian cases share their data.
    user_data: BTreeMap<ObservationKind, Arc<UserData>>,
    /// The N that was asked for, which the user's data may fall short of.
    pub count: f64,
    pub seed: u64,
    /// Whether the axis fits the posterior alone.
    pub zoomed: bool,
    summaries: Derived<((ConjugateModel, usize), ObservationSource, u64), Option<Summaries>>,
}

impl Conjugate {
    pub fn new(start: config::ConjugateConfig, seed: u64) -> Self {
        let case = |model| {
            let (prior, truth) = start.start(model).expect("the settings were checked when they were read");
            (model, Case::new(prior, truth))
        };
        let (cases, user_data, summaries) =
            (ConjugateModel::ALL.map(case).into(), BTreeMap::new(), Derived::default());
        Self {
            cases,
            model: start.case,
            demonstration: None,
            shapes_of: None,
            user_data,
            count: start.observations,
            seed,
            zoomed: false,
            summaries,
            start,
        }
    }

    pub fn restarted(&self) -> Self {
        Self::new(self.start.clone(), self.seed)
    }

    pub fn model(&self) -> ConjugateModel {
        self.model
    }

    /// Goes to another case, and ends any demonstration in this one.
    pub fn switch(&mut self, model: ConjugateModel) {
        if model != self.model {
            self.end_demonstration();
            self.model = model;
            self.zoomed = self.user_data().is_some();
        }
    }

    pub fn case(&self) -> &Case {
        &self.cases[&self.model]
    }

    pub fn case_mut(&mut self) -> &mut Case {
        self.cases.get_mut(&self.model).expect("every model has its case")
    }

    /// The newest summaries, unless they are from before a change of case.
    fn summaries(&self) -> Option<&Summaries> {
        self.summaries.last()?.as_ref().filter(|summaries| summaries.shape == prior_shape(&self.case().prior))
    }

    pub fn user_data(&self) -> Option<&Arc<UserData>> {
        self.user_data.get(&self.model.kind()).filter(|data| self.case().prior.can_update_with(&data.summary))
    }

    /// Gives `user_data` to every case that takes such observations. With `None`, they simulate again.
    pub fn set_user_data(&mut self, user_data: Option<UserData>) {
        let kind = self.model.kind();
        self.user_data.remove(&kind);
        self.user_data.extend(user_data.map(|user_data| (kind, Arc::new(user_data))));
    }

    pub fn counts(&self) -> ValueRange {
        let most = self.user_data().map_or(MAX_OBSERVATIONS, |data| data.summary.count());
        ValueRange::Whole { least: 0, most }
    }

    /// How many observations go in or out together. Counts and summaries have no order, so all of theirs do.
    pub fn batch(&self) -> f64 {
        self.user_data().filter(|data| data.tally.is_some()).map_or(1.0, |data| data.summary.count() as f64)
    }

    pub fn count(&self) -> f64 {
        ((self.count / self.batch()).ceil() * self.batch()).min(self.counts().ends().1)
    }

    /// Whether the user's data are all in.
    pub fn has_seen_all(&self) -> bool {
        self.user_data().is_some_and(|data| self.count() >= data.summary.count() as f64)
    }

    fn update(&self) -> Option<Update<'_>> {
        let Case { prior, shown, .. } = self.case();
        Some(Update { prior, data: self.summaries()?.seen.summary(), unknown: *shown })
    }

    /// Nobody knows the truth behind the user's data.
    fn truth(&self) -> Option<&Truth> {
        self.user_data().is_none().then_some(&self.case().truth)
    }

    fn end_of_play(&self) -> f64 {
        self.user_data().map_or(HORIZON as f64, |data| data.summary.count() as f64)
    }
}

impl Conjugate {
    fn observed(&self, label: &str) -> Parameter<Self> {
        let step = if self.batch() > 1.0 { Step::By(self.batch()) } else { Step::Ladder };
        Parameter::number(label, (self.count(), self.counts(), step), |lesson: &mut Self| &mut lesson.count)
    }

    fn adjustable(&self) -> Vec<Parameter<Self>> {
        let Case { prior, truth, shown, .. } = self.case();
        let cases = (ConjugateModel::ALL.map(|model| title(model).into()).into(), self.model as usize);
        let mut parameters = vec![
            self.observed("observed N"),
            Parameter::choice("case", cases, |lesson: &mut Self, at| {
                lesson.switch(ConjugateModel::ALL[at]);
                Ok(())
            }),
        ];
        let unknowns = prior.unknowns();
        if unknowns.len() > 1 {
            let symbols = unknowns.iter().map(|key| key.symbol.clone()).collect();
            parameters.push(Parameter::choice("plot", (symbols, *shown), |lesson: &mut Self, at| {
                let case = lesson.case_mut();
                (case.shown, case.marked) = (at, None);
                Ok(())
            }));
        }
        // Of a die, only the face that is plotted.
        let is_listed = |at: usize| self.model != ConjugateModel::Dirichlet || at == *shown;
        for (at, (key, value)) in prior.parameters().enumerate().filter(|(at, _)| is_listed(*at)) {
            parameters
                .push(self.parameter("prior", key, value, move |case, value| case.prior.set(at, value)));
        }
        let known =
            |key| self.parameter("known", &key, prior.known(), |case, value| case.prior.set_known(value));
        parameters.extend(self.model.known_parameter().map(known));
        let is_simulated = self.truth().is_some();
        for (at, key) in unknowns.iter().enumerate().filter(|(at, _)| is_listed(*at) && is_simulated) {
            parameters.push(self.parameter("true", key, truth.of(at), move |case, value| {
                case.truth.set(&case.prior, at, value)
            }));
        }
        parameters
    }

    fn parameter<E: std::fmt::Display>(
        &self,
        role: &str,
        key: &ParameterSpec,
        value: f64,
        set: impl Fn(&mut Case, f64) -> Result<(), E> + Send + 'static,
    ) -> Parameter<Self> {
        let prior = &self.case().prior;
        let step = match key.range {
            ValueRange::Probability => Step::By(0.05),
            ValueRange::Real if self.model == ConjugateModel::NormalMean => {
                Step::within(prior.known().sqrt())
            }
            ValueRange::Real => Step::within(prior.prediction().bulk().width() / 10.0),
            _ => Step::Ladder,
        };
        let label = format!("{role} {}", key.symbol);
        let set = move |lesson: &mut Self, value| set(lesson.case_mut(), value);
        let is_variance = self.model == ConjugateModel::NormalMean && key.name == "variance";
        Parameter { is_variance, ..Parameter::fallible(label, (value, key.range, step), set) }
    }
}
