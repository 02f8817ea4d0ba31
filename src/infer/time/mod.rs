//! Follows a [`crate::model::Series`] through a network that repeats in time, a step at a time and without unrolling it.
//!
//! This is the interface algorithm. All that the past tells of the future is a belief over the *interface*: the nodes
//! with a child in the next step, and the static ones. A `slice` takes that belief one step on. Its discrete nodes pass
//! messages over a `tree` that is compiled once. Its Gaussian nodes are `kalman` filters, whose readings enter the tree
//! as factors over their discrete parents. The `tracker` runs the slices forwards and backwards.
//!
//! For the two commonest models, a slice would take far longer than its arithmetic. So `markov` follows a hidden Markov
//! model in registers, and `steady` a Kalman filter whose covariances converge. Each leaves its hard cases to the slices.

mod error;
mod expectations;
mod interface;
mod kalman;
mod markov;
mod slice;
mod square_root;
mod steady;
#[cfg(test)]
mod tests;
mod tracked;
mod tracker;
mod tree;
#[cfg(feature = "terminal")]
pub mod working;

pub use error::TrackError;
pub use expectations::Expectations;
pub use markov::Markov;
pub use tracked::Tracked;
pub use tracker::Tracker;
