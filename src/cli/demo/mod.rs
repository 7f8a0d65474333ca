//! `git meta demo`: `story` is what happens, `stage` runs and checks each step,
//! and `data` and `server` are what gets checked.

mod data;
mod guards;
mod hook;
pub mod server;
mod stage;
mod story;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use git_meta_ledger::Outcome;

use super::Context;
use stage::Stage;

/// Build an example repository, and show the main commands at work in it
#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder [default: a temporary folder, which is kept]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let folder = match args.folder {
        Some(folder) => claim(folder)?,
        None => tempfile::Builder::new()
            .prefix("git-meta-demo-")
            .tempdir()
            .context("cannot create a temporary folder; name a folder for the demo")?
            .keep(),
    };
    let folder = std::path::absolute(folder)?;
    let mut stage = Stage::new(&mut context.ui, &folder)?;
    story::tell(&mut stage).with_context(|| format!("the demo in {} failed", folder.display()))?;
    context.ui.line("");
    context.ui.line(format_args!(
        "The repository is kept, for you to try things in: {}",
        folder.display()
    ));
    Ok(Outcome::Holds)
}

fn claim(folder: PathBuf) -> anyhow::Result<PathBuf> {
    let name = folder.display();
    let mut entries = fs::create_dir_all(&folder)
        .and_then(|()| fs::read_dir(&folder))
        .with_context(|| format!("cannot use {name} as the demo's folder"))?;
    ensure!(
        entries.next().is_none(),
        "{name} is not empty; name a new or empty folder, or none for a temporary one"
    );
    Ok(folder)
}
