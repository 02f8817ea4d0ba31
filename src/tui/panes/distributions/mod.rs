//! Coins, Gaussian and Conjugate. Each is a [`Lesson`] in a [`LessonPane`].

pub mod coins;
pub mod conjugate;
pub mod gaussian;

mod lesson;
mod pane;
mod parameter;

pub use coins::Coins;
pub use conjugate::Conjugate;
pub use gaussian::Gaussians;
pub use lesson::Lesson;
pub use pane::{LessonPane, SetupChange};
pub use parameter::{Control, Parameter, Step};
