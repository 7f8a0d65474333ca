use std::io;

use crate::mcp::Server;
use git_meta_ledger::Outcome;

use super::registry::RegistryArg;
use super::{Context, interrupt};

/// Serve the checks and the ledger to an agent, over MCP on standard input and output
///
/// The agent can run the commands that the registry names, and add entries. It
/// cannot approve, rebind, retire, pin or accept anything.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    registry: RegistryArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let server = Server::new(args.registry.path(), context.ledger_ref.clone());
    let (name, value) = server.mark();
    // SAFETY: no other thread has been started yet.
    unsafe { std::env::set_var(name, value) };
    let result = server.serve(io::stdin(), io::stdout(), &interrupt::cancel_on_signal());
    interrupt::exit_if_interrupted();
    result?;
    Ok(Outcome::Holds)
}
