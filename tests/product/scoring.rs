//! `score`, `learn --folds`, and the same figures in the Data tab.

use std::f64::consts::TAU;

use bayescope::program::{Config, Headless, Launch};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::support::{LARGE, SMALL, Sandbox, assert_hides, assert_number, assert_shows, explorer};

const PENGUINS: &str = include_str!("../../docs/penguins.csv");
const TEST: &str = "nodes:
  Ill: {states: [yes, no], p: [0.25, 0.75]}
  Test: {states: [pos, neg, void], parents: [Ill], p: {yes: [0.9, 0.1, 0], no: [0.1, 0.9, 0]}}
";
/// P(Ill | pos) is 3/4, and P(Ill | neg) is 1/28.
const TALLY: &str = "Ill,Test,n\nyes,pos,3\nno,pos,1\nyes,neg,1\nno,neg,5\n";

fn with_files(network: &str, cases: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", network);
    sandbox.write("cases.csv", cases);
    sandbox
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The sum of each count times the logarithm of its probability.
fn logs(terms: &[(f64, f64)]) -> f64 {
    terms.iter().map(|(count, p)| count * p.ln()).sum()
}

#[test]
fn the_figures_are_those_worked_out_by_hand() {
    let sandbox = with_files(TEST, TALLY);
    let score = sandbox.json("score net.yaml cases.csv --weight n --target ill");
    assert_number(&score["log_likelihood"], logs(&[(3.0, 0.225), (1.0, 0.075), (1.0, 0.025), (5.0, 0.675)]));
    assert_number(&score["bic"], logs(&[(3.0, 0.3), (2.0, 0.1), (5.0, 0.5)]) - 2.5 * 10f64.ln());
    assert_number(
        &score["log_loss"],
        -logs(&[(0.3, 0.75), (0.1, 0.25), (0.1, 1.0 / 28.0), (0.5, 27.0 / 28.0)]),
    );
    assert_number(&score["baseline_log_loss"], -logs(&[(0.4, 0.4), (0.6, 0.6)]));
    assert_eq!([&score["accuracy"], &score["baseline_accuracy"]], [0.8, 0.6]);
    assert_eq!(score["confusion"], json!({"yes": {"yes": 3, "no": 1}, "no": {"yes": 1, "no": 5}}));
    assert_number(&score["calibration"][0]["predicted"], 1.0 / 28.0);
    assert_number(&score["calibration"][0]["observed"], 1.0 / 6.0);
    insta::assert_snapshot!(sandbox.text("score net.yaml cases.csv --weight n --target Ill"));
    let document = sandbox.text("score net.yaml cases.csv --weight n --target Ill --format csv");
    assert!(document.contains("guess no,60.0%") && document.contains("75.0%,75.0%,4"), "{document}");
}

#[test]
fn with_as_many_folds_as_cases_each_is_predicted_from_all_the_others() {
    let score = with_files(TEST, TALLY).json("score net.yaml cases.csv --weight n --target Ill --folds 99");
    // With 1 added to each cell, a state's weight is (its cases + 1) × (those with this result + 1) / (its cases + 3).
    let weight = |cases: f64, alike: f64| (cases + 1.0) * (alike + 1.0) / (cases + 3.0);
    let chance = |own: f64, other: f64| own / (own + other);
    let chances = [
        (0.3, chance(weight(3.0, 2.0), weight(6.0, 1.0))),
        (0.1, chance(weight(5.0, 0.0), weight(4.0, 3.0))),
        (0.1, chance(weight(3.0, 0.0), weight(6.0, 5.0))),
        (0.5, chance(weight(5.0, 4.0), weight(4.0, 1.0))),
    ];
    assert_eq!(score["folds"], 10);
    assert_number(&score["log_loss"], -logs(&chances));
    assert_number(&score["baseline_log_loss"], -logs(&[(0.4, 4.0 / 11.0), (0.6, 6.0 / 11.0)]));
}

#[test]
fn a_number_is_scored_by_its_error_and_its_density() {
    let network = "nodes:
  X: {normal: {mean: 0, sd: 1}}
  Y: {parents: [X], normal: {intercept: 1, slopes: {X: 2}, sd: 2}}
";
    let score =
        with_files(network, "X,Y\n0,2\n1,0\n2,\n-1,997\n").json("score net.yaml cases.csv --target Y");
    let squares = 1.0 + 9.0 + 998.0f64.powi(2);
    assert_number(&score["rmse"], (squares / 3.0).sqrt());
    assert_number(&score["baseline_rmse"], ((331f64.powi(2) + 333f64.powi(2) + 664f64.powi(2)) / 3.0).sqrt());
    assert_number(&score["log_loss"], squares / 24.0 + (4.0 * TAU).ln() / 2.0);
    assert_eq!([&score["cases"], &score["tested"], &score["no_target"]], [4, 3, 1]);
}

#[test]
fn impossible_rows_are_named_by_their_lines() {
    let sandbox = with_files(TEST, "Ill,Test\nyes,pos\n\nno,void\n,neg\n");
    let score = sandbox.json("score net.yaml cases.csv --target Ill");
    assert_eq!([&score["impossible_lines"], &score["unpredicted_lines"]], [&json!([4]); 2]);
    assert!(score["log_likelihood"].is_null() && score["log_loss"].is_null() && score["bic"].is_f64());
    assert_eq!([&score["accuracy"], &score["no_target"]], [&json!(0.5), &json!(1)]);
    let text = sandbox.text("score net.yaml cases.csv --target Test");
    assert!(
        text.contains("no chance on line 4") && text.contains("infinite") && !text.contains("NaN"),
        "{text}"
    );
    sandbox.write("cases.csv", "Ill,Test\nyes,pos\nyes,pos\nno,neg\n\nno,neg\nno,void\n");
    let learned = sandbox.json("learn cases.csv -o out.yaml --prior 0 --target Ill --folds 5");
    assert_eq!([&learned["unpredicted_lines"], &learned["log_loss"]], [&json!([7]), &Value::Null]);
}

/// Y is a coin. Each setting of A, B and C has `cases` tosses of it, which may be written as a tally.
fn noise(cases: usize, is_tally: bool) -> String {
    let (mut rng, mut text) = (StdRng::seed_from_u64(1), String::from("A,B,C,Y,n\n"));
    for tag in 0..216 {
        let heads = (0..cases).filter(|_| rng.random()).count();
        for (side, count) in [("heads", heads), ("tails", cases - heads)] {
            let row = |n| format!("{},{},{},{side},{n}\n", tag / 36, tag / 6 % 6, tag % 6);
            text += &if is_tally { row(count) } else { row(1).repeat(count) };
        }
    }
    text
}

#[test]
fn a_table_that_only_memorises_noise_does_no_better_than_chance_when_held_out() {
    for (cases, is_tally) in [(1, false), (6, true)] {
        let sandbox = with_files("", &noise(cases, is_tally));
        let learn = "learn cases.csv --weight n -o out.yaml --require A,Y --require B,Y --require C,Y";
        let relearned = sandbox.json(&format!("{learn} --target Y --folds 3"));
        let score = |more| sandbox.json(&format!("score out.yaml cases.csv --weight n --target Y {more}"));
        assert!(number(&score("")["accuracy"]) > 0.62);
        for held_out in [score("--folds 3"), relearned] {
            assert!(number(&held_out["accuracy"]) < 0.55, "{held_out}");
            assert!(number(&held_out["log_loss"]) > 0.69, "{held_out}");
        }
    }
}

#[test]
fn edges_chosen_among_many_columns_of_noise_flatter_only_until_they_are_learned_again() {
    let rng = &mut StdRng::seed_from_u64(2);
    let mut text = (0..60).map(|at| format!("C{at},")).collect::<String>() + "Y\n";
    for _ in 0..40 {
        text.extend((0..60).map(|_| ["a,", "b,"][rng.random_range(0..2)]));
        text += ["a\n", "b\n"][rng.random_range(0..2)];
    }
    let sandbox = with_files("", &text);
    let relearned = sandbox.json("learn cases.csv -o out.yaml --method tree --target Y --folds 5");
    let refitted = sandbox.json("score out.yaml cases.csv --target Y --folds 5");
    assert!(
        number(&refitted["log_loss"]) < 0.65 && number(&relearned["log_loss"]) > 0.69,
        "{refitted}\n{relearned}"
    );
}

#[test]
fn a_binned_target_keeps_its_intervals_in_every_fold() {
    let sandbox = with_files("", PENGUINS);
    let learned = sandbox.json("learn cases.csv -o out.yaml --target body_mass_g --folds 3");
    let own = sandbox.json("score out.yaml cases.csv --target body_mass_g");
    let totals = |score: &Value| -> Vec<(String, f64)> {
        let total = |row: &Value| row.as_object().unwrap().values().map(number).sum();
        score["confusion"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(state, row)| (state.clone(), total(row)))
            .collect()
    };
    assert_eq!(totals(&learned), totals(&own));
    assert!(number(&learned["accuracy"]) > 0.5 && learned["no_target"] == 2, "{learned}");
}

#[test]
fn decisions_are_given_and_a_series_has_a_likelihood() {
    let network = "nodes:
  Treat: {options: [yes, no]}
  Well: {states: [yes, no], parents: [Treat], p: {yes: [0.8, 0.2], no: [0.4, 0.6]}}
";
    let sandbox = with_files(network, "Treat,Well\nyes,yes\nno,no\n,yes\n");
    let score = sandbox.json("score net.yaml cases.csv --target Well");
    assert_number(&score["log_loss"], -0.48f64.ln() / 2.0);
    assert_eq!([&score["no_decision"], &score["parameters"]], [1, 2]);
    assert_eq!(sandbox.json("score net.yaml cases.csv --target Well --folds 2")["tested"], 2);
    sandbox.assert_refused("score net.yaml cases.csv --target Treat", 2, &["`Treat` is a decision"]);

    sandbox.write("days.csv", "Umbrella\ntrue\ntrue\n");
    let evidence = sandbox.json("query umbrella Rain@1 -e Umbrella@0=true -e Umbrella@1=true");
    assert_number(
        &sandbox.json("score umbrella days.csv")["log_likelihood"],
        number(&evidence["log_evidence"]),
    );
    sandbox.assert_refused("score umbrella days.csv --target Rain", 2, &["`track`"]);
}

#[test]
fn what_cannot_be_scored_is_refused_by_name() {
    let sandbox = with_files(TEST, "Ill,Test\nyes,pos\n,neg\n");
    sandbox.write("bare.yaml", "nodes:\n  Ill: {states: [yes, no]}\n  Test: {states: [pos, neg]}\n");
    for (arguments, status, words) in [
        ("net.yaml cases.csv --target Il", 2, &["`Ill`"][..]),
        ("net.yaml cases.csv --folds 3", 2, &["--target"]),
        ("net.yaml cases.csv --target Ill --folds 3", 1, &["cases.csv", "only one case"]),
        ("net.yaml cases.csv --target Ill --ignore Ill", 1, &["no case gives `Ill`"]),
        ("bare.yaml cases.csv --target Test", 1, &["bare.yaml", "`Ill`", "--folds"]),
    ] {
        sandbox.assert_refused(&format!("score {arguments}"), status, words);
    }
    assert!(sandbox.json("score bare.yaml cases.csv --target Test --folds 2")["log_likelihood"].is_null());
}

#[test]
fn the_data_tab_holds_cases_out_unless_it_says_otherwise() {
    let sandbox = with_files(TEST, "");
    let mut explorer = explorer(sandbox.root().join("net.yaml"), SMALL);
    explorer.paste(&TALLY.replace(",n\n", ",NumCases\n"));
    assert_shows(&explorer, ":score checks how well");
    explorer.press(":data.score");
    insta::assert_snapshot!(explorer.screen());
    let file = sandbox.root().join("score.csv");
    explorer.press("W Ctrl-U").type_text(file.to_str().unwrap()).press("Enter");
    assert!(sandbox.read("score.csv").contains("the network,80.0%,0.699"));
    explorer.press("m");
    assert_shows(&explorer, "Not held out");
    explorer.press("Esc");
    assert_hides(&explorer, "log loss");
}

#[test]
fn a_network_learned_in_the_explorer_is_learned_again_for_each_fold_until_it_is_edited() {
    let sandbox = with_files("", PENGUINS);
    let launch =
        Launch { table: Some(sandbox.root().join("cases.csv")), on_network: true, ..Launch::default() };
    let mut explorer = Headless::new(&Config::default(), launch, LARGE.0, LARGE.1).unwrap();
    explorer.press("t F").tick(20).press("Tab Right Right");
    let accuracy =
        number(&sandbox.json("learn cases.csv -o out.yaml --target species --folds 10")["accuracy"]);
    assert_shows(&explorer, &format!("{:.1}%", 100.0 * accuracy));
    assert_shows(&explorer, "was predicted by a network");
    explorer.press("Tab a").type_text("Extra").press("Enter :data.score");
    assert_shows(&explorer, "was predicted by tables");
}
