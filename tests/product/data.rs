//! Sheets of cases, `sample`, `fit` and the Data tab.

use std::fs::File;

use bayescope::program::{Config, Headless};
use serde_json::{Value, json};

use crate::support::{
    LARGE, SMALL, Sandbox, ascii, assert_hides, assert_number, assert_shows, explorer, explorer_with,
};

const STRUCTURE: &str =
    "# Kept.\nnodes:\n  Rain: {states: [yes, no]}\n  Late: {states: [yes, no], parents: [Rain]}\n";
const LAWN: &str = "Cloudy,Sprinkler,Rain,WetGrass\ntrue,false,true,true\ntrue,false,true,true\n\
                    false,true,false,true\nfalse,false,false,false\n,false,true,\n";

#[test]
fn each_row_is_answered_in_turn_even_after_one_with_no_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("cases.csv", "Sprinkler;Rain;WetGrass\n;;true\n\n;;\nfalse;false;true\n;true;\n");
    let lines = sandbox.text("query sprinkler Cloudy --cases cases.csv --json");
    let answers: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        answers.iter().map(|answer| answer["line"].as_u64().unwrap()).collect::<Vec<_>>(),
        [2, 4, 5, 6]
    );
    let alone = &sandbox.json("query sprinkler Cloudy -e WetGrass=true")["marginals"]["Cloudy"]["true"];
    assert_number(&answers[0]["marginals"]["Cloudy"]["true"], alone.as_f64().unwrap());
    assert_number(&answers[1]["marginals"]["Cloudy"]["true"], 0.5);
    assert!(answers[2]["error"].as_str().unwrap().contains("impossible"));

    let mut piped = sandbox.command("query sprinkler Cloudy --cases -");
    let output = piped.stdin(File::open(sandbox.root().join("cases.csv")).unwrap()).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no answer for 1 row")
    );
    let rows: Vec<_> =
        csv::Reader::from_reader(&output.stdout[..]).into_records().map(Result::unwrap).collect();
    assert!(
        output.stdout.starts_with(b"line,log_evidence,Cloudy=true,Cloudy=false,error,Cloudy likeliest\n")
    );
    assert!(rows[2][4].contains("impossible") && (rows[3][2].parse::<f64>().unwrap() - 0.8).abs() < 1e-12);
}

#[test]
fn a_cell_that_makes_no_sense_fails_the_command_after_the_other_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("cases.csv", "Rain,Note\nmaybe,a\ntrue,b\n");
    sandbox.assert_refused(
        "query sprinkler --cases cases.csv",
        1,
        &["cases.csv, line 2", "`maybe`", "no node: Note"],
    );
    assert_eq!(
        sandbox.run("query sprinkler --cases cases.csv --json").stdout.split(|&byte| byte == b'\n').count(),
        3
    );
}

#[test]
fn fitting_a_networks_own_samples_gives_it_back() {
    let sandbox = Sandbox::new();
    sandbox.text("sample sprinkler -n 30000 --seed 1 -o lawn.csv.gz");
    assert_eq!(sandbox.json("fit sprinkler lawn.csv.gz -o lawn.bif")["cases"], 30_000);
    let [fitted, exact] =
        ["lawn.bif", "sprinkler"].map(|network| sandbox.json(&format!("query {network} -e WetGrass=true")));
    let rain = |answer: &Value| answer["marginals"]["Rain"]["true"].as_f64().unwrap();
    assert!((rain(&fitted) - rain(&exact)).abs() < 0.01);
    assert_eq!(sandbox.text("sample asia -n 5 --seed 1"), sandbox.text("sample asia -n 5 --seed 1"));
    sandbox.assert_refused("sample asia -o lawn.csv.gz", 1, &["--force"]);
}

