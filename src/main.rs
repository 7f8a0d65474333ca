//! The `git-meta` binary: arguments in, text and an exit code out.

mod cli;
#[path = "platform/stack.rs"]
mod stack;

fn main() -> std::process::ExitCode {
    stack::with_room(cli::run)
}
