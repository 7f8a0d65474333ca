//! A copy that is known to exist, and cannot be checked from here.

use super::{Kind, Probe, Reading, Rules, Source};
use crate::Result;
use crate::process::Failure;
use crate::text::without_paths;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "unreachable_placeholder",
    configure,
};

struct Placeholder {
    reason: String,
}

fn configure(config: &mut Fields, _: &Rules) -> Result<Box<dyn Source>> {
    let reason = config.text("reason")?.unwrap_or("declared as unreachable");
    let reason = reason.trim().to_owned();
    Ok(Box::new(Placeholder { reason }))
}

impl Source for Placeholder {
    fn probe(&self, _: &Probe) -> Result<Reading, Failure> {
        let shared = without_paths(&self.reason);
        Err(Failure {
            detail: (shared != self.reason).then(|| self.reason.clone()),
            ..Failure::new(shared)
        })
    }
}
