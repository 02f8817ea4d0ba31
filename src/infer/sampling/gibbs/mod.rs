//! Blocked Gibbs sampling. Nodes that zeros tie together are drawn as one block, so every possible state can
//! be reached from every other. Nodes that no finding depends on are drawn forward after each sweep.

mod chains;
mod model;
mod sweep;

use self::chains::Chains;
use self::model::Model;
use self::sweep::Sweep;
use super::estimate::Slots;
use super::{Estimate, Forward, SamplingError, Target};
use crate::progress::{Cancelled, Progress};

/// The most table entries that the sums within blocks may take.
pub const MAX_BLOCK_ENTRIES: usize = 1 << 27;
/// The most entries that sums may take when every sweep must make them anew: about a millisecond's worth.
const MOST_FRESH_ENTRIES: f64 = 50_000.0;
/// A table with entries this many times apart holds a chain back almost as a zero does.
const NEARLY_ZERO: f64 = 1000.0;
/// The sweeps that each chain discards, to forget where it started.
const BURN_IN: u64 = 200;
/// Chains whose burn-in was worth less than this share of its length are held back by something.
const LEAST_WORTH: f64 = 0.02;

pub(super) struct Gibbs {
    model: Model,
    chains: Chains,
    /// Draws the nodes that the chains leave out.
    rest: Forward,
    slots: Slots,
}

impl Gibbs {
    pub fn new(
        target: Target,
        seed: u64,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let model = Model::new(target.network, target.findings, progress)?;
        let mut chains = Choice { target, model: &model, seed, memory_limit, progress }.chains()?;
        let (rest, slots) = (Forward::completing(target), Slots::new(target));
        chains.forget(&slots);
        Ok(Self { model, chains, rest, slots })
    }

    pub fn cost(&self) -> u64 {
        // An entry of a sweep needs an exponential, which takes as long as several look-ups.
        4 * self.chains.sweep().entries() as u64 + self.rest.cost() + self.slots.nodes.len() as u64
    }

    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), Cancelled> {
        self.chains.draw(samples, &self.model, &self.rest, &self.slots, progress)
    }

    pub fn drawn(&self) -> u64 {
        self.chains.drawn()
    }

    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        self.chains.estimate(&self.slots)
    }
}

/// Chooses how large the blocks are.
struct Choice<'a> {
    target: Target<'a>,
    model: &'a Model,
    seed: u64,
    memory_limit: u64,
    progress: &'a Progress,
}

impl Choice<'_> {
    /// Small blocks, round the zeros and near-zeros, if they are cheap and the chains are seen to mix. Otherwise
    /// blocks so large that nothing outside bears on them: their sums are made once, and every sweep is a
    /// fresh sample. If those do not fit, whatever still keeps the true zeros together.
    fn chains(&self) -> Result<Chains, SamplingError> {
        let small = self.plan(NEARLY_ZERO.ln())?;
        let is_cheap = small.fresh_entries <= small.drawing_entries;
        let (tried, untried) = if is_cheap && self.fits(&small) {
            (Some(self.start(small)?), None)
        } else {
            (None, Some(small))
        };
        let slow = match tried {
            Some((chains, worth)) if worth >= LEAST_WORTH => return Ok(chains),
            slow => slow.map(|(chains, _)| chains),
        };
        let whole = self.plan(0.0)?;
        let sweep = match (slow, untried) {
            _ if self.fits(&whole) => whole,
            (Some(slow), _) => return Ok(slow),
            (_, Some(small)) if self.fits(&small) => small,
            _ => self.plan(f64::INFINITY)?,
        };
        if !self.fits(&sweep) {
            return Err(SamplingError::BlockTooLarge { nodes: sweep.largest_block() });
        }
        Ok(self.start(sweep)?.0)
    }

    /// A sweep that draws together the nodes of each factor with at least `contrast`.
    fn plan(&self, contrast: f64) -> Result<Sweep, Cancelled> {
        Sweep::plan(self.model, &self.model.blocks(contrast), self.progress)
    }

    fn fits(&self, sweep: &Sweep) -> bool {
        let room = (MAX_BLOCK_ENTRIES as f64).min(self.memory_limit as f64 / size_of::<f64>() as f64);
        sweep.fixed_entries <= room && sweep.fresh_entries <= MOST_FRESH_ENTRIES.max(sweep.drawing_entries)
    }

    /// Chains that are past their burn-in, and the share of it that was worth having.
    fn start(&self, mut sweep: Sweep) -> Result<(Chains, f64), SamplingError> {
        let Self { target, model, progress, .. } = *self;
        sweep.prepare(model, progress)?;
        let mut chains = Chains::new(model, sweep, self.seed, progress)?;
        if !chains.sweep().remembers {
            return Ok((chains, 1.0));
        }
        let walked = Target { nodes: &model.walked(), ..target };
        let slots = Slots::new(walked);
        chains.forget(&slots);
        chains.draw(BURN_IN * Chains::COUNT, model, &Forward::completing(walked), &slots, progress)?;
        let worth = 1.0 - chains.estimate(&slots)?.wasted();
        Ok((chains, worth))
    }
}
