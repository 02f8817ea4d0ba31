//! The fast path for a model of Gaussian nodes alone: the steady-state Kalman filter and smoother.
//!
//! A step's covariances depend on which nodes are read, and not on the numbers. While the same are read they converge,
//! and from then on only the means are worked out. A reading that is certain, or an overflow, is left to the slices.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::expectations::Expectations;
use super::kalman::{Kalman, State};
use super::slice::{Belief, Slice};
use super::square_root::Normal;
use super::tracked::Tracked;
use crate::infer::log_normal;
use crate::model::{LinearGaussian, Network, NodeId, Series};
use crate::progress::{Cancelled, Progress};

pub struct Steady {
    /// Each group at the first step, and at every other.
    groups: Vec<[Equations; 2]>,
    /// Of a row of the answer.
    width: usize,
}

/// A [`Kalman`] filter with no switches, in which a node goes by its place.
struct Equations {
    incoming: usize,
    /// Each node after those, with its id, its Gaussian and its parents.
    own: Vec<(NodeId, LinearGaussian, Vec<usize>)>,
    outgoing: Vec<usize>,
    /// The nodes of this step, each with the id that a series knows it by.
    present: Vec<(usize, NodeId)>,
    /// The nodes that are asked about, each with where its mean stands in a row.
    asked: Vec<(usize, usize)>,
}

/// The covariances of a step. The means in its normals are 0.
struct Covariances {
    slice: usize,
    before: Rc<Normal>,
    /// For each of the present nodes, its gain if it is read.
    gains: Vec<Option<Gain>>,
    /// The noises of the state that came in, and then the nodes.
    joint: Rc<Normal>,
    after: Rc<Normal>,
}

struct Gain {
    /// How far each variable of the joint moves with the reading.
    slopes: Vec<f64>,
    variance: f64,
    /// The log density of a reading that is just as predicted.
    peak: f64,
}

/// One group on its way through one series.
struct Run<'a> {
    equations: &'a [Equations; 2],
    /// The column of each of the present nodes.
    columns: [Vec<&'a [f64]>; 2],
    /// The rest is of the step that was last entered.
    covariances: Option<Covariances>,
    means: Vec<f64>,
}

/// The nodes of a step.
struct Moments<'a, 'step> {
    equations: &'a Equations,
    joint: &'step Rc<Normal>,
    means: &'step [f64],
}

impl Moments<'_, '_> {
    /// The variable of the joint that is the node at `place`.
    fn variable(&self, place: usize) -> usize {
        self.means.len() - self.equations.incoming - self.equations.own.len() + place
    }

    fn write(&self, row: &mut [f64]) {
        for &(place, at) in &self.equations.asked {
            let variable = self.variable(place);
            (row[at], row[at + 1]) = (self.means[variable], self.joint.covariance(variable, variable));
        }
    }
}

impl Steady {
    /// The slices must have no discrete nodes.
    pub fn new(network: &Network, slices: &[Slice; 2], asked: &[NodeId]) -> Self {
        let of_group = |group| {
            slices.each_ref().map(|slice| Equations::new(network, slice, &slice.kalmans[group], asked))
        };
        Self { groups: (0..slices[0].kalmans.len()).map(of_group).collect(), width: 2 * asked.len() }
    }

    /// Takes `belief` through all of `steps` or none, and puts them in the empty `tracked`.
    pub fn filter(&self, belief: &mut Belief, series: &Series, steps: Range<usize>, tracked: &mut Tracked) {
        let (mut numbers, mut logs) = (vec![0.0; steps.len() * self.width], vec![0.0; steps.len()]);
        let of_group = |(equations, state): (_, &State)| {
            let State::Exact(states) = state else { return None };
            let (mut run, state) = (Run::new(equations, series), states[0].as_ref()?);
            let mut means = (0..state.len()).map(|at| state.mean(at)).collect_vec();
            let mut state = Rc::new(state.with_means(&vec![0.0; means.len()]));
            for (at, step) in steps.clone().enumerate() {
                logs[at] += run.enter((belief.steps + at).min(1), step, &state, &means)?;
                run.moments().write(&mut numbers[at * self.width..]);
                means.clear();
                state = run.hand_on(&mut means);
            }
            Some(State::Exact(vec![Some(state.with_means(&means))]))
        };
        let Some(states) = self.groups.iter().zip(&belief.gaussian).map(of_group).collect() else { return };
        for log in &mut logs {
            belief.log_evidence += *log;
            *log = belief.log_evidence;
        }
        (belief.steps, belief.gaussian) = (belief.steps + steps.len(), states);
        (tracked.log_evidence, tracked.numbers) = (logs, numbers);
    }

    /// `None` if the slices must do it.
    pub fn smooth(&self, series: &Series, progress: &Progress) -> Result<Option<Tracked>, Cancelled> {
        let mut numbers = vec![0.0; series.steps * self.width];
        let found = self
            .look_back(series, progress, |step, moments| moments.write(&mut numbers[step * self.width..]))?;
        Ok(found.map(|log| Tracked { first_step: 0, log_evidence: vec![log; series.steps], numbers }))
    }

