//! The fast path for a hidden Markov model: one node with a past, and children that have no other parent.
//!
//! A belief is an array of fixed length, so it stays in vector registers. Sums are doubles, and the work is handed back
//! to the slices as soon as one might underflow or a step is impossible. Maxima are of logarithms.

use std::array::from_fn;
use std::convert::identity;
use std::f64::consts::LOG2_E;
use std::ops::Range;

use itertools::Itertools;
use multiversion::multiversion;

use super::expectations::Expectations;
use super::slice::Belief;
use super::tracked::Tracked;
use crate::infer::factor::Scaled;
use crate::infer::{Component, Mixture, log_normal};
use crate::model::{Column, Network, NodeId, Series};
use crate::progress::{Cancelled, Progress};

/// With more states than this, the tree's own arithmetic outweighs walking it.
const MOST_STATES: usize = 128;
/// Neither a belief nor the tables of a step may hold less than this, 0 aside. A double holds three such factors.
const FLOOR: f64 = 1e-95;
/// A message is normalised only when its total is this far from 1, since the next step would wait for the division.
const DRIFT: f64 = 1e20;
/// What was raised to the floor counts for nothing beside a total that is this large.
const LEAST_TOTAL: f64 = 1e-75;
/// A log density lags the step's highest by no more than this, which leaves a belief below the floor and yet not 0.
const FURTHEST_LAG: f64 = 460.0;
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

/// A number for each state, and then padding.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Lanes<const N: usize>([f64; N]);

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

/// Of what each step of a stretch shows, with the logarithm of what the step's were divided by.
struct Likelihoods<const N: usize> {
    rows: Vec<[f64; N]>,
    log_scales: Vec<f64>,
}

/// A weight for each state before a step's findings, with the logarithm of what they were divided by.
#[derive(Clone, Copy)]
struct Message<W> {
    weights: W,
    log_scale: f64,
}

/// One step of a sweep.
struct Update<'a, const N: usize> {
    /// The message's weights before and after the step's findings.
    before: &'a [f64; N],
    after: &'a [f64; N],
    /// The sum of `after`, and the logarithm of what that was divided by.
    total: f64,
    log_scale: f64,
    /// Whether any of `after` was raised to the floor, and so is only a bound.
    is_raised: bool,
}

fn lanes<const N: usize>(numbers: &[f64]) -> [f64; N] {
    from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0))
}

