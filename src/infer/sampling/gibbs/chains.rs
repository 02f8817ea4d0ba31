//! Independent chains, whose spread gives the standard error. Chains that all miss a mode agree, so the spread
//! is trusted only with some [`MixingEvidence`].

use rayon::prelude::*;

use super::graph::GibbsGraph;
use super::sweep::Sweep;
use crate::infer::sampling::estimate::{Slots, UNMET_SAMPLES};
use crate::infer::sampling::forward::Forward;
use crate::infer::sampling::moments::{Measures, Powers};
use crate::infer::sampling::random::{Random, stream};
use crate::infer::sampling::{Estimate, SamplingError, SamplingTarget};
use crate::progress::Progress;

/// The chains in a trial of mixing, and those of them that go on to draw samples.
const TRIAL_CHAINS: usize = 128;
pub(super) const CHAINS: usize = 32;
/// The sweeps before the first round of a trial. Each round is twice as long as what came just before it.
const FIRST_SWEEPS: u64 = 16;
/// Chains have mixed in a round if each had this effective sample size.
const LEAST_EFFECTIVE: f64 = 4.0;
/// The bias from its start fades within a run if each chain has this effective sample size.
const AMPLE_EFFECTIVE: f64 = CHAINS as f64;
/// A mode that holds a chain for this share of the burn-in passes the trial, and is entered that much less often.
const UNNOTICED_STAY: f64 = 1.0 / 3.0;
/// A state with fewer visits says too little about how fast the chains mix.
const FEWEST_VISITS: f64 = 16.0;
/// One sweep in this many is an exact draw, where that can be had.
const RESTART_EVERY: u64 = 20;

pub(super) struct Chains {
    pub sweep: Sweep,
    chains: Vec<Chain>,
    mixing: MixingEvidence,
}

/// Why the chains can be trusted to visit each mode in proportion to its mass.
enum MixingEvidence {
    /// No block bears on another, so every sweep is an exact draw.
    Independent,
    /// Each chain starts, and often starts again, with this sweep, which is an exact draw.
    Restarts(Box<Sweep>),
    /// Chains from scattered starts came to agree within `burn_in` sweeps. This is evidence and not proof.
    Trial { burn_in: u64 },
}

struct Chain {
    /// Each node's position in its domain.
    at: Vec<u32>,
    rng: Random,
    drawn: u64,
    /// The visits to each slot.
    counts: Vec<u64>,
    powers: Vec<Powers>,
}

