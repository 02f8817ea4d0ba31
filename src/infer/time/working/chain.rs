//! A discrete state as a hidden Markov model: the forward and backward messages, and Viterbi's trellis.

use std::sync::Arc;

use itertools::Itertools;

use super::layout::Layout;
use crate::infer::factor::Scaled;
use crate::infer::log_normal;
use crate::model::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// A density with a lower logarithm is taken for 0, since products of such would overflow the exponent.
const NEGLIGIBLE_LOG: f64 = -1e12;

/// An *entry* is one joint state of the hidden nodes. The findings must be possible.
pub struct Chain {
    pub network: Arc<Network>,
    pub findings: Findings,
    pub layout: Layout,
    /// The state of each node in each entry.
    pub entries: Vec<Vec<usize>>,
}

/// One step of filtering. Each list has a number for each entry.
pub struct Forward {
    pub predicted: Vec<Scaled>,
    pub likelihood: Vec<Scaled>,
    /// The chance of the step's findings, given those before.
    pub total: Scaled,
    pub updated: Vec<Scaled>,
}

/// By step, and then by entry.
pub struct Trellis {
    /// The joint probability of the best path into the cell and the findings so far.
    pub scores: Vec<Vec<Scaled>>,
    /// The entry that this path comes from. `None` at step 0, and where no path leads.
    pub from: Vec<Vec<Option<usize>>>,
    /// The entry of the likeliest path at each step.
    pub path: Vec<usize>,
}

impl Chain {
    pub fn new(network: Arc<Network>, findings: Findings, layout: Layout) -> Self {
        let rows = network.combinations(&layout.state);
        let entries = (0..rows.count()).map(|entry| rows.states(entry)).collect();
        Self { network, findings, layout, entries }
    }

    /// The row of the table of `node`, at a step that is at the entry `to` and perhaps known to come `from` another.
    pub fn row(&self, node: NodeId, from: Option<usize>, to: usize) -> usize {
        let Self { network, layout, .. } = self;
        let step = layout.time.origin(node).1;
        let state = |parent: NodeId| {
            let entry =
                if layout.time.at(layout.time.origin(parent).0, step) == parent { Some(to) } else { from };
            let held = entry.zip(layout.place(parent)).map(|(entry, place)| self.entries[entry][place]);
            held.or_else(|| self.findings.state(parent)).unwrap_or(0)
        };
        let parents = network.node(node).parents.iter();
        parents.fold(0, |row, &parent| row * network.node(parent).states.len().max(1) + state(parent))
    }

    /// The chance of the entry `to` at `step`, after the entry `from`. At step 0 there is none before.
    pub fn transition(&self, step: usize, from: Option<usize>, to: usize) -> Scaled {
        let factor = |(place, &origin): (usize, &NodeId)| {
            let (node, state) = (self.layout.time.at(origin, step), self.entries[to][place]);
            let fixed = match from {
                Some(from) if !self.layout.belongs(node, step) => Some(self.entries[from][place]),
                _ => self.findings.state(node).filter(|_| self.findings.is_forced(node)),
            };
            match fixed {
                Some(fixed) => Scaled::from(usize::from(state == fixed)),
                None => Scaled::new(self.network.node(node).row(self.row(node, from, to))[state]),
            }
        };
        self.layout.state.iter().enumerate().map(factor).product()
    }

    /// The chance of the finding on `node`, or the density of its reading, when its step is at `entry`.
    pub fn fit(&self, node: NodeId, entry: usize) -> Scaled {
        let Some(finding) = self.findings.get(node) else { return Scaled::one() };
        let (own, row) = (self.network.node(node), self.row(node, None, entry));
        if let Some(state) =
            self.layout.place(node).map(|place| self.entries[entry][place]).or(finding.forced)
        {
            return Scaled::new(finding.weight(state));
        }
        let (Some(value), Some(normals)) = (finding.value(), own.normals()) else {
            return own
                .row(row)
                .iter()
                .enumerate()
                .map(|(state, p)| Scaled::new(p * finding.weight(state)))
                .sum();
        };
        let log = log_normal(value - self.expected(node, entry), normals[row].variance);
        if log < NEGLIGIBLE_LOG { Scaled::ZERO } else { Scaled::from_ln(log) }
    }

    /// The mean of a Gaussian sensor, when its step is at `entry`.
    pub fn expected(&self, node: NodeId, entry: usize) -> f64 {
        let own = self.network.node(node);
        let normal = &own.normals().expect("a Gaussian node")[self.row(node, None, entry)];
        let values = own.parents.iter().filter_map(|&parent| self.findings.value(parent));
        normal.intercept + values.zip(&normal.slopes).map(|(value, slope)| value * slope).sum::<f64>()
    }

