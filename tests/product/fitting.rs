//! `fit` and the Data tab on models with numbers, decisions and time.

use serde_json::json;

use crate::support::{LARGE, SMALL, Sandbox, assert_number, assert_shows, explorer};

const BODY: &str = "nodes:
  Sex: {states: [f, m, x, y]}
  Age: {bounds: [0, 40, inf]}
  Height: {parents: [Sex], normal: {f: {mean: 0, sd: 1}}, otherwise: {mean: 170, sd: 9}}
  Weight: {parents: [Height], normal: {mean: 0, sd: 1}}
";
const PEOPLE: &str =
    "Sex,Age,Height,Weight\nf,25,160,52\nf,39.5,170,58\nm,40,180,68\nm,71,190,82\nx,8,175,65\n";

#[test]
fn numbers_are_fitted_and_rows_that_the_cases_cannot_settle_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("body.yaml", BODY);
    sandbox.write("people.csv", PEOPLE);
    let text = sandbox.text("fit body.yaml people.csv -o out.yaml --prior 0").replace('\n', " ");
    assert!(text.contains("No case reached 1 row, kept as written: Height (Sex=y)."), "{text}");
    assert!(text.contains("Too few cases reached 1 row, kept as written: Height (Sex=x)."), "{text}");
    let moments = |findings: &str, node: &str, [mean, variance]: [f64; 2]| {
        let answer = sandbox.json(&format!("query out.yaml {findings}"));
        assert_number(&answer["moments"][node]["mean"], mean);
        assert_number(&answer["moments"][node]["variance"], variance);
        assert_number(&answer["marginals"]["Age"]["0 to 40"], 0.6);
    };
    assert!(sandbox.read("out.yaml").contains("{mean: 185, sd: 5}"), "{}", sandbox.read("out.yaml"));
    moments("-e Sex=m", "Height", [185.0, 25.0]);
    moments("-e Sex=x", "Height", [170.0, 81.0]);
    moments("-e Height=200", "Weight", [90.0, 3.2]);

    sandbox.write("huge.csv", "Height,Weight\n1e200,1\n-1e200,2\n0,4\n");
    sandbox.assert_refused("fit body.yaml huge.csv -o huge.yaml", 1, &["Height", "another unit"]);
}

#[test]
fn a_decision_is_conditioned_on_and_without_its_column_its_tables_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cure.yaml",
        "nodes:\n  Ill: {p: 0.5}\n  Treat: {options: [pill, wait], parents: [Ill]}\n  Well: {parents: [Treat], p: [0.5, 0.5]}\n  \
         Tell: {options: [now, later]}\n  Gain: {parents: [Well, Tell], utility: [9, 8, 1, 0]}\n",
    );
    sandbox.write(
        "given.csv",
        "Ill,Treat,Well,Tell,Gain\ntrue,pill,true,?!,9\ntrue,pill,false,,1\nfalse,wait,true,now,9\nfalse,,false,,\n",
    );
    let answer = sandbox.json("fit cure.yaml given.csv -o given.yaml --prior 0");
    assert_eq!((&answer["learned"], &answer["kept"]), (&json!(["Ill", "Well"]), &json!([])));
    assert_number(&answer["log_likelihood"], 6.0 * 0.5f64.ln());
    assert_number(&sandbox.json("query given.yaml Well -e Treat=wait")["marginals"]["Well"]["true"], 1.0);

    sandbox.write("open.csv", "Ill,Well\ntrue,true\ntrue,true\n");
    let arguments = "fit cure.yaml open.csv -o open.yaml --nodes all --force";
    sandbox.assert_refused(arguments, 0, &["what was chosen at Treat"]);
    assert_eq!(sandbox.json(arguments)["kept"], json!(["Well"]));
}

