//! Windows, which has neither signals nor job control, and whose console is Unicode.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub const EDITOR: &str = "notepad";
/// cmd's status for a command that it cannot find.
pub const NOT_RUN: [i32; 1] = [9009];

#[derive(Clone, Copy)]
pub enum Signal {}

impl Signal {
    pub fn is_typed(self) -> bool {
        match self {}
    }

    pub fn suspends(self) -> bool {
        match self {}
    }

    pub fn obey(self) -> io::Result<()> {
        match self {}
    }
}

pub fn forward_signals(_send: impl Fn(Signal) -> Option<()>) -> io::Result<()> {
    Ok(())
}

pub fn catch_interrupt<T>(
    _flag: Arc<AtomicBool>,
    work: impl FnOnce() -> T,
) -> io::Result<(T, Option<Signal>)> {
    Ok((work(), None))
}

pub fn survive_file_size_limit() -> io::Result<()> {
    Ok(())
}

pub fn can_suspend() -> io::Result<bool> {
    Ok(false)
}

pub fn suspend() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// With `/S`, cmd drops the outer quotes and takes the rest as typed.
pub fn shell_command(line: &str, file: &Path) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line} \"{}\"\"", file.display()));
    command
}

pub fn is_utf8_locale() -> bool {
    true
}
