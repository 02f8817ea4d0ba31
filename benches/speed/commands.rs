//! Each command as a whole process, and the library's calls, as the network grows tenfold.

use std::process::{Command, Stdio};
use std::time::Duration;

use bayescope::{Evidence, Inference, LearnOptions, Model};
use itertools::Itertools;

use crate::networks::Generated;
use crate::{BINARY, least, ms, timed};

/// In an order in which each finds the files that it needs. `FINDINGS` stands for the twenty observations.
const COMMANDS: [&str; 25] = [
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
    "learn tall.csv -o tall.yaml --force",
    "learn wide.csv -o wide.yaml --force",
    "query gates.yaml D0 -e S0=true -e S1=true -e S2=true -e S3=false",
    "compare scenarios.yaml N50",
    "draw random.bif -o graph.svg --force",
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

/// Each call is timed without the loading of its model.
fn time_library(generated: &Generated) -> [(&'static str, Duration); 9] {
    let file = |name: &str| generated.folder.join(name);
    let load = |name: &str| bayescope::load(file(name)).expect("a generated network");
    let [model, stages, gaussian] = ["random.bif", "stages.yaml", "gaussian.yaml"].map(load);
    let evidence = generated.observed().fold(Evidence::new(), |evidence, node| evidence.observe(&node, "s0"));
    let more = evidence.clone().observe("N0", "s0");
    let readings = Evidence::new().observe_number("N50", 1.0).observe_number("N99", 2.0);
    let inference = |model: &Model| model.inference().expect("a loaded model");
    let ask = |inference: &mut Inference, evidence| timed(|| succeed(inference.posteriors(evidence)));
    let update = || {
        let mut inference = inference(&model);
        ask(&mut inference, &evidence);
        ask(&mut inference, &more)
    };
    let call = |work: &dyn Fn()| least(|| timed(work));
    [
        ("`load` of the BIF", call(&|| drop(load("random.bif")))),
        ("`Model::inference`", call(&|| drop(inference(&model)))),
        ("`Inference::posteriors`, the first time", least(|| ask(&mut inference(&model), &evidence))),
        ("`Inference::posteriors`, one finding later", least(update)),
        ("`Inference::posteriors` of gaussian.yaml", least(|| ask(&mut inference(&gaussian), &readings))),
        ("`Inference::mpe`", call(&|| succeed(inference(&model).mpe(&evidence)))),
        (
            "`Inference::decide` of stages.yaml",
            call(&|| succeed(inference(&stages).decide(&Evidence::new()))),
        ),
        ("`Model::fit` to cases.csv", call(&|| succeed(model.fit(file("cases.csv"), 1.0)))),
        (
            "`Model::learn` from tall.csv",
            call(&|| succeed(Model::learn(file("tall.csv"), &LearnOptions::new()))),
        ),
    ]
}

fn succeed<T>(result: Result<T, bayescope::Error>) {
    result.expect("a sound question");
}

pub fn report(networks: &[Generated]) {
    let sizes = networks.iter().map(|network| format!("{} nodes, ms", network.nodes)).join(" | ");
    println!("| Command or call | {sizes} |\n|---|{}", "--:|".repeat(networks.len()));
    for line in COMMANDS {
        let times = networks.iter().map(|network| ms(time_command(line, network))).join(" | ");
        println!("| `{}` | {times} |", line.replace(" FINDINGS", "").replace(" --force", ""));
    }
    let library = networks.iter().map(time_library).collect_vec();
    for (at, (call, _)) in library[0].iter().enumerate() {
        println!("| {call} | {} |", library.iter().map(|times| ms(times[at].1)).join(" | "));
    }
}
