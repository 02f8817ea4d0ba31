//! Blocked Gibbs sampling. Nodes that zeros tie together are drawn as one block, so every possible state can
//! be reached from every other. Barren nodes are drawn forward after each sweep.
//!
//! Readings are a factor over their switches, with the hidden Gaussian nodes integrated out. Where the switches are
//! too many for that, those nodes are a block of their own.

mod chains;
mod exact;
mod gate;
mod graph;
mod sweep;

use std::sync::Arc;

use itertools::Itertools;

use self::chains::{CHAINS, Chains};
pub(super) use self::exact::ExactDraw;
use self::graph::{GibbsGraph, NEARLY_ZERO};
use self::sweep::Sweep;
use super::estimate::Slots;
use super::forward::Forward;
use super::moments::Measures;
use super::normals::Normals;
use super::{Estimate, SamplingError, SamplingTarget};
use crate::progress::Progress;

/// The most entries that sums may take when every sweep must make them anew: about a millisecond's worth.
const MOST_FRESH_ENTRIES: f64 = 50_000.0;
/// Where no exact draw fits, the ratios of entries that tie nodes into a block, in the order tried.
const TYING_RATIOS: [f64; 5] = [NEARLY_ZERO, 100.0, 10.0, 3.0, f64::INFINITY];
/// The rounds that chains get to mix where exact draws could replace them, and where none fits. The last has 64
/// or 512 sweeps.
const FEW_ROUNDS: u32 = 2;
const MOST_ROUNDS: u32 = 5;
/// With more blocks than this, a trial of mixing is too slow to be worth making where exact draws can be had.
const MOST_SMALL_BLOCKS: usize = 200;

pub(super) struct Gibbs {
    graph: GibbsGraph,
    chains: Chains,
    /// Draws the nodes that the chains leave out.
    rest: Forward,
    slots: Slots,
    measures: Measures,
}

impl Gibbs {
    pub fn new(
        target: SamplingTarget,
        normals: &Option<Arc<Normals>>,
        seed: u64,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let graph = GibbsGraph::new(target, normals, progress)?;
        let mut chains = BlockChooser { target, graph: &graph, seed, memory_limit, progress }.chains()?;
        // A mode may show only in nodes that were not asked about, so chains on trial are watched in all.
        let watched = if chains.rests_on_trial() { graph.sampled_nodes() } else { Vec::new() };
        let (rest, slots) =
            (Forward::completing(target, normals), Slots::new(target).watching(target.network, &watched));
        let measures = Measures::new(target, normals.as_deref());
        chains.reset_counts(&slots, &measures);
        Ok(Self { graph, chains, rest, slots, measures })
    }

    pub fn cost(&self) -> u64 {
        // An entry of a sweep needs an exponential, which takes as long as several look-ups.
        4 * self.chains.sweep.entries() as u64 + self.rest.cost() + self.slots.nodes.len() as u64
    }

    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), SamplingError> {
        self.chains.draw(samples, &self.graph, &self.rest, &self.slots, &self.measures, progress)
    }

    pub fn drawn(&self) -> u64 {
        self.chains.drawn()
    }

    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        self.chains.estimate(&self.slots, &self.measures)
    }
}

/// Chooses how large the blocks are.
struct BlockChooser<'a> {
    target: SamplingTarget<'a>,
    graph: &'a GibbsGraph,
    seed: u64,
    memory_limit: u64,
    progress: &'a Progress,
}

impl BlockChooser<'_> {
    /// Blocks so large that nothing outside bears on them have their sums made once, and give exact draws. If
    /// they fit, small blocks are used only if they are cheap and mix at once, with exact draws as restarts.
    fn chains(&self) -> Result<Chains, SamplingError> {
        let Self { graph, seed, progress, .. } = *self;
        let mut whole = Sweep::plan(graph, &graph.blocks(0.0), progress)?;
        if graph.redraws_numbers() || !self.fits(&whole) {
            return self.first_to_mix();
        }
        whole.prepare(graph, self.memory_limit, progress)?;
        let blocks = graph.blocks(NEARLY_ZERO.ln());
        if blocks.len() > whole.block_count() && blocks.len() <= MOST_SMALL_BLOCKS {
            let small = Sweep::plan(graph, &blocks, progress)?;
            if small.fresh_entries <= small.drawing_entries
                && small.fixed_entries + whole.fixed_entries <= Sweep::room(self.memory_limit)
                && let Some(chains) = self.trial(small, FEW_ROUNDS)?
            {
                return Ok(chains.with_restarts(whole));
            }
        }
        Chains::new(graph, whole, vec![vec![0; graph.domains.len()]; CHAINS], seed, progress)
    }

    /// Tries ever larger blocks, and at last those that keep only the true zeros together.
    fn first_to_mix(&self) -> Result<Chains, SamplingError> {
        let (mut has_tried, mut nodes) = (false, usize::MAX);
        // The groupings are nested, so two with as many blocks are the same.
        for blocks in TYING_RATIOS.iter().map(|ratio| self.graph.blocks(ratio.ln())).unique_by(Vec::len) {
            let sweep = Sweep::plan(self.graph, &blocks, self.progress)?;
            nodes = nodes.min(sweep.largest_block());
            if self.fits(&sweep) {
                has_tried = true;
                if let Some(chains) = self.trial(sweep, MOST_ROUNDS)? {
                    return Ok(chains);
                }
            }
        }
        Err(if has_tried { SamplingError::Unmixed } else { SamplingError::BlockTooLarge { nodes } })
    }

    fn trial(&self, mut sweep: Sweep, rounds: u32) -> Result<Option<Chains>, SamplingError> {
        sweep.prepare(self.graph, self.memory_limit, self.progress)?;
        Chains::after_trial(self.target, self.graph, sweep, rounds, self.seed, self.progress)
    }

    fn fits(&self, sweep: &Sweep) -> bool {
        sweep.fixed_entries <= Sweep::room(self.memory_limit)
            && sweep.fresh_entries <= MOST_FRESH_ENTRIES.max(sweep.drawing_entries)
    }
}
