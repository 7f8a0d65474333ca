//! The servers that the settings list, and a socket to each.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};

use super::settings::{Settings, invalid};
use crate::process::Failure;

pub(super) trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send> Socket for S {}

pub(super) struct Server {
    /// A name, an address or a socket's folder. Empty if there is only `hostaddr`.
    pub(super) host: String,
    hostaddr: Option<IpAddr>,
    pub(super) port: u16,
}

pub(super) enum Address {
    Tcp(SocketAddr),
    Unix(String),
}

impl Server {
    pub(super) fn list(settings: &Settings) -> Result<Vec<Self>, Failure> {
        let [hosts, addresses, ports] = ["host", "hostaddr", "port"]
            .map(|key| Vec::from_iter(settings.get(key).into_iter().flat_map(|it| it.split(','))));
        let count = hosts.len().max(addresses.len()).max(1);
        let fits = |list: &[&str]| list.is_empty() || list.len() == count;
        if !(fits(&hosts) && fits(&addresses) && (fits(&ports) || ports.len() == 1)) {
            return Err(Failure::new(
                "the lists in host, hostaddr and port differ in length",
            ));
        }
        let server = |index: usize| {
            let [host, hostaddr, port] = [&hosts, &addresses, &ports].map(|list| {
                (list.get(index).or(list.first()).copied()).filter(|it| !it.is_empty())
            });
            let hostaddr = hostaddr.map(str::parse).transpose();
            let hostaddr = hostaddr.map_err(|_| invalid("hostaddr"))?;
            let port = port.map_or(Some(5432), |it| it.trim().parse().ok());
            let default = hostaddr.map_or(default_host(), |_| "");
            Ok(Self {
                host: host.unwrap_or(default).to_owned(),
                hostaddr,
                port: port.filter(|it| *it > 0).ok_or_else(|| invalid("port"))?,
            })
        };
        (0..count).map(server).collect()
    }

    pub(super) fn is_socket(&self) -> bool {
        self.hostaddr.is_none() && self.host.starts_with(['/', '@'])
    }

    /// Goes by what is written, since the answer to a name lookup may be forged.
    pub(super) fn is_local(&self) -> bool {
        let is_loopback = |address: IpAddr| address.to_canonical().is_loopback();
        let host = self.host.is_empty()
            || self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(is_loopback);
        self.is_socket() || (host && self.hostaddr.is_none_or(is_loopback))
    }

    /// The host as a password file names it.
    pub(super) fn name(&self) -> String {
        match self.hostaddr {
            Some(address) if self.host.is_empty() => address.to_string(),
            _ if self.host == default_host() => "localhost".to_owned(),
            _ => self.host.clone(),
        }
    }

    pub(super) async fn addresses(&self) -> io::Result<Vec<Address>> {
        if self.is_socket() {
            let path = format!("{}/.s.PGSQL.{}", self.host, self.port);
            return Ok(vec![Address::Unix(path)]);
        }
        Ok(match self.hostaddr {
            Some(address) => vec![Address::Tcp((address, self.port).into())],
            None => {
                Vec::from_iter((lookup_host((&*self.host, self.port)).await?).map(Address::Tcp))
            }
        })
    }
}

impl Address {
    pub(super) async fn open(&self) -> io::Result<Box<dyn Socket>> {
        match self {
            Self::Tcp(address) => {
                let socket = TcpStream::connect(address).await?;
                socket.set_nodelay(true)?;
                Ok(Box::new(socket))
            }
            #[cfg(unix)]
            Self::Unix(path) => {
                // An `@` stands for Linux's abstract namespace.
                let path = (path.strip_prefix('@')).map_or(path.clone(), |it| format!("\0{it}"));
                Ok(Box::new(tokio::net::UnixStream::connect(path).await?))
            }
            #[cfg(not(unix))]
            Self::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

/// libpq has this built in: Linux distributions choose one folder, and PostgreSQL itself the other.
fn default_host() -> &'static str {
    const PACKAGED: &str = "/var/run/postgresql";
    if cfg!(windows) {
        "localhost"
    } else if Path::new(PACKAGED).is_dir() {
        PACKAGED
    } else {
        "/tmp"
    }
}
