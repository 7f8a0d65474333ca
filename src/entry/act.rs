//! The tool's own kinds: entries that mean something to the tool itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Digest, Entry, Kind, Payload, Seq};
use crate::{Error, Hint, Result};

pub(crate) const GENESIS: &str = "genesis";
pub(crate) const WITNESSED: &str = "witnessed";
pub(crate) const VERDICT: &str = "verdict";
pub(crate) const SIGNER_ADDED: &str = "signer-added";
pub(crate) const RETRACTION: &str = "retraction";
/// The member by which a retraction of an approval names its guard.
pub(crate) const APPROVAL_OF: &str = "approvalOf";
/// The member that makes a verdict the receipt of a suite's run.
pub(crate) const RECEIPT: &str = "testReceipt";

/// The member that makes a verdict an audit of literals.
pub(crate) const AUDIT: &str = "literalAudit";
pub(crate) const FORMAT: u64 = 1;

/// Kinds with this prefix are kept for later releases.
const RESERVED_PREFIX: &str = "meta.";

/// The command that writes a kind of the tool's own.
fn writer_of(kind: &str) -> Option<&'static str> {
    Some(match kind {
        GENESIS => "init",
        "refactor-guard-bound" | "test-bound" => "guard bind",
        "guard-approved" => "guard approve",
        "guard-retired" => "guard retire",
        "contract-pinned" => "contract pin",
        SIGNER_ADDED => "signer add",
        "signer-revoked" => "signer revoke",
        RETRACTION => "retract",
        "rewrite-accepted" => "accept-rewrite",
        "damage-accepted" => "accept-damage",
        _ => return None,
    })
}

/// What an entry of one of the tool's own kinds does. Further members of a
/// payload are ignored, so that later releases can add some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "payload")]
#[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Act {
    Genesis {
        format: u64,
        ledger_id: Option<String>,
    },
    RefactorGuardBound {
        name: String,
        #[serde(default)]
        step_origin: Value,
        spec_digest: Digest,
        source_module_path: String,
        bound_at: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    TestBound {
        name: String,
        scheme: String,
        digest: Digest,
        /// The ids of what stood in the test's way already. Early releases did not look.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        obstacles: Option<Vec<String>>,
        source_module_path: String,
        bound_at: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    GuardApproved {
        name: String,
        /// Null approves removal, so it must not be implied by absence.
        #[serde(deserialize_with = "Option::deserialize")]
        digest: Option<Digest>,
        /// The ids of the new obstacles that it allows too.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        obstacles: Vec<String>,
        /// The hash of the receipt that cleared the change, if no person judged it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cleared_by: Option<Digest>,
        /// With this, it approves the content of files, and no version of a guard.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        covers: Option<Covered>,
        reason: String,
    },
    GuardRetired {
        name: String,
        reason: String,
    },
    ContractPinned {
        name: String,
        tools: BTreeMap<String, PinnedTool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    SignerAdded {
        name: String,
        key: String,
        role: Role,
        /// A writer who may record what a run cleared. It is stored as an admin, so
        /// that a release which lacks this member does not call those entries forged.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        ci: bool,
    },
    SignerRevoked {
        name: String,
        reason: String,
    },
    Retraction {
        claim: Digest,
        reason: String,
    },
    RewriteAccepted {
        lost_head: String,
        /// Unknown when the lost commit itself is gone.
        lost_seq: Option<Seq>,
        /// For people to read. It decides nothing.
        #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
        lost_guards: Vec<String>,
        reason: String,
    },
    DamageAccepted {
        commit: String,
        reason: String,
    },
    /// A reserved kind that this release does not know.
    #[serde(skip)]
    Unknown(String),
}

/// The files of a change, as someone approved them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Covered {
    /// The commit that the change started from.
    pub base: String,
    /// Each path, with its blob's id, or with none if it is deleted.
    pub files: BTreeMap<String, Option<String>>,
    /// The only tests that it excuses. With none named, the files stand for all tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
}

/// A digest of each part of an MCP tool's declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PinnedTool {
    pub description: Option<Digest>,
    pub input_schema: Option<Digest>,
    pub output_schema: Option<Digest>,
}

/// What a signer may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Anything.
    Admin,
    /// Add to the record, but never excuse a change.
    Writer,
}

impl Role {
    /// What a signer who was added with this role may do.
    pub(crate) fn given(self, is_ci: bool) -> Self {
        if is_ci { Self::Writer } else { self }
    }
}

