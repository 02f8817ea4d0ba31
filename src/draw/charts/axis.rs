//! A named range of numbers, with round, evenly spaced ticks whose labels never collide.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::draw::Theme;
use crate::stats::Interval;
use crate::text::names::shortened;
use crate::text::number::significant;
use crate::text::{Rich, Role, cells};

/// Ticks more columns apart than this are too few to read values from.
const SPARSE: f64 = 24.0;

#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) name: String,
    pub(super) span: Interval,
    /// Ticks are never closer than this.
    finest: f64,
    /// Ticks stay inside this.
    possible: Interval,
    labels: Labels,
}

#[derive(Clone, Debug, PartialEq)]
enum Labels {
    Numbers,
    Percentages,
    /// Values are exponents of ten.
    PowersOfTen,
    /// For 0, 1, 2 and so on.
    Categories(Vec<String>),
    None,
}

#[derive(Clone, Copy, PartialEq)]
enum Orientation {
    Across,
    Up,
    /// Up from a foot that must stay where it is.
    Rising,
}

/// An axis laid over cells. Its span is widened until the ticks are a whole number of cells apart.
pub(super) struct Ruler {
    pub span: Interval,
    pub ticks: Vec<Tick>,
}

pub(super) struct Tick {
    /// How far along the axis, in cells.
    pub place: f64,
    pub label: String,
}

impl Axis {
    /// A span too narrow to divide is widened.
    pub fn new(name: impl Into<String>, span: Interval) -> Self {
        let least = span.low.abs().max(span.high.abs()) * 1e-13;
        let span = if span.width() > least {
            span
        } else {
            Interval::around(span.low, if least > 0.0 { least } else { 1.0 })
        };
        Self { name: name.into(), span, finest: 0.0, possible: span, labels: Labels::Numbers }
    }

    /// Ticks only whole numbers.
    pub fn whole(self) -> Self {
        Self { finest: 1.0, ..self }
    }

    /// For values that are exponents of ten: 3 reads `1k`.
    pub fn powers_of_ten(self) -> Self {
        Self { labels: Labels::PowersOfTen, ..self.whole() }
    }

    /// For shares: 0.5 reads `50%`.
    pub fn percentages(self) -> Self {
        Self { labels: Labels::Percentages, ..self }
    }

    /// For heights that are only compared with one another.
    pub fn without_ticks(self) -> Self {
        Self { labels: Labels::None, ..self }
    }

    /// Puts no ticks on values that cannot occur.
    pub fn within(self, Interval { low, high }: Interval) -> Self {
        Self { possible: Interval::new(low.max(self.span.low), high.min(self.span.high)), ..self }
    }

    /// Places `categories` at 0, 1, 2 and so on.
    pub fn of_categories(categories: Vec<String>) -> Self {
        let span = Interval::new(-0.5, categories.len() as f64 - 0.5);
        Self { labels: Labels::Categories(categories), ..Self::new("", span).whole() }
    }

    /// The span as it is widened for `columns`, and each tick's place in cells with its label.
    pub fn ticks(&self, columns: u16) -> (Interval, Vec<(f64, String)>) {
        let Ruler { span, ticks } = self.across(columns);
        (span, ticks.into_iter().map(|tick| (tick.place, tick.label)).collect())
    }

    pub(super) fn across(&self, columns: u16) -> Ruler {
        if let Labels::Categories(_) = self.labels {
            let mut ruler = self.ruler(columns, Orientation::Across, |label| (label + 1).min(5));
            if let [first, second, ..] = &ruler.ticks[..] {
                let width = ((second.place - first.place).round() as usize).max(2) - 1;
                let labels =
                    shortened(&ruler.ticks.iter().map(|tick| tick.label.as_str()).collect_vec(), width);
                for (tick, label) in ruler.ticks.iter_mut().zip(labels) {
                    tick.label = label;
                }
            }
            return ruler;
        }
        let airy = usize::from(columns / 11).clamp(4, 9);
        self.ruler(columns, Orientation::Across, |label| (label + 2).max(airy))
    }

