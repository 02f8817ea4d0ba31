//! Samples are drawn in batches. Drawing one node for all of them at once keeps its table in the cache, and lets
//! the loops run without a branch.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::SamplingError;
use super::random::{Random, stream};
use crate::model::NodeId;
use crate::progress::Progress;

/// Which nodes a batch holds, so that a small question about a large network stays small.
pub(super) struct BatchShape {
    /// For each node of the network, how many of those before it are held.
    places: Vec<usize>,
    held: usize,
    has_numbers: bool,
}

impl BatchShape {
    pub fn new(is_held: &[bool], has_numbers: bool) -> Self {
        let mut shape = Self { places: Vec::new(), held: 0, has_numbers };
        for &is_held in is_held {
            shape.places.push(shape.held);
            shape.held += usize::from(is_held);
        }
        shape
    }

    /// How many samples a batch holds at most, so that it takes about 2 MiB.
    pub fn capacity(&self) -> usize {
        ((1 << 19) / self.held.max(1)).clamp(16, 1024)
    }

    /// Room for `wanted` samples, or for as many as a batch holds.
    pub fn batch(&self, wanted: u64) -> Batch<'_> {
        let len = wanted.min(self.capacity() as u64) as usize;
        let numbers = vec![0.0; if self.has_numbers { self.held * len } else { 0 }];
        Batch { places: &self.places, states: vec![0; self.held * len], numbers, log_weights: vec![0.0; len] }
    }

    /// Shares `samples` among batches. `draw` fills and summarises each on some thread, and `take` gets the results in
    /// order.
    pub fn run<T: Send, E: From<SamplingError>>(
        &self,
        seed: u64,
        samples: Range<u64>,
        progress: &Progress,
        draw: impl Fn(&mut Batch, &mut Random) -> Result<T, SamplingError> + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let draw = |first: u64| {
            let mut batch = self.batch(samples.end - first);
            progress.advance(batch.samples() as u64)?;
            draw(&mut batch, &mut stream(seed, first))
        };
        for firsts in &samples.clone().step_by(self.capacity()).chunks(8 * rayon::current_num_threads()) {
            // All are drawn, so that the error does not depend on which thread is first.
            let summaries: Vec<_> = firsts.collect_vec().into_par_iter().map(draw).collect();
            summaries.into_iter().try_for_each(|summary| take(summary?))?;
        }
        Ok(())
    }
}

pub struct Batch<'a> {
    places: &'a [usize],
    /// The states of the first node in every sample, then those of the second, and so on.
    states: Vec<u32>,
    /// Likewise for Gaussian nodes.
    numbers: Vec<f64>,
    pub(super) log_weights: Vec<f64>,
}

impl Batch<'_> {
    pub fn samples(&self) -> usize {
        self.log_weights.len()
    }

    /// The state of `node` in each sample.
    pub fn states(&self, node: NodeId) -> &[u32] {
        &self.states[self.places[node] * self.samples()..][..self.samples()]
    }

    pub fn numbers(&self, node: NodeId) -> &[f64] {
        &self.numbers[self.places[node] * self.samples()..][..self.samples()]
    }

    pub fn numbers_mut(&mut self, node: NodeId) -> &mut [f64] {
        let samples = self.samples();
        &mut self.numbers[self.places[node] * samples..][..samples]
    }

    pub fn states_mut(&mut self, node: NodeId) -> &mut [u32] {
        let samples = self.samples();
        &mut self.states[self.places[node] * samples..][..samples]
    }
}
