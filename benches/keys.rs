//! Times each key from its arrival to a finished 200x60 frame, and the work that runs behind it.
//!
//!     cargo bench --bench keys -- [NETWORK...]

use std::time::{Duration, Instant};

use bayescope::config::Config;
use bayescope::document::Document;
use bayescope::tui::{Headless, Launch};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A key's time is its least over this many runs of the same script, which leaves out the machine's noise.
const RUNS: usize = 3;

const DISTRIBUTIONS: [(&str, &str); 3] = [
    (
        "Coins",
        "1 l l s s Tab Tab Tab Enter =1e9 Enter j j j j Enter =1e7 Enter r Tab Tab Tab ? Esc : =coin Esc",
    ),
    ("Gaussian", "2 l l h j j l l Tab Space Space Tab j j j j j Enter =50 Enter k k l m Esc b"),
    ("Conjugate", "3 l l + Tab Tab Tab Tab i w 0 g j l k i Tab j l k l i Tab Tab j l j l Tab Tab k l l i y"),
];
const NETWORK: [(&str, &str); 4] = [
    ("look, ask", "j l j k h / =a Enter Space Space x L J + + + - - - v j j v j G v j Space t X ? Esc :"),
    ("steps", "/ Down Down Down Enter Space / Enter t n n . . p N P b m n n . . N Tab j T Esc Tab"),
    ("why, sample", "/ Down Down Down Enter Space / Enter t y I Tab j Tab i j l B M & j & A ] ]"),
    ("edit", "e =0.5 Enter PageDown Esc u a =Extra Enter c k Enter r =Other Enter u u u E End =# =x Esc u"),
];

struct Timing {
    key: &'static str,
    frame: Duration,
    behind: Duration,
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn draw(explorer: &Headless) {
    std::hint::black_box(explorer.picture());
}

fn open(network: &str, on_network: bool) -> Headless {
    let document = Document::open(network.as_ref()).unwrap_or_else(|error| panic!("{error}"));
    Headless::new(&Config::default(), Launch { document, on_network, ..Launch::default() }, 200, 60)
        .expect("the defaults")
}

/// A frame counts both before the work behind it ends, and after.
fn play(mut explorer: Headless, script: &'static str) -> Vec<Timing> {
    let press = |key| {
        let before = timed(|| draw(explorer.hold_work(true).press(key)));
        let behind = timed(|| _ = explorer.hold_work(false));
        let presses = key.strip_prefix('=').map_or(1, str::len) as u32;
        Timing { key, frame: (before / presses).max(timed(|| draw(&explorer))), behind }
    };
    script.split_whitespace().map(press).collect()
}

fn report(name: &str, start: impl Fn() -> Headless, script: &'static str) {
    let least = |a: Vec<Timing>, b: Vec<Timing>| {
        let pairs = a.into_iter().zip(b);
        pairs
            .map(|(a, b)| Timing { frame: a.frame.min(b.frame), behind: a.behind.min(b.behind), ..a })
            .collect()
    };
    let mut timings = (0..RUNS).map(|_| play(start(), script)).reduce(least).expect("at least one run");
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    timings.sort_by_key(|timing| timing.frame);
    let (median, slowest) = (&timings[timings.len() / 2], &timings[timings.len() - 1]);
    let longest = timings.iter().max_by_key(|timing| timing.behind).expect("at least one key");
    println!(
        "| {name} | {:.1} | {:.1} (`{}`) | {:.0} (`{}`) |",
        ms(median.frame),
        ms(slowest.frame),
        slowest.key,
        ms(longest.behind),
        longest.key
    );
}

fn main() {
    println!(
        "| Keys | Median frame, ms | Slowest frame, ms | Longest work behind it, ms |\n|---|--:|--:|--:|"
    );
    let named: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    for (pane, script) in DISTRIBUTIONS {
        report(pane, || open("burglary", false), script);
    }
    for network in ["burglary"].into_iter().chain(named.iter().map(String::as_str)) {
        let name = network.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or(network);
        for (task, script) in NETWORK {
            report(&format!("{name}: {task}"), || open(network, true), script);
        }
    }
}
