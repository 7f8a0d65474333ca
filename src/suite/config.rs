//! `config/suites.yaml`: how a project runs its tests.

use std::time::Duration;

use serde::Serialize;

use crate::text::excerpt;
use crate::yaml::{self, Fields, Member, Node, error_at};
use crate::{Error, ErrorKind, Hint, Result};

const MAX_SUITES: usize = 100;
const MAX_NAME_BYTES: usize = 100;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

/// Where a project lists its suites.
pub const SUITES_PATH: &str = "config/suites.yaml";

/// A program whose per-test results can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Runner {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Mocha,
    Node,
    Go,
    Cargo,
    /// Any command that leaves JUnit XML.
    Junit,
}

/// One way to run tests, with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Suite {
    pub name: String,
    pub runner: Runner,
    /// The program and its arguments, without the flags for a report.
    pub run: Vec<String>,
    /// From the repository's root, which is the empty path.
    pub dir: String,
    pub env: Vec<(String, String)>,
    /// Patterns from `dir` for what belongs to the test side, beside the runner's own.
    pub test_files: Vec<String>,
    /// Patterns from `dir` for the reports of a `junit` suite.
    pub reports: Vec<String>,
    pub timeout: Duration,
}

impl Suite {
    pub(super) fn may_run_python(&self) -> bool {
        matches!(
            self.runner,
            Runner::Pytest | Runner::Unittest | Runner::Junit
        )
    }
}

impl Runner {
    const NAMES: [(&str, Self); 9] = [
        ("pytest", Self::Pytest),
        ("unittest", Self::Unittest),
        ("vitest", Self::Vitest),
        ("jest", Self::Jest),
        ("mocha", Self::Mocha),
        ("node", Self::Node),
        ("go", Self::Go),
        ("cargo", Self::Cargo),
        ("junit", Self::Junit),
    ];

    fn usual_command(self) -> Option<&'static str> {
        Some(match self {
            Self::Pytest => "python -m pytest",
            Self::Unittest => "python -m unittest",
            Self::Vitest => "npx --no-install vitest run",
            Self::Jest => "npx --no-install jest",
            Self::Mocha => "npx --no-install mocha",
            Self::Node => "node --test",
            Self::Go => "go test ./...",
            Self::Cargo => "cargo test",
            Self::Junit => return None,
        })
    }
}

/// The suites, in the order of the file. An error starts with its line.
pub(crate) fn parse(text: &str) -> Result<Vec<Suite>> {
    let root = yaml::parse(text)?;
    let mut fields = Fields::of(&root, "the file")?;
    let number = |node: &Node| {
        Some((
            node.as_text()?.parse::<u32>().ok().filter(|it| *it > 0)?,
            node.line,
        ))
    };
    if let Some((version @ 2.., line)) = fields.read("version", "1", number)? {
        let message = format!("line {line}: this release reads version 1, not {version}");
        return Err(Error::new(ErrorKind::Upgrade, message).with_hint(Hint::Upgrade));
    }
    let suites = fields.map("suites")?;
    let suites = suites.ok_or_else(|| fields.missing("suites"))?;
    refuse_unknown(&fields)?;
    if let Some(extra) = suites.get(MAX_SUITES) {
        let problem = format!("there can be at most {MAX_SUITES} suites");
        return Err(error_at(extra.line, problem).with_hint("merge some of them"));
    }
    suites.iter().map(suite).collect()
}

/// A misspelt `test_files` would leave files unguarded, so a warning is not enough.
fn refuse_unknown(fields: &Fields) -> Result<()> {
    fields
        .unknown_keys()
        .into_iter()
        .next()
        .map_or(Ok(()), |problem| {
            Err(Error::input(problem)
                .with_hint("correct the key, or start it with x- to keep it as a note"))
        })
}

