//! Shapes and text, in the order in which they are painted.

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;

use super::geometry::{Bounds, Point};
use crate::text::cells;

const MARGIN: f64 = 8.0;

/// For white paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    Ink,
    Grey,
    PaleGrey,
    Paper,
    Blue,
    PaleBlue,
    Green,
    PaleGreen,
    Red,
    PaleRed,
    Purple,
    PalePurple,
    PaleYellow,
}

impl Colour {
    pub(super) fn hex(self) -> &'static str {
        match self {
            Self::Ink => "22272E",
            Self::Grey => "69717C",
            Self::PaleGrey => "E9ECEF",
            Self::Paper => "FFFFFF",
            Self::Blue => "3B75B8",
            Self::PaleBlue => "B9D1EC",
            Self::Green => "2B7D4F",
            Self::PaleGreen => "C4E3CE",
            Self::Red => "C23B32",
            Self::PaleRed => "F6CFCA",
            Self::Purple => "8A4FA8",
            Self::PalePurple => "DCC6E8",
            Self::PaleYellow => "FBF0CF",
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub fill: Option<Colour>,
    /// With its width.
    pub stroke: Option<(Colour, f64)>,
    /// The lengths of a dash and of the gap after it.
    pub dash: Option<(f64, f64)>,
}

impl Style {
    pub fn fill(colour: Colour) -> Self {
        Self { fill: Some(colour), ..Self::default() }
    }

    pub fn stroke(colour: Colour, width: f64) -> Self {
        Self { stroke: Some((colour, width)), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Font {
    pub size: f64,
    pub colour: Colour,
    pub is_bold: bool,
    /// Whether it reads from bottom to top.
    pub is_turned: bool,
}

impl Font {
    pub const fn new(size: f64, colour: Colour) -> Self {
        Self { size, colour, is_bold: false, is_turned: false }
    }

    pub const fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// About what `text` takes in Helvetica. The reader's font is unknown, so this errs on the wide side.
    pub fn width(self, text: &str) -> f64 {
        let ems = |letter: &str| match letter.chars().next().unwrap_or(' ') {
            'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '!' | '\'' | '|' => 0.28,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '/' => 0.36,
            'm' | 'w' | 'M' | 'W' | '%' => 0.89,
            '@' | '…' => 1.0,
            other if other.is_uppercase() => 0.73,
            other if other.is_ascii() => 0.57,
            _ if cells::width(letter) > 1 => 1.0,
            _ => 0.64,
        };
        text.graphemes(true).map(ems).sum::<f64>() * self.size * if self.is_bold { 1.07 } else { 1.0 }
    }
}

/// The part of a text that lies at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Segment {
    Line(Point),
    /// A cubic Bézier curve: its two controls and its end.
    Curve([Point; 3]),
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Path { start: Point, segments: Vec<Segment>, is_closed: bool, style: Style },
    Rectangle { bounds: Bounds, radius: f64, style: Style },
    Ellipse { bounds: Bounds, style: Style },
    Text { baseline: Point, text: String, anchor: Anchor, font: Font },
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(super) shapes: Vec<Shape>,
    extent: Option<Bounds>,
}

impl Scene {
    /// All that has been drawn, with a margin.
    pub fn page(&self) -> Bounds {
        self.extent.unwrap_or(Bounds::new(0.0, 0.0, 0.0, 0.0)).grown(MARGIN)
    }

    fn add(&mut self, shape: Shape, bounds: Bounds) {
        self.extent = Some(self.extent.map_or(bounds, |extent| extent.union(bounds)));
        self.shapes.push(shape);
    }

    pub fn rectangle(&mut self, bounds: Bounds, radius: f64, style: Style) {
        self.add(Shape::Rectangle { bounds, radius, style }, bounds);
    }

    pub fn ellipse(&mut self, bounds: Bounds, style: Style) {
        self.add(Shape::Ellipse { bounds, style }, bounds);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, style: Style) {
        self.through(points, false, style);
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Point>, style: Style) {
        self.through(corners, true, style);
    }

    pub fn cross(&mut self, centre: Point, reach: f64, style: Style) {
        for arm in [Point::new(reach, reach), Point::new(reach, -reach)] {
            self.line([centre - arm, centre + arm], style);
        }
    }

    fn through(&mut self, points: impl IntoIterator<Item = Point>, is_closed: bool, style: Style) {
        let mut points = points.into_iter().dedup();
        if let Some(start) = points.next() {
            self.path(start, points.map(Segment::Line).collect(), is_closed, style);
        }
    }

    pub(super) fn path(&mut self, start: Point, segments: Vec<Segment>, is_closed: bool, style: Style) {
        let reach = |segment: &Segment| match *segment {
            Segment::Line(end) => Bounds::between(end, end),
            Segment::Curve([a, b, end]) => Bounds::between((a + b) / 2.0, end),
        };
        let bounds = segments.iter().map(reach).fold(Bounds::between(start, start), Bounds::union);
        self.add(Shape::Path { start, segments, is_closed, style }, bounds);
    }

    /// One line, whose middle is level with `at`.
    pub fn text(&mut self, at: Point, text: &str, anchor: Anchor, font: Font) {
        if text.is_empty() {
            return;
        }
        let turned = |x: f64, y: f64| if font.is_turned { Point::new(y, -x) } else { Point::new(x, y) };
        // XML has no way to write the last two code points of the first plane.
        let text = cells::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        let width = font.width(&text);
        let before = width * f64::from(anchor as u8) / 2.0;
        let bounds = Bounds::between(
            at - turned(before, font.size / 2.0),
            at + turned(width - before, font.size / 2.0),
        );
        self.add(Shape::Text { baseline: at + turned(0.0, 0.35 * font.size), text, anchor, font }, bounds);
    }
}

/// A length, to a hundredth.
pub(super) fn rounded(length: f64) -> f64 {
    // Adding zero drops the sign of a negative zero.
    (length * 100.0).round() / 100.0 + 0.0
}
