//! Conjugate priors, and what observations make of them.

mod belief;
mod course;
mod elicit;
mod model;
mod truth;
mod update;

pub use belief::{Belief, BeliefError, MAX_CATEGORIES, Unknown};
pub use course::{Course, Summary};
pub use elicit::{Conviction, ConvictionError};
pub use model::{Key, Kind, Model};
pub use truth::Truth;
pub use update::Prediction;
