//! The running totals of a node's predictions against the truth, beside those of a guess that reads no other column.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use crate::infer::factor::normalise_logs;
use crate::infer::{Beliefs, Component, Mixture};
use crate::model::{NodeId, Variable};
use crate::text::names::affirmative;
use crate::text::number::Between;

/// Calibration goes by tenths of probability.
const BINS: usize = 10;

/// What was learned again without each fold.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HeldOut {
    Tables,
    /// Bins, edges and tables.
    Everything,
}

/// Every amount of cases is a sum of weights.
#[derive(Clone, Debug)]
pub struct Predictions {
    pub target: Variable,
    /// `None` if the network's own numbers made the predictions.
    pub folds: Option<(usize, HeldOut)>,
    /// Those that were put to the test.
    pub cases: f64,
    /// Those left out for a gap in the target, and for one in a decision.
    pub unanswered: f64,
    pub undecided: f64,
    /// The lines whose other columns are impossible, so that they have no prediction.
    pub impossible: BTreeSet<usize>,
    /// The lines whose true value was given no probability.
    pub ruled_out: BTreeSet<usize>,
    pub outcome: Outcome,
    /// The sum of -ln p over the cases in neither list, and how many those are.
    loss: (f64, f64),
    guess_loss: f64,
    /// For each tenth, the sums of the weights, of the probabilities and of what came true.
    bins: [[f64; 3]; BINS],
}

#[derive(Clone, Debug)]
pub enum Outcome {
    States(Hits),
    Numbers(Errors),
}

#[derive(Clone, Debug, Default)]
pub struct Hits {
    /// The cases with each true state and each predicted one.
    pub confusion: BTreeMap<(usize, usize), f64>,
    pub right: f64,
    pub guessed_right: f64,
    /// The commonest state, which may differ from fold to fold.
    pub guesses: BTreeSet<usize>,
}

/// Sums of squared errors, over the cases that have a prediction.
#[derive(Clone, Debug, Default)]
pub struct Errors {
    cases: f64,
    of_network: f64,
    of_guess: f64,
}

impl Errors {
    /// The root-mean-square errors of the network and of the guess. `None` if no case has a prediction.
    pub fn root_mean_square(&self) -> Option<[f64; 2]> {
        (self.cases > 0.0).then(|| [self.of_network, self.of_guess].map(|sum| (sum / self.cases).sqrt()))
    }
}

/// A point of the calibration plot.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Calibration {
    pub predicted: f64,
    pub observed: f64,
    pub cases: f64,
}

