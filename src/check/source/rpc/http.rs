//! A server at a URL, which speaks Streamable HTTP.

use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Map, Value};

use super::Answer;
use super::session::{Fault, Opening, converse};
use super::wire::Wire;
use crate::net::Endpoint;
use crate::process::{Cancel, Deadline, Failure, block_on};

/// Calls `tool`, and ends the session. Blocks, so it must not be called from
/// within an async runtime.
pub(crate) fn call_http(
    endpoint: &Endpoint,
    tool: Option<&str>,
    args: Map<String, Value>,
    cancel: &Cancel,
) -> Result<Answer, Failure> {
    let deadline = Deadline::new(endpoint.timeout, cancel);
    let attempt = async |opening| {
        deadline.check().map_err(Fault::Failed)?;
        let (wire, mut faults) = Wire::new(endpoint).map_err(Fault::Failed)?;
        // The wire knows the URL, which keeps its password out of rmcp's errors.
        let config = StreamableHttpClientTransportConfig::with_uri("");
        let transport = StreamableHttpClientTransport::with_client(wire.clone(), config);
        let result = tokio::select! {
            biased;
            Some(fault) = faults.recv() => Err(fault),
            failure = deadline.passed() => Err(Fault::Failed(failure)),
            result = converse(transport, opening, tool, args.clone()) => result,
        };
        wire.end_session().await;
        result
    };
    block_on(async {
        let first = match attempt(Opening::Initialize).await {
            Err(Fault::Declined(failure)) => failure,
            result => return result.map_err(failure),
        };
        match attempt(Opening::Discover).await {
            Err(Fault::Declined(_) | Fault::Closed { opened: false }) => Err(first),
            result => result.map_err(failure),
        }
    })
}

fn failure(fault: Fault) -> Failure {
    match fault {
        Fault::Declined(failure) | Fault::Failed(failure) => failure,
        Fault::Closed { .. } => Failure::new("the server closed the connection before it answered"),
    }
}
