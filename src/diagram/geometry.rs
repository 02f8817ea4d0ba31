//! A finished diagram: where its nodes and wires lie, and which of them show in each cell of a window.

use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

/// A rectangle of cells. Diagrams outgrow the 16 bits that a terminal's coordinates have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn columns(self) -> Range<i32> {
        self.x..self.x + self.width
    }

    pub fn rows(self) -> Range<i32> {
        self.y..self.y + self.height
    }

    pub fn middle(self) -> i32 {
        self.x + self.width / 2
    }

    pub fn contains(self, x: i32, y: i32) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    pub fn overlaps(self, other: Self) -> bool {
        !shared(self.columns(), other.columns()).is_empty() && !shared(self.rows(), other.rows()).is_empty()
    }
}

pub(super) fn shared(a: Range<i32>, b: Range<i32>) -> Range<i32> {
    a.start.max(b.start)..a.end.min(b.end)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spacing {
    /// The columns between two nodes.
    pub gap: i32,
    /// The columns between a node and a wire that passes it.
    pub clearance: i32,
    /// The columns that may be added to the least width, so that nodes line up with their neighbours.
    pub slack: i32,
    /// The columns at each side of a node where no wire attaches. At least 1.
    pub inset: i32,
    /// The fewest rows between two layers. At least 1.
    pub channel: i32,
    /// The most columns that the nodes of one layer may take together. A previous diagram's layers overrule it.
    pub fold: Option<i32>,
}

/// A diagram whose layers and order a new one should keep.
#[derive(Clone, Copy)]
pub struct PreviousLayout<'a> {
    pub diagram: &'a Diagram,
    /// For each node, its number in that diagram.
    pub identity: &'a [Option<usize>],
    /// Whether nodes should keep their very columns, too.
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// One node's wire from one layer to the next: down from `start`, along the row `track`, and down each branch.
#[derive(Clone, Debug)]
pub struct Wire {
    pub source: usize,
    pub start: (i32, i32),
    /// A column to step aside to, and the row in which to do so, before going on down to the track.
    pub detour: Option<(i32, i32)>,
    pub track: i32,
    pub branches: Vec<WireBranch>,
}

#[derive(Clone, Copy, Debug)]
pub struct WireBranch {
    pub x: i32,
    /// `None` goes on through the next layer.
    pub child: Option<usize>,
}

impl Wire {
    /// The first and last column of its run along the track to `branches`.
    pub fn run(&self, branches: &[WireBranch]) -> (i32, i32) {
        let x = self.detour.unwrap_or(self.start).0;
        branches.iter().fold((x, x), |(first, last), branch| (first.min(branch.x), last.max(branch.x)))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    pub top: i32,
    /// From left to right, and never empty.
    pub nodes: Vec<usize>,
    /// Those that lead down from this layer.
    pub wires: Vec<Wire>,
}

#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub(super) size: Size,
    pub(super) areas: Vec<Area>,
    pub(super) layer_of: Vec<usize>,
    pub(super) children: Vec<Vec<usize>>,
    pub(super) layers: Vec<Layer>,
}

impl Diagram {
    pub fn size(&self) -> Size {
        self.size
    }

    pub fn area(&self, node: usize) -> Area {
        self.areas[node]
    }

    /// The nodes of each layer, from the top and from the left.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.layers.iter().map(|layer| layer.nodes.as_slice())
    }

    /// The nodes that lie at least partly in `window`.
    pub fn nodes_in(&self, window: Area) -> impl Iterator<Item = usize> {
        let nodes = self.layers[self.layers_in(window)].iter().flat_map(|layer| &layer.nodes);
        nodes.copied().filter(move |&node| self.areas[node].overlaps(window))
    }

    /// The layers whose nodes or wires may show in `window`.
    fn layers_in(&self, window: Area) -> Range<usize> {
        let before = |y: i32| self.layers.partition_point(|layer| layer.top < y);
        before(window.y + 1).saturating_sub(1)..before(window.rows().end)
    }

    /// Where an arrow key leads from `node`. Every node can be reached from every other.
    pub fn neighbour(&self, node: usize, direction: Direction) -> Option<usize> {
        let (from, layer) = (self.areas[node], self.layer_of[node]);
        let across = |other: usize| self.areas[other].middle() - from.middle();
        let nearest_in = |layer: usize| {
            self.layers.get(layer)?.nodes.iter().copied().min_by_key(|&other| across(other).abs())
        };
        let sign = match direction {
            Direction::Up => return nearest_in(layer.checked_sub(1)?),
            Direction::Down => return nearest_in(layer + 1),
            Direction::Left => -1,
            Direction::Right => 1,
        };
        let beyond = (0..self.areas.len()).filter(|&other| across(other) * sign > from.width / 4);
        beyond.min_by_key(|&other| (self.layer_of[other].abs_diff(layer), across(other).abs()))
    }

    /// The wires in `window` of the edges, as parent and child, that are `wanted`.
    pub fn rasterise(&self, window: Area, wanted: impl Fn(usize, usize) -> bool) -> WireGrid {
        let mut grid =
            WireGrid { window, cells: vec![WireCell::Blank; (window.width * window.height) as usize] };
        let mut deepest = FxHashMap::default();
        for at in self.layers_in(window) {
            let Some(next) = self.layers.get(at + 1) else { break };
            let near = |wire: &&Wire| {
                let (first, last) = wire.run(&wire.branches);
                first.min(wire.start.0) < window.columns().end && last.max(wire.start.0) >= window.x
            };
            for wire in self.layers[at].wires.iter().filter(near) {
                let reach = || {
                    let children = self.children[wire.source].iter().filter(|&&c| wanted(wire.source, c));
                    children.map(|&child| self.layer_of[child]).max().unwrap_or(0)
                };
                let mut is_wanted = |branch: &WireBranch| match branch.child {
                    Some(child) => wanted(wire.source, child),
                    None => *deepest.entry(wire.source).or_insert_with(reach) > at + 1,
                };
                let branches: Vec<WireBranch> =
                    wire.branches.iter().copied().filter(|b| is_wanted(b)).collect();
                if !branches.is_empty() {
                    grid.draw(wire, &branches, self.layer_of[wire.source] == at, next.top);
                }
            }
        }
        grid
    }
}

