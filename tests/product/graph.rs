//! The graph's half of the Network pane, by keys and by mouse.

use bayescope::program::Headless;
use crossterm::event::{Event, MouseButton, MouseEventKind};
use itertools::Itertools;
use rand::prelude::*;

use crate::support::*;

/// The graph with its border, and none of the panel.
fn graph(explorer: &Headless) -> String {
    let picture = explorer.picture();
    let is_corner = |x: u16| matches!(picture[(x, 1)].symbol(), "╮" | "+");
    let right = (1..picture.area.width).find(|&x| is_corner(x)).expect("a border");
    let row = |y| (0..=right).map(|x| picture[(x, y)].symbol()).join("");
    (1..picture.area.height - 2).map(row).join("\n")
}

/// The column and row of the screen at which `text` first stands in the graph.
#[track_caller]
fn place_of(explorer: &Headless, text: &str) -> (u16, u16) {
    let graph = graph(explorer);
    let found = graph
        .lines()
        .zip(1..)
        .find_map(|(line, y)| Some((line[..line.find(text)?].chars().count() as u16, y)));
    found.unwrap_or_else(|| panic!("{text:?} is not in the graph:\n{graph}"))
}

/// The explorer on a network of these lines of nodes.
fn opened(nodes: impl IntoIterator<Item = String>, size: (u16, u16)) -> Headless {
    let text = format!("nodes:\n{}", nodes.into_iter().map(|node| format!("  {node}\n")).join(""));
    explorer(Sandbox::new().write("made.yaml", text), size)
}

fn effect(name: &str, cause: &str, if_true: f64) -> String {
    format!("{name}: {{parents: [{cause}], p: {{true: {if_true}, false: 0.1}}}}")
}

fn chain(length: usize) -> impl Iterator<Item = String> {
    let links = (1..length).map(|n| effect(&format!("N{n}"), &format!("N{}", n - 1), 0.9));
    ["N0: {p: 0.3}".into()].into_iter().chain(links)
}

/// The later a sign, the more it has to do with the cause.
fn star(signs: usize) -> impl Iterator<Item = String> {
    let sign = move |n| effect(&format!("Sign{n}"), "Cause", 0.1 + 0.8 * n as f64 / signs as f64);
    ["Cause: {p: 0.3}".into()].into_iter().chain((1..=signs).map(sign))
}

#[test]
fn burglary_at_every_zoom() {
    let mut explorer = explorer("burglary", (110, 24));
    explorer.press("Down Down Right Space Space + + +");
    let pictures = ["", "-", "-", "-", "-", "-", "-"].map(|keys| graph(explorer.press(keys)));
    insta::assert_snapshot!(pictures.join("\n"));
}

#[test]
fn every_kind_of_finding_looks_different_even_in_ascii() {
    let pictures = [Default::default(), ascii()].map(|config| {
        let mut explorer = explorer_with(&config, "burglary", SMALL);
        explorer.press("Right :likelihood =0.9,0.1 Enter Down :intervene Enter Down x :rule-out Enter");
        graph(&explorer)
    });
    assert!(pictures[1].is_ascii());
    insta::assert_snapshot!(pictures.join("\n"));
}

#[test]
fn the_focus_view_and_the_list() {
    let mut explorer = explorer("asia", SMALL);
    let views = ["/ =either Enter Space v", "v"].map(|keys| graph(explorer.press(keys)));
    insta::assert_snapshot!(views.join("\n"));
}

#[test]
fn every_example_is_whole_beside_any_tab() {
    for example in crate::support::examples() {
        for (size, keys) in [SMALL, LARGE].into_iter().cartesian_product(["", "n"]) {
            let picture = graph(explorer(&example, size).press(keys));
            assert!(
                !picture.contains(" nodes") && !picture.contains(['▲', '◀']) && !picture.contains("more"),
                "{picture}"
            );
        }
    }
}

#[test]
fn a_layer_of_long_names_is_folded_if_that_brings_the_whole_graph_into_view() {
    let signs = ["Shortness_of_breath", "Swollen_ankles", "Irregular_pulse", "Night_cough"];
    let nodes = ["Cause: {p: 0.3}".into()].into_iter().chain(signs.map(|sign| effect(sign, "Cause", 0.9)));
    let explorer = opened(nodes, SMALL);
    assert!(!signs.map(|sign| place_of(&explorer, sign).1).iter().all_equal());
    assert!(!graph(&explorer).contains(['◀', '…']));
}

