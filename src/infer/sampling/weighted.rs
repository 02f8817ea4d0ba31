//! Estimates from independent samples with weights. Under rejection a weight is all or nothing.
//!
//! A rare case with a large weight leaves no trace until it is drawn, so the samples cannot say how much weight
//! they have missed. The network can: by the largest weight that a sample could have or, where that bound is
//! loose, by a [`Moment`] of the weights. These go into the errors only, never into the estimate.

use std::sync::Arc;

use itertools::Itertools;

use super::batch::Batch;
use super::estimate::{Slots, UNMET_SAMPLES};
use super::forward::Forward;
use super::moments::{Measures, Powers};
use super::normals::Normals;
use super::random::Random;
use super::{Estimate, SamplingError, SamplingTarget};
use crate::infer::domains::Domains;
use crate::infer::factor::Factor;
use crate::infer::{Engine, InferError};
use crate::model::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// A moment is worth computing if it could shrink the unmet weight by this factor.
const WORTHWHILE_GAIN: f64 = 1.5;

pub(super) struct Weighted {
    forward: Forward,
    slots: Slots,
    measures: Measures,
    seed: u64,
    pub drawn: u64,
    sums: Sums,
    log_weight_bound: f64,
    moment: Option<Moment>,
    network: Network,
    findings: Findings,
    memory_limit: u64,
}

impl Weighted {
    pub fn new(forward: Forward, target: SamplingTarget, seed: u64, memory_limit: u64) -> Self {
        let (slots, measures) = (Slots::new(target), Measures::new(target, forward.normals.as_deref()));
        Self {
            log_weight_bound: forward.log_weight_bound(),
            forward,
            sums: Sums::empty(&slots, &measures),
            measures,
            slots,
            seed,
            drawn: 0,
            moment: None,
            network: target.network.clone(),
            findings: target.findings.clone(),
            memory_limit,
        }
    }

    pub fn cost(&self) -> u64 {
        self.forward.cost() + self.slots.nodes.len() as u64
    }

    pub fn draw(&mut self, samples: u64, progress: &Progress) -> Result<(), SamplingError> {
        let range = self.drawn..self.drawn + samples;
        let draw = |batch: &mut Batch, rng: &mut Random| {
            self.forward.fill(batch, rng)?;
            Ok((batch.samples(), Sums::of(batch, &self.slots, &self.measures)))
        };
        self.forward.shape.run(self.seed, range, progress, draw, |(samples, sums)| {
            self.drawn += samples as u64;
            self.sums.add(&sums);
            Ok::<_, SamplingError>(())
        })?;
        if self.moment.is_none()
            && self.sums.all[0] > 0.0
            && self.heaviest() > WORTHWHILE_GAIN
            && self.unmet() > WORTHWHILE_GAIN * self.total_error()
        {
            let normals = self.forward.normals.as_deref();
            self.moment =
                Some(Moment::new(&self.network, &self.findings, normals, self.memory_limit, progress)?);
        }
        Ok(())
    }

    /// The bound on a weight. Like the two amounts below, it is in units of the largest weight drawn.
    fn heaviest(&self) -> f64 {
        (self.log_weight_bound - self.sums.log_unit).exp()
    }

    /// The standard error of the total weight, as far as the samples show it.
    fn total_error(&self) -> f64 {
        let [total, squares] = self.sums.all;
        (squares - total * total / self.drawn as f64).max(0.0).sqrt()
    }

    /// The weight that the total may lack, for cases that no sample has met.
    fn unmet(&self) -> f64 {
        let (drawn, Sums { log_unit, all: [total, _], .. }) = (self.drawn as f64, &self.sums);
        let by_bound = self.heaviest() * (UNMET_SAMPLES + drawn * self.forward.resolution());
        let by_moment = match self.moment {
            None => f64::INFINITY,
            // The shortfall from the expected total, and what luck with the other cases could hide of it.
            Some(Moment::LogMean(log)) => (drawn * (log - log_unit).exp() - total).hypot(self.total_error()),
            // The true standard error of the total is at most √(N E[w²]).
            Some(Moment::LogMeanSquareBound(log)) => drawn.sqrt() * (log / 2.0 - log_unit).exp(),
        };
        by_bound.min(by_moment).max(UNMET_SAMPLES)
    }

