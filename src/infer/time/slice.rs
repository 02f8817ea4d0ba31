//! One step of a network that repeats: its tree and its Kalman filters, which take a belief on to the next step.

use std::sync::Arc;

use itertools::Itertools;

use super::error::TrackError;
use super::interface::{Interface, acting_parents};
use super::kalman::{Growth, Kalman, State};
use super::square_root::Normal;
use super::tree::Tree;
use crate::infer::factor::{LogFactor, Scaled};
use crate::infer::{InferError, Scatter, ZeroRowError};
use crate::model::{Finding, Findings, Network, NodeId, Unrolling};
use crate::progress::Progress;
use crate::text::names::listed;

/// The leaf for the message from the step before. The Kalman filters' follow, and the last is for the step after.
const INCOMING: usize = 0;
/// The Gaussian nodes, times the combinations of their switches, that the unrolled network answers in a few seconds.
const QUERY_WORK: f64 = 8e6;

/// What the steps so far say of the interface.
#[derive(Clone, Debug)]
pub struct Belief {
    /// How many steps that is.
    pub steps: usize,
    pub log_evidence: f64,
    /// Over the discrete nodes, in [`crate::model::Rows`] order. It sums to 1.
    pub discrete: Vec<Scaled>,
    pub gaussian: Vec<State>,
}

/// What the later steps say of the interface. By default there are none.
#[derive(Default)]
pub struct Hindsight {
    /// The backward message, up to a factor.
    pub discrete: Option<Vec<Scaled>>,
    gaussian: Vec<Vec<Option<Normal>>>,
}

/// A discrete node's leaves, with the finding that they hold.
struct Leaves {
    node: NodeId,
    /// A static node has its table at the first step only.
    table: Option<usize>,
    likelihood: usize,
    finding: Finding,
}

/// Its nodes go by their ids in the network of two steps, and those that it is given by their ids at step 0.
pub struct Slice {
    network: Arc<Network>,
    /// For each node at step 0, itself in this slice.
    pub ids: Vec<NodeId>,
    tree: Tree,
    outgoing: usize,
    /// By id at step 0.
    discrete: Vec<Option<Leaves>>,
    pub kalmans: Vec<Kalman>,
    /// For each Kalman filter, whether one of its nodes is asked about.
    is_asked: Vec<bool>,
    memory_limit: u64,
}

impl Slice {
    /// `step` is 0 for the first slice, and 1 for all the others.
    pub fn new(
        network: &Arc<Network>,
        time: &Unrolling,
        interface: &Interface,
        asked: &[NodeId],
        step: usize,
        memory_limit: u64,
    ) -> Result<Self, InferError> {
        let ids = time.slice().map(|node| time.at(node, step)).collect_vec();
        let here = |nodes: &[NodeId]| nodes.iter().map(|&node| ids[node]).collect_vec();
        let earlier = |nodes: &[NodeId]| if step == 0 { Vec::new() } else { nodes.to_vec() };
        let is_defined = |node: NodeId| step == 0 || !time.is_static(node);
        let has_states = |node: &NodeId| !network.node(*node).states.is_empty();

        let mut kalmans = Vec::new();
        for group in &interface.groups {
            let is_own = |&node: &NodeId| {
                let origin = time.origin(node).0;
                ids[origin] == node && is_defined(origin) && group.nodes.binary_search(&origin).is_ok()
            };
            let own = network.parents_first().iter().copied().filter(is_own).collect_vec();
            let parents = own.iter().flat_map(|&node| &network.node(node).parents).copied();
            let moving = parents.filter(|node| has_states(node) && !time.is_static(*node)).unique().collect();
            let nodes = [earlier(&group.carried), own, here(&group.carried)];
            kalmans.push(Kalman::new(network, nodes, [group.static_switches.clone(), moving]));
        }
        let mut scopes = vec![earlier(&interface.discrete)];
        scopes.extend(kalmans.iter().map(|kalman| kalman.switches.clone()));
        let mut add = |scope| {
            scopes.push(scope);
            scopes.len() - 1
        };
        let mut discrete = time.slice().map(|_| None).collect_vec();
        for origin in interface.relevant.iter().copied().filter(has_states) {
            if is_defined(origin) || interface.discrete.contains(&origin) {
                let node = ids[origin];
                let table =
                    is_defined(origin).then(|| add([acting_parents(network, node), &[node]].concat()));
                discrete[origin] =
                    Some(Leaves { node, table, likelihood: add(vec![node]), finding: Finding::default() });
            }
        }
        let outgoing = add(here(&interface.discrete));

        let states = network.nodes().iter().map(|node| node.states.len()).collect_vec();
        // The two slices share the limit.
        let gaussian_bytes: f64 = kalmans.iter().flat_map(|kalman| kalman.bytes(network)).sum();
        let mut tree =
            Tree::new(&states, &scopes, memory_limit as f64 / 2.0 - gaussian_bytes).map_err(|bytes| {
                InferError::Memory { needed: 2.0 * (bytes + gaussian_bytes), limit: memory_limit }
            })?;
        for leaves in discrete.iter().flatten().filter(|leaves| network.node(leaves.node).has_table()) {
            if let Some(table) = leaves.table {
                tree.set_table(table, network.node(leaves.node).table());
            }
        }
        let is_asked = interface
            .groups
            .iter()
            .map(|group| group.nodes.iter().any(|node| asked.contains(node)))
            .collect();
        Ok(Self { network: network.clone(), ids, tree, outgoing, discrete, kalmans, is_asked, memory_limit })
    }

