//! Hugin NET, with a class that holds no instances counting as a plain network.

mod clones;
mod read;
mod write;

pub use read::{SYNTAX, read};
pub use write::{NAMING, write};
