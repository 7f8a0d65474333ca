//! Imports point down the table in docs/architecture.md, and never in a circle.
//!
//! A name counts for the file that defines it, whatever re-exports it. A folder's
//! `mod.rs` and the files in it are one unit, so they may use each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What any folder above `chain` may use.
const PLUMBING: &str = "error outcome progress text platform entry process yaml secrets net";

/// Each folder of `src`, and the others that it may use.
fn may_use(folder: &str) -> Option<String> {
    let library = "repo chain ledger witness syntax check guard audit suite";
    let above_plumbing = match folder {
        "text" | "platform" | "error" | "outcome" | "progress" => return Some("error".into()),
        "entry" => return Some("error text".into()),
        "chain" => return Some("error outcome text entry".into()),
        "syntax" => return Some("error text entry".into()),
        "process" | "yaml" | "secrets" | "net" | "repo" => "",
        "ledger" => "repo chain",
        "check" | "witness" => "repo chain ledger",
        "guard" => "repo chain ledger syntax",
        "audit" => "repo chain ledger syntax guard",
        "suite" => "repo chain ledger syntax guard audit",
        "status" | "hook" | "agent" => library,
        "setup" => &format!("{library} agent"),
        "page" => &format!("{library} status"),
        "words" | "mcp" | "cli" => &format!("{library} status page hook agent setup words mcp"),
        _ => return None,
    };
    Some(format!("{PLUMBING} {above_plumbing}"))
}

type Module = Vec<String>;

/// The text of each module, without comments and tests.
struct Crate(BTreeMap<Module, String>);

impl Crate {
    fn read(folder: &Path, module: &[String], into: &mut BTreeMap<Module, String>) {
        for path in folder.read_dir().unwrap().map(|it| it.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let child = [module, &[name.to_owned()]].concat();
            if ["tests", "fuzzing", "main"].contains(&name) {
            } else if path.is_dir() {
                Self::read(&path, &child, into);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let lines = code.lines().filter(|it| !it.trim_start().starts_with("//"));
                let own = if ["mod", "lib"].contains(&name) {
                    module.to_vec()
                } else {
                    child
                };
                into.insert(own, Vec::from_iter(lines).join("\n"));
            }
        }
    }

    fn ours() -> Self {
        let mut modules = BTreeMap::new();
        Self::read(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
            &[],
            &mut modules,
        );
        Self(modules)
    }

    /// Every path that `module` spells, from the crate's root.
    fn paths(&self, module: &Module) -> Vec<Module> {
        let text = &self.0[module];
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut found = Vec::new();
        for (at, _) in text.match_indices("::") {
            let before = text[..at].trim_end_matches(is_name);
            if !before.ends_with(':') {
                expand(&mut &text[before.len()..], &[], &mut found);
            }
        }
        let from_root = |path: Module| {
            let ups = path.iter().take_while(|it| *it == "super").count();
            Some(match path[0].as_str() {
                "crate" | "git_meta_ledger" => path[1..].to_vec(),
                "self" => [module, &path[1..]].concat(),
                "super" => [module.get(..module.len().checked_sub(ups)?)?, &path[ups..]].concat(),
                _ if self.0.contains_key(&[module, &path[..1]].concat()) => {
                    [module, &path[..]].concat()
                }
                _ => return None,
            })
        };
        found.into_iter().filter_map(from_root).collect()
    }

    /// The module that defines what `path` names.
    fn home(&self, path: &[String]) -> Module {
        let known = (0..=path.len()).rfind(|&end| self.0.contains_key(&path[..end]));
        let module = path[..known.unwrap_or(0)].to_vec();
        let imported = path.get(module.len()).and_then(|name| {
            let mut paths = self.paths(&module).into_iter();
            paths.find(|it| it.last() == Some(name) && it[..it.len() - 1] != module[..])
        });
        imported
            .filter(|it| it != path)
            .map_or(module, |it| self.home(&it))
    }

