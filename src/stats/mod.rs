//! Coins, Gaussians and conjugate updates.

pub mod bias;
pub mod coins;
pub mod conjugate;
mod density;
mod density_sum;
pub mod gaussian;
pub mod pair;
mod range;
mod special;
mod stream;

pub use density::Density;
pub use density_sum::{Area, DensitySum};
pub use gaussian::GaussianFit;
pub use range::{Interval, MAX_MAGNITUDE, MAX_SHAPE, OutOfRange, ValueRange};
pub use stream::{Moments, Reservoir};

/// Named, unlike rand's `SmallRng`, so that a seed means the same on every machine and in every version.
type Generator = rand::rngs::Xoshiro256PlusPlus;
