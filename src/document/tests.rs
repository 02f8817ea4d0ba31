//! Edits held to the text: whatever is done saves and reloads the same, disturbs nothing else, and undoes.

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::io::{Format, SourceFile, yaml};
use crate::model::edit::{Edit, EditError, Prose, carried_over, even};
use crate::model::{Cpd, Finding, Model, NodeKey};
use crate::testing::{assert_close, seeded};

const AWKWARD: [&str; 20] = [
    "yes",
    "No",
    "01",
    "1.10",
    "null",
    "~",
    "警报",
    "a, b",
    "(0,5]",
    "x: y",
    "# not a comment",
    " padded ",
    "it's",
    "\"quoted\"",
    "two\nlines",
    "*star",
    "- dash",
    "true",
    "false",
    "\u{1b}[31m",
];

/// Ways of writing that the bundled examples do not use.
const STYLES: [&str; 6] = [
    "---\r\n# é 警报\r\nname: 'Odd ''one''' # é\r\ndescription: |\r\n  Two\r\n  lines\r\n\r\nnodes:\r\n    \"Sky\": # up\r\n        states:\r\n        - sun # ☀\r\n        - \"rain\"\r\n        - snow\r\n        p: {sun: 1/2, rain: 50%}\r\n    Mood:\r\n        parents: sky\r\n        p:\r\n          - [0.9, 0.1] # fine\r\n          - true: 0.3\r\n            false: 0.7\r\n          - - 0.25\r\n            - 0.75\r\n    Later:",
    "{\n  \"nodes\": {\n    \"A\": {\"p\": 0.5},\n    \"B\": {\"parents\": [\"A\"], \"p\": [0.1, 0.2]}\n  }\n}\n",
    "nodes:\n  A: {states: &levels [low, high], p: &even [0.5, 0.5]}\n  B: &like\n    states: *levels\n    parents: [A]\n    p:\n      LOW: *even\n    otherwise: {high: 1}\n  C: *like\nscenarios:\n  one:\n    evidence:\n      A: low\n    ruled_out: {B: high}\n    soft: {C: {low: 2, high: 1}}\n",
    "nodes:\n  Cold: {p: 1e-2, }\n  Flu:\n    states: [\n    \"no\",\n    \"yes\"\n    ]\n    p: [0.9, 0.1,]\n  Fever:\n    parents: [Cold, Flu]\n    noisy_or: [0.4, 80%]  # strengths\n    leak: 0.01\nscenarios: {}\n",
    "nodes:\n    A:  # one\n        states: [x, # two\n                 y] # three\n        p: [\n            0.2,  # four\n            # five\n            0.8   # six\n        ]\n    B: {  # seven\n        parents: [A],  # eight\n        p: {\n            x: 0.1,  # nine\n            y: 0.3   # ten\n        },  # }\n    }\n    C:\n        parents:\n            B  # eleven\n        p:\n            # twelve\n            true: 0.5  # thirteen\n            false: 0.25\n",
    "name: |+\n  kept\n\nnodes:\n  ? A\n  : {states: , p: 0.1}\n  B: {? parents : [A], ? p : [0.1, 0.2]}\n",
];

fn key(position: usize) -> NodeKey {
    NodeKey::nth(position)
}

fn open(text: &str) -> Document {
    let document = Document::from_source(SourceFile::from_text("test", text));
    assert_eq!(document.opening_fault, None);
    document
}

fn text(document: &Document) -> String {
    document.version().text().1.to_string()
}