    /// The belief before the first step.
    pub fn start(&self) -> Belief {
        let gaussian = self.kalmans.iter().map(Kalman::start).collect();
        Belief { steps: 0, log_evidence: 0.0, discrete: vec![Scaled::one()], gaussian }
    }

    /// Works out the step that follows `before`, with sums or with `MAX` maxima. Gives the logarithm of the total.
    pub fn enter<const MAX: bool>(
        &mut self,
        before: &Belief,
        findings: &Findings,
        after: &Hindsight,
        progress: &Progress,
    ) -> Result<f64, TrackError> {
        let step = before.steps;
        self.tree.set(INCOMING, before.discrete.iter().copied());
        match &after.discrete {
            Some(message) => self.tree.set(self.outgoing, message.iter().copied()),
            None => self.tree.set_ones(self.outgoing),
        }
        self.enter_discrete(findings, step)?;
        let factors = self.enter_gaussian(before, findings)?;
        let total = self.tree.collect::<MAX>(progress)?;
        if total.is_zero() {
            let variables = self.network.slice();
            let described = listed(findings.iter().map(|(node, finding)| finding.describe(&variables[node])));
            return Err(TrackError::Impossible { step, conflict: findings.nodes().collect(), described });
        }
        for (at, kalman) in
            self.kalmans.iter_mut().enumerate().filter(|(_, kalman)| !kalman.switches.is_empty())
        {
            kalman.retain(self.tree.posterior(1 + at, progress)?.iter().map(|&p| p > 0.0));
        }
        for (kalman, noises) in self.kalmans.iter_mut().zip(&after.gaussian) {
            kalman.look_back(noises);
        }
        LogFactor::log_total(&factors, total).ok_or(TrackError::OutOfRange { step })
    }

    fn enter_discrete(&mut self, findings: &Findings, step: usize) -> Result<(), TrackError> {
        let nothing = Finding::default();
        for (origin, leaves) in self.discrete.iter_mut().enumerate() {
            let Some(leaves) = leaves else { continue };
            let (node, finding) = (self.network.node(leaves.node), findings.get(origin).unwrap_or(&nothing));
            if node.is_decision() && leaves.table.is_some() && finding.state().is_none() {
                return Err(TrackError::OpenDecision {
                    step,
                    name: self.network.slice().swap_remove(origin).name,
                });
            } else if *finding == leaves.finding {
                continue;
            }
            self.tree.set(
                leaves.likelihood,
                (0..node.states.len()).map(|state| Scaled::new(finding.weight(state))),
            );
            match leaves
                .table
                .filter(|_| node.has_table() && finding.is_forced() != leaves.finding.is_forced())
            {
                Some(table) if finding.is_forced() => self.tree.set_ones(table),
                Some(table) => self.tree.set_table(table, node.table()),
                None => {}
            }
            leaves.finding = finding.clone();
        }
        Ok(())
    }

