//! Decisions, utilities, intervals, Gaussian nodes and time, as the graph and the About tab show them.

use bayescope::program::{Config, Headless};
use itertools::Itertools;

use crate::support::*;

const OIL: &str = "nodes:
  Oil: {p: {dry: 0.5, wet: 0.3, soaking: 0.2}}
  Test: {options: [test, skip]}
  Result:
    states: [closed, open, diffuse, none]
    parents: [Test, Oil]
    p: {'test, dry': [0.1, 0.3, 0.6, 0], 'test, wet': [0.3, 0.4, 0.3, 0], 'test, soaking': [0.5, 0.4, 0.1, 0]}
    otherwise: {none: 1}
  Drill: {options: [drill, leave], parents: [Test, Result]}
  Cost: {parents: [Test], utility: [-10, 0]}
  Reward: {parents: [Drill, Oil], utility: [-70, 50, 200, 0, 0, 0]}
";
const BODY: &str = "nodes:
  Sex: {p: {female: 0.5, male: 0.5}}
  Height: {unit: cm, parents: [Sex], normal: {female: {mean: 162, sd: 5}, male: {mean: 180, sd: 6}}}
  Weight: {unit: kg, parents: [Height], normal: {intercept: -50, slopes: {Height: 0.7}, sd: 6}}
";
const LAKE: &str = "nodes:
  Depth: {bounds: [0, 5, 10, inf], unit: m, p: [0.3, 0.4, 0.3]}
  Heat: {bounds: [0, 10, 40], parents: [Depth], p: [[0.2, 0.8], [0.5, 0.5], [0.8, 0.2]]}
  Boats: {values: [0, 4], parents: [Depth], p: [[1, 0], [0.5, 0.5], [0, 1]]}
";
const RADAR: &str = "nodes:
  Bias: {static: true, normal: {mean: 0, sd: 1}}
  Place: {parents: [Place@-1], normal: {intercept: 0, slopes: {Place@-1: 1}, sd: 1}, first: {mean: 0, sd: 3}}
  Radar: {parents: [Place, Bias], normal: {intercept: 0, slopes: {Place: 1, Bias: 1}, sd: 2}}
";

fn opened_with(config: &Config, text: &str, size: (u16, u16)) -> Headless {
    explorer_with(config, Sandbox::new().write("made.yaml", text), size)
}

fn opened(text: &str) -> Headless {
    opened_with(&Config::default(), text, (140, 45))
}

#[test]
fn each_kind_of_node_has_its_look_with_or_without_unicode() {
    let screens = [OIL, BODY, LAKE, RADAR].into_iter().cartesian_product([Config::default(), ascii()]);
    let screens = screens.map(|(text, config)| {
        let screen = opened_with(&config, text, SMALL).press("Down").screen();
        assert_eq!(screen.is_ascii(), config.ascii, "{screen}");
        screen
    });
    insta::assert_snapshot!(screens.collect_vec().join("\n"));
}

#[test]
fn each_kind_of_node_shows_its_number_at_every_zoom_and_in_every_view() {
    for (text, node, number) in
        [(OIL, "Test", "22.5"), (OIL, "Reward", "32.5"), (BODY, "Height", "171 ± 10.6")]
    {
        let mut explorer = opened(text);
        explorer.press(&format!("/ ={node} Enter t z + + + + + +"));
        for keys in ["", "-", "-", "-", "-", "-", "-", "v", "v", "v"] {
            let screen = explorer.press(keys).screen();
            let graph = screen.lines().rev().skip(2).join("\n");
            assert!(graph.contains(number), "{screen}");
        }
    }
}

#[test]
fn choosing_an_option_is_a_finding_that_later_findings_may_wait_for() {
    let mut explorer = opened(OIL);
    assert_shows(&explorer, "Best plan: Test. Then drill, unless Result is diffuse. It is worth 22.5.");
    assert_shows(explorer.press("/ =Drill Enter"), "Space choose");
    assert_shows(&explorer, "Known by then: Test, Result");
    assert_shows(explorer.press("/ =Result Enter Space"), "Choose an option of Test first");
    assert_shows(&explorer, "! choose this first");
    assert_shows(
        explorer.press("/ =Test Enter Space"),
        "Best choice for Drill: drill. The plan is worth 77.5.",
    );
    assert_shows(&explorer, "Test: chose test");
    assert_shows(
        explorer.press("/ =Drill Enter Space Space"),
        "With every choice made, the expected utility is -10.",
    );
    assert_shows(explorer.press("/ =Cost Enter Space"), "Cost is a utility");
}

