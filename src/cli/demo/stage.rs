//! Runs the demo's commands for real, shows their output, and holds each to
//! what the story says of it.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};

use crate::cli::ui::Ui;

pub struct Stage<'a> {
    ui: &'a mut Ui,
    pub folder: &'a Path,
    /// This binary, which need not be on `PATH`.
    pub program: PathBuf,
}

impl<'a> Stage<'a> {
    pub fn new(ui: &'a mut Ui, folder: &'a Path) -> Result<Self> {
        let program = std::env::current_exe().context("cannot find this program's own file")?;
        Ok(Self {
            ui,
            folder,
            program,
        })
    }

    /// Starts a paragraph of the story.
    pub fn say(&mut self, text: &str) {
        self.ui.line("");
        for line in text.lines() {
            self.ui.line(format_args!("# {line}"));
        }
    }

    pub fn write(&self, file: &str, content: &str) -> Result<()> {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(self.folder))
            .and_then(|()| fs::write(&path, content))
            .with_context(|| format!("cannot write {file}"))
    }

    /// Shows `git ARGS` and its output, which is returned. It must exit with
    /// `code`, and print each of `texts`.
    pub fn show(&mut self, args: &[&str], code: i32, texts: &[&str]) -> Result<String> {
        let typed = typed(args);
        self.ui.line(format_args!("$ {typed}"));
        self.ui.flush();
        let (actual, output) = self.execute(args)?;
        for line in output.lines() {
            self.ui.line(line);
        }
        if let Some(actual @ 1..) = actual {
            self.ui.line(format_args!("(exit code {actual})"));
        }
        ensure!(actual == Some(code), "`{typed}` should exit with {code}");
        for text in texts {
            ensure!(output.contains(text), "`{typed}` should print {text:?}");
        }
        Ok(output)
    }

    /// Runs `git ARGS` unseen. It must succeed.
    pub fn quietly(&self, args: &[&str]) -> Result<String> {
        let (code, output) = self.execute(args)?;
        ensure!(code == Some(0), "`{}`: {}", typed(args), output.trim());
        Ok(output)
    }

    /// Whether `program` is installed, and starts.
    pub fn has(&self, program: &str) -> bool {
        let answer = Command::new(program)
            .arg("--version")
            .stdin(Stdio::null())
            .output();
        answer.is_ok_and(|it| it.status.success())
    }

    /// Both streams share one pipe, to keep the order that a terminal shows.
    fn execute(&self, args: &[&str]) -> Result<(Option<i32>, String)> {
        let (mut reader, writer) = io::pipe()?;
        let mut child = self
            .command(args)
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .with_context(|| format!("cannot run `{}`; is git on PATH?", typed(args)))?;
        let mut output = Vec::new();
        let read = reader.read_to_end(&mut output);
        let status = child.wait()?;
        read?;
        Ok((status.code(), String::from_utf8_lossy(&output).into_owned()))
    }

    /// Nothing of the user's reaches the command: no repository, identity,
    /// signing key, hook or registry.
    fn command(&self, args: &[&str]) -> Command {
        let (folder, args) = match args {
            ["-C", folder, rest @ ..] => (self.folder.join(folder), rest),
            _ => (self.folder.to_owned(), args),
        };
        let (program, args) = match args {
            ["meta", rest @ ..] => (self.program.as_path(), rest),
            _ => (Path::new("git"), args),
        };
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            // Windows ignores the case of these names.
            let upper = name.to_ascii_uppercase();
            if upper.as_encoded_bytes().starts_with(b"GIT_") && upper != "GIT_EXEC_PATH" {
                command.env_remove(name);
            }
        }
        let absent = self.folder.join(".git/absent");
        command
            .args(args)
            .current_dir(folder)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", &absent)
            // The global ignore and attributes files are found through this.
            .env("XDG_CONFIG_HOME", &absent)
            .stdin(Stdio::null());
        // A server hook is checked against the settings in the home folder. A runner may live there.
        if args.first() != Some(&"test") {
            command.env("HOME", &absent);
        }
        command
    }
}

/// The command as a user would type it. The story's words hold no single quote.
fn typed(args: &[&str]) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:~".contains(c);
    args.iter().fold("git".to_owned(), |line, word| {
        let quote = if word.chars().all(plain) { "" } else { "'" };
        format!("{line} {quote}{word}{quote}")
    })
}
