//! `--registry`, for every command that reads one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use git_meta_ledger::Result;
use git_meta_ledger::check::registry::Registry;

use super::Ui;

#[derive(clap::Args)]
pub struct RegistryArg {
    /// The file that declares the objects and their sources [default: $GIT_META_REGISTRY, else config/sources.yaml]
    #[arg(long, value_name = "FILE", env = "GIT_META_REGISTRY", hide_env = true)]
    registry: Option<OsString>,
}

impl RegistryArg {
    /// An empty one names none, as CI sets unused variables to nothing.
    pub fn path(&self) -> Option<PathBuf> {
        let given = self.registry.as_ref().filter(|path| !path.is_empty());
        given
            .map(PathBuf::from)
            .inspect(|path| crate::words::aim_at_registry(path))
    }

    pub fn load(&self, ui: &mut Ui) -> Result<Registry> {
        let registry = match self.path() {
            Some(path) => Registry::load(&path)?,
            None => Registry::discover(Path::new("."))?,
        };
        Ok(warned(registry, ui))
    }

    /// Only a registry that was asked for by name has to exist.
    pub fn load_if_any(&self, ui: &mut Ui) -> Result<Option<Registry>> {
        let registry = match self.path() {
            Some(path) => Some(Registry::load(&path)?),
            None => Registry::discover_if_any(Path::new("."))?,
        };
        Ok(registry.map(|registry| warned(registry, ui)))
    }
}

fn warned(registry: Registry, ui: &mut Ui) -> Registry {
    for warning in registry.warnings() {
        ui.warning(warning);
    }
    registry
}
