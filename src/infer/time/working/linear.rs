//! A Gaussian state, by the Kalman filter and the smoother of Rauch, Tung and Striebel. Readings are taken one at a time,
//! so that each has a gain that is a plain ratio.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::layout::Layout;
use crate::infer::Mixture;
use crate::infer::time::square_root::Normal;
use crate::model::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// Of the nodes of the state, in their order.
#[derive(Clone)]
pub struct Moments {
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

/// A parent's part in a [`Forecast`]. One that is known has a variance of 0.
pub struct Term {
    pub node: NodeId,
    pub slope: f64,
    pub mean: f64,
    pub variance: f64,
    /// Where it lies among the variables that the forecast was made from.
    variable: Option<usize>,
}

/// What is expected of a node, from what is believed of its parents.
pub struct Forecast {
    pub node: NodeId,
    pub intercept: f64,
    pub terms: Vec<Term>,
    /// For each pair of terms that vary together: both slopes multiplied, and their covariance.
    pub pairs: Vec<(f64, f64)>,
    /// The variance of the node's own noise.
    pub noise: f64,
    pub mean: f64,
    pub variance: f64,
}

pub struct Reading {
    pub forecast: Forecast,
    pub value: f64,
    /// The value, less the forecast's mean.
    pub innovation: f64,
    /// Of each node of the state with the reading.
    pub covariances: Vec<f64>,
    pub gains: Vec<f64>,
    pub before: Moments,
    pub after: Moments,
}

pub struct KalmanStep {
    /// One for each node of the state.
    pub forecasts: Vec<Forecast>,
    pub predicted: Moments,
    pub readings: Vec<Reading>,
    pub updated: Moments,
    /// Given all the readings. It is worked out only back to the step that is asked about.
    pub smoothed: Moments,
    /// How far each mean of the step before moves, for each unit by which one of this step does.
    pub back_gains: DMatrix<f64>,
    /// The covariance of the step before that would be left if this one were known.
    residual: DMatrix<f64>,
}

pub struct KalmanTrace {
    pub layout: Layout,
    pub steps: Vec<KalmanStep>,
    /// The query, from the state at its step.
    pub answer: Forecast,
}

impl Moments {
    /// Of the `count` variables from `first` on.
    fn of(joint: &Normal, first: usize, count: usize) -> Self {
        Self {
            mean: DVector::from_fn(count, |at, _| joint.mean(first + at)),
            covariance: DMatrix::from_fn(count, count, |a, b| joint.covariance(first + a, first + b)),
        }
    }

    /// The mean and the variance of one node.
    pub fn at(&self, place: usize) -> (f64, f64) {
        (self.mean[place], self.covariance[(place, place)].max(0.0))
    }
}

impl Forecast {
    /// Makes it the `variable` of a `joint` in which those of its terms start at `first`.
    fn define(&self, joint: &mut Normal, first: usize, variable: usize, noise: usize) {
        let known = self.terms.iter().filter(|term| term.variable.is_none());
        let constant = self.intercept + known.map(|term| term.slope * term.mean).sum::<f64>();
        joint.define(variable, constant, noise, self.noise);
        for term in &self.terms {
            if let Some(parent) = term.variable {
                joint.add(variable, term.slope, first + parent);
            }
        }
    }
}

struct Filter<'a> {
    network: &'a Network,
    findings: &'a Findings,
    layout: &'a Layout,
}

impl KalmanTrace {
    /// The findings must be possible.
    pub fn new(
        network: &Network,
        findings: &Findings,
        layout: Layout,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let (filter, mut state, mut steps) =
            (Filter { network, findings, layout: &layout }, Normal::default(), Vec::new());
        for step in 0..=layout.last {
            progress.check()?;
            steps.push(filter.step(step, &mut state));
        }
        for step in (layout.asked..layout.last).rev() {
            let KalmanStep { predicted, smoothed, back_gains, residual, .. } = &steps[step + 1];
            steps[step].smoothed = Moments {
                mean: &steps[step].updated.mean + back_gains * (&smoothed.mean - &predicted.mean),
                covariance: residual + back_gains * &smoothed.covariance * back_gains.transpose(),
            };
        }
        let query = layout.query.expect("a Gaussian layout has a query");
        let answer = filter.read_off(query, layout.asked, &steps[layout.asked].smoothed);
        Ok(Self { layout, steps, answer })
    }

    /// Whether rounding has left the answer as the engine gives it.
    pub fn agrees_with(&self, exact: &Mixture) -> bool {
        let (mean, deviation) = (exact.mean(), exact.variance().sqrt());
        let miss = (self.answer.mean - mean).abs() + (self.answer.variance.sqrt() - deviation).abs();
        miss <= 1e-6 * deviation + 1e-9 * mean.abs().max(1.0)
    }
}

