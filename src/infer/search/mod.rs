//! The most probable explanation by branch and bound, where elimination would be slow or would not fit.
//!
//! 1. `query` turns the factors into tables of costs (`table`), and says which queries suit a search. A wide
//!    gate stays factored, with a bound of its own (`gate`).
//! 2. `simplify` prunes states by arc consistency, and eliminates the variables that are cheap.
//! 3. `pseudo_tree` arranges the rest by an elimination order.
//! 4. `mini_buckets` eliminates them approximately, which bounds the cost from below.
//! 5. `branch` searches the pseudo-tree under that bound. Until it has a solution, `consistency` looks for one too.
//!
//! `rounds` repeats the last three with geometrically more effort, so an easy problem is done in milliseconds.
//! Effort is counted in steps and not in time, so every run gives the same answer.

mod branch;
mod consistency;
mod gate;
mod mini_buckets;
mod pseudo_tree;
mod query;
mod rounds;
mod simplify;
mod table;
#[cfg(test)]
mod tests;

pub use query::{is_better, is_possible, most_probable};
