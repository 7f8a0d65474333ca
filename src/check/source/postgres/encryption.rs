//! What `sslmode` and the settings beside it ask of TLS.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use rustls::client::WantsClientCert;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, ConfigBuilder, SupportedProtocolVersion};

use super::certificate::Verifier;
use super::settings::{Settings, invalid, is_private};
use crate::net::tls;
use crate::process::Failure;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

pub(super) struct Encryption<'a> {
    settings: &'a Settings,
    /// None if nothing sets `sslmode`.
    pub(super) chosen: Option<Mode>,
    /// Whether TLS starts without asking the server first.
    pub(super) direct: bool,
    system_roots: bool,
    versions: Vec<&'static SupportedProtocolVersion>,
}

impl<'a> Encryption<'a> {
    pub(super) fn read(settings: &'a Settings) -> Result<Self, Failure> {
        let modes = [
            ("disable", Mode::Disable),
            ("allow", Mode::Allow),
            ("prefer", Mode::Prefer),
            ("require", Mode::Require),
            ("verify-ca", Mode::VerifyCa),
            ("verify-full", Mode::VerifyFull),
        ];
        let mut chosen = settings.choice("sslmode", &modes)?;
        let system_roots = settings.get("sslrootcert") == Some("system");
        // Anyone can get a certificate from a public issuer, so there the name must match too.
        if system_roots && *chosen.get_or_insert(Mode::VerifyFull) != Mode::VerifyFull {
            return Err(Failure::new("sslrootcert=system needs sslmode=verify-full"));
        }
        let ways = [("postgres", false), ("direct", true)];
        Ok(Self {
            settings,
            chosen,
            direct: settings.choice("sslnegotiation", &ways)? == Some(true),
            system_roots,
            versions: versions(settings)?,
        })
    }

    pub(super) fn config(&self, mode: Mode, host: &str) -> Result<ClientConfig, Failure> {
        let mut config = self.identify(self.trust(mode, host)?)?;
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        config.enable_sni = (self.settings.get("sslsni")).is_none_or(|it| it.starts_with('1'));
        Ok(config)
    }

    fn trust(
        &self,
        mode: Mode,
        host: &str,
    ) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>, Failure> {
        let builder = tls::client(&self.versions)?;
        if mode == Mode::VerifyFull && host.is_empty() {
            return Err(Failure::new("verify-full needs a host beside hostaddr"));
        }
        let exists = |key, default| {
            self.settings
                .tls_file(key, default)
                .filter(|it| it.exists())
        };
        let file = exists("sslrootcert", "root.crt");
        let verifies = file.is_some() || mode >= Mode::VerifyCa;
        if verifies && exists("sslcrl", "root.crl").is_some() {
            return Err(Failure::new(
                "revocation lists (root.crl) are not supported",
            ));
        }
        let unnamed = file.is_none() && self.settings.get("sslrootcert").is_none();
        if self.system_roots || (verifies && unnamed && self.chosen.is_none()) {
            return Ok(builder.with_root_certificates(tls::roots(None, "sslrootcert")?));
        }
        if verifies && file.is_none() {
            return Err(
                Failure::new("the file of trusted issuers does not exist").with_detail(
                    "name it with sslrootcert, save it as ~/.postgresql/root.crt, \
                 or use the system's issuers with sslrootcert=system",
                ),
            );
        }
        let verifier = Verifier {
            trusted: (file.map(|file| certificates(&file, "sslrootcert"))).transpose()?,
            host: (mode == Mode::VerifyFull).then(|| host.to_owned()),
            algorithms: builder.crypto_provider().signature_verification_algorithms,
        };
        Ok((builder.dangerous()).with_custom_certificate_verifier(Arc::new(verifier)))
    }

    fn identify(
        &self,
        builder: ConfigBuilder<ClientConfig, WantsClientCert>,
    ) -> Result<ClientConfig, Failure> {
        let wanted = self.settings.get("sslcertmode") != Some("disable");
        let file = self.settings.tls_file("sslcert", "postgresql.crt");
        let Some(file) = file.filter(|it| wanted && it.exists()) else {
            return Ok(builder.with_no_client_auth());
        };
        let key = self.settings.tls_file("sslkey", "postgresql.key");
        let key = key
            .filter(|it| is_private(it, true))
            .ok_or_else(|| unusable("sslkey", "it must exist, and be private: chmod 600"))?;
        // The parser's own words may quote a line of the key.
        let key = PrivateKeyDer::from_pem_file(key)
            .map_err(|_| unusable("sslkey", "it must be readable PEM with no passphrase"))?;
        let key = builder.crypto_provider().key_provider.load_private_key(key);
        let key = key.map_err(|error| unusable("sslkey", error))?;
        // `with_client_auth_cert` would refuse a certificate of version 1.
        let identity = CertifiedKey::new(certificates(&file, "sslcert")?, key);
        Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
    }
}

fn versions(settings: &Settings) -> Result<Vec<&'static SupportedProtocolVersion>, Failure> {
    let minor = |key, default| {
        let names = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
        let name = settings.get(key).unwrap_or(default);
        let found = names.iter().position(|it| it.eq_ignore_ascii_case(name));
        found.ok_or_else(|| invalid(key))
    };
    let (least, most) = ("ssl_min_protocol_version", "ssl_max_protocol_version");
    let range = minor(least, "TLSv1.2")?..=minor(most, "TLSv1.3")?;
    let known = [(3, &TLS13), (2, &TLS12)].into_iter();
    let versions = Vec::from_iter(known.filter(|it| range.contains(&it.0)).map(|it| it.1));
    if versions.is_empty() {
        return Err(invalid(most).with_detail("TLSv1.2 or TLSv1.3 must be allowed"));
    }
    Ok(versions)
}

fn certificates(file: &Path, key: &str) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let found = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    let found = found.ok().filter(|all: &Vec<_>| !all.is_empty());
    found.ok_or_else(|| unusable(key, "it must be readable, and hold certificates as PEM"))
}

fn unusable(key: &str, why: impl Display) -> Failure {
    Failure::new(format!("the file for {key} cannot be used")).with_detail(why)
}
