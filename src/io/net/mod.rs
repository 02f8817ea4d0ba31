//! Hugin NET, with a class that holds no instances counting as a plain network.

mod clones;
mod read;
mod write;

pub use read::{SYNTAX, is_from_unbbayes, read};
pub use write::{NAMING, write, write_oriented};
