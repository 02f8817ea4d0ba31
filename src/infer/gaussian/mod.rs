//! Exact inference on Gaussian nodes.

mod mixture;

pub use mixture::{Component, Mixture};
