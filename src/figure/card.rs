//! One node: its size, its outline and what stands inside.

use itertools::Itertools;

use super::geometry::{Bounds, Point};
use super::scene::{Anchor, Colour, Font, Scene, Style};
use crate::model::sketch::{Card, CardKind, Curve, Found, StateRow};
use crate::text::Rich;

const TITLE: Font = Font::new(12.0, Colour::Ink).bold();
const BODY: Font = Font::new(11.0, Colour::Ink);
const TICKS: Font = Font::new(9.0, Colour::Grey);
const LINE: f64 = 15.0;
const PADDING: f64 = 7.0;
const SHORTEST_BAR: f64 = 44.0;
const PLOT: Point = Point::new(130.0, 52.0);
const RADIUS: f64 = 6.0;
/// How far the two points of a utility's hexagon stand out.
const TIP: f64 = 14.0;
/// A label wraps at this many letters, and is cut after so many lines.
const LONGEST_LINE: usize = 24;
const MOST_LINES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Outline {
    Oval,
    Rounded,
    Square,
    Hexagon,
}

pub(super) struct MeasuredCard<'a> {
    card: &'a Card,
    outline: Outline,
    title: Vec<String>,
    /// The widths of the states and of their figures.
    columns: [f64; 2],
    pub size: Point,
}

fn font_of(row: &StateRow) -> Font {
    Font { is_bold: row.stands_out, ..BODY }
}

/// The pale colour of a node with such a finding, and the full one.
pub(super) fn colours_of(found: Found) -> (Colour, Colour) {
    match found {
        Found::Observed => (Colour::PaleGreen, Colour::Green),
        Found::Forced => (Colour::PaleRed, Colour::Red),
        Found::Partly => (Colour::PalePurple, Colour::Purple),
    }
}

impl<'a> MeasuredCard<'a> {
    pub fn new(card: &'a Card) -> Self {
        let outline = match card.kind {
            CardKind::Chance if card.is_bare() => Outline::Oval,
            CardKind::Chance => Outline::Rounded,
            CardKind::Decision => Outline::Square,
            CardKind::Utility => Outline::Hexagon,
        };
        let label = Rich::from(card.label.as_str());
        // A name of one word is never broken, unless it is very long.
        let longest = if card.label.contains(' ') { LONGEST_LINE } else { 2 * LONGEST_LINE };
        let title = label.wrapped_within(longest, MOST_LINES).iter().map(Rich::to_string).collect_vec();
        let widest = |text: fn(&StateRow) -> &str| {
            card.rows.iter().map(|row| font_of(row).width(text(row))).fold(0.0, f64::max)
        };
        let columns = [widest(|row| &row.state), widest(|row| &row.figure)];
        let plot = card.curve.as_ref().map_or(Point::zeros(), |_| PLOT);
        let rows =
            if card.rows.is_empty() { 0.0 } else { columns[0] + SHORTEST_BAR + columns[1] + 2.0 * PADDING };
        let lines =
            title.iter().map(|line| TITLE.width(line)).chain(card.notes.iter().map(|note| BODY.width(note)));
        let text = Point::new(
            lines.fold(rows.max(plot.x), f64::max),
            LINE * (title.len() + card.rows.len() + card.notes.len()) as f64 + plot.y,
        );
        let size = match outline {
            Outline::Oval if title.len() == 1 => Point::new(1.1 * text.x + 24.0, 34.0),
            Outline::Oval => 1.25 * text + Point::new(16.0, 14.0),
            Outline::Hexagon => text.add_scalar(2.0 * PADDING) + Point::new(2.0 * TIP, 0.0),
            Outline::Rounded | Outline::Square => text.add_scalar(2.0 * PADDING),
        };
        Self { card, outline, title, columns, size }
    }

    /// Whether the point at `offset` from the centre lies inside the outline.
    pub fn holds(&self, offset: Point) -> bool {
        let share = offset.abs().component_div(&(self.size / 2.0));
        match self.outline {
            Outline::Oval => share.norm() <= 1.0,
            Outline::Hexagon => share.y <= 1.0 && offset.x.abs() <= self.size.x / 2.0 - TIP * share.y,
            Outline::Rounded | Outline::Square => share.max() <= 1.0,
        }
    }

    fn trace(&self, bounds: Bounds, style: Style, scene: &mut Scene) {
        match self.outline {
            Outline::Oval => scene.ellipse(bounds, style),
            Outline::Rounded => scene.rectangle(bounds, RADIUS, style),
            Outline::Square => scene.rectangle(bounds, 0.0, style),
            Outline::Hexagon => {
                let tip = TIP / self.size.x;
                let corners =
                    [(0.0, 0.5), (tip, 1.0), (1.0 - tip, 1.0), (1.0, 0.5), (1.0 - tip, 0.0), (tip, 0.0)];
                scene.polygon(corners.map(|(across, up)| bounds.at(across, up)), style);
            }
        }
    }

