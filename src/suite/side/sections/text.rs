//! The runner's part of files that are edited as text.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter_typescript::LANGUAGE_TYPESCRIPT;

use crate::syntax::tree;

pub(super) fn ini(header: &str, old: &str, now: &str) -> Option<String> {
    let split = |text: &str| {
        let (mut section, mut rest, mut is_inside) = (String::new(), String::new(), false);
        for line in text.lines() {
            if line.starts_with('[') {
                is_inside = line.starts_with(header);
            }
            *(if is_inside { &mut section } else { &mut rest }) += &format!("{line}\n");
        }
        (section.trim_end().to_owned(), rest)
    };
    let ((old, _), (now, rest)) = (split(old), split(now));
    (old != now).then(|| format!("{rest}{old}\n"))
}

/// Leaves out each new `replace` of a module that only tests import.
pub(super) fn go_replacements(
    old: &str,
    now: &str,
    is_for_code: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let is_kept = |line: &&str| {
        let mut words = line.split_whitespace().skip_while(|it| *it == "replace");
        let module = words.next().unwrap_or_default();
        let is_version = |it: &&str| {
            it.strip_prefix('v')
                .is_some_and(|it| it.parse::<u32>().is_ok())
        };
        let name = module
            .rsplit('/')
            .find(|it| !is_version(it))
            .unwrap_or_default();
        let is_direct = |it: &str| it.contains(module) && !it.contains("// indirect");
        !line.contains("=>")
            || old.contains(line.trim())
            || !old.lines().any(is_direct)
            || is_for_code(name)
    };
    let kept = Vec::from_iter(now.lines().filter(is_kept));
    (kept.len() < now.lines().count()).then(|| kept.join("\n") + "\n")
}

/// The settings of Maven's test plugin, and the properties that select or skip tests.
pub(super) fn pom(old: &str, now: &str) -> Option<String> {
    let element = |text: &str, name: &str, within: Range<usize>| {
        let start = within.start + text[within.clone()].find(&format!("<{name}>"))?;
        let end = start + text[start..within.end].find(&format!("</{name}>"))?;
        Some(start..end + name.len() + 3)
    };
    let plugin = |text: &str| {
        let start = text.find("maven-surefire-plugin</artifactId>")?;
        Some(start..start + text[start..].find("</plugin>")?)
    };
    let properties = |text: &str| {
        element(text, "properties", 0..text.len())
            .map(|it| it.start..it.end - "</properties>".len())
    };
    let mut edited = now.to_owned();
    let flags = "test skipTests maven.test.skip maven.test.failure.ignore groups excludedGroups";
    for name in flags.split(' ').chain(["configuration"]) {
        let place = |text: &str| {
            if name == "configuration" {
                plugin(text)
            } else {
                properties(text)
            }
        };
        let former = place(old).and_then(|it| element(old, name, it));
        if let Some(within) = place(&edited) {
            let span = element(&edited, name, within.clone()).unwrap_or(within.end..within.end);
            edited.replace_range(span, former.map_or("", |it| &old[it]));
        }
    }
    (edited != now).then_some(edited)
}

/// The value of `test` in Vite's configuration. Where that cannot be swapped, the whole file is.
pub(super) fn vite(old: &str, now: &str) -> Option<String> {
    let words = |text: &'_ str| -> HashSet<String> {
        text.split(|it: char| !it.is_alphanumeric() && it != '_')
            .map(str::to_owned)
            .collect()
    };
    let edited = match (vite_section(old), vite_section(now)) {
        (None, None) if !words(old).contains("test") && !words(now).contains("test") => {
            return None;
        }
        (None, Some(span)) if !words(old).contains("test") => {
            [&now[..span.start], "{}", &now[span.end..]].concat()
        }
        (Some(former), Some(span)) => {
            let outside = |text: &str, it: &Range<usize>| {
                words(&[&text[..it.start], &text[it.end..]].concat())
            };
            let needed = &words(&old[former.clone()]) & &outside(old, &former);
            match needed.is_subset(&outside(now, &span)) {
                true => [&now[..span.start], &old[former], &now[span.end..]].concat(),
                false => old.to_owned(),
            }
        }
        _ if old.is_empty() => "export default {};\n".to_owned(),
        _ => old.to_owned(),
    };
    (edited != now).then_some(edited)
}

/// `None` unless the file has one `test`, which is an object that is written out.
pub(super) fn vite_section(text: &str) -> Option<Range<usize>> {
    let tree = tree::parse(LANGUAGE_TYPESCRIPT, text).ok()?;
    let (mut waiting, mut found) = (vec![tree.root_node()], Vec::new());
    while let Some(node) = waiting.pop() {
        let key = node
            .child_by_field_name("key")
            .map(|it| &text[it.byte_range()]);
        match node.child_by_field_name("value") {
            Some(value) if key.is_some_and(|it| it.trim_matches(['"', '\'']) == "test") => {
                found.extend((value.kind() != "regex").then_some(value));
            }
            _ => waiting.extend(node.named_children(&mut node.walk())),
        }
    }
    match found[..] {
        [value] if value.kind() == "object" => Some(value.byte_range()),
        _ => None,
    }
}
