//! Charts with labelled axes and a legend, and the figures that are built from them. Where a figure
//! takes `details`, it is labelled in symbols with them and in words without.

mod axis;
pub mod calibration;
mod canvas;
mod chart;
pub mod coins;
pub mod conjugate;
pub mod gaussian;
mod stack;
mod vector;

pub use axis::Axis;
pub use canvas::Stroke;
pub use chart::{Bar, Chart, point_letter};
pub use stack::Stack;
pub use vector::{PLOT_CELLS, Plot, plots_scene};

use crate::stats::Interval;

/// The y axis of densities up to `top`.
fn density_axis(top: f64, details: bool) -> Axis {
    let span = Interval::new(0.0, 1.04 * top);
    if details { Axis::new("density", span) } else { Axis::new("how likely", span).without_ticks() }
}