    pub fn estimate(&self) -> Result<Estimate, SamplingError> {
        let Sums { log_unit, all: [total, squares], by_slot, powers } = &self.sums;
        if *total == 0.0 {
            return Err(SamplingError::NoneAgreed { drawn: self.drawn });
        }
        let (effective, unmet) = (total * total / squares, self.unmet());
        let of_slot = |slot: usize| {
            let [weight, square] = by_slot[slot];
            let p = (weight / total).min(1.0);
            // The delta method for a ratio of sums: Σ w² (1[state] − p)² / (Σ w)².
            (p, ((1.0 - p).powi(2) * square + p * p * (squares - square).max(0.0)) / (total * total))
        };
        let estimate = Estimate {
            samples: self.drawn,
            effective,
            log_evidence: Some(log_unit + (total / self.drawn as f64).ln()),
            evidence_error: Some(self.total_error().hypot(unmet) / total),
            largest_block: 1,
            marginals: self.slots.marginals(self.drawn, unmet / total, of_slot)?,
            moments: Default::default(),
            inside: None,
        };
        Ok(self.measures.complete(estimate, powers, &[], unmet / total)?)
    }
}

/// Sums of weights and of their squares, in units of the largest weight so that none underflows.
struct Sums {
    log_unit: f64,
    all: [f64; 2],
    by_slot: Vec<[f64; 2]>,
    powers: Vec<Powers>,
}

impl Sums {
    fn empty(slots: &Slots, measures: &Measures) -> Self {
        Self {
            log_unit: f64::NEG_INFINITY,
            all: [0.0; 2],
            by_slot: vec![[0.0; 2]; slots.count()],
            powers: measures.empty(),
        }
    }

    fn of(batch: &Batch, slots: &Slots, measures: &Measures) -> Self {
        let log_unit = batch.log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut sums = Self { log_unit, ..Self::empty(slots, measures) };
        let alive = batch.log_weights.iter().enumerate().filter(|(_, log)| log.is_finite());
        let weights: Vec<_> = alive.map(|(sample, log)| (sample, (log - log_unit).exp())).collect();
        let add = |sum: &mut [f64; 2], weight: f64| *sum = [sum[0] + weight, sum[1] + weight * weight];
        weights.iter().for_each(|&(_, weight)| add(&mut sums.all, weight));
        for &(node, first) in &slots.nodes {
            let (states, by_state) = (batch.states(node), &mut sums.by_slot[first..]);
            weights.iter().for_each(|&(sample, weight)| add(&mut by_state[states[sample] as usize], weight));
        }
        sums.powers = measures.tally(batch, weights.iter().copied());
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
        self.powers.iter_mut().zip(&other.powers).for_each(|(sum, more)| sum.add(more, [mine, theirs]));
        self.log_unit = log_unit;
    }
}

/// The memory that the exact mean may take, so that it stays a small part of the work.
const EXACT_BYTES: u64 = 64 << 20;
/// The table entries for the bound, shared among the nodes.
const BOUND_ENTRIES: usize = 1 << 22;
/// Entries are raised to this, since one that underflowed would no longer be an upper bound.
const LEAST_ENTRY: f64 = 1e-300;

/// A moment of the weights of likelihood weighting, computed from the network without sampling.
#[derive(Clone, Copy)]
enum Moment {
    /// ln E\[w\], which is ln P(findings).
    LogMean(f64),
    /// An upper bound on ln E\[w²\], for a network that is too dense for the exact mean.
    LogMeanSquareBound(f64),
}

impl Moment {
    fn new(
        network: &Network,
        findings: &Findings,
        normals: Option<&Normals>,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        if normals.is_none_or(Normals::is_tabulated) {
            let mut engine = Engine::new(Arc::new(network.clone()), memory_limit.min(EXACT_BYTES));
            match engine.log_probability(findings, progress) {
                Ok(log) => return Ok(Self::LogMean(log)),
                Err(InferError::Cancelled(cancelled)) => return Err(cancelled),
                Err(_) => {}
            }
        }
        let discrete = log_mean_square_bound(&network.to_discrete(), findings, BOUND_ENTRIES, progress)?;
        Ok(Self::LogMeanSquareBound(discrete + 2.0 * normals.map_or(0.0, Normals::log_weight_bound)))
    }
}

