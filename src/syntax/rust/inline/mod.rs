//! Takes a file apart into its code and what only tests compile, so that one version's
//! tests can be put into another version's code.

mod conditions;
mod splice;
mod uses;

use std::collections::BTreeSet;
use std::ops::Range;

use super::attributes;
use super::items::{self, Item, Shape};
use super::lex::{self, TokenTree};
use crate::syntax::project::{join, name_of, parent};

pub(crate) use splice::splice;

/// One version of a file.
pub(crate) struct Parts<'s> {
    source: &'s str,
    /// The file itself first, then each `mod`, `impl`, `trait` and macro block of its code.
    scopes: Vec<Scope>,
    /// Each place where the code asks whether it is compiled for tests.
    conditions: Vec<conditions::Condition>,
}

struct Scope {
    /// The heads of the blocks around it.
    place: Vec<String>,
    /// Where an item can be added.
    end: usize,
    pieces: Vec<Piece>,
}

/// An item.
struct Piece {
    span: Range<usize>,
    is_for_tests: bool,
    /// Whether tests are compiled without it.
    is_not_for_tests: bool,
    /// What it defines, unless it is a `use`.
    name: Option<String>,
    imports: Vec<uses::Import>,
    /// The test functions in it.
    tests: Vec<String>,
    /// For `mod name;`, its `#[path]` if it has one.
    file: Option<Option<String>>,
}

impl<'s> Parts<'s> {
    /// `None` if the file's brackets or strings do not close.
    pub(crate) fn of(source: &'s str) -> Option<Self> {
        let mut parts = Self {
            source,
            scopes: Vec::new(),
            conditions: Vec::new(),
        };
        parts.visit(&lex::trees(source).ok()?, Vec::new(), source.len());
        Some(parts)
    }

    fn visit(&mut self, trees: &[TokenTree], place: Vec<String>, end: usize) {
        let at = self.scopes.len();
        self.scopes.push(Scope {
            place: place.clone(),
            end,
            pieces: Vec::new(),
        });
        let items = whole_items(trees);
        let all_for_tests = (items.iter())
            .any(|it| it.body.is_empty() && it.attributes().any(conditions::needs_test));
        for item in items.iter().filter(|it| !it.body.is_empty()) {
            let is_marked = |it| conditions::needs_test(it) || attributes::makes_test(it);
            let mut tests = Vec::new();
            tests_in(item, &mut tests);
            let is_macro_of_tests = matches!(item.shape(), Shape::Wrapper(head, _)
                if !tests.is_empty() && head.iter().any(|it| it.text().contains("test")));
            let is_for_tests =
                all_for_tests || is_macro_of_tests || item.attributes().any(is_marked);
            let path = item.attributes().flat_map(attributes::paths).next();
            let span = self.with_docs(lex::span(item.all));
            self.scopes[at].pieces.push(Piece {
                span,
                is_for_tests,
                is_not_for_tests: item.attributes().any(conditions::excludes_test),
                name: defined_by(item.body),
                imports: uses::imports(item.body),
                tests,
                file: matches!(item.shape(), Shape::Module(_, None))
                    .then(|| path.map(str::to_owned)),
            });
            match block_of(item) {
                _ if is_for_tests => {}
                Some((head, inner)) => {
                    conditions::find(&item.all[..item.all.len() - 1], &mut self.conditions);
                    let place = [&place[..], &[head]].concat();
                    self.visit(inner, place, lex::span(item.all).end - 1);
                }
                None => conditions::find(item.all, &mut self.conditions),
            }
        }
    }

    /// A doc comment is an attribute: left behind, it would land on another item or on none.
    fn with_docs(&self, mut span: Range<usize>) -> Range<usize> {
        loop {
            let before = self.source[..span.start].trim_end();
            let line = before.rfind('\n').map_or(0, |at| at + 1);
            if !before[line..].trim_start().starts_with("///") {
                return span;
            }
            span.start = line;
        }
    }

    fn pieces(&self, for_tests: bool) -> impl Iterator<Item = (&Scope, &Piece)> {
        let all = self.scopes.iter();
        all.flat_map(|scope| scope.pieces.iter().map(move |piece| (scope, piece)))
            .filter(move |it| it.1.is_for_tests == for_tests)
    }

