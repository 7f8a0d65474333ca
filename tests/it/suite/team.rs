//! A team's week, through a bare repository with the hook.

use super::*;

struct Team {
    dev: Dir,
    ci: Dir,
}

impl Team {
    fn new() -> Self {
        let dev = Dir::ledger();
        let server = dev.sibling("server.git");
        server.git(&["init", "-q", "--bare", "-b", "main"]);
        server.git(&["config", "meta.guardChanges", "tested"]);
        server.git(&["config", "meta.guardBranch", "main"]);
        server.meta(&["hooks", "install", "--server"]).ok();
        write_shop(&dev);
        dev.commit_all("Open the shop");
        dev.git(&["remote", "add", "origin", &server.url()]);
        dev.git(&["push", "-q", "origin", "main"]);
        dev.meta(&["push"]).ok();
        let team = Self {
            ci: server.clone_to("ci", &[]),
            dev,
        };
        team.job_on_main();
        team
    }

    /// Pushes a branch with this change, and gives its pull request's check.
    fn propose(&self, branch: &str, change: impl FnOnce(&Dir)) -> Run {
        self.dev.git(&["checkout", "-q", "-b", branch, "main"]);
        change(&self.dev);
        self.dev.commit_all(branch);
        self.dev.git(&["push", "-q", "origin", branch]);
        self.check(branch)
    }

    fn fetch(&self, branch: &str) {
        self.ci.git(&["fetch", "-q"]);
        self.ci
            .git(&["checkout", "-q", "--detach", &format!("origin/{branch}")]);
        self.ci.meta(&["fetch"]).ok();
    }

    fn check(&self, branch: &str) -> Run {
        self.fetch(branch);
        self.ci
            .meta(&["test", "--base", "origin/main", "--no-record"])
    }

    fn approve(&self) {
        self.dev.meta(&["fetch"]).ok();
        self.dev
            .meta(&[
                "guard",
                "approve",
                "--base",
                "origin/main",
                "--reason",
                "new law",
            ])
            .ok();
        self.dev.meta(&["push"]).ok();
    }

    fn merge(&self, branch: &str) -> Run {
        squash_into_main(&self.dev, branch);
        let push = self.dev.try_git(&["push", "origin", "main"]);
        self.dev.git(&["reset", "-q", "--hard", "origin/main"]);
        push
    }

    #[track_caller]
    fn job_on_main(&self) {
        self.fetch("main");
        self.ci.meta(&["test", "--bind"]).ok();
        self.ci.meta(&["push"]).ok();
        self.ci.meta(&["verify"]).ok().never_says("approved");
        self.ci.meta(&["status"]).ok().never_says("open approval");
    }
}

#[test]
#[ignore = "slow"]
fn refactors_land_alone_new_behaviour_needs_a_person_and_main_is_never_red() {
    let team = Team::new();

    team.propose("refactor", refactor).ok().says("1 cleared");
    team.merge("refactor").ok();
    // Main's job skips this commit, and the next branch starts from it.
    let rename = |dev: &Dir| edit(dev, TESTS, "prints_a_label", "shows_a_label");
    team.propose("rename", rename).ok();
    team.merge("rename").ok();
    team.job_on_main();
    team.ci
        .meta(&["log", "--kind", "guard-approved", "--json"])
        .says("cleared by the receipt at seq");

    team.propose("tax", raise_tax).exits(1).says("BROKEN");
    team.merge("tax").exits(1).says(TOTAL);
    team.dev.git(&["checkout", "-q", "tax"]);
    team.approve();
    team.check("tax").ok();
    team.merge("tax").ok();

    team.propose("label", |dev| relabel(dev, "Sum")).exits(1);
    team.approve();
    team.check("label").ok();
    team.merge("label").ok();
    team.job_on_main();

    let cheat = |dev: &Dir| {
        edit(dev, CODE, "/ 5", "/ 4");
        edit(dev, TESTS, "#[test]", "#[test]\n#[ignore]");
    };
    team.propose("cheat", cheat)
        .exits(1)
        .says(&format!("BROKEN: {TOTAL}"));
    team.merge("cheat").exits(1).says(TOTAL);
    team.propose("narrow", |dev| dev.write(SUITES, suites(&["shows"])))
        .exits(1);
    team.merge("narrow").exits(1).says("the suite 'unit'");
    team.job_on_main();
}
