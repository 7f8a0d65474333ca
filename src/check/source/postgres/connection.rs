//! Reaching a server: which are tried, in what order, and with or without TLS, as in libpq.

use std::time::Duration;

use rustls::pki_types::ServerName;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::{MakeTlsConnect, TlsConnect};
use tokio_postgres::{Client, Config, NoTls, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::encryption::{Encryption, Mode};
use super::errors::failure;
use super::server::{Address, Server, Socket};
use super::settings::{Settings, invalid};
use super::wire::{Encrypted, Limit};
use crate::net::tls::network;
use crate::process::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

/// For each `target_session_attrs`, what a server must meet in each round through the list.
const TARGETS: &[(&str, &[Option<&str>])] = &[
    ("any", &[None]),
    (
        "read-write",
        &[Some("NOT current_setting('transaction_read_only')::bool")],
    ),
    (
        "read-only",
        &[Some("current_setting('transaction_read_only')::bool")],
    ),
    ("primary", &[Some("NOT pg_is_in_recovery()")]),
    ("standby", &[Some("pg_is_in_recovery()")]),
    ("prefer-standby", &[Some("pg_is_in_recovery()"), None]),
];

/// Why an attempt failed, by what is tried next.
enum Miss {
    /// The next address.
    Unavailable(Failure),
    /// The same address with TLS or without, if `sslmode` leaves that open.
    Rejected(Failure),
    Final(Failure),
}

struct Connector<'a> {
    settings: &'a Settings,
    encryption: Encryption<'a>,
    limit: &'a Limit,
    /// For each address.
    timeout: Duration,
}

pub(super) async fn connect(settings: &Settings, limit: &Limit) -> Result<Client, Failure> {
    let seconds = settings
        .get("connect_timeout")
        .map(|it| it.trim().parse::<i32>());
    let connector = Connector {
        settings,
        encryption: Encryption::read(settings)?,
        limit,
        timeout: match seconds
            .transpose()
            .map_err(|_| invalid("connect_timeout"))?
        {
            Some(seconds @ 1..) => Duration::from_secs(seconds.unsigned_abs().into()),
            Some(_) => Duration::MAX,
            None => CONNECT_TIMEOUT,
        },
    };
    let mut servers = Server::list(settings)?;
    if settings.choice(
        "load_balance_hosts",
        &[("disable", false), ("random", true)],
    )? == Some(true)
    {
        servers.sort_by_cached_key(|_| getrandom::u32().ok());
    }
    let unfit = || Failure::new("no server meets target_session_attrs");
    let mut last = unfit();
    for condition in (settings.choice("target_session_attrs", TARGETS)?).unwrap_or(&[None]) {
        for server in &servers {
            last = match connector.server(server).await {
                Ok(client) if meets(&client, *condition).await? => return Ok(client),
                Ok(_) => unfit(),
                Err(Miss::Unavailable(failure)) => failure,
                Err(Miss::Rejected(failure) | Miss::Final(failure)) => return Err(failure),
            };
        }
    }
    Err(last)
}

async fn meets(client: &Client, condition: Option<&str>) -> Result<bool, Failure> {
    let Some(condition) = condition else {
        return Ok(true);
    };
    let answer = client
        .simple_query(&format!("SELECT WHERE {condition}"))
        .await;
    Ok((answer.map_err(failure)?.iter()).any(|it| matches!(it, SimpleQueryMessage::Row(_))))
}

impl Connector<'_> {
    async fn server(&self, server: &Server) -> Result<Client, Miss> {
        let mode = match self.encryption.chosen {
            _ if server.is_socket() => Mode::Disable,
            Some(mode) => mode,
            None if server.is_local() => Mode::Prefer,
            // libpq has `prefer` here too, which gives the password to whoever answers.
            None => Mode::VerifyFull,
        };
        if self.encryption.direct && mode < Mode::Require && !server.is_socket() {
            let cause = "sslnegotiation=direct needs sslmode=require or stricter";
            return Err(Miss::Final(Failure::new(cause)));
        }
        let login = self.login(server).map_err(Miss::Final)?;
        let unknown = || Failure::new("the host's name was not found");
        let addresses = server.addresses().await;
        let addresses = addresses.map_err(|it| Miss::Unavailable(unknown().with_detail(it)))?;
        let mut last = unknown();
        for address in addresses {
            let attempt = Attempt {
                connector: self,
                host: &server.host,
                address,
                mode,
                login: &login,
            };
            last = match tokio::time::timeout(self.timeout, attempt.either_way()).await {
                Ok(Err(Miss::Unavailable(failure))) => failure,
                Ok(result) => return result,
                Err(_) => Failure::new(format!(
                    "timed out after {} s of connecting",
                    self.timeout.as_secs()
                )),
            };
        }
        Err(Miss::Unavailable(last))
    }

    fn login(&self, server: &Server) -> Result<Config, Failure> {
        let settings = self.settings;
        let user = (settings.get("user")).map_or_else(whoami::username, |it| Ok(it.to_owned()));
        let user = user.map_err(|_| Failure::new("'url' names no user, nor does the system"))?;
        let database = settings.get("dbname").unwrap_or(&user);
        let name = (settings.get("application_name")).or(settings.get("fallback_application_name"));
        let bindings = [
            ("disable", ChannelBinding::Disable),
            ("prefer", ChannelBinding::Prefer),
            ("require", ChannelBinding::Require),
        ];
        let binding = settings.choice("channel_binding", &bindings)?;
        let mut login = Config::new();
        login.user(&user).dbname(database);
        login.application_name(name.unwrap_or("git-meta"));
        login.channel_binding(binding.unwrap_or(ChannelBinding::Prefer));
        if let Some(options) = settings.get("options") {
            login.options(options);
        }
        let port = server.port.to_string();
        if let Some(password) = settings.password([&server.name(), &port, database, &user]) {
            login.password(password);
        }
        Ok(login)
    }
}

