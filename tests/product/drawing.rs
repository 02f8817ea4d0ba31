//! `sample`, estimates and `query --cases` on networks with numbers, decisions and time.

use serde_json::Value;

use crate::support::{SMALL, Sandbox, assert_number, assert_shows, explorer};

/// The cells of the column called `name`.
fn column(text: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let at = reader.headers().unwrap().iter().position(|heading| heading == name).expect(name);
    reader.records().map(|row| row.unwrap()[at].to_owned()).collect()
}

fn share(cells: &[String], wanted: &str) -> f64 {
    cells.iter().filter(|cell| *cell == wanted).count() as f64 / cells.len() as f64
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn an_estimate_has_moments_and_areas_however_far_out_the_reading() {
    let sandbox = Sandbox::new();
    for (method, reading) in [("weighting", 678), ("gibbs", 678), ("weighting", 1400), ("gibbs", 0)] {
        let query = format!("query bottling Water -e Scale={reading} --between 495,inf");
        let exact = sandbox.json(&query);
        let found = sandbox.json(&format!("{query} --method {method} --samples 5000 --seed 1"));
        for key in ["mean", "variance"] {
            let miss = number(&found["moments"]["Water"][key]) - number(&exact["moments"]["Water"][key]);
            assert!(miss.abs() < 4.0 * number(&found["moment_errors"]["Water"][key]), "{found}");
        }
        let miss = number(&found["probability"]) - number(&exact["probability"]);
        assert!(miss.abs() < 4.0 * number(&found["probability_error"]), "{found}");
    }
    sandbox.assert_refused("query bottling -e Scale=678 --method rejection", 1, &["reading", "weighting"]);
    sandbox.assert_refused("query bottling Nozzle --between 0,1 --method gibbs", 2, &["not Gaussian"]);
    sandbox.assert_refused("query oil Cost --method gibbs", 1, &["utility"]);
}

#[test]
fn cases_are_drawn_under_the_findings_and_the_best_plan() {
    let sandbox = Sandbox::new();
    let text = sandbox.text("sample burglary -e JohnCalls=true -e MaryCalls=true -n 4000 --seed 1");
    assert!(text.starts_with("Burglary,Earthquake,Alarm,JohnCalls,MaryCalls\n"));
    assert!((share(&column(&text, "Burglary"), "true") - 0.284).abs() < 0.025);
    let text = sandbox.text("sample bottling -e Scale=0 --do Glass=200 -n 50 --seed 1");
    assert_eq!(
        [share(&column(&text, "Nozzle"), "clogged"), share(&column(&text, "Glass"), "200.0")],
        [1.0; 2]
    );
    assert_eq!(share(&column(&sandbox.text("sample oil -n 20"), "Test"), "test"), 1.0);
    let impossible = "sample sprinkler -e Rain=false -e Sprinkler=false -e WetGrass=true";
    sandbox.assert_refused(impossible, 1, &["impossible", "WetGrass=true"]);
}

#[test]
fn a_series_goes_on_from_its_findings_and_is_read_back() {
    let sandbox = Sandbox::new();
    sandbox
        .text("sample umbrella --steps 3 -n 3000 -e Umbrella@0=true -e Umbrella@1=true --seed 1 -o days.csv");
    let text = sandbox.read("days.csv");
    assert_eq!(column(&text, "step")[..4], ["0", "1", "2", "0"]);
    for (step, p) in [(1, 0.883), (2, 0.653)] {
        let rain: Vec<_> = column(&text, "Rain").into_iter().skip(step).step_by(3).collect();
        assert!((share(&rain, "true") - p).abs() < 0.03);
    }
    sandbox.text("sample umbrella -n 5000 --seed 1 -o long.csv");
    sandbox.text("fit umbrella long.csv -o fitted.yaml");
    let stays = sandbox.json("query fitted.yaml Rain@1 --do Rain@0=true");
    assert!((number(&stays["marginals"]["Rain@1"]["true"]) - 0.7).abs() < 0.03);
    sandbox.text("sample tracking -n 30 -o path.csv");
    assert_eq!(sandbox.text("track tracking --series path.csv --json").lines().count(), 30);
    sandbox.assert_refused("sample umbrella -n 3 -e Rain@5=true", 2, &["--steps 6"]);
}

#[test]
fn a_decision_at_each_step_follows_the_plan_for_the_whole_series() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lamp.yaml",
        "nodes:\n  Lit: {parents: [Press@-1], p: [1, 0], first: 0}\n  Press: {options: [on, off]}\n  \
         Light: {parents: [Lit], utility: [5, 0]}\n  Effort: {parents: [Press], utility: [-1, 0]}",
    );
    assert_eq!(sandbox.text("sample lamp.yaml -n 3"), "step,Lit,Press\n0,false,on\n1,true,on\n2,true,off\n");
}

#[test]
fn a_table_of_cases_gets_moments_and_the_likeliest_state() {
    let sandbox = Sandbox::new();
    sandbox.write("bottles.csv", "id,Scale\nA,670\nB,heavy\nC,705\n");
    let output = sandbox.run("query bottling Nozzle Water --cases bottles.csv").stdout;
    let text = String::from_utf8(output).unwrap();
    assert!(text.starts_with(
        "line,log_evidence,Nozzle=clear,Nozzle=clogged,Water mean,Water sd,error,id,Nozzle likeliest\n"
    ));
    assert_eq!(column(&text, "Nozzle likeliest"), ["clogged", "", "clear"]);
    let exact = sandbox.json("query bottling Water -e Scale=670");
    assert_number(&exact["moments"]["Water"]["mean"], column(&text, "Water mean")[0].parse().unwrap());

    sandbox.write("calls.csv", "JohnCalls,Payoff\ntrue,-20\n");
    let text = sandbox.text("query burglary --cases calls.csv");
    assert!(text.contains("MaryCalls=false,error,Payoff\n"), "{text}");
    assert_eq!(sandbox.json("query burglary Alarm --cases calls.csv")["likeliest"]["Alarm"], "false");
}

#[test]
fn a_long_table_passes_every_cell_through_in_order() {
    let sandbox = Sandbox::new();
    let ids: Vec<_> = (0..9000).map(|id| format!("patient number {id} of a long list")).collect();
    let row = |(at, id)| format!("{},true, {id} \r\n", ["true", "false", ""][at % 3]);
    sandbox.write(
        "long.csv",
        format!("Alarm,Burglary,id\r\n{}", ids.iter().enumerate().map(row).collect::<String>()),
    );
    let text = sandbox.text("query burglary Burglary --cases long.csv");
    assert_eq!((column(&text, "id"), share(&column(&text, "Burglary"), "true")), (ids, 1.0));
    let answers = column(&text, "Burglary=true");
    assert!(answers.chunks(3).all(|three| three == &answers[..3]) && answers[0].starts_with("0.3735"));
}

#[test]
fn the_sample_tab_follows_a_mean_a_decision_and_a_step() {
    for (example, words) in
        [("bottling", "the mean of"), ("oil", "the chance of"), ("umbrella", "the chance of")]
    {
        let mut explorer = explorer(example, SMALL);
        assert_shows(explorer.press(":sample.show").tick(5), &format!("samples put {words}"));
    }
}
