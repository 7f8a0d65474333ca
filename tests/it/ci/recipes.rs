//! The shell steps of the recipes in config/, run as they are written.

use saphyr_parser::{Event, Parser};

use super::{counts, shop};
use crate::sandbox::{Dir, Run};
use crate::suite::{self, TESTS, edit, raise_tax, refactor};
use crate::witness::Project;
use crate::witness::stand_in::{ED25519, StandIn};

const GITHUB: &str = include_str!("../../../config/github-actions.yml");
const GITHUB_CHECK: &str = include_str!("../../../config/github-actions-check.yml");
const GITLAB: &str = include_str!("../../../config/gitlab-ci.yml");

/// A recipe's file, its job, and the key of that job's scripts.
struct Job(&'static str, &'static str, &'static str);

const TEST: [Job; 2] = [
    Job(GITHUB, "git-meta", "run"),
    Job(GITLAB, "git-meta-test", "script"),
];
const BIND: [Job; 2] = [
    Job(GITHUB, "bind", "run"),
    Job(GITLAB, "git-meta-bind", "script"),
];
const CHECK: [Job; 2] = [
    Job(GITHUB_CHECK, "check", "run"),
    Job(GITLAB, "git-meta-check", "script"),
];
const WITNESS: [Job; 2] = [
    Job(GITHUB, "witness", "run"),
    Job(GITLAB, "git-meta-witness", "script"),
];

/// Each scalar of the node that `event` starts, after the keys that lead to it.
fn scalars<'a>(
    event: Event<'a>,
    rest: &mut impl Iterator<Item = Event<'a>>,
    keys: &[String],
) -> Vec<(Vec<String>, String)> {
    match event {
        Event::Scalar(text, ..) => return vec![(keys.to_vec(), text.into_owned())],
        Event::Alias(_) => return Vec::new(),
        _ => {}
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

    /// On a push to `branch`, or a pull request from it.
    fn run(&self, server: &Dir, branch: &str) -> Run {
        self.run_with(server, &format!("refs/heads/{branch}"), &[])
    }

    /// Runs the steps until one fails, in a checkout such as the host makes, with no
    /// identity. Gives the last one's result, with the report or the summary.
    fn run_with(&self, server: &Dir, source: &str, variables: &[(&str, &str)]) -> Run {
        let (clone, stubs) = (server.sibling("job"), server.sibling("stubs"));
        clone.git(&["init", "-q"]);
        clone.git(&["remote", "add", "origin", &server.url()]);
        match self.1 {
            "git-meta" | "check" | "witness" => {
                clone.git(&["fetch", "--depth=1", "origin", source])
            }
            _ => clone.git(&[
                "fetch",
                "origin",
                source,
                "+refs/heads/*:refs/remotes/origin/*",
            ]),
        };
        clone.git(&["checkout", "--detach", "FETCH_HEAD"]);
        for installer in ["pipx", "apt-get"] {
            stubs.write_script(installer, "true");
        }
        let mut steps = self.values(self.2);
        if self.0 == GITLAB {
            steps.splice(..0, Job(GITLAB, ".git-meta", "").values("before_script"));
        }
        let (mut last, report) = (None, clone.path.join("git-meta.xml"));
        for step in steps {
            let mut shell = clone.command("bash");
            shell.envs(
                self.values("GIT_META_ENV")
                    .iter()
                    .map(|it| ("GIT_META_ENV", it)),
            );
            for name in ["GITHUB_BASE_REF", "GITHUB_REF_NAME", "CI_DEFAULT_BRANCH"] {
                shell.env(name, "main");
            }
            shell
                .env("GIT_META_PACKAGE", "a.whl")
                .env("CI_PROJECT_URL", server.url());
            shell
                .env("GITHUB_PATH", "../path")
                .env("GITHUB_STEP_SUMMARY", &report);
            let script = format!("PATH={}:$PATH\n{step}", stubs.path.display());
            shell.envs(variables.iter().copied()).args(["-ec", &script]);
            if last.insert(Run::of(&mut shell)).code != Some(0) {
                break;
            }
        }
        let mut last = last.unwrap();
        last.stdout += &std::fs::read_to_string(report).unwrap_or_default();
        std::fs::remove_dir_all(&clone.path).unwrap();
        last
    }
}

fn hosted(repo: Dir) -> (Dir, Dir) {
    repo.git(&["checkout", "-q", "main"]);
    let server = repo.clone_to("server.git", &["--bare"]);
    server.meta(&["hooks", "install", "--server"]).ok();
    repo.git(&["remote", "add", "origin", &server.url()]);
    (repo, server)
}

fn hosted_shop() -> (Dir, Dir) {
    hosted(shop())
}

fn publish(repo: &Dir) {
    repo.commit_all("Change something");
    repo.git(&["push", "origin", "HEAD"]);
}

#[test]
#[ignore = "slow"]
fn a_branch_passes_with_a_refactor_and_needs_approval_for_more() {
    for (test, bind) in TEST.iter().zip(&BIND) {
        let (repo, server) = hosted(suite::shop());
        repo.git(&["checkout", "-b", "topic"]);
        refactor(&repo);
        publish(&repo);
        test.run(&server, "topic").ok().says("CLEARED");
        repo.git(&["push", "origin", "topic:main"]);
        bind.run(&server, "main").ok();
        server.meta(&["verify"]).ok();

        raise_tax(&repo);
        publish(&repo);
        let run = test.run(&server, "topic").exits(1).says("BROKEN");
        if test.0 == GITHUB {
            run.says("| <code>tests/cart.rs::adds&#95;tax</code> | broken | ")
                .says("git meta guard approve --base origin/main --reason");
        }
        repo.meta(&["fetch"]).ok();
        repo.meta(&[
            "guard",
            "approve",
            "--base",
            "origin/main",
            "--reason",
            "tax",
        ])
        .ok();
        repo.meta(&["push"]).ok();
        test.run(&server, "topic").ok();
    }
}

#[test]
#[ignore = "slow"]
fn a_merge_queue_is_held_against_its_base() {
    let (repo, server) = hosted(suite::shop());
    repo.git(&["checkout", "-b", "gh-readonly-queue/main/pr-1"]);
    let queue = [("GITHUB_BASE_REF", ""), ("QUEUE_BASE", "refs/heads/main")];
    for (change, code) in [(refactor as fn(&Dir), 0), (raise_tax, 1)] {
        change(&repo);
        publish(&repo);
        (TEST[0].run_with(&server, "refs/heads/gh-readonly-queue/main/pr-1", &queue)).exits(code);
    }
}

#[test]
#[ignore = "slow"]
fn a_fork_is_held_against_the_projects_own_ledger_and_main() {
    let (repo, server) = hosted(suite::shop());
    let fork = server.clone_to("fork.git", &["--bare"]);
    let added = format!(
        "{}\n#[test]\nfn is_free() {{\n    assert_eq!(shop::total(0), 0);\n}}\n",
        repo.read(TESTS)
    );
    repo.write(TESTS, added);
    publish(&repo);
    repo.meta(&["test", "--bind"]).ok().says("1 new");
    repo.meta(&["push"]).ok();

    edit(&repo, TESTS, "assert_eq!(shop::total(0), 0);", "");
    repo.commit_all("Gut a test that the fork's ledger lacks");
    repo.git(&["push", &fork.url(), "HEAD:refs/heads/topic"]);
    repo.git(&["push", "origin", "HEAD:refs/pull/1/merge"]);
    TEST[0]
        .run_with(&server, "refs/pull/1/merge", &[])
        .exits(1)
        .says("WEAKENED");
    let url = server.url();
    let project = [
        ("CI_MERGE_REQUEST_PROJECT_URL", url.trim_end_matches(".git")),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
    ];
    TEST[1]
        .run_with(&fork, "refs/heads/topic", &project)
        .exits(1)
        .says("WEAKENED");
}

#[test]
#[ignore = "slow"]
fn no_job_passes_with_another_program_of_our_name() {
    let (_, server) = hosted_shop();
    let path = server.path_with_impostor();
    for job in TEST.iter().chain(&BIND).chain(&CHECK).chain(&WITNESS) {
        job.run_with(&server, "refs/heads/main", &[("PATH", &path)])
            .exits(1);
    }
}

#[test]
#[ignore = "slow"]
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
#[ignore = "slow"]
fn a_check_that_cannot_push_fails() {
    for job in CHECK {
        let (_, server) = hosted_shop();
        server.git(&["config", "receive.hideRefs", "refs/heads/meta-ledger"]);
        let run = job.run(&server, "main").says("coherent");
        assert_ne!(run.code, Some(0), "{run}");
    }
}

#[test]
#[ignore = "slow"]
fn no_job_passes_without_a_ledger() {
    let (_, server) = hosted_shop();
    server.git(&["update-ref", "-d", "refs/heads/meta-ledger"]);
    for job in TEST.iter().chain(&BIND).chain(&CHECK).chain(&WITNESS) {
        job.run(&server, "main").exits(3);
    }
}

#[test]
#[ignore = "slow"]
fn main_has_the_ledger_witnessed_for_all_to_see_and_fails_once_it_is_cut() {
    for job in WITNESS {
        let (project, one) = (Project::new(), StandIn::start("one", ED25519));
        project.trusts(&(one.line() + "quorum one"));
        let text = project.repo.read(crate::witness::KEY);
        let key = if job.0 == GITHUB {
            &text
        } else {
            crate::witness::KEY
        };
        let run = || {
            job.run_with(
                &project.server,
                "refs/heads/main",
                &[("GIT_META_CHECKPOINT_KEY", key)],
            )
        };
        run().ok();
        project.repo.meta(&["fetch"]).ok();
        project
            .repo
            .meta(&["status"])
            .ok()
            .says("by one; 1 came after");
        project.rewritten("cut", 2, &[]);
        run().exits(1).says("history-rewritten");
    }
}
