//! What a node is, apart from its edges and its numbers, and turning it into another kind.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use itertools::Itertools;

use super::numbers::{even, normalised, tidy};
use super::{EditError, Marginal};
use crate::model::{
    Cpd, Diagnosis, Domain, Finding, Kind, Levels, LinearGaussian, Model, Node, NodeKey, Scale, Scenario,
    StateTitles,
};
use crate::text::names::listed;

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    States(Vec<String>),
    /// States, for a node that is to become a noisy-MAX. One that is a gate already stays one under [`Form::States`].
    Gate(Vec<String>),
    Options(Vec<String>),
    Gaussian,
    Utility,
}

impl From<Form> for Shape {
    fn from(form: Form) -> Self {
        Self { form, scale: Scale::default() }
    }
}

impl Shape {
    pub fn of(node: &Node) -> Self {
        let form = match node {
            _ if node.is_utility() => Form::Utility,
            _ if node.is_gaussian() => Form::Gaussian,
            _ if node.is_decision() => Form::Options(node.states().to_vec()),
            _ => Form::States(node.states().to_vec()),
        };
        Self { form, scale: node.scale.clone() }
    }

    /// `node` in this shape, with no numbers.
    pub(super) fn given_to(self, node: Node) -> Node {
        let (domain, kind) = match self.form {
            Form::States(states) | Form::Gate(states) => (Domain::States(states.into()), Cpd::Missing.into()),
            Form::Options(options) => (Domain::States(options.into()), Kind::Decision),
            Form::Gaussian => (Domain::Real, Cpd::Missing.into()),
            Form::Utility => (Domain::Real, Kind::Utility(Arc::default())),
        };
        Node { domain, kind, state_titles: StateTitles::default(), scale: self.scale, first: None, ..node }
    }
}

/// What `node` is, to follow its name in a sentence.
pub(super) fn in_words(node: &Node) -> String {
    match Shape::of(node).form {
        Form::States(states) | Form::Gate(states) => format!("a node with the states {}", listed(states)),
        Form::Options(options) => format!("a decision with the options {}", listed(options)),
        Form::Gaussian => "a Gaussian node".into(),
        Form::Utility => "a utility".into(),
    }
}

impl Model {
    pub(super) fn reshape(
        &mut self,
        node: NodeKey,
        shape: Shape,
        marginal: &Marginal,
        current: &mut Scenario,
    ) -> Result<String, EditError> {
        let old = self.nodes[node].clone();
        let becomes_gate = matches!(shape.form, Form::Gate(_)) && old.gate().is_none();
        let new = shape.given_to(old.clone());
        // This refuses before any table is allocated.
        let mut trial = Self { nodes: self.nodes.clone(), ..Self::default() };
        trial.nodes[node] = new.clone();
        if old.gate().is_some() && new.lacks_table() && !new.is_gaussian() {
            trial.nodes[node].kind = old.kind.clone();
        }
        for (parent, child) in new.parents.iter().map(|&parent| (parent, node)).chain(self.edges_from(node)) {
            trial.check_edge(parent, child)?;
        }
        trial.check_structure()?;

        let is_same_kind = (old.is_decision(), old.is_utility(), old.is_gaussian())
            == (new.is_decision(), new.is_utility(), new.is_gaussian());
        let mut said =
            if is_same_kind { String::new() } else { format!("{} is now {}.", old.name, in_words(&new)) };
        if !old.states().is_empty() && !new.states().is_empty() {
            let changes = self.set_states(&new, becomes_gate, marginal, current)?;
            if is_same_kind {
                said = changes;
            } else {
                (self.nodes[node].kind, self.nodes[node].first) = (new.kind.clone(), None);
            }
        } else if is_same_kind {
            said = format!("Changed the unit of {}.", old.name);
        } else {
            said += &self.change_domain(&old, new.clone(), marginal)?;
        }
        if is_same_kind && old.scale.levels != Levels::None && new.scale.levels == Levels::None {
            said += " They no longer stand for numbers.";
        }
        self.nodes[node].scale = new.scale;
        if !is_same_kind {
            said += &self.settle_in_new_kind(&old, current)?;
        }
        if becomes_gate {
            let made = self.make_gate(node)?;
            said = if is_same_kind && old.domain != new.domain { format!("{said} {made}") } else { made };
        }
        Ok(said)
    }

