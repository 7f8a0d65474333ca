//! Questions about the history of the user's code.

use std::collections::HashSet;

use super::checkout::{Changes, raw_changes};
use super::git::{checked, run};
use super::ref_name::is_valid_ref_name;
use super::{CommitId, Repo};
use crate::Result;

/// A commit of the user's code.
pub(crate) struct Node {
    pub id: CommitId,
    pub tree: String,
    pub parents: Vec<CommitId>,
}

impl Repo {
    /// The commit that `rev` names. Unlike git, this never takes a tag for a branch, nor
    /// either for a remote's branch: anyone who can push can make those.
    pub(crate) fn resolve(&self, rev: &str) -> Result<Option<CommitId>> {
        let end = rev
            .find(['~', '^', ':'])
            .into_iter()
            .chain(rev.find("@{"))
            .min();
        let (name, suffix) = rev.split_at(end.unwrap_or(rev.len()));
        let meant = match name.starts_with("refs/") {
            true => name.to_owned(),
            false if self.remote_in(name).is_some() => {
                format!("refs/remotes/{}", name.trim_start_matches("remotes/"))
            }
            false => format!("refs/heads/{}", name.trim_start_matches("heads/")),
        };
        let exists = |name: &str| !matches!(self.read_ref(name), Ok(None));
        let is_id = CommitId::from_hex(name.as_bytes()).is_some();
        if is_id || !is_valid_ref_name(&meant) || !shadows_of(&meant).iter().any(|it| exists(it)) {
            return self.resolve_as_git(rev);
        }
        let listing = self.git(&["for-each-ref", "--format=%(refname) %(objectname)", &meant])?;
        match listing
            .lines()
            .find_map(|line| line.strip_prefix(&meant)?.strip_prefix(' '))
        {
            Some(id) => self.resolve_as_git(&format!("{id}{suffix}")),
            // With no branch of that name, a tag is only a tag.
            None if meant.starts_with("refs/heads/") && meant != name => self.resolve_as_git(rev),
            None => Ok(None),
        }
    }

    /// The remote whose branch `rev` names.
    pub(crate) fn remote_in(&self, rev: &str) -> Option<String> {
        let short = rev.strip_prefix("refs/").unwrap_or(rev);
        let short = short.strip_prefix("remotes/").unwrap_or(short);
        let leads = |remote: &String| {
            short
                .strip_prefix(remote)
                .is_some_and(|it| it.starts_with('/'))
        };
        self.remotes().into_iter().rfind(leads)
    }

    fn resolve_as_git(&self, rev: &str) -> Result<Option<CommitId>> {
        let name = |rev: &str| {
            self.commit_from(&["rev-parse", "--verify", "--quiet", "--end-of-options", rev])
        };
        // In two steps, as a suffix would change what `:/text` searches for.
        name(rev)?.map_or(Ok(None), |object| name(&format!("{object}^{{commit}}")))
    }

    pub(crate) fn merge_base(&self, a: CommitId, b: CommitId) -> Result<Option<CommitId>> {
        self.commit_from(&["merge-base", &a.to_string(), &b.to_string()])
    }

    /// Where the line of first parents from `tip` stood at a time, in Unix seconds.
    pub(crate) fn commit_as_of(&self, tip: CommitId, time: i64) -> Result<Option<CommitId>> {
        let until = format!("--min-age={time}");
        self.commit_from(&[
            "rev-list",
            "-1",
            "--first-parent",
            &until,
            &tip.to_string(),
            "--",
        ])
    }

    /// The first parents of the newest commits on that line that changed `path`.
    pub(crate) fn before_changes_to(
        &self,
        tip: CommitId,
        path: &str,
        most: usize,
    ) -> Result<Vec<CommitId>> {
        let (most, path) = (
            format!("--max-count={most}"),
            format!(":(top,literal){path}"),
        );
        let tip = tip.to_string();
        let args = [
            "rev-list",
            "--first-parent",
            "--no-commit-header",
            "--format=%P",
            &most,
            &tip,
            "--",
            &path,
        ];
        let first = |line: &str| CommitId::from_hex(line.split(' ').next()?.as_bytes());
        Ok(self.git(&args)?.lines().filter_map(first).collect())
    }

    /// The newest commits up to `tip` that changed `path`.
    pub(crate) fn changes_to(
        &self,
        tip: CommitId,
        path: &str,
        most: usize,
    ) -> Result<Vec<CommitId>> {
        let (most, path) = (
            format!("--max-count={most}"),
            format!(":(top,literal){path}"),
        );
        let listing = self.git(&["rev-list", &most, &tip.to_string(), "--", &path])?;
        Ok(listing
            .lines()
            .filter_map(|line| CommitId::from_hex(line.as_bytes()))
            .collect())
    }

