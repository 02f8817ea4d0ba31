//! Layer assignment: gives each node a layer below all of its parents, and breaks every long edge into steps of
//! one layer. The later stages work on that layered graph.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{PreviousLayout, Size};
use crate::progress::Cancelled;
use crate::text::number::grouped;

/// The most times, in all, that wires may pass through a layer on their way to a lower one.
pub const MAX_WAYPOINTS: usize = 1_000_000;
/// The most arrows into one node.
pub const MAX_ARROWS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DiagramError {
    #[error("its edges pass through layers more than {} times", grouped(MAX_WAYPOINTS as u64))]
    TooTangled,
    #[error("a node has more than {} parents", grouped(MAX_ARROWS as u64))]
    TooManyArrows,
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub struct Dag<'a> {
    pub parents: &'a [&'a [usize]],
    pub children: Vec<Vec<usize>>,
    /// Parents come before their children.
    pub order: Vec<usize>,
}

impl<'a> Dag<'a> {
    pub fn new(parents: &'a [&'a [usize]]) -> Self {
        let mut children = vec![Vec::new(); parents.len()];
        for (child, parents) in parents.iter().enumerate() {
            parents.iter().for_each(|&parent| children[parent].push(child));
        }
        let mut waiting: Vec<usize> = parents.iter().map(|parents| parents.len()).collect();
        let mut order: Vec<usize> = (0..parents.len()).filter(|&node| waiting[node] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &child in &children[node] {
                waiting[child] -= 1;
                order.extend((waiting[child] == 0).then_some(child));
            }
            next += 1;
        }
        Self { parents, children, order }
    }

    fn under_parents(&self, node: usize, levels: &[isize]) -> isize {
        self.parents[node].iter().map(|&parent| levels[parent] + 1).max().unwrap_or(levels[node])
    }

    fn over_children(&self, node: usize, levels: &[isize]) -> isize {
        self.children[node].iter().map(|&child| levels[child] - 1).min().unwrap_or(levels[node])
    }

    /// How many layers the wire of `node` passes through.
    pub fn trunk_length(&self, node: usize, layer_of: &[usize]) -> usize {
        self.children[node].iter().map(|&child| layer_of[child] - layer_of[node] - 1).max().unwrap_or(0)
    }

    pub fn waypoints(&self, layer_of: &[usize]) -> usize {
        (0..layer_of.len()).map(|node| self.trunk_length(node, layer_of)).sum()
    }
}

/// A node, or a waypoint at which a node's wire passes through a layer.
#[derive(Default)]
pub struct LayerItem {
    pub node: usize,
    pub above: SmallVec<[usize; 2]>,
    pub below: SmallVec<[usize; 2]>,
}

pub struct LayeredGraph {
    /// The nodes under their own numbers, and then the waypoints.
    pub items: Vec<LayerItem>,
    /// The items of each layer, from left to right.
    pub rows: Vec<Vec<usize>>,
}

impl LayeredGraph {
    pub fn new(dag: &Dag, layer_of: &[usize]) -> Result<Self, DiagramError> {
        if dag.waypoints(layer_of) > MAX_WAYPOINTS {
            return Err(DiagramError::TooTangled);
        }
        let mut layered = Self {
            items: (0..layer_of.len()).map(|node| LayerItem { node, ..LayerItem::default() }).collect(),
            rows: vec![Vec::new(); layer_of.iter().max().map_or(0, |last| last + 1)],
        };
        for (node, &layer) in layer_of.iter().enumerate() {
            layered.rows[layer].push(node);
            let mut trunk = vec![node];
            for step in 0..dag.trunk_length(node, layer_of) {
                let waypoint = layered.items.len();
                layered.items.push(LayerItem { node, ..LayerItem::default() });
                layered.rows[layer + step + 1].push(waypoint);
                layered.link(trunk[step], waypoint);
                trunk.push(waypoint);
            }
            for &child in &dag.children[node] {
                layered.link(trunk[layer_of[child] - layer - 1], child);
            }
        }
        Ok(layered)
    }

    fn link(&mut self, upper: usize, lower: usize) {
        self.items[upper].below.push(lower);
        self.items[lower].above.push(upper);
    }

    pub fn is_node(&self, item: usize) -> bool {
        self.items[item].node == item
    }

    /// For each item, its place in its row.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.items.len()];
        self.rows.iter().for_each(|row| note_positions(row, &mut positions));
        positions
    }
}

pub fn note_positions(row: &[usize], positions: &mut [usize]) {
    row.iter().enumerate().for_each(|(at, &item)| positions[item] = at);
}

/// Up to this many leaves always stand in one row.
const SHORTEST_ROW_OF_LEAVES: usize = 4;

/// Layers that keep wires short.
pub fn fresh(dag: &Dag) -> Vec<usize> {
    let flat = vec![0; dag.order.len()];
    let top_down = sunk(dag, risen(dag, flat.clone()));
    let bottom_up = risen(dag, sunk(dag, flat));
    let candidates = [top_down.clone(), risen(dag, top_down), sunk(dag, bottom_up.clone()), bottom_up];
    let best = candidates.into_iter().map(|levels| ranks(&levels)).min_by_key(|layers| dag.waypoints(layers));
    wrap_leaves(dag, best.unwrap_or_default())
}

