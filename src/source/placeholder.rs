//! A copy that is known to exist, and cannot be checked from here.

use std::path::Path;

use super::{Kind, Probe, Reading, Source};
use crate::Result;
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "unreachable_placeholder",
    configure,
};

struct Placeholder {
    reason: String,
}

fn configure(config: &mut Fields, _identity_key: &str) -> Result<Box<dyn Source>> {
    let reason = config.text("reason")?.unwrap_or("declared as unreachable");
    let reason = reason.trim().to_owned();
    Ok(Box::new(Placeholder { reason }))
}

impl Source for Placeholder {
    fn probe(&self, _: &Probe) -> Result<Reading, Failure> {
        let words = || self.reason.split_whitespace();
        let safe = words().map(|word| if is_path(word) { "<path>" } else { word });
        Err(Failure {
            detail: words().any(is_path).then(|| self.reason.clone()),
            ..Failure::new(safe.collect::<Vec<_>>().join(" "))
        })
    }
}

fn is_path(word: &str) -> bool {
    let word = word.trim_start_matches(['(', '"', '\'', '`']);
    word.len() > 1 && Path::new(word).has_root()
}