impl Chains {
    /// Chains that are past their burn-in, if chains from scattered starts mix in one of `rounds`.
    pub fn after_trial(
        target: SamplingTarget,
        graph: &GibbsGraph,
        sweep: Sweep,
        rounds: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<Option<Self>, SamplingError> {
        let starts = graph.scattered_starts(TRIAL_CHAINS, &mut stream(seed, u64::MAX), progress)?;
        let mut chains = Self::new(graph, sweep, starts, seed, progress)?;
        let target = SamplingTarget { nodes: &graph.sampled_nodes(), ..target };
        let (slots, rest, measures) =
            (Slots::new(target), Forward::completing(target, &None), Measures::default());
        let mut burn_in = 0;
        for round in 0..=rounds {
            let sweeps = FIRST_SWEEPS << round;
            chains.reset_counts(&slots, &measures);
            chains.draw(sweeps * TRIAL_CHAINS as u64, graph, &rest, &slots, &measures, progress)?;
            burn_in += sweeps;
            let autocorrelation_time = chains.drawn() as f64 / chains.effective(&chains.shares(&slots));
            if round > 0 && autocorrelation_time * LEAST_EFFECTIVE <= sweeps as f64 {
                chains.chains.truncate(CHAINS);
                chains.mixing = MixingEvidence::Trial { burn_in };
                return Ok(Some(chains));
            }
        }
        Ok(None)
    }

    /// One sweep makes each start a possible state. The sweep is taken to be independent of the one before.
    pub fn new(
        graph: &GibbsGraph,
        sweep: Sweep,
        starts: Vec<Vec<u32>>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let mut chains = Vec::new();
        for (mut at, number) in starts.into_iter().zip(0..) {
            progress.check()?;
            let mut rng = stream(seed, number);
            let mut state = sweep.chain_state(&mut at);
            graph.redraw(state.at, &mut state.redrawn, &mut rng)?;
            if !sweep.run(graph, &mut state, &mut rng) {
                return Err(SamplingError::Impossible);
            }
            chains.push(Chain { at, rng, drawn: 0, counts: Vec::new(), powers: Vec::new() });
        }
        Ok(Self { sweep, chains, mixing: MixingEvidence::Independent })
    }

    /// `exact` must be independent of the sweep before.
    pub fn with_restarts(self, exact: Sweep) -> Self {
        Self { mixing: MixingEvidence::Restarts(Box::new(exact)), ..self }
    }

    pub fn rests_on_trial(&self) -> bool {
        matches!(self.mixing, MixingEvidence::Trial { .. })
    }

    pub fn drawn(&self) -> u64 {
        self.chains.iter().map(|chain| chain.drawn).sum()
    }

    /// Starts counting visits to `slots`, from where the chains stand.
    pub fn reset_counts(&mut self, slots: &Slots, measures: &Measures) {
        for chain in &mut self.chains {
            (chain.drawn, chain.counts, chain.powers) = (0, vec![0; slots.count()], measures.empty());
        }
    }

    /// Shares `samples` more among the chains. `rest` completes each sample.
    pub fn draw(
        &mut self,
        samples: u64,
        graph: &GibbsGraph,
        rest: &Forward,
        slots: &Slots,
        measures: &Measures,
        progress: &Progress,
    ) -> Result<(), SamplingError> {
        let (total, count, sampled_nodes) =
            (self.drawn() + samples, self.chains.len() as u64, graph.sampled_nodes());
        self.chains.par_iter_mut().enumerate().try_for_each(|(number, chain)| {
            let share = total / count + u64::from((number as u64) < total % count);
            let mut chain_state = self.sweep.chain_state(&mut chain.at);
            while chain.drawn < share {
                let mut batch = rest.shape.batch(share - chain.drawn);
                for sample in 0..batch.samples() {
                    progress.check()?;
                    let is_due = (chain.drawn + sample as u64).is_multiple_of(RESTART_EVERY);
                    let sweep = match &self.mixing {
                        MixingEvidence::Restarts(exact) if is_due => exact,
                        _ => &self.sweep,
                    };
                    graph.redraw(chain_state.at, &mut chain_state.redrawn, &mut chain.rng)?;
                    sweep.run(graph, &mut chain_state, &mut chain.rng);
                    for &node in &sampled_nodes {
                        batch.states_mut(node)[sample] = graph.state(node, chain_state.at);
                    }
                }
                rest.fill(&mut batch, &mut chain.rng)?;
                let powers = measures.tally(&batch, (0..batch.samples()).map(|sample| (sample, 1.0)));
                chain.powers.iter_mut().zip(&powers).for_each(|(sum, more)| sum.add(more, [1.0; 2]));
                for &(node, first) in &slots.nodes {
                    batch.states(node).iter().for_each(|&state| chain.counts[first + state as usize] += 1);
                }
                chain.drawn += batch.samples() as u64;
                progress.advance(batch.samples() as u64)?;
            }
            Ok(())
        })
    }

    /// Each slot's share of the visits, and the variance of that share.
    fn shares(&self, slots: &Slots) -> Vec<(f64, f64)> {
        let (n, chains) = (self.drawn() as f64, self.chains.len() as f64);
        let of_slot = |slot: usize| {
            let p = self.chains.iter().map(|chain| chain.counts[slot]).sum::<u64>() as f64 / n;
            let misses = self.chains.iter().map(|chain| chain.counts[slot] as f64 - p * chain.drawn as f64);
            let spread = misses.map(|miss| (miss / n).powi(2)).sum::<f64>() * chains / (chains - 1.0);
            // A sweep is not trusted to beat an independent sample, and an exact draw is one.
            (p, (p * (1.0 - p) / n).max(if self.sweep.is_dependent { spread } else { 0.0 }))
        };
        (0..slots.count()).map(of_slot).collect()
    }

    /// The effective sample size of the slowest state.
    fn effective(&self, shares: &[(f64, f64)]) -> f64 {
        let n = self.drawn() as f64;
        let common = shares
            .iter()
            .filter(|(p, _)| (p.min(1.0 - p) * n).round() >= FEWEST_VISITS && self.sweep.is_dependent);
        common.map(|(p, variance)| p * (1.0 - p) / variance).fold(n, f64::min)
    }

    pub fn estimate(&self, slots: &Slots, measures: &Measures) -> Result<Estimate, SamplingError> {
        let samples = self.drawn();
        if samples == 0 {
            return Err(SamplingError::NoneAgreed { drawn: 0 });
        }
        let (n, chains, shares) = (samples as f64, self.chains.len() as f64, self.shares(slots));
        let effective = self.effective(&shares);
        // How many chances there were to meet a mode.
        let independent = match self.mixing {
            MixingEvidence::Independent => n,
            MixingEvidence::Restarts(_) => {
                self.chains.iter().map(|chain| chain.drawn.div_ceil(RESTART_EVERY)).sum::<u64>() as f64
            }
            // A chain has since fallen into a mode that the trial did not find, and whose mass is unknown.
            MixingEvidence::Trial { burn_in }
                if n / effective > burn_in as f64 && effective < AMPLE_EFFECTIVE * chains =>
            {
                return Err(SamplingError::Unmixed);
            }
            MixingEvidence::Trial { burn_in } => {
                effective.min((n / (burn_in as f64 * UNNOTICED_STAY)).max(chains))
            }
        };
        let estimate = Estimate {
            samples,
            effective,
            log_evidence: None,
            evidence_error: None,
            largest_block: self.sweep.largest_block(),
            marginals: slots.marginals(samples, UNMET_SAMPLES / independent, |slot| shares[slot])?,
            moments: Default::default(),
            inside: None,
        };
        let (mut totals, mut parts) = (measures.empty(), Vec::new());
        for chain in self.chains.iter().filter(|chain| chain.drawn > 0) {
            totals.iter_mut().zip(&chain.powers).for_each(|(sum, more)| sum.add(more, [1.0; 2]));
            parts.extend(self.sweep.is_dependent.then_some(&chain.powers[..]));
        }
        Ok(measures.complete(estimate, &totals, &parts, UNMET_SAMPLES / independent)?)
    }
}
