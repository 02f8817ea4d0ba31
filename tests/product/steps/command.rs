//! `bayescope steps`.

use serde_json::json;

use super::{COPY, WEATHER, star};
use crate::support::{Sandbox, assert_number};

const JOHN: &str = "steps burglary Burglary -e JohnCalls=true -e MaryCalls=false";

#[test]
fn enumeration_lists_the_terms_and_sums_even_those_past_the_limit() {
    let answer = Sandbox::new().json(&format!("{JOHN} --limit 1"));
    assert_eq!(answer["terms"].as_array().unwrap().len(), 1);
    assert_eq!(answer["terms"][0]["hidden"], json!({"Earthquake": "true", "Alarm": "true"}));
    assert_number(&answer["terms"][0]["values"]["false"], 1.564434e-4);
    assert_number(&answer["posterior"]["true"], 0.00512985813);
    assert_eq!((&answer["term_count"], &answer["truncated"]), (&json!(4), &json!(true)));
}

#[test]
fn with_no_query_the_working_is_that_of_the_findings() {
    let atomic = "-e JohnCalls=true -e MaryCalls=true -e Alarm=true -e Burglary=false -e Earthquake=false";
    let sandbox = Sandbox::new();
    for method in ["enumeration", "elimination"] {
        let answer = sandbox.json(&format!("steps burglary {atomic} --method {method}"));
        assert_number(&answer["sum"]["evidence"], 0.00062811126);
        assert!(sandbox.text(&format!("steps burglary --method {method}")).contains("P(evidence) = 1"));
    }
}

#[test]
fn both_methods_agree_with_query_under_every_kind_of_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("w.yaml", WEATHER);
    for findings in
        ["-e Sky!=snow --soft Ice=2,0.5", "--do Sky=rain -e Ice=true", "-e Season=summer -e Ice=true"]
    {
        let expected = sandbox.json(&format!("query w.yaml Season {findings}"));
        for method in ["enumeration", "elimination"] {
            let answer = sandbox.json(&format!("steps w.yaml Season {findings} --method {method}"));
            assert_number(&answer["log_evidence"], expected["log_evidence"].as_f64().unwrap());
            assert_number(
                &answer["posterior"]["summer"],
                expected["marginals"]["Season"]["summer"].as_f64().unwrap(),
            );
        }
    }
}

#[test]
fn products_too_small_for_a_double_keep_their_logarithms() {
    let sandbox = Sandbox::new();
    sandbox.write("star.yaml", star(200));
    let expected = 0.5f64.ln() + 200.0 * (0.001 * 0.5 + 0.999 * 0.001f64).ln();
    for method in ["enumeration", "elimination"] {
        let arguments = format!("steps star.yaml --scenario all --limit 2 --method {method}");
        assert_number(&sandbox.json(&arguments)["log_sum"]["false"], expected);
        assert!(!sandbox.text(&format!("{arguments} --json")).contains("null"));
    }
    let text = sandbox.text("steps star.yaml --scenario all --limit 2");
    assert!(
        text.contains("1.61e60 terms") && text.contains("3.112e-661") && text.contains("junction tree"),
        "{text}"
    );
}

#[test]
fn a_count_too_large_for_a_double_is_text() {
    let sandbox = Sandbox::new();
    sandbox.write("star.yaml", star(1024));
    assert_eq!(sandbox.json("steps star.yaml --scenario all --limit 0")["term_count"], "1.797693135e308");
}

#[test]
fn an_order_is_followed_as_far_as_it_goes_even_through_a_node_that_could_be_left_out() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&format!("{JOHN} --order Alarm"))["order"], json!(["Alarm", "Earthquake"]));
    let answer = sandbox.json("steps burglary Alarm --order MaryCalls,Earthquake");
    assert_eq!(answer["order"], json!(["MaryCalls", "Earthquake", "Burglary"]));
    assert_number(&answer["posterior"]["true"], 0.002516442);
}

#[test]
fn what_cannot_be_worked_out_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.yaml", COPY);
    sandbox.write("star.yaml", star(40));
    for method in ["enumeration", "elimination"] {
        let arguments = format!("steps copy.yaml --scenario clash --method {method}");
        sandbox.assert_refused(&arguments, 1, &["impossible", "A=true", "B=false"]);
    }
    sandbox.assert_refused(
        "steps star.yaml N1 --scenario all --order N0",
        1,
        &["2,199,023,255,552", "limit"],
    );
    sandbox.assert_refused("steps star.yaml --scenario all --limit 99999999", 1, &["limit is 1,000,000"]);
    sandbox.assert_refused(&format!("{JOHN} --order Burglary"), 2, &["it is the query"]);
    sandbox.assert_refused(&format!("{JOHN} --order Alarn"), 2, &["did you mean `Alarm`"]);
    sandbox.assert_refused(&format!("{JOHN} --order Alarm --method enumeration"), 2, &["--order"]);
    sandbox.assert_refused(&format!("{JOHN} --format latex --json"), 2, &["--format"]);
}

#[test]
fn worked_solutions() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!("enumeration_as_text", sandbox.text(JOHN));
    insta::assert_snapshot!(
        "elimination_as_markdown",
        sandbox.text(&format!("{JOHN} --order Alarm --format markdown"))
    );
    sandbox.write("w.yaml", WEATHER);
    let findings = "-e Season=winter -e Sky!=sun --soft Ice=0.8,0.2";
    insta::assert_snapshot!(
        "enumeration_as_latex",
        sandbox.text(&format!("steps w.yaml Sky {findings} --format latex"))
    );
}

#[test]
fn a_sum_of_homework_size_has_every_term_multiplied_out() {
    assert!(Sandbox::new().text("steps asia tub -e xray=yes").contains("Term 16 of 16"));
}

#[test]
fn names_stay_text_in_a_document() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.yaml", r"nodes: {'a_b%$&{}\~^#': {p: {'<i>|*': 0.5, 警: 0.5}}}");
    let document = |format| sandbox.text(&format!(r"steps odd.yaml 'a_b%$&{{}}\~^#' --format {format}"));
    let (markdown, latex) = (document("markdown"), document("latex"));
    assert!(
        markdown.contains(r"P(a\_b%\$\&\{\}\\\~\^\#)") && markdown.contains(r"| \<i\>\|\* |"),
        "{markdown}"
    );
    assert!(
        latex.contains(r"a\_b\%\$\&\{\}\textbackslash{}\textasciitilde{}\textasciicircum{}\#"),
        "{latex}"
    );
    assert!(latex.contains(r"\uni{8B66}{警}") && latex.contains(r"\DeclareRobustCommand\uni"), "{latex}");
    assert!(latex.contains(r"{03BC}\mu"), "pdflatex sets Greek letters");
}