fn suite(Member { key, line, value }: &Member) -> Result<Suite> {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if !(1..=MAX_NAME_BYTES).contains(&key.len())
        || !key.chars().all(is_allowed)
        || key.starts_with('-')
    {
        let problem = format!("'{}' cannot be a suite's name", excerpt(key, 40));
        let hint = format!(
            "use up to {MAX_NAME_BYTES} letters, digits, '_', '.' and '-', with no '-' in front"
        );
        return Err(error_at(*line, problem).with_hint(hint));
    }
    let mut fields = Fields::of(value, format!("suite '{key}'"))?;
    let runner = fields.choice("runner", Runner::NAMES)?;
    let runner = runner.ok_or_else(|| fields.missing("runner"))?;
    let run = fields.get("run").map(command).transpose()?;
    let dir = fields
        .get("dir")
        .map(|node| inside("", node, "'dir'"))
        .transpose()?
        .unwrap_or_default();
    let env = fields
        .map("env")?
        .unwrap_or_default()
        .iter()
        .map(variable)
        .collect::<Result<_>>()?;
    let test_files = patterns(&mut fields, "test_files", &dir)?;
    let reports = patterns(&mut fields, "reports", &dir)?;
    let timeout = fields.read(
        "timeout_sec",
        "a number of seconds above 0, up to 86400",
        |node| {
            let seconds: f64 = node.as_text()?.parse().ok()?;
            (seconds > 0.0 && seconds <= 86_400.0).then(|| Duration::from_secs_f64(seconds))
        },
    )?;
    refuse_unknown(&fields)?;
    match (runner, reports.is_empty()) {
        (Runner::Junit, true) => return Err(fields.missing("reports")),
        (Runner::Junit, false) | (_, true) => {}
        (_, false) => {
            let problem =
                format!("suite '{key}' has 'reports', which only the runner 'junit' reads");
            return Err(error_at(*line, problem).with_hint("remove 'reports'"));
        }
    }
    let run = run.or_else(|| runner.usual_command().map(words));
    Ok(Suite {
        name: key.clone(),
        runner,
        run: run.ok_or_else(|| fields.missing("run"))?,
        dir,
        env,
        test_files,
        reports,
        timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
    })
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// A list, or one line that a shell would only split at its spaces.
fn command(node: &Node) -> Result<Vec<String>> {
    let run = match (node.as_list(), node.as_text()) {
        (Some(list), _) => list
            .iter()
            .map(|it| text(it, "each of 'run'"))
            .collect::<Result<_>>()?,
        (_, Some(line)) => {
            let run = words(line);
            let sets_variable = run.first().is_some_and(|it| it.contains('='));
            if sets_variable || line.trim().contains(|c| "\"'`\\$&|;<>()*?~\n".contains(c)) {
                return Err(node
                    .error("'run' looks like a line for a shell, but no shell reads it")
                    .with_hint(
                        "write a list such as [pytest, -m, not slow], and put variables in 'env'",
                    ));
            }
            run
        }
        _ => return Err(node.mismatch("'run'", "a list")),
    };
    if run.first().is_none_or(String::is_empty) {
        return Err(node
            .error("'run' names no program")
            .with_hint("write a list such as [cargo, test]"));
    }
    Ok(run)
}

fn text(node: &Node, name: &str) -> Result<String> {
    let text = node.as_text().filter(|it| !it.contains('\0'));
    text.map(str::to_owned)
        .ok_or_else(|| node.mismatch(name, "text"))
}

fn variable(Member { key, line, value }: &Member) -> Result<(String, String)> {
    if key.is_empty() || key.contains(['=', '\0']) {
        return Err(error_at(*line, "a key of 'env' is not a variable's name")
            .with_hint("write NAME: value"));
    }
    Ok((key.clone(), text(value, "each value in 'env'")?))
}

/// The path at `node`, which starts at `dir`, as one from the repository's root.
fn inside(dir: &str, node: &Node, name: &str) -> Result<String> {
    let path = text(node, name)?;
    let outside = || {
        node.error(format_args!("{name} must stay inside the repository"))
            .with_hint("write a relative path, with / between its parts")
    };
    let has_drive = path.get(1..3) == Some(":/") || cfg!(windows) && path.contains(':');
    if path.starts_with('/') || path.contains('\\') || has_drive {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// One pattern, or a list of them.
fn patterns(fields: &mut Fields, key: &'static str, dir: &str) -> Result<Vec<String>> {
    let name = format!("each of '{key}'");
    let nodes = fields
        .get(key)
        .map(|node| node.as_list().unwrap_or(std::slice::from_ref(node)));
    let pattern = |node: &Node| {
        inside(dir, node, &name)?;
        match text(node, &name)?.trim_start_matches("./") {
            "" => Err(node.mismatch(&name, "a pattern")),
            pattern => Ok(pattern.to_owned()),
        }
    };
    nodes.unwrap_or_default().iter().map(pattern).collect()
}
