//! Questions put to a model by name, and their answers.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use itertools::Itertools;

use super::error::Error;
use super::model::DEFAULT_MEMORY_LIMIT;
use crate::infer::sampling::{MAX_SAMPLES, MomentsEstimate, Sampler, SamplingMethod, SamplingTarget};
use crate::infer::{Component, Engine, InferError, Mixture};
use crate::model::{Evidence, Findings, Levels, Model, Network, NodeId};
use crate::progress::Progress;
use crate::text::number::{Between, grouped};

impl Model {
    /// The exact posterior of `node`. Each call compiles the model, so use [`Self::inference`] for several.
    ///
    /// # Errors
    /// Those of [`Self::inference`] and of any question to an [`Inference`].
    pub fn posterior(&self, node: &str, evidence: &Evidence) -> Result<Posterior, Error> {
        self.inference()?.posterior(node, evidence)
    }

    /// Compiles the model for many questions.
    ///
    /// # Errors
    /// [`Error::Node`] if a table is missing or unsound, which [`crate::load`] rules out.
    pub fn inference(&self) -> Result<Inference, Error> {
        let network = self.to_network().map_err(Error::of_model)?;
        Ok(Inference::new(Arc::new(network), DEFAULT_MEMORY_LIMIT))
    }
}

/// Answers questions about one model, and keeps its junction tree between them.
///
/// # Examples
/// ```
/// let mut inference = bayescope::load("burglary")?.inference()?.with_memory_limit(1 << 30);
/// let evidence = bayescope::Evidence::new().observe("Alarm", "true");
/// assert!((inference.posterior("JohnCalls", &evidence)?["true"] - 0.9).abs() < 1e-12);
/// assert_eq!(inference.mpe(&evidence)?.states["MaryCalls"], "true");
/// # Ok::<(), bayescope::Error>(())
/// ```
///
/// # Errors
/// Any question gives [`Error::UnknownNode`], [`Error::UnknownState`] or [`Error::Finding`] if it does not fit the
/// model, [`Error::Impossible`] if the evidence cannot happen, and [`Error::Node`] if it reaches a row of zeros. An
/// exact one may give [`Error::Memory`], and an estimate [`Error::Sampling`].
pub struct Inference {
    /// As compiled. If it repeats in time, the engine has it unrolled for the last question.
    pub(super) network: Arc<Network>,
    engine: Engine,
    pub(super) memory_limit: u64,
}

impl Inference {
    fn new(network: Arc<Network>, memory_limit: u64) -> Self {
        Self { engine: Engine::new(network.clone(), memory_limit), network, memory_limit }
    }

    /// Limits the memory that a question may take, which is 4 GiB by default.
    #[must_use]
    pub fn with_memory_limit(self, bytes: u64) -> Self {
        Self::new(self.network, bytes)
    }

    /// The exact posterior of the node with this name or title.
    pub fn posterior(&mut self, node: &str, evidence: &Evidence) -> Result<Posterior, Error> {
        self.engine.set_network(self.unrolled(Some(node), evidence)?);
        let node = self.engine.network().find(node).map_err(Error::of_finding)?;
        Ok(self.exact(&[node], evidence)?.remove(0))
    }

    /// The exact posterior of every chance node, in file order, from one propagation.
    pub fn posteriors(&mut self, evidence: &Evidence) -> Result<Vec<Posterior>, Error> {
        self.engine.set_network(self.unrolled(None, evidence)?);
        self.exact(&self.engine.network().chance_nodes().collect_vec(), evidence)
    }

    /// ln P(evidence), which is a density if a Gaussian node is observed. Impossible evidence gives minus infinity here,
    /// not an error.
    pub fn log_evidence(&mut self, evidence: &Evidence) -> Result<f64, Error> {
        self.engine.set_network(self.unrolled(None, evidence)?);
        self.ask(evidence, Engine::log_probability)
    }