#[test]
fn a_bare_structure_is_fitted_with_its_comments_kept_and_no_file_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.yaml", STRUCTURE);
    sandbox.write("days.csv", "Rain,Late\nyes,yes\nyes,yes\nyes,no\nyes,\n,\n");
    insta::assert_snapshot!(sandbox.text("fit bare.yaml days.csv -o fitted.yaml"));
    assert!(sandbox.read("fitted.yaml").contains("# Kept."));
    assert_number(&sandbox.json("query fitted.yaml")["marginals"]["Rain"]["yes"], 5.0 / 6.0);
    assert_number(&sandbox.json("query fitted.yaml -e Rain=yes")["marginals"]["Late"]["yes"], 3.0 / 5.0);
    sandbox.assert_refused("fit bare.yaml days.csv -o bare.yaml", 1, &["--force"]);
    sandbox.assert_refused("fit bare.yaml days.csv -o other.yaml --prior -1", 2, &["prior"]);
    sandbox.write("odd.csv", "Rain\nyes\nperhaps\n");
    sandbox.assert_refused(
        "fit bare.yaml odd.csv -o bare.yaml --force",
        1,
        &["odd.csv, line 3", "`perhaps`"],
    );
    assert_eq!(sandbox.read("bare.yaml"), STRUCTURE);
}

const EXPERT: &str = "format: 1
nodes:
  Rain: {p: 0.3}
  Wet: {parents: [Rain], p: [7/10, 0.1]}
  Frogs: {parents: [Wet], noisy_or: [70%], leak: 0.05}  # From the survey.
";

#[test]
fn fitting_keeps_as_written_what_the_cases_cannot_speak_to() {
    let sandbox = Sandbox::new();
    sandbox.write("expert.yaml", EXPERT);
    sandbox.write("dry.csv", "Rain,Wet,Frogs,Days\nfalse,true,,1\nfalse,false,,2\n");
    let fit = |options| {
        sandbox.json(&format!("fit expert.yaml dry.csv -o new.yaml --force --weight Days {options}"))
    };
    let answer = fit("--prior 1");
    assert_eq!(
        (&answer["cases"], &answer["learned"], &answer["kept"]),
        (&json!(3), &json!(["Rain", "Wet"]), &json!(["Frogs"]))
    );
    assert_eq!(sandbox.read("new.yaml"), EXPERT.replace("0.3", "0.2").replace("0.1]", "0.4]"));
    fit("--trust 7 --nodes Wet");
    assert_number(&sandbox.json("query new.yaml -e Rain=false")["marginals"]["Wet"]["true"], 1.7 / 10.0);
    assert!(sandbox.read("new.yaml").contains("Rain: {p: 0.3}"));
    sandbox.assert_refused("fit expert.yaml dry.csv -o other.yaml --nodes Wet,Frog", 2, &["`Frogs`"]);
    sandbox.assert_refused("fit expert.yaml dry.csv -o other.yaml --weight Day", 1, &["`Days`"]);
    sandbox.write("owed.csv", "Rain,NumCases\ntrue,2\nfalse,-1\n");
    sandbox.assert_refused("fit expert.yaml owed.csv -o other.yaml", 1, &["line 3", "`-1`"]);
}

#[test]
fn a_netica_case_file_is_read_with_its_counts_comments_and_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.yaml", STRUCTURE);
    let cases = "// ~->[CASE-1]->~\n// Rain Late\n\nIDnum NumCases\tRain   Late\n1      30\t\tyes    yes // Mondays\n\
                 /* 2 99 no no\n   was a slip */\n3      10\t\t#0     #1\n4      60\t\tno     *\n";
    sandbox.write("days.cas", cases);
    let output = sandbox.run("fit bare.yaml days.cas -o fitted.yaml --prior 0");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_number(&sandbox.json("query fitted.yaml")["marginals"]["Rain"]["yes"], 0.4);
    assert_number(&sandbox.json("query fitted.yaml -e Rain=yes")["marginals"]["Late"]["yes"], 0.75);
    sandbox.write("numbered.cas", cases.replace("#1", "1"));
    sandbox.assert_refused("fit bare.yaml numbered.cas -o other.yaml", 1, &["line 8", "ambiguous"]);
}

