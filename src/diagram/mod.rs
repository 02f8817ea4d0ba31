//! A directed acyclic graph laid out on a grid of cells: sizes and edges in, rectangles and wires out.
//!
//! The method is Sugiyama's: `layers`, `order`, `place` and `route` are its stages.
//!
//! Nodes stand in layers. All the edges that leave a node share one wire, and wires of different nodes never
//! touch except to cross, so whatever can be traced from a node to an arrowhead is an edge.
//!
//! The `ascii-dag` crate (0.11) does not serve. It joins edges both where they leave a node and where they
//! arrive, so its pictures hold paths that are not edges; it gives each long edge a column of its own, which
//! spreads the 37 nodes of the ALARM network over 177x84 cells; and it cannot keep nodes still through an edit.

mod geometry;
pub mod glyphs;
mod layers;
mod order;
mod place;
mod route;
#[cfg(test)]
pub(crate) mod tests;

pub use geometry::{Area, Arms, Diagram, Direction, PreviousLayout, Size, Spacing, WireCell};
pub use layers::{DiagramError, MAX_ARROWS};

use self::layers::{Dag, LayeredGraph};
use crate::progress::Progress;

impl Diagram {
    /// Lays out nodes, given the `parents` and the size of each. A node is widened if its arrows need it.
    pub fn new(
        parents: &[&[usize]],
        sizes: &[Size],
        spacing: Spacing,
        previous: Option<PreviousLayout>,
        progress: &Progress,
    ) -> Result<Self, DiagramError> {
        if parents.iter().any(|parents| parents.len() > MAX_ARROWS) {
            return Err(DiagramError::TooManyArrows);
        }
        let dag = Dag::new(parents);
        let layer_of = match (previous, spacing.fold) {
            (Some(previous), _) => layers::kept(&dag, previous),
            (None, Some(width)) => layers::folded(&dag, &layers::fresh(&dag), sizes, width),
            (None, None) => layers::fresh(&dag),
        };
        let mut layered = LayeredGraph::new(&dag, &layer_of)?;
        match previous {
            Some(previous) => order::keep(&mut layered, previous),
            None => order::minimise_crossings(&mut layered, progress)?,
        }
        let widened = |(size, parents): (&Size, &&[usize])| Size {
            width: size.width.max(2 * (parents.len().max(1) as i32 + spacing.inset) - 1),
            ..*size
        };
        let sizes: Vec<Size> = sizes.iter().zip(parents).map(widened).collect();
        let pins = previous.filter(|previous| previous.pinned);
        let mut areas = place::across(&layered, &sizes, spacing, pins, progress)?;
        let (layers, size) = route::down(&layered, &mut areas, spacing, progress)?;
        areas.truncate(parents.len());
        Ok(Self { size, areas, layer_of, children: dag.children, layers })
    }
}
