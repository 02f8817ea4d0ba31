//! Summaries of a stream in constant memory: its mean and scatter, and a uniform sample.

use rand::{RngExt, SeedableRng};

use super::Generator;

/// Welford's updates, on distances from the first value, so that data far from zero lose no digits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    count: u64,
    origin: f64,
    offset: f64,
    scatter: f64,
}

impl Moments {
    pub fn of(count: u64, mean: f64, scatter: f64) -> Self {
        Self { count, origin: mean, offset: 0.0, scatter }
    }

    /// Takes in `x` as if it were seen `times` times, which is at least once.
    pub fn add(&mut self, x: f64, times: u64) {
        if self.count == 0 {
            self.origin = x;
        }
        self.count += times;
        let before = self.distance(x);
        self.offset += before * (times as f64 / self.count as f64);
        self.scatter += before * self.distance(x) * times as f64;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// 0 before any value.
    pub fn mean(&self) -> f64 {
        self.origin + self.offset
    }

    /// `x` less the mean, without rounding the mean first.
    pub fn distance(&self, x: f64) -> f64 {
        (x - self.origin) - self.offset
    }

    /// The sum of squared distances from the mean.
    pub fn scatter(&self) -> f64 {
        self.scatter
    }

    /// The sum of squared distances from `centre`.
    pub fn scatter_about(&self, centre: f64) -> f64 {
        self.scatter + self.count as f64 * self.distance(centre).powi(2)
    }
}

/// Reservoir sampling: a uniform sample of a stream, to plot when there is too much to keep.
#[derive(Clone, Debug)]
pub struct Reservoir<T> {
    kept: Vec<T>,
    room: usize,
    seen: usize,
    generator: Generator,
}

impl<T> Reservoir<T> {
    /// The same stream always gives the same sample.
    pub fn new(room: usize) -> Self {
        Self { kept: Vec::new(), room, seen: 0, generator: Generator::seed_from_u64(0) }
    }

    /// Makes the item only if it is to be kept.
    pub fn offer(&mut self, item: impl FnOnce() -> T) {
        self.seen += 1;
        if self.kept.len() < self.room {
            self.kept.push(item());
        } else if let Some(place) = self.kept.get_mut(self.generator.random_range(0..self.seen)) {
            *place = item();
        }
    }

    pub fn kept(&self) -> &[T] {
        &self.kept
    }
}

#[cfg(test)]
mod tests {

    #[test]
    fn data_far_from_zero_keep_their_digits() {
        let mut moments = super::Moments::default();
        (0..100_000).for_each(|at| moments.add(1e12 + [-0.125, 0.125][at % 2], 1));
        approx::assert_relative_eq!(moments.scatter(), 100_000.0 / 64.0, max_relative = 1e-11);
        assert_eq!(moments.mean(), 1e12);
    }
}
