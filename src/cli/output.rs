//! `-o FILE`, where `-` is standard output.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use git_meta_ledger::chain::Policy;
use git_meta_ledger::ledger::checkpoint_key;

use super::Ui;

#[derive(clap::Args)]
pub struct OutputArg {
    /// Write it to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArg {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    /// Refuses a file that must have been named by mistake.
    pub fn check(&self) -> anyhow::Result<()> {
        let Some(path) = self.file().filter(|path| path.is_file()) else {
            return Ok(());
        };
        let is_policy = || std::fs::File::open(path).is_ok_and(|it| Policy::read(it).is_ok());
        let what = match checkpoint_key(path) {
            Ok(_) => "a private key",
            Err(_) if is_policy() => "a policy",
            Err(_) => return Ok(()),
        };
        anyhow::bail!("{} holds {what}: give -o another file", path.display())
    }

    /// Whoever reads the file meanwhile sees the old text or the new one.
    pub fn write(&self, ui: &mut Ui, text: &str) -> anyhow::Result<()> {
        let text = text.strip_suffix('\n').unwrap_or(text);
        let Some(path) = self.file() else {
            ui.verbatim(text);
            return Ok(());
        };
        git_meta_ledger::write_whole(path, format!("{text}\n").as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
