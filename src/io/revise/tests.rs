//! Edits held to the files of other tools. In each sample, `kept0` marks something of the network's that the model does
//! not hold, `kept1` something of the first node's, and so on.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;

use super::words::is_name_char;
use super::*;
use crate::io::write;
use crate::model::edit::{Edit, Form, Prose};
use crate::model::{Cpd, Finding, Kind, Position, Scenario};
use crate::testing::{random_network, seeded};

const GENIE: &str = include_str!("samples/genie.xdsl");
const HUGIN: &str = include_str!("samples/hugin.net");
const NETICA: &str = include_str!("samples/netica.dne");
const BNLEARN: &str = include_str!("samples/bnlearn.bif");
const SAMPLES: [&str; 7] = [
    GENIE,
    HUGIN,
    NETICA,
    BNLEARN,
    include_str!("samples/javabayes.bif"),
    include_str!("samples/agrum.xml"),
    include_str!("samples/old.xml"),
];

fn key(position: usize) -> NodeKey {
    NodeKey::nth(position)
}

fn read(text: &str) -> Model {
    SourceFile::from_text("test", text).parse().unwrap_or_else(|error| panic!("{error}:\n{text}")).model
}

fn written(text: &str, model: &Model) -> Result<Exported, WriteError> {
    let format = Format::of(text);
    Original { format, text, keys: read(text).nodes.keys() }.write(model, format)
}

fn edited(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let edit = |model: Model, edit| model.edited(edit, &mut Scenario::default()).unwrap().0;
    let written = written(text, &edits.into_iter().fold(read(text), edit)).unwrap();
    assert!(written.is_in_place && written.notes.is_empty(), "{written:?}");
    written.text
}

fn states(node: usize, names: &[&str]) -> Edit {
    let shape = Form::States(names.iter().map(|name| name.to_string()).collect()).into();
    Edit::Reshape { node: key(node), shape, marginal: None }
}

fn table(node: usize, table: impl Into<Kind>) -> Edit {
    Edit::SetTable { node: key(node), table: table.into(), first: None }
}

fn add(name: &str) -> Edit {
    Edit::AddNode { name: name.into(), shape: Form::States(vec!["up".into(), "down".into()]).into() }
}

/// An edit that leaves a sound model sound. Its names are new, and some need stand-ins.
fn random_edit(rng: &mut StdRng, model: &Model) -> Edit {
    let name = |rng: &mut StdRng| {
        let stem = ["x", "x", "x", "a b ", "<é", "雨", "\"&;%"].choose(rng).unwrap();
        format!("{stem}{}", rng.random::<u32>())
    };
    let [node, other] = [(); 2].map(|()| model.nodes.iter().choose(rng).unwrap());
    let (mut names, mut kind, parent) = (node.states().to_vec(), node.kind.clone(), node.parents.choose(rng));
    let (is_decision, node) = (node.is_decision(), node.key);
    let form = |rng: &mut StdRng, names: Vec<String>| match rng.random_range(0..4) {
        0 => Form::Options(names),
        1 => Form::Utility,
        2 => Form::Gaussian,
        _ => Form::States(names),
    };
    match rng.random_range(0..15) {
        0 if rng.random() => Edit::Duplicate { node, name: name(rng) },
        0 => {
            let names = vec![name(rng), name(rng)];
            Edit::AddNode { name: name(rng), shape: form(rng, names).into() }
        }
        1 | 2 => Edit::RenameNode { node, name: name(rng) },
        3 => Edit::DeleteNode { node, marginal: None },
        4 | 5 => Edit::Connect { parent: other.key.into(), child: node },
        6 => Edit::Disconnect {
            parent: parent.copied().unwrap_or(other.key.into()),
            child: node,
            marginal: None,
        },
        choice @ 7..=10 => {
            match rng.random_range(0..4) {
                0 if !names.is_empty() => *names.choose_mut(rng).unwrap() = name(rng),
                1 if names.len() > 1 => drop(names.remove(rng.random_range(0..names.len()))),
                2 if !names.is_empty() => names.shuffle(rng),
                _ => names.insert(rng.random_range(0..=names.len()), name(rng)),
            }
            let form = match choice {
                7 => form(rng, names),
                _ if is_decision => Form::Options(names),
                _ => Form::States(names),
            };
            Edit::Reshape { node, shape: form.into(), marginal: None }
        }
        11 => {
            match &mut kind {
                Kind::Chance(Cpd::Table(numbers)) => Arc::make_mut(numbers)[..names.len()].reverse(),
                Kind::Utility(payoffs) => Arc::make_mut(payoffs)[0] = rng.random(),
                Kind::Chance(Cpd::Gaussian(normals)) => Arc::make_mut(normals)[0].variance = rng.random(),
                _ => {}
            }
            Edit::SetTable { node, table: kind, first: model.nodes[node].first.clone() }
        }
        12 => {
            let prose = [Prose::Story, Prose::Title(node), Prose::Description(node)];
            Edit::Describe(*prose.choose(rng).unwrap(), if rng.random() { name(rng) } else { String::new() })
        }
        _ => match rng.random_range(0..4) {
            0 => Edit::Describe(Prose::Name, name(rng)),
            1 if rng.random() => Edit::Watch { node, states: vec![0] },
            1 => Edit::ToggleGate(node),
            2 => Edit::SaveScenario(name(rng)),
            _ => Edit::DeleteScenario(model.scenarios.first().cloned().unwrap_or_default().name),
        },
    }
}

