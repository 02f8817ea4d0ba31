//! Bayesian inference whose every number can be traced to its working.

// A module imports only from those declared in groups above its own.
pub mod progress;
pub mod text;

pub mod diagram;
pub mod network;
pub mod stats;

pub mod format;
pub mod infer;

pub mod document;
pub mod explain;

#[cfg(feature = "terminal")]
pub mod config;

#[cfg(feature = "terminal")]
pub mod plot;

#[cfg(feature = "terminal")]
pub mod tui;

#[cfg(feature = "terminal")]
pub mod cli;

#[cfg(test)]
mod testing;
