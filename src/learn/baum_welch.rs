//! The E-step's fast path for a hidden Markov model: one node with a past, and children that have no other parent.
//!
//! It is the forward-backward algorithm in doubles, scaled at each step. The tracker, which is far slower at this
//! size, takes any series in which those would not do.

use std::f64::consts::TAU;

use itertools::{Itertools, izip};

use super::Structure;
use super::layout::Statistics;
use crate::model::{Column, NodeId, Series};
use crate::progress::{Cancelled, Progress};

/// What underflows can matter only if a backward message passes this, or a step is less likely than its inverse.
const LARGEST: f64 = 1e140;
/// How many steps pass between checks for cancellation.
const STRETCH: usize = 1 << 12;

pub(super) struct BaumWelch {
    hidden: NodeId,
    /// The same node at step 1.
    later: NodeId,
    states: usize,
}

impl BaumWelch {
    /// `None` if the `relevant` nodes are of another shape.
    pub fn new(structure: &Structure, relevant: &[NodeId]) -> Option<Self> {
        let (network, time) = (&structure.network, structure.network.time()?);
        let parents = |node| &network.node(time.at(node, 1)).parents[..];
        let hidden =
            *relevant.iter().find(|&&node| parents(node) == [node] && !structure.is_gaussian(node))?;
        let (later, states) = (time.at(hidden, 1), structure.states(hidden));
        let is_plain = |&node: &NodeId| node == hidden || parents(node) == [later];
        relevant.iter().all(is_plain).then_some(Self { hidden, later, states })
    }

    /// The memory that one step takes.
    pub fn bytes(&self) -> usize {
        2 * self.states * size_of::<f64>()
    }

    /// Adds what is expected of `series` to `statistics`, and gives its log likelihood. With `None`, nothing was added.
    pub fn add(
        &self,
        structure: &Structure,
        tables: &[f64],
        (series, weight): &(Series, f64),
        statistics: &mut Statistics,
        progress: &Progress,
    ) -> Result<Option<f64>, Cancelled> {
        let (n, transitions) = (self.states, &tables[structure.table(self.later)]);
        let (mut likelihoods, mut log_likelihood) = self.likelihoods(structure, tables, series);
        let (mut beliefs, mut predicted) =
            (vec![0.0; series.steps * n], tables[structure.table(self.hidden)].to_vec());
        for (step, (belief, likelihood)) in beliefs.chunks_mut(n).zip(likelihoods.chunks_mut(n)).enumerate() {
            if step % STRETCH == 0 {
                progress.check()?;
            }
            let total: f64 = predicted.iter().zip(&*likelihood).map(|(p, likelihood)| p * likelihood).sum();
            if total.is_nan() || total < 1.0 / LARGEST {
                return Ok(None);
            }
            log_likelihood += total.ln();
            for (belief, likelihood, predicted) in izip!(&mut *belief, likelihood, &mut predicted) {
                *likelihood /= total;
                *belief = std::mem::take(predicted) * *likelihood;
            }
            for (p, row) in belief.iter().zip(transitions.chunks(n)) {
                predicted.iter_mut().zip(row).for_each(|(sum, transition)| *sum += p * transition);
            }
        }

        let (mut backward, mut moves) = (vec![1.0; n], vec![0.0; n * n]);
        for (belief, after) in beliefs.chunks_mut(n).zip(likelihoods.chunks_mut(n).skip(1)).rev() {
            after.iter_mut().zip(&backward).for_each(|(likelihood, backward)| *likelihood *= backward);
            for (p, message, row, moves) in
                izip!(belief, &mut backward, transitions.chunks(n), moves.chunks_mut(n))
            {
                *message = 0.0;
                for (transition, after, moves) in izip!(row, &*after, moves) {
                    *message += transition * after;
                    *moves += *p * transition * after;
                }
                *p *= *message;
                if message.is_nan() || *message > LARGEST {
                    return Ok(None);
                }
            }
        }

        let cells = structure.table(self.hidden).zip(&beliefs).chain(structure.table(self.later).zip(&moves));
        cells.for_each(|(entry, count)| statistics.counts[entry] += weight * count);
        for &(node, ref column) in series.columns.iter().filter(|(node, _)| *node != self.hidden) {
            for (state, row) in structure.rows(node).enumerate() {
                progress.check()?;
                let shares = beliefs.iter().skip(state).step_by(n).map(|p| weight * p);
                match column {
                    Column::States(states) => {
                        for (&seen, share) in
                            states.iter().zip(shares).filter(|(seen, _)| **seen != Column::UNSEEN)
                        {
                            statistics.counts[row.start + seen as usize] += share;
                        }
                    }
                    Column::Numbers(numbers) => {
                        for (&x, share) in numbers.iter().zip(shares).filter(|(x, _)| !x.is_nan()) {
                            statistics.counts[row.start] += share;
                            statistics.scatters[node][state].add(&[x], share);
                        }
                    }
                }
            }
        }
        Ok(Some(log_likelihood))
    }

    /// For each step and state, the likelihood of what the step shows. The second is the logarithm of what they were
    /// divided by, all told.
    fn likelihoods(&self, structure: &Structure, tables: &[f64], series: &Series) -> (Vec<f64>, f64) {
        let (n, mut likelihoods, mut log_scale) = (self.states, vec![1.0; series.steps * self.states], 0.0);
        let mut logs = vec![0.0; n];
        for &(node, ref column) in &series.columns {
            let rows = structure.rows(node).map(|row| &tables[row]).collect_vec();
            match column {
                Column::States(states) => {
                    let steps = states.iter().zip(likelihoods.chunks_mut(n));
                    for (&seen, step) in steps.filter(|(seen, _)| **seen != Column::UNSEEN) {
                        for (state, likelihood) in step.iter_mut().enumerate() {
                            let seen = seen as usize;
                            *likelihood *= if node == self.hidden {
                                f64::from(state == seen)
                            } else {
                                rows[state][seen]
                            };
                        }
                    }
                }
                // A variance of 0 makes these NaN, which leaves the series to the tracker.
                Column::Numbers(numbers) => {
                    let peaks = rows.iter().map(|row| -0.5 * (TAU * row[1]).ln()).collect_vec();
                    for (x, step) in
                        numbers.iter().zip(likelihoods.chunks_mut(n)).filter(|(x, _)| !x.is_nan())
                    {
                        for (log, row, peak) in izip!(&mut logs, &rows, &peaks) {
                            *log = peak - 0.5 * (x - row[0]).powi(2) / row[1];
                        }
                        let highest = logs.iter().copied().fold(f64::MIN, f64::max);
                        step.iter_mut()
                            .zip(&logs)
                            .for_each(|(likelihood, log)| *likelihood *= (log - highest).exp());
                        log_scale += highest;
                    }
                }
            }
        }
        (likelihoods, log_scale)
    }
}
