//! Whether a whole file is on the test side, where its path does not settle that.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::paths::{below, extension, folders, join, name_of, parent, stem};
use super::role::{self, DATA_EXTENSIONS, Language, Role};
use super::shadows::Shadows;
use super::signs::{has_tests, is_helper, subject_of, takes_tests, uses_runner};
use super::versions::Versions;
use super::words::{Words, module_name};
use super::{inline, named, sections};
use crate::suite::config::{Runner, SUITES_PATH, Suite};
use crate::syntax::rust_inline::Parts;
use crate::text::among;

const MANIFESTS: &str = "pyproject.toml setup.cfg package.json Cargo.toml";

/// Data files that tools read, whether or not a test does too.
const TOOL_FILES: &str = "package package-lock pnpm-lock pnpm-workspace tsconfig jsconfig pom \
    requirements constraints CMakeLists LICENSE VERSION version";

/// What the reference's source files name.
#[derive(Default)]
struct Reference {
    by_tests: OnceCell<Words>,
    by_code: OnceCell<Words>,
}

pub(super) struct Judge<'a> {
    pub suite: &'a Suite,
    pub versions: &'a Versions<'a>,
    pub shadows: Shadows<'a>,
    named: OnceCell<BTreeSet<String>>,
    /// The modules that test files are named after.
    tested: OnceCell<BTreeSet<String>>,
    /// The names of test files without their endings, by folder.
    test_stems: OnceCell<BTreeMap<&'a str, BTreeSet<&'a str>>>,
    reference: Reference,
    by_changed_code: OnceCell<Words>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(suite: &'a Suite, versions: &'a Versions<'a>) -> Self {
        Self {
            suite,
            versions,
            shadows: Shadows::new(suite, versions),
            named: OnceCell::new(),
            tested: OnceCell::new(),
            test_stems: OnceCell::new(),
            reference: Reference::default(),
            by_changed_code: OnceCell::new(),
        }
    }

    /// The reference decides for its own files, so a change cannot turn one into code.
    pub(super) fn is_test_side(&self, path: &str) -> bool {
        let role = role::of(self.suite, path);
        if role == Role::Settings || self.has_test_tag(path) {
            return true;
        }
        let is_rust = Language::of(self.suite) == Language::Rust && path.ends_with(".rs");
        if is_rust && inline::is_test_module(self.versions, path) {
            return true;
        }
        match self.versions.was(path) {
            true => self.was_test_side(path, role),
            false => self.is_added_to_test_side(path, role),
        }
    }

    fn was_test_side(&self, path: &str, role: Role<'_>) -> bool {
        let is_named = || {
            let named = self
                .named
                .get_or_init(|| named::files(self.suite, self.versions));
            named.contains(path) && !self.by_code().imports(module_name(path))
        };
        let text = || self.versions.old(path).unwrap_or_default();
        match role {
            Role::Test if path.ends_with(".py") && !path.contains("tests/") => {
                let text = text();
                has_tests(&text) || uses_runner(path, &text) || !self.by_code().reach(path)
            }
            Role::Test | Role::Support | Role::Settings => true,
            Role::Section => false,
            Role::Likely(word) => !self.is_likely_code(path, word) || is_named(),
            Role::Code if Language::of_file(path).is_none() => {
                is_named() || self.is_test_data(path)
            }
            Role::Code => {
                let text = text();
                self.serves_tests(path, &text) && !self.by_code().reach(path)
                    || self.suite.runner == Runner::Go
                        && takes_tests(&text)
                        && !self.is_tested(stem(path))
                    || is_named()
            }
        }
    }

    fn is_added_to_test_side(&self, path: &str, role: Role<'_>) -> bool {
        if self.shadows.is_one(path, || self.by_changed_code()) {
            return true;
        }
        let text = || self.versions.now(path).unwrap_or_default();
        let is_for_tests = match role {
            Role::Test if !path.ends_with(".py") || has_tests(&text()) => {
                return !self.is_in_new_member(path);
            }
            Role::Test | Role::Support | Role::Settings => true,
            Role::Section => false,
            Role::Likely(word) => {
                let code = self.by_changed_code();
                !code.imports(word) && !code.quotes(word) && !self.is_likely_code(path, word)
            }
            Role::Code if Language::of_file(path).is_none() => self.is_test_data(path),
            Role::Code => self.serves_tests(path, &text()),
        };
        is_for_tests && !self.is_needed_by_code(path, role) && !self.is_in_new_member(path)
    }

    /// In a test folder, a common name such as `utils` proves nothing without the folder's.
    fn is_needed_by_code(&self, path: &str, role: Role<'_>) -> bool {
        let (code, folder) = (self.by_changed_code(), name_of(parent(path)));
        let is_placed = role != Role::Support || code.imports(folder) || code.quotes(folder);
        code.reach(path) && is_placed
    }

    /// Whether it belongs to a new crate that a manifest lists. Cargo stops if that is gone.
    fn is_in_new_member(&self, path: &str) -> bool {
        let is_new = |it: &str| !self.versions.was(it) && self.versions.is(it);
        Language::of(self.suite) == Language::Rust
            && folders(path).any(|folder| {
                role::of(self.suite, &join(folder, "Cargo.toml")) == Role::Support
                    && is_new(&join(folder, "Cargo.toml"))
                    && self.by_changed_code().quotes(name_of(folder))
            })
    }

    fn is_likely_code(&self, path: &str, word: &str) -> bool {
        let code = self.by_code();
        match Language::of_file(path) {
            // The code may not import a public module, such as a library's `mock`.
            Some(_) => {
                let is_public = word == stem(path) && !word.to_lowercase().contains("test");
                let text = || self.versions.old(path).or_else(|| self.versions.now(path));
                (code.imports(word) || is_public && path.contains('/'))
                    && !text().is_some_and(|it| has_tests(&it))
            }
            None => code.quotes(word) || code.quotes(name_of(path)),
        }
    }

    /// Data that tests name, itself or by a folder that holds no code, and the code does not.
    fn is_test_data(&self, path: &str) -> bool {
        let is_for_tools = path
            .split('/')
            .any(|it| it.starts_with('.') || it == "requirements")
            || among(
                TOOL_FILES,
                name_of(path).split('.').next().unwrap_or_default(),
            );
        if self.suite.runner == Runner::Vitest && self.by_tests().has_snapshot(path, self.by_code())
        {
            return true;
        }
        if is_for_tools || path == SUITES_PATH {
            return false;
        }
        let (name, folder) = (name_of(path), name_of(parent(path)));
        let has_test = |folder: &str, own: Option<&str>| {
            let stems = self.test_stems().get(folder);
            stems.is_some_and(|all| own.is_none_or(|it| all.contains(it)))
        };
        if has_test(parent(path), Some(stem(path))) || has_test(parent(parent(path)), Some(folder))
        {
            return true;
        }
        // Any other file that only tests name may be the product, as a static site's page is.
        let is_data = among(DATA_EXTENSIONS, extension(path))
            || name
                .split(['.', '_', '-'])
                .any(|it| among("expected want golden", it))
            || among("md rst", extension(path))
                && !folder.is_empty()
                && has_test(parent(path), None);
        if !is_data {
            return false;
        }
        let tests = self.by_tests();
        let is_folder_named = !folder.is_empty()
            && tests.quotes(folder)
            && !self
                .versions
                .under(parent(path))
                .any(|it| Language::of_file(it).is_some());
        (tests.quotes(name) || is_folder_named) && {
            let code = self.by_code();
            !code.quotes(name) && (folder.is_empty() || !code.quotes(folder))
        }
    }

    fn test_stems(&self) -> &BTreeMap<&'a str, BTreeSet<&'a str>> {
        self.test_stems.get_or_init(|| {
            let (paths, mut all) = (
                self.versions.stored.keys(),
                BTreeMap::<_, BTreeSet<_>>::new(),
            );
            for path in paths.filter(|it| role::of(self.suite, it) == Role::Test) {
                all.entry(parent(path)).or_default().insert(stem(path));
            }
            all
        })
    }

    /// Whether a source file outside the test folders reads like tests, or like their helper.
    fn serves_tests(&self, path: &str, text: &str) -> bool {
        let language = Language::of(self.suite);
        if Language::of_file(path) != Some(language) {
            return false;
        }
        match language {
            Language::Rust | Language::Other => false,
            Language::Go => uses_runner(path, text) && self.is_go_helper(path),
            _ if text.contains("import.meta.vitest") => false,
            _ => {
                let is_inside = below(&self.suite.dir, path).is_some();
                is_inside && has_tests(text) && !among("__init__ index", stem(path))
                    || self.reads_like_helper(path, text) && self.by_tests().reach(path)
            }
        }
    }

    fn reads_like_helper(&self, path: &str, text: &str) -> bool {
        !among("__init__ index", stem(path)) && uses_runner(path, text)
            || is_helper(path, text) && !self.is_tested(module_name(path))
    }

    /// A helper that has tests of its own is a part of the product, as `click/testing.py` is.
    fn is_tested(&self, module: &str) -> bool {
        let tested = self.tested.get_or_init(|| {
            let paths = self.versions.stored.keys();
            let tests = paths.filter(|it| role::of(self.suite, it) == Role::Test);
            tests.map(|it| subject_of(it).to_owned()).collect()
        });
        tested.contains(module.trim_start_matches('_'))
    }

    /// A Go package is used as a whole, so each of its files must be for tests.
    fn is_go_helper(&self, path: &str) -> bool {
        let files = self
            .versions
            .under(parent(path))
            .filter(|it| parent(it) == parent(path));
        let mut code = files.filter(|it| it.ends_with(".go") && !it.ends_with("_test.go"));
        code.all(|it| {
            self.versions
                .old(it)
                .is_some_and(|text| uses_runner(it, &text))
        })
    }

    /// Whether a Go file is built only with a tag such as `testing`, which the suite sets.
    fn has_test_tag(&self, path: &str) -> bool {
        let text = (self.suite.runner == Runner::Go && path.ends_with(".go"))
            .then(|| self.versions.old(path).or_else(|| self.versions.now(path)));
        let text = text.flatten().unwrap_or_default();
        let line = text.lines().find_map(|it| it.strip_prefix("//go:build "));
        let arguments = self
            .suite
            .run
            .iter()
            .skip(2)
            .chain(self.suite.env.iter().map(|it| &it.1));
        let set = Vec::from_iter(arguments.flat_map(|it| it.split([' ', ',', '='])));
        let signs = ["test", "mock", "fake", "unit", "integration", "e2e"];
        line.is_some_and(|line| {
            let is_for_tests =
                |tag: &str| set.contains(&tag) && signs.iter().any(|it| tag.contains(it));
            !line.contains("||") && line.split(' ').any(is_for_tests)
        })
    }

    pub(super) fn by_tests(&self) -> &Words {
        let paths = self.versions.stored.keys().map(String::as_str);
        (self.reference.by_tests)
            .get_or_init(|| self.words(paths, true, |it| self.versions.old(it)))
    }

    pub(super) fn by_code(&self) -> &Words {
        let paths = self.versions.stored.keys().map(String::as_str);
        (self.reference.by_code)
            .get_or_init(|| self.words(paths, false, |it| self.versions.old(it)))
    }

    fn by_changed_code(&self) -> &Words {
        let paths = self.versions.changed.iter().copied();
        (self.by_changed_code).get_or_init(|| self.words(paths, false, |it| self.versions.now(it)))
    }

    fn words<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
        of_tests: bool,
        read: impl Fn(&str) -> Option<String>,
    ) -> Words {
        let mut words = Words::default();
        let is_manifest = |path: &str| among(MANIFESTS, name_of(path));
        for path in paths.filter(|it| Language::of_file(it).is_some() || is_manifest(it)) {
            let role = role::of(self.suite, path);
            let is_code = matches!(role, Role::Code | Role::Section);
            let is_mixed = is_code && path.ends_with(".rs");
            let Some(text) = (is_code || of_tests).then(|| read(path)).flatten() else {
                continue;
            };
            if is_manifest(path) {
                if is_code != of_tests {
                    let rest = sections::put_back(self.suite, path, "", &text, &|_| true);
                    words.add_manifest(&rest.unwrap_or(text));
                }
            } else if !is_mixed {
                // Tests and helpers under names of the project's own are not code.
                let is_helper = || !path.ends_with(".go") && self.reads_like_helper(path, &text);
                if of_tests == (!is_code || has_tests(&text) || is_helper()) {
                    words.add(&text);
                }
            } else if inline::is_test_module(self.versions, path) {
                words.add(if of_tests { &text } else { "" });
            } else if let Some(parts) = Parts::of(&text) {
                words.add(&if of_tests {
                    parts.test_items().join("\n")
                } else {
                    parts.code()
                });
            }
        }
        words
    }
}
