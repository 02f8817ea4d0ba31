//! Expectation-maximisation (EM), from one start until the tables converge.
//!
//! Plain EM is slow when much is missing. So every two rounds are extrapolated along their path, and the
//! extrapolation is kept only if it fits the cases no worse (the SQUAREM scheme).

use itertools::{Itertools, izip};

use super::LearnError;
use super::e_step::EStep;
use super::layout::{Expected, Statistics};
use super::plan::LearningPlan;
use crate::progress::Progress;

/// A run stops here even if it has not converged, and says so.
const MAX_EM_ROUNDS: usize = 10_000;
/// A run that only tries out a start stops here.
const TRIAL_ROUNDS: usize = 300;
/// A trial also stops when an extrapolation gains less than this share of the objective.
const TRIAL_GAIN: f64 = 1e-9;
/// EM has converged when no probability has further than about this to go.
const TOLERANCE: f64 = 1e-8;
/// Gaussian rows have no common unit, and a series no count of what is known. With either, a run has converged when
/// an extrapolation gains less than this for each case: in a trial, and in full.
const GAINS: [f64; 2] = [1e-7, 1e-11];
/// A hidden Gaussian node has no scale of its own, and EM may creep along that ridge for ever. So after this many
/// rounds, a run has also converged when the gain in all is too small for any test to tell.
const CREEPING_ROUNDS: usize = 100;
const CREEPING_GAIN: f64 = 1e-3;
/// With [`GAINS`], objectives that differ by less than this for each case are as good as equal.
const MARGIN: f64 = 1e-6;
/// The objective falls only when a Gaussian row loses its cases and is reset. After this many falls it is cycling.
const MOST_FALLS: usize = 3;
/// The least share of the way that a round is assumed to go. Steps that are much smaller drown in rounding.
const SLOWEST: f64 = 1e-5;
/// A probability that grows by more than this share of itself in a round is on its way, however small it is.
const GROWTH: f64 = 1e-4;
/// How much longer the longest extrapolation may be after one that was kept, and how much shorter after one
/// that was not.
const STEP_GROWTH: f64 = 4.0;

/// One E-step and M-step, from some CPTs to the next.
pub(super) struct Round {
    from: Vec<f64>,
    pub to: Vec<f64>,
    pub statistics: Statistics,
    /// What EM maximises: the log likelihood of `from`, with the pseudocounts as further cases.
    pub objective: f64,
}

/// Where a run ended.
pub(super) struct EmRun {
    pub last: Round,
    pub rounds: usize,
    pub converged: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    Trial,
    Full,
}

pub(super) struct Em<'a> {
    pub plan: &'a LearningPlan<'a>,
    pub e_step: EStep<'a>,
    /// The sum of the weights.
    pub cases: f64,
    pub progress: &'a Progress,
}

