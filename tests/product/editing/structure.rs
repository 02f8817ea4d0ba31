//! Nodes, states, edges, scenarios and undo.

use super::{PAIR, editing};
use crate::support::{SMALL, Sandbox, Terminal, assert_hides, assert_number, assert_shows, explorer};

#[test]
fn burglary_is_built_from_nothing_in_a_terminal() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "");
    terminal.wait_for("Coins").send("\x0e").wait_for("to add a node");
    terminal.send("aBurglary\re0.001\r\taEarthquake\re0.002\r\taAlarm\r");
    terminal.send("c\t/Burglary\r\rc\t/Earthquake\r\re.95\r.94\r29%\r1/1000\r\t");
    terminal.send("aJohnCalls\rc\t/Alarm\r\re.9\r.05\r\taMaryCalls\rc\t/Alarm\r\re.7\r.01\r\t");
    terminal.send("whome\r").wait_for("Saved home.yaml").send("q");
    assert!(terminal.finish().success());
    let answer = sandbox.json("query home.yaml Burglary -e JohnCalls=true -e MaryCalls=false");
    assert_number(&answer["marginals"]["Burglary"]["true"], 0.005_129_858_13);
}

#[test]
fn a_target_that_would_close_a_cycle_is_marked_with_the_reason() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("/ =John Enter c / =Burglary Enter");
    assert_shows(&explorer, "close a cycle: Burglary → Alarm → JohnCalls → Burglary");
    assert_shows(&explorer, "✗ cycle");
    assert_shows(explorer.press("Enter"), "Not connected");
    assert_hides(explorer.press("Esc"), "unsaved");
}

#[test]
fn connecting_twice_disconnects_and_says_what_became_of_the_table() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("c Down"), "disconnects Rain → Wet");
    assert_shows(explorer.press("Enter"), "averaged");
    explorer.press("w");
    assert!(sandbox.read("net.yaml").ends_with("  Wet: {p: 0.5}\n"), "{}", sandbox.read("net.yaml"));
}

#[test]
fn names_states_and_descriptions_reach_the_file() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("r =Wet Enter"), "already a node called `Wet`");
    explorer.press("Ctrl-U =Sky Enter # =Overhead Enter V =rain,sun,snow Enter");
    assert_shows(&explorer, "Renamed true to rain, false to sun.");
    explorer.press("a =Size:big,small Enter w");
    insta::assert_snapshot!(sandbox.read("net.yaml"));
}

#[test]
fn a_scenario_is_saved_and_every_step_is_undone() {
    let (sandbox, mut explorer) = editing(PAIR);
    explorer.press("t Down Space S =Puddles Enter w");
    assert!(
        sandbox
            .read("net.yaml")
            .ends_with("scenarios:\n  Puddles:\n    query: Rain\n    evidence: {Wet: \"true\"}\n")
    );
    assert_shows(explorer.press("d"), "Deleted Wet");
    assert_hides(explorer.press("u"), "unsaved");
    assert_shows(explorer.press("X s Enter"), "Wet=true");
    assert_shows(explorer.press("u u u u u u"), "nothing to undo");
    explorer.press("w");
    assert_eq!(sandbox.read("net.yaml"), PAIR);
    assert_shows(explorer.press("Ctrl-R"), "Redid: Changed the query.");
}
