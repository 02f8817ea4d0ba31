//! Inference on a compiled network.
//!
//! [`Engine`] answers exactly, on a junction tree, with the help of [`decision`], `gaussian` and `gates` for those kinds of
//! node, and of `search` for a hard MPE.
//! [`time`] follows a series. [`sampling`] estimates posteriors where that would take too much memory, and
//! [`trace`] gives enumeration and variable elimination step by step, for teaching. They share the arithmetic of
//! `factor` and the pruning of `domains`.

pub mod decision;
mod domains;
mod engine;
mod error;
pub(crate) mod factor;
mod gates;
mod gaussian;
mod junction_tree;
pub mod sampling;
mod scatter;
mod search;
#[cfg(test)]
mod tests;
pub mod time;
#[cfg(feature = "terminal")]
pub mod trace;
mod zero_rows;

pub use engine::{Beliefs, CaseError, CaseSolver, Engine, Joints, prior};
pub use error::{DecisionError, InferError, WorkingError, ZeroRowError};
pub use gaussian::{Component, JointMixture, Mixture, log_normal};
pub use scatter::{Scatter, residual};
pub use zero_rows::check_zero_rows;
