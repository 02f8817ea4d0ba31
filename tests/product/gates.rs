//! Noisy-OR and noisy-MAX: in files, in the editor and in answers.

use crate::support::{LARGE, SMALL, Sandbox, assert_number, assert_shows, explorer};

const FEVER: &str = "format: 2
nodes:
  Flu: {p: 0.1}
  Dose: {p: {single: 0.3, none: 0.5, double: 0.2}}
  Fever:
    states: [none, mild, high]
    parents: [Flu, Dose]
    noisy_max:
      Flu: {mild: 0.3, high: 1/2}  # from the survey
      Dose:
        single: {mild: 0.1}
        double: {mild: 0.2, high: 0.1}
    leak: {mild: 0.01}
  Sweat: {parents: [Fever], p: [0.1, 0.5, 0.9]}
";

fn fever() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", FEVER);
    sandbox
}

#[track_caller]
fn assert_fever(sandbox: &Sandbox, file: &str) {
    let answer = sandbox.json(&format!("query {file} Fever Sweat -e Flu=true -e Dose=double"));
    assert_number(&answer["marginals"]["Fever"]["none"], 0.2 * 0.7 * 0.99);
    assert_number(&answer["marginals"]["Fever"]["high"], 1.0 - 0.5 * 0.9);
    assert_number(&answer["marginals"]["Sweat"]["true"], 0.1386 * 0.1 + 0.3114 * 0.5 + 0.55 * 0.9);
}

#[test]
fn a_gate_stays_one_where_the_format_has_them_and_gives_the_same_answers_everywhere() {
    let sandbox = fever();
    assert_fever(&sandbox, "net.yaml");
    for file in ["net.xdsl", "net.bif", "net.net", "net.dne"] {
        sandbox.text(&format!("convert net.yaml {file}"));
        assert_fever(&sandbox, file);
    }
    assert!(sandbox.read("net.xdsl").contains("<strengths>0 1 0 2 1</strengths>"));
    sandbox.text("convert net.xdsl back.yaml");
    assert!(sandbox.read("back.yaml").contains("Flu: {mild: 0.3, high: 0.5}"));
    assert_fever(&sandbox, "back.yaml");
}

#[test]
fn a_wrong_gate_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    let faults: [(&str, &str, &[&str]); 6] = [
        ("high: 1/2", "high: 0.9", &["line 9", "`Flu`", "sums to 1.2"]),
        ("single: {mild", "singel: {mild", &["line 11", "`singel`"]),
        ("leak: {mild: 0.01}", "leak: 0.01", &["line 13", "{mild: 0.1}"]),
        ("[none, mild", "[low, mild", &["`severity`"]),
        ("leak: {mild: 0.01}", "severity: [none, mild]", &["line 13", "`severity`", "once"]),
        ("noisy_max", "noisy_or", &["`Dose`", "`noisy_max`"]),
    ];
    for (right, wrong, words) in faults {
        sandbox.write("net.yaml", FEVER.replace(right, wrong));
        sandbox.assert_refused("check net.yaml", 1, words);
    }
}

#[test]
fn typing_into_a_noisy_max_changes_that_number_alone() {
    let sandbox = fever();
    let mut explorer = explorer(sandbox.root().join("net.yaml"), SMALL);
    assert_shows(explorer.press("/ =Fever Enter e"), "Fever is a noisy-MAX");
    assert_shows(&explorer, "Dose = double");
    assert_shows(explorer.press("=0.6 Enter"), "sums to 1.1");
    explorer.press("Esc =0.25 Enter w");
    assert_eq!(sandbox.read("net.yaml"), FEVER.replace("mild: 0.3", "mild: 0.25"));
}

#[test]
fn a_noisy_max_keeps_its_meaning_through_new_states_and_through_a_table() {
    let sandbox = fever();
    let mut explorer = explorer(sandbox.root().join("net.yaml"), LARGE);
    explorer.press("/ =Fever Enter :edit.states Ctrl-u =high,none,mild,fatal Enter w");
    assert!(sandbox.read("net.yaml").contains("severity: [none, mild, high, fatal]"));
    assert_fever(&sandbox, "net.yaml");
    explorer.press("u :table.noisy-or w");
    assert!(!sandbox.read("net.yaml").contains("noisy_max"));
    assert_fever(&sandbox, "net.yaml");
    explorer.press(":table.noisy-or w");
    assert!(sandbox.read("net.yaml").contains("noisy_max"));
    assert_fever(&sandbox, "net.yaml");
}

/// A hundred causes, and two signs that each have them all.
fn wide() -> Sandbox {
    let causes: Vec<_> = (0..100).map(|cause| format!("C{cause}")).collect();
    let roots: String = causes.iter().map(|cause| format!("  {cause}: {{p: 0.01}}\n")).collect();
    let gate = format!("{{parents: [{}], noisy_or: [{}]}}", causes.join(", "), ["0.3"; 100].join(", "));
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", format!("format: 1\nnodes:\n{roots}  Rash: {gate}\n  Ache: {gate}\n"));
    sandbox
}

