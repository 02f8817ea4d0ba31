//! The sufficient statistics of jointly normal variables, and the least squares of the last on the others.
//!
//! The scatter matrix is kept as its triangular square root R, about the running mean, and each case is rotated in.
//! So no digits are lost far from zero, nor when the residuals are tiny beside the spread.

use std::f64::consts::TAU;

use itertools::Itertools;
use nalgebra::DMatrix;
use smallvec::SmallVec;

use crate::model::LinearGaussian;

/// A deviation below this share of the numbers' own size is rounding.
const ROUNDING: f64 = 1e-13;
/// A variable is a sum of those before it if they leave less than this share of its deviation.
const COLLINEAR: f64 = 1e-7;

type Row = SmallVec<[f64; 8]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scatter {
    cases: f64,
    /// The first case, and the mean's distance from it.
    origin: Vec<f64>,
    offset: Vec<f64>,
    /// R, row by row.
    root: Vec<f64>,
}

impl Scatter {
    /// The sum of the weights.
    pub fn cases(&self) -> f64 {
        self.cases
    }

    pub fn mean(&self, variable: usize) -> f64 {
        self.origin[variable] + self.offset[variable]
    }

    pub fn deviation(&self, variable: usize) -> f64 {
        (self.rows().map(|row| row[variable].powi(2)).sum::<f64>() / self.cases).sqrt()
    }

