//! The fast path for a hidden Markov model: one node with a past, and children that have no other parent.
//!
//! A belief is an array of fixed length, so it stays in vector registers. Sums are doubles, and the work is handed back
//! to the slices as soon as one might underflow or a step is impossible. Maxima are of logarithms.

use std::array::from_fn;
use std::ops::Range;

use itertools::Itertools;
use multiversion::multiversion;

use super::interface::Interface;
use super::slice::Belief;
use super::tracked::Tracked;
use crate::infer::factor::Scaled;
use crate::model::{Column, Network, NodeId, Series, Unrolling};
use crate::progress::{Cancelled, Progress};

/// With more states than this, the tree's own arithmetic outweighs walking it.
const MOST_STATES: usize = 64;
/// Neither a belief nor the tables of a step may hold less than this, 0 aside. A double holds three such factors.
const FLOOR: f64 = 1e-100;
/// How many steps pass between checks for cancellation.
const STRETCH: usize = 1 << 14;

/// Calls a function with the least number of lanes that holds the states.
macro_rules! with_lanes {
    ($markov:ident.$function:ident $arguments:tt) => {
        match $markov.states() {
            ..=4 => $markov.$function::<4>$arguments,
            5..=16 => $markov.$function::<16>$arguments,
            17..=32 => $markov.$function::<32>$arguments,
            _ => $markov.$function::<MOST_STATES>$arguments,
        }
    };
}

pub struct Markov {
    hidden: NodeId,
    first: Vec<f64>,
    transitions: Vec<f64>,
    /// The table of each node given the hidden one. Its own is the identity.
    sensors: Vec<(NodeId, Vec<f64>)>,
}

/// A number for each state, and then padding.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Lanes<const N: usize>([f64; N]);

/// The tables, for one series.
struct Tables<'a, const N: usize> {
    /// A row for each state that a step leaves.
    transitions: Vec<Lanes<N>>,
    /// The states that were seen of each sensor, and the likelihood of each. The last is for a gap.
    sensors: Vec<(&'a [u32], Vec<Lanes<N>>)>,
}

fn lanes<const N: usize>(numbers: &[f64]) -> [f64; N] {
    from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0))
}

/// The first of the largest.
fn argmax(numbers: &[f64]) -> usize {
    (0..numbers.len()).fold(0, |best, at| if numbers[at] > numbers[best] { at } else { best })
}

fn seen(series: &Series, node: NodeId) -> &[u32] {
    match series.columns.iter().find(|(own, _)| *own == node) {
        Some((_, Column::States(states))) => states,
        _ => &[],
    }
}

impl Markov {
    /// `None` if what the question needs is of another shape.
    pub fn new(network: &Network, time: &Unrolling, interface: &Interface) -> Option<Self> {
        let &[hidden] = &interface.discrete[..] else { return None };
        let (states, later) = (network.node(hidden).states.len(), |node| network.node(time.at(node, 1)));
        let is_plain = |&node: &NodeId| {
            let parent = time.at(hidden, usize::from(node != hidden));
            later(node).has_table() && later(node).parents == [parent] && !time.is_static(node)
        };
        if states > MOST_STATES
            || !network.with_zero_rows().is_empty()
            || !interface.relevant.iter().all(is_plain)
        {
            return None;
        }
        let identity = (0..states * states).map(|at| f64::from(at / states == at % states)).collect_vec();
        let sensor =
            |&node: &NodeId| (node, if node == hidden { &identity } else { later(node).table() }.to_vec());
        let (first, transitions) = (network.node(hidden).table().to_vec(), later(hidden).table().to_vec());
        let markov =
            Self { hidden, first, transitions, sensors: interface.relevant.iter().map(sensor).collect() };
        let least = |table: &Vec<f64>| table.iter().copied().filter(|&p| p > 0.0).fold(1.0, f64::min);
        let tables =
            markov.sensors.iter().map(|(_, table)| table).chain([&markov.first, &markov.transitions]);
        (tables.map(least).product::<f64>() >= FLOOR).then_some(markov)
    }

    pub fn states(&self) -> usize {
        self.first.len()
    }