    /// If `grounded`, the foot of the axis keeps its value.
    pub(super) fn up(&self, rows: u16, grounded: bool) -> Ruler {
        let direction = if grounded { Orientation::Rising } else { Orientation::Up };
        self.ruler(rows, direction, |_| (usize::from(rows) / 6).clamp(2, 4))
    }

    /// Of the round steps that leave `room(width of a label)` cells between ticks, takes a fine one that
    /// widens the span little.
    fn ruler(&self, cells: u16, direction: Orientation, room: impl Fn(usize) -> usize) -> Ruler {
        let cells = f64::from(cells.max(1));
        let per_cell = self.span.width() / cells;
        let decade = 10f64.powf(per_cell.max(self.finest).log10().floor());
        let steps =
            (0..5).flat_map(|power| [1.0, 2.0, 2.5, 5.0].map(|digit| digit * decade * 10f64.powi(power)));
        let steps = steps.filter(|&step| step >= per_cell && (self.finest == 0.0 || step.fract() == 0.0));
        let (mut fitting, mut outermost) = (Vec::new(), Vec::new());
        for step in steps.filter(|_| self.labels != Labels::None) {
            let marks = self.marks_every(step);
            let [first, .., last] = &marks[..] else {
                outermost = if outermost.is_empty() { marks } else { outermost };
                continue;
            };
            outermost = vec![first.clone(), last.clone()];
            let mut apart = (step / per_cell + 1e-6).floor();
            // The far end of an axis that lies across is past its last column.
            if direction == Orientation::Across && last.0 - self.span.low > step / apart * (cells - 1e-3) {
                apart -= 1.0;
            }
            let widest = marks.iter().map(|(_, label)| cells::width(label)).max().unwrap_or(0);
            if apart < room(widest) as f64 {
                continue;
            }
            let growth = (step / apart / per_cell - 1.0).max(0.0);
            let below = if direction == Orientation::Rising { 0.0 } else { growth / 2.0 };
            let span = Interval::new(self.span.at(-below), self.span.at(1.0 + growth - below));
            // Rounded, so that ticks on the borders of cells all fall to the same side.
            let start = (span.share(first.0) * cells * 1e4).round() / 1e4;
            let tick = |(at, (_, label))| Tick { place: start + at as f64 * apart, label };
            let fault = match (&self.labels, direction) {
                (Labels::Categories(_), _) => step,
                // Bars that were fitted to the columns stay so only if the span does not grow at all.
                (_, Orientation::Across) => {
                    growth + if growth > 1e-5 || apart > SPARSE { 0.2 } else { 0.0 } + 0.2 * apart.ln()
                }
                // A longer label takes a column from the plot.
                _ => growth + 0.3 * apart.ln() + 0.1 * widest as f64,
            };
            fitting.push((fault, Ruler { span, ticks: marks.into_iter().enumerate().map(tick).collect() }));
        }
        if let Some((_, ruler)) = fitting.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            return ruler;
        }
        // One tick gives no scale, so two are kept of a step that is too fine for them all.
        let tick = |(x, label)| Tick { place: self.span.share(x).clamp(0.0, 1.0) * cells, label };
        Ruler { span: self.span, ticks: outermost.into_iter().map(tick).collect() }
    }

    /// The multiples of `step`, with their labels.
    fn marks_every(&self, step: f64) -> Vec<(f64, String)> {
        let Interval { low, high } = self.possible;
        let digits = (low.abs().max(high.abs()) / step).log10().max(0.0) as usize + 3;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let label = |x: f64| match &self.labels {
            Labels::Numbers | Labels::None => significant(x, digits.min(15)),
            Labels::Percentages => significant(100.0 * x, digits.min(15)) + "%",
            Labels::PowersOfTen => power_of_ten(x),
            Labels::Categories(names) => names[x as usize].clone(),
        };
        multiples.map(|multiple| multiple as f64 * step).map(|x| (x, label(x))).collect()
    }

    /// Writes the name in the middle of `row`.
    pub(super) fn render_name(&self, row: Rect, theme: &Theme, buf: &mut Buffer) {
        let indent = row.width.saturating_sub(theme.width(self.name.as_str()) as u16) / 2;
        theme.write(self.name.as_str(), Rect { x: row.x + indent, width: row.width - indent, ..row }, buf);
    }
}

