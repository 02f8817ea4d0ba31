//! Netica DNE: blocks of fields, which a node may inherit from classes. A CPT is either `probs`, with numbers for
//! each row, or `functable`, with one state.

mod blocks;
mod node;
mod read;
mod tables;
mod write;

pub use read::{SYNTAX, read};
pub use write::{NAMING, is_latin_1, write};

/// What Netica writes for a combination of the parents that cannot occur, which becomes a row of zeros.
const IMPOSSIBLE: &str = "@imposs";
/// What Netica writes for a value that nobody has entered.
const UNDEFINED: &str = "@undef";
