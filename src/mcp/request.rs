//! Reads one line from the client as a message, or refuses it.

use git_meta_ledger::entry::{Payload, json};
use git_meta_ledger::text::excerpt;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Result, ToolError};
use super::handler::tool_error;

pub(super) const MAX_REQUEST_BYTES: usize = Payload::MAX_INPUT_BYTES;

/// A payload lies in the arguments, in the parameters, in the request.
const WRAPPERS: usize = 3;

pub(super) enum Request {
    Message(Box<ClientJsonRpcMessage>),
    /// It is refused with this answer.
    Reply(Value),
    /// It is of no use, and expects no answer.
    Nothing,
}

/// Readable even if the rest of the message is not acceptable.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<String>,
}

pub(super) fn read(line: &[u8]) -> Request {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    if line.trim_ascii().is_empty() {
        return Request::Nothing;
    }
    let too_long = (line.len() > MAX_REQUEST_BYTES).then(|| {
        let limit = MAX_REQUEST_BYTES >> 20;
        ToolError::new(format!("the request is past the limit of {limit} MiB"))
            .with_hint("keep the data elsewhere, and record its SHA-256")
    });
    let too_long = too_long.or_else(|| json::check_weight(line).err().map(ToolError::from));
    let Envelope { id, method } = match (serde_json::from_slice(line), &too_long) {
        (Ok(envelope), _) => envelope,
        (Err(_), Some(error)) => return refuse(None, ErrorCode::INVALID_REQUEST, error),
        (Err(error), _) if error.is_data() => {
            return refuse(None, ErrorCode::INVALID_REQUEST, &error);
        }
        (Err(error), _) => return refuse(None, ErrorCode::PARSE_ERROR, &error),
    };
    // This server asks nothing, so no response can be due.
    let Some(method) = method else {
        return Request::Nothing;
    };
    let is_call = method == "tools/call";
    let value = match too_long {
        Some(error) => Err(error),
        None if is_call => read_call(line),
        None => serde_json::from_slice(line).map_err(|error| ToolError::new(error.to_string())),
    };
    match (value.map(serde_json::from_value), id) {
        (Ok(Ok(message)), _) => Request::Message(Box::new(message)),
        (_, None) => Request::Nothing,
        (Err(error), id) if is_call => {
            Request::Reply(json!({"jsonrpc": "2.0", "id": id, "result": tool_error(&error)}))
        }
        (Err(error), id) => refuse(id, ErrorCode::INVALID_REQUEST, &error),
        (Ok(Err(error)), id) => refuse(id, ErrorCode::INVALID_REQUEST, &error),
    }
}

/// As strict as the command line is with a payload.
fn read_call(line: &[u8]) -> Result<Value> {
    let text = str::from_utf8(line).map_err(|_| ToolError::new("the request is not UTF-8"))?;
    let call = json::parse_nested(text.trim_end(), WRAPPERS);
    let mut call = call.map_err(|error| error.at("the request"))?;
    // rmcp would take a malformed call for a method that it does not know.
    let malformed = |what| {
        ToolError::new(what).with_hint(r#"send {"name": "TOOL", "arguments": {…}} as the params"#)
    };
    let params = call.get_mut("params").and_then(Value::as_object_mut);
    let params = params.filter(|params| params.get("name").is_some_and(Value::is_string));
    let params = params.ok_or_else(|| malformed("the call names no tool"))?;
    match params.get("arguments") {
        None | Some(Value::Object(_)) => {}
        Some(Value::Null) => drop(params.remove("arguments")),
        Some(_) => return Err(malformed("the arguments must be an object")),
    }
    Ok(call)
}

fn refuse(id: Option<RequestId>, code: ErrorCode, why: &impl ToString) -> Request {
    let error = json!({"code": code, "message": excerpt(&why.to_string(), 200)});
    Request::Reply(json!({"jsonrpc": "2.0", "id": id, "error": error}))
}
