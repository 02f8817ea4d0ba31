//! Estimates for nodes whose values are numbers: their means, their variances, and the probability of a range.

use std::array::from_fn;

use itertools::Itertools;

use super::batch::Batch;
use super::estimate::{Estimate, MomentsEstimate, SamplingTarget, StateEstimate};
use super::normals::{Normals, Reach};
use crate::infer::InferError;
use crate::model::NodeId;
use crate::text::number::Between;

/// The nodes asked about that are Gaussian, or have `bounds` or `values`.
#[derive(Default)]
pub(super) struct Measures {
    nodes: Vec<Measure>,
    between: Option<Between>,
}

struct Measure {
    node: NodeId,
    /// The middle of each state, and the variance within it. A Gaussian node has none.
    levels: Vec<(f64, f64)>,
    /// How far apart the mean, and the variance, can lie from one case to another.
    reach: [f64; 2],
    is_settled: bool,
}

/// Sums over samples of a node. Each is a pair: by the weights, and by their squares.
#[derive(Clone, Copy, Default)]
pub(super) struct Powers {
    /// The value of some heavy sample, so that a mean far from zero costs no digits.
    origin: f64,
    /// Of the distance from the origin, to the powers 0 to 4.
    sums: [[f64; 2]; 5],
    /// Of the samples in the range.
    inside: [f64; 2],
}

impl Powers {
    /// The sums about another origin, by the binomial theorem.
    fn about(mut self, origin: f64) -> Self {
        for power in (1..5).flat_map(|pass| (pass..5).rev()) {
            self.sums[power] =
                from_fn(|by| self.sums[power][by] + (self.origin - origin) * self.sums[power - 1][by]);
        }
        Self { origin, ..self }
    }

    /// Adds `other`, after multiplying the weights of each by its scale.
    pub fn add(&mut self, other: &Self, [mine, theirs]: [f64; 2]) {
        let origin =
            if self.sums[0][0] * mine > other.sums[0][0] * theirs { self.origin } else { other.origin };
        let [a, b] = [self.about(origin), other.about(origin)];
        let sum = |a: [f64; 2], b: [f64; 2]| {
            [a[0] * mine + b[0] * theirs, a[1] * mine * mine + b[1] * theirs * theirs]
        };
        *self =
            Self { origin, sums: from_fn(|at| sum(a.sums[at], b.sums[at])), inside: sum(a.inside, b.inside) };
    }

    /// The mean, the variance and the share inside, and the variance of each estimate. That is the greater of what
    /// the delta method gives, and of the spread between `chains`.
    fn statistics(&self, chains: &[Self]) -> ([f64; 3], [f64; 3]) {
        let [total, squares] = self.sums[0];
        let mean = self.origin + self.sums[1][0] / total;
        let Self { sums, inside, .. } = self.about(mean);
        let (variance, p) = (sums[2][0] / total, (inside[0] / total).min(1.0));
        let misses = |chain: &Self| {
            let Self { sums, inside, .. } = chain.about(mean);
            [sums[1][0], sums[2][0] - variance * sums[0][0], inside[0] - p * sums[0][0]]
        };
        let count = chains.len().max(2) as f64;
        let spread = |at: usize| chains.iter().map(|chain| misses(chain)[at].powi(2)).sum::<f64>();
        let independent = [
            sums[2][1],
            sums[4][1] - 2.0 * variance * sums[2][1] + variance * variance * squares,
            (1.0 - p).powi(2) * inside[1] + p * p * (squares - inside[1]),
        ];
        let errors =
            from_fn(|at| independent[at].abs().max(spread(at) * count / (count - 1.0)) / (total * total));
        ([mean, variance.abs(), p], errors)
    }
}

