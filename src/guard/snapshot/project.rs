//! A snapshot, as the project that `syntax` looks into.

use std::cell::RefCell;
use std::rc::Rc;

use super::Snapshot;
use crate::syntax::{FindObstacles, Obstacle, Project, SourceFile};
use crate::{Error, Result};

pub(super) struct Neighbours<'a, 'l> {
    snapshot: &'a Snapshot<'l>,
    /// A file that could not be read must not pass for one that is not there.
    failure: RefCell<Option<Error>>,
}

impl<'a, 'l> Neighbours<'a, 'l> {
    pub(super) fn with<T>(
        snapshot: &'a Snapshot<'l>,
        path: &str,
        text: &str,
        work: impl FnOnce(&SourceFile<'_>) -> T,
    ) -> Result<T> {
        let failure = RefCell::new(None);
        let project = &Self { snapshot, failure };
        let result = work(&SourceFile {
            path,
            text,
            project,
        });
        project.failure.take().map_or(Ok(result), Err)
    }
}

impl Project for Neighbours<'_, '_> {
    fn text(&self, path: &str) -> Option<Rc<str>> {
        let text = self.snapshot.text(path);
        text.unwrap_or_else(|error| self.failure.replace(Some(error)).and(None))
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let prefix = prefix.trim_start_matches('/');
        let below = self.snapshot.files.paths_from(prefix);
        let own = below.filter(|path| !path[prefix.len()..].contains('/'));
        own.map(str::to_owned).collect()
    }

    fn obstacles_from(&self, path: &str, find: FindObstacles) -> Vec<Obstacle> {
        if let Some(known) = self.snapshot.obstacles.borrow().get(path) {
            return known.clone();
        }
        let found = self.snapshot.ask(path, find);
        let found = found.unwrap_or_else(|error| self.failure.replace(Some(error)).and(None));
        let mut known = self.snapshot.obstacles.borrow_mut();
        known
            .entry(path.to_owned())
            .or_insert(found.unwrap_or_default())
            .clone()
    }
}
