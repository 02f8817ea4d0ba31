//! Holds the list of losses to what a file really gives back.

use std::collections::BTreeMap;

use rand::prelude::*;

use super::*;
use crate::io::SourceFile;
use crate::io::builder::SAVED_EVIDENCE;
use crate::model::{Diagnosis, Finding, Levels, NodeAt, ObservationCost, Position, Scenario};
use crate::testing::{Features, random_model, seeded};

const TEXTS: [&str; 7] = ["Low risk", "F12", "a \"b\" & <c>; d = {e}", "很高", "two\nlines", "Côte", "// 5%"];

fn text(rng: &mut impl Rng) -> Option<String> {
    TEXTS.choose(rng).map(|&text| text.into()).filter(|_| rng.random_bool(0.5))
}

/// Gives `model` some of everything that changes no belief.
fn adorn(model: &mut Model, rng: &mut impl Rng) {
    (model.name, model.description) = (Some("Trial".into()), text(rng));
    for node in model.nodes.iter_mut() {
        (node.title, node.description) = (text(rng), text(rng));
        node.state_titles = node.states().iter().map(|_| text(rng)).collect();
        let [x, y] = [(); 2].map(|()| f64::from(rng.random_range(0..2000)));
        node.position = Position::new(x, y).filter(|_| rng.random_bool(0.7));
        if node.cpd().is_some() {
            let prices: Vec<_> = (0..rng.random_range(0..3)).map(|_| rng.random_range(-1.0..1e4)).collect();
            node.diagnosis = Diagnosis {
                watched: (0..node.states().len()).filter(|_| rng.random_bool(0.2)).collect(),
                is_observation: rng.random_bool(0.3),
                cost: ObservationCost::spanning(&prices),
            };
        }
    }
    model.scenarios.clear();
    for name in ["A \"first\" case", SAVED_EVIDENCE, "最后"] {
        let query =
            model.nodes.keys().choose(rng).map(|&key| NodeAt::from(key)).filter(|_| rng.random_bool(0.5));
        let mut scenario = Scenario { name: name.into(), query, ..Scenario::default() };
        for node in model.nodes.iter().filter(|node| !node.states().is_empty()).sample(rng, 2) {
            let state = rng.random_range(0..node.states().len());
            let finding =
                if rng.random_bool(0.8) { Finding::observed(state) } else { Finding::forced(state) };
            scenario.findings.set(node.key.into(), finding);
        }
        model.scenarios.extend(rng.random_bool(0.7).then_some(scenario));
    }
}

/// How many things of each kind `model` has and `again` lacks.
fn missing(model: &Model, again: &Model, is_numbered: bool) -> BTreeMap<String, usize> {
    let mut missing = BTreeMap::new();
    let mut add = |noun: &str, count: usize| *missing.entry(noun.to_owned()).or_default() += count;
    fn gone<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> usize {
        usize::from(old.is_some() && old != new)
    }
    add("network name", gone(&model.name, &again.name));
    add("description", gone(&model.description, &again.description));
    let mut numbered = again.nodes.iter();
    for old in model.nodes.iter() {
        let namesake = again.nodes.iter().find(|new| new.name == old.name);
        let Some(new) = (if is_numbered { old.cpd().and_then(|_| numbered.next()) } else { namesake }) else {
            add(if old.is_decision() { "decision" } else { "utility node" }, 1);
            continue;
        };
        add("node name", usize::from(old.name != new.name));
        // GeNIe wants the states of a gate in an order of its own.
        let now = |at: usize| if is_numbered { at } else { new.state(&old.states()[at]).unwrap() };
        add(
            "state name",
            old.states().iter().enumerate().filter(|&(at, name)| new.states()[now(at)] != *name).count(),
        );
        add("title", gone(&old.title, &new.title));
        add("description", gone(&old.description, &new.description));
        add("position", gone(&old.position, &new.position));
        let titles = old.state_titles.iter();
        add(
            "state title",
            titles.filter(|&(at, title)| new.state_titles.get(now(at)) != Some(title)).count(),
        );
        match &old.scale.levels {
            same if *same == new.scale.levels => {}
            Levels::Bounds(bounds) => add("bound", bounds.len()),
            Levels::Values(values) => add("state value", values.len()),
            Levels::None => {}
        }
        add("unit", gone(&old.scale.unit, &new.scale.unit));
        let [was, is] = [&old.diagnosis, &new.diagnosis];
        add(
            "diagnostic role",
            usize::from(
                was.watched.iter().map(|&at| now(at)).sorted().collect_vec() != is.watched
                    || was.is_observation && !is.is_observation,
            ),
        );
        add("cost", gone(&was.cost, &is.cost));
        add("static mark", usize::from(old.is_static && !new.is_static));
        let is_gate = |node: &Node| node.gate().is_some();
        let noun = if model.is_noisy_or(old) { "noisy-OR gate" } else { "noisy-MAX gate" };
        add(noun, usize::from(is_gate(old) && !is_gate(new)));
    }
    let findings = |model: &Model, saved: &Scenario| {
        saved
            .findings
            .iter()
            .map(|(at, finding)| finding.describe(&model.nodes[at.node]))
            .sorted()
            .collect_vec()
    };
    let mut unmatched = model.scenarios.iter().collect_vec();
    for new in &again.scenarios {
        let alike = unmatched.iter().positions(|old| findings(model, old) == findings(again, new));
        let at = alike.min_by_key(|&at| unmatched[at].name != new.name).expect("no scenario is made up");
        let old = unmatched.remove(at);
        add("scenario name", usize::from(old.name != new.name));
        add("query node", usize::from(old.query.is_some() && new.query.is_none()));
    }
    add("scenario", unmatched.len());
    missing.retain(|_, count| *count > 0);
    missing
}

#[test]
fn what_is_listed_as_lost_is_just_what_does_not_come_back() {
    use Format::*;
    let (plain, mut tried) = (Features { scales: 0.4, ..Features::default() }, Vec::new());
    let kinds = [
        plain,
        Features { decisions: 0.2, ..plain },
        Features { earlier: 0.3, ..plain },
        Features { gaussian: 0.4, ..plain },
        Features { gates: 0.6, ..plain },
    ];
    for (seed, features) in (0..100).zip(kinds.into_iter().cycle()) {
        let rng = &mut seeded(seed);
        let mut model = random_model(rng, 7, features);
        adorn(&mut model, rng);
        for format in [Yaml, Bif, XmlBif, Net, Xdsl, Dne, Uai] {
            let written = match write(&model, format) {
                Err(WriteError::Unfit { .. }) => continue,
                written => written.unwrap(),
            };
            let again = SourceFile::from_text("written", written.text).parse().unwrap();
            assert_eq!(again.warnings, [], "{format}, seed {seed}");
            let listed: BTreeMap<_, _> =
                losses(&model, format).into_iter().map(|loss| (loss.noun, loss.count)).collect();
            assert_eq!(listed, missing(&model, &again.model, format == Uai), "{format}, seed {seed}");
            tried.push(format.to_string());
        }
    }
    assert_eq!(tried.iter().counts().values().filter(|&&models| models >= 25).count(), 7);
}
