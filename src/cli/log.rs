use anyhow::Context as _;
use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Query, Reader, Record};
use git_meta_ledger::text::counted;

use super::Context;

const MOST_LINES: u64 = 100;

/// List entries, newest first
///
/// Each line has the claim id, the time, the kind, the seq (the entry's number,
/// from 0) and the summary.
#[derive(clap::Args)]
pub struct Args {
    /// Only entries of this kind
    #[arg(long)]
    kind: Option<String>,
    /// Only entries from this date, time or age on (2026-01-31, 36h, 7d)
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Only entries up to this date, time or age
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only entries whose payload has this value; KEY may be a dotted path
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<String>,
    /// At most N entries
    #[arg(short = 'n', long = "max-count", value_name = "N")]
    limit: Option<u64>,
    /// List every entry that matches, not only the newest 100
    #[arg(long)]
    all: bool,
    /// Print one JSON entry a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let query = query(&args)?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    ui.lists_all = args.all;
    let most = if args.all || args.limit.is_some() {
        u64::MAX
    } else {
        MOST_LINES
    };
    let (mut damaged, mut found) = (false, 0_u64);
    // Entries past the screen are still read, since damage there decides the exit code.
    let unreadable = Reader::of(&ledger).log(&query, |record| {
        damaged |= !record.violations.is_empty();
        found += 1;
        if args.json {
            ui.json(&record);
        } else if found <= most {
            ui.line(one_line(&record));
        }
        ui.wants_more()
    })?;
    if !args.json && found > most {
        let older = counted(found - most, "older entry");
        ui.note(format_args!("{older} not shown; --all lists them"));
    }
    ui.asides("warning", &unreadable);
    if damaged || !unreadable.is_empty() {
        ui.hint(&format!(
            "the ledger is damaged: run `{}`",
            crate::words::meta("verify")
        ));
        return Ok(Outcome::Finding);
    }
    Ok(Outcome::Holds)
}

fn query(args: &Args) -> anyhow::Result<Query> {
    let mut query = Query::default();
    if let Some(kind) = &args.kind {
        query.kind(kind.parse()?);
    }
    if let Some(time) = &args.since {
        query.since(time).context("--since")?;
    }
    if let Some(time) = &args.until {
        query.until(time).context("--until")?;
    }
    for condition in &args.conditions {
        let (key, value) = (condition.split_once('='))
            .with_context(|| format!("--where '{condition}' has no '=': give KEY=VALUE"))?;
        query.member(key, value);
    }
    if let Some(limit) = args.limit {
        query.limit(limit);
    }
    Ok(query)
}

/// Marks come before the subject, where no summary can imitate them.
fn one_line(record: &Record) -> String {
    let entry = &record.entry;
    let mut marks = String::new();
    if let Some(retraction) = &record.retraction {
        marks += &format!("[RETRACTED at seq {}] ", retraction.seq);
    }
    if let Some(signer) = &record.signer {
        marks += &format!("[signed by {signer}] ");
    }
    if let Some(violation) = record.violations.first() {
        marks += &format!("[INVALID: {}] ", violation.kind);
    }
    format!(
        "{} {} {marks}{}",
        entry.claim_id().short(),
        entry.timestamp(),
        entry.subject()
    )
}
