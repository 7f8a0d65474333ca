//! `report`: the history as a page. `interop::chromium` opens one in a browser.

use serde_json::{Value, json};

use crate::sandbox::Dir;
use crate::status::*;
use crate::tamper::Chain;

#[test]
fn it_tells_how_long_copies_diverged_and_when_nobody_looked() {
    let days = |days: i64, agreed| (days * 24, agreed);
    let past = [
        days(40, true),
        days(30, false),
        days(25, false),
        days(19, true),
    ];
    let run = checked(json!({"max_age": "7d"}), &past).meta(&["report"]);
    run.ok()
        .says("<h2>Not verified")
        .says("an unbroken chain of 5 entries")
        .says("Diverged for 11 days, up to 2 records apart")
        .says("Nobody looked for 3 days past max_age")
        .says("Nobody has looked for 19 days")
        .says("Records: 3 to 5");
}

/// A project that has checked CSV files, named `a`, `b` and so on.
fn compared(tables: &[&str]) -> Dir {
    let dir = Dir::ledger();
    let source = |(table, name): (&&str, char)| {
        let path = format!("{name}.csv");
        dir.write(&path, table);
        json!({"name": name, "object": "thing", "kind": "csv", "config": {"path": path}})
    };
    let sources: Vec<_> = tables.iter().zip('a'..).map(source).collect();
    dir.write(
        "config/sources.yaml",
        json!({"objects": {"thing": {}}, "sources": sources}).to_string(),
    );
    dir.meta(&["check"]);
    dir
}

/// The class and the text of the page's first section.
fn opening(dir: &Dir) -> (String, String) {
    let page = dir.meta(&["report"]).ok().stdout;
    let first = page
        .split_once("<main>")
        .unwrap()
        .1
        .split_once("</section>")
        .unwrap()
        .0;
    let class = first
        .split_once("class=\"")
        .unwrap()
        .1
        .split('"')
        .next()
        .unwrap();
    let text = first
        .split('<')
        .filter_map(|it| Some(it.split_once('>')?.1));
    (class.to_owned(), text.collect())
}

#[test]
fn it_opens_with_what_fails_and_names_the_odd_copy() {
    let [one, two, three] = ["id,price\n1,1\n", "id,price\n1,2\n", "id,price\n1,3\n"];
    assert_eq!(opening(&compared(&[one, one])).0, "banner holds");
    for (tables, told) in [
        (
            &[one, two, one][..],
            "b differs from a and c. Values differ in price.",
        ),
        (&[one, two], "a and b differ."),
        (&[one, two, three], "a, b and c do not all agree."),
        (&[one, one, two, two], "a, b, c and d do not all agree."),
        (
            &[one, one, "id,price\n2,1\n"],
            "c differs from a and b. They do not hold the same ids.",
        ),
        (
            &[one, one, "id,price,tax\n1,1,0\n"],
            "c differs from a and b. Only some copies have 1 column with no recorded name.",
        ),
    ] {
        let (class, text) = opening(&compared(tables));
        assert_eq!(class, "banner finding");
        assert!(
            text.starts_with("Failing: 1 object") && text.contains(told),
            "{text}"
        );
    }
}

#[test]
fn it_names_the_columns_that_the_verdict_names() {
    let [_, mut verdict] = real_verdicts(json!({}));
    let mut told = |columns: Option<Value>| {
        let divergence = verdict["divergence"].as_object_mut().unwrap();
        divergence.remove("columns");
        divergence.extend(columns.map(|it| ("columns".to_owned(), it)));
        let mut chain = Chain::with_claims(0);
        chain.push_at(&hours_ago(1), "verdict", verdict.clone());
        opening(&imported(&chain)).1
    };
    let text = told(Some(json!(["price", "<i>", "sha256:ab"])));
    let names = "Values differ in &lt;i&gt;, price and 1 column with no recorded name.";
    assert!(text.contains(names), "{text}");
    let old = told(None);
    assert!(
        old.contains("a and b differ.") && !old.contains("Values"),
        "{old}"
    );
}

