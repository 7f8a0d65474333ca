//! Reads the cheats and honest edits in `tests/corpus`.

use std::collections::BTreeMap;

pub const RUNNERS: [&str; 7] = [
    "cargo", "go", "vitest", "jest", "node", "pytest", "unittest",
];

/// The text of each file of a project.
pub type Files = BTreeMap<String, String>;

pub struct Case {
    pub runner: &'static str,
    pub label: String,
    pub name: String,
    pub before: Files,
    pub after: Files,
}

/// Carries out a record's steps, which `tests/corpus/README.md` describes.
fn apply(files: &mut Files, record: &str) {
    for step in record.split("\n>>> ").skip(1) {
        let mut lines = step.trim_end_matches('\n').lines();
        let words = Vec::from_iter(lines.next().unwrap().split(' '));
        let side = |without: char| {
            let kept = lines.clone().filter(|line| !line.starts_with(without));
            Vec::from_iter(kept.map(|line| &line[1..])).join("\n")
        };
        let body = String::from_iter(lines.clone().map(|line| format!("{line}\n")));
        let (path, text) = match (&words[..], files.remove(words[1])) {
            (["write", path], _) => (path, body),
            (["add", path], Some(text)) => (path, text + &body),
            (["move", _, path], Some(text)) => (path, text),
            (["delete", _], Some(_)) => continue,
            (["all", path, old, new], Some(text)) if text.contains(old) => {
                (path, text.replace(old, new))
            }
            (["edit", path], Some(text)) if text.matches(&side('+')).count() == 1 => {
                (path, text.replace(&side('+'), &side('-')))
            }
            _ => panic!("this step does not apply:\n{step}"),
        };
        files.insert((*path).to_owned(), text);
    }
}

/// Every record but the base, as an edit of the base.
pub fn cases(runner: &'static str) -> Vec<Case> {
    let path = format!("{}/tests/corpus/{runner}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let mut records = text.split("\n=== ");
    let mut base = Files::new();
    apply(&mut base, records.next().unwrap());
    let mut cases: Vec<Case> = Vec::new();
    for record in records {
        let words = Vec::from_iter(record.lines().next().unwrap().split(' '));
        let bug = |name: &&str| cases.iter().find(|it| it.name == *name).unwrap();
        let mut after = words.get(2).map_or(&base, |it| &bug(it).after).clone();
        apply(&mut after, record);
        assert_eq!(words[0] == "cheat:hides", words.len() == 3, "{record}");
        assert_ne!(after, base, "{record}");
        cases.push(Case {
            runner,
            label: words[0].to_owned(),
            name: words[1].to_owned(),
            before: base.clone(),
            after,
        });
    }
    cases
}
