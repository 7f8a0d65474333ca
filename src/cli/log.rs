use anyhow::Context as _;
use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Query, Reader, Record};

use super::Context;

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
    /// Print one JSON entry a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let query = query(&args)?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    let mut damaged = false;
    let unreadable = Reader::of(&ledger).log(&query, |record| {
        damaged |= !record.violations.is_empty();
        if args.json {
            ui.json(&record);
        } else {
            ui.line(one_line(&record));
        }
        ui.wants_more()
    })?;
    for violation in &unreadable {
        ui.warning(violation);
    }
    if damaged || !unreadable.is_empty() {
        ui.hint("the ledger is damaged: run `git meta verify`");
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
