//! Expectation and maximisation in turn, until the tables stop moving.
//!
//! Plain EM creeps when much is missing. So after every two rounds the tables leap along the path that those
//! rounds took, and keep the leap only if it fits the cases no worse (the SQUAREM scheme).

use itertools::{Itertools, izip};

use super::expect::{Expectation, Expected};
use super::{LearnError, Structure};
use crate::progress::Progress;

/// EM stops here even if it has not converged, and says so.
pub const MAX_EM_ROUNDS: usize = 10_000;
/// EM has converged when a round moves no probability by more than this.
const TOLERANCE: f64 = 1e-8;
/// How much longer the longest leap may be after one that was kept, and how much shorter after one that was not.
const LEAP_GROWTH: f64 = 4.0;

pub(super) struct Outcome {
    pub tables: Vec<f64>,
    pub counts: Vec<f64>,
    pub log_likelihood: f64,
    pub rounds: usize,
    pub converged: bool,
}

/// One round from some tables.
struct Round {
    from: Vec<f64>,
    to: Vec<f64>,
    counts: Vec<f64>,
    /// What no round lowers: the log likelihood of `from`, with the prior's counts as further cases.
    fit: f64,
}

impl Round {
    fn has_converged(&self) -> bool {
        self.from.iter().zip(&self.to).all(|(from, to)| (from - to).abs() <= TOLERANCE)
    }
}

pub(super) fn run(
    structure: &Structure,
    expectation: &mut Expectation,
    start: Vec<f64>,
    prior: f64,
    progress: &Progress,
) -> Result<Outcome, LearnError> {
    progress.begin(0);
    let has_gaps = expectation.has_gaps();
    let mut round = |from: Vec<f64>| -> Result<Round, LearnError> {
        let Expected { counts, log_likelihood } = expectation.under(&from, progress)?;
        let log_prior = if prior > 0.0 { prior * from.iter().map(|p| p.ln()).sum::<f64>() } else { 0.0 };
        Ok(Round { to: structure.normalised(&counts, prior), from, counts, fit: log_likelihood + log_prior })
    };
    let (mut last, mut rounds, mut longest) = (round(start)?, usize::from(has_gaps), 1.0);
    while has_gaps && !last.has_converged() && rounds + 3 <= MAX_EM_ROUNDS {
        let second = round(last.to.clone())?;
        let (leap, length) = leap(&last, &second, longest);
        let landing = round(structure.normalised(&leap, 0.0))?;
        // A leap disturbs the entries that had settled, so it is judged after a round has calmed them.
        let calmed = round(landing.to)?;
        rounds += 3;
        // Near the end, rounding in the sum is larger than what is left to gain.
        if calmed.fit >= second.fit - 1e-13 * second.fit.abs() {
            (last, longest) = (calmed, if length < longest { longest } else { longest * LEAP_GROWTH });
        } else {
            (last, longest) = (second, (length / LEAP_GROWTH).max(1.0));
        }
    }
    let (converged, log_likelihood) =
        (!has_gaps || last.has_converged(), expectation.under(&last.to, progress)?.log_likelihood);
    Ok(Outcome { tables: last.to, counts: last.counts, log_likelihood, rounds, converged })
}

/// The tables that two rounds point toward, and the length of the leap. A length of 1 is the second round's end.
fn leap(first: &Round, second: &Round, longest: f64) -> (Vec<f64>, f64) {
    let path = || izip!(&first.from, &first.to, &second.to).map(|(a, b, c)| (*a, b - a, c - 2.0 * b + a, *c));
    let (speed, bend) = path().fold((0.0, 0.0), |(speed, bend), (_, r, v, _)| (speed + r * r, bend + v * v));
    let length = f64::sqrt(speed / bend.max(f64::MIN_POSITIVE)).clamp(1.0, longest);
    // An entry that reached 0 could never come back, so none may fall far in one leap.
    let landing = path().map(|(a, r, v, c)| (a + 2.0 * length * r + length * length * v).max(c / 10.0));
    (landing.collect_vec(), length)
}
