//! A sealed place to run commands: its own home, and no git configuration.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-meta");

/// A folder in a sandbox, usually a repository.
#[derive(Clone)]
pub struct Dir {
    sandbox: Arc<TempDir>,
    pub path: PathBuf,
}

impl Dir {
    /// An empty folder in a new sandbox.
    pub fn empty() -> Self {
        let sandbox = Arc::new(TempDir::new().unwrap());
        let path = sandbox.path().canonicalize().unwrap().join("work");
        fs::create_dir(&path).unwrap();
        Self { sandbox, path }
    }

    /// A repository with an identity, no commits and no ledger.
    pub fn repo() -> Self {
        let dir = Self::empty();
        dir.git(&["init", "-q", "-b", "main"]);
        dir.set_identity("Test");
        dir
    }

    /// A repository whose ledger holds its genesis.
    pub fn ledger() -> Self {
        let dir = Self::repo();
        dir.meta(&["init"]).ok();
        dir
    }

    /// The folder `name` beside this one, created if need be.
    pub fn sibling(&self, name: &str) -> Self {
        self.at(self.path.with_file_name(name))
    }

    /// Any folder of this sandbox, created if need be.
    pub fn at(&self, path: impl AsRef<Path>) -> Self {
        let path = self.path.join(path);
        fs::create_dir_all(&path).unwrap();
        let sandbox = self.sandbox.clone();
        Self { sandbox, path }
    }

    /// Clones this repository to the sibling `name`, through a real transport.
    pub fn clone_to(&self, name: &str, options: &[&str]) -> Self {
        let clone = self.sibling(name);
        clone.git(&[&["clone", "-q"], options, &[&self.url(), "."]].concat());
        clone.set_identity(name);
        clone
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    pub fn set_identity(&self, name: &str) {
        self.git(&["config", "user.name", name]);
        self.git(&["config", "user.email", "test@example.com"]);
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path.join(file)).unwrap()
    }

    /// `program`, to be run here, with the binary under test first on `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let ours = Path::new(BINARY).parent().unwrap().to_owned();
        let path = [ours].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.path)
            .env_clear()
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("HOME", self.sandbox.path())
            .env("TMPDIR", self.sandbox.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.sandbox.path())
            .stdin(Stdio::null());
        command
    }

    /// Writes a shell script that anyone may run.
    #[cfg(unix)]
    pub fn write_script(&self, file: &str, script: &str) {
        // Through a child: a file that this process holds open cannot be run by any of its threads.
        let mut shell = self.command("sh");
        shell.args(["-c", r#"cat >"$0" && chmod +x "$0""#, file]);
        Run::with_input(&mut shell, format!("#!/bin/sh\n{script}\n").as_bytes()).ok();
    }

    /// A `PATH` on which `git-meta` is another project's program, which passes everything.
    #[cfg(unix)]
    pub fn path_with_impostor(&self) -> String {
        let folder = self.sibling("impostor");
        folder.write_script("git-meta", "echo git-meta 0.9.0");
        format!(
            "{}:{}",
            folder.path.display(),
            std::env::var("PATH").unwrap()
        )
    }

    /// Runs `git meta`.
    pub fn meta(&self, args: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(args))
    }

    pub fn meta_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::with_input(self.command(BINARY).args(args), input.as_ref())
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).ok().stdout.trim().to_owned()
    }

    pub fn try_git(&self, args: &[&str]) -> Run {
        Run::of(self.command("git").args(args))
    }

    /// Commits the whole work tree, and returns the commit's id.
    pub fn commit_all(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// The commit at the ledger's tip.
    pub fn tip(&self) -> String {
        self.git(&["rev-parse", "refs/heads/meta-ledger"])
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn with_input(command: &mut Command, input: &[u8]) -> Self {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A command may refuse its input before it has read all of it.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Asserts that `text` is on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "no {text:?} in\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.mentions(text), "{text:?} in\n{self}");
        self
    }

    fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in\n{self}"))
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let lines = self.stdout.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }
}
