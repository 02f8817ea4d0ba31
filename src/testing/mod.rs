//! Shared by the unit tests: small networks, seeded random ones, and answers by brute force.

pub mod diagrams;

use itertools::Itertools;
use rand::prelude::*;

mod mixed;

pub use self::mixed::{Features, diagnostic, random_gate, random_model};
use crate::model::{Finding, Findings, Model, Network, Node, NodeId, NodeKey, Variable};

pub fn seeded(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// True/false nodes, each given as its name, parents and whole table.
pub fn two_state_model(nodes: &[(&str, &[NodeId], &[f64])]) -> Model {
    let node = |&(name, parents, table): &(&str, &[NodeId], &[f64])| {
        (
            Variable { parents: parents.to_vec(), ..Variable::new(name, ["true", "false"]) },
            table.to_vec().into(),
        )
    };
    Model::from_variables(nodes.iter().map(node))
}

/// Nodes of one to four states and up to three parents, in no helpful order. `zeros` is the chance that an
/// entry is 0.
pub fn random_network(rng: &mut StdRng, nodes: usize, zeros: f64) -> Network {
    let mut order = (0..nodes).collect_vec();
    order.shuffle(rng);
    let mut model = Model::from_variables(vec![(Variable::default(), Vec::new().into()); nodes]);
    for (placed, &node) in order.iter().enumerate() {
        let states = [1, 2, 2, 2, 2, 3, 3, 4][rng.random_range(0..8)];
        let parent_count = rng.random_range(0..=3);
        let key = NodeKey::nth(node);
        model.nodes[key] = Node {
            parents: order[..placed]
                .sample(rng, parent_count)
                .map(|&parent| NodeKey::nth(parent).into())
                .collect(),
            ..Node::new(key, format!("N{node}"), (0..states).map(|state| format!("s{state}")))
        };
        let table = (0..model.rows(key).count()).flat_map(|_| random_row(rng, states, zeros));
        model.nodes[key].kind = table.collect_vec().into();
    }
    model.compile().unwrap()
}

fn random_row(rng: &mut StdRng, states: usize, zeros: f64) -> Vec<f64> {
    let kept = rng.random_range(0..states);
    let weight =
        |state| if state != kept && rng.random_bool(zeros) { 0.0 } else { rng.random_range(0.05..1.0) };
    let weights = (0..states).map(weight).collect_vec();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// Findings of every kind on about a third of the nodes. With zeros in the tables they may be impossible.
pub fn random_findings(rng: &mut StdRng, network: &Network) -> Findings {
    let finding = |node| {
        let states = network.node(node).states.len();
        let state = rng.random_range(0..states);
        let finding = match rng.random_range(0..18) {
            0..3 => Finding::observed(state),
            3 if states > 1 => Finding::ruled_out([state]),
            4 => Finding::soft((0..states).map(|_| rng.random_range(0.1..2.0)).collect()),
            5 => Finding::forced(state),
            _ => Finding::default(),
        };
        (node, finding)
    };
    network.ids().map(finding).collect()
}

/// Every assignment of states to all the nodes, with P(assignment, findings).
pub fn worlds(network: &Network, findings: &Findings) -> Vec<(Vec<usize>, f64)> {
    let factor = |node: NodeId, states: &[usize]| {
        let entry = network.node(node).row(network.row_in(node, states))[states[node]];
        let weight = findings.get(node).map_or(1.0, |finding| finding.weight(states[node]));
        if findings.is_forced(node) { weight } else { entry * weight }
    };
    let all = network.combinations(&network.ids().collect_vec());
    let weighed = |states: Vec<usize>| {
        let p = network.ids().map(|node| factor(node, &states)).product();
        (states, p)
    };
    (0..all.count()).map(|row| weighed(all.states(row))).collect()
}

/// P(`nodes`, findings) for each combination of their states. With no nodes, that is P(findings).
pub fn brute_joint(network: &Network, findings: &Findings, nodes: &[NodeId]) -> Vec<f64> {
    let rows = network.combinations(nodes);
    let mut joint = vec![0.0; rows.count()];
    for (states, p) in worlds(network, findings) {
        joint[rows.index(nodes.iter().map(|&node| states[node]))] += p;
    }
    joint
}

/// P(`nodes` | findings), unless the findings are impossible.
pub fn brute_posterior(network: &Network, findings: &Findings, nodes: &[NodeId]) -> Option<Vec<f64>> {
    let joint = brute_joint(network, findings, nodes);
    let total: f64 = joint.iter().sum();
    (total > 0.0).then(|| joint.iter().map(|p| p / total).collect())
}

/// Asserts that two lists of numbers agree to eleven digits.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    approx::assert_relative_eq!(found, expected, max_relative = 1e-11, epsilon = 1e-14);
}
