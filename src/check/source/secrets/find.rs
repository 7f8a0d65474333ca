//! Which values in a registry or in the environment are secret.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::mask::{LONG, Secret};
use super::words::{self, holds_credential};
use crate::check::source::Template;
use crate::text::excerpt;
use crate::yaml::Node;

/// A name with a word that ends in one of these is that of a credential.
const CREDENTIAL_WORDS: &[&str] = &[
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "token",
];
/// These count only as a whole word.
const SHORT_WORDS: &[&str] = &["bearer", "jwt", "pat", "pwd"];
/// These keys say where data is, which an error has to be able to show.
const PLACE_KEYS: &[&str] = &["ca_file", "command", "cwd", "path", "table", "tool"];
/// Stands for a credential that no variable holds.
const NAMELESS: &str = "***";

/// A text in a source's `config`.
struct Setting<'a> {
    /// The key of `config` that it is under.
    section: &'a str,
    /// The nearest key, such as a header's name.
    key: &'a str,
    text: &'a str,
    line: usize,
    /// The credentials in it that a program is given, as written.
    passed: Vec<String>,
}

pub(super) fn secrets(sources: &[Node]) -> BTreeSet<Secret> {
    let mut found = BTreeSet::new();
    for setting in sources.iter().flat_map(settings) {
        add_variables(&mut found, &setting);
        add_credentials(&mut found, &setting);
    }
    found
}

pub(super) fn in_environment() -> BTreeSet<Secret> {
    let mut found = BTreeSet::new();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let label = format!("${{{name}}}");
        for credential in given_to(&name, &value) {
            add(&mut found, &credential, &label, true);
        }
    }
    found
}

/// The credentials in the value of a variable, or of a tool's argument.
fn given_to(name: &str, value: &str) -> Vec<String> {
    let mut found = words::credentials(&[], value);
    found.extend(holds_credential(name, value).then(|| value.to_owned()));
    found
}

fn add_variables(found: &mut BTreeSet<Secret>, setting: &Setting) {
    for name in Template::new(setting.text).variables() {
        let value = std::env::var(name).unwrap_or_default();
        let label = format!("${{{name}}}");
        let credential = is_credential(name) || is_credential(setting.key);
        if credential || !PLACE_KEYS.contains(&setting.section) {
            add(found, &value, &label, credential);
        }
        for inner in embedded_credentials(&value) {
            add(found, inner, &label, true);
        }
    }
}

/// Those that are known by where they stand, with or without a variable.
fn add_credentials(found: &mut BTreeSet<Secret>, setting: &Setting) {
    let whole = ["password", "headers"].contains(&setting.section);
    let whole = (whole && setting.is_literal_credential()).then_some(setting.text);
    let passed = setting.passed.iter().map(String::as_str);
    for text in embedded_credentials(setting.text)
        .chain(whole)
        .chain(passed)
    {
        let template = Template::new(text);
        let name = template.variables().next();
        let label = name.map_or(NAMELESS.to_owned(), |name| format!("${{{name}}}"));
        add(found, &template.expand().unwrap_or_default(), &label, true);
    }
    // Over HTTP, a URL's user and password travel in Base64.
    let url = Template::new(setting.text).expand().unwrap_or_default();
    if let Some(login) = login(&url) {
        let mut pair: Vec<u8> = percent_decode_str(login).collect();
        pair.extend((!login.contains(':')).then_some(b':'));
        add(found, &STANDARD_NO_PAD.encode(pair), NAMELESS, true);
    }
}

/// Adds `value`, and those parts of it that a server may repeat alone.
fn add(found: &mut BTreeSet<Secret>, value: &str, label: &str, credential: bool) {
    let value = value.trim();
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    let token = value
        .split_once(' ')
        .filter(|_| credential)
        .map(|(_scheme, token)| token);
    // A cookie is `name=value; name=value`.
    let pairs = value.split(';').filter(|_| credential);
    let values = pairs.filter_map(|pair| Some(pair.split_once('=')?.1.trim().trim_matches('"')));
    let parts = value.lines().chain(token).chain(values).map(str::trim);
    let long_parts = parts.filter(|part| part.len() >= LONG);
    let forms = [value, &decoded].into_iter().chain(long_parts);
    found.extend(forms.filter_map(|form| Secret::new(form, label, credential)));
}

/// A warning for each credential that the source `name` spells out.
pub(crate) fn written_out(source: &Node, name: &str) -> Vec<String> {
    let warning = |Setting { key, line, .. }| {
        format!(
            "line {line}: '{}' of source '{name}' holds a password or token; \
             put it in a variable, and write ${{NAME}} here",
            excerpt(key, 80)
        )
    };
    let settings = settings(source).into_iter();
    let mut warnings = Vec::from_iter(settings.filter(Setting::is_literal_credential).map(warning));
    warnings.dedup();
    warnings
}

