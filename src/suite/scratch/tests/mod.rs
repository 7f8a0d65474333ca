//! Real repositories, judged by what a replay finds in its copy.

mod copy;
mod side;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::Scratch;
use crate::Cancel;
use crate::repo::Repo;
use crate::suite::config::{self, Suite};
use crate::suite::side::{Difference, difference};

/// In place of a file's text.
const GONE: &str = "<gone>";

type Files<'a> = &'a [(&'a str, &'a str)];

struct Project {
    _folder: tempfile::TempDir,
    root: PathBuf,
    suite: Suite,
}

impl Project {
    /// With `files` committed. `suite` is what follows `runner: `.
    fn new(suite: &str, files: Files<'_>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let suites = format!("version: 1\nsuites:\n  unit: {{runner: {suite}}}\n");
        let project = Self {
            root: folder.path().canonicalize().unwrap().join("work"),
            suite: config::parse(&suites).unwrap().remove(0),
            _folder: folder,
        };
        project.write(files);
        project.git("init -q");
        project.commit();
        project
    }

    fn git(&self, args: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]);
        let output = git
            .args(args.split(' '))
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn commit(&self) {
        self.git("add -A");
        self.git("commit -qm next");
    }

    fn write(&self, files: Files<'_>) -> &Self {
        for (path, text) in files {
            let path = self.root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match *text {
                GONE => fs::remove_file(path).unwrap(),
                _ => fs::write(path, text).unwrap(),
            }
        }
        self
    }

    fn repo(&self) -> Repo {
        Repo::discover(&self.root).unwrap()
    }

    fn changed(&self) -> Vec<String> {
        let repo = self.repo();
        repo.changed_paths(repo.resolve("HEAD").unwrap().unwrap(), None)
            .unwrap()
    }

    fn difference(&self) -> Difference {
        let repo = self.repo();
        let head = repo.resolve("HEAD").unwrap().unwrap();
        difference(&repo, &self.suite, head, &self.changed()).unwrap()
    }

    fn scratch(&self) -> Scratch {
        Scratch::of(&self.repo(), &self.suite, &Cancel::default()).unwrap()
    }

    fn replay(&self) -> Scratch {
        let mut scratch = self.scratch();
        scratch.put_back(&self.difference()).unwrap();
        scratch
    }
}

fn read(scratch: &Scratch, path: &str) -> String {
    fs::read_to_string(scratch.root().join(path)).unwrap_or(GONE.to_owned())
}
