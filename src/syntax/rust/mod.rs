//! Rust tests. The grammar and `syn` only decide whether a file parses: tests are found
//! and digested from its tokens.

mod attributes;
mod canonical;
mod imports;
pub(crate) mod inline;
mod items;
mod lex;
mod literal;
pub(super) mod modules;
mod reach;
mod roots;
mod surroundings;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use items::{Item, Shape};
use lex::TokenTree;
use surroundings::Surroundings;

use super::tree::Refusal;
use super::{Language, Room, SourceFile, SyntaxError, Test, Tokens, tree};

pub(super) const LANGUAGE: Language = Language {
    schemes: ["rust-1", "rust-2"],
    extensions: &["rs"],
    is_test_path: |_| true,
    promises_tests: |file| {
        file.text
            .lines()
            .any(|line| matches!(line.trim(), "#[test]" | "#[tokio::test]"))
    },
    stays_in_sight: |_, _| true,
    tests: find,
};

fn find(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    // Every attribute that makes a test holds one of these. Most files have
    // none, and some of those are broken on purpose.
    if !file.text.contains("test") && !file.text.contains("quickcheck") {
        return Ok(Vec::new());
    }
    let Some((root, surroundings)) = reach::scope_of(file)? else {
        return Ok(Vec::new());
    };
    let mut finder = Finder {
        source: file.text,
        line_ends: memchr::memchr_iter(b'\n', file.text.as_bytes()).collect(),
        uses: HashMap::new(),
        tests: Vec::new(),
        room: Room::new(),
    };
    finder.visit(&lex::trees(file.text)?, "", surroundings)?;
    if !finder.tests.is_empty() {
        let (is_newer, obstacles) = (check(file.text)?, targets::obstacles(file, &root));
        for test in &mut finder.tests {
            (test.needs_second_scheme, test.obstacles) = (is_newer, obstacles.clone());
        }
    }
    Ok(finder.tests)
}

/// Fails for a file that is not Rust. Says whether it is newer than the grammar.
fn check(source: &str) -> Result<bool, SyntaxError> {
    match tree::parse(tree_sitter_rust::LANGUAGE, source) {
        Ok(_) => Ok(false),
        Err(Refusal::Final(error)) => Err(error),
        Err(Refusal::Unknown(error)) => {
            tree::with_deep_stack(|| syn::parse_file(source).map(|_| true).map_err(|_| error))
        }
    }
}

struct Finder<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    /// How often each name was met. Under different `cfg`s, one can repeat.
    uses: HashMap<String, usize>,
    tests: Vec<Test>,
    room: Room,
}

impl Finder<'_> {
    fn visit(
        &mut self,
        trees: &[TokenTree],
        prefix: &str,
        surroundings: Surroundings,
    ) -> Result<(), SyntaxError> {
        let (items, source) = (items::split(trees), self.source);
        let surroundings = surroundings.with(&items, source)?;
        for item in &items {
            let inside = |head| surroundings.entering(item, head, source);
            match item.shape() {
                Shape::Function(name) if item.attributes().any(attributes::makes_test) => {
                    self.add(format!("{prefix}{name}"), item, &surroundings)?;
                }
                Shape::Module(name, Some(inner)) => {
                    self.visit(inner, &format!("{prefix}{name}::"), inside(&[]))?;
                }
                Shape::Wrapper(head, inner) => self.visit(inner, prefix, inside(head))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        mut name: String,
        item: &Item<'_>,
        surroundings: &Surroundings,
    ) -> Result<(), SyntaxError> {
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            name = format!("{name}#{uses}");
        }
        let mut tokens = Tokens::default();
        let markers = surroundings.write(item.all, &mut tokens);
        for attribute in item.attributes().filter(|it| !attributes::is_neutral(it)) {
            tokens.open();
            tokens.extend(&canonical::tokens(attribute));
            tokens.close();
        }
        tokens.extend(&canonical::tokens(item.body));
        let (span, start) = (lex::span(item.all), lex::span(item.body).start);
        let indent = self.source[..span.start]
            .trim_end_matches([' ', '\t'])
            .len();
        let line = self.line_ends.partition_point(|end| *end < start) + 1;
        let test = Test::new(
            name,
            line,
            &tokens,
            markers + &self.source[indent..span.end],
        );
        self.room.take_for(&test)?;
        self.tests.push(test);
        Ok(())
    }
}
