//! Recording what was measured, and withdrawing it.

use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Draft, Needs, Writer, required_reason};
use crate::entry::act::{RETRACTION, VERDICT};
use crate::entry::{Entry, Payload, Timestamp};
use crate::ledger::{Ledger, Record, now};
use crate::platform::path::real;
use crate::repo::{Checkout, Filters};
use crate::secrets::recordable;
use crate::text::excerpt;
use crate::{Error, Hint, Result};

/// How a verdict names the root of its own repository's work tree.
const WORK_TREE: &str = ".";

/// What a verdict looked at: its payload's member `lookedAt`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LookedAt {
    pub folder: Folder,
    /// What the folder held, if it is the work tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkout: Option<Checkout>,
}

/// The folder in which relative paths start and commands run, without its path.
///
/// One outside the work tree has two names: a digest of the way there, which
/// holds on another machine, and one of its full path, which holds in another clone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Folder(Vec<String>);

impl Folder {
    pub(crate) fn work_tree() -> Self {
        Self(vec![WORK_TREE.to_owned()])
    }

    pub(crate) fn of(ledger: &Ledger, folder: &Path) -> Self {
        let resolved = |path: &Path| real(path).unwrap_or_else(|_| path.to_owned());
        let home = ledger.repo.work_tree().unwrap_or(ledger.repo.common_dir());
        let (home, folder) = (resolved(home), resolved(folder));
        if home == folder {
            return Self::work_tree();
        }
        let pairs = home.components().zip(folder.components());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        let up = home.components().skip(shared).map(|_| Component::ParentDir);
        let way = PathBuf::from_iter(up.chain(folder.components().skip(shared)));
        let name = |path: &Path| recordable::digest(&path.to_string_lossy().replace('\\', "/"));
        Self(vec![name(&way), name(&folder)])
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.iter().any(|name| other.0.contains(name))
    }
}

/// What is about to be measured. Take it first, as a run may change files.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    repository: PathBuf,
    looked_at: LookedAt,
}

impl Site {
    pub(crate) fn of(ledger: &Ledger, folder: &Path) -> Result<Self> {
        let folder = Folder::of(ledger, folder);
        let checkout = match folder.is(&Folder::work_tree()) {
            true => ledger.repo.checkout(Filters::Run)?.map(|(it, _)| it),
            false => None,
        };
        Ok(Self {
            repository: repository_of(ledger),
            looked_at: LookedAt { folder, checkout },
        })
    }

    /// A verdict on `name`, reached just now.
    pub(crate) fn measured(&self, name: &str, mut payload: Value) -> Result<Measured> {
        payload["lookedAt"] = json!(self.looked_at);
        Ok(Measured {
            name: name.to_owned(),
            repository: self.repository.clone(),
            at: now()?,
            payload,
        })
    }
}

fn repository_of(ledger: &Ledger) -> PathBuf {
    let folder = ledger.repo.common_dir();
    real(folder).unwrap_or_else(|_| folder.to_owned())
}

/// A verdict as a check or a guard's run reached it. Nothing else makes or changes one:
///
/// ```compile_fail
/// # fn forge(writer: git_meta_ledger::ledger::Writer) {
/// writer.record_verdict(&serde_json::json!({"object": "orders", "status": "coherent"}));
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Measured {
    name: String,
    repository: PathBuf,
    at: Timestamp,
    payload: Value,
}

impl Measured {
    /// The object or the spec that it is about.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Writer<'_> {
    /// Records a verdict in the repository for which it was reached. The entry is
    /// dated when that was, so a pass that was kept back clears no newer finding.
    pub fn record_verdict(&self, verdict: &Measured) -> Result<Record> {
        if verdict.repository != repository_of(self.ledger) {
            let message = "the verdict was reached for another repository";
            return Err(Error::input(message).with_hint(Hint::MadeBy("check")));
        }
        let (kind, payload) = (VERDICT.parse()?, Payload::from_value(&verdict.payload)?);
        self.write(Needs::Head, |draft| draft.add(verdict.at, &kind, &payload))
    }

    /// Withdraws every verdict so far that has the label `env`.
    pub fn retract_environment(&self, env: &str, reason: &str) -> Result<Record> {
        let reason = required_reason(reason)?;
        self.write(Needs::State, |draft| {
            draft.ensure_admin("retract an environment")?;
            let (label, mut last) = (json!(env).to_string(), None);
            let (tip, left_out) = (self.heads.existing_tip()?, &draft.state().left_out);
            self.history.backward(tip, left_out, |entry, _| {
                if entry.is_measured() && entry.members(["env"]) == [Some(&*label)] {
                    last = Some(entry.claim_id());
                    return ControlFlow::Break(Vec::new());
                }
                ControlFlow::Continue(())
            })?;
            let claim = last.ok_or_else(|| {
                Error::input(format!("no verdict has the label '{}'", excerpt(env, 80)))
                    .with_hint("spell it as it was recorded")
            })?;
            let payload = json!({"claim": claim, "reason": reason, "env": env});
            draft.add(
                now()?,
                &RETRACTION.parse()?,
                &Payload::from_value(&payload)?,
            )
        })
    }
}

/// To withdraw bad news excuses it, and with signers only an admin may excuse.
pub(super) fn ensure_may_retract(draft: &mut Draft<'_>, entry: &Entry) -> Result<()> {
    if entry.is_measured() && !entry.says_it_holds() {
        draft.ensure_admin("retract a verdict that is not a pass")?;
    }
    Ok(())
}
