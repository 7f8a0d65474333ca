//! Go names a test by its package. This finds its file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::results::{Reach, Results, Verdict};
use super::session::Session;

/// The path of each module, and its folder.
pub(super) struct Modules<'a> {
    session: &'a Session<'a>,
    known: Vec<(String, PathBuf)>,
    has_searched: bool,
}

impl<'a> Modules<'a> {
    pub(super) fn new(session: &'a Session<'a>) -> Self {
        let known = session
            .dir
            .ancestors()
            .find_map(module_in)
            .into_iter()
            .collect();
        Self {
            session,
            known,
            has_searched: false,
        }
    }

    /// From the root. The other modules of a workspace are looked for only if needed.
    pub(super) fn folder_of(&mut self, package: &str) -> Option<String> {
        if self.look_up(package).is_none() && !std::mem::replace(&mut self.has_searched, true) {
            let mut pending = vec![self.session.root.clone()];
            while let Some(folder) = pending.pop() {
                self.known.extend(module_in(&folder));
                let entries = folder.read_dir().into_iter().flatten().flatten();
                let folders = entries.filter(|it| {
                    let name = it.file_name();
                    let is_hidden = name.as_encoded_bytes().starts_with(b".")
                        || ["testdata", "vendor", "node_modules"]
                            .iter()
                            .any(|it| name == *it);
                    !is_hidden && it.file_type().is_ok_and(|it| it.is_dir())
                });
                pending.extend(folders.map(|it| it.path()));
            }
        }
        self.session.relative(self.look_up(package)?)
    }

    fn look_up(&self, package: &str) -> Option<PathBuf> {
        let folders = self.known.iter().filter_map(|(module, folder)| {
            let rest = Path::new(package).strip_prefix(module).ok()?;
            Some((
                module.len(),
                folder.join(rest).components().collect::<PathBuf>(),
            ))
        });
        Some(folders.filter(|it| it.1.is_dir()).max()?.1)
    }
}

fn module_in(folder: &Path) -> Option<(String, PathBuf)> {
    let text = crate::text::read_file(&folder.join("go.mod"), 1 << 20).ok()?;
    let mut words = text.lines().flat_map(|line| {
        line.split("//")
            .next()
            .unwrap_or_default()
            .split_whitespace()
    });
    words.find(|it| *it == "module")?;
    Some((
        words
            .find(|it| *it != "(")?
            .trim_matches(['"', '`'])
            .to_owned(),
        folder.to_owned(),
    ))
}

#[derive(Default)]
pub(super) struct Package {
    /// Its folder, or its import path.
    name: String,
    files: Vec<String>,
    /// The files that declare each function, and the words in it.
    functions: HashMap<String, Vec<(usize, String)>>,
    /// The file and receiver of each method.
    methods: HashMap<String, Vec<(usize, String)>>,
}

impl Package {
    pub(super) fn read(session: &Session, import_path: &str, folder: Option<String>) -> Self {
        let mut package = Self {
            name: crate::text::without_paths(import_path),
            ..Self::default()
        };
        let Some(folder) = folder else {
            return package;
        };
        let entries = session
            .root
            .join(&folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let files = entries.filter_map(|it| session.relative(it.path()));
        package.files = files.filter(|it| it.ends_with("_test.go")).collect();
        package.files.sort();
        for file in 0..package.files.len() {
            let source = session.source(&package.files[file]).unwrap_or_default();
            let lines = source.lines().map(|line| match line.trim_start() {
                test if test.starts_with("func Test") => test,
                _ => line,
            });
            let source = Vec::from_iter(lines).join("\n");
            for function in source.split("\nfunc").skip(1) {
                package.declare(file, function.trim_start());
            }
        }
        package.name = if folder.is_empty() {
            ".".into()
        } else {
            folder
        };
        package
    }

    /// `text` is what follows `func`.
    fn declare(&mut self, file: usize, text: &str) -> Option<()> {
        if let Some((receiver, rest)) = text.strip_prefix('(').and_then(|it| it.split_once(')')) {
            let receiver = words(receiver.split('[').next()?).last()?.to_owned();
            self.methods
                .entry(words(rest).next()?.to_owned())
                .or_default()
                .push((file, receiver));
        } else {
            let body = text.split("\n}").next()?.to_owned();
            self.functions
                .entry(words(text).next()?.to_owned())
                .or_default()
                .push((file, body));
        }
        Some(())
    }

    /// `test` is `TestA`, `TestA/case`, or `TestSuite/TestMethod/case`.
    pub(super) fn add(&self, results: &mut Results, test: &str, verdict: Verdict, message: &str) {
        let mut parts = test.split('/');
        let top = parts.next().unwrap_or_default();
        let Some(functions) = self.functions.get(top) else {
            results.push(
                &format!("{}::{top}", self.name),
                &format!("{}::{test}", self.name),
                verdict,
                message,
            );
            return;
        };
        // gRPC's runner drops the prefix.
        let method = parts.next().map(|it| it.split('#').next().unwrap_or(it));
        let method = method.map(|it| {
            if it.starts_with("Test") {
                it.to_owned()
            } else {
                format!("Test{it}")
            }
        });
        let methods = method
            .as_ref()
            .and_then(|it| self.methods.get(it))
            .map_or(&[][..], Vec::as_slice);
        let is_named = |it: &&(usize, String)| {
            functions
                .iter()
                .any(|(_, body)| words(body).any(|word| word == it.1))
        };
        let mut methods_run = Vec::from_iter(methods.iter().filter(is_named));
        if methods_run.is_empty() && test.contains("/Test") {
            methods_run.extend(methods);
        }
        let method = method.unwrap_or_default();
        let methods = methods_run
            .iter()
            .map(|(file, receiver)| (*file, format!("{receiver}::{method}")));
        let mut owners = methods.chain(functions.iter().map(|(file, _)| (*file, top.to_owned())));
        if let Some((file, name)) = owners.next() {
            let row = results.add(&self.files[file], &name, test, verdict, message);
            owners.for_each(|(file, name)| results.assign(row, &self.files[file], &name));
        }
    }

    /// One row for the package, which does not reach those below it.
    pub(super) fn fail(&self, results: &mut Results, reach: Reach, message: &str) {
        let row = results.push(&self.name, &self.name, Verdict::Failed, message);
        self.files
            .iter()
            .for_each(|file| results.cover(row, file, reach));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|it| !it.is_empty())
}
