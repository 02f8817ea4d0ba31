//! Networks that repeat in time: nodes at steps in every command, and `track`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{Sandbox, assert_number};

const TWO_UMBRELLAS: f64 = 0.883_357_041_251_778;

#[test]
fn a_network_is_unrolled_to_the_last_step_that_any_argument_names() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("query umbrella Rain@1 -e Umbrella@0=true -e Umbrella@1!=false");
    assert_number(&answer["marginals"]["Rain@1"]["true"], TWO_UMBRELLAS);
    let nodes = |arguments| sandbox.json(arguments)["marginals"].as_object().unwrap().len();
    assert_eq!(
        ["query umbrella", "query umbrella --do Rain@2=true", "query umbrella --steps 5"].map(nodes),
        [2, 6, 10]
    );
    assert_eq!(sandbox.json("independent umbrella Rain@0 Rain@1 --given Rain@7")["independent"], false);
    sandbox.text("steps umbrella Rain@0 --order Rain@3,Rain@2");
}

#[test]
fn a_wrong_step_is_answered_with_what_to_type() {
    let sandbox = Sandbox::new();
    sandbox.write("late.csv", "Umbrella@0,Rain@0,Umbrella@4\ntrue,,true\n");
    for (arguments, words) in [
        ("query umbrella --cases late.csv", "--steps 5"),
        ("query umbrella Rain", "`Rain@0`"),
        ("query umbrella -e Umbrella=true", "`Umbrella@0`"),
        ("query umbrella Rain@-1", "from `Rain@0` to `Rain@499999`"),
        ("query umbrella Rain@1000000000000", "`track`"),
        ("query umbrella Rain@5 --steps 3", "--steps 6"),
        ("query umbrella --steps 0", "from 1"),
        ("query umbrella --steps 9999999", "500,000 steps"),
        ("mpe burglary --steps 3", "`Rain@-1`"),
    ] {
        sandbox.assert_refused(arguments, 2, &[words]);
    }
}

#[test]
fn check_counts_one_step() {
    let text = Sandbox::new().text("check umbrella");
    assert!(text.contains("2 nodes, 2 edges (1 from the step before), 5 numbers"), "{text}");
}

#[test]
fn the_library_unrolls_for_each_question() {
    let model = bayescope::load("umbrella").unwrap();
    let mut inference = model.inference().unwrap();
    let (_, first_day) = model.scenarios().last().unwrap();
    assert_eq!(inference.posteriors(&first_day).unwrap().len(), 2);
    let evidence = first_day.observe("Umbrella@1", "true");
    assert!((inference.posterior("Rain@40", &evidence).unwrap()["true"] - 0.5).abs() < 1e-12);
    assert!((inference.posterior("Rain@1", &evidence).unwrap()["true"] - TWO_UMBRELLAS).abs() < 1e-12);
    assert!(inference.posterior("Rain", &evidence).unwrap_err().to_string().contains("`Rain@0`"));
}

fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn track_filters_predicts_smooths_and_decodes() {
    let sandbox = Sandbox::new();
    sandbox.write("days.csv", "Step;Umbrella\n0;yes\n1;yes\n");
    let track = |options: &str| sandbox.text(&format!("track umbrella Rain --series days.csv {options}"));
    let (filtered, smoothed) =
        (json_lines(&track("--steps 3 --json")), json_lines(&track("--show smoothed --json")));
    assert_number(&filtered[1]["marginals"]["Rain"]["true"], TWO_UMBRELLAS);
    assert_number(&filtered[2]["marginals"]["Rain"]["true"], 0.3 + 0.4 * TWO_UMBRELLAS);
    assert_number(&smoothed[0]["marginals"]["Rain"]["true"], TWO_UMBRELLAS);
    assert_number(&smoothed[0]["log_evidence"], 0.3515f64.ln());
    assert!(track("").starts_with("step,log_evidence,Rain=true,Rain=false\n0,-0.597"));
    assert_eq!(track("--show likeliest"), "step,Rain\n0,true\n1,true\n");
    assert!(sandbox.run("track umbrella --series days.csv").stderr.is_empty());

    sandbox.write("radar.csv", "Radar reading\n700\n");
    let position = &sandbox.json("track tracking --series radar.csv")["moments"]["Position"];
    assert_number(&position["mean"], 660.0);
    assert_number(&position["variance"], 2000.0);
}

#[test]
fn an_empty_line_of_one_column_is_a_step() {
    let sandbox = Sandbox::new();
    let track = |text: &str| {
        sandbox.write("days.csv", text);
        sandbox.text("track umbrella --series days.csv")
    };
    for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
        assert_eq!(
            track(&"Umbrella\n\ntrue\n\n\nfalse\n\n".replace('\n', ending)),
            track("Umbrella\nNA\ntrue\nNA\nNA\nfalse\nNA")
        );
    }
    assert_eq!(track("Umbrella\n\n\n").lines().count(), 3);
}

#[test]
fn steps_that_a_step_column_passes_over_are_unseen() {
    let sandbox = Sandbox::new();
    let track = |text: &str| {
        sandbox.write("days.csv", text);
        sandbox.text("track umbrella --series days.csv")
    };
    let expected = track("Umbrella\ntrue\nNA\nNA\nfalse\n");
    assert_eq!(track("step,Umbrella\n0,true\n3,false\n,\n"), expected);
    assert_eq!(track("Umbrella,Step\ntrue,1\nfalse,4\n"), expected);
    assert_eq!(track("step,Umbrella\n2,true\n"), track("Umbrella\nNA\nNA\ntrue\n"));
}

