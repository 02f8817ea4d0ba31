//! A group with readings, laid out for a sampler that meets its settings one at a time.

use itertools::Itertools;

use super::elimination::{Eliminated, Equation, log_normal};
use super::fronts::{Fronts, Variables};
use super::group::{Group, Readings};
use crate::infer::InferError;
use crate::infer::factor::LogWeight;
use crate::model::NodeId;
use crate::progress::Progress;

pub struct Conditional {
    pub switches: Vec<NodeId>,
    /// The unobserved members. Values and moments come in this order.
    pub hidden: Vec<NodeId>,
    /// Parents first.
    pub members: Vec<Member>,
    scopes: Vec<Variables>,
    fronts: Fronts,
}

pub struct Member {
    /// Its own switches, each with its number of states.
    pub switches: Vec<(NodeId, usize)>,
    /// One for each setting of those.
    rows: Vec<Equation>,
    is_hidden: bool,
}

impl Member {
    pub fn least_variance(&self) -> f64 {
        self.rows.iter().map(|row| row.variance).fold(f64::INFINITY, f64::min)
    }
}

impl Conditional {
    /// One for each connected group that has a reading.
    pub fn all(readings: &Readings) -> Result<Vec<Self>, InferError> {
        let groups = readings.observed_groups().into_iter();
        groups.map(|members| Ok(Self::new(readings, Group::new(readings, members, &[])?))).collect()
    }

    fn new(readings: &Readings, group: Group) -> Self {
        let (network, mut setting) = (readings.network, vec![0; group.switches.len()]);
        let mut members = Vec::new();
        for (rank, &node) in group.members.iter().enumerate() {
            let (own, mut rows) = (readings.switches(&[node]), Vec::new());
            let settings = network.combinations(&own);
            for row in 0..settings.count() {
                for (switch, state) in own.iter().zip(settings.states(row)) {
                    setting[group.switches.partition_point(|other| other < switch)] = state;
                }
                rows.extend(group.equation(rank, &setting));
            }
            let switches = own.iter().map(|&switch| (switch, network.node(switch).states.len())).collect();
            members.push(Member { switches, rows, is_hidden: readings.is_free(node) });
        }
        let hidden = group.members.iter().copied().filter(|&node| readings.is_free(node)).collect();
        Self { switches: group.switches, hidden, members, scopes: group.scopes, fronts: group.fronts }
    }

    /// The density of the readings and the posterior of the rest, with each switch in `state_of` it.
    pub fn given(&self, state_of: impl Fn(NodeId) -> usize) -> Result<Eliminated<'_>, InferError> {
        let equation = |rank: usize| {
            let Member { switches, rows, .. } = self.members.get(rank)?;
            Some(rows[switches.iter().fold(0, |row, &(switch, size)| row * size + state_of(switch))].clone())
        };
        Eliminated::new(&self.fronts, &self.scopes, equation, &Progress::default())
    }

    /// The log density of a member in one of its rows, which must have noise, given `values` of the hidden members.
    pub fn log_density(&self, member: usize, row: usize, values: &[f64]) -> f64 {
        let Equation { coefficients, value, variance, .. } = &self.members[member].rows[row];
        let terms = coefficients.iter().zip(&self.scopes[member]).map(|(slope, &at)| slope * values[at]);
        log_normal(value - terms.sum::<f64>(), *variance)
    }

    /// A density that the readings pass under no setting: that at their mean, with the least noise in each member.
    /// A parent whose slope is switched is held still, with its ancestors, so that its slope does not matter.
    pub fn peak(&self) -> Result<LogWeight, InferError> {
        let (mut is_still, mut quiet) = (vec![false; self.hidden.len()], Vec::new());
        for (rank, member) in self.members.iter().enumerate().rev() {
            let scope = &self.scopes[rank];
            let is_held = member.is_hidden && is_still[scope[scope.len() - 1]];
            for (at, &variable) in scope.iter().enumerate() {
                is_still[variable] |=
                    is_held || !member.rows.iter().map(|row| row.coefficients[at]).all_equal();
            }
            let variance = if is_held { 0.0 } else { member.least_variance() };
            quiet.push(Equation { value: 0.0, variance, ..member.rows[0].clone() });
        }
        quiet.reverse();
        let equation = |rank: usize| quiet.get(rank).cloned();
        Ok(Eliminated::new(&self.fronts, &self.scopes, equation, &Progress::default())?.weight)
    }
}
