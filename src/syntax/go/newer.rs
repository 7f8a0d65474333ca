//! Parses Go that is newer than its grammar: `new(value)` and methods with type parameters.
//! Each repair keeps every byte in its place, so the tree also describes the original text.

use tree_sitter::Tree;

use crate::syntax::SyntaxError;
use crate::syntax::tree;

/// No type or first line of a method is searched beyond this many bytes.
const REACH: usize = 2000;

/// The tree, and whether it needed a repair.
pub(in crate::syntax) fn parse(source: &str) -> Result<(Tree, bool), SyntaxError> {
    let parse = |text: &str| tree::parse(tree_sitter_go::LANGUAGE, text);
    let refusal = match parse(source) {
        Ok(tree) => return Ok((tree, false)),
        Err(refusal) => refusal,
    };
    let mut text = source.to_owned();
    for (at, _) in source.rmatch_indices("new(") {
        let call =
            closing(&text, at + 3).map(|end| format!("package a\nvar _ = {}\n", &text[at..end]));
        // Under another name, it is an ordinary call.
        if call.is_none_or(|call| parse(&call).is_err()) {
            text.replace_range(at..at + 3, "n_w");
        }
    }
    for (at, _) in source.match_indices("\nfunc (") {
        let name = closing(source, at + 6).unwrap_or(at);
        let is_in_name = |it: char| it.is_alphanumeric() || it == '_' || it == ' ';
        let start = source.len() - source[name..].trim_start_matches(is_in_name).len();
        if source[start..].starts_with('[')
            && let Some(end) = closing(source, start)
        {
            // The type parameters become part of the method's name.
            text.replace_range(start..end, &"_".repeat(end - start));
        }
    }
    if text == source {
        return Err(refusal.into());
    }
    Ok((parse(&text)?, true))
}

/// The end of the brackets that open at `start`.
fn closing(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    let length = text.bytes().skip(start).take(REACH).position(|byte| {
        depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
        depth == 0
    });
    Some(start + length? + 1)
}