#[test]
fn each_row_of_a_slow_pipe_is_answered_as_it_comes() {
    let sandbox = Sandbox::new();
    for (arguments, column) in
        [("track umbrella --series -", "Umbrella"), ("query burglary --cases -", "Alarm")]
    {
        let mut command = sandbox.command(&format!("{arguments} --json"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        writeln!(input, "{column}").unwrap();
        for row in ["true", "false", "NA"] {
            writeln!(input, "{row}").unwrap();
            assert!(answers.recv_timeout(Duration::from_secs(60)).unwrap().contains("marginals"));
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn track_says_why_it_cannot_follow_a_series() {
    let sandbox = Sandbox::new();
    sandbox.write("worn.yaml", "nodes:\n  Fix: {options: [yes, no]}\n  Worn: {parents: [Fix, Worn@-1], p: [0, 0, 1, 0.1], first: [0, 0]}");
    sandbox.write(
        "switch.yaml",
        "nodes:
  Mode: {parents: [Mode@-1], p: [0.9, 0.1], first: 0.5}
  Level:
    parents: [Mode, Level@-1]
    normal: [{mean: 0, slopes: {Level@-1: 0.5}, sd: 1}, {mean: 3, slopes: {Level@-1: 1}, sd: 1}]
    first: [{mean: 0, sd: 1}, {mean: 3, sd: 1}]
  Gauge: {parents: [Level], normal: {mean: 0, slopes: {Level: 1}, sd: 1}}",
    );
    for (arguments, series, status, words) in [
        (
            "worn.yaml",
            "Fix,Worn\nno,false\nno,true\n\nno,false\n",
            1,
            &["line 5", "step 2", "Fix=no, Worn=false"][..],
        ),
        ("worn.yaml --show smoothed", "Fix,Worn\nno,true\n", 1, &["line 2", "impossible at step 0"]),
        ("worn.yaml", "Worn\nfalse\n", 1, &["`Fix`", "`decide"]),
        (
            "switch.yaml",
            "Gauge\n1\n2\n",
            1,
            &["`Mode`", "`Level`", "without bound", "`query` can still do 16 steps"],
        ),
        ("switch.yaml --show likeliest", "Level\n1\n2\n", 1, &["discrete"]),
        ("umbrella", "Rain,Umbrela\ntrue,true\n", 1, &["`Umbrela` is nearly `Umbrella`"]),
        ("umbrella", "Umbrella\ntrue\nmaybe\n", 1, &["line 3", "`maybe`"]),
        ("umbrella", "step,Umbrella\n0,true\n1,true\n1,true\n", 1, &["line 4", "step 1 follows step 1"]),
        ("umbrella", "step,Umbrella\n1,true\n0,true\n", 1, &["line 3", "step 0 follows step 1"]),
        ("umbrella", "step,Umbrella\n0,true\n1,true\n0,true\n", 1, &["line 4", "one series at a time"]),
        ("umbrella", "step,Umbrella\n0,true\n,true\n", 1, &["line 3", "whole number"]),
        ("umbrella", "step,Umbrella\n1e12,true\n", 1, &["line 2", "passes over"]),
        ("umbrella --steps 1", "Umbrella\ntrue\ntrue\n", 2, &["--steps"]),
        ("umbrella --show smoothed --steps 10000000000", "Umbrella\n", 1, &["memory", "filtering"]),
        ("umbrella Rain@1", "Umbrella\n", 2, &["did you mean `Rain`"]),
        ("burglary", "Alarm\ntrue\n", 2, &["`query`"]),
    ] {
        sandbox.write("series.csv", series);
        sandbox.assert_refused(&format!("track {arguments} --series series.csv"), status, words);
    }
    for seen in ["Level\n1\n2\n3\n", "Mode,Gauge\ntrue,1\nfalse,2\ntrue,\n"] {
        sandbox.write("series.csv", seen);
        assert_eq!(sandbox.text("track switch.yaml --series series.csv --show smoothed").lines().count(), 4);
    }
}

#[test]
fn the_library_follows_a_series() {
    let inference = bayescope::load("umbrella").unwrap().inference().unwrap();
    let series = inference.series().unwrap().with_states("Umbrella", [0, 0, 1, 0, 0].map(Some)).unwrap();
    assert_eq!(series.likeliest(&["Rain"]).unwrap(), [[0, 0, 1, 0, 0]]);
    let mut rain = Vec::new();
    series.smooth(&["Umbrella", "Rain"], |step| rain.push((step.of(1)[0] * 1e3).round())).unwrap();
    assert_eq!(rain, [867.0, 820.0, 307.0, 820.0, 867.0]);
    assert!(matches!(series.with_states("Rain", [Some(2)]), Err(bayescope::Error::UnknownState { .. })));

    let series = bayescope::load("tracking").unwrap().inference().unwrap().series().unwrap();
    assert!(series.clone().with_numbers("Radar", [Some(f64::INFINITY)]).is_err());
    let mut means = Vec::new();
    let series = series.with_numbers("Radar", [Some(700.0)]).unwrap().with_steps(2);
    series.filter(&["Position"], |step| means.push(step.of(0)[0].round())).unwrap();
    assert_eq!(means, [660.0, 680.0]);
}