    fn rows(&self) -> std::slice::Chunks<'_, f64> {
        self.root.chunks(self.origin.len().max(1))
    }

    pub fn add(&mut self, values: &[f64], weight: f64) {
        if weight <= 0.0 {
            return;
        } else if self.cases == 0.0 {
            let size = values.len();
            (self.origin, self.offset, self.root) = (values.into(), vec![0.0; size], vec![0.0; size * size]);
        }
        let share = weight / (self.cases + weight);
        let (scale, mut row) = ((self.cases * share).sqrt(), Row::new());
        for ((value, origin), offset) in values.iter().zip(&self.origin).zip(&mut self.offset) {
            let distance = (value - origin) - *offset;
            *offset += share * distance;
            row.push(scale * distance);
        }
        self.cases += weight;
        rotate_in(&mut self.root, &mut row);
    }

    /// Adds many cases, each as its `size` values and then its weight. One QR factorisation is far quicker than a
    /// rotation for each.
    pub fn add_block(&mut self, block: &[f64], size: usize) {
        let (rows, origin) = (|| block.chunks_exact(size + 1), block[..size].to_vec());
        let cases: f64 = rows().map(|row| row[size]).sum();
        let mean = |at: usize| rows().map(|row| row[size] * (row[at] - origin[at])).sum::<f64>() / cases;
        let (offset, scales) =
            ((0..size).map(mean).collect_vec(), rows().map(|row| row[size].sqrt()).collect_vec());
        let centred = |case: usize, at: usize| {
            scales[case] * ((block[case * (size + 1) + at] - origin[at]) - offset[at])
        };
        let root = DMatrix::from_fn(scales.len(), size, centred).qr().unpack_r().transpose().data.into();
        self.merge(&Self { cases, origin, offset, root }, 1.0);
    }

    /// Adds what is expected of a case that is known only by its moments.
    pub fn add_normal(&mut self, means: &[f64], covariance: impl Fn(usize, usize) -> f64, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        self.add(means, weight);
        // The rows of a Cholesky factor, passing over the variables that those before them fix.
        let mut factor: SmallVec<[Row; 4]> = SmallVec::new();
        for pivot in 0..means.len() {
            let left =
                |at| covariance(pivot, at) - factor.iter().map(|row| row[pivot] * row[at]).sum::<f64>();
            let square = left(pivot);
            if square > COLLINEAR * COLLINEAR * covariance(pivot, pivot) {
                let entry = |at| if at < pivot { 0.0 } else { left(at) / square.sqrt() };
                let row = (0..means.len()).map(entry).collect();
                factor.push(row);
            }
        }
        for mut row in factor {
            row.iter_mut().for_each(|entry| *entry *= weight.sqrt());
            rotate_in(&mut self.root, &mut row);
        }
    }

    /// Takes in the cases of `other`, each `times` times.
    pub fn merge(&mut self, other: &Self, times: f64) {
        if other.cases * times > 0.0 {
            self.add(&(0..other.origin.len()).map(|at| other.mean(at)).collect::<Row>(), other.cases * times);
            for row in other.rows() {
                rotate_in(&mut self.root, &mut row.iter().map(|entry| entry * times.sqrt()).collect::<Row>());
            }
        }
    }

    /// Two cases for each variable which, weighted alike, have this mean and this covariance.
    pub fn sigma_points(&self) -> Vec<Vec<f64>> {
        let reach = (self.origin.len() as f64 / self.cases).sqrt();
        let point = |(row, reach): (&[f64], f64)| {
            row.iter().enumerate().map(|(at, entry)| self.mean(at) + reach * entry).collect()
        };
        self.rows().cartesian_product([reach, -reach]).map(point).collect()
    }

    /// The maximum-likelihood normal of the last variable given the others, and those among them whose slopes the
    /// cases leave open. Such a slope is taken from `defaults`. There must be some case.
    pub fn least_squares(&self, defaults: &[f64]) -> (LinearGaussian, Vec<usize>) {
        let (last, size) = (defaults.len(), defaults.len() + 1);
        let (mut root, mut slopes, mut open) = (self.root.clone(), defaults.to_vec(), Vec::new());
        for at in 0..last {
            let least = COLLINEAR * self.deviation(at) + ROUNDING * self.mean(at).abs();
            if root[at * size + at] <= least * self.cases.sqrt() {
                let mut row: Row = root[at * size..][..size].iter_mut().map(std::mem::take).collect();
                row[at] = 0.0;
                rotate_in(&mut root, &mut row);
                open.push(at);
            }
        }
        for at in (0..last).rev().filter(|at| !open.contains(at)) {
            let row = &root[at * size..][..size];
            let later: f64 = (at + 1..last).map(|other| row[other] * slopes[other]).sum();
            slopes[at] = (row[last] - later) / row[at] + 0.0;
        }
        let mut normal = LinearGaussian { intercept: 0.0, slopes, variance: 0.0 };
        normal.intercept = residual(&normal.slopes, |at| self.mean(at));
        normal.variance = self.mean_square(&normal);
        (normal, open)
    }

    /// Of the residuals under `normal`.
    fn mean_square(&self, normal: &LinearGaussian) -> f64 {
        let slopes = &normal.slopes;
        let spread: f64 = self.rows().map(|row| residual(slopes, |at| row[at]).powi(2)).sum();
        let square = spread / self.cases + (residual(slopes, |at| self.mean(at)) - normal.intercept).powi(2);
        let term = |(at, slope): (usize, &f64)| slope.abs() * (self.mean(at).abs() + self.deviation(at));
        let size: f64 = slopes.iter().chain([&1.0]).enumerate().map(term).sum();
        if square.sqrt() < ROUNDING * size { 0.0 } else { square }
    }

    /// The log density of the last variable given the others. Under a variance of 0, a case is certain or impossible.
    pub fn log_likelihood(&self, normal: &LinearGaussian) -> f64 {
        if self.cases == 0.0 {
            0.0
        } else if normal.variance > 0.0 {
            -0.5 * self.cases * ((TAU * normal.variance).ln() + self.mean_square(normal) / normal.variance)
        } else if self.mean_square(normal) == 0.0 {
            0.0
        } else {
            f64::NEG_INFINITY
        }
    }
}

/// The last value, less the slopes times the others.
pub fn residual(slopes: &[f64], value: impl Fn(usize) -> f64) -> f64 {
    slopes.iter().enumerate().fold(value(slopes.len()), |rest, (at, slope)| rest - slope * value(at))
}

