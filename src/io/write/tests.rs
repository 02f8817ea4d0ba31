//! Holds each writer to its reader.

use super::*;
use crate::io::SourceFile;
use crate::model::{Domain, Finding, Node, NodeKey, NoisyMax, Scenario, Variable};
use crate::testing::{random_network, seeded, two_state_model};

const WITH_NAMES: [Format; 5] = [Format::Bif, Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne];

fn reread(model: &Model, format: Format) -> Model {
    let source = SourceFile::from_text("written", write(model, format).unwrap().text);
    assert_eq!(source.format, format);
    let loaded = source.validate(source.parse().unwrap()).unwrap();
    assert_eq!(loaded.warnings, []);
    let mut model = loaded.network.to_model();
    // The writer made them up.
    model.nodes.iter_mut().for_each(|node| node.position = None);
    model
}

/// Every node with its parents by name, in an order that no format changes.
fn content(model: &Model) -> Vec<(Node, Vec<String>)> {
    let by_name = |node: &Node| {
        let mut node = Node { key: NodeKey::nth(0), ..node.clone() };
        let parents = node.parents.drain(..).map(|parent| model.nodes[parent].name.clone()).collect();
        (node, parents)
    };
    let mut nodes: Vec<_> = model.nodes.iter().map(by_name).collect();
    nodes.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    nodes
}

#[test]
fn random_networks_come_back_bit_for_bit() {
    for seed in 0..20 {
        let model = random_network(&mut seeded(seed), 8, 0.2).to_model();
        for format in WITH_NAMES {
            assert_eq!(content(&reread(&model, format)), content(&model), "{format}, seed {seed}");
        }
        for (numbered, node) in reread(&model, Format::Uai).nodes.iter().zip(model.nodes.iter()) {
            assert_eq!((&numbered.parents, numbered.cpd()), (&node.parents, node.cpd()));
        }
    }
}

#[test]
fn any_name_comes_back_from_any_format_with_names() {
    let names = [
        "a b",
        "a_b",
        "A B",
        " padded ",
        "警报",
        "<5",
        ">=7.5",
        "(0,5]",
        "1.10",
        "01",
        "1e5",
        "-1",
        "\"quoted\"",
        "back\\n",
        "// /* %",
        "x;}",
        "a=b",
        "&amp;",
        "]]>",
        "table",
        "node",
        "line\r\nbreak",
        "\x1b[2J",
        "'",
        "Ã©",
        "a_name_that_is_too_long_for_netica_1",
        "a_name_that_is_too_long_for_netica_2",
    ];
    let certain: Vec<f64> = (0..names.len()).map(|state| f64::from(state == 0)).collect();
    let node = |(at, name): (usize, &str)| {
        (
            Variable { parents: Vec::from_iter(at.checked_sub(1)), ..Variable::new(name, names) },
            certain.repeat(if at == 0 { 1 } else { names.len() }).into(),
        )
    };
    let model = Model::from_variables(names.into_iter().enumerate().map(node));
    for format in WITH_NAMES {
        assert_eq!(reread(&model, format), model, "{format}");
        let Exported { text, notes, .. } = write(&model, format).unwrap();
        assert!(notes[0].contains("other tools will see") && !text.contains('\x1b'), "{format}");
    }
}

#[test]
fn titles_descriptions_and_tiny_numbers_come_back() {
    let mut model = two_state_model(&[("A", &[], &[1e-300, 1.0])]);
    model.name = Some("Côte d'Azur <1>".into());
    model.description = Some("\"50%\"; a = b & c {d}\n\nC:\\data".into());
    model.nodes[NodeKey::nth(0)].title = model.name.clone();
    model.nodes[NodeKey::nth(0)].description = model.description.clone();
    for format in WITH_NAMES {
        assert_eq!(reread(&model, format), model, "{format}");
    }
    assert_eq!(reread(&model, Format::Uai).nodes.at(0).cpd().clone(), model.nodes.at(0).cpd().clone());
    assert!(!write(&model, Format::Uai).unwrap().text.contains('e'));
}

