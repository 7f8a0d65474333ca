//! Judges a server's certificate as libpq does.
//!
//! rustls refuses what the PostgreSQL manual's recipes make: X.509 version 1, an issuer's
//! own certificate, and a name that is only in the CN. It also ignores a root's own limits,
//! and key usage. So every chain is checked here, and rustls vouches for name constraints.

use std::net::IpAddr;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519::CN, rfc5280::ID_KP_SERVER_AUTH};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};

const MAX_CHAIN: usize = 8;

#[derive(Debug)]
pub(super) struct Verifier {
    /// The certificates in `sslrootcert`. Without that file, any server's will do.
    pub(super) trusted: Option<Vec<CertificateDer<'static>>>,
    /// The host that the certificate must name.
    pub(super) host: Option<String>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        sent: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trusted) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        // As in OpenSSL, a chain ends only at a current certificate that is its own issuer.
        let (roots, mut links): (Vec<_>, Vec<_>) = trusted
            .iter()
            .cloned()
            .partition(|it| parsed(it).is_ok_and(|it| is_issuer(&it, &it) && is_current(&it, now)));
        links.extend(sent.iter().map(|it| it.clone().into_owned()));
        let names_hold = self.by_rustls(leaf, &links, &roots, now).is_ok();
        let leaf = parsed(leaf)?;
        let [links, roots] =
            [links, roots].map(|all| Vec::from_iter(all.iter().flat_map(|it| parsed(it))));
        self.by_chain(&leaf, &links, &roots, now, names_hold)?;
        if !names_hold && self.host.as_ref().is_some_and(|host| !names(&leaf, host)) {
            return Err(CertificateError::NotValidForName.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let signer = parsed(certificate)?;
        let schemes = self.algorithms.mapping.iter();
        let mut algorithms = schemes
            .filter(|it| it.0 == signed.scheme)
            .flat_map(|it| it.1);
        let valid = algorithms.any(|it| signs(&signer, *it, message, signed.signature()));
        (valid.then(HandshakeSignatureValid::assertion))
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(&parsed(certificate)?).ok_or(CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    fn by_rustls(
        &self,
        leaf: &CertificateDer,
        links: &[CertificateDer],
        roots: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        let (leaf, mut store) = (ParsedCertificate::try_from(leaf)?, RootCertStore::empty());
        store.add_parsable_certificates(roots.iter().cloned());
        verify_server_cert_signed_by_trust_anchor(&leaf, &store, links, now, self.algorithms.all)?;
        let Some(host) = self.host.as_deref() else {
            return Ok(());
        };
        let name = ServerName::try_from(host).map_err(|_| CertificateError::NotValidForName)?;
        verify_server_name(&leaf, &name)
    }

    fn by_chain<'a>(
        &self,
        mut current: &'a Certificate,
        links: &'a [Certificate],
        roots: &'a [Certificate],
        now: UnixTime,
        names_hold: bool,
    ) -> Result<(), CertificateError> {
        let usage = current.tbs_certificate.get::<KeyUsage>();
        let serves =
            |it: KeyUsage| it.digital_signature() || it.key_encipherment() || it.key_agreement();
        if !usage.is_ok_and(|it| it.is_none_or(|(_, usage)| serves(usage))) {
            return Err(CertificateError::InvalidPurpose);
        }
        for below in 0..MAX_CHAIN {
            if !is_current(current, now) {
                return Err(CertificateError::Expired);
            }
            if !is_unrestricted(current, names_hold) {
                return Err(CertificateError::InvalidPurpose);
            }
            if roots.contains(current) {
                return Ok(());
            }
            let issuer = roots.iter().chain(links).find(|it| {
                is_issuer(it, current)
                    && may_issue(it, below, roots.contains(it))
                    && self.has_signed(it, current)
            });
            current = issuer.ok_or(CertificateError::UnknownIssuer)?;
        }
        Err(CertificateError::UnknownIssuer)
    }

    fn has_signed(&self, issuer: &Certificate, subject: &Certificate) -> bool {
        let (Ok(message), Ok(named), Some(signature)) = (
            subject.tbs_certificate.to_der(),
            subject.tbs_certificate.signature.to_der(),
            subject.signature.as_bytes(),
        ) else {
            return false;
        };
        // rustls spells an algorithm without its two bytes of tag and length.
        self.algorithms.all.iter().any(|it| {
            named.get(2..) == Some(it.signature_alg_id().as_ref())
                && signs(issuer, *it, &message, signature)
        })
    }
}

fn parsed(certificate: &[u8]) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)
}

