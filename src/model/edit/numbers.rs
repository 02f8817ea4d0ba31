//! Arithmetic on rows, which leaves numbers as short as a person would write them.

pub use crate::model::arithmetic::{complement, tidy};

/// Gives one cell what the others leave of 1. Fails with their sum if they leave nothing.
pub fn complete_row(row: &mut [f64], column: usize) -> Result<(), f64> {
    let others = tidy(row.iter().enumerate().filter(|(at, _)| *at != column).map(|(_, p)| p).sum());
    row[column] = if (0.0..=1.0).contains(&others) { complement(others) } else { return Err(others) };
    Ok(())
}

/// The row scaled to sum to 1, unless it has nothing to scale.
pub fn normalised(row: &[f64]) -> Option<Vec<f64>> {
    let sum = tidy(row.iter().sum());
    let is_scalable = sum > 0.0 && sum.is_finite() && row.iter().all(|&p| p >= 0.0);
    is_scalable.then(|| row.iter().map(|&p| if sum == 1.0 { p } else { tidy(p / sum) }).collect())
}

/// The uniform distribution.
pub fn even(states: usize) -> Vec<f64> {
    vec![1.0 / states as f64; states]
}

/// The old states that a new one is made of, each with its weight.
pub(super) type Blend = Vec<(usize, f64)>;

/// A table whose rows change with one node's state, seen as blocks that each hold every state of it.
#[derive(Clone, Copy)]
pub(super) struct TableAxis {
    pub states: usize,
    /// How many rows in a run share one state.
    pub run: usize,
    pub columns: usize,
}

impl TableAxis {
    /// The table with each of the new states taking the rows of its old one, or else the `average` of the rows of
    /// several.
    pub fn rearranged<T: Clone>(
        self,
        cells: &[T],
        blends: &[Blend],
        average: impl Fn(Vec<(&[T], f64)>) -> Vec<T>,
    ) -> Vec<T> {
        let mut table = Vec::with_capacity(cells.len() / self.states * blends.len());
        let run = self.run * self.columns;
        for block in cells.chunks(self.states * run) {
            for blend in blends {
                if let [(state, _)] = blend[..] {
                    table.extend_from_slice(&block[state * run..][..run]);
                    continue;
                }
                for start in (0..run).step_by(self.columns) {
                    let rows = blend
                        .iter()
                        .map(|&(state, weight)| (&block[state * run + start..][..self.columns], weight));
                    table.extend(average(rows.collect()));
                }
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_stay_short_and_long_ones_keep_every_digit() {
        assert_eq!([0.9, 0.001, 0.999999, 1.0].map(complement), [0.1, 0.999, 1e-6, 0.0]);
        assert_eq!(complement(1.0 / 3.0), 1.0 - 1.0 / 3.0);
        assert_eq!(normalised(&[1.0, 1.0, 1.0]), Some(vec![1.0 / 3.0; 3]));
        assert_eq!(normalised(&[0.0, 0.0]), None);
        let mut row = [0.1, 0.2, 0.5];
        assert_eq!((complete_row(&mut row, 2), row), (Ok(()), [0.1, 0.2, 0.7]));
        assert_eq!(complete_row(&mut [0.7, 0.5, 0.0], 2), Err(1.2));
    }
}
