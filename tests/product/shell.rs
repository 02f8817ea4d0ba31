//! What surrounds the panes: help, the palette, settings and the files that `print` gives.

use bayescope::config::Config;
use bayescope::tui::{Headless, Launch, check_keys};

use crate::support::{SMALL, Sandbox, assert_hides, assert_shows, explorer, explorer_with};

fn config(text: &str) -> Config {
    Config::parse(text, check_keys).unwrap()
}

#[test]
fn help_lists_the_keys_of_the_pane_and_esc_never_quits() {
    let mut explorer = explorer("burglary", SMALL);
    insta::assert_snapshot!(explorer.press("?").screen());
    assert_hides(explorer.press("Esc Esc Esc"), "Keys of Network");
    assert!(!explorer.has_quit());
    assert!(explorer.press("q").has_quit());
}

#[test]
fn the_palette_runs_a_command_of_another_pane_there() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("1 :").type_text("every finding");
    assert_shows(&explorer, "Clear every finding");
    assert_shows(explorer.press("Enter"), "No evidence yet");
}

#[test]
fn a_text_field_takes_the_keys_that_are_commands_elsewhere() {
    let mut explorer = explorer("burglary", SMALL);
    assert_shows(explorer.press(": =q1?"), "q1?");
    assert!(!explorer.has_quit());
}

#[test]
fn a_click_on_a_tab_shows_its_pane() {
    assert_shows(explorer("burglary", SMALL).click(14, 0), "[2 Gaussian]");
}

#[test]
fn a_rebound_key_wins_and_the_footer_follows_it() {
    let mut explorer =
        explorer_with(&config("keys: {evidence.cycle: [q], app.quit: [Q]}"), "burglary", SMALL);
    assert_shows(&explorer, "q evidence");
    assert_shows(explorer.press("q"), "Burglary=true");
    assert!(explorer.press("Q").has_quit());
}

#[test]
fn slow_work_is_marked_stale_and_can_be_cancelled_and_started_again() {
    let mut explorer = explorer("burglary", SMALL);
    assert_shows(explorer.hold_work(true).press("X"), "out of date");
    assert_shows(explorer.press("Ctrl-C").hold_work(false), "F5 computes them");
    assert!(!explorer.has_quit());
    assert_shows(explorer.press("F5"), "No evidence yet");
}

#[test]
fn digits_follow_the_setting() {
    assert_shows(&explorer_with(&config("digits: 7"), "burglary", SMALL), "0.512986%");
}

#[test]
fn settings_come_from_the_usual_place_unless_a_file_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("bayescope/config.yaml", "ascii: true\n");
    sandbox.write("other.yaml", "");
    assert!(sandbox.text("query burglary").is_ascii());
    assert!(sandbox.text("query burglary --config other.yaml").contains('█'));
}

#[test]
fn a_bad_setting_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    let faults = [
        ("ascii: true\ncolour: red\n", "colour"),
        ("ascii: true\ndigits: 99\n", "99"),
        ("keys:\n  app.qiut: [Q]\n", "did you mean `app.quit`"),
        ("keys:\n  app.quit: [Hyper-Q]\n", "Hyper-Q"),
    ];
    for (text, cause) in faults {
        sandbox.write("mine.yaml", text);
        sandbox.assert_refused("check burglary --config mine.yaml", 1, &["mine.yaml, line 2", cause]);
    }
}

#[test]
fn the_binary_prints_its_own_companions() {
    let sandbox = Sandbox::new();
    assert!(sandbox.text("print completions zsh").starts_with("#compdef bayescope"));
    let page = sandbox.text("print man");
    assert!(page.contains(".TH bayescope 1") && page.contains(".SH FIT") && page.contains("prior"));
    assert_eq!(sandbox.text("print config"), include_str!("../../config.example.yaml"));
}

#[test]
fn the_tour_is_offered_at_the_start_and_leads_from_coins_to_the_decision() {
    let mut explorer = Headless::new(&Config::default(), Launch::default(), SMALL.0, SMALL.1).unwrap();
    assert_shows(&explorer, "New here? Ctrl-T starts a tour");
    for sight in ["[1 Coins]", "[2 Gaussian]", "[3 Conjugate]", "JohnCalls", "[Steps]", "[Why]", "[Decide]"] {
        assert_shows(explorer.press("Ctrl-T"), sight);
    }
    insta::assert_snapshot!(explorer.screen());
    assert_hides(explorer.press("Esc"), "Tour 7 of 7");
}
