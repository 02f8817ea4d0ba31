//! A value that the arrows adjust and that can be typed.

use std::fmt::Display;

use crate::analysis::distributions::located;
use crate::draw::Theme;
use crate::stats::ValueRange;
use crate::text::number::{self, Between, grouped, significant};
use crate::text::{Rich, Role, cells};

/// The rungs within one power of ten.
const LADDER: [f64; 10] = [1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0];

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// To the next multiple of this.
    By(f64),
    /// Through round numbers that grow by about a quarter each.
    Ladder,
    /// By twentieths, and then ever closer to ±1 without reaching it.
    Correlation,
}

impl Step {
    /// A round step that is a small part of `spread`.
    pub fn within(spread: f64) -> Self {
        Self::By(round_step(spread))
    }

    /// The next value above or below `value`, kept inside `range`.
    pub fn from(self, value: f64, up: bool, range: ValueRange) -> f64 {
        let (sign, (low, high)) = (if up { 1.0 } else { -1.0 }, range.ends());
        let next = match self {
            Self::By(step) => ((sign * value / step + 1e-6).floor() + 1.0) * step * sign,
            Self::Correlation if sign * value > 0.949 => {
                sign * (1.0 - Self::Ladder.from(1.0 - sign * value, false, ValueRange::Positive).max(1e-6))
            }
            Self::Correlation => Self::By(0.05).from(value, up, range),
            Self::Ladder if range.is_whole() && value + sign / 2.0 < 10.0 => value + sign,
            Self::Ladder => {
                let power = value.log10().floor() as i32;
                let rungs =
                    (power - 1..=power + 1).flat_map(|power| LADDER.map(|rung| rung * 10f64.powi(power)));
                let beyond = rungs.filter(|rung| sign * (rung / value - 1.0) > 1e-9);
                beyond.min_by(|a, b| (sign * a).total_cmp(&(sign * b))).unwrap_or(value)
            }
        };
        number::tidied(next).clamp(low, high)
    }
}

/// A round number that is a small part of `spread`.
pub fn round_step(spread: f64) -> f64 {
    let decade = 10f64.powf((spread / 3.0).log10().floor());
    decade * [5.0, 2.0].into_iter().find(|digit| digit * decade <= spread / 2.99).unwrap_or(1.0)
}

pub type Setter<L, T> = Box<dyn Fn(&mut L, T) -> Result<(), String> + Send>;

pub enum Control<L> {
    Number {
        value: f64,
        range: ValueRange,
        step: Step,
        set: Setter<L, f64>,
    },
    Choice {
        options: Vec<String>,
        chosen: usize,
        choose: Setter<L, usize>,
    },
    /// A range to shade. `set` takes it as text, since a pane may read a unit there. The arrows move it by `step`,
    /// and start from `example`.
    Range {
        marked: Option<Between>,
        example: Between,
        step: f64,
        unit: &'static str,
        set: Setter<L, String>,
    },
}

/// A typed range, or `None` for a text that clears it.
pub fn typed_range(text: &str) -> Result<Option<Between>, String> {
    if ["", "none"].contains(&text.trim()) { Ok(None) } else { Between::typed(text).map(Some) }
}

pub struct Parameter<L> {
    pub label: String,
    pub control: Control<L>,
    /// Whether it may be typed as `sd=5`.
    pub is_variance: bool,
}

impl<L> Parameter<L> {
    /// `set` is given only values in the range, and may still refuse one.
    pub fn fallible<E: Display>(
        label: impl Into<String>,
        (value, range, step): (f64, ValueRange, Step),
        set: impl Fn(&mut L, f64) -> Result<(), E> + Send + 'static,
    ) -> Self {
        let label: String = label.into();
        let name = label.clone();
        let set = move |lesson: &mut L, value| {
            let value = range.check(&name, value).map_err(|error| error.to_string())?;
            set(lesson, value).map_err(|error| error.to_string())
        };
        Self {
            label,
            control: Control::Number { value, range, step, set: Box::new(set) },
            is_variance: false,
        }
    }

    /// For a number that may take any value in its range.
    pub fn number(
        label: impl Into<String>,
        setting: (f64, ValueRange, Step),
        field: impl Fn(&mut L) -> &mut f64 + Send + 'static,
    ) -> Self {
        Self::fallible(label, setting, move |lesson, value| {
            *field(lesson) = value;
            Ok::<_, String>(())
        })
    }