    /// Each module, with another that it uses.
    fn uses(&self) -> BTreeSet<(Module, Module)> {
        let of = |module: &Module| {
            let paths = BTreeSet::from_iter(self.paths(module));
            Vec::from_iter(paths.iter().map(|path| (module.clone(), self.home(path))))
        };
        self.0.keys().flat_map(of).collect()
    }

    fn faults(&self) -> BTreeSet<String> {
        let mut faults = BTreeSet::new();
        let mut siblings = BTreeSet::new();
        for (from, to) in self.uses() {
            let Some(depth) = from.iter().zip(&to).position(|(a, b)| a != b) else {
                continue;
            };
            let allows = |folders: String| folders.split(' ').any(|it| it == to[0]);
            let is_recording = from[0] != "check" || to[0] != "ledger" || from[1..] == ["recorded"];
            if depth == 0 && !(may_use(&from[0]).is_some_and(allows) && is_recording) {
                faults.insert(format!("{} may not use {}", from.join("/"), to.join("/")));
            }
            siblings.insert((from[..=depth].join("/"), to[..=depth].join("/")));
        }
        for (from, to) in &siblings {
            let mut reached = vec![to];
            let mut next = 0;
            while let Some(&at) = reached.get(next) {
                let onward = siblings.iter().filter(|it| it.0 == *at).map(|it| &it.1);
                let new: Vec<_> = onward.filter(|it| !reached.contains(it)).collect();
                reached.extend(new);
                next += 1;
            }
            if reached.contains(&from) {
                faults.insert(format!("{from} uses {to}, in a circle"));
            }
        }
        faults
    }
}

/// Reads one path such as `a::{b, c::d}` off the start of `text`.
fn expand(text: &mut &str, prefix: &[String], found: &mut Vec<Module>) {
    *text = text.trim_start();
    if let Some(rest) = text.strip_prefix('{') {
        *text = rest;
        while !text.trim_start().starts_with('}') {
            expand(text, prefix, found);
            *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        *text = &text.trim_start()[1..];
        return;
    }
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let path = [prefix, &[text[..text.len() - rest.len()].to_owned()]].concat();
    *text = rest.strip_prefix("::").unwrap_or(rest);
    match rest.starts_with("::") {
        true => expand(text, &path, found),
        false => found.push(path),
    }
}

#[test]
fn imports_point_down_and_never_in_a_circle() {
    let faults = Vec::from_iter(Crate::ours().faults());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "slow"]
fn an_import_that_points_up_or_closes_a_circle_is_found() {
    for (module, line, fault) in [
        (
            "chain/step",
            "use crate::ledger::{Ledger};",
            "chain/step may not use ledger",
        ),
        (
            "syntax",
            "crate::repo::Repo::open()",
            "syntax may not use repo",
        ),
        (
            "check/judge",
            "use crate::ledger::Writer;",
            "check/judge may not use ledger/write",
        ),
        (
            "chain/state",
            "use super::Verifier;",
            "chain/state uses chain/verifier, in a circle",
        ),
    ] {
        let mut code = Crate::ours();
        let module: Module = module.split('/').map(str::to_owned).collect();
        *code.0.get_mut(&module).unwrap() += &format!("\n{line}");
        assert!(code.faults().contains(fault), "{fault}");
    }
}

#[test]
fn the_library_neither_prints_nor_spells_a_command() {
    // These write a script or a page, or mark a file as ours.
    let writes_them = [
        "cli",
        "mcp",
        "words",
        "page",
        "hook/script",
        "hook/status",
        "repo/pack_files",
        "setup/ci",
        "setup/found",
    ];
    for (module, text) in Crate::ours().0 {
        let module = module.join("/");
        let is_binary = writes_them[..3].iter().any(|it| module.starts_with(it));
        for sign in ["println!", "process::exit", "#[path"] {
            assert!(
                is_binary || module.starts_with("syntax") || !text.contains(sign),
                "{module} has {sign}"
            );
        }
        let may_spell = writes_them.iter().any(|it| module.starts_with(it));
        assert!(
            may_spell || !text.contains("git meta "),
            "{module} spells a command"
        );
    }
}
