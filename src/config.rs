//! Settings, their defaults and checks, and where they are found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use itertools::Itertools;
use serde::{Deserialize, Deserializer};

use crate::io::{self, Fault, FileError, yaml};
use crate::stats::bias::{SAMPLE_SIZE, SAMPLES};
use crate::stats::coins::{Experiment, TOSSES, TRIALS};
use crate::stats::conjugate::{ConjugateModel, ConjugatePrior, OBSERVATIONS, PriorError, Truth};
use crate::stats::gaussian::{Gaussian, MAX_DIMENSIONS};
use crate::stats::pair::Slice;
use crate::stats::{OutOfRange, ValueRange};
use ConjugateModel::{BetaBernoulli, Dirichlet, GammaPoisson, NormalGamma, NormalMean, NormalPrecision};

/// Documents every setting. A test holds it equal to the defaults.
pub const EXAMPLE: &str = include_str!("../config.example.yaml");

/// [`EXAMPLE`] describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ThemeName {
    #[default]
    Neutral,
    Dark,
    Light,
    Terminal,
    Mono,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
pub struct Config {
    pub theme: ThemeName,
    pub ascii: bool,
    pub mouse: bool,
    pub digits: usize,
    pub memory_limit_mib: u64,
    /// For a command's name, the keys that replace its default ones.
    pub keys: BTreeMap<String, Vec<String>>,
    pub coins: CoinsConfig,
    pub gaussian: GaussianConfig,
    pub conjugate: ConjugateConfig,
    /// The example or file that waits in the Network pane when none is named.
    pub network: PathBuf,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            theme: ThemeName::default(),
            ascii: false,
            mouse: true,
            digits: 4,
            memory_limit_mib: 4096,
            keys: BTreeMap::new(),
            coins: CoinsConfig::default(),
            gaussian: GaussianConfig::default(),
            conjugate: ConjugateConfig::default(),
            network: "burglary".into(),
        }
    }
}

/// Checks what only the caller knows how to, such as the names of commands.
pub type Check = fn(&Config) -> Result<(), BadSetting>;

impl Config {
    /// Reads `named`, or else the user's own file if there is one.
    pub fn load(named: Option<&Path>, check: Check) -> Result<Self, FileError> {
        let usual = || folders().map(|folders| folders.config_dir().join("bayescope/config.yaml"));
        let Some(path) = named.map(Path::to_path_buf).or_else(|| usual().filter(|path| path.exists())) else {
            return Ok(Self::default());
        };
        Self::parse(&io::read_text(&path)?, check).map_err(|fault| fault.in_file(path.display()))
    }

    pub fn parse(text: &str, check: Check) -> Result<Self, Fault> {
        let config: Self = yaml::deserialize::<Option<Self>>(text)?.unwrap_or_default();
        let checked = config.check_ranges().and_then(|()| check(&config));
        checked.map_err(|bad| Fault::new(yaml::line_of(text, &bad.path), bad))?;
        Ok(config)
    }

    fn check_ranges(&self) -> Result<(), BadSetting> {
        if !(3..=12).contains(&self.digits) {
            return Err(BadSetting::new(&["digits"], format!("{} is not between 3 and 12", self.digits)));
        }
        if self.memory_limit_mib == 0 {
            return Err(BadSetting::new(&["memory_limit_mib"], "it must be at least 1"));
        }
        self.coins.check()?;
        self.gaussian.check()?;
        self.conjugate.check()
    }

    /// In bytes.
    pub fn memory_limit(&self) -> u64 {
        self.memory_limit_mib.saturating_mul(1 << 20)
    }
}

fn folders() -> Option<impl BaseStrategy> {
    etcetera::choose_base_strategy().ok()
}

/// Where unsaved edits wait to be offered back.
pub fn state_folder() -> Option<PathBuf> {
    folders().map(|folders| folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("bayescope"))
}

/// A setting that is well formed but cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", .path.join("."))]
pub struct BadSetting {
    /// The keys that lead to it.
    pub path: Vec<String>,
    pub reason: String,
}

impl BadSetting {
    pub fn new(path: &[&str], reason: impl ToString) -> Self {
        Self { path: path.iter().map(|key| key.to_string()).collect(), reason: reason.to_string() }
    }
}

