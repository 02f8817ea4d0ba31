//! Practice mode, by its keys, on every working.

use std::collections::HashSet;

use bayescope::program::{Headless, Question, Slip, Verdict};
use itertools::Itertools;

use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_shows, explorer, explorer_with};

/// Each with its example, the keys that lead to it, and how many times `n` goes on.
const WORKINGS: [(&str, &str, usize); 21] = [
    ("burglary", "A", 21),
    ("burglary", "m A", 8),
    ("medical-test", "A", 3),
    ("student", "m A", 8),
    ("oil", "A", 30),
    ("umbrella", "A", 12),
    ("umbrella", "s Down Enter A", 16),
    ("umbrella", "m A", 16),
    ("tracking", "A", 12),
    ("tracking", "Tab / =Position Enter Tab Home t A", 30),
    ("bottling", "A", 20),
    ("bottling", "s Down Enter A", 20),
    ("asia", "A y", 6),
    ("burglary", "2 A", 0),
    ("burglary", "3 s =Mean Enter A", 1),
    ("burglary", "3 s =Precision Enter i y A", 1),
    ("burglary", "3 s =Both Enter A", 1),
    ("burglary", "3 s =coin Enter A", 1),
    ("burglary", "3 s =die Enter A", 1),
    ("burglary", "3 s =Counts Enter A", 1),
    ("burglary", "A N", 0),
];

fn answer(explorer: &mut Headless, text: &str) {
    explorer.paste(text).press("Enter");
}

/// The screen's words, as if nothing were wrapped.
fn prose(explorer: &Headless) -> String {
    let screen = explorer.screen();
    let side = |at: usize| screen.lines().filter_map(move |line| line.split(['│', '▲', '▼']).rev().nth(at));
    // A question is in the last frame, or in the one before the parameters.
    side(1).chain(side(3)).flat_map(str::split_whitespace).join(" ")
}

/// Whether `text` has a number within a `share` of `value`.
fn has_number(text: &str, value: f64, share: f64) -> bool {
    let words = text
        .split(|c: char| !c.is_ascii_digit() && !".e-%".contains(c))
        .map(|word| word.trim_end_matches('.'));
    let number = |word: &str| {
        word.strip_suffix('%').map_or(word.parse(), |share| share.parse().map(|x: f64| x / 100.0)).ok()
    };
    words.filter_map(number).any(|x| (x - value).abs() <= share * value.abs() + 1e-12)
}

/// Answers every question of every working, after letting `before` at it. `after` sees each step with what it asked.
fn work_through(
    size: (u16, u16),
    mut before: impl FnMut(&mut Headless, &Question),
    after: impl Fn(&mut Headless, &[Question]),
) {
    for (example, keys, steps) in WORKINGS {
        let (mut explorer, mut count) = (explorer(example, size), 0);
        explorer.press(keys);
        for _ in 0..=steps {
            let mut asked = Vec::new();
            while let Some(question) = explorer.question().cloned() {
                before(&mut explorer, &question);
                answer(&mut explorer, &question.typed(question.answer));
                assert_shows(&explorer, "Right: ");
                asked.push(question);
            }
            count += asked.len();
            after(&mut explorer, &asked);
            explorer.press("n");
        }
        assert!(count > 0, "{example} after {keys} asks nothing:\n{}", explorer.screen());
    }
}

#[test]
fn an_answer_is_hidden_until_it_is_given_and_then_its_step_shows_it() {
    let before = |explorer: &mut Headless, question: &Question| {
        let given = question.given.lines(200, false).iter().join(" ") + " " + &question.prompt;
        let is_small_count = question.answer.fract() == 0.0 && question.answer.abs() <= 4.0;
        let pane = explorer.screen().lines().skip(1).take(usize::from(LARGE.1) - 3).join("\n");
        assert!(
            !has_number(&pane, question.answer, 5e-4)
                || has_number(&given, question.answer, 5e-3)
                || is_small_count,
            "{question:?}\n{pane}"
        );
        if question.options.is_empty() {
            let verdict = Question::new("", question.answer).judge(&question.arithmetic);
            assert!(matches!(verdict, Verdict::Right | Verdict::Close), "{question:?}");
        }
    };
    let after = |explorer: &mut Headless, asked: &[Question]| {
        // A lesson has its numbers among the details. The key also clears the line that repeats the answer.
        let screens = [explorer.press("i").screen(), explorer.press("i").screen()].concat();
        for question in asked.iter().filter(|question| question.options.is_empty()) {
            assert!(
                has_number(&screens, question.answer, 5e-3),
                "{} {}\n{screens}",
                question.prompt,
                question.answer
            );
        }
    };
    work_through(LARGE, before, after);
}

