//! Which servers this one descends from, so that none starts itself for ever.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::error::{Result, ToolError};

pub(super) const VARIABLE: &str = "GIT_META_MCP_PARENTS";

/// Ends a chain in which every link has a registry of its own.
const MAX_ANCESTORS: usize = 4;

const LOOP: &str = "the registry makes the server call itself";

#[derive(Debug)]
pub(super) struct Lineage {
    ancestors: Vec<String>,
    own: String,
}

impl Lineage {
    /// A server is known by its registry, or by the folder where it looks for one.
    pub(super) fn inherit(registry: Option<&Path>) -> Self {
        let place = registry.unwrap_or(Path::new("."));
        let place = place.canonicalize().unwrap_or_else(|_| place.to_owned());
        let digest = Sha256::digest(place.as_os_str().as_encoded_bytes());
        let inherited = std::env::var(VARIABLE).unwrap_or_default();
        Self {
            ancestors: inherited.split_whitespace().map(str::to_owned).collect(),
            own: faster_hex::hex_string(&digest[..8]),
        }
    }

    pub(super) fn for_children(&self) -> String {
        [self.ancestors.join(" "), self.own.clone()].join(" ")
    }

    pub(super) fn ensure_may_run_sources(&self) -> Result<()> {
        if self.ancestors.contains(&self.own) {
            return Err(loop_error(""));
        }
        if self.ancestors.len() >= MAX_ANCESTORS {
            return Err(loop_error(", or nests servers too deeply"));
        }
        Ok(())
    }
}

/// Fails if one of the sources' `errors` tells of a loop. Left inside a report,
/// it would look like a good answer to the server above.
pub(super) fn pass_on_loop<'a>(mut errors: impl Iterator<Item = &'a String>) -> Result<()> {
    if errors.any(|error| error.contains(LOOP)) {
        return Err(loop_error(""));
    }
    Ok(())
}

fn loop_error(more: &str) -> ToolError {
    ToolError::new(format!("{LOOP}{more}")).with_hint(
        "let a source that runs `git meta mcp` call a ledger_ tool, or give it another --registry",
    )
}
