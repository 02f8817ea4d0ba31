//! GeNIe XDSL: networks, influence diagrams, linear equations and dynamic networks.

mod drawing;
mod node;
mod noisy_max;
mod read;
mod utilities;
mod write;

pub use read::read;
pub use write::{NAMING, write};
