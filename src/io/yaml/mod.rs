//! The YAML network format: reading it, and writing it back with its comments and layout kept.

mod cursor;
mod decision_block;
mod emit;
mod examples;
mod parse;
mod pieces;
mod read;
mod splice;
mod syntax;
mod tables;
mod tree;
mod write;

#[cfg(test)]
pub use decision_block::in_block_order;
pub use examples::EXAMPLES;
pub use parse::{deserialize, line_of};
pub use read::read;
pub use splice::count_comments;
pub use write::{Revised, revise, write};

/// A JSON Schema of the format, which gives text editors completion.
pub const SCHEMA: &str = include_str!("../../../assets/network.schema.json");
