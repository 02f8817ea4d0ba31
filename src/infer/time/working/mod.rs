//! The steps that a textbook shows for a question on an unrolled network.
//!
//! A textbook has one hidden *state* and *sensors* that read it, so a `layout` sorts the nodes that way. A discrete
//! state is then a `chain` with a transition matrix, and a Gaussian one is a `linear` system.

mod chain;
mod layout;
mod linear;
#[cfg(test)]
mod tests;

pub use chain::{Chain, Forward, Trellis, weighed};
pub use layout::Layout;
pub use linear::{Forecast, KalmanStep, KalmanTrace, Moments, Reading};
