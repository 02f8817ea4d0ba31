//! One pass of Gibbs sampling. Each block is drawn given its Markov blanket, by bucket elimination of its
//! nodes and then sampling them in reverse. A block of one node is the textbook step.

use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;

use super::graph::GibbsGraph;
use crate::infer::factor::normalise_logs;
use crate::infer::junction_tree::searched_order;
use crate::infer::sampling::MAX_BLOCK_ENTRIES;
use crate::infer::sampling::random::{Random, choose};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// The most entries in the tabulated conditionals of one sweep, and of one node that is not drawn exactly.
const MOST_TABULATED: f64 = (1 << 23) as f64;
const MOST_IN_A_CONDITIONAL: f64 = 1024.0;

/// Nodes, each with its stride in some table.
type Strides = SmallVec<[(NodeId, usize); 4]>;

/// Where a table of logarithms is kept.
#[derive(Clone, Copy)]
enum TableSource {
    Factor(usize),
    /// A factor that depends on Gaussian nodes, and where it starts among those.
    Redrawn(usize),
    /// A sum that is the same in every sweep, and where it starts among those.
    Fixed(usize),
    /// A sum that depends on nodes outside its block.
    Fresh(usize),
}

impl TableSource {
    /// Whether its entries differ from sweep to sweep.
    fn varies(self) -> bool {
        matches!(self, Self::Fresh(_) | Self::Redrawn(_))
    }
}

/// A table as one bucket reads it.
struct BucketInput {
    source: TableSource,
    /// The stride of each other node of its scope.
    others: Strides,
    /// The stride of the bucket's own node.
    stride: usize,
}

/// All the tables that mention a node, when its turn comes to be summed out.
struct Bucket {
    node: NodeId,
    inputs: Vec<BucketInput>,
    /// The nodes of the block that its sum depends on.
    context: Vec<NodeId>,
    /// Where the sum goes, unless nothing in the block needs it.
    sum: Option<TableSource>,
    /// If the node's conditional is tabulated: where that starts, and the nodes that choose its row.
    conditional: Option<(usize, Strides)>,
}

#[derive(Default)]
pub(super) struct Sweep {
    sizes: Vec<usize>,
    buckets: Vec<Bucket>,
    blocks: Vec<Range<usize>>,
    fixed: Vec<f64>,
    conditionals: Vec<f64>,
    /// How many numbers the fixed sums and the fresh ones take.
    lengths: [usize; 2],
    /// The entries that the fixed sums go through, the fresh sums, and the draws.
    pub fixed_entries: f64,
    pub fresh_entries: f64,
    pub drawing_entries: f64,
    /// Whether a sweep depends on the one before, as it does unless the blocks are independent.
    pub is_dependent: bool,
}

/// The state of a chain, as positions in the graph's domains, with the buffers of a sweep.
pub(super) struct ChainState<'a> {
    pub at: &'a mut [u32],
    /// What [`GibbsGraph::redraw`] last gave.
    pub redrawn: Vec<f64>,
    fresh: Vec<f64>,
    scores: Vec<f64>,
}

impl Sweep {
    /// How many entries the fixed sums may take.
    pub fn room(memory_limit: u64) -> f64 {
        (MAX_BLOCK_ENTRIES as f64).min(memory_limit as f64 / size_of::<f64>() as f64)
    }

    /// Plans the sums without computing any, so that a plan that is too large costs nothing.
    pub fn plan(graph: &GibbsGraph, blocks: &[Vec<NodeId>], progress: &Progress) -> Result<Self, Cancelled> {
        let mut sweep = Self { sizes: graph.domains.iter().map(Vec::len).collect(), ..Self::default() };
        let mut homes = vec![(0, 0); graph.domains.len()];
        for (block, nodes) in blocks.iter().enumerate() {
            nodes.iter().enumerate().for_each(|(local, &node)| homes[node] = (block, local));
        }
        let mut members = vec![Vec::new(); blocks.len()];
        for (number, factor) in graph.factors.iter().enumerate() {
            for (block, locals) in factor.scope.iter().map(|&node| homes[node]).into_group_map() {
                members[block].push((number, locals));
            }
        }
        for (nodes, members) in blocks.iter().zip(members) {
            let (factors, scopes): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            let sizes = nodes.iter().map(|&node| sweep.sizes[node]).collect_vec();
            let order = searched_order(&sizes, &scopes, &(0..nodes.len()).collect_vec(), progress)?;
            sweep.add_block(graph, &order.into_iter().map(|local| nodes[local]).collect_vec(), &factors);
        }
        Ok(sweep)
    }

