//! What a writer leaves behind, and what it finds.

use crate::sandbox::Dir;

#[test]
fn a_killed_writer_blocks_nobody() {
    for slot in ["tip-value", "mark-value", "ref-value"] {
        let repo = Dir::ledger();
        let value = format!("{}\n", repo.tip());
        repo.write(&format!(".git/git-meta/{slot}"), &value);
        repo.write(".git/git-meta/ref-name", "refs/heads/meta-ledger");
        repo.write(".git/refs/heads/meta-ledger.lock", &value);
        repo.meta(&["append", "claim", "{}"]).ok();
        assert!(!repo.path.join(".git/git-meta").join(slot).exists());
    }
}

#[test]
fn a_long_batch_keeps_its_order_and_names_its_first_bad_line() {
    let repo = Dir::ledger();
    let before = repo.tip();
    let line = |n| {
        format!(
            r#"{{"kind":"claim","payload":{{"summary":"{n}","pad":"{:900}"}}}}"#,
            ""
        )
    };
    let good: Vec<_> = (1..=600).map(line).collect();
    let mut bad = good.clone();
    bad[499] = r#"{"kind":"v2","payload":1}"#.to_owned();
    bad[500] = "not JSON".to_owned();
    let batch = ["append", "--batch", "-"];
    repo.meta_with_input(&batch, bad.join("\n"))
        .exits(2)
        .says("line 500");
    bad[499] = line(500);
    repo.meta_with_input(&batch, bad.join("\n"))
        .exits(2)
        .says("line 501");
    assert_eq!(repo.tip(), before);

    repo.meta_with_input(&batch, good.join("\n")).ok();
    let subjects = repo.git(&["log", "--reverse", "--format=%s", "meta-ledger"]);
    let expected: Vec<_> = (1..=600).map(|n| format!("claim {n}: {n}")).collect();
    assert_eq!(subjects.lines().skip(1).collect::<Vec<_>>(), expected);
}
