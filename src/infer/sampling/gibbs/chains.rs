//! Independent chains from starts that lie far apart. If they mix badly they disagree, so their spread gives a
//! standard error that sticking cannot hide.

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;

use super::model::Model;
use super::sweep::Sweep;
use crate::infer::sampling::estimate::Slots;
use crate::infer::sampling::{Estimate, Forward, Random, SamplingError, stream};
use crate::progress::{Cancelled, Progress};

pub(super) struct Chains {
    sweep: Sweep,
    chains: Vec<Chain>,
}

struct Chain {
    /// Each node's position in its domain.
    at: Vec<u32>,
    rng: Random,
    drawn: u64,
    /// The visits to each slot.
    counts: Vec<u64>,
}

impl Chains {
    pub const COUNT: u64 = 32;

    /// Each chain starts from a state chosen with no regard to its chance, which one sweep makes possible.
    pub fn new(model: &Model, sweep: Sweep, seed: u64, progress: &Progress) -> Result<Self, SamplingError> {
        let start = |number| {
            progress.check()?;
            let mut rng = stream(seed, number);
            let mut at = model
                .domains
                .iter()
                .map(|domain| rng.random_range(0..domain.len().max(1) as u32))
                .collect_vec();
            let is_possible = sweep.run(model, &mut sweep.walker(&mut at), &mut rng);
            is_possible
                .then_some(Chain { at, rng, drawn: 0, counts: Vec::new() })
                .ok_or(SamplingError::Impossible)
        };
        Ok(Self { chains: (0..Self::COUNT).map(start).try_collect()?, sweep })
    }

    pub fn sweep(&self) -> &Sweep {
        &self.sweep
    }

    pub fn drawn(&self) -> u64 {
        self.chains.iter().map(|chain| chain.drawn).sum()
    }

    /// Starts counting visits to `slots`, from where the chains stand.
    pub fn forget(&mut self, slots: &Slots) {
        self.chains.iter_mut().for_each(|chain| (chain.drawn, chain.counts) = (0, vec![0; slots.count()]));
    }

    /// Shares `samples` more among the chains. `rest` completes each sample.
    pub fn draw(
        &mut self,
        samples: u64,
        model: &Model,
        rest: &Forward,
        slots: &Slots,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let (total, walked) = (self.drawn() + samples, model.walked());
        self.chains.par_iter_mut().enumerate().try_for_each(|(number, chain)| {
            let share = total / Self::COUNT + u64::from((number as u64) < total % Self::COUNT);
            let mut walker = self.sweep.walker(&mut chain.at);
            while chain.drawn < share {
                let mut batch = rest.shape.batch(share - chain.drawn);
                for sample in 0..batch.samples() {
                    progress.check()?;
                    self.sweep.run(model, &mut walker, &mut chain.rng);
                    for &node in &walked {
                        batch.states_mut(node)[sample] = model.domains[node][walker.at[node] as usize];
                    }
                }
                rest.fill(&mut batch, &mut chain.rng);
                for &(node, first) in &slots.nodes {
                    batch.states(node).iter().for_each(|&state| chain.counts[first + state as usize] += 1);
                }
                chain.drawn += batch.samples() as u64;
                progress.advance(batch.samples() as u64)?;
            }
            Ok(())
        })
    }

    pub fn estimate(&self, slots: &Slots) -> Result<Estimate, SamplingError> {
        let samples =
            Some(self.drawn()).filter(|&drawn| drawn > 0).ok_or(SamplingError::NoneAgreed { drawn: 0 })?;
        let (n, chains) = (samples as f64, Self::COUNT as f64);
        let of_slot = |slot: usize| {
            let p = self.chains.iter().map(|chain| chain.counts[slot]).sum::<u64>() as f64 / n;
            let misses = self.chains.iter().map(|chain| chain.counts[slot] as f64 - p * chain.drawn as f64);
            let spread = misses.map(|miss| (miss / n).powi(2)).sum::<f64>() * chains / (chains - 1.0);
            // A sweep is not trusted to beat an independent sample, and one that remembers nothing is one.
            (p, (p * (1.0 - p) / n).max(if self.sweep.remembers { spread } else { 0.0 }))
        };
        let by_slot = (0..slots.count()).map(of_slot).collect_vec();
        // The slowest state decides, but not one so rare that a single visit is all that is known of it.
        let common =
            by_slot.iter().filter(|(p, _)| p.min(1.0 - p) * n >= chains / 2.0 && self.sweep.remembers);
        let effective = common.map(|(p, variance)| p * (1.0 - p) / variance).fold(n, f64::min);
        Ok(Estimate {
            samples,
            effective,
            log_evidence: None,
            largest_block: self.sweep.largest_block(),
            marginals: slots.marginals(effective, |slot| by_slot[slot]),
        })
    }
}
