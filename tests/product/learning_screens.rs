//! From a table to a network in the explorer.

use bayescope::program::{Config, Headless, Launch};
use rand::prelude::*;

use crate::support::{LARGE, SMALL, Sandbox, ascii, assert_hides, assert_shows, explorer};

/// Smoker and Age bear on Ill, Cough follows Ill and has gaps, and Hand is noise.
fn patients() -> String {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut text = String::from("Patient,Seen,Age,Smoker,Ill,Cough,Fever,Hand\n");
    for row in 0..400 {
        let (age, smoker) = (rng.random_range(20..80), rng.random_bool(0.4));
        let ill = rng.random_bool(0.05 + if smoker { 0.45 } else { 0.0 } + if age > 50 { 0.45 } else { 0.0 });
        let word = |holds: bool| if holds { "yes" } else { "no" };
        let cough = if row % 20 == 0 { "" } else { word(ill != rng.random_bool(0.15)) };
        let fever = 36.5 + rng.random::<f64>() + if ill { 0.8 } else { 0.0 };
        let (day, hand) = (row % 28 + 1, if rng.random_bool(0.2) { "left" } else { "right" });
        text += &format!(
            "P{row},2024-03-{day:02},{age},{},{},{cough},{fever:.1},{hand}\n",
            word(smoker),
            word(ill)
        );
    }
    text
}

fn open_with(config: &Config, table: &str, (width, height): (u16, u16)) -> (Sandbox, Headless) {
    let sandbox = Sandbox::new();
    let launch =
        Launch { table: Some(sandbox.write("patients.csv", table)), on_network: true, ..Launch::default() };
    (sandbox, Headless::new(config, launch, width, height).unwrap())
}

fn open(size: (u16, u16)) -> (Sandbox, Headless) {
    open_with(&Config::default(), &patients(), size)
}

/// More frames than any replay has.
const REPLAY: usize = 20;

#[test]
fn a_table_opens_on_its_columns_and_one_key_learns() {
    let (_sandbox, mut explorer) = open(SMALL);
    let columns = explorer.screen();
    let growing = explorer.press("F").tick(3).screen();
    insta::assert_snapshot!([columns, growing, explorer.tick(REPLAY).screen()].join("\n"));
    assert_shows(explorer.press(">"), "Case 1 (line 2) is the evidence.");
    assert_shows(explorer.press("u u"), "6 of its 8 columns become nodes");
    assert_hides(&explorer, "unsaved");
    assert_shows(explorer.press("Ctrl-R"), "unsaved");
}

#[test]
fn the_figures_are_those_of_the_command() {
    let (sandbox, mut explorer) = open(LARGE);
    let learned = sandbox.json("learn patients.csv -o out.yaml --bootstrap 100");
    let edges = learned["support"].as_array().unwrap();
    let edge = edges.iter().find(|edge| edge["parent"] == "Smoker").unwrap();
    explorer.press("F / =Smoker Enter");
    assert_shows(&explorer, &format!("the score would lose {:.1}.", edge["loss"].as_f64().unwrap()));
    assert_shows(&explorer, &format!("{:.0} of 100 searches", edge["strength"].as_f64().unwrap() * 100.0));
    assert_shows(explorer.press("/ =Hand Enter"), "Hand has no edge");
}

#[test]
fn columns_are_binned_left_out_and_targeted_and_each_choice_is_undone() {
    let (_sandbox, mut explorer) = open(SMALL);
    assert_shows(explorer.press("e =7 Enter"), "7 intervals: 20 to 79");
    assert_shows(explorer.press("Down e"), "Smoker is no column of numbers");
    assert_shows(explorer.press("d"), "5 of its 8 columns");
    assert_shows(explorer.press("u"), "6 of its 8 columns");
    assert_shows(explorer.press("m =naive Enter F"), "needs a target");
    assert_shows(explorer.press("Down t / =Fever Enter Enter =Gauss Enter"), "Gaussian: 36.5 to");
    assert_shows(explorer.press("F").tick(REPLAY), "5 edges");
    assert_shows(&explorer, "edges of Ill");
    assert_shows(explorer.press("Tab Left Down d F").tick(REPLAY), "4 edges");
    assert_shows(explorer.press("u"), "5 edges");
    assert_shows(explorer.press("Tab Left PageUp Down d"), "holds dates");
}

#[test]
fn a_search_is_cancelled_while_it_runs_or_replays() {
    for is_slow in [true, false] {
        let (_sandbox, mut explorer) = open(SMALL);
        assert_shows(explorer.hold_work(is_slow).press("F").tick(2), "Learning by search");
        assert_shows(explorer.press("Esc").hold_work(false).tick(REPLAY), "become nodes");
        assert!(explorer.is_idle() && explorer.press("q").has_quit());
    }
}

#[test]
fn edits_of_the_graph_become_rules_and_hide_the_figures() {
    let (_sandbox, mut explorer) = open(LARGE);
    explorer.press("F / =Hand Enter c / =Fever Enter Enter");
    assert_shows(&explorer, "Required: Hand → Fever");
    assert_hides(&explorer, "would lose");
    assert_shows(explorer.press("/ =Smoker Enter c / =Ill Enter Enter"), "Forbidden: Smoker ─ Ill");
    assert_hides(explorer.press("u"), "Forbidden");
    explorer.press("Ctrl-R F Enter / =Hand Enter");
    assert_shows(&explorer, "Without Hand → Fever the score would gain");
    assert_hides(explorer.press("/ =Ill Enter"), "← Smoker");
    explorer.press(":learning.withdraw =Hand Enter F Enter / =Hand Enter");
    assert_shows(&explorer, "Hand has no edge");
    assert_shows(&explorer, "Forbidden: Smoker ─ Ill");
}

