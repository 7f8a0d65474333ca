use super::*;

#[test]
#[ignore = "slow"]
fn sources_shows_counts_and_the_head_of_a_repository() {
    let dir = Dir::repo();
    let head = dir.commit_all("data");
    let mut a = database(&dir, "a", &theories(3, ""));
    a["freshness"] = json!({"git_repo": "."});
    declare(
        &dir,
        json!({}),
        &[a, server("api", json!({"latestTheoryId": "T3"}))],
    );
    let listing = dir.meta(&["sources", "--json"]).ok().json();
    let sources = &listing["objects"][0]["sources"];
    assert_eq!(sources[0]["record_count"], 3);
    assert_eq!(sources[0]["git_head"], head);
    assert!(
        sources[0]["git_head_date"]
            .as_str()
            .unwrap()
            .starts_with("20")
    );
    assert_eq!(sources[1]["latest_id"], "T3");
    dir.meta(&["sources", "catalog"])
        .ok()
        .says("a (sqlite): reachable, 3 records")
        .says(&head[..12]);
    dir.meta(&["sources", "other"])
        .exits(2)
        .says("unknown object 'other'");
}

#[test]
fn an_absent_source_or_repository_is_not_a_pass() {
    let dir = Dir::repo();
    dir.commit_all("data");
    declare(&dir, json!({}), &[placeholder()]);
    dir.meta(&["sources"])
        .exits(3)
        .says("unreachable: no access from CI");

    let mut a = database(&dir, "a", &theories(3, ""));
    a["freshness"] = json!({"git_repo": "absent"});
    declare(&dir, json!({}), &[a]);
    dir.meta(&["sources"]).exits(3).says("git HEAD unknown");
}

#[test]
fn having_no_source_to_ask_is_not_a_pass() {
    let dir = Dir::repo();
    declare(&dir, json!({}), &[]);
    dir.meta(&["sources"]).exits(3).says("no sources");
    dir.write(
        "config/sources.yaml",
        "version: 1\nobjects: {}\nsources: []\n",
    );
    dir.meta(&["sources"]).exits(3).says("declares no object");
}
