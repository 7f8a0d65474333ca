//! Finds what has become of each bound guard in a snapshot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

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
            (Self::Found(a), Self::Found(b)) => a.digest == b.digest,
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
pub(super) struct Sighting<'b> {
    pub name: &'b str,
    pub binding: &'b Binding,
    pub live: Live,
}

impl<'b> Sighting<'b> {
    pub(super) fn status(&self) -> Status {
        match &self.live {
            Live::Found(guard) if guard.digest == self.binding.digest => Status::Intact,
            _ if self.approval().is_some() => Status::Approved,
            Live::Found(_) | Live::Unreadable(_) => Status::Drifted,
            Live::Absent => Status::Missing,
            Live::Unknown => Status::Unverified,
        }
    }

    /// The approval of the version that the snapshot has.
    pub(super) fn approval(&self) -> Option<&'b Approval> {
        let version = self.live.version()?;
        self.binding
            .open_approvals()
            .rfind(|approval| approval.digest == version)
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
    pub(super) fn bound_version(&self, past: &mut Past<'_>) -> Result<Option<Rc<Guard>>> {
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
    let mut in_place = HashMap::new();
    let mut sightings = Vec::new();
    for (name, binding) in bindings {
        let live = match &binding.scheme {
            None => find_spec(snapshot, name, binding)?,
            Some(scheme) if Language::with_scheme(scheme).is_none() => Live::Unknown,
            Some(_) => find_test(snapshot, name, binding, &mut in_place)?,
        };
        sightings.push(Sighting {
            name,
            binding,
            live,
        });
    }
    follow_moves(snapshot, &mut sightings)?;
    follow_earlier_moves(snapshot, &mut sightings)?;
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
    files: &mut HashMap<&'b str, HashMap<String, Rc<Guard>>>,
) -> Result<Live> {
    Ok(match &*snapshot.guards_in(&binding.path)? {
        Err(unreadable) => Live::Unreadable(unreadable.clone()),
        Ok(guards) => {
            let by_name = || {
                guards
                    .iter()
                    .map(|guard| (guard.name.clone(), guard.clone()))
                    .collect()
            };
            let found = files.entry(&binding.path).or_insert_with(by_name).get(name);
            found.cloned().map_or(Live::Absent, Live::Found)
        }
    })
}

/// Finds moved tests by digest. A test satisfies at most one binding, so deleting
/// one of two identical bound tests is noticed.
fn follow_moves(snapshot: &Snapshot<'_>, sightings: &mut [Sighting<'_>]) -> Result<()> {
    let settled = sightings.iter().filter(|sighting| sighting.is_settled());
    let mut taken: HashSet<String> = settled
        .filter_map(|sighting| Some(sighting.guard()?.name.clone()))
        .collect();
    let mut elsewhere: HashMap<&str, HashMap<Digest, Vec<Rc<Guard>>>> = HashMap::new();
    for sighting in sightings
        .iter_mut()
        .filter(|sighting| !sighting.is_settled())
    {
        let binding = sighting.binding;
        let Some(language) = binding.scheme.as_deref().and_then(Language::with_scheme) else {
            continue;
        };
        let approved = binding
            .open_approvals()
            .filter_map(|approval| approval.digest);
        let wanted: Vec<_> = [binding.digest].into_iter().chain(approved).collect();
        // Within its file, a test's name can shift when another takes the same title.
        let own_file = snapshot.guards_in(&binding.path)?;
        let mut candidates: Vec<_> = own_file
            .iter()
            .flatten()
            .filter(|guard| wanted.contains(&guard.digest))
            .collect();
        if matches!(sighting.live, Live::Absent)
            && candidates.iter().all(|guard| taken.contains(&guard.name))
        {
            if !elsewhere.contains_key(language.scheme) {
                elsewhere.insert(language.scheme, all_tests(snapshot, language)?);
            }
            candidates.extend(
                wanted
                    .iter()
                    .filter_map(|digest| elsewhere[language.scheme].get(digest))
                    .flatten(),
            );
        }
        if let Some(guard) = candidates
            .into_iter()
            .find(|guard| !taken.contains(&guard.name))
        {
            taken.insert(guard.name.clone());
            sighting.live = Live::Found(guard.clone());
        }
    }
    Ok(())
}

/// Finds tests that moved and then changed: the name is the same, and the new file
/// once held the bound version. Such a test has drifted. If it counted as missing,
/// only its removal could be approved.
fn follow_earlier_moves(snapshot: &Snapshot<'_>, sightings: &mut [Sighting<'_>]) -> Result<()> {
    let is_lost = |sighting: &Sighting<'_>| {
        sighting.status() == Status::Missing && sighting.binding.scheme.is_some()
    };
    if !sightings.iter().any(is_lost) {
        return Ok(());
    }
    let taken: HashSet<_> = sightings
        .iter()
        .filter_map(|sighting| Some(&sighting.guard()?.name))
        .collect();
    let mut unbound: HashMap<String, Vec<Rc<Guard>>> = HashMap::new();
    let schemes: HashSet<_> = sightings
        .iter()
        .filter(|it| is_lost(it))
        .filter_map(|it| it.binding.scheme.as_deref())
        .collect();
    let is_searched =
        |path: &&str| test_language(path).is_some_and(|found| schemes.contains(found.scheme));
    for path in snapshot.paths().filter(is_searched) {
        for guard in snapshot
            .guards_in(path)?
            .iter()
            .flatten()
            .filter(|guard| !taken.contains(&guard.name))
        {
            unbound
                .entry(own_name(&guard.name).to_owned())
                .or_default()
                .push(guard.clone());
        }
    }
    let mut past = Past::of(snapshot.ledger, snapshot)?;
    for sighting in sightings.iter_mut().filter(|it| is_lost(it)) {
        let Some(namesakes) = unbound.get_mut(own_name(sighting.name)) else {
            continue;
        };
        // If the history cannot be read, the test stays missing and still fails.
        let held_it = |guard: &Rc<Guard>| {
            matches!(past.find(&guard.path, sighting.binding.digest), Ok(Some(_)))
        };
        if let Some(index) = namesakes.iter().position(held_it) {
            sighting.live = Live::Found(namesakes.remove(index));
        }
    }
    Ok(())
}

/// `TEST` of `PATH::TEST`.
fn own_name(name: &str) -> &str {
    name.split_once("::").map_or(name, |(_, test)| test)
}

fn all_tests(
    snapshot: &Snapshot<'_>,
    language: &Language,
) -> Result<HashMap<Digest, Vec<Rc<Guard>>>> {
    let mut tests: HashMap<_, Vec<_>> = HashMap::new();
    let is_ours =
        |path: &&str| test_language(path).is_some_and(|found| found.scheme == language.scheme);
    for path in snapshot.paths().filter(is_ours) {
        for guard in snapshot.guards_in(path)?.iter().flatten() {
            tests.entry(guard.digest).or_default().push(guard.clone());
        }
    }
    Ok(tests)
}

/// The language of a file in which runners look for tests.
pub(super) fn test_language(path: &str) -> Option<&'static Language> {
    Language::of(path)
        .filter(|language| (language.is_test_path)(path) && !super::spec::is_spec_path(path))
}
