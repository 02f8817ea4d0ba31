//! Edits held to the text: whatever is done saves and reloads the same, disturbs nothing else, and undoes.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::io::{Format, SourceFile, yaml};
use crate::model::edit::{Edit, EditError, Form, Marginal, Prose, Shape};
use crate::model::{Cpd, Finding, Kind, Levels, Model, NodeKey, Parent, Scale};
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
const STYLES: [&str; 10] = [
    "---\r\n# é 警报\r\nname: 'Odd ''one''' # é\r\ndescription: |\r\n  Two\r\n  lines\r\n\r\nnodes:\r\n    \"Sky\": # up\r\n        states:\r\n        - sun # ☀\r\n        - \"rain\"\r\n        - snow\r\n        p: {sun: 1/2, rain: 50%}\r\n    Mood:\r\n        parents: sky\r\n        p:\r\n          - [0.9, 0.1] # fine\r\n          - true: 0.3\r\n            false: 0.7\r\n          - - 0.25\r\n            - 0.75\r\n    Later:",
    "{\n  \"nodes\": {\n    \"A\": {\"p\": 0.5},\n    \"B\": {\"parents\": [\"A\"], \"p\": [0.1, 0.2]}\n  }\n}\n",
    "nodes:\n  A: {states: &levels [low, high], p: &even [0.5, 0.5]}\n  B: &like\n    states: *levels\n    parents: [A]\n    p:\n      LOW: *even\n    otherwise: {high: 1}\n  C: *like\nscenarios:\n  one:\n    evidence:\n      A: low\n    ruled_out: {B: high}\n    soft: {C: {low: 2, high: 1}}\n",
    "nodes:\n  Cold: {p: 1e-2, }\n  Flu:\n    states: [\n    \"no\",\n    \"yes\"\n    ]\n    p: [0.9, 0.1,]\n  Fever:\n    parents: [Cold, Flu]\n    noisy_or: [0.4, 80%]  # strengths\n    leak: 0.01\nscenarios: {}\n",
    "nodes:\n    A:  # one\n        states: [x, # two\n                 y] # three\n        p: [\n            0.2,  # four\n            # five\n            0.8   # six\n        ]\n    B: {  # seven\n        parents: [A],  # eight\n        p: {\n            x: 0.1,  # nine\n            y: 0.3   # ten\n        },  # }\n    }\n    C:\n        parents:\n            B  # eleven\n        p:\n            # twelve\n            true: 0.5  # thirteen\n            false: 0.25\n",
    "name: |+\n  kept\n\nnodes:\n  ? A\n  : {states: , p: 0.1}\n  B: {? parents : [A], ? p : [0.1, 0.2]}\n",
    "nodes:\n  Oil: {p: {dry: 0.5, wet: 0.5}}\n  Drill:  # choose\n    options: [drill, leave]\n    parents: Oil\n  Fee: {utility: -1e1, unit: $}\n  Reward:\n    parents: [Drill, Oil]\n    utility:\n      drill, dry: -70  # a loss\n      drill, wet: 50\n    otherwise: 0\n  Unsaid:\n    parents: [Oil]\n    utility:\n",
    "format: 2\nnodes:\n  Depth: {bounds: [-.inf, 5, 10, inf], unit: m, p: [0.3, 0.4, 0.3]}\n  Sex: {p: {female: 0.5, male: 0.5}, static: yes}\n  Height:\n    parents: [Sex]\n    normal: {female: {mean: 165, sd: 7}, male: {mean: 178, variance: 56}}  # tall\n  Weight:\n    parents: [Height, Depth]\n    normal:\n    otherwise:\n      intercept: -50\n      slopes:\n        height: 0.7\n      sd: 6\n  Unfitted: {normal: , parents: [Height]}\n",
    "nodes:\n  Rain:\n    parents: [Rain@-1]  # its past\n    p: {wet: [0.7, 0.3], dry: [0.3, 0.7]}\n    first: {wet: 1/2, dry: 1/2}\n  Mud: {parents: [Rain, Rain@-1, Mud@-1], otherwise: 0.25, first: [0.1, 0.2]}\n  X:\n    parents: [X@-1, Rain]\n    normal:\n      - {slopes: {X@-1: 1}, sd: 1}\n      - {mean: 2, variance: 0}\n    first: {wet: &start {mean: 0, sd: 2}, dry: *start}\n",
    "nodes:\n  Flu: {p: 0.1}\n  Dose: {p: {one: 0.3, none: 0.5, two: 0.2}}\n  Fever:\n    states: [none, mild, high]\n    parents: [Flu, Dose]\n    noisy_max:\n      Flu: {mild: 0.3, high: 1/2}\n      Dose:\n        one: {mild: 0.1}\n        two: [0.7, 0.2, 0.1]\n    leak: {mild: 0.01}\n",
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

fn reads_as(text: &str, model: &Model) -> bool {
    let read = yaml::read(text).unwrap().model;
    yaml::in_block_order(&read).into_owned().equals_but_for_keys(&yaml::in_block_order(model))
}

fn states(names: &[&str]) -> Shape {
    Form::States(names.iter().map(|name| name.to_string()).collect()).into()
}

fn add(name: &str, names: &[&str]) -> Edit {
    Edit::AddNode { name: name.into(), shape: states(names) }
}

fn set_states(node: usize, names: &[&str]) -> Edit {
    Edit::Reshape { node: key(node), shape: states(names), marginal: None }
}

/// Any kind of node, with `names` for its states if it has some.
fn random_shape(rng: &mut StdRng, names: Vec<String>) -> Shape {
    let ends = (1..names.len()).map(|at| at as f64 / 2.0);
    let levels = match rng.random_range(0..6) {
        0 => Levels::Bounds([-1.0].into_iter().chain(ends).chain([f64::INFINITY]).collect()),
        1 => Levels::Values([0.0].into_iter().chain(ends).collect()),
        _ => Levels::None,
    };
    let (form, levels) = match rng.random_range(0..8) {
        0 => (Form::Utility, Levels::None),
        1 | 2 => (Form::Gaussian, Levels::None),
        3 => (Form::Options(names), levels),
        4 => (Form::States(levels.state_names().unwrap_or(names)), levels),
        _ => (Form::States(names), levels),
    };
    let unit = rng.random_bool(0.2).then(|| AWKWARD.choose(rng).unwrap().to_string());
    Shape { form, scale: Scale { levels, unit } }
}

fn change_a_number(rng: &mut StdRng, table: &mut Kind) {
    let x = *[rng.random::<f64>().powi(20), 0.0, 0.25, 4.0].choose(rng).unwrap();
    match table {
        Kind::Chance(Cpd::Table(numbers)) | Kind::Utility(numbers) if !numbers.is_empty() => {
            *Arc::make_mut(numbers).choose_mut(rng).unwrap() = x;
        }
        Kind::Chance(Cpd::Gaussian(normals)) => {
            let normal = Arc::make_mut(normals).choose_mut(rng).unwrap();
            *normal
                .slopes
                .iter_mut()
                .chain([&mut normal.intercept, &mut normal.variance])
                .choose(rng)
                .unwrap() = x;
        }
        _ => {}
    }
}

fn random_edit(rng: &mut StdRng, model: &Model) -> Edit {
    let name = |rng: &mut StdRng| AWKWARD.choose(rng).unwrap().to_string();
    let [node, other] = [(); 2].map(|()| rng.random_range(0..model.nodes.len().max(1)));
    let [node, other] = [node, other].map(|at| model.nodes.keys().get(at).copied().unwrap_or(key(0)));
    match rng.random_range(0..if model.nodes.is_empty() { 1 } else { 20 }) {
        0 => Edit::AddNode { name: name(rng), shape: random_shape(rng, vec!["true".into(), "false".into()]) },
        1 => Edit::RenameNode { node, name: name(rng) },
        2 => Edit::DeleteNode { node, marginal: None },
        3 => Edit::Describe(*[Prose::Name, Prose::Story, Prose::Title(node)].choose(rng).unwrap(), name(rng)),
        4 => Edit::Describe(*[Prose::Story, Prose::Description(node)].choose(rng).unwrap(), String::new()),
        5..=7 => Edit::Connect { parent: Parent { node: other, earlier: rng.random_bool(0.4) }, child: node },
        8 => {
            let parent = model.nodes[node].parents.choose(rng).copied().unwrap_or(other.into());
            Edit::Disconnect { parent, child: node, marginal: None }
        }
        choice @ 9..=11 => {
            let mut states = model.nodes[node].states().to_vec();
            states.shuffle(rng);
            states.truncate(rng.random_range(1..4));
            states.extend((states.is_empty() || rng.random_bool(0.5)).then(|| name(rng)));
            let shape = if choice == 9 { Form::States(states).into() } else { random_shape(rng, states) };
            Edit::Reshape { node, shape, marginal: None }
        }
        12 | 13 => {
            let old = &model.nodes[node];
            let mut table =
                if old.kind.is_missing() { model.starting_table(old).unwrap() } else { old.kind.clone() };
            let mut first = old.first.clone();
            let changed = first.iter_mut().chain([&mut table]).choose(rng).unwrap();
            change_a_number(rng, changed);
            Edit::SetTable { node, table, first }
        }
        14 => Edit::ToggleGate(node),
        15 => Edit::ToggleStatic(node),
        16 => Edit::SaveScenario(name(rng)),
        17 => Edit::Duplicate { node, name: name(rng) },
        18 => Edit::AddStructure { nodes: Vec::new(), edges: vec![(name(rng), name(rng))] },
        _ => Edit::DeleteScenario(model.scenarios.first().cloned().unwrap_or_default().name),
    }
}

fn ask_at_random(rng: &mut StdRng, document: &mut Document) {
    let Some(variable) = document.model().nodes.iter().filter(|node| !node.is_utility()).choose(rng) else {
        return;
    };
    let node = variable.key;
    let (states, mut findings) = (variable.states().len(), document.scenario().findings.clone());
    let finding = match (rng.random_range(0..4), (0..states).choose(rng)) {
        (choice, None) => Finding::reading(rng.random::<f64>() - 0.5, choice == 0),
        (0, Some(state)) => Finding::observed(state),
        (1, Some(state)) => Finding::forced(state),
        (2, _) => Finding::soft(vec![0.5; states]),
        _ => Finding::ruled_out(1..states),
    };
    document.go_to(rng.random_range(0..3));
    findings.set(document.at(node), finding);
    document.set_scenario(findings, Some(document.at(node)));
}

#[test]
fn any_edits_reload_to_the_same_network_and_undo_to_the_same_bytes() {
    let originals = yaml::EXAMPLES.iter().map(|example| example.text).chain(STYLES).chain(["", "nodes:\n"]);
    for (seed, original) in originals.cycle().take(200).enumerate() {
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
                assert!(reads_as(&saved, document.model()), "seed {seed}, {edit:?}:\n{saved}");
                let afresh = yaml::write(document.model());
                assert!(reads_as(&afresh, document.model()), "seed {seed}:\n{afresh}");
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
        Edit::SetTable { node: key(2), table: alarm.into(), first: None },
        Edit::RenameNode { node: key(1), name: "01".into() },
        add("Sky", &["yes", "rain"]),
        Edit::Connect { parent: key(1).into(), child: key(0) },
        Edit::DeleteNode { node: key(1), marginal: None },
        set_states(3, &["rang", "silent"]),
        Edit::ToggleGate(key(2)),
    ];
    insta::assert_snapshot!(edits.map(difference).join("\n"));
}

#[test]
fn comments_stay_by_their_lines_and_new_lines_follow_the_indentation() {
    let mut document = open(STYLES[4]);
    document.edit(set_states(0, &["x", "y", "z"])).unwrap();
    document.edit(Edit::Disconnect { parent: key(1).into(), child: key(2), marginal: None }).unwrap();
    document.edit(add("D", &["only"])).unwrap();
    insta::assert_snapshot!(text(&document));
}

#[test]
fn an_anchor_or_a_tag_before_a_key_disturbs_no_other_line() {
    let original = "format: 1\nnodes:\n  &a A:   {p: 1/4}\n  !!str B: {parents: [*a], otherwise: 50%}\n";
    let mut document = open(original);
    document.edit(add("C", &["true", "false"])).unwrap();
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
    assert_eq!(
        after(Edit::Connect { parent: key(1).into(), child: key(2) }, 2),
        [0.1, 0.1, 0.2, 0.2, 0.6, 0.6]
    );
    assert_eq!(after(set_states(0, &["z", "x", "y", "new"]), 2), [0.6, 0.6, 0.1, 0.1, 0.2, 0.2, 0.3, 0.3]);
    assert_eq!(after(set_states(0, &["z", "x", "new"]), 2), [0.6, 0.6, 0.1, 0.1, 0.3, 0.3]);
    assert_close(
        &after(
            Edit::Disconnect {
                parent: key(0).into(),
                child: key(2),
                marginal: Some(Marginal::States(vec![0.5, 0.25, 0.25])),
            },
            2,
        ),
        &[0.4; 2],
    );
    assert_close(&after(Edit::Describe(Prose::Name, "any".into()), 0), &[1.0 / 3.0, 2.0 / 3.0, 0.0]);
}

#[test]
fn a_lone_number_gains_brackets_when_one_state_is_left() {
    let mut document = open("format: 1\nnodes:\n  A: {p: 1}  # certain\n");
    document.edit(set_states(0, &["only"])).unwrap();
    assert_eq!(text(&document), "format: 1\nnodes:\n  A: {states: [only], p: [1]}  # certain\n");
}

#[test]
fn a_cycle_and_a_taken_name_are_refused_and_change_nothing() {
    let mut document = open(yaml::EXAMPLES[0].text);
    let cycle = document.edit(Edit::Connect { parent: key(3).into(), child: key(0) }).unwrap_err();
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
    full.edit(Edit::ToggleGate(key(2))).unwrap();
    let tables = [&mut gate, &mut full].map(|document| {
        document
            .edit(Edit::DeleteNode { node: key(1), marginal: Some(Marginal::States(vec![0.9, 0.1])) })
            .unwrap();
        document.network().unwrap().node(1).table().to_vec()
    });
    assert_close(&tables[0], &tables[1]);
    assert!(matches!(gate.model().nodes.at(1).cpd(), Some(Cpd::NoisyMax(_))));
}

#[test]
fn learned_tables_are_one_step_of_undo() {
    let mut document = open("nodes:\n  A:  # a coin\n  B: {parents: [A]}\n");
    document
        .edit(Edit::SetTables(vec![
            (key(0).into(), vec![0.25, 0.75].into()),
            (key(1).into(), vec![0.5, 0.5, 1.0, 0.0].into()),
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
    document.set_scenario([(key(1), Finding::observed(0))].into_iter().collect(), Some(key(0).into()));
    assert_eq!(retype(&mut document, &PAIR.replace('A', "X").replace('B', "Y")), [key(0), key(1)]);
    assert_eq!((document.findings().state(key(1)), document.query()), (Some(0), Some(key(0))));
    assert_eq!(retype(&mut document, "nodes:\n  A: {p: 0.1}\n"), [key(0)]);
    assert!(document.findings().is_empty());

    let moved = "nodes:\n  b: {states: [false, true], p: 0.5}\n  New: {p: 0.5}\n  A: {p: 0.9}\n";
    assert_eq!(retype(&mut document, moved), [key(1), key(2), key(0)]);
    let network = document.network().unwrap();
    assert_eq!((network.id(key(0)), network.key(0)), (Some(2), key(1)));
    assert_eq!(document.compiled_findings().iter().collect_vec(), [(0, &Finding::observed(1))]);
    document.edit(Edit::DeleteNode { node: key(2), marginal: None }).unwrap();
    assert_eq!(text(&document), moved.replace("  New: {p: 0.5}\n", "").replace("nodes", "format: 1\nnodes"));
}

#[test]
fn another_node_in_the_same_place_takes_neither_the_key_nor_the_finding() {
    let mut document = open(PAIR);
    document.set_scenario([(key(1), Finding::observed(0))].into_iter().collect(), Some(key(1).into()));
    assert_eq!(retype(&mut document, "nodes:\n  A: {p: 0.1}\n  C: {p: 0.7}\n"), [key(0), key(2)]);
    assert_eq!((document.findings().len(), document.query()), (0, None));
}

#[test]
fn a_key_is_not_used_again_after_an_undo() {
    let mut document = open(PAIR);
    let add = |name| add(name, &["only"]);
    document.edit(add("C")).unwrap();
    document.undo();
    assert_eq!(retype(&mut document, &format!("{PAIR}  D:\n"))[2], key(3));
    document.edit(add("E")).unwrap();
    document.undo();
    document.undo();
    document.edit(add("F")).unwrap();
    assert_eq!(document.model().nodes.keys(), [key(0), key(1), key(5)]);
}

#[test]
fn undo_counts_the_memory_of_every_kind_of_table() {
    let states = (0..500).join(", ");
    let tables = [("utility", "0", 8), ("normal", "{mean: 0, sd: 1}", 40)];
    for (kind, row, bytes) in tables {
        let first = vec![row; 500].join(", ");
        let mut document = open(&format!(
            "nodes:\n  A: {{states: [{states}]}}\n  B: {{}}\n  C: {{parents: [A, B@-1], {kind}: , otherwise: {row}, first: [{first}]}}\n"
        ));
        let before = document.version().clone();
        let mut cost = |edit| {
            document.edit(edit).unwrap();
            before.bytes_apart_from(document.version())
        };
        let shared = cost(Edit::Describe(Prose::Name, "any".into()));
        assert_eq!(cost(Edit::DeleteNode { node: key(2), marginal: None }) - shared, 1500 * bytes);
    }
}
