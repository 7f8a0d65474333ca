//! What a tool has to work with.

use std::path::Path;
use std::sync::Arc;

use git_meta_ledger::Cancel;
use git_meta_ledger::check::registry::Registry;
use git_meta_ledger::ledger::Ledger;

use super::Server;
use super::arguments::Arguments;
use super::error::{Result, ToolError};
use super::progress::CallProgress;

pub(super) struct Call {
    server: Arc<Server>,
    pub(super) arguments: Arguments,
    pub(super) cancel: Cancel,
    pub(super) progress: CallProgress,
    /// What a command would print on stderr.
    pub(super) warnings: Vec<String>,
}

impl Call {
    pub(super) fn new(server: Arc<Server>, arguments: Arguments, cancel: Cancel) -> Self {
        Self {
            server,
            arguments,
            cancel,
            progress: CallProgress::default(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn ledger(&self) -> git_meta_ledger::Result<Ledger> {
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
            return Err(ToolError::new(
                "the call was cancelled, and recorded nothing",
            ));
        }
        Ok(())
    }
}