    pub fn choice(
        label: impl Into<String>,
        (options, chosen): (Vec<String>, usize),
        choose: impl Fn(&mut L, usize) -> Result<(), String> + Send + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            control: Control::Choice { options, chosen, choose: Box::new(choose) },
            is_variance: false,
        }
    }

    /// For a range of a variable that mostly lies within `spread` of `centre`. Its steps are at least `finest`.
    pub fn range(
        (marked, unit): (Option<Between>, &'static str),
        (centre, spread, finest): (f64, f64, f64),
        set: impl Fn(&mut L, String) -> Result<(), String> + Send + 'static,
    ) -> Self {
        let step = round_step(spread.max(1e-12 * centre.abs()).max(1e-300)).max(finest);
        let [low, high] =
            [centre - spread, centre + spread].map(|end| number::tidied((end / step).round() * step));
        let example = Between { low, high };
        let control = Control::Range { marked, example, step, unit, set: Box::new(set) };
        Self { label: "range".into(), control, is_variance: false }
    }

    pub fn is_range(&self) -> bool {
        matches!(self.control, Control::Range { .. })
    }

    pub fn shown(&self, digits: usize) -> String {
        match &self.control {
            Control::Number { value, range, .. } if range.is_whole() => grouped(*value as u64),
            Control::Number { value, step, .. } => {
                // What was typed is shown as typed, and one step always shows.
                let typed = Some(number::exact(*value)).filter(|text| text.len() <= 9);
                typed.unwrap_or_else(|| match step {
                    Step::By(step) => located(*value, *step, digits),
                    Step::Ladder => significant(*value, digits),
                    Step::Correlation => located(*value, 1.0 - value.abs(), digits),
                })
            }
            Control::Choice { options, chosen, .. } => options[*chosen].clone(),
            Control::Range { marked, unit, .. } => {
                marked.map_or("none".into(), |marked| format!("{marked}{unit}"))
            }
        }
    }

    pub fn is_at_end(&self, up: bool) -> bool {
        matches!(self.control, Control::Number { value, range, step, .. } if step.from(value, up, range) == value)
    }

    pub fn adjust(&self, lesson: &mut L, up: bool) -> Result<(), String> {
        match &self.control {
            Control::Number { value, range, step, set } => set(lesson, step.from(*value, up, *range)),
            Control::Choice { options, chosen, choose } => {
                choose(lesson, (chosen + if up { 1 } else { options.len() - 1 }) % options.len())
            }
            Control::Range { marked, example, step, unit, set } => {
                let next = marked.map_or(*example, |marked| marked.shifted(if up { *step } else { -step }));
                set(lesson, format!("{next}{unit}"))
            }
        }
    }
}

/// A parameter as a row of a list.
pub(super) fn row<L>(parameter: &Parameter<L>, selected: bool, width: usize, theme: &Theme) -> Rich {
    let spelled = |text: &str| Rich::from(text).spelled(theme.ascii).to_string();
    let (label, value) = (spelled(&parameter.label), spelled(&parameter.shown(theme.digits)));
    let value = cells::truncate(&value, width.saturating_sub(4 + cells::width(&label).min(width / 4)));
    let value = if selected { format!("◂ {value} ▸") } else { format!(" {value}  ") };
    let label = cells::left(&label, width.saturating_sub(cells::width(&value)));
    Rich::new(label + &value, if selected { Role::Selected } else { Role::Plain })
}

/// A parameter inside a line.
pub(super) fn item(label: &str, value: &str, is_selected: bool) -> Rich {
    if is_selected {
        Rich::new(format!("{label} ◂ {value} ▸"), Role::Selected).and("  ", Role::Plain)
    } else {
        Rich::new(label, Role::Muted).and(format!(" {value}  "), Role::Plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(step: Step, from: f64, up: bool, range: ValueRange) -> Vec<f64> {
        std::iter::successors(Some(from), |&value| Some(step.from(value, up, range)))
            .skip(1)
            .take(4)
            .collect()
    }

    #[test]
    fn steps_land_on_round_numbers_and_stop_at_the_ends() {
        let count = ValueRange::Whole { least: 0, most: 1000 };
        assert_eq!(walk(Step::By(0.1), 0.0, true, ValueRange::Real), [0.1, 0.2, 0.3, 0.4]);
        assert_eq!(walk(Step::By(0.05), 0.13, false, ValueRange::Probability), [0.1, 0.05, 0.0, 0.0]);
        assert_eq!(walk(Step::Ladder, 0.13, false, ValueRange::Positive), [0.12, 0.1, 0.08, 0.06]);
        assert_eq!(walk(Step::Ladder, 8.0, true, count), [9.0, 10.0, 12.0, 15.0]);
        assert_eq!(walk(Step::Ladder, 2.0, false, count), [1.0, 0.0, 0.0, 0.0]);
        assert_eq!(walk(Step::Ladder, 555.0, true, count), [600.0, 800.0, 1000.0, 1000.0]);
    }
}
