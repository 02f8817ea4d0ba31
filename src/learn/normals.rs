//! Gaussian rows: their M-step, what stands in where the cases cannot settle one, and where EM starts them.

use std::ops::Range;

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;
use rand_distr::StandardNormal;

use super::layout::Statistics;
use super::plan::{LearningPlan, Spread};
use crate::infer::{Scatter, residual};
use crate::model::{LinearGaussian, NodeId};

/// The least deviation under EM, as a share of the node's own and of its mean. Cases with gaps need a density.
const FLOOR: [f64; 2] = [1e-9, 1e-11];

/// Why a Gaussian row is not plainly the least squares of its cases.
#[derive(Clone, Debug, PartialEq)]
pub enum Remark {
    /// A line would pass through them all. The row is as written or, if it was not, flat and as wide as its column.
    TooFew,
    /// These of the Gaussian parents are constant or sums of the others. Their slopes are as written, or 0.
    Collinear(Vec<usize>),
    /// They leave no deviation.
    Exact,
}

impl LearningPlan<'_> {
    /// Each row of the free Gaussian nodes, as its node, its number and its entries.
    pub fn normal_rows(&self) -> impl Iterator<Item = (NodeId, usize, Range<usize>)> {
        let nodes = self.free_nodes().filter(|&node| self.structure.is_gaussian(node));
        nodes.flat_map(|node| {
            self.structure.rows(node).enumerate().map(move |(row, cells)| (node, row, cells))
        })
    }

    /// Those of a node's Gaussian parents, and then its own.
    fn spreads(&self, node: NodeId) -> Vec<Spread> {
        let family = self.structure.numeric_family(node).iter();
        family.map(|&member| self.spreads[self.structure.origin(member)]).collect()
    }

    fn spread(&self, node: NodeId) -> Spread {
        self.spreads[self.structure.origin(node)]
    }

    pub fn least_variance(&self, node: NodeId) -> f64 {
        let Spread { mean, deviation } = self.spread(node);
        if self.has_gaps { (FLOOR[0] * deviation + FLOOR[1] * mean.abs()).powi(2) } else { 0.0 }
    }

    /// The fewest cases that settle a row: one for each of its numbers.
    pub fn needed(&self, node: NodeId) -> f64 {
        self.structure.width(node) as f64 * self.lightest * (1.0 - 1e-9)
    }

    /// The row that knows nothing but where the node's numbers lie.
    pub fn flat_normal(&self, node: NodeId) -> LinearGaussian {
        let (Spread { mean, deviation }, slopes) = (self.spread(node), self.structure.width(node) - 2);
        LinearGaussian { intercept: mean, slopes: vec![0.0; slopes], variance: deviation * deviation }
    }

    /// `count` cases that follow `normal`, whose parents are independent and spread as their columns are.
    pub fn cases_under(&self, node: NodeId, normal: &LinearGaussian, count: f64) -> Scatter {
        let (spreads, last, mut scatter) = (self.spreads(node), normal.slopes.len(), Scatter::default());
        for (moved, side) in (0..=last).cartesian_product([-1.0, 1.0]) {
            let reach = |at| if at == moved { side * (spreads.len() as f64).sqrt() } else { 0.0 };
            let mut case =
                (0..last).map(|at| spreads[at].mean + reach(at) * spreads[at].deviation).collect_vec();
            let explained: f64 = normal.slopes.iter().zip(&case).map(|(slope, x)| slope * x).sum();
            case.push(normal.intercept + explained + reach(last) * normal.variance.sqrt());
            scatter.add(&case, count / (2 * spreads.len()) as f64);
        }
        scatter
    }

    /// The M-step of one row.
    pub fn fit_normal(&self, node: NodeId, row: usize, cases: &Scatter) -> (LinearGaussian, Option<Remark>) {
        let width = self.structure.width(node);
        let mut old =
            LinearGaussian::from_numbers(&self.given[self.structure.table(node)][row * width..][..width]);
        let mut all = cases.clone();
        all.merge(&self.prior.scatters[node][row], 1.0);
        if all.cases() < self.needed(node) {
            if !self.has_row[node][row] && all.cases() >= self.negligible {
                old.intercept = all.mean(width - 2);
            }
            return (old, Some(Remark::TooFew));
        }
        let (mut normal, open) = all.least_squares(&old.slopes);
        let is_exact = normal.variance <= self.least_variance(node);
        normal.variance = normal.variance.max(self.least_variance(node));
        (
            normal,
            if open.is_empty() { is_exact.then_some(Remark::Exact) } else { Some(Remark::Collinear(open)) },
        )
    }

    /// Whether a component of a mixture has narrowed onto a few cases, or onto cases that are alike. The likelihood has
    /// no bound there, so any other maximum is better.
    pub fn has_collapsed(&self, tables: &[f64], whole: &Statistics, expected: &Statistics) -> bool {
        self.normal_rows().any(|(node, row, cells)| {
            let (needed, cases) = (self.needed(node), expected.scatters[node][row].cases());
            let is_component = whole.scatters[node].len() > 1 && whole.scatters[node][row].cases() < needed;
            let widest = || self.structure.rows(node).map(|other| tables[other.end - 1]).fold(0.0, f64::max);
            let variance = tables[cells.end - 1];
            is_component
                && cases >= needed
                && (variance <= self.least_variance(node)
                    || (cases < 2.5 * needed && variance < 0.01 * widest()))
        })
    }

    /// Puts a `change` of the Gaussian rows in units of their deviations in `tables`, so that it can be weighed against
    /// a change of probabilities. An intercept is measured where the parents lie, which may be far from 0.
    pub fn standardise(&self, change: &mut [f64], tables: &[f64]) {
        for (node, _, cells) in self.normal_rows() {
            let variance = tables[cells.end - 1].max(self.least_variance(node));
            for (slope, parent) in (cells.start + 1..cells.end - 1).zip(self.spreads(node)) {
                change[cells.start] += change[slope] * parent.mean;
                change[slope] *= parent.deviation / variance.sqrt();
            }
            change[cells.start] /= variance.sqrt();
            change[cells.end - 1] /= variance;
        }
    }

    /// How far apart the means of two rows lie, in the node's own deviations.
    pub fn distance(&self, node: NodeId, rows: [&[f64]; 2]) -> f64 {
        let spreads = self.spreads(node);
        let [a, b] = rows.map(|row| residual(&row[1..row.len() - 1], |at| spreads[at].mean) - row[0]);
        (a - b) / self.spread(node).deviation
    }

    /// A row somewhere among the node's numbers. No slope is 0, since that of a hidden parent could never leave it.
    pub fn random_normal(&self, node: NodeId, rng: &mut ChaCha12Rng) -> LinearGaussian {
        let (spreads, own) = (self.spreads(node), self.spread(node));
        let (parents, is_switched) = (&spreads[..spreads.len() - 1], self.structure.rows(node).count() > 1);
        let slope = |parent: &Spread| {
            let share = rng.random_range(if is_switched { -0.9 } else { 0.3 }..0.9) / parents.len() as f64;
            share * own.deviation / parent.deviation
        };
        let slopes = parents.iter().map(slope).collect_vec();
        let shift = if is_switched { own.deviation * rng.sample::<f64, _>(StandardNormal) } else { 0.0 };
        let intercept = residual(&slopes, |at| spreads[at].mean) + shift;
        LinearGaussian { intercept, slopes, variance: own.deviation.powi(2) * rng.random_range(0.1..0.6) }
    }
}
