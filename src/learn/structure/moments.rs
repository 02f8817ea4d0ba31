//! The log-likelihood of a Gaussian node given its parents, from sums of products that families share.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::sample::Sample;
use crate::infer::{log_normal, residual};
use crate::model::LinearGaussian;

/// A variance below this share of its column's is rounding error. It is taken as this share, so that a column which
/// is a sum of others has a finite score.
const NEGLIGIBLE: f64 = 1e-12;
/// The sums are forgotten when they pass this many numbers.
const MOST_KEPT: usize = 1 << 24;

/// A column, or `None` for the constant 1.
type Term = Option<usize>;
type Nodes = SmallVec<[usize; 8]>;
type Sums = SmallVec<[f64; 1]>;

pub struct Moments<'a> {
    sample: &'a Sample,
    /// The mean and the variance of each column of numbers.
    pub marginals: Vec<(f64, f64)>,
    /// For some discrete parents and two terms, Σ weight × term × term in each combination of those parents. The
    /// terms are centred on their columns' means.
    sums: FxHashMap<Nodes, FxHashMap<[Term; 2], Sums>>,
    kept: usize,
}

impl<'a> Moments<'a> {
    pub fn new(sample: &'a Sample) -> Self {
        let marginal = |numbers: &[f64]| {
            let average = |of: &dyn Fn(f64) -> f64| {
                numbers.iter().enumerate().map(|(row, &x)| sample.weight(row) * of(x)).sum::<f64>()
                    / sample.cases
            };
            let mean = average(&|x| x);
            (mean, average(&|x| (x - mean).powi(2)).max(1e-280))
        };
        let marginals = sample.columns.iter().map(|cells| cells.numbers().map_or((0.0, 0.0), marginal));
        Self { sample, marginals: marginals.collect(), sums: FxHashMap::default(), kept: 0 }
    }

    /// -∞ if some combination of the discrete parents has so few cases that a line would pass through them all.
    pub fn log_likelihood(&mut self, child: usize, parents: &[usize]) -> f64 {
        if self.sample.combinations(parents) > self.sample.rows {
            return f64::NEG_INFINITY;
        }
        let (numeric, mut matrices) = self.matrices(child, parents);
        let size = numeric.len() + 1;
        let of_row = |matrix: &mut [f64]| match matrix[0] {
            cases if cases < size as f64 => f64::NEG_INFINITY,
            cases => cases * (log_normal(0.0, self.eliminate(&numeric, matrix)) - 0.5),
        };
        matrices.chunks_mut(size * size).map(of_row).sum()
    }

    /// The best line for each combination of the discrete parents, if it has enough cases.
    pub fn lines(&mut self, child: usize, parents: &[usize]) -> Vec<Option<LinearGaussian>> {
        let (numeric, mut matrices) = self.matrices(child, parents);
        let (size, mean) = (numeric.len() + 1, |at: usize| self.marginals[numeric[at]].0);
        let line = |matrix: &mut [f64]| {
            let variance = (matrix[0] >= size as f64).then(|| self.eliminate(&numeric, matrix))?;
            // Back substitution, for the constant and then each parent.
            let mut weights = vec![0.0; size - 1];
            for (at, row) in
                matrix.chunks(size).enumerate().take(size - 1).rev().filter(|(at, row)| row[*at] > 0.0)
            {
                weights[at] = residual(&weights[at + 1..], |later| row[at + 1 + later]) / row[at];
            }
            let slopes = weights.split_off(1);
            Some(LinearGaussian { intercept: weights[0] + residual(&slopes, mean), slopes, variance })
        };
        matrices.chunks_mut(size * size).map(line).collect()
    }

    /// Solves the normal equations in `matrix` as far as a triangle, and gives the variance of the residuals. A parent
    /// that is constant or a sum of others gets a pivot of 0.
    fn eliminate(&self, numeric: &[usize], matrix: &mut [f64]) -> f64 {
        let (size, cases) = (numeric.len() + 1, matrix[0]);
        let least = |at: usize| NEGLIGIBLE * self.marginals[numeric[at - 1]].1;
        for at in 0..size - 1 {
            let (pivot, below) = matrix[at * size..].split_at_mut(size);
            if at > 0 && pivot[at] <= least(at) * cases {
                pivot[at] = 0.0;
                continue;
            }
            for (later, row) in (at + 1..).zip(below.chunks_mut(size)) {
                let ratio = pivot[later] / pivot[at];
                row[later..].iter_mut().zip(&pivot[later..]).for_each(|(sum, above)| *sum -= ratio * above);
            }
        }
        (matrix[size * size - 1] / cases).max(least(size - 1))
    }

    /// The Gaussian parents and the child, and for each combination of the discrete parents the upper triangle of the
    /// sums of products of the constant and those.
    fn matrices(&mut self, child: usize, parents: &[usize]) -> (Nodes, Vec<f64>) {
        let Self { sample, marginals, sums, kept } = self;
        let (mut numeric, discrete): (Nodes, Nodes) =
            parents.iter().copied().partition(|&node| sample.is_gaussian(node));
        numeric.push(child);
        if *kept > MOST_KEPT {
            (*sums, *kept) = Default::default();
        }
        let (combinations, size) = (sample.combinations(&discrete), numeric.len() + 1);
        let sums = sums.entry(discrete.clone()).or_default();
        let (mut matrices, mut groups) = (vec![0.0; combinations * size * size], None);
        for (i, j) in (0..size).flat_map(|i| (i..size).map(move |j| (i, j))) {
            let [a, b] = [i, j].map(|at| Some(numeric[at.checked_sub(1)?]));
            let sums = sums.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                *kept += combinations + 8;
                let [a, b] = [a.min(b), a.max(b)]
                    .map(|term| Some((sample.columns[term?].numbers()?, marginals[term?].0)));
                let value =
                    |term: Option<(&[f64], f64)>, row: usize| term.map_or(1.0, |(x, mean)| x[row] - mean);
                let products = (0..sample.rows).map(|row| sample.weight(row) * value(a, row) * value(b, row));
                if combinations == 1 {
                    return smallvec![products.sum()];
                }
                let (mut sums, groups) = (
                    smallvec![0.0; combinations],
                    groups.get_or_insert_with(|| sample.combination_of_rows(&discrete)),
                );
                products.zip(groups).for_each(|(product, group)| sums[*group as usize] += product);
                sums
            });
            for (combination, &sum) in sums.iter().enumerate() {
                matrices[(combination * size + i) * size + j] = sum;
            }
        }
        (numeric, matrices)
    }
}
