//! One story of the main commands, which must go the same way in every layout.

use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use super::project::{CART, ROWS, SOUND, WEAK};
use super::{Project, Shell};
use crate::sandbox::Dir;
use crate::tamper::LEDGER;

pub struct Story<'p> {
    pub project: &'p Project,
    pub user: Shell,
    /// The work tree's root.
    pub tree: Option<Dir>,
    /// What the user types for the folder `tests`.
    pub tests: &'static str,
    /// The name of the branch with the weakened test.
    pub weak: &'static str,
    pub hook_options: &'static [&'static str],
    /// The author that git's configuration gives.
    pub author: &'static str,
}

impl<'p> Story<'p> {
    /// For a user at the root of an ordinary clone.
    pub fn at(project: &'p Project, user: Shell) -> Self {
        Self {
            project,
            tree: Some(user.dir.clone()),
            user,
            tests: "tests",
            weak: "origin/weak",
            hook_options: &[],
            author: "Bea",
        }
    }

    pub fn tell(&self) {
        self.write_and_read();
        self.guard();
        self.check();
        self.tamper();
        self.share();
        self.refuse_a_rewrite();
        self.export_and_import();
        self.sign_and_prove();
        self.collect_garbage();
    }

    fn write_and_read(&self) {
        let user = &self.user;
        user.meta(&["init"]).ok();
        user.meta(&["append", "claim", "-m", "it is fast"]).ok();
        // Enough for a pack, where one entry is a loose object.
        let batch = r#"{"kind": "note", "payload": {"summary": "in bulk"}}"#;
        user.meta_with_input(
            &["append", "--batch", "-"],
            &format!("{batch}\n").repeat(20),
        )
        .ok();
        assert_eq!(user.meta(&["log", "--json"]).ok().json_lines().len(), 22);
        user.meta(&["show", "1"]).ok().says("it is fast");
        user.meta(&["verify"]).ok().says(", 22 entries");
        assert_eq!(user.git(&["rev-list", "--count", LEDGER]), "22");
        assert_eq!(
            user.git(&["log", "-1", "--format=%an", LEDGER]),
            self.author
        );
    }

    fn guard(&self) {
        let user = &self.user;
        user.meta(&["guard", "bind"]).ok().says("1 new binding,");
        (user.meta(&["guard", "bind", self.tests]).ok()).says("1 new binding,");
        for options in [&[][..], &["--rev", "HEAD"], &["--base", "HEAD"]] {
            let report = user.meta(&[&["verify", "--json"], options].concat());
            assert_eq!(report.ok().json()["bindings"]["intact"], 2);
        }
        let finds_drift = |options: &[&str]| {
            let run = user.meta(&[&["verify"], options].concat()).exits(1);
            run.says("tests/test_cart.py::test_total").says(">= 0");
        };
        finds_drift(&["--rev", self.weak]);
        finds_drift(&["--rev", self.weak, "--base", "HEAD"]);
        if let Some(tree) = &self.tree {
            let was_there = tree.path.join(CART).exists();
            tree.write(CART, WEAK);
            finds_drift(&[]);
            finds_drift(&["--base", "HEAD"]);
            tree.write(CART, SOUND);
            if !was_there {
                user.git(&["sparse-checkout", "reapply"]);
            }
        }
    }

    fn check(&self) {
        let registry = self.project.source.path("config/sources.yaml");
        let (tree, options) = match &self.tree {
            Some(tree) => (tree, &[][..]),
            None => (&self.project.source.dir, &["--registry", &registry][..]),
        };
        let run = |command| self.user.meta(&[&[command], options].concat());
        tree.write("data/copy.csv", "id,name\n1,pen\n");
        run("check").exits(1).says("catalog");
        run("status").exits(1).says("catalog");
        tree.write("data/copy.csv", ROWS);
        run("check").ok().says("catalog");
        run("status").ok().says("catalog");
        run("report").ok().says("it is fast").says("catalog");
    }

    fn tamper(&self) {
        let user = &self.user;
        let tip = user.git(&["rev-parse", LEDGER]);
        let commit = user.try_git(&["cat-file", "commit", &tip]).ok().stdout;
        let forged = self.project.outside.path("forged");
        std::fs::write(&forged, commit.replace("catalog", "catalox")).unwrap();
        let forged = user.git(&["hash-object", "-w", "-t", "commit", &forged]);
        user.git(&["update-ref", LEDGER, &forged]);
        user.meta(&["verify"]).exits(1).says("hash-mismatch");
        user.git(&["update-ref", LEDGER, &format!("{tip}~1")]);
        user.meta(&["verify"]).exits(1).says("history-rewritten");
        user.git(&["update-ref", LEDGER, &tip]);
    }

