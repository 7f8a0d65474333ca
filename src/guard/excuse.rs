//! Changing a guard on purpose. Each of these takes a reason, which the ledger keeps.

use super::bind::{settle, write, write_retirement};
use super::mainline::{Admit, Mainline};
use super::past::Past;
use super::select::{Chosen, choose};
use super::snapshot::Snapshot;
use super::survey::{Live, Sighting, survey};
use super::{Changes, Status};
use crate::entry::Digest;
use crate::entry::act::Act;
use crate::ledger::{Draft, Ledger, Needs, Writer, required_reason};
use crate::syntax::Obstacle;
use crate::{Error, ErrorKind, Hint, Result};

/// Binds the work tree's version of each guard that `names` select. Away
/// from main, what `admit` does not allow is skipped.
pub fn rebind(ledger: &Ledger, names: &[String], reason: &str, admit: Admit) -> Result<Changes> {
    with_chosen(
        ledger,
        None,
        names,
        reason,
        |draft, snapshot, chosen, changes| {
            let main = Mainline::of(ledger, admit)?;
            let sightings = chosen.iter().map(|it| &it.sighting);
            let landed = main.landed(&draft.state().bindings, sightings)?;
            let mut missing = Vec::new();
            for Chosen { sighting, by_name } in chosen {
                require_version(&sighting)?;
                match (sighting.status(), sighting.guard()) {
                    (Status::Intact, _) => changes.already_present += 1,
                    // On main, a name and a reason say that the change is about to land.
                    (_, Some(_)) | (Status::Approved, _)
                        if !main.is_checked_out && !landed.contains(sighting.name) =>
                    {
                        changes.hold_back(sighting.name, &main, true)
                    }
                    (_, Some(_)) | (Status::Approved, _) => {
                        settle(draft, &sighting, reason, changes)?
                    }
                    _ if by_name => {
                        return Err(Error::input(format!(
                            "'{}' is missing, so there is nothing to bind",
                            sighting.name
                        ))
                        .with_hint(Hint::Retire(sighting.name.to_owned())));
                    }
                    _ => missing.push(sighting),
                }
            }
            changes.leave_failing(ledger, snapshot, &missing)
        },
    )
}

/// Ends the binding of each guard that `names` select.
pub fn retire(ledger: &Ledger, names: &[String], reason: &str) -> Result<Changes> {
    with_chosen(ledger, None, names, reason, |draft, _, chosen, changes| {
        for Chosen { sighting, .. } in chosen {
            changes
                .retired
                .push(write_retirement(draft, sighting.name, reason)?);
        }
        Ok(())
    })
}

/// Records that the version of each guard in `rev`, else in the work tree, is
/// acceptable too. Its binding still stands.
pub fn approve(
    ledger: &Ledger,
    names: &[String],
    reason: &str,
    rev: Option<&str>,
) -> Result<Changes> {
    with_chosen(
        ledger,
        rev,
        names,
        reason,
        |draft, snapshot, chosen, changes| {
            let mut past = Past::new(snapshot);
            for Chosen { sighting, by_name } in chosen {
                let (name, digest) = (sighting.name, require_version(&sighting)?);
                if matches!(sighting.status(), Status::Intact | Status::Approved) {
                    changes.already_present += 1;
                } else if by_name || sighting.bound_version(&mut past)?.is_some() {
                    let act = approval_of(&sighting, digest, reason, None);
                    changes.approved.push(write(draft, name, &act)?);
                } else if !ledger.repo.shallow_commits().is_empty() {
                    return Err(Error::new(
                        ErrorKind::Unverified,
                        format!("a shallow clone cannot tell whether this branch changed '{name}'"),
                    )
                    .with_hint(Hint::NameOrUnshallow));
                } else {
                    // A branch from before the guard was written lacks it, but has not removed it.
                    changes.warnings.push(format!(
                    "{name} was not approved: this history never had it as it is bound; to approve it anyway, give its name"
                ));
                }
            }
            Ok(())
        },
    )
}

pub(super) fn approval_of(
    sighting: &Sighting<'_>,
    digest: Option<Digest>,
    reason: &str,
    cleared_by: Option<Digest>,
) -> Act {
    Act::GuardApproved {
        name: sighting.name.to_owned(),
        digest,
        obstacles: (sighting.guard()).map_or(Vec::new(), |it| Obstacle::ids(&it.new_obstacles)),
        cleared_by,
        covers: None,
        reason: reason.to_owned(),
    }
}

fn with_chosen(
    ledger: &Ledger,
    rev: Option<&str>,
    names: &[String],
    reason: &str,
    work: impl FnOnce(&mut Draft<'_>, &Snapshot<'_>, Vec<Chosen<'_>>, &mut Changes) -> Result<()>,
) -> Result<Changes> {
    required_reason(reason)?;
    Writer::of(ledger).write(Needs::State, |draft| {
        let snapshot = Snapshot::of(ledger, rev)?;
        let bindings = draft.state().bindings.clone();
        let chosen = choose(ledger, survey(&snapshot, &bindings)?, names)?;
        let mut changes = Changes::default();
        work(draft, &snapshot, chosen, &mut changes)?;
        Ok(changes)
    })
}

/// The guard's digest in the snapshot, or `None` if it is gone from there.
fn require_version(sighting: &Sighting<'_>) -> Result<Option<Digest>> {
    sighting.live.version().ok_or_else(|| match &sighting.live {
        Live::Unreadable(file) => file.error.clone(),
        _ => Error::input(format!("'{}' was bound by a later release", sighting.name))
            .with_hint(Hint::Upgrade),
    })
}