impl Setting<'_> {
    fn is_literal_credential(&self) -> bool {
        let literal = |text: &str| !text.is_empty() && Template::new(text).variables().count() == 0;
        match self.section {
            "url" => embedded_credentials(self.text).any(literal),
            "password" | "headers" => is_credential(self.key) && literal(self.text),
            // A shell fills in `$NAME`, `$(…)` and backticks.
            _ => self.passed.iter().any(|text| {
                let from_shell = |word: &str| word.starts_with(['$', '`']);
                literal(text) && !text.split([' ', '=']).any(from_shell)
            }),
        }
    }
}

fn settings(source: &Node) -> Vec<Setting<'_>> {
    let members = source.as_map().unwrap_or_default();
    let config = members.iter().find(|member| member.key == "config");
    let mut found = Vec::new();
    for member in config
        .and_then(|config| config.value.as_map())
        .unwrap_or_default()
    {
        collect(&member.key, &member.key, &member.value, &mut found);
    }
    let texts = |section| found.iter().filter(move |it| it.section == section);
    let line = Vec::from_iter(texts("command").chain(texts("args")).map(|it| it.text));
    let mut place = texts("command").count();
    for setting in &mut found {
        setting.passed = match setting.section {
            "args" => {
                place += 1;
                words::credentials(&line[..place - 1], setting.text)
            }
            "env" | "tool_args" => given_to(setting.key, setting.text),
            _ => continue,
        };
    }
    found
}

fn collect<'a>(section: &'a str, key: &'a str, node: &'a Node, found: &mut Vec<Setting<'a>>) {
    if let Some(text) = node.as_text().filter(|_| !node.is_null()) {
        let line = node.line;
        found.push(Setting {
            section,
            key,
            text,
            line,
            passed: Vec::new(),
        });
    }
    for item in node.as_list().unwrap_or_default() {
        collect(section, key, item, found);
    }
    for member in node.as_map().unwrap_or_default() {
        collect(section, &member.key, &member.value, found);
    }
}

pub(super) fn is_credential(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let mut words = lower.split(|c: char| !c.is_ascii_alphabetic());
    let fits = |word: &str| {
        SHORT_WORDS.contains(&word) || CREDENTIAL_WORDS.iter().any(|end| word.ends_with(end))
    };
    // `PWD` is the working directory.
    name != "PWD" && words.any(fits)
}

/// The password of a URL. Over HTTP, a user without one is a token.
pub(super) fn login_password(text: &str) -> Option<&str> {
    let login = login(text)?;
    match login.split_once(':') {
        Some((_user, password)) => Some(password),
        None => text.starts_with("http").then_some(login),
    }
}

/// The password of a URL, and the values of `password=…` and the like in a
/// query or a connection string. `text` need not be a valid URL.
fn embedded_credentials(text: &str) -> impl Iterator<Item = &str> {
    let password = login_password(text);
    let mut taken_to = 0;
    let parameters = text.match_indices('=').filter_map(move |(at, _)| {
        // In `key=key=key=…`, each would repeat the rest of the text.
        if at < taken_to {
            return None;
        }
        let name = text[..at]
            .trim_end()
            .rsplit(['?', '&', ';', ' ', '='])
            .next()?;
        let rest = text[at + 1..].trim_start();
        // `sslkey` names a file.
        if !is_credential(name) || name == "sslkey" || is_option_for_a_field(name) {
            return None;
        }
        let value = match rest.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => rest.split(['&', ';', ' ']).next(),
        }?;
        taken_to = text.len() - rest.len() + value.len();
        Some(value)
    });
    password.into_iter().chain(parameters)
}

/// `--sort-key=name` names a field, which must stay readable in every payload.
fn is_option_for_a_field(name: &str) -> bool {
    let secret = ["access", "api", "private", "secret"];
    name.starts_with('-') && name.ends_with("key") && !secret.iter().any(|it| name.contains(it))
}

/// The `user:password` of a URL.
fn login(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once("://")?;
    // PostgreSQL's clients take a `/` or a `#` in a password as it is.
    let authority = match scheme {
        "postgres" | "postgresql" => rest,
        _ => rest.split(['/', '?', '#', ' ']).next()?,
    };
    Some(authority.rsplit_once('@')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_is_hidden_without_its_name_too() {
        let mut found = BTreeSet::new();
        add(&mut found, "lang=en; sid=abcdef0123456789", "${C}", true);
        assert!(found.contains(&Secret::new("abcdef0123456789", "${C}", true).unwrap()));
        assert!(!found.contains(&Secret::new("en", "${C}", true).unwrap()));
    }

    #[test]
    fn credentials_are_found_in_urls_and_connection_strings() {
        for (text, expected) in [
            ("postgres://me:a/b#c@db:5432/app", &["a/b#c"][..]),
            ("postgres://me@db/app?password=x&sslkey=file", &["x"]),
            ("host=db password = 'a b' user=me", &["a b"]),
            (
                "https://t0ken@api/mcp?team=a&access_token=b",
                &["t0ken", "b"],
            ),
            ("https://api:8443/users/@me", &[]),
            ("--sort-key=name --api-key=x", &["x"]),
        ] {
            assert_eq!(Vec::from_iter(embedded_credentials(text)), expected);
        }
    }
}
