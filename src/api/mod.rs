//! The library's public functions, which take and give names where the rest of the crate uses keys and indices.

mod error;
mod inference;
mod learning;
mod model;
mod plan;
mod track;

pub use error::Error;
pub use inference::{Inference, Mpe, Posterior};
pub use learning::LearnOptions;
pub use model::{NodeKind, NodeRef, load, load_structure};
pub use plan::{Plan, Policy, PolicyRow};
pub use track::{Series, Step};
