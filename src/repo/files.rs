//! The user's files: those of the work tree, or those of a commit.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Stdio};

use super::git::{cannot_start, checked, run};
use super::{CommitId, Repo};
use crate::platform::path::{as_git_lists, real};
use crate::{Error, Result};

const OBJECT_HINT: &str =
    "in a partial clone, make its remote reachable; in any other, run `git fsck`";

/// The regular files of one tree, by their paths from its root. Symbolic links
/// and submodules are not among them.
pub(crate) struct Files<'s> {
    repo: &'s Repo,
    /// Each path, with its blob's id unless it is read from the work tree.
    listed: BTreeMap<String, Option<String>>,
    /// The commit in which paths are looked up, when none are listed.
    unlisted: Option<CommitId>,
    /// git also fetches what a partial clone lacks.
    reader: RefCell<Option<Child>>,
}

impl Repo {
    fn files(
        &self,
        listed: BTreeMap<String, Option<String>>,
        unlisted: Option<CommitId>,
    ) -> Files<'_> {
        Files {
            repo: self,
            listed,
            unlisted,
            reader: RefCell::default(),
        }
    }

    /// What git does not ignore under `root`. Files that a sparse checkout leaves
    /// out come from the index.
    pub(crate) fn work_tree_files(&self, root: &Path) -> Result<Files<'_>> {
        // A file system monitor is a program that the repository's configuration names.
        let args = [
            "-c",
            "core.fsmonitor=false",
            "ls-files",
            "-z",
            "-t",
            "--stage",
            "--others",
            "--exclude-standard",
        ];
        let listing = checked(&args, run(self.git_command().current_dir(root).args(args))?)?;
        let file = |line: &str| {
            let (tag, rest) = line.split_once(' ')?;
            if tag == "?" {
                return Some((rest.to_owned(), None));
            }
            let (about, path) = rest.split_once('\t')?;
            let is_left_out = tag == "S" && about.starts_with("100") && !root.join(path).exists();
            Some((
                path.to_owned(),
                about
                    .split(' ')
                    .nth(1)
                    .filter(|_| is_left_out)
                    .map(str::to_owned),
            ))
        };
        Ok(self.files(lines(&listing).filter_map(file).collect(), None))
    }

    /// The files of the index, and of its submodules', that match one of `patterns`.
    pub(crate) fn tracked_with_submodules(&self, patterns: &[&str]) -> Result<Vec<String>> {
        let list = [
            "-c",
            "core.fsmonitor=false",
            "ls-files",
            "-z",
            "--recurse-submodules",
            "--",
        ];
        let (args, mut command) = ([&list, patterns].concat(), self.git_command());
        let output = run(command.current_dir(self.needed_work_tree()?).args(&args))?;
        Ok(lines(&checked(&args, output)?).map(str::to_owned).collect())
    }

    /// The tracked files that a sparse checkout leaves out of the work tree.
    pub(crate) fn left_out_files(&self) -> Result<BTreeSet<String>> {
        let Some(root) = self.work_tree().filter(|_| self.is_sparse()) else {
            return Ok(BTreeSet::new());
        };
        let mut files = self.work_tree_files(root)?;
        files.listed.retain(|_, blob| blob.is_some());
        Ok(files.paths().map(str::to_owned).collect())
    }

    pub(crate) fn is_sparse(&self) -> bool {
        (self.config("core.sparseCheckout")).is_some_and(|it| it != "false")
    }

    pub(crate) fn commit_files(&self, commit: CommitId) -> Result<Files<'_>> {
        let args = ["ls-tree", "-r", "-z", "--full-tree", &commit.to_string()];
        let output = run(self.git_command().args(args))?;
        let listing = checked(&args, output).map_err(|error| error.with_hint(OBJECT_HINT))?;
        let file = |line: &str| {
            let (about, path) = line.split_once('\t').filter(|_| line.starts_with("100"))?;
            Some((path.to_owned(), Some(about.rsplit(' ').next()?.to_owned())))
        };
        Ok(self.files(lines(&listing).filter_map(file).collect(), None))
    }

    /// For reading a few known paths of a commit, without listing all.
    pub(crate) fn unlisted_files(&self, commit: CommitId) -> Files<'_> {
        self.files(BTreeMap::new(), Some(commit))
    }

    /// A path that the user typed, as a path from the repository's root. `None`
    /// if it leads outside.
    pub(crate) fn repository_path(&self, typed: &str) -> Option<String> {
        let Some(root) = self.work_tree() else {
            return join_parts(&normalised(Path::new(typed))?);
        };
        let real_root = real(root).ok()?;
        let start = real(&self.opened_in)
            .ok()
            .filter(|start| start.starts_with(&real_root));
        let path = normalised(&start.as_ref().unwrap_or(&real_root).join(typed))?;
        let inside = |path: &Path| join_parts(path.strip_prefix(&real_root).ok()?);
        let name = inside(&path).or_else(|| inside(&real(&path).ok()?))?;
        let precompose = self.gix.config_snapshot().boolean("core.precomposeUnicode");
        Some(as_git_lists(name, precompose == Some(true)))
    }
}

