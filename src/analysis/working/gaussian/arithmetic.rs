//! Sums of products with their numbers put in, which every step of the Gaussian working is made of.

use crate::analysis::Wording;
use crate::analysis::distributions::located;
use crate::infer::trace::GaussianTrace;
use crate::report::phrase::{Phrase, joined, number, symbols, words};
use crate::text::number::{from_log, significant};
use crate::text::{Rich, Role};

/// In a panel, a sum shows this many of its terms.
const MOST_TERMS: usize = 6;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub wording: &'a Wording<'a>,
    pub trace: &'a GaussianTrace,
}

impl Writer<'_> {
    /// The name of the node at a place in the joint.
    pub fn name(&self, at: usize) -> String {
        self.wording.name(self.trace.nodes[at])
    }

    pub fn figure(&self, x: f64) -> String {
        significant(x, self.wording.digits)
    }

    /// A mean, with the digits that its `variance` calls for.
    pub fn mean(&self, mean: f64, variance: f64) -> String {
        let digits = if variance > 0.0 { self.wording.digits } else { self.wording.digits.max(10) };
        located(mean, variance.sqrt() / 10.0, digits)
    }

    pub fn exp(&self, log: f64) -> Phrase {
        let text = from_log(log, self.wording.digits);
        if text.starts_with("exp") { words(text) } else { number(text) }
    }

    /// A number that this step has worked out.
    pub fn fresh(&self, text: String) -> Phrase {
        if self.wording.in_panel { Rich::new(text, Role::Lit).into() } else { number(text) }
    }

    pub fn sum(&self, terms: impl IntoIterator<Item = Phrase>) -> Phrase {
        joined(terms, " + ", if self.wording.in_panel { MOST_TERMS } else { usize::MAX })
    }

    /// `label = working = result`, without a working that only repeats the result.
    pub fn line(&self, label: &str, working: Phrase, result: String) -> Phrase {
        let is_plain = ["", result.as_str()].contains(&working.to_string().trim_matches(['(', ')']));
        let working = if is_plain { Phrase::default() } else { working.symbols(" = ") };
        words(format!("{label} = ")).then(working).then(self.fresh(result))
    }
}

/// A number to follow a sign, in brackets if it is negative.
pub fn operand(text: String) -> Phrase {
    if text.starts_with('-') { symbols("(").then(number(text)).symbols(")") } else { number(text) }
}

pub fn product(a: String, b: String) -> Phrase {
    operand(a).symbols("×").then(operand(b))
}

/// `(a − b)`
pub fn difference(a: String, b: String) -> Phrase {
    symbols("(").then(number(a)).symbols(" − ").then(operand(b)).symbols(")")
}

/// A formula of our own, in which the letters after `_` are a subscript: `Σ_ab`.
pub fn formula(text: &str) -> Phrase {
    let mut parts = text.split('_');
    let mut phrase = symbols(parts.next().unwrap_or_default());
    for part in parts {
        let (below, rest) =
            part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        phrase = phrase.subscript(symbols(below)).symbols(rest);
    }
    phrase
}
