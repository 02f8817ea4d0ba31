//! The working in time: filtering, smoothing, Viterbi's trellis and the Kalman filter.

use crate::support::{LARGE, SMALL, Sandbox, assert_number, assert_shows, explorer};

const TWO_DAYS: &str = "-e Umbrella@0=true -e Umbrella@1=true";
const FIVE_DAYS: &str =
    "-e Umbrella@0=true -e Umbrella@1=true -e Umbrella@2=false -e Umbrella@3=true -e Umbrella@4=true";

#[test]
fn the_steps_tab_predicts_and_updates() {
    let mut explorer = explorer("umbrella", SMALL);
    assert_shows(explorer.press("P"), "Filtering");
    assert_shows(explorer.press("n n"), "0.818×0.7 + 0.182×0.3 = 0.627");
    assert_shows(&explorer, "predicting at step 1");
    insta::assert_snapshot!(explorer.press(".").screen());
    assert_shows(&explorer, "step 1  predicted  0.627");
    assert_shows(explorer.press("i"), "= α P(e_1 | X_1) P(X_1 | e_0)");
    assert_shows(explorer.press("i n"), "The chance of Rain@1 = true is 88.3%");
}

#[test]
fn the_steps_tab_looks_back_from_a_later_finding_and_traces_the_path() {
    let mut explorer = explorer("umbrella", SMALL);
    assert_shows(explorer.press("Left t P"), "Smoothing");
    assert_shows(explorer.press("n n"), "0.7×0.9×1 + 0.3×0.2×1 = 0.69");
    assert_shows(explorer.press(". n"), "Step 0: combine");
    assert_shows(explorer.press("m n n"), "0.45×0.7×0.9 = 0.28");
    assert_shows(explorer.press(". n n"), "●0.45 ───▶●0.28");
}

#[test]
fn the_steps_tab_works_out_the_kalman_gain() {
    let mut explorer = explorer("tracking", LARGE);
    assert_shows(explorer.press("P n"), "420 − 500 = -80");
    assert_shows(explorer.press("n"), "10000 / 12500 = 0.8");
    assert_shows(explorer.press("n"), "500 + 0.8×(-80) = 436");
}

#[test]
fn filtering_has_the_numbers_of_the_textbook_and_runs_on_into_prediction() {
    let sandbox = Sandbox::new();
    let working = sandbox.json(&format!("steps umbrella Umbrella@2 {TWO_DAYS} --method filtering"));
    assert_number(&working["forward"][0]["updated"][0], 9.0 / 11.0);
    assert_number(&working["forward"][1]["predicted"][0], 6.9 / 11.0);
    assert_number(&working["posterior"]["true"], 0.2 + 0.7 * (0.3 + 0.4 * 0.621 / 0.703));
    assert_number(
        &sandbox.json(&format!("steps umbrella {TWO_DAYS} --method filtering"))["log_evidence"],
        0.3515f64.ln(),
    );
}

#[test]
fn a_later_finding_makes_it_smoothing() {
    let sandbox = Sandbox::new();
    let question = format!("steps umbrella Rain@0 {TWO_DAYS}");
    assert_number(
        &sandbox.json(&format!("{question} --method smoothing"))["backward"][0]["message"][1],
        0.41,
    );
    insta::assert_snapshot!(sandbox.text(&format!("{question} --method smoothing --format markdown")));
    sandbox.assert_refused(
        &format!("{question} --method filtering"),
        1,
        &["after the step", "--method smoothing"],
    );
}

#[test]
fn viterbi_draws_its_trellis() {
    let sandbox = Sandbox::new();
    let question = format!("steps umbrella --method viterbi {FIVE_DAYS}");
    assert_eq!(sandbox.json(&question)["path"].to_string(), "[0,0,1,0,0]");
    insta::assert_snapshot!(sandbox.text(&question));
    assert!(sandbox.text(&format!("{question} --format latex")).is_ascii());
}

