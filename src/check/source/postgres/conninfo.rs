//! The two syntaxes of a libpq connection string: a URL, and `key=value` pairs.
//!
//! No failure quotes the string. A slip in it can make any part a piece of a password.

use percent_encoding::percent_decode_str;

use crate::process::Failure;

type Pairs = Vec<(String, String)>;

/// The settings in their order. A later one replaces an earlier one.
pub(super) fn parse(text: &str) -> Result<Pairs, Failure> {
    let url = (text.strip_prefix("postgresql://")).or_else(|| text.strip_prefix("postgres://"));
    let pairs = match url {
        Some(rest) => from_url(rest),
        None if text.contains('=') => from_keywords(text),
        None if text.is_empty() => Ok(Vec::new()),
        // As a database's name, another kind of URL would be sent to a server with its password.
        None if text.contains([':', '@']) => Err("a URL starts with postgresql://"),
        None => Ok(vec![("dbname".into(), text.into())]),
    };
    pairs.map_err(|fault| {
        Failure::new(format!("'url' is not a PostgreSQL URL: {fault}"))
            .with_detail("write postgresql://USER@HOST:PORT/DATABASE, and set 'password'")
    })
}

fn from_url(text: &str) -> Result<Pairs, &'static str> {
    let (login, rest) = match text.split_once('@') {
        Some((login, rest)) if !login.contains('/') => (login, rest),
        _ => ("", text),
    };
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    if servers.contains('@') {
        return Err("an @ in a user or password must be written %40");
    }
    let servers = servers.split(',').map(host_and_port);
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.collect::<Result<_, _>>()?;
    let mut pairs = Vec::new();
    for (key, value) in [
        ("user", user),
        ("password", password),
        ("host", &hosts.join(",")),
        ("port", &ports.join(",")),
        ("dbname", database),
    ] {
        if !value.is_empty() {
            pairs.push((key.to_owned(), decoded(value)?));
        }
    }
    for option in query.split_terminator('&') {
        let pair = option.split_once('=').filter(|it| !it.1.contains('='));
        let (key, value) = pair.ok_or("each option needs exactly one =")?;
        pairs.push(match (decoded(key)?, decoded(value)?) {
            (key, value) if key == "ssl" && value == "true" => ("sslmode".into(), "require".into()),
            pair => pair,
        });
    }
    Ok(pairs)
}

fn host_and_port(server: &str) -> Result<(&str, &str), &'static str> {
    let Some(bracketed) = server.strip_prefix('[') else {
        return Ok(server.split_once(':').unwrap_or((server, "")));
    };
    let parts = bracketed.split_once(']').filter(|it| !it.0.is_empty());
    let parts = parts.and_then(|(host, rest)| match rest {
        "" => Some((host, "")),
        _ => Some((host, rest.strip_prefix(':')?)),
    });
    parts.ok_or("an IPv6 address is written [ADDRESS]:PORT")
}

fn decoded(text: &str) -> Result<String, &'static str> {
    let is_escape = |rest: &str| {
        let digits = rest.get(..2).filter(|it| *it != "00");
        digits.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    if !text.split('%').skip(1).all(is_escape) {
        return Err("a % must be written %25");
    }
    let text = percent_decode_str(text).decode_utf8();
    Ok(text.map_err(|_| "its escapes are not UTF-8")?.into_owned())
}

fn from_keywords(mut text: &str) -> Result<Pairs, &'static str> {
    let mut pairs = Vec::new();
    while !text.trim_ascii().is_empty() {
        let (key, rest) = text.split_once('=').ok_or("a setting has no =")?;
        let mut rest = rest.trim_ascii_start().chars();
        let quoted = rest.as_str().starts_with('\'') && rest.next().is_some();
        let mut value = String::new();
        loop {
            match rest.next() {
                None if quoted => return Err("a quote is never closed"),
                None => break,
                Some('\\') => value.extend(rest.next()),
                Some('\'') if quoted => break,
                Some(space) if !quoted && space.is_ascii_whitespace() => break,
                Some(other) => value.push(other),
            }
        }
        pairs.push((key.trim_ascii().to_owned(), value));
        text = rest.as_str();
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_split_where_libpq_splits_it() {
        for (text, expected) in [
            ("postgres://a/db?user=me@b", "host=a|dbname=db|user=me@b"),
            ("postgres://u:p?%40@:1", "user=u|password=p?@|port=1"),
            ("postgresql://[::1]:1,b", "host=::1,b|port=1,"),
            ("postgresql://%2Frun?ssl=true&", "host=/run|sslmode=require"),
            (r"a = 'x \' y'b=\  c=''", "a=x ' y|b= |c="),
            ("shop", "dbname=shop"),
        ] {
            let pairs = parse(text).unwrap().into_iter();
            let found: Vec<_> = pairs.map(|(key, value)| format!("{key}={value}")).collect();
            assert_eq!(found.join("|"), expected);
        }
        for text in [
            "postgres://u:s3cret@x@h",
            "postgres://u:s3cret%@h",
            "postgres://[::1]s3cret",
            "postgres://h?s3cret",
            "mysql://u:s3cret@h",
            "password='s3cret",
            "password=a s3cret",
        ] {
            assert!(!format!("{:?}", parse(text).unwrap_err()).contains("s3cret"));
        }
    }
}
