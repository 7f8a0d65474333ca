//! How a Python project runs its tests.

use std::collections::BTreeMap;

use toml::Value;

use super::found::Found;
use super::project::{Project, inside, join, parent};
use crate::text::shell_word;

const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "Pipfile",
    "manage.py",
    "requirements.txt",
];

/// Each tool, with its lock file and the command that installs a project.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("uv", "uv.lock", ""),
    (
        "poetry",
        "poetry.lock",
        "poetry install --all-extras --all-groups",
    ),
    ("pdm", "pdm.lock", "pdm install"),
    ("pipenv", "Pipfile", "pipenv install --dev"),
];

pub(super) fn suites(project: &Project<'_>, tests: &[&str]) -> Vec<Found> {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for &test in tests
        .iter()
        .filter(|it| project.text("", it).contains("def test"))
    {
        // A test folder may have requirements of its own.
        let is_project = |it: &&str| !matches!(it.rsplit('/').next(), Some("tests" | "test"));
        let folder = project
            .above(parent(test), MANIFESTS)
            .into_iter()
            .find(is_project);
        by_folder
            .entry(folder.unwrap_or_default())
            .or_default()
            .push(test);
    }
    let suite = |(&dir, tests): (&&str, &Vec<&str>)| {
        let python = Python {
            project,
            dir,
            manifest: manifest(project, dir),
        };
        let inner = by_folder
            .keys()
            .filter_map(|it| inside(dir, it))
            .filter(|it| !it.is_empty());
        python.suite(tests, inner)
    };
    by_folder.iter().map(suite).collect()
}

fn manifest(project: &Project<'_>, dir: &str) -> Value {
    Value::Table(
        project
            .text(dir, "pyproject.toml")
            .parse()
            .unwrap_or_default(),
    )
}

struct Python<'a> {
    project: &'a Project<'a>,
    dir: &'a str,
    manifest: Value,
}

