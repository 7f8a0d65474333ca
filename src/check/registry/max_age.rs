use serde::Serialize;

use crate::text::age_millis;

/// How long a verdict is trusted. It serialises as its owner wrote it.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct MaxAge {
    pub(crate) written: String,
    #[serde(skip)]
    pub(crate) millis: i64,
}

impl MaxAge {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let millis = age_millis(text).filter(|millis| *millis > 0 && text.len() <= 20)?;
        let written = text.to_owned();
        Some(Self { written, millis })
    }
}
