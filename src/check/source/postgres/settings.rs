//! libpq's settings: from the connection string, else its service, else the environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::conninfo;
use crate::process::Failure;

/// Every setting of libpq, with its variable if it has one.
const KEYS: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("fallback_application_name", ""),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("service", "PGSERVICE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
    // See `UNSUPPORTED`.
    ("gssencmode", "PGGSSENCMODE"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("oauth_issuer", ""),
    ("replication", ""),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("scram_client_key", ""),
    ("scram_server_key", ""),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslpassword", ""),
    // These decide neither which server is reached nor how safely, and have no effect.
    ("client_encoding", ""),
    ("gssdelegation", ""),
    ("gsslib", ""),
    ("keepalives", ""),
    ("keepalives_count", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("krbsrvname", ""),
    ("max_protocol_version", ""),
    ("oauth_ca_file", ""),
    ("oauth_client_id", ""),
    ("oauth_client_secret", ""),
    ("oauth_scope", ""),
    ("sslcompression", ""),
    ("sslkeylogfile", ""),
    ("tcp_user_timeout", ""),
];

/// Settings that are refused, but for the values that ask for nothing.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("gssencmode", &["disable", "prefer"]),
    ("min_protocol_version", &["3.0"]),
    ("oauth_issuer", &[]),
    ("replication", &["0", "false", "no", "off"]),
    ("require_auth", &[]),
    ("requirepeer", &[]),
    ("scram_client_key", &[]),
    ("scram_server_key", &[]),
    ("sslcertmode", &["allow", "disable"]),
    ("sslcrl", &[]),
    ("sslcrldir", &[]),
    ("sslpassword", &[]),
];

pub(super) struct Settings(BTreeMap<&'static str, String>);

impl Settings {
    /// Relative paths in `url` start at `base`.
    pub(super) fn read(url: &str, password: Option<String>, base: &Path) -> Result<Self, Failure> {
        let mut given = BTreeMap::new();
        for (key, mut value) in conninfo::parse(url)? {
            let is_file = matches!(&*key, "passfile" | "sslcert" | "sslkey" | "sslrootcert");
            if is_file && !matches!(&*value, "" | "system") {
                value = base.join(value).to_string_lossy().into_owned();
            }
            let (key, value) = match &*key {
                "requiressl" if value.starts_with('1') => ("sslmode", "require".into()),
                "requiressl" => ("sslmode", "prefer".into()),
                key => (known(key, "'url'")?, value),
            };
            given.insert(key, value);
        }
        given.extend((password.filter(|it| !it.is_empty())).map(|it| ("password", it)));
        let service = given.get("service").cloned();
        if let Some(name) = service.or(variable("PGSERVICE")?) {
            for (key, value) in self::service(&name)? {
                given.entry(key).or_insert(value);
            }
        }
        for &(key, name) in KEYS {
            if !name.is_empty() && !given.contains_key(key) {
                given.extend(variable(name)?.map(|value| (key, value)));
            }
        }
        if variable("PGREQUIRESSL")?.is_some_and(|it| it.starts_with('1')) {
            given.entry("sslmode").or_insert("require".into());
        }
        let settings = Self(given);
        for (key, harmless) in UNSUPPORTED {
            if settings.get(key).is_some_and(|it| !harmless.contains(&it)) {
                let cause = format!("the setting {} is not supported", named(key));
                return Err(Failure::new(cause)
                    .with_detail("remove it, or check a file that psql exports instead"));
            }
        }
        Ok(settings)
    }

    /// An empty value stands for the default.
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        (self.0.get(key).map(String::as_str)).filter(|it| !it.is_empty())
    }

    /// What the value of `key` stands for among `choices`.
    pub(super) fn choice<T: Copy>(
        &self,
        key: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Failure> {
        let Some(value) = self.0.get(key) else {
            return Ok(None);
        };
        let found = choices.iter().find(|it| it.0 == value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|it| it.0).collect();
            invalid(key).with_detail(format_args!("use one of {}", names.join(", ")))
        })?;
        Ok(Some(found.1))
    }

    /// The file that `key` names, or else `default` in the folder where libpq keeps certificates.
    pub(super) fn tls_file(&self, key: &str, default: &str) -> Option<PathBuf> {
        let default = || user_file(&format!(".postgresql/{default}"), default);
        self.get(key).map(PathBuf::from).or_else(default)
    }

    /// The password for `login`: a host, port, database and user.
    pub(super) fn password(&self, login: [&str; 4]) -> Option<String> {
        if let Some(password) = self.get("password") {
            return Some(password.to_owned());
        }
        let file = self.get("passfile").map(PathBuf::from);
        let file = file.or_else(|| user_file(".pgpass", "pgpass.conf"))?;
        let text = fs::read(is_private(&file, false).then_some(file)?).ok()?;
        let text = String::from_utf8_lossy(&text);
        let mut lines = text.lines().filter(|line| !line.starts_with('#'));
        let found = lines.find_map(|mut line| {
            for wanted in login {
                let (value, rest) = field(line);
                (line.starts_with("*:") || value == wanted).then_some(())?;
                line = rest?;
            }
            Some(field(line).0)
        });
        found.filter(|it| !it.is_empty())
    }
}

