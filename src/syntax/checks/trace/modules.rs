//! Finds what a file imports. The test side's files are loaded; the code's are only named.

use super::super::is_test_side;
use super::{Dialect, Kind, Scope, Term, Tracer, synonyms};
use crate::syntax::SourceFile;
use crate::syntax::project::{folders, join, name_of, parent};

/// JavaScript's modules whose members are known by their own names.
const RUNNERS: &[&str] = &[
    "@jest/globals",
    "@playwright/test",
    "bun:test",
    "chai",
    "mocha",
    "node:test",
    "vitest",
];
const ENDINGS: &[&str] = &[
    "",
    ".ts",
    ".js",
    ".tsx",
    ".jsx",
    ".mjs",
    ".cjs",
    ".mts",
    "/index.ts",
    "/index.js",
];

impl Tracer<'_> {
    pub(super) fn load_roots(&mut self, path: &str, set_up: &[String]) {
        let mut before = match self.dialect {
            Dialect::Python => Vec::from_iter(
                folders(path)
                    .flat_map(|it| ["conftest.py", "__init__.py"].map(|name| join(it, name))),
            ),
            Dialect::JavaScript => set_up.to_vec(),
            _ => Vec::new(),
        };
        before.retain(|it| is_test_side(it) && self.exists(it));
        for other in before.iter().rev() {
            let scope = self.load(other, std::slice::from_ref(other));
            let plugins = self.get(scope, "pytest_plugins").map(|it| it.kids.clone());
            for plugin in plugins.unwrap_or_default() {
                let plugin = self.inside(scope, |it| {
                    it.import(&Term::new(Kind::Import, &plugin.text, []))
                });
                if let Kind::Scope(plugin) = plugin.kind {
                    self.roots.push(plugin);
                }
            }
            self.roots.push(scope);
        }
        let own = match self.dialect {
            Dialect::Go => self.load_package(parent(path), "_test.go"),
            _ => self.load(path, &[path.to_owned()]),
        };
        self.roots.push(own);
    }

    fn exists(&self, path: &str) -> bool {
        self.project.text(path).is_some()
    }

    fn load_package(&mut self, folder: &str, ending: &str) -> usize {
        let mut files = self.project.files_in(folder);
        files.retain(|it| it.ends_with(ending));
        self.load(folder, &files)
    }

    fn load(&mut self, key: &str, files: &[String]) -> usize {
        if let Some(&scope) = self.modules.get(key) {
            return scope;
        }
        let (scope, path) = (
            self.scopes.len(),
            files.first().map_or(key, String::as_str).into(),
        );
        self.scopes.push(Scope {
            path,
            ..Scope::default()
        });
        self.modules.insert(key.to_owned(), scope);
        let outer = (
            std::mem::take(&mut self.run.active),
            std::mem::take(&mut self.run.branches),
        );
        self.files.extend_from_slice(files);
        for path in files {
            let (text, project) = (&self.project.text(path).unwrap_or_default(), self.project);
            match self.library.code(&SourceFile {
                path,
                text,
                project,
            }) {
                Some(code) if matches!(self.dialect, Dialect::Go | Dialect::Rust) => {
                    self.inside(scope, |it| it.items(&code, is_test_side(path)));
                }
                Some(code) => drop(self.inside(scope, |it| it.block(&code))),
                None => self.run.is_cut_short = true,
            }
            self.run.leaving = None;
        }
        (self.run.active, self.run.branches) = outer;
        scope
    }

    /// Declarations whose order does not matter. In a file of code, only those for tests.
    fn items(&mut self, code: &Term, is_for_tests: bool) {
        let scope = self.run.scope;
        for item in &code.kids {
            let mut marks = item.kids.iter().skip(1).flat_map(Term::all);
            let is_for_tests = is_for_tests
                || item.kind != Kind::Let && marks.any(|it| it.last_name().contains("test"));
            match item.kind {
                Kind::TooDeep => drop(self.give_up()),
                Kind::Module => drop(self.inline_module(item, is_for_tests)),
                Kind::Definition if &*item.text == "init" && self.dialect == Dialect::Go => {
                    let hook = self.define(item, scope);
                    self.scopes[scope].hooks.push((false, hook));
                }
                Kind::Definition if is_for_tests => drop(self.define(item, scope)),
                Kind::Class
                    if is_for_tests && item.kids[1].kind == Kind::Block && self.run.depth < 64 =>
                {
                    drop(self.class(item))
                }
                Kind::Let
                    if item.kids[0].kind == Kind::Name
                        && &*item.kids[0].text != "*"
                        && (is_for_tests || item.kids[1].kind == Kind::Import) =>
                {
                    let value = self.closure(Kind::Deferred, &item.kids[1], Vec::new());
                    self.set(scope, &item.kids[0].text, value);
                }
                _ => {}
            }
        }
        // These may name a module that is declared further down.
        for item in code.kids.iter().filter(|it| it.kind == Kind::Let) {
            if is_for_tests && (item.kids[0].kind != Kind::Name || &*item.kids[0].text == "*") {
                self.value(item);
            }
        }
    }

    pub(super) fn inline_module(&mut self, code: &Term, is_for_tests: bool) -> Term {
        let scope = self.new_scope(self.run.scope);
        let module = Term::of(Kind::Scope(scope), []);
        self.set(self.run.scope, &code.text, module.clone());
        self.run.depth += 1;
        if self.spend(1) {
            self.inside(scope, |it| it.items(&code.kids[0], is_for_tests));
        }
        self.run.depth -= 1;
        module
    }

    pub(super) fn import(&mut self, code: &Term) -> Term {
        let (from, name) = (self.scopes[self.run.scope].path.clone(), &*code.text);
        let module = match self.dialect {
            Dialect::Python => self.python_module(&from, name),
            Dialect::JavaScript => self.script_module(&from, name),
            Dialect::Go => self.go_package(&from, name),
            Dialect::Rust => self.rust_module(name).unwrap_or_else(|| Term::name(name)),
        };
        match code.kids.first().map(|it| &*it.text) {
            None => module,
            Some("default") if module.is(Kind::Name, "node:test") => Term::name("test"),
            Some("default") if matches!(module.kind, Kind::Name | Kind::Member) => module,
            Some(member) if module.kind == Kind::Name && RUNNERS.contains(&name) => {
                synonyms::name(self.dialect, Term::name(member))
            }
            Some(member) => self.member(&module, member),
        }
    }

    fn file_module(&mut self, path: &str) -> Term {
        if is_test_side(path) && Dialect::of(path).is_some() {
            return Term::of(Kind::Scope(self.load(path, &[path.to_owned()])), []);
        }
        let stem = path.rsplit_once('.').map_or(path, |it| it.0);
        let stem = stem
            .trim_end_matches("/__init__")
            .trim_end_matches("/index");
        if !self.code_modules.iter().any(|it| it == name_of(stem)) {
            self.code_modules.push(name_of(stem).to_owned());
        }
        Term::new(Kind::CodeModule, stem, [])
    }

    fn python_file(&mut self, stem: &str) -> Option<Term> {
        let files = [format!("{stem}.py"), join(stem, "__init__.py")];
        match files.iter().find(|it| self.exists(it)) {
            Some(path) => Some(self.file_module(path)),
            // A package needs no `__init__.py`.
            None if self
                .project
                .files_in(stem)
                .iter()
                .any(|it| it.ends_with(".py"))
                && !stem.is_empty() =>
            {
                Some(self.file_module(&files[1]))
            }
            None => None,
        }
    }

    fn python_module(&mut self, from: &str, name: &str) -> Term {
        let (plain, mut places) = (name.trim_start_matches('.'), Vec::new());
        match name.len() - plain.len() {
            0 => places.extend(
                folders(from).flat_map(|it| [it.to_owned(), join(it, "src"), join(it, "lib")]),
            ),
            dots => places.extend(folders(from).nth(dots - 1).map(str::to_owned)),
        }
        let found = places
            .iter()
            .find_map(|it| self.python_file(&join(it, &plain.replace('.', "/"))));
        found.unwrap_or_else(|| {
            let mut names = plain.split('.');
            let top = Term::name(names.next().unwrap_or_default());
            names.fold(top, |module, name| self.member(&module, name))
        })
    }

    pub(super) fn submodule(&mut self, scope: usize, name: &str) -> Option<Term> {
        let path = self.scopes[scope].path.clone();
        match self.dialect {
            Dialect::Python => self.python_file(&join(path.strip_suffix("__init__.py")?, name)),
            Dialect::Rust => Some(self.rust_module(name).unwrap_or_else(|| Term::name(name))),
            _ => None,
        }
    }

    /// A name is the same whichever module of the code it comes from.
    pub(super) fn code_member(&mut self, module: &Term, name: &str) -> Term {
        let inner =
            (self.dialect == Dialect::Python).then(|| self.python_file(&join(&module.text, name)));
        inner.flatten().unwrap_or_else(|| match self.dialect {
            Dialect::Go => Term::name(name),
            _ if name == "default" => module.clone(),
            _ => Term::new(Kind::Code, name, []),
        })
    }

    fn script_module(&mut self, from: &str, name: &str) -> Term {
        if !name.starts_with(['.', '~', '#']) && !name.starts_with("@/") {
            return match name.trim_start_matches("node:") {
                "assert" => Term::name("assert"),
                "assert/strict" => Term::name("assert").member("strict"),
                "test" => Term::name(name),
                plain => Term::name(plain),
            };
        }
        let path = join(parent(from), name);
        // TypeScript names its files by what they are compiled to.
        let stems = [&path, path.trim_end_matches(".js")];
        let mut files = stems
            .iter()
            .flat_map(|stem| ENDINGS.iter().map(move |it| format!("{stem}{it}")));
        match files.find(|it| self.exists(it)) {
            Some(file) if file.ends_with(".json") => Term::name(&file),
            Some(file) => self.file_module(&file),
            None => Term::new(Kind::CodeModule, name, []),
        }
    }

    fn go_package(&mut self, from: &str, name: &str) -> Term {
        let inside = |folder: &str| {
            let manifest = self.project.text(&join(folder, "go.mod"))?;
            let module = manifest.lines().find_map(|it| it.strip_prefix("module "))?;
            Some(join(
                folder,
                name.strip_prefix(module.trim())?.trim_start_matches('/'),
            ))
        };
        match folders(from).find_map(inside) {
            Some(folder) if is_test_side(&join(&folder, "a.go")) => {
                Term::of(Kind::Scope(self.load_package(&folder, ".go")), [])
            }
            Some(folder) => Term::new(Kind::CodeModule, &folder, []),
            None => Term::name(name_of(name)),
        }
    }

    fn rust_module(&mut self, name: &str) -> Option<Term> {
        let from = self.scopes[self.run.scope].path.clone();
        let places = [from.trim_end_matches(".rs")]
            .into_iter()
            .chain(folders(&from));
        let mut files = places.flat_map(|it| {
            [
                join(it, &format!("{name}.rs")),
                join(it, &format!("{name}/mod.rs")),
            ]
        });
        let file = files.find(|it| **it != *from && is_test_side(it) && self.exists(it))?;
        Some(self.file_module(&file))
    }

    /// Rust's `a::b`. A module of the code, or of a library, is left out.
    pub(super) fn path(&mut self, code: &Term) -> Term {
        let (left, name) = (self.value(&code.kids[0]), &*code.kids[1].text);
        if left.kind != Kind::Name || left.text.starts_with(char::is_uppercase) {
            return self.member(&left, name);
        }
        let file = self
            .lineage(self.run.scope)
            .last()
            .filter(|it| *it != self.run.scope);
        let outer = file.filter(|_| matches!(&*left.text, "super" | "crate"));
        let found = outer.and_then(|it| self.get(it, name));
        let is_module =
            !name.starts_with(char::is_uppercase) && matches!(&*left.text, "super" | "crate");
        found
            .or_else(|| is_module.then(|| self.rust_module(name))?)
            .unwrap_or_else(|| Term::name(name))
    }
}
