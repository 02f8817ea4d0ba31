//! Each way in which real tools write a network gives the right numbers.

use bayescope::Evidence;

use super::*;
use crate::support::structure;

/// The network in `text`, which must give one warning with each of `warnings` in it.
#[track_caller]
fn network(text: &str, warnings: &[&str]) -> Model {
    let loaded = read(text).unwrap();
    assert_eq!(loaded.warnings().len(), warnings.len(), "{:?}", loaded.warnings());
    for (warning, words) in loaded.warnings().iter().zip(warnings) {
        assert!(warning.contains(words), "{warning}");
    }
    loaded
}

#[track_caller]
fn assert_table(model: &Model, node: usize, expected: &[f64]) {
    approx::assert_abs_diff_eq!(&table(model, node)[..], expected, epsilon = 1e-15);
}

/// The evidence of each scenario that `text` saves.
#[track_caller]
fn saved(text: &str, warnings: &[&str]) -> Vec<Evidence> {
    network(text, warnings).scenarios().map(|(_, evidence)| evidence).collect()
}

#[test]
fn every_format_gives_the_same_tables_with_any_line_end() {
    for (text, end) in itertools::iproduct!(LAWNS, ["\n", "\r\n", "\r"]) {
        let lawn = network(&text.replace('\n', end), &[]);
        assert_eq!(node(&lawn, 2).parents(), [0, 1].map(|at| node(&lawn, at).name()), "{text}");
        assert_table(&lawn, 0, &[0.25, 0.75]);
        assert_table(&lawn, 1, &[0.5, 0.25, 0.25]);
        assert_table(&lawn, 2, &WET);
    }
}

#[test]
fn no_break_spaces_from_a_web_page_are_spaces() {
    for text in [BIF, NET, UAI, DNE, DSC] {
        assert_table(&network(&text.replace(' ', "\u{a0}"), &[]), 2, &WET);
    }
}

#[test]
fn names_titles_and_descriptions_come_along() {
    for text in [BIF, XMLBIF, NET, XDSL, DNE] {
        let lawn = network(text, &[]);
        assert_eq!((lawn.name(), lawn.description()), (Some("Lawn"), Some("Why is the lawn wet?")));
        assert_eq!(node(&lawn, 0).title(), None);
        assert_eq!(node(&lawn, 1).states(), ["spring", "summer", "winter"]);
        assert_eq!(
            (node(&lawn, 2).title(), node(&lawn, 2).description()),
            (Some("Wet lawn"), Some("Seen at dawn"))
        );
    }
    assert_eq!(node(&network(DSC, &[]), 2).title(), Some("Wet lawn"));
    let numbered = network(UAI, &[]);
    assert_eq!((node(&numbered, 1).name(), node(&numbered, 1).states().join(" ")), ("1", "0 1 2".into()));
}

#[test]
fn saved_evidence_becomes_a_scenario() {
    for text in [BIF, XMLBIF, XDSL, DNE] {
        assert_eq!(
            saved(text, &[])[0],
            Evidence::new().observe("Wet", &node(&network(text, &[]), 2).states()[0])
        );
    }
}

#[test]
fn a_scenario_with_an_unreadable_finding_is_left_out_whole() {
    let two = with(DNE, "probs = (0.25", "evidence = yes; probs = (0.25");
    assert_eq!(saved(&two, &[]), [Evidence::new().observe("Rain", "yes").observe("Wet", "yes")]);
    assert!(saved(&with(&two, "#0", "damp"), &["`Saved evidence` is left out"]).is_empty());
    let stale = with(XDSL, "<evidence ", "<evidence node=\"Gone\" state=\"yes\"/><evidence ");
    assert!(saved(&stale, &["no node `Gone`"]).is_empty());
}

#[test]
fn rounding_residue_below_zero_is_zero() {
    for text in LAWNS {
        let row = if text.contains("0.9 0.1") { "0.9 0.1" } else { "0.9, 0.1" };
        assert_eq!(table(&network(&with(text, row, "1 -1.19209e-7"), &[]), 2)[..2], [1.0, 0.0]);
        assert!(read(&with(text, row, "1 -0.001")).unwrap_err().to_string().contains("negative"));
    }
    assert_eq!(nodes(&network(&with(GATES, "0.5 0 0.5", "0.5 -1e-7 0.5"), &[])), nodes(&network(GATES, &[])));
}

