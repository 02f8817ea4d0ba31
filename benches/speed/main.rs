//! Times the keys, the command line and the library on generated networks of three sizes, and the keys on
//! any networks named. It prints Markdown tables.
//!
//!     cargo bench --bench speed -- [--keys | --commands] [NETWORK...]
//!
//! `compare.py` calls it with `--gaussian` and `--series`, to set the library beside its peers.

mod commands;
mod gaussian;
mod keys;
mod networks;
mod series;
mod start;

use std::path::PathBuf;
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BINARY: &str = env!("CARGO_BIN_EXE_bayescope");
const SIZES: [usize; 3] = [100, 1_000, 10_000];
/// Each time is the least of this many runs, which leaves out the machine's noise.
const RUNS: usize = 3;

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn least(mut run: impl FnMut() -> Duration) -> Duration {
    (0..RUNS).map(|_| run()).min().expect("at least one run")
}

fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1e3;
    format!("{ms:.*}", usize::from(ms < 10.0))
}

fn main() -> anyhow::Result<()> {
    if let [_, mode, network, cases, ..] = &std::env::args().collect::<Vec<_>>()[..]
        && mode == "--gaussian"
    {
        return gaussian::report(network, cases);
    }
    if std::env::args().any(|argument| argument == "--series") {
        return series::report();
    }
    let scratch = tempfile::tempdir()?;
    let generated: Vec<_> =
        SIZES.iter().map(|&nodes| networks::generate(nodes, scratch.path())).collect::<Result<_, _>>()?;
    let named = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from);
    let largest = generated.last().map(|network| network.folder.join("random.yaml"));
    let opened: Vec<_> = ["burglary".into()].into_iter().chain(named).chain(largest).collect();
    let has = |flag: &str| std::env::args().any(|argument| argument == flag);
    if !has("--commands") {
        start::report(&opened, scratch.path());
        keys::report(&opened, &generated[1..]);
    }
    if !has("--keys") {
        commands::report(&generated);
    }
    Ok(())
}