    fn add_block(&mut self, graph: &GibbsGraph, order: &[NodeId], factors: &[usize]) {
        let turns: rustc_hash::FxHashMap<NodeId, usize> = order.iter().copied().zip(0..).collect();
        let mut waiting = vec![Vec::new(); order.len()];
        let first_turn = |scope: &[NodeId]| scope.iter().filter_map(|node| turns.get(node).copied()).min();
        for &factor in factors {
            let scope = graph.factors[factor].scope.clone();
            let source =
                graph.factors[factor].redrawn_at.map_or(TableSource::Factor(factor), TableSource::Redrawn);
            waiting[first_turn(&scope).unwrap_or(0)].push((source, scope));
        }
        for (turn, &node) in order.iter().enumerate() {
            let tables = std::mem::take(&mut waiting[turn]);
            let others = tables.iter().flat_map(|(_, scope)| scope).copied().filter(|&other| other != node);
            let (context, outside): (Vec<_>, Vec<_>) =
                others.unique().partition(|other| turns.contains_key(other));
            let is_fresh = !outside.is_empty() || tables.iter().any(|(source, _)| source.varies());
            let sum = first_turn(&context).map(|next| {
                let sum = self.reserve(node, &context, is_fresh);
                waiting[next].push((sum, context.clone()));
                sum
            });
            let input = |(source, scope): (_, Vec<NodeId>)| {
                let mut others = self.strides(&scope);
                let own = others.iter().position(|&(other, _)| other == node);
                BucketInput { source, stride: own.map_or(0, |own| others.remove(own).1), others }
            };
            let inputs = tables.into_iter().map(input).collect_vec();
            self.drawing_entries += (self.sizes[node] * inputs.len()) as f64;
            self.is_dependent |= is_fresh;
            self.buckets.push(Bucket { node, inputs, context, sum, conditional: None });
        }
        self.blocks.push(self.buckets.len() - order.len()..self.buckets.len());
    }

    fn reserve(&mut self, node: NodeId, context: &[NodeId], is_fresh: bool) -> TableSource {
        let length: f64 = context.iter().map(|&other| self.sizes[other] as f64).product();
        *if is_fresh { &mut self.fresh_entries } else { &mut self.fixed_entries } +=
            length * self.sizes[node] as f64;
        let start = self.lengths[usize::from(is_fresh)];
        self.lengths[usize::from(is_fresh)] = start.saturating_add(length as usize);
        if is_fresh { TableSource::Fresh(start) } else { TableSource::Fixed(start) }
    }

    /// In a table over `scope`, the fastest first.
    fn strides(&self, scope: &[NodeId]) -> Strides {
        let next = |stride: &mut usize, &node: &NodeId| {
            Some((node, std::mem::replace(stride, stride.saturating_mul(self.sizes[node]))))
        };
        scope.iter().rev().scan(1, next).collect()
    }