#[test]
fn bif_names_may_hold_spaces_where_commas_part_them() {
    let text = with(BIF, r#""spring" "summer" "winter""#, "spring, /* dry */ summer, winter")
        .replace('"', "")
        .replace("spring", "early  spring")
        .replace("summer", "early")
        .replace("Season", "Time of year");
    let lawn = network(&text, &[]);
    assert_eq!(node(&lawn, 1).name(), "Time of year");
    assert_eq!(node(&lawn, 1).states(), ["early  spring", "early", "winter"]);
    assert_table(&lawn, 2, &WET);
    let quoted = BIF.replace("(no, summer)", "(no summer)").replace("yes,", "\"a lot\",");
    assert_table(&network(&with(&quoted, "observed yes", "observed no"), &[]), 2, &WET);
}

#[test]
fn a_bif_network_block_may_hold_all_the_others() {
    assert_table(&network(&(with(BIF, "}\n", "") + "}"), &[]), 2, &WET);
}

#[test]
fn the_false_comments_of_agrum_are_passed_over() {
    let text = with(XMLBIF, "<OUTCOME>", "<!- OUTCOME are not used (see fast)->\n<OUTCOME>");
    assert_table(&network(&text, &[]), 2, &WET);
}

#[test]
fn hugin_rows_are_weights() {
    let weights = with(&with(NET, "0.25 0.75", "1 3"), "0.8 0.2", "80 20");
    let lawn = network(&with(&weights, "0.5 0.25 0.25", "2.5 2.5 -1e-7"), &[]);
    assert_table(&lawn, 0, &[0.25, 0.75]);
    assert_table(&lawn, 1, &[0.5, 0.5, 0.0]);
    assert_table(&lawn, 2, &WET);
    assert_table(&network(&with(NET, "0.25 0.75", "0.2 0.6"), &["sums to 0.8"]), 0, &[0.25, 0.75]);
}

#[test]
fn a_hugin_or_netica_node_with_no_table_is_uniform_until_it_is_learned() {
    let (data, potential) =
        ("data = ( 0.25 0.75 );", "potential ( Rain | ) { data = ( 0.25 0.75 ); experience = 12; }");
    for text in [
        with(NET, data, ""),
        with(NET, data, "model_nodes = (); model_data = ( );"),
        with(NET, potential, ""),
        with(DNE, "probs = (0.25, 0.75);", ""),
    ] {
        assert_table(&network(&text, &["no table for Rain"]), 0, &[0.5, 0.5]);
        assert_eq!(node(&structure(&text), 0).table(), None);
    }
    assert_table(&network(&netica("numstates = 4;"), &["no table for X"]), 1, &[0.25; 8]);
}

#[test]
fn unbbayes_names_take_arguments() {
    let lawn = network(&NET.replace("Rain", "Rain(here,today)").replace(" Wet", " Wet(lawn)"), &[]);
    assert_eq!([node(&lawn, 0).name(), node(&lawn, 2).name()], ["Rain(here,today)", "Wet(lawn)"]);
    assert_table(&lawn, 2, &WET);
}

#[test]
fn bif_tables_run_child_slowest_and_yield_to_labelled_rows() {
    let (start, end) = (BIF.find("(no, winter)").unwrap(), BIF.find("}\nvariable Rain").unwrap());
    for body in [
        "table 0.9 0.8 0.7 0.3 0.2 0.1 0.1 0.2 0.3 0.7 0.8 0.9;",
        "(yes spring) .9 .1; default .5 .5; table 0 0.8 0.7 0.3 0.2 0.1 1 0.2 0.3 0.7 0.8 0.9;",
        "(YES spring) .9 .1; (yes summer) .8 .2; default .7 .3; (no spring) .3 .7; (no summer) .2 .8; (no winter) .1 .9;",
    ] {
        assert_table(&network(&with(BIF, &BIF[start..end], body), &[]), 2, &WET);
    }
}

#[test]
fn bif_states_go_far_beyond_identifiers() {
    let text = BIF
        .replace('"', "")
        .replace("spring", ">=7.5")
        .replace("summer", "Asy/Patch")
        .replace("winter", "_3_4]");
    assert_eq!(node(&network(&text, &[]), 1).states(), [">=7.5", "Asy/Patch", "_3_4]"]);
}

#[test]
fn xmlbif_0_2_runs_child_slowest() {
    let old = XMLBIF
        .replace(" VERSION=\"0.3\"", "")
        .replace("DEFINITION", "PROBABILITY")
        .replace("OUTCOME", "VALUE");
    let old = with(&old, "<?xml version=\"1.0\" encoding=\"US-ASCII\"?>", "<?XML VERSION=\"1.0\"?>");
    let old = with(&old, "0.9 0.1 0.8 0.2 0.7 0.3", "0.9 0.8 0.7 0.3 0.2 0.1");
    assert_table(&network(&with(&old, "0.3 0.7 0.2 0.8 0.1 0.9", "0.1 0.2 0.3 0.7 0.8 0.9"), &[]), 2, &WET);
}

#[test]
fn a_hugin_class_is_a_network_and_blank_states_take_their_values() {
    let class = |subtype: &str, values: &str| {
        let block =
            format!("node X {{ states = (\"\" \"\"); subtype = {subtype}; state_values = ({values}); }}");
        let text = format!("class C {{ inputs = (); {block} potential (X) {{ data = (0.5 0.5); }} }} % end");
        node(&network(&text, &[]), 0).states().to_vec()
    };
    assert_eq!(class("interval", "-infinity 0 2.5"), ["-infinity to 0", "0 to 2.5"]);
    assert_eq!(class("number", "1 10"), ["1", "10"]);
}

#[test]
fn genie_gates_give_the_tables_that_they_stand_for() {
    let gates = network(GATES, &[]);
    assert_table(&gates, 1, &[0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    // Without the illness only the dose and the leak act. With it, half of each row moves to `high`.
    // The strengths `2 0 1` send the doses a, b and c to the third, first and second rows of parameters.
    let well = [0.0, 0.1, 0.9, 0.5, 0.32, 0.18, 0.1, 0.27, 0.63];
    let ill = [0.5, 0.05, 0.45, 0.75, 0.16, 0.09, 0.55, 0.135, 0.315];
    assert_table(&gates, 2, &[ill, well].concat());
}

#[test]
fn a_tiny_leak_survives_a_gate() {
    let gates = network(&with(GATES, "0 0.1 0.9<", "1e-30 0.1 0.9<"), &[]);
    approx::assert_relative_eq!(table(&gates, 2)[9], 1e-30, epsilon = 0.0, max_relative = 1e-12);
}

#[test]
fn unbbayes_keeps_descriptions_in_comments() {
    let text =
        "net {} node X { %descricao \"50% of days\"\r\n states = (a b); } potential (X) { data = (1 0); }";
    assert_eq!(node(&network(text, &[]), 0).description(), Some("50% of days"));
}

#[test]
fn what_follows_a_uai_network_is_mentioned() {
    assert_table(&network(&format!("{UAI}0 1"), &["line 15: what follows"]), 2, &WET);
}

fn netica(fields: &str) -> String {
    format!(
        "bnet N {{ node P {{ states = (a, b); functable = (#1); }}; node X {{ parents = (P); {fields} }}; }};"
    )
}

#[test]
fn netica_1_leaves_out_the_last_number_of_each_row() {
    let old = network(&netica("states = (x, y, z); probs = ((0.5, 0.25), (0, 1));"), &[]);
    assert_table(&old, 0, &[0.0, 1.0]);
    assert_table(&old, 1, &[0.5, 0.25, 0.25, 0.0, 1.0, 0.0]);
    network(&with(DNE, "(0.25, 0.75)", "(0.25)"), &["`Rain`: each of its rows lacks a number"]);
}

#[test]
fn netica_levels_functions_impossible_rows_and_constants() {
    let binned = network(&netica("discrete = FALSE; levels = (0, 5, INFINITY); functable = (5, 0.5);"), &[]);
    assert_eq!(node(&binned, 1).states(), ["0 to 5", "5 to INFINITY"]);
    assert_table(&binned, 1, &[0.0, 1.0, 1.0, 0.0]);
    let point = network(&netica("discrete = FALSE; levels = (0, 0, 2); functable = (0, 1);"), &[]);
    assert_table(&point, 1, &[1.0, 0.0, 0.0, 1.0]);
    for table in ["probs = ((@imposs, @imposs), (1, 0));", "functable = (@imposs, 1);"] {
        assert_table(&network(&netica(&format!("levels = (1, 2); {table}")), &[]), 1, &[0.0, 0.0, 1.0, 0.0]);
    }
    for kind in ["CONSTANT", "ASSUME"] {
        let note = format!("node Note {{ kind = {kind}; discrete = FALSE; }}; node Rain");
        assert_eq!(network(&with(DNE, "node Rain", &note), &["left out: Note"]).nodes().len(), 3);
    }
}

#[test]
fn netica_nodes_take_what_they_lack_from_the_first_class_that_has_it() {
    let text = "bnet N { /# a /# nested #/ node Not {}; #/
        define node coin { states = (h, t); probs = (0.5, 0.5); title = \"Coin\"; };
        define node bent (coin) { probs = (0.9, 0.1); };
        define node named { title = \"Named\"; states = (a, b); };
        node A (bent, named) {};
        node B (named, bent) { parents = (A); functable = (b, a); };
    };";
    let coins = network(text, &[]);
    assert_eq!(coins.nodes().len(), 2);
    assert_eq!((node(&coins, 0).title(), node(&coins, 0).states().join("")), (Some("Coin"), "ht".into()));
    assert_eq!((node(&coins, 1).title(), node(&coins, 1).states().join("")), (Some("Named"), "ab".into()));
    assert_table(&coins, 0, &[0.9, 0.1]);
    assert_table(&coins, 1, &[0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn netica_states_go_by_names_then_titles_then_levels() {
    for (fields, states) in [
        (r#"states = (x, y); statetitles = ("X", "Y");"#, ["x", "y"]),
        (r#"statetitles = ("Tr\E8s\| bas", "Haut"); levels = (1, 1);"#, ["Très bas", "Haut"]),
        (r#"discrete = FALSE; statetitles = ("Low", ""); levels = (0, 1, 2);"#, ["Low", "1 to 2"]),
        (r#"statetitles = ("Same", "Same"); levels = (3, 4);"#, ["3", "4"]),
        (r#"statetitles = (, "High"); levels = (3, 4);"#, ["3", "4"]),
        ("levels = (7, 7);", ["0", "1"]),
    ] {
        assert_eq!(
            node(&network(&netica(&format!("{fields} functable = (#0, #1);")), &[]), 1).states(),
            states
        );
    }
}

#[test]
fn netica_findings_may_be_values_or_likelihoods() {
    for (field, finding) in [
        ("value = 7.5;", Evidence::new().observe("X", "5 to 10")),
        ("evidence = #0; value = 2; likelihood = (1, 0);", Evidence::new().observe("X", "0 to 5")),
        ("likelihood = (0.2, 0.8);", Evidence::new().likelihood("X", [0.2, 0.8])),
    ] {
        let text = netica(&format!("discrete = FALSE; levels = (0, 5, 10); functable = (1, 6); {field}"));
        assert_eq!(saved(&text, &[]), [finding]);
    }
}

#[test]
fn dsc_from_genie_has_no_true_labels_or_state_names() {
    for label in ["(0)", "(0, 0)", "(0, 0, 0)"] {
        let rows = WET.chunks(2).map(|row| format!("{label} : {}, {};", row[0], row[1])).collect::<String>();
        let text = format!("{}{rows} }}", &DSC[..DSC.find("(0, 0)").unwrap()]);
        let lawn = network(&with(&text, "\"yes\", \"no\"", "\"\", \"\""), &["by their numbers"]);
        assert_eq!(node(&lawn, 0).states(), ["0", "1"]);
        assert_table(&lawn, 2, &WET);
    }
}

#[test]
fn a_rescaled_row_is_named_at_its_own_line() {
    for text in LAWNS {
        let at = text.find("0.2 0.8").or(text.find("0.2, 0.8")).unwrap();
        let text = format!("{}0.195{}", &text[..at], &text[at + 3..]);
        network(&text, &[&format!("line {}: node", text[..at].split('\n').count())]);
    }
}
