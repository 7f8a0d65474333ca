//! The command line. Each command is one file, and one line in `commands!`.

mod check_text;
mod ci;
mod guard_text;
mod help;
mod input;
mod interrupt;
mod meter;
mod output;
mod recording;
mod registry;
mod screen;
mod signals;
mod stack;
mod sync_text;
mod test_text;
mod ui;
mod writes;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use clap::{CommandFactory, FromArgMatches, Parser};
use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Ledger;

use demo::server as demo_server;
use ui::Ui;

/// A tamper-evident ledger in git for claims, regression guards and data checks
#[derive(Parser)]
#[command(name = NAME, bin_name = "git meta", version = VERSION, after_help = AFTER_HELP)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR")]
    directories: Vec<std::ffi::OsString>,
    /// The ref that holds the ledger [default: git config meta.ref, else meta-ledger]
    #[arg(long = "ref", value_name = "REF", global = true, display_order = 900)]
    ledger_ref: Option<String>,
    #[command(subcommand)]
    command: Command,
}

const NAME: &str = "git-meta";
/// Hooks and recipes look for the package's name, as another program is called git-meta too.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("CARGO_PKG_NAME"), ")");
const AFTER_HELP: &str = "\
`git meta demo` shows the main commands at work, and `git meta COMMAND -h` explains one.

Exit codes: 0 all holds; 1 a finding; 2 usage, input or I/O error; 3 could not be established.";

/// What every command is given.
struct Context {
    ui: Ui,
    ledger_ref: Option<String>,
}

impl Context {
    fn ledger(&self) -> git_meta_ledger::Result<Ledger> {
        let ledger = Ledger::from_environment(self.ledger_ref.as_deref())?;
        meter::watch(ledger.progress());
        writes::watch(ledger.publishing());
        Ok(ledger)
    }
}

/// Each module has a clap `Args`, whose doc comment is its help, and a `run`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            fn run(self, context: &mut Context) -> anyhow::Result<Outcome> {
                match self {
                    $(Self::$variant(args) => $module::run(args, context),)*
                }
            }
        }
    };
}

mod accept_damage;
mod accept_rewrite;
mod append;
mod attest;
mod audit;
mod check;
mod checkpoint;
mod compare;
mod completions;
mod compose;
mod contract;
mod demo;
mod export;
mod fetch;
mod guard;
mod hooks;
mod import;
mod init;
mod log;
mod man;
mod mcp;
mod prove;
mod push;
mod report;
mod retract;
mod setup;
mod show;
mod signer;
mod sources;
mod status;
mod test;
mod verify;
mod verify_proof;
mod witness;

commands! {
    Setup => setup,
    Init => init,
    Append => append,
    Retract => retract,
    Log => log,
    Show => show,
    Test => test,
    Audit => audit,
    Verify => verify,
    Status => status,
    Report => report,
    Guard => guard,
    Export => export,
    Import => import,
    Hooks => hooks,
    Fetch => fetch,
    Push => push,
    Signer => signer,
    AcceptRewrite => accept_rewrite,
    AcceptDamage => accept_damage,
    Checkpoint => checkpoint,
    Prove => prove,
    VerifyProof => verify_proof,
    Witness => witness,
    Attest => attest,
    Check => check,
    Compare => compare,
    Sources => sources,
    Compose => compose,
    Contract => contract,
    Mcp => mcp,
    Completions => completions,
    Man => man,
    Demo => demo,
    DemoServer => demo_server,
}

impl Command {
    /// What the meter calls the work. A server has none, and nor has a command
    /// during which git may ask for a password.
    fn activity(&self) -> Option<&'static str> {
        match self {
            Self::Verify(_) | Self::Checkpoint(_) | Self::Prove(_) | Self::Attest(_) => {
                Some("verifying")
            }
            Self::Append(_) | Self::Retract(_) => Some("appending"),
            Self::Test(_) => Some("testing"),
            Self::Import(_) => Some("importing"),
            Self::Export(_) => Some("exporting"),
            Self::Log(_) | Self::Show(_) | Self::Status(_) | Self::Report(_) => Some("reading"),
            Self::Audit(_) | Self::Check(_) | Self::Compare(_) | Self::Contract(_) => {
                Some("checking")
            }
            Self::Guard(_) | Self::AcceptDamage(_) | Self::AcceptRewrite(_) => Some("working"),
            _ => None,
        }
    }
}

/// The command line without its hidden commands, which the completion scripts would offer.
fn public_commands() -> clap::Command {
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|it| !it.is_hide_set());
    clap::Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .after_help(AFTER_HELP)
        .subcommand_required(true)
        .args(all.get_arguments())
        .subcommands(shown)
}

pub fn main() -> ExitCode {
    stack::with_room(run)
}

fn run() -> ExitCode {
    let matches = help::grouped(Cli::command()).try_get_matches();
    let cli = match matches.and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => cli,
        Err(error) => return Ui::usage(&error),
    };
    if let Some(activity) = cli.command.activity() {
        meter::start(activity);
    }
    crate::words::aim(&cli.directories, cli.ledger_ref.as_deref());
    writes::protect(&cli.command);
    let mut context = Context {
        ui: Ui::new(),
        ledger_ref: cli.ledger_ref,
    };
    let result = enter(&cli.directories).and_then(|()| cli.command.run(&mut context));
    context.ui.finish(result)
}

/// As in git, each `-C` starts from the one before, and an empty one stays put.
fn enter(directories: &[std::ffi::OsString]) -> anyhow::Result<()> {
    for directory in directories.iter().filter(|name| !name.is_empty()) {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot change to {}", PathBuf::from(directory).display()))?;
    }
    Ok(())
}
