//! Coins, Gaussians and conjugate updates as formulas, tables and remarks.

mod sparkline;

pub use sparkline::{BLOCKS, sparkline};