/// Adds row' × row to R' × R, by Givens rotations.
fn rotate_in(root: &mut [f64], row: &mut [f64]) {
    for (at, upper) in root.chunks_mut(row.len()).enumerate() {
        let length = (upper[at] * upper[at] + row[at] * row[at]).sqrt();
        // A square that has underflowed is too coarse to rotate by.
        if row[at] != 0.0 && length > 1e-150 {
            let (cos, sin) = (upper[at] / length, row[at] / length);
            for (kept, rest) in upper[at..].iter_mut().zip(&mut row[at..]) {
                (*kept, *rest) = (cos * *kept + sin * *rest, cos * *rest - sin * *kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::{DMatrix, DVector};
    use rand::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn least_squares_agrees_with_a_dense_solve_however_the_cases_come() {
        let mut rng = seeded(1);
        for (slopes, far) in (0..5).cartesian_product([0.0, 1e6]) {
            let cases = DMatrix::from_fn(30, slopes + 1, |_, _| rng.random_range(-64..64) as f64 / 8.0);
            let weights = DVector::from_fn(30, |_, _| rng.random_range(0.1..5.0));
            let (mut halves, mut points) = (<[Scatter; 2]>::default(), Scatter::default());
            for (at, case) in cases.row_iter().enumerate() {
                halves[at % 2].add(&case.iter().map(|x| x + far).collect_vec(), weights[at]);
            }
            let [mut all, other] = halves;
            all.merge(&other, 1.0);
            all.sigma_points().iter().for_each(|point| points.add(point, 1.0));

            let scales = DMatrix::from_diagonal(&weights.map(f64::sqrt));
            let design = &scales * cases.columns(0, slopes).insert_column(0, 1.0);
            let target = &scales * cases.column(slopes);
            let solved = design.clone().svd(true, true).solve(&target, 0.0).unwrap();
            let variance = (design * &solved - target).norm_squared() / weights.sum();
            let (mut block, moved) = (Scatter::default(), cases.add_scalar(far).transpose());
            let mut weighted = moved.insert_row(slopes + 1, 0.0);
            weighted.set_row(slopes + 1, &weights.transpose());
            block.add_block(weighted.as_slice(), slopes + 1);
            for scatter in [all, points, block] {
                let (normal, open) = scatter.least_squares(&vec![0.0; slopes]);
                assert!(open.is_empty());
                assert_relative_eq!(&normal.slopes[..], &solved.as_slice()[1..], epsilon = 1e-9);
                assert_relative_eq!(normal.variance, variance, max_relative = 1e-9);
                let at_far = normal.intercept + far * normal.slopes.iter().sum::<f64>();
                assert_relative_eq!(at_far - far, solved[0], epsilon = 1e-8);
            }
        }
    }

    #[test]
    fn a_parent_that_is_constant_or_a_sum_of_others_keeps_its_slope() {
        let mut scatter = Scatter::default();
        for at in 0..50 {
            let (x, z) = (1e6 + f64::from(at) / 10.0, f64::from(at % 7));
            scatter.add(&[x, 3.3, 0.3 * x + 1.0, z, 2.0 * x - z], 1.0);
        }
        let (normal, open) = scatter.least_squares(&[9.0, 4.0, 5.0, 9.0]);
        assert_eq!((open, normal.variance), (vec![1, 2], 0.0));
        assert_relative_eq!(&normal.slopes[..], &[0.5, 4.0, 5.0, -1.0][..], epsilon = 1e-8);
    }

    #[test]
    fn a_tiny_noise_on_a_wide_range_is_not_lost() {
        let mut scatter = Scatter::default();
        for at in 0..1000 {
            let x = f64::from(at / 2) * 4096.0;
            scatter.add(&[x, x + [-1e-3, 1e-3][at as usize % 2]], 1.0);
        }
        assert_relative_eq!(scatter.least_squares(&[0.0]).0.variance, 1e-6, max_relative = 1e-5);
    }
}
