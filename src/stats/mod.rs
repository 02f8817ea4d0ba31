//! Coins, Gaussians and conjugate updates.

mod density;
mod special;

pub use density::{Density, Span};
