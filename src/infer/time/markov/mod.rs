//! The fast path for a hidden Markov model: one node with a past, and children that have no other parent.
//!
//! A belief is an array of fixed length, so it stays in vector registers. Sums are doubles, and the work is handed back
//! to the slices as soon as one might underflow or a step is impossible. Maxima are of logarithms.

mod kernels;
mod lanes;

use std::convert::identity;
use std::ops::Range;

use itertools::Itertools;

use self::kernels::{
    FLOOR, LEAST_TOTAL, Likelihoods, Message, Update, extend_paths, predict, sweep, weigh_readings,
};
use self::lanes::{Lanes, each, lanes, shares, sum, zipped};
use super::expectations::Expectations;
use super::slice::Belief;
use super::tracked::Tracked;
use crate::infer::factor::Scaled;
use crate::infer::{Component, Mixture, log_normal};
use crate::model::{Column, Network, NodeId, Series};
use crate::progress::{Cancelled, Progress};

/// With more states than this, the tree's own arithmetic outweighs walking it.
const MOST_STATES: usize = 128;
/// How many likelihoods are worked out at once. More would push the transitions out of the fastest cache.
const STRETCH: usize = 1 << 11;

/// Calls a function with the least number of lanes that holds the states.
macro_rules! with_lanes {
    ($markov:ident.$function:ident $arguments:tt) => {
        match $markov.lanes() {
            4 => $markov.$function::<4>$arguments,
            8 => $markov.$function::<8>$arguments,
            16 => $markov.$function::<16>$arguments,
            32 => $markov.$function::<32>$arguments,
            64 => $markov.$function::<64>$arguments,
            _ => $markov.$function::<MOST_STATES>$arguments,
        }
    };
}

pub struct Markov {
    hidden: NodeId,
    /// The same node at step 1.
    later: NodeId,
    first: Vec<f64>,
    transitions: Vec<f64>,
    /// The hidden node is among them, with the identity for its table.
    sensors: Vec<Sensor>,
    /// The steps that were filtered, and the message after them. Going on from it, and not from the normalised belief,
    /// gives the same digits however a series is cut into parts.
    reached: Option<(usize, Message<Vec<f64>>)>,
}

struct Sensor {
    node: NodeId,
    is_gaussian: bool,
    /// A row for each hidden state: its probabilities, or its mean and its variance.
    rows: Vec<Vec<f64>>,
}

/// For sums, or with `MAX` for maxima and in logarithms.
struct Tables<const N: usize, const MAX: bool> {
    /// The likelihood of nothing.
    certain: [f64; N],
    /// A row for each state that a step leaves, and one for each that it enters.
    forward: Vec<Lanes<N>>,
    backward: Vec<Lanes<N>>,
    /// The likelihood of each state of a discrete sensor, and last that of a gap.
    discrete: Vec<(NodeId, Vec<[f64; N]>)>,
    /// The log density of a Gaussian sensor, as a parabola: its mean, its curvature and its peak.
    gaussian: Vec<(NodeId, [[f64; N]; 3])>,
}

/// The first of the largest.
fn argmax(numbers: &[f64]) -> usize {
    (0..numbers.len()).fold(0, |best, at| if numbers[at] > numbers[best] { at } else { best })
}

fn stretches<const N: usize>(steps: Range<usize>) -> impl DoubleEndedIterator<Item = Range<usize>> {
    steps.clone().step_by(STRETCH / N).map(move |start| start..steps.end.min(start + STRETCH / N))
}

impl Markov {
    /// `None` if the `relevant` nodes are of another shape. `numbers` gives a node's table, row after row.
    pub fn new(network: &Network, relevant: &[NodeId], numbers: impl Fn(NodeId) -> Vec<f64>) -> Option<Self> {
        let time = network.time()?;
        let at_step_1 = |node| network.node(time.at(node, 1));
        let hidden = *relevant.iter().find(|&&node| at_step_1(node).parents == [node])?;
        let (later, states) = (time.at(hidden, 1), network.node(hidden).states.len());
        if !(1..=MOST_STATES).contains(&states) {
            return None;
        }
        let sensor = |&node: &NodeId| {
            let (own, is_gaussian) = (at_step_1(node), at_step_1(node).normals().is_some());
            let table = if !own.has_table() && !is_gaussian {
                return None;
            } else if node == hidden {
                (0..states * states).map(|at| f64::from(at / states == at % states)).collect()
            } else if own.parents == [later] {
                numbers(node)
            } else {
                return None;
            };
            let rows = table.chunks(table.len() / states).map(Vec::from).collect_vec();
            (!is_gaussian || rows.iter().all(|row| row[1] > 0.0)).then_some(Sensor {
                node,
                is_gaussian,
                rows,
            })
        };
        let sensors = relevant.iter().map(sensor).collect::<Option<_>>()?;
        Some(Self {
            hidden,
            later,
            first: numbers(hidden),
            transitions: numbers(later),
            sensors,
            reached: None,
        })
    }

