//! The server that offers the checks and the ledger to agents.

mod arguments;
mod audit_tool;
mod call;
mod catalog;
mod error;
mod handler;
mod ledger_tools;
mod lineage;
mod meta_tools;
mod progress;
mod request;
mod size;
mod test_tool;
mod tool;
mod transport;
mod verify_tool;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use git_meta_ledger::Cancel;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use handler::{Handler, cancelled};
use lineage::Lineage;

/// An MCP server for the current folder's repository.
///
/// It keeps nothing open: each call reads the registry and the ledger anew.
#[derive(Debug)]
pub struct Server {
    registry: Option<PathBuf>,
    ledger_ref: Option<String>,
    lineage: Lineage,
}

impl Server {
    /// `None` stands for the registry, or the ref, that the commands would use.
    pub fn new(registry: Option<PathBuf>, ledger_ref: Option<String>) -> Self {
        Self {
            lineage: Lineage::inherit(registry.as_deref()),
            registry,
            ledger_ref,
        }
    }

    /// An environment variable, and the value that this process must give it
    /// before [`serve`](Self::serve). Sources inherit it, and by it a server
    /// among them knows that it was started by itself.
    pub fn mark(&self) -> (&'static str, OsString) {
        (lineage::VARIABLE, self.lineage.for_children().into())
    }

    /// Answers one client, a message a line, until `input` ends or `stop` is
    /// cancelled. By the time it returns, the sources' processes are gone.
    ///
    /// Blocks, so it must not be called from within an async runtime.
    pub fn serve(
        self,
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        stop: &Cancel,
    ) -> Result<()> {
        let not_started = "cannot start the server";
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build().context(not_started)?;
        let hung_up = Cancel::default();
        let transport = transport::open(input, output, &hung_up).context(not_started)?;
        let handler = Handler {
            server: Arc::new(self),
            hung_up,
        };
        let session = async {
            let failed =
                |cause: &dyn std::fmt::Display| anyhow::anyhow!("cannot serve MCP: {cause}");
            match handler.serve(transport).await {
                Ok(running) => running.waiting().await.map(drop).map_err(|it| failed(&it)),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(failed(&cause)),
            }
        };
        // Dropping the runtime cancels the calls, and waits for their threads.
        runtime.block_on(async {
            tokio::select! {
                result = session => result,
                () = cancelled(stop) => Ok(()),
            }
        })
    }
}
