//! Where a node's author put it on the page.

/// The centre of a node in pixels, with y running down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub x: f64,
    pub y: f64,
}