impl Filter<'_> {
    /// `node` by its own rule or, with `is_copy`, as it already is. `moments` are those of `variables`.
    fn forecast(&self, node: NodeId, is_copy: bool, variables: &[NodeId], moments: &Moments) -> Forecast {
        let own = self.network.node(node);
        let (intercept, slopes, noise) = match self.findings.value(node) {
            _ if is_copy => (0.0, vec![(node, 1.0)], 0.0),
            Some(value) if self.findings.is_forced(node) => (value, Vec::new(), 0.0),
            _ => {
                let (real, switches): (Vec<_>, Vec<_>) =
                    own.parents.iter().partition(|&&parent| self.network.node(parent).states.is_empty());
                let states = switches.into_iter().filter_map(|switch| self.findings.state(switch));
                let normal = &own.normals().expect("a Gaussian node")[self.network.rows(node).index(states)];
                (normal.intercept, real.into_iter().zip(normal.slopes.clone()).collect(), normal.variance)
            }
        };
        let term = |(node, slope): (NodeId, f64)| {
            let variable = variables.iter().rposition(|&other| other == node);
            let known = (self.findings.value(node).unwrap_or(0.0), 0.0);
            let (mean, variance) = variable.map_or(known, |at| moments.at(at));
            Term { node, slope, mean, variance, variable }
        };
        let terms = slopes.into_iter().filter(|&(_, slope)| slope != 0.0).map(term).collect_vec();
        let pair = |(a, b): (&Term, &Term)| {
            let covariance = moments.covariance[(a.variable?, b.variable?)];
            (covariance != 0.0).then_some((a.slope * b.slope, covariance))
        };
        let pairs = terms.iter().tuple_combinations().filter_map(pair).collect_vec();
        let mean = intercept + terms.iter().map(|term| term.slope * term.mean).sum::<f64>();
        let squares = terms.iter().map(|term| term.slope.powi(2) * term.variance);
        let spread: f64 = squares.chain(pairs.iter().map(|(slopes, shared)| 2.0 * slopes * shared)).sum();
        Forecast { node, intercept, terms, pairs, noise, mean, variance: spread.max(0.0) + noise }
    }

    /// A sensor or a node of the state, from the `moments` of the state at `step`.
    fn read_off(&self, node: NodeId, step: usize, moments: &Moments) -> Forecast {
        self.forecast(node, self.layout.place(node).is_some(), &self.layout.state_at(step), moments)
    }

    /// Takes `state` on to `step`.
    fn step(&self, step: usize, state: &mut Normal) -> KalmanStep {
        let (count, first, old) = (self.layout.state.len(), state.noises(), state.len());
        let mut variables = step.checked_sub(1).map_or(Vec::new(), |before| self.layout.state_at(before));
        let (mut joint, mut forecasts) = (state.extended(count), Vec::new());
        for (place, node) in self.layout.state_at(step).into_iter().enumerate() {
            let moments = Moments::of(&joint, first, variables.len());
            let forecast = self.forecast(node, !self.layout.belongs(node, step), &variables, &moments);
            forecast.define(&mut joint, first, first + old + place, first + place);
            forecasts.push(forecast);
            variables.push(node);
        }
        *state = joint.separate(first + old..first + old + count);
        let predicted = Moments::of(state, 0, count);
        let (back_gains, residual) = regression(joint, first, old, count);
        let seen = self.layout.seen(self.network, self.findings, step);
        let readings = seen.into_iter().filter_map(|node| self.read(node, step, state)).collect();
        let updated = Moments::of(state, 0, count);
        KalmanStep {
            forecasts,
            predicted,
            readings,
            smoothed: updated.clone(),
            updated,
            back_gains,
            residual,
        }
    }

    /// Conditions `state` on the finding of `node`, unless that tells nothing of it.
    fn read(&self, node: NodeId, step: usize, state: &mut Normal) -> Option<Reading> {
        let (value, count, first) = (self.findings.value(node)?, state.len(), state.noises());
        let before = Moments::of(state, 0, count);
        let forecast = self.read_off(node, step, &before);
        let (mut joint, reading) = (state.extended(1), first + count);
        forecast.define(&mut joint, first, reading, first);
        let variance = joint.covariance(reading, reading);
        if variance == 0.0 || forecast.terms.iter().all(|term| term.variable.is_none()) {
            return None;
        }
        let covariances = (first..reading).map(|own| joint.covariance(own, reading)).collect_vec();
        let gains = covariances.iter().map(|covariance| covariance / variance).collect();
        joint.observe(reading, first, value);
        *state = joint.separate(first..reading);
        let (innovation, after) = (value - forecast.mean, Moments::of(state, 0, count));
        Some(Reading { forecast, value, innovation, covariances, gains, before, after })
    }
}

/// The slopes of `old` variables from `first` on against the `new` ones after them, and the covariance that is left.
/// The new ones are fixed in turn, so no matrix is inverted, and one that the others determine is passed over.
fn regression(mut joint: Normal, first: usize, old: usize, new: usize) -> (DMatrix<f64>, DMatrix<f64>) {
    let mut slopes = DMatrix::<f64>::zeros(old + new, new);
    for at in 0..new {
        let variable = first + old + at;
        let variance = joint.covariance(variable, variable);
        if variance > 0.0 {
            let gains =
                DVector::from_fn(old + new, |own, _| joint.covariance(first + own, variable) / variance);
            let mut surprise = -slopes.row(old + at);
            surprise[at] += 1.0;
            slopes += gains * surprise;
            joint.observe(variable, first + at, joint.mean(variable));
        }
    }
    (slopes.rows(0, old).into(), Moments::of(&joint, first, old).covariance)
}
