//! Finds what has become of each bound guard in a snapshot.

mod moves;
mod obstacles;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use foldhash::HashMap;

use self::moves::{follow_earlier_moves, follow_moves};
use self::obstacles::Baseline;
use super::Status;
use super::past::Past;
use super::snapshot::{Guard, Snapshot, Unreadable, duplicate_error};
use crate::Result;
use crate::chain::state::{Approval, Binding};
use crate::entry::Digest;
use crate::syntax::Language;

pub(super) type Bindings = BTreeMap<String, Binding>;

/// A bound guard, as one snapshot has it.
#[derive(Clone, Debug)]
pub(super) enum Live {
    Found(Rc<Guard>),
    Absent,
    Unreadable(Unreadable),
    /// Its scheme is from a later release.
    Unknown,
}

impl Live {
    /// Whether the guard is the same in two snapshots.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Found(a), Self::Found(b)) => {
                a.digest == b.digest && a.new_obstacles == b.new_obstacles
            }
            (Self::Unreadable(a), Self::Unreadable(b)) => a.content == b.content,
            (Self::Absent, Self::Absent) => true,
            _ => false,
        }
    }

    /// What an approval of this version would name.
    pub(super) fn version(&self) -> Option<Option<Digest>> {
        match self {
            Self::Found(guard) => Some(Some(guard.digest)),
            Self::Absent => Some(None),
            Self::Unreadable(_) | Self::Unknown => None,
        }
    }
}

/// A binding, with what a snapshot has of its guard.
#[derive(Clone)]
pub(super) struct Sighting<'b> {
    pub name: &'b str,
    pub binding: &'b Binding,
    pub live: Live,
}

impl<'b> Sighting<'b> {
    pub(super) fn status(&self) -> Status {
        match &self.live {
            Live::Found(guard)
                if guard.digest == self.binding.digest && guard.new_obstacles.is_empty() =>
            {
                Status::Intact
            }
            _ if self.approval().is_some() => Status::Approved,
            Live::Found(_) | Live::Unreadable(_) => Status::Drifted,
            Live::Absent => Status::Missing,
            Live::Unknown => Status::Unverified,
        }
    }

    /// The approval of the version that the snapshot has.
    pub(super) fn approval(&self) -> Option<&'b Approval> {
        let version = self.live.version()?;
        let new = self.guard().map_or(&[][..], |guard| &guard.new_obstacles);
        self.binding.open_approvals().rfind(|approval| {
            let allows = |id: &str| approval.obstacles.iter().any(|it| it == id);
            approval.digest == version && new.iter().all(|it| allows(&it.id))
        })
    }

    pub(super) fn guard(&self) -> Option<&Rc<Guard>> {
        match &self.live {
            Live::Found(guard) => Some(guard),
            _ => None,
        }
    }

    /// Where it is now, else where it was bound.
    pub(super) fn path(&self) -> &str {
        self.guard().map_or(&self.binding.path, |guard| &guard.path)
    }

    /// The version that was bound, if the history of its file has it.
    pub(super) fn bound_version(&self, past: &mut Past<'_, '_>) -> Result<Option<Rc<Guard>>> {
        for path in [self.path(), &self.binding.path] {
            if let Some(guard) = past.find(path, self.binding.digest)? {
                return Ok(Some(guard));
            }
        }
        Ok(None)
    }

    fn is_settled(&self) -> bool {
        self.guard().is_some() && self.status() != Status::Drifted
    }
}

/// One sighting for each binding, in the order of their names.
pub(super) fn survey<'b>(
    snapshot: &Snapshot<'_>,
    bindings: &'b Bindings,
) -> Result<Vec<Sighting<'b>>> {
    snapshot.remembering(bindings.len(), || sight_all(snapshot, bindings))
}

fn sight_all<'b>(snapshot: &Snapshot<'_>, bindings: &'b Bindings) -> Result<Vec<Sighting<'b>>> {
    let (mut in_place, mut baseline) = (HashMap::default(), Baseline::of(snapshot));
    let mut sightings = Vec::with_capacity(bindings.len());
    for (name, binding) in bindings {
        let live = match &binding.scheme {
            None => find_spec(snapshot, name, binding)?,
            Some(scheme) if Language::with_scheme(scheme).is_none() => Live::Unknown,
            Some(_) => match find_test(snapshot, name, binding, &mut in_place)? {
                Live::Found(guard) => Live::Found(baseline.view(&guard, name, binding)?),
                other => other,
            },
        };
        sightings.push(Sighting {
            name,
            binding,
            live,
        });
    }
    follow_moves(snapshot, &mut baseline, &mut sightings)?;
    follow_earlier_moves(snapshot, &mut baseline, &mut sightings)?;
    Ok(sightings)
}

fn find_spec(snapshot: &Snapshot<'_>, name: &str, binding: &Binding) -> Result<Live> {
    let specs = snapshot.specs()?;
    let found = specs.by_name.get(name).map_or(&[][..], Vec::as_slice);
    if let Some(error) = duplicate_error(found) {
        let digests: Vec<_> = found.iter().map(|twin| twin.digest.0).collect();
        return Ok(Live::Unreadable(Unreadable {
            error,
            content: Digest::of(&digests),
        }));
    }
    Ok(match (found.first(), specs.unreadable.get(&binding.path)) {
        (Some(guard), _) => Live::Found(guard.clone()),
        (None, Some(unreadable)) => Live::Unreadable(unreadable.clone()),
        (None, None) => Live::Absent,
    })
}

fn find_test<'b>(
    snapshot: &Snapshot<'_>,
    name: &str,
    binding: &'b Binding,
    files: &mut HashMap<&'b str, Result<Vec<Rc<Guard>>, Unreadable>>,
) -> Result<Live> {
    let by_name = match files.entry(&binding.path) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let mut guards = (*snapshot.guards_in(&binding.path)?).clone();
            guards
                .iter_mut()
                .for_each(|all| all.sort_by(|a, b| a.name.cmp(&b.name)));
            new.insert(guards)
        }
    };
    Ok(match by_name {
        Err(unreadable) => Live::Unreadable(unreadable.clone()),
        Ok(guards) => (guards.binary_search_by_key(&name, |it| &it.name))
            .map_or(Live::Absent, |at| Live::Found(guards[at].clone())),
    })
}

/// The language of a file in which runners look for tests.
pub(super) fn test_language(path: &str) -> Option<&'static Language> {
    Language::of(path)
        .filter(|language| (language.is_test_path)(path) && !super::spec::is_spec_path(path))
}
