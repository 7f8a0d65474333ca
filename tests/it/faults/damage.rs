//! Files that a disk has spoilt, and the recipes of docs/recovery.md for them.

use super::*;

const PAGE: &str = include_str!("../../../docs/recovery.md");
const REFS: &str = "In the damaged clone: mend the refs";
const OBJECTS: &str = "In the damaged clone: mend the objects";

/// A verified ledger with a pack, then loose entries. Its copy `sound` lacks the last.
fn ledger() -> Dir {
    let repo = Dir::ledger();
    add_batch(&repo, "packed", 80);
    claim(&repo, "shared");
    copy(&repo, "sound");
    repo.git(&["remote", "add", "origin", "../sound"]);
    repo.meta(&["fetch"]).ok();
    claim(&repo, "only here");
    repo.meta(&["verify"]).ok();
    repo
}

/// Runs the block whose first line is `# <title>`, after which nothing may be lost.
#[track_caller]
fn recover(repo: &Dir, title: &str, original: &Dir) {
    let start = format!("sh\n# {title}\n");
    let script = PAGE
        .split("```")
        .find_map(|block| block.strip_prefix(&start));
    let mut shell = repo.command("sh");
    shell.env("SOUND", repo.sibling("sound").path);
    Run::of(shell.args(["-exc", script.unwrap()]))
        .ok()
        .says("verdict: PASS");
    assert_eq!(repo.tip(), original.tip());
    claim(repo, "next");
    repo.meta(&["fetch"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}

fn loose_file(repo: &Dir, id: &str) -> PathBuf {
    file_ending(repo, &format!("{}/{}", &id[..2], &id[2..]))
}

#[track_caller]
fn fails_to_verify(repo: &Dir, case: &str) -> Run {
    let run = repo.meta(&["verify"]);
    assert!(matches!(run.code, Some(1 | 3)), "{case}: {run:?}");
    run.says("hint:").never_says("accept-damage")
}

#[test]
fn an_empty_ref_or_remembered_head() {
    let original = ledger();
    let remotes = "refs/git-meta/heads/meta-ledger/remotes";
    let remote = original.git(&["for-each-ref", "--format=%(refname)", remotes]);
    for end in ["refs/heads/meta-ledger", "/seen", &remote] {
        let repo = copy(&original, "trial");
        let path = file_ending(&repo, end);
        replace(&path, b"");
        let path = path.to_str().unwrap();
        fails_to_verify(&repo, end).says(path);
        repo.meta(&["append", "claim", "{}"]).exits(3).says(path);
        repo.meta(&["fetch"]).exits(3).says(path);
        recover(&repo, REFS, &original);
    }
}

#[test]
fn a_remembered_head_that_names_nothing() {
    let original = ledger();
    let repo = copy(&original, "trial");
    replace(&file_ending(&repo, "/seen"), &[b'1'; 40]);
    fails_to_verify(&repo, "seen").says("history-rewritten");
    repo.meta(&["append", "claim", "{}"])
        .exits(1)
        .says("accept-rewrite");
    repo.meta(&["accept-rewrite", "--reason", "a disk error"])
        .ok();
    repo.meta(&["verify"]).ok();
    assert_eq!(repo.git(&["rev-parse", "meta-ledger~"]), original.tip());
}

#[test]
fn an_empty_object() {
    let original = ledger();
    for object in ["meta-ledger~", "meta-ledger~82", "meta-ledger^{tree}"] {
        let (repo, id) = (
            copy(&original, "trial"),
            original.git(&["rev-parse", object]),
        );
        replace(&loose_file(&repo, &id), b"");
        fails_to_verify(&repo, object).says(&id[..12]);
        recover(&repo, OBJECTS, &original);
    }
}

#[test]
fn nothing_is_written_on_an_empty_tip() {
    let repo = ledger();
    let (tip, before) = (repo.tip(), repo.git(&["rev-parse", "meta-ledger~"]));
    replace(&loose_file(&repo, &tip), b"");
    repo.meta(&["append", "claim", "{}"])
        .exits(1)
        .says(&tip[..12]);

    // It was never pushed, so there is only the page's last resort.
    fs::remove_file(loose_file(&repo, &tip)).unwrap();
    repo.git(&["update-ref", "refs/heads/meta-ledger", &before]);
    repo.meta(&["accept-rewrite", "--reason", "a disk error"])
        .ok();
    claim(&repo, "next");
    repo.meta(&["verify"]).ok();
    repo.meta(&["fetch"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_flipped_byte_anywhere_in_a_pack_or_its_index() {
    let (original, mut rng) = (ledger(), fastrand::Rng::with_seed(9));
    for end in [".pack", ".idx"] {
        let repo = copy(&original, "trial");
        let path = file_ending(&repo, end);
        let sound = fs::read(&path).unwrap();
        let last = sound.len() - 1;
        let random = [(); 12].map(|()| rng.usize(..last));
        for place in [0, 7, 11, 12, 1031, last - 25, last]
            .into_iter()
            .chain(random)
        {
            let mut bytes = sound.clone();
            bytes[place] ^= 0xff;
            replace(&path, &bytes);
            fails_to_verify(&repo, &format!("{end} at {place}"));
        }
        recover(&repo, OBJECTS, &original);
    }
}

#[test]
#[ignore = "slow"]
fn a_truncated_pack_or_index() {
    let original = ledger();
    for end in [".pack", ".idx"] {
        let repo = copy(&original, "trial");
        let path = file_ending(&repo, end);
        let sound = fs::read(&path).unwrap();
        for length in [sound.len() - 1, sound.len() / 2, 1040, 12, 0] {
            replace(&path, &sound[..length]);
            fails_to_verify(&repo, &format!("{end} to {length}")).says("is damaged");
            let log = repo.meta(&["log"]);
            assert!(log.code == Some(1) || log.ok().stdout.lines().count() == 83);
        }
        recover(&repo, OBJECTS, &original);
    }
}
