//! Keeps passwords and tokens out of whatever a source says.
//!
//! Every source is wrapped where it is built, so a kind does nothing for this.
//! The secrets are those of the whole registry: a command inherits all of the
//! environment. Sources are compared by what they said, not by what is shown.

mod find;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use find::written_out;

use super::{Evidence, Probe, Reading, Source, ToolList, rows};
use crate::process::Failure;
use crate::secrets::{Mask, Text};
use crate::yaml::Node;

/// The values that a registry's sources must not repeat.
#[derive(Default)]
pub(crate) struct Secrets(Arc<Mask>);

impl Secrets {
    /// Reads the variables that the configs of `sources` name.
    pub(crate) fn named_by(sources: &[Node]) -> Self {
        Self(Arc::new(Mask::new(find::secrets(sources))))
    }

    pub(crate) fn guard(&self, source: Box<dyn Source>) -> Box<dyn Source> {
        let mask = Arc::clone(&self.0);
        Box::new(Guarded { source, mask })
    }
}

struct Guarded {
    source: Box<dyn Source>,
    mask: Arc<Mask>,
}

#[deny(clippy::missing_trait_methods)]
impl Source for Guarded {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let mut reading =
            (self.source.probe(probe)).map_err(|failure| self.mask.hide_in_failure(failure))?;
        self.hide_in_reading(&mut reading);
        Ok(reading)
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        self.source.place(probe)
    }

    fn server(&self) -> Option<&dyn ToolList> {
        self.source.server().and(Some(self))
    }

    fn table(&self) -> Option<&dyn rows::Table> {
        self.source.table()
    }
}

impl ToolList for Guarded {
    fn tools(&self, probe: &Probe) -> Result<Vec<Value>, Failure> {
        let server = self.source.server();
        let tools = server.map_or(Ok(Vec::new()), |server| server.tools(probe));
        let mut tools = tools.map_err(|failure| self.mask.hide_in_failure(failure))?;
        self.hide_in_tools(&mut tools);
        Ok(tools)
    }
}

impl Guarded {
    fn hide_in_reading(&self, reading: &mut Reading) {
        if self.mask.is_empty() {
            return;
        }
        let fingerprint = &mut reading.fingerprint;
        (fingerprint.source_payload_keys.iter_mut().flatten())
            .chain(&mut fingerprint.latest_id)
            .chain(&mut fingerprint.latest_timestamp)
            .for_each(|text| self.mask.hide(text, Text::Answer));
        if let Some(keys) = &mut fingerprint.source_payload_keys {
            keys.sort_unstable();
        }
        if let Evidence::Payload {
            payload,
            schema,
            tools,
        } = &mut reading.evidence
        {
            self.hide_in_names(payload, None);
            if let Some(schema) = schema {
                self.hide_in_names(schema, Some("required"));
            }
            self.hide_in_tools(tools);
        }
    }

    /// The rest of a tool is only ever hashed.
    fn hide_in_tools(&self, tools: &mut [Value]) {
        let names = tools.iter_mut().filter_map(|tool| tool.get_mut("name"));
        names.for_each(|name| self.hide_in_text(name));
    }

    /// Findings quote keys, and the names listed under `list`. Values are never
    /// quoted, and must stay as they are to be validated.
    fn hide_in_names(&self, value: &mut Value, list: Option<&str>) {
        match value {
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.hide_in_names(item, list)),
            Value::Object(members) => {
                for (mut key, mut member) in std::mem::take(members) {
                    if let Some(names) = member.as_array_mut().filter(|_| list == Some(&key)) {
                        names.iter_mut().for_each(|name| self.hide_in_text(name));
                    }
                    self.hide_in_names(&mut member, list);
                    self.mask.hide(&mut key, Text::Answer);
                    members.insert(key, member);
                }
            }
            _ => {}
        }
    }

    fn hide_in_text(&self, value: &mut Value) {
        if let Value::String(text) = value {
            self.mask.hide(text, Text::Answer);
        }
    }
}
