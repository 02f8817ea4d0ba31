//! The queries that exact inference answers, and their results.

mod cases;
mod partial;
mod planning;

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

pub use self::cases::{CaseError, CaseSolver};
use super::decision::{Plan, Timeline};
use super::error::{InferError, MAX_JOINT_ENTRIES};
use super::factor::LogFactor;
use super::gaussian::{Group, JointMixture, Mixture, Readings};
use super::junction_tree::{JunctionTree, QueryContext, QueryKind, QueryResult};
use super::{gates, zero_rows};
use crate::model::edit::{Marginal, even};
use crate::model::{Findings, Model, Network, NetworkNode, NodeId, NodeKey};
use crate::progress::{Cancelled, Progress};

/// The most findings that the message about a conflict spells out.
const MOST_DESCRIBED: usize = 12;

/// Posteriors of the nodes that were asked about.
#[derive(Clone, Debug, PartialEq)]
pub struct Beliefs {
    /// ln P(findings), which is a density if there are readings.
    pub log_evidence: f64,
    posteriors: Vec<f64>,
    /// For each node, where its posterior lies.
    places: Arc<[Range<usize>]>,
    /// For each node, or empty if the network has no Gaussian node.
    densities: Vec<Option<Mixture>>,
    /// There is one if a decision or a utility was asked about.
    plan: Option<Arc<Plan>>,
    /// Why some of the nodes that were asked about are left out. See [`Engine::beliefs_that_fit`].
    pub refusal: Option<Box<InferError>>,
}

impl Beliefs {
    /// Beliefs that were found elsewhere: for each node in turn, its posterior or else its density, if it has either.
    pub fn new<'a>(log_evidence: f64, nodes: impl Iterator<Item = (&'a [f64], Option<Mixture>)>) -> Self {
        let (mut posteriors, mut places, mut densities) = (Vec::new(), Vec::new(), Vec::new());
        for (posterior, density) in nodes {
            places.push(posteriors.len()..posteriors.len() + posterior.len());
            posteriors.extend(posterior);
            densities.push(density);
        }
        Self { log_evidence, posteriors, places: places.into(), densities, plan: None, refusal: None }
    }

    /// `None` for a node that was not asked about.
    pub fn of(&self, node: NodeId) -> Option<&[f64]> {
        self.places.get(node).filter(|place| !place.is_empty()).map(|place| &self.posteriors[place.clone()])
    }

    /// The posterior of a Gaussian node that was asked about. One with a reading is a point.
    pub fn density(&self, node: NodeId) -> Option<&Mixture> {
        self.densities.get(node)?.as_ref()
    }

    /// See [`Plan::utilities`].
    pub fn utilities(&self, node: NodeId) -> Option<&[Option<f64>]> {
        self.plan.as_ref()?.utilities(node)
    }

    /// The best plan, if a decision or a utility was asked about.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_deref()
    }
}

/// Posteriors over several nodes at once, each table in [`crate::model::Rows`] order.
#[derive(Clone, Debug)]
pub struct Joints {
    pub log_evidence: f64,
    pub tables: Vec<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// Each node with its state, in file order.
    pub states: Vec<(NodeId, usize)>,
    /// ln P(assignment, findings).
    pub log_joint: f64,
}

/// Answers questions about one network. Keep it between questions: it holds the compiled structure.
pub struct Engine {
    network: Arc<Network>,
    /// What the junction tree is compiled from.
    discrete: Arc<Network>,
    junction_tree: JunctionTree,
    memory_limit: u64,
    /// The latest findings, with the likelihood of their readings.
    weighed: (Findings, Vec<LogFactor>),
    /// The plan that `discrete` follows, with the findings that it is best for.
    plan: Option<(Findings, Arc<Plan>)>,
}

