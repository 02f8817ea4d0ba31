//! The working of a Gaussian answer, in the Steps tab and from `steps`.

use crate::support::{Sandbox, assert_number, assert_shows, explorer};

#[test]
fn the_steps_build_the_joint_condition_it_and_weigh_the_settings() {
    let mut explorer = explorer("bottling", (80, 24));
    assert_shows(explorer.press("P"), "Wanted: what to expect of Water");
    assert_shows(explorer.press("."), "1 (noise) + 9 + 100 = 110");
    assert_shows(explorer.press("n"), "500 + 9(678 − 700)/110 = 498.2");
    assert_shows(explorer.press("i"), "μ_a + Σ_ab Σ_bb⁻¹");
    assert_shows(explorer.press("i N p"), "0.5113");
    assert_shows(explorer.press("n"), "Water in the bottle is 489.2 ± 9.81 ml:");
}

#[test]
fn steps_gives_a_document_and_json() {
    let (sandbox, question) = (Sandbox::new(), "bottling Water -e Scale=678");
    insta::assert_snapshot!(sandbox.text(&format!("steps {question} --format markdown")));
    let latex = sandbox.text(&format!("steps {question} --method gaussian --format latex"));
    assert!(latex.contains(r"\Sigma _{bb}^{-1}") && !latex.contains(['μ', 'Σ', '−', '²']), "{latex}");
    let working = sandbox.json(&format!("steps {question}"));
    assert_number(&working["settings"][0]["joint"]["covariance"][2][2], 110.0);
    let exact = sandbox.json(&format!("query {question}"))["moments"]["Water"]["mean"].as_f64();
    assert_number(&working["moments"]["mean"], exact.unwrap());
    sandbox.assert_refused("steps burglary Alarm --method gaussian", 1, &["no Gaussian query"]);
}

#[test]
fn only_what_bears_on_the_question_takes_part() {
    let sandbox = Sandbox::new();
    let forced = sandbox.json("steps bottling Glass --do Water=480 -e Scale=678");
    assert_eq!((&forced["known"][0], forced["settings"].as_array().unwrap().len()), (&"Water".into(), 1));
    assert_number(&forced["moments"]["mean"], 200.0 - 2.0 * 100.0 / 101.0);
    let unrelated = sandbox.text("steps bottling Nozzle -e Glass=190");
    assert!(unrelated.contains("No reading bears on it.") && unrelated.contains("0.9"), "{unrelated}");
}

#[test]
fn far_tails_and_certain_readings_keep_their_weights() {
    let sandbox = Sandbox::new();
    let switched =
        |rows| format!("nodes: {{K: {{p: {{a: 0.5, b: 0.5}}}}, X: {{parents: [K], normal: {rows}}}}}");
    sandbox.write("far.yaml", switched("[{mean: 0, sd: 1}, {mean: 0.01, sd: 1}]"));
    assert!(sandbox.text("steps far.yaml K -e X=60").contains("7.427e-783"));
    assert_number(
        &sandbox.json("steps far.yaml K -e X=60")["posterior"]["a"],
        1.0 / (1.0 + 0.59995f64.exp()),
    );
    sandbox.write("point.yaml", switched("[{mean: 0, sd: 0}, {mean: 0, sd: 1}]"));
    assert_eq!(sandbox.json("steps point.yaml K -e X=0")["posterior"]["a"], 1.0);
    assert!(sandbox.text("steps point.yaml K -e X=1").contains("it must be 0"));
}

#[test]
fn an_open_decision_follows_the_best_plan() {
    let sandbox = Sandbox::new();
    let nodes = [
        "Dose: {options: [low, high]}",
        "Gain: {parents: [Dose], utility: [0, 1]}",
        "Level: {parents: [Dose], normal: [{mean: 1, sd: 1}, {mean: 5, sd: 2}]}",
    ];
    sandbox.write("dose.yaml", format!("nodes: {{{}}}", nodes.join(", ")));
    assert_number(&sandbox.json("steps dose.yaml Level")["moments"]["mean"], 5.0);
    assert!(sandbox.text("steps dose.yaml Level").contains("best plan"));
}

#[test]
fn a_long_working_is_refused_with_the_way_to_the_answer() {
    Sandbox::new().assert_refused(
        "steps tracking Position@40 --method gaussian",
        1,
        &["at most 24", "`query`"],
    );
}

#[test]
fn a_vague_prior_beside_a_sharp_reading_keeps_its_digits() {
    let sandbox = Sandbox::new();
    let reading = "Y: {parents: [X], normal: {slopes: {X: 1}, sd: 0.001}}";
    sandbox.write("vague.yaml", format!("nodes: {{X: {{normal: {{mean: 0, sd: 1e9}}}}, {reading}}}"));
    let moments = &sandbox.json("steps vague.yaml X -e Y=3")["moments"];
    assert_number(&moments["mean"], 3.0);
    assert_number(&moments["variance"], 1e-6);
}
