//! The library's front door: its answers against sums done by hand, and each kind of error.

use approx::assert_relative_eq;
use bayescope::{Error, Evidence, Format, Model, SamplingMethod};

use crate::support::{Sandbox, structure, table};

/// P(Wet) = 0.25 * 0.9 + 0.75 * 0.2 = 0.375.
const LAWN: &str = "nodes:\n  Rain: {p: 0.25}\n  Wet: {title: Wet lawn, parents: [Rain], p: [0.9, 0.2]}\n";

fn lawn() -> Model {
    Model::parse(LAWN).unwrap()
}

fn wet() -> Evidence {
    Evidence::new().observe("Wet", "true")
}

/// Asserts that `result` is an error of this pattern whose message has `words`.
macro_rules! assert_error {
    ($result:expr, $words:expr, $($pattern:tt)+) => {
        let error = $result.map(drop).unwrap_err();
        assert!(matches!(&error, $($pattern)+) && error.to_string().contains($words), "{error:?}");
    };
}

#[test]
fn each_kind_of_evidence_gives_its_posterior() {
    for (evidence, rain) in [
        (Evidence::new(), 0.25),
        (wet(), 0.6),
        (Evidence::new().rule_out("wet lawn", "FALSE"), 0.6),
        (Evidence::new().likelihood("Wet", [2.0, 1.0]), 0.475 / 1.375),
        (Evidence::new().intervene("Wet", "true"), 0.25),
    ] {
        assert_relative_eq!(lawn().posterior("Rain", &evidence).unwrap()["true"], rain, epsilon = 1e-12);
    }
}

#[test]
fn one_inference_answers_every_question() {
    let mut inference = lawn().inference().unwrap();
    let all = inference.posteriors(&wet()).unwrap();
    assert_eq!((all[1].node(), Vec::from_iter(all[1].iter())), ("Wet", vec![("true", 1.0), ("false", 0.0)]));
    assert_relative_eq!(all[0]["false"], 0.4, epsilon = 1e-12);
    assert_eq!((all[0].get("maybe"), all[0].standard_error("true")), (None, None));
    assert_relative_eq!(inference.log_evidence(&wet()).unwrap(), 0.375f64.ln(), epsilon = 1e-12);
    let mpe = inference.mpe(&wet()).unwrap();
    assert_eq!([&mpe.states["Rain"], &mpe.states["Wet"]], ["true", "true"]);
    assert_relative_eq!(mpe.log_joint, 0.225f64.ln(), epsilon = 1e-12);
    for method in [SamplingMethod::Rejection, SamplingMethod::Weighting, SamplingMethod::Gibbs] {
        let rain = inference.estimate("Rain", &wet(), method, 20_000, 1).unwrap();
        let error = rain.standard_error("true").unwrap();
        assert!(error < 0.02 && (rain["true"] - 0.6).abs() <= 4.0 * error + 1e-12, "{rain:?} {error}");
    }
}

#[test]
fn a_model_is_inspected_saved_and_read_back() {
    let (sandbox, model) = (Sandbox::new(), lawn());
    let path = sandbox.root().join("lawn.xdsl.gz");
    assert!(model.save(&path).unwrap().is_empty());
    let again = bayescope::load(path).unwrap();
    let node = again.node("Wet").unwrap();
    assert_eq!((node.title(), node.parents()), (Some("Wet lawn"), vec!["Rain"]));
    assert_eq!(node.table(), Some(vec![0.9, 0.1, 0.2, 0.8]));
    assert!(model.write(Format::Uai).unwrap().notes[1].contains("no names"));
    let rescaled = Model::parse("nodes:\n  A: {p: [0.33, 0.66]}").unwrap();
    assert_eq!(rescaled.warnings(), ["text, line 2: node `A`: the row sums to 0.99 and was rescaled to 1"]);
}