#[test]
fn a_retyped_heading_or_accent_is_still_read() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.yaml", "nodes:\n  Mode: {states: [bus, vélo]}\n");
    sandbox.write("trips.csv", "Mode,Num cases\nbus,1\nve\u{301}lo,3\n");
    sandbox.text("fit bare.yaml trips.csv -o fitted.yaml --prior 0");
    assert_number(&sandbox.json("query fitted.yaml")["marginals"]["Mode"]["bus"], 0.25);
}

#[test]
fn a_prediction_passes_its_answer_through_and_does_not_read_it() {
    let sandbox = Sandbox::new();
    sandbox.write("test.csv", "line,Rain,WetGrass,Note\n7,false,1,\"=a, b\"\n");
    let expected = &sandbox.json("query sprinkler Rain -e WetGrass=true")["marginals"];
    let answer = sandbox.json("query sprinkler Rain --cases test.csv");
    assert_number(&answer["marginals"]["Rain"]["true"], expected["Rain"]["true"].as_f64().unwrap());
    assert_eq!(answer["columns"], json!({"line": "7", "Rain": "false", "Note": "=a, b"}));
    let text = sandbox.text("query sprinkler Rain --cases test.csv");
    assert!(
        text.contains(",error,line_2,Rain,Note,Rain likeliest\n")
            && text.ends_with(",,7,false,\"'=a, b\",true\n"),
        "{text}"
    );
    sandbox.write("only.csv", "Rain\nunsure\n");
    assert_number(&sandbox.json("query sprinkler Rain --cases only.csv")["marginals"]["Rain"]["true"], 0.5);
}

#[test]
fn a_column_that_is_nearly_a_node_is_refused_until_it_is_ignored() {
    let sandbox = Sandbox::new();
    for slip in ["WetGras", "wet_grass", "WteGrass", "WetGrass(y/n)"] {
        sandbox.write("slip.csv", format!("Sprinkler,{slip}\ntrue,true\n"));
        for command in ["query sprinkler Rain --cases slip.csv", "fit sprinkler slip.csv -o new.yaml --force"]
        {
            sandbox.assert_refused(command, 1, &[slip, "`WetGrass`", "--ignore"]);
            assert!(sandbox.run(&format!("{command} --ignore {slip}")).status.success());
        }
    }
    sandbox.write("both.csv", "WetGrass,WetGras,Region\ntrue,x,y\n");
    assert!(sandbox.run("query sprinkler Rain --cases both.csv").status.success());

    let mut explorer = explorer("sprinkler", SMALL);
    assert_shows(explorer.paste("Sprinkler,WetGras\ntrue,true\n"), "Ignore the column?");
    assert_shows(explorer.press("i"), "Columns ignored: WetGras");
}

#[test]
fn paging_leaves_out_the_query() {
    let mut explorer = explorer("sprinkler", LARGE);
    explorer.press("i X / =Cloudy Enter t").paste("Cloudy,Rain\nfalse,true\n").press(">");
    assert_shows(&explorer, "The answer is held back: Cloudy = false");
    assert_shows(&explorer, "P(evidence) = 0.5");
}

#[test]
fn the_explorer_keeps_the_tables_that_have_no_column() {
    let mut explorer = explorer("sprinkler", LARGE);
    explorer.press("X").paste("Cloudy\ntrue\ntrue\n").press("F").type_text("trust 2").press("Enter");
    assert_shows(&explorer, "Learned 1 table and kept 3");
    assert_shows(
        explorer.press("/ =Cloudy Enter"),
        "Of 2 cases, 2 had Cloudy = true. With the prior, that gives",
    );
    assert_shows(explorer.press("i"), "Beta(2+1, 0+1)");
    assert_shows(explorer.press("/ =Rain Enter"), "Rain was kept as written");
}

#[test]
fn paging_makes_each_case_the_evidence() {
    let sandbox = Sandbox::new();
    let (file, mut explorer) = (sandbox.write("lawn.csv", LAWN), explorer("sprinkler", LARGE));
    explorer.press("o").type_text(file.to_str().unwrap()).press("Enter");
    assert_shows(&explorer, "lawn.csv holds 5 cases");
    assert_shows(explorer.press("> > > <"), "Case 2 (line 3)");
    assert_shows(explorer.press(":data.case =5 Enter i"), "P(evidence) = 0.7");
    assert_hides(explorer.press("X"), "Case 5");
    assert_shows(explorer.paste("Rain\nsoon\n"), "`soon` is not a state");
    assert_shows(explorer.press("Esc"), "lawn.csv holds 5 cases");
}