fn random_edit(rng: &mut StdRng, model: &Model) -> Edit {
    let name = |rng: &mut StdRng| AWKWARD.choose(rng).unwrap().to_string();
    let [node, other] = [(); 2].map(|()| rng.random_range(0..model.nodes.len().max(1)));
    let [node, other] = [node, other].map(|at| model.nodes.keys().get(at).copied().unwrap_or(key(0)));
    match rng.random_range(0..if model.nodes.is_empty() { 1 } else { 14 }) {
        0 => Edit::AddNode { name: name(rng), states: vec!["true".into(), "false".into()] },
        1 => Edit::RenameNode { node, name: name(rng) },
        2 => Edit::DeleteNode { node, weights: even(model.nodes[node].states().len()) },
        3 => Edit::Describe(*[Prose::Name, Prose::Story, Prose::Title(node)].choose(rng).unwrap(), name(rng)),
        4 => Edit::Describe(*[Prose::Story, Prose::Description(node)].choose(rng).unwrap(), String::new()),
        5 | 6 => Edit::Connect { parent: other, child: node },
        7 => {
            let parent = model.nodes[node]
                .parents
                .choose(rng)
                .map(|parent| parent.node)
                .unwrap_or(model.nodes.at(0).key);
            Edit::Disconnect { parent, child: node, weights: even(model.nodes[parent].states().len()) }
        }
        8 | 9 => {
            let mut states = model.nodes[node].states().to_vec();
            states.shuffle(rng);
            states.truncate(rng.random_range(1..4));
            states.extend(rng.random_bool(0.5).then(|| name(rng)));
            let origins = carried_over(model.nodes[node].states(), &states);
            Edit::SetStates { node, states: states.into_iter().zip(origins).collect() }
        }
        10 => {
            let mut numbers = model.numbers_or_even(node).map_or(vec![0.0], |numbers| numbers.to_vec());
            *numbers.choose_mut(rng).unwrap() = rng.random::<f64>().powi(20);
            Edit::SetTable { node, table: numbers.into() }
        }
        11 => Edit::ToggleNoisyOr(node),
        12 => Edit::SaveScenario(name(rng)),
        _ => Edit::DeleteScenario(model.scenarios.first().cloned().unwrap_or_default().name),
    }
}

fn reads_as(text: &str, model: &Model) -> bool {
    let read = yaml::read(text).unwrap().model;
    yaml::in_block_order(&read).into_owned().equals_but_for_keys(&yaml::in_block_order(model))
}

fn ask_at_random(rng: &mut StdRng, document: &mut Document) {
    let Some(variable) = document.model().nodes.iter().filter(|node| !node.states().is_empty()).choose(rng)
    else {
        return;
    };
    let node = variable.key;
    let (states, mut findings) = (variable.states().len(), document.findings().clone());
    let state = rng.random_range(0..states);
    let kinds = [
        Finding::observed(state),
        Finding::forced(state),
        Finding::soft(vec![0.5; states]),
        Finding::ruled_out(1..states),
    ];
    findings.set(node, kinds.choose(rng).unwrap().clone());
    document.set_scenario(findings, Some(node));
}

#[test]
fn any_edits_reload_to_the_same_network_and_undo_to_the_same_bytes() {
    let originals = yaml::EXAMPLES.iter().map(|example| example.text).chain(STYLES).chain(["", "nodes:\n"]);
    for (seed, original) in originals.cycle().take(98).enumerate() {
        // Only a text that is written afresh loses its last line.
        let original =
            if original.contains("nodes") { format!("{original}\n# end\n") } else { original.into() };
        let original = if original.contains('\r') {
            original.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            original
        };
        let (rng, mut document) = (&mut seeded(seed as u64), open(&original));
        let mut comments = original.split(" # ").skip(1).filter_map(|rest| rest.lines().next()).collect_vec();
        for _ in 0..10 {
            ask_at_random(rng, &mut document);
            let edit = random_edit(rng, document.model());
            if document.edit(edit.clone()).is_ok() {
                let saved = text(&document);
                assert!(reads_as(&saved, document.model()), "seed {seed}");
                if matches!(edit, Edit::DeleteNode { .. } | Edit::DeleteScenario(_) | Edit::SaveScenario(_)) {
                    comments.retain(|comment| saved.contains(comment));
                }
                let lost = comments.iter().find(|comment| !saved.contains(*comment));
                assert_eq!(lost, None, "seed {seed}, {edit:?}:\n{saved}");
                assert!(
                    original.is_empty() || saved.trim_end().ends_with("# end"),
                    "seed {seed}, {edit:?}:\n{saved}"
                );
            }
        }
        let edited = text(&document);
        let steps = std::iter::from_fn(|| document.undo()).count();
        assert_eq!((text(&document), document.is_modified()), (original, false));
        assert_eq!((std::iter::from_fn(|| document.redo()).count(), text(&document)), (steps, edited));
    }
}

