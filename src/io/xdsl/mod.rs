//! GeNIe XDSL: networks, influence diagrams, linear equations and dynamic networks.

mod node;
mod noisy_max;
mod read;
mod utilities;
mod write;

pub use read::read;
pub use write::{NAMING, write};

/// Holds the range of a cost that depends on other nodes. GeNIe has only whole tables of costs.
const COST_KEY: &str = "bayescope_cost";
