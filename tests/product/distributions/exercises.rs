//! What exercises give and ask: counts, summaries and deviations in, and the probability of a range out.

use bayescope::program::Config;

use super::pane;
use super::panes::{assert_says, small};
use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_number, assert_shows};

const COIN: &str = "conjugate beta-bernoulli --prior a=2,b=3";
const MEAN: &str = "conjugate normal-mean --prior mean=1,variance=25 --known variance=4";
const BOTH: &str = "conjugate normal-gamma --prior mean=0,beta=2,a=3,b=4";
const RATE: &str = "conjugate gamma-poisson --prior a=1,b=1";
const DIE: &str = "conjugate dirichlet --prior red=1,blue=2";

#[test]
fn each_command_gives_the_probability_of_a_range() {
    let sandbox = Sandbox::new();
    let run = &sandbox.json("coins --tosses 100 --between 0.45,0.55")["runs"][0];
    assert_number(&run["probability"], 0.728_746_975_926_165);
    assert_number(&run["normal_probability"], 0.682_689_492_137_086);
    let gaussian = "gaussian --mean 0,0 --cov 'sd=1,0.8;0.8,1' --given x2=1.1 --between -inf,1";
    assert_number(&sandbox.json(gaussian)["probability"], 0.579_259_709_439_103);
    let coin = format!("{COIN} --counts heads=7,tails=11 --between 0.5,inf");
    assert_number(&sandbox.json(&coin)["probability"], 0.143_139_362_335_205);
    for (command, working) in [
        ("coins --tosses 100 --between 0.45,0.55", "P(45 ≤ m ≤ 55) = 0.7287"),
        (gaussian, "z = (1 − 0.88)/0.6"),
        (gaussian, "μ_a + Σ_ab Σ_bb⁻¹ (x_b − μ_b) = 0 + 0.8(1.1 − 0)/1"),
        (&coin, "= 1 − F(0.5)"),
        ("gaussian --mean 0 --cov 1 --between 50,inf", "= <1e-300"),
    ] {
        let printed = sandbox.text(command);
        assert!(printed.contains(working) && printed.contains(['░', '▒', '━']), "{printed}");
        assert!(sandbox.text(&format!("{command} --ascii")).is_ascii());
    }
    sandbox.assert_refused("coins --between 0.6,0.4", 2, &["empty", "0.6"]);
}

#[test]
fn counts_and_summaries_answer_as_their_values_do() {
    let sandbox = Sandbox::new();
    let tosses = [
        "--counts heads=3,tails=1",
        "--values HHTH",
        "--values '3 heads and 1 tail'",
        "--summary n=4,mean=0.75",
    ];
    for (model, values, others) in [
        (COIN, "h,h,t,h", &tosses[..]),
        (DIE, "red,blue,red", &["--counts red=2,blue=1", "--counts '2 red, 1 blue'"]),
        (
            BOTH,
            "1,5,1,5",
            &["--summary n=4,mean=3,variance=4", "--summary n=4,sum=12,sd=2", "--counts 1=2,5=2"],
        ),
        (MEAN, "1,5", &["--summary n=2,mean=3,sd=2"]),
        (RATE, "0,3,3", &["--counts 0=1,3=2"]),
    ] {
        let listed = sandbox.json(&format!("{model} --values {values}"));
        for other in others {
            let answer = sandbox.json(&format!("{model} {other}"));
            assert_eq!(answer["n"], listed["n"], "{other}");
            assert_number(&answer["log_evidence"], listed["log_evidence"].as_f64().unwrap());
            for (key, value) in listed["posterior"].as_object().unwrap() {
                assert_number(&answer["posterior"][key], value.as_f64().unwrap());
            }
            sandbox.text(&format!("{model} {other}"));
        }
    }
    assert_number(&sandbox.json(&format!("{COIN} --counts heads=4e14,tails=6e14"))["means"]["p"], 0.4);
    // A mean alone gives the posterior, but not the probability of the data.
    let answer = sandbox.json("conjugate normal-mean --prior mean=1,sd=5 --known sd=2 --summary n=4,mean=27");
    assert_number(&answer["posterior"]["mean"], 26.0);
    assert!(answer["log_evidence"].is_null());
    assert_number(&sandbox.json(&format!("{RATE} --summary n=60,mean=3.2"))["posterior"]["a"], 193.0);
}

