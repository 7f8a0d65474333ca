//! Tells the obstacles that are new from those that a test was bound with.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use crate::Result;
use crate::chain::state::Binding;
use crate::entry::CommitId;
use crate::guard::snapshot::{Guard, Snapshot};
use crate::ledger::History;
use crate::syntax::{Language, Obstacle};

/// How many versions of a file are searched for a test's first.
const MOST_VERSIONS: usize = 20;

pub(super) struct Baseline<'a, 'l> {
    snapshot: &'a Snapshot<'l>,
    commits_as_of: HashMap<i64, Option<CommitId>>,
    changes: HashMap<String, Vec<CommitId>>,
    snapshots: HashMap<CommitId, Snapshot<'l>>,
}

impl<'a, 'l> Baseline<'a, 'l> {
    pub(super) fn of(snapshot: &'a Snapshot<'l>) -> Self {
        Self {
            snapshot,
            commits_as_of: HashMap::new(),
            changes: HashMap::new(),
            snapshots: HashMap::new(),
        }
    }

    /// `guard` as its binding sees it: under the binding's scheme, and with its new obstacles.
    pub(super) fn view(
        &mut self,
        guard: &Rc<Guard>,
        name: &str,
        binding: &Binding,
    ) -> Result<Rc<Guard>> {
        let scheme = binding.scheme.as_deref().unwrap_or_default();
        let is_first = Language::with_scheme(scheme).is_some_and(|it| it.schemes[0] == scheme);
        let digest = match guard.first_digest() {
            Some(digest) if is_first => digest,
            _ if guard.obstacles.is_empty() => return Ok(guard.clone()),
            _ => guard.digest,
        };
        let mut new_obstacles = guard.obstacles.clone();
        if !new_obstacles.is_empty() {
            let known = match &binding.obstacles {
                Some(known) => Some(known.clone()),
                None => self.when_bound(name, binding)?,
            };
            let is_new = |id: &str| {
                known
                    .as_ref()
                    .is_some_and(|all| all.iter().all(|it| it != id))
            };
            new_obstacles.retain(|it| is_new(&it.id));
        }
        Ok(Rc::new(Guard {
            digest,
            new_obstacles,
            ..(**guard).clone()
        }))
    }

    /// For a binding that lists none, the obstacles in the commit of its time, or else in
    /// the first commit that has the test. `None` if no commit here has it.
    fn when_bound(&mut self, name: &str, binding: &Binding) -> Result<Option<Vec<String>>> {
        let (ledger, Some(head)) = (self.snapshot.ledger, self.snapshot.head()?) else {
            return Ok(None);
        };
        let entry = binding
            .origin
            .commit
            .map(|it| History::of(ledger).entry_at(it));
        if let Some(entry) = entry.transpose()?.flatten() {
            let time = entry.timestamp().unix_seconds();
            let commit = match self.commits_as_of.entry(time) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(ledger.repo.commit_as_of(head, time)?),
            };
            if let Some(commit) = commit
                && let Some(found) = self.in_commit(commit, name, binding)?
            {
                return Ok(Some(found));
            }
        }
        let changes = match self.changes.entry(binding.path.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                (new.insert(ledger.repo.changes_to(head, &binding.path, MOST_VERSIONS)?)).clone()
            }
        };
        let mut oldest_first = changes.into_iter().rev();
        oldest_first
            .find_map(|commit| self.in_commit(commit, name, binding).transpose())
            .transpose()
    }

    fn in_commit(
        &mut self,
        commit: CommitId,
        name: &str,
        binding: &Binding,
    ) -> Result<Option<Vec<String>>> {
        let snapshot = match self.snapshots.entry(commit) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Snapshot::of_commit(self.snapshot.ledger, commit)?),
        };
        let guards = snapshot.guards_in(&binding.path)?;
        let mut guards = guards.iter().flatten();
        let found = guards.find(|it| it.name == name && it.has_digest(binding.digest));
        Ok(found.map(|guard| Obstacle::ids(&guard.obstacles)))
    }
}
