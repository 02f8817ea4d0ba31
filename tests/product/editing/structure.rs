//! Nodes, states, edges, scenarios and undo.

use super::{PAIR, editing};
use crate::support::{SMALL, Sandbox, Terminal, assert_hides, assert_number, assert_shows, explorer};

#[test]
fn burglary_is_built_from_nothing_in_a_terminal() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "");
    terminal.wait_for("Coins").send("\x0e").wait_for("to add a node");
    terminal.send("aBurglary\re0.001\r\taEarthquake\re0.002\r\taAlarm\r");
    terminal.send("cR/Burglary\r\rcR/Earthquake\r\re.95\r.94\r29%\r1/1000\r\t");
    terminal.send("aJohnCalls\rcR/Alarm\r\re.9\r.05\r\taMaryCalls\rcR/Alarm\r\re.7\r.01\r\t");
    terminal.send("whome\r").wait_for("Saved home.yaml").send("q");
    assert!(terminal.finish().success());
    let answer = sandbox.json("query home.yaml Burglary -e JohnCalls=true -e MaryCalls=false");
    assert_number(&answer["marginals"]["Burglary"]["true"], 0.005_129_858_13);
}

#[test]
fn a_target_that_would_close_a_cycle_is_marked_with_the_reason() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("/ =John Enter c / =Burglary Enter");
    assert_shows(&explorer, "cycle, unless from the step before: Burglary → Alarm → JohnCalls → Burglary");
    assert_shows(&explorer, "✗ cycle");
    assert_shows(explorer.press("Enter"), "Within one step, that would close the cycle");
    assert_hides(explorer.press("Esc Esc"), "unsaved");
}

#[test]
fn connecting_twice_disconnects_and_says_what_became_of_the_table() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("c Down"), "disconnects Rain → Wet");
    assert_shows(explorer.press("Enter"), "averaged");
    explorer.press("w");
    assert!(sandbox.read("net.yaml").ends_with("  Wet: {p: 0.3}\n"), "{}", sandbox.read("net.yaml"));
}

#[test]
fn names_states_and_descriptions_reach_the_file() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("r =Wet Enter"), "already a node called `Wet`");
    explorer.press("Ctrl-U =Sky Enter :describe =Overhead Enter :states =rain,sun,snow Enter");
    assert_shows(&explorer, "Renamed true to rain, false to sun.");
    explorer.press("a =Size:big,small Enter w");
    insta::assert_snapshot!(sandbox.read("net.yaml"));
}

#[test]
fn a_scenario_is_saved_and_every_step_is_undone() {
    let (sandbox, mut explorer) = editing(PAIR);
    explorer.press("t Down Space :scenario.save =Puddles Enter w");
    assert!(
        sandbox
            .read("net.yaml")
            .ends_with("scenarios:\n  Puddles:\n    query: Rain\n    evidence: {Wet: \"true\"}\n")
    );
    assert_shows(explorer.press("d"), "Deleted Wet");
    assert_hides(explorer.press("u"), "unsaved");
    assert_shows(explorer.press("X s Enter"), "Wet = true");
    assert_shows(explorer.press("u u u u u u"), "nothing to undo");
    explorer.press("w");
    assert_eq!(sandbox.read("net.yaml"), PAIR);
    assert_shows(explorer.press("Ctrl-R"), "Redid: Changed the query.");
}

#[test]
fn deleting_a_parent_keeps_the_belief_in_its_child() {
    let sandbox = Sandbox::new();
    let saved = sandbox.root().join("less.yaml");
    let before = sandbox.json("query asia");
    // A root, and then a node whose own distribution takes inference.
    explorer("asia", SMALL).press(&format!("/ =asia Enter d / =either Enter d w ={} Enter", saved.display()));
    let after = sandbox.json("query less.yaml");
    assert_number(&after["marginals"]["tub"]["yes"], 0.0104);
    assert_number(&after["marginals"]["xray"]["yes"], before["marginals"]["xray"]["yes"].as_f64().unwrap());
}

#[test]
fn a_parent_of_a_large_network_is_averaged_out_on_the_worker() {
    let chain: String =
        (1..300).map(|at| format!("  N{at}: {{parents: [N{}], p: [0.6, 0.1]}}\n", at - 1)).collect();
    let (sandbox, mut explorer) = editing(&format!("nodes:\n  N0: {{p: 0.5}}\n{chain}"));
    assert_shows(explorer.press("/ =N298 Enter d"), "Deleted N298");
    explorer.press("w");
    assert_number(&sandbox.json("query net.yaml N299")["marginals"]["N299"]["true"], 0.2);
}

#[test]
fn a_parent_with_no_table_counts_its_states_equally_and_says_so() {
    let (_sandbox, mut explorer) = editing("nodes:\n  A: {}\n  B: {parents: [A], p: [0.9, 0.1]}\n");
    assert_shows(explorer.press("d"), "counted equally");
    assert_shows(&explorer, "50");
}

#[test]
fn the_scenario_chosen_is_deleted_though_the_file_reloads_meanwhile() {
    let (sandbox, mut explorer) = editing(&format!("{PAIR}scenarios:\n  one: {{}}\n  two: {{}}\n"));
    explorer.press(": =scenario.delete Enter");
    sandbox.write("net.yaml", format!("{PAIR}scenarios:\n  two: {{}}\n  one: {{}}\n"));
    assert_shows(explorer.touch_file().press("Enter"), "Deleted the scenario `one`");
}

#[test]
fn a_typed_structure_adds_what_is_missing_as_one_step_of_undo() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(
        explorer.press("a").type_text("rain -> Wet <- Garden hose").press("Enter"),
        "Added 1 node and 1 edge",
    );
    explorer.press("a =Rain@-1->Rain;Wet→Slip,Mud Enter w");
    let saved = sandbox.read("net.yaml");
    assert!(
        saved.contains("parents: [Rain, Garden hose]") && saved.contains("Rain@-1") && saved.contains("Mud"),
        "{saved}"
    );
    assert_number(&sandbox.json("query net.yaml Wet@0")["marginals"]["Wet@0"]["true"], 0.3);
    assert_shows(explorer.press("a =Rain->Wet Enter"), "Nothing changed.");
    explorer.press("u u w");
    assert_eq!(sandbox.read("net.yaml"), PAIR);
}

#[test]
fn a_typed_structure_with_a_cycle_is_refused_whole() {
    let (_sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("a =Wet->Mist->Rain Enter"), "the cycle Rain → Wet → Mist → Rain");
    assert_shows(explorer.press("Ctrl-U =Wet->Rain@-1 Enter"), "back in time");
    assert_hides(explorer.press("Esc"), "unsaved");
}

#[test]
fn a_duplicate_has_the_parents_and_the_table_and_its_own_past() {
    let (sandbox, mut explorer) = editing(PAIR);
    explorer.press("Down :edit.duplicate Enter :edit.duplicate Enter w");
    assert_number(&sandbox.json("query net.yaml Wet3 -e Rain=true")["marginals"]["Wet3"]["true"], 0.9);
    assert_shows(explorer.press(":edit.duplicate =Rain Enter"), "already a node called `Rain`");

    let (sandbox, mut explorer) =
        editing("nodes:\n  X: {parents: [X@-1], p: {true: 0.7, false: 0.2}, first: 0.4}\n");
    explorer.press(":edit.duplicate =Y Enter w");
    assert_number(&sandbox.json("query net.yaml Y@1 -e X@0=false")["marginals"]["Y@1"]["true"], 0.4);
}
