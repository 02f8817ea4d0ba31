//! Factors: tables of numbers over some variables, and the arithmetic on them that the algorithms share.
//!
//! The junction tree keeps its factors in one block of memory, and multiplies them through [`multiply`], which
//! needs only their strides. [`Factor`] owns its numbers, for work that is small.

mod dense;
mod kernel;
mod logs;
mod parallel;
mod scalar;

#[cfg(feature = "terminal")]
pub use dense::strided_axes;
pub use dense::{Axes, Factor, Odometer, StridedAxis, list_offsets, offsets};
pub use kernel::Scratch;
pub use logs::{LogFactor, LogWeight, normalised};
pub use parallel::multiply;
pub use scalar::{ExponentRange, Scalar, Scaled, normalise_logs};
