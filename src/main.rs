//! The `bayescope` binary.

/// With the system's allocator, a large network takes up to half as long again to open.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bayescope::program::main()
}
