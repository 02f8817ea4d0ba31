//! Posteriors estimated from samples. A seed decides every sample, whatever the number of threads.

mod batch;
mod cases;
mod estimate;
mod forward;
mod gibbs;
mod moments;
mod normals;
mod random;
mod series;
mod weighted;

use std::sync::Arc;

pub use cases::CaseSampler;
pub use estimate::{
    Estimate, MAX_BLOCK_ENTRIES, MomentsEstimate, SamplingError, SamplingTarget, StateEstimate,
};
#[cfg(feature = "terminal")]
pub(super) use random::{Random, stream};
pub use series::{SeriesBlock, SeriesSampler};

use self::forward::Forward;
use self::gibbs::Gibbs;
use self::normals::Normals;
use self::weighted::Weighted;
use crate::infer::check_zero_rows;
use crate::progress::Progress;

/// The most equations, over all its settings, that an estimate solves in advance for one group of Gaussian nodes.
const MOST_TABULATED: f64 = (1 << 19) as f64;
/// The most samples that one command draws.
pub const MAX_SAMPLES: u64 = 10_000_000_000;

/// How a posterior is estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SamplingMethod {
    /// Draws from the prior, and keeps the samples that agree with the findings.
    Rejection,
    /// Fixes the findings, and weighs each sample by how likely it makes them.
    Weighting,
    /// Runs Markov chains, redrawing a node or a block of nodes given its Markov blanket.
    Gibbs,
}

impl SamplingMethod {
    pub(crate) const ALL: [Self; 3] = [Self::Rejection, Self::Weighting, Self::Gibbs];

    /// What `--method` calls it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rejection => "rejection",
            Self::Weighting => "weighting",
            Self::Gibbs => "gibbs",
        }
    }
}

/// Draws samples a portion at a time, and can give its estimate after each.
pub struct Sampler(Algorithm);

enum Algorithm {
    Weighted(Box<Weighted>),
    Gibbs(Box<Gibbs>),
}

impl Sampler {
    /// `memory_limit` is in bytes.
    pub fn new(
        method: SamplingMethod,
        target: SamplingTarget,
        seed: u64,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let weighted =
            |forward| Algorithm::Weighted(Box::new(Weighted::new(forward, target, seed, memory_limit)));
        check_zero_rows(target.network, target.findings, target.nodes, memory_limit, progress)??;
        if method == SamplingMethod::Rejection && target.findings.has_reading() {
            return Err(SamplingError::Reading);
        }
        let fits = |settings: f64, members: usize| {
            settings * members as f64 <= MOST_TABULATED
                && settings * size_of::<f64>() as f64 <= memory_limit as f64
        };
        let normals = &Normals::new(target, fits, memory_limit, progress)?.map(Arc::new);
        Ok(Self(match method {
            SamplingMethod::Rejection => weighted(Forward::rejecting(target, normals)),
            SamplingMethod::Weighting => weighted(Forward::weighting(target, normals)),
            SamplingMethod::Gibbs => {
                Algorithm::Gibbs(Box::new(Gibbs::new(target, normals, seed, memory_limit, progress)?))
            }
        }))
    }

    /// Draws `samples` more, advancing `progress` by one for each.
    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), SamplingError> {
        match &mut self.0 {
            Algorithm::Weighted(sampler) => sampler.draw(samples, progress),
            Algorithm::Gibbs(sampler) => sampler.draw(samples, progress),
        }
    }

    pub fn drawn(&self) -> u64 {
        match &self.0 {
            Algorithm::Weighted(sampler) => sampler.drawn,
            Algorithm::Gibbs(sampler) => sampler.drawn(),
        }
    }

    /// Roughly how many table look-ups one sample takes, for sizing portions without a clock.
    pub fn cost(&self) -> u64 {
        match &self.0 {
            Algorithm::Weighted(sampler) => sampler.cost(),
            Algorithm::Gibbs(sampler) => sampler.cost(),
        }
    }

    /// The estimate from all the samples so far. There is none while its errors could not be trusted.
    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        match &self.0 {
            Algorithm::Weighted(sampler) => sampler.estimate(),
            Algorithm::Gibbs(sampler) => sampler.estimate(),
        }
    }
}

#[cfg(test)]
mod coverage;
#[cfg(test)]
mod mixed_tests;
#[cfg(test)]
mod tests;