#[test]
fn the_zoom_follows_the_room_until_the_user_chooses_one() {
    let mut explorer = explorer("burglary", SMALL);
    let shows_both_states = |explorer: &Headless| graph(explorer).matches("false").count() == 5;
    assert!(shows_both_states(&explorer));
    assert!(!shows_both_states(explorer.send(&Event::Resize(60, 24))));
    assert!(shows_both_states(explorer.send(&Event::Resize(80, 24))));
    assert!(!shows_both_states(explorer.press("-").send(&Event::Resize(140, 45))));
    assert!(shows_both_states(explorer.press(":fit")));
}

#[test]
fn evidence_moves_no_node_and_shows_which_way_beliefs_went() {
    let mut explorer = explorer("burglary", SMALL);
    let places =
        |explorer: &Headless| ["Burglary", "Alarm", "Mary calls"].map(|name| place_of(explorer, name));
    let before = places(&explorer);
    explorer.press("/ =mary Enter Space Space");
    assert_eq!(places(&explorer), before);
    place_of(&explorer, "28.4%↑");
    place_of(&explorer, "71.6%↓");
}

#[test]
fn stale_numbers_are_marked_by_more_than_colour() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.hold_work(true).press("X");
    place_of(&explorer, "0.513%…");
    place_of(&explorer, "out of date");
    place_of(explorer.hold_work(false), "0.100%↓");
}

#[test]
fn a_click_selects_a_node_and_a_click_on_a_state_observes_it_or_takes_that_back() {
    let mut explorer = explorer("burglary", SMALL);
    let (x, y) = place_of(&explorer, "Alarm");
    place_of(explorer.click(x, y), "╔ Alarm");
    assert_hides(&explorer, "Alarm = ");
    assert_shows(explorer.click(x, y + 2), "Alarm = false");
    assert_hides(explorer.click(x, y + 2), "Alarm = ");
}

#[test]
fn keys_the_wheel_and_a_drag_all_pan_and_the_border_says_where_there_is_more() {
    let mut explorer = opened(chain(40), SMALL);
    assert_shows(&explorer, "7 of 40 nodes");
    assert!(!graph(&explorer).contains('▲'));
    let row = |explorer: &Headless| place_of(explorer, "N5 ").1;
    let start = row(&explorer);
    assert_eq!(row(explorer.press("J")), start - 6);
    assert_shows(&explorer, "▲╮");
    assert_eq!(row(explorer.mouse(MouseEventKind::ScrollUp, 5, 5)), start - 3);
    explorer.mouse(MouseEventKind::Down(MouseButton::Left), 3, 9);
    assert_eq!(row(explorer.mouse(MouseEventKind::Drag(MouseButton::Left), 3, 7)), start - 5);
    place_of(explorer.press("/ =N39 Enter"), "[N39]");
    assert_hides(&explorer, "▼╯");
}

#[test]
fn a_node_is_found_by_its_title_or_its_name() {
    let nodes = ["A: {p: 0.5}".into(), "bp: {title: Blood pressure, p: 0.5}".into()];
    let mut explorer = opened(nodes, LARGE);
    place_of(explorer.press("/ =pressure Enter"), "╔ Blood pressure");
    place_of(explorer.press("Left"), "╔ A");
    place_of(explorer.press("/ =bp Enter"), "╔ Blood pressure");
}

#[test]
fn a_hub_stays_in_view_while_its_children_scroll_and_are_observed() {
    let mut explorer = opened(star(106), SMALL);
    assert_shows(&explorer, "Focus · 0 parents, 106 children");
    explorer.press(&"Down ".repeat(106)).press("Space");
    place_of(&explorer, "▶ Sign106");
    place_of(&explorer, "79.4%↑");
    assert_shows(explorer.press("Right"), "Focus · 1 parent, 0 children");
    place_of(explorer.press("Left"), "╔ Cause");
}

#[test]
fn the_list_puts_first_what_moved_most_just_now_or_since_the_prior() {
    let mut explorer =
        opened(star(106).chain(["Apart: {p: 0.5}".into(), effect("Echo", "Apart", 0.2)]), SMALL);
    let leaders = |explorer: &Headless| {
        let name = |line: &str| line.chars().skip(3).take_while(|&c| c != ' ').collect::<String>();
        graph(explorer).lines().skip(2).take(3).map(name).collect_vec()
    };
    explorer.press("v Space / =Apart Enter Space");
    assert_eq!(leaders(&explorer)[..2], ["Apart", "Echo"]);
    assert_eq!(leaders(explorer.press(":sort")), ["Apart", "Sign106", "Sign105"]);
    place_of(&explorer, "90%    34%");
    assert_eq!(leaders(explorer.press(":sort")), ["Apart", "Cause", "Echo"]);
}

