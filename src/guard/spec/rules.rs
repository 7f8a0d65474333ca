//! The rules that a spec must meet, whatever it was written in.

use serde_json::{Map, Value};

use super::draft::{Draft, Field};
use super::{DIGESTED, Driver, Spec, UNDIGESTED};
use crate::entry::{Digest, json};
use crate::text::{excerpt, nearest};
use crate::yaml::error_at;
use crate::{Error, Result};

const MAX_NAME_BYTES: usize = 200;

impl Draft {
    pub(super) fn finish(self) -> Result<Spec> {
        let mut fields = Map::new();
        for field in DIGESTED.iter().filter_map(|key| self.get(key)) {
            let value = field.value.clone()?;
            json::canonical(&value).map_err(|error| error_at(field.line, error))?;
            fields.insert(field.key.clone(), value);
        }
        let canonical = json::canonical(&fields.clone().into());
        let canonical = canonical.map_err(|error| error_at(self.line, error))?;
        let unknown = self.unknown().map(unknown_key);
        Ok(Spec {
            name: self.name()?,
            line: self.line,
            fields,
            digest: Digest::of(&[canonical]),
            warnings: self.warnings.iter().cloned().chain(unknown).collect(),
            driver: Driver::of(&self),
        })
    }

    fn name(&self) -> Result<String> {
        let field = self.get("name").ok_or_else(|| self.nameless())?;
        match field.value.clone()? {
            Value::String(name) if is_kebab_case(&name) => Ok(name),
            other => {
                let found = excerpt(&other.to_string(), 60).into_owned();
                let problem = format!("'name' must be text in kebab-case, but is {found}");
                Err(error_at(field.line, problem).with_hint(format!(
                    "join lowercase words with hyphens, as in retry-window-2, \
                     within {MAX_NAME_BYTES} characters"
                )))
            }
        }
    }

    fn nameless(&self) -> Error {
        let hint = match nearest("name", self.unknown().map(|field| field.key.as_str())) {
            Some(typo) => format!("is '{typo}' meant to be 'name'?"),
            None => "add 'name'".to_owned(),
        };
        error_at(self.line, "the spec has no 'name'").with_hint(hint)
    }

    /// Keys that start with `x-` are the user's own, and editors read `$schema`.
    fn unknown(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|Field { key, .. }| {
            !key.starts_with("x-") && key != "$schema" && known_keys().all(|known| known != key)
        })
    }
}

fn known_keys<'a>() -> impl Iterator<Item = &'a str> {
    DIGESTED.into_iter().chain(UNDIGESTED)
}

fn unknown_key(Field { key, line, .. }: &Field) -> String {
    let advice = match nearest(key, known_keys()) {
        Some(known) => format!("did you mean '{known}'?"),
        None => "start it with 'x-' if it is your own".to_owned(),
    };
    let key = excerpt(key, 80);
    format!("line {line}: unknown key '{key}', which the digest does not cover; {advice}")
}

fn is_kebab_case(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(allowed);
    name.len() <= MAX_NAME_BYTES && name.split('-').all(is_word)
}
