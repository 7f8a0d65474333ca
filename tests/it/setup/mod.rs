//! `git meta setup`.

mod runners;

use serde_json::{Value, json};

use crate::sandbox::Dir;
use crate::suite::{CODE, SUITES, TESTS, edit, write_shop};

const ALL: &[&str] = &["setup", "--agent", "claude", "gemini", "--ci", "github"];

fn shop() -> Dir {
    let repo = Dir::repo();
    write_shop(&repo);
    repo.commit_all("Open the shop");
    repo
}

/// Every ref, and every file that git would see.
fn state(repo: &Dir) -> [String; 2] {
    repo.git(&["add", "-A"]);
    [repo.git(&["for-each-ref"]), repo.git(&["write-tree"])]
}

#[test]
fn a_dry_run_and_a_second_run_change_nothing() {
    let repo = shop();
    let before = state(&repo);
    let run = repo.meta(&[ALL, &["--dry-run"]].concat()).ok();
    run.says("would write .claude/settings.json");
    assert_eq!(state(&repo), before);

    let run = repo
        .meta(ALL)
        .ok()
        .says("bound 2 new tests")
        .says("2 passed");
    run.says("wrote .github/workflows/git-meta.yml")
        .says("next: set GIT_META_PACKAGE");
    let after = state(&repo);
    repo.meta(ALL)
        .ok()
        .never_says("wrote")
        .never_says("added to");
    assert_eq!(state(&repo), after);
}

#[test]
fn settings_keep_their_text() {
    let repo = shop();
    let claude = json!({"model": "m", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}});
    repo.write(".claude/settings.json", format!("{claude:#}\n"));
    let gemini = "{\r\n\t// Ours.\r\n\t\"z\": 1.50,\r\n\t\"a\": \"\\u00e9\"";
    repo.write(".gemini/settings.json", format!("{gemini}\r\n}}\r\n"));
    repo.write(".github/workflows/git-meta.yml", "mine");
    let suites = repo.read(SUITES);
    repo.meta(ALL).ok().says("added to .gemini/settings.json");

    let mut now: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    let ours = now["hooks"]["Stop"].as_array_mut().unwrap().pop().unwrap();
    assert!(
        ours.to_string()
            .contains("git meta hooks agent-stop --agent claude")
    );
    assert_eq!(now, claude);
    assert!(repo.read(".gemini/settings.json").starts_with(gemini));
    assert_eq!(repo.read(".github/workflows/git-meta.yml"), "mine");
    assert_eq!(repo.read(SUITES), suites);
}

