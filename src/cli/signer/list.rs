use git_meta_ledger::Outcome;
use git_meta_ledger::entry::Role;
use git_meta_ledger::ledger::{Reader, Signer};

use super::Context;

/// List the signers, past and present
#[derive(clap::Args)]
pub struct Args {
    /// Print a file for git's gpg.ssh.allowedSignersFile; it keeps revoked keys
    #[arg(long, conflicts_with = "json")]
    allowed_signers: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let signers = Reader::of(&context.ledger()?).signers()?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&serde_json::json!({"signers": signers}));
        return Ok(Outcome::Holds);
    }
    if signers.is_empty() {
        ui.note("the ledger has no signers, so anyone who can write to it can add any entry");
    }
    for Signer {
        name,
        role,
        ci,
        key,
        fingerprint,
        added_at_seq,
        revoked_at_seq,
        ..
    } in &signers
    {
        if args.allowed_signers {
            ui.line(format_args!("{name} namespaces=\"git\" {key}"));
            continue;
        }
        let role = if *role == Role::Admin {
            "admin"
        } else if *ci {
            "writer+ci"
        } else {
            "writer"
        };
        let end = revoked_at_seq
            .map(|seq| format!(", REVOKED at seq {seq}"))
            .unwrap_or_default();
        ui.line(format_args!(
            "{name} {role} {fingerprint} (added at seq {added_at_seq}{end})"
        ));
    }
    Ok(Outcome::Holds)
}
