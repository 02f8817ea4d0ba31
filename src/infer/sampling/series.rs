//! Series drawn from a network that repeats. The first steps are a case of the network unrolled over its findings.
//! Each later step is drawn from the one before, so that any length takes constant memory.

use itertools::Itertools;

use super::SamplingError;
use super::normals::draw_normal;
use super::random::{Random, choose, stream};
use crate::infer::ZeroRowError;
use crate::model::{Column, Network, NodeId, Unrolling};

/// About how many cells are handed over at a time.
const BLOCK_CELLS: usize = 1 << 16;

pub struct SeriesSampler<'a> {
    /// With two steps, as compiled.
    network: &'a Network,
    time: &'a Unrolling,
    /// The nodes of step 0 that have a column.
    nodes: &'a [NodeId],
    /// The chance nodes of step 1, parents first.
    later: Vec<NodeId>,
    /// Of each node of the two steps.
    states: Vec<u32>,
    numbers: Vec<f64>,
    rng: Random,
}

/// Consecutive rows, of one series or of several.
pub struct SeriesBlock {
    pub steps: Vec<u64>,
    pub columns: Vec<Column>,
}

impl<'a> SeriesSampler<'a> {
    pub fn new(network: &'a Network, time: &'a Unrolling, nodes: &'a [NodeId], seed: u64) -> Self {
        let is_later = |&node: &NodeId| time.origin(node).1 == 1 && network.node(node).is_chance();
        let later = network.parents_first().iter().copied().filter(is_later).collect();
        let (states, numbers) = (vec![0; network.nodes().len()], vec![0.0; network.nodes().len()]);
        Self { network, time, nodes, later, states, numbers, rng: stream(seed, u64::MAX) }
    }

    /// The nodes that [`Self::extend`] needs of a network that is unrolled to `steps`.
    pub fn first_nodes(&self, steps: usize) -> Vec<NodeId> {
        (0..steps).flat_map(|step| self.nodes.iter().map(move |&node| self.time.at(node, step))).collect()
    }

    /// Makes a series of `length` steps from each case in `starts`, which has a column for each of [`Self::first_nodes`].
    pub fn extend<E: From<SamplingError>>(
        &mut self,
        starts: &[Column],
        length: u64,
        mut take: impl FnMut(&SeriesBlock) -> Result<(), E>,
    ) -> Result<(), E> {
        let empty = |&node: &NodeId| match self.network.node(node).normals() {
            Some(_) => Column::Numbers(Vec::new()),
            None => Column::States(Vec::new()),
        };
        let columns = self.nodes.iter().map(empty).collect_vec();
        let fresh = || SeriesBlock { steps: Vec::new(), columns: columns.clone() };
        let mut block = fresh();
        for case in 0..starts.first().map_or(0, Column::rows) {
            let mut first_steps = starts.chunks(self.nodes.len());
            for step in 0..length {
                match first_steps.next() {
                    Some(drawn) => self.adopt(drawn, case),
                    None => self.advance()?,
                }
                block.steps.push(step);
                for (&node, column) in self.nodes.iter().zip(&mut block.columns) {
                    match column {
                        Column::States(states) => states.push(self.states[node]),
                        Column::Numbers(numbers) => numbers.push(self.numbers[node]),
                    }
                }
                if block.steps.len() * self.nodes.len() >= BLOCK_CELLS {
                    take(&std::mem::replace(&mut block, fresh()))?;
                }
            }
        }
        take(&block)
    }

    fn adopt(&mut self, columns: &[Column], case: usize) {
        for (&node, column) in self.nodes.iter().zip(columns) {
            match column {
                Column::States(states) => self.states[node] = states[case],
                Column::Numbers(numbers) => self.numbers[node] = numbers[case],
            }
        }
    }

    /// Draws step 1 from step 0, and makes it step 0.
    fn advance(&mut self) -> Result<(), SamplingError> {
        let Self { network, states, numbers, rng, .. } = self;
        for &node in &self.later {
            let (own, row) = (network.node(node), network.row_of(node, |parent| states[parent] as usize));
            if own.has_table() {
                let state = choose(&network.row_given(node, |parent| states[parent] as usize), rng);
                states[node] =
                    state.ok_or_else(|| ZeroRowError::Reached(network.zero_row(node, row)))? as u32;
            } else {
                numbers[node] = draw_normal(network, node, row, |parent| numbers[parent], rng)?;
            }
        }
        for &node in &self.later {
            let origin = self.time.origin(node).0;
            (states[origin], numbers[origin]) = (states[node], numbers[node]);
        }
        Ok(())
    }
}
