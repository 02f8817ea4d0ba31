//! What differs between Unix and Windows: signals, suspending, the user's editor and the locale.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::env;
use std::io;
use std::path::Path;

#[cfg(unix)]
use self::unix as system;
#[cfg(windows)]
use self::windows as system;
pub use system::{
    Signal, can_suspend, catch_interrupt, forward_signals, is_utf8_locale, survive_file_size_limit, suspend,
};

/// Opens `file` in `$VISUAL` or `$EDITOR`, and waits. As in git, the setting is a line for the shell.
pub fn edit(file: &Path) -> io::Result<()> {
    let mut named = ["VISUAL", "EDITOR"].into_iter().filter_map(|variable| env::var(variable).ok());
    let editor = named.find(|editor| !editor.trim().is_empty()).unwrap_or(system::EDITOR.into());
    match system::shell_command(&editor, file).status()?.code() {
        Some(code) if system::NOT_RUN.contains(&code) => {
            Err(io::Error::other(format!("Could not run {editor}. Set $VISUAL or $EDITOR to your editor.")))
        }
        _ => Ok(()),
    }
}
