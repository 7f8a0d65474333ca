use git_meta_ledger::{Outcome, check};

use super::Context;
use super::registry::RegistryArg;

/// Tell whether one source's output fits another's input
#[derive(clap::Args)]
pub struct Args {
    /// The source whose output_schema is given
    from: String,
    /// The source whose input_schema must be met
    to: String,
    #[command(flatten)]
    registry: RegistryArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ui = &mut context.ui;
    let registry = args.registry.load(ui)?;
    let composition = check::compose(&registry, &args.from, &args.to)?;
    if args.json {
        ui.json(&composition);
    } else {
        let answer = match composition.outcome() {
            Outcome::Holds => "composable",
            Outcome::Finding => "adapter needed",
            Outcome::Unverified => "unknown",
        };
        ui.line(format_args!("{} -> {}: {answer}", args.from, args.to));
        ui.line(format_args!("  {}", composition.reason));
    }
    Ok(composition.outcome())
}