#[test]
fn the_focus_view_shows_what_all_the_findings_together_have_moved() {
    let others = ["Apart: {p: 0.5}".into(), effect("Echo", "Apart", 0.2)];
    let mut explorer = opened(star(50).chain(others), SMALL);
    explorer.press("/ =Sign50 Enter Space / =Echo Enter Space");
    let (_, title) = place_of(&explorer, "Moved most");
    // The cause has risen from 0.3 to 0.27 / 0.34, although the last finding left it alone.
    let (x, y) = place_of(&explorer, "79%    30%");
    assert_eq!((y, place_of(&explorer, "Cause").1), (title + 1, y));
    place_of(explorer.click(x, y), "╔ Cause");
    assert_hides(explorer.press("X / =Echo Enter"), "Moved most");
}

#[test]
fn the_examples_keep_their_boxes_in_a_small_window_and_fill_a_large_one() {
    // Influence diagrams are too deep and too wide for boxes with all their options.
    for example in crate::support::examples().filter(|name| name != "oil" && name != "treatment") {
        for keys in ["", "n"] {
            place_of(explorer(&example, SMALL).press(keys), "╔");
        }
    }
    let explorer = explorer("burglary", LARGE);
    let [top, right, bottom] = ["Burglary", "Earthquake", "Mary"].map(|name| place_of(&explorer, name));
    assert!(right.0 - top.0 > 35 && bottom.1 - top.1 > 20, "{}", graph(&explorer));
}

#[test]
fn six_nodes_keep_their_boxes_while_they_are_built() {
    let mut explorer = explorer("burglary", SMALL);
    explorer.press("Ctrl-N a =Flu Enter");
    for sign in ["Fever", "Cough", "Headache", "Fatigue", "Sneezing"] {
        explorer.press(&format!("a ={sign} Enter / =Flu Enter c / ={sign} Enter Enter"));
        place_of(&explorer, "╔");
        assert!(!graph(&explorer).contains(['▲', '◀']));
    }
}

#[test]
fn at_every_zoom_a_percentage_has_its_state_and_a_finding_has_none() {
    let nodes = ["Belt: {p: {worn: 0.57, off: 0.43}}", "Seen: {p: 0.5}"].map(String::from);
    let mut explorer = opened(nodes, LARGE);
    explorer.press("Right Space");
    for _ in 0..6 {
        let picture = graph(explorer.press("-"));
        assert!(picture.lines().any(|line| line.contains("worn") && line.contains("57")), "{picture}");
        assert!(picture.contains("observed") && !picture.contains("100%"), "{picture}");
    }
    let names = graph(explorer.press("-"));
    assert!(names.contains("Belt") && !names.contains('%'), "{names}");
}

#[test]
fn the_legend_explains_just_the_signs_in_sight() {
    let mut explorer = opened(chain(40), SMALL);
    let foot = |explorer: &Headless| graph(explorer).lines().last().unwrap().to_string();
    assert_hides(explorer.press("t"), "? asked about");
    place_of(&explorer, "asked about");
    assert!(foot(explorer.press("Down Space")).contains("↑ rose") && !foot(&explorer).contains("fell"));
    // The far end of the chain has hardly moved.
    assert!(!foot(explorer.press("/ =N39 Enter")).contains("rose"));
}

#[test]
fn the_edges_of_the_selected_node_are_heavy_in_a_large_graph() {
    let mut explorer = opened(star(12), LARGE);
    assert_shows(&explorer, "━ selected node's edges");
    let heavy = |explorer: &Headless| graph(explorer).matches(['━', '┃']).count();
    let all = heavy(&explorer);
    assert!((2..all).contains(&heavy(explorer.press("/ =Sign12 Enter"))));
}

#[test]
fn long_titles_are_cut_where_they_agree() {
    let node =
        |kind| format!("{kind}: {{title: Presence of antibodies to hepatitis {kind} in blood, p: 0.5}}");
    let mut explorer = opened(["HBs", "HBc", "HDV"].map(node), SMALL);
    for keys in ["", "-", "-", "-"] {
        for kind in ["HBs", "HBc", "HDV"] {
            place_of(explorer.press(if kind == "HBs" { keys } else { "" }), kind);
        }
    }
}

