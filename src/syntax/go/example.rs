//! An example's `// Output:` comment, which is its assertion.

use tree_sitter::Node;

use super::super::Tokens;
use super::super::tree::text_of;

/// The output that an example expects. Without one, `go test` does not run it.
pub(super) fn output(body: Node<'_>, source: &str) -> Option<Tokens> {
    let mut all = Vec::new();
    comments(body, &mut all);
    let last = all
        .chunk_by(|a, b| are_one_group(*a, *b, source))
        .next_back()?;
    let mut lines: Vec<_> = last
        .iter()
        .flat_map(|&comment| lines(text_of(comment, source)))
        .collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let text = lines.join("\n");
    let (label, expected) = text.trim_start().split_once(':')?;
    let label = label.to_ascii_lowercase();
    if !matches!(label.as_str(), "output" | "unordered output") {
        return None;
    }
    let mut tokens = Tokens::default();
    tokens.word(&label);
    tokens.string(expected.trim());
    Some(tokens)
}

fn comments<'t>(node: Node<'t>, found: &mut Vec<Node<'t>>) {
    if node.kind() == "comment" {
        found.push(node);
    }
    for child in node.children(&mut node.walk()) {
        comments(child, found);
    }
}

/// Code or a blank line ends a group, and so does the end of a line that has code.
fn are_one_group(first: Node<'_>, second: Node<'_>, source: &str) -> bool {
    let between = source
        .get(first.end_byte()..second.start_byte())
        .unwrap_or_default();
    let before = source.get(..first.start_byte()).unwrap_or_default();
    let starts_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
    between.trim().is_empty() && between.matches('\n').count() <= usize::from(starts_line)
}

fn lines(comment: &str) -> Vec<&str> {
    if let Some(line) = comment.strip_prefix("//") {
        return vec![line.strip_prefix(' ').unwrap_or(line).trim_end()];
    }
    // gofmt indents the lines of a block comment afresh.
    let inside = comment.get(2..comment.len().saturating_sub(2));
    inside.unwrap_or_default().lines().map(str::trim).collect()
}