    /// Whether its tables are large enough for even the least belief to keep its digits. Counts do not need that.
    pub(super) fn is_above_floor(&self) -> bool {
        let least = |table: &[f64]| table.iter().copied().filter(|&p| p > 0.0).fold(1.0, f64::min);
        let discrete = self.sensors.iter().filter(|sensor| !sensor.is_gaussian);
        let of_sensors: f64 = discrete.map(|sensor| least(&sensor.rows.concat())).product();
        of_sensors * least(&self.first) * least(&self.transitions) >= FLOOR
    }

    pub(super) fn states(&self) -> usize {
        self.first.len()
    }

    fn lanes(&self) -> usize {
        self.states().next_power_of_two().max(4)
    }

    fn has_gaussian(&self) -> bool {
        self.sensors.iter().any(|sensor| sensor.is_gaussian)
    }

    /// How many numbers looking back holds for each step.
    pub fn held(&self) -> usize {
        self.lanes() + if self.has_gaussian() { self.lanes() + 1 } else { 0 }
    }

    fn sensor(&self, node: NodeId) -> &Sensor {
        self.sensors.iter().find(|sensor| sensor.node == node).expect("a relevant node")
    }

    fn tables<const N: usize, const MAX: bool>(&self) -> Tables<N, MAX> {
        let states = self.states();
        let padded = |numbers: &[f64]| lanes(numbers).map(|p| if MAX { p.ln() } else { p });
        let column = |to| self.transitions.iter().copied().skip(to).step_by(states).collect_vec();
        let mut tables = Tables {
            certain: padded(&vec![1.0; states]),
            forward: self.transitions.chunks(states).map(|row| Lanes(padded(row))).collect(),
            backward: (0..states).map(|to| Lanes(padded(&column(to)))).collect(),
            discrete: Vec::new(),
            gaussian: Vec::new(),
        };
        for Sensor { node, is_gaussian, rows } in &self.sensors {
            let across =
                |number: &dyn Fn(&[f64]) -> f64| padded(&rows.iter().map(|row| number(row)).collect_vec());
            if *is_gaussian {
                let peaks = across(&|row| log_normal(0.0, row[1]));
                tables.gaussian.push((*node, [across(&|row| row[0]), across(&|row| -0.5 / row[1]), peaks]));
            } else {
                let of_gap = across(&|row| if MAX { row[argmax(row)] } else { 1.0 });
                let of_states = (0..rows[0].len()).map(|state| across(&|row| row[state]));
                tables.discrete.push((*node, of_states.chain([of_gap]).collect()));
            }
        }
        tables
    }

    /// The rows for `asked`, from the `beliefs` in the hidden node at the steps from `first` on.
    fn spread<const N: usize>(
        &self,
        beliefs: Vec<[f64; N]>,
        series: &Series,
        first: usize,
        asked: &[NodeId],
    ) -> Vec<f64> {
        let (states, mut numbers) = (self.states(), Vec::new());
        if asked == [self.hidden] && states == N {
            return beliefs.into_flattened();
        }
        let asked = asked.iter().map(|&node| (self.sensor(node), series.states(node), series.numbers(node)));
        let asked = asked.collect_vec();
        for (step, belief) in (first..).zip(&beliefs) {
            for &(Sensor { node, is_gaussian, rows }, seen, readings) in &asked {
                if let Some(&seen) = seen.get(step).filter(|&&state| state != Column::UNSEEN) {
                    numbers.extend((0..rows[0].len()).map(|state| f64::from(state == seen as usize)));
                } else if let Some(&reading) = readings.get(step).filter(|x| !x.is_nan()) {
                    numbers.extend([reading, 0.0]);
                } else if *node == self.hidden {
                    numbers.extend(&belief[..states]);
                } else if *is_gaussian {
                    let part =
                        |(row, &weight): (&Vec<f64>, _)| Component { weight, mean: row[0], variance: row[1] };
                    let mixture = Mixture::new(rows.iter().zip(belief).map(part));
                    numbers.extend([mixture.mean(), mixture.variance()]);
                } else {
                    let predicted =
                        |state| rows.iter().zip(belief).map(|(row, p)| p * row[state]).sum::<f64>();
                    numbers.extend((0..rows[0].len()).map(predicted));
                }
            }
        }
        numbers
    }

