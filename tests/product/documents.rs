//! `--format`, on every command that answers.

use crate::support::Sandbox;

#[test]
fn every_answer_is_one_document_with_its_figure_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write("calls.csv", "id,JohnCalls\n51.50735123,true\n");
    sandbox.write("days.csv", "Umbrella\ntrue\ntrue\n");
    sandbox.text("sample burglary -n 300 --seed 1 -o cases.csv");
    for (command, figure) in [
        ("query burglary Burglary -e JohnCalls=true", "0.0162"),
        ("query burglary Burglary Alarm --joint", "Alarm"),
        ("query burglary Alarm --method weighting --seed 1", "standard error"),
        ("query bottling Water --between 495,inf", "Water"),
        ("query burglary Burglary --cases calls.csv", "51.50735123"),
        ("compare burglary Burglary", "0.284"),
        ("track umbrella --series days.csv", "0.883"),
        ("check asia", "8 nodes"),
        ("sample burglary -n 2", "JohnCalls"),
        ("fit burglary cases.csv -o fitted.yaml --force", "300"),
        ("learn cases.csv -o learned.yaml --force", "300"),
        ("coins --tosses 10 --seed 1", "0.025"),
        ("gaussian --mean 0,0 --cov 1,0.8;0.8,1 --given x2=1.1", "0.88"),
        ("conjugate beta-bernoulli --prior a=2,b=3 --values HHTH", "0.555"),
    ] {
        for format in ["markdown", "latex", "csv"] {
            let text = sandbox.text(&format!("{command} --format {format}"));
            assert!(text.contains(figure), "{command} as {format}:\n{text}");
            assert_eq!(text.matches(r"\documentclass").count(), usize::from(format == "latex"), "{command}");
        }
    }
}

#[test]
fn rows_of_posteriors_stand_alone_and_keep_users_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("n.yaml", "nodes:\n  '=A|B': {p: {'*x': 0.123456789, y: 0.876543211}}\n");
    let rows = "node,state,probability\n\"'=A|B\",*x,0.123456789\n\"'=A|B\",y,0.876543211\n";
    assert_eq!(sandbox.text("query n.yaml --format csv"), rows);
    assert!(sandbox.text("query n.yaml --format markdown").contains(r"| =A\|B | \*x | 0.1235 |"));
    assert!(sandbox.text("sample n.yaml -n 1 --format markdown").starts_with(r"| =A\|B |"));
}

#[test]
fn a_tornado_chart_becomes_a_table() {
    let sandbox = Sandbox::new();
    sandbox.write("n.yaml", "nodes:\n  A: {p: 0.5}\n");
    let document = sandbox.text("explain n.yaml A --format markdown");
    assert!(document.contains("| P(A=true) | 0.5 | 33.3% | 66.7% |"), "{document}");
}

#[test]
fn it_is_refused_where_it_means_nothing_or_the_rows_are_too_many() {
    let sandbox = Sandbox::new();
    sandbox.assert_refused("burglary --format latex", 2, &["--format"]);
    sandbox.assert_refused("check asia --format csv --json", 2, &["only one"]);
    sandbox.assert_refused("sample asia -n 1e6 --format markdown", 1, &["limit", "leave out --format"]);
}
