//! The client's side of TLS.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, SupportedProtocolVersion, WantsVerifier};

use crate::process::Failure;

pub(crate) fn client(
    versions: &[&'static SupportedProtocolVersion],
) -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, Failure> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)
        .map_err(|error| Failure::new("TLS could not be set up").with_detail(error))
}

/// The issuers in `file`, which the setting `key` names, or else the system's.
pub(crate) fn issuers(
    file: Option<&Path>,
    key: &str,
) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let mut found = match file {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file), None),
        None => rustls_native_certs::load_native_certs(),
    };
    found
        .certs
        .retain(|it| RootCertStore::empty().add(it.clone()).is_ok());
    if let Some(file) = file.filter(|_| found.certs.is_empty()) {
        let failure = Failure::new(format!("no certificate could be read from {key}"));
        let failure = failure.with_detail(file.display());
        return Err(found.errors.iter().fold(failure, Failure::with_detail));
    }
    Ok(found.certs)
}

/// The same, as a store.
pub(crate) fn roots(file: Option<&Path>, key: &str) -> Result<RootCertStore, Failure> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(issuers(file, key)?);
    Ok(roots)
}

/// Names what went wrong on the way to a database.
pub(crate) fn network(error: &io::Error) -> Failure {
    let tls = error.get_ref().and_then(|it| it.downcast_ref());
    let cause = cause(tls, Some(error.kind())).unwrap_or(match error.kind() {
        io::ErrorKind::NotFound => "no server has a socket there",
        _ => "the connection failed",
    });
    Failure::new(cause).with_detail(error)
}

pub(super) fn cause(
    tls: Option<&rustls::Error>,
    io: Option<io::ErrorKind>,
) -> Option<&'static str> {
    match (tls, io) {
        (Some(rustls::Error::InvalidCertificate(_)), _) => {
            Some("the server's certificate is not trusted")
        }
        (Some(_), _) => Some("the TLS handshake failed"),
        (_, Some(io::ErrorKind::ConnectionRefused)) => Some("the connection was refused"),
        (_, Some(io::ErrorKind::TimedOut)) => Some("the connection timed out"),
        _ => None,
    }
}
