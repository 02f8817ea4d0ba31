//! The Gaussian nodes of a sample, which are drawn after all the discrete ones.
//!
//! Those that readings bear on are drawn from their exact posterior under the sample's setting of the switches, and
//! the sample is weighed by the density of the readings with them integrated out. The others are drawn forward.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::SamplingTarget;
use super::batch::Batch;
use super::random::Random;
use crate::infer::InferError;
use crate::infer::factor::LogWeight;
use crate::infer::gaussian::{Conditional, Readings};
use crate::model::{Network, NodeId};
use crate::progress::Progress;

/// The logarithm that stands for the infinite ratio of a point mass to a density.
const POINT_MASS: f64 = (1u64 << 33) as f64;
/// The bytes that the elimination of a group may always take, since sampling is the way round a low limit.
const LEAST_MEMORY: u64 = 16 << 20;

pub(super) struct Normals {
    network: Network,
    pub groups: Vec<WeighedGroup>,
    known: Vec<(NodeId, f64)>,
    /// Those that no reading depends on, parents first.
    barren: Vec<NodeId>,
    /// For each node.
    pub reach: Vec<Reach>,
}

pub(super) struct WeighedGroup {
    pub conditional: Conditional,
    /// The log likelihood of each setting, unless they are too many.
    pub table: Option<Vec<f64>>,
    /// No setting has a greater likelihood.
    peak: LogWeight,
}

/// The least and the greatest mean and variance that the switches can give a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub mean: [f64; 2],
    pub variance: [f64; 2],
}

impl Reach {
    const EMPTY: Self =
        Self { mean: [f64::INFINITY, f64::NEG_INFINITY], variance: [f64::INFINITY, f64::NEG_INFINITY] };

    fn of(mean: f64, variance: f64) -> Self {
        Self { mean: [mean; 2], variance: [variance; 2] }
    }

    fn include(&mut self, other: Self) {
        let hull = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        *self = Self { mean: hull(self.mean, other.mean), variance: hull(self.variance, other.variance) };
    }

    /// From those of its parents, which are taken as independent.
    fn forward(network: &Network, node: NodeId, reach: &[Self]) -> Self {
        let mut all = Self::EMPTY;
        for normal in network.node(node).normals().unwrap_or_default() {
            let mut own = Self::of(normal.intercept, normal.variance);
            for (parent, slope) in gaussian_parents(network, node).zip(&normal.slopes) {
                for end in 0..2 {
                    own.mean[end] += slope * reach[parent].mean[if *slope < 0.0 { 1 - end } else { end }];
                    own.variance[end] += slope * reach[parent].variance[end] * slope;
                }
            }
            all.include(own);
        }
        all
    }
}

impl Normals {
    /// `None` if the question needs no Gaussian node. A group gets a table if it `fits` by its settings and members.
    pub fn new(
        target: SamplingTarget,
        fits: impl Fn(f64, usize) -> bool,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Option<Self>, InferError> {
        let SamplingTarget { network, findings, nodes, .. } = target;
        let relevant = findings.relevant(network, nodes);
        let is_needed = |&node: &NodeId| relevant[node] && network.node(node).normals().is_some();
        let needed = network.parents_first().iter().copied().filter(is_needed).collect_vec();
        if needed.is_empty() {
            return Ok(None);
        }
        let (mut groups, mut reach) = (Vec::new(), vec![Reach::EMPTY; relevant.len()]);
        for conditional in
            Conditional::all(&Readings::new(network, findings, memory_limit.max(LEAST_MEMORY)))?
        {
            let sizes = conditional.switches.iter().map(|&switch| network.node(switch).states.len() as f64);
            groups.push(
                if conditional.switches.is_empty() || fits(sizes.product(), conditional.members.len()) {
                    WeighedGroup::tabulated(conditional, target, &mut reach, progress)?
                } else {
                    WeighedGroup { peak: conditional.peak()?, conditional, table: None }
                },
            );
        }
        let (mut known, mut barren, informed) = (Vec::new(), Vec::new(), findings.relevant(network, &[]));
        for node in needed {
            if let Some(value) = findings.value(node) {
                known.push((node, value));
                reach[node] = Reach::of(value, 0.0);
            } else if reach[node].mean == Reach::EMPTY.mean {
                reach[node] = Reach::forward(network, node, &reach);
                barren.extend((!informed[node]).then_some(node));
            }
        }
        Ok(Some(Self { network: network.clone(), groups, known, barren, reach }))
    }

    /// The logarithm of a weight that the readings give no sample more than.
    pub fn log_weight_bound(&self) -> f64 {
        self.groups.iter().map(|group| group.peak.log).sum()
    }

    pub fn is_tabulated(&self) -> bool {
        self.groups.iter().all(|group| group.table.is_some())
    }

    /// In table look-ups, for one sample.
    pub fn cost(&self) -> u64 {
        let each = |group: &WeighedGroup| if group.table.is_some() { 30 } else { 300 };
        let groups = self.groups.iter().map(|group| each(group) * group.conditional.members.len());
        (groups.sum::<usize>() + 30 * self.barren.len()) as u64
    }

    pub fn fill(&self, batch: &mut Batch, rng: &mut Random) -> Result<(), InferError> {
        self.known.iter().for_each(|&(node, value)| batch.numbers_mut(node).fill(value));
        for group in &self.groups {
            group.fill(&self.network, batch, rng)?;
        }
        for &node in &self.barren {
            for sample in 0..batch.samples() {
                let row = self.network.row_of(node, |parent| batch.states(parent)[sample] as usize);
                let value =
                    draw_normal(&self.network, node, row, |parent| batch.numbers(parent)[sample], rng)?;
                batch.numbers_mut(node)[sample] = value;
            }
        }
        Ok(())
    }
}

impl WeighedGroup {
    fn tabulated(
        conditional: Conditional,
        SamplingTarget { network, findings, .. }: SamplingTarget,
        reach: &mut [Reach],
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let Conditional { switches, hidden, .. } = &conditional;
        let settings = network.combinations(switches);
        let mut weights = vec![LogWeight::IMPOSSIBLE; settings.count()];
        for (row, weight) in weights.iter_mut().enumerate() {
            progress.check()?;
            let setting = settings.states(row);
            let is_allowed = |(&switch, &state)| findings.get(switch).is_none_or(|on| on.weight(state) > 0.0);
            if switches.iter().zip(&setting).all(is_allowed) {
                let given =
                    conditional.given(|switch| setting[switches.partition_point(|&at| at < switch)])?;
                *weight = given.weight;
                if weight.is_possible() {
                    let moments = given.moments(&[], progress)?;
                    for (at, &node) in hidden.iter().enumerate() {
                        reach[node].include(Reach::of(moments.means[at], moments.variances[at]));
                    }
                }
            }
        }
        let possible = weights.iter().copied().filter(|weight| weight.is_possible());
        let peak = possible.max_by(|a, b| a.point_masses.cmp(&b.point_masses).then(a.log.total_cmp(&b.log)));
        let mut group = Self { conditional, table: None, peak: peak.unwrap_or(LogWeight::IMPOSSIBLE) };
        group.table = Some(weights.into_iter().map(|weight| group.log_of(weight)).try_collect()?);
        Ok(group)
    }

