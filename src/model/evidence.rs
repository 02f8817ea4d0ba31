//! Findings by the names of nodes and states, as the library's callers and the command line give them.

use super::{Finding, FindingError, Findings, Model, Network, Reading, TimedFindings};
use crate::text::number::exact;

/// What is known or done, by name. A node may also go by its title, and a name in another case is accepted.
/// Several findings on one node combine. Nothing is checked until a question is asked.
///
/// # Examples
/// ```
/// let evidence = bayescope::Evidence::new().intervene("Alarm", "true").likelihood("JohnCalls", [0.8, 0.2]);
/// // Setting off the alarm says nothing about its causes.
/// let burglary = bayescope::load("burglary")?.posterior("Burglary", &evidence)?;
/// assert!((burglary["true"] - 0.001).abs() < 1e-12);
/// # Ok::<(), bayescope::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Evidence(Vec<(String, NamedFinding)>);

#[derive(Clone, Debug, PartialEq)]
enum NamedFinding {
    Observed(String),
    RuledOut(String),
    Likelihood(Vec<f64>),
    Intervention(String),
}

impl Evidence {
    /// No evidence, under which a posterior is the prior.
    pub fn new() -> Self {
        Self::default()
    }

    /// `node` was seen in `state`. For a Gaussian node, or one with intervals, that may be a number.
    pub fn observe(self, node: &str, state: &str) -> Self {
        self.with(node, NamedFinding::Observed(state.into()))
    }

    /// `node`, which is Gaussian or has intervals, was measured at `value`.
    pub fn observe_number(self, node: &str, value: f64) -> Self {
        self.observe(node, &exact(value))
    }

    /// `node` is not in `state`.
    pub fn rule_out(self, node: &str, state: &str) -> Self {
        self.with(node, NamedFinding::RuledOut(state.into()))
    }

    /// Virtual evidence: a weight for each state of `node`, multiplied in as given.
    pub fn likelihood(self, node: &str, weights: impl Into<Vec<f64>>) -> Self {
        self.with(node, NamedFinding::Likelihood(weights.into()))
    }

    /// do(`node` = `state`): the node is set from outside, which cuts the edges from its parents.
    pub fn intervene(self, node: &str, state: &str) -> Self {
        self.with(node, NamedFinding::Intervention(state.into()))
    }

    /// do(`node` = `value`), for a node that is Gaussian or has intervals.
    pub fn intervene_number(self, node: &str, value: f64) -> Self {
        self.intervene(node, &exact(value))
    }

    fn with(mut self, node: &str, finding: NamedFinding) -> Self {
        self.0.push((node.into(), finding));
        self
    }

    pub(crate) fn from_findings(model: &Model, findings: &TimedFindings) -> Self {
        let (mut named, suffix) = (Vec::new(), model.step_suffix());
        for (at, node, finding) in model.in_order(findings) {
            let state = |&state: &usize| node.states()[state].clone();
            let parts = (finding.observed.iter().map(state).map(NamedFinding::Observed))
                .chain(finding.ruled_out.iter().map(state).map(NamedFinding::RuledOut))
                .chain(finding.soft.clone().map(NamedFinding::Likelihood))
                .chain(finding.forced.iter().map(state).map(NamedFinding::Intervention))
                .chain(finding.reading.map(|Reading { value, is_forced }| {
                    if is_forced {
                        NamedFinding::Intervention(exact(value))
                    } else {
                        NamedFinding::Observed(exact(value))
                    }
                }));
            let name = node.name.clone() + &suffix(at);
            named.extend(parts.map(|part| (name.clone(), part)));
        }
        Self(named)
    }

    /// The nodes that it names.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn resolve(&self, network: &Network) -> Result<Findings, FindingError> {
        let mut findings = Findings::default();
        for (name, named) in &self.0 {
            let id = network.find(name)?;
            let node = network.node(id);
            let finding = match named {
                NamedFinding::Observed(state) => Finding::typed(node, state, false)?,
                NamedFinding::RuledOut(state) => Finding::ruled_out([node.state(state)?]),
                NamedFinding::Likelihood(weights) => Finding::soft(weights.clone()),
                NamedFinding::Intervention(state) => Finding::typed(node, state, true)?,
            };
            findings.add(id, node, finding)?;
        }
        Ok(findings)
    }
}
