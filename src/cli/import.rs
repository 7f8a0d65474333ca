use std::path::PathBuf;

use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Writer;

use super::{Context, input};

/// Create or extend the ledger from JSON Lines, keeping every hash
#[derive(clap::Args)]
pub struct Args {
    /// The file, as `export` writes it; - is standard input
    file: PathBuf,
    /// Hash the entries anew, for a file whose writer hashed differently
    #[arg(long)]
    rechain: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let lines = input::open_whole(&args.file)?;
    let done = if args.rechain {
        Writer::of(&ledger).import_rechained(lines)
    } else {
        Writer::of(&ledger).import(lines)
    };
    let done = done.map_err(input::blame(&args.file))?;
    if args.json {
        context.ui.json(&done);
    } else {
        context.ui.line(format_args!(
            "imported {}, {} already present",
            git_meta_ledger::text::counted(done.imported, "entry"),
            done.already_present
        ));
    }
    if !done.verified {
        context.ui.note("the old chain was not verified: the entries were hashed anew, and one more records the file's SHA-256");
    }
    Ok(Outcome::Holds)
}