#[test]
fn the_relevant_view_draws_what_bears_on_the_query_and_counts_the_rest() {
    let mut explorer = opened(chain(300), LARGE);
    explorer.press("/ =N100 Enter t / =N98 Enter Space / =N102 Enter Space v v");
    assert_shows(&explorer, "what bears on N100");
    assert_shows(&explorer, "Left out: 197 leading to no finding, 98 independent of the query.");
    for node in 98..=102 {
        place_of(&explorer, &format!(" N{node} "));
    }
    assert_shows(explorer.press("/ =N200 Enter"), "no bearing");
    assert_shows(explorer.press("Space"), "Left out: 99 leading to no finding, 195 independent");
    place_of(explorer.press("/ =N99 Enter Space Down"), "╔ N100");
    assert!(!graph(&explorer).contains("N98"));
}

#[test]
fn a_large_network_opens_on_what_bears_on_its_query() {
    let nodes = star(106).map(|node| format!("  {node}\n")).join("");
    let text = format!("nodes:\n{nodes}scenarios:\n  One: {{query: Cause, evidence: {{Sign9: true}}}}\n");
    let explorer = explorer(Sandbox::new().write("made.yaml", text), SMALL);
    assert_shows(&explorer, "Left out: 105 leading to no finding.");
}

#[test]
fn a_large_layout_waits_on_the_worker_and_can_be_cancelled_and_resumed() {
    let mut explorer = opened(chain(300), SMALL);
    assert_shows(explorer.hold_work(true).press(":fit"), "Laying out the graph");
    assert_shows(explorer.press("Esc"), "F5 lays out the graph");
    assert_shows(explorer.hold_work(false).press("F5"), "of 300 nodes");
}

#[test]
fn a_node_of_many_states_shows_the_likeliest_and_the_observed() {
    let states = (0..100).map(|n| format!("s{n}: {}", if n == 70 { "0.901" } else { "0.001" })).join(", ");
    let mut explorer = opened([format!("警报: {{p: {{{states}}}}}")], SMALL);
    place_of(&explorer, "and 93 more");
    place_of(&explorer, "s70");
    place_of(explorer.press("Enter =s99 Enter"), "s99");
}

#[test]
fn the_keys_do_no_harm_while_the_graph_is_out_of_sight() {
    let mut explorer = explorer("burglary", SMALL);
    place_of(explorer.press("v z z J K Right z"), "▶ Earthquake");
}

#[test]
fn edits_leave_the_other_nodes_where_they_were_until_the_graph_is_tidied() {
    let mut explorer = explorer("burglary", (180, 45));
    let places =
        |explorer: &Headless| ["Burglary", "Alarm", "John calls"].map(|name| place_of(explorer, name));
    let before = places(&explorer);
    for edit in ["a =Radio Enter", "/ =Earth Enter c / =Radio Enter Enter", "/ =Mary Enter d", "u"] {
        assert_eq!(places(explorer.press(edit)), before, "{edit}");
    }
    assert_ne!(places(explorer.press(":tidy")), before);
}

#[test]
fn an_empty_network_says_how_to_begin() {
    place_of(explorer("burglary", SMALL).press("Ctrl-N"), "a add a node");
}

#[test]
fn no_run_of_looking_editing_and_resizing_breaks_a_view() {
    let keys = "h j k l H J K L + - v v v z ] n Space t d u Ctrl-R Esc".split(' ').collect_vec();
    for seed in 0..4 {
        let (rng, mut explorer) =
            (&mut StdRng::seed_from_u64(seed), opened(star(3 + 40 * seed as usize), SMALL));
        for turn in 0..120 {
            match rng.random_range(0..12) {
                0 => explorer.send(&Event::Resize(rng.random_range(58..110), rng.random_range(15..30))),
                1 => explorer.click(rng.random_range(0..30), rng.random_range(0..24)).press("Esc"),
                2 => explorer.hold_work(rng.random()),
                3 => explorer.press(&format!("a =New{turn} Enter c k Enter Esc")),
                _ => explorer.press(keys.choose(rng).unwrap()),
            };
            assert_hides(&explorer, "NaN");
        }
    }
}

#[test]
fn a_legend_too_long_for_the_foot_goes_on_in_the_title_and_hides_no_node() {
    let picture = graph(explorer("asia", SMALL).press("n n n"));
    assert!(
        picture.contains("left out") && picture.contains("? asked about") && !picture.contains("more"),
        "{picture}"
    );
}
