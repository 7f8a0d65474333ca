//! `mcp_http` against the reference server.
#![cfg(unix)]

use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::tools;
use crate::mcp_client::{CHECK, assert_unreachable, fingerprint};
use crate::sandbox::Dir;

const EVERYTHING: &str = "mcp_everything/node_modules/.bin/mcp-server-everything";

/// Left alone, the server listens on every interface, and cannot say which free port it got.
const ON_LOOPBACK: &str = "
const { Server } = require('node:net');
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => console.log(`port=${this.address().port};`));
};";

struct Everything {
    process: Child,
    dir: Dir,
}

impl Everything {
    fn start() -> Self {
        let dir = Dir::ledger();
        dir.write("loopback.cjs", ON_LOOPBACK);
        let log = std::fs::File::create(dir.path.join("log")).unwrap();
        let mut node = dir.command("node");
        node.args(["--require", "./loopback.cjs"])
            .arg(tools().join(EVERYTHING));
        let process = node
            .arg("streamableHttp")
            .stdout(Stdio::from(log))
            .spawn()
            .unwrap();
        Self { process, dir }
    }

    fn register(&mut self, mut config: Value) {
        let port = loop {
            let log = self.dir.read("log");
            if let Some((port, _)) = log
                .split_once("port=")
                .and_then(|(_, rest)| rest.split_once(';'))
            {
                break port.to_owned();
            }
            assert_eq!(self.process.try_wait().unwrap(), None, "run .ci/install");
            std::thread::sleep(Duration::from_millis(20));
        };
        config["url"] = json!(format!("http://127.0.0.1:{port}/mcp"));
        let registry = json!({
            "objects": {"thing": {"contract": "enforce", "min_sources": 1}},
            "sources": [{"name": "api", "object": "thing", "kind": "mcp_http", "config": config}],
        });
        self.dir.write("config/sources.yaml", registry.to_string());
    }
}

impl Drop for Everything {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "interop: needs @modelcontextprotocol/server-everything"]
fn pins_and_reads_the_everything_server() {
    let mut server = Everything::start();
    server
        .register(json!({"tool": "get-structured-content", "tool_args": {"location": "Chicago"}}));
    server.dir.meta(&["contract", "pin", "api"]).ok();
    let run = server.dir.meta(CHECK).ok().never_says("CONTRACT");
    let keys = json!(["conditions", "humidity", "temperature"]);
    assert_eq!(fingerprint(&run)["source_payload_keys"], keys);
    let log = server.dir.read("log");
    assert_eq!(
        log.matches("session termination request").count(),
        2,
        "{log}"
    );
}

#[test]
#[ignore = "interop: needs @modelcontextprotocol/server-everything"]
fn gives_up_on_the_everything_server_in_the_middle_of_a_call() {
    let mut server = Everything::start();
    server.register(json!({
        "tool": "trigger-long-running-operation",
        "tool_args": {"duration": 300, "steps": 3},
        "timeout_sec": 3,
    }));
    assert_unreachable(&server.dir.meta(CHECK), "timed out after 3 s");
}
