//! What is known or done: observations, states ruled out, likelihoods and interventions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;

use super::rows::find_state;
use super::{Discrete, FindingError, NodeId};
use crate::text::number::{self, significant};

/// The evidence and any intervention on one node. The likelihoods of the parts multiply.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    pub observed: Option<usize>,
    pub ruled_out: BTreeSet<usize>,
    /// A weight for each state, multiplied in as given.
    pub soft: Option<Vec<f64>>,
    /// Set by intervention: the node's table counts as 1, and its parents no longer matter to it.
    pub forced: Option<usize>,
    /// The one finding that a Gaussian node takes.
    #[serde(default)]
    pub reading: Option<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Reading {
    pub value: f64,
    /// Whether it was set by intervention.
    pub is_forced: bool,
}

impl Finding {
    pub fn observed(state: usize) -> Self {
        Self { observed: Some(state), ..Self::default() }
    }

    pub fn ruled_out(states: impl IntoIterator<Item = usize>) -> Self {
        Self { ruled_out: states.into_iter().collect(), ..Self::default() }
    }

    pub fn soft(weights: Vec<f64>) -> Self {
        Self { soft: Some(weights), ..Self::default() }
    }

    pub fn forced(state: usize) -> Self {
        Self { forced: Some(state), ..Self::default() }
    }

    pub fn reading(value: f64, is_forced: bool) -> Self {
        Self { reading: Some(Reading { value, is_forced }), ..Self::default() }
    }

    /// `variable` seen in, or forced into, what `typed` names: one of its states, or a number.
    pub fn typed(variable: &impl Discrete, typed: &str, is_forced: bool) -> Result<Self, FindingError> {
        match (find_state(variable, typed), number::parse(typed)) {
            (Ok(state), _) => Ok(if is_forced { Self::forced(state) } else { Self::observed(state) }),
            (Err(FindingError::NeedsNumber(_)), Ok(value)) => Ok(Self::reading(value, is_forced)),
            (Err(error), _) => Err(error),
        }
    }

    /// The state that the node was seen in or forced into.
    pub fn state(&self) -> Option<usize> {
        self.forced.or(self.observed)
    }

    /// The number that a Gaussian node was seen at or forced to.
    pub fn value(&self) -> Option<f64> {
        Some(self.reading?.value)
    }

    pub fn is_forced(&self) -> bool {
        self.forced.is_some() || self.reading.is_some_and(|reading| reading.is_forced)
    }

    /// The likelihood of one state.
    pub fn weight(&self, state: usize) -> f64 {
        let excluded = self.ruled_out.contains(&state)
            || [self.observed, self.forced].into_iter().flatten().any(|only| only != state);
        if excluded { 0.0 } else { self.soft.as_ref().map_or(1.0, |weights| weights[state]) }
    }

    /// The finding as engines take it: a weight for each of the node's `states`.
    pub fn likelihood(&self, states: usize) -> Vec<f64> {
        (0..states).map(|state| self.weight(state)).collect()
    }

    /// Whether the finding fits `variable` and leaves it some state to be in.
    pub fn check(&self, variable: &impl Discrete) -> Result<(), FindingError> {
        let (node, states) = (|| variable.name().to_owned(), variable.states().len());
        match self.reading {
            _ if variable.is_utility() => return Err(FindingError::OnUtility(node())),
            Some(_) if states > 0 => return Err(FindingError::NeedsState(node())),
            Some(Reading { value, is_forced })
                if value.is_finite() && *self == Self::reading(value, is_forced) =>
            {
                return Ok(());
            }
            _ if states == 0 => return Err(FindingError::NeedsNumber(node())),
            _ => {}
        }
        if let Some(weights) = &self.soft {
            if weights.len() != states {
                return Err(FindingError::LikelihoodLength { node: node(), states, found: weights.len() });
            }
            if weights.iter().any(|w| !w.is_finite() || *w < 0.0) || weights.iter().all(|&w| w == 0.0) {
                return Err(FindingError::LikelihoodValue(node()));
            }
        }
        let fits =
            self.ruled_out.iter().chain(&self.observed).chain(&self.forced).all(|&state| state < states);
        let possible = fits && (0..states).any(|state| self.weight(state) > 0.0);
        if possible { Ok(()) } else { Err(FindingError::Contradiction(node())) }
    }

    /// As it would be written after the bar in P(X | ...): `Alarm=true`, `do(Rain=no)`.
    pub fn describe(&self, variable: &impl Discrete) -> String {
        let (name, states) = (variable.name(), variable.states());
        let weights = |weights: &Vec<f64>| weights.iter().map(|&w| significant(w, 4)).join(":");
        if let Some(Reading { value, is_forced }) = self.reading {
            let event = format!("{name}={}", number::exact(value));
            return if is_forced { format!("do({event})") } else { event };
        }
        (self.forced.iter().map(|&state| format!("do({name}={})", states[state])))
            .chain(self.observed.map(|state| format!("{name}={}", states[state])))
            .chain(self.ruled_out.iter().map(|&state| format!("{name}!={}", states[state])))
            .chain(self.soft.as_ref().map(|soft| format!("{name}~{}", weights(soft))))
            .join(", ")
    }
}

