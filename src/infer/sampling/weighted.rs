//! Estimates from independent samples with weights. Under rejection a weight is all or nothing.

use super::estimate::Slots;
use super::{Batch, Estimate, Forward, SamplingError, Target};
use crate::progress::{Cancelled, Progress};

pub(super) struct Weighted {
    forward: Forward,
    slots: Slots,
    seed: u64,
    pub drawn: u64,
    sums: Sums,
}

impl Weighted {
    pub fn new(forward: Forward, target: Target, seed: u64) -> Self {
        let slots = Slots::new(target);
        Self { forward, sums: Sums::empty(&slots), slots, seed, drawn: 0 }
    }

    pub fn cost(&self) -> u64 {
        self.forward.cost() + self.slots.nodes.len() as u64
    }

    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), Cancelled> {
        let range = self.drawn..self.drawn + samples;
        let digest = |batch: &Batch| (batch.samples(), Sums::of(batch, &self.slots));
        self.forward.run(self.seed, range, progress, digest, |(samples, sums)| {
            self.drawn += samples as u64;
            self.sums.add(&sums);
            Ok(())
        })
    }

    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        let Sums { log_unit, all: [total, squares], by_slot } = &self.sums;
        if *total == 0.0 {
            return Err(SamplingError::NoneAgreed { drawn: self.drawn });
        }
        let effective = total * total / squares;
        let of_slot = |slot: usize| {
            let [weight, square] = by_slot[slot];
            let p = (weight / total).min(1.0);
            // The delta method for a ratio of sums: Σ w² (1[state] − p)² / (Σ w)².
            (p, ((1.0 - p).powi(2) * square + p * p * (squares - square).max(0.0)) / (total * total))
        };
        Ok(Estimate {
            samples: self.drawn,
            effective,
            log_evidence: Some(log_unit + (total / self.drawn as f64).ln()),
            largest_block: 1,
            marginals: self.slots.marginals(effective, of_slot),
        })
    }
}

/// Sums of weights and of their squares, in units of the largest weight so that none underflows.
struct Sums {
    log_unit: f64,
    all: [f64; 2],
    by_slot: Vec<[f64; 2]>,
}

impl Sums {
    fn empty(slots: &Slots) -> Self {
        Self { log_unit: f64::NEG_INFINITY, all: [0.0; 2], by_slot: vec![[0.0; 2]; slots.count()] }
    }

    fn of(batch: &Batch, slots: &Slots) -> Self {
        let log_unit = batch.log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut sums = Self { log_unit, ..Self::empty(slots) };
        let alive = batch.log_weights.iter().enumerate().filter(|(_, log)| log.is_finite());
        let weights: Vec<_> = alive.map(|(sample, log)| (sample, (log - log_unit).exp())).collect();
        let add = |sum: &mut [f64; 2], weight: f64| *sum = [sum[0] + weight, sum[1] + weight * weight];
        weights.iter().for_each(|&(_, weight)| add(&mut sums.all, weight));
        for &(node, first) in &slots.nodes {
            let (states, by_state) = (batch.states(node), &mut sums.by_slot[first..]);
            weights.iter().for_each(|&(sample, weight)| add(&mut by_state[states[sample] as usize], weight));
        }
        sums
    }

    fn add(&mut self, other: &Self) {
        if other.all[0] == 0.0 {
            return;
        }
        let log_unit = self.log_unit.max(other.log_unit);
        let [mine, theirs] = [self.log_unit, other.log_unit].map(|log| (log - log_unit).exp());
        let pairs = self.by_slot.iter_mut().zip(&other.by_slot).chain([(&mut self.all, &other.all)]);
        for (sum, more) in pairs {
            *sum = [sum[0] * mine + more[0] * theirs, sum[1] * mine * mine + more[1] * theirs * theirs];
        }
        self.log_unit = log_unit;
    }
}
