//! Rust tests. The grammar only decides whether a file parses: tests are found
//! and digested from its tokens.

mod attributes;
mod canonical;
mod imports;
mod items;
mod lex;
mod literal;
mod reach;
mod roots;
mod surroundings;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use items::{Item, Shape};
use lex::TokenTree;
use surroundings::Surroundings;

use super::{Language, SourceFile, SyntaxError, Test, Tokens, tree};

pub(super) const LANGUAGE: Language = Language {
    scheme: "rust-1",
    extensions: &["rs"],
    is_test_path: |_| true,
    tests: find,
};

fn find(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    // Every attribute that makes a test holds one of these. Most files have
    // none, and some of those are broken on purpose.
    if !file.text.contains("test") && !file.text.contains("quickcheck") {
        return Ok(Vec::new());
    }
    let Some(surroundings) = reach::scope_of(file)? else {
        return Ok(Vec::new());
    };
    let mut finder = Finder {
        source: file.text,
        line_ends: memchr::memchr_iter(b'\n', file.text.as_bytes()).collect(),
        uses: HashMap::new(),
        tests: Vec::new(),
    };
    finder.visit(&lex::trees(file.text)?, "", surroundings)?;
    if !finder.tests.is_empty() {
        tree::parse(tree_sitter_rust::LANGUAGE, file.text)?;
    }
    Ok(finder.tests)
}

struct Finder<'a> {
    source: &'a str,
    line_ends: Vec<usize>,
    /// How often each name was met. Under different `cfg`s, one can repeat.
    uses: HashMap<String, usize>,
    tests: Vec<Test>,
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
                    self.add(format!("{prefix}{name}"), item, &surroundings);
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

    fn add(&mut self, mut name: String, item: &Item<'_>, surroundings: &Surroundings) {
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
        self.tests.push(Test {
            name,
            line: self.line_ends.partition_point(|end| *end < start) + 1,
            digest: tokens.digest(),
            text: markers + &self.source[indent..span.end],
        });
    }
}
