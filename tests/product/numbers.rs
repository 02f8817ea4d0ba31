//! Gaussian nodes and intervals in the commands and the library.

use approx::assert_relative_eq;
use bayescope::Evidence;

use crate::support::{Sandbox, assert_number};

/// P(Nozzle = clear | Scale = 678), from the densities of N(700, 110) and N(680, 117).
const CLEAR: f64 = 0.511_289_425_679_407_7;
/// The mean of Water under each state of Nozzle, given that reading.
const HUMPS: [f64; 2] = [480.0 - 2.0 * 16.0 / 117.0, 500.0 - 22.0 * 9.0 / 110.0];
const WATER: f64 = (1.0 - CLEAR) * HUMPS[0] + CLEAR * HUMPS[1];

#[test]
fn query_gives_moments_humps_areas_and_covariances() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("query bottling -e Scale=678");
    assert_number(&answer["marginals"]["Nozzle"]["clear"], CLEAR);
    assert_number(&answer["moments"]["Water"]["mean"], WATER);
    assert_number(
        &sandbox.json("query bottling Scale --do Water=480 --between -inf,680")["probability"],
        0.5,
    );
    let joint = sandbox.json("query bottling Glass Scale --joint");
    assert_number(&joint["covariance"][0][1], 100.0);
    assert_number(&joint["components"][1]["mean"][1], 680.0);
    insta::assert_snapshot!(sandbox.text("query bottling --scenario 'A light bottle'"));
}

#[test]
fn intervals_have_moments_and_areas_that_end_on_their_bounds() {
    let sandbox = Sandbox::new();
    sandbox.write("heat.yaml", "nodes: {Heat: {bounds: [0, 6, 12, 18], p: [0.5, 0.5, 0]}}");
    let answer = sandbox.json("query heat.yaml Heat --between 6,inf");
    assert_number(&answer["probability"], 0.5);
    assert_number(&answer["moments"]["Heat"]["variance"], 12.0);
    sandbox.assert_refused("query heat.yaml Heat --between 5,inf", 2, &["0, 6, 12, 18"]);
}

#[test]
fn the_analyses_take_readings() {
    let sandbox = Sandbox::new();
    let findings = "-e Scale=678 -e Glass=185";
    assert_number(
        &sandbox.json(&format!("explain bottling Nozzle {findings}"))["without"]["Glass"]["clear"],
        CLEAR,
    );
    assert_number(
        &sandbox.json(&format!("explain bottling Water {findings}"))["without"]["Glass"]["mean"],
        WATER,
    );
    assert_number(&sandbox.json("mpe bottling -e Scale=678")["log_posterior"], CLEAR.ln());
    let is_independent =
        |given| sandbox.json(&format!("independent bottling Nozzle Glass {given}"))["independent"].clone();
    assert_eq!(["", "--given Scale", "--given Scale -e Water=490"].map(is_independent), [true, false, true]);
    assert!(sandbox.text("check bottling").contains("11 numbers in place of 19"));
}

#[test]
fn a_question_that_does_not_suit_its_node_says_what_to_use() {
    let sandbox = Sandbox::new();
    for (arguments, words) in [
        ("mpe bottling Water", "`query`"),
        ("explain bottling Water --state 3", "--between"),
        ("query bottling Water Nozzle --joint", "one kind at a time"),
        ("query bottling --between 0,1", "one node"),
        ("query bottling Nozzle --between 0,1", "`bounds`"),
    ] {
        sandbox.assert_refused(arguments, 2, &[words]);
    }
}

#[test]
fn readings_that_a_sum_rules_out_are_named() {
    let sandbox = Sandbox::new();
    let nodes =
        "A: {normal: {mean: 0, sd: 1}}, B: {normal: {mean: 0, sd: 1}}, Other: {normal: {mean: 0, sd: 1}}";
    let sum = "Sum: {parents: [A, B], normal: {slopes: {A: 1, B: 1}, sd: 0}}";
    sandbox.write("sum.yaml", format!("nodes: {{{nodes}, {sum}}}"));
    let query = "query sum.yaml -e A=0.1 -e B=0.2 -e Other=1";
    assert_eq!(
        sandbox.json(&format!("{query} -e Sum=0.3"))["log_evidence"],
        sandbox.json(query)["log_evidence"]
    );
    sandbox.assert_refused(&format!("{query} -e Sum=0.4"), 1, &["A=0.1 with B=0.2 with Sum=0.4 cannot"]);
}

#[test]
fn the_library_gives_a_mixture() {
    let model = bayescope::load("bottling").unwrap();
    let water = model.posterior("Water", &Evidence::new().observe_number("Scale", 678.0)).unwrap();
    let means: Vec<f64> = water.components().iter().map(|component| component.mean).collect();
    assert_relative_eq!(means[..], HUMPS[..], max_relative = 1e-14);
    assert_relative_eq!(water.mean().unwrap(), WATER, max_relative = 1e-14);
    let scale = model.posterior("Scale", &Evidence::new().intervene_number("Water", 480.0)).unwrap();
    assert_eq!((scale.variance(), scale.probability_between(680.0, f64::INFINITY)), (Some(101.0), Some(0.5)));
    assert_relative_eq!(scale.pdf(680.0).unwrap(), (std::f64::consts::TAU * 101.0).sqrt().recip());
    assert_eq!((scale.get("680"), scale.probability_between(1.0, 0.0)), (None, None));
}

#[test]
fn a_reading_that_is_no_plain_number_is_shown_how_to_be_one() {
    for reading in ["678g", "678,5"] {
        Sandbox::new().assert_refused(
            &format!("query bottling -e Scale={reading}"),
            2,
            &["just a number, like 12.5"],
        );
    }
}
