//! Reaching the server, with `sslmode` meaning what it means to `psql`.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::process::Failure;
use crate::tls::{self, Trust};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Address {
    config: Config,
    mode: Option<String>,
    /// A file, or `system`.
    roots: Option<String>,
    base: PathBuf,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl Address {
    /// No failure quotes the URL, or a parser's words about it: it may hold a password.
    pub(super) fn parse(url: &str, password: Option<String>, base: &Path) -> Result<Self, Failure> {
        let (start, query) = url.split_once('?').unwrap_or((url, ""));
        let mut options: Vec<_> = query.split('&').filter(|it| !it.is_empty()).collect();
        // The driver knows none of these as libpq does.
        let mut take = |key: &str| {
            let given = options.extract_if(.., |it| it.split('=').next() == Some(key));
            let (_, value) = given.last()?.split_once('=')?;
            Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        let (mode, roots) = (take("sslmode"), take("sslrootcert"));
        let [certificate, key] = ["sslcert", "sslkey"].map(|it| Some(base.join(take(it)?)));

        let is_url = ["postgres://", "postgresql://"]
            .iter()
            .any(|it| url.starts_with(it));
        let config = (is_url && start.matches('@').count() < 2).then(|| {
            format!("{start}?{}", options.join("&"))
                .parse::<Config>()
                .ok()
        });
        let mut config = config.flatten().ok_or_else(|| {
            Failure::new("'url' is not a PostgreSQL URL, or has an option that is not supported")
                .with_detail("write postgresql://USER@HOST:PORT/DATABASE, and set 'password'")
        })?;
        if let Some(password) = password {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("git-meta");
        }
        Ok(Self {
            config,
            mode,
            roots,
            base: base.to_owned(),
            certificate,
            key,
        })
    }

    pub(super) async fn connect(&self) -> Result<Client, Failure> {
        let ((mode, trust), mut config) = (self.protection()?, self.config.clone());
        let connecting = config
            .ssl_mode(mode)
            .connect(MakeRustlsConnect::new(self.tls(trust)?));
        // The driver's own limit ends once the socket is open, before the server has said a word.
        let limit = *self
            .config
            .get_connect_timeout()
            .unwrap_or(&CONNECT_TIMEOUT);
        let servers = self.config.get_hosts().len().max(1);
        let limit = limit.saturating_mul(servers.try_into().unwrap_or(u32::MAX));
        let connected = tokio::time::timeout(limit, connecting).await.map_err(|_| {
            Failure::new(format!(
                "timed out after {} s of connecting",
                limit.as_secs()
            ))
        })?;
        let (client, connection) = connected.map_err(failure)?;
        tokio::spawn(connection);
        Ok(client)
    }

    fn protection(&self) -> Result<(SslMode, Trust), Failure> {
        let file = self.roots.as_ref().filter(|it| *it != "system");
        let file = file.map(|file| self.base.join(file));
        let roots = || tls::roots(file.as_deref(), "sslrootcert");
        let trust = match (self.mode.as_deref().unwrap_or("prefer"), &self.roots) {
            ("disable", _) => return Ok((SslMode::Disable, Trust::Anyone)),
            ("allow" | "prefer", None) => return Ok((SslMode::Prefer, Trust::Anyone)),
            ("require", None) => Trust::Anyone,
            ("allow" | "prefer" | "require" | "verify-ca", _) if file.is_some() => {
                Trust::Issuer(roots()?)
            }
            // Anyone can get a certificate from a public issuer, so there the name must match too.
            ("allow" | "prefer" | "require" | "verify-ca" | "verify-full", _) => {
                Trust::IssuerAndName(roots()?)
            }
            _ => {
                return Err(Failure::new("'url' has an unknown sslmode")
                    .with_detail("use disable, prefer, require, verify-ca or verify-full"));
            }
        };
        Ok((SslMode::Require, trust))
    }

    fn tls(&self, trust: Trust) -> Result<ClientConfig, Failure> {
        let builder = tls::client(trust)?;
        let mut config = match &self.certificate {
            None => builder.with_no_client_auth(),
            Some(file) => {
                let chain = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
                let chain = chain.map_err(|error| unusable("sslcert", error))?;
                let key = PrivateKeyDer::from_pem_file(self.key.as_ref().unwrap_or(file));
                let key = key.map_err(|error| unusable("sslkey", error))?;
                let config = builder.with_client_auth_cert(chain, key);
                config.map_err(|error| unusable("sslkey", error))?
            }
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }
}

fn unusable(option: &str, error: impl Error) -> Failure {
    Failure::new(format!("the file that {option} names cannot be used")).with_detail(error)
}

/// The server's words may quote a row, so the cause is told from its error code alone.
pub(super) fn failure(error: tokio_postgres::Error) -> Failure {
    if let Some(reported) = error.as_db_error() {
        let cause = match reported.code().code() {
            "28000" | "28P01" => "the server refused the login",
            "3D000" => "the database does not exist",
            "42501" => "the user may not read every row",
            "42602" | "42601" | "3F000" => "'table' is not the name of a table",
            "55P03" => "the table is locked",
            "57014" => "the server cancelled the query",
            "53300" => "the server has too many connections",
            "57P03" => "the server is not ready",
            _ => "the server reported an error",
        };
        return Failure::new(cause).with_detail(reported);
    }
    let system = error.source().and_then(|it| it.downcast_ref::<io::Error>());
    let tls = system.and_then(|it| it.get_ref()?.downcast_ref::<rustls::Error>());
    let cause = match (tls, system.map(io::Error::kind)) {
        (Some(rustls::Error::InvalidCertificate(_)), _) => {
            "the server's certificate is not trusted"
        }
        (Some(_), _) => "the TLS handshake failed",
        (_, Some(io::ErrorKind::ConnectionRefused)) => "the connection was refused",
        (_, Some(io::ErrorKind::TimedOut)) => "timed out while connecting",
        _ if error.is_closed() => "the server closed the connection",
        _ => "the connection failed",
    };
    match error.source() {
        Some(source) => Failure::new(cause).with_detail(format_args!("{error}: {source}")),
        None => Failure::new(cause).with_detail(error),
    }
}
