//! Time in the explorer: findings at steps, scenarios and the timeline.

use bayescope::program::Headless;

use crate::support::*;

const SWITCHING: &str = "nodes:
  Mode: {parents: [Mode@-1], p: [0.9, 0.2], first: 0.5}
  X: {parents: [X@-1, Mode], normal: [{slopes: {X@-1: 1}, sd: 1}, {intercept: 3, slopes: {X@-1: 1}, sd: 2}],
      first: [{mean: 0, sd: 1}, {mean: 1, sd: 1}]}
  Y: {parents: [X], normal: {slopes: {X: 1}, sd: 1}}
scenarios: {seen: {query: Mode@1, evidence: {Y@0: 0.2, Y@1: 1.5, Y@2: 6}}}
";
const STUCK: &str = "nodes:
  Lamp: {parents: [Lamp@-1], p: [1, 0], first: 0.5}
  Glow: {parents: [Lamp], p: [1, 0]}
";

/// The panel's text, without its line breaks.
#[track_caller]
fn assert_says(explorer: &Headless, text: &str) {
    let screen = explorer.screen();
    let words = screen.lines().filter_map(|line| line.rsplit('│').nth(1)).flat_map(str::split_whitespace);
    assert!(words.collect::<Vec<_>>().join(" ").contains(text), "{text:?} is not in the panel:\n{screen}");
}

fn opened(text: &str) -> (Sandbox, Headless) {
    let sandbox = Sandbox::new();
    let explorer = explorer(sandbox.write("net.yaml", text), SMALL);
    (sandbox, explorer)
}

#[test]
fn the_examples_open_on_their_timelines() {
    insta::assert_snapshot!(explorer("umbrella", SMALL).screen());
    insta::assert_snapshot!(explorer("tracking", LARGE).screen());
}

#[test]
fn the_cursor_reads_filtering_hindsight_and_prediction() {
    let mut explorer = explorer("umbrella", SMALL);
    assert_says(explorer.press("Left"), "is 81.8% on what was known then, and 88.3% with hindsight.");
    assert_shows(&explorer, "Graph at step 0");
    assert_shows(&explorer, "The chance of Rain@1 = true is 88.3%");
    assert_says(
        explorer.press("End >"),
        "At step 2, the chance of Rain = true is 65.3%, as forecast from step 1.",
    );
    assert_says(
        explorer.press("Down Space Space Up Left"),
        "88.3% on what was known then, and 79.9% with hindsight",
    );
    assert_shows(explorer.press("Home u u"), "Graph at step 2");
    assert_shows(explorer.press("t"), "The chance of Rain@2 = true is 65.3%");
    assert_says(explorer.press("X"), "50.0%, with nothing seen yet");
}

#[test]
fn a_click_selects_a_cell_and_another_observes_it() {
    let mut explorer = explorer("umbrella", SMALL);
    assert_says(explorer.click(64, 5), "At step 2, the chance of Umbrella = true");
    assert_says(explorer.click(64, 5), "At step 2, Umbrella = true.");
}

#[test]
fn the_other_tabs_ask_the_query_at_its_step_given_every_finding() {
    let mut explorer = explorer("umbrella", LARGE);
    assert_says(explorer.press("Right Down Space Space Home N"), "79.9%");
    assert_says(explorer.press("] ] ]"), "79.9%");
}

#[test]
fn findings_at_steps_are_saved_in_a_scenario_that_every_command_takes() {
    let (sandbox, mut explorer) = opened(STUCK);
    explorer.press("Right Right t Right Down Space :scenario.save =late Enter w");
    assert!(sandbox.read("net.yaml").ends_with("    query: Lamp@2\n    evidence: {Glow@3: \"true\"}\n"));
    assert_number(&sandbox.json("query net.yaml Lamp@0 --scenario late")["marginals"]["Lamp@0"]["true"], 1.0);
    sandbox.assert_refused("query net.yaml --scenario late --steps 2", 2, &["step 3"]);
    let model = bayescope::load(sandbox.root().join("net.yaml")).unwrap();
    assert_eq!(
        model.scenarios().next(),
        Some(("late", bayescope::Evidence::new().observe("Glow@3", "true")))
    );

    explorer.press("r").type_text("Shine").press("Enter w");
    assert!(sandbox.read("net.yaml").contains("evidence: {Shine@3: \"true\"}"));
    sandbox.write("net.yaml", STUCK.replace("Glow: {", "Shine: {states: [false, true], "));
    assert_says(explorer.touch_file(), "At step 3, Shine = true.");
    assert_shows(explorer.press("Up d"), "Findings at steps that no longer");
    assert_hides(&explorer, "Graph at step");
}

