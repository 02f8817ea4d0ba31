//! Exact inference on a junction tree.
//!
//! The structure is compiled once, into an elimination order (`order_search`). `solver` then takes each query through
//! these stages, of which only the last touches probabilities in bulk:
//!
//! 1. `factor_graph` keeps the relevant CPTs and any further factors, over the domains that evidence and zeros leave.
//! 2. `clique_tree` follows the order to a tree in which each clique joins two subtrees.
//! 3. `schedule` lists the messages that are needed, up to the roots and back down (the Shenoy-Shafer scheme, which
//!    never divides). A subtree of barren nodes sends all ones, so that message is left out.
//!    It places them in one block, reusing the space of spent ones. Clique potentials are never stored. A query
//!    that would pass the memory limit is refused here.
//! 4. `propagation` computes each message, and reads out the posteriors or the MAP assignment.
//!
//! A costly query gets a search for an order of its own, and is split into subqueries if that is cheaper still.
//! A costly MPE goes to [`super::search`] instead. For a table of cases, `lanes` runs one schedule on several at a time.
//!
//! Nothing ever underflows, so 0 always means impossible. Each message carries bounds on its entries and is
//! rescaled by a power of two before a product could leave the range of a double. If the entries of one message
//! lie too far apart for that, propagation is repeated with an exponent for each entry.

mod annealing;
mod clique_tree;
mod factor_graph;
mod lanes;
mod min_fill;
mod order_search;
mod propagation;
mod schedule;
mod solver;

pub use factor_graph::{FactorGraph, InitialPotential, QueryContext, QueryKind};
pub use lanes::{LANES, Lanes};
pub use min_fill::{InducedGraph, elimination_order};
pub use order_search::{OrderSearch, searched_order};
pub use propagation::QueryResult;
pub use solver::{JunctionTree, solve_apart, split};