#[test]
fn the_data_tab_pages_through_numbers_and_shows_a_gaussian_rows_working() {
    let sandbox = Sandbox::new();
    for size in [SMALL, LARGE] {
        let mut explorer = explorer(sandbox.write("body.yaml", BODY), size);
        explorer.paste(PEOPLE).press("F Enter / =Weight Enter");
        assert_shows(&explorer, "-110 + 1 × Height");
        assert_shows(explorer.press("i"), "slope of Height");
        assert_shows(explorer.press("i / =Height Enter"), "no case");
        assert_shows(&explorer, "too few");
        assert_shows(explorer.press("/ =Weight Enter t >"), "Weight = 52");
    }
}

#[test]
fn a_step_column_parts_series_and_its_gaps_are_unseen_steps() {
    let sandbox = Sandbox::new();
    let fit = |rows: &str, options: &str| {
        sandbox.write("days.csv", rows);
        sandbox.json(&format!("fit umbrella days.csv -o out.yaml --force {options}"))
    };
    let answer = fit("step,Rain\n0,true\n1,true\n2,false\n0,false\n1,false\n", "--prior 0");
    assert_eq!([&answer["cases"], &answer["series"], &answer["rounds"]], [5, 2, 0]);
    assert_number(&answer["log_likelihood"], 4.0 * 0.5f64.ln());
    let weighted =
        fit("Step,Rain,N\n1,true,2\n2,true,2\n3,false,2\n1,false,2\n2,false,2\n", "--prior 0 --weight N");
    assert_number(&weighted["log_likelihood"], 8.0 * 0.5f64.ln());
    assert_eq!(fit("Rain\ntrue\n\n\nfalse\nfalse\n", ""), fit("step,Rain\n0,true\n3,false\n4,false\n", ""));

    sandbox.write("make.yaml", "nodes:\n  Make: {static: true}\n  Rain: {parents: [Make, Rain@-1]}\n");
    for (rows, words) in [
        ("step,Rain\n0,true\n2,true\n2,false\n", ["line 4", "step 2 follows step 2"]),
        ("step,Rain\n0,true\n0.5,true\n", ["line 3", "whole number"]),
        ("step,Rain\n0,true\n,true\n", ["line 3", "whole number"]),
        ("step,Rain\n0,true\n1e18,true\n", ["line 3", "passes over"]),
        ("Rain,NumCases\ntrue,1\ntrue,2\n", ["line 3", "one weight"]),
        ("Make,Rain\ntrue,true\n,true\nfalse,true\n", ["line 4", "`Make` is static"]),
    ] {
        sandbox.write("days.csv", rows);
        sandbox.assert_refused("fit make.yaml days.csv -o made.yaml", 1, &words);
    }
}

#[test]
fn a_decision_in_time_is_conditioned_on() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pump.yaml",
        "nodes:\n  Rain: {p: 0.5}\n  Mend: {options: [mend, leave]}\n  Worn: {parents: [Mend@-1], p: [0.5, 0.5], first: 0.5}\n  \
         Noise: {parents: [Worn], p: [1, 0]}\n",
    );
    let arguments = "fit pump.yaml days.csv -o out.yaml --force --prior 0 --nodes Rain,Worn";
    sandbox.write("days.csv", "Mend,Noise\nmend,true\nmend,false\nleave,true\n,true\n");
    assert_number(&sandbox.json(arguments)["log_likelihood"], 2.0 * 0.5f64.ln());
    sandbox.write("days.csv", "Mend,Noise\nmend,true\n,false\nleave,true\n");
    sandbox.assert_refused(arguments, 1, &["`Mend`", "step 1"]);
    sandbox.write("days.csv", "Rain,Noise\ntrue,true\nfalse,false\n");
    assert_eq!(sandbox.json(arguments)["kept"], json!(["Worn", "Noise"]));
}

#[test]
fn the_explorer_learns_from_a_series_as_one_edit() {
    let mut explorer = explorer("umbrella", LARGE);
    explorer.paste("step,Rain,Umbrella\n0,true,true\n1,true,\n2,false,false\n0,true,true\n").press("F Enter");
    assert_shows(&explorer, "Learned 3 tables");
    assert_shows(&explorer, "4 steps in 2 series");
    assert_shows(explorer.press("u"), "Not in use");
}
