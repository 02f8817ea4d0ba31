//! Decisions, utilities, numbers and time, built with the same keys as any node.

use bayescope::program::Headless;

use super::{PAIR, editing};
use crate::support::{Sandbox, Terminal, assert_hides, assert_number, assert_shows};

const BODY: &str = "format: 2
nodes:
  Sex: {p: {female: 0.5, male: 0.5}}
  Height: {parents: [Sex], normal: {female: {mean: 164, sd: 3}, male: {mean: 172, sd: 3}}}
  Weight: {parents: [Height], normal: {intercept: -20, slopes: {Height: 0.5}, sd: 2}}
";

fn add(explorer: &mut Headless, line: &str) {
    explorer.press("a").type_text(line).press("Enter");
}

fn reshape<'a>(explorer: &'a mut Headless, node: &str, line: &str) -> &'a mut Headless {
    explorer.press(&format!("/ ={node} Enter :edit.states")).type_text(line).press("Enter")
}

#[track_caller]
fn assert_saves(sandbox: &Sandbox, explorer: &mut Headless, text: &str) {
    explorer.press("w");
    assert!(sandbox.read("net.yaml").contains(text), "{}", sandbox.read("net.yaml"));
}

#[test]
fn the_oil_wildcatter_is_built_from_nothing_in_a_terminal() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "");
    terminal.wait_for("Coins").send("\x0e").wait_for("to add a node");
    terminal.send("aOil: dry, wet, soaking\re.5\t.3\t.2\r\taTest: options test, skip\r");
    terminal.send("aResult: closed, open, diffuse, none\rcR/Test\r\rcR/Oil\r\r");
    terminal
        .send("e.1\t.3\t.6\t0\t.3\t.4\t.3\t0\t.5\t.4\t.1\t0\t")
        .send(&"0\t0\t0\t1\t".repeat(3))
        .send("\t");
    terminal.send("aDrill: options drill, leave\rcR/Test\r\rcR/Result\r\r");
    terminal.send("aCost: utility\rcR/Test\r\re-10\r\t");
    terminal.send("aReward: utility\rcR/Drill\r\rcR/Oil\r\re-70\r50\r200\r\t");
    terminal.send("/Test\r").wait_for("22.5").send("woil\r").wait_for("Saved oil.yaml").send("q");
    assert!(terminal.finish().success());
    assert_number(&sandbox.json("decide oil.yaml")["expected_utility"], 22.5);
}

#[test]
fn a_switch_is_joined_to_a_measurement() {
    let (sandbox, mut explorer) = editing("");
    add(&mut explorer, "Switch: high, low");
    add(&mut explorer, "Volts: normal in V");
    explorer.press("c R / =Switch Enter Enter e =2 Enter =-1 Enter =0.5 Enter =variance=2 Enter");
    assert_shows(&explorer, "Volts is normal with mean -1");
    assert_saves(&sandbox, &mut explorer, "high: {mean: 2, sd: 0.5}\n      low: {mean: -1, variance: 2}");
    let density = |mean: f64, variance: f64| (-(1.0 - mean).powi(2) / variance / 2.0).exp() / variance.sqrt();
    let (high, low) = (density(2.0, 0.25), density(-1.0, 2.0));
    assert_number(
        &sandbox.json("query net.yaml -e Volts=1")["marginals"]["Switch"]["high"],
        high / (high + low),
    );
}

#[test]
fn the_umbrella_world_is_built_and_asked_in_under_eighty_keys() {
    let keys = "Ctrl-N a R a i n Enter c Enter y . 5 Enter . 7 Enter . 3 Enter Esc \
        a U m b r e l l a Enter c R / R Enter Enter e . 9 Enter . 2 Enter Esc \
        [ [ [ Tab Space Right Space Up";
    assert!(keys.split_whitespace().count() < 80);
    let (sandbox, mut explorer) = editing("");
    assert_shows(explorer.press(keys), "the chance of Rain = true is 88.3%");
    explorer.press(&format!("w ={} Enter", sandbox.root().join("u.yaml").display()));
    let answer = sandbox.json("query u.yaml Rain@1 -e Umbrella@0=true -e Umbrella@1=true");
    assert_number(&answer["marginals"]["Rain@1"]["true"], 621.0 / 703.0);
}

