//! A loopback HTTP server that answers as a test says, and keeps the requests.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

pub const CA: &str = include_str!("../../fixtures/tls/ca.pem");
const IDENTITY: &[u8] = include_bytes!("../../fixtures/tls/loopback.pem");

#[derive(Clone, Debug)]
pub struct Request {
    pub verb: String,
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    pub fn is(&self, method: &str) -> bool {
        self.body["method"] == method
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn result(&self, result: Value) -> String {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result}).to_string()
    }

    /// What a server with sessions, whose one tool gives `payload`, would say.
    pub fn message(&self, tool: &str, payload: &Value) -> Option<String> {
        Some(self.result(match self.body["method"].as_str()? {
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "mock", "version": "1"},
            }),
            "tools/list" => json!({"tools": [
                {"name": "get_kernel_status", "inputSchema": {"type": "object"}},
                {"name": tool, "inputSchema": {"type": "object"}},
            ]}),
            "tools/call" => json!({"content": [], "structuredContent": payload}),
            _ => return None,
        }))
    }

    /// The whole reply of a well-behaved server that has three records.
    pub fn answer(&self) -> String {
        as_json(self.message("other", &json!({"total": 3})))
    }
}

/// A reply whose body ends when the connection does.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} Private\r\nConnection: close\r\n{headers}\r\n{body}")
}

pub fn as_json(message: Option<String>) -> String {
    let headers = "Content-Type: application/json\r\nMcp-Session-Id: s1\r\n";
    message.map_or(reply(202, "", ""), |body| reply(200, headers, &body))
}

pub fn as_events(events: &str) -> String {
    let headers = "Content-Type: text/event-stream; charset=utf-8\r\nMcp-Session-Id: s1\r\n";
    reply(200, headers, events)
}

/// As a reply, or at the end of one: say no more, and keep the connection open.
pub const STALL: &str = "\0";

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

type Handler = dyn Fn(&Request) -> String + Send + Sync;

impl Server {
    pub fn http(handler: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        Self::start(None, Arc::new(handler))
    }

    pub fn https(handler: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let chain = vec![CertificateDer::from_pem_slice(IDENTITY).unwrap()];
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::from_pem_slice(IDENTITY).unwrap());
        Self::start(Some(Arc::new(config.unwrap())), Arc::new(handler))
    }

    fn start(tls: Option<Arc<ServerConfig>>, handler: Arc<Handler>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}/mcp", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let log = Arc::clone(&requests);
        let handler: Arc<Handler> = Arc::new(move |request| {
            log.lock().unwrap().push(request.clone());
            handler(request)
        });
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (tls, handler) = (tls.clone(), Arc::clone(&handler));
                std::thread::spawn(move || match tls {
                    None => serve(socket, &*handler),
                    Some(config) => {
                        let connection = ServerConnection::new(config).unwrap();
                        let mut stream = StreamOwned::new(connection, socket);
                        serve(&mut stream, &*handler)?;
                        stream.conn.send_close_notify();
                        stream.flush()
                    }
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(stream: impl Read + Write, handler: &Handler) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut lines = stream.by_ref().lines().map_while(Result::ok);
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = |line: String| {
        line.split_once(": ")
            .map(|(k, v)| (k.to_lowercase(), v.to_owned()))
    };
    let headers: BTreeMap<_, _> = lines.map_while(header).collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |n| n.parse().unwrap())
    ];
    stream.read_exact(&mut body)?;
    let mut words = first.split(' ').map(str::to_owned);
    let reply = handler(&Request {
        verb: words.next().unwrap(),
        path: words.next().unwrap(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    });
    stream
        .get_mut()
        .write_all(reply.trim_end_matches(STALL).as_bytes())?;
    if reply.ends_with(STALL) {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
