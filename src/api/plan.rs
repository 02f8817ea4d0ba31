//! The best plan of a model with decisions, by name.

use std::collections::BTreeMap;

use super::error::Error;
use super::inference::Inference;
use crate::infer::{Engine, decision};
use crate::model::{Evidence, Network};

impl Inference {
    /// The plan with the highest expected utility. Observing a decision fixes it, and ruling out an option bars it.
    ///
    /// # Examples
    /// ```
    /// let plan = bayescope::load("oil")?.inference()?.decide(&bayescope::Evidence::new())?;
    /// assert!((plan.expected_utility - 22.5).abs() < 1e-9);
    /// assert_eq!((plan.policies[0].decision.as_str(), plan.policies[0].best.as_str()), ("Test", "test"));
    /// # Ok::<(), bayescope::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of any question. Evidence on a node below an open decision is an [`Error::Finding`].
    pub fn decide(&mut self, evidence: &Evidence) -> Result<Plan, Error> {
        let (plan, network) = self.ask(evidence, |engine: &mut Engine, findings, progress| {
            Ok((engine.plan(findings, progress)?, engine.network().clone()))
        })?;
        let policies = plan.policies.iter().map(|policy| Policy::new(&network, policy)).collect();
        Ok(Plan { expected_utility: plan.expected_utility, policies })
    }
}

/// The answer of [`Inference::decide`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The expected sum of the utility nodes, given the evidence.
    pub expected_utility: f64,
    /// One for each open decision, in the order in which they are made.
    pub policies: Vec<Policy>,
}

/// What a [`Plan`] does at one decision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Policy {
    /// The decision's name.
    pub decision: String,
    /// For each option that is not ruled out, the expected utility of taking it whatever has been seen, and choosing
    /// well at the other decisions.
    pub utilities: BTreeMap<String, f64>,
    /// The option with the highest of those. Of several, it is the first.
    pub best: String,
    /// Each case that can come up when the plan is followed.
    pub rows: Vec<PolicyRow>,
}

/// One case of a [`Policy`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PolicyRow {
    /// The state of each node that matters to the decision, by name.
    pub given: BTreeMap<String, String>,
    /// The chance of this case.
    pub probability: f64,
    /// The option to take.
    pub choose: String,
}

impl Policy {
    fn new(network: &Network, policy: &decision::Policy) -> Self {
        let (node, cases) = (network.node(policy.decision), network.combinations(&policy.given));
        let row = |row: &decision::PolicyRow| {
            let names = cases.variables().iter().map(|seen| seen.name.clone());
            let given = names.zip(cases.labels(row.row).map(String::from)).collect();
            PolicyRow { given, probability: row.probability, choose: node.states[row.choice].clone() }
        };
        let options = node.states.iter().zip(&policy.utilities);
        Self {
            decision: node.name.clone(),
            utilities: options.filter_map(|(option, utility)| Some((option.clone(), (*utility)?))).collect(),
            best: node.states[policy.best].clone(),
            rows: policy.rows.iter().map(row).collect(),
        }
    }
}
