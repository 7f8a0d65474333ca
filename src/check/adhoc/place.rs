//! A file or a URL from the command line, as a source.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::platform::path::{real, with_slashes};
use crate::text::{excerpt, printable};
use crate::{Error, Result};

/// Each kind, with its files' extensions and its URLs' schemes.
const KINDS: [(&str, &str, &str); 7] = [
    ("csv", "csv tsv tab psv txt", ""),
    ("json", "json jsonl ndjson", ""),
    ("parquet", "parquet parq pq", ""),
    ("xlsx", "xlsx xlsm", ""),
    ("sqlite", "db db3 sqlite sqlite3", ""),
    ("postgres", "", "postgres postgresql"),
    ("mysql", "", "mysql mariadb"),
];

#[derive(Clone)]
pub(super) struct Place {
    pub(super) name: String,
    kind: &'static str,
    written: String,
    /// Whether neither place is a database, so that a table's name is a sheet's.
    is_beside_file: bool,
    /// The variable that holds its password.
    variable: Option<String>,
}

/// Text in which nothing expands.
fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

impl Place {
    pub(super) fn pair(written: &[String; 2], base: &Path) -> Result<[Self; 2]> {
        let mut both = [Self::new(&written[0], base)?, Self::new(&written[1], base)?];
        if both[0].name == both[1].name {
            both[0].name.insert_str(0, "first ");
            both[1].name.insert_str(0, "second ");
        }
        let has_files = !both.iter().any(Self::is_database);
        Ok(both.map(|it| Self {
            is_beside_file: has_files,
            ..it
        }))
    }

