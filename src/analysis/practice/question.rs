//! What a working asks before it shows a number, and the slips that it knows.

use crate::report::{Phrase, Report};
use crate::text::number::{exact, parse};
use crate::text::{Rich, Role};

/// A slip whose value lies within this share of another's could not be told from it.
const ALIKE: f64 = 1e-9;

/// A mistake that is known by the number it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slip {
    Complement,
    WrongRow,
    /// P(A | B) for P(B | A).
    Reversed,
    PriorLeftOut,
    NotNormalised,
    /// Either for the other.
    DeviationForVariance,
    /// Either for the other.
    RateForScale,
}

impl Slip {
    pub fn diagnosis(self) -> &'static str {
        match self {
            Self::Complement => "That is the complement: the chance that it does not happen.",
            Self::WrongRow => "That comes from the wrong row. Check which case applies here.",
            Self::Reversed => "That has the conditional reversed: P(A | B) is not P(B | A).",
            Self::PriorLeftOut => "That leaves out the prior: what was believed before counts too.",
            Self::NotNormalised => "That is not normalised. Divide by the total.",
            Self::DeviationForVariance => "That mixes up the deviation and the variance, its square.",
            Self::RateForScale => "That mixes up the rate and the scale, which is 1 / rate.",
        }
    }
}

/// It takes the place of its step on screen, so it holds all that is needed to answer it.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// A whole sentence. One that has been answered is not asked again, so it names its step where that matters.
    pub prompt: String,
    /// With `options`, the place of the right one.
    pub answer: f64,
    /// What there is to choose from, unless a number is wanted.
    pub options: Vec<String>,
    /// What each slip would give. No two are alike, and none is the answer.
    pub slips: Vec<(Slip, f64)>,
    /// The numbers to work from. Those that are [`needed`] light up only as a hint.
    pub given: Report,
    /// The method in a sentence, for after a wrong answer.
    pub hint: String,
    /// The sum with the numbers as `given` rounds them, such as `0.818×0.7 + 0.182×0.3`. Its value is right too.
    pub arithmetic: String,
}

impl Question {
    pub fn new(prompt: impl Into<String>, answer: f64) -> Self {
        Self { prompt: prompt.into(), answer, ..Self::default() }
    }

    pub fn choice(prompt: impl Into<String>, options: Vec<String>, right: usize) -> Self {
        Self { options, ..Self::new(prompt, right as f64) }
    }

    pub fn given(self, given: Report) -> Self {
        Self { given, ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub fn arithmetic(self, arithmetic: impl ToString) -> Self {
        Self { arithmetic: arithmetic.to_string(), ..self }
    }

    /// Adds each of `values` that neither the answer nor an earlier slip gives.
    pub fn slip(mut self, slip: Slip, values: impl IntoIterator<Item = f64>) -> Self {
        for value in values.into_iter().filter(|value| value.is_finite()) {
            let differs = |other: f64| (value - other).abs() > ALIKE * value.abs().max(other.abs());
            if differs(self.answer) && self.slips.iter().all(|&(_, other)| differs(other)) {
                self.slips.push((slip, value));
            }
        }
        self
    }

    /// Options go by number, since letters are keys, unless they are numbers themselves.
    pub fn numbers_options(&self) -> bool {
        self.options.iter().any(|option| parse(option).is_err())
    }

    /// What to type in order to give `value`, which is the answer or that of a slip.
    pub fn typed(&self, value: f64) -> String {
        match self.options.get(value as usize) {
            Some(_) if self.numbers_options() => exact(value + 1.0),
            Some(option) => option.clone(),
            None => format!("{value:.9e}"),
        }
    }
}

/// A number among those given, which the hint lights if it `is_needed`.
pub fn needed(text: impl ToString, is_needed: bool) -> Phrase {
    Rich::new(text.to_string(), if is_needed { Role::Lit } else { Role::Plain }).into()
}