    /// The entries that one sweep goes through.
    pub fn entries(&self) -> f64 {
        self.fresh_entries + self.drawing_entries
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn largest_block(&self) -> usize {
        self.blocks.iter().map(Range::len).max().unwrap_or(1)
    }

    /// Computes the sums that no sweep changes. As far as there is room, it also tabulates the conditionals, so that a
    /// draw is one look-up.
    pub fn prepare(
        &mut self,
        graph: &GibbsGraph,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let mut at = vec![0; self.sizes.len()];
        let mut chain_state = self.chain_state(&mut at);
        self.fixed.reserve_exact(self.lengths[0]);
        // The fixed sums keep at most half of their entries, and chains may have two sweeps.
        let mut room = MOST_TABULATED.min(Self::room(memory_limit) / 4.0);
        let mut buckets = std::mem::take(&mut self.buckets);
        for bucket in &mut buckets {
            let is_fixed = matches!(bucket.sum, Some(TableSource::Fixed(_)));
            let others = bucket.inputs.iter().flat_map(|input| &input.others).map(|&(node, _)| node);
            let given = if is_fixed { bucket.context.clone() } else { others.unique().collect() };
            let scope = [&given[..], &[bucket.node]].concat();
            let entries: f64 = scope.iter().map(|&node| self.sizes[node] as f64).product();
            let is_small =
                entries <= MOST_IN_A_CONDITIONAL && !bucket.inputs.iter().any(|input| input.source.varies());
            if entries <= room && (is_fixed || is_small) {
                room -= entries;
                bucket.conditional = Some((self.conditionals.len(), self.strides(&scope)[1..].into()));
            } else if !is_fixed {
                continue;
            }
            loop {
                let sum = self.score(bucket, graph, &mut chain_state);
                self.fixed.extend(is_fixed.then_some(sum));
                if bucket.conditional.is_some() {
                    self.conditionals.extend(&chain_state.scores);
                }
                progress.check()?;
                if !self.next_states(&given, chain_state.at) {
                    break;
                }
            }
        }
        self.buckets = buckets;
        Ok(())
    }

    pub fn chain_state<'a>(&self, at: &'a mut [u32]) -> ChainState<'a> {
        ChainState { at, redrawn: Vec::new(), fresh: vec![0.0; self.lengths[1]], scores: Vec::new() }
    }

    /// Redraws every block. `false` means that some block has no possible state, whatever the others hold.
    pub fn run(&self, graph: &GibbsGraph, chain_state: &mut ChainState, rng: &mut Random) -> bool {
        for buckets in self.blocks.iter().map(|block| &self.buckets[block.clone()]) {
            for bucket in buckets {
                let Some(TableSource::Fresh(start)) = bucket.sum else { continue };
                bucket.context.iter().for_each(|&node| chain_state.at[node] = 0);
                for entry in start.. {
                    chain_state.fresh[entry] = self.score(bucket, graph, chain_state);
                    if !self.next_states(&bucket.context, chain_state.at) {
                        break;
                    }
                }
            }
            for bucket in buckets.iter().rev() {
                let chances = match &bucket.conditional {
                    Some((start, given)) => {
                        &self.conditionals[start + offset(given, chain_state.at)..][..self.sizes[bucket.node]]
                    }
                    None => {
                        self.score(bucket, graph, chain_state);
                        &chain_state.scores
                    }
                };
                let Some(state) = choose(chances, rng) else { return false };
                chain_state.at[bucket.node] = state as u32;
            }
        }
        true
    }

    /// Leaves the conditional of the bucket's node in `scores`, and gives the logarithm of their total weight.
    fn score(
        &self,
        bucket: &Bucket,
        graph: &GibbsGraph,
        ChainState { at, redrawn, fresh, scores }: &mut ChainState,
    ) -> f64 {
        scores.clear();
        scores.resize(self.sizes[bucket.node], 0.0);
        for input in &bucket.inputs {
            if let TableSource::Factor(factor) = input.source
                && let Some(gate) = &graph.factors[factor].gate
            {
                gate.add_logs(bucket.node, at, scores);
                continue;
            }
            let table = match input.source {
                TableSource::Factor(factor) => &graph.factors[factor].logs,
                TableSource::Redrawn(start) => &redrawn[start..],
                TableSource::Fixed(start) => &self.fixed[start..],
                TableSource::Fresh(start) => &fresh[start..],
            };
            let first = offset(&input.others, at);
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(state, score)| *score += table[first + state * input.stride]);
        }
        normalise_logs(scores)
    }

    /// Moves to the next combination of the states of `nodes`. After the last it is back at the first.
    fn next_states(&self, nodes: &[NodeId], at: &mut [u32]) -> bool {
        nodes.iter().rev().any(|&node| {
            at[node] = if at[node] as usize + 1 < self.sizes[node] { at[node] + 1 } else { 0 };
            at[node] > 0
        })
    }
}

fn offset(strides: &[(NodeId, usize)], at: &[u32]) -> usize {
    strides.iter().map(|&(node, stride)| at[node] as usize * stride).sum()
}
