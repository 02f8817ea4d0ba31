//! Fresh exercises: a story from `assets/exercises` with numbers from a seed, its sheet, and its key.
//!
//! A draft is drawn again until it is fit to set. Teachers keep seeds, so any change to the stories, to the order of
//! the draws or to what is fit changes their exercises.

mod causes;
mod dice;
mod distributions;
mod generate;
mod network;
mod samples;
mod sheet;
mod templates;
mod topic;

pub use self::distributions::{ConjugateProblem, GaussianProblem};
pub use self::generate::{Exercise, Problem, SEEDS};
pub use self::network::{NetworkProblem, Task};
pub use self::topic::Topic;
