//! Samples, step by step.

use bayescope::program::Slip;
use serde_json::json;

use super::tab::assert_says;
use super::{COPY, WEATHER};
use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_number, assert_shows, explorer, explorer_with};

const WET: &str = "steps sprinkler Rain -e Sprinkler=true -e WetGrass=true";

#[test]
fn rejection_stops_at_the_first_disagreement_and_drops_an_unfinished_sample() {
    let answer =
        Sandbox::new().json(&format!("{WET} --method rejection --random 0.3,0.1,0.5,0.4,0.1,0.9,0.7"));
    let samples = answer["samples"].as_array().unwrap();
    assert_eq!(
        samples[0],
        json!({"states": {"Cloudy": "true", "Sprinkler": "false"}, "rejected": true, "random": [0.3, 0.1]})
    );
    assert_eq!((samples.len(), &samples[1]["rejected"]), (2, &json!(false)));
    assert_eq!(answer["estimate"], json!({"true": 1.0, "false": 0.0}));
}

#[test]
fn weighting_multiplies_in_what_is_observed() {
    let answer = Sandbox::new().json(&format!("{WET} --method weighting --random 0.3,0.5,0.7,0.5"));
    assert_number(&answer["samples"][0]["weight"], 0.1 * 0.99);
    assert_number(&answer["estimate"]["true"], 0.099 / (0.099 + 0.45));
}

#[test]
fn gibbs_redraws_in_file_order_from_the_blanket() {
    let answer = Sandbox::new().json(&format!("{WET} --start Cloudy=true,Rain=false --random 0.5,0.1"));
    assert_number(&answer["samples"][0]["conditional"]["true"], 0.01 / 0.21);
    assert_eq!(answer["samples"][1]["states"], json!({"Cloudy": "false", "Rain": "true"}));
}

#[test]
fn the_numbers_of_a_seed_replay_the_same_samples() {
    let sandbox = Sandbox::new();
    sandbox.write("w.yaml", WEATHER);
    for method in ["rejection", "weighting", "gibbs"] {
        let question =
            format!("steps w.yaml Season -e Sky!=snow --soft Ice=2,0.5 --do Umbrella=true --method {method}");
        let seeded = sandbox.json(&format!("{question} --seed 4 --samples 30"));
        let samples = seeded["samples"].as_array().unwrap();
        let numbers: Vec<_> = samples
            .iter()
            .flat_map(|sample| sample["random"].as_array().unwrap())
            .map(|u| u.to_string())
            .collect();
        assert_eq!(
            sandbox.json(&format!("{question} --random {}", numbers.join(",")))["samples"],
            seeded["samples"]
        );
    }
}

#[test]
fn a_decision_takes_no_number_and_a_series_is_unrolled() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("steps oil Drill --method weighting --random 0.9,0.1");
    assert_eq!(
        answer["samples"][0]["states"],
        json!({"Oil": "soaking", "Test": "test", "Result": "closed", "Drill": "drill"})
    );
    sandbox.assert_refused("steps oil Oil --method gibbs", 1, &["decision", "--method weighting"]);
    let answer = sandbox.json(
        "steps umbrella Rain@1 -e Umbrella@0=true -e Umbrella@1=true --method weighting --random 0.1,0.8",
    );
    assert_number(&answer["samples"][0]["weight"], 0.9 * 0.2);
}

#[test]
fn samples_that_count_for_nothing_give_no_estimate() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.yaml", COPY);
    for (method, words) in [
        ("rejection --random 0.9,0.5", "Every sample was rejected"),
        ("weighting --random 0.9,0.5", "Every weight is 0"),
        ("weighting --random 0.9", "ran out"),
    ] {
        let question = format!("steps copy.yaml C -e B=true --method {method}");
        assert_eq!(sandbox.json(&question)["estimate"], json!(null));
        assert!(sandbox.text(&question).contains(words));
    }
    let fixed =
        sandbox.json("steps copy.yaml C -e A=true -e B=true -e C=true --method weighting --random 0.5");
    assert_eq!(fixed["samples"].as_array().unwrap().len(), 1);
}

