//! The `git-meta` binary: arguments in, text and an exit code out.

mod cli;
mod mcp;
mod words;

fn main() -> std::process::ExitCode {
    cli::main()
}
