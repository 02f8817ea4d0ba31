//! Estimates on the command line, and the Sample tab.

use bayescope::program::{Config, Headless};

use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_shows, explorer_with};

const BOTH_CALL: &str = "query burglary Burglary -e JohnCalls=true -e MaryCalls=true";

fn sample_tab(config: &Config, network: impl AsRef<std::path::Path>, size: (u16, u16)) -> Headless {
    let mut explorer = explorer_with(config, network, size);
    explorer.press(":").type_text("Estimate by sampling").press("Enter");
    explorer
}

#[test]
fn each_method_gives_a_labelled_estimate_within_its_error_that_a_seed_repeats() {
    let sandbox = Sandbox::new();
    for method in ["rejection", "weighting", "gibbs"] {
        let command = format!("{BOTH_CALL} --method {method} --samples 1e5 --seed 3");
        let answer = sandbox.json(&command);
        let [p, error] =
            ["marginals", "standard_errors"].map(|key| answer[key]["Burglary"]["true"].as_f64().unwrap());
        assert!((p - 0.284_171_835).abs() < 4.0 * error && error < 0.05, "{answer}");
        assert_eq!((&answer["estimate"], &answer["samples"]), (&true.into(), &100_000.into()));
        assert_eq!(answer, sandbox.json(&command));
    }
    insta::assert_snapshot!(sandbox.text(&format!("{BOTH_CALL} --method weighting --seed 3")));
}

#[test]
fn impossible_evidence_is_told_from_rare_evidence() {
    let sandbox = Sandbox::new();
    for method in ["rejection", "weighting", "gibbs"] {
        let command = format!(
            "query sprinkler -e Rain=false -e Sprinkler=false -e WetGrass=true --method {method} --samples 100"
        );
        sandbox.assert_refused(&command, 1, &["impossible", "WetGrass=true"]);
    }
    let rare = "query burglary -e Burglary=true -e Earthquake=true --method rejection --samples 100 --seed 1";
    sandbox.assert_refused(rare, 1, &["none of 100 samples", "It is possible"]);
    sandbox.assert_refused("query burglary --method gibbs --samples 1e11", 2, &["limit"]);
}

#[test]
fn a_rare_cause_that_no_sample_has_met_gets_no_estimate_until_a_method_can_find_it() {
    let sandbox = Sandbox::new();
    let sensor = "{parents: [Cause], p: {'true': 0.99, 'false': 0.00001}}";
    let file = sandbox.write(
        "rare.yaml",
        format!(
            "nodes:\n  Cause: {{p: 0.00000001}}\n  A: {sensor}\n  B: {sensor}\n\
             scenarios: {{Both: {{query: Cause, evidence: {{A: true, B: true}}}}}}"
        ),
    );
    let command = "query rare.yaml Cause -e A=true -e B=true --seed 1 --method";
    sandbox.assert_refused(&format!("{command} weighting"), 1, &["could outweigh", "use Gibbs"]);
    let answer = sandbox.json(&format!("{command} gibbs"));
    assert!((answer["marginals"]["Cause"]["true"].as_f64().unwrap() - 0.9899).abs() < 0.002, "{answer}");
    let mut explorer = sample_tab(&Config::default(), file, LARGE);
    assert_shows(explorer.tick(3).press("Tab Down"), "still too few");
    assert_shows(explorer.press("i"), "No estimate yet: after");
}

#[test]
fn the_estimates_close_in_on_the_exact_answer() {
    insta::assert_snapshot!(sample_tab(&Config::default(), "sprinkler", SMALL).tick(26).screen());
    insta::assert_snapshot!(sample_tab(&ascii(), "sprinkler", LARGE).tick(26).screen());
}

#[test]
fn one_method_shows_at_a_time_with_a_range() {
    let mut explorer = sample_tab(&Config::default(), "sprinkler", SMALL);
    assert_hides(explorer.tick(5), "Gibbs");
    assert_shows(explorer.press("Tab Down Down"), "Method 3 of 3. Gibbs");
    assert_shows(&explorer, "between");
}

#[test]
fn sampling_rests_when_hidden_or_paused_and_starts_over_for_new_evidence() {
    let mut explorer = sample_tab(&Config::default(), "sprinkler", LARGE);
    assert_shows(explorer.press("i").tick(13), "1,000");
    assert!(!explorer.is_idle());
    assert!(explorer.press("[").is_idle());
    assert!(explorer.press("] f Tab").is_idle());
    assert_shows(&explorer, "Paused");
    assert_hides(explorer.press("X"), "1,000");
    assert_shows(&explorer, "P(Rain = true) ");
    assert_shows(explorer.press("Right"), "P(Rain = false) ");
}