    fn enter_gaussian(&mut self, before: &Belief, findings: &Findings) -> Result<Vec<LogFactor>, TrackError> {
        let mut factors = Vec::new();
        if self.kalmans.is_empty() {
            return Ok(factors);
        }
        let findings = findings.map_nodes(|node| Some(self.ids[node]));
        for (at, state) in before.gaussian.iter().enumerate() {
            match state {
                State::Exact(states) => {
                    let factor = self.kalmans[at].step(&self.network, states, &findings);
                    let factor = factor.ok_or(TrackError::OutOfRange { step: before.steps })?;
                    self.tree.set(1 + at, factor.weights.iter().copied());
                    factors.push(factor);
                }
                State::Lost(growth) if self.is_asked[at] || self.kalmans[at].has_reading(&findings) => {
                    return Err(self.refusal(at, *growth));
                }
                State::Lost(_) => self.tree.set_ones(1 + at),
            }
        }
        Ok(factors)
    }

    fn refusal(&self, kalman: usize, Growth { step, switch, hidden }: Growth) -> TrackError {
        let (network, kalman) = (&self.network, &self.kalmans[kalman]);
        let time = network.time().expect("it repeats");
        let name = |node| network.slice().swap_remove(time.origin(node).0).name;
        // The unrolled network keeps a few numbers for each combination of all the switches, and some for each node.
        let moving =
            kalman.switches.iter().map(|&node| time.origin(node).0).filter(|&node| !time.is_static(node));
        let each = (network
            .combinations(&moving.chain([time.origin(switch).0]).unique().collect_vec())
            .count()) as f64;
        let is_feasible = |&more: &usize| {
            let (combinations, nodes) =
                (each.powi(more as i32 + 1), ((step + more) * kalman.nodes.len()) as f64);
            combinations * nodes <= QUERY_WORK
                && combinations * (64.0 + 24.0 * nodes) <= self.memory_limit as f64
        };
        let steps = (step + (1..64).take_while(is_feasible).count()).min(time.most_steps());
        TrackError::Growth { step, switch: name(switch), hidden: name(hidden), steps }
    }

    /// Enters the step that follows `before`, with no hindsight, and gives the belief after it.
    pub fn advance<const MAX: bool>(
        &mut self,
        before: &Belief,
        findings: &Findings,
        progress: &Progress,
    ) -> Result<Belief, TrackError> {
        let log_total = self.enter::<MAX>(before, findings, &Hindsight::default(), progress)?;
        if !MAX && !self.network.with_zero_rows().is_empty() {
            self.check_zero_rows(progress)?;
        }
        let mut discrete = self.tree.message::<MAX>(self.outgoing, progress)?;
        let total: Scaled = discrete.iter().copied().sum();
        discrete.iter_mut().for_each(|weight| *weight = *weight / total);
        // A total of maxima is the largest of these, and not their sum.
        let share =
            if MAX { discrete.iter().fold(Scaled::ZERO, |best, &own| best.max(own)) } else { Scaled::one() };
        let state = |(kalman, state): (&Kalman, &State)| match state {
            State::Exact(_) => kalman.state(&self.network, before.steps),
            State::Lost(_) => state.clone(),
        };
        let gaussian = self.kalmans.iter().zip(&before.gaussian).map(state).collect();
        let log_evidence = before.log_evidence + log_total - share.ln().unwrap_or(0.0);
        Ok(Belief { steps: before.steps + 1, log_evidence, discrete, gaussian })
    }