    /// The most probable explanation: the likeliest states of all the nodes together. It leaves out a decision that
    /// no chance node depends on, and integrates out Gaussian nodes.
    pub fn mpe(&mut self, evidence: &Evidence) -> Result<Mpe, Error> {
        self.engine.set_network(self.unrolled(None, evidence)?);
        let best = self.ask(evidence, |engine, findings, progress| {
            let nodes = engine.under_plan(findings, &[], progress)?.chance_nodes().collect_vec();
            engine.most_probable(findings, &nodes, progress)
        })?;
        let named = |(node, state): (NodeId, usize)| {
            let node = self.engine.network().node(node);
            (node.name.clone(), node.states[state].clone())
        };
        Ok(Mpe { states: best.states.into_iter().map(named).collect(), log_joint: best.log_joint })
    }

    /// The posterior of `node` estimated from `samples` samples, with [`Posterior::standard_error`] or
    /// [`Posterior::mean_error`]. The same `seed` gives
    /// the same estimate. No samples, or more than 10^10, is [`Error::Invalid`].
    pub fn estimate(
        &self,
        node: &str,
        evidence: &Evidence,
        method: SamplingMethod,
        samples: u64,
        seed: u64,
    ) -> Result<Posterior, Error> {
        if !(1..=MAX_SAMPLES).contains(&samples) {
            return Err(Error::invalid(format!(
                "the samples must number from 1 to {}",
                grouped(MAX_SAMPLES)
            )));
        }
        let (network, progress) = (&self.unrolled(Some(node), evidence)?, &Progress::default());
        let node = network.find(node).map_err(Error::of_finding)?;
        let findings = &evidence.resolve(network).map_err(Error::of_finding)?;
        let mut engine = Engine::new(network.clone(), self.memory_limit);
        let planned = engine
            .check_no_utility(&[node])
            .map_err(InferError::from)
            .and_then(|()| engine.under_plan(findings, &[node], progress));
        let planned = planned.map_err(|error| Error::of_inference(network, error))?;
        let draw = || {
            let target = SamplingTarget { network: &planned, findings, nodes: &[node], between: None };
            let mut sampler = Sampler::new(method, target, seed, self.memory_limit, progress)?;
            sampler.draw(samples, progress)?;
            sampler.estimate()
        };
        let estimate = draw().map_err(|error| Error::of_sampling(network, error))?;
        let states = estimate.of(node).unwrap_or_default();
        let estimated = estimate.moments.get(&node).copied();
        let (probabilities, standard_errors) =
            states.iter().map(|state| (state.p, state.standard_error)).unzip();
        Ok(Posterior {
            network: network.clone(),
            node,
            probabilities,
            standard_errors,
            estimated,
            density: None,
        })
    }

    /// The network, up to the last step that `node` or `evidence` names if it repeats in time.
    fn unrolled(&self, node: Option<&str>, evidence: &Evidence) -> Result<Arc<Network>, Error> {
        let current = self.engine.network();
        let Some(time) = current.time() else { return Ok(current.clone()) };
        let steps = self.network.steps_to_reach(evidence.names().chain(node)).map_err(Error::invalid)?;
        if steps == time.steps {
            return Ok(current.clone());
        }
        Ok(Arc::new(self.network.unrolled(steps).map_err(Error::of_model)?))
    }

    fn exact(&mut self, nodes: &[NodeId], evidence: &Evidence) -> Result<Vec<Posterior>, Error> {
        let beliefs = self.ask(evidence, |engine, findings, progress| {
            engine.check_no_utility(nodes)?;
            engine.beliefs(findings, nodes, progress)
        })?;
        let posterior = |&node: &NodeId| Posterior {
            network: self.engine.network().clone(),
            node,
            probabilities: beliefs.of(node).unwrap_or_default().to_vec(),
            standard_errors: Vec::new(),
            estimated: None,
            density: beliefs.density(node).cloned(),
        };
        Ok(nodes.iter().map(posterior).collect())
    }

    pub(super) fn ask<T>(
        &mut self,
        evidence: &Evidence,
        question: impl FnOnce(&mut Engine, &Findings, &Progress) -> Result<T, InferError>,
    ) -> Result<T, Error> {
        let findings = evidence.resolve(self.engine.network()).map_err(Error::of_finding)?;
        question(&mut self.engine, &findings, &Progress::default())
            .map_err(|error| Error::of_inference(self.engine.network(), error))
    }
}

