//! Policies, and the quorum as a reader checks it.

use git_meta_ledger::chain::{Policy, Proof};
use serde_json::json;

use super::stand_in::{ED25519, Key, ML_DSA, PLAIN, TIME};
use super::{KEY, POLICY, Project, grow};
use crate::sandbox::Dir;

/// A project that needs two of `a`, `b` and `c`, and its signed checkpoint.
fn two_of_three() -> (Project, [Key; 3], String) {
    let keys = [("a", ED25519), ("b", ML_DSA), ("c", PLAIN)].map(|it| Key::new(it.0, it.1));
    let lines = keys
        .iter()
        .map(|it| format!("witness {} {}\n", &it.name[..1], it.verifier()));
    let project = Project::new();
    project.trusts(&(String::from_iter(lines) + "group g 2 a b c\nquorum g"));
    let signed = project.repo.meta(&["checkpoint", "--key", KEY]).ok().stdout;
    (project, keys, signed)
}

#[test]
#[ignore = "slow"]
fn only_a_quorum_of_distinct_known_witnesses_on_this_checkpoint_counts() {
    let (Project { repo, .. }, [a, b, c], signed) = two_of_three();
    grow(&repo, &["later"]);
    let by = |key: &Key| key.cosign(&signed, TIME);
    let foreign = b.cosign(&signed.replacen("git-meta/", "other/", 1), TIME);
    let unsigned = signed.split('—').next().unwrap();
    let mut namesake = Key::new("d", ED25519);
    namesake.name = b.name.clone();
    for (checkpoint, code, words) in [
        (signed.clone() + &by(&a) + &by(&b), 0, "by a, b"),
        (
            signed.clone() + &by(&c) + &by(&namesake) + &by(&a),
            0,
            "by a, c",
        ),
        (signed.clone(), 3, "no quorum"),
        (signed.clone() + &by(&a) + &by(&a), 3, "by 1 of 3"),
        (
            signed.clone() + &by(&a) + &a.cosign(&signed, TIME + 1),
            3,
            "by 1 of 3",
        ),
        (signed.clone() + &by(&a) + &by(&namesake), 3, "by 1 of 3"),
        (
            signed.clone() + &by(&a) + &foreign,
            1,
            "the cosignature of b",
        ),
        (
            signed.clone() + &by(&b) + &a.cosign(&signed, 1 << 63),
            1,
            "the cosignature of a",
        ),
        (
            unsigned.to_owned() + &by(&a) + &by(&b),
            3,
            "not signed by the policy's log key",
        ),
    ] {
        repo.write("config/ledger.checkpoint", checkpoint);
        repo.meta(&["verify", "--policy", POLICY])
            .exits(code)
            .says(words);
        let proof = repo
            .meta(&["prove", "1", "--checkpoint", "config/ledger.checkpoint"])
            .ok();
        let outside = Dir::empty();
        outside.write("policy", repo.read(POLICY));
        let run =
            outside.meta_with_input(&["verify-proof", "-", "--policy", "policy"], proof.stdout);
        run.exits(code).says(words);
    }
}

#[test]
#[ignore = "slow"]
fn verify_tells_how_old_the_quorum_is_and_what_came_after() {
    let (Project { repo, .. }, [a, b, _], signed) = two_of_three();
    repo.meta(&["verify", "--policy", POLICY])
        .exits(3)
        .says("there is no checkpoint");
    grow(&repo, &["later", "still later"]);
    repo.write(
        "cosigned",
        signed.clone() + &a.cosign(&signed, TIME + 9000) + &b.cosign(&signed, TIME),
    );
    let args = ["verify", "--policy", POLICY, "--checkpoint", "cosigned"];
    repo.meta(&args)
        .ok()
        .says("days ago, by a, b; 2 came after")
        .never_says("not checked");
    let found = repo.meta(&[&args[..], &["--json"]].concat()).ok().json();
    let found = &found["chain"]["checkpoint"]["witnessed"];
    assert_eq!(found["time"], "2026-01-01T00:00:00.000Z");
    assert_eq!(found["entriesAfter"], 2);
    repo.write("export", repo.meta(&["export"]).ok().stdout);
    repo.meta(&[&args[..], &["--file", "export"]].concat())
        .ok()
        .says("2 came after");

    repo.meta(&["prove", "3", "--checkpoint", "cosigned"])
        .exits(2)
        .says("ends before seq 3");
    let other = two_of_three().0.repo;
    repo.write(POLICY, other.read(POLICY));
    repo.meta(&args)
        .exits(1)
        .says("the policy is for the ledger");
    other.write("cosigned", repo.read("cosigned"));
    other
        .meta(&["prove", "1", "--checkpoint", "cosigned"])
        .exits(1);
}

#[test]
fn a_policy_without_a_log_vouches_for_no_proof_by_itself() {
    let (Project { repo, log, .. }, _, signed) = two_of_three();
    repo.write("old", signed);
    grow(&repo, &["later"]);
    repo.write("new", repo.meta(&["checkpoint", "--key", KEY]).ok().stdout);
    repo.meta(&[
        "prove",
        "--from",
        "old",
        "--checkpoint",
        "new",
        "-o",
        "proof",
    ])
    .ok();
    repo.write("policy", "quorum none\n");
    repo.meta(&["verify-proof", "proof", "--policy", "policy"])
        .exits(3);
    repo.meta(&["verify-proof", "proof", "--policy", "policy", "--key", &log])
        .ok();
}

