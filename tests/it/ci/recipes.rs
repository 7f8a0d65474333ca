//! The shell steps of the recipes in config/, run as they are written.

use saphyr_parser::{Event, Parser};

use super::*;
use crate::sandbox::Run;

const GITHUB_VERIFY: &str = include_str!("../../../config/github-actions-verify.yml");
const GITHUB_CHECK: &str = include_str!("../../../config/github-actions-check.yml");
const GITLAB: &str = include_str!("../../../config/gitlab-ci.yml");

/// A recipe's file, its job, and the key of that job's scripts.
struct Job(&'static str, &'static str, &'static str);

const VERIFY: [Job; 2] = [
    Job(GITHUB_VERIFY, "verify", "run"),
    Job(GITLAB, "git-meta-verify", "script"),
];
const CHECK: [Job; 2] = [
    Job(GITHUB_CHECK, "check", "run"),
    Job(GITLAB, "git-meta-check", "script"),
];

/// Each scalar of the node that `event` starts, after the keys that lead to it.
fn scalars<'a>(
    event: Event<'a>,
    rest: &mut impl Iterator<Item = Event<'a>>,
    keys: &[String],
) -> Vec<(Vec<String>, String)> {
    if let Event::Scalar(text, ..) = event {
        return vec![(keys.to_vec(), text.into_owned())];
    }
    let mut found = Vec::new();
    loop {
        match (&event, rest.next().unwrap()) {
            (_, Event::MappingEnd | Event::SequenceEnd) => return found,
            (Event::MappingStart(..), Event::Scalar(key, ..)) => {
                let keys = [keys, &[key.into_owned()]].concat();
                found.extend(scalars(rest.next().unwrap(), rest, &keys));
            }
            (_, item) => found.extend(scalars(item, rest, keys)),
        }
    }
}

impl Job {
    fn values(&self, key: &str) -> Vec<String> {
        let mut events = Parser::new_from_str(self.0).map(|event| event.unwrap().0);
        let root = events.find(|event| matches!(event, Event::MappingStart(..)));
        let all = scalars(root.unwrap(), &mut events, &[]).into_iter();
        all.filter(|(keys, _)| keys.iter().any(|it| it == self.1) && keys.last().unwrap() == key)
            .map(|(_, value)| value)
            .collect()
    }

    /// Runs the steps until one fails, on a detached commit in a new shallow clone
    /// with no identity. Gives the last one's result, with the JUnit report if any.
    fn run(&self, server: &Dir, branch: &str) -> Run {
        let clone = server.sibling("job");
        clone.git(&[
            "clone",
            "--depth=1",
            "--single-branch",
            "-b",
            branch,
            &server.url(),
            ".",
        ]);
        clone.git(&["checkout", "--detach"]);
        assert_eq!(clone.git(&["rev-list", "--count", "--all"]), "1");
        let mut last = None;
        let steps = self.values(self.2);
        for step in steps.iter().filter(|it| !it.starts_with("cargo install")) {
            let mut shell = clone.command("sh");
            shell.env("GITHUB_BASE_REF", "main");
            shell.env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");
            shell.envs(
                self.values("GIT_META_ENV")
                    .iter()
                    .map(|name| ("GIT_META_ENV", name)),
            );
            if last.insert(Run::of(shell.args(["-ec", step]))).code != Some(0) {
                break;
            }
        }
        let mut last = last.unwrap();
        last.stdout +=
            &std::fs::read_to_string(clone.path.join("git-meta.xml")).unwrap_or_default();
        std::fs::remove_dir_all(&clone.path).unwrap();
        last
    }
}

fn hosted_shop() -> (Dir, Dir) {
    let repo = shop();
    let server = repo.clone_to("server.git", &["--bare"]);
    server.meta(&["hooks", "install", "--server"]).ok();
    repo.git(&["remote", "add", "origin", &server.url()]);
    (repo, server)
}

fn publish(repo: &Dir) {
    repo.commit_all("Change something");
    repo.git(&["push", "origin", "HEAD"]);
}

#[test]
fn a_pull_request_fails_only_for_its_own_unapproved_change() {
    for job in VERIFY {
        let (repo, server) = hosted_shop();
        std::fs::remove_file(repo.path.join(SPEC)).unwrap();
        publish(&repo);
        repo.git(&["checkout", "-b", "topic"]);
        publish(&repo);
        let run = job.run(&server, "topic").ok();
        match run.stdout.contains("<testsuites") {
            true => run.says("<skipped message=\"MISSING: window"),
            false => run.says("1 missing (1 excused by the base)"),
        };

        expect_total(&repo, 41);
        publish(&repo);
        job.run(&server, "topic")
            .exits(1)
            .says("DRIFTED: tests/test_cart.py");
        let test = "tests/test_cart.py::test_total";
        repo.meta(&["guard", "approve", test, "--reason", "tax"])
            .ok();
        repo.meta(&["push"]).ok();
        job.run(&server, "topic").ok().says("APPROVED");
    }
}

#[test]
fn a_scheduled_check_pushes_each_verdict_and_still_fails() {
    for job in CHECK {
        let (repo, server) = hosted_shop();
        for (script, code, status) in [
            (counts(5), 0, "coherent"),
            (counts(3), 1, "divergent"),
            ("exit 1".to_owned(), 3, "single_source"),
        ] {
            repo.write("b.sh", script);
            publish(&repo);
            job.run(&server, "main").exits(code).says(status);
            let newest = server.meta(&["log", "-n", "1", "--json"]).ok();
            assert_eq!(newest.json()["payload"]["status"], status);
            assert_eq!(newest.json()["payload"]["env"], "production");
        }
    }
}

#[test]
fn a_check_that_cannot_push_fails() {
    for job in CHECK {
        let (_, server) = hosted_shop();
        server.git(&["config", "receive.hideRefs", "refs/heads/meta-ledger"]);
        let run = job.run(&server, "main").says("coherent");
        assert_ne!(run.code, Some(0), "{run}");
    }
}

#[test]
fn no_job_passes_without_a_ledger() {
    let (_, server) = hosted_shop();
    server.git(&["update-ref", "-d", "refs/heads/meta-ledger"]);
    for job in VERIFY.iter().chain(&CHECK) {
        job.run(&server, "main").exits(3);
    }
}