#[test]
fn no_habit_of_keys_makes_a_network_repeat() {
    let (_sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("c c c Enter Enter"), "repeats in time");
    assert_hides(explorer.press("Esc Esc"), "unsaved");
}

#[test]
fn any_edge_can_come_from_the_step_before_and_go_again() {
    let (sandbox, mut explorer) = editing(PAIR);
    explorer.press(":edit.connect-in-time Down Enter =0.8 Enter");
    insta::assert_snapshot!(explorer.screen());
    assert_saves(&sandbox, &mut explorer, "parents: [Rain, Rain@-1]");
    assert_saves(&sandbox, &mut explorer, r#"first: {"true": 0.8, "false": 0.1}"#);
    explorer.press("Esc Up c Down Enter d w");
    assert_eq!(sandbox.read("net.yaml"), PAIR);
}

#[test]
fn a_kalman_filter_has_no_slope_at_its_first_step() {
    let (sandbox, mut explorer) = editing("");
    add(&mut explorer, "X: normal");
    explorer.press("c Enter y =5 Tab =2 Tab =0 Tab =0.9 Tab =v=3 Enter");
    assert_saves(
        &sandbox,
        &mut explorer,
        "normal: {intercept: 0, slopes: {X@-1: 0.9}, variance: 3}\n    first: {mean: 5, sd: 2}",
    );
    assert_shows(explorer.press("Up Left =1 Enter"), "no step before");
}

#[test]
fn new_states_reach_a_node_that_is_a_parent_twice_and_its_own() {
    let (sandbox, mut explorer) = editing(
        "nodes:
  A: {states: [x, y], parents: [A@-1], p: [[0.9, 0.1], [0.2, 0.8]], first: [0.4, 0.6]}
  U: {parents: [A, A@-1], utility: [1, 2, 3, 4], first: [10, 20]}
",
    );
    reshape(&mut explorer, "A", "y, x, z");
    assert_saves(
        &sandbox,
        &mut explorer,
        "p: [[0.8, 0.2, 0], [0.1, 0.9, 0], [0.45, 0.55, 0]], first: [0.6, 0.4, 0]",
    );
    assert_saves(&sandbox, &mut explorer, "utility: [4, 3, 3.5, 2, 1, 1.5, 3, 2, 2.5], first: [20, 10, 15]");
    assert_saves(&sandbox, explorer.press("d"), "U: {utility: 2.8}");
}

#[test]
fn removing_a_parent_keeps_the_mean_and_the_variance_of_a_gaussian_child() {
    let (sandbox, mut explorer) = editing(BODY);
    assert_saves(&sandbox, explorer.press("/ =Height Enter d"), "normal: {intercept: 64, variance: 10.25}");
    assert_saves(&sandbox, explorer.press("u / =Sex Enter d"), "Height: {normal: {mean: 168, sd: 5}}");
}

#[test]
fn a_deleted_decision_counts_its_options_equally() {
    let (sandbox, mut explorer) =
        editing("nodes:\n  D: {options: [a, b]}\n  U: {parents: [D], utility: [10, 0]}\n");
    assert_shows(explorer.press("e Esc"), "D is a decision");
    assert_saves(&sandbox, explorer.press("d"), "U: {utility: 5}");
}

#[test]
fn an_edge_that_the_kinds_forbid_is_marked_and_refused() {
    let (_sandbox, mut explorer) = editing(BODY);
    add(&mut explorer, "Tall");
    assert_shows(explorer.press("c R / =Height Enter"), "✗ not allowed");
    assert_shows(explorer.press("Enter"), "Not connected: Tall is not Gaussian, so Height needs bounds");
    add(explorer.press("Esc"), "Gain: utility");
    assert_shows(explorer.press("c / =Tall Enter"), "Gain as a utility can have no child");
    assert_shows(reshape(explorer.press("Esc"), "Sex", "utility"), "Sex as a utility can have no child");
}

#[test]
fn a_node_that_changes_kind_keeps_what_it_can() {
    let (sandbox, mut explorer) = editing(&format!("{BODY}scenarios:\n  s: {{evidence: {{Height: 170}}}}\n"));
    reshape(&mut explorer, "Height", "short, tall; bounds -inf, 164, inf in cm");
    assert_saves(&sandbox, &mut explorer, "evidence: {Height: tall}");
    let answer = sandbox.json("query net.yaml -e Sex=female");
    assert_number(&answer["marginals"]["Height"]["short"], 0.5);
    assert_saves(&sandbox, &mut explorer, "tall: {mean: 64, variance: 10.25}");
    reshape(&mut explorer, "Sex", "options female, male");
    assert_saves(&sandbox, &mut explorer, "Sex:\n    options: [female, male]\n");
    assert_saves(&sandbox, &mut explorer, "female: [0.5, 0.5]");
}

#[test]
fn a_static_node_needs_static_parents() {
    let (sandbox, mut explorer) =
        editing(&format!("{PAIR}  Mud: {{parents: [Mud@-1], p: [1, 0], first: 1}}\n"));
    assert_shows(explorer.press("/ =Wet Enter :edit.static"), "for Wet to be static, Rain must be too");
    assert_saves(&sandbox, explorer.press("/ =Rain Enter :edit.static"), "Rain: {static: true, p: 1/4}");
}

#[test]
fn a_pasted_payoff_with_thousands_is_never_taken_for_a_decimal() {
    let (sandbox, mut explorer) = editing(&format!("{PAIR}  Gain: {{parents: [Rain], utility: [0, 0]}}\n"));
    assert_shows(explorer.press("/ =Gain Enter e").paste("1,200\n5\n"), "Nothing was changed");
    assert_saves(
        &sandbox,
        explorer.paste("Rain\tGain\nfalse\t-1,200.50\ntrue\t0,5\n"),
        "utility: [0.5, -1200.5]",
    );
}

#[test]
fn intervals_that_are_split_or_joined_are_shared_out_by_overlap() {
    let text = "nodes:\n  Depth: {bounds: [0, 10, 20, inf], p: [0.5, 0.3, 0.2]}\n  Wet: {parents: [Depth], p: [0.1, 0.5, 0.9]}\n";
    for (bounds, chances) in [
        ("0, 2, 10, 20, 50, inf", vec![("0 to 2", 0.1), ("2 to 10", 0.4), ("50 to inf", 0.1)]),
        ("0, 15, inf", vec![("0 to 15", 0.65), ("15 to inf", 0.35)]),
        ("0, 20, inf", vec![("0 to 20", 0.8)]),
    ] {
        let (sandbox, mut explorer) = editing(text);
        assert_shows(reshape(&mut explorer, "Depth", &format!("bounds {bounds}")), "shared out by overlap");
        explorer.press("w");
        let marginals = &sandbox.json("query net.yaml")["marginals"];
        for (state, chance) in chances {
            assert_number(&marginals["Depth"][state], chance);
        }
        assert_number(&marginals["Wet"]["true"], 0.38);
    }
}

#[test]
fn state_titles_are_shown_and_follow_their_states() {
    let (sandbox, mut explorer) = editing(
        "nodes:
  Risk:
    states: [lo, mid, hi]
    state_titles:
      lo: Slight  # agreed
      mid: F7
      hi: Grave
    p: [0.5, 0.25, 0.25]
    position: [10, 2e1]
  Depth: {bounds: [0, 1, 2], state_titles: [Shallow, Deep], p: [0.5, 0.5], position: here}
",
    );
    for shown in ["Slight", "mid", "Grave"] {
        assert_shows(&explorer, shown);
    }
    assert_hides(&explorer, "F7");
    reshape(&mut explorer, "Risk", "mid, low");
    assert_shows(&explorer, "its title is still");
    assert_saves(&sandbox, &mut explorer, "      low: Slight  # agreed\n");
    assert_saves(&sandbox, &mut explorer, "position: [10, 2e1]");
    assert!(!sandbox.read("net.yaml").contains("Grave"));
    reshape(&mut explorer, "Depth", "bounds 0, 1, 1.5, 2");
    assert_saves(&sandbox, &mut explorer, "state_titles: {\"0 to 1\": Shallow}");
    assert_saves(&sandbox, &mut explorer, "position: here");
}
