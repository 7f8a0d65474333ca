//! Compares the bindings with a snapshot, for `verify` and the server hook.

use super::approvals::note_on;
use super::hints::{fetch_base, ways_out};
use super::kinds::{self, Base, Now};
use super::past::{Past, difference};
use super::settled::Settled;
use super::snapshot::Snapshot;
use super::survey::{Bindings, Live, Sighting, survey};
use super::{ApprovalNote, BindingsReport, GuardReport, Scope, Status};
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::{Error, ErrorKind, Hint, Result, chain};

/// Finding an old version costs a walk of the history.
const MOST_DIFFS: usize = 20;

/// Compares `bindings` with the files that `scope` names.
pub(crate) fn check_bindings(
    ledger: &Ledger,
    bindings: &Bindings,
    scope: &Scope,
) -> Result<BindingsReport> {
    if bindings.is_empty() && scope.rev.is_none() && scope.base.is_none() {
        return Ok(BindingsReport::of_none());
    }
    let is_bare = scope.rev.is_none() && ledger.repo.work_tree().is_none();
    if is_bare && ledger.repo.resolve("HEAD")?.is_none() {
        let mut report = BindingsReport::unchecked(
            bindings.len(),
            "there is no work tree, and HEAD names no commit",
        );
        report.hints.push(Hint::NameARevision);
        return Ok(report);
    }
    let snapshot = Snapshot::of(ledger, scope.rev.as_deref())?;
    if bindings.values().any(|binding| binding.scheme.is_none()) {
        // Two specs with one name are an error, even if neither is bound.
        drop(snapshot.specs()?.distinct()?);
    }
    let commit = if is_bare || scope.rev.is_some() {
        snapshot.head()?
    } else {
        None
    };
    let mut report = judge_since(ledger, bindings, &snapshot, commit, scope.base.as_deref())?;
    report.hints.extend(ways_out(&report.guards, scope));
    let is_lost_spec = |guard: &GuardReport| {
        guard.status == Status::Missing && bindings[&guard.name].scheme.is_none()
    };
    if report.guards.iter().any(is_lost_spec) {
        let unread = snapshot.specs()?.unreadable.values();
        report
            .notes
            .extend(unread.map(|file| format!("a missing spec may be in {}", file.error)));
    }
    if is_bare {
        report
            .notes
            .push("there is no work tree, so the guards were read from HEAD".to_owned());
    }
    Ok(report)
}

/// Without the merge base that `base` asks for, no guard fails and none passes.
fn judge_since(
    ledger: &Ledger,
    bindings: &Bindings,
    snapshot: &Snapshot<'_>,
    commit: Option<CommitId>,
    base: Option<&str>,
) -> Result<BindingsReport> {
    let now = &Now {
        commit,
        snapshot,
        sightings: &survey(snapshot, bindings)?,
    };
    match base
        .map(|base| merge_base(ledger, snapshot.head()?, base))
        .transpose()
    {
        Ok(base) => judge(bindings, now, base),
        Err(why) if why.kind() == ErrorKind::Unverified => {
            let mut report = judge(bindings, now, None)?;
            for guard in &mut report.guards {
                guard.fails = false;
            }
            report.unverified.push(why.to_string());
            report.hints = why.hints().to_vec();
            Ok(report.concluded())
        }
        Err(error) => Err(error),
    }
}

/// Fails the guards that moving a branch from `old` to `new` would break. `bindings` are
/// those at the ledger's `tip`.
pub(crate) fn check_push(
    ledger: &Ledger,
    (tip, bindings): (Option<CommitId>, &chain::Bindings),
    old: Option<CommitId>,
    new: CommitId,
) -> Result<BindingsReport> {
    let Some(tip) = tip.filter(|_| !bindings.is_empty()) else {
        return Ok(BindingsReport::of_none());
    };
    let snapshot = &Snapshot::of_commit(ledger, new)?;
    let sightings = &survey(snapshot, bindings)?;
    Settled::record((snapshot, new), (tip, bindings), sightings);
    let now = Now {
        commit: Some(new),
        snapshot,
        sightings,
    };
    judge(bindings, &now, old)
}

