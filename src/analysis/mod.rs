//! Results, computed and worded once for the explorer and the command line.
//!
//! To add an analysis, write one file like `blanket.rs` (or `mpe.rs`, which has a subcommand too). It computes a
//! result, implements [`Answer`] for it, and declares an [`Analysis`]. Then add that to [`ANALYSES`].

pub mod beliefs;
mod conditioning;
mod declaration;
pub mod distributions;
pub mod exercise;
pub mod learning;
pub mod marks;
pub mod numbers;
pub mod practice;
pub mod regression;
pub mod score;
pub mod structure;
pub mod trajectory;
pub mod wording;
pub mod working;

pub use conditioning::{Conditioned, TargetState};
pub use decision::plan_in_a_line;
pub use declaration::{
    Action, Agenda, Analysis, AnalysisSubcommand, Answer, Arguments, CommandLine, Computation, DECIDE_TAB,
    Inputs, MAX_LISTED, Printout, Selection, ViewCommand,
};
pub use independence::VERDICT;
pub use mpe::best_so_far;
pub use wording::Wording;

mod blanket;
mod comparison;
pub mod covariance;
mod decision;
mod independence;
mod information;
pub mod joint;
mod mpe;
mod sensitivity;
mod withdrawals;

/// In the order of the explorer's views, of the sections of each, and of their commands in the help.
pub const ANALYSES: &[Analysis] = &[
    withdrawals::ANALYSIS,
    information::ANALYSIS,
    sensitivity::ANALYSIS,
    independence::ANALYSIS,
    blanket::ANALYSIS,
    mpe::ANALYSIS,
    joint::ANALYSIS,
    comparison::ANALYSIS,
    decision::ANALYSIS,
];

#[cfg(test)]
mod tests;
