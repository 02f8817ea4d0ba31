//! Fills the cards of a picture with findings and beliefs.

use itertools::Itertools;

use super::belief::{Belief, with_unit};
use super::node_lines::weightiest_states;
use super::plot::{density_axis, thinned};
use crate::analysis::distributions::humps::mixture_masses;
use crate::analysis::numbers::with_deviation;
use crate::draw::Theme;
use crate::draw::charts::Axis;
use crate::infer::Mixture;
use crate::model::sketch::{Card, Curve, Found, Sketch, StateRow};
use crate::model::{Finding, Model, Node};
use crate::text::names::shortened;
use crate::text::number::{amount, grouped, significant};

const MOST_ROWS: usize = 12;
const LONGEST_STATE: usize = 28;
const STEPS_IN_A_CURVE: usize = 100;
/// A curve gets as many ticks as it would in this many cells.
const CURVE_COLUMNS: u16 = 24;

/// `known` takes a node's place in file order. A node with no belief shows only its label and its finding.
pub fn sketch<'a>(
    model: &Model,
    known: impl Fn(usize) -> (Option<&'a Finding>, Belief<'a>),
    theme: &Theme,
) -> Sketch {
    let mut sketch = Sketch::new(model, |at| known(at).0);
    for (at, (card, node)) in sketch.cards.iter_mut().zip(model.nodes.iter()).enumerate() {
        let (finding, belief) = known(at);
        if belief.chances.is_some() && !node.states().is_empty() {
            add_rows(card, node, finding, belief, theme);
        } else if let Some(finding) = finding {
            add_finding(card, node, finding);
        }
        if let Some(weights) = finding.and_then(|finding| finding.soft.as_ref()) {
            let mut texts = weights.iter().take(MOST_ROWS).map(|&weight| significant(weight, theme.digits));
            let rest = if weights.len() > MOST_ROWS { " …" } else { "" };
            card.notes.push(format!("likelihood {}{rest}", texts.join(" : ")));
        }
        if card.found.is_none_or(|found| found == Found::Partly) {
            card.curve = belief.density.filter(|density| density.deviation() > 0.0).map(curve);
            card.notes.extend(summary(node, belief, theme.digits));
        }
    }
    sketch
}

fn fixed_word(card: &Card, node: &Node) -> &'static str {
    if node.is_decision() { "chosen" } else { card.found.map_or("", Found::word) }
}

fn state_labels(node: &Node) -> Vec<String> {
    shortened(&node.state_labels().collect_vec(), LONGEST_STATE)
}

/// For a node with no rows to show it in.
fn add_finding(card: &mut Card, node: &Node, finding: &Finding) {
    let (states, word) = (state_labels(node), fixed_word(card, node));
    let value = finding.value().map(|value| with_unit(significant(value, 10), node));
    let fixed = value.or(finding.state().map(|state| states[state].clone()));
    card.notes.extend(fixed.map(|fixed| format!("{word}: {fixed}")));
    card.notes.extend(finding.ruled_out.iter().map(|&state| format!("ruled out: {}", states[state])));
}

fn add_rows(card: &mut Card, node: &Node, finding: Option<&Finding>, belief: Belief, theme: &Theme) {
    let (labels, fixed, word) =
        (state_labels(node), finding.and_then(Finding::state), fixed_word(card, node));
    // Expected utilities share a zero. Chances run from 0 to 1.
    let utilities = belief.utilities.unwrap_or(&[Some(1.0)]).iter().flatten();
    let (low, high) = utilities.fold((0.0, f64::MIN_POSITIVE), |(low, high), &x| (x.min(low), x.max(high)));
    let share = |x: f64| ((x - low) / (high - low)).clamp(0.0, 1.0);
    let row = |state: usize| {
        let (bar, figure) = match belief.number(state) {
            _ if fixed == Some(state) => ((0.0, 1.0), word.into()),
            _ if finding.is_some_and(|finding| finding.ruled_out.contains(&state)) => {
                ((0.0, 0.0), "ruled out".into())
            }
            Some(x) if fixed.is_none() => {
                let figure = if belief.is_chance() { theme.percent(x) } else { amount(x, theme.digits) };
                ((share(0.0), share(x)), figure)
            }
            _ => ((0.0, 0.0), String::new()),
        };
        let is_best = node.is_decision() && belief.best() == Some(state);
        StateRow { state: labels[state].clone(), bar, figure, stands_out: fixed == Some(state) || is_best }
    };
    let weight = |state| belief.chances.map_or(0.0, |chances| chances[state]);
    card.rows = weightiest_states(labels.len(), MOST_ROWS, weight).into_iter().map(row).collect();
    if let hidden @ 1.. = labels.len() - card.rows.len() {
        card.notes.push(format!("and {} more", grouped(hidden as u64)));
    }
}

/// The best option of a decision, the expected value of a utility, or the mean of a node of numbers.
fn summary(node: &Node, belief: Belief, digits: usize) -> Option<String> {
    if node.is_decision() {
        let best = belief.best().map(|option| format!("best: {}", state_labels(node)[option]));
        belief.chances.map(|_| best.unwrap_or("best depends on what is known".into()))
    } else if node.is_utility() {
        Some(format!("expected {}", with_unit(amount(belief.number(0)?, digits), node)))
    } else {
        Some(with_unit(with_deviation(belief.moments(node)?, digits), node))
    }
}

fn curve(density: &Mixture) -> Curve {
    let (span, ticks) = Axis::new("", density_axis(density, None, density.mean())).ticks(CURVE_COLUMNS);
    let masses = mixture_masses(&thinned(density), span, STEPS_IN_A_CURVE);
    let top = masses.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    Curve {
        heights: masses.into_iter().map(|mass| mass / top).collect(),
        ticks: ticks.into_iter().map(|(place, label)| (place / f64::from(CURVE_COLUMNS), label)).collect(),
    }
}
