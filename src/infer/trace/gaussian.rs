//! A Gaussian answer as a textbook works it out. For each setting of the switches, the joint is built node by node
//! and conditioned on one reading after another. Then the settings are weighed by prior × density.

use itertools::{Itertools, chain};
use nalgebra::DMatrix;

use crate::infer::error::WorkingError;
use crate::infer::factor::{LogFactor, LogWeight, normalised};
use crate::infer::gaussian::{Readings, log_normal};
use crate::infer::{Beliefs, Component, Engine, InferError, Mixture};
use crate::model::independence::{connected, is_known};
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

const MOST_NODES: usize = 24;
const MOST_SETTINGS: usize = 64;
/// A sum below this share of its largest term is rounding.
const ROUNDING: f64 = 1e-12;
/// How far the result may lie from the engine's, whose arithmetic is safer.
const TOLERANCE: f64 = 1e-6;

/// The means and covariances of [`GaussianTrace::nodes`], by their places in that list.
#[derive(Clone)]
pub struct Joint {
    pub mean: Vec<f64>,
    /// Each node's deviation as multiples of independent noises. Conditioning these subtracts no variances.
    loadings: DMatrix<f64>,
}

impl Joint {
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        sum(self.loadings.row(a).iter().zip(&self.loadings.row(b)).map(|(a, b)| a * b))
    }

    /// Takes the node at `b` to be `value`, and gives how likely that was.
    fn observe(&mut self, b: usize, value: f64) -> LogWeight {
        let (miss, variance) = (value - self.mean[b], self.covariance(b, b));
        if variance == 0.0 {
            let agrees = sum([value, -self.mean[b]]) == 0.0;
            return if agrees { LogWeight { point_masses: 1, log: 0.0 } } else { LogWeight::IMPOSSIBLE };
        }
        let observed = self.loadings.row(b).into_owned();
        let gains = (0..self.mean.len()).map(|a| self.covariance(a, b) / variance).collect_vec();
        for (a, gain) in gains.into_iter().enumerate() {
            self.mean[a] = sum([self.mean[a], gain * miss]);
            self.loadings.row_mut(a).zip_apply(&observed, |own, other| *own = sum([*own, -gain * other]));
        }
        self.mean[b] = value;
        LogWeight { point_masses: 0, log: log_normal(miss, variance) }
    }
}

/// Terms that cancel give exactly 0, so that a variance of 0 is known as one.
fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let (total, largest) = terms.into_iter().fold((0.0, 0f64), |(sum, most), x| (sum + x, most.max(x.abs())));
    if f64::abs(total) < ROUNDING * largest { 0.0 } else { total }
}

/// A node's row under one setting.
pub struct Regression {
    pub intercept: f64,
    /// Each Gaussian parent whose slope is not 0.
    pub slopes: Vec<(NodeId, f64)>,
    pub variance: f64,
}

/// The working under one setting of the switches.
pub struct Setting {
    pub states: Vec<usize>,
    /// Given the findings on discrete nodes.
    pub prior: f64,
    pub regressions: Vec<Regression>,
    /// Before any reading, and after each. They stop at a reading that is impossible.
    pub joints: Vec<Joint>,
    /// Of each reading, given those before it.
    pub densities: Vec<LogWeight>,
    /// The probability of each state of a discrete query, under this setting.
    pub chances: Vec<f64>,
    pub weight: f64,
}

impl Setting {
    /// Of all the readings together.
    pub fn density(&self) -> LogWeight {
        let mut product = LogWeight::default();
        self.densities.iter().for_each(|&density| product += density);
        product
    }

    /// ln(prior × density).
    pub fn log_product(&self) -> f64 {
        self.prior.ln() + self.density().log
    }
}

pub enum Outcome {
    Density(Mixture),
    Chances(Vec<f64>),
    /// With no query: the log of the probability of the discrete findings, by which the total is multiplied.
    Evidence(f64),
}

pub struct GaussianTrace {
    pub query: Option<NodeId>,
    /// The Gaussian nodes that bear on the query, parents first. Any other parent of theirs is a known number.
    pub nodes: Vec<NodeId>,
    /// The places of those that are observed, with their values.
    pub readings: Vec<(usize, f64)>,
    pub switches: Vec<NodeId>,
    /// Those with a prior above 0.
    pub settings: Vec<Setting>,
    /// ln Σ prior × density, over the settings that have a weight.
    pub log_total: f64,
    pub outcome: Outcome,
}