#[test]
#[ignore = "slow"]
fn no_changed_byte_of_a_cosigned_proof_verifies_as_something_else() {
    let (Project { repo, .. }, keys, signed) = two_of_three();
    let lines = keys.iter().map(|key| key.cosign(&signed, TIME));
    repo.write("cosigned", signed.clone() + &String::from_iter(lines));
    let proof = repo
        .meta(&["prove", "1", "--checkpoint", "cosigned"])
        .ok()
        .stdout;
    let read = |policy: &str| Policy::read(policy.as_bytes()).unwrap();
    let all = read(&repo.read(POLICY).replace("group g 2", "group g all"));
    let claim = |bytes: &[u8], policy| {
        let report = Proof::read(bytes).ok()?.verify(None, Some(policy), None);
        report.ok.then(|| json!([report.checkpoint, report.entry]))
    };
    let (some, genuine) = (
        read(&repo.read(POLICY)),
        claim(proof.as_bytes(), &all).unwrap(),
    );
    let mut random = fastrand::Rng::with_seed(21);
    for at in 0..proof.len() {
        let mut changed = proof.clone().into_bytes();
        changed[at] ^= 1 << random.u8(..8);
        assert_eq!(claim(&changed, &all), None, "byte {at}");
        // A cosignature that the quorum can spare may turn into a stranger's.
        assert!(
            claim(&changed, &some).is_none_or(|it| it == genuine),
            "byte {at}"
        );
    }
}

#[test]
fn a_policy_reads_as_people_save_it_or_names_the_line() {
    let [log, a, b] =
        [("log", PLAIN), ("a", ED25519), ("b", ED25519)].map(|it| Key::new(it.0, it.1));
    let [l, ka, kb] = [&log, &a, &b].map(Key::verifier);
    let clean =
        format!("log {l}\nwitness a {ka} http://a\nwitness b {kb}\ngroup g any a b\nquorum g\n");
    let read = |bytes: &[u8]| {
        Policy::read(bytes)
            .map(|it| format!("{it:?}"))
            .map_err(|it| it.to_string())
    };
    let utf16 = [0xfeff]
        .into_iter()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes);
    for saved in [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean
            .replace(' ', " \t")
            .replace('\n', " \n\n  # é\n")
            .into_bytes(),
        format!("\u{feff}{}", clean.trim_end()).into_bytes(),
        clean
            .replace("quorum", "Quorum")
            .replace("any", "ANY")
            .into_bytes(),
        utf16.collect(),
    ] {
        assert_eq!(read(&saved), Ok(read(clean.as_bytes()).unwrap()));
    }
    let mut alias = a.clone();
    alias.kind = PLAIN;
    let many =
        (0..65).map(|it| format!("witness {it} {}\n", Key::new(&it.to_string(), 4).verifier()));
    for (from, to, why) in [
        ("quorum g\n", "", "no quorum"),
        (
            "quorum g",
            "quorum g\nquorum a",
            "line 6: there is a quorum already",
        ),
        ("quorum g", "quorum h", "line 5: no earlier line"),
        (
            "quorum g",
            "quorum g # both",
            "line 5: it should be `quorum NAME`",
        ),
        ("any a b", "any a a", "line 4: 'a' is a member already"),
        (
            "any a b",
            "any a b\ngroup h any a",
            "line 5: 'a' is a member already",
        ),
        ("any a b", "any a g", "line 4: no earlier line"),
        ("any a b", "any a none", "line 4: no earlier line"),
        ("any a b", "0 a b", "from 1 to 2"),
        ("any a b", "3 a b", "from 1 to 2"),
        ("any a b", "any", "line 4: it should be"),
        ("witness b", "witness a", "line 3: the name 'a' is taken"),
        (
            "witness b",
            "witness none",
            "line 3: the name 'none' is taken",
        ),
        ("witness b", "witnes b", "line 3: it starts with none of"),
        (
            "witness b",
            "witness \x1bb",
            "line 3: it holds a control character",
        ),
        (
            &kb,
            &alias.verifier(),
            "line 3: an earlier line has the same public key",
        ),
        (&kb, &l, "line 3: an earlier line has the same public key"),
        (
            &kb,
            &kb.replace("b.example", "c.example"),
            "line 3: the key is not",
        ),
        (&l, &log.private(), "line 1: the key is not"),
        (&l, &kb, "line 1: that is a witness's key"),
        (
            "log ",
            &String::from_iter(many),
            "line 65: it is past the limit of 64 witnesses",
        ),
        ("log ", &"#".repeat(1 << 18), "longer than the limit"),
    ] {
        let error = read(clean.replacen(from, to, 1).as_bytes()).unwrap_err();
        assert!(error.contains(why) && !error.contains("PRIVATE"), "{error}");
    }
}

#[test]
fn a_pasted_checkpoint_may_lose_or_gain_its_last_line_end() {
    let repo = Project::new().repo;
    let text = repo.meta(&["checkpoint", "--key", KEY]).ok().stdout;
    for pasted in [text.trim_end().to_owned(), format!("{text}\n")] {
        repo.write("pasted", pasted);
        repo.meta(&["verify", "--checkpoint", "pasted"]).ok();
    }
}
