//! Positions and the titles of states, as each tool writes them.

use bayescope::Format;

use super::*;
use crate::support::{Sandbox, assert_number};

/// The values of `key`, node by node, once `text` is converted to YAML.
fn values(text: &str, key: &str) -> Vec<String> {
    let yaml = read(text).unwrap().write(Format::Yaml).unwrap().text;
    yaml.lines()
        .filter_map(|line| line.trim().strip_prefix(key)?.strip_prefix(": "))
        .map(String::from)
        .collect()
}

/// Files of two nodes, with a pair of numbers for the place of each.
fn drawn([a, b]: [&str; 2]) -> [String; 4] {
    let both = |node: &dyn Fn(&str, &str) -> String| node("A", a) + &node("B", b);
    [
        both(&|name, at| {
            format!(
                "variable {name} {{ type discrete [1] {{y}}; property \"position = ({at})\"; }}
                probability ({name}) {{ table 1; }}\n"
            )
        }),
        format!(
            "<BIF VERSION='0.3'><NETWORK>{}</NETWORK></BIF>",
            both(&|name, at| {
                format!(
                "<VARIABLE><NAME>{name}</NAME><OUTCOME>y</OUTCOME><PROPERTY>position = ({at})</PROPERTY></VARIABLE>
                <DEFINITION><FOR>{name}</FOR><TABLE>1</TABLE></DEFINITION>"
            )
            })
        ),
        format!(
            "bnet N {{ {} }};",
            both(&|name, at| {
                format!(
                "node {name} {{ states = (y, n); visual V1 {{ link 1 {{ path = ((1, 2)); }}; center = ({at}); }};
                    visual V2 {{ center = (7, 7); }}; }};"
            )
            })
        ),
        both(&|name, at| format!("node {name} {{ states = (\"y\" \"n\"); position = ({at}); }}\n")),
    ]
}

#[test]
fn positions_are_read_with_y_running_down() {
    let [down @ .., hugin] = drawn(["10, 20", "30.5, 200"]);
    for text in down {
        assert_eq!(values(&text, "position"), ["[10, 20]", "[30.5, 200]"], "{text}");
    }
    assert_eq!(values(&hugin, "position"), ["[10, 200]", "[30.5, 20]"]);
    let [.., samiam] = drawn(["10 -20", "30 -200"]);
    assert_eq!(values(&samiam, "position"), ["[10, 20]", "[30, 200]"]);
}

#[test]
fn a_position_that_says_nothing_does_not_stop_a_file_from_opening() {
    for places in [["left, top", "1"], ["1e300, 0", "1, 2, 3"], ["0, 0", "0, 0"]] {
        for text in drawn(places) {
            assert_eq!(values(&text, "position"), [""; 0], "{text}");
        }
    }
    let model = read("nodes:\n  A: {p: 0.5, position: [1], state_titles: {maybe: Perhaps}}").unwrap();
    let [position, titles] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(position.contains("line 2") && position.contains("[120, 80]") && titles.contains("`maybe`"));
}

#[test]
fn genies_boxes_give_centres_and_its_submodels_are_set_apart() {
    let cpt = |id| format!("<cpt id='{id}'><state id='y'/><probabilities>1</probabilities></cpt>");
    let node = |id| format!("<node id='{id}'><position>100 10 180 50</position></node>");
    let text = format!(
        "<smile><nodes>{}</nodes><extensions><genie><submodel>{}<submodel>{}</submodel></submodel>{}</genie></extensions></smile>",
        ["A", "B", "C"].map(cpt).concat(),
        node("B"),
        node("C"),
        node("A")
    );
    assert_eq!(values(&text, "position"), ["[140, 30]", "[80, 190]", "[240, 190]"]);
}

#[test]
fn a_states_title_is_taken_wherever_its_name_is_and_the_name_wins() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "risk.dne",
        "bnet N { node Risk { states = (lo, mid, hi); statetitles = (\"Low risk\", \"hi\", \"None\");
            probs = (0.5, 0.25, 0.25); }; };",
    );
    for (typed, state) in [("'low risk'", "lo"), ("hi", "hi"), ("None", "hi")] {
        assert_number(
            &sandbox.json(&format!("query risk.dne Risk -e Risk={typed}"))["marginals"]["Risk"][state],
            1.0,
        );
    }
    sandbox.write("cases.csv", "Risk\nLow risk\nNone\nmid\nlo\n");
    sandbox.text("fit risk.dne cases.csv --prior 0 -o fitted.yaml");
    assert_number(&sandbox.json("query fitted.yaml")["marginals"]["Risk"]["hi"], 0.25);
    assert!(sandbox.read("fitted.yaml").contains("      lo: Low risk\n"));
}
