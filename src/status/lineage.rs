//! Where the code that a verdict looked at lies, as seen from this checkout.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::Result;
use crate::entry::CommitId;
use crate::repo::{Changes, Checkout, Filters, Repo};

/// How often git is asked whether uncommitted work was committed later.
const MOST_SEARCHES: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Position {
    /// It depends on no commit, or does not say on which.
    Anywhere,
    /// At this commit of the history.
    At(usize),
    /// At a commit that this clone has not fetched, so only its branch tells anything.
    Unfetched {
        branch: Option<String>,
        /// Whether that is this branch, or the main one.
        is_ours: bool,
    },
}

/// What about a checkout matters to a verdict.
#[derive(Clone, Copy, Default)]
pub(super) struct Concern<'a> {
    /// The only files that it reads, if they are known.
    pub files: Option<&'a [String]>,
    /// Whether a commit on a remote's default branch is as good as one of ours.
    pub follows_remotes: bool,
}

/// This checkout, and the commits that lead to it.
pub(super) struct Lineage<'r> {
    repo: &'r Repo,
    now: Option<Checkout>,
    files: Changes,
    is_shallow: bool,
    head: Option<usize>,
    commits: HashMap<CommitId, usize>,
    parents: Vec<Vec<usize>>,
    /// The newest commit with each tree, of those that lead to HEAD.
    trees: HashMap<String, usize>,
    ancestors: RefCell<HashMap<usize, Vec<bool>>>,
    committed: HashMap<(CommitId, Changes), bool>,
}

impl<'r> Lineage<'r> {
    pub(super) fn of(repo: &'r Repo) -> Result<Self> {
        let (now, files) = repo.checkout(Filters::Skip)?.unzip();
        let head = repo.resolve("HEAD")?;
        let graph = head.map(|head| repo.graph(head)).transpose()?;
        let graph = graph.unwrap_or_default();
        let commits: HashMap<_, _> = graph.iter().map(|it| it.id).zip(0..).collect();
        let place = |id: &CommitId| commits.get(id).copied();
        let parents = graph.iter().map(|it| it.parents.iter().filter_map(place));
        let mut this = Self {
            repo,
            now,
            files: files.unwrap_or_default(),
            is_shallow: repo.shallow_commits().iter().any(|it| place(it).is_some()),
            head: head.as_ref().and_then(place),
            parents: parents.map(Vec::from_iter).collect(),
            commits,
            trees: HashMap::new(),
            ancestors: RefCell::default(),
            committed: HashMap::new(),
        };
        for (at, commit) in graph.into_iter().enumerate() {
            if this.leads_here(at) {
                this.trees.entry(commit.tree).or_insert(at);
            }
        }
        Ok(this)
    }

    /// Whether git tracks `path`, or a link or submodule that it lies in.
    pub(super) fn tracks(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|it| self.files.contains_key(it))
    }

    /// `None` if `then` is other code than this checkout has or had.
    pub(super) fn place(&mut self, then: &Checkout, concern: Concern) -> Result<Option<Position>> {
        let Some(head) = self.head else {
            // A repository without code has nothing else for a verdict to be about.
            let is_same = self.now.as_ref().is_none_or(|now| now.tree == then.tree);
            return Ok(is_same.then_some(Position::Anywhere));
        };
        let commit = then.commit.or(then.base);
        let known = commit.and_then(|it| self.commits.get(&it).copied());
        let ours = known.filter(|&at| concern.follows_remotes || self.leads_here(at));
        if let Some(at) = ours.filter(|_| then.commit.is_some()) {
            return Ok(Some(Position::At(at)));
        }
        // A squash, a rebase and a later commit keep the content under another id.
        let is_work_tree = self.now.as_ref().is_some_and(|now| now.tree == then.tree);
        if let Some(at) = (is_work_tree.then_some(head)).or(self.trees.get(&then.tree).copied()) {
            return Ok(Some(Position::At(at)));
        }
        let is_ours = then.branch.as_deref().is_some_and(|it| self.is_ours(it));
        // The ledger can be fetched without the code.
        let may_be_ahead = concern.follows_remotes && (is_ours || then.branch.is_none());
        let position = match ours {
            Some(at) => Position::At(at),
            None if known.is_none() && (self.is_shallow || may_be_ahead) => Position::Unfetched {
                branch: then.branch.clone(),
                is_ours,
            },
            None => return Ok(None),
        };
        let is_here = then.commit.is_some() || self.has_changes(then, concern, ours.is_some())?;
        Ok(is_here.then_some(position))
    }

    /// Whether this checkout grew out of `then`: by more edits, an amend or a rebase.
    pub(super) fn is_reworking(&self, then: &Checkout) -> bool {
        let Some(now) = &self.now else {
            return false;
        };
        let is_editing = then.commit.is_none() && now.commit.is_none() && now.base == then.base;
        let was_replaced = |it| !self.commits.contains_key(&it) && self.repo.has_commit(it);
        now.branch == then.branch
            && (is_editing
                || now.branch.is_some() && then.commit.or(then.base).is_some_and(was_replaced))
    }

    fn is_ours(&self, branch: &str) -> bool {
        let here = self.now.as_ref().and_then(|now| now.branch.as_deref());
        ["main", "master"].contains(&branch) || Some(branch) == here
    }

    /// Whether each file that was uncommitted is the same now, or was committed so.
    fn has_changes(&mut self, then: &Checkout, concern: Concern, has_base: bool) -> Result<bool> {
        let (Some(base), Some(mut missing)) = (then.base, then.changes.clone()) else {
            return Ok(false);
        };
        missing.retain(|path, blob| {
            let holds = |file: &String| std::path::Path::new(file).starts_with(path);
            concern.files.is_none_or(|files| files.iter().any(holds))
                && self.files.get(path).unwrap_or(&None) != blob
        });
        if missing.is_empty() || !has_base {
            return Ok(missing.is_empty());
        }
        let key = (base, missing);
        if !self.committed.contains_key(&key) && self.committed.len() < MOST_SEARCHES {
            let versions = self.repo.versions_since(base, None, key.1.keys())?;
            let found = key.1.clone().into_iter().all(|it| versions.contains(&it));
            self.committed.insert(key.clone(), found);
        }
        Ok(self.committed.get(&key) == Some(&true))
    }

    fn leads_here(&self, commit: usize) -> bool {
        self.head.is_some_and(|head| self.descends(head, commit))
    }

    fn descends(&self, commit: usize, from: usize) -> bool {
        let mut ancestors = self.ancestors.borrow_mut();
        let reached = ancestors.entry(commit).or_insert_with(|| {
            let (mut reached, mut next) = (vec![false; self.parents.len()], vec![commit]);
            while let Some(at) = next.pop() {
                if !std::mem::replace(&mut reached[at], true) {
                    next.extend(&self.parents[at]);
                }
            }
            reached
        });
        reached[from]
    }

    /// Whether the code at `position` has all that the code at `other` had.
    pub(super) fn includes(&self, position: &Position, other: &Position) -> bool {
        use Position::{Anywhere, At, Unfetched};
        match (position, other) {
            (Anywhere, _) | (_, Anywhere) | (At(_), Unfetched { .. }) => true,
            (At(commit), At(other)) => commit == other || self.descends(*commit, *other),
            (Unfetched { .. }, At(_)) => false,
            (Unfetched { branch, is_ours }, Unfetched { branch: other, .. }) => {
                *is_ours || branch == other
            }
        }
    }
}
