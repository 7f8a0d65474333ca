//! Where divergent copies differ: in which columns, and on request in which rows.

use std::collections::{BTreeMap, HashMap};

use super::pair::{Overlap, Pair};
use super::{Divergence, Reached};
use crate::check::source::rows::{self, Ids, Joined};
use crate::check::source::{MAX_LISTED, Probe, bounded, side_by_side};

/// Holds the rows against each other, and clears the pairs in which none differs.
pub(super) fn join<'a>(
    reached: &[Reached<'a>],
    pairs: &mut [Pair],
    among: Option<&Ids>,
    probe: &Probe<'a>,
) -> Result<Joined<'a>, String> {
    let sides = Vec::from_iter(reached.iter().filter_map(|it| it.side(probe)));
    if sides.len() < 2 {
        return Err("that takes two sources that give their rows".to_owned());
    }
    let joined = rows::join(&sides, among).map_err(|failure| failure.cause)?;
    // Categories are not among the rows' cells, so the rows do not answer for them.
    let has_rows_to_blame =
        |it: &Pair| it.differs_in("content_hash") || !it.differs_in("categories_hash");
    let agrees =
        |it: &&mut Pair| joined.agreeing.contains(&[it.a.name, it.b.name]) && has_rows_to_blame(it);
    pairs.iter_mut().filter(agrees).for_each(Pair::clear);
    Ok(joined)
}

/// Names the columns whose values differ, and those that have two names. Where the rows
/// have not told, that takes a second reading of each pair that has the same ids.
pub(super) fn name_columns(pairs: &[Pair], divergence: &mut Divergence, probe: &Probe) {
    let has_same_ids = |it: &&Pair| !it.differs_in("id_set_hash");
    let unpaired = |it: &&Pair| it.overlap == Overlap::Ids;
    let unexplained = |it: &&Pair| divergence.rows.is_none() && it.differs_in("content_hash");
    let wanted = Vec::from_iter(
        pairs
            .iter()
            .filter(has_same_ids)
            .filter(|it| unpaired(it) || unexplained(it)),
    );
    let sources = BTreeMap::from_iter(
        wanted
            .iter()
            .flat_map(|it| [it.a, it.b])
            .map(|it| (it.name, it)),
    );
    let read = side_by_side(&Vec::from_iter(sources.into_values()), |it| {
        let sums = rows::column_sums(
            it.declared.source.table()?,
            &Probe {
                scope: it.scope,
                ..*probe
            },
        )
        .ok()?;
        Some((
            it.name,
            Vec::from_iter(it.columns()?.content.iter().zip(sums)),
        ))
    });
    let sums: HashMap<_, _> = read.into_iter().flatten().collect();
    let sums_of = |it: &Reached| sums.get(it.name).map_or(&[][..], Vec::as_slice);

    let spelled = pairs.iter().flat_map(Pair::spelled_apart);
    let mut names: Vec<_> = spelled.map(|(name, _)| bounded(name)).collect();
    names.extend(
        divergence
            .rows
            .iter()
            .flat_map(|it| &it.by_column)
            .map(|it| it.column.clone()),
    );
    for Pair { a, b, .. } in wanted.iter().copied().filter(|it| !unpaired(it)) {
        let both = sums_of(a).iter().zip(sums_of(b));
        names.extend(
            both.filter(|(a, b)| a.1 != b.1)
                .map(|(it, _)| bounded(it.0)),
        );
    }
    let once_each = names
        .into_iter()
        .rev()
        .map(|name| (name.to_ascii_lowercase(), name));
    divergence.columns = BTreeMap::from_iter(once_each)
        .into_values()
        .take(MAX_LISTED)
        .collect();

    let first = pairs.first().map(|it| it.a.name);
    for Pair { a, b, .. } in pairs
        .iter()
        .filter(unpaired)
        .filter(|it| Some(it.a.name) == first)
    {
        let alone = |own: &Reached, other: &Reached| {
            let [own, other] =
                [own, other].map(|it| it.columns().map_or(Vec::new(), |it| it.by_name().to_vec()));
            Vec::from_iter(
                own.into_iter()
                    .filter(|name| !other.iter().any(|it| it.eq_ignore_ascii_case(name))),
            )
        };
        let sum = |source: &Reached, name: &String| {
            sums_of(source)
                .iter()
                .find(|it| it.0 == name)
                .map(|it| it.1)
        };
        let (mut ours, theirs, mut renames) = (alone(a, b), alone(b, a), BTreeMap::new());
        let mut rest = Vec::new();
        for name in theirs {
            match ours
                .iter()
                .position(|it| sum(a, it).is_some() && sum(a, it) == sum(b, &name))
            {
                Some(at) => _ = renames.insert(name, ours.remove(at)),
                None => rest.push(name),
            }
        }
        if let ([ours], [theirs]) = (&ours[..], &rest[..]) {
            renames.insert(theirs.clone(), ours.clone());
        }
        let stored =
            |(from, to): (String, String)| Some((b.columns()?.stored(&from).to_owned(), to));
        let renames = BTreeMap::from_iter(renames.into_iter().take(MAX_LISTED).filter_map(stored));
        divergence
            .renames
            .extend((!renames.is_empty()).then(|| (b.name.to_owned(), renames)));
    }
}
