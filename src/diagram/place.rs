//! Coordinate assignment: gives each item its columns, in the least width that the order allows, and there close
//! to its neighbours.

use itertools::Itertools;

use super::layers::{Dag, LayeredGraph};
use super::{Area, PreviousLayout, Size, Spacing};
use crate::progress::{Cancelled, Progress};

const ROUNDS: usize = 30;
/// Columns are worked out in fractions this fine, so that small pulls add up.
const FINE: i64 = 64;

/// Items that share one middle column: a node, or a straight stretch of wire.
#[derive(Clone, Default)]
struct AlignedBlock {
    width: i32,
    /// The blocks just before and after it in some row, each with the least distance between middles.
    left: Vec<(usize, i64)>,
    right: Vec<(usize, i64)>,
    /// The blocks that it is linked to.
    neighbours: Vec<usize>,
    pin: Option<i64>,
}

impl AlignedBlock {
    fn left_half(&self) -> i64 {
        i64::from(self.width / 2) * FINE
    }

    fn right_half(&self) -> i64 {
        i64::from(self.width) * FINE - self.left_half()
    }

    /// The least middle that clears the blocks on its left.
    fn least(&self, middles: &[i64]) -> i64 {
        self.left.iter().map(|&(other, distance)| middles[other] + distance).max().unwrap_or(i64::MIN)
    }

    fn most(&self, middles: &[i64]) -> i64 {
        self.right.iter().map(|&(other, distance)| middles[other] - distance).min().unwrap_or(i64::MAX)
    }
}

struct BlockGraph {
    all: Vec<AlignedBlock>,
    /// Each comes after all that are on its left.
    order: Vec<usize>,
}

/// An area for each item, with its row still to be settled.
pub fn across(
    layered: &LayeredGraph,
    sizes: &[Size],
    spacing: Spacing,
    pins: Option<PreviousLayout>,
    progress: &Progress,
) -> Result<Vec<Area>, Cancelled> {
    let size = |item: usize| sizes.get(item).copied().unwrap_or(Size { width: 1, height: 0 });
    let block_of = straighten(layered);
    let mut blocks = BlockGraph::new(layered, &block_of, |item| size(item).width, spacing);
    if let Some(previous) = pins {
        blocks.pin(layered, previous);
    }
    let (width, slack) = pins.map_or((0, spacing.slack), |previous| (previous.diagram.size.width, 0));
    let middles = blocks.settle(width, slack, progress)?;
    let left =
        |item: usize| (middles[block_of[item]] + FINE / 2).div_euclid(FINE) as i32 - size(item).width / 2;
    let margin = (0..block_of.len()).map(left).min().unwrap_or(0);
    let area =
        |item| Area { x: left(item) - margin, y: 0, width: size(item).width, height: size(item).height };
    Ok((0..block_of.len()).map(area).collect())
}

/// For each item, its block. A waypoint joins the one above it, unless that would cross two blocks.
fn straighten(layered: &LayeredGraph) -> Vec<usize> {
    let positions = layered.positions();
    let mut block_of = (0..positions.len()).collect_vec();
    let mut count = block_of.partition_point(|&item| layered.is_node(item));
    for row in &layered.rows {
        let mut first_free = 0;
        for &waypoint in row.iter().filter(|&&item| !layered.is_node(item)) {
            let upper = layered.items[waypoint].above[0];
            if !layered.is_node(upper) && positions[upper] >= first_free {
                (block_of[waypoint], first_free) = (block_of[upper], positions[upper] + 1);
            } else {
                (block_of[waypoint], count) = (count, count + 1);
            }
        }
    }
    block_of
}

impl BlockGraph {
    fn new(
        layered: &LayeredGraph,
        block_of: &[usize],
        width: impl Fn(usize) -> i32,
        spacing: Spacing,
    ) -> Self {
        let mut all = vec![AlignedBlock::default(); block_of.iter().max().map_or(0, |last| last + 1)];
        for (item, &block) in block_of.iter().enumerate() {
            let links = layered.items[item].above.iter().chain(&layered.items[item].below);
            all[block].width = width(item);
            all[block].neighbours.extend(links.map(|&other| block_of[other]).filter(|&other| other != block));
        }
        for (&a, &b) in layered.rows.iter().flat_map(|row| row.iter().tuple_windows()) {
            let gap = match (layered.is_node(a), layered.is_node(b)) {
                (true, true) => spacing.gap,
                (false, false) => 1,
                _ => spacing.clearance,
            };
            let (a, b) = (block_of[a], block_of[b]);
            let distance = all[a].right_half() + i64::from(gap) * FINE + all[b].left_half();
            if all[a].right.last() != Some(&(b, distance)) {
                all[a].right.push((b, distance));
                all[b].left.push((a, distance));
            }
        }
        let before = all.iter().map(|block| block.left.iter().map(|link| link.0).collect_vec()).collect_vec();
        Self { order: Dag::new(&before.iter().map(Vec::as_slice).collect_vec()).order, all }
    }

