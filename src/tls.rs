//! The client's side of TLS, for every source that speaks it.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WantsClientCert, verify_server_cert_signed_by_trust_anchor};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, ConfigBuilder, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::process::Failure;

/// What a server's certificate is held to.
pub(crate) enum Trust {
    Anyone,
    Issuer(RootCertStore),
    IssuerAndName(RootCertStore),
}

pub(crate) fn client(
    trust: Trust,
) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>, Failure> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds anywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| Failure::new("TLS could not be set up").with_detail(error))?;
    let roots = match trust {
        Trust::IssuerAndName(roots) => return Ok(builder.with_root_certificates(roots)),
        Trust::Issuer(roots) => Some(roots),
        Trust::Anyone => None,
    };
    let verifier = Arc::new(Verifier { roots, algorithms });
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(verifier))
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

/// The two laxer levels, which rustls does not offer.
#[derive(Debug)]
struct Verifier {
    /// Without any, every certificate will do.
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let (parsed, all) = (
                ParsedCertificate::try_from(certificate)?,
                self.algorithms.all,
            );
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
