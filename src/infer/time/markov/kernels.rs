//! The inner loops over a stretch of steps, each compiled for the vectors that the processor has.

use multiversion::multiversion;

use super::lanes::{Lanes, each, exp, reduced, sum, zipped};

/// Neither a belief nor the tables of a step may hold less than this, 0 aside. A double holds three such factors.
pub const FLOOR: f64 = 1e-95;

/// A message is normalised only when its total is this far from 1, since the next step would wait for the division.
const DRIFT: f64 = 1e20;

/// What was raised to the floor counts for nothing beside a total that is this large.
pub const LEAST_TOTAL: f64 = 1e-75;

/// A log density lags the step's highest by no more than this, which leaves a belief below the floor and yet not 0.
const FURTHEST_LAG: f64 = 460.0;

/// Of what each step of a stretch shows, with the logarithm of what the step's were divided by.
pub struct Likelihoods<const N: usize> {
    pub rows: Vec<[f64; N]>,
    pub log_scales: Vec<f64>,
}

/// A weight for each state before a step's findings, with the logarithm of what they were divided by.
#[derive(Clone, Copy)]
pub struct Message<W> {
    pub weights: W,
    pub log_scale: f64,
}

/// One step of a sweep.
pub struct Update<'a, const N: usize> {
    /// The message's weights before and after the step's findings.
    pub before: &'a [f64; N],
    pub after: &'a [f64; N],
    /// The sum of `after`, and the logarithm of what that was divided by.
    pub total: f64,
    pub log_scale: f64,
    /// Whether any of `after` was raised to the floor, and so is only a bound.
    pub is_raised: bool,
}

/// Multiplies `rows` by the densities of the readings over the highest of each step, whose logarithm it notes.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
pub fn weigh_readings<const N: usize>(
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

#[inline(always)]
pub fn predict<const N: usize>(transitions: &[Lanes<N>], belief: &[f64; N]) -> [f64; N] {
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
pub fn sweep<const N: usize, V: FnMut(usize, Update<N>) -> bool>(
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
pub fn extend_paths<const N: usize>(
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