    /// Takes `belief` through as many of `steps` as it can, and puts those in the empty `tracked`.
    pub(super) fn filter(
        &mut self,
        belief: &mut Belief,
        series: &Series,
        steps: Range<usize>,
        asked: &[NodeId],
        tracked: &mut Tracked,
    ) {
        if belief.discrete.iter().all(|&p| p.is_zero() || p >= Scaled::new(FLOOR)) {
            with_lanes!(self.filter_in(belief, series, steps, asked, tracked));
        }
    }

    fn filter_in<const N: usize>(
        &mut self,
        belief: &mut Belief,
        series: &Series,
        steps: Range<usize>,
        asked: &[NodeId],
        tracked: &mut Tracked,
    ) {
        let tables = self.tables::<N, false>();
        let mut message = match self.reached.take().filter(|(steps, _)| *steps == belief.steps) {
            Some((_, Message { weights, log_scale })) => Message { weights: lanes(&weights), log_scale },
            None if belief.steps == 0 => Message { weights: lanes(&self.first), log_scale: 0.0 },
            None => {
                let last = lanes(&belief.discrete.iter().map(|p| p.to_f64()).collect_vec());
                Message { weights: predict(&tables.forward, &last), log_scale: belief.log_evidence }
            }
        };
        let (mut beliefs, mut totals) = (Vec::with_capacity(steps.len()), Vec::with_capacity(steps.len()));
        let is_done = stretches::<N>(steps.clone()).all(|steps| {
            let keep = identity(
                #[inline(always)]
                |_, update: Update<N>| {
                    if !update.is_raised {
                        beliefs.push(shares(update.after, update.total));
                        totals.push((update.total, update.log_scale));
                    }
                    !update.is_raised
                },
            );
            sweep(&tables.forward, &mut message, &tables.likelihoods(series, steps), false, keep)
        });
        tracked.log_evidence.extend(totals.iter().map(|(total, log_scale)| total.ln() + log_scale));
        if let Some((last, &log_evidence)) = beliefs.last().zip(tracked.log_evidence.last()) {
            belief.discrete = last[..self.states()].iter().map(|&p| Scaled::new(p)).collect();
            (belief.steps, belief.log_evidence) = (belief.steps + beliefs.len(), log_evidence);
        }
        let message = Message { weights: message.weights.to_vec(), log_scale: message.log_scale };
        self.reached = is_done.then_some((belief.steps, message));
        tracked.numbers = self.spread(beliefs, series, steps.start, asked);
    }