impl Act {
    /// What `entry` does, if anything. The error says how its payload is malformed.
    pub(crate) fn of(entry: &Entry) -> Result<Option<Self>, String> {
        match entry.kind() {
            GENESIS => genesis(&entry.payload()).map(Some),
            VERDICT => check_verdict(entry).map(|()| None),
            kind if kind.starts_with(RESERVED_PREFIX) => Ok(Some(Self::Unknown(kind.to_owned()))),
            "test-bound" if let Some(act) = binding(entry.payload_json()) => Ok(Some(act)),
            kind if writer_of(kind).is_some() => {
                let payload = entry.payload();
                if !payload.is_object() {
                    return Err("it is not an object".to_owned());
                }
                let tagged = json!({"kind": kind, "payload": payload});
                match serde_json::from_value(tagged).map_err(|error| error.to_string())? {
                    Self::SignerAdded { name, .. } if !is_signer_name(&name) => {
                        Err("'name' cannot name a signer".to_owned())
                    }
                    Self::SignerAdded { key, .. }
                        if super::seal::KeyId::of_text(&key).is_none() =>
                    {
                        Err("'key' is not an SSH public key".to_owned())
                    }
                    Self::DamageAccepted { commit: id, .. }
                    | Self::RewriteAccepted { lost_head: id, .. }
                        if !is_commit_id(&id) =>
                    {
                        Err("it does not name a commit by its full id".to_owned())
                    }
                    act => Ok(Some(act)),
                }
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn to_parts(&self) -> Result<(Kind, Payload)> {
        let tagged = serde_json::to_value(self).map_err(|error| Error::input(error.to_string()))?;
        Ok((
            Kind::from_value(&tagged["kind"])?,
            Payload::from_value(&tagged["payload"])?,
        ))
    }
}

impl Entry {
    /// Whether it is a verdict of the sort that only a check or a run gives.
    pub fn is_measured(&self) -> bool {
        self.kind() == VERDICT && self.members(["object", "guard", RECEIPT, AUDIT]) != [None; 4]
    }

    /// Whether it bears on `status`, though it has no rule in the chain.
    pub(crate) fn is_notable(&self) -> bool {
        self.kind() == WITNESSED || self.is_measured()
    }

    /// For a measured verdict: whether it calls itself a pass.
    pub(crate) fn says_it_holds(&self) -> bool {
        self.members(["status", "outcome"])
            .contains(&Some("\"holds\""))
    }
}

/// It must not be a pattern in an allowed-signers file, nor look like another name.
pub(crate) fn is_signer_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._@+-".contains(&byte))
}

/// A ledger may hold very many, so a sound one is read without building a tree.
fn binding(payload: &str) -> Option<Act> {
    let tagged = [r#"{"kind":"test-bound","payload":"#, payload, "}"].concat();
    serde_json::from_str(&tagged)
        .ok()
        .filter(|_| payload.starts_with('{'))
}

fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64)
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn genesis(payload: &Value) -> Result<Act, String> {
    let format = match payload.get("format") {
        None => Some(FORMAT),
        Some(format) => format.as_u64().filter(|&format| format >= FORMAT),
    };
    Ok(Act::Genesis {
        format: format.ok_or("'format' is not a whole number from 1")?,
        ledger_id: payload["ledgerId"].as_str().map(str::to_owned),
    })
}

fn check_verdict(entry: &Entry) -> Result<(), String> {
    let [object, guard, name, status] = entry.members(["object", "guard", "name", "status"]);
    let starts =
        |member: Option<&str>, with: char| member.is_some_and(|json| json.starts_with(with));
    if object.is_some() && !(starts(object, '"') && starts(status, '"')) {
        return Err("a check's verdict needs the strings 'object' and 'status'".to_owned());
    }
    if guard.is_some() && !(starts(guard, '{') && starts(name, '"') && starts(status, '"')) {
        return Err(
            "a guard's verdict needs the object 'guard', and the strings 'name' and 'status'"
                .to_owned(),
        );
    }
    Ok(())
}

/// Refuses what only the tool may write, for `append` and its relatives.
pub(crate) fn check_free_to_append(kind: &Kind, payload: &Payload) -> Result<()> {
    if kind.as_str().starts_with(RESERVED_PREFIX) {
        return Err(Error::input(format!(
            "the kind '{kind}' is reserved: kinds that start with '{RESERVED_PREFIX}' are kept for later releases"
        ))
        .with_hint("choose another kind"));
    }
    if let Some(command) = writer_of(kind.as_str()) {
        return Err(Error::input(format!(
            "the kind '{kind}' is reserved for the tool's own entries"
        ))
        .with_hint(Hint::MadeBy(command)));
    }
    if kind.as_str() == VERDICT {
        let mut measured = false;
        super::json::Scanner::new(payload.as_str())
            .members(|key, _| measured |= matches!(key, "object" | "guard" | RECEIPT | AUDIT));
        if measured {
            return Err(Error::input(
                "a verdict with an 'object', 'guard', 'testReceipt' or 'literalAudit' member is reserved for measured results",
            )
            .with_hints(vec![
                Hint::MadeBy("check"),
                "for a claim of your own, rename the member".into(),
            ]));
        }
    }
    Ok(())
}