#[test]
fn a_scenario_names_only_steps_that_exist() {
    for (nodes, name, cause) in [
        ("nodes: {A: {p: 1}}\n", "A@1", "has no steps"),
        (&format!("{STUCK}  Make: {{static: true, p: 1}}\n"), "Make@1", "is static"),
        (STUCK, "Lamp@-1", "they run from 0 to 999,999"),
        (STUCK, "Lamp@1000000", "they run from 0 to 999,999"),
    ] {
        let error =
            bayescope::Model::parse(&format!("{nodes}scenarios: {{s: {{query: {name}}}}}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_node_that_is_called_as_another_is_at_a_step_keeps_its_own_findings() {
    let (sandbox, mut explorer) = opened(&STUCK.replace("Glow", "Lamp@1"));
    explorer.press("Right Space Down Space :scenario.save =both Enter w");
    let model = bayescope::load(sandbox.root().join("net.yaml")).unwrap();
    let both = bayescope::Evidence::new().observe("Lamp@1", "true").observe("Lamp@1@1", "true");
    assert_eq!(model.scenarios().next(), Some(("both", both)));
}

#[test]
fn an_impossible_step_is_marked_and_named() {
    let (_sandbox, mut explorer) = opened(STUCK);
    explorer.press("Down Space Right Right Space Space Left");
    assert_shows(&explorer, "!2");
    assert_says(&explorer, "Step 2 is impossible");
}

#[test]
fn a_switching_filter_is_unrolled() {
    let (sandbox, mut explorer) = opened(SWITCHING);
    let chance = |arguments: &str| {
        let answer = sandbox.json(&format!("query net.yaml Mode@1 {arguments}"));
        format!("{:.1}%", 100.0 * answer["marginals"]["Mode@1"]["true"].as_f64().unwrap())
    };
    let [then, hindsight] = ["-e Y@0=0.2 -e Y@1=1.5", "--scenario seen"].map(chance);
    assert_says(&explorer, &format!("{then} on what was known then, and {hindsight} with hindsight"));
    assert_says(explorer.press(":time.step =10 Enter"), "No beliefs past step 9: Mode switches X unseen");
}

#[test]
fn a_long_table_fills_the_timeline_and_no_tab_answers_from_part_of_it() {
    let sandbox = Sandbox::new();
    let table = sandbox.write("days.csv", format!("Umbrella\n{}false\n", "true\n".repeat(4999)));
    let mut explorer = explorer("umbrella", LARGE);
    explorer.press(&format!("o ={} Enter", table.display()));
    assert_shows(&explorer, "The timeline has 5,000 steps of Umbrella.");
    assert_says(explorer.press("End t"), "At step 4999, the chance of Rain = true is 19.4%");
    assert_shows(&explorer, "The chance of Rain@4999 = true is 19.4%, given the evidence.");
    for keys in ["n", "] ]", "]"] {
        assert_says(explorer.press(keys), "This takes up to 1,000 steps, and the timeline reaches 5,000.");
    }
    assert_says(explorer.press("] u u"), "At step 1, the chance of Rain = true is 88.3%.");
    assert_shows(explorer.press("F"), "Learn from 5,000 steps");
}

#[test]
fn a_series_of_the_sensor_alone_says_what_to_type_to_learn_from_it() {
    let sandbox = Sandbox::new();
    let days = sandbox.write("days.csv", "Umbrella\ntrue\ntrue\nfalse\n");
    let fitted = sandbox.run("fit umbrella days.csv -o out.yaml");
    assert!(String::from_utf8_lossy(&fitted.stderr).contains("add `--nodes all`"));
    assert!(!String::from_utf8_lossy(&fitted.stdout).contains("EM filled"));
    let mut explorer = explorer("umbrella", SMALL);
    explorer.press(&format!("o ={} Enter F Enter", days.display()));
    assert_shows(&explorer, "`nodes all`");
    assert_shows(explorer.press("F").type_text("nodes all").press("Enter"), "Learned 3 tables");
}

#[test]
fn a_small_screen_opens_on_the_story() {
    assert_says(&explorer("tracking", SMALL), "Where is it, and how fast is it going?");
    assert_says(explorer("umbrella", SMALL).press("Left"), "with hindsight.");
    assert_says(&explorer("umbrella", LARGE), "Rain = true is 88.3%. < goes back");
}

#[test]
fn a_cell_of_an_interval_node_may_be_a_number_or_a_state() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "net.yaml",
        "nodes: {Depth: {bounds: [0, 5, 9], parents: [Depth@-1], otherwise: [0.5, 0.5], first: [0.5, 0.5]}}",
    );
    sandbox.write("days.csv", "Depth\nabout 7\n");
    sandbox.assert_refused(
        "track net.yaml --series days.csv --show smoothed",
        1,
        &["line 2", "neither a finite number nor a state"],
    );
}
