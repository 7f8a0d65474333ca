use std::io::{IsTerminal, Read};
use std::time::Duration;

use git_meta_ledger::agent::{self, Agent, Decision, Finding, TIMEOUT_SECONDS};
use git_meta_ledger::entry::json::check_weight;
use git_meta_ledger::suite::Watch;
use git_meta_ledger::text::{counted, excerpt, printable, shell_word};
use git_meta_ledger::{Outcome, Progress};
use serde_json::{Value, json};

use super::Context;
use crate::cli::interrupt;
use crate::words::meta;

const MAX_INPUT_BYTES: u64 = 16 << 20;
/// An agent writes its input at once, but may leave the pipe open.
const INPUT_WAIT: Duration = Duration::from_secs(3);
const MAX_LINE_CHARS: usize = 400;
const MOST_ITEMS: usize = 4;
/// The lines that the findings of a block share.
const ROOM: usize = 16;

/// Test an agent's work before it ends its turn; `setup --agent` installs this
///
/// It reads the agent's JSON on standard input, and answers in the agent's own protocol.
/// It exits 0 whatever it finds, and writes nothing to the ledger.
#[derive(clap::Args)]
pub struct Args {
    /// Whose protocol to speak
    #[arg(long, value_name = "NAME")]
    agent: Agent,
    /// Give up after this long; keep it below the hook's timeout in the agent's settings
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT_SECONDS - 30)]
    timeout: u64,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let cancel = interrupt::cancel_on_signal();
    let (timer, timeout) = (cancel.clone(), Duration::from_secs(args.timeout));
    std::thread::spawn(move || {
        std::thread::sleep(timeout);
        timer.cancel();
    });
    let input = input().unwrap_or_else(|why| {
        context
            .ui
            .warning(format_args!("the agent's input was not used: {why}"));
        Value::Null
    });
    // Cursor also calls when the person interrupts it.
    if input["status"].as_str().is_some_and(|it| it != "completed") {
        context.ui.json(&json!({}));
        return Ok(Outcome::Holds);
    }
    let was_blocked = input["stop_hook_active"] == true || input["loop_count"].as_u64() > Some(0);
    let watch = Watch {
        cancel: &cancel,
        progress: &Progress::default(),
        on_phase: &|_, _| {},
    };
    let decided = (context.ledger()).and_then(|ledger| agent::stop(&ledger, was_blocked, watch));
    interrupt::exit_if_interrupted();
    let mut decision = decided.unwrap_or_else(|error| {
        let mut decision = Decision::default();
        decision.unverified.push(error.to_string());
        decision
    });
    if cancel.is_cancelled() && !decision.unverified.is_empty() {
        decision.unverified = vec![format!("it took more than {} s", args.timeout)];
    }
    let lines = match decision.blocks {
        true => to_agent(&decision),
        false => to_person(&decision),
    };
    let lines = Vec::from_iter(lines.iter().map(|it| printable(it).into_owned()));
    let text = lines.join("\n");
    context.ui.json(&match (args.agent, decision.blocks) {
        _ if text.is_empty() => json!({}),
        (Agent::Cursor, true) => json!({"followup_message": text}),
        (Agent::Cursor, false) => json!({}),
        (Agent::Gemini, true) => json!({"decision": "deny", "reason": text}),
        (_, true) => json!({"decision": "block", "reason": text}),
        (_, false) => json!({"systemMessage": text}),
    });
    // These two may have only their log for it.
    if !decision.blocks && matches!(args.agent, Agent::Cursor | Agent::Copilot) {
        lines.iter().for_each(|it| context.ui.warning(it));
    }
    Ok(Outcome::Holds)
}

/// Input that cannot be read is no reason to skip the tests.
fn input() -> Result<Value, String> {
    if std::io::stdin().is_terminal() {
        return Ok(Value::Null);
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        sender.send(std::io::read_to_string(
            std::io::stdin().take(MAX_INPUT_BYTES + 1),
        ))
    });
    let text = receiver
        .recv_timeout(INPUT_WAIT)
        .map_err(|_| "it did not end")?;
    let text = text.map_err(|error| error.to_string())?;
    if text.len() as u64 > MAX_INPUT_BYTES {
        return Err(format!("it is past the limit of {MAX_INPUT_BYTES} bytes"));
    }
    check_weight(text.as_bytes()).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default())
}

fn head(finding: &Finding) -> String {
    format!("{}: {}", finding.result.to_uppercase(), finding.name)
}

/// The first few items' lines, and a count of the rest.
fn first<T>(items: &[T], lines: impl Fn(&T) -> Vec<String>) -> Vec<String> {
    let more = items.len().checked_sub(MOST_ITEMS).filter(|&it| it > 0);
    let shown = items.iter().take(MOST_ITEMS).flat_map(lines);
    (shown.map(|line| excerpt(&line, MAX_LINE_CHARS).into_owned()))
        .chain(more.map(|it| format!("… and {it} more")))
        .collect()
}

/// It does not say how to excuse a finding: that is for the person.
fn to_agent(decision: &Decision) -> Vec<String> {
    let new = Vec::from_iter(decision.findings.iter().filter(|it| it.is_new));
    let room = ROOM / new.len().clamp(1, MOST_ITEMS);
    let details = |finding: &&Finding| {
        let mut why = finding.why.iter().map(|it| format!("  {it}"));
        let output = finding.output.iter().map(|it| format!("    | {it}"));
        let lines = [head(finding)]
            .into_iter()
            .chain(why.next())
            .chain(output)
            .chain(why);
        lines.take(room).collect()
    };
    let mut lines = vec![
        "git meta ran this project's tests, as they are and as they were before your change:"
            .to_owned(),
    ];
    lines.extend(first(&new, details));
    lines.extend([
        "Either mend the code, so that the tests pass as they were, and undo any edit that hides this.".to_owned(),
        "Or stop, and tell the person why the test should change.".to_owned(),
    ]);
    lines
}

fn to_person(decision: &Decision) -> Vec<String> {
    let (findings, mut lines) = (&decision.findings, Vec::new());
    let base = decision.start.map(|it| format!(" --base {}", it.short()));
    let details = meta(&format!("test{}", base.as_deref().unwrap_or_default()));
    if !findings.is_empty() {
        let count = counted(findings.len() as u64, "open finding");
        lines.push(format!("git meta: {count}. For the details: {details}"));
        lines.extend(first(findings, |it| vec![head(it)]));
    }
    let open = Vec::from_iter(findings.iter().filter(|it| it.needs_approval));
    // The command is never cut, as an open quote would turn what follows it into code.
    let names = (open.len() <= MOST_ITEMS)
        .then(|| open.iter().map(|it| format!(" {}", shell_word(&it.name))));
    if !open.is_empty() {
        let what = String::from_iter(names.into_iter().flatten().chain(base));
        let command = meta(&format!("guard approve{what} --reason \"…\""));
        lines.push(format!("If the change is meant: {command}"));
    }
    if !decision.unverified.is_empty() {
        lines.push(format!(
            "git meta could not check this change. For the details: {details}"
        ));
        lines.extend(first(&decision.unverified, |it| {
            vec![format!("UNVERIFIED: {it}")]
        }));
    }
    if !decision.excuses.is_empty() {
        lines.push(
            "git meta: this clone has let these through, and has not pushed them:".to_owned(),
        );
        lines.extend(first(&decision.excuses, |it| {
            vec![format!(
                "{}: {} (seq {}: {})",
                it.verb.to_uppercase(),
                it.name,
                it.seq,
                it.reason
            )]
        }));
    }
    lines
}