/// The findings on a network by [`NodeId`], or on a model by [`super::NodeKey`], in the order of those. Copies
/// share their storage, so keeping one and comparing it later costs nothing until they differ.
#[derive(Clone, Debug)]
pub struct Findings<N = NodeId>(Arc<BTreeMap<N, Finding>>);

impl<N> Default for Findings<N> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<N: PartialEq> PartialEq for Findings<N> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<N: Copy + Ord> Findings<N> {
    pub fn get(&self, node: N) -> Option<&Finding> {
        self.0.get(&node)
    }

    /// The state that `node` was seen in or forced into.
    pub fn state(&self, node: N) -> Option<usize> {
        self.get(node)?.state()
    }

    pub fn is_forced(&self, node: N) -> bool {
        self.get(node).is_some_and(Finding::is_forced)
    }

    /// The number that the Gaussian `node` was seen at or forced to.
    pub fn value(&self, node: N) -> Option<f64> {
        self.get(node)?.value()
    }

    /// Whether `node` has a state or a number, and not just a likelihood.
    pub fn is_settled(&self, node: N) -> bool {
        self.state(node).is_some() || self.value(node).is_some()
    }

    /// Whether a Gaussian node is observed, so that the probability of the findings is a density.
    pub fn has_reading(&self) -> bool {
        self.0.values().any(|finding| finding.reading.is_some_and(|reading| !reading.is_forced))
    }

    pub fn iter(&self) -> impl Iterator<Item = (N, &Finding)> {
        self.0.iter().map(|(&node, finding)| (node, finding))
    }

    pub fn nodes(&self) -> impl Iterator<Item = N> {
        self.0.keys().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces the finding on `node`. An empty finding clears it.
    pub fn set(&mut self, node: N, finding: Finding) {
        if finding == Finding::default() {
            self.clear(node);
        } else {
            Arc::make_mut(&mut self.0).insert(node, finding);
        }
    }

    /// Sees `node` in `state`, and keeps any likelihood that it has.
    pub fn observe(&mut self, node: N, state: usize) {
        Arc::make_mut(&mut self.0).entry(node).or_default().observed = Some(state);
    }

    pub fn clear(&mut self, node: N) -> Option<Finding> {
        Arc::make_mut(&mut self.0).remove(&node)
    }

    /// Adds to the finding on `node`, whose variable is given. On an error nothing changes.
    pub fn add(&mut self, node: N, variable: &impl Discrete, mut new: Finding) -> Result<(), FindingError> {
        new.check(variable)?;
        if let Some(old) = self.get(node) {
            if old.state().zip(new.state()).is_some_and(|(old, new)| old != new) || old.value() != new.value()
            {
                return Err(FindingError::Contradiction(variable.name().into()));
            }
            new.observed = new.observed.or(old.observed);
            new.forced = new.forced.or(old.forced);
            new.reading = new
                .reading
                .map(|reading| Reading { is_forced: reading.is_forced || old.is_forced(), ..reading });
            new.ruled_out.extend(&old.ruled_out);
            new.soft = match (new.soft, &old.soft) {
                (Some(new), Some(old)) => {
                    let product = |(&a, &b): (&f64, &f64)| {
                        Some(a * b).filter(|p| p.is_normal() || a == 0.0 || b == 0.0)
                    };
                    let products: Option<Vec<f64>> = new.iter().zip(old).map(product).collect();
                    Some(products.ok_or_else(|| FindingError::LikelihoodRange(variable.name().into()))?)
                }
                (new, old) => new.or_else(|| old.clone()),
            };
            new.check(variable)?;
        }
        self.set(node, new);
        Ok(())
    }

    /// The same findings under other references to their nodes. Those that `map` has none for are dropped.
    pub fn map_nodes<M: Ord>(&self, map: impl Fn(N) -> Option<M>) -> Findings<M> {
        self.iter().filter_map(|(node, finding)| Some((map(node)?, finding.clone()))).collect()
    }
}

impl<N: Ord> FromIterator<(N, Finding)> for Findings<N> {
    fn from_iter<I: IntoIterator<Item = (N, Finding)>>(findings: I) -> Self {
        Self(Arc::new(findings.into_iter().filter(|(_, finding)| *finding != Finding::default()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Variable;

    #[test]
    fn findings_on_one_node_multiply_and_may_not_contradict() {
        let sky = Variable::new("Sky", ["sun", "rain", "snow"]);
        let mut findings = Findings::default();
        findings.add(0, &sky, Finding::soft(vec![0.5, 0.25, 1.0])).unwrap();
        findings.add(0, &sky, Finding::soft(vec![0.5, 1.0, 1.0])).unwrap();
        findings.add(0, &sky, Finding::ruled_out([2])).unwrap();
        assert_eq!(
            findings.add(0, &sky, Finding::observed(2)),
            Err(FindingError::Contradiction("Sky".into()))
        );
        assert_eq!(findings.get(0).unwrap().likelihood(3), [0.25, 0.25, 0.0]);
    }
}
