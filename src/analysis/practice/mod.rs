//! Practice: a number of a working as a question, and the marking of what is typed for it.

mod arithmetic;
mod forms;
mod marking;
mod question;

pub use forms::{Belief, Conditioning, Fact, LinearRule, MOST_STATES, double, fact, listing};
pub use marking::Verdict;
pub use question::{Question, Slip, needed};