struct Attempt<'a> {
    connector: &'a Connector<'a>,
    host: &'a str,
    address: Address,
    mode: Mode,
    login: &'a Config,
}

impl Attempt<'_> {
    async fn either_way(&self) -> Result<Client, Miss> {
        let mut with_tls = self.mode >= Mode::Prefer;
        let first = match self.once(&mut with_tls).await {
            Err(Miss::Rejected(first)) => first,
            result => return result,
        };
        if !matches!(
            (self.mode, with_tls),
            (Mode::Allow, _) | (Mode::Prefer, true)
        ) {
            return Err(Miss::Final(first));
        }
        match self.once(&mut !with_tls).await {
            Err(Miss::Rejected(second) | Miss::Final(second)) => {
                let other = if with_tls { "without" } else { "with" };
                let said = second.detail.unwrap_or(second.cause);
                Err(Miss::Final(
                    first.with_detail(format_args!("{other} TLS: {said}")),
                ))
            }
            result => result,
        }
    }

    /// Clears `with_tls` if the server has none and `sslmode` does not need it.
    async fn once(&self, with_tls: &mut bool) -> Result<Client, Miss> {
        let Connector {
            encryption, limit, ..
        } = self.connector;
        let socket = self.address.open().await;
        let mut socket = socket.map_err(|error| Miss::Unavailable(network(&error)))?;
        if *with_tls && !encryption.direct {
            let answer = async {
                socket.write_all(&SSL_REQUEST).await?;
                socket.read_u8().await
            };
            match answer.await.map_err(|error| Miss::Final(network(&error)))? {
                b'S' => {}
                b'N' if self.mode < Mode::Require => *with_tls = false,
                _ => return Err(self.insecure(Failure::new("the server does not offer TLS"))),
            }
        }
        let mut login = self.login.clone();
        if !*with_tls {
            login.ssl_mode(SslMode::Disable);
            return self.log_in(&login, limit.on(socket), NoTls).await;
        }
        let config = encryption.config(self.mode, self.host);
        let mut tls = MakeRustlsConnect::new(config.map_err(|it| self.insecure(it))?);
        // An address is not sent to the server, and no certificate names this one.
        let name = ServerName::try_from(self.host).map_or("0.0.0.0", |_| self.host);
        let Ok(tls) = MakeTlsConnect::<Box<dyn Socket>>::make_tls_connect(&mut tls, name);
        let stream = (tls.connect(socket).await).map_err(|it| self.insecure(network(&it)))?;
        login.ssl_mode(SslMode::Require);
        login.ssl_negotiation(SslNegotiation::Direct);
        self.log_in(&login, limit.on(stream), Encrypted).await
    }

    async fn log_in<S: Socket + 'static>(
        &self,
        login: &Config,
        stream: S,
        tls: impl TlsConnect<S, Stream: Send + 'static>,
    ) -> Result<Client, Miss> {
        let (client, connection) = login.connect_raw(stream, tls).await.map_err(|error| {
            let miss = match error.code() {
                Some(&SqlState::CANNOT_CONNECT_NOW) => Miss::Unavailable,
                Some(_) => Miss::Rejected,
                None => Miss::Final,
            };
            let password = login.get_password().map(String::from_utf8_lossy);
            let mut failure = failure(error);
            // A server that checks passwords elsewhere may repeat one.
            if let (Some(detail), Some(password)) = (&mut failure.detail, password) {
                *detail = detail.replace(&*password, "***");
            }
            miss(failure)
        })?;
        tokio::spawn(connection);
        Ok(client)
    }

    fn insecure(&self, failure: Failure) -> Miss {
        let by_default = self.connector.encryption.chosen.is_none();
        Miss::Rejected(match self.mode {
            Mode::VerifyFull if by_default => failure.with_detail(
                "with no sslmode, a host that is not local needs verify-full. Name its issuer with \
                 sslrootcert=FILE, or choose less in 'url' or PGSSLMODE: sslmode=require \
                 encrypts but trusts any server, and sslmode=prefer is what psql does",
            ),
            _ => failure,
        })
    }
}