#[test]
fn tables_are_fitted_to_cases() {
    let (sandbox, empty) = (Sandbox::new(), structure("nodes:\n  Rain:\n  Wet: {parents: [Rain]}\n"));
    let cases = sandbox
        .write("cases.csv", "Rain,Wet,Town\ntrue,true,a\nfalse,true,b\nfalse,false,c\nfalse,false,d\n");
    let fitted = empty.fit(&cases, 1.0).unwrap();
    assert_relative_eq!(&table(&fitted, 1)[..], &[2.0 / 3.0, 1.0 / 3.0, 0.4, 0.6][..]);
    assert_eq!(fitted.warnings(), ["ignored the columns that name no node: Town"]);
    assert_eq!(table(&empty.fit(&cases, 0.0).unwrap(), 0), [0.25, 0.75]);
    assert_error!(empty.inference(), "no table", Error::Node { node, row: None, .. } if node == "Rain");
    assert_error!(empty.fit(&cases, f64::NAN), "prior", Error::Invalid { .. });
    let bad = sandbox.write("bad.csv", "Rain,Wet\ntrue,true\ntrue,damp\n");
    assert_error!(empty.fit(bad, 1.0), "`damp`", Error::File { line: Some(3), .. });
}

#[test]
fn an_error_in_a_file_names_the_file_row_or_cycle() {
    assert_error!(bayescope::load("absent.bif"), "no such file", Error::File { file, .. } if file == "absent.bif");
    assert_error!(Model::parse("nodes:\n  A: {q: 1}"), "`q`", Error::File { line: Some(2), .. });
    let bad_row = Model::parse(&LAWN.replace("0.2]", "[0.2, 0.2]]"));
    assert_error!(bad_row, "line 3", Error::Node { node, row: Some(1), .. } if node == "Wet");
    let bif = "variable A { type discrete [1] { a }; } variable B { type discrete [1] { b }; }
        probability (A | B) { table 1; } probability (B | A) { table 1; }";
    for text in ["nodes:\n  A: {parents: [B]}\n  B: {parents: [A]}", bif] {
        assert_error!(Model::parse(text), "text, line", Error::Cycle { cycle, .. } if cycle == "A -> B -> A");
    }
    assert_error!(lawn().write(Format::Dsc), "not written", Error::Invalid { .. });
    assert_error!(lawn().save(Sandbox::new().root().join("lawn.txt")), ".yaml", Error::File { .. });
}

#[test]
fn an_error_in_a_question_names_its_cause() {
    let ask = |evidence| lawn().posterior("Rain", &evidence);
    assert_error!(lawn().posterior("Rainn", &wet()), "`Rain`", Error::UnknownNode { name, .. } if name == "Rainn");
    assert_error!(ask(wet().observe("Rain", "x")), "true, false", Error::UnknownState { state, .. } if state == "x");
    assert_error!(ask(wet().observe("Wet", "false")), "contradict", Error::Finding { node, .. } if node == "Wet");
    assert_error!(ask(wet().likelihood("Rain", [1.0])), "needs 2", Error::Finding { .. });

    let mut dry = Model::parse(&LAWN.replace("0.2]", "0]")).unwrap().inference().unwrap();
    let never = wet().observe("Rain", "false");
    assert_error!(dry.mpe(&never), "impossible", Error::Impossible { conflict, .. } if conflict == &["Rain", "Wet"]);
    assert_eq!(dry.log_evidence(&never), Ok(f64::NEG_INFINITY));
    assert_error!(
        dry.estimate("Rain", &never, SamplingMethod::Rejection, 10, 1),
        "none of",
        Error::Sampling { .. }
    );
    assert_error!(dry.estimate("Rain", &wet(), SamplingMethod::Gibbs, 0, 1), "from 1", Error::Invalid { .. });

    let zeros = Model::parse(&LAWN.replace("0.2]", "[0, 0]]")).unwrap();
    assert_error!(zeros.posterior("Wet", &Evidence::new()), "all zeros", Error::Node { row: Some(1), .. });
    let mut cramped = bayescope::load("asia").unwrap().inference().unwrap().with_memory_limit(1);
    assert_error!(cramped.posteriors(&Evidence::new()), "memory", Error::Memory { limit: 1, .. });
}
