//! Points and rectangles in pixels, with y running down, and an index that finds the rectangles near a place.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

pub type Point = nalgebra::Vector2<f64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The top left corner.
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self::between(Point::new(x, y), Point::new(x + width, y + height))
    }

    pub fn between(a: Point, b: Point) -> Self {
        Self { min: a.inf(&b), max: a.sup(&b) }
    }

    pub fn around(centre: Point, size: Point) -> Self {
        Self::between(centre - size / 2.0, centre + size / 2.0)
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) / 2.0
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    /// The point at these shares of the width and the height, from the bottom left as in a plot.
    pub fn at(self, across: f64, up: f64) -> Point {
        Point::new(self.min.x + across * self.size().x, self.max.y - up * self.size().y)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min.add_scalar(-by), max: self.max.add_scalar(by) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min < other.max && other.min < self.max
    }

    /// How far along the segment from `a` to `b` it enters and leaves, by the method of Liang and Barsky.
    pub fn crossing(self, a: Point, b: Point) -> Option<(f64, f64)> {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for axis in 0..2 {
            let run = b[axis] - a[axis];
            if run != 0.0 {
                let [one, other] = [self.min, self.max].map(|side| (side[axis] - a[axis]) / run);
                (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
            } else if a[axis] < self.min[axis] || a[axis] > self.max[axis] {
                return None;
            }
        }
        (enters <= leaves).then_some((enters, leaves))
    }

    /// The pieces of the line through `points` that lie inside.
    pub fn clipped(self, points: impl Iterator<Item = Point>) -> Vec<Vec<Point>> {
        let mut pieces: Vec<Vec<Point>> = Vec::new();
        for (a, b) in points.filter(|point| point.sum().is_finite()).tuple_windows() {
            let Some((enters, leaves)) = self.crossing(a, b) else { continue };
            match pieces.last_mut().filter(|_| enters == 0.0) {
                Some(piece) => piece.push(a.lerp(&b, leaves)),
                None => pieces.push(vec![a.lerp(&b, enters), a.lerp(&b, leaves)]),
            }
        }
        pieces
    }
}

/// Numbered rectangles, by the squares of a grid that they touch.
#[derive(Default)]
pub(super) struct Grid(FxHashMap<(i64, i64), Vec<(usize, Bounds)>>);

impl Grid {
    pub const SIDE: f64 = 200.0;

    fn squares(bounds: Bounds) -> impl Iterator<Item = (i64, i64)> {
        let [min, max] = [bounds.min, bounds.max].map(|at| at.map(|x| (x / Self::SIDE).floor() as i64));
        iproduct!(min.x..=max.x, min.y..=max.y)
    }

    pub fn insert(&mut self, number: usize, bounds: Bounds) {
        for square in Self::squares(bounds) {
            self.0.entry(square).or_default().push((number, bounds));
        }
    }

    /// Those that overlap `bounds`. One may come more than once.
    pub fn overlapping(&self, bounds: Bounds) -> impl Iterator<Item = (usize, Bounds)> {
        let near = Self::squares(bounds).filter_map(|square| self.0.get(&square)).flatten();
        near.copied().filter(move |(_, other)| other.overlaps(bounds))
    }
}