#[test]
fn a_mangled_text_is_refused_or_can_still_be_edited() {
    const SLIPS: [&str; 22] = [
        "", " ", "\n", "\r", "\t", "[", "]", "{", "}", ",", ":", "- ", "? ", "&x ", "*x", "!t ", "|", ">+",
        "'", "\"", "#", "警",
    ];
    for (seed, original) in STYLES.iter().chain([&yaml::EXAMPLES[0].text]).cycle().take(1000).enumerate() {
        let (rng, mut mangled) = (&mut seeded(seed as u64), original.to_string());
        for _ in 0..rng.random_range(1..4) {
            let (at, old) = mangled.char_indices().choose(rng).unwrap();
            mangled
                .replace_range(at..at + old.len_utf8() * rng.random_range(0..2), SLIPS.choose(rng).unwrap());
        }
        let mut document = Document::from_source(SourceFile::from_text("test", mangled));
        match document.edit(random_edit(rng, document.model())) {
            Err(EditError::Unread) => assert!(document.opening_fault.is_some()),
            _ => assert!(reads_as(&text(&document), document.model()), "seed {seed}"),
        }
    }
}

/// The lines that `edit` takes from burglary's text and adds to it.
fn difference(edit: Edit) -> String {
    let (original, mut document) = (yaml::EXAMPLES[0].text, open(yaml::EXAMPLES[0].text));
    document.edit(edit).unwrap();
    let revised = text(&document);
    let only_in = |one: &str, other: &str, sign| {
        one.lines()
            .filter(|line| !other.lines().contains(line))
            .map(|line| format!("{sign}{line}\n"))
            .join("")
    };
    only_in(original, &revised, '-') + &only_in(&revised, original, '+')
}

#[test]
fn an_edit_touches_only_the_lines_that_it_concerns() {
    let alarm = vec![0.5, 0.5, 0.94, 0.06, 0.29, 0.71, 0.001, 0.999];
    let edits = [
        Edit::SetTable { node: key(2), table: alarm.into() },
        Edit::RenameNode { node: key(1), name: "01".into() },
        Edit::AddNode { name: "Sky".into(), states: vec!["yes".into(), "rain".into()] },
        Edit::Connect { parent: key(1), child: key(0) },
        Edit::DeleteNode { node: key(1), weights: even(2) },
        Edit::SetStates { node: key(3), states: vec![("rang".into(), Some(0)), ("silent".into(), Some(1))] },
        Edit::ToggleNoisyOr(key(2)),
    ];
    insta::assert_snapshot!(edits.map(difference).join("\n"));
}

#[test]
fn comments_stay_by_their_lines_and_new_lines_follow_the_indentation() {
    let mut document = open(STYLES[4]);
    let states = [("x", Some(0)), ("y", Some(1)), ("z", None)].map(|(name, origin)| (name.into(), origin));
    document.edit(Edit::SetStates { node: key(0), states: states.into() }).unwrap();
    document.edit(Edit::Disconnect { parent: key(1), child: key(2), weights: even(2) }).unwrap();
    document.edit(Edit::AddNode { name: "D".into(), states: vec!["only".into()] }).unwrap();
    insta::assert_snapshot!(text(&document));
}