    fn share(&self) {
        let (user, server) = (&self.user, &self.project.server);
        server.meta(&["hooks", "install", "--server"]).ok();
        user.meta(&["push"]).ok();
        let other = self.project.clone_to("colleague", &[]);
        other.meta(&["append", "note", "-m", "first"]).ok();
        other.meta(&["push"]).ok();
        user.meta(&["append", "note", "-m", "second"]).ok();
        user.meta(&["push"]).ok().says("replayed");
        other.meta(&["fetch"]).ok();
        other.meta(&["append", "note", "-m", "third"]).ok();
        other.meta(&["push"]).ok();
        user.meta(&["fetch"]).ok();
        let log = user.meta(&["log", "--json", "-n", "3"]).ok().json_lines();
        let newest: Vec<_> = log.iter().map(|e| &e["payload"]["summary"]).collect();
        assert_eq!(newest, ["third", "second", "first"]);
        let tip = ["rev-parse", LEDGER];
        assert_eq!(user.git(&tip), server.git(&tip));
    }

    fn refuse_a_rewrite(&self) {
        let user = &self.user;
        let install = [&["hooks", "install"], self.hook_options].concat();
        user.meta(&install).ok();
        let rewrite = format!("+{LEDGER}~1:{LEDGER}");
        let by_our_hook = user.try_git(&["push", "origin", &rewrite]).exits(1);
        by_our_hook.says("would lose").never_says("remote:");
        let by_the_server = user.try_git(&["push", "--no-verify", "origin", &rewrite]);
        by_the_server.exits(1).says("would lose").says("remote:");
    }

    fn sign_and_prove(&self) {
        let (user, outside) = (&self.user, &self.project.outside);
        let key = PrivateKey::from(Ed25519Keypair::from_seed(&[7; 32]));
        outside
            .dir
            .write("key", key.to_openssh(LineEnding::LF).unwrap());
        outside
            .dir
            .write("key.pub", key.public_key().to_openssh().unwrap());
        user.git(&["config", "meta.signingKey", &outside.path("key")]);
        (user.meta(&["signer", "add", "bea", &outside.path("key.pub")])).ok();
        user.meta(&["append", "note", "-m", "signed"]).ok();
        user.meta(&["log", "-n", "1"]).ok().says("signed by bea");
        user.meta(&["push"]).ok();

        let checkpoint = user.meta(&["checkpoint", "--json"]).ok().json();
        let text = |key: &str| checkpoint[key].as_str().unwrap();
        outside.dir.write("checkpoint", text("text"));
        (user.meta(&["verify", "--checkpoint", &outside.path("checkpoint")])).ok();
        user.meta(&["prove", "1", "-o", &outside.path("proof")])
            .ok();
        let proven = outside.meta(&["verify-proof", "proof", "--key", text("verifierKey")]);
        proven.ok().says("it is fast");
    }

    fn export_and_import(&self) {
        let exported = self.user.meta(&["export"]).ok().stdout;
        let import = ["--ref", "copy", "import", "-"];
        self.user.meta_with_input(&import, &exported).ok();
        let again = self.user.meta(&["--ref", "copy", "export"]).ok();
        assert_eq!(again.stdout, exported);
    }

    fn collect_garbage(&self) {
        let user = &self.user;
        let is_sound = || {
            let verified = user.meta(&["verify"]).ok();
            let entries = format!(", {} entries", user.git(&["rev-list", "--count", LEDGER]));
            verified.says(&entries);
            user.git(&["fsck", "--strict"]);
        };
        // In a partial clone, git 2.47 drops pushed commits, and then fails to list them.
        user.git(&["-c", "gc.writeCommitGraph=false", "gc", "-q", "--prune=now"]);
        is_sound();
        user.meta(&["append", "note", "-m", "after gc"]).ok();
        user.git(&["repack", "-q", "-d", "-l", "--write-midx"]);
        user.git(&["commit-graph", "write", "--reachable"]);
        user.meta(&["append", "note", "-m", "after the index"]).ok();
        is_sound();
    }
}
