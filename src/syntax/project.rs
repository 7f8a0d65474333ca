//! A source file, and the other files that decide whether its tests run.

use std::rc::Rc;

use super::Obstacle;

/// Finds what a file puts in the way of tests in other files.
pub(crate) type FindObstacles = fn(&SourceFile<'_>) -> Vec<Obstacle>;

/// The files of a project. Paths are from its root, with `/` between their parts.
pub(crate) trait Project {
    /// Without a byte order mark, and with LF for every CRLF.
    fn text(&self, path: &str) -> Option<Rc<str>>;

    /// The paths of the files that are directly in `folder`.
    fn files_in(&self, folder: &str) -> Vec<String>;

    /// What `find` gives for the file at `path`. It may be remembered by the path.
    fn obstacles_from(&self, path: &str, find: FindObstacles) -> Vec<Obstacle>;
}

pub(crate) struct SourceFile<'a> {
    pub path: &'a str,
    /// In the same form as [`Project::text`].
    pub text: &'a str,
    pub project: &'a dyn Project,
}

/// A project of no other file.
struct Nothing;

impl Project for Nothing {
    fn text(&self, _: &str) -> Option<Rc<str>> {
        None
    }

    fn files_in(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn obstacles_from(&self, _: &str, _: FindObstacles) -> Vec<Obstacle> {
        Vec::new()
    }
}

impl<'a> SourceFile<'a> {
    pub(crate) fn alone(path: &'a str, text: &'a str) -> Self {
        Self {
            path,
            text,
            project: &Nothing,
        }
    }

    pub(super) fn name(&self) -> &'a str {
        name_of(self.path)
    }

    /// The text of each file called `name` in the folders above this file, nearest first.
    pub(super) fn above(&self, name: &'a str) -> impl Iterator<Item = (&'a str, Rc<str>)> {
        let project = self.project;
        folders(self.path).filter_map(move |it| Some((it, project.text(&join(it, name))?)))
    }
}

pub(super) fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above `path`, nearest first.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |it| {
        (!it.is_empty()).then(|| parent(it))
    })
}

/// A path that leaves the project comes back empty, which names no file.
pub(super) fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        return String::new();
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_none() => return String::new(),
            ".." => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A project of a few files, as pairs of a path and a text.
#[cfg(any(test, fuzzing))]
impl Project for Vec<(&str, &str)> {
    fn text(&self, path: &str) -> Option<Rc<str>> {
        let file = self.iter().find(|(name, _)| *name == path);
        file.map(|(_, text)| Rc::from(*text))
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let paths = self.iter().map(|(path, _)| (*path).to_owned());
        paths.filter(|path| parent(path) == folder).collect()
    }

    fn obstacles_from(&self, path: &str, find: FindObstacles) -> Vec<Obstacle> {
        let (text, project) = (&self.text(path).unwrap_or_default(), self);
        find(&SourceFile {
            path,
            text,
            project,
        })
    }
}
