//! What the main branch has. All branches share the ledger, so a binding of
//! anything else fails `verify` on main, for everyone.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::snapshot::{Guard, Snapshot};
use super::survey::{Bindings, Live, Sighting, survey};
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::repo::{full_ref_name, is_valid_ref_name};
use crate::{Error, Hint, Result};

/// What main is called where nothing says so.
const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// Which versions of guards may be bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admit {
    /// Those that the main branch has.
    #[default]
    Merged,
    /// The same, if they are committed.
    Committed,
    /// Whatever the work tree has, even if main then fails.
    Unmerged,
}

/// The main branch, as this clone knows it.
pub(super) struct Mainline<'l> {
    /// Its name in messages.
    pub name: String,
    /// Whether it is the branch that is checked out.
    pub is_checked_out: bool,
    content: Content<'l>,
    /// The guards of each file that was asked about, in the order of their names.
    sorted: RefCell<HashMap<String, Vec<Rc<Guard>>>>,
}

enum Content<'l> {
    /// Nobody else has a main yet, or the user says to bind anyway.
    WorkTree,
    Commit(Box<Snapshot<'l>>),
    /// This clone does not have the branch, or cannot tell which it is.
    Unknown,
}

/// The main branch's name, and its newest commit that is not this checkout's own work.
pub(crate) fn main_branch(ledger: &Ledger) -> Result<Option<(String, Option<CommitId>)>> {
    let branches = Branches::of(ledger)?;
    let Some(name) = branches.main()? else {
        return Ok(None);
    };
    let is_checked_out = ledger.repo.link_of("HEAD")? == Some(full_ref_name(&name));
    let local = branches.local(&name)?.filter(|_| !is_checked_out);
    let tip = branches.tracking(&name)?.or(local);
    Ok(Some((name, tip)))
}

impl<'l> Mainline<'l> {
    pub(super) fn of(ledger: &'l Ledger, admit: Admit) -> Result<Self> {
        let repo = &ledger.repo;
        let main = |name: &str, is_checked_out, commit: Option<CommitId>| {
            let snapshot = commit.map(|it| Snapshot::of_commit(ledger, it).map(Box::new));
            Ok(Self {
                name: name.to_owned(),
                is_checked_out,
                content: snapshot
                    .transpose()?
                    .map_or(Content::Unknown, Content::Commit),
                sorted: RefCell::default(),
            })
        };
        let work_tree = Self {
            name: "the work tree".to_owned(),
            is_checked_out: true,
            content: Content::WorkTree,
            sorted: RefCell::default(),
        };
        // A bare repository is read at its HEAD, which is its main.
        if admit == Admit::Unmerged || repo.work_tree().is_none() {
            return Ok(work_tree);
        }
        let (head, current) = (repo.resolve("HEAD")?, repo.link_of("HEAD")?);
        let own = || match admit {
            Admit::Committed => main("HEAD", true, head),
            _ => Ok(work_tree),
        };
        let branches = Branches::of(ledger)?;
        let Some(name) = branches.main()? else {
            return match (branches.is_published, current) {
                (true, _) => main("the main branch", false, None),
                // A CI job that fetched one commit, and no branch.
                (false, None) => main("HEAD", false, head),
                (false, Some(_)) => own(),
            };
        };
        let is_checked_out = current == Some(full_ref_name(&name));
        let (ours, theirs) = (branches.local(&name)?, branches.tracking(&name)?);
        // Main's own new commits go out with its next push.
        let is_ahead = match (ours.filter(|_| is_checked_out), theirs) {
            (Some(ours), Some(theirs)) => repo.merge_base(ours, theirs)? == Some(theirs),
            _ => false,
        };
        match theirs {
            Some(_) if is_ahead => main(&name, true, ours),
            Some(_) => main(
                &format!("{}/{name}", branches.remote),
                is_checked_out,
                theirs,
            ),
            None if is_checked_out => own(),
            None if ours.is_none() && current.is_none() && !branches.is_published => {
                main("HEAD", false, head)
            }
            None => main(&name, false, ours),
        }
    }

