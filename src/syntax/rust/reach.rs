//! Whether a crate compiles a file, and under which markers.

use std::collections::{HashSet, VecDeque};

use super::attributes;
use super::items::{self, Item, Shape};
use super::lex::{self, TokenTree};
use super::roots;
use super::surroundings::Surroundings;
use crate::syntax::project::{join, parent};
use crate::syntax::{SourceFile, SyntaxError};

/// A file that a crate may compile.
struct Module {
    path: String,
    /// The root of its crate.
    root: String,
    /// Where the files of its own `mod` declarations are.
    folder: String,
    surroundings: Surroundings,
}

/// A crate root that leads to `file`, and the markers on the way.
pub(super) fn scope_of(
    file: &SourceFile<'_>,
) -> Result<Option<(String, Surroundings)>, SyntaxError> {
    let (roots, surroundings) = roots::of(file);
    if roots.iter().any(|root| root == file.path) {
        return Ok(Some((file.path.to_owned(), surroundings)));
    }
    let module = |path: String| Module {
        folder: parent(&path).to_owned(),
        root: path.clone(),
        path,
        surroundings: surroundings.clone(),
    };
    let mut search = Search {
        target: file.path,
        root: String::new(),
        queue: roots.into_iter().map(module).collect(),
    };
    let (mut seen, mut failure) = (HashSet::new(), None);
    while let Some(module) = search.queue.pop_front() {
        if module.path == file.path {
            return Ok(Some((module.root, module.surroundings)));
        }
        if seen.insert(module.path.clone())
            && let Some(source) = file.project.text(&module.path)
            && let Err(error) = search.read(&module, &source)
        {
            let SyntaxError { line, problem } = error;
            let path = &module.path;
            let problem = format!("{path}:{line}, which may declare this module: {problem}");
            failure.get_or_insert(SyntaxError { line: 1, problem });
        }
    }
    failure.map_or(Ok(None), Err)
}

struct Search<'a> {
    target: &'a str,
    /// That of the module that is being read.
    root: String,
    queue: VecDeque<Module>,
}

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a str,
    pub source: &'a str,
    /// What `mod x;` is relative to.
    pub folder: &'a str,
    /// What `#[path]` is relative to.
    pub base: &'a str,
}

impl Search<'_> {
    fn read(&mut self, module: &Module, source: &str) -> Result<(), SyntaxError> {
        self.root.clone_from(&module.root);
        let place = Place {
            file: &module.path,
            source,
            folder: &module.folder,
            base: parent(&module.path),
        };
        self.visit(&lex::trees(source)?, place, module.surroundings.clone())
    }

    fn visit(
        &mut self,
        trees: &[TokenTree],
        place: Place<'_>,
        surroundings: Surroundings,
    ) -> Result<(), SyntaxError> {
        let items = items::split(trees);
        let surroundings = surroundings.with(&items, place.source)?;
        for item in &items {
            let inside = |head| surroundings.entering(item, head, place.source);
            match item.shape() {
                Shape::Module(name, None) => {
                    for (path, folder) in files(item, name, place) {
                        self.push(path, folder, inside(&[]));
                    }
                }
                Shape::Module(name, Some(inner)) => {
                    let folder = &folder_of(item, name, place);
                    let base = folder;
                    self.visit(
                        inner,
                        Place {
                            folder,
                            base,
                            ..place
                        },
                        inside(&[]),
                    )?;
                }
                Shape::Include(path) => {
                    let path = join(parent(place.file), path);
                    let folder = parent(&path).to_owned();
                    self.push(path, folder, inside(&[]));
                }
                Shape::Wrapper(head, inner) => self.visit(inner, place, inside(head))?,
                Shape::Function(_) | Shape::Other => {}
            }
        }
        Ok(())
    }

    /// Modules that lead towards the target go first, so few files are read.
    fn push(&mut self, path: String, folder: String, surroundings: Surroundings) {
        let is_near = path == self.target || self.target.starts_with(&format!("{folder}/"));
        let module = Module {
            path,
            root: self.root.clone(),
            folder,
            surroundings,
        };
        if is_near {
            self.queue.push_front(module);
        } else {
            self.queue.push_back(module);
        }
    }
}

/// The folder of the modules inside `mod name { … }`.
pub(super) fn folder_of(item: &Item<'_>, name: &str, place: Place<'_>) -> String {
    match item.attributes().flat_map(attributes::paths).next() {
        Some(path) => join(place.base, path),
        None => join(place.folder, name.trim_start_matches("r#")),
    }
}

/// The files that `mod name;` may mean, each with the folder of its modules.
pub(super) fn files(item: &Item<'_>, name: &str, place: Place<'_>) -> Vec<(String, String)> {
    let (mut files, mut is_moved) = (Vec::new(), false);
    for attribute in item.attributes() {
        for path in attributes::paths(attribute) {
            let path = join(place.base, path);
            files.push((path.clone(), parent(&path).to_owned()));
            is_moved |= attribute[0].is("path");
        }
    }
    if !is_moved {
        let folder = join(place.folder, name.trim_start_matches("r#"));
        files.push((format!("{folder}/mod.rs"), folder.clone()));
        files.push((format!("{folder}.rs"), folder));
    }
    files
}
