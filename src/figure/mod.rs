//! Vector pictures. A [`Scene`] of shapes and text is built once, and then set as SVG or as TikZ.

mod card;
mod geometry;
mod graph;
mod placing;
mod routing;
mod scene;
mod svg;
#[cfg(test)]
mod tests;
mod tikz;

pub use geometry::{Bounds, Point};
pub use graph::{graph_scene, place_steps};
pub use scene::{Anchor, Colour, Font, Scene, Style};
pub use svg::svg;
pub use tikz::{tex_escaped, tikz};