    /// Pins each node to its previous column, unless it has just come into its row from another.
    fn pin(&mut self, layered: &LayeredGraph, PreviousLayout { diagram, identity, .. }: PreviousLayout) {
        for row in &layered.rows {
            let known = row.iter().filter_map(|&item| Some((item, (*identity.get(item)?)?)));
            let by_layer = known.into_group_map_by(|&(_, old)| diagram.layer_of[old]);
            let stayed = by_layer.into_iter().max_by_key(|(layer, nodes)| (nodes.len(), *layer));
            for (node, old) in stayed.into_iter().flat_map(|(_, nodes)| nodes) {
                self.all[node].pin =
                    Some(i64::from(diagram.areas[old].x) * FINE + self.all[node].left_half());
            }
        }
    }

    /// `middles`, each moved right as far as it takes to clear those on its left.
    fn pushed_right(&self, mut middles: Vec<i64>) -> Vec<i64> {
        self.order.iter().for_each(|&at| middles[at] = middles[at].max(self.all[at].least(&middles)));
        middles
    }

    fn pushed_left(&self, mut middles: Vec<i64>) -> Vec<i64> {
        self.order.iter().rev().for_each(|&at| middles[at] = middles[at].min(self.all[at].most(&middles)));
        middles
    }

    /// The least and the greatest middle of each block, in a picture at least `width` wide and `slack`
    /// wider than it must be.
    fn bounds(&self, width: i32, slack: i32) -> (Vec<i64>, Vec<i64>) {
        let beside_pins = self.pushed_left(self.all.iter().map(|b| b.pin.unwrap_or(i64::MAX / 2)).collect());
        let left_wall = self.all.iter().zip(beside_pins).map(|(b, at)| at - b.left_half()).fold(0, i64::min);
        let least =
            self.pushed_right(self.all.iter().map(|b| b.pin.unwrap_or(left_wall + b.left_half())).collect());
        let packed = || self.all.iter().zip(&least);
        let ends = packed().map(|(b, at)| at + b.right_half() + i64::from(slack) * FINE);
        let right_wall = ends.fold(i64::from(width) * FINE, i64::max);
        let most = packed().map(|(b, &at)| if b.pin.is_some() { at } else { right_wall - b.right_half() });
        let most = self.pushed_left(most.collect());
        (least, most)
    }

    /// The middle of each block, within its [`Self::bounds`].
    fn settle(&self, width: i32, slack: i32, progress: &Progress) -> Result<Vec<i64>, Cancelled> {
        let (least, most) = self.bounds(width, slack);
        // Halfway between two arrangements without overlaps lies another, and it favours neither side.
        let halfway =
            |a: &[i64], b: &[i64]| a.iter().zip(b).map(|(a, b)| (a + b).div_euclid(2)).collect_vec();
        let mut middles = halfway(&least, &most);
        for _ in 0..ROUNDS {
            progress.check()?;
            let target = |(at, block): (usize, &AlignedBlock)| {
                let pull: i64 = block.neighbours.iter().map(|&other| middles[other] - middles[at]).sum();
                (middles[at] + pull * 2 / (3 * block.neighbours.len().max(1) as i64))
                    .clamp(least[at], most[at])
            };
            let targets = self.all.iter().enumerate().map(target).collect_vec();
            middles = halfway(&self.pushed_right(targets.clone()), &self.pushed_left(targets));
        }
        // A mean lines up with nothing, so each block ends by moving to the median of its neighbours.
        for &at in self.order.iter().chain(self.order.iter().rev()) {
            let block = &self.all[at];
            let neighbours =
                block.neighbours.iter().map(|&other| middles[other]).sorted_unstable().collect_vec();
            let median = match neighbours.len() {
                0 => least[at],
                2 if block.width == 1 => neighbours[0],
                count => neighbours[(count - 1) / 2].midpoint(neighbours[count / 2]),
            };
            middles[at] =
                median.clamp(block.least(&middles).max(least[at]), block.most(&middles).min(most[at]));
        }
        Ok(middles)
    }
}
