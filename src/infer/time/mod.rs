//! Follows a [`crate::model::Series`] through a network that repeats in time, a step at a time and without unrolling it.
//!
//! This is the interface algorithm. All that the past tells of the future is a belief over the *interface*: the nodes
//! with a child in the next step, and the static ones. A `slice` takes that belief one step on. Its discrete nodes pass
//! messages over a `tree` that is compiled once. Its Gaussian nodes are `kalman` filters, whose readings enter the tree
//! as factors over their discrete parents. The `tracker` runs the slices forwards and backwards.
//!
//! In a hidden Markov model, walking the tree would take far longer than its arithmetic, so `markov` does that in
//! registers for as long as doubles can hold the numbers.

mod error;
mod expectations;
mod interface;
mod kalman;
mod markov;
mod slice;
mod square_root;
#[cfg(test)]
mod tests;
mod tracked;
mod tracker;
mod tree;
#[cfg(feature = "terminal")]
pub mod working;

pub use error::TrackError;
pub use tracked::Tracked;
pub use tracker::Tracker;
