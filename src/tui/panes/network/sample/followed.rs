//! The one number that the Sample tab follows: the chance of a state, or the mean of a Gaussian node.

use crate::analysis::beliefs::{with_error, with_range};
use crate::analysis::distributions::located;
use crate::analysis::numbers::rounded_mean;
use crate::infer::Mixture;
use crate::infer::sampling::{Estimate, StateEstimate};
use crate::model::NodeId;
use crate::text::cells;
use crate::text::number::{percent, significant};
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;

pub const UNSOUND: &str = "There is nothing to sample until the network is whole.";

pub struct Followed {
    /// As `Rain = true`, or `Height` for a mean.
    pub event: String,
    pub exact: Option<f64>,
    node: NodeId,
    /// `None` for a mean.
    state: Option<usize>,
    /// Of a mean, with a space before it.
    unit: String,
    /// The exact deviation about a mean, or else 0.
    deviation: f64,
}

impl Followed {
    /// The error says why there is nothing to follow.
    pub fn new(session: &Session, cx: &Context) -> Result<Self, String> {
        let key = session.likely_query().ok_or("Every node is observed, so there is nothing to estimate.")?;
        let (node, posteriors) = (session.query_id().ok_or(UNSOUND)?, &session.posteriors);
        let variable = session.document.unrolled().ok_or(UNSOUND)?.node(node);
        if session.document.compiled_findings().is_settled(node) || variable.payoffs().is_some() {
            let (name, key) = (session.model().nodes[key].label(), cx.key("query.set"));
            let cause = if variable.payoffs().is_some() { "a payoff" } else { "known" };
            return Err(format!(
                "{name} is {cause}, so there is nothing to estimate. {key} asks about the selected node."
            ));
        }
        let state = (!variable.states.is_empty()).then(|| session.headline(key));
        let current = posteriors.current.as_ref().filter(|_| !posteriors.stale);
        let density = current.and_then(|current| current.beliefs.density(node));
        let mut event = cells::truncate(variable.label(), 30).to_string();
        event.extend(state.map(|state| format!(" = {}", cells::truncate(variable.state_label(state), 30))));
        Ok(Self {
            event,
            exact: state.map_or(density.map(Mixture::mean), |state| Some(posteriors.fresh(node)?[state])),
            node,
            state,
            unit: variable.scale.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}")),
            deviation: density.map_or(0.0, Mixture::deviation),
        })
    }

    /// A mean stands in the place of a probability.
    pub fn in_estimate(&self, estimate: &Estimate) -> Option<StateEstimate> {
        let Some(state) = self.state else {
            let found = estimate.moments.get(&self.node)?;
            return Some(StateEstimate { p: found.mean, standard_error: found.mean_error });
        };
        estimate.of(self.node)?.get(state).copied()
    }

    pub fn is_mean(&self) -> bool {
        self.state.is_none()
    }

    pub fn quantity(&self) -> &'static str {
        if self.is_mean() { "mean" } else { "chance" }
    }

    /// What the chart multiplies it by.
    pub fn scale(&self) -> f64 {
        if self.is_mean() { 1.0 } else { 100.0 }
    }

    pub fn axis(&self, details: bool) -> String {
        match (self.is_mean(), details) {
            (true, _) if self.unit.is_empty() => "mean".into(),
            (true, _) => format!("mean,{}", self.unit),
            (false, true) => "%".into(),
            (false, false) => "chance, %".into(),
        }
    }

    /// The exact value in words.
    pub fn figure(&self, exact: f64, digits: usize) -> String {
        if self.is_mean() {
            beside(exact, self.deviation / 100.0) + &self.unit
        } else {
            percent(exact, digits)
        }
    }

    pub fn with_error(&self, found @ StateEstimate { p, standard_error }: StateEstimate) -> [String; 2] {
        if !self.is_mean() {
            return with_error(found);
        }
        [beside(p, standard_error), format!("±{}", significant(standard_error, 2))]
    }

    pub fn with_range(&self, found @ StateEstimate { p, standard_error }: StateEstimate) -> String {
        if !self.is_mean() {
            return with_range(found);
        }
        let reach = 3.0 * standard_error;
        let [mean, low, high] = [p, p - reach, p + reach].map(|x| beside(x, reach));
        format!("about {mean}{}, and almost surely between {low} and {high}", self.unit)
    }
}

/// `x` to the second digit of its `error`.
fn beside(x: f64, error: f64) -> String {
    located(rounded_mean((x, error), 3), error / 10.0, if error > 0.0 { 1 } else { 6 })
}
