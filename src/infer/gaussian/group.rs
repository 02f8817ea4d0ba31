//! The Gaussian nodes that bear on one another under some findings, as equations for each setting of their switches.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rustc_hash::{FxHashMap, FxHashSet};

use super::elimination::{Eliminated, Equation, Moments};
use super::fronts::{Fronts, Variables};
use crate::infer::InferError;
use crate::infer::factor::LogWeight;
use crate::model::{Findings, LinearGaussian, Network, NodeId};
use crate::progress::Progress;

/// What the findings make of a node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A discrete node with a choice of states.
    Switch,
    /// A discrete node with just this state left.
    Fixed(usize),
    Observed(f64),
    Forced(f64),
    /// An unobserved Gaussian node that a reading depends on.
    Hidden,
    /// An unobserved Gaussian node that no reading depends on.
    Barren,
}

/// A network's Gaussian nodes under some findings.
pub struct Readings<'a> {
    pub(super) network: &'a Network,
    pub(super) findings: &'a Findings,
    pub(super) roles: Vec<Role>,
    /// In bytes.
    pub(super) memory_limit: u64,
    /// Each node's place in parents-first order.
    ranks: Vec<usize>,
}

impl<'a> Readings<'a> {
    pub fn new(network: &'a Network, findings: &'a Findings, memory_limit: u64) -> Self {
        let unseen = |node: NodeId| match network.node(node).states.len() {
            0 => Role::Barren,
            1 => Role::Fixed(0),
            _ => Role::Switch,
        };
        let mut roles = network.ids().map(unseen).collect_vec();
        for (node, finding) in findings.iter() {
            let allowed = (0..network.node(node).states.len()).filter(|&state| finding.weight(state) > 0.0);
            match (finding.value(), allowed.exactly_one()) {
                (Some(value), _) if finding.is_forced() => roles[node] = Role::Forced(value),
                (Some(value), _) => roles[node] = Role::Observed(value),
                (None, Ok(state)) => roles[node] = Role::Fixed(state),
                (None, Err(_)) => {}
            }
        }
        let mut readings =
            Self { network, findings, roles, memory_limit, ranks: vec![0; network.nodes().len()] };
        for (rank, &node) in network.parents_first().iter().enumerate().rev() {
            readings.ranks[node] = rank;
            if readings.roles[node] == Role::Barren
                && network.children(node).iter().any(|&child| readings.informs(child))
            {
                readings.roles[node] = Role::Hidden;
            }
        }
        readings
    }

    /// Whether `node` is an unobserved Gaussian node.
    pub(super) fn is_free(&self, node: NodeId) -> bool {
        matches!(self.roles[node], Role::Hidden | Role::Barren)
    }

    /// Whether `node` carries word of a reading to its parents.
    fn informs(&self, node: NodeId) -> bool {
        matches!(self.roles[node], Role::Hidden | Role::Observed(_))
    }

    /// `seeds` with every Gaussian node whose distribution bears on them, parents first.
    pub fn members(&self, seeds: &[NodeId]) -> Vec<NodeId> {
        let (mut members, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), seeds.to_vec());
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                members.push(node);
                waiting
                    .extend(self.network.node(node).parents.iter().filter(|&&parent| self.is_free(parent)));
                if self.roles[node] == Role::Hidden {
                    waiting.extend(self.network.children(node).iter().filter(|&&child| self.informs(child)));
                }
            }
        }
        members.sort_unstable_by_key(|&node| self.ranks[node]);
        members
    }

    /// The discrete parents of `members` that have a choice of states, in file order.
    pub fn switches(&self, members: &[NodeId]) -> Vec<NodeId> {
        let parents = members.iter().flat_map(|&node| &self.network.node(node).parents).copied();
        parents.filter(|&parent| self.roles[parent] == Role::Switch).sorted_unstable().dedup().collect()
    }

    /// The row of a Gaussian `node` when `switches`, which are in file order and include its own, are in `setting`.
    pub fn normal(&self, node: NodeId, switches: &[NodeId], setting: &[usize]) -> Option<&'a LinearGaussian> {
        let row = self.network.node(node).parents.iter().fold(0, |row, &parent| {
            let state = match self.roles[parent] {
                Role::Switch => setting[switches.partition_point(|&switch| switch < parent)],
                Role::Fixed(state) => state,
                _ => return row,
            };
            row * self.network.node(parent).states.len() + state
        });
        Some(&self.network.node(node).normals()?[row])
    }
}

