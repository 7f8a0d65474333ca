//! Finds the credentials that a command line or an environment spells out.

use serde_json::Value;

use super::names::{is_credential, login_password};

/// How far a word is searched for further words, as in `ssh host "sh -c '…'"`.
const MAX_DEPTH: usize = 4;
/// A name that ends in one of these tells about a credential, and holds none.
const ABOUT: &[&str] = &[
    "cmd", "column", "command", "dir", "endpoint", "env", "field", "file", "host", "id", "jar",
    "limit", "method", "mode", "name", "path", "prefix", "provider", "scheme", "sock", "source",
    "stdin", "timeout", "ttl", "type", "uri", "url", "user", "username", "var",
];
/// Values that choose a way to log in.
const SWITCHES: &[&str] = &[
    "", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "basic", "bearer", "oauth",
    "oauth2", "token",
];
const FILE_ENDINGS: &[&str] = &[".json", ".key", ".pem", ".txt", ".db", ".csv", ".sh"];
/// From this many bytes, the value of a plain `key` is no field's name.
const LONG_KEY: usize = 16;

/// Whether `value`, given to the variable or option `name`, is a credential.
///
/// Hiding the value of `SORT_KEY` or `AUTH_MODE` would spoil a payload's field names.
pub(super) fn holds_credential(name: &str, value: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let last = lower.rsplit(|c: char| !c.is_ascii_alphabetic()).next();
    let kinds = ["access", "api", "auth", "private", "secret"];
    let is_plain_key =
        !is_credential(&lower.replace("key", "")) && !kinds.iter().any(|kind| lower.contains(kind));
    let is_random = value.len() >= LONG_KEY && value.contains(|c: char| c.is_ascii_digit());
    let is_file = ["./", "../", "~/"].iter().any(|it| value.starts_with(it))
        || value.starts_with('/') && !value.contains(|c: char| c.is_uppercase() || c == '+')
        || FILE_ENDINGS.iter().any(|it| value.ends_with(it));
    is_credential(name)
        && !ABOUT.contains(&last.unwrap_or_default())
        && !lower.starts_with("--no-")
        && !lower.contains("bypass")
        && !SWITCHES.iter().any(|it| it.eq_ignore_ascii_case(value))
        && !is_file
        && (is_random || !is_plain_key)
}

/// The credentials in `word`, which follows the words `before` on a command line.
pub(crate) fn credentials(before: &[&str], word: &str) -> Vec<String> {
    let mut found = Vec::new();
    search(before, word, 0, &mut found);
    found
}

fn search(before: &[&str], word: &str, depth: usize, found: &mut Vec<String>) {
    if depth > MAX_DEPTH {
        return;
    }
    found.extend(after_option(before, word).map(str::to_owned));
    found.extend(in_header(word).map(str::to_owned));
    if let Ok(document @ Value::Object(_)) = serde_json::from_str(word) {
        return in_json("", &document, found);
    }
    let inner = split(word);
    let is_one_word = inner == [word];
    if is_one_word {
        found.extend(login_password(word).map(str::to_owned));
    } else {
        let inner = Vec::from_iter(inner.iter().map(String::as_str));
        for (index, word) in inner.iter().enumerate() {
            search(&inner[..index], word, depth + 1, found);
        }
    }
    let Some((name, value)) = word.split_once('=').filter(|(name, _)| !name.contains(' ')) else {
        return;
    };
    let name = name.rsplit('?').next().unwrap_or(name);
    // A whole script may start with `NAME=value`, and go on after it.
    if (is_one_word || depth > 0 || name.starts_with('-')) && holds_credential(name, value) {
        found.push(value.to_owned());
    } else if is_one_word || name.starts_with('-') {
        search(&[name], value, depth + 1, found);
    }
}

/// `--token X`, `Bearer X`, `-u user:X`, and the short options of common clients.
fn after_option<'a>(before: &[&str], word: &'a str) -> Option<&'a str> {
    let runs = |programs: &[&str]| {
        let mut names = before.iter().filter_map(|word| word.rsplit('/').next());
        names.any(|name| programs.contains(&name))
    };
    if let Some(password) = word.strip_prefix("-p") {
        return runs(&["mysql", "mariadb"]).then_some(password);
    }
    match *before.last()? {
        _ if word.starts_with('-') => None,
        "Bearer" => Some(word),
        "-a" if runs(&["redis-cli"]) => Some(word),
        // To docker, the same form is a user and a group.
        "-u" | "--user" if !runs(&["docker", "podman"]) => Some(word.split_once(':')?.1),
        option => {
            let is_option = option.starts_with('-') && !option.contains(['=', ' ', ':']);
            (is_option && holds_credential(option, word)).then_some(word)
        }
    }
}

/// `Authorization: X` or `X-Api-Key: X`.
fn in_header(word: &str) -> Option<&str> {
    let (name, value) = word.split_once(':')?;
    let known = ["apikey", "authorization", "cookie"];
    let is_header = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && (name.contains('-') || known.iter().any(|it| it.eq_ignore_ascii_case(name)));
    Some(value.trim()).filter(|value| is_header && holds_credential(name, value))
}

fn in_json(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if holds_credential(name, text) => found.push(text.clone()),
        Value::Object(members) => members.iter().for_each(|(key, it)| in_json(key, it, found)),
        _ => {}
    }
}

/// The words of a script or a connection string, without their quotes.
fn split(text: &str) -> Vec<String> {
    let text = text.replace(" = ", "=");
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => word.extend(characters.next()),
            (None, '"' | '\'') => quote = Some(character),
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>') => {
                words.push(std::mem::take(&mut word));
            }
            _ => word.push(character),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}