impl GaussianTrace {
    /// No open decision may bear on the question; see [`Engine::under_plan`].
    pub fn new(
        engine: &mut Engine,
        findings: &Findings,
        query: Option<NodeId>,
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let network = engine.network().clone();
        let roles = Readings::new(&network, findings, engine.memory_limit());
        let nodes = bearing(&network, findings, &roles, query);
        let switches = roles.switches(&nodes);
        let rows = network.combinations(&switches);
        if nodes.len() > MOST_NODES {
            return Err(WorkingError::Nodes { count: nodes.len(), limit: MOST_NODES }.into());
        } else if rows.count() > MOST_SETTINGS {
            return Err(WorkingError::Settings { limit: MOST_SETTINGS }.into());
        }
        let beliefs = engine.beliefs(findings, query.as_slice(), progress)?;

        let discrete_query = query.filter(|&node| network.node(node).has_table());
        let asked = chain(switches.iter().copied(), discrete_query).unique().collect_vec();
        let discrete_findings = findings.map_nodes(|node| findings.value(node).is_none().then_some(node));
        let priors = engine.joint(&discrete_findings, &asked, progress)?;
        let readings = nodes.iter().enumerate().filter_map(|(at, &node)| Some((at, findings.value(node)?)));
        let mut trace = Self {
            query,
            readings: readings.collect(),
            nodes,
            switches: switches.clone(),
            settings: Vec::new(),
            log_total: 0.0,
            outcome: Outcome::Evidence(priors.log_evidence),
        };
        let table = &priors.tables[0];
        for (row, cells) in table.chunks(table.len() / rows.count()).enumerate() {
            progress.check()?;
            let (states, prior) = (rows.states(row), cells.iter().sum::<f64>());
            if prior == 0.0 {
                continue;
            }
            let chances = match switches.iter().position(|&switch| Some(switch) == query) {
                Some(at) => (0..network.node(switches[at]).states.len())
                    .map(|state| f64::from(state == states[at]))
                    .collect(),
                None => cells.iter().map(|cell| cell / prior).collect(),
            };
            let regression = |&node: &NodeId| regression(&network, &roles, node, &switches, &states);
            let regressions = trace.nodes.iter().map(regression).collect_vec();
            let (joints, densities) = trace.condition(trace.build(&regressions, findings));
            trace.settings.push(Setting {
                states,
                prior,
                regressions,
                joints,
                densities,
                chances,
                weight: 0.0,
            });
        }
        trace.weigh().ok_or(WorkingError::Rounding)?;
        trace.conclude(&network, findings);
        if trace.agrees_with(&beliefs) { Ok(trace) } else { Err(WorkingError::Rounding.into()) }
    }

    /// Where `node` is among [`Self::nodes`].
    pub fn place(&self, node: NodeId) -> Option<usize> {
        self.nodes.iter().position(|&other| other == node)
    }

    /// What a Gaussian query comes to under `setting`.
    pub fn component(&self, setting: &Setting) -> Option<Component> {
        let (at, joint) = (self.place(self.query?)?, setting.joints.last()?);
        Some(Component { weight: setting.weight, mean: joint.mean[at], variance: joint.covariance(at, at) })
    }

    fn build(&self, regressions: &[Regression], findings: &Findings) -> Joint {
        let count = regressions.len();
        let mut joint = Joint { mean: Vec::new(), loadings: DMatrix::zeros(count, count) };
        for (at, Regression { intercept, slopes, variance }) in regressions.iter().enumerate() {
            let means = slopes.iter().map(|&(parent, slope)| slope * self.mean(&joint, parent, findings));
            joint.mean.push(sum(chain([*intercept], means)));
            let unknown = slopes.iter().filter_map(|&(parent, slope)| Some((self.place(parent)?, slope)));
            for noise in 0..at {
                joint.loadings[(at, noise)] =
                    sum(unknown.clone().map(|(parent, slope)| slope * joint.loadings[(parent, noise)]));
            }
            joint.loadings[(at, at)] = variance.sqrt();
        }
        joint
    }

    /// The mean of a node of `joint`, or the value of a parent from outside it.
    pub fn mean(&self, joint: &Joint, node: NodeId, findings: &Findings) -> f64 {
        self.place(node).map(|at| joint.mean[at]).or(findings.value(node)).expect("a parent is in or known")
    }