#[test]
fn a_real_name_lapses_once_another_tool_renames_its_stand_in() {
    let text = write(&two_state_model(&[("a b", &[], &[0.5, 0.5])]), Format::Xdsl).unwrap().text;
    let renamed = SourceFile::from_text("edited", text.replace("id=\"a_b\"", "id=\"Rain\""));
    assert_eq!(renamed.parse().unwrap().model.nodes.at(0).name, "Rain");
}

#[test]
fn whatever_is_lost_is_noted() {
    let mut model = two_state_model(&[("Effect", &[1], &[]), ("Cause", &[], &[0.5, 0.5])]);
    model.nodes[NodeKey::nth(0)].kind =
        NoisyMax { causes: vec![vec![0.5; 4]], ..NoisyMax::new(vec![1, 0]) }.into();
    let findings = [(NodeKey::nth(0), Finding::observed(0))].into_iter().collect();
    model.scenarios.push(Scenario { name: "Seen".into(), query: None, findings });
    let notes = write(&model, Format::Dne).unwrap().notes;
    assert_eq!(notes.len(), 3);
    for (note, lost) in
        notes.iter().zip(["1 noisy-MAX gate, 1 scenario name", "order", "noisy-MAX for Effect"])
    {
        assert!(note.contains(lost), "{note}");
    }
}

#[test]
fn bif_avoids_what_other_readers_trip_on() {
    let mut model = two_state_model(&[("2e3_x", &[], &[0.5; 2]), ("20_MG", &[], &[0.5; 2])]);
    model.name = Some("probability".into());
    model.description = Some("a variable; {b}".into());
    let text = write(&model, Format::Bif).unwrap().text;
    assert_eq!(["variable", "probability", "{"].map(|piece| text.matches(piece).count()), [2, 2, 7]);
    assert!(text.contains("variable N2e3_x {") && text.contains("variable 20_MG {"));
    assert_eq!(reread(&model, Format::Bif), model);
}

#[test]
fn bif_node_names_hold_nothing_that_bnlearn_cuts_at() {
    let mut model = two_state_model(&[("Lung-Cancer", &[], &[0.5; 2]), ("x.1", &[0], &[0.5; 4])]);
    model.nodes[NodeKey::nth(0)].domain = Domain::States(["non-small".into(), "v1.5".into()].into());
    model.nodes[NodeKey::nth(0)].description = Some("See https://example.org".into());
    let text = write(&model, Format::Bif).unwrap().text;
    assert!(text.contains("probability ( x_1 | Lung_Cancer )") && text.contains("{ non-small, v1.5 }"));
    assert!(!text.contains("//"));
    assert_eq!(reread(&model, Format::Bif), model);
}

#[test]
fn net_avoids_what_other_readers_trip_on() {
    let mut model = two_state_model(&[("A", &[], &[0.5; 2]), ("B", &[0], &[0.5; 4])]);
    model.nodes[NodeKey::nth(0)].domain = Domain::States(["10%".into(), "yes (mild)".into()].into());
    model.nodes[NodeKey::nth(0)].description =
        Some("Feeds node B} and its potential (B) in two states (a b)".into());
    let text = write(&model, Format::Net).unwrap().text;
    assert!(text.contains(r#"states = ("s10_percent" "yes_mild");"#), "{text}");
    assert_eq!(
        ["node ", "potential (", "states (", "}"].map(|piece| text.matches(piece).count()),
        [2, 2, 0, 5]
    );
    assert_eq!(reread(&model, Format::Net), model);
}

#[test]
fn dot_keeps_names_as_text() {
    let model = two_state_model(&[("a\" -> \"b\\", &[], &[0.5; 2]), ("&lt;", &[0], &[0.5; 4])]);
    assert!(write(&model, Format::Dot).unwrap().text.contains(r#""a\" -> \"b\\" -> "&amp;lt;";"#));
}
