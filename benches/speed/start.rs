//! The real binary in a 200x60 pseudo-terminal, from its launch to its first frame and its first beliefs.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::keys::name_of;
use crate::{BINARY, least, ms};

/// The time until the program has written `text`.
fn time_until(text: &str, network: Option<&Path>, home: &Path) -> anyhow::Result<Duration> {
    let terminal = native_pty_system().openpty(PtySize { rows: 60, cols: 200, ..PtySize::default() })?;
    let mut command = CommandBuilder::new(BINARY);
    command.args(network);
    command.cwd(std::env::current_dir()?);
    ["XDG_CONFIG_HOME", "XDG_STATE_HOME"].iter().for_each(|variable| command.env(variable, home));
    let (mut output, mut seen, mut chunk) = (terminal.master.try_clone_reader()?, Vec::new(), [0; 1 << 16]);
    let start = Instant::now();
    let mut child = terminal.slave.spawn_command(command)?;
    drop(terminal.slave);
    while memchr::memmem::find(&seen, text.as_bytes()).is_none() {
        let length = output.read(&mut chunk)?;
        anyhow::ensure!(length > 0, "the explorer ended before it showed {text}");
        seen.extend(&chunk[..length]);
    }
    let elapsed = start.elapsed();
    child.kill()?;
    Ok(elapsed)
}

pub fn report(networks: &[PathBuf], home: &Path) {
    let time = |text, network| ms(least(|| time_until(text, network, home).expect("a working terminal")));
    println!("| Start-up | First frame, ms | First beliefs, ms |\n|---|--:|--:|");
    println!("| No network named | {} | |", time("help", None));
    for network in networks {
        println!("| {} | {} | {} |", name_of(network), time("help", Some(network)), time("%", Some(network)));
    }
    println!();
}
