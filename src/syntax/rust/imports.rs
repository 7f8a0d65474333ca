//! The imports of a block, as a set. This is part of the frozen scheme.

use super::items;
use super::lex::{Token, TokenTree};
use crate::syntax::Tokens;

/// Writes the canonical form of token trees.
type Write = fn(&[TokenTree], &mut Tokens);

/// Puts one token for each imported path in front, in order of their digests.
/// An import holds for its whole block, so its place there means nothing.
pub(super) fn hoist(block: &[TokenTree], write: Write) -> Vec<TokenTree> {
    let (mut paths, mut others) = (Vec::new(), Vec::new());
    for item in items::split(block) {
        match item.body {
            [keyword, path @ .., end] if end.is(";") && is_import(keyword, path) => {
                let qualifiers = item.all.len() - path.len() - 1;
                flatten(
                    chain([0; 32], &item.all[..qualifiers], write),
                    path,
                    &mut paths,
                    write,
                );
            }
            _ => others.extend_from_slice(item.all),
        }
    }
    paths.sort_unstable();
    paths.dedup();
    let imports = paths.into_iter().flat_map(|path| {
        let path = Token::Literal("use".to_owned(), path.to_vec());
        [path.into(), TokenTree::mark(";")]
    });
    imports.chain(others).collect()
}

fn is_import(keyword: &TokenTree, path: &[TokenTree]) -> bool {
    keyword.is("use") || (keyword.is("extern") && path.first().is_some_and(|word| word.is("crate")))
}

fn flatten(mut prefix: [u8; 32], mut path: &[TokenTree], paths: &mut Vec<[u8; 32]>, write: Write) {
    if let [.., name, keyword, alias] = path
        && keyword.is("as")
        && name.is(alias.text())
    {
        path = &path[..path.len() - 2];
    }
    for tree in path
        .iter()
        .filter(|tree| !tree.is("::") && !tree.is("self"))
    {
        if let Some(list) = tree.inside('{') {
            let branches = list.split(|tree| tree.is(","));
            for branch in branches.filter(|branch| !branch.is_empty()) {
                flatten(prefix, branch, paths, write);
            }
            return;
        }
        prefix = chain(prefix, std::slice::from_ref(tree), write);
    }
    paths.push(prefix);
}

/// A path is held as a digest, so that many branches do not copy a long prefix.
fn chain(prefix: [u8; 32], trees: &[TokenTree], write: Write) -> [u8; 32] {
    let mut tokens = Tokens::default();
    tokens.string(prefix);
    write(trees, &mut tokens);
    tokens.digest().0
}