    /// The text of each item that only tests compile.
    pub(crate) fn test_items(&self) -> Vec<&'s str> {
        let spans = self.pieces(true).map(|it| it.1.span.clone());
        spans.map(|span| &self.source[span]).collect()
    }

    /// Whether each of those items is a test, or a module with tests.
    pub(crate) fn has_only_tests(&self) -> bool {
        self.pieces(true).all(|it| !it.1.tests.is_empty())
    }

    /// The file without those items.
    pub(crate) fn code(&self) -> String {
        let edits = self
            .pieces(true)
            .map(|it| (it.1.span.clone(), String::new()));
        splice::edited(self.source, edits.collect())
    }

    pub(crate) fn test_names(&self) -> BTreeSet<&str> {
        let names = self.pieces(true).flat_map(|it| &it.1.tests);
        names.map(String::as_str).collect()
    }

    pub(crate) fn code_names(&self) -> BTreeSet<&str> {
        let names = self.pieces(false).map(|it| it.1.name.as_deref());
        names.flatten().collect()
    }

    /// A key for each place where the code asks whether it is compiled for tests.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &str> {
        self.conditions.iter().map(|it| it.key.as_str())
    }

    /// Where the modules are that have their own files, if this file is at `path`: those
    /// that only tests compile, or the others. Each is a file's path without `.rs`, and a folder.
    pub(crate) fn modules(&self, path: &str, for_tests: bool) -> Vec<String> {
        let is_root = matches!(name_of(path), "mod.rs" | "lib.rs" | "main.rs")
            || matches!(name_of(parent(path)), "bin" | "examples" | "benches");
        let own = if is_root {
            parent(path)
        } else {
            path.trim_end_matches(".rs")
        };
        let module = |(scope, piece): (&Scope, &Piece)| {
            let inner = scope.place.iter().filter_map(|it| it.strip_prefix("mod "));
            let folder = inner.fold(own.to_owned(), |folder, name| join(&folder, name));
            let Some(file) = piece.file.as_ref()? else {
                return Some(join(&folder, piece.name.as_ref()?.strip_prefix("mod ")?));
            };
            let file = join(if folder == own { parent(path) } else { &folder }, file);
            Some(
                file.trim_end_matches("/mod.rs")
                    .trim_end_matches(".rs")
                    .to_owned(),
            )
        };
        self.pieces(for_tests).filter_map(module).collect()
    }
}

/// As [`items::split`], but a `const`, `static` or `type` goes on to its `;`.
fn whole_items(trees: &[TokenTree]) -> Vec<Item<'_>> {
    let (mut whole, mut start, mut end) = (Vec::new(), 0, 0);
    let mut open = None;
    for item in items::split(trees) {
        end += item.all.len();
        let is_value = |it: &[TokenTree]| {
            matches!(it, [word, ..] if matches!(word.text(), "const" | "static" | "type"))
                && !it.iter().take(4).any(|word| word.is("fn"))
        };
        if open.is_none() && is_value(item.body) {
            open = Some(end - item.body.len());
        }
        if open.is_some() && end < trees.len() && !trees[end - 1].is(";") {
            continue;
        }
        whole.push(match open.take() {
            Some(body) => Item {
                all: &trees[start..end],
                body: &trees[body..end],
                earlier_branches: &[],
            },
            None => item,
        });
        start = end;
    }
    whole
}

fn tests_in(item: &Item<'_>, names: &mut Vec<String>) {
    match item.shape() {
        Shape::Function(name) if item.attributes().any(attributes::makes_test) => {
            names.push(name.to_owned());
        }
        Shape::Module(_, Some(inner)) | Shape::Wrapper(_, inner) => {
            (items::split(inner).iter()).for_each(|item| tests_in(item, names));
        }
        _ => {}
    }
}

/// The head and the content of an item that holds items.
fn block_of<'a>(item: &Item<'a>) -> Option<(String, &'a [TokenTree])> {
    let (last, head) = item.body.split_last()?;
    let first = head.iter().find(|it| !it.is("unsafe"))?;
    let holds_items = matches!(first.text(), "mod" | "impl" | "trait")
        || matches!(item.shape(), Shape::Wrapper(..));
    Some((words(head), last.inside('{').filter(|_| holds_items)?))
}

/// A name, after `mod ` or `macro ` where that has its own namespace, or an `impl`'s head.
fn defined_by(body: &[TokenTree]) -> Option<String> {
    let is_qualifier = |it: &&TokenTree| {
        matches!(
            it.text(),
            "" | "async" | "const" | "unsafe" | "extern" | "static" | "mut"
        )
    };
    let rest = &body[body.iter().take_while(is_qualifier).count()..];
    let text = |at: usize| rest.get(at).map(TokenTree::text);
    Some(match text(0)? {
        "fn" | "struct" | "enum" | "union" | "trait" | "type" | "crate" => text(1)?.to_owned(),
        "mod" => format!("mod {}", text(1)?),
        "macro_rules" => format!("macro {}", text(2)?),
        "impl" if rest.iter().any(|it| it.is("for")) => words(rest),
        name if name != "_" && text(1) == Some(":") => name.to_owned(),
        _ => return None,
    })
}

fn words(trees: &[TokenTree]) -> String {
    let words = trees
        .iter()
        .map(TokenTree::text)
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join(" ")
}