#[test]
fn each_slip_is_diagnosed() {
    let mut seen = HashSet::new();
    let before = |explorer: &mut Headless, question: &Question| {
        for &(slip, value) in question.slips.iter().unique_by(|slip| slip.0) {
            answer(explorer, &question.typed(value));
            assert!(prose(explorer).contains(slip.diagnosis()), "{slip:?}\n{}", explorer.screen());
            seen.insert(slip);
        }
    };
    work_through(SMALL, before, |_, _| {});
    assert_eq!(seen.len(), 7, "{seen:?}");
}

#[test]
fn the_slips_of_a_medical_test_are_the_textbook_ones() {
    let mut explorer = explorer("medical-test", SMALL);
    explorer.press("A N n n");
    let question = explorer.question().unwrap().clone();
    for (text, verdict) in [
        ("0.001*0.99/(0.001*0.99 + 0.999*0.05)", Verdict::Right),
        ("99%", Verdict::Slip(Slip::Reversed)),
        ("0.99/(0.99+0.05)", Verdict::Slip(Slip::PriorLeftOut)),
        ("0,00099", Verdict::Slip(Slip::NotNormalised)),
    ] {
        assert_eq!(question.judge(text), verdict, "{text} for {question:?}");
    }
}

#[test]
fn no_tab_gives_the_answer_away_before_the_end() {
    for (example, result) in [("burglary", "0.513%"), ("umbrella", "88.3%"), ("oil", "worth 22.5")] {
        let mut explorer = explorer(example, LARGE);
        assert_shows(&explorer, result);
        explorer.press("A");
        for key in "n n n n ] ] ] ] ] ] ] i ] ] ] ] ] ] ] v v v v z z z".split(' ') {
            assert_hides(explorer.press(key), result);
        }
        explorer.press("N N");
        while explorer.question().is_some() {
            assert_hides(&explorer, result);
            explorer.press("n");
        }
        assert_shows(explorer.press("i"), result);
    }
}

#[test]
fn a_wrong_answer_lights_what_is_needed() {
    let lit = |explorer: &Headless| {
        let picture = explorer.picture();
        let panel = picture.area.positions().filter(|at| at.x > 36 && at.y > 1).map(|at| &picture[at]);
        panel
            .filter(|cell| cell.modifier.contains(ratatui::style::Modifier::REVERSED))
            .map(|cell| cell.symbol().trim().to_owned())
            .join("")
    };
    let mut explorer = explorer("burglary", SMALL);
    assert_eq!(lit(explorer.press("A n")), "");
    assert_eq!(lit(explorer.press("=0.5 Enter")), "0.001");
}

#[test]
fn the_tally_counts_first_tries_and_escape_always_leads_out() {
    let mut explorer = explorer_with(&ascii(), "burglary", SMALL);
    assert_shows(explorer.press("A n =0 Enter"), "too rough");
    assert_shows(explorer.press("Esc =1/1000 Enter"), "1 of 1 right");
    assert_shows(explorer.press("=0.001 Enter =.999 Enter"), "1 of 2 right");
    assert!(explorer.screen().is_ascii());
    assert_shows(explorer.press("n n"), "The answer: 0.002.");
    assert!(explorer.press("p p").question().is_none());
    assert_shows(explorer.press("n n n =1q Enter"), "Write it like");
    assert_shows(explorer.press("Esc Esc"), "Practice is over, with 1 of 3 right first time.");
    assert_shows(explorer.press("1 A"), "There is nothing to ask here.");
}

#[test]
fn play_waits_at_a_question() {
    let mut explorer = explorer("burglary", SMALL);
    let prompt = explorer.press("A f").question().unwrap().prompt.clone();
    assert_eq!(explorer.tick(5).question().unwrap().prompt, prompt);
}

