//! One conversation: open, list the tools, call one. The caller sets the time
//! limit, as rmcp has none.

use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, ErrorCode,
    Implementation, PaginatedRequestParams, ProtocolVersion, Tool,
};
use rmcp::service::{ClientInitializeError, Peer};
use rmcp::transport::IntoTransport;
use rmcp::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, RoleClient, ServiceError};
use serde_json::{Map, Value, json};

use super::Answer;
use crate::process::Failure;

const MAX_PAGES: usize = 1000;

/// How a conversation opens.
///
/// Try `Initialize` first. Some older servers exit or fall silent at a
/// `server/discover`, and silence looks just like a slow start; a stateless
/// server turns `initialize` down at once.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    Initialize,
    Discover,
}

/// Why a conversation gave no answer.
pub(super) enum Fault {
    /// The server turned the opening down. The other one may suit it.
    Declined(Failure),
    /// The connection ended, before the opening was accepted or after.
    Closed {
        opened: bool,
    },
    Failed(Failure),
}

pub(super) async fn converse<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    opening: Opening,
    tool: Option<&str>,
    args: Map<String, Value>,
) -> Result<Answer, Fault>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let lifecycle = match opening {
        Opening::Initialize => ClientLifecycleMode::Initialize,
        Opening::Discover => ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
    };
    let us = Implementation::new("git-meta", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), us)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
        .serve_with_lifecycle(transport, lifecycle)
        .await
        .map_err(opening_fault)?;
    // A check must see what the server says now.
    let uncached = ClientCacheConfig::disabled();
    client.set_response_cache_config(uncached).await;

    let tools = list_tools(&client).await?;
    let listed = tools.iter().map(|tool| json!(tool)).collect();
    let Some(tool) = tool else {
        return Ok(Answer {
            payload: Value::Null,
            tools: listed,
        });
    };
    require_tool(&tools, tool).map_err(Fault::Failed)?;
    let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(args);
    let result = client.call_tool(request).await;
    let result = result.map_err(|error| request_fault("tools/call", error))?;
    Ok(Answer {
        payload: payload(result).map_err(Fault::Failed)?,
        tools: listed,
    })
}

async fn list_tools(server: &Peer<RoleClient>) -> Result<Vec<Tool>, Fault> {
    let (mut tools, mut first_page) = (Vec::new(), None);
    let mut cursor: Option<String> = None;
    for number in 0..MAX_PAGES {
        // An empty cursor is a cursor. A server that sends one to mean "no more"
        // refuses it, or starts again.
        let may_be_end = cursor.as_deref() == Some("");
        let request = PaginatedRequestParams::default().with_cursor(cursor);
        let page = match server.list_tools(Some(request)).await {
            Err(ServiceError::McpError(error))
                if number == 0 && error.code == ErrorCode::METHOD_NOT_FOUND =>
            {
                return Ok(tools);
            }
            Err(ServiceError::McpError(error))
                if may_be_end && error.code == ErrorCode::INVALID_PARAMS =>
            {
                return Ok(tools);
            }
            page => page.map_err(|error| request_fault("tools/list", error))?,
        };
        let content = (page.tools.clone(), page.next_cursor.clone());
        if may_be_end && first_page.as_ref() == Some(&content) {
            return Ok(tools);
        }
        first_page.get_or_insert(content);
        tools.extend(page.tools);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    let cause = format!("the server's tool list has more than {MAX_PAGES} pages");
    Err(Fault::Failed(Failure::new(cause)))
}

/// A server that lists nothing gets the call anyway, and can refuse it itself.
fn require_tool(tools: &[Tool], wanted: &str) -> Result<(), Failure> {
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_ref()).collect();
    if names.is_empty() || names.contains(&wanted) {
        return Ok(());
    }
    let detail = format!("no tool {wanted}; the server has: {}", names.join(", "));
    Err(Failure::new("the server has no such tool").with_detail(detail))
}

fn payload(result: CallToolResult) -> Result<Value, Failure> {
    let text = result.content.iter().find_map(|block| block.as_text());
    let text = text.map(|block| block.text.as_str());
    if result.is_error == Some(true) {
        let failure = Failure::new("the tool reported an error (isError)");
        return Err(text.into_iter().fold(failure, Failure::with_detail));
    }
    if let Some(structured) = result.structured_content.filter(|value| !value.is_null()) {
        return Ok(structured);
    }
    let text = text.ok_or_else(|| Failure::new("the tool gave no structured content or text"))?;
    Failure::if_too_heavy(text.as_bytes())?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        Failure::new("the tool's text is not JSON")
            .with_detail(format_args!("{error}: {}", crate::text::excerpt(text, 200)))
    })
}

fn opening_fault(error: ClientInitializeError) -> Fault {
    let cause = match &error {
        ClientInitializeError::ConnectionClosed(_)
        | ClientInitializeError::TransportError { .. } => return Fault::Closed { opened: false },
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
            "the server speaks no known version of MCP"
        }
        _ => "the server did not accept the MCP handshake",
    };
    Fault::Declined(Failure::new(cause).with_detail(error))
}

fn request_fault(method: &str, error: ServiceError) -> Fault {
    Fault::Failed(match error {
        ServiceError::TransportClosed | ServiceError::TransportSend(_) => {
            return Fault::Closed { opened: true };
        }
        ServiceError::McpError(error) => {
            let code = error.code.0;
            Failure::new(format!("the server answered {method} with error {code}"))
                .with_detail(error.message)
        }
        other => {
            Failure::new(format!("the server's reply to {method} is unusable")).with_detail(other)
        }
    })
}
