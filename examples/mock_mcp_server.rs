//! An MCP server for tests, which misbehaves on request. It writes JSON-RPC by
//! hand, so that it shares no code, and no mistake, with the client.
//!
//! `mock_mcp_server --payload '{"total":3}'` answers every tool call with that.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::exit;

use clap::{Parser, ValueEnum};
use serde_json::{Value, json};

#[derive(Parser)]
struct Mock {
    /// What every tool call returns
    #[arg(long, default_value = "{}", value_parser = parse_json)]
    payload: Value,
    /// The whole result of a tool call, in place of one made from --payload
    #[arg(long, value_parser = parse_json)]
    result: Option<Value>,
    /// A tool to list, on a page of its own: a name, or its whole JSON
    #[arg(long = "tool", default_value = "get_kernel_status")]
    tools: Vec<String>,
    /// Answer tools/list with the JSON array in this file, on one page and
    /// spelled as it is there, in place of any --tool
    #[arg(long)]
    tools_file: Option<PathBuf>,
    /// Append each message received to this file
    #[arg(long)]
    log: Option<PathBuf>,
    /// A way to differ from a plain, well-behaved server
    #[arg(long = "quirk")]
    quirks: Vec<Quirk>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Quirk {
    /// Speak only the protocol of 2026-07-28
    Stateless,
    /// Exit at an opening of the other protocol
    ExitWhenProbed,
    /// Never answer an opening of the other protocol
    SilentWhenProbed,
    /// Print text and JSON logs on stdout
    Banner,
    /// Write far more to stderr than a pipe holds
    FloodStderr,
    /// Give no structuredContent
    TextOnly,
    /// Know no tools/list
    NoList,
    /// Call the second page of tools ""
    EmptyCursor,
    /// End the last page of tools with the cursor "", which leads to the first
    EmptyCursorAtEnd,
    /// Always promise another page of tools
    EndlessPages,
    /// Answer the call with a line that never ends
    EndlessReply,
    /// Answer the call with a NaN, as Python's json module would
    BrokenReply,
    /// Answer the call with a JSON-RPC error
    RpcError,
    /// Exit with code 7 at the call
    Crash,
    /// Never answer the call, and never notice that stdin is closed
    Hang,
}

fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
}

fn main() -> io::Result<()> {
    let mock = Mock::parse();
    for line in io::stdin().lines() {
        let line = line?;
        if let Some(path) = &mock.log {
            let mut log = OpenOptions::new().create(true).append(true).open(path)?;
            log.write_all(format!("{line}\n").as_bytes())?;
        }
        let request = parse_json(&line)?;
        if request.get("id").is_none() {
            continue;
        }
        mock.make_noise(&line);
        if let Some(path) = &mock.tools_file
            && request["method"] == "tools/list"
        {
            // Parsing the text would lose the order of its keys.
            let (id, tools) = (&request["id"], fs::read_to_string(path)?.replace('\n', " "));
            println!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"tools":{tools}}}}}"#);
        } else if let Some(mut reply) = mock.reply(&request) {
            reply["jsonrpc"] = json!("2.0");
            reply["id"] = request["id"].clone();
            writeln!(io::stdout(), "{reply}")?;
        }
    }
    Ok(())
}

impl Mock {
    fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    fn make_noise(&self, request: &str) {
        if self.has(Quirk::Banner) {
            println!("Mock server {{ready}}\r\n\n{}", json!({"level": "info"}));
            print!("received {request}\nworking... ");
        }
        if self.has(Quirk::FloodStderr) {
            eprint!("{}", "chatter\n".repeat(100_000));
        }
    }

    fn reply(&self, request: &Value) -> Option<Value> {
        let stateless = self.has(Quirk::Stateless);
        let params = &request["params"];
        let versioned = params["_meta"]["io.modelcontextprotocol/protocolVersion"].is_string();
        let mut result = match request["method"].as_str()? {
            "initialize" if !stateless => json!({
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "mock", "version": "1"},
            }),
            "server/discover" if stateless => json!({
                "supportedVersions": ["2026-07-28"],
                "capabilities": {"tools": {}},
                "ttlMs": 0,
                "cacheScope": "private",
            }),
            "initialize" | "server/discover" if self.has(Quirk::ExitWhenProbed) => exit(1),
            "initialize" | "server/discover" if self.has(Quirk::SilentWhenProbed) => return None,
            _ if stateless && !versioned => return Some(error(-32602, "no protocol version")),
            "tools/list" if !self.has(Quirk::NoList) => self.page(params),
            "tools/call" if self.has(Quirk::RpcError) => {
                return Some(error(-32603, "private error text"));
            }
            "tools/call" => self.call(&request["id"])?,
            _ => return Some(error(-32601, "method not found")),
        };
        if stateless {
            result["resultType"] = json!("complete");
        }
        Some(json!({"result": result}))
    }

    fn page(&self, params: &Value) -> Value {
        let cursor = match params["cursor"].as_str() {
            Some("") if self.has(Quirk::EmptyCursor) => Some("1"),
            cursor => cursor,
        };
        let number: usize = cursor.and_then(|text| text.parse().ok()).unwrap_or(0);
        let tool = &self.tools[number % self.tools.len()];
        let tool = parse_json(tool)
            .unwrap_or_else(|_| json!({"name": tool, "inputSchema": {"type": "object"}}));
        let mut page = json!({"tools": [tool]});
        let is_last = number + 1 >= self.tools.len();
        if number == 0 && self.has(Quirk::EmptyCursor)
            || is_last && self.has(Quirk::EmptyCursorAtEnd)
        {
            page["nextCursor"] = json!("");
        } else if !is_last || self.has(Quirk::EndlessPages) {
            page["nextCursor"] = json!((number + 1).to_string());
        }
        page
    }

    fn call(&self, id: &Value) -> Option<Value> {
        if self.has(Quirk::Crash) {
            eprintln!("private last words");
            exit(7);
        }
        if self.has(Quirk::Hang) {
            std::thread::sleep(std::time::Duration::from_secs(600));
            return None;
        }
        if self.has(Quirk::EndlessReply) {
            while io::stdout().write_all(&[b'x'; 1 << 16]).is_ok() {}
            return None;
        }
        if self.has(Quirk::BrokenReply) {
            println!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"total":NaN}}}}"#);
            return None;
        }
        let mut result = json!({"content": [{"type": "text", "text": self.payload.to_string()}]});
        if !self.has(Quirk::TextOnly) {
            result["structuredContent"] = self.payload.clone();
        }
        Some(self.result.clone().unwrap_or(result))
    }
}

fn error(code: i32, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}
