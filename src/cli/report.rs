use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use git_meta_ledger::status::Overview;
use git_meta_ledger::{Outcome, page};

use super::Context;
use super::registry::RegistryArg;
use super::status::print_asides;

/// Write the ledger's history as one self-contained HTML page
///
/// It verifies the ledger first, and exits as `verify` does.
#[derive(clap::Args)]
pub struct Args {
    /// Where to write the page [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    registry: RegistryArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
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
    match args.output.filter(|path| path.as_os_str() != "-") {
        None => ui.verbatim(&html),
        Some(path) => {
            replace(&path, &html).with_context(|| format!("cannot write {}", path.display()))?;
            ui.note(format_args!("wrote {}", path.display()));
        }
    }
    Ok(outcome)
}

/// A web server that serves the file meanwhile sees the old page or the new one.
fn replace(path: &Path, html: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe must not be renamed over.
        return fs::write(path, html);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Unlike a private temporary file, this one gets the usual permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    writeln!(file, "{html}")?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}
