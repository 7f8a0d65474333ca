//! Which names, and which parts of a URL or a connection string, hold a credential.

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

pub(crate) fn is_credential(name: &str) -> bool {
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
pub(crate) fn embedded_credentials(text: &str) -> impl Iterator<Item = &str> {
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
pub(crate) fn login(text: &str) -> Option<&str> {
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