#[test]
fn an_anchor_or_a_tag_before_a_key_disturbs_no_other_line() {
    let original = "format: 1\nnodes:\n  &a A:   {p: 1/4}\n  !!str B: {parents: [*a], otherwise: 50%}\n";
    let mut document = open(original);
    document.edit(Edit::AddNode { name: "C".into(), states: vec!["true".into(), "false".into()] }).unwrap();
    assert_eq!(text(&document), format!("{original}  C:\n    p: 0.5\n"));
}

#[test]
fn tables_follow_the_edges_and_the_states() {
    let mut document = open(
        "nodes:\n  A: {p: {x: 0.5, y: 0.25, z: 0.25}}\n  B: {p: 0.2}\n  C: {parents: [A], p: [0.1, 0.2, 0.6]}\n",
    );
    let mut after = |edit, node| {
        document.edit(edit).unwrap();
        document
            .network()
            .unwrap()
            .node(node)
            .table()
            .iter()
            .copied()
            .step_by(if node == 2 { 2 } else { 1 })
            .collect_vec()
    };
    let states = |names: &[(&str, Option<usize>)]| Edit::SetStates {
        node: key(0),
        states: names.iter().map(|&(name, origin)| (name.into(), origin)).collect(),
    };
    assert_eq!(after(Edit::Connect { parent: key(1), child: key(2) }, 2), [0.1, 0.1, 0.2, 0.2, 0.6, 0.6]);
    assert_eq!(
        after(states(&[("z", Some(2)), ("x", Some(0)), ("new", None)]), 2),
        [0.6, 0.6, 0.1, 0.1, 0.3, 0.3]
    );
    assert_close(
        &after(Edit::Disconnect { parent: key(0), child: key(2), weights: vec![0.5, 0.25, 0.25] }, 2),
        &[0.4; 2],
    );
    assert_close(&after(Edit::Describe(Prose::Name, "any".into()), 0), &[1.0 / 3.0, 2.0 / 3.0, 0.0]);
}

#[test]
fn a_lone_number_gains_brackets_when_one_state_is_left() {
    let mut document = open("format: 1\nnodes:\n  A: {p: 1}  # certain\n");
    document.edit(Edit::SetStates { node: key(0), states: vec![("only".into(), Some(0))] }).unwrap();
    assert_eq!(text(&document), "format: 1\nnodes:\n  A: {states: [only], p: [1]}  # certain\n");
}

#[test]
fn a_cycle_and_a_taken_name_are_refused_and_change_nothing() {
    let mut document = open(yaml::EXAMPLES[0].text);
    let cycle = document.edit(Edit::Connect { parent: key(3), child: key(0) }).unwrap_err();
    assert_eq!(cycle, EditError::Cycle("Burglary → Alarm → JohnCalls → Burglary".into()));
    assert_eq!(
        document.edit(Edit::RenameNode { node: key(0), name: "Alarm".into() }),
        Err(EditError::NameTaken("Alarm".into()))
    );
    assert_eq!((document.is_modified(), document.undo()), (false, None));
}

#[test]
fn removing_a_cause_of_a_noisy_or_averages_it_out() {
    let (mut gate, mut full) = (open(STYLES[3]), open(STYLES[3]));
    full.edit(Edit::ToggleNoisyOr(key(2))).unwrap();
    let tables = [&mut gate, &mut full].map(|document| {
        document.edit(Edit::DeleteNode { node: key(1), weights: vec![0.9, 0.1] }).unwrap();
        document.network().unwrap().node(1).table().to_vec()
    });
    assert_close(&tables[0], &tables[1]);
    assert!(matches!(gate.model().nodes.at(1).cpd(), Some(Cpd::NoisyOr(_))));
}

