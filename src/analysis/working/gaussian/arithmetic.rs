//! Sums of products with their numbers put in, which every step of the Gaussian working is made of.

use crate::analysis::Wording;
use crate::analysis::distributions::located;
use crate::analysis::wording::short_name;
use crate::infer::trace::GaussianTrace;
use crate::model::NodeId;
use crate::report::Report;
use crate::report::phrase::{Phrase, joined, number, symbols, words};
use crate::text::number::{from_log, significant};
use crate::text::{Rich, Role, cells};

/// In a panel, a sum shows this many of its terms.
const MOST_TERMS: usize = 6;
/// In a panel, a longer title gives way to the node's name, and a longer name is cut.
const TITLE_CELLS: usize = 10;
const NAME_CELLS: usize = 24;
/// From this many rows on, a panel has blank lines between its parts.
const AIRY: usize = 22;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub wording: &'a Wording<'a>,
    pub trace: &'a GaussianTrace,
}

impl Writer<'_> {
    pub fn name(&self, node: NodeId) -> String {
        let Wording { network, in_panel, .. } = *self.wording;
        if in_panel {
            cells::truncate(short_name(network.node(node), TITLE_CELLS), NAME_CELLS)
        } else {
            self.wording.name(node)
        }
    }

    /// The name of the node at a place in the joint.
    pub fn name_at(&self, at: usize) -> String {
        self.name(self.trace.nodes[at])
    }

    /// As on its card, and then as the arithmetic calls it: `Empty bottle (Glass)`.
    pub fn introduce(&self, node: NodeId) -> String {
        let (title, short) = (self.wording.name(node), self.name(node));
        if title == short { title } else { format!("{title} ({short})") }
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

    /// Adds `label = working = result`, without a working that only repeats the result. A line too long for a panel
    /// breaks after its label.
    pub fn equate(&self, report: &mut Report, label: String, working: Phrase, result: Phrase) {
        let is_plain = ["", &result.to_string()].contains(&working.to_string().trim_matches(['(', ')']));
        let right = if is_plain { result } else { working.symbols(" = ").then(result) };
        let whole = words(format!("{label} = ")).then(right.clone());
        if self.wording.in_panel && whole.width() > self.wording.width {
            match label.rsplit_once(" = ").filter(|_| cells::width(&label) > self.wording.width) {
                Some((what, formula)) => report.say(what).say(format!("  = {formula}")),
                None => report.say(label),
            }
            .say(words("  = ").then(right));
        } else {
            report.formula(whole);
        }
    }

    /// A blank line, in a panel that can spare it.
    pub fn breathe(&self, report: &mut Report) {
        if self.wording.in_panel && self.wording.rows >= AIRY {
            report.gap();
        }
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