#[test]
fn what_makes_no_sense_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("copy.yaml", COPY);
    for (arguments, status, words) in [
        ("copy.yaml C -e B=true --start A=false", 1, "cannot start"),
        ("copy.yaml C -e B=true --start B=false", 1, "contradict"),
        ("copy.yaml --scenario clash --method rejection", 1, "impossible"),
        ("copy.yaml C --start A=maybe", 2, "maybe"),
        ("copy.yaml C --start A", 2, "Node=state"),
        ("copy.yaml C --method weighting --start A=true", 2, "--method gibbs"),
        ("copy.yaml C --random 0.5", 2, "--method rejection"),
        ("copy.yaml C --method rejection --random 0.5,1", 2, "below 1"),
        ("copy.yaml C --method rejection --random -0.5", 2, "at least 0"),
        ("copy.yaml C --method rejection --samples 0", 2, "at least one"),
        ("copy.yaml --method rejection", 1, "a node to ask about"),
        ("bottling Water --method weighting", 1, "--method gaussian"),
    ] {
        sandbox.assert_refused(&format!("steps {arguments}"), status, &[words]);
    }
}

#[test]
fn a_solution_has_a_table_for_each_sample() {
    let sandbox = Sandbox::new();
    let solutions = ["--method weighting --random 0.3,0.5", "--start Cloudy=true,Rain=false --random 0.5"];
    insta::assert_snapshot!(
        solutions.map(|how| sandbox.text(&format!("{WET} {how} --format markdown"))).join("\n")
    );
}

#[test]
fn the_sample_tab_leads_to_the_steps_of_its_method_with_numbers_typed() {
    let mut explorer = explorer("sprinkler", SMALL);
    assert_shows(explorer.press(":sample.show"), "n shows each draw");
    assert_says(explorer.press("Tab Down n"), "Likelihood weighting");
    assert_shows(explorer.press(":steps.random =1.5 Enter"), "below 1");
    explorer.press("Ctrl-U =0.3,0.7,0.5 Enter");
    insta::assert_snapshot!(["n n", "n n", "n"].map(|keys| explorer.press(keys).screen()).join("\n"));
    assert_says(explorer.press("m :steps.random Enter =Cloudy=false Enter"), "Start: Cloudy = false");
    assert_says(explorer.press("n"), "Only its Markov blanket matters");
    assert_says(explorer.press("m"), "Enumeration");
}

#[test]
fn every_step_of_every_sampler_fits_and_has_an_ascii_form() {
    for size in [SMALL, LARGE] {
        for method in ["rejection", "weighting", "gibbs"] {
            let mut explorer = explorer_with(&ascii(), "student", size);
            explorer.press(&format!(":steps.{method}"));
            for _ in 0..14 {
                let screen = explorer.press("n").screen();
                assert!(screen.is_ascii() && screen.contains("Sample "), "{screen}");
            }
            assert_shows(explorer.press("N"), "The estimate");
        }
    }
}

#[test]
fn practice_asks_for_each_state_weight_conditional_and_estimate() {
    let asked = |keys: &str| {
        let mut explorer = explorer("sprinkler", SMALL);
        explorer.press(keys).press("A");
        let mut questions = Vec::new();
        for _ in 0..20 {
            if let Some(question) = explorer.question().cloned() {
                explorer.type_text(&question.typed(question.answer)).press("Enter");
                questions.push(question);
            } else {
                explorer.press("n");
            }
        }
        questions
    };
    let weighting = asked(":steps.weighting :steps.random =0.3,0.7,0.5 Enter");
    approx::assert_relative_eq!(
        weighting.iter().map(|question| question.answer).collect::<Vec<_>>()[..],
        [0.0, 1.0, 0.0, 0.9, 1.0][..]
    );
    assert_eq!(weighting[2].slips, [(Slip::WrongRow, 1.0)]);
    let gibbs = asked(":steps.gibbs :steps.random =0.5 Enter =Sprinkler=true,Rain=false Enter");
    approx::assert_relative_eq!(gibbs[0].answer, 0.01 / 0.21, max_relative = 1e-12);
    assert_eq!((gibbs[0].slips[0].0, gibbs[1].answer), (Slip::NotNormalised, 1.0));
}
