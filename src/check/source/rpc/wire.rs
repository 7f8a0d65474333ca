//! The HTTP requests of one conversation.
//!
//! rmcp's own client limits each reply but not their sum, turns statuses into
//! text, and ends the session in a task that nobody waits for.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Reply,
};
use sse_stream::{Sse, SseStream};
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::MAX_OUTPUT_MIB;
use super::session::Fault;
use crate::net::{Endpoint, connection_failure};
use crate::process::Failure;
use crate::text::excerpt;

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const EVENT_STREAM: &str = "text/event-stream";
/// How long a server gets to take note that the session is over.
const FAREWELL: Duration = Duration::from_secs(2);

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type WireError = StreamableHttpError<io::Error>;

#[derive(Clone)]
pub(super) struct Wire(Arc<Shared>);

struct Shared {
    client: Client,
    url: Url,
    headers: HeaderMap,
    received: AtomicU64,
    session: OnceLock<HeaderValue>,
    /// Known once the opening is accepted, or sent with a stateless one.
    version: OnceLock<HeaderValue>,
    faults: Sender<Fault>,
}

impl Wire {
    /// The receiver gets the first fault, before rmcp hears of it.
    pub(super) fn new(endpoint: &Endpoint) -> Result<(Self, Receiver<Fault>), Failure> {
        let (faults, receiver) = mpsc::channel(1);
        let shared = Shared {
            client: endpoint.client()?,
            url: endpoint.url.clone(),
            headers: endpoint.headers.clone(),
            received: AtomicU64::new(0),
            session: OnceLock::new(),
            version: OnceLock::new(),
            faults,
        };
        Ok((Self(Arc::new(shared)), receiver))
    }

    /// A server may refuse this, and the answer that it gave still stands.
    pub(super) async fn end_session(&self) {
        if self.0.session.get().is_some() {
            let version = self.0.version.get().cloned();
            let headers = version.map(|version| (HeaderName::from_static(VERSION), version));
            let request = self.request(Method::DELETE, headers.into_iter().collect());
            let _ = request.timeout(FAREWELL).send().await;
        }
    }

    fn request(&self, method: Method, protocol: Headers) -> RequestBuilder {
        let mut protocol = HeaderMap::from_iter(protocol);
        if let Some(version) = protocol.get(VERSION) {
            self.0.version.get_or_init(|| version.clone());
        }
        if let Some(session) = self.0.session.get() {
            protocol.insert(SESSION, session.clone());
        }
        (self.0.client.request(method, self.0.url.clone()))
            .header(ACCEPT, "application/json, text/event-stream")
            .headers(self.0.headers.clone())
            .headers(protocol)
    }

    fn report(&self, fault: Fault) -> io::Error {
        let _ = self.0.faults.try_send(fault);
        io::ErrorKind::Other.into()
    }

    fn fail(&self, failure: Failure) -> io::Error {
        self.report(Fault::Failed(failure))
    }

    async fn send(&self, request: RequestBuilder) -> io::Result<Response> {
        (request.send().await).map_err(|error| self.fail(connection_failure(error)))
    }

    async fn post(&self, message: ClientJsonRpcMessage, headers: Headers) -> io::Result<Reply> {
        let may_be_declined = self.0.version.get().is_none();
        let request = self.request(Method::POST, headers).json(&message);
        let response = self.send(request).await?;
        let status = response.status();
        if !status.is_success() {
            return self.refusal(response, may_be_declined).await;
        }
        if !matches!(message, JsonRpcMessage::Request(_)) {
            return Ok(Reply::Accepted);
        }
        let session = response.headers().get(SESSION);
        let session = session.map(|id| self.0.session.get_or_init(|| id.clone()));
        let session = session.and_then(|id| id.to_str().ok()).map(str::to_owned);
        if is_event_stream(&response) {
            return Ok(Reply::Sse(self.events(response), session));
        }
        let body = self.chunks(response).try_concat().await?;
        Failure::if_too_heavy(&body).map_err(|failure| self.fail(failure))?;
        match serde_json::from_slice(&body) {
            Ok(reply) if is_answer(&reply) => Ok(Reply::Json(reply, session)),
            _ => Err(self.fail(not_mcp(&body))),
        }
    }

    /// The stateless protocol gives its JSON-RPC errors a 400 or a 404, and
    /// turns `initialize` down with one of them.
    async fn refusal(&self, response: Response, may_be_declined: bool) -> io::Result<Reply> {
        let status = response.status();
        let failure = status_failure(&response);
        // The status says enough, so a body that stalls or breaks must not replace it.
        let body = start_of_body(response).await;
        let failure = match body.trim_ascii() {
            [] => failure,
            body => failure.with_detail(excerpt(&String::from_utf8_lossy(body), 200)),
        };
        if !matches!(status, StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND) {
            return Err(self.fail(failure));
        }
        match serde_json::from_slice::<ServerJsonRpcMessage>(&body) {
            _ if may_be_declined => Err(self.report(Fault::Declined(failure))),
            Ok(JsonRpcMessage::Error(error)) if error.id.is_some() => {
                Ok(Reply::Json(JsonRpcMessage::Error(error), None))
            }
            _ => Err(self.fail(failure)),
        }
    }

