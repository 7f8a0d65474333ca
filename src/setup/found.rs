//! A suite that the project's files show, and how it is written down.

use crate::text::shell_word;

#[derive(Default)]
pub(super) struct Found {
    pub name: String,
    pub runner: &'static str,
    pub dir: String,
    pub run: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Further keys, each with a pattern.
    pub patterns: Vec<(&'static str, &'static str)>,
    /// Shell commands that make a fresh clone ready for it.
    pub prepare: Vec<String>,
}

impl Found {
    pub(super) fn new(runner: &'static str, dir: &str, run: &str) -> Self {
        Self {
            runner,
            dir: dir.to_owned(),
            run: run.split_whitespace().map(str::to_owned).collect(),
            ..Self::default()
        }
    }

    pub(super) fn prepare_in(&mut self, dir: &str, command: &str) {
        self.prepare.push(match dir {
            "" => command.to_owned(),
            _ => format!("(cd {} && {command})", shell_word(&format!("./{dir}"))),
        });
    }

    pub(super) fn command(&self) -> String {
        let command = Vec::from_iter(self.run.iter().map(|it| shell_word(it))).join(" ");
        match &*self.dir {
            "" => command,
            dir => format!("{command}, in {dir}"),
        }
    }
}

/// Text as YAML reads it back.
pub(super) fn scalar(text: &str) -> String {
    crate::yaml::inline(&text.into())
}

/// The text of `config/suites.yaml`.
pub(super) fn list(suites: &[Found]) -> String {
    let mut text =
        "# How `git meta test` runs this project's tests.\nversion: 1\nsuites:\n".to_owned();
    for suite in suites {
        text += &format!("  {}:\n    runner: {}\n", scalar(&suite.name), suite.runner);
        if !suite.dir.is_empty() {
            text += &format!("    dir: {}\n", scalar(&suite.dir));
        }
        let run = Vec::from_iter(suite.run.iter().map(|it| scalar(it)));
        text += &format!("    run: [{}]\n", run.join(", "));
        let env = suite
            .env
            .iter()
            .map(|(name, value)| format!("{}: {}", scalar(name), scalar(value)));
        if !suite.env.is_empty() {
            text += &format!("    env: {{{}}}\n", Vec::from_iter(env).join(", "));
        }
        for (key, pattern) in &suite.patterns {
            text += &format!("    {key}: [{}]\n", scalar(pattern));
        }
    }
    text
}
