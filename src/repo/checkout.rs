//! What a work tree holds, in git's own ids. Finding out changes nothing in the repository.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::git::{checked, run};
use super::{CommitId, Repo};
use crate::platform::place::Place;
use crate::{Error, Result};

/// More uncommitted files than this are told by the tree alone.
const MOST_CHANGES: usize = 32;

/// Paths, each with its blob's id, or with none if it is deleted.
pub(crate) type Changes = BTreeMap<String, Option<String>>;

/// The tracked files of a work tree at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Checkout {
    /// The tree that `git commit -a` would make.
    pub tree: String,
    /// HEAD, if `tree` is its tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitId>,
    /// HEAD, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<CommitId>,
    /// How `tree` differs from `base`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

/// Whether git may start the clean filters that the configuration names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filters {
    Run,
    Skip,
}

impl Repo {
    /// The work tree, and the id of each tracked file in it. `None` without a work
    /// tree, and before anything was added.
    pub(crate) fn checkout(&self, filters: Filters) -> Result<Option<(Checkout, Changes)>> {
        self.checkout_with(filters, None)
    }

    /// The same, as if the untracked files that `admits` chooses had been added.
    pub(crate) fn checkout_with(
        &self,
        filters: Filters,
        admits: Option<&dyn Fn(&str) -> bool>,
    ) -> Result<Option<(Checkout, Changes)>> {
        let Some(root) = self.work_tree() else {
            return Ok(None);
        };
        let scratch = Scratch::new(self, root, filters)?;
        // `--remove` alone fails where a folder has become a link.
        scratch.update("--diff-filter=D", "--force-remove")?;
        scratch.update("--diff-filter=d", "--remove")?;
        if let Some(admits) = admits {
            let others = scratch.git(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            let others = String::from_utf8_lossy(&others);
            // A name that ends in a slash is another repository.
            let chosen =
                (others.split_terminator('\0')).filter(|it| !it.ends_with('/') && admits(it));
            scratch.note(
                String::from_iter(chosen.flat_map(|it| [it, "\0"])).as_bytes(),
                "--remove",
            )?;
        }
        let listing = scratch.git(&["ls-files", "-z", "--stage"])?;
        let listing = String::from_utf8_lossy(&listing);
        let file = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            Some((path.to_owned(), about.split(' ').nth(1).map(str::to_owned)))
        };
        let files: Changes = listing.split('\0').filter_map(file).collect();
        let head = self.resolve("HEAD")?;
        if head.is_none() && files.is_empty() {
            return Ok(None);
        }
        let tree = scratch.git(&["write-tree", "--missing-ok"])?;
        let changes = head.map(|head| scratch.changes_since(head)).transpose()?;
        let is_clean = changes.as_ref().is_some_and(Vec::is_empty);
        let checkout = Checkout {
            tree: String::from_utf8_lossy(tree.trim_ascii()).into_owned(),
            commit: head.filter(|_| is_clean),
            base: head.filter(|_| !is_clean),
            changes: (changes.filter(|it| (1..=MOST_CHANGES).contains(&it.len())))
                .map(Changes::from_iter),
            branch: (self.gix.head_name().ok().flatten()).map(|it| it.shorten().to_string()),
        };
        Ok(Some((checkout, files)))
    }
}

/// The files in git's `--raw -z` output, each with what it became.
pub(super) fn raw_changes(output: &[u8]) -> Vec<(String, Option<String>)> {
    let text = String::from_utf8_lossy(output);
    let (mut fields, mut changes) = (text.split('\0'), Vec::new());
    while let Some((about, path)) = fields.next().zip(fields.next()) {
        let blob = about.split(' ').nth(3);
        let blob = blob.filter(|id| id.bytes().any(|digit| digit != b'0'));
        changes.push((path.to_owned(), blob.map(str::to_owned)));
    }
    changes
}

/// A copy of the index, and a folder for the objects that git makes from it.
pub(super) struct Scratch<'r> {
    repo: &'r Repo,
    root: &'r Path,
    folder: Place,
    settings: Vec<String>,
}

impl<'r> Scratch<'r> {
    pub(super) fn new(repo: &'r Repo, root: &'r Path, filters: Filters) -> Result<Self> {
        let folder =
            Self::fill(repo, root).map_err(|cause| Error::io("copy git's index", cause))?;
        // A monitor and a hook are programs. A split index would leave a file behind.
        let mut settings = vec![
            "core.fsmonitor=false".to_owned(),
            "core.splitIndex=false".to_owned(),
            format!("core.hooksPath={}", folder.path().display()),
        ];
        if filters == Filters::Skip {
            let config = repo.gix.config_snapshot();
            let sections = config.plumbing().sections_by_name("filter");
            for section in sections.into_iter().flatten() {
                let name = section.header().subsection_name().unwrap_or_default();
                let off = ["clean=", "process=", "required=false"];
                settings.extend(off.map(|setting| format!("filter.{name}.{setting}")));
            }
        }
        Ok(Self {
            repo,
            root,
            folder,
            settings,
        })
    }

    fn fill(repo: &Repo, root: &Path) -> io::Result<Place> {
        let folder = Place::new(root)?;
        fs::create_dir_all(folder.path().join("objects/info"))?;
        let mut alternates = fs::File::create(folder.path().join("objects/info/alternates"))?;
        for objects in &repo.object_dirs {
            alternates.write_all(std::path::absolute(objects)?.as_os_str().as_encoded_bytes())?;
            alternates.write_all(b"\n")?;
        }
        match fs::File::open(repo.gix.index_path()) {
            Ok(mut index) => {
                let mut copy = fs::File::create(folder.path().join("index"))?;
                io::copy(&mut index, &mut copy)?;
                // git reads again each file that is no older than the index.
                copy.set_modified(index.metadata()?.modified()?)?;
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cause),
        }
        Ok(folder)
    }

    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.repo.git_command();
        command.current_dir(self.root);
        command.env("GIT_INDEX_FILE", self.folder.path().join("index"));
        command.env("GIT_OBJECT_DIRECTORY", self.folder.path().join("objects"));
        command.args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        command.args(args);
        command
    }

    pub(super) fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        checked(args, run(&mut self.command(args))?)
    }

    /// Brings the files that `filter` selects up to date in the index, without storing them.
    pub(super) fn update(&self, filter: &str, how: &str) -> Result<()> {
        let paths = self.git(&[
            "diff-files",
            "-z",
            "--name-only",
            "--ignore-submodules=dirty",
            filter,
        ])?;
        self.note(&paths, how)
    }

    fn note(&self, paths: &[u8], how: &str) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let list = self.folder.path().join("paths");
        let list = (fs::write(&list, paths).and_then(|()| fs::File::open(&list)))
            .map_err(|cause| Error::io("list the changed files", cause))?;
        let args = ["update-index", "--info-only", "--add", how, "-z", "--stdin"];
        checked(&args, run(self.command(&args).stdin(list))?).map(drop)
    }

    pub(super) fn changes_since(&self, head: CommitId) -> Result<Vec<(String, Option<String>)>> {
        let head = head.to_string();
        let args = ["diff-index", "--cached", "--raw", "-z", &head, "--"];
        Ok(raw_changes(&self.git(&args)?))
    }
}
