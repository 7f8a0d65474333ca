//! Where a user stands, and how they call git.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::{BINARY, Dir, Run};

/// Runs everything as `git meta`, so that git hands over what it does for a user.
#[derive(Clone)]
pub struct Shell {
    pub dir: Dir,
    /// What comes before `git`.
    launcher: Vec<String>,
    /// What comes after it.
    flags: Vec<String>,
    /// `None` unsets a variable.
    variables: Vec<(&'static str, Option<OsString>)>,
}

impl Shell {
    /// With the git in the folder `git`, else the one on `PATH`.
    pub fn new(git: Option<&Path>) -> Self {
        let inherited = std::env::var_os("PATH").unwrap();
        let first = Path::new(BINARY).parent().into_iter().chain(git);
        let path = first.map(PathBuf::from);
        let path = std::env::join_paths(path.chain(std::env::split_paths(&inherited)));
        let shell = Self {
            dir: Dir::empty(),
            launcher: Vec::new(),
            flags: Vec::new(),
            variables: Vec::new(),
        };
        shell.set("PATH", path.unwrap())
    }

    /// The same shell in another folder, which is created if need be.
    pub fn cd(&self, path: impl AsRef<Path>) -> Self {
        let mut shell = self.clone();
        shell.dir = self.dir.at(path);
        shell.dir.path = shell.dir.path.canonicalize().unwrap();
        shell
    }

    pub fn set(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, Some(value.into())));
        self
    }

    pub fn unset(mut self, name: &'static str) -> Self {
        self.variables.push((name, None));
        self
    }

    pub fn with_flags(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|&flag| flag.to_owned()));
        self
    }

    pub fn under(mut self, launcher: &[&str]) -> Self {
        self.launcher = launcher.iter().map(|&word| word.to_owned()).collect();
        self
    }

    pub fn with_umask_077(self) -> Self {
        self.under(&["sh", "-c", r#"umask 077 && exec "$@""#, "sh"])
    }

    pub fn path(&self, file: &str) -> String {
        self.dir.path.join(file).to_str().unwrap().to_owned()
    }

    fn command(&self) -> Command {
        let mut words = self.launcher.iter().map(String::as_str).chain(["git"]);
        let mut command = self.dir.command(words.next().unwrap());
        command.args(words).args(&self.flags);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    pub fn try_git(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(args))
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).ok().stdout.trim().to_owned()
    }

    pub fn meta(&self, args: &[&str]) -> Run {
        self.try_git(&[&["meta"], args].concat())
    }

    pub fn meta_with_input(&self, args: &[&str], input: &str) -> Run {
        Run::with_input(self.command().arg("meta").args(args), input.as_bytes())
    }

    /// Commits as someone else, since a layout may have no identity, or sign its commits.
    pub fn commit_all(&self, message: &str) {
        let author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"];
        self.git(&["add", "-A"]);
        self.git(
            &[
                &author[..],
                &["commit", "-q", "--no-gpg-sign", "-m", message],
            ]
            .concat(),
        );
    }
}