/// More would leave each too little of the pane.
pub const MAX_HISTOGRAMS: usize = 6;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
pub struct CoinsConfig {
    pub tosses: Vec<f64>,
    pub trials: f64,
    pub p: f64,
}

impl Default for CoinsConfig {
    fn default() -> Self {
        Self { tosses: vec![10.0, 500.0, 1000.0, 5000.0], trials: 200.0, p: 0.5 }
    }
}

impl CoinsConfig {
    pub fn experiments(&self) -> Result<Vec<Experiment>, OutOfRange> {
        self.tosses.iter().map(|&tosses| Experiment::new(tosses, self.trials, self.p)).collect()
    }

    fn check(&self) -> Result<(), BadSetting> {
        if !(1..=MAX_HISTOGRAMS).contains(&self.tosses.len()) {
            let reason = format!("it takes from 1 to {MAX_HISTOGRAMS} numbers");
            return Err(BadSetting::new(&["coins", "tosses"], reason));
        }
        in_range(["coins", "tosses"], TOSSES, &self.tosses)?;
        in_range(["coins", "trials"], TRIALS, &[self.trials])?;
        in_range(["coins", "p"], ValueRange::Probability, &[self.p])
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
pub struct GaussianConfig {
    means: Option<Vec<f64>>,
    deviations: Option<Vec<f64>>,
    correlation: Option<f64>,
    slice: Option<f64>,
    pub sample_size: f64,
    pub samples: f64,
}

impl Default for GaussianConfig {
    fn default() -> Self {
        Self {
            means: None,
            deviations: None,
            correlation: None,
            slice: None,
            sample_size: 4.0,
            samples: 20_000.0,
        }
    }
}

impl GaussianConfig {
    /// Whether the settings give a Gaussian, in place of the opening example.
    pub fn is_given(&self) -> bool {
        self.means.is_some() || self.deviations.is_some() || self.correlation.or(self.slice).is_some()
    }

    pub fn slice(&self) -> f64 {
        self.slice.unwrap_or(0.7)
    }

    pub fn joint(&self) -> Result<Gaussian, BadSetting> {
        let means = self.means.as_deref().unwrap_or(&[0.5; 2]);
        let (deviations, correlation) =
            (self.deviations.as_deref().unwrap_or(&[0.15; 2]), self.correlation.unwrap_or(0.8));
        let (size, bad) = (means.len(), |key, reason: String| BadSetting::new(&["gaussian", key], reason));
        if !(2..=MAX_DIMENSIONS).contains(&size) {
            return Err(bad("means", format!("it takes from 2 to {MAX_DIMENSIONS} numbers")));
        } else if deviations.len() != size {
            return Err(bad("deviations", format!("it takes one number for each of the {size} means")));
        }
        in_range(["gaussian", "means"], ValueRange::Real, means)?;
        in_range(["gaussian", "deviations"], ValueRange::Shape, deviations)?;
        let entry =
            |i: usize, j: usize| deviations[i] * deviations[j] * correlation.powi(i.abs_diff(j) as i32);
        let rows = (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect_vec();
        Gaussian::new(means, &rows).map_err(|error| bad("correlation", error.to_string()))
    }

    fn check(&self) -> Result<(), BadSetting> {
        let slice = Slice::new([("", 1.0, &self.joint()?)], 0, (1, self.slice()), &[]);
        slice.map_err(|error| BadSetting::new(&["gaussian", "slice"], error))?;
        in_range(["gaussian", "sample_size"], SAMPLE_SIZE, &[self.sample_size])?;
        in_range(["gaussian", "samples"], SAMPLES, &[self.samples])
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
pub struct ConjugateConfig {
    pub case: ConjugateModel,
    pub observations: f64,
    #[serde(deserialize_with = "over_the_defaults")]
    cases: BTreeMap<ConjugateModel, CaseConfig>,
}

type Values = BTreeMap<String, f64>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys with their values")]
struct CaseConfig {
    prior: Values,
    known: Values,
    truth: Values,
}

impl Default for ConjugateConfig {
    fn default() -> Self {
        Self {
            case: BetaBernoulli,
            observations: 10.0,
            cases: ConjugateModel::ALL.map(|model| (model, CaseConfig::usual(model))).into(),
        }
    }
}

impl CaseConfig {
    fn usual(model: ConjugateModel) -> Self {
        let faces = |values: [f64; 6]| ["1", "2", "3", "4", "5", "6"].into_iter().zip(values).collect_vec();
        let parts = match model {
            NormalMean => {
                [vec![("mean", 0.0), ("variance", 0.1)], vec![("variance", 0.1)], vec![("mean", 0.8)]]
            }
            NormalPrecision => [vec![("a", 2.0), ("b", 2.0)], vec![("mean", 0.0)], vec![("precision", 2.0)]],
            NormalGamma => [
                vec![("mean", 0.0), ("beta", 2.0), ("a", 5.0), ("b", 6.0)],
                vec![],
                vec![("mean", 1.0), ("precision", 1.0)],
            ],
            BetaBernoulli => [vec![("a", 2.0), ("b", 2.0)], vec![], vec![("p", 0.7)]],
            Dirichlet => [faces([2.0; 6]), vec![], faces([0.4, 0.12, 0.12, 0.12, 0.12, 0.12])],
            GammaPoisson => [vec![("a", 2.0), ("b", 1.0)], vec![], vec![("rate", 4.0)]],
        };
        let [prior, known, truth] =
            parts.map(|part| part.into_iter().map(|(name, value)| (name.into(), value)).collect());
        Self { prior, known, truth }
    }
}

/// What a file leaves out keeps its default, except that a die with faces of its own is fair.
fn over_the_defaults<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<BTreeMap<ConjugateModel, CaseConfig>, D::Error> {
    let mut cases = ConjugateConfig::default().cases;
    for (model, given) in BTreeMap::<ConjugateModel, CaseConfig>::deserialize(source)? {
        let case = cases.entry(model).or_default();
        if model == Dirichlet && given.prior.keys().any(|face| !case.prior.contains_key(face)) {
            let fair = 1.0 / given.prior.len() as f64;
            let truth = given.prior.keys().map(|face| (face.clone(), fair)).collect();
            *case = CaseConfig { truth, ..CaseConfig::default() };
        }
        // An `sd` takes the place of the default variance.
        for (defaults, given) in [(&mut case.prior, &given.prior), (&mut case.known, &given.known)] {
            defaults.retain(|name, _| name != "variance" || !given.contains_key("sd"));
        }
        case.prior.extend(given.prior);
        case.known.extend(given.known);
        case.truth.extend(given.truth);
    }
    Ok(cases)
}

impl ConjugateConfig {
    pub fn start(&self, model: ConjugateModel) -> Result<(ConjugatePrior, Truth), BadSetting> {
        let CaseConfig { prior, known, truth } = &self.cases[&model];
        let [prior, known, truth] =
            [prior, known, truth].map(|values| values.clone().into_iter().collect_vec());
        let bad =
            |error: PriorError| BadSetting::new(&["conjugate", "cases", model.name(), error.part()], &error);
        let prior = ConjugatePrior::new(model, &prior, &known).map_err(bad)?;
        let truth = Truth::new(&prior, &truth).map_err(bad)?;
        Ok((prior, truth))
    }

    fn check(&self) -> Result<(), BadSetting> {
        in_range(["conjugate", "observations"], OBSERVATIONS, &[self.observations])?;
        ConjugateModel::ALL.into_iter().try_for_each(|model| self.start(model).map(drop))
    }
}

fn in_range(path: [&str; 2], range: ValueRange, values: &[f64]) -> Result<(), BadSetting> {
    range.check_all("it", values).map_err(|error| BadSetting::new(&path, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config, Fault> {
        Config::parse(text, |_| Ok(()))
    }

    #[test]
    fn the_example_and_an_empty_file_are_the_defaults() {
        assert_eq!(parse(EXAMPLE), Ok(Config::default()));
        assert_eq!(parse("# nothing yet\n"), Ok(Config::default()));
    }

    #[test]
    fn a_value_in_place_of_a_section_is_refused_without_naming_a_rust_type() {
        for text in ["3", "coins: 3", "gaussian: 3", "conjugate: 3", "conjugate: {cases: {dirichlet: 3}}"] {
            let fault = parse(text).unwrap_err();
            assert!(fault.cause.ends_with("expected keys with their values"), "{fault}");
        }
    }

    #[test]
    fn an_unknown_key_is_an_error_with_its_line() {
        let fault = parse("ascii: true\ncolour: red\n").unwrap_err();
        assert_eq!(fault.line, Some(2));
        assert!(fault.cause.contains("colour"), "{fault}");
    }
}