/// The sides of a cell that a wire touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arms {
    pub up: bool,
    pub down: bool,
    pub left: bool,
    pub right: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WireCell {
    #[default]
    Blank,
    /// One wire, which may turn or fork. Where two cross, only the upright one shows.
    Line(Arms),
    /// The end of an edge, just above its child.
    Arrow,
    /// Where a wire leaves a node, in the node's own last row.
    Root,
}

pub struct WireGrid {
    window: Area,
    cells: Vec<WireCell>,
}

impl WireGrid {
    /// The cell at a place in the diagram.
    pub fn at(&self, x: i32, y: i32) -> WireCell {
        self.index(x, y).map_or(WireCell::Blank, |index| self.cells[index])
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        let Area { x: left, y: top, width, .. } = self.window;
        self.window.contains(x, y).then(|| ((y - top) * width + x - left) as usize)
    }

    fn set(&mut self, x: i32, y: i32, cell: WireCell) {
        if let Some(index) = self.index(x, y) {
            self.cells[index] = cell;
        }
    }

    fn draw(&mut self, wire: &Wire, branches: &[WireBranch], leaves_node: bool, next_top: i32) {
        let (mut x, mut y) = wire.start;
        if leaves_node {
            self.set(x, y - 1, WireCell::Root);
        }
        if let Some((aside, row)) = wire.detour {
            self.fork((x, y), row, (x, aside), [aside], row + 1);
            (x, y) = (aside, row + 1);
        }
        self.fork((x, y), wire.track, wire.run(branches), branches.iter().map(|branch| branch.x), next_top);
        for branch in branches.iter().filter(|branch| branch.child.is_some()) {
            self.set(branch.x, next_top - 1, WireCell::Arrow);
        }
    }

    /// Draws down from a cell to `row`, along it from `first` to `last`, and down each column of `drops`
    /// until the row `end`.
    fn fork(
        &mut self,
        (x, y): (i32, i32),
        row: i32,
        (first, last): (i32, i32),
        drops: impl IntoIterator<Item = i32>,
        end: i32,
    ) {
        let arms = |column, down| Arms { up: column == x, down, left: column > first, right: column < last };
        self.upright(x, y..row);
        if self.window.rows().contains(&row) {
            for column in shared(first..last + 1, self.window.columns()) {
                if self.at(column, row) == WireCell::Blank {
                    self.set(column, row, WireCell::Line(arms(column, false)));
                }
            }
        }
        for column in drops {
            self.set(column, row, WireCell::Line(arms(column, true)));
            self.upright(column, row + 1..end);
        }
    }

    fn upright(&mut self, x: i32, rows: std::ops::Range<i32>) {
        if self.window.columns().contains(&x) {
            let line = WireCell::Line(Arms { up: true, down: true, ..Arms::default() });
            shared(rows, self.window.rows()).for_each(|y| self.set(x, y, line));
        }
    }
}