    /// `sums` are empty. `None` if the slices must do it.
    pub fn expectations(
        &self,
        series: &Series,
        mut sums: Expectations,
        progress: &Progress,
    ) -> Result<Option<Expectations>, Cancelled> {
        // Of steps with the same covariance, the first waits to add it for them all. The others add only their means.
        let (mut waiting, mut family) = (None::<(&Equations, Rc<Normal>, Vec<f64>, f64)>, Vec::new());
        let mut add = |moments: Moments, times: f64| {
            let Equations { incoming, own, asked, .. } = moments.equations;
            for &(place, _) in asked.iter().filter(|(place, _)| place >= incoming) {
                let (node, _, parents) = &own[place - incoming];
                let variable = |at: usize| moments.variable(parents.get(at).copied().unwrap_or(place));
                family.clear();
                family.extend((0..=parents.len()).map(|at| moments.means[variable(at)]));
                if times == 0.0 {
                    sums.scatters[*node][0].add(&family, 1.0);
                } else {
                    let covariance = |a, b| times * moments.joint.covariance(variable(a), variable(b));
                    sums.scatters[*node][0].add_normal(&family, covariance, 1.0);
                }
            }
        };
        let found = self.look_back(series, progress, |_, moments| {
            if let Some((.., times)) = waiting.as_mut().filter(|first| Rc::ptr_eq(&first.1, moments.joint)) {
                *times += 1.0;
                return add(moments, 0.0);
            }
            let first = (moments.equations, moments.joint.clone(), moments.means.to_vec(), 1.0);
            if let Some((equations, joint, means, times)) = waiting.replace(first) {
                add(Moments { equations, joint: &joint, means: &means }, times);
            }
        })?;
        if let Some((equations, joint, means, times)) = waiting {
            add(Moments { equations, joint: &joint, means: &means }, times);
        }
        Ok(found.map(|log_evidence| Expectations { log_evidence, ..sums }))
    }

    /// Visits each group at each step from the last to the first, given the whole series. Gives the log of the evidence.
    fn look_back<'a>(
        &'a self,
        series: &'a Series,
        progress: &Progress,
        mut visit: impl FnMut(usize, Moments<'a, '_>),
    ) -> Result<Option<f64>, Cancelled> {
        let (mut log_evidence, rounds) = (0.0, 2 * series.steps);
        for (group, equations) in self.groups.iter().enumerate() {
            let report = |done: usize| {
                progress.round(group * rounds + done, self.groups.len() * rounds);
                progress.check()
            };
            let (mut run, size) = (Run::new(equations, series), equations[0].outgoing.len());
            let (mut states, mut means) = (vec![Rc::default()], vec![0.0; size]);
            for step in 0..series.steps {
                report(step)?;
                let Some(log) = run.enter(step.min(1), step, &states[step], &means[step * size..]) else {
                    return Ok(None);
                };
                log_evidence += log;
                states.push(run.hand_on(&mut means));
            }
            // What the later steps say of the noises of the state. Once it has converged, it holds while the joint does.
            let (mut later, mut later_means) = (Normal::default(), Vec::<f64>::new());
            let (mut converged_at, mut smoothed) = (None::<Rc<Normal>>, Rc::default());
            for step in (0..series.steps).rev() {
                report(rounds - step)?;
                run.enter(step.min(1), step, &states[step], &means[step * size..])
                    .expect("it was entered before");
                let (joint, noises) = (run.moments().joint.clone(), states[step].noises());
                if converged_at.as_ref().is_none_or(|own| !Rc::ptr_eq(own, &joint)) {
                    smoothed = Rc::new(joint.given(&later));
                    let earlier = Normal::clone(&smoothed).separate(0..noises);
                    converged_at = earlier.has_weights_of(&later).then(|| joint.clone());
                    later = earlier;
                }
                for (variable, mean) in run.means.iter_mut().enumerate() {
                    *mean += joint
                        .weights(variable)
                        .iter()
                        .zip(&later_means)
                        .map(|(weight, mean)| weight * mean)
                        .sum::<f64>();
                }
                later_means.clear();
                later_means.extend(&run.means[..noises]);
                visit(step, Moments { joint: &smoothed, ..run.moments() });
            }
        }
        Ok(Some(log_evidence))
    }
}

