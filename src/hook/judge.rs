//! The rules that a push must meet. They read objects, and run nothing from them.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use crate::chain::{State, refuse_any};
use crate::entry::CommitId;
use crate::guard::{ChangeKind, GuardReport, Settled, check_push};
use crate::ledger::{Auditor, Heads, History, Ledger};
use crate::repo::{Unread, full_ref_name, shadows_of};
use crate::suite::SUITES_PATH;
use crate::{Error, Hint, Result};

/// Why one ref of a push is not allowed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The ref.
    pub ref_name: String,
    /// What is wrong, a line each.
    pub reasons: Vec<String>,
    /// The guards that it would weaken.
    pub guards: Vec<GuardReport>,
    /// What the pusher can do.
    pub hint: Hint,
}

/// One ref of a push. `None` is a ref that does not exist.
struct Change {
    name: String,
    old: Option<CommitId>,
    new: Option<CommitId>,
}

impl Change {
    fn refuse(&self, reasons: Vec<String>, hint: impl Into<Hint>) -> Refusal {
        Refusal {
            ref_name: self.name.clone(),
            reasons,
            guards: Vec::new(),
            hint: hint.into(),
        }
    }
}

/// Judges a push on the server, given the hook's standard input. The push may
/// go ahead only if this returns no refusal and no error.
pub fn pre_receive(ledger: &Ledger, input: impl Read) -> Result<Vec<Refusal>> {
    let mut changes = read_changes(input, |fields| match fields {
        [old, new, name] => Some([old, new, name]),
        _ => None,
    })?;
    // A push to a symbolic ref moves the ref behind it.
    let aliases = ledger.repo.symbolic_refs()?;
    let real = |name: String| aliases.get(&name).cloned().unwrap_or(name);
    for change in &mut changes {
        change.name = real(std::mem::take(&mut change.name));
    }
    let guarded = super::status::guarded_branches(ledger)?;
    let guarded: Vec<_> = guarded
        .iter()
        .map(|name| real(full_ref_name(name)))
        .collect();
    let tip = ledger.repo.read_ref(ledger.ref_name())?;
    let mut refusals = judge_ledger(ledger, &changes, tip)?;
    refusals.extend(look_alikes(&changes, &guarded));
    let mut on_guarded: Vec<_> = changes
        .iter()
        .filter(|change| guarded.contains(&change.name))
        .collect();
    if refusals.is_empty() && !on_guarded.is_empty() {
        let moved = ledger_change(ledger, &changes);
        // Git would turn down the ledger's ref alone, and its approvals with it.
        if let Some(stale) = moved.filter(|change| change.old != tip) {
            let reason = "the ledger moved during this push".to_owned();
            let hint = Hint::PushLedger;
            return Ok(vec![stale.refuse(vec![reason], hint)]);
        }
        let tip = moved.map_or(tip, |change| change.new);
        on_guarded.retain(|change| !is_settled(ledger, tip, None, change));
        if !on_guarded.is_empty() {
            let state = sound_state(ledger, tip)?;
            on_guarded.retain(|change| !is_settled(ledger, tip, Some(&state), change));
            for change in on_guarded {
                refusals.extend(judge_branch(ledger, (tip, &state), change)?);
            }
        }
    }
    Ok(refusals)
}

/// As [`pre_receive`], in the pusher's clone, with the ledger's rules alone.
pub fn pre_push(ledger: &Ledger, input: impl Read) -> Result<Vec<Refusal>> {
    let changes = read_changes(input, |fields| match fields {
        [_, .., new, name, old] => Some([old, new, name]),
        _ => None,
    })?;
    judge_ledger(ledger, &changes, Heads::of(ledger).view()?.tip)
}