pub(super) fn invalid(key: &str) -> Failure {
    Failure::new(format!("the setting {} has a wrong value", named(key)))
}

fn named(key: &str) -> String {
    match KEYS.iter().find(|it| it.0 == key && !it.1.is_empty()) {
        Some((_, variable)) => format!("{key} (or {variable})"),
        None => key.to_owned(),
    }
}

/// An unknown key is not quoted, since it may be the rest of a password.
fn known(key: &str, place: &str) -> Result<&'static str, Failure> {
    let mut keys = KEYS.iter().map(|it| it.0);
    keys.clone().find(|it| *it == key).ok_or_else(|| {
        let failure = Failure::new(format!("{place} has a setting that psql does not know"));
        // why: up to two slips of the fingers still show which key was meant
        match keys.find(|it| strsim::osa_distance(it, &key.to_lowercase()) < 3) {
            Some(near) => failure.with_detail(format_args!("did you mean {near}?")),
            None => failure.with_detail("remove it, or quote the value that it is a part of"),
        }
    })
}

pub(super) fn variable(name: &str) -> Result<Option<String>, Failure> {
    let value = env::var_os(name).map(|it| it.into_string()).transpose();
    value.map_err(|_| Failure::new(format!("the variable {name} is not UTF-8")))
}

fn user_file(in_home: &str, on_windows: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        let folder = PathBuf::from(env::var_os("APPDATA")?);
        return Some(folder.join("postgresql").join(on_windows));
    }
    Some(env::home_dir()?.join(in_home))
}

/// Whether `file` is a plain file that only its owner can use. Root may share a key with a group.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn is_private(file: &Path, is_key: bool) -> bool {
    fs::metadata(file).is_ok_and(|found| {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let shared = is_key && found.uid() == 0;
            if found.mode() & if shared { 0o037 } else { 0o077 } != 0 {
                return false;
            }
        }
        found.is_file()
    })
}

/// The first field of a line in a password file, and what follows its colon.
fn field(line: &str) -> (String, Option<&str>) {
    let (mut value, mut rest) = (String::new(), line.chars());
    while let Some(next) = rest.next() {
        match next {
            ':' => return (value, Some(rest.as_str())),
            '\\' => value.push(rest.next().unwrap_or('\\')),
            other => value.push(other),
        }
    }
    (value, None)
}

/// The section `name` of the user's service file, or else of the system's.
fn service(name: &str) -> Result<Vec<(&'static str, String)>, Failure> {
    let own = env::var_os("PGSERVICEFILE")
        .map(PathBuf::from)
        .or_else(|| user_file(".pg_service.conf", ".pg_service.conf").filter(|file| file.exists()));
    let folder = env::var_os("PGSYSCONFDIR").unwrap_or("/etc/postgresql-common".into());
    let system = Some(Path::new(&folder).join("pg_service.conf")).filter(|file| file.exists());
    let heading = format!("[{name}]");
    for file in own.into_iter().chain(system) {
        let text = fs::read(&file).map_err(|error| {
            Failure::new("the service file cannot be read")
                .with_detail(format_args!("{}: {error}", file.display()))
        })?;
        let text = String::from_utf8_lossy(&text);
        let mut lines = text.lines().map(str::trim_ascii).zip(1..);
        if !lines.any(|(line, _)| line.starts_with(&heading)) {
            continue;
        }
        let section = lines.take_while(|(line, _)| !line.starts_with('['));
        let section = section.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let setting = |(line, number): (&str, usize)| {
            let place = format!("line {number} of the service file");
            match line.split_once('=') {
                _ if line.starts_with("ldap") => Err("asks for LDAP, which is not supported"),
                Some(("service", _)) => Err("names another service"),
                Some((key, value)) => Ok((known(key, &place)?, value.to_owned())),
                None => Err("is not key=value"),
            }
            .map_err(|fault| Failure::new(format!("{place} {fault}")))
        };
        return section.map(setting).collect();
    }
    Err(Failure::new("no service file defines the service")
        .with_detail("add it to ~/.pg_service.conf, or set PGSERVICEFILE or PGSYSCONFDIR"))
}