/// Sums the nodes out of w², children first. Where a factor would outgrow its share of `entries`, a node is
/// maximised out of it instead, as in mini-bucket elimination, which can only raise the result.
pub(super) fn log_mean_square_bound(
    network: &Network,
    findings: &Findings,
    entries: usize,
    progress: &Progress,
) -> Result<f64, Cancelled> {
    let mut domains = Domains::full(network);
    if domains.observe(network, findings).is_err() {
        return Ok(f64::NEG_INFINITY);
    }
    let relevant = findings.relevant(network, &[]);
    let order = network.parents_first().iter().copied().filter(|&node| relevant[node]).collect_vec();
    let room = (entries / order.len().max(1)).min(1 << 16) as f64;
    let mut ranks = vec![0; relevant.len()];
    for (rank, &node) in order.iter().enumerate() {
        ranks[node] = rank;
    }
    let (mut buckets, mut log_bound) = (relevant.iter().map(|_| Vec::<Factor>::new()).collect_vec(), 0.0);
    for &node in order.iter().rev() {
        progress.check()?;
        let (own, log_scale) = squared_weight_factor(network, findings, &domains, node);
        let mut bucket = std::mem::take(&mut buckets[node]);
        let axes = loop {
            let all = bucket.iter().chain([&own]).flat_map(|factor| factor.axes.iter().copied());
            let axes = all.unique().sorted_by_key(|&(other, _)| ranks[other]).collect_vec();
            if axes.iter().map(|&(_, size)| size as f64).product::<f64>() <= room {
                break axes;
            }
            let loss = |other| bucket.iter().map(|factor| loss_by_maximising(factor, other)).sum::<f64>();
            let spare =
                axes.iter().filter(|axis| !own.axes.contains(axis)).map(|&(other, _)| (loss(other), other));
            let Some((_, other)) = spare.min_by(|a, b| a.0.total_cmp(&b.0)) else { break axes };
            for factor in &mut bucket {
                if let Some(smaller) = factor.max_out(other) {
                    *factor = smaller;
                }
            }
        };
        bucket.push(own);
        let mut sum = Factor::sum_product(&bucket, axes);
        let largest = sum.values.iter().copied().fold(LEAST_ENTRY, f64::max);
        sum.values.iter_mut().for_each(|value| *value = value.max(LEAST_ENTRY) / largest);
        log_bound += log_scale + largest.ln();
        if let Some(&(next, _)) = sum.axes.last() {
            buckets[next].push(sum);
        }
    }
    Ok(log_bound)
}

/// The probability of drawing each state times the square of the row's weight, over the states in `domains`, and
/// the logarithm of a constant that was divided out.
fn squared_weight_factor(
    network: &Network,
    findings: &Findings,
    domains: &Domains,
    node: NodeId,
) -> (Factor, f64) {
    let weight = |state: u32| findings.get(node).map_or(1.0, |finding| finding.weight(state as usize));
    // No entry of a wide gate exceeds 1.
    let is_cut = findings.is_forced(node) || network.node(node).is_wide();
    let (parents, states) = (if is_cut { &[][..] } else { &network.node(node).parents }, domains.of(node));
    let largest = states.iter().copied().map(weight).fold(0.0, f64::max);
    let mut values = Vec::new();
    for row in domains.rows(network, parents) {
        let p = |state: u32| {
            if is_cut { 1.0 } else { network.node(node).row(row)[state as usize] }
        };
        let entries = states.iter().map(|&state| p(state) * (weight(state) / largest));
        let total: f64 = entries.clone().sum();
        values.extend(entries.map(|entry| entry * total));
    }
    let axes = parents.iter().chain([&node]).map(|&other| (other, domains.sizes()[other])).collect();
    (Factor { axes, values }, 2.0 * largest.ln())
}

/// How much maximising `node` out of `factor` raises its mean entry, as a logarithm.
fn loss_by_maximising(factor: &Factor, node: NodeId) -> f64 {
    let mean = |factor: &Factor| factor.values.iter().sum::<f64>() / factor.values.len() as f64;
    factor.max_out(node).map_or(0.0, |smaller| (mean(&smaller) / mean(factor)).ln())
}