#[test]
fn settings_that_cannot_be_extended_stop_it_before_it_writes() {
    for (text, why) in [
        ("{\"a\": }", "line 1"),
        ("[]", "not a JSON object"),
        ("{\"hooks\": []}", "'hooks'"),
    ] {
        let repo = shop();
        repo.write(".gemini/settings.json", text);
        let before = state(&repo);
        repo.meta(ALL)
            .exits(2)
            .says(".gemini/settings.json")
            .says(why);
        assert_eq!(state(&repo), before);
    }
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_it_out_of_the_project() {
    let repo = shop();
    let outside = repo.sibling("outside");
    std::os::unix::fs::symlink(&outside.path, repo.path.join(".claude")).unwrap();
    repo.meta(ALL).exits(2).says("behind a link");
    assert_eq!(outside.path.read_dir().unwrap().count(), 0);
}

#[test]
fn it_binds_only_what_is_committed() {
    let repo = shop();
    repo.write("tests/draft.rs", "#[test]\nfn drafted() {}\n");
    repo.meta(&["setup"])
        .ok()
        .says("NOT BOUND: tests/draft.rs::drafted")
        .says("bound 2 new");
}

#[test]
fn failing_tests_and_a_missing_runner_are_said_and_the_rest_is_done() {
    let repo = shop();
    edit(&repo, CODE, "/ 10", "/ 5");
    repo.commit_all("Break it");
    repo.meta(ALL)
        .exits(1)
        .says("FAILED: tests/cart.rs::adds_tax")
        .says("bound 2 new");
    assert!(repo.read(".claude/settings.json").contains("agent-stop"));

    let repo = Dir::repo();
    repo.write("a.test.js", "test('adds', () => { expect(1).toBe(1); });");
    repo.commit_all("Start");
    repo.meta(ALL)
        .exits(3)
        .says("no test runner was found")
        .says("bound 1 new");
    let recipe = repo.read(".github/workflows/git-meta.yml");
    assert!(recipe.contains("git meta verify --base") && !recipe.contains("git meta test"));
}

#[test]
#[ignore = "slow"]
fn it_joins_the_remotes_ledger_and_says_when_it_cannot_ask() {
    let first = shop();
    let early = first.clone_to("early", &[]);
    first.meta(&["setup"]).ok().says("started a ledger");
    early
        .meta(&["setup"])
        .ok()
        .says("joined the ledger of origin")
        .says("bound 0 new");
    assert_eq!(early.tip(), first.tip());

    let alone = shop();
    alone.git(&["remote", "add", "origin", "../absent"]);
    alone
        .meta(&["setup"])
        .ok()
        .says("could not be asked")
        .says("next: publish the ledger");
    edit(&alone, TESTS, "110", "111");
    alone.meta(&["verify"]).exits(1);
}

#[test]
fn gitlabs_own_file_keeps_its_jobs() {
    let job = "lint:\n  script: [make]\n";
    for (old, wanted) in [
        (
            job.to_owned(),
            "lint:\n  script: [make]\n\ninclude:\n  - local: .gitlab/git-meta.yml\n",
        ),
        (
            format!("include:\n- a.yml\n{job}"),
            "include:\n- local: .gitlab/git-meta.yml\n- a.yml\nlint",
        ),
        (
            format!("stages: [build]\ninclude: a.yml\n{job}"),
            "include: a.yml\nlint",
        ),
    ] {
        let repo = Dir::repo();
        repo.write(".gitlab-ci.yml", &old);
        let run = repo.meta(&["setup", "--ci", "gitlab"]).exits(3);
        let new = repo.read(".gitlab-ci.yml");
        assert!(new.contains(wanted), "{new}");
        assert_eq!(run.stdout.contains("to the includes"), new == old);
        assert_eq!(
            repo.read(".gitlab/git-meta.yml").contains("stage: build"),
            new == old
        );
    }
}

#[test]
fn a_recipe_gets_no_password() {
    let setup = |package| Dir::repo().meta(&["setup", "--ci", "github", "--package", package]);
    setup("git+https://me:hunter2@example.com/a")
        .exits(2)
        .never_says("hunter2");
    setup("git+ssh://git@example.com/a@1234")
        .exits(3)
        .never_says("set GIT_META_PACKAGE");
}

#[test]
fn the_first_commits_after_it_are_held_against_what_it_tested() {
    let repo = shop();
    repo.meta(ALL).ok();
    repo.commit_all("Set up");
    crate::suite::relabel(&repo, "Sum");
    repo.commit_all("Relabel");
    repo.meta(&["test"]).exits(1).says("BROKEN");
}

#[test]
fn its_hint_works_in_a_subfolder() {
    let repo = shop();
    repo.git(&["rm", "-q", SUITES]);
    repo.commit_all("Have no suites");
    let inner = repo.at("src");
    let run = inner.meta(&["setup"]);
    let hint = run.stdout.lines().find_map(|it| it.split_once("git add "));
    inner.git(&["add", hint.unwrap_or_else(|| panic!("{run}")).1]);
    assert_eq!(
        repo.git(&["diff", "--cached", "--name-only"]).trim(),
        SUITES
    );
}

#[test]
#[ignore = "slow"]
fn a_sparse_checkout_is_not_accused_and_loses_no_file() {
    let repo = shop();
    repo.write(
        "tests/more.rs",
        "#[test]\nfn more() {\n    assert_eq!(shop::total(0), 0);\n}\n",
    );
    repo.commit_all("Test more");
    repo.meta(&["setup"]).ok();
    repo.git(&["sparse-checkout", "set", "src", "tests"]);
    repo.meta(&["test"]).ok().says("3 passed");
    repo.meta(&["setup"])
        .exits(2)
        .says("outside the sparse checkout");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.git(&[
        "sparse-checkout",
        "set",
        "--no-cone",
        "/*",
        "!/tests/more.rs",
    ]);
    repo.meta(&["test"])
        .exits(3)
        .says("outside the sparse checkout");
}

#[test]
#[ignore = "slow"]
fn a_branch_that_is_older_than_a_guard_passes_and_names_its_unbound_tests() {
    let repo = shop();
    repo.meta(&["setup"]).ok();
    repo.git(&["branch", "old"]);
    repo.write("test_new.py", "def test_new():\n    assert 1 + 1 == 2\n");
    repo.commit_all("Test in Python");
    repo.meta(&["guard", "bind", "test_new.py"]).ok();
    repo.git(&["checkout", "-q", "old"]);
    repo.write(
        "tests/more.rs",
        "#[test]\nfn more() {\n    assert_eq!(shop::total(0), 0);\n}\n",
    );
    repo.meta(&["test"]).ok().says("nothing guards 1 test");
    repo.write("test_own.py", "def test_own():\n    assert 2 + 2 == 4\n");
    repo.commit_all("Test on the branch");
    repo.meta(&["guard", "bind", "--unmerged", "test_own.py"])
        .ok();
    repo.git(&["rm", "-q", "test_own.py"]);
    repo.commit_all("Drop it again");
    repo.meta(&["test"]).exits(1).says("test_own");
    repo.meta(&[
        "guard",
        "retire",
        "test_own.py::test_own",
        "--reason",
        "gone",
    ])
    .ok();
    repo.git(&["checkout", "-q", "-b", "newer", "main"]);
    repo.git(&["rm", "-q", "test_new.py"]);
    repo.meta(&["test"]).exits(1).says("test_new");
}
