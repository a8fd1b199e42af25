//! The `halfmove` command: a client of the library, which reads arguments and writes reports.

mod cli;
mod report;

/// Games and layers are made on one thread and dropped on another, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
