//! Which row is held against which, where several have one id.

use super::cell::id_order;
use super::spool::Kept;

/// Up to this many unequal rows of one id, every way to pair them is tried.
const MOST_TRIED: usize = 64;

/// Pairs the rows off that have no equal on the other side. One that is merely there more
/// often is left out. `is_near` says whether two agree within their tolerances.
pub(super) fn each_unequal<'r>(
    [a, b]: [&[Kept<'r>]; 2],
    is_near: Option<impl Fn(&[u8], &[u8]) -> bool>,
    mut visit: impl FnMut(&'r [u8], &'r [u8]),
) {
    if let ([a], [b]) = (a, b) {
        return visit(a.content, b.content);
    }
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let mut rest = b.iter().map(|it| it.content).peekable();
    for row in a.iter().map(|it| it.content) {
        theirs.extend(std::iter::from_fn(|| rest.next_if(|it| *it < row)));
        ours.extend(rest.next_if_eq(&row).is_none().then_some(row));
    }
    theirs.extend(rest);
    ours.sort_by(|a, b| id_order(a, b));
    theirs.sort_by(|a, b| id_order(a, b));
    if let Some(is_near) = is_near.filter(|_| ours.len().max(theirs.len()) <= MOST_TRIED) {
        remove_near(&mut ours, &mut theirs, is_near);
    }
    let lacks =
        |side: &[Kept], row: &[u8]| side.binary_search_by(|it| it.content.cmp(row)).is_err();
    for at in 0..ours.len().max(theirs.len()) {
        match (ours.get(at), theirs.get(at)) {
            (Some(ours), Some(theirs)) => visit(ours, theirs),
            (Some(ours), None) if lacks(b, ours) => visit(ours, b[0].content),
            (None, Some(theirs)) if lacks(a, theirs) => visit(a[0].content, theirs),
            _ => {}
        }
    }
}

/// Removes as many pairs of near rows as there can be.
fn remove_near(
    ours: &mut Vec<&[u8]>,
    theirs: &mut Vec<&[u8]>,
    is_near: impl Fn(&[u8], &[u8]) -> bool,
) {
    let near =
        |row: &&[u8]| Vec::from_iter((0..theirs.len()).filter(|at| is_near(row, theirs[*at])));
    let near = Vec::from_iter(ours.iter().map(near));
    let mut partners = vec![None; theirs.len()];
    let mut is_paired = Vec::from_iter(
        (0..ours.len())
            .map(|it| find_partner(it, &near, &mut partners, &mut vec![false; theirs.len()])),
    )
    .into_iter();
    ours.retain(|_| is_paired.next() == Some(false));
    let mut partners = partners.into_iter();
    theirs.retain(|_| partners.next() == Some(None));
}

/// A row that has a partner gives it up only for another.
fn find_partner(
    row: usize,
    near: &[Vec<usize>],
    partners: &mut [Option<usize>],
    is_tried: &mut [bool],
) -> bool {
    let found = near[row].iter().copied().find(|&other| {
        !std::mem::replace(&mut is_tried[other], true)
            && partners[other].is_none_or(|it| find_partner(it, near, partners, is_tried))
    });
    found.map(|other| partners[other] = Some(row)).is_some()
}
