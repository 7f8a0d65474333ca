use std::path::{Path, PathBuf};

use anyhow::bail;
use git_meta_ledger::Outcome;
use git_meta_ledger::entry::{Kind, Payload};
use git_meta_ledger::ledger::{Record, Writer};

use super::{Context, Ui, input};

/// Add an entry to the ledger
///
/// An entry can be retracted but never removed, so put no secret in it.
#[derive(clap::Args)]
pub struct Args {
    /// What sort of entry it is, such as claim or deploy
    #[arg(required_unless_present = "batch")]
    kind: Option<String>,
    /// The payload, as JSON
    #[arg(value_name = "JSON", allow_negative_numbers = true)]
    payload: Option<String>,
    /// Read the payload from a file; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "payload")]
    file: Option<PathBuf>,
    /// Set the payload's summary, which `git log --oneline` shows
    #[arg(short = 'm', long, allow_hyphen_values = true)]
    summary: Option<String>,
    /// Add one entry for each line of {"kind", "payload"}: all, or none; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["kind", "file", "summary"])]
    batch: Option<PathBuf>,
    /// Print the entry, or what the batch added, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    if let Some(path) = &args.batch {
        return batch(path, args.json, context);
    }
    let kind: Kind = args.kind.unwrap_or_default().parse()?;
    let mut payload = match (&args.payload, &args.file, &args.summary) {
        (Some(text), ..) => text
            .parse()
            .map_err(|error: git_meta_ledger::Error| error.at("the payload"))?,
        (_, Some(path), _) => {
            Payload::read(input::open(path)?).map_err(|error| error.at(input::name(path)))?
        }
        (.., Some(_)) => "{}".parse()?,
        _ => bail!(
            "the entry has no payload: give JSON, --file FILE (- for standard input) or -m SUMMARY"
        ),
    };
    if let Some(summary) = &args.summary {
        payload = payload.with_summary(summary)?;
    }
    let record = Writer::of(&context.ledger()?).append(&kind, &payload)?;
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}

fn batch(path: &Path, json: bool, context: &mut Context) -> anyhow::Result<Outcome> {
    let done = Writer::of(&context.ledger()?)
        .append_batch(input::open_whole(path)?)
        .map_err(input::blame(path))?;
    match (done.first_seq, done.last_seq) {
        _ if json => context.ui.json(&done),
        (Some(first), Some(last)) => {
            context.ui.line(format_args!(
                "appended {}, seq {first} to {last}",
                git_meta_ledger::text::counted(done.appended, "entry")
            ));
        }
        _ => context.ui.line("appended 0 entries"),
    }
    // A job may have nothing to record. So may one whose producer failed.
    if done.appended == 0 {
        let name = input::name(path);
        context
            .ui
            .warning(format_args!("the batch in {name} is empty"));
    }
    Ok(Outcome::Holds)
}

/// How every command shows an entry that it wrote.
pub fn print_written(ui: &mut Ui, record: &Record, json: bool) {
    if json {
        ui.json(record);
    } else {
        ui.line(format_args!(
            "[{}] {}",
            record.entry.claim_id().short(),
            record.entry.subject()
        ));
    }
}
