//! A network drawn: nodes with their beliefs at several sizes, the wires between them, and rows for lists.

mod belief;
mod columns;
mod drawing;
mod legend;
mod node_lines;
mod outline;
mod plot;
mod signs;
mod sketch;
#[cfg(test)]
mod tests;
mod view;

pub use belief::{Belief, short_amount, with_unit};
pub use columns::NodeColumns;
pub use drawing::{Drawing, Edges};
pub use legend::{kinds_legend, legend, undirected_entry};
pub use node_lines::{Zoom, node_lines};
pub use outline::{NodeLines, root_glyph};
pub use plot::{Histogram, density_axis, density_chart, plot_lines};
pub use signs::UNDIRECTED;
pub use signs::finding_sign;
pub use sketch::sketch;
pub use view::{NodeView, ShortNames};