    /// Neither the old states nor a slope says how the children depend on the new values, so they no longer do.
    fn change_domain(&mut self, old: &Node, new: Node, marginal: &Marginal) -> Result<String, EditError> {
        let (node, edges) = (old.key, self.edges_from(old.key));
        self.spell_out(node)?;
        for &(parent, child) in &edges {
            self.average_out(parent, child, marginal);
        }
        let averaged = &self.nodes[node];
        let carried = |kind: &Kind| with_moments(&new, moments(averaged, kind)?);
        let (kind, first) = (carried(&averaged.kind), averaged.first.as_ref().and_then(carried));
        self.nodes[node] = Node { kind: kind.unwrap_or(new.kind.clone()), first, ..new };
        for &(parent, child) in edges.iter().rev() {
            self.widen(parent, child);
        }
        for &(_, child) in &edges {
            self.check_tables(child)?;
        }
        let children = edges.iter().map(|&(_, child)| &self.nodes[child].name).dedup();
        Ok(if edges.is_empty() {
            String::new()
        } else {
            format!(" It has no effect yet on {}.", listed(children))
        })
    }

    /// Starts the tables that could not be kept, and drops what the new kind has no use for.
    fn settle_in_new_kind(&mut self, old: &Node, current: &mut Scenario) -> Result<String, EditError> {
        let mut node = self.nodes[old.key].clone();
        let mut said = match (node.kind.is_missing(), old.kind.is_missing() || old.is_decision()) {
            (_, true) => "",
            _ if node.is_decision() => " Its table is gone.",
            (true, false) => " Its numbers start afresh.",
            (false, false) => " Its numbers follow the old ones.",
        }
        .to_owned();
        if node.kind.is_missing() {
            node.kind = self.starting_table(&node)?;
        }
        if node.has_earlier_parent() && node.first.is_none() && !node.is_decision() {
            node.first = Some(self.starting_table(&node.at_first_step())?);
        }
        node.diagnosis = Diagnosis {
            watched: Vec::new(),
            is_observation: node.diagnosis.is_observation && node.cpd().is_some(),
            cost: node.cpd().and(node.diagnosis.cost),
        };
        let settled = |_, finding: &Finding| {
            let state = match finding.value() {
                Some(value) => node.scale.levels.state_of(value),
                None => finding.state().filter(|_| !node.states().is_empty()),
            };
            state.map(if finding.is_forced() { Finding::forced } else { Finding::observed })
        };
        let mut dropped = false;
        for scenario in self.scenarios.iter_mut().chain([current]) {
            dropped |= scenario.findings.carry(|at| at.node == old.key, settled);
        }
        said += if dropped { " Findings that no longer fit were cleared." } else { "" };
        self.nodes[old.key] = node;
        self.check_tables(old.key)?;
        Ok(said)
    }
}

/// The mean and the variance in each row of `kind`, which is a table of `node`, if its values are numbers.
fn moments(node: &Node, kind: &Kind) -> Option<Vec<(f64, f64)>> {
    match kind {
        _ if kind.is_missing() => None,
        Kind::Utility(payoffs) => Some(payoffs.iter().map(|&payoff| (payoff, 0.0)).collect()),
        Kind::Chance(Cpd::Gaussian(normals)) => {
            Some(normals.iter().map(|normal| (normal.intercept, normal.variance)).collect())
        }
        Kind::Chance(Cpd::Table(numbers)) => numbers
            .chunks(node.states().len())
            .map(|row| node.scale.levels.moments(&normalised(row)?))
            .collect(),
        _ => None,
    }
}

/// A table for `node` with these `moments`, if it can have them.
fn with_moments(node: &Node, moments: Vec<(f64, f64)>) -> Option<Kind> {
    let rows = moments.into_iter().map(|(mean, variance)| (tidy(mean), tidy(variance)));
    let levels = &node.scale.levels;
    if node.is_utility() {
        Some(Kind::Utility(rows.map(|(mean, _)| mean).collect_vec().into()))
    } else if node.is_gaussian() {
        let normal = |(intercept, variance)| LinearGaussian { intercept, slopes: Vec::new(), variance };
        Some(Cpd::Gaussian(rows.map(normal).collect_vec().into()).into())
    } else if matches!(levels, Levels::Bounds(_)) && !node.is_decision() {
        Some(rows.flat_map(|row| binned(levels, node.states().len(), row)).collect_vec().into())
    } else {
        None
    }
}

/// The chance of each interval under a normal distribution, given that it falls in one of them.
fn binned(levels: &Levels, states: usize, (mean, variance): (f64, f64)) -> Vec<f64> {
    let below = |x: f64| 0.5 * libm::erfc((mean - x) / (SQRT_2 * variance.sqrt()));
    let chance = |state| match levels.range(state) {
        Some((low, high)) if variance > 0.0 => below(high) - below(low),
        _ => f64::from(levels.state_of(mean) == Some(state)),
    };
    normalised(&(0..states).map(chance).collect_vec()).unwrap_or_else(|| even(states))
}
