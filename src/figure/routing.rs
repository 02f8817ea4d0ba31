//! Leads an edge straight to its child if nothing is in the way, and else by a short way round the cards that are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::geometry::{Bounds, Grid, Point};

/// No edge comes closer than this to another's card.
const CLEARANCE: f64 = 4.0;
/// How far from a card's corner the edges turn. They take these in turn, so that they can be told apart.
const LANES: [f64; 4] = [10.0, 14.0, 18.0, 21.0];
/// After so many tries, an edge goes straight, behind the cards.
const MOST_TRIES: usize = 3_000;
/// Overrating the way that is left finds a nearly shortest way much sooner.
const HASTE: f64 = 1.15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stop {
    Start,
    /// A card, and which of its corners.
    Corner(usize, u8),
    End,
}

pub(super) struct Router<'a> {
    cards: &'a [Bounds],
    grid: Grid,
    /// How many edges turn at each corner.
    turns: FxHashMap<Stop, usize>,
}

impl<'a> Router<'a> {
    pub fn new(cards: &'a [Bounds]) -> Self {
        let mut grid = Grid::default();
        for (card, bounds) in cards.iter().enumerate() {
            grid.insert(card, bounds.grown(CLEARANCE));
        }
        Self { cards, grid, turns: FxHashMap::default() }
    }

    /// The corners of a way from inside the card `parent` to inside `child`.
    pub fn route(&mut self, parent: usize, child: usize) -> Vec<Point> {
        let (from, to) = (self.cards[parent], self.cards[child]);
        let centres = [from.centre(), to.centre()];
        if self.obstacle(centres, [parent, child]).is_none() {
            return centres.into();
        }
        let ends = [facing(from, to), facing(to, from)];
        self.search(ends, [parent, child]).unwrap_or(ends.into())
    }

    /// The first card on the way from `a` to `b`, other than the edge's `own`.
    fn obstacle(&self, [a, b]: [Point; 2], own: [usize; 2]) -> Option<usize> {
        let pieces = ((b - a).norm() / Grid::SIDE).ceil().max(1.0);
        (0..pieces as usize).find_map(|piece| {
            let [from, to] = [piece, piece + 1].map(|end| a.lerp(&b, end as f64 / pieces));
            let near =
                self.grid.overlapping(Bounds::between(from, to)).filter(|(card, _)| !own.contains(card));
            let hits = near.filter_map(|(card, bounds)| Some((bounds.crossing(from, to)?.0, card)));
            hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, card)| card)
        })
    }

    /// A* over the corners of cards. A leg is tested only when its turn comes, and if it is blocked, legs to the
    /// corners of what blocks it take its place.
    fn search(&mut self, [start, end]: [Point; 2], own: [usize; 2]) -> Option<Vec<Point>> {
        let place = |stop: Stop| match stop {
            Stop::Start => start,
            Stop::End => end,
            Stop::Corner(card, corner) => {
                let lane = LANES[self.turns.get(&stop).unwrap_or(&0) % LANES.len()];
                self.cards[card].grown(lane).at(f64::from(corner % 2), f64::from(corner / 2))
            }
        };
        // For each stop that is reached, the length of the way there and the stop before it.
        let mut reached = FxHashMap::from_iter([(Stop::Start, (0.0, Stop::Start))]);
        let mut legs = BinaryHeap::from([Reverse((0, Stop::Start, Stop::End))]);
        let mut blocked = FxHashSet::default();
        for _ in 0..MOST_TRIES {
            let Reverse((_, from, to)) = legs.pop()?;
            if reached.contains_key(&to) {
                continue;
            }
            let (here, so_far) = (place(from), reached[&from].0);
            let length_to = |stop| so_far + (place(stop) - here).norm();
            let estimate = |stop| (length_to(stop) + HASTE * (end - place(stop)).norm()) as u64;
            if let Some(card) = self.obstacle([here, place(to)], own) {
                if blocked.insert((from, card)) {
                    let corners = (0..4).map(|corner| Stop::Corner(card, corner));
                    legs.extend(corners.map(|corner| Reverse((estimate(corner), from, corner))));
                }
                continue;
            }
            reached.insert(to, (length_to(to), from));
            if to == Stop::End {
                let before = |&stop: &Stop| (stop != Stop::Start).then(|| reached[&stop].1);
                let stops: Vec<Stop> = std::iter::successors(Some(to), before).collect();
                let way = stops.iter().rev().map(|&stop| place(stop)).collect();
                for stop in stops {
                    *self.turns.entry(stop).or_default() += 1;
                }
                return Some(way);
            }
            legs.push(Reverse((estimate(to), to, Stop::End)));
        }
        None
    }
}

/// A point just inside the top or the foot of `card`, if `other` lies wholly beyond that. From there, an edge
/// misses the cards that stand beside it.
fn facing(card: Bounds, other: Bounds) -> Point {
    let (centre, toward) = (card.centre(), (other.centre() - card.centre()).normalize());
    if other.min.y < card.max.y && card.min.y < other.max.y {
        return centre;
    }
    centre + Point::new(0.25 * card.size().x * toward.x, (card.size().y / 2.0 - 5.0).copysign(toward.y))
}
