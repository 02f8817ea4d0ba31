//! Bayesian networks: read them in any common format, ask them questions, and fit them to data.
//!
//! [`load`] gives a [`Model`]. Ask it about a node under some [`Evidence`], and it gives a [`Posterior`]:
//!
//! ```
//! let model = bayescope::load("burglary")?;
//! let evidence = bayescope::Evidence::new().observe("JohnCalls", "true").observe("MaryCalls", "true");
//! let posterior = model.posterior("Burglary", &evidence)?;
//! assert!((posterior["true"] - 0.284171835).abs() < 1e-9);
//! # Ok::<(), bayescope::Error>(())
//! ```
//!
//! For many questions, keep an [`Inference`], which compiles the model once. Whatever fails gives an [`Error`].
//!
//! With `default-features = false`, the crate builds without the explorer and the command line.

#![deny(missing_docs)]
// The shared modules also hold items that only the program calls.
#![cfg_attr(not(feature = "terminal"), allow(dead_code, unused_imports))]

pub use api::{
    Error, Inference, LearnOptions, Mpe, NodeKind, NodeRef, Plan, Policy, PolicyRow, Posterior, Series, Step,
    load, load_structure,
};
pub use infer::Component;
pub use infer::sampling::SamplingMethod;
pub use io::{Exported, Format};
pub use model::{Evidence, Model};

// A module imports only from those declared in groups above its own.
mod progress;
mod text;

#[cfg(feature = "terminal")]
mod diagram;
mod model;
#[cfg(feature = "terminal")]
mod stats;

mod infer;
mod io;

mod learn;

mod api;

// The program's own.
#[cfg(feature = "terminal")]
mod figure;

#[cfg(feature = "terminal")]
mod report;
#[cfg(feature = "terminal")]
mod usage;

#[cfg(feature = "terminal")]
#[allow(missing_docs, reason = "public only through `program`")]
mod analysis;
#[cfg(feature = "terminal")]
#[allow(missing_docs, reason = "public only through `program`")]
mod document;

#[cfg(feature = "terminal")]
#[allow(missing_docs, reason = "public only through `program`")]
mod config;
#[cfg(feature = "terminal")]
mod platform;

#[cfg(feature = "terminal")]
mod draw;

#[cfg(feature = "terminal")]
#[allow(missing_docs, reason = "public only through `program`")]
mod tui;

#[cfg(feature = "terminal")]
mod cli;

/// What the binary, the product tests and the benchmark start the program with. It is no part of the library's API.
#[cfg(feature = "terminal")]
#[doc(hidden)]
pub mod program {
    pub use crate::analysis::exercise::{Exercise, Topic};
    pub use crate::analysis::practice::{Question, Slip, Verdict};
    pub use crate::cli::main;
    pub use crate::config::Config;
    pub use crate::document::Document;
    pub use crate::draw::lines_of;
    pub use crate::tui::{Headless, Launch, check_keys};
}

#[cfg(test)]
mod testing;

/// The manual's examples run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
mod manual {}
