use git_meta_ledger::status::Overview;
use git_meta_ledger::{Outcome, page};

use super::Context;
use super::output::OutputArg;
use super::registry::RegistryArg;
use super::status::print_asides;

/// Write the ledger's history as one self-contained HTML page
///
/// It verifies the ledger first, and exits as `verify` does.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputArg,
    #[command(flatten)]
    registry: RegistryArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.output.check()?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    let registry = args.registry.load_if_any(ui);
    if let Err(error) = &registry {
        ui.warning(format_args!(
            "the page is written without a registry: {error}"
        ));
    }
    let overview = Overview::read(&ledger, &registry, None)?;
    let (html, outcome) = (page::render(&overview), overview.verification().outcome());
    if outcome != Outcome::Holds {
        let verify = crate::words::meta("verify");
        ui.warning(format_args!(
            "`{verify}` does not pass, and the page says so"
        ));
    }
    print_asides(&overview, ui);
    args.output.write(ui, &html)?;
    if let Some(path) = args.output.file() {
        ui.note(format_args!("wrote {}", path.display()));
    }
    Ok(outcome)
}