fn public_key(certificate: &Certificate) -> Option<SubjectPublicKeyInfoDer<'static>> {
    let key = &certificate.tbs_certificate.subject_public_key_info;
    Some(key.to_der().ok()?.into())
}

fn signs(
    signer: &Certificate,
    algorithm: &dyn SignatureVerificationAlgorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    public_key(signer).is_some_and(|key| {
        let key = webpki::RawPublicKeyEntity::try_from(&key);
        (key.and_then(|key| key.verify_signature(algorithm, message, signature))).is_ok()
    })
}

fn is_issuer(issuer: &Certificate, subject: &Certificate) -> bool {
    issuer.tbs_certificate.subject == subject.tbs_certificate.issuer
}

fn is_current(certificate: &Certificate, now: UnixTime) -> bool {
    let validity = certificate.tbs_certificate.validity;
    let [from, to] = [validity.not_before, validity.not_after].map(|it| it.to_unix_duration());
    (from.as_secs()..=to.as_secs()).contains(&now.as_secs())
}

/// Whether it may serve a server, and has no other restriction.
fn is_unrestricted(certificate: &Certificate, names_hold: bool) -> bool {
    let mut extensions = certificate.tbs_certificate.extensions.iter().flatten();
    extensions.all(|it| match it.extn_id {
        ExtendedKeyUsage::OID => ExtendedKeyUsage::from_der(it.extn_value.as_bytes())
            .is_ok_and(|uses| uses.0.contains(&ID_KP_SERVER_AUTH)),
        BasicConstraints::OID | KeyUsage::OID | SubjectAltName::OID => true,
        NameConstraints::OID => names_hold,
        _ => !it.critical,
    })
}

/// Whether it may stand above a leaf and `below` other issuers.
fn may_issue(certificate: &Certificate, below: usize, is_root: bool) -> bool {
    let fields = &certificate.tbs_certificate;
    let is_authority = match fields.get::<BasicConstraints>() {
        Ok(Some((_, it))) => {
            it.ca
                && it
                    .path_len_constraint
                    .is_none_or(|n| below <= usize::from(n))
        }
        _ => is_root && fields.extensions.is_none(),
    };
    let usage = fields.get::<KeyUsage>();
    is_authority && usage.is_ok_and(|it| it.is_none_or(|(_, usage)| usage.key_cert_sign()))
}

/// The CN counts only if no alternative name is of the host's kind, a name or an address.
fn names(certificate: &Certificate, host: &str) -> bool {
    let fields = &certificate.tbs_certificate;
    let address = host.parse().ok().map(|address| match address {
        IpAddr::V4(it) => it.octets().to_vec(),
        IpAddr::V6(it) => it.octets().to_vec(),
    });
    let Ok(alternatives) = fields.get::<SubjectAltName>() else {
        return false;
    };
    let mut by_common_name = true;
    for name in alternatives.iter().flat_map(|(_, names)| &names.0) {
        let (found, is_address) = match name {
            GeneralName::DnsName(name) => (covers(name.as_bytes(), host), false),
            GeneralName::IpAddress(it) => (Some(it.as_bytes()) == address.as_deref(), true),
            _ => continue,
        };
        if found {
            return true;
        }
        by_common_name &= is_address != address.is_some();
    }
    let mut parts = fields.subject.0.iter().flat_map(|it| it.0.iter());
    let common = parts.find(|it| it.oid == CN).filter(|_| by_common_name);
    common.is_some_and(|it| covers(it.value.value(), host))
}

/// A leading `*` stands for one label.
fn covers(pattern: &[u8], host: &str) -> bool {
    match (pattern.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((label, rest))) => {
            !label.is_empty() && !rest.is_empty() && domain.eq_ignore_ascii_case(rest.as_bytes())
        }
        _ => pattern.eq_ignore_ascii_case(host.as_bytes()),
    }
}