/// With a `base`, a guard that is the same there does not fail.
fn judge(bindings: &Bindings, now: &Now<'_, '_>, base: Option<CommitId>) -> Result<BindingsReport> {
    let (ledger, sightings) = (now.snapshot.ledger, now.sightings);
    let mut guards = describe(ledger, now.snapshot, sightings)?;
    let is_worth_reading = |base: &CommitId| {
        guards.iter().any(|guard| guard.fails) || kinds::has_changed_helpers(now, *base)
    };
    let compared = match base.filter(is_worth_reading) {
        Some(commit) => {
            let snapshot = &Snapshot::of_commit(ledger, commit)?;
            let before = &survey(snapshot, bindings)?;
            for ((guard, now), before) in guards.iter_mut().zip(sightings).zip(before) {
                if guard.fails && now.live.is_same(&before.live) {
                    guard.fails = false;
                    guard
                        .detail
                        .push_str("; the same at the base, so it does not fail here");
                }
            }
            kinds::add(
                &mut guards,
                now,
                Some(&Base {
                    commit,
                    snapshot,
                    sightings: before,
                }),
            )
        }
        None => kinds::add(&mut guards, now, None),
    };
    let unknown = compared
        .err()
        .map(|error| format!("the kinds of change are unknown: {error}"));
    let mut report = BindingsReport {
        notes: unknown
            .into_iter()
            .chain(kinds::note_on_intact(&guards))
            .collect(),
        guards,
        ..BindingsReport::default()
    };
    if let Some(guard) = report
        .guards
        .iter()
        .find(|guard| guard.status == Status::Unverified)
    {
        report
            .unverified
            .push(format!("{} was bound by a later release", guard.name));
        report.hints.push(Hint::Upgrade);
    }
    Ok(report.concluded())
}

pub(super) fn describe(
    ledger: &Ledger,
    snapshot: &Snapshot<'_>,
    sightings: &[Sighting<'_>],
) -> Result<Vec<GuardReport>> {
    let mut guards = sightings
        .iter()
        .map(|sighting| report_on(ledger, sighting))
        .collect::<Result<Vec<_>>>()?;
    let changed = guards
        .iter_mut()
        .zip(sightings)
        .filter(|(guard, _)| guard.status == Status::Drifted);
    let changed: Vec<_> = changed.take(MOST_DIFFS).collect();
    if !changed.is_empty() {
        let mut past = Past::new(snapshot);
        for (report, sighting) in changed {
            // The old version only serves the diff, so a failure to read it is ignored.
            if let (Some(new), Ok(Some(old))) =
                (sighting.guard(), sighting.bound_version(&mut past))
            {
                report.diff = difference(&old, new);
            }
        }
    }
    Ok(guards)
}

fn report_on(ledger: &Ledger, sighting: &Sighting<'_>) -> Result<GuardReport> {
    let (status, binding) = (sighting.status(), sighting.binding);
    let approval = sighting.approval().filter(|_| status == Status::Approved);
    let approval = approval.map(|it| note_on(ledger, it)).transpose()?;
    Ok(GuardReport {
        name: sighting.name.to_owned(),
        status,
        fails: matches!(status, Status::Drifted | Status::Missing),
        path: sighting.path().to_owned(),
        line: sighting.guard().map(|guard| guard.line),
        bound_at_seq: binding.origin.seq,
        bound_digest: binding.digest,
        live_digest: sighting.guard().map(|guard| guard.digest),
        detail: detail(sighting, approval.as_ref()),
        diff: Vec::new(),
        change: None,
        successors: Vec::new(),
        why: Vec::new(),
        approval,
    })
}

fn detail(sighting: &Sighting<'_>, approval: Option<&ApprovalNote>) -> String {
    let binding = sighting.binding;
    if let Some(ApprovalNote {
        seq,
        reason,
        author,
    }) = approval
    {
        let what = if sighting.guard().is_some() {
            "change"
        } else {
            "removal"
        };
        let by = author
            .as_ref()
            .map(|author| format!(" by {author}"))
            .unwrap_or_default();
        return format!("{what} approved at seq {seq}{by}: {reason}");
    }
    match (&sighting.live, &binding.scheme) {
        (Live::Found(guard), _) if guard.digest != binding.digest => {
            format!("changed at {}:{}", guard.path, guard.line)
        }
        (Live::Found(guard), _) if !guard.new_obstacles.is_empty() => {
            format!("it may no longer run: {}", guard.new_obstacles[0].text)
        }
        (Live::Found(guard), _) if guard.name != sighting.name => {
            format!("moved unchanged to {}", guard.name)
        }
        (Live::Found(_), None) => "digest matches live spec".to_owned(),
        (Live::Found(_), Some(_)) => "digest matches live test".to_owned(),
        (Live::Absent, None) => format!("no spec has this name; it was in {}", binding.path),
        (Live::Absent, Some(_)) => {
            "it is gone from its file, and has not moved to another that its runner reads"
                .to_owned()
        }
        (Live::Unreadable(file), _) => format!("cannot be read: {}", file.error),
        (Live::Unknown, scheme) => {
            format!("unknown scheme '{}'", scheme.as_deref().unwrap_or_default())
        }
    }
}

pub(crate) fn merge_base(ledger: &Ledger, head: Option<CommitId>, base: &str) -> Result<CommitId> {
    let repo = &ledger.repo;
    let theirs = repo.resolve(base)?;
    if let (Some(ours), Some(theirs)) = (head, theirs)
        && let Some(found) = repo.merge_base(ours, theirs)?
    {
        return Ok(found);
    }
    let message =
        format!("this clone has no merge base with '{base}', so what changed here is unknown");
    let hint = fetch_base(ledger, base, theirs.is_some());
    Err(Error::new(ErrorKind::Unverified, message).with_hint(hint))
}
