//! The recipes in `config`, filled in for one project.

use std::path::Path;

use super::Left;
use super::files::File;
use super::found::{Found, scalar};
use crate::text::shell_word;
use crate::{Error, Result, yaml};

const WORKFLOW: &str = ".github/workflows/git-meta.yml";
const GITLAB_JOBS: &str = ".gitlab/git-meta.yml";
const GITLAB_MAIN: &str = ".gitlab-ci.yml";

/// The line of a recipe that stands for the project's own commands.
const PREPARE: &str = "true # Install what the tests need here.";

/// Each runner's image on GitLab, or else its Debian packages. The first that is needed wins.
const IMAGES: [(&str, &str, &str); 4] = [
    ("junit", "maven:3", ""),
    ("cargo", "rust:1", " cargo"),
    ("go", "golang:1", " golang"),
    ("vitest jest mocha node", "node:lts", " npm"),
];

/// Where a project's CI runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// GitHub Actions
    Github,
    /// GitLab CI/CD
    Gitlab,
}

pub(super) struct Recipe<'a> {
    pub root: &'a Path,
    pub found: &'a [Found],
    pub has_suites: bool,
    pub main: &'a str,
    pub ledger_ref: Option<&'a str>,
    pub package: Option<&'a str>,
}

impl Recipe<'_> {
    pub(super) fn files(&self, host: Host, left: &mut Vec<Left>) -> Result<Vec<File>> {
        let password = self
            .package
            .and_then(|it| it.split_once("://")?.1.split('/').next()?.rsplit_once('@'));
        if password.is_some_and(|it| it.0 != "git") {
            return Err(Error::input(
                "the package's URL holds a credential, and the recipe is committed",
            )
            .with_hint("leave it out, and let the CI job log in"));
        }
        let (mut files, path, text) = match host {
            Host::Github => {
                let recipe = include_str!("../../config/github-actions.yml");
                (
                    Vec::new(),
                    WORKFLOW,
                    recipe.replace("[main]", &format!("[{}]", scalar(self.main))),
                )
            }
            Host::Gitlab => {
                let mut recipe = self.with_image(include_str!("../../config/gitlab-ci.yml"));
                let main = File::new(self.root, GITLAB_MAIN, |old| {
                    Ok(including(old.unwrap_or_default(), &mut recipe, left))
                })?;
                (vec![main], GITLAB_JOBS, recipe)
            }
        };
        let recipe = File::new(self.root, path, |old| {
            Ok(old.map_or_else(|| self.fill(text), str::to_owned))
        })?;
        left.extend(
            recipe
                .text
                .contains("GIT_META_PACKAGE: \"\"")
                .then_some(Left::Package(path)),
        );
        files.insert(0, recipe);
        Ok(files)
    }

    fn fill(&self, mut recipe: String) -> String {
        if let Some(package) = self.package {
            recipe = recipe.replace(
                "GIT_META_PACKAGE: \"\"",
                &format!("GIT_META_PACKAGE: {}", serde_json::json!(package)),
            );
        }
        if !self.has_suites {
            recipe = (recipe.replace("git meta test --no-record", "git meta verify"))
                .replace(
                    "git meta test --bind --format github",
                    "git meta guard bind .",
                )
                .replace(
                    "git meta test --bind --format junit >git-meta.xml",
                    "git meta guard bind .",
                );
        }
        let mut commands = Vec::from_iter(
            self.ledger_ref
                .map(|it| format!("git config meta.ref {}", shell_word(it))),
        );
        // A name that would end the script's block, or that GitHub would expand, is left out.
        let is_plain = |it: &&String| !it.contains(char::is_control) && !it.contains("${{");
        for command in self
            .found
            .iter()
            .flat_map(|it| &it.prepare)
            .filter(is_plain)
        {
            if !commands.contains(command) {
                commands.push(command.clone());
            }
        }
        let line = |line: &str| match line.strip_suffix(PREPARE).filter(|_| !commands.is_empty()) {
            Some(indent) => commands
                .iter()
                .map(|it| format!("{indent}{it}\n"))
                .collect(),
            None => format!("{line}\n"),
        };
        recipe.lines().map(line).collect()
    }

    fn with_image(&self, recipe: &str) -> String {
        let is_needed = |runners: &str| {
            self.found
                .iter()
                .any(|it| runners.split(' ').any(|name| name == it.runner))
        };
        let mut needed = IMAGES.iter().filter(|it| is_needed(it.0));
        let image = needed.next().map_or("python:3", |it| it.1);
        let packages = String::from_iter(needed.map(|it| it.2));
        (recipe.replace("image: python:3", &format!("image: {image}")))
            .replace("install -qq pipx", &format!("install -qq pipx{packages}"))
    }
}

/// GitLab's own file with our recipe included, which is made to fit its stages.
fn including(main: &str, recipe: &mut String, left: &mut Vec<Left>) -> String {
    let keys = |text: &str| Some(yaml::parse(text).ok()?.as_map()?.to_vec());
    let old = keys(main);
    let member = |key: &str| old.iter().flatten().find(|it| it.key == key);
    let stages = member("stages")
        .and_then(|it| it.value.as_list())
        .unwrap_or_default();
    let stages = Vec::from_iter(
        stages
            .iter()
            .filter_map(|it| it.as_text())
            .filter(|it| !it.starts_with('.')),
    );
    if let Some(first) = stages.first().filter(|_| !stages.contains(&"test")) {
        *recipe = recipe.replace("stage: test", &format!("stage: {}", scalar(first)));
    }
    if main.contains(GITLAB_JOBS) {
        return main.to_owned();
    }
    let chooses = ["only:", "except:", "rules:"]
        .iter()
        .any(|it| main.contains(it));
    left.extend((chooses && !main.contains("merge_request")).then_some(Left::Rules));
    let ending = if main.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines = Vec::from_iter(main.lines().map(str::to_owned));
    let count = |keys: &[yaml::Member]| {
        let include = keys.iter().find(|it| it.key == "include");
        include.map_or(Some(0), |it| Some(it.value.as_list()?.len()))
    };
    match member("include").and_then(|it| it.value.as_list()?.first()) {
        Some(first) => {
            let at = first.line.clamp(1, lines.len()) - 1;
            let indent = " ".repeat(lines[at].len() - lines[at].trim_start().len());
            lines.insert(at, format!("{indent}- local: {GITLAB_JOBS}"));
        }
        None => {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.extend(["include:".to_owned(), format!("  - local: {GITLAB_JOBS}")]);
        }
    }
    let new = lines.join(ending) + ending;
    let before = old.as_deref().map_or(Some(0), count);
    if before.is_some() && keys(&new).and_then(|it| count(&it)) == before.map(|it| it + 1) {
        return new;
    }
    left.push(Left::Include(GITLAB_JOBS));
    main.to_owned()
}