/// The probability of each state, or the density of a number.
#[derive(Clone, Copy)]
pub enum Forecast<'a> {
    States(&'a [f64]),
    Number(&'a Mixture),
}

impl Predictions {
    /// With no cases yet.
    pub(super) fn new(target: &Variable) -> Self {
        let is_gaussian = target.states.is_empty();
        Self {
            target: target.clone(),
            folds: None,
            cases: 0.0,
            unanswered: 0.0,
            undecided: 0.0,
            impossible: BTreeSet::new(),
            ruled_out: BTreeSet::new(),
            outcome: if is_gaussian {
                Outcome::Numbers(Errors::default())
            } else {
                Outcome::States(Hits::default())
            },
            loss: (0.0, 0.0),
            guess_loss: 0.0,
            bins: Default::default(),
        }
    }

    /// Adds the case on `line`, which has no `forecast` if it is impossible. `truth` is a number, or the position
    /// of a state.
    pub(super) fn add(
        &mut self,
        line: usize,
        weight: f64,
        truth: f64,
        forecast: Option<Forecast>,
        guess: Forecast,
    ) {
        self.cases += weight;
        self.guess_loss += weight * guess.loss(truth);
        match forecast.map(|forecast| forecast.loss(truth)) {
            None => self.impossible.extend([line]),
            Some(f64::INFINITY) => self.ruled_out.extend([line]),
            Some(loss) => self.loss = (self.loss.0 + weight * loss, self.loss.1 + weight),
        }
        let (best, guessed) = (forecast.map(Forecast::best), guess.best());
        match (&mut self.outcome, best) {
            (Outcome::States(hits), _) => {
                hits.guesses.insert(guessed as usize);
                hits.guessed_right += weight * f64::from(guessed == truth);
                hits.right += weight * f64::from(best == Some(truth));
                if let Some(best) = best {
                    *hits.confusion.entry((truth as usize, best as usize)).or_default() += weight;
                }
            }
            (Outcome::Numbers(errors), Some(best)) => {
                errors.cases += weight;
                errors.of_network += weight * (best - truth).powi(2);
                errors.of_guess += weight * (guessed - truth).powi(2);
            }
            (Outcome::Numbers(_), None) => {}
        }
        match forecast {
            Some(Forecast::States(chances)) => {
                for state in self.calibrated_state().map_or(0..chances.len(), |state| state..state + 1) {
                    self.calibrate(chances[state], state == truth as usize, weight);
                }
            }
            Some(Forecast::Number(density)) => {
                let [below, above] = [(f64::NEG_INFINITY, truth), (truth, f64::INFINITY)]
                    .map(|(low, high)| density.probability(Between { low, high }));
                for level in (0..BINS).map(|bin| (bin as f64 + 0.5) / BINS as f64) {
                    self.calibrate(level, below.min(above) >= (1.0 - level) / 2.0, weight);
                }
            }
            None => {}
        }
    }

    fn calibrate(&mut self, chance: f64, came_true: bool, weight: f64) {
        let bin = &mut self.bins[((chance * BINS as f64) as usize).min(BINS - 1)];
        *bin = [bin[0] + weight, bin[1] + weight * chance, bin[2] + weight * f64::from(came_true)];
    }

    /// Of two states, the one that the calibration is about. With more, it pools them all.
    pub fn calibrated_state(&self) -> Option<usize> {
        (self.target.states.len() == 2).then(|| affirmative(&self.target.states).unwrap_or(0))
    }

    /// For a number, how often it lay in the middle range of each probability.
    pub fn calibration(&self) -> Vec<Calibration> {
        let point = |&[cases, predicted, observed]: &[f64; 3]| {
            (cases > 0.0).then(|| Calibration {
                predicted: predicted / cases,
                observed: observed / cases,
                cases,
            })
        };
        self.bins.iter().filter_map(point).collect()
    }

    /// The mean of -ln p. `None` if some case was given no probability, or a number has no density.
    pub fn log_loss(&self) -> Option<f64> {
        self.log_loss_of_possible().filter(|_| self.impossible.is_empty() && self.ruled_out.is_empty())
    }

    /// The same without the cases that were given no probability.
    pub fn log_loss_of_possible(&self) -> Option<f64> {
        Some(self.loss.0 / self.loss.1).filter(|loss| loss.is_finite())
    }

    pub fn log_loss_of_guess(&self) -> Option<f64> {
        Some(self.guess_loss / self.cases).filter(|loss| loss.is_finite())
    }
}

impl<'a> Forecast<'a> {
    pub fn of(beliefs: &'a Beliefs, node: NodeId) -> Option<Self> {
        beliefs.density(node).map(Self::Number).or(beliefs.of(node).map(Self::States))
    }

    /// The position of the likeliest state, which among equals is the first, or else the mean.
    fn best(self) -> f64 {
        match self {
            Self::States(chances) => {
                let most = chances.iter().copied().fold(0.0, f64::max);
                chances.iter().position(|&chance| chance >= most * (1.0 - 1e-12)).unwrap_or(0) as f64
            }
            Self::Number(density) => density.mean(),
        }
    }

    /// -ln p. A number that is predicted exactly has an infinite density.
    fn loss(self, truth: f64) -> f64 {
        let log_density = |&Component { weight, mean, variance }: &Component| match variance {
            0.0 if (truth - mean).abs() <= 1e-9 * mean.abs().max(1e-3) => f64::INFINITY,
            0.0 => f64::NEG_INFINITY,
            _ => weight.ln() - ((truth - mean).powi(2) / variance + (TAU * variance).ln()) / 2.0,
        };
        match self {
            Self::States(chances) => -chances[truth as usize].ln(),
            Self::Number(density) => {
                let mut logs: Vec<f64> = density.components().iter().map(log_density).collect();
                if logs.contains(&f64::INFINITY) { f64::NEG_INFINITY } else { -normalise_logs(&mut logs) }
            }
        }
    }
}