    /// `weight` as one number, in which a setting with fewer certain readings than the best has no share beside it.
    fn log_of(&self, weight: LogWeight) -> Result<f64, InferError> {
        if self.peak.point_masses > 0 && weight.is_possible() && weight.log < -POINT_MASS / 4.0 {
            return Err(InferError::OutOfRange);
        }
        Ok(weight.log - POINT_MASS * f64::from(self.peak.point_masses.saturating_sub(weight.point_masses)))
    }

    fn fill(&self, network: &Network, batch: &mut Batch, rng: &mut Random) -> Result<(), InferError> {
        let Conditional { switches, hidden, .. } = &self.conditional;
        let setting_of = |sample: usize| match self.table {
            Some(_) => switches.iter().fold(0, |row, &switch| {
                row * network.node(switch).states.len() + batch.states(switch)[sample] as usize
            }),
            None => sample,
        };
        let alive = (0..batch.samples()).filter(|&sample| batch.log_weights[sample].is_finite());
        let mut samples = alive.map(|sample| (setting_of(sample), sample)).collect_vec();
        if let Some(table) = self.table.as_ref().filter(|_| hidden.is_empty()) {
            samples.into_iter().for_each(|(setting, sample)| batch.log_weights[sample] += table[setting]);
            return Ok(());
        }
        // Samples with one setting share its elimination.
        samples.sort_unstable();
        for alike in samples.chunk_by(|a, b| a.0 == b.0) {
            let given = self.conditional.given(|switch| batch.states(switch)[alike[0].1] as usize)?;
            let log = self.log_of(given.weight)?;
            for &(_, sample) in alike {
                batch.log_weights[sample] += log;
                for (&node, value) in hidden.iter().zip(given.draw(|| rng.sample(StandardNormal))?) {
                    batch.numbers_mut(node)[sample] = value;
                }
            }
        }
        Ok(())
    }
}

fn gaussian_parents(network: &Network, node: NodeId) -> impl Iterator<Item = NodeId> {
    network.node(node).parents.iter().copied().filter(|&parent| network.node(parent).states.is_empty())
}

pub(super) fn draw_normal(
    network: &Network,
    node: NodeId,
    row: usize,
    number_of: impl Fn(NodeId) -> f64,
    rng: &mut Random,
) -> Result<f64, InferError> {
    let normal = &network.node(node).normals().expect("the node is Gaussian")[row];
    let terms =
        gaussian_parents(network, node).zip(&normal.slopes).map(|(parent, slope)| slope * number_of(parent));
    let noise: f64 = rng.sample(StandardNormal);
    let value = normal.intercept + terms.sum::<f64>() + noise * normal.variance.sqrt();
    if value.is_finite() { Ok(value) } else { Err(InferError::OutOfRange) }
}
