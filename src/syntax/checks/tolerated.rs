//! Edits that change what a test checks, yet that honest work makes often and that hide little.

use std::collections::HashSet;
use std::rc::Rc;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::Check;
use super::term::{Kind, Term};

/// Texts, each with what it became.
pub(super) type Rewording = Vec<(Rc<str>, Rc<str>)>;

const MOST_TEXTS: usize = 4;
const MOST_BYTES: usize = 200;

/// How `new` rewords the example of `old`: an input is among the texts that changed, none of them
/// got shorter, and three quarters of their characters remain.
pub(super) fn rewording(old: &Check, new: &Check) -> Option<Rewording> {
    let [was, is] = [old, new].map(|it| texts(it.steps.iter().chain([&it.claim])));
    let only = |own: &[Rc<str>], other: &[Rc<str>]| {
        let mut seen = HashSet::<_>::from_iter(other.iter().cloned());
        Vec::from_iter(own.iter().filter(|&it| seen.insert(it.clone())).cloned())
    };
    let (lost, gained) = (only(&was, &is), only(&is, &was));
    if lost.len() != gained.len() || lost.len() > MOST_TEXTS {
        return None;
    }
    let (mut all, mut kept) = (0, 0);
    for (was, is) in lost.iter().zip(&gained) {
        if was.is_empty() || is.len() < was.len() || is.len() > MOST_BYTES {
            return None;
        }
        let edits = capture_diff_slices(Algorithm::Myers, was.as_bytes(), is.as_bytes());
        let equal = edits.iter().filter(|it| matches!(it, DiffOp::Equal { .. }));
        kept += equal.map(|it| it.old_range().len()).sum::<usize>();
        all += was.len();
    }
    let parts = old.claim.all().into_iter();
    let inputs = texts(parts.filter(|it| it.kind == Kind::Call).chain(&old.steps));
    let is_of_input = lost.iter().any(|it| inputs.contains(it));
    (is_of_input && kept * 4 >= all * 3).then(|| lost.into_iter().zip(gained).collect())
}

fn texts<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Rc<str>> {
    let whole = Term::of(Kind::List, Vec::from_iter(terms.into_iter().cloned()));
    let texts = whole.all().into_iter().filter(|it| it.kind == Kind::Text);
    texts.map(|it| it.text.clone()).collect()
}

/// Whether `condition` only says "not on Windows". Where it does skip the test, the run says so.
pub(super) fn leaves_out_a_platform(condition: &Term) -> bool {
    let is_among =
        |text: &str, names: &[&str]| names.contains(&&*text.replace('_', "").to_lowercase());
    let stop = condition.kid(0);
    let is_flag = matches!(stop.kind, Kind::Code | Kind::Member)
        && is_among(&stop.text, &["win", "windows", "iswin", "iswindows"]);
    let is_comparison = ["==", "is", "starts"].iter().any(|it| stop.is_op(it))
        && is_among(
            stop.kid(0).last_name(),
            &["platform", "system", "name", "goos"],
        )
        && stop.kid(1).kind == Kind::Text
        && is_among(&stop.kid(1).text, &["win", "win32", "windows", "nt"]);
    condition.is_op("not") && (is_flag || is_comparison)
}