    fn rows<'a>(&self, table: &'a [f64]) -> std::slice::Chunks<'a, f64> {
        table.chunks(table.len() / self.states())
    }

    fn sensor(&self, node: NodeId) -> &[f64] {
        &self.sensors.iter().find(|(own, _)| *own == node).expect("a relevant node").1
    }

    /// For sums, or with `MAX` for maxima and in logarithms.
    fn tables<'a, const N: usize, const MAX: bool>(&self, series: &'a Series) -> Tables<'a, N> {
        let padded = |numbers: &[f64]| Lanes(lanes(numbers).map(|p| if MAX { p.ln() } else { p }));
        let likelihoods = |table: &[f64]| {
            let of_state = |state| padded(&self.rows(table).map(|row| row[state]).collect_vec());
            let of_gap = self.rows(table).map(|row| if MAX { row[argmax(row)] } else { 1.0 }).collect_vec();
            (0..table.len() / self.states()).map(of_state).chain([padded(&of_gap)]).collect()
        };
        let has_effect = |node: NodeId| !seen(series, node).is_empty() || (MAX && node != self.hidden);
        let sensors = self.sensors.iter().filter(|(node, _)| has_effect(*node));
        Tables {
            transitions: self.rows(&self.transitions).map(padded).collect(),
            sensors: sensors.map(|(node, table)| (seen(series, *node), likelihoods(table))).collect(),
        }
    }

    /// The rows for `asked`, from the `beliefs` in the hidden node at the steps from `first` on.
    fn spread(&self, beliefs: Vec<f64>, series: &Series, first: usize, asked: &[NodeId]) -> Vec<f64> {
        if asked == [self.hidden] {
            return beliefs;
        }
        let mut numbers = Vec::new();
        let asked = asked.iter().map(|&node| (node, seen(series, node), self.sensor(node))).collect_vec();
        for (step, belief) in (first..).zip(beliefs.chunks(self.states())) {
            for &(node, seen, table) in &asked {
                let states = 0..table.len() / belief.len();
                let predicted =
                    |state| self.rows(table).zip(belief).map(|(row, p)| p * row[state]).sum::<f64>();
                match seen.get(step).filter(|&&state| state != Column::UNSEEN) {
                    Some(&seen) => numbers.extend(states.map(|state| f64::from(state == seen as usize))),
                    None if node == self.hidden => numbers.extend(belief),
                    None => numbers.extend(states.map(predicted)),
                }
            }
        }
        numbers
    }

    /// Takes `belief` through as many of `steps` as it can, and puts those in the empty `tracked`.
    pub fn filter(
        &self,
        belief: &mut Belief,
        series: &Series,
        steps: Range<usize>,
        asked: &[NodeId],
        tracked: &mut Tracked,
    ) {
        if belief.discrete.iter().any(|&p| !p.is_zero() && p < Scaled::new(FLOOR)) {
            return;
        }
        with_lanes!(self.filter_in(belief, series, steps.clone(), tracked));
        if let Some(&log_evidence) = tracked.log_evidence.last() {
            let last = &tracked.numbers[tracked.numbers.len() - self.states()..];
            belief.discrete = last.iter().map(|&p| Scaled::new(p)).collect();
            (belief.steps, belief.log_evidence) = (belief.steps + tracked.log_evidence.len(), log_evidence);
            tracked.numbers = self.spread(std::mem::take(&mut tracked.numbers), series, steps.start, asked);
        }
    }

    fn filter_in<const N: usize>(
        &self,
        belief: &Belief,
        series: &Series,
        steps: Range<usize>,
        tracked: &mut Tracked,
    ) {
        let (tables, mut log_evidence) = (self.tables::<N, false>(series), belief.log_evidence);
        let last = lanes(&belief.discrete.iter().map(|p| p.to_f64()).collect_vec());
        let mut predicted = if belief.steps == 0 { lanes(&self.first) } else { tables.predict(&last) };
        sweep(&tables, &mut predicted, steps, |_, _, updated, likelihood| {
            tracked.numbers.extend(&updated[..self.states()]);
            tracked.log_evidence.push(likelihood);
        });
        for likelihood in &mut tracked.log_evidence {
            log_evidence += likelihood.ln();
            *likelihood = log_evidence;
        }
    }

    /// `None` if the slices must do it.
    pub fn smooth(
        &self,
        series: &Series,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Option<Tracked>, Cancelled> {
        Ok(with_lanes!(self.smooth_in(series, progress))?.map(|(log_evidence, beliefs)| Tracked {
            first_step: 0,
            log_evidence: vec![log_evidence; series.steps],
            numbers: self.spread(beliefs, series, 0, asked),
        }))
    }

    fn smooth_in<const N: usize>(
        &self,
        series: &Series,
        progress: &Progress,
    ) -> Result<Option<(f64, Vec<f64>)>, Cancelled> {
        let (states, mut tables) = (self.states(), self.tables::<N, false>(series));
        let (mut beliefs, mut evidence) = (Vec::with_capacity(series.steps * states), Scaled::one());
        let mut message = lanes(&self.first);
        progress.begin(2 * series.steps as u64);
        for steps in stretches(series.steps) {
            progress.advance(steps.len() as u64)?;
            let keep = |_, _: &_, updated: &[f64; N], likelihood| {
                beliefs.extend(&updated[..states]);
                evidence = evidence * Scaled::new(likelihood);
            };
            if !sweep(&tables, &mut message, steps, keep) {
                return Ok(None);
            }
        }
        // The backward message is the forward one of the transposed table.
        let column = |to| Lanes(from_fn(|from| tables.transitions.get(from).map_or(0.0, |row| row.0[to])));
        (tables.transitions, message) = ((0..states).map(column).collect(), [1.0; N]);
        for steps in stretches(series.steps).rev() {
            progress.advance(steps.len() as u64)?;
            let weigh = |step: usize, backward: &[f64; N], _: &_, _| {
                let belief = &mut beliefs[step * states..][..states];
                belief.iter_mut().zip(backward).for_each(|(p, backward)| *p *= backward);
                let total: f64 = belief.iter().sum();
                belief.iter_mut().for_each(|p| *p /= total);
            };
            if !sweep(&tables, &mut message, steps.rev(), weigh) {
                return Ok(None);
            }
        }
        Ok(evidence.ln().map(|log_evidence| (log_evidence, beliefs)))
    }

    /// The path of each of `asked`. `None` if the series is impossible.
    pub fn likeliest(
        &self,
        series: &Series,
        asked: &[NodeId],
        progress: &Progress,
    ) -> Result<Option<Vec<Vec<u32>>>, Cancelled> {
        let Some(hidden) = with_lanes!(self.likeliest_in(series, progress))? else { return Ok(None) };
        let path = |&node: &NodeId| {
            let likeliest = self.rows(self.sensor(node)).map(|row| argmax(row) as u32).collect_vec();
            let mut path = hidden.iter().map(|&state| likeliest[usize::from(state)]).collect_vec();
            for (state, &seen) in path.iter_mut().zip(seen(series, node)) {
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
        let (tables, mut pointers) = (self.tables::<N, true>(series), vec![[0; N]; series.steps]);
        let mut scores = tables.weigh::<true>(lanes(&self.first).map(f64::ln), 0);
        progress.begin(series.steps as u64);
        for steps in stretches(series.steps) {
            progress.advance(steps.len() as u64)?;
            scores = extend_paths(&tables, scores, steps.start.max(1)..steps.end, &mut pointers);
        }
        let (mut state, mut path) = (argmax(&scores) as u8, vec![0; series.steps]);
        let is_possible = scores[usize::from(state)].is_finite();
        for (own, from) in path.iter_mut().zip(&pointers).rev() {
            (*own, state) = (state, from[usize::from(state)]);
        }
        Ok(is_possible.then_some(path))
    }
}

fn stretches(steps: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..steps).step_by(STRETCH).map(move |start| start..steps.min(start + STRETCH))
}

impl<const N: usize> Tables<'_, N> {
    #[inline(always)]
    fn predict(&self, belief: &[f64; N]) -> [f64; N] {
        let mut predicted = [0.0; N];
        for (&p, row) in belief.iter().zip(&self.transitions) {
            for (sum, transition) in predicted.iter_mut().zip(&row.0) {
                *sum += p * transition;
            }
        }
        predicted
    }

    /// Multiplies in the likelihood of what was seen at `step`, or with `MAX` adds its logarithm.
    #[inline(always)]
    fn weigh<const MAX: bool>(&self, mut belief: [f64; N], step: usize) -> [f64; N] {
        for (seen, likelihoods) in &self.sensors {
            let state = seen.get(step).copied().unwrap_or(Column::UNSEEN) as usize;
            for (own, likelihood) in belief.iter_mut().zip(&likelihoods[state.min(likelihoods.len() - 1)].0) {
                *own = if MAX { *own + likelihood } else { *own * likelihood };
            }
        }
        belief
    }
}