#[test]
fn a_question_too_large_for_the_exact_engine_is_still_estimated() {
    let sandbox = Sandbox::new();
    let pairs = ["AB", "AC", "AD", "BC", "BD", "CD"];
    let states = (0..64).map(|state| format!("s{state}: 1/64")).collect::<Vec<_>>().join(", ");
    let roots = ["A", "B", "C", "D"].map(|name| format!("  {name}: {{p: {{{states}}}}}\n")).concat();
    let link = |pair: &str| {
        format!(
            "  {pair}: {{parents: [{}, {}], p: {{'s0, s0': 0.5}}, otherwise: 0.9}}\n",
            &pair[..1],
            &pair[1..]
        )
    };
    let evidence = pairs.map(|pair| format!("{pair}: true")).join(", ");
    let text = format!(
        "nodes:\n{roots}{}scenarios: {{All: {{query: A, evidence: {{{evidence}}}}}}}",
        pairs.map(link).concat()
    );
    let mut explorer = sample_tab(
        &Config { memory_limit_mib: 1, ..Config::default() },
        sandbox.write("dense.yaml", text),
        LARGE,
    );
    assert_shows(&explorer, "too large");
    assert_shows(explorer.press("i"), "kept");
}

#[test]
fn a_query_that_is_observed_is_not_charted() {
    let mut explorer = sample_tab(&Config::default(), "burglary", LARGE);
    assert_shows(explorer.press("Space"), "Burglary is known");
}

/// Four roots of 64 states and a child of each pair, which the last node ties together.
const KNOT: [&str; 6] = ["AB", "AC", "AD", "BC", "BD", "CD"];

fn knotted(sandbox: &Sandbox) -> std::path::PathBuf {
    let states = (0..64).map(|state| format!("s{state}: 1/64")).collect::<Vec<_>>().join(", ");
    let roots = ["A", "B", "C", "D"].map(|name| format!("  {name}: {{p: {{{states}}}}}\n")).concat();
    let link = |pair: &str| {
        let (a, b) = pair.split_at(1);
        format!("  {pair}: {{parents: [{a}, {b}], p: {{'s0, s0': 0.5}}, otherwise: 0.9}}\n")
    };
    let knot = format!("  Knot: {{parents: [{}], otherwise: 0.5}}\n", KNOT.join(", "));
    sandbox.write("small.yaml", "memory_limit_mib: 1");
    sandbox.write("knot.yaml", format!("nodes:\n{roots}{}{knot}", KNOT.map(link).concat()))
}

#[test]
fn a_refusal_for_memory_advises_only_what_answers_the_question() {
    let sandbox = Sandbox::new();
    knotted(&sandbox);
    sandbox.write("cases.csv", "Knot,AB\ntrue,true\n");
    for (command, advice) in [
        ("query knot.yaml A -e Knot=true", "Estimate it with `--method weighting`, or raise"),
        ("query knot.yaml A B --joint -e Knot=true", "MiB. Ask about fewer nodes, or raise"),
        ("mpe knot.yaml A -e Knot=true", "of the findings too, or raise"),
        ("explain knot.yaml A -e Knot=true", "MiB. Raise"),
        ("steps knot.yaml A -e Knot=true", "MiB. Raise"),
        ("score knot.yaml cases.csv --target AB", "MiB. Raise"),
    ] {
        let advice = format!("{advice} memory_limit_mib in the config");
        sandbox.assert_refused(&format!("{command} --config small.yaml"), 1, &[&advice]);
    }
}

#[test]
fn the_posteriors_that_fit_are_given_and_the_rest_are_marked() {
    let sandbox = Sandbox::new();
    let file = knotted(&sandbox);
    for nodes in ["", "AB Knot"] {
        let found = sandbox.json(&format!("query knot.yaml {nodes} --config small.yaml"));
        assert_eq!(found["too_large"], serde_json::json!(["Knot"]));
        assert!((found["marginals"]["AB"]["true"].as_f64().unwrap() - (0.9 - 0.4 / 4096.0)).abs() < 1e-12);
    }
    sandbox.assert_refused("query knot.yaml Knot --config small.yaml", 1, &["memory", "weighting"]);
    let warning = |command: &str| String::from_utf8(sandbox.run(command).stderr).unwrap();
    assert!(warning("query knot.yaml AB Knot --config small.yaml").contains("MiB. Estimate it"));
    assert!(warning("draw knot.yaml -o knot.svg --config small.yaml").contains("some nodes"));
    assert!(sandbox.read("knot.svg").contains("90.0%"));
    sandbox.write("paid.yaml", sandbox.read("knot.yaml") + "  Pay: {parents: [Knot], utility: [1, 0]}\n");
    sandbox.assert_refused("query paid.yaml Pay --config small.yaml", 1, &["MiB. Raise"]);

    let mut explorer =
        crate::support::explorer_with(&Config { memory_limit_mib: 1, ..Config::default() }, file, LARGE);
    for text in ["90.0%", "~ too large", "F5 estimates them"] {
        assert_shows(&explorer, text);
    }
    assert_shows(explorer.press("F5"), "[Sample]");
    assert_shows(explorer.tick(2), "Method 2 of 3. Weighting");
}
