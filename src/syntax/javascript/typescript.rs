//! Parses TypeScript around two faults of its grammar. Each repair keeps every
//! byte in its place, so the tree also describes the original text.

use tree_sitter::{Language, Tree};

use super::walk;
use crate::syntax::tree::{self, Refusal};

pub(super) fn parse(grammar: Language, original: &str) -> Result<Tree, Refusal> {
    let (first, text) = match tree::parse(grammar.clone(), original) {
        Ok(first) => (first, original.to_owned()),
        Err(error) => {
            let text = separate_index_signatures(original);
            if text == original {
                return Err(error);
            }
            (tree::parse(grammar.clone(), &text)?, text)
        }
    };
    // The grammar reads `a && b!.c` as `(a && b)!.c`. A non-null mark does
    // nothing at run time, so a space takes its place.
    let mut unmarked = text.clone();
    walk(first.root_node(), |node, _| {
        let mark = node.end_byte().saturating_sub(1)..node.end_byte();
        if node.kind() == "non_null_expression" && text.get(mark.clone()) == Some("!") {
            unmarked.replace_range(mark, " ");
        }
        true
    });
    if unmarked == text {
        return Ok(first);
    }
    tree::parse(grammar, &unmarked)
}

/// In code without semicolons, the grammar joins `[key: string]: T` to the line
/// above. A semicolon goes into its indentation.
fn separate_index_signatures(text: &str) -> String {
    let (mut repaired, mut is_separated) = (String::new(), true);
    for line in text.split_inclusive('\n') {
        let code = line.split("//").next().unwrap_or(line).trim();
        match line.strip_prefix([' ', '\t']) {
            Some(rest) if !is_separated && is_index_signature(code) => repaired.extend([";", rest]),
            _ => repaired += line,
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            is_separated = code.ends_with(['{', ';', ',']);
        }
    }
    repaired
}

fn is_index_signature(code: &str) -> bool {
    let key = code.strip_prefix('[').and_then(|rest| rest.split_once(':'));
    key.is_some_and(|(name, rest)| {
        name.chars().all(|c| c.is_alphanumeric() || c == '_') && rest.contains("]:")
    })
}
