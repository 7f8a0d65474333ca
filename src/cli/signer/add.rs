use std::path::PathBuf;

use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Writer;

use super::Context;
use crate::cli::append::print_written;

/// Add a signer; from the first one on, every entry must be signed
#[derive(clap::Args)]
pub struct Args {
    /// What `log` calls them
    name: String,
    /// Their OpenSSH public key, such as id_ed25519.pub
    public_key_file: PathBuf,
    /// What they may do [default: admin for the first, then writer]
    #[arg(long)]
    role: Option<Role>,
    /// A writer whose `test --bind` may also record the changes that a run cleared
    #[arg(long)]
    ci: bool,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    /// Anything
    Admin,
    /// Add to the record, but never excuse a change
    Writer,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let role = args.role.map(|role| match role {
        Role::Admin => git_meta_ledger::entry::Role::Admin,
        Role::Writer => git_meta_ledger::entry::Role::Writer,
    });
    anyhow::ensure!(
        !(args.ci && matches!(args.role, Some(Role::Admin))),
        "--ci is for a writer: an admin may record cleared changes already"
    );
    let record = Writer::of(&context.ledger()?).add_signer(
        &args.name,
        &args.public_key_file,
        role,
        args.ci,
    )?;
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}
