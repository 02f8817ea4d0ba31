//! The cells of one column in memory: a byte for a state, or a number.

use std::sync::Arc;

use itertools::{Either, Itertools};

use crate::io::table::GAP;

/// A cell for each row. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Cells {
    /// Each code is below `count`, or is [`GAP`].
    States { count: usize, codes: Arc<Vec<u8>> },
    /// A gap is NaN.
    Numbers(Arc<Vec<f64>>),
}

impl Cells {
    /// The number of states, and the codes.
    pub fn states(&self) -> Option<(usize, &[u8])> {
        if let Self::States { count, codes } = self { Some((*count, codes)) } else { None }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// The position of the row's state, or its number. `None` is a gap.
    pub fn get(&self, row: usize) -> Option<f64> {
        match self {
            Self::States { codes, .. } => (codes[row] != GAP).then(|| codes[row].into()),
            Self::Numbers(numbers) => Some(numbers[row]).filter(|number| !number.is_nan()),
        }
    }

    /// `value` is as [`Self::get`] gives it.
    pub fn set(&mut self, row: usize, value: f64) {
        match self {
            Self::States { codes, .. } => Arc::make_mut(codes)[row] = value as u8,
            Self::Numbers(numbers) => Arc::make_mut(numbers)[row] = value,
        }
    }

    /// The rows that have a gap.
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        match self {
            Self::States { codes, .. } => Either::Left(memchr::memchr_iter(GAP, codes)),
            Self::Numbers(numbers) => Either::Right(numbers.iter().positions(|number| number.is_nan())),
        }
    }
}