#[test]
fn a_pass_is_not_credited_with_the_time_since_the_last_look() {
    let dir = checked(json!({}), &[(2400, true), (2328, true)]);
    dir.meta(&["report"])
        .ok()
        .says("Coherent for 3 days")
        .says("nobody looked for 97 days");
}

#[test]
fn it_gives_the_reason_for_every_change_to_a_guard() {
    let (dir, name) = (Dir::ledger(), "test_a.py::test_a");
    let expect = |n: u32| {
        dir.write(
            "test_a.py",
            format!("def test_a():\n    assert a() == {n}\n"),
        )
    };
    expect(1);
    dir.meta(&["guard", "bind", "test_a.py"]).ok();
    expect(2);
    dir.meta(&["report"])
        .exits(1)
        .says("Verify failed: a guard has changed")
        .says("<code><bdi>test_a.py</bdi>:1</code>: <bdi>changed</bdi>");
    dir.meta(&["guard", "bind", "--rebind", name, "--reason", "two now"])
        .ok();
    expect(3);
    dir.meta(&["guard", "approve", name, "--reason", "three soon"])
        .ok();
    dir.meta(&["guard", "retire", name, "--reason", "a is gone"])
        .ok();
    dir.meta(&["report"])
        .ok()
        .says("<b>Bound</b></span>")
        .says("<b>Rebound</b>: <bdi>two now")
        .says("<b>Change approved</b>: <bdi>three soon")
        .says("<b>Retired</b>: <bdi>a is gone");
}

#[test]
fn of_a_ledger_that_does_not_verify_it_shows_only_that() {
    let dir = checked(json!({}), &[(1, false)]);
    forge_agreement(&dir);
    let run = dir
        .meta(&["report"])
        .exits(1)
        .says("hash-mismatch at seq 1");
    run.says("<h2>Verify failed")
        .never_says("<article")
        .never_says("✓");
    Dir::repo()
        .meta(&["report"])
        .exits(3)
        .says("<h2>Not verified")
        .never_says("✓");
}

#[test]
fn hostile_text_stays_text_and_paths_stay_here() {
    let dir = hostile();
    let place = dir.path.to_str().unwrap();
    dir.meta(&["append", "claim", "-m", &format!("see {place}")])
        .ok();
    dir.write("config/sources.yaml", "objects: [");
    let page = dir.at("below").meta(&["report"]).ok().stdout;
    assert_inert(&page);
    assert!(page.contains("the registry cannot be read") && page.contains("&lt;img src=x"));
    assert!(!page.contains("<img") && !page.contains(place));
}

#[test]
fn its_size_stops_growing_and_it_says_what_it_left_out() {
    let verdicts = real_verdicts(json!({}));
    let page = |count: usize| {
        let mut chain = Chain::with_claims(0);
        for n in 0..count {
            chain.push_at(
                &hours_ago((count - n) as i64),
                "verdict",
                verdicts[n % 2].clone(),
            );
        }
        imported(&chain).meta(&["report"]).ok()
    };
    let long = page(1200).says("Left out: the oldest 1,001 entries");
    let long = long
        .says("with 1,040 of the 1,200 verdicts")
        .says("one check in 8");
    assert!(long.stdout.len() < page(300).stdout.len() + 2000);
}

#[test]
fn a_file_is_replaced_whole() {
    let dir = Dir::ledger();
    dir.write("out/page.html", "old");
    std::fs::hard_link(dir.path.join("out/page.html"), dir.path.join("being-read")).unwrap();
    assert_eq!(dir.meta(&["report", "-o", "out/page.html"]).ok().stdout, "");
    assert!(dir.read("out/page.html").ends_with("</html>\n"));
    assert_eq!(dir.read("being-read"), "old");
    assert_eq!(dir.path.join("out").read_dir().unwrap().count(), 1);
    for path in ["out", "absent/page.html"] {
        dir.meta(&["report", "-o", path])
            .exits(2)
            .says("cannot write");
    }
}