impl Ruler {
    /// Draws the line in the row below `plot`, and the labels in the row after that, where they may spread as
    /// wide as `within`.
    pub fn render_below(&self, plot: Rect, within: Rect, theme: &Theme, buf: &mut Buffer) {
        let mut line = vec!['─'; plot.width.into()];
        let mut free_from = within.x;
        for Tick { place, label } in &self.ticks {
            let (column, width) = ((*place as u16).min(plot.width - 1), theme.width(label.as_str()) as u16);
            let x = (plot.x + column).saturating_sub(width / 2).min(within.right().saturating_sub(width));
            line[usize::from(column)] = '┬';
            if x >= free_from {
                theme.write(Rich::new(label, Role::Muted), Rect::new(x, plot.bottom() + 1, width, 1), buf);
                free_from = x + width + 1;
            }
        }
        let row = Rect { y: plot.bottom(), height: 1, ..plot };
        theme.write(Rich::new(String::from_iter(line), Role::Frame), row, buf);
    }
}

fn power_of_ten(exponent: f64) -> String {
    match ["", "k", "M"].get(exponent as usize / 3).filter(|_| exponent >= 0.0) {
        Some(unit) => format!("{}{unit}", 10f64.powf(exponent % 3.0)),
        None => format!("1e{exponent}"),
    }
}

/// Which of `cells` cells holds the point `share` of the way along.
pub(super) fn cell_at(share: f64, cells: u16) -> u16 {
    ((share * f64::from(cells)) as u16).min(cells.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64, cells: u16) -> Vec<String> {
        let ruler =
            Axis::new("x", Interval::new(low, high)).ruler(cells, Orientation::Across, |label| label + 2);
        ruler.ticks.into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_tell_close_numbers_apart() {
        assert_eq!(labels(0.0, 1.0, 15), ["0", "0.5", "1"]);
        assert_eq!(labels(1e7 - 0.24, 1e7 + 0.24, 36), ["9999999.8", "10000000", "10000000.2"]);
        assert_eq!(labels(0.49994, 0.50006, 20), ["0.49995", "0.50005"]);
        assert!(labels(0.0, 0.0, 20).contains(&"0".to_string()));
    }

    #[test]
    fn ticks_are_evenly_spaced_and_stand_at_their_values_at_every_size() {
        use rand::prelude::*;

        let mut random = SmallRng::seed_from_u64(1);
        for (cells, _) in itertools::iproduct!(8..200u16, 0..6) {
            let scale = 10f64.powi(random.random_range(-6..7));
            // Round ends put ticks on the borders of cells.
            let low = f64::from(random.random_range(-30..30)) * scale;
            let width = *[1.0, 10.0, random.random_range(1.0..10.0)].choose(&mut random).unwrap() * scale;
            let axis = Axis::new("x", Interval::new(low, low + width));
            let faces =
                Axis::of_categories((0..random.random_range(2..60)).map(|at| at.to_string()).collect());
            for axis in [axis, faces] {
                let (ruler, area) = (axis.across(cells), Rect::new(0, 0, cells, 2));
                let mut buf = Buffer::empty(area);
                ruler.render_below(Rect { height: 0, ..area }, area, &Theme::default(), &mut buf);
                let columns = (0..cells).filter(|&x| buf[(x, 0)].symbol() == "┬").collect_vec();
                assert!(columns.len() >= 2, "{axis:?} in {cells}");
                assert!(columns.windows(2).map(|two| two[1] - two[0]).all_equal(), "{axis:?} in {cells}");
                for Ruler { span, ticks } in [ruler, axis.up(cells, true), axis.up(cells, false)] {
                    assert!(span.share(axis.span.low) > -1e-6 && span.share(axis.span.high) < 1.0 + 1e-6);
                    assert!(
                        ticks.windows(2).map(|two| two[1].place.ceil() - two[0].place.ceil()).all_equal()
                    );
                    for Tick { place, label } in ticks {
                        let Ok(value) = label.parse() else { continue };
                        assert!(
                            (span.share(value) * f64::from(cells) - place).abs() < 0.01,
                            "{axis:?} in {cells}"
                        );
                    }
                }
            }
        }
    }
}
