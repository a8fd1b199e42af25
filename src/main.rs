//! The `halfmove` command.

fn main() -> std::process::ExitCode {
    halfmove::cli::main()
}
