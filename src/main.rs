//! The only place where errors become exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use bayescope::cli::{self, UsageError};
use bayescope::text::cells::printable;

/// With the system's allocator, page faults are a third of the time that a large network takes to open.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Err(error) = cli::run() else { return ExitCode::SUCCESS };
    let closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().any(|cause| cause.downcast_ref().is_some_and(closed_pipe)) {
        return ExitCode::SUCCESS;
    }
    // If stderr is gone too, the exit code is all that is left to say it with.
    let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}
