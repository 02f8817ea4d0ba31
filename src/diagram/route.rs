//! Channel routing: leads the wires through the channel under each layer, and so settles every row.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::geometry::{Area, Layer, Size, Spacing, Wire, WireBranch, shared};
use super::layers::LayeredGraph;
use crate::progress::{Cancelled, Progress};

/// How far apart the corners of two wires stay, across and down. At a glance, closer ones would seem joined.
const CORNERS_APART: (i32, usize) = (3, 2);

/// Sets the row of every area, and gives the layers and the size of the whole.
pub fn down(
    layered: &LayeredGraph,
    areas: &mut [Area],
    spacing: Spacing,
    progress: &Progress,
) -> Result<(Vec<Layer>, Size), Cancelled> {
    let (mut layers, mut size, mut top) = (Vec::new(), Size::default(), 0);
    for (at, row) in layered.rows.iter().enumerate() {
        for &item in row {
            areas[item].y = top;
            size.width = size.width.max(areas[item].columns().end);
            size.height = size.height.max(areas[item].rows().end);
        }
        let ports = Ports { layered, areas, inset: spacing.inset };
        let mut wires = ports.wires(row, layered.rows.get(at + 1).map_or(&[], Vec::as_slice));
        let tracks = lay_tracks(&mut wires, progress)?;
        let next_top = size.height + spacing.channel.max(tracks + 1);
        let first_track = next_top - 1 - tracks;
        for wire in &mut wires {
            wire.track += first_track;
            if let Some((x, y)) = &mut wire.detour {
                *y += first_track;
                size.width = size.width.max(*x + 1);
            }
        }
        let nodes = row.iter().copied().filter(|&item| layered.is_node(item)).collect();
        layers.push(Layer { top, nodes, wires });
        top = next_top;
    }
    Ok((layers, size))
}

/// Chooses the columns at which wires leave and enter items.
struct Ports<'a> {
    layered: &'a LayeredGraph,
    areas: &'a [Area],
    inset: i32,
}

impl Ports<'_> {
    fn span(&self, item: usize) -> Range<i32> {
        let inset = if self.layered.is_node(item) { self.inset } else { 0 };
        self.areas[item].x + inset..self.areas[item].columns().end - inset
    }

    /// The middle of the item, unless another column lets its wire run straight.
    fn exit(&self, item: usize) -> i32 {
        let below = &self.layered.items[item].below;
        let ahead = below.iter().find(|&&lower| below.len() == 1 || !self.layered.is_node(lower));
        let straight =
            ahead.map(|&lower| shared(self.span(item), self.span(lower))).filter(|s| !s.is_empty());
        straight.map_or(self.areas[item].middle(), |columns| columns.start.midpoint(columns.end))
    }

    /// The wires from the row `upper` to the row `lower`, from left to right.
    fn wires(&self, upper: &[usize], lower: &[usize]) -> Vec<Wire> {
        let items = &self.layered.items;
        let sources = upper.iter().copied().filter(|&item| !items[item].below.is_empty()).collect_vec();
        let wire_of: FxHashMap<usize, usize> = sources.iter().copied().zip(0..).collect();
        let wire = |&item: &usize| {
            let start = (self.exit(item), self.areas[item].rows().end);
            Wire { source: items[item].node, start, detour: None, track: 0, branches: Vec::new() }
        };
        let mut wires = sources.iter().map(wire).collect_vec();
        let exits: FxHashSet<i32> = wires.iter().map(|wire| wire.start.0).collect();
        for &item in lower {
            let arriving =
                items[item].above.iter().map(|upper| wire_of[upper]).sorted_unstable().collect_vec();
            let from = arriving.iter().map(|&wire| wires[wire].start.0).collect_vec();
            let child = self.layered.is_node(item).then_some(item);
            for (wire, x) in arriving.into_iter().zip(entries(&from, self.span(item), &exits)) {
                wires[wire].branches.push(WireBranch { x, child });
            }
        }
        wires
    }
}

