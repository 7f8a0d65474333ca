//! Refuses what the grammar lets through and Python does not.

use tree_sitter::Node;

use super::super::SyntaxError;
use super::super::tree::{error_at, text_of};
use super::parts;

pub(super) fn check(node: Node<'_>, source: &str) -> Result<(), SyntaxError> {
    let parts = parts(node);
    match node.kind() {
        "block" if parts.is_empty() => return Err(error_at(node, "a block is empty")),
        "block" => aligned(&parts, None, source)?,
        "module" => aligned(&parts, Some(""), source)?,
        "print_statement" | "exec_statement" if is_python_2(&parts, source) => {
            return Err(error_at(node, "a Python 2 statement"));
        }
        _ => {}
    }
    parts.into_iter().try_for_each(|part| check(part, source))
}

/// `print >> f, x` and `print (x), y` are expressions in Python 3.
fn is_python_2(arguments: &[Node<'_>], source: &str) -> bool {
    let first = arguments.first().map(|first| text_of(*first, source));
    !first.is_some_and(|text| text.starts_with(['>', '(', '[', '-', '+', '*']))
}

fn aligned<'t>(
    statements: &[Node<'_>],
    mut expected: Option<&'t str>,
    source: &'t str,
) -> Result<(), SyntaxError> {
    for &statement in statements {
        if let Some(found) = indentation(statement, source)
            && *expected.get_or_insert(found) != found
        {
            return Err(error_at(statement, "unexpected indentation"));
        }
    }
    Ok(())
}

/// `None` for a statement that does not start its line.
fn indentation<'t>(statement: Node<'_>, source: &'t str) -> Option<&'t str> {
    let before = source.get(..statement.start_byte())?;
    let rest = before.trim_end_matches([' ', '\t']);
    let starts_line = rest.is_empty() || (rest.ends_with('\n') && !rest.ends_with("\\\n"));
    before.get(rest.len()..).filter(|_| starts_line)
}