impl Equations {
    fn new(network: &Network, slice: &Slice, kalman: &Kalman, asked: &[NodeId]) -> Self {
        let place = |node: &NodeId| kalman.nodes.iter().position(|other| other == node);
        let own = |&id: &NodeId| {
            let node = network.node(id);
            (
                id,
                node.normals().expect("a Gaussian node")[0].clone(),
                node.parents.iter().filter_map(place).collect(),
            )
        };
        let in_row = asked.iter().zip((0..).step_by(2));
        Self {
            incoming: kalman.incoming,
            own: kalman.nodes[kalman.incoming..].iter().map(own).collect(),
            outgoing: kalman.outgoing.iter().filter_map(place).collect(),
            present: slice
                .ids
                .iter()
                .zip(0..)
                .filter_map(|(id, node)| Some((place(id)?, node)))
                .sorted()
                .collect(),
            asked: in_row.filter_map(|(&node, at)| Some((place(&slice.ids[node])?, at))).collect(),
        }
    }

    /// `is_read` tells of each of the present nodes.
    fn covariances(
        &self,
        slice: usize,
        before: &Rc<Normal>,
        is_read: impl Iterator<Item = bool>,
    ) -> Option<Covariances> {
        let (first, mut joint) = (before.noises(), before.extended(self.own.len() + 1));
        for (at, (_, normal, parents)) in self.own.iter().enumerate() {
            joint.define(first + self.incoming + at, 0.0, first + at, normal.variance);
            for (parent, &slope) in parents.iter().zip(&normal.slopes) {
                joint.add(first + self.incoming + at, slope, first + parent);
            }
        }
        let mut gains = Vec::with_capacity(self.present.len());
        for (&(place, _), is_read) in self.present.iter().zip(is_read) {
            let (variable, noise) =
                (first + place, first + place.checked_sub(self.incoming).unwrap_or(self.own.len()));
            let variance = joint.covariance(variable, variable);
            if is_read && !variance.is_normal() {
                return None;
            }
            gains.push(is_read.then(|| {
                let slopes =
                    (0..joint.len()).map(|other| joint.covariance(other, variable) / variance).collect();
                joint.observe(variable, noise, 0.0);
                Gain { slopes, variance, peak: log_normal(0.0, variance) }
            }));
        }
        let after = joint.separate(self.outgoing.iter().map(|place| first + place));
        let after = if after.has_weights_of(before) { before.clone() } else { after.into() };
        joint.is_finite().then(|| Covariances {
            slice,
            before: before.clone(),
            gains,
            joint: joint.into(),
            after,
        })
    }
}

impl<'a> Run<'a> {
    fn new(equations: &'a [Equations; 2], series: &'a Series) -> Self {
        let columns = |own: &Equations| own.present.iter().map(|&(_, node)| series.numbers(node)).collect();
        Self { equations, columns: equations.each_ref().map(columns), covariances: None, means: Vec::new() }
    }

    /// Works out `step` of the series from the state `before` it and that state's `means`. Gives the log density of
    /// its readings.
    fn enter(&mut self, slice: usize, step: usize, before: &Rc<Normal>, means: &[f64]) -> Option<f64> {
        let (equations, first) = (&self.equations[slice], before.noises());
        let readings = self.columns[slice].iter().map(|column| column.get(step).copied().unwrap_or(f64::NAN));
        let is_read = || readings.clone().map(|reading| !reading.is_nan());
        let still_holds = |last: &Covariances| {
            last.slice == slice
                && Rc::ptr_eq(&last.before, before)
                && last.gains.iter().map(Option::is_some).eq(is_read())
        };
        if !self.covariances.as_ref().is_some_and(still_holds) {
            self.covariances = equations.covariances(slice, before, is_read());
        }
        let gains = &self.covariances.as_ref()?.gains;
        self.means.clear();
        self.means.extend((0..first).map(|_| 0.0).chain(means[..equations.incoming].iter().copied()));
        for (_, normal, parents) in &equations.own {
            let terms =
                parents.iter().zip(&normal.slopes).map(|(parent, slope)| slope * self.means[first + parent]);
            self.means.push(terms.fold(normal.intercept, |sum, term| sum + term));
        }
        let mut log = 0.0;
        for ((&(place, _), gain), reading) in equations.present.iter().zip(gains).zip(readings) {
            let Some(Gain { slopes, variance, peak }) = gain else { continue };
            let miss = reading - self.means[first + place];
            self.means.iter_mut().zip(slopes).for_each(|(mean, slope)| *mean += slope * miss);
            self.means[first + place] = reading;
            log += peak - 0.5 * miss / variance * miss;
        }
        (log + self.means.iter().sum::<f64>()).is_finite().then_some(log)
    }

    fn moments(&self) -> Moments<'a, '_> {
        let Covariances { slice, joint, .. } = self.covariances.as_ref().expect("a step was entered");
        Moments { equations: &self.equations[*slice], joint, means: &self.means }
    }

    /// The state after the step. Its means are added to `means`.
    fn hand_on(&self, means: &mut Vec<f64>) -> Rc<Normal> {
        let moments = self.moments();
        means.extend(moments.equations.outgoing.iter().map(|&place| self.means[moments.variable(place)]));
        self.covariances.as_ref().expect("a step was entered").after.clone()
    }
}
