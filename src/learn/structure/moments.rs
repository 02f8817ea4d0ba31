//! The log-likelihood of a Gaussian node given its parents, from sums of products that families share.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sample::Sample;
use crate::infer::{Scatter, log_normal};
use crate::model::LinearGaussian;

/// A variance below this share of its column's is rounding error. It is taken as this share, so that a column which
/// is a sum of others has a finite score.
const NEGLIGIBLE: f64 = 1e-12;
/// The sums are forgotten when they pass this many numbers.
const MOST_KEPT: usize = 1 << 24;

/// A column, or `None` for the constant 1.
type Term = Option<usize>;

pub struct Moments<'a> {
    sample: &'a Sample,
    /// The mean and the variance of each column of numbers.
    pub marginals: Vec<(f64, f64)>,
    /// For some discrete parents and two terms, Σ weight × term × term in each combination of those parents. The
    /// terms are centred on their columns' means.
    sums: FxHashMap<Vec<usize>, FxHashMap<[Term; 2], Vec<f64>>>,
    kept: usize,
}

/// One row of a Gaussian node, with a slope for each Gaussian parent.
pub struct Line {
    pub cases: f64,
    pub intercept: f64,
    pub slopes: Vec<f64>,
    pub variance: f64,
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
        let of_row = |line: Option<Line>| {
            line.map_or(f64::NEG_INFINITY, |line| line.cases * (log_normal(0.0, line.variance) - 0.5))
        };
        self.lines(child, parents).into_iter().map(of_row).sum()
    }

    /// The best line for each combination of the discrete parents, if it has enough cases.
    pub fn lines(&mut self, child: usize, parents: &[usize]) -> Vec<Option<Line>> {
        let Self { sample, marginals, sums, kept } = self;
        let (gaussian, discrete): (Vec<_>, Vec<_>) =
            parents.iter().partition(|&&node| sample.is_gaussian(node));
        if *kept > MOST_KEPT {
            (*sums, *kept) = Default::default();
        }
        let terms = [None].into_iter().chain(gaussian.iter().copied().chain([child]).map(Some)).collect_vec();
        let (combinations, size) = (sample.combinations(&discrete), terms.len());
        let sums = sums.entry(discrete.clone()).or_default();
        let (mut matrices, mut groups) = (vec![0.0; combinations * size * size], None);
        for (i, j) in (0..size).cartesian_product(0..size) {
            let pair = [terms[i].min(terms[j]), terms[i].max(terms[j])];
            let sums = sums.entry(pair).or_insert_with(|| {
                *kept += combinations + 8;
                let groups = groups.get_or_insert_with(|| sample.combination_of_rows(&discrete));
                let [a, b] = pair.map(|term| Some((sample.columns[term?].numbers()?, marginals[term?].0)));
                let value =
                    |term: Option<(&[f64], f64)>, row: usize| term.map_or(1.0, |(x, mean)| x[row] - mean);
                let mut sums = vec![0.0; combinations];
                for (row, &group) in groups.iter().enumerate() {
                    sums[group as usize] += sample.weight(row) * value(a, row) * value(b, row);
                }
                sums
            });
            for (matrix, &sum) in matrices.chunks_mut(size * size).zip(&*sums) {
                matrix[i * size + j] = sum;
            }
        }
        let line = |matrix: &[f64]| {
            let cases = Some(matrix[0]).filter(|&cases| cases >= size as f64)?;
            let marginal = |at: usize| marginals[*gaussian.get(at).unwrap_or(&child)];
            let offset = |at: usize| matrix[1 + at] / cases;
            let covariance =
                |i: usize, j: usize| matrix[(1 + i) * size + 1 + j] / cases - offset(i) * offset(j);
            let varies = |at: usize| covariance(at, at) > NEGLIGIBLE * marginal(at).1;
            let mut scatter = Scatter::default();
            let means = (0..size - 1).map(|at| marginal(at).0 + offset(at)).collect_vec();
            scatter.add_normal(
                &means,
                |i, j| if varies(i) && varies(j) { covariance(i, j) } else { 0.0 },
                1.0,
            );
            let (LinearGaussian { intercept, slopes, variance }, _) =
                scatter.least_squares(&vec![0.0; size - 2]);
            Some(Line { cases, intercept, slopes, variance: variance.max(NEGLIGIBLE * marginals[child].1) })
        };
        matrices.chunks(size * size).map(line).collect()
    }
}
