//! Crossing minimisation: orders each layer from left to right, by the barycentre heuristic.

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::ChaCha12Rng;
use rustc_hash::FxHashMap;

use super::PreviousLayout;
use super::layers::{LayeredGraph, note_positions};
use crate::progress::{Cancelled, Progress};

const SWEEPS: usize = 6;
/// Small graphs start again from shuffled rows, until about this many items have been tried in all.
const EFFORT: usize = 1_500;
const MOST_ATTEMPTS: usize = 16;

/// An order with few crossings. It stays close to the nodes' own order when that costs nothing.
pub fn minimise_crossings(layered: &mut LayeredGraph, progress: &Progress) -> Result<(), Cancelled> {
    let mut rng = ChaCha12Rng::seed_from_u64(0);
    let mut best = (usize::MAX, Vec::new());
    'search: for _ in 0..(EFFORT / layered.items.len().max(1)).clamp(1, MOST_ATTEMPTS) {
        let mut positions = layered.positions();
        for downward in [true, false].into_iter().cycle().take(SWEEPS) {
            progress.check()?;
            sweep(layered, downward, &mut positions);
            swap_neighbours(layered, &mut positions);
            let crossings = crossings(layered, &positions);
            if crossings < best.0 {
                best = (crossings, layered.rows.clone());
            }
            if crossings == 0 {
                break 'search;
            }
        }
        layered.rows.iter_mut().for_each(|row| row.shuffle(&mut rng));
    }
    layered.rows = best.1;
    Ok(())
}

/// The previous order, with whatever is new to a layer put near its neighbours.
pub fn keep(layered: &mut LayeredGraph, PreviousLayout { diagram, identity, .. }: PreviousLayout) {
    let mut wire_columns = FxHashMap::default();
    for (at, layer) in diagram.layers.iter().enumerate() {
        wire_columns.extend(layer.wires.iter().map(|wire| ((wire.source, at), wire.start.0)));
    }
    let mut columns = vec![None; layered.items.len()];
    for row in &layered.rows {
        let old_layers = row.iter().filter_map(|&item| Some(diagram.layer_of[(*identity.get(item)?)?]));
        let layer = old_layers.counts().into_iter().max_by_key(|&(layer, count)| (count, layer));
        for &item in row {
            let old_column = identity[layered.items[item].node].zip(layer).and_then(|(old, (layer, _))| {
                if layered.is_node(item) {
                    Some(diagram.areas[old].middle())
                } else {
                    wire_columns.get(&(old, layer)).copied()
                }
            });
            let above = layered.items[item].above.iter().filter_map(|&upper| columns[upper]);
            columns[item] = old_column.map(f64::from).or_else(|| mean(above));
        }
    }
    for row in layered.rows.iter_mut().rev() {
        for &item in row.iter() {
            let below = layered.items[item].below.iter().filter_map(|&lower| columns[lower]);
            columns[item] = columns[item].or_else(|| mean(below));
        }
        let column = |item: usize| columns[item].unwrap_or(f64::INFINITY);
        row.sort_by(|&a, &b| column(a).total_cmp(&column(b)));
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

/// Sorts each row by where its items' neighbours stand in the row before. An item with none stays put.
fn sweep(LayeredGraph { items, rows }: &mut LayeredGraph, downward: bool, positions: &mut [usize]) {
    let count = rows.len();
    for layer in (0..count).map(|step| if downward { step } else { count - 1 - step }) {
        let pull = |&item: &usize| {
            let neighbours = if downward { &items[item].above } else { &items[item].below };
            Some((mean(neighbours.iter().map(|&other| positions[other] as f64))?, item))
        };
        let mut pulled = rows[layer].iter().filter_map(pull).collect_vec();
        let slots = pulled.iter().map(|&(_, item)| positions[item]).collect_vec();
        pulled.sort_by(|a, b| a.0.total_cmp(&b.0));
        slots.into_iter().zip(pulled).for_each(|(slot, (_, item))| rows[layer][slot] = item);
        note_positions(&rows[layer], positions);
    }
}

/// Swaps each two items side by side whose links then cross less.
fn swap_neighbours(LayeredGraph { items, rows }: &mut LayeredGraph, positions: &mut [usize]) {
    for row in rows {
        for &item in row.iter() {
            items[item].above.sort_unstable_by_key(|&other| positions[other]);
            items[item].below.sort_unstable_by_key(|&other| positions[other]);
        }
        for at in 1..row.len() {
            let (left, right) = (&items[row[at - 1]], &items[row[at]]);
            if gain(&left.above, &right.above, positions) + gain(&left.below, &right.below, positions) > 0 {
                row.swap(at - 1, at);
            }
        }
        note_positions(row, positions);
    }
}

/// The crossings saved by swapping two items, given their sorted neighbours in one row.
fn gain(left: &[usize], right: &[usize], positions: &[usize]) -> isize {
    if left.len() > right.len() {
        return -gain(right, left, positions);
    }
    let balance = |&item: &usize| {
        let before = right.partition_point(|&other| positions[other] < positions[item]);
        let after = right.len() - right.partition_point(|&other| positions[other] <= positions[item]);
        before as isize - after as isize
    };
    left.iter().map(balance).sum()
}

/// How many pairs of links cross, counted with a Fenwick tree over each row.
fn crossings(layered: &LayeredGraph, positions: &[usize]) -> usize {
    let mut total = 0;
    for (upper, lower) in layered.rows.iter().tuple_windows() {
        let mut ended = vec![0; lower.len() + 1];
        for &item in upper {
            // Numbered from the right, so that a prefix of the tree holds the links that end further right.
            let ends = || layered.items[item].below.iter().map(|&end| lower.len() - positions[end]);
            for mut at in ends().map(|end| end - 1) {
                while at > 0 {
                    total += ended[at];
                    at &= at - 1;
                }
            }
            for mut at in ends() {
                while at < ended.len() {
                    ended[at] += 1;
                    at += at & at.wrapping_neg();
                }
            }
        }
    }
    total
}