/// One node's distribution given the evidence. `posterior["true"]` is a state's probability, and panics if there is
/// no such state. A Gaussian node has no states, but [`Self::components`].
#[derive(Clone)]
pub struct Posterior {
    network: Arc<Network>,
    node: NodeId,
    probabilities: Vec<f64>,
    /// Empty for an exact answer.
    standard_errors: Vec<f64>,
    estimated: Option<MomentsEstimate>,
    density: Option<Mixture>,
}

impl Posterior {
    /// The node's name.
    pub fn node(&self) -> &str {
        &self.network.node(self.node).name
    }

    /// The probability of `state`, if the node has it.
    pub fn get(&self, state: &str) -> Option<f64> {
        Some(self.probabilities[self.network.node(self.node).state(state).ok()?])
    }

    /// The standard error of that probability, if it is an estimate.
    pub fn standard_error(&self, state: &str) -> Option<f64> {
        self.standard_errors.get(self.network.node(self.node).state(state).ok()?).copied()
    }

    /// Each state with its probability, in the node's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.network.node(self.node).states.iter().map(String::as_str).zip(self.probabilities.iter().copied())
    }

    /// The mean of a Gaussian node, or of one whose states have values or finite bounds. An interval counts as uniform.
    pub fn mean(&self) -> Option<f64> {
        Some(self.moments()?.0)
    }

    /// The variance of a node that has a [`Self::mean`].
    pub fn variance(&self) -> Option<f64> {
        Some(self.moments()?.1)
    }

    /// The standard error of [`Self::mean`], if that is an estimate.
    pub fn mean_error(&self) -> Option<f64> {
        Some(self.estimated?.mean_error)
    }

    /// The standard error of [`Self::variance`], if that is an estimate.
    pub fn variance_error(&self) -> Option<f64> {
        Some(self.estimated?.variance_error)
    }

    /// The normal distributions that a Gaussian node's posterior is a mixture of, by rising mean. Other nodes have none,
    /// and nor has an estimate.
    pub fn components(&self) -> &[Component] {
        self.density.as_ref().map_or(&[], Mixture::components)
    }

    /// A Gaussian node's density at `x`. Components with a variance of 0 have none, and are left out.
    pub fn pdf(&self, x: f64) -> Option<f64> {
        Some(self.density.as_ref()?.pdf(x))
    }

    /// The probability that the node lies from `low` to `high`, either of which may be infinite. `None` if they are out
    /// of order, if they cut one of the node's intervals, or if its states have no numbers.
    pub fn probability_between(&self, low: f64, high: f64) -> Option<f64> {
        let range = (low <= high).then_some(Between { low, high })?;
        match &self.density {
            Some(mixture) => Some(mixture.probability(range)),
            None => self.levels()?.probability(&self.probabilities, range),
        }
    }

    fn moments(&self) -> Option<(f64, f64)> {
        match &self.density {
            Some(mixture) => Some((mixture.mean(), mixture.variance())),
            None if self.standard_errors.is_empty() && self.estimated.is_none() => {
                self.levels()?.moments(&self.probabilities)
            }
            None => self.estimated.map(|found| (found.mean, found.variance)),
        }
    }

    fn levels(&self) -> Option<&Levels> {
        (!self.probabilities.is_empty()).then(|| &self.network.node(self.node).scale.levels)
    }
}

impl Index<&str> for Posterior {
    type Output = f64;

    #[track_caller]
    fn index(&self, state: &str) -> &f64 {
        match self.network.node(self.node).state(state) {
            Ok(state) => &self.probabilities[state],
            Err(error) => panic!("{error}"),
        }
    }
}

impl fmt::Debug for Posterior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.density {
            Some(mixture) => f.debug_list().entries(mixture.components()).finish(),
            None if self.probabilities.is_empty() => self.estimated.fmt(f),
            None => f.debug_map().entries(self.iter()).finish(),
        }
    }
}

/// The answer of [`Inference::mpe`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mpe {
    /// The state of every node that has states, by name.
    pub states: BTreeMap<String, String>,
    /// ln P(states, evidence). Subtract [`Inference::log_evidence`] for the posterior's logarithm.
    pub log_joint: f64,
}
