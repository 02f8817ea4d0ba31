//! The BIC of a family: its log-likelihood at the best parameters, less ½ ln(cases) for each free parameter.
//! A graph's BIC is the sum over its families. A family that cannot be fitted scores -∞.

use itertools::Itertools;

use super::counts::Counts;
use super::moments::Moments;
use super::sample::Sample;

/// The largest table that a learned node may have.
pub const MAX_FAMILY_CELLS: usize = 1 << 20;

/// Scores families on a sample that has no gaps.
pub struct Scorer<'a> {
    pub sample: &'a Sample,
    counts: Counts<'a>,
    moments: Moments<'a>,
}

impl<'a> Scorer<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        Self { sample, counts: Counts::new(sample), moments: Moments::new(sample) }
    }

    /// Scores that differ by less are equal but for rounding.
    pub fn tie(&self) -> f64 {
        1e-10 * self.sample.cases
    }

    pub fn score(&mut self, child: usize, parents: &[usize]) -> f64 {
        let log_likelihood = if !self.fits(child, parents) {
            f64::NEG_INFINITY
        } else if self.sample.is_gaussian(child) {
            self.moments.log_likelihood(child, parents)
        } else {
            self.counts.log_likelihood(child, parents)
        };
        log_likelihood - self.penalty(child, parents)
    }

    /// The score with each of `candidates` in turn as one more parent. One that cannot reach `floor` may be left out.
    pub fn extended(
        &mut self,
        child: usize,
        parents: &[usize],
        candidates: &[usize],
        floor: f64,
    ) -> Vec<(usize, f64)> {
        let mut wider = [parents, &[0]].concat();
        let mut hopeful = Vec::new();
        for &candidate in candidates {
            wider[parents.len()] = candidate;
            if self.sample.is_gaussian(child) {
                hopeful.push((candidate, self.score(child, &wider)));
            } else if self.fits(child, &wider) {
                // No discrete log-likelihood is above 0.
                let ceiling = -self.penalty(child, &wider);
                hopeful.extend((ceiling > floor).then_some((candidate, ceiling)));
            }
        }
        if !self.sample.is_gaussian(child) && !hopeful.is_empty() {
            let candidates = hopeful.iter().map(|&(candidate, _)| candidate).collect_vec();
            for ((_, score), more) in
                hopeful.iter_mut().zip(self.counts.extended(child, parents, &candidates))
            {
                *score += more;
            }
        }
        hopeful
    }

    fn fits(&self, child: usize, parents: &[usize]) -> bool {
        self.sample.combinations(parents).saturating_mul(self.sample.states(child)) <= MAX_FAMILY_CELLS
    }

    pub fn penalty(&self, child: usize, parents: &[usize]) -> f64 {
        let in_each_row = if self.sample.is_gaussian(child) {
            // The slopes, the intercept and the variance.
            parents.iter().filter(|&&parent| self.sample.is_gaussian(parent)).count() + 2
        } else {
            self.sample.states(child) - 1
        };
        self.sample.cases.ln() / 2.0 * self.sample.combinations(parents) as f64 * in_each_row as f64
    }
}
