//! Seeded random models that mix every kind of node.

use itertools::Itertools;
use rand::prelude::*;

use super::random_row;
use crate::model::gate::no_effect;
use crate::model::{
    Cpd, Domain, Kind, Levels, LinearGaussian, Model, Network, Node, NodeKey, NoisyMax, Parent, Scale,
    Variable,
};

/// The chance of each feature.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// That a node is a decision or a utility.
    pub decisions: f64,
    /// That a chance node is Gaussian.
    pub gaussian: f64,
    /// That a node has bounds, values or a unit.
    pub scales: f64,
    /// That a parent is from the step before. If this is not 0, one node is static.
    pub earlier: f64,
    /// That a chance node with several states, and no parent from the step before, is a noisy-MAX.
    pub gates: f64,
}

/// A sound model with up to three parents to a node, in no helpful order.
pub fn random_model(rng: &mut StdRng, nodes: usize, features: Features) -> Model {
    let mut order = (0..nodes).map(NodeKey::nth).collect_vec();
    order.shuffle(rng);
    let mut model = Model::from_variables(vec![(Variable::default(), Cpd::Missing.into()); nodes]);
    for (placed, &key) in order.iter().enumerate() {
        let states = (0..rng.random_range(1..=3)).map(|state| format!("s{state}"));
        let mut node = Node::new(key, format!("N{placed}"), states);
        if rng.random_bool(features.decisions) {
            node.kind = if rng.random() { Kind::Decision } else { Kind::Utility(Vec::new().into()) };
        }
        if node.is_utility() || node.cpd().is_some() && rng.random_bool(features.gaussian) {
            node.domain = Domain::Real;
        }
        if rng.random_bool(features.scales) {
            node.scale = random_scale(rng, node.states().len());
        }
        node.is_static = placed == 0 && features.earlier > 0.0;
        model.nodes[key] = node;
    }
    for (placed, &key) in order.iter().enumerate().skip(1) {
        for _ in 0..3 {
            let earlier = rng.random_bool(features.earlier);
            let among = if earlier { &order[1..] } else { &order[..placed] };
            let parent = Parent { node: *among.choose(rng).unwrap(), earlier };
            let (from, to) = (&model.nodes[parent], &model.nodes[key]);
            let is_allowed = !from.is_utility() && (to.is_gaussian() || !from.is_gaussian());
            if is_allowed && !to.parents.contains(&parent) && rng.random_bool(0.7) {
                model.nodes[key].parents.push(parent);
            }
        }
    }
    for key in order {
        let node = &model.nodes[key];
        let first = node.has_earlier_parent().then(|| random_numbers(rng, &model, &node.at_first_step()));
        (model.nodes[key].kind, model.nodes[key].first) = (random_numbers(rng, &model, node), first);
        let node = &model.nodes[key];
        let can_be_gate = node.cpd().is_some() && node.states().len() > 1 && node.first.is_none();
        if can_be_gate && features.gates > 0.0 && rng.random_bool(features.gates) {
            model.nodes[key].kind = random_gate(rng, &model, node).into();
        }
    }
    model
}

/// Most of its causes have a state that does nothing.
pub fn random_gate(rng: &mut StdRng, model: &Model, node: &Node) -> NoisyMax {
    let levels = node.states().len();
    let mut gate = NoisyMax::new((0..levels).collect());
    gate.severity.shuffle(rng);
    for &parent in &node.parents {
        let states = model.nodes[parent].states().len();
        let absent = rng.random_bool(0.9).then(|| rng.random_range(0..states));
        let effect =
            |state| if Some(state) == absent { no_effect(levels) } else { random_row(rng, levels, 0.1) };
        gate.causes.push((0..states).flat_map(effect).collect());
    }
    if rng.random_bool(0.7) {
        gate.leak = random_row(rng, levels, 0.1);
    }
    gate
}

fn random_numbers(rng: &mut StdRng, model: &Model, node: &Node) -> Kind {
    let rows = 0..model.combinations(&node.parents).count();
    match node.kind {
        Kind::Decision => Kind::Decision,
        Kind::Utility(_) => Kind::Utility(rows.map(|_| rng.random_range(-100.0..100.0)).collect_vec().into()),
        Kind::Chance(_) if node.is_gaussian() => {
            let normal = |_| LinearGaussian {
                intercept: rng.random_range(-5.0..5.0),
                slopes: model.gaussian_parents(node).map(|_| rng.random_range(-2.0..2.0)).collect(),
                variance: rng.random_range(-0.5..3.0_f64).max(0.0),
            };
            Cpd::Gaussian(rows.map(normal).collect_vec().into()).into()
        }
        Kind::Chance(_) => rows.flat_map(|_| random_row(rng, node.states().len(), 0.2)).collect_vec().into(),
    }
}

fn random_scale(rng: &mut StdRng, states: usize) -> Scale {
    let mut numbers =
        (0..=states).map(|_| rng.random_range(-9.0..9.0)).sorted_by(f64::total_cmp).collect_vec();
    if rng.random() {
        numbers.reverse();
    }
    let levels = match rng.random_range(0..4) {
        _ if states == 0 => Levels::None,
        0 => Levels::Values(numbers[1..].into()),
        1 => Levels::Bounds(numbers),
        _ => {
            numbers[0] = f64::INFINITY.copysign(numbers[0] - numbers[1]);
            Levels::Bounds(numbers)
        }
    };
    Scale {
        levels,
        unit: ["m", "°C", "m/s²", "% of \"GDP\"", "元"].get(rng.random_range(0..7)).map(|&unit| unit.into()),
    }
}

/// Independent causes, and gates that each have some of them. About half the chances are made `tiny`.
pub fn diagnostic(rng: &mut StdRng, causes: usize, gates: usize, tiny: f64) -> Network {
    let mut model = Model::default();
    for at in 0..causes + gates {
        let states = (0..rng.random_range(2..=3)).map(|state| format!("s{state}"));
        let mut node = Node::new(NodeKey::nth(at), format!("N{at}"), states);
        let parents = (0..causes).filter(|_| at >= causes && rng.random_bool(0.7));
        node.parents = parents.map(|parent| NodeKey::nth(parent).into()).collect();
        let mut gate = random_gate(rng, &model, &node);
        for effect in
            gate.causes.iter_mut().chain([&mut gate.leak]).flat_map(|all| all.chunks_mut(node.states().len()))
        {
            if rng.random() {
                effect[1..].iter_mut().for_each(|p| *p *= tiny);
                effect[0] += (1.0 - effect.iter().sum::<f64>()).max(0.0);
            }
        }
        node.kind = if at < causes { gate.table().into() } else { gate.into() };
        model.nodes.push(node);
    }
    model.compile().unwrap()
}