impl Em<'_> {
    pub fn round(&mut self, from: Vec<f64>) -> Result<Round, LearnError> {
        let Expected { statistics, log_likelihood } = self.e_step.under(&from, self.progress)?;
        let (to, objective) = (self.plan.maximised(&statistics), log_likelihood + self.plan.log_prior(&from));
        Ok(Round { from, to, statistics, objective })
    }

    /// Whether convergence is judged by the probabilities, rather than by [`GAINS`].
    pub fn watches_tables(&self) -> bool {
        let network = &self.plan.structure.network;
        network.is_discrete() && network.time().is_none()
    }

    /// Objectives that differ by less than this from that of `run` belong to maxima that are equally good.
    pub fn margin(&self, run: &EmRun) -> f64 {
        if self.watches_tables() { 1e-9 * run.last.objective.abs() } else { MARGIN * self.cases }
    }

    pub fn run(&mut self, start: Vec<f64>, effort: Effort) -> Result<EmRun, LearnError> {
        let most_rounds = if effort == Effort::Full { MAX_EM_ROUNDS } else { TRIAL_ROUNDS };
        let (mut last, mut rounds, mut longest, mut falls) = (self.round(start)?, 1, 1.0, 0);
        let mut converged = self.watches_tables() && self.has_converged(&last);
        while !converged && rounds + 3 <= most_rounds && falls < MOST_FALLS {
            let before = last.objective;
            let second = self.round(last.to.clone())?;
            let (tables, length) = extrapolate(self.plan, &last, &second, longest);
            // An extrapolation disturbs the entries that had settled, so it is judged after one more round.
            let stabilised = self.round(tables).and_then(|extrapolated| self.round(extrapolated.to));
            rounds += 3;
            // One that overflows is only a poor extrapolation. Any other fault has shown itself before.
            self.progress.check()?;
            // Near the end, rounding in the sum is larger than what is left to gain.
            match stabilised
                .ok()
                .filter(|round| round.objective >= second.objective - 1e-13 * second.objective.abs())
            {
                Some(round) => {
                    (last, longest) = (round, if length < longest { longest } else { longest * STEP_GROWTH })
                }
                None => (last, longest) = (second, (length / STEP_GROWTH).max(1.0)),
            }
            let gain = last.objective - before;
            if self.watches_tables() {
                converged = self.has_converged(&last);
                if effort == Effort::Trial && gain < TRIAL_GAIN * before.abs() {
                    break;
                }
            } else if gain < -MARGIN * self.cases {
                falls += 1;
            } else {
                converged = gain < GAINS[effort as usize] * self.cases
                    || (rounds >= CREEPING_ROUNDS && gain < CREEPING_GAIN * self.plan.lightest);
            }
        }
        Ok(EmRun { last, rounds, converged })
    }

    /// A small step need not mean a short way to go. A round may go as little of the way as the share of a row's
    /// counts that is known rather than filled in, so the step is held to that share of the tolerance.
    fn has_converged(&self, round: &Round) -> bool {
        let (plan, observed_counts) = (self.plan, &self.e_step.whole.counts);
        plan.discrete_rows().all(|row| {
            let sum = |counts: &[f64]| counts[row.clone()].iter().sum::<f64>();
            let added = sum(&plan.prior.counts);
            let known = (sum(observed_counts) + added)
                / (sum(&round.statistics.counts) + added).max(f64::MIN_POSITIVE);
            let tolerance = TOLERANCE * known.max(SLOWEST);
            let is_settled = |entry: usize| {
                let step = round.to[entry] - round.from[entry];
                step.abs() <= tolerance && step <= GROWTH * round.from[entry]
            };
            // A row whose expected count is vanishing has no bearing on the likelihood.
            sum(&round.statistics.counts) + added < plan.negligible * TOLERANCE || row.clone().all(is_settled)
        })
    }
}

/// The tables that two rounds point toward, and the length of the extrapolation. A length of 1 is the second
/// round's end.
fn extrapolate(plan: &LearningPlan, first: &Round, second: &Round, longest: f64) -> (Vec<f64>, f64) {
    let path = || izip!(&first.from, &first.to, &second.to).map(|(a, b, c)| (*a, b - a, c - 2.0 * b + a, *c));
    let changes: (Vec<_>, Vec<_>) = path().map(|(_, r, v, _)| (r, v)).unzip();
    let [speed, bend] = <[_; 2]>::from(changes).map(|mut change| {
        plan.standardise(&mut change, &second.to);
        change.iter().map(|x| x * x).sum::<f64>()
    });
    let length = f64::sqrt(speed / bend.max(f64::MIN_POSITIVE)).clamp(1.0, longest);
    // An entry that reached 0 could never come back, so none may fall far in one extrapolation. One that has
    // fallen very far and is rising again would take thousands of rounds to matter, so it is lifted.
    let least = |a: f64, c: f64| if c > a * (1.0 + GROWTH) { (c / 10.0).max(TOLERANCE) } else { c / 10.0 };
    let unbounded = path().map(|(a, r, v, _)| a + 2.0 * length * r + length * length * v).collect_vec();
    let mut tables = path().zip(&unbounded).map(|((a, _, _, c), x)| x.max(least(a, c))).collect_vec();
    for (_, _, cells) in plan.normal_rows() {
        let variance = cells.end - 1;
        tables[cells.clone()].copy_from_slice(&unbounded[cells]);
        tables[variance] = tables[variance].max(second.to[variance] / 10.0);
    }
    (plan.normalised(tables), length)
}