    fn new(written: &str, base: &Path) -> Result<Self> {
        let is_among = |list: &str, word: &str| {
            list.split_whitespace()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        let (kind, name) = match written.split_once("://") {
            Some((scheme, _)) => {
                let kind = KINDS
                    .iter()
                    .find(|it| is_among(it.2, scheme))
                    .map(|it| it.0);
                let unknown = || {
                    Error::input(format!(
                        "no database has the scheme '{}'",
                        excerpt(scheme, 20)
                    ))
                };
                let kind = kind.ok_or_else(|| {
                    unknown().with_hint(
                        "write postgresql://… or mysql://…, or the path of an SQLite file",
                    )
                })?;
                (kind, kind.to_owned())
            }
            None => {
                let (path, lower) = (base.join(written), written.to_ascii_lowercase());
                let name = excerpt(&printable(written), 45).into_owned();
                if !path.exists() && !written.contains(['*', '?', '[']) {
                    // A connection string may hold a password.
                    let shown = if written.contains(['=', '@']) {
                        "one of the two"
                    } else {
                        written
                    };
                    return Err(Error::input(format!("there is no file at {shown}"))
                        .with_hint("give a file, a folder of Parquet parts, or a database's URL"));
                }
                let extension = lower
                    .trim_end_matches(".gz")
                    .rsplit('.')
                    .next()
                    .unwrap_or_default();
                let kind = KINDS
                    .iter()
                    .find(|it| is_among(it.1, extension))
                    .map(|it| it.0);
                let unknown = || {
                    Error::input(format!("{name} has no known extension")).with_hint("the usual ones are .csv, .json, .parquet, .xlsx and .db; describe other files in a registry")
                };
                (
                    kind.or(path.is_dir().then_some("parquet"))
                        .ok_or_else(unknown)?,
                    name,
                )
            }
        };
        Ok(Self {
            name,
            kind,
            written: written.to_owned(),
            is_beside_file: false,
            variable: None,
        })
    }

    pub(super) fn is_database(&self) -> bool {
        self.kind == "sqlite" || self.is_server()
    }

    pub(super) fn is_server(&self) -> bool {
        matches!(self.kind, "postgres" | "mysql")
    }

    /// A file's name, without its extensions.
    pub(super) fn stem(&self) -> &str {
        let name = Path::new(&self.written)
            .file_name()
            .and_then(|it| it.to_str());
        name.and_then(|it| it.split('.').next()).unwrap_or_default()
    }

    /// As a registry lists it.
    pub(super) fn source(
        &self,
        name: &str,
        object: &str,
        table: Option<&str>,
        more: &Map<String, Value>,
    ) -> Value {
        let mut config =
            json!({if self.is_server() { "url" } else { "path" }: literal(&self.written)});
        let applies = |key: &str| match key {
            "where" => self.is_database(),
            "hash_in_database" => self.is_server(),
            _ => true,
        };
        if self.is_database() && !more.contains_key("query") {
            config["table"] = literal(table.unwrap_or("unnamed")).into();
        }
        if let Some(sheet) = table.filter(|_| self.is_beside_file && self.kind == "xlsx") {
            config["sheet"] = sheet.into();
        }
        for (key, value) in more.iter().filter(|it| applies(it.0)) {
            config[key] = value.clone();
        }
        if let Some(variable) = &self.variable {
            config["password"] = format!("${{{variable}}}").into();
        }
        json!({"name": name, "object": object, "kind": self.kind, "config": config})
    }

    /// The URL without its password, and the passwords that it had.
    fn split(&self) -> (String, Vec<String>) {
        let (scheme, rest) = self.written.split_once("://").unwrap_or_default();
        let (mut passwords, mut url) = (Vec::new(), format!("{scheme}://"));
        let rest = match rest
            .rsplit_once('@')
            .and_then(|(login, rest)| Some((login.split_once(':')?, rest)))
        {
            Some(((user, password), rest))
                if !user.contains(['/', '?']) && !password.contains("password=") =>
            {
                passwords.push(password.to_owned());
                url += &format!("{user}@");
                rest
            }
            _ => rest,
        };
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (secret, open): (Vec<_>, Vec<_>) = query
            .split_terminator('&')
            .partition(|it| it.to_ascii_lowercase().contains("password="));
        passwords.extend(
            secret
                .iter()
                .filter_map(|it| Some(it.split_once('=')?.1.to_owned())),
        );
        (
            format!(
                "{url}{address}{}{}",
                if open.is_empty() { "" } else { "?" },
                open.join("&")
            ),
            passwords,
        )
    }

    pub(super) fn hide(&self, text: &str) -> String {
        let passwords = self.split().1.into_iter().filter(|it| !it.is_empty());
        passwords.fold(text.to_owned(), |text, it| text.replace(&it, "***"))
    }

    /// As a registry whose paths start at `base` should have it, with the variable for its password.
    pub(super) fn for_keeping(
        &self,
        (name, more): (&str, &Map<String, Value>),
        here: &Path,
        base: &Path,
    ) -> Result<(Self, Option<String>)> {
        if self.is_server() {
            let (written, passwords) = self.split();
            let word = name
                .to_ascii_uppercase()
                .replace(|it: char| !it.is_ascii_alphanumeric(), "_");
            let is_written = |it: &Value| !it.as_str().is_some_and(|it| it.starts_with("${"));
            let has_password =
                !passwords.is_empty() || more.get("password").is_some_and(is_written);
            let variable = has_password.then(|| format!("{word}_PASSWORD"));
            return Ok((
                Self {
                    written,
                    variable: variable.clone(),
                    ..self.clone()
                },
                variable,
            ));
        }
        let here = real(here).map_err(|it| Error::file("find", here, it))?;
        let whole = here.join(&self.written);
        let folder = whole
            .parent()
            .and_then(|it| real(it).ok())
            .zip(whole.file_name());
        let whole = folder.map_or(whole.clone(), |(folder, name)| folder.join(name));
        let path = whole.strip_prefix(base).unwrap_or(&whole);
        Ok((
            Self {
                written: with_slashes(&path.to_string_lossy()),
                ..self.clone()
            },
            None,
        ))
    }
}
