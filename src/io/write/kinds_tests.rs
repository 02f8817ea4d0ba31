//! Holds each writer to its reader on diagrams, scales, Gaussian nodes and time.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::io::SourceFile;
use crate::model::{Cpd, Kind, Parent};
use crate::testing::{Features, random_model, seeded};

/// Each number of a table, labelled by its node, its parents' states and its column, in no order of the parents.
fn labelled_numbers(model: &Model, node: &Node, numbers: &mut BTreeMap<String, f64>) {
    let name = |&parent: &Parent| model.parent_name(parent);
    let discrete =
        node.parents.iter().filter(|&&parent| !model.nodes[parent].is_gaussian()).map(name).collect_vec();
    let (values, columns) = match &node.kind {
        Kind::Chance(Cpd::Table(table)) => (table.to_vec(), node.states().to_vec()),
        Kind::Chance(Cpd::Gaussian(normals)) => {
            let slopes = model.gaussian_parents(node).map(|parent| name(&parent));
            let columns = ["intercept".into()].into_iter().chain(slopes).chain(["variance".into()]);
            (normals.iter().flat_map(|normal| normal.numbers()).collect(), columns.collect())
        }
        Kind::Utility(payoffs) => (payoffs.to_vec(), vec!["payoff".into()]),
        _ => return,
    };
    let rows = model.combinations(&node.parents);
    for (row, values) in values.chunks(columns.len()).enumerate() {
        let given = discrete.iter().zip(rows.labels(row)).sorted().collect_vec();
        for (column, &value) in columns.iter().zip(values) {
            numbers.insert(format!("{} {given:?} {column}", node.name), value);
        }
    }
}

/// All that a model says but for its decisions' parents: what its nodes are, and their numbers.
fn meaning(model: &Model) -> (Vec<String>, BTreeMap<String, f64>) {
    let (mut nodes, mut numbers) = (Vec::new(), BTreeMap::new());
    for node in model.nodes.iter() {
        let is_static = node.is_static && model.is_dynamic();
        nodes.push(format!(
            "{:?}",
            (&node.name, &node.title, &node.domain, &node.scale, node.is_decision(), is_static)
        ));
        labelled_numbers(model, node, &mut numbers);
        labelled_numbers(model, &node.at_first_step(), &mut numbers);
    }
    (nodes.into_iter().sorted().collect(), numbers)
}

/// The decisions in order, each with all that it knows.
fn knowledge(model: &Model) -> Vec<(String, Vec<String>)> {
    let (network, mut known) = (model.to_network().unwrap(), Vec::new());
    let name = |node| network.node(node).name.clone();
    let stage = |decision| {
        known.extend(network.node(decision).parents.iter().copied().chain([decision]).map(name));
        (name(decision), known.iter().cloned().sorted().dedup().collect())
    };
    network.decisions_in_order().0.into_iter().map(stage).collect()
}

fn assert_random_models_come_back(features: Features, formats: &[Format]) {
    const NAMES: [&str; 9] = ["normal", "a b", "utility", "警报", "1e5", "x-y", "inf", "é", "Normal_"];
    for seed in 0..40 {
        let rng = &mut seeded(seed);
        let mut model = random_model(rng, 8, features);
        for (node, name) in model.nodes.iter_mut().zip(NAMES.sample(rng, 5)) {
            node.name = name.to_string();
        }
        for &format in formats {
            let source = SourceFile::from_text("written", write(&model, format).unwrap().text);
            let parsed = source.parse().unwrap();
            let (again, place) = (parsed.model.clone(), format!("{format}, seed {seed}"));
            assert_eq!(source.validate(parsed).unwrap().warnings, [], "{place}");
            let [(nodes, numbers), (new_nodes, new_numbers)] = [&model, &again].map(meaning);
            assert_eq!(new_nodes, nodes, "{place}");
            assert!(new_numbers.keys().eq(numbers.keys()), "{place}");
            for (new, old) in new_numbers.values().zip(numbers.values()) {
                assert!((new - old).abs() <= 1e-15 * old.abs(), "{place}: {old} became {new}");
            }
            assert_eq!(knowledge(&again), knowledge(&model), "{place}");
        }
    }
}

#[test]
fn diagrams_come_back() {
    let features = Features { decisions: 0.5, ..Features::default() };
    assert_random_models_come_back(features, &[Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne]);
}

#[test]
fn bounds_values_and_units_come_back() {
    let formats = [Format::Bif, Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne];
    assert_random_models_come_back(Features { scales: 0.7, ..Features::default() }, &formats);
    assert_random_models_come_back(
        Features { scales: 0.7, decisions: 0.5, ..Features::default() },
        &formats[1..],
    );
}

#[test]
fn gaussian_nodes_come_back() {
    let mixed = Features { gaussian: 0.5, decisions: 0.2, scales: 0.3, ..Features::default() };
    assert_random_models_come_back(mixed, &[Format::Net]);
    assert_random_models_come_back(
        Features { gaussian: 1.0, ..Features::default() },
        &[Format::Net, Format::Xdsl],
    );
}

#[test]
fn time_comes_back() {
    assert_random_models_come_back(
        Features { earlier: 0.3, scales: 0.2, ..Features::default() },
        &[Format::Xdsl],
    );
}
