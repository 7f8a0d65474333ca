//! Random histories across an upstream, a fork, a clone and a mirror. Each is honest
//! until its last step, which cuts or rewrites upstream.

use fastrand::Rng;

use super::forks::fork_of;
use super::*;
use crate::tamper::{Chain, LEDGER};

struct Member {
    dir: Dir,
    is_mirror: bool,
    /// What it calls upstream.
    upstream: &'static str,
    /// How many entries of upstream's it could know of.
    knows: usize,
    acknowledged: Vec<String>,
}

fn length(repo: &Dir) -> usize {
    repo.git(&["rev-list", "--count", LEDGER]).parse().unwrap()
}

impl Member {
    fn plain_fetch(&self) {
        self.dir.git(&["remote", "update", "--prune"]);
    }

    /// One honest step, which must succeed.
    fn step(&mut self, random: &mut Rng, server: &Dir, fork: &Dir) {
        let dir = &self.dir;
        match random.u8(..9) {
            0..3 => {
                self.acknowledged.push(format!("claim {}", random.u32(..)));
                claim(dir, self.acknowledged.last().unwrap());
            }
            step @ 3..6 => {
                dir.meta(&[if step == 5 { "fetch" } else { "push" }, self.upstream])
                    .ok();
                self.knows = length(server);
            }
            6 => {
                self.plain_fetch();
                // A bare repository has no reflog, so it knows only what it has verified.
                if self.is_mirror {
                    dir.meta(&["verify"]).ok();
                }
                self.knows = length(server);
            }
            7 if !self.is_mirror && self.upstream == "origin" => {
                dir.git(&["remote", "rename", "origin", "upstream"]);
                dir.git(&["remote", "add", "origin", &fork.url()]);
                self.upstream = "upstream";
            }
            7 => drop(server.git(&["push", "-q", &fork.url(), LEDGER])),
            _ => drop(dir.git(&["gc", "-q", "--prune=now"])),
        }
        if random.bool() {
            dir.meta(&["verify"]).ok();
        }
    }
}

#[test]
#[ignore = "slow"]
fn honest_histories_pass_and_a_known_loss_never_does() {
    let mut caught = 0;
    for seed in 0..10 {
        println!("seed {seed}");
        let random = &mut Rng::with_seed(seed);
        let Team { ann, server, .. } = Team::new();
        let (fork, mirror) = (
            fork_of(&server),
            server.clone_to("mirror.git", &["--mirror"]),
        );
        mirror.meta(&["verify"]).ok();
        let mut members = [
            (ann, false),
            (server.clone_to("cy", &[]), false),
            (mirror, true),
        ]
        .map(|(dir, is_mirror)| Member {
            dir,
            is_mirror,
            upstream: "origin",
            knows: 2,
            acknowledged: Vec::new(),
        });
        for _ in 0..24 {
            members[random.usize(..3)].step(random, &server, &fork);
        }
        for member in &members {
            let held = claims(&member.dir);
            assert!(
                member.acknowledged.iter().all(|it| held.contains(it)),
                "{held:?}"
            );
        }

        let mut chain = Chain::read(&server);
        let kept = random.usize(1..chain.commits.len());
        chain.commits.truncate(kept);
        for _ in 0..random.usize(..2) * 20 {
            chain.push("claim", serde_json::json!({"summary": "forged"}));
        }
        chain.write(&server);
        for member in members.iter().filter(|it| it.knows > kept) {
            match random.bool() {
                true => member.plain_fetch(),
                false => drop(member.dir.meta(&["fetch", member.upstream]).exits(1)),
            }
            member
                .dir
                .meta(&["verify"])
                .exits(1)
                .says("history-rewritten");
            caught += 1;
        }
    }
    assert!(caught > 10, "{caught}");
}
