//! Conjugate priors and their updates.

mod elicit;
mod prior;
mod summary;
mod truth;
mod update;

pub use elicit::{CredibleInterval, ElicitationError};
pub use prior::{
    ConjugateModel, ConjugatePrior, MAX_CATEGORIES, ObservationKind, ParameterSpec, PriorError, variance_of,
};
pub use summary::TIMES;
pub use truth::{MAX_OBSERVATIONS, OBSERVATIONS, Truth};
pub use update::{Prediction, RunningStatistics, SufficientStatistics, Update};
