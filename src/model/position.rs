//! Where a node's author put it on the page.

/// The centre of a node in pixels, with y running down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}

impl Position {
    /// `None` unless both are numbers that other tools can hold as integers.
    pub fn new(x: f64, y: f64) -> Option<Self> {
        const FURTHEST: f64 = 1e8;
        (x.abs() <= FURTHEST && y.abs() <= FURTHEST).then_some(Self { x, y })
    }
}
