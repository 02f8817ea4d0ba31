//! The random numbers that a seed stands for. Both generators are named ones, which rand promises to keep as they are.

use rand::rngs::ChaCha12Rng;
pub use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

/// One of the many independent streams of random numbers that a seed stands for.
pub fn stream(seed: u64, number: u64) -> Random {
    let mut key = [0; 32];
    key[..16].copy_from_slice(&(u128::from(seed) << 64 | u128::from(number)).to_le_bytes());
    // The slow generator scatters neighbouring keys, and the quick one does the bulk of the work.
    Random::from_rng(&mut ChaCha12Rng::from_seed(key))
}

/// Draws from a categorical distribution. It never gives a state of probability 0, even if rounding leaves the
/// sum short of 1.
pub fn choose(chances: &[f64], rng: &mut Random) -> Option<usize> {
    let mut left: f64 = rng.random();
    let reached = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    reached.or_else(|| chances.iter().rposition(|&chance| chance > 0.0))
}