impl Measures {
    pub fn new(target: SamplingTarget, normals: Option<&Normals>) -> Self {
        let SamplingTarget { network, findings, nodes, between } = target;
        let measure = |&node: &NodeId| {
            let (variable, is_settled) = (network.node(node), findings.is_settled(node));
            if variable.states.is_empty() {
                let Reach { mean, variance } = normals?.reach[node];
                let reach = [mean, variance].map(|[low, high]| high - low);
                return Some(Measure { node, levels: Vec::new(), reach, is_settled });
            }
            let level = |state| {
                let (low, high) = variable.scale.levels.range(state)?;
                Some((low.midpoint(high).max(low), (high - low).powi(2) / 12.0))
            };
            let levels: Vec<_> = (0..variable.states.len()).map(level).collect::<Option<_>>()?;
            let allowed =
                (0..levels.len()).filter(|&state| findings.get(node).is_none_or(|on| on.weight(state) > 0.0));
            let (low, high) = allowed.map(|state| levels[state].0).minmax().into_option()?;
            Some(Measure { node, levels, reach: [high - low, 0.0], is_settled })
        };
        Self { nodes: nodes.iter().filter_map(measure).collect(), between }
    }

    pub fn empty(&self) -> Vec<Powers> {
        vec![Powers::default(); self.nodes.len()]
    }

    /// The sums for each node, over some samples of `batch` with their weights.
    pub fn tally(&self, batch: &Batch, weights: impl Iterator<Item = (usize, f64)> + Clone) -> Vec<Powers> {
        let of_node = |Measure { node, levels, .. }: &Measure| {
            let value = |sample: usize| match levels[..] {
                [] => batch.numbers(*node)[sample],
                _ => levels[batch.states(*node)[sample] as usize].0,
            };
            let heaviest = weights.clone().max_by(|a, b| a.1.total_cmp(&b.1));
            let mut powers =
                Powers { origin: heaviest.map_or(0.0, |(sample, _)| value(sample)), ..Powers::default() };
            for (sample, weight) in weights.clone() {
                let (x, mut terms) = (value(sample), [weight, weight * weight]);
                if self.between.is_some_and(|range| range.contains(x)) {
                    powers.inside = from_fn(|by| powers.inside[by] + terms[by]);
                }
                for sum in &mut powers.sums {
                    *sum = from_fn(|by| sum[by] + terms[by]);
                    terms = terms.map(|term| term * (x - powers.origin));
                }
            }
            powers
        };
        self.nodes.iter().map(of_node).collect()
    }

    /// Adds to an estimate of the states. `chains` has the sums of each chain, if its samples depend on one another.
    /// `unmet` is the weight of the cases that no sample has met, over that of the rest.
    pub fn complete(
        &self,
        mut estimate: Estimate,
        totals: &[Powers],
        chains: &[&[Powers]],
        unmet: f64,
    ) -> Result<Estimate, InferError> {
        for (at, Measure { node, levels, reach, is_settled }) in self.nodes.iter().enumerate() {
            let chains = chains.iter().map(|chain| chain[at]).collect_vec();
            let ([mean, variance, p], variances) = totals[at].statistics(&chains);
            let far = reach[0] + variance.sqrt();
            let effects = [far, far * far + reach[1], p.max(1.0 - p)];
            let error = |at: usize| variances[at].sqrt().hypot(effects[at] * unmet / (1.0 + unmet));
            let [mean_error, variance_error, standard_error] =
                if *is_settled { [0.0; 3] } else { from_fn(error) };
            estimate.inside = self.between.map(|_| StateEstimate { p, standard_error });

            let states = estimate.of(*node).unwrap_or_default().iter().zip(levels);
            let states = states.filter(|(state, _)| state.p + state.standard_error > 0.0);
            let within: f64 = states.clone().map(|(state, level)| state.p * level.1).sum();
            let doubt: f64 =
                states.map(|(state, level)| state.standard_error * (level.1 - within).abs()).sum();
            let (variance, variance_error) = (variance + within, variance_error + doubt);
            if (mean + variance + mean_error + variance_error).is_finite() {
                estimate
                    .moments
                    .insert(*node, MomentsEstimate { mean, variance, mean_error, variance_error });
            } else if levels.is_empty() {
                return Err(InferError::OutOfRange);
            }
        }
        Ok(estimate)
    }
}