    fn check_zero_rows(&mut self, progress: &Progress) -> Result<(), InferError> {
        for leaves in self.discrete.iter().flatten().filter(|leaves| !leaves.finding.is_forced()) {
            let (node, has_zero_rows) =
                (self.network.node(leaves.node), self.network.with_zero_rows().contains(&leaves.node));
            let Some(table) = leaves.table.filter(|_| has_zero_rows) else { continue };
            let family = self.tree.posterior(table, progress)?;
            let is_reached =
                |row: &usize| family[row * node.states.len()..][..node.states.len()].iter().any(|&p| p > 0.0);
            if let Some(row) = node.zero_rows().find(is_reached) {
                return Err(ZeroRowError::Reached(self.network.zero_row(leaves.node, row)).into());
            }
        }
        Ok(())
    }

    /// What the step that was entered, which is `step`, and those after it say of the one before.
    pub fn hindsight(&mut self, step: usize, progress: &Progress) -> Result<Hindsight, TrackError> {
        let of_one = |(at, kalman): (usize, &Kalman)| {
            let noises =
                if self.is_asked[at] { kalman.hindsight(&self.network, step) } else { Ok(Vec::new()) };
            noises.map_err(|growth| self.refusal(at, growth))
        };
        let gaussian = self.kalmans.iter().enumerate().map(of_one).try_collect()?;
        Ok(Hindsight { discrete: Some(self.tree.message::<false>(INCOMING, progress)?), gaussian })
    }

    /// The Kalman filter that has the Gaussian `node`, and its place there.
    fn place(&self, node: NodeId) -> Option<(usize, usize)> {
        let place = |kalman: &Kalman| kalman.nodes.iter().position(|&other| other == self.ids[node]);
        self.kalmans.iter().enumerate().find_map(|(at, kalman)| Some((at, place(kalman)?)))
    }

    /// Adds to `numbers` the probabilities of each of `nodes`, or its mean and its variance.
    pub fn read(
        &mut self,
        nodes: &[NodeId],
        numbers: &mut Vec<f64>,
        progress: &Progress,
    ) -> Result<(), TrackError> {
        for &node in nodes {
            if let Some(leaves) = &self.discrete[node] {
                numbers.extend(self.tree.posterior(leaves.likelihood, progress)?);
            } else if let Some((at, place)) = self.place(node) {
                let weights = self.tree.posterior(1 + at, progress)?;
                let mixture = self.kalmans[at].mixture(place, &weights);
                numbers.extend([mixture.mean(), mixture.variance()]);
            }
        }
        Ok(())
    }

    /// Adds what is expected of the family of `node` in this step to `counts` or `scatters`, if the step has its table.
    pub fn add_family(
        &mut self,
        node: NodeId,
        counts: &mut [f64],
        scatters: &mut [Scatter],
        progress: &Progress,
    ) -> Result<(), TrackError> {
        if let Some(table) = self.discrete[node].as_ref().and_then(|leaves| leaves.table) {
            counts.iter_mut().zip(self.tree.posterior(table, progress)?).for_each(|(sum, p)| *sum += p);
        } else if let Some((at, place)) =
            self.place(node).filter(|&(at, place)| place >= self.kalmans[at].incoming)
        {
            let weights = self.tree.posterior(1 + at, progress)?;
            self.kalmans[at].add_moments(&self.network, self.kalmans[at].nodes[place], &weights, scatters);
        }
        Ok(())
    }

    /// After a step was entered with maxima: the likeliest entry of the incoming message, and state of each of `nodes`.
    pub fn likeliest(&self, nodes: &[NodeId]) -> (usize, Vec<usize>) {
        let entries = self.tree.likeliest();
        let states =
            nodes.iter().flat_map(|&node| &self.discrete[node]).map(|leaves| entries[leaves.likelihood]);
        (entries[INCOMING], states.collect())
    }
}

impl Hindsight {
    /// That the discrete interface is at `entry`, of `entries`.
    pub fn certain(entry: usize, entries: usize) -> Self {
        let message = (0..entries).map(|own| Scaled::from(usize::from(own == entry)));
        Self { discrete: Some(message.collect()), gaussian: Vec::new() }
    }
}
