//! Fits a model's gates to a format. XDSL has noisy-MAX, and the other foreign formats take the tables that the gates
//! stand for.

use std::borrow::Cow;

use super::format::Format;
use crate::model::edit::{Edit, Form, Shape};
use crate::model::gate::is_inert;
use crate::model::{Cpd, Levels, MAX_NETWORK_ENTRIES, Model, Node, NoisyMax, Scenario};

/// Whether `format` keeps the gate of `node` as one.
pub fn holds_gate(format: Format, node: &Node) -> bool {
    let Some(gate) = node.gate() else { return false };
    // GeNIe needs each cause to have a state that does nothing, and a node to be of one kind at every step.
    let suits_genie = (0..gate.causes.len()).all(|cause| gate.effects_of(cause).any(is_inert))
        && !node.has_earlier_parent()
        && (is_most_severe_first(gate) || node.scale.levels == Levels::None);
    matches!(format, Format::Yaml | Format::Dot) || format == Format::Xdsl && suits_genie
}

/// Whether `node` is written with its states in another order, since GeNIe lists a gate's from the most severe.
pub fn reorders_states(format: Format, node: &Node) -> bool {
    format == Format::Xdsl && holds_gate(format, node) && !node.gate().is_some_and(is_most_severe_first)
}

fn is_most_severe_first(gate: &NoisyMax) -> bool {
    gate.severity.iter().rev().is_sorted()
}

/// The gates that `format` needs as tables.
fn spelled(model: &Model, format: Format) -> impl Iterator<Item = &Node> {
    model.nodes.iter().filter(move |node| node.gate().is_some() && !holds_gate(format, node))
}

/// The first gate whose table `format` needs, and for which there is no room.
pub fn too_large(model: &Model, format: Format) -> Option<&Node> {
    let mut room = Some(MAX_NETWORK_ENTRIES);
    spelled(model, format).find(|node| {
        let entries = model.rows(node.key).allowed_entries(node.states().len());
        room = room.zip(entries).and_then(|(room, entries)| room.checked_sub(entries));
        room.is_none()
    })
}

/// `model` with only such gates as `format` holds, in the form that it holds them. No belief changes. `None` if one
/// is [`too_large`].
pub fn fitted(model: &Model, format: Format) -> Option<Cow<'_, Model>> {
    if too_large(model, format).is_some() {
        return None;
    }
    let mut fitted = Cow::Borrowed(model);
    // A gate that is unsound stays, for compiling to report.
    for (node, table) in
        spelled(model, format).filter_map(|node| Some((node.key, model.numbers(node.key).ok()?)))
    {
        fitted.to_mut().nodes[node].kind = Cpd::Table(table).into();
    }
    for node in model.nodes.iter().filter(|node| reorders_states(format, node)) {
        let severity = node.gate().map_or(&[][..], |gate| &gate.severity);
        let states = severity.iter().rev().map(|&state| node.states()[state].clone()).collect();
        let shape = Shape { form: Form::States(states), scale: node.scale.clone() };
        let edit = Edit::Reshape { node: node.key, shape, marginal: None };
        fitted
            .to_mut()
            .apply(edit, &mut Scenario::default())
            .expect("a sound model takes its states in any order");
    }
    Some(fitted)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::io::write;
    use crate::model::Findings;
    use crate::testing::{Features, assert_close, random_model, seeded, worlds};

    /// The chance of each world, in an order that only the names decide.
    fn joint(model: &Model) -> Vec<f64> {
        let network = model.to_network().unwrap();
        let names = |states: &[usize]| {
            let named =
                network.nodes().iter().zip(states).map(|(node, &state)| (&node.name, &node.states[state]));
            named.sorted().collect_vec()
        };
        let worlds = worlds(&network, &Findings::default());
        worlds.iter().sorted_by_cached_key(|(states, _)| names(states)).map(|(_, p)| *p).collect()
    }

    #[test]
    fn gates_come_back_from_the_formats_that_hold_them_and_as_tables_from_the_rest() {
        for seed in 0..60 {
            let model = random_model(&mut seeded(seed), 5, Features { gates: 0.7, ..Features::default() });
            for format in [Format::Yaml, Format::Xdsl, Format::Net] {
                let again = Model::parse(&write(&model, format).unwrap().text).unwrap();
                assert_close(&joint(&again), &joint(&model));
                let held = model.nodes.iter().filter(|node| holds_gate(format, node)).count();
                assert_eq!(again.nodes.iter().filter_map(Node::gate).count(), held, "{format}, seed {seed}");
            }
        }
    }
}
