//! The Steps tab of the Network pane.

use bayescope::program::Headless;

use super::{COPY, WEATHER, star};
use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_shows, explorer, explorer_with};

fn opened(yaml: &str) -> Headless {
    explorer(Sandbox::new().write("network.yaml", yaml), SMALL)
}

/// The words of the side panel, as one line.
pub fn panel(explorer: &Headless) -> String {
    let screen = explorer.screen();
    let lines = screen.lines().filter_map(|line| line.rsplit_once("││"));
    let words = lines.flat_map(|(_, line)| line.trim_end_matches(['│', '▼', '▲']).split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(explorer: &Headless, text: &str) {
    assert!(panel(explorer).contains(text), "no {text:?} in\n{}", explorer.screen());
}

fn john_called(mut explorer: Headless) -> Headless {
    explorer.press("X / =JohnCalls Enter Space / =MaryCalls Enter Space Space");
    explorer
}

#[test]
fn burglary_steps_through_four_terms_to_the_answer() {
    let mut explorer = john_called(explorer("burglary", SMALL));
    explorer.press("n n n");
    insta::assert_snapshot!(explorer.screen());
    assert_says(explorer.press("n n"), "= this term 0.000000513 0.0001564");
    assert_says(&explorer, "Terms so far 0.000000513 0.0001564");
    for term in ["Term 2 of 4", "Term 3 of 4", "Term 4 of 4"] {
        assert_shows(explorer.press("n n n n n"), term);
    }
    assert_says(&explorer, "Divided: the answer 0.513% 99.5%");
    assert_shows(explorer.press("n"), "0.00513  0.513%");
    insta::assert_snapshot!(explorer.screen());
}

#[test]
fn the_first_step_has_all_that_it_takes_to_finish_the_term_by_hand() {
    let mut explorer = explorer("burglary", SMALL);
    assert_says(explorer.press("n"), "unknown nodes as Earthquake = true, Alarm = true.");
    for row in ["Earthquake = true 0.002 0.002", "Alarm = true 0.95 0.29", "true 0.9 0.9", "false 0.3 0.3"] {
        assert_says(&explorer, row);
    }
    assert_shows(&explorer, "▶ table in use");
}

#[test]
fn every_step_gives_the_plan_and_what_to_press_in_ordinary_decimals() {
    for name in ["asia", "burglary", "medical-test", "monty-hall", "sprinkler", "student"] {
        let mut explorer = explorer(name, SMALL);
        for keys in ["n", "n", "P .", "N p"] {
            assert_says(explorer.press(keys), "For the chance of");
            assert_says(&explorer, "given its causes:");
            let panel = panel(&explorer);
            assert!(
                ["n multiplies", "n starts", "n gives"].iter().any(|next| panel.contains(next)),
                "{panel}"
            );
            assert!(!panel.contains("e-") && !panel.contains('?'), "{panel}");
        }
        assert_says(explorer.press("m n"), "remove the unknown nodes one by one.");
    }
}

#[test]
fn signs_show_only_with_details_and_are_then_explained() {
    for keys in ["P", "n n n", "N", "P m", "m n n n n", "m N"] {
        let mut explorer = explorer("burglary", LARGE);
        assert!(!panel(explorer.press(keys)).contains(['α', '¬', '∑', '⟨']), "{keys}");
        assert_says(
            explorer.press("i"),
            "b means that B is true, ¬b false. ∑ adds over every state. α scales",
        );
    }
    assert_says(explorer("burglary", SMALL).press("i n n n"), "α scales the results");
}

#[test]
fn a_node_that_is_its_own_letter_is_not_in_the_key() {
    let sandbox = Sandbox::new();
    sandbox.write("n.yaml", "nodes:\n  T: {p: 0.3}\n  Up: {parents: [T], p: {true: 0.6, false: 0.1}}\n");
    let solution = sandbox.text("steps n.yaml Up");
    assert!(solution.contains("\nU is Up. t means that T is true"), "{solution}");
}

#[test]
fn no_step_of_an_example_is_cut_short() {
    for name in ["asia", "burglary", "medical-test", "monty-hall", "sprinkler", "student"] {
        let mut explorer = explorer(name, SMALL);
        for start in ["P", "m P", "i P", "m P"] {
            explorer.press(start);
            for _ in 0..12 {
                let panel = panel(explorer.press("n"));
                assert!(!panel.replace("… (", "").contains('…'), "{name}: {panel}");
            }
        }
    }
    assert_says(
        explorer("student", SMALL).press("i n n n"),
        "P(Intelligence) P(Grade=C|Intelligence, Difficulty)",
    );
}

#[test]
fn a_long_sum_begins_with_elimination_and_says_why() {
    let mut explorer = opened(&star(30));
    assert_says(explorer.press("n"), "would add 1,073,741,824 terms, so this is variable elimination");
    assert_shows(&explorer, "Step 1 of");
    assert_shows(explorer.press("m n"), "Term 1 of 1,073,741,824");
    assert_shows(&explorer, "more below");
    assert_shows(opened(&star(9)).press("n"), "Term 1 of 512");
}

#[test]
fn each_step_of_an_elimination_is_a_sentence() {
    let mut explorer = explorer("burglary", SMALL);
    assert_says(explorer.press("m n n n"), "mention it: the table of Earthquake × the table of Alarm.");
    assert_says(&explorer, "false false false 0.997 The marked row is 0.002 × 0.95.");
    assert_says(explorer.press("n"), "Add up the rows of step 3's table that differ only in Earthquake.");
}

#[test]
fn with_no_query_it_says_what_to_press() {
    assert_says(explorer("burglary", SMALL).press("t ]"), "No query yet. Select a node and press t");
}

#[test]
fn every_way_to_a_step_shows_the_same_screen() {
    let reach = |keys: &str| john_called(explorer("burglary", LARGE)).press(keys).screen();
    for keys in [". . . ,", "N p , ,", "N P n . n n n n n", ". . n p", "P b , ,"] {
        assert_eq!(reach(keys), reach(". ."), "{keys}");
    }
}

#[test]
fn playing_stops_at_the_result() {
    let mut explorer = john_called(explorer("burglary", SMALL));
    assert_shows(explorer.press("f").tick(5), "Term 2 of 4");
    assert!(explorer.press("f").is_idle());
    assert_shows(explorer.press("f").tick(20), "Divide each sum");
    assert!(explorer.is_idle());
}

#[test]
fn without_a_query_it_asks_about_the_first_unobserved_node_and_says_what_is_left_out() {
    let mut explorer = opened(&WEATHER.replace("query: Season, ", ""));
    explorer.press("/ =Umbrella Enter P");
    assert_says(&explorer, "the chance of Season, given Umbrella = true.");
    assert_says(&explorer, "Left out, as making no difference: Ice.");
}

#[test]
fn a_query_of_three_states_has_a_column_for_each() {
    insta::assert_snapshot!(
        explorer("student", SMALL).press("X / =Letter Enter Space / =Grade Enter t . n n n").screen()
    );
}

#[test]
fn a_result_stays_in_sight_and_names_each_term_by_its_states() {
    let mut explorer = explorer("asia", SMALL);
    assert_shows(explorer.press("N"), "8.78%");
    assert_shows(&explorer, "W writes this working");
    assert_says(explorer.press("Tab PageDown PageDown PageDown"), " 16 0 ");
    assert_says(explorer.press("i PageDown PageDown PageDown"), "no no no no 0 ");
}

#[test]
fn a_query_with_more_states_than_fit_side_by_side_is_worked_in_whole_vectors() {
    let mut explorer = opened(
        "nodes:\n  Loaded: {p: 0.5}\n  Die: {states: [1, 2, 3, 4, 5, 6], parents: [Loaded], \
         p: [[1/7, 1/7, 1/7, 1/7, 1/7, 2/7], [1/6, 1/6, 1/6, 1/6, 1/6, 1/6]]}\n",
    );
    let term = "⟨0.07143, 0.07143, 0.07143, 0.07143, 0.07143, 0.1429⟩";
    assert_says(explorer.press("/ =Die Enter t ."), term);
    assert_says(explorer.press("N Tab PageDown"), term);
}

#[test]
fn with_every_node_observed_the_one_term_is_the_atomic_event() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("X / =Burglary Enter Space Space / =Earthquake Enter Space Space / =Alarm Enter Space");
    assert_shows(explorer.press("/ =JohnCalls Enter Space / =MaryCalls Enter Space ."), "Term 1 of 1");
    assert_shows(explorer.press("n"), "chance of the evidence is 0.0006281");
    assert_shows(explorer.press("i"), "P(¬b, ¬e, a, j, m) = 6.281e-4");
}

#[test]
fn a_vast_sum_opens_before_any_job_ends_and_can_be_stepped_into_anywhere() {
    let mut explorer = opened(&star(200));
    assert_shows(explorer.hold_work(true).press("P m ."), "Term 1 of 1.61e60");
    assert_shows(&explorer, "3.112e-661");
    assert_says(&explorer, "places left.");
    assert_shows(explorer.press("N Esc"), "Cancelled. F5");
    assert_says(explorer.hold_work(false).press("F5"), "junction tree");
    assert_shows(&explorer, "<0.001%");
}

#[test]
fn the_share_of_the_terms_so_far_is_known_after_a_jump() {
    let mut explorer = explorer(Sandbox::new().write("network.yaml", star(30)), LARGE);
    assert_shows(explorer.press("i P m b"), "94.2% of P(evidence)");
    assert_shows(explorer.press("N p"), "100% of P(evidence)");
    assert_shows(explorer.press(","), ">99.99% of P(evidence)");
}

#[test]
fn impossible_evidence_yields_no_numbers() {
    let mut explorer = opened(COPY);
    for keys in ["n", "N", "m n", "N"] {
        assert_shows(explorer.press(keys), "There is no answer");
    }
}

#[test]
fn elimination_traces_a_cell_back_to_a_table() {
    let mut explorer = john_called(explorer("burglary", SMALL));
    assert_shows(explorer.press("i P m g =Alarm Enter"), "multiply for Alarm");
    insta::assert_snapshot!(explorer.press("n Tab Down").screen());
    assert_shows(explorer.press("T Down Enter"), "f3(b,¬e,¬a)");
    assert_shows(&explorer, "Traced · Step 3");
    assert_shows(explorer.press("T Enter"), "Given: the table of Alarm");
    assert_shows(explorer.press("Esc Esc"), "sum out Alarm");
    assert_shows(explorer.press("N"), "0.00513  0.513%");
}

#[test]
fn a_key_that_outruns_the_plan_takes_one_whole_group() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.hold_work(true).press("P m .");
    assert_shows(explorer.hold_work(false).press("n"), "Step 3 of 8");
}

