//! Blocked Gibbs sampling. Nodes that zeros tie together are drawn as one block, so every possible state can
//! be reached from every other. Nodes that no finding depends on are drawn forward after each sweep.

mod model;
mod sweep;

use itertools::Itertools;
use rand::RngExt;
use rand::rngs::StdRng;
use rayon::prelude::*;

use self::model::Model;
use self::sweep::Sweep;
use super::estimate::Slots;
use super::{Batch, Estimate, Forward, SamplingError, Target, stream};
use crate::progress::{Cancelled, Progress};

/// The most table entries that drawing the blocks may take, counting once those that no sweep changes.
pub const MAX_BLOCK_ENTRIES: usize = 1 << 27;
/// Chains that start apart and never meet disagree, so their spread is an error that mixing badly cannot hide.
const CHAINS: usize = 32;
/// The sweeps that each chain discards, to forget where it started.
const BURN_IN: usize = 200;
/// A table with entries this many times apart holds a chain back almost as a zero does.
const NEARLY_ZERO: f64 = 1000.0;
/// How many sweeps a plan is expected to make, when its cost is weighed against another's.
const USUAL_SWEEPS: f64 = 1000.0;

pub(super) struct Gibbs {
    walk: Walk,
    chains: Vec<Chain>,
}

/// What all the chains share.
struct Walk {
    model: Model,
    sweep: Sweep,
    rest: Forward,
    slots: Slots,
}

struct Chain {
    at: Vec<u32>,
    rng: StdRng,
    drawn: u64,
    counts: Vec<u64>,
}

impl Gibbs {
    pub fn new(
        target: Target,
        seed: u64,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let model = Model::new(target.network, target.findings, progress)?;
        let mut sweep = choose_sweep(&model, memory_limit, progress)?;
        sweep.prepare(&model, progress)?;
        let relevant = target.findings.relevant(target.network, target.nodes);
        let rest =
            Forward::completing(target.network, |node| relevant[node] && model.domains[node].is_empty());
        let walk = Walk { model, sweep, rest, slots: Slots::new(target) };
        let chains =
            (0..CHAINS).into_par_iter().map(|chain| walk.start(stream(seed, chain as u64), progress));
        Ok(Self { chains: chains.collect::<Result<_, _>>()?, walk })
    }

    pub fn cost(&self) -> u64 {
        // An entry of a sweep needs an exponential, which takes as long as several look-ups.
        4 * self.walk.sweep.entries_each as u64 + self.walk.rest.cost() + self.walk.slots.nodes.len() as u64
    }

    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), Cancelled> {
        let total = self.drawn() + samples;
        self.chains.par_iter_mut().enumerate().try_for_each(|(number, chain)| {
            let share = total / CHAINS as u64 + u64::from((number as u64) < total % CHAINS as u64);
            self.walk.advance(chain, share, progress)
        })
    }

    pub fn drawn(&self) -> u64 {
        self.chains.iter().map(|chain| chain.drawn).sum()
    }

    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        let samples =
            Some(self.drawn()).filter(|&drawn| drawn > 0).ok_or(SamplingError::NoneAgreed { drawn: 0 })?;
        let n = samples as f64;
        let of_slot = |slot: usize| {
            let p = self.chains.iter().map(|chain| chain.counts[slot]).sum::<u64>() as f64 / n;
            let misses = self.chains.iter().map(|chain| chain.counts[slot] as f64 - p * chain.drawn as f64);
            let spread =
                misses.map(|miss| (miss / n).powi(2)).sum::<f64>() * CHAINS as f64 / (CHAINS - 1) as f64;
            // No sweep beats an independent sample, and a sweep that remembers nothing is one.
            (p, (p * (1.0 - p) / n).max(if self.walk.sweep.remembers { spread } else { 0.0 }))
        };
        let by_slot = (0..self.walk.slots.count()).map(of_slot).collect_vec();
        // The slowest state decides, but not one so rare that a single visit is all that is known of it.
        let common = by_slot.iter().filter(|(p, _)| p.min(1.0 - p) * n >= CHAINS as f64);
        let effective = common.map(|(p, variance)| p * (1.0 - p) / variance).fold(n, f64::min);
        Ok(Estimate {
            samples,
            effective: if self.walk.sweep.remembers { effective } else { n },
            log_evidence: None,
            largest_block: self.walk.sweep.largest_block(),
            marginals: self.walk.slots.marginals(effective, |slot| by_slot[slot]),
        })
    }
}

