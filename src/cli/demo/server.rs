//! The MCP server that the demo checks. It is part of this binary, so that the
//! demo needs nothing else installed.

use git_meta_ledger::Outcome;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, object,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use crate::cli::Context;

pub const TOOL: &str = "get_stock";

/// Serve the demo's stock figures over MCP
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: Args, _: &mut Context) -> anyhow::Result<Outcome> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build()?.block_on(async {
        let server = Stock.serve(rmcp::transport::stdio()).await?;
        server.waiting().await?;
        Ok(Outcome::Holds)
    })
}

struct Stock;

impl ServerHandler for Stock {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let input = object(json!({"type": "object"}));
        let tool = Tool::new(TOOL, "Count the items in stock", input);
        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != TOOL {
            return Err(ErrorData::invalid_params("no such tool", None));
        }
        // The demo's registry expects `site` under its earlier name, `warehouse`.
        let stock = json!({"total": 42, "categories": {"tea": 30, "pots": 12}, "site": "north"});
        Ok(CallToolResult::structured(stock).into())
    }
}
