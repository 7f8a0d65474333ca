//! Go tests, fuzz tests and examples, as `go test` runs them.

mod canonical;
mod constraint;
mod example;
mod literal;
pub(super) mod newer;
mod package;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::tree::{error_at, leaves, line_of, parts, text_of};
use super::{Language, Obstacle, Room, SourceFile, SyntaxError, Test, Tokens};

pub(super) const LANGUAGE: Language = Language {
    schemes: ["go-1", "go-2"],
    extensions: &["go"],
    is_test_path,
    promises_tests: |file| {
        !["func Benchmark", "func Example", "func TestMain"]
            .iter()
            .any(|it| file.text.contains(it))
    },
    stays_in_sight: package::stays_in_sight,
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
    let name = file.name();
    // No setting makes `go test` read a file of another name.
    if !is_test_path(name) {
        return Ok(Vec::new());
    }
    // The grammar wants a line end after the last declaration.
    let source = &format!("{}\n", file.text);
    let (tree, is_newer) = newer::parse(source)?;
    let functions = functions(tree.root_node(), source)?;
    let mut markers = constraint::of_file(name, tree.root_node(), source)?;
    for main in functions.iter().filter(|function| function.is_idle_main()) {
        canonical::write(main.node, source, &mut markers.tokens);
        markers.text.push_str("// TestMain never runs the tests\n");
    }
    let mut obstacles = package::obstacles(file);
    let clause = parts(tree.root_node())
        .first()
        .map(|it| leaves(*it, source));
    if clause.is_some_and(|words| words.last() == Some(&"documentation")) {
        let text = "Go ignores a file of the package `documentation`";
        obstacles.push(Obstacle::fact("documentation", text));
    }
    let (mut tests, mut room, mut suites) = (Vec::new(), Room::new(), HashMap::new());
    for function in &functions {
        let Some(mut test) = function.test(&markers) else {
            continue;
        };
        test.needs_second_scheme = is_newer || function.receiver.is_some();
        test.obstacles.clone_from(&obstacles);
        if let Some(suite) = function.receiver {
            let of_suite = || suite_obstacles(file, &functions, suite);
            test.obstacles
                .extend(suites.entry(suite).or_insert_with(of_suite).iter().cloned());
        }
        room.take_for(&test)?;
        room.take(markers.tokens.len(), test.line)?;
        tests.push(test);
    }
    Ok(tests)
}

/// A suite's methods run only if something runs the suite, and its set-up does not skip.
fn suite_obstacles(
    file: &SourceFile<'_>,
    functions: &[Function<'_>],
    suite: &str,
) -> Vec<Obstacle> {
    let mut found = Vec::new();
    if !package::uses_suite(file, suite) {
        found.push(Obstacle::fact(
            "suite",
            &format!("nothing in its package runs {suite}"),
        ));
    }
    for method in functions.iter().filter(|it| it.receiver == Some(suite)) {
        let name = method.name.to_lowercase();
        if (name.starts_with("setup") || name == "beforetest")
            && leaves(method.node, method.source)
                .iter()
                .any(|it| it.starts_with("Skip"))
        {
            let mut tokens = Tokens::default();
            canonical::write(method.node, method.source, &mut tokens);
            found.push(Obstacle::code(
                &tokens,
                &format!("{} of {suite} can skip it", method.name),
            ));
        }
    }
    found
}

/// The file's functions and methods. The grammar also accepts fragments, which Go does not.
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
                functions.push(Function {
                    node,
                    name,
                    receiver: None,
                    source,
                });
            }
            ("method_declaration", Some(name)) => {
                let (name, receiver) = (text_of(name, source), receiver_of(node, source));
                functions.extend(receiver.map(|_| Function {
                    node,
                    name,
                    receiver,
                    source,
                }));
            }
            (
                "import_declaration" | "const_declaration" | "type_declaration" | "var_declaration",
                _,
            ) => {}
            _ => return Err(error_at(node, "a statement is outside any function")),
        }
    }
    Ok(functions)
}

/// The `T` of `func (t *T[K]) …`.
fn receiver_of<'t>(method: Node<'_>, source: &'t str) -> Option<&'t str> {
    let receiver = *parts(method.child_by_field_name("receiver")?).first()?;
    let words = leaves(receiver.child_by_field_name("type")?, source);
    words.into_iter().find(|it| !matches!(*it, "*" | "("))
}

struct Function<'t> {
    node: Node<'t>,
    name: &'t str,
    /// The type that it is a method of.
    receiver: Option<&'t str>,
    source: &'t str,
}

impl<'t> Function<'t> {
    fn test(&self, markers: &Markers) -> Option<Test> {
        let body = self.node.child_by_field_name("body")?;
        let runs = match self.receiver {
            // testify's take nothing, gocheck's a `*C`, and gRPC's a `*testing.T`.
            Some(_) => {
                self.name.starts_with("Test")
                    && self.node.child_by_field_name("result").is_none()
                    && (self.parameters().is_empty() || self.takes("T") || self.takes("C"))
            }
            None => {
                self.is_named("Test") && self.takes("T") || self.is_named("Fuzz") && self.takes("F")
            }
        };
        let output = match runs {
            true => Tokens::default(),
            false
                if self.receiver.is_none()
                    && self.is_named("Example")
                    && self.parameters().is_empty() =>
            {
                example::output(body, self.source)?
            }
            false => return None,
        };
        let mut tokens = markers.tokens.clone();
        canonical::write(self.node, self.source, &mut tokens);
        tokens.extend(&output);
        let name = Vec::from_iter(self.receiver.into_iter().chain([self.name])).join("::");
        let text = format!("{}{}", markers.text, text_of(self.node, self.source));
        Some(Test::new(name, line_of(self.node), &tokens, text))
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

    fn parameter_name(&self) -> Option<&'t str> {
        let name = self.parameters().pop()?.child_by_field_name("name")?;
        Some(text_of(name, self.source))
    }

    /// A `TestMain` that never touches its `*testing.M`.
    fn is_idle_main(&self) -> bool {
        let body = self.node.child_by_field_name("body");
        let is_used = |(name, body)| leaves(body, self.source).contains(&name);
        self.name == "TestMain"
            && self.receiver.is_none()
            && self.takes("M")
            && !self.parameter_name().zip(body).is_some_and(is_used)
    }
}
