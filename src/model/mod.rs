//! Bayesian networks: a [`Model`] of keyed [`Node`]s that may be incomplete, the dense [`Network`] that it
//! compiles to, and the [`Findings`] that questions are asked under.
//!
//! A model refers to nodes by [`NodeKey`], and a network by [`NodeId`]. Only [`Network::id`] and
//! [`Network::key`] lead from one to the other.

mod arithmetic;
mod compile;
mod decisions;
mod definition;
mod diagnosis;
pub mod edit;
mod error;
mod evidence;
mod findings;
mod free_places;
pub mod gate;
pub mod graph;
#[cfg(feature = "terminal")]
pub mod independence;
mod key;
mod kind;
mod matching;
mod network;
mod node;
mod position;
mod rows;
mod scale;
mod scenario;
mod scenario_nodes;
mod series;
pub mod sketch;
mod state_titles;
mod time;
#[cfg(feature = "terminal")]
mod unfinished;
mod unrolling;

pub use decisions::Rule;
pub use definition::{LoadedText, Model};
pub use diagnosis::{Diagnosis, ObservationCost};
pub use error::{
    FindingError, MAX_NETWORK_ENTRIES, MAX_NODES, MAX_TABLE_ENTRIES, NetworkError, Problem, RescaledRow,
    RowFault, StepError, TooWide, ZeroRow,
};
pub use evidence::Evidence;
pub use findings::{Finding, Findings, Reading};
pub use gate::NoisyMax;
pub use key::{KeyIndex, NodeId, NodeKey};
pub use kind::{Cpd, Kind, LinearGaussian};
pub use network::{Network, NetworkNode, NewTable};
pub use node::{Domain, Node, Nodes, Parent};
pub use position::Position;
pub use rows::{Discrete, Rows, Variable, check_row, find_node};
pub use scale::{Levels, Scale};
pub use scenario::{MAX_STEPS, NetworkScenario, NodeAt, Scenario, TimedFindings};
pub use series::{Column, Series};
pub use state_titles::StateTitles;
pub use time::{TableKey, name_at, name_without_step};
pub use unrolling::Unrolling;
