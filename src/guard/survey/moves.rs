//! Follows bound tests that are no longer under their name.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::obstacles::Baseline;
use super::{Live, Sighting, test_language};
use crate::Result;
use crate::entry::Digest;
use crate::guard::Status;
use crate::guard::past::Past;
use crate::guard::snapshot::{Guard, Snapshot};
use crate::syntax::Language;

/// Finds moved tests by digest. A test satisfies at most one binding, so deleting
/// one of two identical bound tests is noticed.
pub(super) fn follow_moves(
    snapshot: &Snapshot<'_>,
    baseline: &mut Baseline<'_, '_>,
    sightings: &mut [Sighting<'_>],
) -> Result<()> {
    if sightings.iter().all(Sighting::is_settled) {
        return Ok(());
    }
    let settled = sightings.iter().filter(|sighting| sighting.is_settled());
    let mut taken: HashSet<String> = settled
        .filter_map(|sighting| Some(sighting.guard()?.name.clone()))
        .collect();
    let mut past = Past::new(snapshot);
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
            .filter(|guard| wanted.iter().any(|it| guard.has_digest(*it)))
            .collect();
        if matches!(sighting.live, Live::Absent)
            && candidates.iter().all(|guard| taken.contains(&guard.name))
        {
            if !elsewhere.contains_key(language.schemes[0]) {
                elsewhere.insert(language.schemes[0], all_tests(snapshot, language)?);
            }
            candidates.extend(
                wanted
                    .iter()
                    .filter_map(|digest| elsewhere[language.schemes[0]].get(digest))
                    .flatten(),
            );
        }
        for guard in candidates {
            if taken.contains(&guard.name)
                || guard.path != binding.path && !has_moved(snapshot, &mut past, sighting, guard)?
            {
                continue;
            }
            taken.insert(guard.name.clone());
            sighting.live = Live::Found(baseline.view(guard, sighting.name, binding)?);
            break;
        }
    }
    Ok(())
}

/// Whether a test in another file takes the bound one's place: the same runner
/// reads it, and it is no copy that stood beside the bound one.
fn has_moved(
    snapshot: &Snapshot<'_>,
    past: &mut Past<'_, '_>,
    sighting: &Sighting<'_>,
    guard: &Guard,
) -> Result<bool> {
    let former = &sighting.binding.path;
    let is_in_sight = match Language::of(&guard.path) {
        Some(it) => snapshot.ask(&guard.path, |file| (it.stays_in_sight)(former, file))?,
        None => None,
    };
    // Without the history, the same digest is all that can be known.
    let is_copy = |past: &mut Past<'_, '_>| past.had_both(sighting.name, sighting.binding, guard);
    Ok(is_in_sight == Some(true) && !is_copy(past).unwrap_or(false))
}

/// Finds tests that moved and then changed: the name is the same, and the new file
/// once held the bound version. Such a test has drifted. If it counted as missing,
/// only its removal could be approved.
pub(super) fn follow_earlier_moves(
    snapshot: &Snapshot<'_>,
    baseline: &mut Baseline<'_, '_>,
    sightings: &mut [Sighting<'_>],
) -> Result<()> {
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
        .filter_map(|it| Some(Language::with_scheme(it.binding.scheme.as_deref()?)?.schemes[0]))
        .collect();
    let is_searched =
        |path: &&str| test_language(path).is_some_and(|found| schemes.contains(found.schemes[0]));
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
    let mut past = Past::new(snapshot);
    for sighting in sightings.iter_mut().filter(|it| is_lost(it)) {
        let Some(namesakes) = unbound.get_mut(own_name(sighting.name)) else {
            continue;
        };
        // If the history cannot be read, the test stays missing and still fails.
        let held_it = |guard: &Rc<Guard>| {
            matches!(past.find(&guard.path, sighting.binding.digest), Ok(Some(_)))
                && has_moved(snapshot, &mut past, sighting, guard).unwrap_or(false)
        };
        if let Some(index) = namesakes.iter().position(held_it) {
            let guard = namesakes.remove(index);
            sighting.live = Live::Found(baseline.view(&guard, sighting.name, sighting.binding)?);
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
    let is_ours = |path: &&str| test_language(path).is_some_and(|found| found == language);
    for path in snapshot.paths().filter(is_ours) {
        for guard in snapshot.guards_in(path)?.iter().flatten() {
            tests.entry(guard.digest).or_default().push(guard.clone());
            if let Some(digest) = guard.first_digest() {
                tests.entry(digest).or_default().push(guard.clone());
            }
        }
    }
    Ok(tests)
}
