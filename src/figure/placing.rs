//! Where the cards stand: at their author's positions, moved just enough to part them, or else in layers.

use itertools::{Itertools, iproduct};

use super::geometry::{Bounds, Grid, Point};
use crate::diagram::{Diagram, DiagramError, Size, Spacing};
use crate::model::sketch::Sketch;
use crate::progress::Progress;

/// The least room between two cards, which edges need to pass.
pub(super) const GAP: f64 = 26.0;
/// The side of a cell of the layered layout.
const CELL: f64 = 8.0;
const SPACING: Spacing = Spacing { gap: 4, clearance: 2, slack: 12, inset: 1, channel: 5, fold: None };
/// The height that a channel between layers gains for the width of its longest edge, and the most that it gains.
const SLOPE: f64 = 0.1;
const TALLEST_CHANNEL: f64 = 200.0;
/// Of the cards that one overlaps, this many count toward how far the picture is stretched.
const MOST_NEIGHBOURS: usize = 16;
/// What it costs to push every card aside, against stretching the picture to e times its area.
const COST_OF_PUSHING: f64 = 6.0;

pub(super) fn place(
    sketch: &Sketch,
    sizes: &[Point],
    progress: &Progress,
) -> Result<Vec<Bounds>, DiagramError> {
    if let Some(positions) = &sketch.positions {
        let centres = positions.iter().map(|at| Point::new(at.x, at.y)).collect_vec();
        let stretch = stretch(&centres, sizes);
        return Ok(parted(&centres.iter().map(|centre| centre.component_mul(&stretch)).collect_vec(), sizes));
    }
    let parents = sketch.parents();
    let cells = |size: &Point| Size {
        width: (size.x / CELL).ceil() as i32 | 1,
        height: (size.y / CELL).ceil() as i32,
    };
    let diagram = Diagram::new(
        &parents.iter().map(Vec::as_slice).collect_vec(),
        &sizes.iter().map(cells).collect_vec(),
        SPACING,
        None,
        progress,
    )?;
    let (mut places, mut lowered) = (vec![Bounds::new(0.0, 0.0, 0.0, 0.0); sizes.len()], 0.0);
    let middle = |node: usize| f64::from(diagram.area(node).middle()) * CELL;
    for layer in diagram.layers() {
        // Edges that run far sideways need more height, or they would merge.
        let runs = layer.iter().flat_map(|&child| {
            parents[child].iter().map(move |&parent| (middle(parent) - middle(child)).abs())
        });
        lowered += (SLOPE * runs.fold(0.0, f64::max) - 20.0).clamp(0.0, TALLEST_CHANNEL);
        for &node in layer {
            let (size, top) = (sizes[node], f64::from(diagram.area(node).y) * CELL + lowered);
            places[node] = Bounds::new(middle(node) - size.x / 2.0, top, size.x, size.y);
        }
    }
    Ok(places)
}

/// The factors across and down that part most cards. A few that lie very close are left to be pushed apart, since
/// they would blow up the whole picture.
fn stretch(centres: &[Point], sizes: &[Point]) -> Point {
    // For each two cards that overlap, the factors of which either would part them.
    let (mut grid, mut needs) = (Grid::default(), Vec::new());
    for (card, (&centre, &size)) in centres.iter().zip(sizes).enumerate() {
        let bounds = Bounds::around(centre, size.add_scalar(GAP));
        for (_, other) in grid.overlapping(bounds).unique_by(|(other, _)| *other).take(MOST_NEIGHBOURS) {
            needs
                .push(((bounds.size() + other.size()) / 2.0).component_div(&(centre - other.centre()).abs()));
        }
        grid.insert(card, bounds);
    }
    let cost = |factors: Point| {
        let left = needs.iter().filter(|&&need| factors < need).count() as f64;
        let distortion = (factors.x / factors.y).ln().abs();
        (factors.x * factors.y).ln() + 0.3 * distortion + COST_OF_PUSHING * left / centres.len() as f64
    };
    let ladder = (0..30).map(|rung| 1.07_f64.powi(rung));
    let costs = iproduct!(ladder.clone(), ladder).map(|(x, y)| Point::new(x, y)).map(|by| (cost(by), by));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the ladder has rungs").1
}

/// From the top left on, each card moves right or down, whichever is shorter, until it is clear of those before it.
fn parted(centres: &[Point], sizes: &[Point]) -> Vec<Bounds> {
    let (mut grid, mut centres) = (Grid::default(), centres.to_vec());
    for card in (0..centres.len()).sorted_by(|&a, &b| centres[a].sum().total_cmp(&centres[b].sum())) {
        let room = |centre| Bounds::around(centre, sizes[card].add_scalar(GAP));
        while let Some((_, other)) = grid.overlapping(room(centres[card])).next() {
            let depth = other.max - room(centres[card]).min;
            centres[card][depth.imin()] += depth.min() + 0.5;
        }
        grid.insert(card, room(centres[card]));
    }
    centres.into_iter().zip(sizes).map(|(centre, &size)| Bounds::around(centre, size)).collect()
}