/// `pick` puts a line's fields in the order old, new, name.
fn read_changes(
    input: impl Read,
    pick: impl for<'a> Fn(&'a [&'a str]) -> Option<[&'a str; 3]>,
) -> Result<Vec<Change>> {
    let id = |hex: &str| {
        CommitId::from_hex(hex.as_bytes()).map(|id| hex.contains(|c| c != '0').then_some(id))
    };
    let mut changes = Vec::new();
    for line in BufReader::new(input).split(b'\n') {
        let line = line.map_err(|cause| Error::io("read the list of pushed refs", cause))?;
        let line = String::from_utf8_lossy(&line);
        let fields: Vec<_> = line.split(' ').collect();
        let change = pick(&fields).and_then(|[old, new, name]| {
            Some(Change {
                name: name.to_owned(),
                old: id(old)?,
                new: id(new)?,
            })
        });
        changes.push(change.ok_or_else(|| {
            Error::input(format!(
                "'{}' does not describe a pushed ref",
                crate::text::excerpt(&line, 200)
            ))
            .with_hint("git runs this command as a hook")
        })?);
    }
    Ok(changes)
}

/// On some file systems, two names that differ only in case are one ref. And in a clone,
/// git takes a tag or a branch called `origin/main` for that remote's branch.
fn look_alikes(changes: &[Change], protected: &[String]) -> Vec<Refusal> {
    let refuse = |change: &Change| {
        let why = |real: &String| {
            let tracked = real.replacen("refs/heads/", "refs/remotes/origin/", 1);
            let shadows = [shadows_of(real), shadows_of(&tracked)].concat();
            match &change.name {
                name if name == real => None,
                name if name.eq_ignore_ascii_case(real) => {
                    Some(format!("it differs from {real} only in case"))
                }
                name => shadows
                    .contains(name)
                    .then(|| format!("git would show it in place of {real}")),
            }
        };
        Some(change.refuse(vec![protected.iter().find_map(why)?], "choose another name"))
    };
    changes
        .iter()
        .filter(|change| change.new.is_some())
        .filter_map(refuse)
        .collect()
}

fn ledger_change<'a>(ledger: &Ledger, changes: &'a [Change]) -> Option<&'a Change> {
    changes
        .iter()
        .find(|change| change.name == ledger.ref_name())
}

/// `tip` is the ledger's before the push.
fn judge_ledger(
    ledger: &Ledger,
    changes: &[Change],
    mut tip: Option<CommitId>,
) -> Result<Vec<Refusal>> {
    let mut refusals = look_alikes(changes, &[ledger.ref_name().to_owned()]);
    for change in changes
        .iter()
        .filter(|change| change.name == ledger.ref_name())
    {
        match judge_move(ledger, change)? {
            None => tip = change.new,
            Some(refusal) => refusals.push(refusal),
        }
    }
    if let Some(tip) = tip {
        refusals.extend(judge_replace_refs(ledger, changes, tip)?);
    }
    Ok(refusals)
}

/// A stray commit counts too: replacing it can hide every entry before it.
fn judge_replace_refs(ledger: &Ledger, changes: &[Change], tip: CommitId) -> Result<Vec<Refusal>> {
    let replaced = |change: &Change| {
        change
            .new
            .and_then(|_| ledger.repo.replaced_by(&change.name))
    };
    let in_ledger = History::of(ledger).find_commits(
        tip,
        None,
        changes.iter().filter_map(replaced).collect(),
    )?;
    let mut refusals = Vec::new();
    for change in changes {
        let Some(commit) = replaced(change).filter(|commit| in_ledger.contains(commit)) else {
            continue;
        };
        let what = match History::of(ledger).entry_at(commit)? {
            Some(entry) => format!("seq {}", entry.seq()),
            None => format!("commit {} of the ledger", commit.short()),
        };
        let reason = format!("it would make `git log` show something else for {what}");
        refusals.push(change.refuse(vec![reason], Hint::RetractInstead));
    }
    Ok(refusals)
}

