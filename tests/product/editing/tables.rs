//! The spreadsheet in the Table tab.

use super::{PAIR, editing};
use crate::support::{SMALL, Sandbox, ascii, assert_hides, assert_shows, explorer, explorer_with};

const THREE: &str = "format: 1\nnodes:\n  Rain: {p: 0.5}\n  Mood:\n    states: [low, fair, high]\n    parents: [Rain]\n    p: [[0.5, 0.25, 0.25], [0.2, 0.3, 0.5]]\n";

#[test]
fn a_row_that_misses_one_is_marked() {
    insta::assert_snapshot!(explorer("student", SMALL).press("/ =Grade Enter e Down =0.5 Tab").screen());
    insta::assert_snapshot!(
        explorer_with(&ascii(), "burglary", SMALL).press("/ =Alarm Enter e =0.9").screen()
    );
}

#[test]
fn beliefs_follow_each_accepted_number() {
    let (_sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("Down t e =1/2"), "is 30.0%");
    assert_shows(explorer.press("Enter"), "false is now 0.5");
    assert_shows(explorer.press("Up"), "is 20.0%");
    assert_shows(explorer.press("=1x Enter"), "`1x` is not a number");
    assert_shows(explorer.press("Esc u Up"), "is 30.0%");
}

#[test]
fn a_row_is_changed_only_on_request() {
    let (sandbox, mut explorer) = editing(THREE);
    explorer.press("Down e =10% Tab w");
    assert!(sandbox.read("net.yaml").contains("[[0.1, 0.25, 0.25], "));
    assert_shows(&explorer, "This row sums to 0.6");
    explorer.press("= Down Left =2 Tab =3 Tab =3 Up ! % w");
    assert!(
        sandbox.read("net.yaml").contains("[[0.1, 0.65, 0.25], [0.25, 0.375, 0.375]]"),
        "{}",
        sandbox.read("net.yaml")
    );
    assert_hides(&explorer, "✗");
}

#[test]
fn a_number_that_was_typed_does_not_follow_its_neighbour() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("e =.94 Tab =.6 Enter"), "This row sums to 1.54");
    assert_shows(explorer.press("=.06 Enter"), "= false is 0.06.");
    assert_shows(explorer.press("Esc Down e").paste("0.8\n0.3\n"), "took the rest in 2 rows");
    assert_shows(&explorer, "The chance of Wet = true is 0.8 when");
    explorer.press("w");
    assert_eq!(
        sandbox.read("net.yaml"),
        PAIR.replace("1/4", "0.94").replace("0.9, false: 0.1", "0.8, false: 0.3")
    );
}

#[test]
fn a_number_reaches_its_node_though_the_file_is_reloaded_meanwhile() {
    let (sandbox, mut explorer) = editing(PAIR);
    let longer = PAIR.replace("nodes:\n", "nodes:\n  Fog: {p: 0.5}\n");
    explorer.press("Down e =0.75");
    sandbox.write("net.yaml", &longer);
    explorer.touch_file().press("Enter w");
    assert_eq!(sandbox.read("net.yaml"), longer.replace("0.9", "0.75"));
}

#[test]
fn a_pasted_block_goes_by_position_or_by_its_labels() {
    let blocks = [
        "0,1\t0,2\t0,7\r\n60%\t30%\t10%\r\n",
        "Rain\thigh\tfair\tlow\nFALSE\t0.1\t0.3\t0.6\nTRUE\t0.7\t0.2\t0.1\n",
    ];
    for block in blocks {
        let (sandbox, mut explorer) = editing(THREE);
        assert_shows(explorer.press("Down e").paste(block), "Pasted 6 numbers");
        assert_shows(explorer.press("Down").paste(blocks[0]), "Nothing was changed");
        explorer.press("w");
        assert!(sandbox.read("net.yaml").contains("[[0.1, 0.2, 0.7], [0.6, 0.3, 0.1]]"), "{block}");
    }
}