#[test]
fn burglary_keeps_its_decision_aside_until_it_is_wanted_and_a_file_does_not() {
    for keys in [":why.decide", "/ =Should Enter"] {
        let mut explorer = explorer("burglary", (140, 45));
        assert_hides(explorer.press("t Down Space a =Dog Enter Esc Esc"), "□");
        assert_shows(explorer.press(keys), "□ Should");
    }
    let own =
        "nodes: {Rain: {p: 0.3}, Coat: {options: [take, leave]}, Joy: {parents: [Coat], utility: [1, 0]}}
scenarios: {first: {query: Rain}}";
    assert_shows(&opened(own), "□ Coat");
}

#[test]
fn a_reading_slides_by_round_steps_over_still_axes_and_is_undone_at_once() {
    let mut explorer = opened(BODY);
    explorer.press("/ =Weight Enter t / =Height Enter Space").type_text("171 cm").press("Enter");
    assert_shows(&explorer, "Esc stops");
    let ticks = |explorer: &Headless| {
        let screen = explorer.screen();
        screen
            .lines()
            .find(|line| line.contains(" 60 ") && line.contains(" 80 "))
            .map(String::from)
            .expect(&screen)
    };
    let before = ticks(&explorer);
    assert_shows(explorer.press("Right Right Right Right Right"), "◀ 180 cm ▶");
    assert_shows(&explorer, "Weight is 76 ± 6 kg, up from 69.7 ± 9.52 with no evidence.");
    assert_eq!(ticks(&explorer).split("││").next(), before.split("││").next());
    assert_shows(explorer.press("Esc"), "180 cm observed");
    assert_shows(explorer.press("u"), "Height = 171 cm");
    assert_shows(explorer.press("Space Enter Left Down Left Up"), "170 cm observed");
    assert_shows(explorer.press("Space Backspace Enter"), "None yet.");
    assert_shows(explorer.press("Space =tall Enter"), "a number");
}

#[test]
fn a_forced_number_cuts_its_edges_and_slides_too() {
    let mut explorer = opened(BODY);
    assert_shows(explorer.press("Down :intervene =190 Enter Left Esc"), "Height forced to 188 cm");
    assert_shows(&explorer, "╳ cut");
    assert_shows(&explorer, "81.6 ± 6 kg");
}

#[test]
fn a_range_is_shaded_with_its_probability() {
    let mut explorer = opened_with(&Config::default(), BODY, SMALL);
    explorer.press("Space Space Down t :about.range =>180 Enter");
    assert_shows(&explorer, "The chance of Height > 180 is 50.0%");
    assert_shows(explorer.press("Left Left Left"), "The chance of Height > 174 is 84.1%");
    insta::assert_snapshot!(explorer.screen());
}

#[test]
fn a_number_falls_in_its_interval() {
    let mut explorer = opened(LAKE);
    assert_shows(&explorer, "2 ± 2");
    assert_shows(explorer.press("Enter Enter =-1 Enter"), "outside the intervals");
    assert_shows(explorer.press("Esc Enter Enter =7.2m Enter"), "Depth = 5 to 10");
}

#[test]
fn about_tells_the_step_before_from_this_one() {
    let mut explorer = opened(RADAR);
    assert_shows(explorer.press("] i / =Place Enter"), "From the step before: Place");
    assert_shows(&explorer, "Children at the next step: Place");
    assert_hides(&explorer, "Parents:");
}

#[test]
fn every_key_answers_on_every_kind_of_node() {
    let commands = ":rule-out :likelihood :intervene :evidence.number :about.range :why.state :why.blanket \
        :why.sensitivity :why.joint :why.decide :edit.watch";
    for (text, node) in [(OIL, "Drill"), (OIL, "Cost"), (BODY, "Height"), (LAKE, "Heat"), (RADAR, "Place")] {
        let mut explorer = opened_with(&Config::default(), text, SMALL);
        explorer.press(&format!("/ ={node} Enter"));
        for key in format!("x Enter t v v v v n y e {commands} Space x").split_whitespace() {
            let before = explorer.press("Esc Esc").picture();
            assert!(explorer.press(key).picture() != before, "{key} on {node}:\n{}", explorer.screen());
        }
    }
}
