//! Runs groups through the settings of their switches: up to the junction tree as factors, and back as mixtures.

use std::collections::BTreeMap;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::group::{Group, Readings, Role};
use super::mixture::{Component, Mixture};
use crate::infer::InferError;
use crate::infer::factor::{LogFactor, LogWeight, Scaled};
use crate::model::{NodeId, graph};
use crate::progress::Progress;

/// So many switches are past any memory, so a longer list need not be kept.
const MOST_SWITCHES: usize = 64;

/// Unobserved Gaussian nodes on which the same switches bear.
pub struct Batch {
    pub switches: Vec<NodeId>,
    nodes: Vec<NodeId>,
}

/// The posterior of a few Gaussian nodes together.
#[derive(Clone, Debug)]
pub struct JointMixture {
    /// The discrete nodes that bear on them, but for those that the findings fix.
    pub switches: Vec<NodeId>,
    /// One for each setting that is possible.
    pub components: Vec<JointComponent>,
}

#[derive(Clone, Debug)]
pub struct JointComponent {
    /// A state for each switch.
    pub setting: Vec<usize>,
    pub weight: f64,
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

impl JointMixture {
    /// `weights` is the posterior over the switches of `group`.
    pub(in crate::infer) fn new(
        readings: &Readings,
        group: &Group,
        weights: &[f64],
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let mut components = Vec::new();
        for (setting, weight) in readings.possible(&group.switches, weights) {
            let (mean, covariance) = group.joint(&setting, progress)?;
            components.push(JointComponent { setting, weight, mean, covariance });
        }
        Ok(Self { switches: group.switches.clone(), components })
    }

    /// The mean and the covariance of the whole mixture.
    pub fn moments(&self) -> (DVector<f64>, DMatrix<f64>) {
        let parts = || self.components.iter();
        let origin =
            &parts().max_by(|a, b| a.weight.total_cmp(&b.weight)).expect("a setting is possible").mean;
        let mean = origin + parts().map(|part| (&part.mean - origin) * part.weight).sum::<DVector<f64>>();
        let about_mean = |part: &JointComponent| {
            let offset = &part.mean - &mean;
            (&part.covariance + &offset * offset.transpose()) * part.weight
        };
        let covariance = parts().map(about_mean).sum();
        (mean, covariance)
    }
}

impl Readings<'_> {
    /// The likelihood of the readings: a factor over the switches of each connected group that has some.
    pub fn factors(&self, progress: &Progress) -> Result<Vec<LogFactor>, InferError> {
        let groups = self.observed_groups();
        let counts = || groups.iter().map(|members| self.settings(&self.switches(members)));
        self.check_memory(counts().sum::<f64>() * (size_of::<LogWeight>() + size_of::<Scaled>()) as f64)?;
        progress.begin(counts().sum::<f64>() as u64);
        let mut factors = Vec::new();
        for members in groups {
            let group = Group::new(self, members, &[])?;
            let settings = self.network.combinations(&group.switches);
            let mut logs = vec![LogWeight::IMPOSSIBLE; settings.count()];
            for (row, log) in logs.iter_mut().enumerate() {
                let setting = settings.states(row);
                let is_allowed =
                    |(&switch, &state)| self.findings.get(switch).is_none_or(|on| on.weight(state) > 0.0);
                if group.switches.iter().zip(&setting).all(is_allowed) {
                    *log = group.likelihood(&setting, progress)?;
                }
                progress.advance(1)?;
            }
            factors.push(LogFactor::new(group.switches, &logs));
        }
        Ok(factors)
    }

