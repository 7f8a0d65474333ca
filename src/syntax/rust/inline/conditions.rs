//! `cfg` conditions that tell a build for tests from any other.

use std::ops::Range;

use crate::syntax::rust::lex::{self, Token, TokenTree};

pub(super) struct Condition {
    /// Its kind and the word after it: enough to know it again in another version.
    pub key: String,
    /// The word `test`.
    pub span: Range<usize>,
}

pub(super) fn needs_test(attribute: &[TokenTree]) -> bool {
    predicate(attribute).is_some_and(|it| decided_by(it, true).is_some())
}

pub(super) fn excludes_test(attribute: &[TokenTree]) -> bool {
    predicate(attribute).is_some_and(|it| decided_by(it, false).is_some())
}

fn predicate(attribute: &[TokenTree]) -> Option<&[TokenTree]> {
    match attribute {
        [word, list] if word.is("cfg") => list.inside('('),
        _ => None,
    }
}

/// The word `test` in a predicate that can hold only if `test` is `wanted`.
fn decided_by(predicate: &[TokenTree], wanted: bool) -> Option<&TokenTree> {
    match predicate {
        [word] if wanted && word.is("test") => Some(word),
        [word, list] if word.is("not") => match list.inside('(')? {
            [word] if !wanted && word.is("test") => Some(word),
            _ => None,
        },
        [word, list] if word.is("all") => {
            let mut parts = list.inside('(')?.split(|it| it.is(","));
            parts.find_map(|part| decided_by(part, wanted))
        }
        _ => None,
    }
}

/// Finds `#[cfg(…)]` and `cfg!(…)` at any depth.
pub(super) fn find(trees: &[TokenTree], found: &mut Vec<Condition>) {
    for (at, tree) in trees.iter().enumerate() {
        let Token::Group(_, inner) = &tree.token else {
            continue;
        };
        let asked = match &trees[..at] {
            [.., hash] if hash.is("#") => predicate(inner),
            [.., word, bang] if word.is("cfg") && bang.is("!") => Some(&inner[..]),
            _ => None,
        };
        let Some(asked) = asked else {
            find(inner, found);
            continue;
        };
        for wanted in [true, false] {
            let mut after = trees[at + 1..].iter().take(8).map(TokenTree::text);
            let is_filler = |it: &&str| matches!(*it, "" | "#" | "pub" | "fn" | "let" | "use");
            found.extend(decided_by(asked, wanted).map(|word| Condition {
                key: match trees[at - 1].text() {
                    "#" => format!("{wanted} {}", after.find(|it| !is_filler(it)).unwrap_or("")),
                    _ => format!("{wanted}!"),
                },
                span: lex::span(std::slice::from_ref(word)),
            }));
        }
    }
}