    /// `None` if the slices must do it.
    pub(super) fn smooth(
        &self,
        series: &Series,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Option<Tracked>, Cancelled> {
        progress.begin(2 * series.steps as u64);
        with_lanes!(self.smooth_in(series, asked, progress))
    }

    fn smooth_in<const N: usize>(
        &self,
        series: &Series,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Option<Tracked>, Cancelled> {
        let found =
            self.forward_backward::<N, false>(&self.tables(), series, |steps| progress.advance(steps))?;
        Ok(found.map(|Smoothed { log_evidence, beliefs, .. }| Tracked {
            first_step: 0,
            log_evidence: vec![log_evidence; series.steps],
            numbers: self.spread(beliefs, series, 0, asked),
        }))
    }

    /// `None` if doubles will not do. `COUNTS` counts the moves too, and lets a belief that is next to nothing be inexact.
    fn forward_backward<const N: usize, const COUNTS: bool>(
        &self,
        tables: &Tables<N, false>,
        series: &Series,
        advance: impl Fn(u64) -> Result<(), Cancelled>,
    ) -> Result<Option<Smoothed<N>>, Cancelled> {
        let (mut beliefs, mut kept, mut last) = (Vec::with_capacity(series.steps), Vec::new(), (1.0, 0.0));
        let mut message = Message { weights: lanes(&self.first), log_scale: 0.0 };
        for steps in stretches::<N>(0..series.steps) {
            advance(steps.len() as u64)?;
            let likelihoods = tables.likelihoods(series, steps);
            let keep = identity(
                #[inline(always)]
                |_, update: Update<N>| {
                    beliefs.push(each(update.after, |weight| weight / update.total));
                    last = (update.total, update.log_scale);
                    COUNTS || !update.is_raised
                },
            );
            if !sweep(&tables.forward, &mut message, &likelihoods, false, keep) {
                return Ok(None);
            }
            // Densities are too dear to work out twice.
            kept.extend(self.has_gaussian().then_some(likelihoods));
        }
        let (mut moves, mut next) = (vec![[0.0; N]; self.states()], ([0.0; N], 0.0));
        message.weights = tables.certain;
        for steps in stretches::<N>(0..series.steps).rev() {
            advance(steps.len() as u64)?;
            let likelihoods = kept.pop().unwrap_or_else(|| tables.likelihoods(series, steps.clone()));
            let beliefs = &mut beliefs[steps];
            let weigh = identity(
                #[inline(always)]
                |at: usize, update: Update<N>| {
                    let weights = zipped(beliefs[at], update.before, |p, backward| p * backward);
                    let total = sum(&weights);
                    if !COUNTS {
                        beliefs[at] = shares(&weights, total);
                        return !update.is_raised;
                    }
                    let (entered, next_total) = std::mem::replace(&mut next, (*update.after, update.total));
                    let entered = each(&entered, |weight| weight / total);
                    for (moves, &p) in moves.iter_mut().zip(&beliefs[at]) {
                        *moves = zipped(*moves, &entered, |moves, entered| moves + p * entered);
                    }
                    beliefs[at] = each(&weights, |weight| weight / total);
                    total >= LEAST_TOTAL * next_total
                },
            );
            if !sweep(&tables.backward, &mut message, &likelihoods, true, weigh) {
                return Ok(None);
            }
        }
        Ok(Some(Smoothed { log_evidence: last.0.ln() + last.1, beliefs, moves }))
    }

    /// Adds what is expected of each series, times its weight, to `sums`. Gives those that are left to the tracker.
    pub fn add_expected<'a>(
        &self,
        all: &'a [(Series, f64)],
        sums: &mut Expectations,
        progress: &Progress,
    ) -> Result<Vec<&'a (Series, f64)>, Cancelled> {
        with_lanes!(self.add_expected_in(all, sums, progress))
    }

    fn add_expected_in<'a, const N: usize>(
        &self,
        all: &'a [(Series, f64)],
        sums: &mut Expectations,
        progress: &Progress,
    ) -> Result<Vec<&'a (Series, f64)>, Cancelled> {
        let (tables, states, mut left) = (self.tables(), self.states(), Vec::new());
        for own @ (series, weight) in all {
            let Some(Smoothed { log_evidence, beliefs, moves }) =
                self.forward_backward::<N, true>(&tables, series, |_| progress.check())?
            else {
                left.push(own);
                continue;
            };
            sums.log_evidence += weight * log_evidence;
            for (count, p) in sums.counts[self.hidden].iter_mut().zip(beliefs.iter().flatten()) {
                *count += weight * p;
            }
            for (at, count) in sums.counts[self.later].iter_mut().enumerate() {
                *count += weight * self.transitions[at] * moves[at / states][at % states];
            }
            for &(node, ref column) in series.columns.iter().filter(|(node, _)| *node != self.hidden) {
                match column {
                    Column::States(seen) => {
                        let (counts, width) = (&mut sums.counts[node], self.sensor(node).rows[0].len());
                        for (&seen, belief) in
                            seen.iter().zip(&beliefs).filter(|(seen, _)| **seen != Column::UNSEEN)
                        {
                            for (state, p) in belief[..states].iter().enumerate() {
                                counts[state * width + seen as usize] += weight * p;
                            }
                        }
                    }
                    Column::Numbers(readings) => {
                        let [cases, means, variances] = moments(readings, &beliefs);
                        for (state, scatter) in sums.scatters[node].iter_mut().enumerate() {
                            scatter.add_normal(
                                &[means[state]],
                                |_, _| variances[state],
                                weight * cases[state],
                            );
                        }
                    }
                }
            }
        }
        Ok(left)
    }

    /// The path of each of `asked`, in a discrete model. `None` if the series is impossible.
    pub(super) fn likeliest(
        &self,
        series: &Series,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<u32>>>, Cancelled> {
        let Some(hidden) = with_lanes!(self.likeliest_in(series, progress))? else { return Ok(None) };
        let path = |&node: &NodeId| {
            let likeliest = self.sensor(node).rows.iter().map(|row| argmax(row) as u32).collect_vec();
            let mut path = hidden.iter().map(|&state| likeliest[usize::from(state)]).collect_vec();
            for (state, &seen) in path.iter_mut().zip(series.states(node)) {
                *state = if seen == Column::UNSEEN { *state } else { seen };
            }
            path
        };
        Ok(Some(asked.iter().map(path).collect()))
    }

    fn likeliest_in<const N: usize>(
        &self,
        series: &Series,
        progress: &Progress,
    ) -> Result<Option<Vec<u8>>, Cancelled> {
        let (tables, mut pointers) = (self.tables::<N, true>(), vec![[0; N]; series.steps]);
        let mut scores =
            zipped(lanes(&self.first), &tables.likelihoods(series, 0..1).rows[0], |p, log| p.ln() + log);
        progress.begin(series.steps as u64);
        for steps in stretches::<N>(1..series.steps) {
            progress.advance(steps.len() as u64)?;
            let likelihoods = tables.likelihoods(series, steps.clone());
            scores = extend_paths(&tables.forward, scores, &likelihoods.rows, &mut pointers[steps]);
        }
        let (mut state, mut path) = (argmax(&scores) as u8, vec![0; series.steps]);
        let is_possible = scores[usize::from(state)].is_finite();
        for (own, from) in path.iter_mut().zip(&pointers).rev() {
            (*own, state) = (state, from[usize::from(state)]);
        }
        Ok(is_possible.then_some(path))
    }
}