/// Layers that are each at most `width` wide, if no node is wider. Leaves are the first to move down.
pub fn folded(dag: &Dag, layer_of: &[usize], sizes: &[Size], width: i32) -> Vec<usize> {
    let (mut levels, mut filled) = (layer_of.to_vec(), FxHashMap::<usize, i32>::default());
    for node in (0..levels.len()).sorted_by_key(|&node| (layer_of[node], dag.children[node].is_empty())) {
        let mut level =
            dag.parents[node].iter().map(|&parent| levels[parent] + 1).fold(levels[node], usize::max);
        while filled.get(&level).is_some_and(|filled| filled + sizes[node].width > width) {
            level += 1;
        }
        *filled.entry(level).or_default() += sizes[node].width;
        levels[node] = level;
    }
    ranks(&levels)
}

/// Layers in which as few nodes as possible have left the one that they had.
pub fn kept(dag: &Dag, previous: PreviousLayout) -> Vec<usize> {
    let preferred = preferred_layers(dag, previous);
    let (mut pushed, mut lifted) = (preferred.clone(), preferred.clone());
    for &node in &dag.order {
        pushed[node] = pushed[node].max(dag.under_parents(node, &pushed));
    }
    for &node in dag.order.iter().rev() {
        lifted[node] = lifted[node].min(dag.over_children(node, &lifted));
    }
    let moved =
        |levels: &[isize]| levels.iter().zip(&preferred).filter(|(level, target)| level != target).count();
    // A new layer at the top would push the whole picture down.
    let cost = |levels: &[isize]| (moved(levels), levels.iter().any(|&level| level < 0));
    ranks(if cost(&lifted) < cost(&pushed) { &lifted } else { &pushed })
}

/// Each node's previous layer. A new node prefers to be beside its neighbours or, having none, where there is room.
fn preferred_layers(dag: &Dag, PreviousLayout { diagram, identity, .. }: PreviousLayout) -> Vec<isize> {
    let mut preferred =
        identity.iter().map(|old| old.map(|old| diagram.layer_of[old] as isize)).collect_vec();
    for &node in &dag.order {
        let under_parents = dag.parents[node].iter().filter_map(|&parent| Some(preferred[parent]? + 1)).max();
        preferred[node] = preferred[node].or(under_parents);
    }
    for &node in dag.order.iter().rev() {
        let over_children = dag.children[node].iter().filter_map(|&child| Some(preferred[child]? - 1)).min();
        preferred[node] = preferred[node].or(over_children);
    }
    let mut counts = preferred.iter().flatten().copied().counts();
    let full = counts.values().copied().fold(preferred.len().isqrt().max(2), usize::max);
    let mut spare = 0;
    let mut take_room = || {
        while counts.get(&spare).is_some_and(|&count| count >= full) {
            spare += 1;
        }
        *counts.entry(spare).or_default() += 1;
        spare
    };
    preferred.into_iter().map(|target| target.unwrap_or_else(&mut take_room)).collect()
}

/// With every node that has parents just under the lowest of them.
fn risen(dag: &Dag, mut levels: Vec<isize>) -> Vec<isize> {
    for &node in &dag.order {
        levels[node] = dag.under_parents(node, &levels);
    }
    levels
}

/// With every node that has children just over the highest of them.
fn sunk(dag: &Dag, mut levels: Vec<isize>) -> Vec<isize> {
    for &node in dag.order.iter().rev() {
        levels[node] = dag.over_children(node, &levels);
    }
    levels
}

/// Levels renumbered from 0, with none left empty.
fn ranks<Level: Ord>(levels: &[Level]) -> Vec<usize> {
    let distinct = levels.iter().sorted_unstable().dedup().collect_vec();
    levels.iter().map(|level| distinct.partition_point(|&other| other < level)).collect()
}

/// Folds each long row of leaves into a block. Every fold prolongs the wires of the leaves' parents, so no
/// row is made shorter than they are many.
fn wrap_leaves(dag: &Dag, mut layer_of: Vec<usize>) -> Vec<usize> {
    let leaves = (0..layer_of.len()).filter(|&node| dag.children[node].is_empty());
    let under_parents = |&leaf: &usize| dag.parents[leaf].iter().map(|&parent| layer_of[parent] + 1).max();
    for (layer, mut leaves) in leaves.into_group_map_by(under_parents) {
        let parents = leaves.iter().flat_map(|&leaf| dag.parents[leaf]).unique().count();
        let rows = leaves.len().div_ceil(layer_of.len().isqrt().max(parents).max(SHORTEST_ROW_OF_LEAVES));
        leaves.sort_by_cached_key(|&leaf| dag.parents[leaf].iter().sorted_unstable().collect_vec());
        for (at, &leaf) in leaves.iter().enumerate() {
            layer_of[leaf] = layer.unwrap_or(0) + at * rows / leaves.len();
        }
    }
    ranks(&layer_of)
}
