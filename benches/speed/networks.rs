//! Random networks that nothing was tuned to.

use std::path::{Path, PathBuf};

use bayescope::Model;
use itertools::Itertools;
use rand::prelude::*;

/// Parents are drawn from this many nodes before, which keeps the treewidth the same at every size.
const REACH: usize = 10;

pub struct Generated {
    pub nodes: usize,
    /// Holds `random.yaml`, the same with a decision as `decision.yaml`, `stages.yaml` and `gaussian.yaml` with about as many nodes,
    /// and `series.csv` with a hundred times as many steps for the `tracking` example. For the keys, it also holds
    /// `gates.yaml`, `scenarios.yaml`, and tables with a hundred times as many cases (`tall.csv`) or twenty times as many
    /// pairs of columns (`wide.csv`).
    pub folder: PathBuf,
}

impl Generated {
    /// Twenty nodes spread along the network, each to be observed in its state `s0`.
    pub fn observed(&self) -> impl Iterator<Item = String> {
        (1..=20).map(|step| format!("N{}", step * self.nodes / 20 - 1))
    }
}

/// A distribution, as a list in YAML.
pub fn random_row(rng: &mut StdRng, states: usize) -> String {
    let weights: Vec<f64> = (0..states).map(|_| rng.random_range(0.05..1.0)).collect();
    let total: f64 = weights.iter().sum();
    format!("[{}]", weights.iter().map(|weight| weight / total).join(", "))
}

/// Nodes of two to four states and up to three parents.
pub fn generate(nodes: usize, scratch: &Path) -> std::io::Result<Generated> {
    let (rng, mut sizes, mut text) = (&mut StdRng::seed_from_u64(1), Vec::new(), String::from("nodes:\n"));
    for node in 0..nodes {
        let (states, parent_count) = (rng.random_range(2..=4i32) as usize, rng.random_range(1..=3));
        let parents = (node.saturating_sub(REACH)..node).sample(rng, parent_count);
        let rows = parents.iter().map(|&parent| sizes[parent]).product::<usize>();
        let rows = (0..rows).map(|_| random_row(rng, states)).join(", ");
        let table = if parents.is_empty() { rows } else { format!("[{rows}]") };
        let names = (0..states).map(|state| format!("s{state}")).join(", ");
        let parents = parents.iter().map(|parent| format!("N{parent}")).join(", ");
        text += &format!("  N{node}: {{states: [{names}], parents: [{parents}], p: {table}}}\n");
        sizes.push(states);
    }
    let folder = scratch.join(nodes.to_string());
    std::fs::create_dir(&folder)?;
    // Saving lays the file out as bayescope would.
    Model::parse(&text)
        .and_then(|model| model.save(folder.join("random.yaml")))
        .map_err(std::io::Error::other)?;
    let scenario = |at: usize| format!("  S{at}: {{evidence: {{N{}: s0}}}}\n", at * nodes / 20);
    std::fs::write(
        folder.join("scenarios.yaml"),
        format!("{text}scenarios:\n{}", (1..20).map(scenario).join("")),
    )?;
    let payoffs = (0..2 * sizes[nodes / 2]).map(|_| rng.random_range(-9..9)).collect_vec();
    text +=
        &format!("  D: {{options: [a, b]}}\n  U: {{parents: [N{}, D], utility: {payoffs:?}}}\n", nodes / 2);
    std::fs::write(folder.join("decision.yaml"), text)?;
    std::fs::write(folder.join("stages.yaml"), stages(nodes / 3, rng))?;
    std::fs::write(folder.join("gaussian.yaml"), gaussian(nodes, rng))?;
    let reading = |step: usize| format!("{:.2}\n", step as f64 + rng.random_range(-2.0..2.0));
    std::fs::write(
        folder.join("series.csv"),
        String::from("Radar\n") + &(0..100 * nodes).map(reading).join(""),
    )?;
    std::fs::write(folder.join("gates.yaml"), gates(nodes / 5, nodes - nodes / 5, rng))?;
    std::fs::write(folder.join("tall.csv"), table(100 * nodes, 12, rng))?;
    std::fs::write(folder.join("wide.csv"), table(1000, (40 * nodes).isqrt(), rng))?;
    Ok(Generated { nodes, folder })
}

/// Signs that are each a noisy-OR of 30 diseases.
fn gates(diseases: usize, signs: usize, rng: &mut StdRng) -> String {
    let mut text =
        String::from("nodes:\n") + &(0..diseases).map(|at| format!("  D{at}: {{p: 0.01}}\n")).join("");
    for sign in 0..signs {
        let causes = (0..diseases).sample(rng, 30);
        let strengths = causes.iter().map(|_| rng.random_range(0.1..0.9)).collect_vec();
        let causes = causes.iter().map(|cause| format!("D{cause}")).join(", ");
        text += &format!("  S{sign}: {{parents: [{causes}], noisy_or: {strengths:.2?}, leak: 0.01}}\n");
    }
    text
}

/// Columns of words and of numbers in turn, each of which follows the one before.
fn table(cases: usize, columns: usize, rng: &mut StdRng) -> String {
    let mut text = (0..columns).map(|column| format!("C{column}")).join(",") + "\n";
    for _ in 0..cases {
        let mut x = 0.0;
        let cell = |column: usize| {
            x = 0.7 * x + rng.random_range(-1.0..1.0);
            if column % 2 == 1 { format!("{x:.2}") } else { ["low", "high"][usize::from(x > 0.0)].into() }
        };
        text += &((0..columns).map(cell).join(",") + "\n");
    }
    text
}

/// Gaussian nodes with up to three parents.
fn gaussian(nodes: usize, rng: &mut StdRng) -> String {
    let mut text = String::from("nodes:\n");
    for node in 0..nodes {
        let parents = (node.saturating_sub(REACH)..node).sample(rng, 3);
        let slopes =
            parents.iter().map(|parent| format!("N{parent}: {}", rng.random_range(-0.5..0.5))).join(", ");
        let parents = parents.iter().map(|parent| format!("N{parent}")).join(", ");
        text += &format!(
            "  N{node}: {{parents: [{parents}], normal: {{mean: 0, slopes: {{{slopes}}}, sd: 1}}}}\n"
        );
    }
    text
}

/// A run of decisions, each of which sees a binary state and acts on the next.
fn stages(count: usize, rng: &mut StdRng) -> String {
    let mut text = String::from("nodes:\n  S0: {p: 0.5}\n");
    for t in 0..count {
        let [moves, payoffs] = [(); 2].map(|()| rng.random::<[f64; 4]>());
        text += &format!("  D{t}: {{options: [a, b], parents: [S{t}]}}\n");
        text += &format!("  U{t}: {{parents: [S{t}, D{t}], utility: {payoffs:?}}}\n");
        text += &format!("  S{}: {{parents: [S{t}, D{t}], p: {moves:?}}}\n", t + 1);
    }
    text
}
