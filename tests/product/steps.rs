//! The working of an answer: the `steps` command, and the Steps tab.

mod command;
mod samples;
mod structure;
mod tab;

/// A fair coin N0 with `count` children, each of which has a child of its own. The scenario sees those.
fn star(count: usize) -> String {
    let child = |name: String, parent: String| {
        format!("  {name}: {{parents: [{parent}], p: {{true: 0.5, false: 0.001}}}}\n")
    };
    let children: String = (1..=count)
        .map(|n| child(format!("N{n}"), "N0".into()) + &child(format!("Seen{n}"), format!("N{n}")))
        .collect();
    let seen: Vec<_> = (1..=count).map(|n| format!("Seen{n}: true")).collect();
    format!(
        "nodes:\n  N0: {{p: 0.5}}\n{children}scenarios:\n  all: {{query: N0, evidence: {{{}}}}}\n",
        seen.join(", ")
    )
}

const COPY: &str = "nodes:\n  A: {p: 0.3}\n  B: {parents: [A], p: {true: 1, false: 0}}\n  C: {parents: [A], p: {true: 0.6, false: 0.1}}
scenarios:\n  clash: {query: C, evidence: {A: true, B: false}}\n";

const WEATHER: &str = "nodes:
  Season: {p: {winter: 0.25, spring: 0.25, summer: 0.25, autumn: 0.25}}
  Sky:
    parents: [Season]
    states: [sun, rain, snow]
    p: [[0.2, 0.3, 0.5], [0.5, 0.45, 0.05], [0.8, 0.2, 0], [0.4, 0.5, 0.1]]
  Umbrella: {parents: [Sky], p: {sun: 0.05, rain: 0.9, snow: 0.3}}
  Ice: {parents: [Sky], p: {sun: 0.01, rain: 0.1, snow: 0.8}}
scenarios:
  umbrella: {query: Season, evidence: {Umbrella: true}}
";
