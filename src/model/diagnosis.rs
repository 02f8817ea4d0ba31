//! What a node is to someone diagnosing: a fault to watch, or a test with a price. It changes no belief.

use itertools::Itertools;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnosis {
    /// The states whose chance is watched, in order. GeNIe calls them the fault states of a target.
    pub watched: Vec<usize>,
    /// Whether GeNIe offers it as something to observe.
    pub is_observation: bool,
    pub cost: Option<ObservationCost>,
}

/// The price of observing a node. The ends differ if it depends on other nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObservationCost {
    pub least: f64,
    pub most: f64,
}

impl ObservationCost {
    /// The range of `prices`, if there are some and all are finite.
    pub fn spanning(prices: &[f64]) -> Option<Self> {
        let (least, most) = prices.iter().copied().minmax().into_option()?;
        prices.iter().all(|price| price.is_finite()).then_some(Self { least, most })
    }

    pub fn fixed(self) -> Option<f64> {
        (self.least == self.most).then_some(self.least)
    }
}

impl Diagnosis {
    pub fn is_watched(&self) -> bool {
        !self.watched.is_empty()
    }

    pub fn has_role(&self) -> bool {
        self.is_watched() || self.is_observation
    }

    /// The watched ones among the node's `states`: `present`, `mild or severe`, `not absent`.
    pub fn watched_in_words<'a>(&self, states: impl Iterator<Item = &'a str>) -> String {
        let states = states.collect_vec();
        match (0..states.len()).filter(|state| self.watched.binary_search(state).is_err()).exactly_one() {
            Ok(other) if states.len() > 2 => format!("not {}", states[other]),
            _ => self.watched.iter().map(|&state| states[state]).join(" or "),
        }
    }
}
