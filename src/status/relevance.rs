//! Which verdicts speak of this checkout, and of the files that this registry names.

use std::collections::HashMap;

use super::lineage::{Concern, Lineage, Position};
use super::verdict::Subject;
use crate::check::registry::{Object, Reads, Registry};
use crate::entry::{Digest, Entry};
use crate::ledger::{Folder, Ledger, LookedAt};
use crate::{Outcome, Result};

pub(super) struct Relevance<'a> {
    ledger: &'a Ledger,
    registry: Option<(&'a Registry, Folder)>,
    /// Read at the first verdict that names a checkout.
    lineage: Option<Lineage<'a>>,
    /// For each object, the tracked files that it reads. `None` if it may read any.
    inputs: HashMap<&'a str, Option<Vec<String>>>,
}

impl<'a> Relevance<'a> {
    pub(super) fn new(ledger: &'a Ledger, registry: Option<&'a Registry>) -> Self {
        Self {
            ledger,
            registry: registry.map(|it| (it, Folder::of(ledger, &it.base))),
            lineage: None,
            inputs: HashMap::new(),
        }
    }

    /// Where the verdict in `entry` stands, or `None` if it looked at something else.
    pub(super) fn place(
        &mut self,
        entry: &Entry,
        subject: &Subject,
        (outcome, definition): (Outcome, Option<Digest>),
    ) -> Result<Option<Position>> {
        let [Some(looked_at)] = entry.members(["lookedAt"]) else {
            return Ok(Some(Position::Anywhere));
        };
        let Ok(LookedAt { folder, checkout }) = serde_json::from_str(looked_at) else {
            // What cannot be read clears nothing, and hides nothing.
            return Ok((outcome != Outcome::Holds).then_some(Position::Anywhere));
        };
        let (declared, is_labelled) = match subject {
            Subject::Guard(_) if !folder.is(&Folder::work_tree()) => return Ok(None),
            Subject::Guard(_) => (None, false),
            Subject::Object { name, env } => {
                let registry = self.registry.as_ref();
                let declared = registry.and_then(|(it, at)| Some((*it, at, it.find(name)?)));
                if declared.is_some_and(|(_, ours, _)| !folder.is(ours)) {
                    return Ok(None);
                }
                let declared = declared.map(|(registry, _, object)| (registry, object));
                (declared, env.is_some())
            }
        };
        let Some(checkout) = checkout else {
            return Ok(Some(Position::Anywhere));
        };
        let lineage = match &mut self.lineage {
            Some(lineage) => lineage,
            unread => unread.insert(Lineage::of(&self.ledger.repo)?),
        };
        // Under another definition, it may have read anything.
        let is_same =
            |object: &Object| definition.is_some_and(|it| it.to_string() == object.digest);
        let files =
            (declared.filter(|(_, object)| is_same(object))).and_then(|(registry, object)| {
                let known = self.inputs.entry(&object.name);
                let known = known.or_insert_with(|| tracked_inputs(registry, object, lineage));
                known.as_deref()
            });
        if files.is_some_and(<[_]>::is_empty) {
            return Ok(Some(Position::Anywhere));
        }
        let concern = Concern {
            files,
            follows_remotes: is_labelled,
        };
        // To edit on after a finding does not end it.
        let lingers = outcome != Outcome::Holds && lineage.is_reworking(&checkout);
        Ok(lineage
            .place(&checkout, concern)?
            .or(lingers.then_some(Position::Anywhere)))
    }

    /// Whether a verdict at `position` looked at all the code that one at `other` did.
    pub(super) fn includes(&self, position: &Position, other: &Position) -> bool {
        (self.lineage.as_ref()).is_none_or(|lineage| lineage.includes(position, other))
    }
}

/// A server, and a file that git does not track, are the same on every branch.
fn tracked_inputs(registry: &Registry, object: &Object, lineage: &Lineage) -> Option<Vec<String>> {
    let mut files = Vec::new();
    for source in &object.sources {
        match &source.reads {
            Reads::Server => {}
            Reads::Anything => return None,
            Reads::File(path) => files.extend(registry.paths_inside(path)?),
        }
    }
    files.retain(|file| lineage.tracks(file));
    Some(files)
}
