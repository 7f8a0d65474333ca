//! An MCP server at a URL, of which one tool describes the object.

use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};

use super::summary::Pointers;
use super::tool_call::ToolCall;
use super::{Kind, Probe, Reading, Rules, Source, Template, ToolList, read_timeout};
use crate::Result;
use crate::check::source::rpc::call_http;
use crate::net::Endpoint;
use crate::process::Failure;
use crate::yaml::{Fields, Member, error_at};

pub(super) const KIND: Kind = Kind {
    name: "mcp_http",
    configure,
};

/// The protocol sets these itself.
const RESERVED_HEADERS: &[&str] = &[
    "accept",
    "content-length",
    "content-type",
    "last-event-id",
    "mcp-method",
    "mcp-name",
    "mcp-protocol-version",
    "mcp-session-id",
    "transfer-encoding",
];

struct Server {
    url: Template,
    headers: Vec<(HeaderName, Template)>,
    ca_file: Option<Template>,
    timeout: Duration,
    call: ToolCall,
    pointers: Pointers,
}

fn configure(config: &mut Fields, _: &Rules) -> Result<Box<dyn Source>> {
    let headers = config.map("headers")?.unwrap_or_default().iter();
    Ok(Box::new(Server {
        url: Template::require(config, "url")?,
        headers: headers.map(read_header).collect::<Result<_>>()?,
        ca_file: Template::read(config, "ca_file")?,
        timeout: read_timeout(config, 30)?,
        call: ToolCall::read(config)?,
        pointers: Pointers::read(config)?,
    }))
}

fn read_header(Member { key, line, value }: &Member) -> Result<(HeaderName, Template)> {
    // A mistyped name may have swallowed its value, so it is not quoted.
    let name = HeaderName::try_from(key).map_err(|_| {
        error_at(*line, "a key in 'headers' is not a header's name")
            .with_hint("write each header as `Name: value`, with a space after the colon")
    })?;
    if RESERVED_HEADERS.contains(&name.as_str()) {
        let problem = format!("the header '{key}' belongs to the protocol");
        return Err(error_at(*line, problem).with_hint("remove it"));
    }
    Ok((name, Template::of(value, "each value in 'headers'")?))
}

impl Server {
    fn url(&self) -> Result<Url, Failure> {
        let unusable = || Failure::new("the url is not an http or https URL");
        let url = Url::parse(&self.url.expand()?).map_err(|error| unusable().with_detail(error))?;
        match url.scheme() {
            "http" | "https" => Ok(url),
            _ => Err(unusable()),
        }
    }

    fn endpoint(&self, probe: &Probe) -> Result<Endpoint, Failure> {
        let mut headers = HeaderMap::new();
        for (name, template) in &self.headers {
            // A token that was read from a file often ends in a line break.
            let mut value = HeaderValue::from_str(template.expand()?.trim())
                .map_err(|_| Failure::new(format!("the header {name} has a control character")))?;
            value.set_sensitive(true);
            (headers.try_append(name, value))
                .map_err(|_| Failure::new("there are too many headers"))?;
        }
        let ca_file = self.ca_file.as_ref().map(|file| file.path(probe.base));
        Ok(Endpoint {
            url: self.url()?,
            headers,
            ca_file: ca_file.transpose()?,
            timeout: self.timeout,
        })
    }
}

impl Source for Server {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let endpoint = self.endpoint(probe)?;
        let (tool, args) = self.call.expand()?;
        let answer = call_http(&endpoint, Some(&tool), args, probe.cancel)?;
        Ok(self.pointers.summarise_answer(answer, &tool))
    }

    fn place(&self, _: &Probe) -> Option<String> {
        let (url, (tool, args)) = (self.url().ok()?, self.call.expand().ok()?);
        let origin = url.origin().ascii_serialization();
        let origin = origin
            .replace("//localhost", "//127.0.0.1")
            .replace("//[::1]", "//127.0.0.1");
        let mut place = json!([KIND.name, origin, url.path(), url.query(), tool, args]);
        place.sort_all_objects();
        Some(place.to_string())
    }

    fn server(&self) -> Option<&dyn ToolList> {
        Some(self)
    }
}

impl ToolList for Server {
    fn tools(&self, probe: &Probe) -> Result<Vec<Value>, Failure> {
        Ok(call_http(&self.endpoint(probe)?, None, Map::new(), probe.cancel)?.tools)
    }
}
