//! Keys in, screens out.

use bayescope::program::{Config, Headless};

use super::{PEOPLE, pane};
use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_shows};

pub fn small(key: &str) -> Headless {
    pane(&Config::default(), key, SMALL)
}

fn detailed(keys: &str) -> Headless {
    small(&format!("i {keys}"))
}

/// The words on the screen, as if no line were wrapped.
fn prose(explorer: &Headless) -> String {
    explorer.screen().replace('│', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(explorer: &Headless, sentence: &str) {
    assert!(prose(explorer).contains(sentence), "{sentence:?} is not on the screen:\n{}", explorer.screen());
}

/// The screen without its first and last lines, which belong to the explorer as a whole.
fn picture(explorer: &Headless) -> String {
    let screen = explorer.screen();
    let lines: Vec<&str> = screen.split('\n').collect();
    lines[1..lines.len() - 1].join("\n")
}

#[test]
fn every_view() {
    for (mode, config) in [("unicode", Config::default()), ("ascii", ascii())] {
        for (name, key, tabs) in
            [("coins", "1", [3, 3]), ("gaussian", "2", [1, 2]), ("conjugate", "3", [3, 4])]
        {
            let mut pictures = Vec::new();
            for (details, tabs) in ["", "i"].into_iter().zip(tabs) {
                let mut explorer = pane(&config, &format!("{key} {details}"), SMALL);
                pictures.extend((0..tabs).map(|tab| picture(explorer.press(if tab > 0 { "]" } else { "" }))));
            }
            assert!(mode == "unicode" || pictures.concat().is_ascii());
            insta::assert_snapshot!(format!("{name}_{mode}"), pictures.join("\n\n"));
        }
    }
}

#[test]
fn more_room_shows_more_at_once() {
    let explorer = pane(&Config::default(), "3 i s =mean Enter", LARGE);
    ["N = 1,000", "likelihood (area 1)", "1/σₙ² = 1/σ₀² + N/σ²", "predictive"]
        .iter()
        .for_each(|text| assert_shows(&explorer, text));
}

#[test]
fn each_pane_opens_on_a_story_with_one_control_and_no_symbols() {
    for (key, story) in
        [("1", "Toss a fair coin 10 times"), ("2", "Tall parents"), ("3", "A coin may be bent")]
    {
        assert_says(&small(key), story);
    }
    let cases =
        ["mean", "precision", "both", "coin", "die", "counts"].map(|case| format!("3 s ={case} Enter"));
    for keys in ["1".into(), "2".into()].into_iter().chain(cases) {
        for size in [(60, 16), SMALL, LARGE] {
            let mut explorer = pane(&Config::default(), &keys, size);
            for _ in 0..3 {
                let screen = explorer.press("] Esc").screen();
                assert!(screen.matches('◂').count() == 1 && screen.contains("Press "), "{screen}");
                assert!(!screen.contains(['Σ', 'Λ', 'μ', 'σ', 'λ']) && !screen.contains("N ="), "{screen}");
            }
        }
    }
    assert_says(small("1").press("PageDown"), "needs the details");
}

#[test]
fn results_are_sentences() {
    assert_says(small("1").press("Enter =1e6 Enter"), "200 of 200 trials got between 45% and 55% heads");
    assert_says(small("1").press("Enter =1 Enter"), "With 1 toss, 0 of 200 trials");
    assert_says(
        &small("2"),
        "If the parent is 180 cm, the child is about 177, and 95% likely between 167 and 187.",
    );
    assert_says(small("2").press("e =0,0|1,0.5;0.5,1 Enter Enter =2 Enter"), "If x2 is 2, x1 is about 1,");
    let mut explorer = small("3");
    explorer.press("e =h,h,t,h Enter");
    assert_says(
        &explorer,
        "After 4 tosses, you believe that the chance of heads is about 62%, and 95% likely between 29% and 90%.",
    );
    assert_says(explorer.press("] ]"), "the next toss lands heads is 62%");
}

#[test]
fn conjugate_shows_the_newest_observations_and_the_key_to_type_some() {
    let mut explorer = small("3");
    assert_shows(&explorer, "e type data");
    assert_says(explorer.press("e =h,h,t,h Enter"), "Seen: H H T H (3 heads, 1 tail)");
    assert_says(explorer.press("p i"), "Seen: H H T (2 heads, 1 tail)");
    assert_shows(&explorer, "e type data");
    let counts: Vec<String> = (1..=500).map(|count| count.to_string()).collect();
    explorer.press("s =counts Enter").paste(&counts.join(","));
    assert_says(&explorer, "Seen: … ");
    assert_says(explorer.press("p"), "498, 499 (average 250)");
}

#[test]
fn coins_play_ever_longer_trials_and_pause() {
    let mut explorer = small("1");
    assert_shows(explorer.press("f").tick(2), "◂ 15 ▸");
    assert_shows(explorer.press("f").tick(3), "◂ 15 ▸");
    assert!(explorer.is_idle());
}

#[test]
fn a_typed_value_is_taken_or_refused_with_its_range() {
    let mut explorer = detailed("1 ]");
    assert_shows(explorer.press("Enter =2e9 Enter"), "from 1 to 1,000,000,000");
    assert_shows(explorer.press("Esc Enter =1,000,000,000 Enter"), "N = 1,000,000,000");
    assert_shows(&explorer, "◂ 1,000,000,000 ▸");
    assert_shows(explorer.press("Up Up Enter =1/5 Enter"), "1.6e-10");
    assert_shows(
        explorer.press(":stack Down Down Enter =1e9 Enter Down Enter =1e9 Enter Up Up Up"),
        "p(heads) ◂ 0.2 ▸",
    );
}

#[test]
fn tossing_again_changes_the_picture_and_cancelling_says_that_it_is_stale() {
    let mut explorer = detailed("1 ]");
    let before = explorer.screen();
    assert_ne!(explorer.press("Space").screen(), before);
    assert_shows(explorer.hold_work(true).press("Space Esc"), "out of date");
    assert_hides(explorer.hold_work(false).press("Space"), "out of date");
}

#[test]
fn the_mouse_picks_a_tab_and_adjusts_a_parameter() {
    let mut explorer = detailed("1 ]");
    assert_shows(explorer.click(60, 7).click(77, 7), "◂ 0.55 ▸");
    assert_shows(explorer.click(30, 1), "[One axis]");
    assert_shows(small("1").click(25, 19), "◂ 12 ▸");
    assert_shows(small("1").click(20, 19), "◂ 9 ▸");
    assert_shows(small("1").click(4, 20), "Range ◂ none ▸");
}

#[test]
fn the_conditional_follows_the_slice_and_keeps_its_variance() {
    let mut explorer = detailed("2");
    assert_shows(&explorer, "Normal(177, 24.99)");
    assert_shows(explorer.press("Right"), "Normal(178.4, 24.99)");
}

#[test]
fn a_gaussian_is_typed_in_any_dimension_and_conditioned_by_name() {
    let mut explorer = detailed("2");
    assert_shows(explorer.press("e =0,0|1,2;2,1 Enter"), "not positive definite");
    assert_shows(explorer.press("Esc e =0,0|1,0.5;0.1,1 Enter"), "not symmetric");
    explorer.press("Esc e =0,0,0|3,1,1;1,1,0;1,0,1 Enter :given =x2=1 Enter :given =X3=2 Enter");
    assert_shows(&explorer, "p(x1 | x3, x2) = Normal(m, 1/Λ_aa)");
    assert_shows(&explorer, "= Normal(3, 1)");
}

#[test]
fn a_pasted_table_is_fitted_without_its_constant_column() {
    let mut explorer = detailed("2");
    explorer.paste("a\tyear\tb\r0\t2020\t0\r2\t2020\t0\r2\t2020\t4\r4\t2020\t4\r");
    assert_shows(&explorer, "Left out year");
    assert_shows(explorer.press(":given =b=4 Enter"), "Normal(3, 1)");
}

#[test]
fn each_limit_shows_in_the_current_case() {
    let mut explorer = detailed("3 s =mean Enter");
    assert_shows(explorer.press(":no-data"), "Normal(0, 0.1)");
    assert_shows(explorer.press(":endless-data"), "the posterior becomes a spike");
    assert_shows(explorer.press(":wide-prior"), "x̄ >99.99%");
    assert_shows(explorer.press(":wide-prior"), "x̄ 90.9%");
    let mut explorer = detailed("3 e =h,h,t Enter");
    assert_shows(explorer.press(":wide-prior"), "Beta(3, 2)");
    assert_shows(explorer.press(":no-data"), "Beta(2, 2)");
    assert_shows(explorer.press(":shapes"), "Beta(0.5, 0.5)");
    assert_hides(&explorer, "Gam(");
    assert_hides(small("3").press("s =counts Enter :wide-prior"), "Before any data");
}

#[test]
fn no_demonstration_outlives_a_change_of_case() {
    let cases = ["mean", "precision", "both", "coin", "die", "counts"];
    for (at, case) in cases.into_iter().enumerate() {
        let (choose, next) = (format!("s ={case} Enter"), format!("s ={} Enter", cases[(at + 1) % 6]));
        for demonstration in [":no-data", ":endless-data", ":wide-prior", ":shapes"] {
            let (mut plain, mut shown) = (detailed("3"), detailed("3"));
            plain.press(&choose);
            // The result is not waited for, as a million observations are slow in a debug build.
            shown.press(&choose).hold_work(true).press(demonstration).press(&next).hold_work(false);
            assert_eq!(shown.press("Esc").screen(), plain.press(&next).screen(), "{case} {demonstration}");
            assert_eq!(
                shown.press(&choose).screen(),
                plain.press(&choose).screen(),
                "{case} {demonstration}"
            );
        }
    }
    assert_hides(detailed("3 s =counts Enter :shapes").press("u"), "Shapes");
    assert_hides(detailed("3 s =counts Enter :shapes").press("Down Right"), "Shapes");
}

#[test]
fn typed_observations_can_be_taken_back_and_played_in() {
    let mut explorer = detailed("3 s =mean Enter");
    explorer.press("s =coin Enter e =heads,YES,0,true Enter");
    assert_shows(&explorer, "Beta(5, 3)");
    assert_shows(explorer.press("p p"), "Beta(4, 2)");
    assert_shows(explorer.press("f").tick(5), "Beta(5, 3)");
    assert!(explorer.is_idle());
    assert_shows(explorer.press("e =1,maybe Enter"), "`maybe` is none of");
}

#[test]
fn a_die_takes_its_faces_from_the_data() {
    let mut explorer = detailed("3 s =mean Enter");
    explorer.press("s =die Enter").paste("red\nblue\nRed\nblue\nblue\ngreen");
    assert_shows(&explorer, "Posterior of p(blue)");
    assert_shows(&explorer, "Beta(4, 5)");
    assert_shows(explorer.paste("ash\nelm\noak\nelm"), "The first row, `ash`, does not come again.");
    assert_shows(explorer.press("h"), "Read 3 observations.");
    assert_shows(explorer.press("u").paste("ash\nelm\noak\nelm").press("r"), "Read 4 observations.");
}

#[test]
fn a_column_of_a_file_meets_a_prior_from_a_belief() {
    let sandbox = Sandbox::new();
    let mut explorer = detailed("3 s =mean Enter");
    explorer
        .press("o")
        .type_text(sandbox.write("people.csv", PEOPLE).to_str().unwrap())
        .press("Enter =weight Enter");
    assert_shows(&explorer, "Read 5 observations. Skipped 1 row");
    assert_shows(explorer.press("]"), "far from the prior and known variance. F fits");
    assert_shows(
        explorer.press(":belief").type_text("95% sure it is between 60 and 80").press("Enter"),
        "mean = 70, variance = 26.03",
    );
    assert_shows(explorer.press("x"), "simulated");
}

#[test]
fn data_never_change_a_prior_or_a_known_value() {
    let mut explorer = detailed("3 s =mean Enter");
    explorer.press("s =counts Enter Down Down Enter =2 Enter Down Enter =1 Enter e =20,24,23 Enter");
    assert_shows(&explorer, "Gam(69, 4)");
    assert_shows(&explorer, "far outside the prior. F takes");
    assert_shows(explorer.press("F"), "Gam(89.33, 4)");
    assert_shows(explorer.press("u"), "Gam(69, 4)");
    assert_shows(detailed("3 s =mean Enter").paste("160, 170, 180"), "Normal(127.5, 0.025)");
}

#[test]
fn one_key_replaces_only_what_is_at_odds_with_the_data() {
    assert_shows(detailed("3 s =mean Enter").paste("160, 170, 180").press("F"), "Normal(170, 25)");
    let mut explorer = detailed("3 s =mean Enter");
    explorer.press("Down Down Enter =150 Enter Down Enter =400 Enter").paste("160, 170, 180");
    assert_shows(&explorer, "far from the known variance. F takes");
    assert_shows(explorer.press("F"), "mean = 150, variance = 400; σ² = 100");
}

#[test]
fn a_new_face_leaves_the_counts_of_the_others() {
    let mut explorer = detailed("3 s =mean Enter");
    explorer.press("s =die Enter e =ash,elm Enter Down Down Down Enter =5 Enter e =ash,oak Enter");
    assert_shows(&explorer, "count of 1: oak");
    assert_shows(&explorer, "Beta(6, 3)");
}

#[test]
fn each_change_is_one_step_to_undo_and_redo() {
    let figures = |explorer: &mut Headless| {
        let screen = explorer.press("Esc").screen();
        screen.replace(['◂', '▸'], " ").split_whitespace().collect::<Vec<_>>().join(" ")
    };
    for (key, start, change) in [
        ("1", "", "Right Right Right Left"),
        ("1", "", "Enter =77 Enter"),
        ("2", "", "e =0,0|1,0;0,1 Enter"),
        ("2", "e =5,6|1,0;0,1 Enter", ":reset"),
        ("2", "", "Space =child=160 Enter"),
        ("3", ":zoom", "e =1,0 Enter"),
        ("3", "e =1,0 Enter", "x"),
        ("3", "e =1,0 Enter", ":reset"),
        ("3", "", ":wide-prior"),
        ("3", "", "n Space n"),
    ] {
        let mut explorer = detailed(key);
        let before = figures(explorer.press(start));
        let after = figures(explorer.press(change));
        assert_ne!(after, before, "{change}");
        assert_eq!(figures(explorer.press("u")), before, "{change}");
        assert_eq!(figures(explorer.press("Ctrl-R")), after, "{change}");
    }
    let mut explorer = detailed("2");
    assert_shows(explorer.press("f").tick(5).press("u"), "Normal(177, 24.99)");
    assert_shows(explorer.press("u"), "nothing to undo");
    assert_shows(explorer.press("Right Ctrl-R"), "nothing to redo");
}

#[test]
fn every_point_of_a_small_class_shows_among_the_contours() {
    let mut explorer = small("2");
    let screen = explorer.paste("a,b\n0,0\n4,1\n2,5\n9,6\n1,9\n").screen();
    assert_eq!(screen.replace("× data", "").matches('×').count(), 5, "{screen}");
}

#[test]
fn the_panes_open_on_the_settings() {
    let text = "coins: {tosses: [7]}\ngaussian: {slice: 0.5}\n\
                conjugate: {case: dirichlet, observations: 0, cases: {dirichlet: {prior: {ash: 3, elm: 4}}}}";
    let mut explorer = pane(&Config::parse(text, |_| Ok(())).unwrap(), "1 i", SMALL);
    assert_shows(&explorer, "N = 7");
    assert_shows(explorer.press("2"), "Normal(0.5, 0.0081)");
    assert_shows(explorer.press("3"), "Beta(3, 4)");
}

#[test]
fn a_table_that_could_have_either_decimal_mark_is_asked_about() {
    for (answer, mean) in [("c", "1530"), ("p", "331.2")] {
        let mut explorer = detailed("2");
        assert_shows(explorer.paste("visits;cost\n1.200;1\n990;5\n2.400;3\n"), "Which is the decimal mark?");
        assert_shows(explorer.press(answer).press(":matrices"), mean);
    }
}