    /// Whether `new` descends from `old`, and no commit between them changes one of `paths`.
    pub(crate) fn only_adds_elsewhere(
        &self,
        old: CommitId,
        new: CommitId,
        paths: &[&str],
    ) -> Result<bool> {
        let range = format!("{old}..{new}");
        let paths = Vec::from_iter(paths.iter().map(|it| format!(":(top,literal){it}")));
        let mut args = vec!["rev-list", "--max-count=1", "--full-history", &range, "--"];
        args.extend(paths.iter().map(String::as_str));
        Ok(self.merge_base(old, new)? == Some(old) && self.git(&args)?.trim().is_empty())
    }

    pub(crate) fn has_commit(&self, commit: CommitId) -> bool {
        commit.0.kind() == self.gix.object_hash() && self.gix.has_object(commit.0)
    }

    /// The commits behind `head` and behind each remote's default branch, newest first.
    pub(crate) fn graph(&self, head: CommitId) -> Result<Vec<Node>> {
        let head = head.to_string();
        let remotes = "--glob=refs/remotes/*/HEAD";
        let args = [
            "rev-list",
            "--topo-order",
            "--format=%H %T %P",
            &head,
            remotes,
            "--",
        ];
        // The line `commit ID` before each starts with no id.
        let node = |line: &str| {
            let (mut words, id) = (line.split_whitespace(), |it: &str| {
                CommitId::from_hex(it.as_bytes())
            });
            Some(Node {
                id: id(words.next()?)?,
                tree: words.next()?.to_owned(),
                parents: words.filter_map(id).collect(),
            })
        };
        Ok(self.git(&args)?.lines().filter_map(node).collect())
    }

    /// The newest commits up to `tip`.
    pub(crate) fn ancestors(&self, tip: CommitId, most: usize) -> Result<Vec<CommitId>> {
        self.commits_up_to(tip, most, &[])
    }

    /// The same, along first parents.
    pub(crate) fn first_parents(&self, tip: CommitId, most: usize) -> Result<Vec<CommitId>> {
        self.commits_up_to(tip, most, &["--first-parent"])
    }

    fn commits_up_to(&self, tip: CommitId, most: usize, options: &[&str]) -> Result<Vec<CommitId>> {
        let (most, tip) = (format!("--max-count={most}"), tip.to_string());
        let listing = self.git(&[&["rev-list", &most], options, &[&tip, "--"]].concat())?;
        let id = |line: &str| CommitId::from_hex(line.as_bytes());
        Ok(listing.lines().filter_map(id).collect())
    }

    /// The files that differ between two commits, as `to` has them.
    pub(crate) fn changes_between(&self, from: CommitId, to: CommitId) -> Result<Changes> {
        let (from, to) = (from.to_string(), to.to_string());
        let listing = self.git(&["diff-tree", "-r", "--raw", "-z", &from, &to, "--"])?;
        Ok(Changes::from_iter(raw_changes(listing.as_bytes())))
    }

    /// Each blob that a commit after `base`, up to `tip` or else HEAD, put at one of `paths`.
    pub(crate) fn versions_since<'a>(
        &self,
        base: CommitId,
        tip: Option<CommitId>,
        paths: impl Iterator<Item = &'a String>,
    ) -> Result<HashSet<(String, Option<String>)>> {
        let range = format!("{base}..{}", tip.map_or("HEAD".into(), |it| it.to_string()));
        let options = "log --format= --raw -z --no-abbrev --no-renames --no-relative \
            --no-show-signature --no-follow --no-color --full-history";
        let args = Vec::from_iter(options.split(' ').chain([&*range, "--"]));
        // These paths come from the ledger, and git refuses some.
        let is_plain = |path: &&String| {
            !path.contains('\0') && path.split('/').all(|it| !["", ".", ".."].contains(&it))
        };
        let paths = paths
            .filter(is_plain)
            .map(|path| format!(":(top,literal){path}"));
        let output = checked(&args, run(self.git_command().args(&args).args(paths))?)?;
        Ok(HashSet::from_iter(raw_changes(&output)))
    }

    fn commit_from(&self, args: &[&str]) -> Result<Option<CommitId>> {
        let output = run(self.git_command().args(args))?;
        // This exit code means that there is none. Any other failure is an error.
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(CommitId::from_hex(checked(args, output)?.trim_ascii()))
    }
}

/// The refs that git prefers to the ref `name`, or falls back on, under one of its
/// spellings. See gitrevisions(7).
pub(crate) fn shadows_of(name: &str) -> Vec<String> {
    let below = name.strip_prefix("refs/").unwrap_or(name);
    let short = ["heads/", "remotes/"]
        .iter()
        .find_map(|it| below.strip_prefix(it));
    let mut shadows = Vec::new();
    for spelling in [name, below].into_iter().chain(short) {
        shadows.extend(["refs/", "refs/tags/", "refs/heads/"].map(|it| format!("{it}{spelling}")));
    }
    shadows.retain(|shadow| shadow != name);
    shadows
}
