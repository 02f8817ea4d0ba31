//! Questions about structure, which need no tables.

use serde_json::json;

use super::tab::assert_says;
use crate::support::{LARGE, SMALL, Sandbox, assert_hides, assert_shows, explorer};

const BARE: &str = "nodes:\n  A: {}\n  B: {states: [x, y, z]}\n  C: {parents: [A, B]}\n  D: {parents: [C]}\n  E: {parents: [A]}\n  'F, G': {parents: [C]}\n";

fn bare() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bare.yaml", BARE);
    sandbox
}

#[test]
fn independence_and_blankets_come_from_the_graph_and_given_takes_a_list() {
    let sandbox = bare();
    for (given, is_independent) in
        [("", true), ("--given C,D", false), ("--given D,A", true), ("--given \"F, G\"", false)]
    {
        assert_eq!(
            sandbox.json(&format!("independent bare.yaml E B {given}"))["independent"],
            is_independent
        );
    }
    assert_eq!(sandbox.json("independent bare.yaml A")["blanket"]["co_parents"], json!(["B"]));
    sandbox.assert_refused("independent bare.yaml E B --given C,Z", 2, &["`Z`"]);
    sandbox.assert_refused("mpe bare.yaml", 1, &["no table"]);
    sandbox.write("time.yaml", "nodes:\n  X: {parents: [X@-1]}\n  Y: {parents: [X]}\n");
    assert_eq!(sandbox.json("independent time.yaml Y@0 Y@4 --given X@2,Y@1")["independent"], true);
}

#[test]
fn an_elimination_gives_its_scopes_and_sizes_and_no_number() {
    let sandbox = bare();
    let answer = sandbox.json("steps bare.yaml D --order A,E");
    let product = answer["factors"]
        .as_array()
        .unwrap()
        .iter()
        .find(|factor| factor["operation"] == "multiply")
        .unwrap();
    assert_eq!((&product["scope"], &product["size"]), (&json!(["B", "C", "E", "A"]), &json!(24)));
    assert!(!answer.to_string().contains("value") && answer.get("posterior").is_none(), "{answer}");
    let solution = sandbox.text("steps bare.yaml D -e E=true --order A --format markdown");
    assert!(!solution.contains("0."), "{solution}");
    insta::assert_snapshot!(solution);
    sandbox.assert_refused("steps bare.yaml D --method gibbs", 1, &["no table"]);
}

#[test]
fn the_explorer_answers_them_and_shows_no_belief() {
    let sandbox = bare();
    let mut explorer = explorer(sandbox.root().join("bare.yaml"), SMALL);
    assert_says(explorer.press("/ =E Enter t :why.independence / =B Enter"), "E and B are independent");
    assert_says(explorer.press("/ =D Enter Space / =B Enter"), "can depend on each other");
    assert_says(explorer.press(":why.blanket"), "co-parent A");
    assert_says(explorer.press("Tab Right"), "This needs every table.");
    assert_says(explorer.press("Tab P"), "only scopes and sizes");
    assert_says(explorer.press("g =A Enter"), "over B, C, E, A, and has 24 cells");
    assert_says(explorer.press("N"), "A B, C, E 24 cells");
    assert_shows(explorer.press("m"), "The other ways need every table.");
    for keys in ["P", "n", "i", "n", "N", "]", "]", "]"] {
        assert_hides(explorer.press(keys), "%");
    }
}

#[test]
fn the_order_may_name_a_node_that_would_be_left_out() {
    let mut explorer = explorer("asia", LARGE);
    assert_shows(explorer.press("X / =lung Enter t P m g"), "left out unless chosen");
    assert_says(explorer.press("=xray Enter"), "remove");
    assert_shows(explorer.press("N"), "5.50%");
    Sandbox::new().assert_refused("steps bottling Nozzle --order Water", 2, &["left out"]);
}

#[test]
fn practice_asks_for_the_size_of_each_factor() {
    let sandbox = bare();
    let mut explorer = explorer(sandbox.root().join("bare.yaml"), SMALL);
    explorer.press("/ =D Enter t P g =A Enter A");
    assert_eq!(explorer.question().unwrap().answer, 12.0);
    assert_shows(explorer.press("=12 Enter"), "has 12");
}