#[test]
fn a_gate_too_large_for_a_table_is_answered_or_refused_by_name() {
    let (sandbox, present) = (wide(), 1.0 - 0.997f64.powi(100));
    sandbox.text("convert net.yaml net.xdsl");
    assert_number(&sandbox.json("query net.xdsl Rash")["marginals"]["Rash"]["true"], present);
    assert_eq!(sandbox.json("check net.yaml")["parameters"], 302);
    for method in ["rejection", "weighting"] {
        let estimate =
            sandbox.json(&format!("query net.yaml Rash --method {method} --seed 1 --samples 4000"));
        assert!((estimate["marginals"]["Rash"]["true"].as_f64().unwrap() - present).abs() < 0.04);
    }
    assert!(sandbox.text("explain net.yaml C0 -e Rash=true -e Ache=false").contains("Ache"));
    assert!(sandbox.text("explain net.yaml Rash").contains("Gates of many causes are left out"));
    sandbox.assert_refused("convert net.yaml net.bif", 1, &["`Rash`", "too large", ".xdsl"]);
    sandbox.assert_refused("steps net.yaml Rash", 1, &["`Rash`", "100 causes"]);
    sandbox.write("mixed.yaml", sandbox.read("net.yaml") + "  Heat: {normal: {mean: 0, sd: 1}}\n");
    for output in ["mixed.xdsl", "mixed.net"] {
        sandbox.assert_refused(&format!("convert mixed.yaml {output}"), 1, &["write YAML (.yaml)\n"]);
    }
    sandbox
        .write("days.yaml", sandbox.read("net.yaml") + "  Day: {parents: [Day@-1], p: [1, 0], first: 1}\n");
    sandbox.assert_refused("check days.yaml", 1, &["`Rash`", "a network that repeats"]);
}

#[test]
fn the_likeliest_diagnosis_needs_no_table() {
    let (sandbox, one_cause) = (wide(), 0.01 * 0.99f64.powi(99));
    assert_number(&sandbox.json("mpe net.yaml")["log_joint"], 100.0 * 0.99f64.ln());
    let whole = sandbox.json("mpe net.yaml -e Rash=true");
    assert_eq!(whole["assignment"]["Ache"], "false");
    assert_number(&whole["log_posterior"], (one_cause * 0.3 * 0.7 / (1.0 - 0.997f64.powi(100))).ln());
    let causes: String = (0..100).map(|cause| format!(" C{cause}")).collect();
    for (ache, chance) in [("", 1.0f64), ("-e Ache=true", 0.3), ("-e Ache=false", 0.7)] {
        let diagnosis = sandbox.json(&format!("mpe net.yaml{causes} -e Rash=true {ache}"));
        assert_number(&diagnosis["log_joint"], (one_cause * 0.3 * chance).ln());
    }
}

#[test]
fn fitting_keeps_a_wide_gate_and_learns_its_causes() {
    let sandbox = wide();
    sandbox.write("cases.csv", sandbox.text("sample net.yaml -n 20 --seed 1 -e Rash=true"));
    assert!(sandbox.json("score net.yaml cases.csv")["log_likelihood"].as_f64().unwrap() < -100.0);
    sandbox.write("some.csv", "C0,Rash\ntrue,true\nfalse,false\n");
    let expected = (0.01 * (1.0 - 0.7 * 0.997f64.powi(99)) * 0.99 * 0.997f64.powi(99)).ln();
    assert_number(&sandbox.json("score net.yaml some.csv")["log_likelihood"], expected);
    assert!(sandbox.text("fit net.yaml some.csv -o fitted.yaml").contains("many causes"));
    assert_eq!(
        sandbox.read("fitted.yaml"),
        sandbox.read("net.yaml").replace("C0: {p: 0.01}", "C0: {p: 0.5}")
    );
}

#[test]
fn fitting_says_that_a_small_gate_becomes_a_table() {
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", "nodes:\n  A: {p: 0.5}\n  B: {parents: [A], noisy_or: [0.5]}\n");
    sandbox.write("cases.csv", "A,B\ntrue,true\n");
    assert!(sandbox.text("fit net.yaml cases.csv -o fitted.yaml").contains("the place of the gate of B"));
}

#[test]
fn a_wide_gate_is_shown_edited_and_saved() {
    let sandbox = wide();
    let mut explorer = explorer(sandbox.root().join("net.yaml"), SMALL);
    assert_shows(explorer.press("/ =Rash Enter e"), "Row 1 of 101");
    assert_shows(explorer.press("=0.5 Enter Esc :table.noisy-or"), "past the limit");
    explorer.press("/ =C99 Enter :edit.states Ctrl-u =true,false,maybe Enter w");
    let absent = 0.995 * 0.997f64.powi(99);
    assert_number(&sandbox.json("query net.yaml Rash")["marginals"]["Rash"]["false"], absent);
}

#[test]
fn retyping_the_states_of_a_gate_keeps_which_one_is_no_effect() {
    let graded = "states: [none, mild, high], noisy_max: {Flu: {true: {mild: 0.5, high: 0.3}}}";
    for (cough, typed, state) in [
        ("p: [0.8, 0]", "noisy_max none,mild,high", "mild"),
        ("noisy_or: [0.8]", "noisy_max none,mild,high", "mild"),
        ("noisy_or: [0.8]", "no,yes", "yes"),
        (graded, "noisy_or", "true"),
    ] {
        let sandbox = Sandbox::new();
        let text = format!("nodes:\n  Flu: {{p: 0.1}}\n  Cough: {{parents: [Flu], {cough}}}\n");
        let mut explorer = explorer(sandbox.write("net.yaml", text), SMALL);
        explorer.press("/ =Cough Enter :edit.states Ctrl-u").type_text(typed).press("Enter w");
        assert_number(&sandbox.json("query net.yaml Cough")["marginals"]["Cough"][state], 0.08);
    }
}

#[test]
fn a_structure_whose_table_would_be_too_large_is_refused_whole() {
    let (sandbox, causes) = (wide(), (0..26).map(|cause| format!("C{cause}")).collect::<Vec<_>>().join(","));
    let mut explorer = explorer(sandbox.root().join("net.yaml"), LARGE);
    assert_shows(
        explorer.press("a").type_text(&format!("{causes} -> Rain")).press("Enter"),
        "`Rain`: its table would hold 1.34e8",
    );
}