fn learned(config: &Config, size: (u16, u16)) -> Headless {
    let mut explorer = explorer_with(config, "sprinkler", size);
    explorer.press("X").paste(LAWN).press("F Enter");
    explorer
}

#[test]
fn learning_is_one_edit_and_shows_each_rows_posterior() {
    insta::assert_snapshot!(learned(&Config::default(), SMALL).press("Tab !").screen());
    insta::assert_snapshot!(learned(&ascii(), LARGE).press("i Tab ! Down Down").screen());
    let mut explorer = learned(&Config::default(), LARGE);
    assert_shows(&explorer, "(unsaved)");
    assert_shows(explorer.press("u"), "Not in use");
    assert_hides(&explorer, "(unsaved)");
}

#[test]
fn the_cases_follow_the_network_as_it_is_edited() {
    let mut explorer = learned(&Config::default(), LARGE);
    assert_shows(explorer.press("r =Storm Enter"), "No column for: Storm");
    assert_hides(explorer.press("u >"), "No column");
    assert_shows(&explorer, "Case 1");
}

#[test]
fn a_small_screen_still_warns_of_a_node_that_no_case_shows() {
    let mut explorer = explorer("sprinkler", SMALL);
    explorer
        .paste("Sprinkler,Rain,WetGrass\ntrue,false,true\nfalse,true,true\n")
        .press("F")
        .type_text("nodes all")
        .press("Enter");
    assert_shows(explorer.press("/ =WetGrass Enter"), "Take care: no case shows Cloudy");
}

#[test]
fn a_header_that_looks_like_data_is_not_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("coin.csv", "y\nyes\nno\nno\n");
    assert_eq!(
        sandbox.json("conjugate beta-bernoulli --prior a=1,b=1 --data coin.csv")["posterior"]["a"],
        2.0
    );
    sandbox.write("years.csv", "Town,2024\nA,1\nB,5\nC,6\n");
    sandbox.assert_refused("gaussian --data years.csv", 1, &["line 1", "Town, 2024", "header or data"]);
    assert_eq!(sandbox.json("gaussian --data years.csv --column 2024")["n"], 3);
}

#[test]
fn no_column_or_first_value_is_dropped_in_silence() {
    let sandbox = Sandbox::new();
    let late: String =
        (0..300).map(|x| format!("{x},{}\n", if x < 200 { "" } else { ["1", "2"][x % 2] })).collect();
    sandbox.write("late.csv", format!("x,y\n{late}"));
    assert_eq!(sandbox.json("gaussian --data late.csv")["variables"], serde_json::json!(["x", "y"]));
    sandbox.write("dashes.csv", "x,y\n1,2\n2,-\n3,-\n4,-\n5,1\n");
    sandbox.assert_refused("gaussian --data dashes.csv", 1, &["line 3", "`-`"]);
    sandbox.write("unit.csv", "1.5cm\n2\n3\n");
    sandbox.assert_refused(
        "conjugate gamma-poisson --prior a=1,b=1 --data unit.csv",
        1,
        &["line 1", "1.5cm"],
    );
    sandbox.write("slip.csv", "haeds\ntails\nheads\n");
    sandbox.assert_refused(
        "conjugate beta-bernoulli --prior a=1,b=1 --data slip.csv",
        1,
        &["line 1", "`haeds`"],
    );
}

#[test]
fn a_title_may_hold_a_comma() {
    let sandbox = Sandbox::new();
    sandbox.write("titled.csv", "Heights, class 3\nx,y\n1,2\n2,1\n3,5\n");
    assert_eq!(sandbox.json("gaussian --data titled.csv")["variables"], serde_json::json!(["x", "y"]));
}
