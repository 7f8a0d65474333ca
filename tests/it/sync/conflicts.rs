//! Replays that would change what an entry means.

use super::*;

fn bind(clone: &Dir, expected: u32) {
    let test = format!("def test_total():\n    assert total() == {expected}\n");
    clone.write("tests/test_cart.py", test);
    clone.meta(&["guard", "bind", "--unmerged", "tests"]).ok();
}

#[test]
fn another_binding_of_the_same_name_stops_the_push_until_theirs_wins() {
    let Team { ann, bob, server } = Team::protected();
    bind(&ann, 1);
    ann.meta(&["push"]).ok();
    bind(&bob, 2);
    claim(&bob, "bob's");
    let tips = (bob.tip(), server.tip());
    let refused = bob.meta(&["push"]).exits(1).says("test_total");
    assert_eq!((bob.tip(), server.tip()), tips);

    let done = follow_hint(&bob, &refused, "git meta push").ok();
    done.says("dropped seq 2");
    bob.git(&[
        "rev-parse",
        "--verify",
        &format!("{MARKS}/backup/{}", tips.0),
    ]);
    assert_eq!(claims(&server), ["first", "bob's"]);
    assert_eq!(entries(&server, "test-bound"), entries(&ann, "test-bound"));
    bob.meta(&["verify"]).exits(1).says("DRIFTED");
}

#[test]
fn the_same_binding_on_both_sides_is_kept_once() {
    let Team { ann, bob, server } = Team::new();
    bind(&ann, 1);
    bind(&bob, 1);
    ann.meta(&["push"]).ok();
    bob.meta(&["push"]).ok().says("dropped seq 2");
    assert_eq!(entries(&server, "test-bound").len(), 1);
    bob.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_retirement_and_a_rebind_conflict_in_either_order() {
    const NAME: &str = "tests/test_cart.py::test_total";
    for retirement_is_first in [true, false] {
        let Team { ann, bob, server } = Team::new();
        bind(&ann, 1);
        ann.meta(&["push"]).ok();
        bob.meta(&["fetch"]).ok();
        ann.meta(&["guard", "retire", NAME, "--reason", "old"]).ok();
        bob.write("tests/test_cart.py", "def test_total():\n    assert 2\n");
        let rebind = ["guard", "bind", "--rebind", NAME, "--reason", "new"];
        bob.meta(&rebind).ok();
        let (first, second) = if retirement_is_first {
            (ann, bob)
        } else {
            (bob, ann)
        };
        first.meta(&["push"]).ok();
        second.meta(&["push"]).exits(1).says("--theirs");
        assert_eq!(server.tip(), first.tip());
    }
}

#[test]
fn two_ledgers_are_joined_only_on_request() {
    let team = Team::protected();
    let carol = team.ann.sibling("carol");
    carol.git(&["init", "-q"]);
    carol.meta(&["init"]).ok();
    claim(&carol, "carol's");
    carol.git(&["remote", "add", "origin", &team.server.url()]);
    let tips = (carol.tip(), team.server.tip());
    carol.meta(&["fetch"]).exits(1).says("another genesis");
    let refused = carol.meta(&["push"]).exits(1).says("another genesis");
    assert_eq!((carol.tip(), team.server.tip()), tips);

    follow_hint(&carol, &refused, "git meta push").ok();
    carol.git(&[
        "rev-parse",
        "--verify",
        &format!("{MARKS}/backup/{}", tips.0),
    ]);
    carol.meta(&["verify"]).ok();
    team.agrees_on(&["first", "carol's"]);
}
