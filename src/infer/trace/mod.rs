//! Inference step by step, as data: the sum of products that a query comes to, each term of its
//! enumeration, and each factor of its variable elimination; the conditioning of Gaussian nodes; and samples.

mod draws;
mod elimination;
mod enumeration;
mod formula;
mod gaussian;
mod samples;

#[cfg(test)]
mod tests;

pub use super::factor::Scaled;
pub use draws::{Draws, falls_on};
pub use elimination::{Cells, EliminationError, EliminationPlan, FactorCell, FactorId, Operation};
pub use enumeration::Term;
pub use formula::{Cost, Formula, InitialFactor, Totals};
pub use gaussian::{GaussianTrace, Joint, Outcome, Regression, Setting};
pub use samples::{Action, Draw, Sample, SampleTrace, products, shares};