/// What a whole series says of the hidden node.
struct Smoothed<const N: usize> {
    log_evidence: f64,
    beliefs: Vec<[f64; N]>,
    /// How often each transition is expected, over its probability.
    moves: Vec<[f64; N]>,
}

impl<const N: usize, const MAX: bool> Tables<N, MAX> {
    fn likelihoods(&self, series: &Series, steps: Range<usize>) -> Likelihoods<N> {
        let mut rows = vec![self.certain; steps.len()];
        for (node, likelihoods) in &self.discrete {
            let (seen, gap) =
                (series.states(*node).get(steps.start..).unwrap_or_default(), likelihoods.len() - 1);
            // A gap sums to 1, but a path must pass through one of its states.
            for (at, row) in rows.iter_mut().enumerate().take(if MAX { usize::MAX } else { seen.len() }) {
                let more = &likelihoods[seen.get(at).map_or(gap, |&state| gap.min(state as usize))];
                *row = zipped(*row, more, |own, more| if MAX { own + more } else { own * more });
            }
        }
        let mut log_scales = vec![0.0; steps.len()];
        if !self.gaussian.is_empty() {
            let readings = self.gaussian.iter().map(|(node, normals)| {
                (series.numbers(*node).get(steps.start..).unwrap_or_default(), normals)
            });
            weigh_readings(&readings.collect_vec(), &mut rows, &mut log_scales);
        }
        Likelihoods { rows, log_scales }
    }
}

/// For each state, the sum of its beliefs at the steps with a reading, and the mean and the variance of those readings.
/// It takes two passes, so that no digits are lost far from 0.
fn moments<const N: usize>(readings: &[f64], beliefs: &[[f64; N]]) -> [[f64; N]; 3] {
    let seen = || readings.iter().zip(beliefs).filter(|(x, _)| !x.is_nan());
    let (origin, mut cases, mut sums, mut squares) =
        (seen().next().map_or(0.0, |(x, _)| *x), [0.0; N], [0.0; N], [0.0; N]);
    for (x, belief) in seen() {
        cases = zipped(cases, belief, |cases, p| cases + p);
        sums = zipped(sums, belief, |sum, p| sum + p * (x - origin));
    }
    let means = zipped(sums, &cases, |sum, cases| origin + sum / cases);
    for (x, belief) in seen() {
        squares =
            zipped(squares, &zipped(means, belief, |mean, p| p * (x - mean).powi(2)), |sum, more| sum + more);
    }
    [cases, means, zipped(squares, &cases, |sum, cases| sum / cases)]
}