#[test]
fn the_palette_finds_elimination_from_any_tab() {
    assert_shows(explorer("burglary", SMALL).press(": =steps.eliminate Enter"), "Variable elimination");
}

#[test]
fn both_methods_in_ascii() {
    let mut explorer = john_called(explorer_with(&ascii(), "burglary", LARGE));
    let screens = [". . n n n", "m . n"].map(|keys| explorer.press(keys).screen()).join("\n");
    assert!(screens.is_ascii(), "{screens}");
    insta::assert_snapshot!(screens);
}

#[test]
fn a_huge_factor_is_summarised_and_another_order_can_be_chosen() {
    let mut explorer = opened(&star(40));
    assert_says(explorer.press("/ =N1 Enter t P g =N0 Enter"), "2,199,023,255,552");
    assert_says(explorer.press("N"), "junction tree");
    assert_hides(explorer.press("P g =choose Enter"), "No numbers");
}

#[test]
fn a_solution_replaces_a_file_only_when_the_user_agrees() {
    let (sandbox, mut explorer) = (Sandbox::new(), john_called(explorer("burglary", SMALL)));
    let path = sandbox.write("work.tex", "mine");
    explorer.press("n");
    let mut export = |keys| explorer.press("W").paste(path.to_str().unwrap()).press(keys).screen();
    export("Enter n");
    assert_eq!(sandbox.read("work.tex"), "mine");
    assert!(export("Enter y").contains("Wrote"));
    let command = "steps burglary Burglary -e JohnCalls=true -e MaryCalls=false --format latex";
    assert_eq!(sandbox.read("work.tex"), sandbox.text(command));
    assert!(export("=t Enter").contains("must end in .md, .tex, .csv, .svg or .dot"));
}

#[test]
fn nodes_chosen_one_after_another_are_eliminated_in_that_order() {
    let mut explorer = explorer("asia", LARGE);
    explorer.press("X / =dysp Enter t P m g =either Enter g =smoke Enter g");
    assert_shows(&explorer, "Eliminate next (3 of 6), after Smoker");
    assert_shows(explorer.press("=lung Enter i P"), "TB or cancer, Smoker,");
}

#[test]
fn a_sum_waits_for_the_plan_that_it_depends_on() {
    let mut explorer = explorer("treatment", SMALL);
    assert_says(explorer.press("X / =Recovery Enter t N"), "72.2%");
    assert_says(explorer.press("P"), "the best plan is followed");
}
