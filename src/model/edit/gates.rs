//! Turning a table into a noisy-MAX gate and back, and carrying a gate through a change of states.

use std::sync::Arc;

use itertools::Itertools;

use super::EditError;
use super::numbers::{normalised, tidy};
use crate::model::gate::{no_effect, rest, severity_by_name};
use crate::model::{Cpd, Model, NodeKey, NoisyMax, Problem};

impl Model {
    pub(super) fn toggle_gate(&mut self, node: NodeKey) -> Result<String, EditError> {
        let own = &self.nodes[node];
        if own.gate().is_none() {
            return self.make_gate(node);
        }
        let said = format!("Wrote out the {} of {} as a full table.", self.gate_name(own), own.name);
        self.spell_out(node)?;
        Ok(said)
    }

    pub(super) fn make_gate(&mut self, node: NodeKey) -> Result<String, EditError> {
        let own = &self.nodes[node];
        if own.cpd().is_none() || own.states().len() < 2 || own.has_earlier_parent() {
            return Err(EditError::Barred(
                "a gate is a chance node with two states or more, whose causes are all in its own step"
                    .into(),
            ));
        }
        let gate = self.nearest_gate(node)?;
        let [least, most] = [0, gate.levels() - 1].map(|level| own.states()[gate.severity[level]].clone());
        self.nodes[node].kind = gate.into();
        let own = &self.nodes[node];
        let span = if self.is_noisy_or(own) { String::new() } else { format!(" from {least} up to {most}") };
        let kept = if own.parents.is_empty() { "" } else { ", with strengths taken from its table" };
        Ok(format!("{} is now a {}{span}{kept}.", own.name, self.gate_name(own)))
    }

    /// The gate that agrees with the table where at most one cause is present. Where the names do not say which state
    /// is the absent one, it is the first.
    fn nearest_gate(&self, node: NodeKey) -> Result<NoisyMax, Problem> {
        let severity =
            |states: &[String]| severity_by_name(states).unwrap_or_else(|| (0..states.len()).collect());
        let (rows, mut gate) = (self.rows(node), NoisyMax::new(severity(self.nodes[node].states())));
        let levels = gate.levels();
        let numbers = if self.nodes[node].lacks_table() { None } else { Some(self.numbers(node)?) };
        let absent = rows.variables().iter().map(|parent| severity(parent.states())[0]).collect_vec();
        let row = |states: &[usize]| {
            let row = numbers
                .as_ref()
                .map(|numbers| &numbers[rows.index(states.iter().copied()) * levels..][..levels]);
            row.and_then(normalised).map_or_else(|| no_effect(levels), |row| gate.by_level(&row))
        };
        let (leak, mut causes) = (row(&absent), Vec::new());
        for (cause, parent) in rows.variables().iter().enumerate() {
            let mut states = absent.clone();
            let alone = |state| {
                states[cause] = state;
                without_leak(&row(&states), &leak)
            };
            causes.push((0..parent.states().len()).flat_map(alone).collect());
        }
        (gate.causes, gate.leak) = (causes, tidied(leak));
        Ok(gate)
    }

    /// Replaces a gate with its table. `false` if the node is no gate.
    pub(super) fn spell_out(&mut self, node: NodeKey) -> Result<bool, Problem> {
        if self.nodes[node].gate().is_none() {
            return Ok(false);
        }
        let mut numbers = Arc::unwrap_or_clone(self.numbers(node)?);
        numbers.iter_mut().for_each(|p| *p = tidy(*p));
        self.nodes[node].kind = Cpd::from(numbers).into();
        Ok(true)
    }
}

/// The effect that makes `row` together with `leak`, as nearly as one can.
fn without_leak(row: &[f64], leak: &[f64]) -> Vec<f64> {
    let (mut effect, mut left) = (vec![0.0; row.len()], 1.0);
    for level in (1..row.len()).rev() {
        let leak_below: f64 = leak[..level].iter().sum();
        if leak_below > 0.0 {
            effect[level] = tidy(((row[level] - leak[level] * left) / leak_below).clamp(0.0, left));
        }
        left = (left - effect[level]).max(0.0);
    }
    effect[0] = rest(&effect);
    effect
}

/// `effect` without the noise of arithmetic, so that a file need not list its level 0.
pub(super) fn tidied(mut effect: Vec<f64>) -> Vec<f64> {
    effect.iter_mut().for_each(|p| *p = tidy(*p).min(1.0));
    if (rest(&effect) - effect[0]).abs() <= 1e-9 * effect[0] {
        effect[0] = rest(&effect);
    }
    effect
}

/// `gate` over new states, each with the old one that it carries on. Those keep their order of severity. A new state
/// has no chance yet, and the chance of one that has gone falls to the next less severe.
pub(super) fn with_states(gate: &NoisyMax, origins: &[Option<usize>]) -> NoisyMax {
    let old_level = |state: usize| origins[state].map(|origin| gate.level_of(origin));
    let mut severity = (0..origins.len()).collect_vec();
    let kept = severity.iter().filter_map(|&state| old_level(state)).collect_vec();
    if kept.first() > kept.last() {
        severity.reverse();
    }
    if !severity.iter().filter_map(|&state| old_level(state)).is_sorted() {
        severity.sort_by_key(|&state| old_level(state).unwrap_or(usize::MAX));
    }
    // A new state cannot be the absent one, which every cause would then have to leave.
    let absent = severity.iter().position(|&state| origins[state].is_some()).unwrap_or(0);
    severity[..=absent].rotate_right(1);
    let heir = |level| severity.iter().rposition(|&state| old_level(state).is_some_and(|old| old <= level));
    let heirs = (0..gate.levels()).map(|level| heir(level).unwrap_or(0)).collect_vec();
    let moved = |old: &[f64]| {
        let mut effect = vec![0.0; origins.len()];
        heirs.iter().zip(old).for_each(|(&level, p)| effect[level] += p);
        if kept.len() == old.len() { effect } else { tidied(effect) }
    };
    let causes =
        (0..gate.causes.len()).map(|cause| gate.effects_of(cause).flat_map(moved).collect()).collect();
    NoisyMax { causes, leak: moved(&gate.leak), severity }
}