impl Python<'_> {
    /// `inner` are the folders below that have a suite of their own.
    fn suite<'i>(&self, tests: &[&str], inner: impl Iterator<Item = &'i str>) -> Found {
        let is_pytest = self.uses_pytest(tests);
        let mut suite = Found::new(if is_pytest { "pytest" } else { "unittest" }, self.dir, "");
        self.choose_python(&mut suite);
        let mut add = |words: &[&str]| suite.run.extend(words.iter().map(|&it| it.to_owned()));
        if is_pytest {
            add(&["-m", "pytest"]);
            inner.for_each(|it| add(&[&format!("--ignore={it}")]));
        } else if self.project.has_in(self.dir, "manage.py") {
            add(&["manage.py", "test"]);
        } else {
            add(&["-m", "unittest"]);
            // Discovery enters only packages.
            let folder = tests
                .iter()
                .map(|it| parent(it))
                .min_by_key(|it| it.len())
                .unwrap_or_default();
            if folder != self.dir && !self.project.has_in(folder, "__init__.py") {
                add(&["discover", "-s", inside(self.dir, folder).unwrap_or(folder)]);
            }
        }
        suite
    }

    fn uses_pytest(&self, tests: &[&str]) -> bool {
        let (project, dir) = (self.project, self.dir);
        let needs_it = |path: &&str| {
            let text = project.text("", path);
            text.contains("pytest")
                || !text.contains("TestCase") && !text.contains("unittest")
                || text.contains("\ndef test")
                || project.has_in(parent(path), "conftest.py")
        };
        let lists = self.requirements();
        let mut files = MANIFESTS.iter().copied().chain(lists.iter().copied());
        files.any(|it| project.text(dir, it).contains("pytest")) || tests.iter().any(needs_it)
    }

    fn requirements(&self) -> Vec<&str> {
        let files = self.project.own().filter_map(|it| inside(self.dir, it));
        let is_wanted = |it: &&str| {
            let is_for_tests = ["test", "dev"].iter().any(|word| it.contains(word));
            it.ends_with(".txt")
                && it.contains("requirements")
                && (*it == "requirements.txt" || is_for_tests && it.matches('/').count() < 2)
        };
        files.filter(is_wanted).collect()
    }

    /// The group of dependencies that holds pytest, and whether it is an extra.
    fn group_of_pytest(&self) -> Option<(&str, bool)> {
        let extras = self
            .manifest
            .get("project")
            .and_then(|it| it.get("optional-dependencies"));
        [
            (self.manifest.get("dependency-groups"), false),
            (extras, true),
        ]
        .into_iter()
        .find_map(|(groups, is_extra)| {
            let mut groups = groups?.as_table()?.iter();
            Some((
                &**groups.find(|it| it.1.to_string().contains("pytest"))?.0,
                is_extra,
            ))
        })
    }

    fn choose_python(&self, suite: &mut Found) {
        let (project, dir) = (self.project, self.dir);
        let has_section = |tool| {
            self.manifest
                .get("tool")
                .and_then(|it| it.get(tool))
                .is_some()
        };
        let by_lock = MANAGERS
            .iter()
            .find(|it| !project.above(dir, &[it.1]).is_empty());
        let Some(&(tool, _, install)) = by_lock.or(MANAGERS.iter().find(|it| has_section(it.0)))
        else {
            return self.choose_environment(suite);
        };
        suite.run = vec![tool.to_owned(), "run".to_owned()];
        suite
            .prepare
            .push(format!("command -v {tool} || pipx install {tool}"));
        if tool != "uv" {
            suite.prepare_in(dir, install);
        } else if suite.runner == "pytest" {
            let options = match self.group_of_pytest() {
                Some(("dev", false)) => vec![],
                Some((name, true)) => vec!["--extra", name],
                Some((name, false)) => vec!["--group", name],
                None if project.text(dir, "pyproject.toml").contains("\"pytest") => vec![],
                None => vec!["--with", "pytest"],
            };
            suite.run.extend(options.into_iter().map(str::to_owned));
        }
        suite.run.push("python".to_owned());
    }

    /// A virtual environment here or above, else the Python on the path.
    fn choose_environment(&self, suite: &mut Found) {
        let (project, dir) = (self.project, self.dir);
        let ups = (0..=dir.split_terminator('/').count()).map(|it| "../".repeat(it));
        let mut places =
            ups.flat_map(|up| [".venv", "venv", "env", ".env"].map(|it| format!("{up}{it}")));
        let own = places.find(|it| project.root.join(dir).join(it).join("pyvenv.cfg").is_file());
        let program = if cfg!(windows) {
            "Scripts/python"
        } else {
            "bin/python"
        };
        suite.run = vec![
            own.as_ref()
                .map_or("python".to_owned(), |it| format!("{it}/{program}")),
        ];
        // Without this, the tests would run an installed copy, or find none.
        let source = join(dir, "src/");
        if project
            .own()
            .any(|it| it.starts_with(&source) && it.ends_with(".py"))
            && !project.has_in(dir, "src/__init__.py")
        {
            suite.env.push(("PYTHONPATH".to_owned(), "src".to_owned()));
        }

        let group = self.group_of_pytest();
        let mut wanted = Vec::from_iter((suite.runner == "pytest").then(|| "pytest".to_owned()));
        wanted.extend(
            self.requirements()
                .iter()
                .map(|it| format!("-r {}", shell_word(it))),
        );
        wanted.extend(
            group
                .filter(|it| !it.1)
                .map(|it| format!("--group {}", shell_word(it.0))),
        );
        if project.has_in(dir, "setup.py") || self.manifest.get("project").is_some() {
            let extra = group.filter(|it| it.1).map(|it| format!("[{}]", it.0));
            wanted.push(format!(
                "-e {}",
                shell_word(&format!(".{}", extra.unwrap_or_default()))
            ));
        }
        let place = own.as_deref().unwrap_or("~/venv");
        suite.prepare_in(
            dir,
            &format!("python3 -m venv --upgrade-deps {place} && echo '*' >{place}/.gitignore"),
        );
        if !wanted.is_empty() {
            suite.prepare_in(
                dir,
                &format!("{place}/bin/pip install {}", wanted.join(" ")),
            );
        }
    }
}
