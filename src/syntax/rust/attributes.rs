//! What attributes mean for a test. Each function takes what stands between an
//! attribute's brackets. The list of neutral ones is part of the frozen scheme.

use super::lex::TokenTree;

/// The last parts of the paths of attributes that make a test.
const TEST: &[&str] = &[
    "test",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
    "property_test",
    "wasm_bindgen_test",
];

/// Attributes that cannot stop a test from running or failing. Any other counts.
const NEUTRAL: &[&str] = &[
    "allow",
    "clippy",
    "coverage",
    "crate_name",
    "crate_type",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "feature",
    "forbid",
    "macro_use",
    "no_std",
    "path",
    "recursion_limit",
    "rustfmt",
    "type_length_limit",
    "warn",
];

pub(super) fn makes_test(attribute: &[TokenTree]) -> bool {
    applied(attribute).iter().any(|attribute| {
        let path = attribute
            .iter()
            .take_while(|tree| !matches!(tree.text(), "" | "="));
        path.last().is_some_and(|name| TEST.contains(&name.text()))
    })
}

pub(super) fn is_neutral(attribute: &[TokenTree]) -> bool {
    // A `#[path]` inside `cfg_attr` decides which file is compiled, so it counts.
    let is_conditional = arguments(attribute, "cfg_attr").is_some();
    applied(attribute).iter().all(|attribute| {
        let name = attribute.first().map_or("", TokenTree::text);
        (NEUTRAL.contains(&name) && !(is_conditional && name == "path"))
            || matches!(arguments(attribute, "cfg"), Some([word]) if word.is("test"))
    })
}

/// The files that `#[path]` may name.
pub(super) fn paths(attribute: &[TokenTree]) -> impl Iterator<Item = &str> {
    applied(attribute)
        .into_iter()
        .filter_map(|attribute| match attribute {
            [name, _, value] if name.is("path") => value.string(),
            _ => None,
        })
}

/// The attribute itself, or those that a `cfg_attr` may apply.
fn applied(attribute: &[TokenTree]) -> Vec<&[TokenTree]> {
    let Some(list) = arguments(attribute, "cfg_attr") else {
        return vec![attribute];
    };
    let parts = list.split(|tree| tree.is(",")).skip(1);
    parts
        .filter(|part| !part.is_empty())
        .flat_map(applied)
        .collect()
}

fn arguments<'a>(attribute: &'a [TokenTree], name: &str) -> Option<&'a [TokenTree]> {
    match attribute {
        [word, list] if word.is(name) => list.inside('('),
        _ => None,
    }
}