/// Updates and predicts at each of `steps`. `visit` has the step, the belief before and after the update, and the
/// likelihood of the step's findings. Tells whether it reached the end.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn sweep<const N: usize, S: Iterator<Item = usize>, V: FnMut(usize, &[f64; N], &[f64; N], f64)>(
    tables: &Tables<'_, N>,
    message: &mut [f64; N],
    steps: S,
    mut visit: V,
) -> bool {
    let mut predicted = *message;
    for step in steps {
        let mut updated = tables.weigh::<false>(predicted, step);
        let (total, mut is_small) = (updated.iter().sum::<f64>(), false);
        for p in &mut updated {
            *p /= total;
            is_small |= (*p > 0.0) & (*p < FLOOR);
        }
        if total == 0.0 || is_small {
            return false;
        }
        visit(step, &predicted, &updated, total);
        predicted = tables.predict(&updated);
    }
    *message = predicted;
    true
}

/// Takes the scores of the best paths through `steps`, and notes the state from which each comes.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn extend_paths<const N: usize>(
    tables: &Tables<'_, N>,
    mut scores: [f64; N],
    steps: Range<usize>,
    pointers: &mut [[u8; N]],
) -> [f64; N] {
    for step in steps {
        let (mut best, mut from) = ([f64::NEG_INFINITY; N], [0u64; N]);
        for ((state, &score), row) in (0..).zip(&scores).zip(&tables.transitions) {
            for lane in 0..N {
                let extended = score + row.0[lane];
                let is_better = extended > best[lane];
                from[lane] = if is_better { state } else { from[lane] };
                best[lane] = if is_better { extended } else { best[lane] };
            }
        }
        for lane in 0..N {
            pointers[step][lane] = from[lane] as u8;
        }
        scores = tables.weigh::<true>(best, step);
    }
    scores
}