    /// Sorts the unobserved Gaussian nodes among `asked` by their switches. Refuses mixtures that would not fit.
    pub(in crate::infer) fn batches(&self, asked: &[NodeId]) -> Result<Vec<Batch>, InferError> {
        let network = self.network;
        let is_asked = |&node: &NodeId| self.is_free(node) && network.node(node).normals().is_some();
        let asked = asked.iter().copied().filter(is_asked).sorted_unstable().dedup().collect_vec();
        let parents = |node: NodeId| {
            if self.roles[node] == Role::Barren { &network.node(node).parents[..] } else { &[] }
        };
        let is_needed = graph::reachable(network.nodes().len(), asked.iter().copied(), parents);
        let mut bearing: Vec<Option<Vec<NodeId>>> = vec![None; network.nodes().len()];
        for &node in network.parents_first().iter().filter(|&&node| is_needed[node]) {
            match self.roles[node] {
                Role::Switch => bearing[node] = Some(vec![node]),
                Role::Barren => {
                    let inherited = parents(node).iter().flat_map(|&parent| bearing[parent].iter().flatten());
                    bearing[node] =
                        Some(inherited.copied().sorted_unstable().dedup().take(MOST_SWITCHES).collect());
                }
                Role::Hidden if bearing[node].is_none() => {
                    let members = self.members(&[node]);
                    let switches = self.switches(&members);
                    for member in members.into_iter().filter(|&member| self.is_free(member)) {
                        bearing[member] = Some(switches.iter().copied().take(MOST_SWITCHES).collect());
                    }
                }
                _ => {}
            }
        }
        let mut batches = BTreeMap::<_, Vec<NodeId>>::new();
        for node in asked {
            batches.entry(bearing[node].take().unwrap_or_default()).or_default().push(node);
        }
        let bytes = |(switches, nodes): (&Vec<NodeId>, &Vec<NodeId>)| {
            self.settings(switches) * (size_of::<f64>() + nodes.len() * size_of::<Component>()) as f64
        };
        self.check_memory(batches.iter().map(bytes).sum())?;
        Ok(batches.into_iter().map(|(switches, nodes)| Batch { switches, nodes }).collect())
    }

    /// For each node of the network, its posterior if it is in `batches` or among the readings in `asked`.
    /// `weights` has the posterior over the switches of each batch, end to end.
    pub(in crate::infer) fn mixtures(
        &self,
        asked: &[NodeId],
        batches: &[Batch],
        mut weights: &[f64],
        progress: &Progress,
    ) -> Result<Vec<Option<Mixture>>, InferError> {
        let mut mixtures = vec![None; self.network.nodes().len()];
        for &node in asked {
            if let Role::Observed(value) | Role::Forced(value) = self.roles[node] {
                mixtures[node] = Some(Mixture::normal(value, 0.0));
            }
        }
        progress.begin(weights.iter().filter(|&&weight| weight > 0.0).count() as u64);
        for Batch { switches, nodes } in batches {
            let group = Group::new(self, self.members(nodes), &[])?;
            let own = weights.split_off(..self.settings(switches) as usize).expect("each batch has weights");
            let mut components = vec![Vec::new(); nodes.len()];
            for (setting, weight) in self.possible(switches, own) {
                let moments = group.moments(&setting, progress)?;
                for (&node, components) in nodes.iter().zip(&mut components) {
                    let at = group.variable(node);
                    components.push(Component {
                        weight,
                        mean: moments.means[at],
                        variance: moments.variances[at],
                    });
                }
                progress.advance(1)?;
            }
            for (&node, components) in nodes.iter().zip(components) {
                let mixture = Mixture::new(components);
                if !mixture.variance().is_finite() {
                    return Err(InferError::OutOfRange);
                }
                mixtures[node] = Some(mixture);
            }
        }
        Ok(mixtures)
    }

    /// Refuses a joint mixture of `count` nodes over `switches` that would not fit.
    pub(in crate::infer) fn check_joint(&self, switches: &[NodeId], count: usize) -> Result<(), InferError> {
        let numbers = switches.len() + count + count * count;
        self.check_memory(self.settings(switches) * (size_of::<JointComponent>() + 8 * numbers) as f64)
    }

    /// The members of each connected group that has a reading.
    pub fn observed_groups(&self) -> Vec<Vec<NodeId>> {
        let (mut groups, mut is_placed) = (Vec::new(), vec![false; self.roles.len()]);
        for node in self.findings.nodes() {
            if matches!(self.roles[node], Role::Observed(_)) && !is_placed[node] {
                let members = self.members(&[node]);
                members.iter().for_each(|&member| is_placed[member] = true);
                groups.push(members);
            }
        }
        groups
    }

    /// How many settings `switches` have.
    fn settings(&self, switches: &[NodeId]) -> f64 {
        switches.iter().map(|&switch| self.network.node(switch).states.len() as f64).product()
    }

    /// Each setting of `switches` whose weight is above 0, with that weight.
    fn possible(&self, switches: &[NodeId], weights: &[f64]) -> impl Iterator<Item = (Vec<usize>, f64)> {
        let settings = self.network.combinations(switches);
        let rows = weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
        rows.map(move |(row, &weight)| (settings.states(row), weight))
    }

    fn check_memory(&self, needed: f64) -> Result<(), InferError> {
        let limit = self.memory_limit;
        if needed > limit.min(isize::MAX as u64) as f64 {
            Err(InferError::Memory { needed, limit })
        } else {
            Ok(())
        }
    }
}
