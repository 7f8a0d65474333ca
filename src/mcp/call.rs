//! What a tool has to work with.

use std::path::Path;
use std::sync::Arc;

use super::Server;
use super::arguments::Arguments;
use git_meta_ledger::check::registry::Registry;
use git_meta_ledger::ledger::Ledger;
use git_meta_ledger::{Cancel, Error, Result};

pub(super) struct Call {
    server: Arc<Server>,
    pub(super) arguments: Arguments,
    pub(super) cancel: Cancel,
    /// What a command would print on stderr.
    pub(super) warnings: Vec<String>,
}

impl Call {
    pub(super) fn new(server: Arc<Server>, arguments: Arguments, cancel: Cancel) -> Self {
        Self {
            server,
            arguments,
            cancel,
            warnings: Vec::new(),
        }
    }

    pub(super) fn ledger(&self) -> Result<Ledger> {
        Ledger::from_environment(self.server.ledger_ref.as_deref())
    }

    pub(super) fn registry(&mut self) -> Result<Registry> {
        let registry = match &self.server.registry {
            Some(path) => Registry::load(path)?,
            None => Registry::discover(Path::new("."))?,
        };
        self.warnings.extend_from_slice(registry.warnings());
        Ok(registry)
    }

    /// The registry, for a tool that starts its commands.
    pub(super) fn registry_to_run(&mut self) -> Result<Registry> {
        self.server.lineage.ensure_may_run_sources()?;
        self.registry()
    }

    pub(super) fn ensure_wanted(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::input("the call was cancelled, and recorded nothing"));
        }
        Ok(())
    }
}

pub(super) fn explained(error: &Error) -> String {
    let hints = error.hints().iter().map(crate::words::words);
    hints.fold(error.to_string(), |text, hint| {
        format!("{text}\nhint: {hint}")
    })
}
