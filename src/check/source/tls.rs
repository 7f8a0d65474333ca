//! The client's side of TLS, for every source that speaks it.

use std::path::Path;
use std::sync::Arc;

use rustls::{ClientConfig, ConfigBuilder, RootCertStore, SupportedProtocolVersion, WantsVerifier};

use crate::process::Failure;

pub(crate) fn client(
    versions: &[&'static SupportedProtocolVersion],
) -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, Failure> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds anywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)
        .map_err(|error| Failure::new("TLS could not be set up").with_detail(error))
}

/// The issuers in `file`, which the setting `key` names, or else the system's.
pub(crate) fn roots(file: Option<&Path>, key: &str) -> Result<RootCertStore, Failure> {
    let found = match file {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file), None),
        None => rustls_native_certs::load_native_certs(),
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);
    if let Some(file) = file.filter(|_| roots.is_empty()) {
        let failure = Failure::new(format!("no certificate could be read from {key}"));
        let failure = failure.with_detail(file.display());
        return Err(found.errors.iter().fold(failure, Failure::with_detail));
    }
    Ok(roots)
}
