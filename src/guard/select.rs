//! What the names and paths on a command line stand for.

use super::survey::Sighting;
use crate::ledger::Ledger;
use crate::{Error, Hint, Result};

/// `PATH` or `PATH::TEST`, from the repository's root.
pub(super) struct Selector {
    pub path: String,
    test: Option<String>,
}

impl Selector {
    /// `typed` is relative to the current folder.
    pub(super) fn parse(ledger: &Ledger, typed: &str) -> Result<Self> {
        let mut selector = Self::from_root(typed);
        selector.path = (ledger
            .repo
            .repository_path(&selector.path)
            .filter(|_| !selector.path.is_empty()))
        .ok_or_else(|| {
            Error::input(format!("'{typed}' is not a path in this repository"))
                .with_hint("give a file or folder inside it")
        })?;
        Ok(selector)
    }

    pub(super) fn of_path(path: String) -> Self {
        Self { path, test: None }
    }

    fn from_root(typed: &str) -> Self {
        let (path, test) = typed
            .split_once("::")
            .map_or((typed, None), |(path, test)| (path, Some(test.to_owned())));
        Self {
            path: path.to_owned(),
            test,
        }
    }

    pub(super) fn covers_path(&self, path: &str) -> bool {
        self.path.is_empty() || starts_with_parts(path, &self.path, "/")
    }

    pub(super) fn covers(&self, name: &str, path: &str) -> bool {
        match &self.test {
            None => self.covers_path(path),
            Some(test) => starts_with_parts(name, &format!("{}::{test}", self.path), "::"),
        }
    }

    /// A guard that has moved is selected by its old path and by its new one.
    pub(super) fn covers_sighting(&self, sighting: &Sighting<'_>) -> bool {
        match sighting.guard() {
            Some(guard) if self.covers(&guard.name, &guard.path) => true,
            Some(guard) if guard.spec().is_some() => false,
            _ => self.covers(sighting.name, &sighting.binding.path),
        }
    }

    fn names_exactly(&self, name: &str) -> bool {
        self.test
            .as_ref()
            .is_some_and(|test| name == format!("{}::{test}", self.path))
    }
}

fn starts_with_parts(whole: &str, start: &str, separator: &str) -> bool {
    whole
        .strip_prefix(start)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

/// A bound guard that the user chose.
pub(super) struct Chosen<'b> {
    pub sighting: Sighting<'b>,
    /// Whether it was chosen by name, not through a path that holds it.
    pub by_name: bool,
}

/// The bound guards that `names` stand for. Each must stand for at least one.
pub(super) fn choose<'b>(
    ledger: &Ledger,
    sightings: Vec<Sighting<'b>>,
    names: &[String],
) -> Result<Vec<Chosen<'b>>> {
    let mut marks = vec![None; sightings.len()];
    for typed in names {
        if let Some(index) = sightings.iter().position(|sighting| sighting.name == typed) {
            marks[index] = Some(true);
            continue;
        }
        let readings = [
            Selector::parse(ledger, typed).ok(),
            Some(Selector::from_root(typed)).filter(|it| !it.path.is_empty()),
        ];
        let fits = |selector: &Selector| {
            sightings
                .iter()
                .any(|sighting| selector.covers_sighting(sighting))
        };
        let selector = readings.into_iter().flatten().find(fits).ok_or_else(|| {
            Error::input(format!(
                "no bound guard is named '{typed}', or lies under such a path"
            ))
            .with_hint(Hint::ListGuards)
        })?;
        for (mark, sighting) in marks
            .iter_mut()
            .zip(&sightings)
            .filter(|(_, it)| selector.covers_sighting(it))
        {
            *mark = Some(*mark == Some(true) || selector.names_exactly(sighting.name));
        }
    }
    let chosen = sightings.into_iter().zip(marks);
    Ok(chosen
        .filter_map(|(sighting, mark)| {
            Some(Chosen {
                sighting,
                by_name: mark?,
            })
        })
        .collect())
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.test {
            Some(test) => write!(f, "{}::{test}", self.path),
            None if self.path.is_empty() => f.write_str("."),
            None => f.write_str(&self.path),
        }
    }
}