#[test]
fn a_noisy_or_takes_a_number_for_each_cause_and_the_leak() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("Down :noisy-or e =2 Enter"), "not a probability");
    explorer.press("Esc =0.8 Enter =0.05 Enter w");
    assert!(sandbox.read("net.yaml").contains("{parents: [Rain], noisy_or: {Rain: 0.8}, leak: 0.05}"));
}

#[test]
fn the_last_of_ten_thousand_rows_is_a_key_away() {
    let digit = "{states: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], p: {0: 1}}";
    let roots: String = ["A", "B", "C", "D"].map(|name| format!("  {name}: {digit}\n")).concat();
    let (sandbox, mut explorer) =
        editing(&format!("nodes:\n{roots}  Lock: {{parents: [A, B, C, D], otherwise: 0}}\n"));
    assert_shows(explorer.press("/ =Lock Enter e End =1 Enter w"), "Row 10,000 of 10,000");
    assert!(sandbox.read("net.yaml").contains(r#"p: {"9, 9, 9, 9": 1}, otherwise: 0}"#));
}

#[test]
fn a_table_with_many_parents_takes_the_whole_pane_until_it_is_left() {
    let sandbox = Sandbox::new();
    let causes: String = (1..=6).map(|cause| format!("  Cause{cause}: {{p: 0.5}}\n")).collect();
    let effect =
        "  Effect: {parents: [Cause1, Cause2, Cause3, Cause4, Cause5, Cause6], otherwise: 0.5, p: {}}\n";
    let mut explorer = explorer(sandbox.write("wide.yaml", format!("nodes:\n{effect}{causes}")), SMALL);
    assert_shows(explorer.press("e"), "Cause1 Cause2 Cause3 Cause4 Cause5 Cause6");
    assert_shows(explorer.press("Esc"), "╭ Graph");
}

#[test]
fn editing_keys_sent_as_control_characters_never_end_a_number() {
    for keys in ["=0.59 Ctrl-H =1 Enter", "=0.5 Ctrl-B F5 =1 Ctrl-J", "=0.9 Ctrl-U =0.51 Enter"] {
        let (sandbox, mut explorer) = editing(PAIR);
        explorer.press("e").press(keys).press("Esc w");
        assert!(sandbox.read("net.yaml").contains("Rain: {p: 0.51}"), "{keys}: {}", sandbox.read("net.yaml"));
    }
}

#[test]
fn a_decimal_comma_is_read_and_a_count_with_thousands_is_not_taken_for_one() {
    let (sandbox, mut explorer) = editing(PAIR);
    explorer.press("e =0,125 Enter w");
    assert!(sandbox.read("net.yaml").contains("Rain: {p: 0.125}"));
    assert_shows(explorer.press("=1,200 Enter"), "Nothing was changed");
}

#[test]
fn parents_that_do_not_fit_as_columns_are_named_over_their_rows() {
    let node = |part| {
        format!(
            "  {part}: {{title: Wear of the {part} bearing, p: {{considerable: 0.5, negligible: 0.5}}}}\n"
        )
    };
    let causes = ["front", "rear", "upper", "lower", "inner", "outer"].map(node).concat();
    let noise = "  Noise: {parents: [front, rear, upper, lower, inner, outer], otherwise: 0.5}\n";
    let sandbox = Sandbox::new();
    let mut explorer = explorer(sandbox.write("wide.yaml", format!("nodes:\n{noise}{causes}")), SMALL);
    assert_shows(explorer.press("e"), "The rows where Wear of the front bearing = considerable");
    assert_hides(&explorer, "…");
    assert_shows(explorer.press("End"), "The rows where Wear of the front bearing = negligible");
    assert_shows(
        explorer.press("=0.25 Enter"),
        "The chance of Noise = true is 0.25 when Wear of the front bearing",
    );
    assert_shows(explorer.press("i"), "P(Noise = true | Wear of the front bearing = negligible,");
}
