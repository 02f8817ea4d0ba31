//! Names, numbers and terminal cells as people type and read them.

pub mod ascii;
pub mod cells;
pub mod names;
pub mod number;
mod report;
mod rich;

pub use report::{Align, Grid, Report};
pub use rich::{Rich, Role};
