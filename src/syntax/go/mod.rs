//! Go tests, fuzz tests and examples, as `go test` runs them.

mod canonical;
mod constraint;
mod example;
mod literal;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use tree_sitter::Node;

use super::tree::{self, error_at, leaves, line_of, parts, text_of};
use super::{Language, SourceFile, SyntaxError, Test, Tokens};

pub(super) const LANGUAGE: Language = Language {
    scheme: "go-1",
    extensions: &["go"],
    is_test_path,
    tests,
};

fn is_test_path(path: &str) -> bool {
    let ignored =
        |part: &str| part.starts_with(['.', '_']) || matches!(part, "testdata" | "vendor");
    path.ends_with("_test.go") && !path.split('/').any(ignored)
}

/// The markers that apply to every test in a file.
#[derive(Clone, Default)]
struct Markers {
    tokens: Tokens,
    text: String,
}

fn tests(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    let name = file.path.rsplit('/').next().unwrap_or_default();
    // No setting makes `go test` read a file of another name.
    if !is_test_path(name) {
        return Ok(Vec::new());
    }
    // The grammar wants a line end after the last declaration.
    let source = &format!("{}\n", file.text);
    let tree = tree::parse(tree_sitter_go::LANGUAGE, source)?;
    let functions = functions(tree.root_node(), source)?;
    let mut markers = constraint::of_file(name, tree.root_node(), source)?;
    for main in functions.iter().filter(|function| function.is_idle_main()) {
        canonical::write(main.node, source, &mut markers.tokens);
        markers.text.push_str("// TestMain never runs the tests\n");
    }
    Ok(functions
        .iter()
        .filter_map(|function| function.test(&markers))
        .collect())
}

/// The file's functions. The grammar also accepts fragments, which Go does not.
fn functions<'t>(root: Node<'t>, source: &'t str) -> Result<Vec<Function<'t>>, SyntaxError> {
    let (mut functions, mut names) = (Vec::new(), HashSet::new());
    let all = parts(root);
    let Some((_, declarations)) = all
        .split_first()
        .filter(|(first, _)| first.kind() == "package_clause")
    else {
        return Err(error_at(root, "the package clause is missing"));
    };
    for &node in declarations {
        match (node.kind(), node.child_by_field_name("name")) {
            ("function_declaration", Some(name)) => {
                let name = text_of(name, source);
                if !names.insert(name) && !matches!(name, "init" | "_") {
                    return Err(error_at(node, "a function is declared twice"));
                }
                functions.push(Function { node, name, source });
            }
            (
                "import_declaration" | "method_declaration" | "const_declaration"
                | "type_declaration" | "var_declaration",
                _,
            ) => {}
            _ => return Err(error_at(node, "a statement is outside any function")),
        }
    }
    Ok(functions)
}

struct Function<'t> {
    node: Node<'t>,
    name: &'t str,
    source: &'t str,
}

impl<'t> Function<'t> {
    fn test(&self, markers: &Markers) -> Option<Test> {
        let body = self.node.child_by_field_name("body")?;
        let runs = (self.is_named("Test") && self.takes("T"))
            || (self.is_named("Fuzz") && self.takes("F"));
        let output = match runs {
            true => Tokens::default(),
            false if self.is_named("Example") && self.parameters().is_empty() => {
                example::output(body, self.source)?
            }
            false => return None,
        };
        let mut tokens = markers.tokens.clone();
        canonical::write(self.node, self.source, &mut tokens);
        tokens.extend(&output);
        Some(Test {
            name: self.name.to_owned(),
            line: line_of(self.node),
            digest: tokens.digest(),
            text: format!("{}{}", markers.text, text_of(self.node, self.source)),
        })
    }

    /// `Testify` is not a test.
    fn is_named(&self, prefix: &str) -> bool {
        let rest = self.name.strip_prefix(prefix);
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    }

    fn parameters(&self) -> Vec<Node<'t>> {
        self.node
            .child_by_field_name("parameters")
            .map(parts)
            .unwrap_or_default()
    }

    /// Whether its one parameter points to a type of this name, from any package.
    fn takes(&self, name: &str) -> bool {
        let [only] = self.parameters()[..] else {
            return false;
        };
        let words = leaves(only, self.source);
        words.contains(&"*") && words.last() == Some(&name)
    }

    /// A `TestMain` that never touches its `*testing.M`.
    fn is_idle_main(&self) -> bool {
        if self.name != "TestMain" || !self.takes("M") {
            return false;
        }
        let name = self
            .parameters()
            .pop()
            .and_then(|only| only.child_by_field_name("name"));
        let body = self.node.child_by_field_name("body");
        !name.zip(body).is_some_and(|(name, body)| {
            leaves(body, self.source).contains(&text_of(name, self.source))
        })
    }
}
