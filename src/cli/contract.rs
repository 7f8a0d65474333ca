use git_meta_ledger::{Outcome, check};

use super::registry::RegistryArg;
use super::{Context, interrupt};

/// Hold an MCP server to the tools that it has today
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Record a server's tools, so that `check` reports every change to them
    ///
    /// This runs the command that the registry names.
    Pin {
        /// An MCP source of the registry
        source: String,
        /// Why its changed tools are acceptable; needed to pin it again
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        registry: RegistryArg,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let Command::Pin {
        source,
        reason,
        registry,
        json,
    } = args.command;
    let registry = registry.load(&mut context.ui)?;
    let done = check::pin(
        &context.ledger()?,
        &registry,
        &source,
        reason.as_deref(),
        &interrupt::cancel_on_signal(),
    );
    interrupt::exit_if_interrupted();
    let (done, ui) = (done?, &mut context.ui);
    if json {
        ui.json(&done);
        return Ok(Outcome::Holds);
    }
    done.changes
        .iter()
        .for_each(|change| ui.line(format_args!("  {change}")));
    let already = if done.written { "" } else { "already " };
    ui.line(format_args!(
        "{already}pinned {} tool(s) of {source} at seq {}",
        done.tools.len(),
        done.seq
    ));
    Ok(Outcome::Holds)
}
