//! Exact inference on conditional linear Gaussian networks.
//!
//! A discrete parent of a Gaussian node is a switch, and a state for each of some switches is a setting. Under a
//! setting, the Gaussian nodes are jointly normal.
//!
//! 1. `group` finds the nodes that bear on one another. Readings cut groups apart, and barren nodes drop out.
//! 2. `elimination` conditions a group under one setting, in the sparse order that `fronts` finds.
//! 3. `switching` gives the junction tree each group's likelihood as a factor over its switches. The tree gives back
//!    the posterior over the switches that bear on a node, which weighs the components of its `mixture`.
//!
//! `conditional` serves the samplers, which never list the settings.

mod conditional;
mod elimination;
mod fronts;
mod group;
mod mixture;
mod switching;
#[cfg(test)]
mod tests;

pub use conditional::Conditional;
pub use elimination::log_normal;
pub use group::{Group, Readings};
pub use mixture::{Component, Mixture};
pub use switching::JointMixture;
