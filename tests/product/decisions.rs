//! Influence diagrams on the command line and in the library.

use bayescope::{Evidence, NodeKind};
use serde_json::json;

use crate::support::{LARGE, SMALL, Sandbox, assert_hides, assert_number, assert_shows, explorer};

/// Coat does not see the sky, but remembers that Plan did.
const REMEMBERING: &str = "nodes:
  Sky: {p: 0.3}
  Plan: {options: [go, stay], parents: [Sky]}
  Coat: {options: [on, off], parents: [Plan]}
  Warm: {parents: [Coat], p: [0.9, 0.4]}
  Comfort: {parents: [Sky, Coat], utility: [5, -20, -3, 8]}
";

#[test]
fn the_wildcatter_tests_and_drills_unless_the_result_is_diffuse() {
    let sandbox = Sandbox::new();
    let plan = sandbox.json("decide oil");
    assert_number(&plan["expected_utility"], 22.5);
    assert_number(&plan["utilities"]["skip"], 20.0);
    assert_number(&plan["value_of_information"]["Oil"], 32.5);
    let diffuse = &plan["policies"]["Drill"][2];
    assert_eq!((&diffuse["given"], &diffuse["choose"]), (&json!({"Result": "diffuse"}), &json!("leave")));
    assert_number(&diffuse["probability"], 0.41);
    assert_number(&diffuse["utilities"]["leave"], -10.0);
    assert_number(&sandbox.json("query oil")["marginals"]["Drill"]["drill"], 0.59);
    assert_number(&sandbox.json("query oil Reward")["expected_values"]["Reward"], 32.5);
    assert_number(&sandbox.json("decide oil -e Test=skip -e Drill=drill")["expected_utility"], 20.0);
    assert_eq!(sandbox.json("decide oil -e Test!=test")["utilities"].as_object().unwrap().len(), 1);
    sandbox.assert_refused("query oil Oil -e Result=open", 1, &["`Result`", "`Test`"]);
}

#[test]
fn other_commands_follow_the_plan_and_leave_out_what_no_chance_node_depends_on() {
    let sandbox = Sandbox::new();
    let likeliest = json!({"Oil": "dry", "Test": "test", "Result": "diffuse"});
    assert_eq!(sandbox.json("mpe oil")["assignment"], likeliest);
    assert_eq!(sandbox.json("mpe oil Drill")["assignment"], json!({"Drill": "drill"}));
    let quick = 0.2 * (0.85 * 0.9 + 0.15 * 0.3) + 0.8 * 0.7;
    for command in [
        "steps treatment Recovery",
        "steps treatment Recovery --method elimination",
        "explain treatment Recovery",
    ] {
        assert_number(&sandbox.json(command)["posterior"]["quick"], quick);
    }
    for command in [
        "query oil",
        "query oil --joint",
        "mpe oil",
        "explain oil Result",
        "independent oil Oil Result",
        "steps oil Result",
    ] {
        assert!(sandbox.text(command).contains("the best plan is followed"), "{command}");
    }
    for command in ["explain oil Reward", "mpe oil Reward", "query oil Oil Reward --joint"] {
        sandbox.assert_refused(command, 1, &["`Reward` is a utility"]);
    }
    let size = sandbox.json("check oil");
    assert_eq!(["nodes", "edges", "decisions", "utilities"].map(|key| &size[key]), [2, 1, 2, 2]);
}

#[test]
fn withdrawing_a_finding_does_not_change_the_plan() {
    let explained = Sandbox::new().json("explain treatment Upset -e Swab=positive");
    assert_number(&explained["without"]["Swab"]["true"], 0.25);
}

#[test]
fn what_a_decision_remembers_is_named_and_opens_a_path() {
    let sandbox = Sandbox::new();
    sandbox.write("n.yaml", REMEMBERING);
    assert_eq!(sandbox.json("decide n.yaml -e Plan=go")["remembered"], json!({"Coat": ["Sky"]}));
    assert_eq!(sandbox.json("independent n.yaml Sky Warm --given Plan")["independent"], false);
    assert_eq!(sandbox.json("independent n.yaml Sky Warm --given Coat")["independent"], true);
}

#[test]
fn a_decision_block_takes_names_that_no_node_has() {
    let text = "nodes: {decision: {p: 0.3}, Payoff: {p: 0.5}}\n\
        decision: {name: Payoff, options: [a, b], given: [decision], payoffs: [[1, 0], [0, 1]]}";
    let model = bayescope::Model::parse(text).unwrap();
    let added: Vec<_> = model.nodes().skip(2).map(|node| (node.name(), node.kind())).collect();
    assert_eq!(added, [("Decision2", NodeKind::Decision), ("Payoff2", NodeKind::Utility)]);
    let mut inference = model.inference().unwrap();
    assert_eq!(inference.decide(&Evidence::new().observe("Decision", "true")).unwrap().policies[0].best, "a");
    assert_eq!(inference.posteriors(&Evidence::new()).unwrap().len(), 2);
    assert_eq!(inference.mpe(&Evidence::new()).unwrap().states.len(), 2);
}

