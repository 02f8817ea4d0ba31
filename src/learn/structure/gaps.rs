//! Filling a sample's gaps with values drawn from a graph, by Gibbs sampling. The draws are the same on every run.

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;
use rand_distr::StandardNormal;

use super::constraints::Graph;
use super::moments::Moments;
use super::sample::Sample;
use crate::infer::log_normal;
use crate::model::{LinearGaussian, graph};
use crate::progress::{Cancelled, Progress};

/// How many times the parameters are fitted and the gaps drawn, for one graph.
const SWEEPS: usize = 5;
/// Added to each count, so that a value that was drawn badly can move on.
const PSEUDOCOUNT: f64 = 0.01;

pub struct Gaps {
    /// For each node, the rows that lack it.
    rows: Vec<Vec<usize>>,
    rng: ChaCha12Rng,
}

/// A node's distribution given its parents.
enum Local {
    /// The logarithm of each entry.
    Table(Vec<f64>),
    Lines(Vec<LinearGaussian>),
}

impl Gaps {
    /// Fills each gap with a value from elsewhere in its column. `None` if there are no gaps.
    pub fn first_fill(sample: &mut Sample) -> Option<Self> {
        let rows = sample.columns.iter().map(|cells| cells.gaps().collect_vec()).collect_vec();
        let mut rng = ChaCha12Rng::seed_from_u64(0);
        for (cells, rows) in sample.columns.iter_mut().zip(&rows).filter(|(_, rows)| !rows.is_empty()) {
            let seen = (0..sample.rows).filter_map(|row| cells.get(row)).collect_vec();
            for &row in rows {
                cells.set(row, seen.choose(&mut rng).copied().unwrap_or(0.0));
            }
        }
        rows.iter().any(|rows| !rows.is_empty()).then_some(Self { rows, rng })
    }

    pub fn refill(
        &mut self,
        sample: &mut Sample,
        graph: &Graph,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let children = graph::children(graph.len(), |node| graph[node].iter().copied());
        for _ in 0..SWEEPS {
            let mut moments = Moments::new(sample);
            let locals = (0..graph.len())
                .map(|node| Local::fit(sample, &mut moments, node, &graph[node]))
                .collect_vec();
            let (marginals, mut weights) = (moments.marginals, Vec::new());
            for (node, rows) in self.rows.iter().enumerate() {
                progress.check()?;
                for &row in rows {
                    let log_density = |x: f64| -> f64 {
                        let value = |of: usize| {
                            if of == node { x } else { sample.columns[of].get(row).unwrap_or(0.0) }
                        };
                        let blanket = children[node].iter().copied().chain([node]);
                        blanket
                            .map(|owner| locals[owner].log_density(sample, owner, &graph[owner], value))
                            .sum()
                    };
                    let drawn = if sample.is_gaussian(node) {
                        // The log density is a parabola, which three points give.
                        let (middle, step) = (marginals[node].0, marginals[node].1.sqrt());
                        let [below, at, above] =
                            [-step, 0.0, step].map(|offset| log_density(middle + offset));
                        let precision = (2.0 * at - below - above).max(1e-3);
                        let noise: f64 = self.rng.sample(StandardNormal);
                        middle + step * ((above - below) / 2.0 / precision + noise / precision.sqrt())
                    } else {
                        weights.clear();
                        weights.extend((0..sample.states(node)).map(|state| log_density(state as f64)));
                        draw(&mut weights, &mut self.rng) as f64
                    };
                    sample.columns[node].set(row, drawn);
                }
            }
        }
        Ok(())
    }
}

/// A position, with chances whose logarithms are `weights` plus any constant.
fn draw(weights: &mut [f64], rng: &mut ChaCha12Rng) -> usize {
    let (highest, mut total) = (weights.iter().copied().fold(f64::NEG_INFINITY, f64::max), 0.0);
    for weight in weights.iter_mut() {
        total += (*weight - highest).exp();
        *weight = total;
    }
    let mark = rng.random::<f64>() * total;
    weights.iter().position(|&sum| sum > mark).unwrap_or(0)
}

impl Local {
    fn fit(sample: &Sample, moments: &mut Moments, node: usize, parents: &[usize]) -> Self {
        if sample.is_gaussian(node) {
            let (intercept, variance) = moments.marginals[node];
            let marginal = || LinearGaussian { intercept, slopes: Vec::new(), variance };
            return Self::Lines(
                moments.lines(node, parents).into_iter().map(|line| line.unwrap_or_else(marginal)).collect(),
            );
        }
        let mut table = sample.table(&[parents, &[node]].concat());
        for row in table.chunks_mut(sample.states(node)) {
            let total: f64 = row.iter().map(|count| count + PSEUDOCOUNT).sum();
            row.iter_mut().for_each(|count| *count = ((*count + PSEUDOCOUNT) / total).ln());
        }
        Self::Table(table)
    }

    fn log_density(
        &self,
        sample: &Sample,
        node: usize,
        parents: &[usize],
        value: impl Fn(usize) -> f64,
    ) -> f64 {
        let discrete = parents.iter().filter(|&&parent| !sample.is_gaussian(parent));
        let row = discrete.fold(0, |row, &parent| row * sample.states(parent) + value(parent) as usize);
        match self {
            Self::Table(logs) => logs[row * sample.states(node) + value(node) as usize],
            Self::Lines(lines) => {
                let LinearGaussian { intercept, slopes, variance } = &lines[row];
                let gaussian = parents.iter().filter(|&&parent| sample.is_gaussian(parent));
                let mean = intercept
                    + gaussian.zip(slopes).map(|(&parent, slope)| slope * value(parent)).sum::<f64>();
                log_normal(value(node) - mean, *variance)
            }
        }
    }
}
