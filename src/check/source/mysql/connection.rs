//! Reaching a MySQL server, with TLS unless it is on this machine or the URL says otherwise.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mysql_async::{ClientIdentity, Conn, DriverError, Error, IoError, OptsBuilder, SslOpts};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use crate::check::source::file::MAX_RECORD;
use crate::net::tls;
use crate::process::Failure;
use crate::text::excerpt;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disabled,
    Preferred,
    Required,
    /// It checks the host too, as the driver cannot leave that out.
    VerifyCa,
    VerifyIdentity,
}

const MODES: [(&str, Mode); 5] = [
    ("disabled", Mode::Disabled),
    ("preferred", Mode::Preferred),
    ("required", Mode::Required),
    ("verify-ca", Mode::VerifyCa),
    ("verify-identity", Mode::VerifyIdentity),
];

pub(super) struct Address {
    options: OptsBuilder,
    mode: Mode,
    /// Whether nobody chose the mode.
    is_default: bool,
    issuers: Option<PathBuf>,
    identity: Option<(PathBuf, PathBuf)>,
}

impl Address {
    pub(super) fn read(url: &str, password: Option<String>, base: &Path) -> Result<Self, Failure> {
        let url = (Url::parse(url).ok())
            .filter(|it| matches!(it.scheme(), "mysql" | "mariadb") && it.fragment().is_none());
        let url = url.ok_or_else(|| {
            Failure::new("'url' is not a MySQL URL").with_detail(
                "write mysql://USER@HOST:PORT/DATABASE, and give the password as 'password'",
            )
        })?;
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let plain = |text: &str| text.to_ascii_lowercase().replace('_', "-");
        let (mut chosen, mut socket, mut files) = (None, None, [None, None, None]);
        for (key, value) in url.query_pairs() {
            match &*plain(&key) {
                "ssl-mode" | "sslmode" => {
                    let found = MODES.iter().find(|it| it.0 == plain(&value)).map(|it| it.1);
                    let unknown = "ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY";
                    chosen = Some(found.ok_or_else(|| Failure::new(unknown))?);
                }
                "socket" | "unix-socket" => {
                    socket = Some(base.join(&*value).to_string_lossy().into_owned())
                }
                "ssl-ca" => files[0] = Some(base.join(&*value)),
                "ssl-cert" => files[1] = Some(base.join(&*value)),
                "ssl-key" => files[2] = Some(base.join(&*value)),
                "charset" => {}
                other => {
                    return Err(Failure::new("'url' has a parameter that is not known")
                        .with_detail(format_args!("it is '{}'", excerpt(other, 40)))
                        .with_detail("there are ssl-mode, ssl-ca, ssl-cert, ssl-key and socket"));
                }
            }
        }
        let host = url
            .host_str()
            .unwrap_or("localhost")
            .trim_matches(['[', ']']);
        let is_local = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let [issuers, certificate, key] = files;
        let mode = match chosen {
            _ if socket.is_some() => Mode::Disabled,
            Some(Mode::Preferred | Mode::Required) if issuers.is_some() => Mode::VerifyCa,
            Some(mode) => mode,
            None if is_local && issuers.is_none() => Mode::Preferred,
            // MySQL's own client prefers TLS here too, which gives the password to whoever answers.
            None => Mode::VerifyIdentity,
        };
        if mode == Mode::VerifyCa && issuers.is_none() {
            return Err(Failure::new(
                "VERIFY_CA needs ssl-ca, as anyone can get a certificate from a public issuer",
            ));
        }
        if certificate.is_some() != key.is_some() {
            return Err(Failure::new("ssl-cert and ssl-key must be given together"));
        }
        let user = Some(decoded(url.username())).filter(|it| !it.is_empty());
        let options = OptsBuilder::default()
            .ip_or_hostname(host)
            .tcp_port(url.port().unwrap_or(3306))
            .user(user.or_else(|| whoami::username().ok()))
            .pass(
                password
                    .or(url.password().map(decoded))
                    .or_else(|| std::env::var("MYSQL_PWD").ok()),
            )
            .db_name(Some(decoded(url.path().trim_start_matches('/'))).filter(|it| !it.is_empty()))
            .socket(socket)
            .prefer_socket(false)
            .max_allowed_packet(Some(MAX_RECORD));
        Ok(Self {
            options,
            mode,
            is_default: chosen.is_none(),
            issuers,
            identity: certificate.zip(key),
        })
    }

