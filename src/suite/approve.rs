//! Approving what a run may find. It runs nothing, so a stranger's branch is safe to approve.

use std::collections::BTreeSet;
use std::path::Path;

use super::approval::{self, Approved, changed_suites};
use super::config::{Runner, SUITES_PATH, Suite};
use super::project::{suites_at, suites_of_reference, tested_tree, with_blobs};
use super::reference::Anchors;
use super::side;
use crate::entry::act::{Act, Covered};
use crate::entry::{CommitId, Digest};
use crate::guard::{self, Change, Changes, GuardReport, Scope, Trial};
use crate::ledger::{Ledger, Needs, Reader, Writer, required_reason};
use crate::repo::{self, Filters};
use crate::{Error, Result, audit};

/// So that an entry stays within its limit.
const MOST_PER_ENTRY: usize = 2000;

/// What an approval would allow.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Proposal {
    /// With a base and no names: the guards that the branch changed.
    pub guards: Vec<GuardReport>,
    /// The files that will stand for all tests as they are.
    pub files: Vec<String>,
    /// The new code that can pass a test without doing its work.
    pub cheats: Vec<String>,
    /// The guards whose new versions it allows.
    names: Vec<String>,
    /// The tests that it excuses beside the changed files.
    tests: Vec<String>,
    /// The changed files that may matter to a run.
    content: repo::Changes,
    /// Those of them that the base has changed too, so that a merge has other content.
    overtaken: Vec<String>,
    base: Option<CommitId>,
    rev: Option<String>,
}

impl Proposal {
    /// For the guards, tests and files that `names` select, or else for all since the base.
    pub fn new(ledger: &Ledger, names: &[String], scope: &Scope) -> Result<Self> {
        let (repo, state) = (&ledger.repo, Reader::of(ledger).state()?);
        let trial = Trial::of(ledger, &state.bindings, scope.rev.as_deref())?;
        let mut proposal = Self {
            rev: scope.rev.clone(),
            base: match (&scope.base, trial.fork_point()) {
                (Some(base), _) => Some(trial.merge_base(base)?),
                (None, Ok(Some(fork))) => Some(fork),
                (None, _) => Anchors::read(ledger, &state, trial.head()?, None)?
                    .newest(None)
                    .or(trial.head()?),
            },
            ..Self::default()
        };
        let commit = trial
            .head()?
            .filter(|_| scope.rev.is_some() || repo.work_tree().is_none());
        let (suites, mut open) = match proposal.base {
            Some(base) => proposal.read_change(ledger, &state, base, commit)?,
            None => Default::default(),
        };
        let tip = scope.base.as_ref().map(|it| repo.resolve(it)).transpose()?;
        if let Some((base, tip)) = proposal.base.zip(tip.flatten()) {
            let theirs = repo.changes_between(base, tip)?.into_keys();
            let is_ours = |path: &String| {
                proposal.content.contains_key(path)
                    && suites.iter().any(|it| side::may_hold(it, path))
            };
            proposal.overtaken = theirs.filter(is_ours).collect();
        }
        let mut cheats = Vec::new();
        if let Some(base) = proposal.base {
            let changed = repo.changed_paths(base, commit)?;
            cheats = audit::cheats(ledger, Some(&state), (base, commit), changed.iter())?;
            cheats.retain(|it| it.approval.is_none());
        }
        if names.is_empty() {
            proposal.cheats = cheats.into_iter().map(|it| it.name).collect();
            let report = guard::check_bindings(ledger, &state.bindings, scope)?;
            proposal.guards = report.guards.into_iter().filter(|it| it.fails).collect();
            proposal.names = proposal.guards.iter().map(|it| it.name.clone()).collect();
            proposal.files = open.into_iter().collect();
            return Ok(proposal);
        }
        for name in names {
            if audit::is_cheats_name(name) {
                proposal.cheats.push(name.clone());
                continue;
            }
            let path = repo.repository_path(name);
            let known = proposal.cheats.len();
            proposal.cheats.extend(
                cheats
                    .extract_if(.., |it| Some(&it.path) == path.as_ref())
                    .map(|it| it.name),
            );
            let file = repo
                .repository_path(name)
                .filter(|it| proposal.content.contains_key(it));
            match (trial.select(std::slice::from_ref(name)), file) {
                (Ok(chosen), _) => {
                    proposal.names.push(name.clone());
                    let folder = repo.repository_path(name).filter(|_| !name.contains("::"));
                    let is_below = |it: &String| {
                        folder
                            .as_ref()
                            .is_some_and(|folder| Path::new(it).starts_with(folder))
                    };
                    let files = Vec::from_iter(open.extract_if(.., is_below));
                    // A path stands for the changed files under it, or else for its tests.
                    if !suites.is_empty()
                        && files.is_empty()
                        && (name.contains("::") || !open.is_empty())
                    {
                        proposal.tests.extend(chosen);
                    }
                    proposal.files.extend(files);
                }
                (Err(_), Some(file)) => proposal.files.extend(open.take(&file)),
                (Err(_), None)
                    if name.contains("::")
                        && (!open.is_empty()
                            || suites.iter().any(|it| it.runner == Runner::Junit)) =>
                {
                    proposal.tests.push(name.clone());
                }
                (Err(_), None) if proposal.cheats.len() > known => {}
                (Err(error), None) => return Err(error),
            }
        }
        Ok(proposal)
    }

