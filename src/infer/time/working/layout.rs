//! Which nodes of a question make the hidden state, and which stand outside it.

use itertools::Itertools;

use crate::infer::time::interface::acting_parents;
use crate::model::{Finding, Findings, Network, NodeId, Unrolling, graph};

const MOST_STEPS: usize = 1000;
const MOST_JOINT_STATES: usize = 64;
const MOST_GAUSSIAN_NODES: usize = 12;

/// Its nodes go by their ids at step 0, but for the query.
pub struct Layout {
    pub time: Unrolling,
    pub query: Option<NodeId>,
    /// The hidden nodes that others depend on, parents first.
    pub state: Vec<NodeId>,
    /// The sensors, and the nodes that are known at every step. They need no more than the state of their own step.
    pub outside: Vec<NodeId>,
    pub is_gaussian: bool,
    /// The last step that has a finding or the query.
    pub last: usize,
    /// The step of the query, which is the last if it is static or there is none.
    pub asked: usize,
}

impl Layout {
    /// Or why the question has no such working.
    pub fn new(network: &Network, findings: &Findings, query: Option<NodeId>) -> Result<Self, &'static str> {
        let time = network.time().ok_or("the network does not repeat in time")?.clone();
        let named = || findings.nodes().chain(query).map(|node| time.origin(node));
        let last = named().map(|(_, step)| step).max().unwrap_or(0);
        if last >= MOST_STEPS {
            return Err("it runs past 1,000 steps, which `track` can follow");
        } else if query.is_some_and(|node| !network.node(node).is_chance()) {
            return Err("it is not about a chance node");
        }
        let (state, outside) = sort(network, &time, findings, query, last)?;
        let has_normals = |node: &NodeId| network.node(*node).normals().is_some();
        let is_gaussian = state.iter().any(has_normals);
        let is_exact = |&node: &NodeId| {
            let tables = [node, time.at(node, last.min(1))].map(|node| network.node(node).normals());
            tables.into_iter().flatten().flatten().any(|normal| normal.variance == 0.0)
        };
        if state.is_empty() {
            return Err("no hidden node is followed through time");
        } else if !state.iter().chain(&query).map(has_normals).all_equal() {
            return Err("it mixes hidden states with hidden numbers");
        } else if is_gaussian && query.is_none() {
            return Err("the Kalman filter needs a node to ask about");
        } else if is_gaussian && state.len() > MOST_GAUSSIAN_NODES {
            return Err("it has more than 12 hidden Gaussian nodes, too many to write out");
        } else if network.combinations(&state).count() > MOST_JOINT_STATES {
            return Err("its hidden nodes have more than 64 joint states, too many to write out");
        } else if !is_gaussian && outside.iter().any(is_exact) {
            return Err("a reading with no noise has no density to weigh by");
        }
        let asked = query.filter(|&node| !time.is_static(node)).map_or(last, |node| time.origin(node).1);
        Ok(Self { time, query, state, outside, is_gaussian, last, asked })
    }

    /// The nodes of the state, at `step`.
    pub fn state_at(&self, step: usize) -> Vec<NodeId> {
        self.state.iter().map(|&node| self.time.at(node, step)).collect()
    }

    /// Where `node`, at any step, lies in the state.
    pub fn place(&self, node: NodeId) -> Option<usize> {
        let origin = self.time.origin(node).0;
        self.state.iter().position(|&own| own == origin)
    }

    /// Whether `node` has its table and its finding at `step`, as a static one has at step 0 alone.
    pub fn belongs(&self, node: NodeId, step: usize) -> bool {
        self.time.origin(node).1 == step
    }

    /// The nodes that are observed at `step`. A choice or an intervention is no evidence.
    pub fn seen(&self, network: &Network, findings: &Findings, step: usize) -> Vec<NodeId> {
        let nodes = self.state.iter().chain(&self.outside).map(|&node| self.time.at(node, step));
        let is_seen = |&node: &NodeId| {
            let tells = |finding: &Finding| !finding.is_forced() || finding.soft.is_some();
            self.belongs(node, step)
                && network.node(node).is_chance()
                && findings.get(node).is_some_and(tells)
        };
        nodes.filter(is_seen).collect()
    }
}

/// The state and the nodes outside it, among those that bear on the question.
fn sort(
    network: &Network,
    time: &Unrolling,
    findings: &Findings,
    query: Option<NodeId>,
    last: usize,
) -> Result<(Vec<NodeId>, Vec<NodeId>), &'static str> {
    let (count, typical) = (time.slice().len(), last.min(1));
    // Each with whether it is of the step before.
    let parents = |node: NodeId| {
        let own = acting_parents(network, time.at(node, typical)).iter();
        own.map(|&id| (time.origin(id).0, time.origin(id).1 < typical && !time.is_static(id)))
    };
    let named = findings.nodes().chain(query).map(|node| time.origin(node).0);
    let is_relevant = graph::reachable(count, named, |node| parents(node).map(|(parent, _)| parent));
    let mut children = vec![Vec::new(); count];
    for node in time.slice().filter(|&node| is_relevant[node]) {
        for (parent, is_earlier) in parents(node) {
            children[parent].push((node, is_earlier));
        }
    }
    let is_known = |node: NodeId| {
        // What acts only on the next step is not needed at the last.
        let acts_later = !children[node].is_empty() && children[node].iter().all(|&(_, is_later)| is_later);
        let is_asked = query.is_some_and(|query| time.origin(query).0 == node);
        !is_asked && (0..=last - usize::from(acts_later)).all(|step| findings.is_settled(time.at(node, step)))
    };
    let is_known = time.slice().map(is_known).collect_vec();
    let is_outside = |node: NodeId| {
        let is_between = parents(node).any(|(parent, _)| !is_known[parent])
            && children[node].iter().any(|&(child, is_later)| !is_later && !is_known[child]);
        let is_answered = query.is_some_and(|id| time.origin(id).0 == node && findings.get(id).is_some());
        parents(node).all(|(parent, is_earlier)| !is_earlier || is_known[parent])
            && (children[node].is_empty() && !is_answered || is_known[node] && !is_between)
    };
    let in_order = network.parents_first().iter().map(|&id| (id, time.origin(id).0));
    let of_one_step = in_order.filter(|&(id, node)| is_relevant[node] && id == time.at(node, typical));
    let nodes = of_one_step.map(|(_, node)| node).collect_vec();
    if nodes.iter().any(|&node| network.node(node).is_decision() && !is_known[node]) {
        return Err("a decision is still open at some step");
    }
    Ok(nodes.into_iter().partition(|&node| !is_outside(node)))
}
