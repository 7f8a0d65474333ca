//! The markers that apply to a test from around it. This is part of the frozen scheme.

use std::collections::BTreeMap;

use super::items::Item;
use super::lex::{self, Token, TokenTree};
use super::{attributes, canonical};
use crate::syntax::{SyntaxError, Tokens};

/// Redefining one of these disarms the tests that use it, without touching them.
const BUILT_IN: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "matches",
    "panic",
    "test",
    "unreachable",
];

/// Every test repeats the markers around it, so these limits bound the work.
const MAX_MARKERS: usize = 100;
const MAX_SHOWN: usize = 200;

/// Markers by their digests: neither their order nor their level counts.
#[derive(Clone, Default)]
pub(super) struct Surroundings(BTreeMap<[u8; 32], Marker>);

#[derive(Clone)]
struct Marker {
    text: String,
    /// If set, the marker applies only to tests that use this word.
    word: Option<&'static str>,
}

impl Surroundings {
    /// Surroundings with one marker, which states a fact about the file's place.
    pub(super) fn noting(fact: &str) -> Self {
        let mut surroundings = Self::default();
        surroundings.add(
            &[Token::Word(fact.to_owned()).into()],
            &format!("// {fact}"),
            None,
        );
        surroundings
    }

    /// The surroundings inside a module or macro call. `head` is the call's name.
    pub(super) fn entering(&self, item: &Item<'_>, head: &[TokenTree], source: &str) -> Self {
        let mut surroundings = self.clone();
        surroundings.add_attributes(item, source);
        let earlier = item
            .earlier_branches
            .split(TokenTree::is_block)
            .take(MAX_MARKERS + 1);
        for head in earlier.chain([head]).filter(|head| !head.is_empty()) {
            surroundings.add(head, &source[lex::span(head)], None);
        }
        surroundings
    }

    /// Adds the inner attributes and the redefinitions among a module's items.
    pub(super) fn with(mut self, items: &[Item<'_>], source: &str) -> Result<Self, SyntaxError> {
        for item in items {
            if item.body.is_empty() {
                self.add_attributes(item, source);
            }
            for word in BUILT_IN.iter().filter(|word| redefines(item.body, word)) {
                let block = Token::Group('{', item.body.to_vec()).into();
                self.add(&[block], &source[lex::span(item.body)], Some(word));
            }
        }
        if self.0.len() > MAX_MARKERS {
            let problem =
                format!("a module is under more attributes than the limit of {MAX_MARKERS}");
            return Err(SyntaxError { line: 1, problem });
        }
        Ok(self)
    }

    /// Writes the markers that reach `test`, and returns a line for each.
    pub(super) fn write(&self, test: &[TokenTree], tokens: &mut Tokens) -> String {
        let mut lines = String::new();
        for (digest, marker) in &self.0 {
            if marker.word.is_none_or(|word| mentions(test, word)) {
                tokens.string(digest);
                lines.extend([&marker.text, "\n"]);
            }
        }
        lines
    }

    fn add_attributes(&mut self, item: &Item<'_>, source: &str) {
        for attribute in item.attributes().filter(|it| !attributes::is_neutral(it)) {
            let text = format!("#![{}]", &source[lex::span(attribute)]);
            self.add(attribute, &text, None);
        }
    }

    fn add(&mut self, trees: &[TokenTree], text: &str, word: Option<&'static str>) {
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = line.chars().take(MAX_SHOWN).collect();
        self.0
            .insert(canonical::tokens(trees).digest().0, Marker { text, word });
    }
}

fn redefines(body: &[TokenTree], word: &str) -> bool {
    match body {
        [keyword, _, name, ..] if keyword.is("macro_rules") => name.is(word),
        [keyword, path @ ..] if keyword.is("use") => renames_to(path, word),
        _ => false,
    }
}

fn renames_to(path: &[TokenTree], word: &str) -> bool {
    let mut lists = path.iter().filter_map(|tree| tree.inside('{'));
    path.windows(2)
        .any(|pair| pair[0].is("as") && pair[1].is(word))
        || lists.any(|list| renames_to(list, word))
}

fn mentions(trees: &[TokenTree], word: &str) -> bool {
    trees.iter().any(|tree| match &tree.token {
        Token::Group(_, inner) => mentions(inner, word),
        _ => tree.is(word),
    })
}
