//! Fills a folder outside the repository: with stored files, and with a git directory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::changed::feed;
use super::git::{checked, run};
use super::{CommitId, Repo};
use crate::platform::fs::path_from_bytes;
use crate::{Error, ErrorKind, Result};

/// A file, a symbolic link or a submodule in a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stored {
    mode: u32,
    id: CommitId,
}

impl Stored {
    pub(crate) fn is_file(&self) -> bool {
        self.mode & 0o170_000 == 0o100_000
    }

    pub(crate) fn is_submodule(&self) -> bool {
        self.mode == 0o160_000
    }
}

impl Repo {
    /// A second handle, for a value that outlives the borrow of this one.
    pub(crate) fn handle(&self) -> Self {
        Self {
            gix: self.gix.clone(),
            object_dirs: self.object_dirs.clone(),
            databases: Default::default(),
            from_environment: self.from_environment,
            opened_in: self.opened_in.clone(),
        }
    }

    pub(crate) fn stored_in(&self, commit: CommitId) -> Result<BTreeMap<String, Stored>> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--full-tree", &commit.to_string()])?;
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let mode = u32::from_str_radix(about.split(' ').next()?, 8).ok()?;
            let id = CommitId::from_hex(about.rsplit(' ').next()?.as_bytes())?;
            // A tree can be made by hand, with names that git would never check out.
            let is_plain = !path.split('/').any(|it| matches!(it, "" | ".." | ".git"));
            is_plain.then(|| (path.to_owned(), Stored { mode, id }))
        };
        Ok(listing.split('\0').filter_map(entry).collect())
    }

    /// What git ignores in the work tree. A folder stands for all that it holds.
    pub(crate) fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        let args = [
            "-c",
            "core.fsmonitor=false",
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--ignored=matching",
            "--untracked-files=normal",
            "--ignore-submodules=all",
        ];
        let mut command = self.git_command();
        let output = run(command.current_dir(self.needed_work_tree()?).args(args))?;
        let listing = checked(&args, output)?;
        let lines = listing.split(|&byte| byte == 0);
        let paths = lines.filter_map(|line| line.strip_prefix(b"!! "));
        Ok(paths.map(path_from_bytes).collect())
    }

    /// Writes `files` under `into` as a checkout would, with their line ends and filters.
    /// `index` is a path that may be used meanwhile.
    pub(crate) fn export(
        &self,
        files: &[(&str, &Stored)],
        into: &Path,
        index: &Path,
    ) -> Result<()> {
        let root = self.needed_work_tree()?;
        let git = |args: &[&str]| {
            let mut command = self.git_command();
            command.current_dir(root).env("GIT_INDEX_FILE", index);
            for setting in ["fsmonitor", "splitIndex", "sparseCheckout"] {
                command.arg("-c").arg(format!("core.{setting}=false"));
            }
            command.arg("-c");
            command.arg(format!("core.hooksPath={}", index.display()));
            command.args(args);
            command
        };
        let line = |(path, it): &(&str, &Stored)| format!("{:o} {}\t{path}\0", it.mode, it.id);
        for left in [index, &index.with_extension("lock")] {
            let _ = fs::remove_file(left);
        }
        let args = ["update-index", "--add", "-z", "--index-info"];
        feed(
            git(&args),
            &args,
            &String::from_iter(files.iter().map(line)),
        )?;
        let prefix = format!("--prefix={}/", into.display());
        let args = ["checkout-index", "--all", "--force", &prefix];
        checked(&args, run(&mut git(&args))?)?;
        for (path, stored) in files.iter().filter(|it| it.1.is_submodule()) {
            let folder = root.join(path);
            let inner = folder
                .join(".git")
                .exists()
                .then(|| Self::discover(&folder));
            let Some(inner) = inner.transpose()? else {
                continue;
            };
            if !inner.has_commit(stored.id) {
                let message = format!("the submodule {path} lacks the commit {}", stored.id);
                let hint = "fetch that commit in the submodule";
                return Err(Error::new(ErrorKind::Unverified, message).with_hint(hint));
            }
            let all = inner.stored_in(stored.id)?;
            let all = Vec::from_iter(all.iter().map(|(path, it)| (path.as_str(), it)));
            inner.export(&all, &into.join(path), index)?;
        }
        Ok(())
    }

    /// Makes a git directory with this one's HEAD, branches, tags and index. It borrows
    /// the objects and has no remote, so nothing that is done in it reaches this one.
    pub(crate) fn lend_to(&self, git_dir: &Path) -> Result<()> {
        let format = "--format=%(objectname) %(refname)";
        let places = ["refs/heads", "refs/remotes", "refs/tags"];
        let refs = self.git(&[&["for-each-ref", format][..], &places].concat())?;
        let branch = self.git(&["symbolic-ref", "-q", "HEAD"]);
        let head = match branch {
            Ok(name) => format!("ref: {name}"),
            Err(_) => self.git(&["rev-parse", "HEAD"])?,
        };
        self.write_lent(git_dir, &head, &refs)
            .map_err(|cause| Error::file("write", git_dir, cause))
    }

    fn write_lent(&self, git_dir: &Path, head: &str, refs: &str) -> io::Result<()> {
        for folder in ["objects/info", "refs", "info"] {
            fs::create_dir_all(git_dir.join(folder))?;
        }
        let mut alternates = Vec::new();
        for objects in &self.object_dirs {
            alternates.extend(std::path::absolute(objects)?.as_os_str().as_encoded_bytes());
            alternates.push(b'\n');
        }
        let mut config = match self.gix.object_hash().len_in_hex() {
            40 => "[core]\nrepositoryformatversion = 0\n",
            _ => "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n",
        }
        .to_owned();
        let kept = "user.name user.email core.autocrlf core.filemode core.symlinks";
        for key in kept.split(' ') {
            if let Some(((section, name), value)) = key.split_once('.').zip(self.config(key)) {
                let value = value.replace('\\', r"\\").replace('"', "\\\"");
                config += &format!("[{section}]\n{name} = \"{}\"\n", value.replace('\n', r"\n"));
            }
        }
        fs::write(git_dir.join("objects/info/alternates"), alternates)?;
        fs::write(git_dir.join("config"), config)?;
        fs::write(git_dir.join("packed-refs"), refs)?;
        fs::write(git_dir.join("HEAD"), head)?;
        let mut copies = vec![(self.gix.index_path(), git_dir.join("index"))];
        for name in ["shallow", "info/exclude"] {
            copies.push((self.common_dir().join(name), git_dir.join(name)));
        }
        for entry in self.gix.git_dir().read_dir()?.flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with("sharedindex.")
            {
                copies.push((entry.path(), git_dir.join(entry.file_name())));
            }
        }
        let mut present = copies.iter().filter(|it| it.0.is_file());
        present.try_for_each(|(from, to)| fs::copy(from, to).map(drop))
    }
}
