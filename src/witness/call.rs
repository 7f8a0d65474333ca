//! The HTTP side of C2SP tlog-witness.

use std::time::Duration;

use reqwest::{Client, Url};

use super::reply::Reply;
use crate::chain::proof::Witness;
use crate::net::{Endpoint, connection_failure};
use crate::process::Failure;

/// The way to one witness. No message shows its URL, which may hold a password.
pub(super) struct Line {
    client: Client,
    endpoint: Endpoint,
}

impl Line {
    /// `None` if the policy gives no URL.
    pub(super) fn to(witness: &Witness, timeout: Duration) -> Option<Result<Self, String>> {
        let prefix = witness.url.as_ref()?.trim_end_matches('/');
        let prefix = prefix.trim_end_matches("/add-checkpoint");
        let url = Url::parse(&format!("{prefix}/add-checkpoint")).ok();
        let Some(url) = url.filter(|url| ["http", "https"].contains(&url.scheme())) else {
            return Some(Err("its URL does not start with https:// or http://".into()));
        };
        let endpoint = Endpoint {
            url,
            headers: Default::default(),
            ca_file: None,
            timeout,
        };
        let client = endpoint.client().map_err(|failure| failure.cause);
        Some(client.map(|client| Self { client, endpoint }))
    }

    pub(super) async fn post(&self, body: String) -> Reply {
        let timeout = self.endpoint.timeout;
        let failure = match tokio::time::timeout(timeout, self.exchange(body)).await {
            Ok(Ok(reply)) => return reply,
            Ok(Err(error)) => connection_failure(error),
            Err(_) => Failure::timed_out(timeout),
        };
        Reply::Failed(format!("did not answer: {}", failure.cause))
    }

    async fn exchange(&self, body: String) -> reqwest::Result<Reply> {
        let request = self.client.post(self.endpoint.url.clone()).body(body);
        let (mut response, mut bytes) = (request.send().await?, Vec::new());
        while bytes.len() <= Reply::MAX_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            bytes.extend(chunk);
        }
        Ok(Reply::read(response.status().as_u16(), &bytes))
    }
}
