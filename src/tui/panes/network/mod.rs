//! The Network pane: the graph, and a side panel with a few tabs, around one session.

mod about;
mod answer;
mod autosave;
mod beliefs;
mod connect;
pub mod data;
mod frame;
pub mod graph;
pub mod learning;
mod node_view;
mod pane;
pub mod partners;
mod posteriors;
mod sample;
mod session;
mod situation;
mod source;
pub mod steps;
mod table;
mod timeline;
pub mod why;

pub use node_view::{graph_sketch, node_view};
pub use pane::NetworkPane;
pub use session::{Focus, Slide, Split, Tab};
pub use situation::{Situation, Solver};