    fn encryption(&self) -> Result<SslOpts, Failure> {
        let identity = (self.identity.clone())
            .map(|(certificate, key)| ClientIdentity::new(certificate.into(), key.into()));
        let options = SslOpts::default().with_client_identity(identity);
        if self.mode < Mode::VerifyCa {
            return Ok(options.with_danger_accept_invalid_certs(true));
        }
        let issuers = tls::issuers(self.issuers.as_deref(), "ssl-ca")?;
        Ok(options
            .with_disable_built_in_roots(true)
            .with_root_certs(issuers.iter().map(|it| it.to_vec().into()).collect()))
    }

    pub(super) async fn connect(&self) -> Result<Conn, Failure> {
        let attempt = async |encryption: Option<SslOpts>| {
            let connecting = Conn::new(self.options.clone().ssl_opts(encryption));
            let late = |_| {
                Failure::new(format!(
                    "timed out after {} s of connecting",
                    CONNECT_TIMEOUT.as_secs()
                ))
            };
            tokio::time::timeout(CONNECT_TIMEOUT, connecting)
                .await
                .map_err(late)
        };
        let encryption = (self.mode > Mode::Disabled)
            .then(|| self.encryption())
            .transpose()?;
        let failure = match attempt(encryption).await? {
            Ok(session) => return Ok(session),
            Err(error) if self.mode == Mode::Preferred && is_of_tls(&error) => {
                return attempt(None).await?.map_err(failure);
            }
            Err(error) if self.is_default && is_of_tls(&error) => failure(error).with_detail(
                "with no ssl-mode, a host that is not local needs VERIFY_IDENTITY. Name its issuer with \
                 ssl-ca=FILE in 'url', or choose less: ssl-mode=REQUIRED encrypts but trusts any server",
            ),
            Err(error) => failure(error),
        };
        Err(failure)
    }
}

fn is_of_tls(error: &Error) -> bool {
    match error {
        Error::Driver(DriverError::NoClientSslFlagFromServer) | Error::Io(IoError::Tls(_)) => true,
        Error::Io(IoError::Io(error)) => error.get_ref().is_some_and(|it| it.is::<rustls::Error>()),
        _ => false,
    }
}

/// The server's words may quote a row, so the cause is told from its error code alone.
pub(super) fn failure(error: Error) -> Failure {
    let cause = match &error {
        Error::Io(IoError::Io(error)) if error.to_string().contains("packet too large") => {
            "a row is longer than 16 MiB"
        }
        Error::Io(IoError::Io(error)) => return tls::network(error),
        Error::Io(IoError::Tls(_)) => "TLS could not be set up",
        Error::Driver(DriverError::NoClientSslFlagFromServer) => "the server does not offer TLS",
        Error::Driver(DriverError::PacketTooLarge) => "a row is longer than 16 MiB",
        Error::Server(reported) => match reported.code {
            1044 | 1045 | 1130 | 1698 | 3159 => "the server refused the login",
            1049 => "the database does not exist",
            1142 | 1143 => "the user may not read every row",
            1054 | 1060 | 1064 | 1146 | 1305 | 1792 => "the database refused 'query' or 'where'",
            1205 => "the table is locked",
            1317 | 1969 | 3024 => "the server cancelled the query",
            1040 => "the server has too many connections",
            _ => "the server reported an error",
        },
        _ => "the connection failed",
    };
    Failure::new(cause).with_detail(error)
}
