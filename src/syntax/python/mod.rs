//! Python tests, as pytest and unittest collect them.

mod canonical;
mod collect;
mod discovery;
mod hooks;
mod literal;
mod marker;
mod namespace;
mod outline;
mod precedence;
#[cfg(test)]
mod tests;
mod validity;

use tree_sitter::Node;

use super::mend::{Grammar, Parsed};
use super::tree::{Refusal, parts};
use super::{Language, SourceFile, SyntaxError, Test, tree};

pub(super) const LANGUAGE: Language = Language {
    schemes: ["python-1", "python-2"],
    extensions: &["py"],
    is_test_path: discovery::is_test_path,
    promises_tests: discovery::promises_tests,
    stays_in_sight: discovery::stays_in_sight,
    tests,
};

fn tests(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    // Python ends a line at a lone CR. The grammar does not, so code could hide in a comment.
    let text = file.text.replace('\r', "\n");
    let parsed = parse(&text)?;
    let module = namespace::Module::read(parsed.tree.root_node(), &parsed.text)?;
    let name = file.name();
    let only_unittest = discovery::is_for_unittest(name) && !discovery::pytest_reads(name);
    let mut tests = collect::tests(&module, only_unittest, &hooks::above(file))?;
    let has_lone_cr = file.text.contains('\r');
    for test in &mut tests {
        test.needs_second_scheme = has_lone_cr;
    }
    Ok(parsed.restore(tests))
}

pub(super) fn parse(source: &str) -> Result<Parsed<'_>, SyntaxError> {
    let grammar = Grammar {
        parse: &|text| {
            let tree = tree::parse(tree_sitter_python::LANGUAGE, text)?;
            validity::check(tree.root_node(), text).map_err(Refusal::Unknown)?;
            Ok(tree)
        },
        outline: &outline::of,
        lead_in: outline::lead_in,
        terminator: "",
        may_skip: |word| {
            marker::SKIPS.contains(&word)
                || marker::SWITCHES.contains(&word)
                || word.starts_with("test")
        },
    };
    Parsed::of(source, &grammar)
}

/// What is inside any number of wrapping parentheses.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    if matches!(node.kind(), "parenthesized_expression" | "tuple_pattern")
        && let [_, inner, _] = tree::children(node)[..]
    {
        return unwrapped(inner);
    }
    node
}

/// The names in `a.b.c`. Whatever is not a name is an empty one.
fn dotted<'t>(node: Node<'_>, source: &'t str) -> Vec<&'t str> {
    let node = unwrapped(node);
    match (node.kind(), &parts(node)[..]) {
        ("identifier", _) => vec![tree::text_of(node, source)],
        ("attribute", &[object, name]) => [dotted(object, source), dotted(name, source)].concat(),
        _ => vec![""],
    }
}

/// The `c` of `a.b.c`, of `a.b.c(…)` and of `a.b.c[…]`.
fn last_name<'t>(node: Node<'_>, source: &'t str) -> &'t str {
    let node = unwrapped(node);
    let named = match node.kind() {
        "call" | "subscript" => node.child(0).unwrap_or(node),
        _ => node,
    };
    dotted(named, source).pop().unwrap_or_default()
}
