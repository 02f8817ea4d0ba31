//! The working of an answer, in words, formulas and tables.

mod derivation;
mod elimination;
mod enumeration;
mod notation;
mod story;

pub use derivation::{Derivation, TECHNIQUES, Technique, is_sum, techniques_for};
pub use elimination::USUAL_CELLS;
pub use enumeration::USUAL_TERMS;
pub use notation::{Notation, TooLong};
