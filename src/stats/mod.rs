//! Coins, Gaussians and conjugate updates.

pub mod bias;
pub mod coins;
pub mod conjugate;
mod density;
mod fit;
pub mod gaussian;
mod moments;
mod range;
mod reservoir;
mod span;
mod special;

pub use density::Density;
pub use fit::Fit;
pub use moments::Moments;
pub use range::{MAX_MAGNITUDE, MAX_SHAPE, OutOfRange, Range};
pub use span::Span;

/// Named, unlike rand's `SmallRng`, so that a seed means the same on every machine and in every version.
type Generator = rand::rngs::Xoshiro256PlusPlus;
