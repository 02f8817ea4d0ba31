//! Exact inference step by step, as data: the sum of products that a query comes to, each term of its
//! enumeration, and each factor of its variable elimination; and the conditioning of Gaussian nodes.

mod elimination;
mod enumeration;
mod formula;
mod gaussian;

#[cfg(test)]
mod tests;

pub use super::factor::Scaled;
pub use elimination::{Cells, EliminationError, EliminationPlan, FactorCell, FactorId, Operation};
pub use enumeration::Term;
pub use formula::{Cost, Formula, InitialFactor, Totals};
pub use gaussian::{GaussianTrace, Joint, Outcome, Regression, Setting};
