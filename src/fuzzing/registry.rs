use std::path::Path;

use serde_json::json;

use super::json::same;
use super::scratch;
use crate::check::registry::Registry;
use crate::check::source::secrets::Secrets;
use crate::check::source::{Probe, Reading, Source};
use crate::entry::json::{canonical, parse};
use crate::process::{Cancel, Failure};
use crate::yaml;

/// Reads the bytes as YAML, as a registry, and as a password inside a message.
/// No source is contacted.
pub fn registry(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else {
        return;
    };
    if let Some((password, message)) = text.split_once('\u{1}') {
        return stays_hidden(password, message);
    }
    let root = match yaml::parse(text) {
        Ok(root) => root,
        Err(error) => return assert!(error.to_string().starts_with("line ")),
    };
    if let Ok(value) = root.to_json() {
        if let Ok(as_json) = parse(text) {
            assert!(same(&value, &as_json), "YAML reads this JSON as {value}");
        }
        canonical(&value).unwrap();
    }
    if root.as_map().is_some() {
        let plain = digests(text);
        assert_eq!(plain, digests(&format!("# a comment\n{text}")));
    }
}

fn digests(text: &str) -> Option<Vec<String>> {
    let registry = Registry::load(&scratch("sources.yaml", text)).ok()?;
    Some(registry.objects.into_iter().map(|it| it.digest).collect())
}

struct Failing(String);

impl Source for Failing {
    fn probe(&self, _: &Probe) -> Result<Reading, Failure> {
        Err(Failure::new(&self.0))
    }
}

fn stays_hidden(password: &str, message: &str) {
    // Long enough to be hidden everywhere, and unlike any label.
    let password = format!("\u{e9}-secret{}7", password.replace(['$', '*'], ""));
    let source = json!({"config": {"password": password}});
    let Ok(source) = yaml::parse(&source.to_string()) else {
        return;
    };
    let message = message.replace('\u{1}', &password) + &password;
    let source = Secrets::named_by(&[source]).guard(Box::new(Failing(message)));
    let failure = source.probe(&Probe::new(Path::new(""), &Cancel::default()));
    assert!(!failure.err().unwrap().cause.contains(&password));
}
