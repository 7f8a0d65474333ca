//! Cuts the tokens of a module into its items.

use super::lex::{Token, TokenTree};

pub(super) struct Item<'a> {
    pub all: &'a [TokenTree],
    /// What follows its attributes and visibility. Empty for an inner
    /// attribute, which is an item of its own.
    pub body: &'a [TokenTree],
    /// For an `else` in `cfg_if!`, the branches before it.
    pub earlier_branches: &'a [TokenTree],
}

/// An item ends at a `;` or a block. That cuts `const A: B = B {};` short,
/// which does no harm: the rest is an item that declares nothing.
pub(super) fn split(mut trees: &[TokenTree]) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    let mut chain = trees;
    while !trees.is_empty() {
        if !trees[0].is("else") {
            chain = trees;
        }
        let (start, end) = match trees {
            [hash, bang, _, ..] if hash.is("#") && bang.is("!") => (3, 3),
            _ => bounds(trees),
        };
        let (all, rest) = trees.split_at(end);
        items.push(Item {
            all,
            body: &all[start..],
            earlier_branches: &chain[..chain.len() - trees.len()],
        });
        trees = rest;
    }
    items
}

/// Where the first item's body starts and ends.
fn bounds(trees: &[TokenTree]) -> (usize, usize) {
    let mut body = trees;
    loop {
        body = match body {
            [hash, group, rest @ ..] if hash.is("#") && group.inside('[').is_some() => rest,
            [word, group, rest @ ..] if word.is("pub") && group.inside('(').is_some() => rest,
            [word, rest @ ..] if word.is("pub") => rest,
            _ => break,
        };
    }
    let is_use = body.first().is_some_and(|word| word.is("use"));
    let last = body
        .iter()
        .position(|tree| tree.is(";") || (tree.is_block() && !is_use));
    let start = trees.len() - body.len();
    (start, last.map_or(trees.len(), |last| start + last + 1))
}

/// What an item has to do with tests.
pub(super) enum Shape<'a> {
    Function(&'a str),
    /// With its content, unless that is in another file.
    Module(&'a str, Option<&'a [TokenTree]>),
    /// `include!`, with its path.
    Include(&'a str),
    /// Any other macro call, or a branch of `cfg_if!`: its head, then its content.
    Wrapper(&'a [TokenTree], &'a [TokenTree]),
    Other,
}

impl<'a> Item<'a> {
    /// What stands between the brackets of each attribute.
    pub(super) fn attributes(&self) -> impl Iterator<Item = &'a [TokenTree]> + use<'a> {
        let front = &self.all[..self.all.len() - self.body.len()];
        front.iter().filter_map(|tree| tree.inside('['))
    }

    pub(super) fn shape(&self) -> Shape<'a> {
        let body = match self.body {
            [body @ .., end] if end.is(";") => body,
            body => body,
        };
        let [head @ .., last] = body else {
            return Shape::Other;
        };
        let is_qualifier = |tree: &&TokenTree| {
            matches!(tree.text(), "async" | "const" | "unsafe" | "extern")
                || tree.string().is_some()
        };
        let qualifiers = head.iter().take_while(is_qualifier).count();
        let is_path = |path: &[TokenTree]| path.iter().skip(1).step_by(2).all(|tree| tree.is("::"));
        match (&head[qualifiers..], &last.token) {
            ([word, name, ..], Token::Group('{', _)) if word.is("fn") => {
                Shape::Function(name.text())
            }
            ([word], Token::Word(name)) if word.is("mod") => Shape::Module(name, None),
            ([word, name], Token::Group('{', inner)) if word.is("mod") => {
                Shape::Module(name.text(), Some(inner))
            }
            ([name, _], Token::Group(_, inner)) if name.is("include") => {
                let path = inner.first().and_then(TokenTree::string);
                path.map_or(Shape::Other, Shape::Include)
            }
            ([path @ .., bang], Token::Group(_, inner)) if bang.is("!") && is_path(path) => {
                Shape::Wrapper(head, inner)
            }
            ([word, ..], Token::Group('{', inner)) if word.is("if") || word.is("else") => {
                Shape::Wrapper(head, inner)
            }
            _ => Shape::Other,
        }
    }
}
