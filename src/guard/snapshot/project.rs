//! A snapshot, as the project that `syntax` looks into.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::syntax::{FindObstacles, Obstacle, Project, SourceFile};
use crate::{Error, Result};

/// Something that `syntax` wanted to know, besides the text of its own file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(in crate::guard) enum Question {
    Text(String),
    FilesIn(String),
}

/// All that a result depends on.
pub(in crate::guard) type Questions = BTreeSet<Question>;

pub(super) struct Neighbours<'a, 'l> {
    snapshot: &'a Snapshot<'l>,
    asked: RefCell<Questions>,
    /// A file that could not be read must not pass for one that is not there.
    failure: RefCell<Option<Error>>,
}

impl<'a, 'l> Neighbours<'a, 'l> {
    pub(super) fn with<T>(
        snapshot: &'a Snapshot<'l>,
        path: &str,
        text: &str,
        work: impl FnOnce(&SourceFile<'_>) -> T,
    ) -> Result<(T, Questions)> {
        let project = &Self {
            snapshot,
            asked: RefCell::default(),
            failure: RefCell::default(),
        };
        let result = work(&SourceFile {
            path,
            text,
            project,
        });
        (project.failure.take()).map_or(Ok((result, project.asked.take())), Err)
    }

    /// Through the kept text, so that the answer on record is the one that was used.
    fn trace(&self, path: &str, find: FindObstacles) -> Result<Option<(Vec<Obstacle>, Questions)>> {
        let text = self.snapshot.text(path)?;
        (text.map(|text| Self::with(self.snapshot, path, &text, find))).transpose()
    }

    fn or_note<T>(&self, result: Result<Option<T>>) -> Option<T> {
        result.unwrap_or_else(|error| self.failure.replace(Some(error)).and(None))
    }
}

impl Project for Neighbours<'_, '_> {
    fn text(&self, path: &str) -> Option<Rc<str>> {
        (self.asked.borrow_mut()).insert(Question::Text(path.to_owned()));
        self.or_note(self.snapshot.text(path))
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        (self.asked.borrow_mut()).insert(Question::FilesIn(folder.to_owned()));
        self.snapshot.files_in(folder).map(str::to_owned).collect()
    }

    fn obstacles_from(&self, path: &str, find: FindObstacles) -> Vec<Obstacle> {
        let known = &self.snapshot.obstacles;
        if !known.borrow().contains_key(path) {
            let (found, mut asked) = self.or_note(self.trace(path, find)).unwrap_or_default();
            asked.insert(Question::Text(path.to_owned()));
            known.borrow_mut().insert(path.to_owned(), (found, asked));
        }
        let (found, asked) = &known.borrow()[path];
        self.asked.borrow_mut().extend(asked.iter().cloned());
        found.clone()
    }
}
