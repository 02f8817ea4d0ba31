//! Each command as a whole process, and the library's calls, as the network grows tenfold.

use std::process::{Command, Stdio};
use std::time::Duration;

use bayescope::{Evidence, Inference};
use itertools::Itertools;

use crate::networks::Generated;
use crate::{BINARY, least, ms, timed};

/// In an order in which each finds the files that it needs. `FINDINGS` stands for the twenty observations.
const COMMANDS: [&str; 20] = [
    "check random.yaml",
    "convert random.yaml random.bif --force",
    "convert random.bif random.xdsl --force",
    "check random.bif",
    "check random.xdsl",
    "query random.bif FINDINGS",
    "mpe random.bif FINDINGS",
    "explain random.bif N0 FINDINGS",
    "independent random.bif N0 N50 FINDINGS",
    "steps random.bif N0 --limit 10 FINDINGS",
    "steps random.bif N0 --method elimination --limit 10 FINDINGS",
    "query random.bif --method weighting --samples 10000 FINDINGS",
    "query random.bif --method gibbs --samples 1000 FINDINGS",
    "decide decision.yaml FINDINGS",
    "decide stages.yaml",
    "query gaussian.yaml -e N50=1 -e N99=2",
    "track tracking --series series.csv --show smoothed",
    "sample random.bif -n 1000 -o cases.csv --force",
    "fit random.bif cases.csv -o fitted.bif --force",
    "score random.bif cases.csv --target N50",
];

fn time_command(line: &str, network: &Generated) -> Duration {
    let findings = network.observed().map(|node| format!("-e {node}=s0")).join(" ");
    let mut command = Command::new(BINARY);
    command
        .args(line.replace("FINDINGS", &findings).split(' '))
        .args(["--seed", "1"])
        .current_dir(&network.folder);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    least(|| timed(|| assert!(command.status().is_ok_and(|status| status.success()), "{line} failed")))
}

/// Loading, compiling, the first answer, and the answer after one more finding.
fn time_library(generated: &Generated) -> [Duration; 4] {
    let load = || bayescope::load(generated.folder.join("random.bif")).expect("a generated network");
    let model = load();
    let evidence = generated.observed().fold(Evidence::new(), |evidence, node| evidence.observe(&node, "s0"));
    let more = evidence.clone().observe("N0", "s0");
    let ask = |inference: &mut Inference, evidence| {
        timed(|| drop(inference.posteriors(evidence).expect("possible evidence")))
    };
    let inference = || model.inference().expect("a loaded model");
    let update = || {
        let mut inference = inference();
        ask(&mut inference, &evidence);
        ask(&mut inference, &more)
    };
    [
        least(|| timed(|| drop(load()))),
        least(|| timed(|| drop(inference()))),
        least(|| ask(&mut inference(), &evidence)),
        least(update),
    ]
}

pub fn report(networks: &[Generated]) {
    let sizes = networks.iter().map(|network| format!("{} nodes, ms", network.nodes)).join(" | ");
    println!("| Command or call | {sizes} |\n|---|{}", "--:|".repeat(networks.len()));
    for line in COMMANDS {
        let times = networks.iter().map(|network| ms(time_command(line, network))).join(" | ");
        println!("| `{}` | {times} |", line.replace(" FINDINGS", "").replace(" --force", ""));
    }
    let library = networks.iter().map(time_library).collect_vec();
    let calls = [
        "`load` of the BIF",
        "`Model::inference`",
        "`Inference::posteriors`, the first time",
        "`Inference::posteriors`, one finding later",
    ];
    for (at, call) in calls.iter().enumerate() {
        println!("| {call} | {} |", library.iter().map(|times| ms(times[at])).join(" | "));
    }
}
