//! The noisy-MAX gate, of which noisy-OR is the case with two states.
//!
//! Each cause, and a leak, brings about some state on its own, and the most severe of them wins. An *effect* is the
//! distribution of what one of them brings about. It runs over *levels*: the node's states by rising severity, so that
//! level 0 is no effect.

use std::ops::{Add, Mul};

use itertools::Itertools;

use super::arithmetic::{complement, tidy};
use crate::text::names::{affirmative, affirms};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoisyMax {
    /// The state at each level.
    pub severity: Vec<usize>,
    /// For each parent, the effect of each of its states, end to end.
    pub causes: Vec<Vec<f64>>,
    /// The effect of all that the network leaves out.
    pub leak: Vec<f64>,
}

/// With this, an `Arc` takes a shared gate as equal without reading its numbers.
impl Eq for NoisyMax {}

impl NoisyMax {
    /// A gate with no cause and no leak.
    pub fn new(severity: Vec<usize>) -> Self {
        Self { leak: no_effect(severity.len()), causes: Vec::new(), severity }
    }

    pub fn levels(&self) -> usize {
        self.severity.len()
    }

    pub fn level_of(&self, state: usize) -> usize {
        self.severity.iter().position(|&other| other == state).expect("every state has a level")
    }

    /// The effect of each state of the parent at `cause`.
    pub fn effects_of(&self, cause: usize) -> std::slice::Chunks<'_, f64> {
        self.causes[cause].chunks(self.levels())
    }

    pub fn effect(&self, cause: usize, state: usize) -> &[f64] {
        &self.causes[cause][state * self.levels()..][..self.levels()]
    }

    /// Those of every cause, and then the leak.
    pub fn effects(&self) -> impl Iterator<Item = &[f64]> {
        self.causes.iter().chain([&self.leak]).flat_map(|effects| effects.chunks(self.levels()))
    }

    /// A row over the node's states as one over the levels.
    pub fn by_level(&self, row: &[f64]) -> Vec<f64> {
        self.severity.iter().map(|&state| row[state]).collect()
    }

    /// The inverse of [`Self::by_level`], for any number of rows end to end.
    pub fn by_state(&self, effects: &[f64]) -> Vec<f64> {
        let mut rows = vec![0.0; effects.len()];
        for (row, effect) in rows.chunks_mut(self.levels()).zip(effects.chunks(self.levels())) {
            self.severity.iter().zip(effect).for_each(|(&state, &p)| row[state] = p);
        }
        rows
    }

    /// The row of its CPT for one state of each parent.
    pub fn row(&self, states: impl Iterator<Item = usize>) -> Vec<f64> {
        self.by_state(&self.total_effect(states, |p| p))
    }

    /// The same over the levels, in the numbers that `number` makes.
    pub fn total_effect<P: Copy + Add<Output = P> + Mul<Output = P>>(
        &self,
        states: impl Iterator<Item = usize>,
        number: impl Fn(f64) -> P,
    ) -> Vec<P> {
        let (mut total, mut effect) = (self.leak.iter().map(|&p| number(p)).collect_vec(), Vec::new());
        for (cause, state) in states.enumerate() {
            effect.clear();
            effect.extend(self.effect(cause, state).iter().map(|&p| number(p)));
            add_effect(&mut total, &effect);
        }
        total
    }

    /// The CPT that it stands for. Ask [`super::Rows::entries`] first.
    pub fn table(&self) -> Vec<f64> {
        let mut rows = self.leak.clone();
        for cause in 0..self.causes.len() {
            let mut longer = Vec::with_capacity(rows.len() * self.effects_of(cause).len());
            for (row, effect) in rows.chunks(self.levels()).cartesian_product(self.effects_of(cause)) {
                let start = longer.len();
                longer.extend_from_slice(row);
                add_effect(&mut longer[start..], effect);
            }
            rows = longer;
        }
        self.by_state(&rows)
    }

    /// The state in which the parent at `cause` holds, if it has a familiar pair of `states` and the other does nothing.
    pub fn holding_state(&self, cause: usize, states: &[String]) -> Option<usize> {
        affirmative(states).filter(|&holds| is_inert(self.effect(cause, 1 - holds)))
    }

    /// All but one number in the leak and in each effect, less one effect for each cause: that of its being absent.
    pub fn parameter_count(&self) -> usize {
        let effects = self.causes.iter().map(Vec::len).sum::<usize>() / self.levels();
        (1 + effects - self.causes.len()) * (self.levels() - 1)
    }
}

/// Makes `total` the distribution of the more severe of itself and an independent `effect`. Sums of products keep a
/// tiny chance exact, where a difference of running totals would lose it.
pub fn add_effect<P: Copy + Add<Output = P> + Mul<Output = P>>(total: &mut [P], effect: &[P]) {
    let (mut total_below, mut effect_up_to) = (total[0], effect[0]);
    total[0] = total[0] * effect[0];
    for (p, &q) in total.iter_mut().zip(effect).skip(1) {
        effect_up_to = effect_up_to + q;
        (*p, total_below) = (*p * effect_up_to + total_below * q, total_below + *p);
    }
}

pub fn no_effect(levels: usize) -> Vec<f64> {
    (0..levels).map(|level| f64::from(level == 0)).collect()
}

pub fn is_inert(effect: &[f64]) -> bool {
    effect[0] == 1.0 && effect[1..].iter().all(|&p| p == 0.0)
}

/// What the other levels of `effect` leave for level 0.
pub fn rest(effect: &[f64]) -> f64 {
    match effect[1..] {
        [only] => complement(only),
        _ => complement(tidy(effect[1..].iter().sum())),
    }
    .max(0.0)
}

/// The states by rising severity, if their names tell: one end of the list, and only one, says that nothing is there.
pub fn severity_by_name(states: &[String]) -> Option<Vec<usize>> {
    let says_none = |state: &String| {
        let state = state.trim();
        affirms(state) == Some(false)
            || ["none", "normal"].iter().any(|word| word.eq_ignore_ascii_case(state))
    };
    match (says_none(states.first()?), says_none(states.last()?)) {
        (true, false) => Some((0..states.len()).collect()),
        (false, true) => Some((0..states.len()).rev().collect()),
        _ => None,
    }
}
