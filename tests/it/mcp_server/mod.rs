//! `git meta mcp`, spoken to in raw JSON-RPC.

mod bad_calls;
mod checks;
mod ledger;
mod protocol;
mod runs;
mod self_calls;
mod sizes;
mod stopping;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Dir};

struct Client {
    server: Child,
    lines: Receiver<String>,
    /// Answers that came while another was awaited.
    early: Vec<Value>,
    last_id: u64,
}

impl Client {
    fn start(dir: &Dir, args: &[&str]) -> Self {
        let mut command = dir.command(BINARY);
        command.args(args).stdin(Stdio::piped());
        let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap()).lines();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || stdout.try_for_each(|line| sender.send(line.unwrap())));
        Self {
            server,
            lines,
            early: Vec::new(),
            last_id: 0,
        }
    }

    fn open(dir: &Dir) -> Self {
        Self::open_with(dir, &["mcp"])
    }

    fn open_with(dir: &Dir, args: &[&str]) -> Self {
        let mut client = Self::start(dir, args);
        client.initialize("2025-06-18");
        client
    }

    fn initialize(&mut self, version: &str) -> Value {
        let info = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": info});
        let result = self.request("initialize", params);
        self.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        result
    }

    fn write(&mut self, line: impl ToString) {
        let stdin = self.server.stdin.as_mut().unwrap();
        stdin
            .write_all((line.to_string() + "\n").as_bytes())
            .unwrap();
    }

    /// The id comes last, as some clients put it.
    fn send(&mut self, method: &str, params: impl std::fmt::Display) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.write(format!(
            r#"{{"jsonrpc":"2.0","method":"{method}","params":{params},"id":{id}}}"#
        ));
        id
    }

    fn answer(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        loop {
            if let Some(at) = self.early.iter().position(|answer| answer["id"] == id) {
                return self.early.remove(at);
            }
            let line = self.lines.recv_timeout(Duration::from_secs(120)).unwrap();
            self.early.push(serde_json::from_str(&line).unwrap());
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.answer(id)["result"].take()
    }

    fn begin(&mut self, tool: &str, arguments: impl std::fmt::Display) -> u64 {
        let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
        self.send("tools/call", params)
    }

    #[track_caller]
    fn output(&mut self, id: u64) -> Value {
        let mut answer = self.answer(id);
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        answer["result"]["structuredContent"].take()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.output(id)
    }

    #[track_caller]
    fn refuses(&mut self, tool: &str, arguments: impl std::fmt::Display, why: &str) {
        let id = self.begin(tool, arguments);
        let answer = self.answer(id);
        assert_eq!(answer["result"]["isError"], true, "{answer}");
        let text = answer["result"]["content"][0]["text"].as_str().unwrap();
        assert!(text.contains(why), "no {why:?} in {text:?}");
    }

    fn hang_up(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

/// Registers `thing`, whose copies `a` and `b` have these ids.
fn two_copies(dir: &Dir, a: &str, b: &str) {
    let source = |name: &str, ids: &str| {
        let path = format!("{name}.db");
        let database = rusqlite::Connection::open(dir.path.join(&path)).unwrap();
        let sql = "DROP TABLE IF EXISTS theories; CREATE TABLE theories (id)";
        let sql = format!("{sql}; INSERT INTO theories VALUES {ids}");
        database.execute_batch(&sql).unwrap();
        json!({"name": name, "object": "thing", "kind": "sqlite", "config": {"path": path}})
    };
    let sources = [source("a", a), source("b", b)];
    let registry = json!({"version": 1, "objects": {"thing": {}}, "sources": sources});
    dir.write("config/sources.yaml", registry.to_string());
}

fn thing() -> Value {
    json!({"object_name": "thing"})
}

fn claim(payload: Value) -> Value {
    json!({"kind": "claim", "payload": payload})
}