/// `model` after an edit, if that leaves one that `format` can hold.
fn randomly_edited(rng: &mut StdRng, model: &Model, format: Format) -> Option<(Model, Edit)> {
    let seen = model.nodes.iter().filter(|node| !node.states().is_empty()).choose(rng);
    let findings = seen.map(|node| (node.key, Finding::observed(0))).into_iter().collect();
    let edit = random_edit(rng, model);
    let (next, _) = model.edited(edit.clone(), &mut Scenario { findings, ..Scenario::default() }).ok()?;
    next.check_structure().ok()?;
    let is_whole = format.holds_decisions() || next.nodes.iter().all(|node| node.cpd().is_some());
    (is_whole && write(&next, format).is_ok()).then_some((next, edit))
}

#[test]
fn any_edits_are_made_in_place_and_leave_no_old_name_behind() {
    for (seed, sample) in SAMPLES.iter().cycle().take(210).enumerate() {
        let sample = if seed % 2 == 0 { sample.replace('\n', "\r\n") } else { sample.to_string() };
        let (rng, before, format) = (&mut seeded(seed as u64), read(&sample), Format::of(&sample));
        let (mut model, mut edits) = (before.clone(), Vec::new());
        for _ in 0..rng.random_range(1..9) {
            if let Some((next, edit)) = randomly_edited(rng, &model, format) {
                model = next;
                edits.push(edit);
            }
        }
        let Exported { text, is_in_place, .. } = written(&sample, &model).unwrap();
        let context = format!("seed {seed}, {edits:?}:\n{text}");
        assert!(is_in_place && text.contains("kept0"), "{context}");
        assert_eq!(text.matches('\r').count(), text.matches('\n').count() * (1 - seed % 2), "{context}");

        let back = read(&text);
        assert_eq!(back.nodes.len(), model.nodes.len(), "{context}");
        for node in model.nodes.iter().filter(|node| matches!(node.cpd(), Some(Cpd::Table(_)))) {
            let same = back.nodes.iter().find(|other| other.name == node.name).expect(&context);
            assert_eq!(
                (same.states(), back.numbers(same.key)),
                (node.states(), model.numbers(node.key)),
                "{context}"
            );
        }
        for (node, number) in before.nodes.iter().zip(1..) {
            let mark = format!("kept{number}");
            assert_eq!(
                text.contains(&mark),
                sample.contains(&mark) && model.nodes.contains(node.key),
                "{context}"
            );
        }
        for gone in before.names().filter(|&name| !model.names().contains(name)) {
            assert!(!text.split(|c| !is_name_char(c)).contains(&gone.as_str()), "{gone} in {context}");
        }
    }
}

#[test]
fn an_outline_prints_as_its_text_and_an_unedited_model_as_its_file() {
    for sample in SAMPLES {
        assert_eq!(
            dialect::outline(Format::of(sample).dialect().unwrap(), sample).unwrap().to_string(),
            sample
        );
        assert_eq!(edited(sample, []), sample);
    }
}