#[test]
fn an_edge_that_fits_either_way_is_drawn_so() {
    let table = format!("A,B\n{}", "x,x\ny,y\nx,x\ny,y\nx,y\n".repeat(20));
    for (config, legend) in [(Config::default(), "↕ either way"), (ascii(), "I either way")] {
        let (_sandbox, mut explorer) = open_with(&config, &table, SMALL);
        for text in [legend, "cannot tell its direction", "Learned arrows are not causes."] {
            assert_shows(explorer.press("F").tick(REPLAY), text);
            explorer.press("u");
        }
    }
}

#[test]
fn the_focus_view_of_a_large_graph_shows_which_edges_fit_either_way() {
    // Each column is a noisy copy of the first.
    let rng = &mut StdRng::seed_from_u64(1);
    let mut table = (0..50).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    for row in 0..100 {
        let cell = |column| ["x", "y"][(row + usize::from(column > 0 && rng.random_bool(0.2))) % 2];
        table += &format!("\n{}", (0..50).map(cell).collect::<Vec<_>>().join(","));
    }
    let (_sandbox, mut explorer) = open_with(&Config::default(), &table, SMALL);
    assert_shows(explorer.press("t m =naive Enter F").tick(REPLAY), "Focus · 0 parents, 49 children");
    let (_sandbox, mut explorer) = open_with(&Config::default(), &table, SMALL);
    explorer.press("m =tree Enter F").tick(REPLAY).press("/ =c0 Enter");
    for text in ["Focus", "├↕", "↕ either way"] {
        assert_shows(&explorer, text);
    }
}

#[test]
fn learning_again_asks_before_it_undoes_edits_of_the_nodes() {
    let (_sandbox, mut explorer) = open(LARGE);
    explorer.press("F / =Hand Enter d / =Smoker Enter r =Smokes Enter F Enter");
    assert_shows(&explorer, "`Smoker`, deleting `Hand`.");
    assert_shows(explorer.press("Esc").tick(REPLAY), "Smokes");
    assert_hides(explorer.press("F Enter l").tick(REPLAY), "Smokes");
    assert_shows(&explorer, "Hand");
    assert_shows(open(LARGE).1.press("a =Mine Enter F"), "adding `Mine`");
}

#[test]
fn saving_proposes_the_tables_name_and_spares_the_table() {
    let (sandbox, mut explorer) = open(SMALL);
    assert_shows(explorer.press("F w"), "patients.yaml");
    let [table, network] = ["patients.csv", "patients.yaml"].map(|name| sandbox.root().join(name));
    assert_shows(explorer.type_text(table.to_str().unwrap()).press("Enter"), "must end in");
    explorer.press("Esc w").type_text(network.to_str().unwrap()).press("Enter");
    sandbox.text("learn patients.csv -o out.yaml");
    assert_eq!(sandbox.json("query patients.yaml")["marginals"], sandbox.json("query out.yaml")["marginals"]);
    assert_eq!(sandbox.read("patients.csv"), patients());
}

#[test]
fn a_table_with_too_few_columns_says_so() {
    for (table, cause) in [
        ("Id,Ill\na,yes\nb,no\nc,no\n", "Only the column `Ill` can be a node"),
        ("Id,Site\na,north\nb,north\nc,north\n", "No column can be a node"),
        ("Id,Site\n", "no rows"),
    ] {
        let (_sandbox, mut explorer) = open_with(&Config::default(), table, SMALL);
        assert_shows(&explorer, cause);
        assert_shows(explorer.press("Down Up F").tick(REPLAY), cause);
    }
}

#[test]
fn a_stray_word_among_numbers_is_named_and_its_column_can_be_left_out() {
    let rows: String = (0..60).map(|n| format!("{n}.5,{},{}\n", n % 2, n % 4)).collect();
    let (_sandbox, mut explorer) = open_with(&Config::default(), &format!("Dose,A,B\n{rows}<5,1,1\n"), SMALL);
    assert_shows(explorer.press("F"), "line 62");
    assert_shows(explorer.press("d F").tick(REPLAY), "Learned 1 edge.");
}

#[test]
fn learning_again_keeps_findings_and_titles_and_the_tables_can_be_learned_alone() {
    let (_sandbox, mut explorer) = open(LARGE);
    explorer.press("F / =Smoker Enter Space :edit.title =Smokes Enter F Enter").tick(REPLAY);
    assert_shows(&explorer, "╭ Smokes ");
    assert_shows(&explorer, "yes observed");
    assert_shows(explorer.press("F Down Enter =5 Enter"), "Learned 6 tables.");
    assert_shows(&explorer, "[Cases]");
}

#[test]
fn an_open_network_gives_way_only_when_asked_and_keeps_its_edits() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("patients.txt", patients().replace(',', "\t"));
    let open = |explorer: &mut Headless| {
        explorer.press("o").type_text(path.to_str().unwrap()).press("Enter").screen()
    };
    let mut explorer = explorer("burglary", SMALL);
    assert!(open(&mut explorer).contains("learn a new network"));
    assert_shows(explorer.press("Esc d : =learn Space =new Enter"), "Unsaved edits");
    assert_shows(explorer.press("d"), "patients.txt holds 400 cases");
    assert!(open(explorer.press("Ctrl-N")).contains("patients.txt holds 400 cases"));
    sandbox.assert_refused("patients.txt", 2, &["is a table", "bayescope learn"]);
}