/// Blocks that keep near-zeros together if that is cheap. A large block is better grown until nothing outside
/// bears on it, since its sums are then made once. Failing both, only the true zeros are kept together.
fn choose_sweep(model: &Model, memory_limit: u64, progress: &Progress) -> Result<Sweep, SamplingError> {
    let limit = (MAX_BLOCK_ENTRIES as f64).min(memory_limit as f64 / size_of::<f64>() as f64);
    let plan = |contrast: f64| Sweep::plan(model, &model.blocks(contrast), progress);
    let entries = |sweep: &Sweep| sweep.entries_once + sweep.entries_each;
    let work = |sweep: &Sweep| sweep.entries_once + sweep.entries_each * USUAL_SWEEPS;
    let usual = plan(NEARLY_ZERO.ln())?;
    let one_at_a_time: usize =
        model.factors.iter().flat_map(|factor| &factor.scope).map(|&node| model.domains[node].len()).sum();
    if usual.entries_each <= 4.0 * one_at_a_time as f64 && entries(&usual) <= limit {
        return Ok(usual);
    }
    // Every chain must get through its burn-in in about the time that the largest fixed sums would take.
    let fits = |sweep: &Sweep| {
        entries(sweep) <= limit && (!sweep.remembers || work(sweep) <= 4.0 * MAX_BLOCK_ENTRIES as f64)
    };
    if let Some(sweep) =
        [usual, plan(0.0)?].into_iter().filter(fits).min_by(|a, b| work(a).total_cmp(&work(b)))
    {
        return Ok(sweep);
    }
    let least = plan(f64::INFINITY)?;
    if fits(&least) || (least.largest_block() == 1 && entries(&least) <= limit) {
        return Ok(least);
    }
    Err(SamplingError::BlockTooLarge {
        nodes: least.largest_block(),
        log_entries: work(&least).min(f64::MAX).ln(),
        limit,
    })
}

impl Walk {
    /// A chain from a state chosen with no regard to its chance, so that the chains start far apart.
    fn start(&self, mut rng: StdRng, progress: &Progress) -> Result<Chain, SamplingError> {
        let sizes = self.model.domains.iter().map(|domain| domain.len().max(1) as u32);
        let mut at = sizes.map(|size| rng.random_range(0..size)).collect_vec();
        let mut walker = self.sweep.walker(&mut at);
        for _ in 0..if self.sweep.remembers { BURN_IN } else { 1 } {
            progress.check()?;
            if !self.sweep.run(&self.model, &mut walker, &mut rng) {
                return Err(SamplingError::Impossible);
            }
        }
        Ok(Chain { at, rng, drawn: 0, counts: vec![0; self.slots.count()] })
    }

    /// Walks on until the chain has drawn `samples` in all.
    fn advance(&self, chain: &mut Chain, samples: u64, progress: &Progress) -> Result<(), Cancelled> {
        let (domains, mut walker) = (&self.model.domains, self.sweep.walker(&mut chain.at));
        let walked = domains.iter().positions(|domain| !domain.is_empty()).collect_vec();
        while chain.drawn < samples {
            let length = (samples - chain.drawn).min(Batch::capacity(domains.len()) as u64);
            let mut batch = Batch::new(domains.len(), length as usize);
            for sample in 0..batch.samples() {
                progress.check()?;
                self.sweep.run(&self.model, &mut walker, &mut chain.rng);
                for &node in &walked {
                    batch.states_mut(node)[sample] = domains[node][walker.at[node] as usize];
                }
            }
            self.rest.fill(&mut batch, &mut chain.rng);
            for &(node, first) in &self.slots.nodes {
                batch.states(node).iter().for_each(|&state| chain.counts[first + state as usize] += 1);
            }
            chain.drawn += length;
            progress.advance(length)?;
        }
        Ok(())
    }
}