#[test]
fn learned_tables_are_one_step_of_undo() {
    let mut document = open("nodes:\n  A:  # a coin\n  B: {parents: [A]}\n");
    document
        .edit(Edit::SetTables(vec![
            (key(0), vec![0.25, 0.75].into()),
            (key(1), vec![0.5, 0.5, 1.0, 0.0].into()),
        ]))
        .unwrap();
    let expected = "format: 1\nnodes:\n  A:  # a coin\n    p: 0.25\n  B: {parents: [A], p: {\"true\": 0.5, \"false\": 1}}\n";
    assert_eq!(text(&document), expected);
    document.undo();
    assert!(document.model().nodes.iter().all(|node| node.lacks_table()));
}

#[test]
fn a_comment_after_the_header_of_a_block_outlives_the_block() {
    for new in ["", "Short"] {
        let mut document = open("description: >- # why\n  Long # and\n  winding\nnodes:\n  A: {p: 1}\n");
        document.edit(Edit::Describe(Prose::Story, new.into())).unwrap();
        assert_eq!(text(&document).matches('#').collect_vec(), ["#"], "{}", text(&document));
        assert!(text(&document).contains("# why"));
    }
}

/// Replaces the text as typing does, and gives the keys that the nodes then have.
fn retype(document: &mut Document, text: &str) -> Vec<NodeKey> {
    document.set_text(Format::Yaml, text.into(), TextChange::Typing(0));
    document.follow(document.version().text_revision(), ParsedText::of_text(Format::Yaml, text));
    document.model().nodes.keys().to_vec()
}

const PAIR: &str = "nodes:\n  A: {p: 0.1}\n  B: {parents: [A], p: [0.2, 0.3]}\n";

#[test]
fn a_node_keeps_its_key_and_its_finding_when_the_text_moves_renames_or_restores_it() {
    let mut document = open(PAIR);
    document.set_scenario([(key(1), Finding::observed(0))].into_iter().collect(), Some(key(0)));
    assert_eq!(retype(&mut document, &PAIR.replace('A', "X").replace('B', "Y")), [key(0), key(1)]);
    assert_eq!((document.findings().state(key(1)), document.query()), (Some(0), Some(key(0))));
    assert_eq!(retype(&mut document, "nodes:\n  A: {p: 0.1}\n"), [key(0)]);
    assert!(document.findings().is_empty());

    let moved = "nodes:\n  b: {states: [false, true], p: 0.5}\n  New: {p: 0.5}\n  A: {p: 0.9}\n";
    assert_eq!(retype(&mut document, moved), [key(1), key(2), key(0)]);
    let network = document.network().unwrap();
    assert_eq!((network.id(key(0)), network.key(0)), (Some(2), key(1)));
    assert_eq!(document.compiled_findings().iter().collect_vec(), [(0, &Finding::observed(1))]);
    document.edit(Edit::DeleteNode { node: key(2), weights: even(2) }).unwrap();
    assert_eq!(text(&document), moved.replace("  New: {p: 0.5}\n", "").replace("nodes", "format: 1\nnodes"));
}

#[test]
fn another_node_in_the_same_place_takes_neither_the_key_nor_the_finding() {
    let mut document = open(PAIR);
    document.set_scenario([(key(1), Finding::observed(0))].into_iter().collect(), Some(key(1)));
    assert_eq!(retype(&mut document, "nodes:\n  A: {p: 0.1}\n  C: {p: 0.7}\n"), [key(0), key(2)]);
    assert_eq!((document.findings().len(), document.query()), (0, None));
}

#[test]
fn a_key_is_not_used_again_after_an_undo() {
    let mut document = open(PAIR);
    let add = |name: &str| Edit::AddNode { name: name.into(), states: vec!["only".into()] };
    document.edit(add("C")).unwrap();
    document.undo();
    assert_eq!(retype(&mut document, &format!("{PAIR}  D:\n"))[2], key(3));
    document.edit(add("E")).unwrap();
    document.undo();
    document.undo();
    document.edit(add("F")).unwrap();
    assert_eq!(document.model().nodes.keys(), [key(0), key(1), key(5)]);
}
