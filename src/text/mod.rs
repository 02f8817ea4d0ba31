//! Names, numbers and terminal cells as people type and read them.

#[cfg(feature = "terminal")]
pub mod ascii;
mod between;
pub mod cells;
pub mod names;
pub mod number;
#[cfg(feature = "terminal")]
mod rich;
mod shorten;

#[cfg(feature = "terminal")]
pub use rich::{Rich, Role};
