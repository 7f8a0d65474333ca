use std::fmt;

use serde::{Serialize, Serializer};

use crate::check::name_list;
use crate::check::source::MAX_LISTED;
use crate::entry::Seq;
use crate::secrets::recordable;
use crate::text::counted;

/// One way in which a source departs from its contract. It names fields and
/// tools, and never holds a value from a payload.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The source's name.
    pub source: String,
    /// What is wrong.
    #[serde(flatten)]
    pub(crate) drift: Drift,
}

/// The sorts of [`Finding`]. A field is a dotted path, with `[]` for a list's items.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Drift {
    /// The payload lacks these expected fields.
    MissingFields {
        #[serde(serialize_with = "first_few")]
        fields: Vec<String>,
    },
    /// The payload has these fields, which the registry does not expect.
    ExtraFields {
        #[serde(serialize_with = "first_few")]
        fields: Vec<String>,
    },
    /// A field is not of the type that its hint gives.
    WrongType {
        field: String,
        found: String,
        expected: String,
    },
    /// A hint is not known, so only the field's name was checked.
    UnknownHint { field: String, hint: String },
    /// The payload breaks this keyword of its tool's `outputSchema`, at a JSON Pointer.
    SchemaViolation { field: String, keyword: String },
    /// The tool's `outputSchema` could not be applied.
    SchemaUnusable,
    /// The object is `unique`, and this many keys are there more than once.
    RepeatedKeys { count: u64 },
    /// The copy has fewer rows than the object's `min_rows`.
    TooFewRows { found: u64, expected: u64 },
    /// The server has a tool that its pin lacks.
    ToolAdded { tool: String, since_seq: Seq },
    /// The server lacks a tool that its pin has.
    ToolRemoved { tool: String, since_seq: Seq },
    /// These parts of a tool differ from its pin.
    ToolChanged {
        tool: String,
        parts: Vec<String>,
        since_seq: Seq,
    },
}

/// A payload may have more keys than a verdict has room for.
fn first_few<S: Serializer>(names: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(names.iter().take(MAX_LISTED))
}

impl Drift {
    /// Replaces each path that the payload chose, since a key may be a row's id.
    pub(in crate::check) fn digest_payload_keys(&mut self) {
        let paths = match self {
            Self::ExtraFields { fields } => &mut fields[..],
            Self::SchemaViolation { field, .. } => std::slice::from_mut(field),
            // These hold the registry's words, and the names of tools.
            Self::MissingFields { .. }
            | Self::WrongType { .. }
            | Self::UnknownHint { .. }
            | Self::SchemaUnusable
            | Self::RepeatedKeys { .. }
            | Self::TooFewRows { .. }
            | Self::ToolAdded { .. }
            | Self::ToolRemoved { .. }
            | Self::ToolChanged { .. } => return,
        };
        for path in paths.iter_mut().filter(|path| !path.is_empty()) {
            *path = recordable::digest(path);
        }
        paths.sort_unstable();
    }

    /// Whether this fails a contract that is enforced.
    pub(super) fn breaks(&self) -> bool {
        !matches!(
            self,
            Self::ExtraFields { .. } | Self::UnknownHint { .. } | Self::SchemaUnusable
        )
    }
}

/// People search their logs for these texts: they must not change.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CONTRACT: {} — ", self.source)?;
        match &self.drift {
            Drift::MissingFields { fields } => {
                write!(f, "expected fields missing from payload: {} (description ↔ payload drift)", name_list(fields))
            }
            Drift::ExtraFields { fields } => write!(f, "payload has fields not in expected: {} (undocumented)", name_list(fields)),
            Drift::WrongType { field, found, expected } => write!(f, "field '{field}' is {found}, expected {expected} (type drift)"),
            Drift::UnknownHint { field, hint } => write!(f, "field '{field}' has the unknown hint '{hint}' (only its name was checked)"),
            Drift::SchemaViolation { field, keyword } => {
                write!(f, "payload breaks '{keyword}' of its outputSchema at '{field}' (schema drift)")
            }
            Drift::SchemaUnusable => f.write_str(
                "its outputSchema is invalid, too costly, or refers to another document (the payload was not validated)",
            ),
            Drift::RepeatedKeys { count } => write!(f, "it repeats {} (unique)", counted(*count, "key")),
            Drift::TooFewRows { found, expected } => write!(f, "it has {}, fewer than {expected} (min_rows)", counted(*found, "row")),
            Drift::ToolAdded { tool, since_seq } => write!(f, "tool '{tool}' was added since seq {since_seq} (pin drift)"),
            Drift::ToolRemoved { tool, since_seq } => write!(f, "tool '{tool}' was removed since seq {since_seq} (pin drift)"),
            Drift::ToolChanged { tool, parts, since_seq } => {
                write!(f, "tool '{tool}' changed its {} since seq {since_seq} (pin drift)", parts.join(", "))
            }
        }
    }
}
