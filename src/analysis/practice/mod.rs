//! Practice: a number of a working as a question, and the marking of what is typed for it.

mod arithmetic;
mod marking;
mod question;

pub use marking::Verdict;
pub use question::{Question, Slip, needed};
