//! Each key from its arrival to a finished 200x60 frame, and the work that runs behind it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bayescope::program::{Config, Document, Headless, Launch};
use itertools::Itertools;

use crate::networks::Generated;
use crate::{RUNS, ms, timed};

const DISTRIBUTIONS: [(&str, &str); 3] = [
    (
        "Coins",
        "1 l l f f Enter =1e9 Enter i j Enter =1e7 Enter Space ] k Enter =1e9 Enter ] ] :stack :stack ? Esc : =coin Esc",
    ),
    ("Gaussian", "2 l l i h j j l l ] f f ] j j j j j Enter =50 Enter k k l :matrices Esc :bias"),
    (
        "Conjugate",
        "3 l l ] ] ] i n ] ] ] ] :endless-data :wide-prior :no-data :shapes j l k :endless-data ] j l k l :endless-data ] ] j l j l ] ] k l l :endless-data y",
    ),
];
/// Looking and asking, stepping, asking why, and editing.
const NETWORK: [&str; 4] = [
    "j l j k h / Down Enter Space Space x L J + + + - - - v j j v j :sort v j Space t X ? Esc :",
    "/ Down Down Down Enter Space / Enter t n n . . p N P :steps.eliminate m b m n n . . N Tab j T Esc Tab",
    "/ Down Down Down Enter Space / Enter t y :information Tab j Tab :independence j l :blanket :explanation :joint j :joint ] ]",
    "e =0.5 Enter PageDown Esc u a =Extra Enter c k Enter Esc Esc r =Other Enter u u u E End =# =x Esc u",
];

const DECIDING: &str = "/ =D1 Enter Space x t n n . N :why.decide i j :why.worth :why.firmness";
const SLIDING: &str =
    "/ =N20 Enter Space =1 Enter l l l h Esc j t n n . N :about.range =>0 Enter l l Esc 2 l l 4";
const FOLLOWING: &str = "> > > < Tab l l PageDown End j j Space =5 Enter l l Esc x u Home i";

const LEARNING: &str =
    "j PageDown e Down Enter d u / =C4 Enter t F Tab j j PageDown l > > :data.score j j m i";
const PRACTISING: &str = "/ =LAST Enter Space / =NEAR Enter t A n n n =0.5 Enter n n m n n n n N n y n n A";
const SAMPLING: &str = "/ =LAST Enter Space / =NEAR Enter t :steps.rejection n n . . i N :steps.weighting n . . N \
    :steps.gibbs n n n . A n n n n A N";
const DIAGNOSING: &str =
    "/ =S1 Enter Space / =S2 Enter Space / =S3 Enter Space Space t t j v v j y e j j =0.5 Enter Esc u n m n";
const COMPARING: &str = "/ =LAST Enter t :why.scenarios Tab j PageDown Enter j PageDown Esc i s Down Enter";

/// A key that takes longer is named.
const FRAME: Duration = Duration::from_millis(8);

struct Timing {
    frame: Duration,
    behind: Duration,
}

fn draw(explorer: &Headless) {
    std::hint::black_box(explorer.picture());
}

fn open(network: &Path, on_network: bool) -> Headless {
    let document = Document::open(network).unwrap_or_else(|error| panic!("{error}"));
    Headless::new(&Config::default(), Launch { document, on_network, ..Launch::default() }, 200, 60)
        .expect("the defaults")
}

/// A frame counts both before the work behind it ends, and after.
fn play(mut explorer: Headless, script: &str) -> Vec<Timing> {
    let press = |key: &str| {
        let before = timed(|| draw(explorer.hold_work(true).press(key)));
        let behind = timed(|| _ = explorer.hold_work(false));
        let presses = key.strip_prefix(['=', ':']).map_or(1, str::len).max(1) as u32;
        Timing { frame: (before / presses).max(timed(|| draw(&explorer))), behind }
    };
    script.split_whitespace().map(press).collect()
}

/// The least that each key of the script took in any run.
fn measure(network: &Path, on_network: bool, script: &str) -> Vec<Timing> {
    let least = |a: Vec<Timing>, b: Vec<Timing>| {
        let pairs = a.into_iter().zip(b);
        pairs.map(|(a, b)| Timing { frame: a.frame.min(b.frame), behind: a.behind.min(b.behind) }).collect()
    };
    let runs = (0..RUNS).map(|_| play(open(network, on_network), script));
    let timings: Vec<Timing> = runs.reduce(least).expect("at least one run");
    for (at, (key, timing)) in script.split_whitespace().zip(&timings).enumerate() {
        if timing.frame > FRAME {
            eprintln!("{}: key {} ({key}) took {} ms", name_of(network), at + 1, ms(timing.frame));
        }
    }
    timings
}

fn print_row(name: &str, scripts: &[Vec<Timing>]) {
    let frames: Vec<_> = scripts.iter().flatten().map(|timing| timing.frame).sorted().collect();
    let longest =
        |script: &Vec<Timing>| ms(script.iter().map(|timing| timing.behind).max().unwrap_or_default());
    let (median, slowest) = (ms(frames[frames.len() / 2]), ms(frames[frames.len() - 1]));
    println!("| {name} | {median} | {slowest} | {} |", scripts.iter().map(longest).join(" / "));
}

pub fn name_of(network: &Path) -> String {
    network.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The other kinds of model come from `generated`.
pub fn report(networks: &[PathBuf], generated: &[Generated]) {
    println!(
        "| Keys | Median frame, ms | Slowest frame, ms | Longest work behind a key, ms |\n|---|--:|--:|--:|"
    );
    for (pane, script) in DISTRIBUTIONS {
        print_row(pane, &[measure("burglary".as_ref(), false, script)]);
    }
    for network in networks {
        print_row(&name_of(network), &NETWORK.map(|script| measure(network, true, script)));
    }
    for generated in generated {
        report_features(generated);
    }
    println!();
}

fn report_features(generated: &Generated) {
    let file = |name: &str| generated.folder.join(name);
    let following = format!("o ={} Enter {FOLLOWING}", file("series.csv").display());
    let learning = |table| format!("Ctrl-N o ={} Enter {LEARNING}", file(table).display());
    for (name, network, script) in [
        ("Decisions", file("stages.yaml"), DECIDING),
        ("Gaussian nodes", file("gaussian.yaml"), SLIDING),
        ("Time", "tracking".into(), &following),
        ("Learning from many rows", "burglary".into(), &learning("tall.csv")),
        ("Learning from many columns", "burglary".into(), &learning("wide.csv")),
        ("Practice", file("random.yaml"), PRACTISING),
        ("Stepped samples", file("random.yaml"), SAMPLING),
        ("Gates", file("gates.yaml"), DIAGNOSING),
        ("Scenarios", file("scenarios.yaml"), COMPARING),
    ] {
        let script = script.replace("LAST", &format!("N{}", generated.nodes - 1));
        let script = script.replace("NEAR", &format!("N{}", generated.nodes - 5));
        print_row(&format!("{name}, size {}", generated.nodes), &[measure(&network, true, &script)]);
    }
}