#[test]
fn an_edited_number_changes_nothing_else() {
    for sample in SAMPLES {
        let expected =
            sample.replace("0.20", "0.375").replace("0.80", "0.625").replace("20 80", "0.375 0.625");
        assert_eq!(edited(sample, [table(0, vec![0.375, 0.625])]), expected);
    }
    for (sample, old) in [(SAMPLES[4], "1 0.25 0 0.75"), (SAMPLES[6], "0.90 0.25 0.10 0.75")] {
        let blossom = table(1, vec![0.625, 0.375, 0.25, 0.75]);
        assert_eq!(edited(sample, [blossom]), sample.replace(old, "0.625 0.25 0.375 0.75"));
    }
    let crop = vec![0.9, 0.1, 0.55, 0.45, 0.7, 0.3, 0.125, 0.875];
    assert_eq!(edited(BNLEARN, [table(2, crop)]), BNLEARN.replace("0.60, 0.40", "0.55, 0.45"));
}

#[test]
fn rows_are_found_by_their_labels_among_comments() {
    let text = "variable A { type discrete [3] { a, b, c }; } variable B { type discrete [2] { y, n }; }
        probability (A) { table 0.2, 0.3, 0.5; }
        probability (B | A) {
          ( \"c\" ) 0.50 0.50; // guessed
          /* measured */ (b) 0.10, 0.90;
          (a) 0.30, 0.70;
        }";
    let numbers = table(1, vec![0.3, 0.7, 0.25, 0.75, 0.5, 0.5]);
    assert_eq!(edited(text, [numbers]), text.replace("0.10, 0.90", "0.25, 0.75"));
    let renamed = edited(text, [states(0, &["a", "x", "c"])]);
    assert!(renamed.contains("// guessed\n          /* measured */ (x) 0.10, 0.90;\n"), "{renamed}");
}

#[test]
fn a_row_that_misses_its_sum_is_rescaled_only_if_it_was_edited() {
    let rounded = BNLEARN.replace("0.25, 0.75", "0.25, 0.749");
    let text = edited(&rounded, [table(1, vec![0.499, 0.499, 0.25, 0.749])]);
    assert_eq!(text, rounded.replace("1.00, 0.00", "0.5, 0.5"));
}

#[test]
fn a_payoff_is_written_without_its_weight() {
    let sales = Kind::Utility(vec![6.0, 81.0 * 0.6].into());
    assert_eq!(edited(GENIE, [table(4, sales)]), GENIE.replace("7 81", "10.0 81"));
}

#[test]
fn what_would_override_an_edited_table_goes() {
    for (sample, overriding) in [(GENIE, "deterministic"), (HUGIN, "model_data"), (NETICA, "equation")] {
        let text = edited(sample, [table(1, vec![0.75, 0.25, 0.0, 1.0])]);
        assert!(!text.contains(overriding) && !text.contains("DETERMIN"), "{text}");
        assert!(
            edited(sample, [states(1, &["brown", "white"]), states(0, &["harsh", "slight"])])
                .contains(overriding)
        );
    }
}

#[test]
fn lists_by_state_and_by_parent_follow_their_entries() {
    let edits = || {
        [
            states(0, &["slight", "none", "hard"]),
            Edit::Disconnect { parent: key(0).into(), child: key(2), marginal: None },
        ]
    };
    let expected: [(&str, &[&str], &[&str]); 2] = [
        (HUGIN, &["HR_State_2 = \"Below", "HR_State_0 = \"Above", "\"[Blossom:0]\""], &["experience"]),
        (
            NETICA,
            &["(\"Above it\", \"\", \"Below -3, at dawn\")", "inputs = (flowers)", "link 1"],
            &["numcases", "belief ="],
        ),
    ];
    for (sample, present, absent) in expected {
        let text = edited(sample, edits());
        assert!(
            present.iter().all(|part| text.contains(part)) && !absent.iter().any(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn a_new_parent_is_declared_first_and_drawn_above_its_child() {
    for sample in [GENIE, HUGIN, NETICA, SAMPLES[4]] {
        let new = read(sample).nodes.len();
        let text = edited(sample, [add("Wind"), Edit::Connect { parent: key(new).into(), child: key(0) }]);
        let model = read(&text);
        let [wind, frost] = ["Wind", "Frost"].map(|name| model.nodes.names().get(name).unwrap());
        assert!(wind < frost || ![GENIE, NETICA].contains(&sample), "{text}");
        let [wind, frost] = [wind, frost].map(|at| model.nodes.at(at).position.unwrap());
        let apart = Position { x: (wind.x - frost.x).abs(), y: (wind.y - frost.y).abs() };
        assert!(apart.x < 400.0 && apart.y < 200.0 && (apart.x >= 120.0 || apart.y >= 60.0), "{text}");
    }
}

#[test]
fn a_drawing_from_unbbayes_stays_the_right_way_up() {
    let text = "net { UnBBayes_Color_Utility = \"-1\"; }
        node A { states = (y n); position = (50 40); } potential (A) { data = (1 0); }
        node B { states = (y n); position = (50 300); } potential (B) { data = (1 0); }";
    let heights = |text: &str| read(text).nodes.iter().map(|node| node.position.unwrap().y).collect_vec();
    assert_eq!(heights(text), [40.0, 300.0]);
    let mut model = read(text).edited(add("C"), &mut Scenario::default()).unwrap().0;
    model.nodes.iter_mut().last().unwrap().position = Some(Position { x: 50.0, y: 400.0 });
    assert_eq!(heights(&written(text, &model).unwrap().text), [40.0, 300.0, 400.0]);
}

#[test]
fn stand_ins_from_an_earlier_save_stay_with_their_nodes() {
    let first = edited(GENIE, [add("雨"), add("雪"), add("Total")]);
    assert!(first.is_ascii() && first.contains("Total_2"), "{first}");
    let second = edited(&first, [Edit::DeleteNode { node: key(6), marginal: None }, add("风")]);
    assert_eq!(
        read(&second).nodes.iter().skip(6).map(|node| &node.name).collect_vec(),
        ["雪", "Total", "风"]
    );
}

#[test]
fn states_without_names_are_given_some_to_be_watched_by() {
    let text = edited(NETICA, [Edit::Watch { node: key(2), states: vec![1] }]);
    assert_eq!(read(&text).nodes.at(2).diagnosis.watched, [1]);
}

#[test]
fn a_table_that_was_missing_or_unsound_is_filled_in() {
    for broken in [
        BNLEARN.replace("0.20", "0.9"),
        BNLEARN.replace("probability ( Frost ) {\n  table 0.20, 0.80;\n}\n", ""),
    ] {
        let text = edited(&broken, [table(0, vec![0.5, 0.5])]);
        assert_eq!(text, BNLEARN.replace("0.20, 0.80", "0.5, 0.5"));
    }
}

#[test]
fn edits_that_do_not_fit_are_written_afresh_with_what_that_loses() {
    let unweighted = GENIE.replace("0.6 0.4", "0 1");
    let (model, _) = read(&unweighted)
        .edited(table(4, Kind::Utility(vec![1.0, 2.0].into())), &mut Scenario::default())
        .unwrap();
    let written = written(&unweighted, &model).unwrap();
    assert!(
        !written.is_in_place
            && written.notes[0].contains("afresh")
            && written.notes[1].contains("1 sum node")
    );
}

#[test]
fn what_the_model_does_not_hold_is_counted() {
    let unread =
        |text: &str| Original { format: Format::of(text), text, keys: &[] }.unread().iter().join(", ");
    insta::assert_snapshot!(SAMPLES.map(unread).join("\n"));
    assert_eq!(unread("# one\nname: '# none'  # two\nnodes:\n"), "2 comments");
    assert_eq!(unread("c one\nBAYES 1 1 1 1 0 # two\n# three\n1 1"), "3 comments");
    let dsc = "belief network \"a // b\" // one\nnode A { type: discrete[1] = {\"y\"}; cost: 2; }
        probability (A) { 1; } properties { a: 1; }";
    assert_eq!(unread(dsc), "1 comment, 2 other fields (cost, properties)");
    let mut model = read(GENIE);
    model.nodes = model.nodes.iter().take(3).cloned().collect();
    for model in [model, read(NETICA), random_network(&mut seeded(0), 12, 0.1).to_model()] {
        for format in [Format::Bif, Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne] {
            assert_eq!(unread(&write(&model, format).unwrap().text), "", "{format}");
        }
    }
}