fn judge_move(ledger: &Ledger, change: &Change) -> Result<Option<Refusal>> {
    let Some(new) = change.new else {
        let reason = "it would delete the ledger".to_owned();
        return Ok(Some(change.refuse(vec![reason], Hint::RetractInstead)));
    };
    if let Err(Unread::Damaged(why)) = ledger.repo.objects()?.commit(new)? {
        let reason = format!("commit {} holds no entry: {why}", new.short());
        return Ok(Some(change.refuse(vec![reason], Hint::MendLedger)));
    }
    let update = Auditor::of(ledger).judge_update(change.old, new)?;
    if let Some(old) = change.old.filter(|_| !update.is_fast_forward) {
        let seq = History::of(ledger)
            .entry_at(old)?
            .map(|entry| format!("seq {}, ", entry.seq()))
            .unwrap_or_default();
        let reason = format!(
            "it is not a fast-forward: the ledger would lose its head ({seq}commit {})",
            old.short()
        );
        return Ok(Some(change.refuse(vec![reason], Hint::PushLedger)));
    }
    let mut reasons: Vec<_> = update.violations.iter().map(ToString::to_string).collect();
    // A replace ref may have been pushed before the entry that it disguises.
    let disguised = ledger.repo.disguised_commits()?;
    let commits: HashSet<_> = disguised.iter().map(|(commit, _)| *commit).collect();
    let arriving = History::of(ledger).find_commits(new, change.old, commits)?;
    for (commit, how) in disguised
        .iter()
        .filter(|(commit, _)| arriving.contains(commit))
    {
        let commit = commit.short();
        reasons.push(format!(
            "{how} disguises the new commit {commit}; remove it first"
        ));
    }
    let hint = Hint::MendLedger;
    Ok((!reasons.is_empty()).then(|| change.refuse(reasons, hint)))
}

/// Damage from before this push counts: it may have swallowed a binding.
fn sound_state(ledger: &Ledger, tip: Option<CommitId>) -> Result<State> {
    let Some(tip) = tip else {
        return Ok(State::default());
    };
    let update = Auditor::of(ledger).judge_update(None, tip)?;
    refuse_any(
        &update.violations,
        "the guards are unknown, as the server's ledger",
    )?;
    Ok(update.state)
}

/// Whether the push is known to leave the guards and the suites as they were.
fn is_settled(
    ledger: &Ledger,
    tip: Option<CommitId>,
    state: Option<&State>,
    change: &Change,
) -> bool {
    let (Some(tip), Some(old), Some(new)) = (tip, change.old, change.new) else {
        return false;
    };
    let changed = || {
        let paths = ledger.repo.changed_paths(old, Some(new)).ok();
        paths.filter(|all| all.iter().all(|path| path != SUITES_PATH))
    };
    Settled::holds(
        ledger,
        (tip, state.map(|it| &it.bindings)),
        [old, new],
        changed,
    )
}

fn judge_branch(
    ledger: &Ledger,
    (tip, state): (Option<CommitId>, &State),
    change: &Change,
) -> Result<Option<Refusal>> {
    let Some(new) = change.new else {
        let reason = "it would delete a guarded branch".to_owned();
        return Ok(Some(change.refuse(
            vec![reason],
            "an administrator must first unset meta.guardBranch on the server",
        )));
    };
    let report = check_push(ledger, (tip, &state.bindings), change.old, new)?;
    let setting = ledger.repo.config("meta.guardChanges");
    let is_tested = setting.as_deref() == Some("tested");
    let is_harmless =
        |guard: &GuardReport| guard.change.is_some_and(|it| it != ChangeKind::Weakened);
    let refuses = |guard: &GuardReport| guard.fails && !(is_tested && is_harmless(guard));
    let guards = Vec::from_iter(report.guards.into_iter().filter(refuses));
    let mut reasons = report.unverified;
    if let Some(old) = change.old {
        let suites = crate::suite::unapproved_suites(&ledger.repo, state, old, new)?;
        reasons.extend(
            suites
                .iter()
                .map(|it| format!("it changes the suite '{it}'")),
        );
    }
    let is_refused = !guards.is_empty() || !reasons.is_empty();
    reasons.extend(
        setting
            .as_deref()
            .and_then(super::status::unknown_guard_changes),
    );
    let refusal = change.refuse(reasons, Hint::ApproveAndPush);
    Ok(is_refused.then_some(Refusal { guards, ..refusal }))
}