    /// Its newest commit, if it is known apart from the work tree.
    pub(super) fn snapshot(&self) -> Option<&Snapshot<'l>> {
        match &self.content {
            Content::Commit(snapshot) => Some(snapshot),
            _ => None,
        }
    }

    /// Whether it has this guard, just so.
    pub(super) fn has(&self, guard: &Guard) -> Result<bool> {
        Ok(match &self.content {
            Content::WorkTree => true,
            Content::Unknown => false,
            Content::Commit(snapshot) => {
                let mut sorted = self.sorted.borrow_mut();
                if !sorted.contains_key(&guard.path) {
                    let found = snapshot.guards_in(&guard.path)?;
                    let mut found = Vec::from_iter(found.iter().flatten().cloned());
                    found.sort_by(|a, b| a.name.cmp(&b.name));
                    sorted.insert(guard.path.clone(), found);
                }
                let all = &sorted[&guard.path];
                (all[all.partition_point(|it| it.name < guard.name)..].iter())
                    .take_while(|it| it.name == guard.name)
                    .any(|it| it.digest == guard.digest && it.obstacles == guard.obstacles)
            }
        })
    }

    /// The names of the guards among `changed` that have changed in the same way there.
    pub(super) fn landed<'s, 'b: 's>(
        &self,
        bindings: &Bindings,
        changed: impl Iterator<Item = &'s Sighting<'b>>,
    ) -> Result<HashSet<&'b str>> {
        let mut changed = changed.peekable();
        let theirs = match &self.content {
            Content::WorkTree => return Ok(changed.map(|it| it.name).collect()),
            Content::Commit(snapshot) if changed.peek().is_some() => survey(snapshot, bindings)?,
            _ => Vec::new(),
        };
        let live = |name: &str| -> Option<&Live> {
            let index = theirs.binary_search_by_key(&name, |it| it.name).ok()?;
            Some(&theirs[index].live)
        };
        let is_landed = |it: &&Sighting<'_>| live(it.name).is_some_and(|on| on.is_same(&it.live));
        Ok(changed.filter(is_landed).map(|it| it.name).collect())
    }

    /// Why `guard` is left as it is.
    pub(super) fn lacks(&self, guard: &str) -> String {
        match self.content {
            Content::Unknown => format!("{guard}: this clone cannot see what {} has", self.name),
            _ => format!("{guard}: {} does not have this version", self.name),
        }
    }

    /// What to do about a guard that it lacks.
    pub(super) fn hint(&self, is_rebinding: bool) -> Hint {
        match self.content {
            Content::Unknown => Hint::NameMain,
            _ => Hint::Unmerged { is_rebinding },
        }
    }
}

/// The code's branches, here and on the ledger's remote.
struct Branches<'l> {
    ledger: &'l Ledger,
    remote: String,
    /// Whether the remote is known to have any.
    is_published: bool,
}

impl<'l> Branches<'l> {
    fn of(ledger: &'l Ledger) -> Result<Self> {
        let remote = ledger.usual_remote();
        let prefix = format!("refs/remotes/{remote}/");
        // `meta.remote` may be a URL.
        let tracked = match ledger.repo.remotes().contains(&remote) {
            true => ledger.repo.ref_names(&prefix)?,
            false => Vec::new(),
        };
        let not_code = [ledger.tracking_ref(&remote), format!("{prefix}HEAD")];
        Ok(Self {
            ledger,
            is_published: tracked.iter().any(|name| !not_code.contains(name)),
            remote,
        })
    }

    /// The first `meta.guardBranch`, else the remote's HEAD, else a branch with a usual name.
    fn main(&self) -> Result<Option<String>> {
        let repo = &self.ledger.repo;
        if let Some(given) = repo.config_values("meta.guardBranch").first() {
            let full = full_ref_name(given);
            let name = full.strip_prefix("refs/heads/");
            let name = name.filter(|_| is_valid_ref_name(&full)).ok_or_else(|| {
                Error::input(format!("meta.guardBranch '{given}' is not a branch's name"))
                    .with_hint(Hint::NameMain)
            })?;
            return Ok(Some(name.to_owned()));
        }
        let prefix = format!("refs/remotes/{}/", self.remote);
        let head = match self.is_published {
            true => repo.link_of(&format!("{prefix}HEAD"))?,
            false => None,
        };
        // A host makes the first branch that it is sent its HEAD, and that may be the ledger.
        let head = head.filter(|it| *it != self.ledger.tracking_ref(&self.remote));
        let head = head.as_ref().and_then(|it| it.strip_prefix(&prefix));
        let names = Vec::from_iter(head.into_iter().chain(USUAL_NAMES));
        for find in [Self::tracking, Self::local] {
            for name in &names {
                if find(self, name)?.is_some() {
                    return Ok(Some((*name).to_owned()));
                }
            }
        }
        Ok(None)
    }

    fn local(&self, name: &str) -> Result<Option<CommitId>> {
        self.tip(&full_ref_name(name))
    }

    fn tracking(&self, name: &str) -> Result<Option<CommitId>> {
        match self.is_published {
            true => self.tip(&format!("refs/remotes/{}/{name}", self.remote)),
            false => Ok(None),
        }
    }

    /// By its exact name, so that no tag stands in. A renamed branch may live on as a link.
    fn tip(&self, name: &str) -> Result<Option<CommitId>> {
        let repo = &self.ledger.repo;
        repo.read_ref(name)
            .or_else(|error| match repo.link_of(name)? {
                Some(target) => repo.read_ref(&target),
                None => Err(error),
            })
    }
}
