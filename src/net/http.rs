//! How a URL is reached: trust, proxies and redirects, and why it was not.

use std::error::Error;
use std::io;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, Url};
use rustls::{ClientConfig, RootCertStore};

use super::tls;
use crate::process::Failure;

const MAX_REDIRECTS: usize = 5;

/// An HTTP server, and how to reach it.
pub(crate) struct Endpoint {
    pub(crate) url: Url,
    /// Sent with every request.
    pub(crate) headers: HeaderMap,
    /// The authorities to trust, in place of the system's.
    pub(crate) ca_file: Option<PathBuf>,
    /// For the whole job, from the first connection to the answer.
    pub(crate) timeout: Duration,
}

impl Endpoint {
    pub(crate) fn client(&self) -> Result<Client, Failure> {
        let mut builder = Client::builder()
            .user_agent(concat!("git-meta/", env!("CARGO_PKG_VERSION")))
            .tls_backend_preconfigured(self.tls()?)
            .referer(false)
            .redirect(Policy::custom(within_origin));
        if is_loopback(&self.url) {
            builder = builder.no_proxy();
        }
        builder.build().map_err(connection_failure)
    }

    fn tls(&self) -> Result<ClientConfig, Failure> {
        let roots = match &self.ca_file {
            None if self.url.scheme() == "http" && is_loopback(&self.url) => RootCertStore::empty(),
            file => tls::roots(file.as_deref(), "ca_file")?,
        };
        Ok(tls::client(rustls::DEFAULT_VERSIONS)?
            .with_root_certificates(roots)
            .with_no_client_auth())
    }
}

/// A proxy's loopback is not ours, and it has no business seeing the headers.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Elsewhere, even a request without headers would give away the tool's
/// arguments. Only 307 and 308 keep a POST a POST.
fn within_origin(attempt: Attempt) -> Action {
    let home = attempt.previous().first().map(Url::origin);
    if matches!(attempt.status().as_u16(), 307 | 308)
        && home == Some(attempt.url().origin())
        && attempt.previous().len() <= MAX_REDIRECTS
    {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

pub(crate) fn connection_failure(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let chain = || std::iter::successors(Some(&error as &(dyn Error + 'static)), |e| beneath(*e));
    let cause = chain()
        .find_map(known_cause)
        .unwrap_or(if error.is_connect() {
            "the server could not be reached"
        } else {
            "the connection broke, or the reply is not HTTP"
        });
    chain()
        .last()
        .into_iter()
        .fold(Failure::new(cause), Failure::with_detail)
}

/// The `source` of an I/O error skips the error that it wraps.
fn beneath<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner),
        None => error.source(),
    }
}

fn known_cause(error: &(dyn Error + 'static)) -> Option<&'static str> {
    tls::cause(
        error.downcast_ref(),
        error.downcast_ref().map(io::Error::kind),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_kept_from_the_proxy() {
        let local = |host| is_loopback(&Url::parse(&format!("http://{host}/")).unwrap());
        for host in [
            "LOCALHOST",
            "a.localhost.",
            "127.1",
            "[::1]",
            "[::ffff:127.0.0.1]",
        ] {
            assert!(local(host), "{host}");
        }
        for host in ["localhost.example", "notlocalhost", "192.0.2.1"] {
            assert!(!local(host), "{host}");
        }
    }
}
