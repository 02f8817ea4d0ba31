//! The most probable explanation of a network that is too wide to eliminate.

use rand::prelude::*;

use crate::support::*;

/// Fair causes, with a child for each of some pairs that is surest when they agree or, at random, when they differ.
fn write_pairs(sandbox: &Sandbox, causes: usize, pairs: usize, frustrated: bool) {
    let mut rng = StdRng::seed_from_u64(1);
    let mut text = String::from("nodes:\n");
    for cause in 0..causes {
        text += &format!("  C{cause}: {{p: 0.5}}\n");
    }
    for pair in 0..pairs {
        let [a, b] = rand::seq::index::sample_array(&mut rng, causes).unwrap();
        let [same, other] = if frustrated && rng.random() { [0.5, 0.9] } else { [0.9, 0.5] };
        let rows = [same, other, other, same].map(|p: f64| [p, 1.0 - p]);
        text += &format!("  P{pair}: {{parents: [C{a}, C{b}], p: {rows:.1?}}}\n");
    }
    sandbox.write("pairs.yaml", text);
}

#[test]
fn an_explanation_is_searched_for_and_a_marginal_map_is_refused_with_its_own_advice() {
    let sandbox = Sandbox::new();
    write_pairs(&sandbox, 100, 600, false);
    let best = sandbox.json("mpe pairs.yaml");
    assert_eq!(best["kind"], "mpe");
    assert_number(&best["log_joint"], 100.0 * 0.5f64.ln() + 600.0 * 0.9f64.ln());
    assert_eq!(best["log_posterior"], best["log_joint"]);

    let seen: String = (0..600).map(|pair| format!(" -e P{pair}=true")).collect();
    assert!(sandbox.json(&format!("mpe pairs.yaml{seen}"))["log_posterior"].is_null());
    assert!(sandbox.text(&format!("mpe pairs.yaml{seen}")).contains("P(these, evidence) = 2.77e-58"));
    sandbox.assert_refused(&format!("mpe pairs.yaml C0{seen}"), 1, &["Name no nodes"]);
}

#[test]
fn the_posterior_is_given_after_a_search_if_the_findings_fit() {
    let sandbox = Sandbox::new();
    write_pairs(&sandbox, 30, 130, false);
    let seen: String = (0..130).map(|pair| format!(" -e P{pair}=true")).collect();
    let total = sandbox.json(&format!("query pairs.yaml P0{seen}"))["log_evidence"].as_f64().unwrap();
    let log_joint = 30.0 * 0.5f64.ln() + 130.0 * 0.9f64.ln();
    assert_number(&sandbox.json(&format!("mpe pairs.yaml{seen}"))["log_posterior"], log_joint - total);
}

#[test]
fn ctrl_c_prints_the_best_so_far() {
    let sandbox = Sandbox::new();
    write_pairs(&sandbox, 150, 900, true);
    let mut terminal = Terminal::start_script(&sandbox, "exec $BAYESCOPE mpe pairs.yaml --json > best.json");
    assert!(!terminal.wait_for("the best so far").send("\x03").finish().success());
    assert!(sandbox.read("best.json").starts_with(r#"{"kind":"best_so_far","assignment":{"C0":"#));
}

#[test]
fn the_explorer_shows_the_best_so_far_and_keeps_it_when_cancelled() {
    let sandbox = Sandbox::new();
    write_pairs(&sandbox, 150, 900, true);
    let mut terminal = Terminal::start(&sandbox, "pairs.yaml");
    terminal.wait_for("No evidence yet").send(":why.explanation\r").wait_for("Best explanation so far");
    assert!(terminal.send("\x03").wait_for("Cancelled.").screen().contents().contains("Not proved"));
}