fn lines(listing: &[u8]) -> impl Iterator<Item = &str> {
    listing
        .split(|&byte| byte == 0)
        .filter_map(|line| str::from_utf8(line).ok())
}

fn normalised(path: &Path) -> Option<PathBuf> {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => normal.pop().then_some(())?,
            part => normal.push(part),
        }
    }
    Some(normal)
}

fn join_parts(path: &Path) -> Option<String> {
    let parts: Option<Vec<_>> = path.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

impl Files<'_> {
    /// In sorted order. A listed file may since have been deleted.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.listed.keys().map(String::as_str)
    }

    /// The listed paths that start with `prefix`.
    pub(crate) fn paths_from(&self, prefix: String) -> impl Iterator<Item = &str> {
        let paths = self
            .listed
            .range(prefix.clone()..)
            .map(|(it, _)| it.as_str());
        paths.take_while(move |path| path.starts_with(&prefix))
    }

    /// The first `limit` bytes of a file, if the tree has it.
    pub(crate) fn read(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let failed = |cause| Error::io(format_args!("read {path}"), cause);
        match (self.listed.get(path), self.unlisted, self.repo.work_tree()) {
            (Some(Some(blob)), ..) => self.listed_blob(path, blob, limit).map(Some),
            (Some(None), _, Some(root)) => read_regular(&root.join(path), limit).map_err(failed),
            (None, Some(commit), _) if !path.contains(['\n', '\r']) => self
                .blob(&format!("{commit}:{path}"), limit)
                .map_err(|error| error.with_hint(OBJECT_HINT)),
            _ => Ok(None),
        }
    }

    fn listed_blob(&self, path: &str, blob: &str, limit: usize) -> Result<Vec<u8>> {
        let cause = match self.blob(blob, limit) {
            Ok(Some(content)) => return Ok(content),
            Ok(None) => format!("the object {blob} is missing"),
            // git's stderr is dropped: nothing reads that pipe, so it could fill and block.
            Err(error) => (self.repo.git(&["cat-file", "-s", blob]).err())
                .unwrap_or(error)
                .to_string(),
        };
        Err(Error::io(format_args!("read {path}"), cause).with_hint(OBJECT_HINT))
    }

    fn blob(&self, name: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let mut slot = self.reader.borrow_mut();
        let reader = match &mut *slot {
            Some(reader) => reader,
            None => {
                let mut command = self.repo.git_command();
                command
                    .args(["cat-file", "--batch"])
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null());
                slot.insert(command.spawn().map_err(cannot_start)?)
            }
        };
        let answer = ask(reader, name, limit);
        // The rest of a long file is not worth waiting for.
        if !matches!(&answer, Ok(found) if found.as_ref().is_none_or(|it| it.len() < limit)) {
            hang_up(slot.take());
        }
        answer.map_err(|cause| Error::io(format_args!("read the object {name}"), cause))
    }
}

fn ask(reader: &mut Child, name: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let ended = || io::Error::other("`git cat-file` ended early");
    let (question, answer) = reader
        .stdin
        .as_mut()
        .zip(reader.stdout.as_mut())
        .ok_or_else(ended)?;
    question.write_all(format!("{name}\n").as_bytes())?;
    // git waits after each answer, so this buffer cannot swallow part of the next.
    let mut answer = BufReader::new(answer);
    let mut header = String::new();
    answer.read_line(&mut header)?;
    if header.ends_with(" missing\n") || header.ends_with(" submodule\n") {
        return Ok(None);
    }
    let size = header
        .trim_end()
        .rsplit(' ')
        .next()
        .and_then(|size| size.parse::<u64>().ok())
        .ok_or_else(ended)?;
    let mut content = vec![0; size.min(limit as u64) as usize];
    answer.read_exact(&mut content)?;
    let is_blob = header.contains(" blob ");
    if is_blob && content.len() == limit {
        return Ok(Some(content));
    }
    io::copy(
        &mut answer.take(size + 1 - content.len() as u64),
        &mut io::sink(),
    )?;
    Ok(is_blob.then_some(content))
}

/// The first `limit` bytes, unless it is missing or no regular file.
pub(crate) fn read_regular(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    match path.symlink_metadata() {
        Ok(about) if about.is_file() => {
            let mut content = Vec::with_capacity(about.len().min(limit as u64) as usize);
            File::open(path)?
                .take(limit as u64)
                .read_to_end(&mut content)?;
            Ok(Some(content))
        }
        Err(error)
            if !matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Err(error)
        }
        _ => Ok(None),
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        hang_up(self.reader.take());
    }
}

fn hang_up(reader: Option<Child>) {
    if let Some(mut reader) = reader {
        // git exits once both pipes are closed.
        drop(reader.stdout.take());
        let _ = reader.wait();
    }
}