    fn condition(&self, mut joint: Joint) -> (Vec<Joint>, Vec<LogWeight>) {
        let (mut joints, mut densities) = (vec![joint.clone()], Vec::new());
        for &(at, value) in &self.readings {
            let density = joint.observe(at, value);
            joints.push(joint.clone());
            densities.push(density);
            if !density.is_possible() {
                break;
            }
        }
        (joints, densities)
    }

    fn weigh(&mut self) -> Option<()> {
        let product = |setting: &Setting| LogWeight { log: setting.log_product(), ..setting.density() };
        let products = self.settings.iter().map(product).collect_vec();
        products.iter().find(|product| product.is_possible())?;
        let factor = LogFactor::new(Vec::new(), &products);
        for (setting, weight) in self.settings.iter_mut().zip(normalised(&factor.weights)) {
            setting.weight = weight;
        }
        let total = factor.weights.iter().copied().sum();
        self.log_total = LogFactor::log_total(&[factor], total)?;
        Some(())
    }

    fn conclude(&mut self, network: &Network, findings: &Findings) {
        let Some(query) = self.query else { return };
        let settings = self.settings.iter();
        self.outcome = if let Some(value) = findings.value(query) {
            Outcome::Density(Mixture::normal(value, 0.0))
        } else if network.node(query).has_table() {
            let chance = |state: usize| settings.clone().map(|one| one.weight * one.chances[state]).sum();
            let chances: Vec<f64> = (0..network.node(query).states.len()).map(chance).collect();
            Outcome::Chances(normalised(&chances).collect())
        } else {
            Outcome::Density(Mixture::new(settings.filter_map(|setting| self.component(setting))))
        };
    }

    fn agrees_with(&self, beliefs: &Beliefs) -> bool {
        let is_near = |a: f64, b: f64, scale: f64| (a - b).abs() <= TOLERANCE * scale;
        match &self.outcome {
            Outcome::Evidence(log) => {
                is_near(log + self.log_total, beliefs.log_evidence, 1.0 + beliefs.log_evidence.abs())
            }
            Outcome::Chances(own) => self
                .query
                .and_then(|query| beliefs.of(query))
                .is_some_and(|exact| own.iter().zip(exact).all(|(&own, &exact)| is_near(own, exact, 1.0))),
            Outcome::Density(own) => {
                self.query.and_then(|query| beliefs.density(query)).is_some_and(|exact| {
                    // The second term allows for the rounding of a node that is certain.
                    let largest = self.settings.iter().flat_map(|setting| &setting.joints[0].mean);
                    let largest = largest.chain(self.readings.iter().map(|(_, value)| value));
                    let scale =
                        exact.deviation() + TOLERANCE * largest.fold(0f64, |most, x| most.max(x.abs()));
                    is_near(own.mean(), exact.mean(), scale)
                        && is_near(own.deviation(), exact.deviation(), scale)
                })
            }
        }
    }
}

/// The query's own group, and each group of readings that tells of it through a switch.
fn bearing(network: &Network, findings: &Findings, roles: &Readings, query: Option<NodeId>) -> Vec<NodeId> {
    let mut groups = roles.observed_groups();
    if let Some(query) = query {
        if findings.is_settled(query) || is_known(network, findings, query) {
            return Vec::new();
        }
        let is_linked = connected(network, findings, &[query]);
        groups
            .retain(|group| roles.switches(group).iter().any(|&switch| switch == query || is_linked[switch]));
    }
    let gaussian_query = query.filter(|&node| network.node(node).normals().is_some());
    roles.members(&chain(groups.concat(), gaussian_query).collect_vec())
}

fn regression(
    network: &Network,
    roles: &Readings,
    node: NodeId,
    switches: &[NodeId],
    states: &[usize],
) -> Regression {
    let normal = roles.normal(node, switches, states).expect("a member is Gaussian");
    let parents = network.node(node).parents.iter().filter(|&&parent| network.node(parent).states.is_empty());
    let slopes = parents.copied().zip(normal.slopes.iter().copied()).filter(|&(_, slope)| slope != 0.0);
    Regression { intercept: normal.intercept, slopes: slopes.collect(), variance: normal.variance }
}