#[test]
fn a_setting_may_give_sd_for_a_variance() {
    let config: Config =
        serde_yaml::from_str("conjugate: {case: normal-mean, cases: {normal-mean: {known: {sd: 5}}}}")
            .unwrap();
    assert_says(&pane(&config, "3", SMALL), "a known variance of 25");
}

#[test]
fn a_summary_that_is_not_enough_or_not_possible_is_refused() {
    let sandbox = Sandbox::new();
    for (model, data, cause) in [
        (BOTH, "--summary n=60,mean=3", "variance"),
        (BOTH, "--summary n=1,mean=3,sd=1", "at most 0"),
        (BOTH, "--summary n=5,mean=3,sd=-1", "positive"),
        (BOTH, "--summary n=5,mean=3,variance=-1", "at least 0"),
        (BOTH, "--summary n=5,mean=3,variance=4,sd=2", "twice"),
        (MEAN, "--summary mean=3", "needs n"),
        (RATE, "--summary n=7,mean=3.14", "sum=22"),
        (COIN, "--summary n=4,mean=2", "from 0 to 1"),
        (COIN, "--counts heads=2.5", "whole"),
        (COIN, "--counts heads=2,h=1", "twice"),
        (COIN, "--counts n=12,heads=8", "summary"),
        (DIE, "--summary n=4,mean=1", "each face"),
        (DIE, "--counts green=1", "none of"),
    ] {
        sandbox.assert_refused(&format!("{model} {data}"), 2, &[cause]);
    }
}

#[test]
fn a_range_of_heads_is_typed_slid_and_undone() {
    let mut explorer = small("1");
    assert_says(&explorer, "Press Down to mark a range");
    explorer.press("Down Enter =45..55 Enter Up Enter =100 Enter");
    assert_says(&explorer, "45 to 55 heads in 100 tosses is 72.9% (shaded). The bell curve gives 68.3%");
    assert_shows(&explorer, "━━");
    assert_says(explorer.press("Down Right"), "46 to 56 heads in");
    assert_says(explorer.press("u Enter =>55 Enter"), "56 to 100 heads in 100 tosses is 13.6%");
    assert_says(explorer.press("Enter =<=55% Enter Up Enter =20 Enter"), "0 to 11 heads in 20");
    assert_says(explorer.press("i"), "P(0 ≤ m ≤ 11) = 0.7483");
    assert_hides(explorer.press(":coins.range").press("=none Enter"), "━");
}

#[test]
fn a_range_is_shaded_under_a_conditional_and_a_posterior() {
    let mut explorer = small("2 Down Enter =<=177 Enter");
    assert_says(&explorer, "the chance that child ≤ 177 is 50.0% (shaded). With the parent unknown: 84.1%.");
    assert_shows(&explorer, "░░");
    assert_says(explorer.press("i"), "z = (177 − 177)/4.999");
    assert_hides(explorer.press("Space =child=170 Enter"), "░");
    let mut explorer = small("3 e =HHH Enter Down Enter =>0.5 Enter");
    // The posterior is Beta(5, 2), which has 7/64 below a half.
    assert_says(&explorer, "the chance of heads > 0.5 is 89.1% (shaded). At first: 50.0%.");
    assert_says(explorer.press("Enter =45..55 Enter"), "write 45% or 0.45");
    for (key, size) in itertools::iproduct!(["1", "2", "3"], [(60, 16), SMALL, LARGE]) {
        let screen = pane(&ascii(), &format!("{key} Down Right"), size).screen();
        assert!(screen.is_ascii() && screen.contains("=="), "{screen}");
    }
}

#[test]
fn the_pane_takes_counts_and_summaries_all_at_once() {
    let mut explorer = pane(&Config::default(), "3 e", SMALL);
    explorer.type_text("8,000,000,000 heads, 4 tails").press("Enter");
    assert_says(&explorer, "Seen: 8,000,000,004 tosses (8,000,000,000 heads, 4 tails)");
    assert_says(explorer.press("Left"), "Seen: nothing yet");
    assert_says(explorer.press("Space"), "After 8,000,000,004 tosses");
    explorer.press("s =die Enter e").type_text("3 cats, 2 dogs").press("Enter");
    assert_says(&explorer, "face cats: 3 times");
    explorer.press("s =mean Enter e").type_text("n=60, mean=3.2").press("Enter");
    assert_says(&explorer, "Seen: 60 values (average 3.2)");
    assert_says(explorer.press("i Down Down Down Down Enter =sd=5 Enter"), "known σ² ◂ 25 ▸");
    assert_says(explorer.press("s =both Enter"), "needs the variance of your data");
}