/// Gaussian nodes that are jointly normal once their switches are set.
pub struct Group<'a> {
    readings: &'a Readings<'a>,
    /// The discrete nodes that choose the members' rows. A setting is a state for each.
    pub switches: Vec<NodeId>,
    pub(super) members: Vec<NodeId>,
    /// The variable that stands for each unobserved member.
    variables: FxHashMap<NodeId, usize>,
    /// The variables in each member's equation, and then those that are wanted together.
    pub(super) scopes: Vec<Variables>,
    together: &'a [NodeId],
    pub(super) fronts: Fronts,
}

impl<'a> Group<'a> {
    /// `members` come from [`Readings::members`]. Those in `together` can have their covariance.
    pub(super) fn new(
        readings: &'a Readings,
        members: Vec<NodeId>,
        together: &'a [NodeId],
    ) -> Result<Self, InferError> {
        let free = members.iter().copied().filter(|&node| readings.is_free(node));
        let variables: FxHashMap<NodeId, usize> = free.zip(0..).collect();
        let variable = |node: &NodeId| variables.get(node).copied();
        let family =
            |node| readings.network.node(node).parents.iter().chain([&node]).filter_map(variable).collect();
        let mut scopes: Vec<Variables> = members.iter().copied().map(family).collect();
        scopes.push(together.iter().filter_map(variable).collect());
        let fronts = Fronts::new(variables.len(), &scopes, readings.memory_limit)?;
        Ok(Self {
            readings,
            switches: readings.switches(&members),
            members,
            variables,
            scopes,
            together,
            fronts,
        })
    }

    /// The Gaussian `nodes` with all that bears on them.
    pub fn around(readings: &'a Readings, nodes: &'a [NodeId]) -> Result<Self, InferError> {
        let free = nodes.iter().copied().filter(|&node| readings.is_free(node)).collect_vec();
        Self::new(readings, readings.members(&free), nodes)
    }

    /// The density of the group's readings under `setting`.
    pub fn likelihood(&self, setting: &[usize], progress: &Progress) -> Result<LogWeight, InferError> {
        Ok(self.eliminate(setting, progress)?.weight)
    }

    /// The mean and the covariance under `setting` of the nodes that the group was made around.
    pub fn joint(
        &self,
        setting: &[usize],
        progress: &Progress,
    ) -> Result<(DVector<f64>, DMatrix<f64>), InferError> {
        let Moments { means, covariance, .. } = self.moments(setting, progress)?;
        let mean =
            |&node: &NodeId| self.readings.findings.value(node).unwrap_or_else(|| means[self.variable(node)]);
        let known = self.together.iter().positions(|&node| !self.readings.is_free(node));
        let covariance = known.fold(covariance, |rest, at| rest.insert_row(at, 0.0).insert_column(at, 0.0));
        Ok((self.together.iter().map(mean).collect_vec().into(), covariance))
    }

    /// Where an unobserved member is in [`Self::moments`].
    pub(super) fn variable(&self, node: NodeId) -> usize {
        self.variables[&node]
    }

    pub(super) fn moments(&self, setting: &[usize], progress: &Progress) -> Result<Moments, InferError> {
        self.eliminate(setting, progress)?.moments(&self.scopes[self.members.len()], progress)
    }

    fn eliminate(&self, setting: &[usize], progress: &Progress) -> Result<Eliminated<'_>, InferError> {
        Eliminated::new(&self.fronts, &self.scopes, |rank| self.equation(rank, setting), progress)
    }

    /// A member less the slopes times its parents is its intercept, with what is known moved to that side.
    pub(super) fn equation(&self, rank: usize, setting: &[usize]) -> Option<Equation> {
        let Readings { network, roles, .. } = self.readings;
        let node = *self.members.get(rank)?;
        let parents = &network.node(node).parents;
        let normal = self.readings.normal(node, &self.switches, setting)?;
        let (value, variance) = (normal.intercept, normal.variance);
        let mut equation =
            Equation { coefficients: Default::default(), value, magnitude: value.abs(), variance, rank };
        let gaussian =
            parents.iter().filter(|&&parent| !matches!(roles[parent], Role::Switch | Role::Fixed(_)));
        for (&term, coefficient) in
            gaussian.zip(normal.slopes.iter().map(|slope| -slope)).chain([(&node, 1.0)])
        {
            if let Role::Observed(known) | Role::Forced(known) = roles[term] {
                equation.value -= coefficient * known;
                equation.magnitude = equation.magnitude.max((coefficient * known).abs());
            } else {
                equation.coefficients.push(coefficient);
            }
        }
        Some(equation)
    }
}
