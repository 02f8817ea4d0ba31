//! What is believed of a node of any kind, and its numbers as text.

use crate::analysis::beliefs::likeliest_state;
use crate::infer::{Beliefs, Mixture};
use crate::model::{Node, NodeId};
use crate::text::number::{amount, significant};

/// A plan that takes an option less often than this does not take it.
const NEVER: f64 = 1e-12;

/// Empty where there is no belief to show.
#[derive(Clone, Copy, Default)]
pub struct Belief<'a> {
    /// Of each state. For a decision, how often the best plan takes each option.
    pub chances: Option<&'a [f64]>,
    /// The expected utility of each option of a decision, or the one expected value of a utility node.
    pub utilities: Option<&'a [Option<f64>]>,
    pub density: Option<&'a Mixture>,
}

impl<'a> Belief<'a> {
    pub fn of(beliefs: &'a Beliefs, node: NodeId) -> Self {
        Self { chances: beliefs.of(node), utilities: beliefs.utilities(node), density: beliefs.density(node) }
    }

    /// The number that stands beside `state`: its chance or its expected utility. With no states, the mean.
    pub fn number(self, state: usize) -> Option<f64> {
        match (self.density, self.utilities) {
            (Some(density), _) => Some(density.mean()),
            (_, Some(utilities)) => *utilities.get(state)?,
            _ => self.chances?.get(state).copied(),
        }
    }

    /// Whether [`Self::number`] is a probability.
    pub fn is_chance(self) -> bool {
        self.density.is_none() && self.utilities.is_none()
    }

    /// Whether the best plan ever takes `option` of a decision.
    pub fn takes(self, option: usize) -> bool {
        self.chances.is_some_and(|chances| chances[option] > NEVER)
    }

    /// The option that the best plan takes whatever is known by then.
    pub fn best(self) -> Option<usize> {
        let chances = self.chances?;
        Some(likeliest_state(chances)).filter(|&option| chances[option] >= 1.0 - NEVER)
    }

    /// The mean and the standard deviation, if the node's values are numbers and these are finite.
    pub fn moments(self, node: &Node) -> Option<(f64, f64)> {
        let (mean, variance) = match self.density {
            Some(density) => (density.mean(), density.variance()),
            None => node.scale.levels.moments(self.chances?)?,
        };
        Some((mean, variance.sqrt()))
    }

    /// How far it has moved from `before`, from 0 to 1, so that nodes of all kinds can be ranked together.
    pub fn distance(self, before: Self) -> f64 {
        let share = |change: f64, scale: f64| if change > 0.0 { change / (change + scale) } else { 0.0 };
        if let Some((now, was)) = self.density.zip(before.density) {
            let change = (now.mean() - was.mean()).abs() + (now.deviation() - was.deviation()).abs();
            return share(change, now.deviation() + was.deviation());
        }
        let moved = |state| {
            let (now, was) = self.number(state).zip(before.number(state))?;
            let change = (now - was).abs();
            Some(if self.is_chance() { change } else { share(change, now.abs() + was.abs()) })
        };
        (0..self.chances.map_or(1, <[f64]>::len)).filter_map(moved).fold(0.0, f64::max)
    }
}

/// `180 cm`.
pub fn with_unit(number: impl Into<String>, node: &Node) -> String {
    number.into() + &node.scale.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"))
}

/// `x` in at most `width` cells: with fewer digits if need be, and then in thousands or millions.
pub fn short_amount(x: f64, digits: usize, width: usize) -> String {
    let whole = (2..=digits).rev().map(|digits| amount(x, digits));
    let scaled = (1..=digits).rev().map(|digits| {
        match [(1e9, "G"), (1e6, "M"), (1e3, "k")]
            .into_iter()
            .find(|(unit, _)| (1.0..1e3).contains(&(x / unit).abs()))
        {
            Some((unit, letter)) => significant(x / unit, digits) + letter,
            None => significant(x, digits),
        }
    });
    whole.chain(scaled).find(|text| text.len() <= width).unwrap_or_else(|| "…".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_shortened_and_never_cut() {
        let shown = [22.5, -105.13, -2600.0, -12_495_200.0, 1e-7, -1e-300].map(|x| short_amount(x, 4, 5));
        assert_eq!(shown, ["22.5", "-105", "-2600", "-12M", "1e-7", "…"]);
    }
}