#[test]
fn the_plan_and_the_value_of_information_are_told_in_words() {
    let sandbox = Sandbox::new();
    let text = sandbox.text("decide oil");
    for words in [
        "Test. Then drill, unless Result is diffuse.",
        "against 20",
        "closed or open",
        "Seeing Oil first is worth 32.5",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
    sandbox.write("n.yaml", REMEMBERING);
    let text = sandbox.text("decide n.yaml -e Plan=go");
    assert!(
        text.contains("for Coat, on if Sky is true, otherwise off.") && text.contains("remembering Sky"),
        "{text}"
    );
}

#[test]
fn the_tree_rolls_back_from_the_decide_tab_and_on_the_command_line() {
    let mut small = explorer("oil", SMALL);
    assert_shows(small.press(":why.decide n"), "Which plan is best?");
    assert_shows(small.press("n"), "20.8% × (-80) ≈ -16.67 so far");
    assert_shows(small.press("N"), "It is worth 22.5");
    assert_hides(explorer("oil", LARGE).press(":why.decide n n"), "Oil …");
    let sandbox = Sandbox::new();
    assert_number(&sandbox.json("steps oil Test")["tree"]["branches"][1]["value"], 20.0);
    sandbox.assert_refused("steps asia --method tree", 1, &["no utility"]);
}

#[test]
fn a_threshold_is_where_the_choice_changes() {
    let sandbox = Sandbox::new();
    let cost = &sandbox.json("decide oil --vary Cost --row test")["firmness"]["numbers"][0];
    assert_number(&cost["below"][0]["value"], -12.5);
    assert_eq!((&cost["below"][0]["choose"], &cost["above"]), (&json!("skip"), &json!([])));
    sandbox.assert_refused("decide oil --vary Cost --row tset", 2, &["`tset`"]);
    assert_shows(
        explorer("oil", SMALL).press("/ =Cost Enter :why.firmness"),
        "How firm is it, as Cost varies?",
    );
}

#[test]
fn the_examples_open_on_their_question_with_every_option_and_the_plan() {
    let oil = explorer("oil", SMALL);
    for words in
        ["✓test", " skip", "⇄drill", "⇄leave", "unless Result is diffuse. It is worth 22.5.", "Space choose"]
    {
        assert_shows(&oil, words);
    }
    let treatment = explorer("treatment", SMALL);
    for words in ["⇄prescribe", "⇄wait", "Prescribe if Swab is positive, otherwise wait."] {
        assert_shows(&treatment, words);
    }
    assert_hides(explorer("oil", SMALL).press("/ =Reward Enter"), "Space observe  ");
}

#[test]
fn a_title_loses_its_question_mark_within_a_sentence() {
    let mut oil = explorer("oil", (200, 45));
    assert_hides(&oil, "?,");
    assert_shows(oil.press("Space"), "Test: chose test");
    assert_shows(oil.press("X n"), "Test = test");
}

#[test]
fn the_foot_of_the_decide_tab_says_what_the_keys_do_now() {
    let mut oil = explorer("oil", SMALL);
    assert_shows(oil.press(":why.decide"), "how firm the plan is");
    assert_shows(oil.press("/ =Cost Enter :why.firmness"), "Esc goes back to the plan.");
    assert_shows(oil.press("Esc"), "against 20");
}

#[test]
fn a_group_is_taken_whole_even_before_the_working_has_come() {
    assert_shows(explorer("oil", SMALL).press("."), "3/20 Average over Oil");
}

#[test]
fn a_working_by_stages_shows_its_averages_and_a_long_tree_can_cross_pages() {
    let chain = |stages: usize| {
        let stage = |at| {
            format!(
                "  S{at}: {{p: 0.25}}\n  D{at}: {{options: [a, b], parents: [S{at}]}}\n  \
                 U{at}: {{parents: [S{at}, D{at}], utility: [8, 0, -9, -4]}}\n"
            )
        };
        (0..stages).map(stage).fold("nodes:\n".to_owned(), |text, stage| text + &stage)
    };
    let sandbox = Sandbox::new();
    sandbox.write("long.yaml", chain(6));
    let text = sandbox.text("steps long.yaml --method tree");
    assert!(text.contains("75.0% × (-4) + 25.0% × 8 = -1."), "{text}");
    sandbox.write("short.yaml", chain(3));
    assert!(!sandbox.text("steps short.yaml --method tree --format latex").contains(r"\\*"));
    assert!(!sandbox.text("decide oil --format latex").contains('█'));
}

#[test]
fn a_plan_in_time_says_how_far_it_looks() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "n.yaml",
        "nodes:
  Worn: {parents: [Worn@-1, Fix@-1], p: [0.1, 0.95, 0.05, 0.3], first: 0.2}
  Fix: {options: [fix, run], parents: [Worn]}
  Pay: {parents: [Worn, Fix], utility: [-5, -4, 3, 10]}",
    );
    assert!(sandbox.text("decide n.yaml").contains("the payoffs of 1 step only"));
    assert_number(&sandbox.json("decide n.yaml --steps 2")["expected_utility"], 13.36);
}

#[test]
fn a_written_plan_does_not_assume_itself() {
    let sandbox = Sandbox::new();
    let path = sandbox.root().join("plan.md");
    explorer("oil", SMALL).press(":why.decide W").paste(path.to_str().unwrap()).press("Enter");
    assert!(sandbox.read("plan.md").starts_with("## Test?"), "{}", sandbox.read("plan.md"));
}

#[test]
fn the_worth_of_an_option_does_not_cut_the_rest_of_the_menu_short() {
    let mut explorer = explorer("oil", SMALL);
    assert_shows(explorer.press("Enter"), "before the plan changes   ");
    assert_hides(&explorer, "…");
}
