use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Reader, Record};

use super::{Context, Ui};

/// Show one entry
#[derive(clap::Args)]
pub struct Args {
    /// The entry's number (seq), or the start of a hash, claim id or commit id
    entry: String,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let record = Reader::of(&context.ledger()?).find(&args.entry)?;
    if args.json {
        context.ui.json(&record);
    } else {
        print(&mut context.ui, &record);
    }
    Ok(if record.violations.is_empty() {
        Outcome::Holds
    } else {
        Outcome::Finding
    })
}

fn print(ui: &mut Ui, record: &Record) {
    let entry = &record.entry;
    ui.line(entry.subject());
    if let Some(retraction) = &record.retraction {
        ui.line(format_args!(
            "RETRACTED at seq {}: {}",
            retraction.seq, retraction.reason
        ));
    }
    for violation in &record.violations {
        ui.line(format_args!("INVALID: {violation}"));
    }
    ui.line(format_args!("time:      {}", entry.timestamp()));
    ui.line(format_args!("claim id:  {}", entry.claim_id()));
    ui.line(format_args!("hash:      {}", entry.hash()));
    ui.line(format_args!("prev hash: {}", entry.prev_hash()));
    ui.line(format_args!("commit:    {}", record.commit));
    if let Some(signer) = &record.signer {
        ui.line(format_args!("signer:    {signer}"));
    }
    ui.line("");
    for line in format!("{:#}", entry.payload()).lines() {
        ui.line(line);
    }
}