    pub fn draw(&self, bounds: Bounds, scene: &mut Scene) {
        let card = self.card;
        let (tint, strong) = match (card.found, card.kind) {
            (Some(found), _) => colours_of(found),
            (None, CardKind::Chance) if card.is_bare() => (Colour::Paper, Colour::Blue),
            (None, CardKind::Chance) => (Colour::PaleGrey, Colour::Blue),
            (None, CardKind::Decision) => (Colour::PaleBlue, Colour::Blue),
            (None, CardKind::Utility) => (Colour::PaleYellow, Colour::Blue),
        };
        let border =
            if card.found.is_some() { Style::stroke(strong, 1.8) } else { Style::stroke(Colour::Grey, 1.0) };
        let (left, width) = (bounds.min.x + PADDING, self.size.x - 2.0 * PADDING);
        let has_header = !card.is_bare() && self.outline != Outline::Hexagon;
        let mut top = bounds.centre().y - LINE * (self.title.len() + card.notes.len()) as f64 / 2.0;
        if has_header {
            // The body is laid over the tint, and then squared off where it meets the header.
            top = bounds.min.y + PADDING / 2.0;
            let foot = top + LINE * self.title.len() as f64 + PADDING / 2.0;
            self.trace(bounds, Style::fill(tint), scene);
            let body = Bounds { min: Point::new(bounds.min.x, foot), ..bounds };
            self.trace(body, Style::fill(Colour::Paper), scene);
            scene.rectangle(
                Bounds::new(body.min.x, foot, self.size.x, RADIUS),
                0.0,
                Style::fill(Colour::Paper),
            );
        }
        self.trace(bounds, Style { fill: (!has_header).then_some(tint), ..border }, scene);
        let mut take = |height: f64| {
            top += height;
            Bounds::new(left, top - height, width, height)
        };
        for line in &self.title {
            let font = Font { is_bold: !card.is_bare(), ..TITLE };
            scene.text(take(LINE).centre(), line, Anchor::Middle, font);
        }
        take(if has_header { PADDING } else { 0.0 });
        for row in &card.rows {
            self.draw_row(row, take(LINE), strong, scene);
        }
        if let Some(curve) = &card.curve {
            draw_curve(curve, take(PLOT.y), scene);
        }
        for note in &card.notes {
            scene.text(take(LINE).centre(), note, Anchor::Middle, BODY);
        }
    }

    fn draw_row(&self, row: &StateRow, line: Bounds, colour: Colour, scene: &mut Scene) {
        let [before, after] = self.columns.map(|width| Point::new(width + PADDING, 3.0));
        let track = Bounds { min: line.min + before, max: line.max - after };
        scene.text(line.at(0.0, 0.5), &row.state, Anchor::Start, font_of(row));
        scene.rectangle(track, 0.0, Style::fill(Colour::PaleGrey));
        let (foot, tip) = row.bar;
        if foot != tip {
            let fill = Style::fill(if tip < foot { Colour::Red } else { colour });
            scene.rectangle(Bounds::between(track.at(foot, 0.0), track.at(tip, 1.0)), 0.0, fill);
        }
        scene.text(line.at(1.0, 0.5), &row.figure, Anchor::End, font_of(row));
    }
}

fn draw_curve(Curve { heights, ticks }: &Curve, room: Bounds, scene: &mut Scene) {
    let plot = Bounds { min: room.min + Point::new(0.0, 2.0), max: room.max - Point::new(0.0, 14.0) };
    let point = |(at, &height): (usize, &f64)| plot.at(at as f64 / (heights.len() - 1) as f64, height);
    let (curve, feet) = (heights.iter().enumerate().map(point), [plot.at(1.0, 0.0), plot.at(0.0, 0.0)]);
    scene.polygon(curve.clone().chain(feet), Style::fill(Colour::PaleBlue));
    scene.line(curve, Style::stroke(Colour::Blue, 1.2));
    scene.line(feet, Style::stroke(Colour::Grey, 0.8));
    for (share, label) in ticks {
        let (foot, reach) = (plot.at(*share, 0.0), TICKS.width(label) / 2.0);
        scene.line([foot, foot + Point::new(0.0, 3.0)], Style::stroke(Colour::Grey, 0.8));
        let x = foot.x.max(room.min.x + reach).min(room.max.x - reach);
        scene.text(Point::new(x, foot.y + 8.5), label, Anchor::Middle, TICKS);
    }
}