    /// Fills in the content. Gives the base's suites, and the changed test files that lack an approval.
    fn read_change(
        &mut self,
        ledger: &Ledger,
        state: &crate::chain::State,
        base: CommitId,
        commit: Option<CommitId>,
    ) -> Result<(Vec<Suite>, BTreeSet<String>)> {
        let repo = &ledger.repo;
        let (before, now) = (suites_of_reference(repo, base)?, suites_at(repo, commit)?);
        let suites = [&before[..], &now].concat();
        if suites.is_empty() {
            return Ok(Default::default());
        }
        let changed = match commit {
            Some(commit) => repo.changes_between(base, commit)?,
            None => {
                let tree = tested_tree(repo, &suites, Filters::Run)?.map(|(_, files)| files);
                with_blobs(repo.changed_paths(base, None)?, &tree.unwrap_or_default())
            }
        };
        let paths = Vec::from_iter(changed.keys().cloned());
        let mut sides = BTreeSet::new();
        for suite in &suites {
            match commit {
                Some(_) => {
                    sides.extend(paths.iter().filter(|it| side::may_hold(suite, it)).cloned())
                }
                None => sides.extend(side::difference(repo, suite, base, &paths)?.paths),
            }
        }
        sides.extend(
            changed_suites(&before, &now)
                .next()
                .map(|_| SUITES_PATH.to_owned()),
        );
        let change = approval::Change {
            reference: base,
            files: &changed,
            spans_commits: false,
        };
        let approved = Approved::of(repo, state, &change)?.files;
        self.content = changed
            .into_iter()
            .filter(|(path, _)| sides.is_empty() || sides.contains(path))
            .collect();
        sides.retain(|path| !approved.contains_key(path));
        Ok((suites, sides))
    }

    /// Records the approvals.
    pub fn approve(&self, ledger: &Ledger, reason: &str) -> Result<Changes> {
        let reason = required_reason(reason)?;
        let mut changes = match self.names.is_empty() {
            true => Changes::default(),
            false => guard::approve(ledger, &self.names, &reason, self.rev.as_deref())?,
        };
        changes.warnings.extend(self.overtaken.first().map(|path| {
            format!("the base has changed {path} too, so this may not hold for the merge; if so, merge or rebase, and approve again")
        }));
        let Some(base) = self
            .base
            .filter(|_| self.files.len() + self.tests.len() + self.cheats.len() > 0)
        else {
            return Ok(changes);
        };
        let covered = |files, tests: &[String]| Covered {
            base: base.to_string(),
            files,
            tests: tests.to_vec(),
        };
        let version = |path: &String| (path.clone(), self.content.get(path).cloned().flatten());
        let of_files = (self.files.chunks(MOST_PER_ENTRY))
            .map(|paths| (paths, covered(paths.iter().map(version).collect(), &[])));
        let of_tests = (self.tests.chunks(MOST_PER_ENTRY))
            .map(|tests| (tests, covered(self.content.clone(), tests)));
        // A cheat's name says what it does, so no other edit of its file ends the approval.
        let of_cheats = (self.cheats.chunks(MOST_PER_ENTRY))
            .map(|names| (names, covered(Default::default(), names)));
        Writer::of(ledger).write(Needs::State, |draft| {
            for (names, covered) in of_files.chain(of_tests).chain(of_cheats) {
                let known = draft.state().approved_files.iter();
                if known
                    .filter(|(_, it)| it.retracted_at.is_none())
                    .any(|(it, _)| *it == covered)
                {
                    continue;
                }
                let content =
                    serde_json::to_vec(&covered).map_err(|it| Error::input(it.to_string()))?;
                // To a release that lacks `covers`, this allows a version that no guard has.
                let act = Act::GuardApproved {
                    name: names[0].clone(),
                    digest: Some(Digest::of(&[content])),
                    obstacles: Vec::new(),
                    cleared_by: None,
                    covers: Some(covered.clone()),
                    reason: reason.clone(),
                };
                let seq = draft.act(&act)?.entry.seq();
                let listed: BTreeSet<_> =
                    changes.approved.iter().map(|it| it.name.clone()).collect();
                let new = Vec::from_iter(names.iter().filter(|it| !listed.contains(*it)).cloned());
                if new.is_empty() {
                    let note = format!("seq {seq} also approves the changed files beside {}; to end the approval, retract both", names[0]);
                    changes.warnings.push(note);
                }
                if !covered.tests.is_empty() {
                    changes.already_present = changes.already_present.saturating_sub(new.len());
                }
                changes
                    .approved
                    .extend(new.into_iter().map(|name| Change { name, seq }));
            }
            Ok(())
        })?;
        Ok(changes)
    }
}