    pub fn seen(&self, step: usize) -> Vec<NodeId> {
        self.layout.seen(&self.network, &self.findings, step)
    }

    /// The nodes whose tables `step` takes.
    pub fn in_use(&self, step: usize) -> Vec<NodeId> {
        [self.layout.state_at(step), self.seen(step)].concat()
    }

    /// For each entry, how well it explains all that is seen at `step`.
    pub fn likelihood(&self, step: usize) -> Vec<Scaled> {
        let seen = self.seen(step);
        self.each(|entry| seen.iter().map(|&node| self.fit(node, entry)).product())
    }

    fn each<T>(&self, of_entry: impl Fn(usize) -> T) -> Vec<T> {
        (0..self.entries.len()).map(of_entry).collect()
    }

    /// For each entry before `step`, its `weight` times its chance of leading to the entry `to`.
    pub fn ways(&self, step: usize, weights: &[Scaled], to: usize) -> Vec<Scaled> {
        self.each(|from| weights[from] * self.transition(step, Some(from), to))
    }

    /// Each step up to the one that is asked about.
    pub fn forward(&self, progress: &Progress) -> Result<Vec<Forward>, Cancelled> {
        let mut steps = Vec::<Forward>::new();
        for step in 0..=self.layout.asked {
            progress.check()?;
            let predicted = self.each(|to| match steps.last() {
                Some(before) => self.ways(step, &before.updated, to).into_iter().sum(),
                None => self.transition(0, None, to),
            });
            let likelihood = self.likelihood(step);
            let (total, updated) = weighed(&predicted, &likelihood);
            steps.push(Forward { predicted, likelihood, total, updated });
        }
        Ok(steps)
    }

    /// The chance of the later findings given each entry, at each step from the one asked about to the last.
    pub fn backward(&self, progress: &Progress) -> Result<Vec<Vec<Scaled>>, Cancelled> {
        let mut messages = vec![self.each(|_| Scaled::one())];
        for step in (self.layout.asked + 1..=self.layout.last).rev() {
            progress.check()?;
            let (later, likelihood) = (&messages[messages.len() - 1], self.likelihood(step));
            let term = |from, to| self.transition(step, Some(from), to) * likelihood[to] * later[to];
            messages.push(self.each(|from| (0..self.entries.len()).map(|to| term(from, to)).sum()));
        }
        messages.reverse();
        Ok(messages)
    }

    /// The chance that `node` is in `state` when its step is at `entry`, whatever its own finding is.
    pub fn chance(&self, node: NodeId, state: usize, entry: usize) -> Scaled {
        match self.layout.place(node) {
            Some(place) => Scaled::from(usize::from(self.entries[entry][place] == state)),
            None => Scaled::new(self.network.node(node).row(self.row(node, None, entry))[state]),
        }
    }

    /// The chance of each state of `node`, given a `belief` over the entries at its step.
    pub fn marginal(&self, node: NodeId, belief: &[Scaled]) -> Vec<Scaled> {
        let of =
            |state| belief.iter().enumerate().map(|(entry, &p)| p * self.chance(node, state, entry)).sum();
        (0..self.network.node(node).states.len()).map(of).collect()
    }

    pub fn trellis(&self, progress: &Progress) -> Result<Trellis, Cancelled> {
        let (mut scores, mut from) = (Vec::<Vec<Scaled>>::new(), Vec::new());
        for step in 0..=self.layout.last {
            progress.check()?;
            let likelihood = self.likelihood(step);
            let cell = |to: usize| {
                let Some(before) = scores.last() else {
                    return (self.transition(0, None, to) * likelihood[to], None);
                };
                let ways = self.ways(step, before, to);
                let best = largest(&ways);
                let score = ways[best] * likelihood[to];
                (score, (!score.is_zero()).then_some(best))
            };
            let (column, arrows): (_, Vec<_>) = self.each(cell).into_iter().unzip();
            scores.push(column);
            from.push(arrows);
        }
        let mut path = vec![largest(&scores[self.layout.last])];
        for arrows in from[1..].iter().rev() {
            path.extend(arrows[path[path.len() - 1]]);
        }
        path.reverse();
        Ok(Trellis { scores, from, path })
    }
}

/// The sum of the products of `belief` and `weights`, and each product's share of it.
pub fn weighed(belief: &[Scaled], weights: &[Scaled]) -> (Scaled, Vec<Scaled>) {
    let products = belief.iter().zip(weights).map(|(&p, &weight)| p * weight).collect_vec();
    let total = products.iter().copied().sum();
    (total, products.into_iter().map(|product| product / total).collect())
}

/// The first, in a tie.
fn largest(weights: &[Scaled]) -> usize {
    (0..weights.len()).fold(0, |best, at| if weights[at] > weights[best] { at } else { best })
}
