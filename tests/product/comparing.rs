//! Scenarios side by side.

use crate::support::{LARGE, SMALL, Sandbox, assert_shows, explorer};

#[test]
fn each_column_is_what_query_gives_for_its_scenario() {
    let sandbox = Sandbox::new();
    for example in ["burglary", "oil", "treatment", "bottling", "umbrella"] {
        let found = sandbox.json(&format!("compare {example}"));
        for column in found["scenarios"].as_array().unwrap() {
            let name = column["name"].as_str().unwrap();
            let scenario =
                if name == "No evidence" { String::new() } else { format!("--scenario \"{name}\"") };
            let alone = sandbox.json(&format!("query {example} {scenario}"));
            for (node, states) in alone["marginals"].as_object().unwrap() {
                for (state, p) in states.as_object().unwrap() {
                    let beside = column["marginals"][node][state].as_f64().unwrap();
                    assert!((beside - p.as_f64().unwrap()).abs() < 1e-9, "{example}, {name}: {node}={state}");
                }
            }
        }
    }
}

#[test]
fn several_utilities_are_added_up_for_each_scenario() {
    assert!(Sandbox::new().text("compare oil").contains("add up to 22.5, -10, 20."));
}

#[test]
fn an_impossible_scenario_says_so_and_leaves_the_others() {
    let sandbox = Sandbox::new();
    let nodes = "nodes:\n  A: {p: 0.25}\n  B: {parents: [A], p: {true: 1, false: 0}}\n";
    let scenarios = "scenarios:\n  Never: {evidence: {A: true, B: false}}\n  Seen: {evidence: {B: true}}\n";
    sandbox.write("n.yaml", format!("{nodes}{scenarios}"));
    let text = sandbox.text("compare n.yaml A -e B=false --format csv");
    assert!(text.contains("node,state,No evidence,Never,Seen,This evidence\n"), "{text}");
    assert!(text.contains("A,true,0.25,") && text.contains("impossible"), "{text}");
    assert!(!sandbox.text("compare n.yaml --with seen").contains("Never"));
    sandbox.assert_refused("compare n.yaml --with Later", 2, &["unknown scenario", "Seen"]);
    sandbox.write("bare.yaml", nodes);
    sandbox.assert_refused("compare bare.yaml", 2, &["no scenarios"]);
}

#[test]
fn the_why_tab_sets_them_side_by_side() {
    for size in [SMALL, LARGE] {
        let mut explorer = explorer("burglary", size);
        explorer.press(":why.scenarios");
        for text in ["No evidence", "0.100%", "Both called", "28.4%", "Where they differ most"] {
            assert_shows(&explorer, text);
        }
    }
}