/// A column of `span` for each wire that comes `from` these sorted columns. A wire over the span drops
/// straight in, and the others spread over the room on their side.
fn entries(from: &[i32], span: Range<i32>, exits: &FxHashSet<i32>) -> Vec<i32> {
    let spread = |count: usize, room: Range<i32>| {
        (1..=count as i32).map(move |nth| room.start + (room.end - room.start) * nth / (count as i32 + 1))
    };
    let (first, end) = (from.partition_point(|&x| x < span.start), from.partition_point(|&x| x < span.end));
    let targets = match &from[first..end] {
        [] => spread(from.len(), span.clone()).collect_vec(),
        straight => (spread(first, span.start..straight[0] - 1).chain(straight.iter().copied()))
            .chain(spread(from.len() - end, from[end - 1] + 2..span.end))
            .collect(),
    };
    let mut taken: FxHashSet<i32> = from[first..end].iter().copied().collect();
    let mut nearest_free = |target: i32| {
        let outward = (0..=span.len() as i32 + 2).flat_map(|step| [target + step, target - step]);
        let mut free = outward.filter(|x| span.contains(x) && !taken.contains(x));
        let clear = |x: &i32| !exits.contains(x) && !taken.contains(&(x - 1)) && !taken.contains(&(x + 1));
        let x = free.clone().find(clear).or_else(|| free.next()).expect("nodes are widened for their arrows");
        taken.insert(x);
        x
    };
    let entry = |(x, target)| if span.contains(x) { target } else { nearest_free(target) };
    from.iter().zip(targets).map(entry).collect()
}

/// The runs on each track, as their first and last columns.
#[derive(Default)]
struct Tracks(Vec<BTreeMap<i32, i32>>);

impl Tracks {
    /// Puts a run on the first track from `floor` on that has room for it.
    fn lay(&mut self, (first, last): (i32, i32), floor: usize) -> usize {
        let has_room = |runs: &BTreeMap<i32, i32>| {
            let before = runs.range(..last + CORNERS_APART.0).next_back();
            before.is_none_or(|(_, end)| end + CORNERS_APART.0 <= first)
        };
        let track = floor + self.0.iter().skip(floor).take_while(|runs| !has_room(runs)).count();
        self.0.resize_with(self.0.len().max(track + 1), BTreeMap::new);
        self.0[track].insert(first, last);
        track
    }
}

/// Numbers the track of each wire, and says how many there are. A wire that starts in a column where
/// another ends must turn off above it; where that demand goes round in a circle, one takes a detour.
fn lay_tracks(wires: &mut [Wire], progress: &Progress) -> Result<i32, Cancelled> {
    let ends = wires.iter().enumerate().flat_map(|(at, wire)| wire.branches.iter().map(move |b| (b.x, at)));
    let ending_in: FxHashMap<i32, usize> = ends.collect();
    let mut used: FxHashSet<i32> = wires.iter().map(|w| w.start.0).chain(ending_in.keys().copied()).collect();
    let beneath =
        |(at, wire): (usize, &Wire)| ending_in.get(&wire.start.0).copied().filter(|&other| other != at);
    let mut beneath = wires.iter().enumerate().map(beneath).collect_vec();
    let (mut waits, mut floors) = (vec![0; wires.len()], vec![0; wires.len()]);
    beneath.iter().flatten().for_each(|&wire| waits[wire] += 1);
    let turns =
        wires.iter().zip(0..).map(|(wire, at): (_, usize)| Reverse((precedence(wire), at))).collect_vec();
    let mut ready: BinaryHeap<_> = turns.iter().copied().filter(|turn| waits[turn.0.1] == 0).collect();
    let (mut tracks, mut circling) = (Tracks::default(), 0..wires.len());
    loop {
        progress.check()?;
        let (at, track) = if let Some(Reverse((_, at))) = ready.pop() {
            let (first, last) = wires[at].run(&wires[at].branches);
            let track = if first == last { 0 } else { tracks.lay((first, last), floors[at]) };
            wires[at].track = track as i32;
            (at, track)
        } else if let Some(at) = circling.find(|&at| waits[at] > 0) {
            let from = wires[at].start.0;
            let aside = (from..i32::MAX).find(|&x| used.insert(x)).expect("some column is free");
            let track = tracks.lay((from, aside), 0);
            (wires[at].detour, floors[at]) = (Some((aside, track as i32)), floors[at].max(track + 1));
            (at, track)
        } else {
            return Ok(tracks.0.len() as i32);
        };
        if let Some(lower) = beneath[at].take() {
            floors[lower] = floors[lower].max(track + CORNERS_APART.1);
            waits[lower] -= 1;
            ready.extend((waits[lower] == 0).then_some(turns[lower]));
        }
    }
}

/// Of wires that head the same way, the one in front turns first, so that they do not cross.
fn precedence(wire: &Wire) -> (bool, i32) {
    let (x, (first, last)) = (wire.start.0, wire.run(&wire.branches));
    let heads_right = last - x > x - first;
    (heads_right, if heads_right { -x } else { x })
}