impl Engine {
    /// `memory_limit` is in bytes. Nothing is compiled until a question is asked.
    pub fn new(network: Arc<Network>, memory_limit: u64) -> Self {
        let junction_tree = JunctionTree::new(memory_limit);
        Self {
            discrete: discrete(&network),
            network,
            junction_tree,
            memory_limit,
            weighed: Default::default(),
            plan: None,
        }
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory_limit
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// Moves to another network, keeping the compiled tree if the structure is the same.
    pub fn set_network(&mut self, network: Arc<Network>) {
        if Arc::ptr_eq(&self.network, &network) {
            return;
        }
        fn shape(node: &NetworkNode) -> (usize, &[NodeId]) {
            (node.states.len(), if node.is_chance() { &node.parents } else { &[] })
        }
        let discrete = discrete(&network);
        if !self.network.nodes().iter().map(shape).eq(network.nodes().iter().map(shape)) {
            self.junction_tree.forget_structure();
        }
        self.junction_tree.forget_cpts();
        (self.network, self.discrete, self.weighed) = (network, discrete, Default::default());
        self.plan = None;
    }

    /// The posterior of each of `nodes`. With none, only P(findings).
    pub fn beliefs(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Beliefs, InferError> {
        let needs_plan = nodes.iter().any(|&node| !self.network.node(node).is_chance());
        let plan = needs_plan.then(|| self.plan(findings, progress)).transpose()?;
        let densities = self.densities(findings, nodes, progress)?;
        let nodes = self.with_states(nodes);
        let QueryResult { log_total, posteriors, .. } =
            self.answer(findings, QueryKind::Marginals(&nodes), progress)?;
        Ok(Beliefs {
            log_evidence: log_total,
            posteriors,
            places: self.places(&nodes),
            densities,
            plan,
            refusal: None,
        })
    }

    /// For each node, where its posterior lies when those of `nodes` are end to end.
    fn places(&self, nodes: &[NodeId]) -> Arc<[Range<usize>]> {
        let (mut places, mut start) = (vec![0..0; self.network.nodes().len()], 0);
        for &node in nodes {
            places[node] = start..start + self.network.node(node).states.len();
            start = places[node].end;
        }
        places.into()
    }

    /// The posterior of a few Gaussian `nodes` together.
    pub fn joint_density(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<JointMixture, InferError> {
        let network = self.network.clone();
        let readings = Readings::new(&network, findings, self.memory_limit);
        let group = Group::around(&readings, nodes)?;
        readings.check_joint(&group.switches, nodes.len())?;
        let switches = QueryKind::Joints(std::slice::from_ref(&group.switches));
        JointMixture::new(&readings, &group, &self.answer(findings, switches, progress)?.posteriors, progress)
    }

    fn densities(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Vec<Option<Mixture>>, InferError> {
        if nodes.iter().all(|&node| self.network.node(node).normals().is_none()) {
            return Ok(Vec::new());
        }
        let network = self.network.clone();
        let readings = Readings::new(&network, findings, self.memory_limit);
        let batches = readings.batches(nodes)?;
        let switches = batches.iter().map(|batch| batch.switches.clone()).collect_vec();
        let weights = self.answer(findings, QueryKind::Joints(&switches), progress)?.posteriors;
        readings.mixtures(nodes, &batches, &weights, progress)
    }

    fn with_states(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        nodes.iter().copied().filter(|&node| !self.network.node(node).states.is_empty()).collect()
    }

    /// ln P(findings). Impossible findings give minus infinity, without the search for their conflict.
    pub fn log_probability(&mut self, findings: &Findings, progress: &Progress) -> Result<f64, InferError> {
        let answer = self.solve(findings, QueryKind::Marginals(&[]), progress)?;
        Ok(answer.map_or(f64::NEG_INFINITY, |answer| answer.log_total))
    }

    /// As [`Self::log_probability`], when no question follows. `None` if it does not fit in memory.
    pub fn last_log_probability(
        &mut self,
        findings: &Findings,
        progress: &Progress,
    ) -> Result<Option<f64>, InferError> {
        self.junction_tree.is_last_query = true;
        let total = self.log_probability(findings, progress);
        self.junction_tree.is_last_query = false;
        if let Err(InferError::Memory { .. }) = total { Ok(None) } else { total.map(Some) }
    }

    /// One table: the posterior over `nodes` together.
    pub fn joint(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Joints, InferError> {
        if self.network.combinations(nodes).count() > MAX_JOINT_ENTRIES {
            let log_entries =
                nodes.iter().map(|&node| (self.network.node(node).states.len() as f64).ln()).sum();
            return Err(InferError::JointTooLarge { log_entries });
        }
        let answer = self.answer(findings, QueryKind::Joints(&[nodes.to_vec()]), progress)?;
        Ok(Joints { log_evidence: answer.log_total, tables: vec![answer.posteriors] })
    }

    /// For each of `nodes`, the posterior over its parents and itself, laid out as its table is. For a
    /// Gaussian node, that is the probability of each row.
    pub fn families(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Joints, InferError> {
        let families =
            nodes.iter().map(|&node| [&self.network.node(node).parents[..], &[node]].concat()).collect_vec();
        self.joints(findings, &families, progress)
    }

    /// The posterior over each of `groups`.
    pub fn joints(
        &mut self,
        findings: &Findings,
        groups: &[Vec<NodeId>],
        progress: &Progress,
    ) -> Result<Joints, InferError> {
        let answer = self.answer(findings, QueryKind::Joints(groups), progress)?;
        let mut posteriors = answer.posteriors.into_iter();
        let table = |group: &Vec<NodeId>| {
            posteriors.by_ref().take(self.network.combinations(group).count()).collect()
        };
        Ok(Joints { log_evidence: answer.log_total, tables: groups.iter().map(table).collect() })
    }

    /// The likeliest states of `nodes`, with every other node summed out. With all nodes, that is the MPE.
    /// Gaussian nodes have no states, so they are always integrated out.
    pub fn most_probable(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<Assignment, InferError> {
        self.check_no_utility(nodes)?;
        let nodes = self.with_states(nodes).into_iter().sorted_unstable().dedup().collect_vec();
        let Some(answer) = self.solve(findings, QueryKind::Map(&nodes), progress)? else {
            // An MPE can be found where P(findings) cannot, so it is the surer test of fewer findings.
            let is_mpe = nodes.len() == self.with_states(&self.network.ids().collect_vec()).len();
            let test = if is_mpe { QueryKind::Map(&nodes) } else { QueryKind::Marginals(&[]) };
            return Err(self.conflict(findings, test, &progress.unwatched())?);
        };
        Ok(Assignment { states: nodes.into_iter().zip(answer.states).collect(), log_joint: answer.log_total })
    }

    /// Refuses a question about `nodes` that reaches a row of zeros, as each of the questions above does.
    pub fn check_zero_rows(
        &mut self,
        findings: &Findings,
        nodes: &[NodeId],
        progress: &Progress,
    ) -> Result<(), InferError> {
        self.weigh(findings, progress)?;
        let context = QueryContext { network: &self.discrete, findings, factors: &self.weighed.1, progress };
        Ok(zero_rows::check(&mut self.junction_tree, context, nodes)??)
    }

    /// Brings [`Self::weighed`] up to date.
    fn weigh(&mut self, findings: &Findings, progress: &Progress) -> Result<(), InferError> {
        if !self.network.is_discrete() && self.weighed.0 != *findings {
            let factors = Readings::new(&self.network, findings, self.memory_limit).factors(progress)?;
            self.weighed = (findings.clone(), factors);
        }
        Ok(())
    }

    /// `None` if the findings are impossible.
    fn solve(
        &mut self,
        findings: &Findings,
        query: QueryKind,
        progress: &Progress,
    ) -> Result<Option<QueryResult>, InferError> {
        if !self.network.is_discrete() {
            self.check_no_utility(&query.nodes())?;
        }
        if !self.network.has_decisions() {
            return self.propagate(findings, query, progress);
        }
        let network = self.network.clone();
        let timeline = Timeline::new(&network, findings)?;
        if timeline.bears_on(&query.nodes()) && self.try_plan(findings, progress)?.is_none() {
            return Ok(None);
        }
        self.propagate(&timeline.findings, query, progress)
    }

    /// Like [`Self::solve`], with the decisions as `discrete` has them.
    fn propagate(
        &mut self,
        findings: &Findings,
        query: QueryKind,
        progress: &Progress,
    ) -> Result<Option<QueryResult>, InferError> {
        self.weigh(findings, progress)?;
        let context = QueryContext { network: &self.discrete, findings, factors: &self.weighed.1, progress };
        let answer = gates::solve(&mut self.junction_tree, context, query)?;
        if answer.is_some() && !self.network.with_zero_rows().is_empty() {
            self.check_zero_rows(findings, &query.nodes(), progress)?;
        }
        Ok(answer)
    }

    fn answer(
        &mut self,
        findings: &Findings,
        query: QueryKind,
        progress: &Progress,
    ) -> Result<QueryResult, InferError> {
        match self.solve(findings, query, progress)? {
            Some(answer) => Ok(answer),
            None => Err(self.conflict(findings, QueryKind::Marginals(&[]), progress)?),
        }
    }

    /// The error for impossible findings. `test` is a query that shows whether some of them are.
    fn conflict(
        &mut self,
        findings: &Findings,
        test: QueryKind,
        progress: &Progress,
    ) -> Result<InferError, Cancelled> {
        // Fewer findings can need more memory. A finding stays in the conflict unless it is shown not to matter.
        let conflict = minimal_conflict(findings, |fewer| match self.solve(fewer, test, progress) {
            Err(InferError::Cancelled(cancelled)) => Err(cancelled),
            result => Ok(matches!(result, Ok(None))),
        })?;
        let first = conflict.iter().take(MOST_DESCRIBED);
        let spelled = first.map(|(node, finding)| finding.describe(self.network.node(node)));
        let more = conflict.len().saturating_sub(MOST_DESCRIBED);
        let described = spelled.chain((more > 0).then(|| format!("{more} more"))).join(" with ");
        Ok(InferError::Impossible { conflict: conflict.nodes().collect(), described })
    }
}

fn discrete(network: &Arc<Network>) -> Arc<Network> {
    if network.is_discrete() { network.clone() } else { Arc::new(network.to_discrete()) }
}

/// Narrows impossible findings down to a minimal set that is impossible by itself.
///
/// Drops findings in ever smaller runs for as long as the rest stay impossible. That asks about `k log n`
/// times for a conflict of `k` among `n`.
fn minimal_conflict(
    findings: &Findings,
    mut is_impossible: impl FnMut(&Findings) -> Result<bool, Cancelled>,
) -> Result<Findings, Cancelled> {
    let mut kept = findings.clone();
    // Interventions go last: undoing one early could raise a conflict that the user does not have.
    for forced in [false, true] {
        let suspects: Vec<NodeId> =
            findings.nodes().filter(|&node| findings.is_forced(node) == forced).collect();
        let mut runs = vec![&suspects[..]];
        while let Some(run) = runs.pop() {
            let mut rest = kept.clone();
            run.iter().for_each(|&node| drop(rest.clear(node)));
            if !run.is_empty() && is_impossible(&rest)? {
                kept = rest;
            } else if run.len() > 1 {
                runs.extend(run.chunks(run.len().div_ceil(2)));
            }
        }
    }
    Ok(kept)
}

/// A node's distribution with no findings, at the first step, in a model that may be unfinished elsewhere. Each
/// decision's options count equally. `None` if the table of `node`, or of one of its ancestors, is missing or unsound.
pub fn prior(
    model: &Model,
    node: NodeKey,
    memory_limit: u64,
    progress: &Progress,
) -> Result<Option<Marginal>, InferError> {
    let by_chance = |key| {
        let mut node = model.nodes[key].at_first_step();
        if node.is_decision() {
            (node.parents, node.kind) = (Vec::new(), even(node.states().len()).into());
        }
        node
    };
    let nodes = model.with_ancestors(node).into_iter().map(by_chance).collect();
    let Ok(network) = Model { nodes, ..Model::default() }.compile() else { return Ok(None) };
    let Some(node) = network.id(node) else { return Ok(None) };
    let mut engine = Engine::new(Arc::new(network), memory_limit);
    match engine.beliefs(&Findings::default(), &[node], progress) {
        Ok(beliefs) => Ok(match beliefs.density(node) {
            Some(density) => Some(Marginal::Moments { mean: density.mean(), variance: density.variance() }),
            None => beliefs.of(node).map(|belief| Marginal::States(belief.to_vec())),
        }),
        Err(error @ (InferError::Memory { .. } | InferError::Cancelled(_))) => Err(error),
        Err(_) => Ok(None),
    }
}
