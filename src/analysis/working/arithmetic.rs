//! Sums of products with their numbers put in, and the formulas that they follow.

use crate::analysis::Wording;
use crate::analysis::distributions::located;
use crate::report::Report;
use crate::report::phrase::{Phrase, joined, number, symbols, words};
use crate::text::number::significant;
use crate::text::{Rich, Role, cells};

/// In a panel, a sum shows this many of its terms.
const MOST_TERMS: usize = 6;

impl Wording<'_> {
    pub(super) fn figure(&self, x: f64) -> String {
        significant(x, self.digits)
    }

    /// A mean, with the digits that its `variance` calls for.
    pub(super) fn mean(&self, mean: f64, variance: f64) -> String {
        let digits = if variance > 0.0 { self.digits } else { self.digits.max(10) };
        located(mean, variance.sqrt() / 10.0, digits)
    }

    /// A number that this step looks up or has worked out.
    pub(super) fn fresh(&self, text: String) -> Phrase {
        if self.in_panel { Rich::new(text, Role::Lit).into() } else { number(text) }
    }

    pub(super) fn sum(&self, terms: impl IntoIterator<Item = Phrase>) -> Phrase {
        joined(terms, " + ", if self.in_panel { MOST_TERMS } else { usize::MAX })
    }

    /// Adds `label = working = result`, without a working that only repeats the result. A line too long for a panel
    /// breaks after its label.
    pub(super) fn equate(&self, report: &mut Report, label: String, working: Phrase, result: Phrase) {
        let is_plain = ["", &result.to_string()].contains(&working.to_string().trim_matches(['(', ')']));
        let right = if is_plain { result } else { working.symbols(" = ").then(result) };
        let whole = words(format!("{label} = ")).then(right.clone());
        if self.in_panel && whole.width() > self.width {
            match label.rsplit_once(" = ").filter(|_| cells::width(&label) > self.width) {
                Some((what, formula)) => report.say(what).say(format!("  = {formula}")),
                None => report.say(label),
            }
            .say(words("  = ").then(right));
        } else {
            report.formula(whole);
        }
    }

    /// As [`Self::equate`], for a result that is new.
    pub(super) fn work_out(&self, report: &mut Report, label: &str, working: Phrase, result: String) {
        self.equate(report, label.into(), working, self.fresh(result));
    }
}

/// A number to follow a sign, in brackets if it is negative or has an exponent.
pub fn operand(text: String) -> Phrase {
    if text.contains(['-', 'e']) { symbols("(").then(number(text)).symbols(")") } else { number(text) }
}

pub fn product(a: String, b: String) -> Phrase {
    operand(a).symbols("×").then(operand(b))
}

/// `(a − b)`
pub fn difference(a: String, b: String) -> Phrase {
    symbols("(").then(number(a)).symbols(" − ").then(operand(b)).symbols(")")
}

/// A formula of our own, in which what follows `_` is a subscript: `Σ_ab`, `e_0:3`.
pub fn formula(text: &str) -> Phrase {
    let mut parts = text.split('_');
    let mut phrase = symbols(parts.next().unwrap_or_default());
    for part in parts {
        let (below, rest) =
            part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric() && c != ':').unwrap_or(part.len()));
        phrase = phrase.subscript(symbols(below)).symbols(rest);
    }
    phrase
}
