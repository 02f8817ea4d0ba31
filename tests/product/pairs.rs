//! Two Gaussian nodes of a network in the Gaussian pane.

use crate::support::{Sandbox, assert_hides, assert_shows, explorer};

#[test]
fn the_panes_key_brings_the_selected_node_and_slices_at_the_reading() {
    let mut explorer = explorer("bottling", (80, 24));
    explorer.press("2");
    for text in
        ["from Bottling line", "mixture of 2 Gaussians", "If Scale is 678 g, Water averages about 489"]
    {
        assert_shows(&explorer, text);
    }
    assert_shows(explorer.press("2"), "Tall parents");
}

#[test]
fn the_menu_chooses_a_partner_and_the_joint_is_under_the_other_findings() {
    let mut explorer = explorer("bottling", (140, 45));
    assert_shows(&explorer, "2 plots it against a second node");
    assert_shows(explorer.press("Enter =against Enter"), "observed at 678");
    assert_shows(explorer.press("=Empty Enter"), "What does Empty bottle tell you about Water?");
    assert_shows(&explorer, "Scale=678.");
}

#[test]
fn what_was_typed_in_the_pane_comes_back_after_any_number_of_pairs() {
    let mut explorer = explorer("bottling", (80, 24));
    explorer.press("1 2 e =0,0|1,0.5;0.5,1 Enter Enter =2 Enter 4 2 Right Right 4 2");
    assert_hides(&explorer, "x2");
    assert_shows(explorer.press("2"), "If x2 is 2, x1 is about 1,");
    assert_shows(explorer.press("u"), "from Bottling line");
}

#[test]
fn a_pair_without_contours_is_refused_and_the_pane_keeps_its_own() {
    let sandbox = Sandbox::new();
    let nodes = "A: {normal: {mean: 0, sd: 1}}, B: {parents: [A], normal: {slopes: {A: 2}, sd: 0}}";
    let mut explorer = explorer(sandbox.write("line.yaml", format!("nodes: {{{nodes}}}")), (80, 24));
    assert_shows(explorer.press("2"), "A and B lie on a line");
    assert_shows(&explorer, "Tall parents");
}