/// Lane by lane. Unlike `from_fn`, a plain loop is sure to be compiled with its caller's vectors.
#[inline(always)]
fn zipped<const N: usize>(mut a: [f64; N], b: &[f64; N], combine: impl Fn(f64, f64) -> f64) -> [f64; N] {
    for lane in 0..N {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}

#[inline(always)]
fn each<const N: usize>(numbers: &[f64; N], change: impl Fn(f64) -> f64) -> [f64; N] {
    zipped(*numbers, numbers, |number, _| change(number))
}

#[inline(always)]
fn reduced<const N: usize>(numbers: &[f64; N], combine: impl Fn(f64, f64) -> f64) -> f64 {
    let mut parts = [numbers[0], numbers[1], numbers[2], numbers[3]];
    for lane in 4..N {
        parts[lane % 4] = combine(parts[lane % 4], numbers[lane]);
    }
    combine(combine(parts[0], parts[2]), combine(parts[1], parts[3]))
}

#[inline(always)]
fn sum<const N: usize>(numbers: &[f64; N]) -> f64 {
    reduced(numbers, |a, b| a + b)
}

/// `weights` over their `total`. Only what is certain comes out as 1.
#[inline(always)]
fn shares<const N: usize>(weights: &[f64; N], total: f64) -> [f64; N] {
    let possible = sum(&each(weights, |weight| if weight > 0.0 { 1.0 } else { 0.0 }));
    let most = if possible == 1.0 { 1.0 } else { 1f64.next_down() };
    each(weights, |weight| if weight / total < most { weight / total } else { most })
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

/// Multiplies `rows` by the densities of the readings over the highest of each step, whose logarithm it notes.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn weigh_readings<const N: usize>(
    sensors: &[(&[f64], &[[f64; N]; 3])],
    rows: &mut [[f64; N]],
    log_scales: &mut [f64],
) {
    let mut lags = vec![[0.0; N]; rows.len()];
    for step in 0..rows.len() {
        let mut logs = each(&rows[step], |p| if p > 0.0 { 0.0 } else { f64::NEG_INFINITY });
        for (readings, [means, curvatures, peaks]) in sensors {
            let Some(x) = readings.get(step).filter(|x| !x.is_nan()) else { continue };
            for lane in 0..N {
                logs[lane] += peaks[lane] + curvatures[lane] * (x - means[lane]) * (x - means[lane]);
            }
        }
        let highest = reduced(&logs, |a, b| if a > b { a } else { b });
        // An overflow stays NaN, which ends the sweep.
        (lags[step], log_scales[step]) =
            (each(&logs, |log| (log - highest).clamp(-FURTHEST_LAG, 0.0)), highest);
    }
    for (p, &lag) in rows.as_flattened_mut().iter_mut().zip(lags.as_flattened()) {
        *p *= exp(lag);
    }
}

/// For a result that is a normal double. Unlike a call to the system's, it can be vectorised.
#[inline(always)]
fn exp(x: f64) -> f64 {
    // Adding this rounds a number, and leaves it in the last bits as a double's exponent.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    // The first part has so few digits that its multiples are exact.
    const LN_2_PARTS: [f64; 2] = [355.0 / 512.0, -2.121_944_400_546_905_7e-4];
    let rounded = x * LOG2_E + ROUNDER;
    let rest = (x - (rounded - ROUNDER) * LN_2_PARTS[0]) - (rounded - ROUNDER) * LN_2_PARTS[1];
    let (mut sum, mut factorial) = (0.0, 6_227_020_800.0);
    for power in (1..14).rev() {
        sum = (sum + 1.0 / factorial) * rest;
        factorial /= f64::from(power);
    }
    (1.0 + sum) * f64::from_bits(rounded.to_bits() << 52)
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

#[inline(always)]
fn predict<const N: usize>(transitions: &[Lanes<N>], belief: &[f64; N]) -> [f64; N] {
    let mut predicted = [0.0; N];
    for from in 0..N.min(transitions.len()) {
        predicted =
            zipped(predicted, &transitions[from].0, |sum, transition| sum + belief[from] * transition);
    }
    predicted
}

/// Updates and predicts at each step of a stretch, for as long as `visit` agrees. Tells whether it reached the end.
/// `visit` gets the vectors only if it is inlined, and a closure takes that attribute only as an argument.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn sweep<const N: usize, V: FnMut(usize, Update<N>) -> bool>(
    transitions: &[Lanes<N>],
    message: &mut Message<[f64; N]>,
    likelihoods: &Likelihoods<N>,
    is_backward: bool,
    mut visit: V,
) -> bool {
    let (Message { weights: mut before, mut log_scale }, steps) = (*message, likelihoods.rows.len());
    for turn in 0..steps {
        let at = if is_backward { steps - 1 - turn } else { turn };
        let likelihood = &likelihoods.rows[at];
        let mut after = zipped(before, likelihood, |p, likelihood| p * likelihood);
        let (mut total, mut is_raised) = (sum(&after), false);
        let is_small =
            |lane: usize| (before[lane] > 0.0) & (likelihood[lane] > 0.0) & (after[lane] < FLOOR * total);
        for lane in 0..N {
            is_raised |= is_small(lane);
        }
        log_scale += likelihoods.log_scales[at];
        if is_raised || !(1.0 / DRIFT..DRIFT).contains(&total) {
            if total.is_nan() || total < LEAST_TOTAL {
                return false;
            }
            let mut normalised = [0.0; N];
            for (lane, p) in normalised.iter_mut().enumerate() {
                *p = if is_small(lane) { FLOOR } else { after[lane] / total };
            }
            after = normalised;
            (log_scale, total) = (log_scale + total.ln(), 1.0);
        }
        if !visit(at, Update { before: &before, after: &after, total, log_scale, is_raised }) {
            return false;
        }
        before = predict(transitions, &after);
    }
    *message = Message { weights: before, log_scale };
    true
}

/// Takes the scores of the best paths through a stretch, and notes the state from which each comes.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn extend_paths<const N: usize>(
    transitions: &[Lanes<N>],
    mut scores: [f64; N],
    likelihoods: &[[f64; N]],
    pointers: &mut [[u8; N]],
) -> [f64; N] {
    // The scores and the origins of more states than this would not stay in AVX2's registers.
    const BLOCK: usize = 16;
    for (likelihood, pointers) in likelihoods.iter().zip(pointers) {
        let mut next = *likelihood;
        for start in (0..N).step_by(BLOCK) {
            let (mut best, mut from) = ([f64::NEG_INFINITY; BLOCK], [0u64; BLOCK]);
            for ((state, &score), row) in (0..).zip(&scores).zip(transitions) {
                for lane in 0..BLOCK.min(N) {
                    let extended = score + row.0[start + lane];
                    let is_better = extended > best[lane];
                    from[lane] = if is_better { state } else { from[lane] };
                    best[lane] = if is_better { extended } else { best[lane] };
                }
            }
            for lane in 0..BLOCK.min(N) {
                pointers[start + lane] = from[lane] as u8;
                next[start + lane] += best[lane];
            }
        }
        scores = next;
    }
    scores
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_system_to_the_last_digits() {
        for x in (0..=46_000).map(|hundredths| f64::from(-hundredths) / 100.0) {
            approx::assert_relative_eq!(super::exp(x), x.exp(), epsilon = 0.0, max_relative = 1e-15);
        }
    }
}
