//! Splitting and joining a node's intervals: each new one takes what it overlaps of the old.

use itertools::Itertools;

use super::Marginal;
use super::numbers::{Blend, even, normalised, tidy};
use crate::model::Levels;

pub(super) struct Overlap {
    /// For each new interval, the old one that holds all of it.
    pub origins: Vec<Option<usize>>,
    /// For each new interval, the share that it has of each old one that it meets.
    shares: Vec<Blend>,
}

impl Overlap {
    /// `None` unless the number of intervals changes. Bounds that only move, as to another unit, leave the tables be.
    pub fn of(old: &Levels, new: &Levels) -> Option<Self> {
        let (Levels::Bounds(before), Levels::Bounds(after)) = (old, new) else { return None };
        if before.len() == after.len() {
            return None;
        }
        let [from, to] = [(old, before), (new, after)].map(|(levels, bounds)| {
            (0..bounds.len() - 1).filter_map(|state| levels.range(state)).collect_vec()
        });
        let mut shares = vec![Blend::new(); to.len()];
        for (state, &(low, high)) in from.iter().enumerate() {
            let common = |part: usize| high.min(to[part].1) - low.max(to[part].0);
            let mut parts = (0..to.len()).filter(|&part| common(part) > 0.0).collect_vec();
            parts.extend(new.state_of(low).filter(|_| low == high));
            // A point or an open end has no width to divide, so its parts count equally.
            let has_width = (high - low).is_normal();
            for &part in &parts {
                let share = if has_width { common(part) / (high - low) } else { 1.0 / parts.len() as f64 };
                shares[part].push((state, share));
            }
        }
        let origin = |&(low, high): &(f64, f64)| {
            let holder = || from.iter().position(|old| old.0 <= low && high <= old.1);
            if low == high { old.state_of(low) } else { holder() }
        };
        // Intervals that lie wholly elsewhere are other states, and go by their names.
        let meets = shares.iter().any(|blend| !blend.is_empty());
        meets.then(|| Self { origins: to.iter().map(origin).collect(), shares })
    }

    /// A `row` of the node's own table, scaled up if some of it lies outside the new intervals.
    pub fn shared_out(&self, row: &[f64]) -> Vec<f64> {
        let chance =
            |blend: &Blend| tidy(blend.iter().fold(0.0, |sum, &(state, share)| sum + share * row[state]));
        let shared = self.shares.iter().map(chance).collect_vec();
        if normalised(row).is_none() {
            shared
        } else {
            normalised(&shared).unwrap_or_else(|| even(shared.len()))
        }
    }

    /// How likely each old interval is within the new `state`, if it meets any.
    pub fn blend(&self, state: usize, marginal: &Marginal) -> Option<Blend> {
        let Marginal::States(chances) = marginal else { return None };
        let blend = self.shares[state].iter().map(|&(old, share)| (old, share * chances[old])).collect_vec();
        (!blend.is_empty()).then_some(blend)
    }
}
