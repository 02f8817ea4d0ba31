//! Linux, macOS and the BSDs.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io, thread};

use rustix::process;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::Signals;

pub const EDITOR: &str = "vi";
/// The shell's statuses for a command that it cannot run or cannot find.
pub const NOT_RUN: [i32; 2] = [126, 127];

#[derive(Clone, Copy)]
pub struct Signal(i32);

impl Signal {
    /// Whether a key can send it, even one that is meant for another program on this terminal.
    pub fn is_typed(self) -> bool {
        matches!(self.0, SIGINT | SIGQUIT | SIGTSTP)
    }

    pub fn suspends(self) -> bool {
        self.0 == SIGTSTP
    }

    /// Ends the process as the signal would have, so that its parent sees why.
    pub fn obey(self) -> io::Result<()> {
        signal_hook::low_level::emulate_default_handler(self.0)
    }
}

/// Passes on the signals that end or suspend a program, until `send` fails.
pub fn forward_signals(send: impl Fn(Signal) -> Option<()> + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
    thread::spawn(move || signals.forever().map(Signal).try_for_each(send));
    Ok(())
}

/// Runs `work`, during which Ctrl-C only sets `flag`, and gives the signal if it came. A second Ctrl-C, or one that
/// comes later, ends the program as usual.
pub fn catch_interrupt<T>(
    flag: Arc<AtomicBool>,
    work: impl FnOnce() -> T,
) -> io::Result<(T, Option<Signal>)> {
    signal_hook::flag::register_conditional_default(SIGINT, flag.clone())?;
    signal_hook::flag::register(SIGINT, flag.clone())?;
    let result = work();
    Ok((result, flag.swap(true, Ordering::Relaxed).then_some(Signal(SIGINT))))
}

/// Caught, this signal becomes an error from the write that passed the user's limit on file size.
pub fn survive_file_size_limit() -> io::Result<()> {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// Under `ssh -t` there is no shell to continue the program.
pub fn can_suspend() -> io::Result<bool> {
    Ok(process::getsid(None)? != process::getpgrp())
}

/// Stops the whole job, so that a wrapper script does not go on waiting in the foreground.
pub fn suspend() -> io::Result<()> {
    Ok(process::kill_current_process_group(process::Signal::STOP)?)
}

pub fn shell_command(line: &str, file: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(format!("{line} \"$@\"")).arg(line).arg(file);
    command
}

/// With no locale set, as is common over SSH and in containers, the terminal is taken to be UTF-8.
pub fn is_utf8_locale() -> bool {
    let mut set = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(|variable| env::var(variable).ok());
    let locale = set.find(|locale| !locale.is_empty());
    locale.is_none_or(|locale| locale.to_ascii_lowercase().replace('-', "").contains("utf8"))
}
