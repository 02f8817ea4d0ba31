//! The `bayescope` binary.

/// With the system's allocator, page faults are a third of the time that a large network takes to open.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bayescope::program::main()
}