#[test]
fn a_table_too_wide_for_the_panel_still_gives_the_number_that_is_needed() {
    let causes = ["Congestion", "Roadworks", "Thunderstorm", "Breakdown"];
    let nodes = causes.iter().map(|cause| format!("  {cause}: {{p: 0.5}}\n")).join("");
    let rows = (0..4).map(|_| ["true", "false"]).multi_cartesian_product().enumerate();
    let rows = rows.map(|(at, row)| format!("      {}: 0.{}1\n", row.join(", "), 90 - at)).join("");
    let text =
        format!("format: 1\nnodes:\n{nodes}  Late:\n    parents: [{}]\n    p:\n{rows}", causes.join(", "));
    let sandbox = Sandbox::new();
    for method in ["", "m"] {
        let mut explorer = explorer(sandbox.write("late.yaml", &text), SMALL);
        explorer.press(&format!("/ =Late Enter t {method} A"));
        for _ in 0..40 {
            if explorer.question().is_some_and(|question| question.arithmetic.contains("0.901")) {
                break;
            }
            explorer.press("n");
        }
        assert_shows(explorer.press("=7 Enter"), "0.901");
        assert!(explorer.question().is_some());
    }
}

#[test]
fn a_query_with_parents_has_its_marginal_as_the_prior() {
    // P(Sprinkler) = 0.3, and P(WetGrass | Sprinkler) = 0.927.
    let wet_if_off = (0.5 * 0.9 * 0.8 + 0.5 * 0.5 * 0.2) * 0.9 / 0.7;
    for method in ["", "m"] {
        let mut explorer = explorer("sprinkler", SMALL);
        explorer.press(&format!("/ =Sprinkler Enter t {method} A N"));
        while !explorer.question().unwrap().prompt.contains("given the evidence") {
            explorer.press("n");
        }
        let question = explorer.question().unwrap();
        assert_eq!(question.judge("0.43"), Verdict::Right);
        assert_eq!(question.judge("0.927"), Verdict::Slip(Slip::Reversed));
        let likelihoods_alone = format!("0.927/(0.927 + {wet_if_off})");
        assert_eq!(question.judge(&likelihoods_alone), Verdict::Slip(Slip::PriorLeftOut));
    }
}

/// A diamond with a tail, typed in one line.
fn typed_structure() -> Headless {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("Ctrl-N a").paste("A -> B -> D <- C <- A; D -> E").press("Enter");
    explorer
}

#[test]
fn a_typed_structure_is_asked_for_its_sizes_which_the_picker_keeps_back() {
    let mut explorer = typed_structure();
    assert_hides(explorer.press("/ =E Enter t A :steps.eliminate g"), "cells");
    let question = explorer.press("=C Enter").question().unwrap();
    assert!(question.prompt.contains("How many cells") && question.answer == 16.0, "{question:?}");
}

#[test]
fn the_order_of_the_paths_does_not_tell_which_is_open() {
    let mut explorer = typed_structure();
    let mut paths = |keys| explorer.press(keys).question().unwrap().given.lines(80, false).iter().join("\n");
    let all_blocked = paths("/ =A Enter Space / =B Enter t A y / =C Enter");
    assert_eq!(paths("/ =E Enter Space / =C Enter"), all_blocked);
    assert!(prose(&explorer).contains("With evidence on A and E, are B and C"));
}

#[test]
fn the_views_that_practice_hides_say_so() {
    let mut explorer = explorer("asia", SMALL);
    assert_shows(explorer.press("A y :why.blanket"), "That would give the answers away.");
    assert_shows(explorer.press("Tab Right"), "That would give the answers away.");
}

#[test]
fn a_written_verdict_has_its_question_and_its_graph() {
    let (sandbox, mut explorer) = (Sandbox::new(), typed_structure());
    explorer.press("/ =A Enter Space / =B Enter t :why.independence / =C Enter W Ctrl-U");
    explorer.paste(sandbox.root().join("paths.md").to_str().unwrap()).press("Enter");
    let text = sandbox.read("paths.md");
    for part in ["With evidence on A, are B and C independent", "The network", "▼", "every path is blocked"]
    {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn a_prior_can_be_set_without_seeing_the_posterior() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("3 A e").paste("7 heads, 3 tails").press("Enter i");
    assert_shows(&explorer, "Adjust");
    assert_hides(&explorer, "Posterior of");
    assert_eq!(explorer.press("Down Down Enter Ctrl-U =5 Enter").question().unwrap().answer, 12.0);
    // The Gaussian's cursor stands at the conditional mean.
    assert_hides(explorer.press(":app.gaussian"), "177");
}

#[test]
fn a_tally_keeps_the_exact_answer_back_until_the_last_sample() {
    let mut explorer = explorer("sprinkler", SMALL);
    explorer.press(":steps.weighting :steps.random").paste("0.31 0.58 0.12 0.9 0.44 0.7").press("Enter . A");
    assert_shows(&explorer, "the tally");
    assert_hides(&explorer, "70.8%");
    assert_shows(explorer.press("N =1/2 Enter"), "70.8%");
}
