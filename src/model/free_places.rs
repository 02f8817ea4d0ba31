//! A free place on the page for each node that has no position.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Model, Position, graph};

impl Model {
    /// A position for each node, in file order. One that has none gets a free place below its parents or, failing
    /// that, above its children. The structure must be sound.
    pub(crate) fn positions(&self) -> Vec<Position> {
        let parents = |at| self.nodes.parent_positions(at);
        let children = graph::children(self.nodes.len(), parents);
        let mut placed = self.nodes.iter().map(|node| node.position).collect_vec();
        let mut grid = Grid::default();
        for &position in placed.iter().flatten() {
            grid.occupy(position);
        }
        let first = placed.iter().flatten().next().copied().unwrap_or(Position { x: 0.0, y: 0.0 });
        for at in graph::parents_first(self.nodes.len(), parents).expect("the structure is sound") {
            if placed[at].is_none() {
                let below = beyond(parents(at).filter_map(|parent| placed[parent]).collect(), 1.0);
                let above = beyond(children[at].iter().filter_map(|&child| placed[child]).collect(), -1.0);
                placed[at] = Some(grid.take_near(below.or(above).unwrap_or(first)));
            }
        }
        placed.into_iter().flatten().collect()
    }
}

/// The middle of the row past all of `relatives`. `direction` is 1 for down and -1 for up.
fn beyond(relatives: Vec<Position>, direction: f64) -> Option<Position> {
    let furthest = relatives.iter().map(|at| at.y * direction).reduce(f64::max)?;
    let x = relatives.iter().map(|at| at.x).sum::<f64>() / relatives.len() as f64;
    Some(Position { x, y: (furthest + CELL.y) * direction })
}

const CELL: Position = Position { x: 160.0, y: 100.0 };

/// The page as cells that each hold one node, by column and row from 0.
#[derive(Default)]
struct Grid {
    occupied: FxHashSet<(i64, i64)>,
    /// For each row, a column past all of its occupied cells.
    row_ends: FxHashMap<i64, i64>,
}

impl Grid {
    /// Occupies each cell whose node would touch one at `position`.
    fn occupy(&mut self, position: Position) {
        let near = |centre: f64, size: f64| {
            let cell = centre / size - 0.5;
            (cell - 0.75).ceil() as i64..=(cell + 0.75).floor() as i64
        };
        for (column, row) in near(position.x, CELL.x).cartesian_product(near(position.y, CELL.y)) {
            self.occupied.insert((column, row));
            let end = self.row_ends.entry(row).or_default();
            *end = (*end).max(column + 1);
        }
    }

    /// Takes the nearest free cell in the row of `wanted` or, in a crowd, the one at the row's end.
    fn take_near(&mut self, wanted: Position) -> Position {
        const SIDESTEPS: i64 = 8;
        let [start, row] = [wanted.x / CELL.x, wanted.y / CELL.y].map(|cell| cell.max(0.0) as i64);
        let mut nearby = (0..=SIDESTEPS).flat_map(|step| [start + step, start - step]);
        let column = nearby.find(|&column| column >= 0 && !self.occupied.contains(&(column, row)));
        let column = column.unwrap_or_else(|| self.row_ends[&row]);
        let position = Position { x: (column as f64 + 0.5) * CELL.x, y: (row as f64 + 0.5) * CELL.y };
        self.occupy(position);
        position
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::testing::{random_network, seeded};

    #[test]
    fn a_node_without_a_position_goes_below_its_parents_and_touches_no_other() {
        for seed in 0..40 {
            let rng = &mut seeded(seed);
            let mut model = random_network(rng, 30, 0.0).to_model();
            let share = f64::from(seed as u32 % 3) * 0.4;
            for node in model.nodes.iter_mut() {
                let [x, y] = [(); 2].map(|()| rng.random_range(-50.0..900.0));
                node.position = Position::new(x, y).filter(|_| rng.random_bool(share));
            }
            let positions = model.positions();
            for (at, (node, &own)) in model.nodes.iter().zip(&positions).enumerate() {
                if let Some(given) = node.position {
                    assert_eq!(own, given);
                    continue;
                }
                let touches =
                    |other: &&Position| (other.x - own.x).abs() < 120.0 && (other.y - own.y).abs() < 60.0;
                assert_eq!(positions.iter().filter(touches).count(), 1, "seed {seed}");
                assert!(model.nodes.parent_positions(at).all(|parent| positions[parent].y < own.y));
            }
        }
    }
}