    /// A body, charged to the conversation's limit.
    fn chunks(&self, response: Response) -> impl Stream<Item = io::Result<Vec<u8>>> + use<> {
        let wire = self.clone();
        response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| wire.fail(connection_failure(error)))?;
            let length = chunk.len() as u64;
            if wire.0.received.fetch_add(length, Ordering::Relaxed) + length > MAX_OUTPUT_MIB << 20
            {
                let cause = format!("the server sent more than {MAX_OUTPUT_MIB} MiB");
                return Err(wire.fail(Failure::new(cause)));
            }
            Ok(chunk.into())
        })
    }

    /// The events up to the answer. rmcp would wait in silence after one that
    /// it cannot parse.
    fn events(&self, response: Response) -> Events {
        let chunks = self.chunks(response).map_ok(io::Cursor::new);
        let events = SseStream::from_bytes_stream(chunks).boxed();
        let next = |state: Option<(Self, Events)>| async {
            let (wire, mut events) = state?;
            let event = events.next().await?;
            match event
                .as_ref()
                .map_or_else(|error| Err(not_mcp(error.to_string().as_bytes())), answers)
            {
                Ok(answered) => Some((event, (!answered).then_some((wire, events)))),
                Err(failure) => Some((Err(SseError::Body(wire.fail(failure).into())), None)),
            }
        };
        stream::unfold(Some((self.clone(), events)), next)
            .fuse()
            .boxed()
    }
}

impl StreamableHttpClient for Wire {
    type Error = io::Error;

    async fn post_message(
        &self,
        _uri: Arc<str>,
        message: ClientJsonRpcMessage,
        _session: Option<Arc<str>>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<Reply, WireError> {
        Ok(self.post(message, headers).await?)
    }

    /// Takes up a reply that the server broke off. A check has no use for the
    /// stream of a server's own news.
    async fn get_stream(
        &self,
        _uri: Arc<str>,
        _session: Option<Arc<str>>,
        last_event: Option<String>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<Events, WireError> {
        let last_event = last_event.ok_or(WireError::ServerDoesNotSupportSse)?;
        let request = self.request(Method::GET, headers);
        let response = self
            .send(request.header("last-event-id", last_event))
            .await?;
        if !response.status().is_success() {
            return Err(self.fail(status_failure(&response)).into());
        }
        Ok(self.events(response))
    }

    /// Left to [`Wire::end_session`], which is waited for.
    async fn delete_session(
        &self,
        _uri: Arc<str>,
        _session: Arc<str>,
        _token: Option<String>,
        _headers: Headers,
    ) -> Result<(), WireError> {
        Ok(())
    }
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    let kind = kind.and_then(|kind| kind.to_str().ok()?.split(';').next());
    kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case(EVENT_STREAM))
}

fn is_answer(message: &ServerJsonRpcMessage) -> bool {
    matches!(
        message,
        JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)
    )
}

fn answers(event: &Sse) -> Result<bool, Failure> {
    let data = event.data.as_deref().unwrap_or_default().trim();
    if data.is_empty() || !matches!(event.event.as_deref(), None | Some("" | "message")) {
        return Ok(false);
    }
    Failure::if_too_heavy(data.as_bytes())?;
    let message = serde_json::from_str(data).map_err(|_| not_mcp(data.as_bytes()))?;
    Ok(is_answer(&message))
}

fn not_mcp(body: &[u8]) -> Failure {
    Failure::new("the server's reply is not MCP")
        .with_detail(excerpt(&String::from_utf8_lossy(body), 200))
}

fn status_failure(response: &Response) -> Failure {
    // The standard's name for the status: the server's own is not for a ledger.
    let status = response.status();
    let name = status.canonical_reason().unwrap_or("unknown status");
    let cause = format!("the server answered HTTP {} ({name})", status.as_u16());
    match response.headers().get(LOCATION) {
        Some(target) if status.is_redirection() => {
            Failure::new(format!("{cause}, a redirect that is not followed")).with_detail(
                format_args!("to {}", String::from_utf8_lossy(target.as_bytes())),
            )
        }
        _ => Failure::new(cause),
    }
}

async fn start_of_body(mut response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    let read = async {
        while body.len() < 1 << 16 {
            match response.chunk().await.ok()? {
                Some(chunk) => body.extend(chunk),
                None => return Some(()),
            }
        }
        None
    };
    if !matches!(tokio::time::timeout(FAREWELL / 2, read).await, Ok(Some(()))) && !body.is_empty() {
        body.extend("…".as_bytes());
    }
    body
}