#[test]
fn the_kalman_filter_has_its_gain() {
    let sandbox = Sandbox::new();
    let question = "steps tracking Position@0 -e Radar@0=700 -e Radar@1=720";
    let working = sandbox.json(question);
    assert_number(&working["forward"][0]["readings"][0]["gain"][1], 0.8);
    assert_number(&working["moments"]["mean"], 660.0 + 40.0 * 2000.0 / 4925.0);
    insta::assert_snapshot!(sandbox.text(question));
    let latex = sandbox.text(&format!("{question} --format latex"));
    assert!(latex.contains(r"F P F^\top") && !latex.contains(['ᵀ', '←', '→', '−']), "{latex}");
    let short = sandbox.text(&format!("{question} --limit 2"));
    assert!(short.contains("8 more stages") && short.contains("676.2 ± 34.5 m"), "{short}");
}

#[test]
fn several_hidden_nodes_make_one_state() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(
        "pump.yaml",
        "nodes:
  Make: {static: true, p: {cheap: 0.5, sturdy: 0.5}}
  Worn: {parents: [Make, Worn@-1], p: [0.9, 0.2, 0.8, 0.1], first: [0.1, 0]}
  Load: {states: [light, fair, heavy], p: [0.5, 0.3, 0.2]}
  Noise: {parents: [Worn, Load], p: [0.5, 0.7, 0.9, 0, 0.1, 0.3]}
scenarios: {loud: {query: Noise@1, evidence: {Noise@0: true, Noise@2: true}}}",
    );
    let mut explorer = explorer(path, SMALL);
    assert_shows(explorer.press("P"), "12 values");
    for method in ["Smoothing", "Viterbi"] {
        assert_shows(explorer.press("P"), method);
        let is_last = |screen: String| screen.contains("writes this working");
        assert!((0..50).any(|_| is_last(explorer.press("n").screen())), "{}", explorer.screen());
        explorer.press("m");
    }
    let exact = sandbox.json("query pump.yaml Noise@1 -e Noise@0=true -e Noise@2=true");
    let working = sandbox.json("steps pump.yaml --scenario loud --method smoothing");
    assert_number(&working["posterior"]["true"], exact["marginals"]["Noise@1"]["true"].as_f64().unwrap());
}

#[test]
fn a_working_that_does_not_suit_says_why() {
    let sandbox = Sandbox::new();
    let chain = |at| format!("  C{at}: {{parents: [C{at}@-1], p: [0.9, 0.2], first: 1}}\n");
    sandbox.write("wide.yaml", format!("nodes:\n{}", (0..7).map(chain).collect::<String>()));
    sandbox.write("worn.yaml", "nodes:\n  Fix: {options: [yes, no]}\n  Worn: {parents: [Fix@-1, Worn@-1], p: [0, 0, 1, 0.1], first: 0.5}");
    let all: String = (0..7).map(|at| format!(" -e C{at}@1=true")).collect();
    for (arguments, words) in [
        (format!("wide.yaml{all}"), "64 joint states"),
        ("burglary Burglary".into(), "does not repeat"),
        ("umbrella Rain@1000".into(), "`track`"),
        ("worn.yaml Worn@2 -e Fix@0=no".into(), "a decision is still open"),
        ("worn.yaml Worn@1 -e Fix@0=yes -e Worn@1=true".into(), "impossible"),
    ] {
        sandbox.assert_refused(&format!("steps {arguments} --method filtering"), 1, &[words]);
    }
    let working = sandbox.json("steps worn.yaml Worn@2 -e Fix@0=yes -e Fix@1=no --method filtering");
    assert_number(&working["forward"][2]["predicted"][0], 0.1);
}

#[test]
fn a_reading_far_out_weighs_the_states_or_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "regimes.yaml",
        "nodes:
  Calm: {parents: [Calm@-1], p: [0.9, 0.3], first: 0.5}
  Price: {parents: [Calm], normal: [{mean: 0, sd: 1}, {mean: 0, sd: 1e12}]}",
    );
    let question = |price| format!("steps regimes.yaml Calm@1 -e Price@0={price} -e Price@1={price}");
    assert_number(&sandbox.json(&question("1e12"))["forward"][1]["predicted"][0], 0.3);
    sandbox.assert_refused(&question("1e20"), 1, &["`query`"]);
}
