//! Keeps passwords, tokens and a program's own text out of screens and the ledger.

mod mask;
pub(crate) mod names;
pub(crate) mod recordable;
pub(crate) mod words;

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use self::mask::LONG;
pub(crate) use self::mask::{Mask, Secret, Text};
use self::words::holds_credential;

/// Hides the variables of this process that hold a credential.
pub(crate) fn in_environment() -> Mask {
    let mut found = BTreeSet::new();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let label = format!("${{{name}}}");
        for credential in given_to(&name, &value) {
            add(&mut found, &credential, &label, true);
        }
    }
    Mask::new(found)
}

/// The credentials in the value of a variable, or of a tool's argument.
pub(crate) fn given_to(name: &str, value: &str) -> Vec<String> {
    let mut found = words::credentials(&[], value);
    found.extend(holds_credential(name, value).then(|| value.to_owned()));
    found
}

/// Adds `value`, and those parts of it that a server may repeat alone.
pub(crate) fn add(found: &mut BTreeSet<Secret>, value: &str, label: &str, credential: bool) {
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
}
