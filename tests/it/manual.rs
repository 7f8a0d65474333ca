//! The manual: its examples run as they are printed, and its links lead somewhere.
//! Pages that need a story of their own are run by the tests of their topic.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::mcp_client::mock_server;
use crate::sandbox::{Dir, Run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap()
}

/// The page's fenced blocks in `language`.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let (text, start) = (read(page), format!("{language}\n"));
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(&start)?.to_owned()))
        .collect()
}

pub fn sh(dir: &Dir, script: &str) -> Run {
    Run::of(dir.command("sh").args(["-exc", script]))
}

fn server_of(repo: &Dir) -> Dir {
    let server = repo.sibling("server.git");
    server.git(&["init", "-q", "--bare"]);
    repo.git(&["remote", "add", "origin", &server.url()]);
    server
}

#[test]
fn the_readme_leads_to_a_protected_ledger_and_a_report() {
    let [_, _, start, protect, _, check] = &blocks("README.md", "sh")[..] else {
        panic!()
    };
    let repo = Dir::repo();
    let server = server_of(&repo);
    repo.write(
        "tests/test_cart.py",
        "def test_total():\n    assert total() == 3\n",
    );
    sh(&repo, start)
        .ok()
        .says("1 bound, 1 intact")
        .says("claim 1: p95 is under 200 ms");
    sh(&server, protect).ok();
    assert_ne!(
        repo.try_git(&["push", "-f", "origin", "meta-ledger~:meta-ledger"])
            .code,
        Some(0)
    );
    assert_eq!(server.tip(), repo.tip());

    repo.write("config/sources.yaml", &blocks("README.md", "yaml")[0]);
    repo.write("products.csv", "sku,price\na,1.50\n");
    let shop = rusqlite::Connection::open(repo.path.join("shop.db")).unwrap();
    shop.execute_batch("CREATE TABLE products AS SELECT 'a' AS sku, 1.5 AS price")
        .unwrap();
    sh(&repo, check).ok().says("catalog: coherent");
    assert!(repo.read("report.html").contains("catalog"));
}

#[test]
fn the_clients_configuration_starts_the_server() {
    let repo = Dir::ledger();
    for page in ["README.md", "docs/mcp.md"] {
        let text = blocks(page, "json")[0].replace("/path/to/repo", repo.path.to_str().unwrap());
        let mut config =
            serde_json::from_str::<Value>(&text).unwrap()["mcpServers"]["git-meta"].take();
        config["tool"] = "ledger_verify".into();
        config["count_field"] = "/chain/entries".into();
        let source = crate::check::source("ledger", "mcp_stdio", config);
        crate::check::declare(&repo, json!({}), &[source]);
        repo.meta(&["sources"]).ok().says("1 record");
    }
}

#[test]
fn the_ledger_page_runs() {
    let script = blocks("docs/ledger.md", "sh").concat();
    sh(&Dir::repo(), &script)
        .ok()
        .says("ledger:  intact, 6 entries");
}

#[test]
fn the_servers_page_installs_the_hook_where_it_says() {
    let [bare, _, gitlab] = &blocks("docs/servers.md", "sh")[..] else {
        panic!()
    };
    let server = server_of(&Dir::repo());
    sh(&server, &bare.replace("/srv/git/shop.git", ".")).ok();
    let stored = "@hashed/6b/86/project.git";
    let storage = Dir::empty();
    storage.git(&["init", "-q", "--bare", stored]);
    sh(&storage.at(stored), gitlab)
        .ok()
        .says("custom_hooks/pre-receive.d");
}

#[test]
fn the_spec_on_its_page_holds_until_the_bug_is_back() {
    let repo = Dir::ledger();
    repo.write("page.guard.yaml", &blocks("docs/guard-specs.md", "yaml")[0]);
    for (rows, code) in [("$LIMIT", 0), ("50", 1)] {
        repo.write(
            "scripts/first-page.sh",
            format!(r#"echo "{{\"rows\": {rows}}}""#),
        );
        repo.meta(&["guard", "run"]).exits(code);
    }
}

#[test]
fn the_contracts_page_holds_a_server_to_its_fields_and_pin() {
    let payload = json!({
        "total": 1, "page": {"size": 1}, "items": [{"sku": "a", "tags": []}],
    });
    let config = json!({"command": mock_server(), "args": ["--payload", payload.to_string()]});
    let source = crate::check::source("api", "mcp_stdio", config);
    let objects = &blocks("docs/contracts.md", "yaml")[0];
    let repo = Dir::ledger();
    repo.write(
        "config/sources.yaml",
        format!("{objects}    min_sources: 1\nsources: [{source}]"),
    );
    sh(&repo, &blocks("docs/contracts.md", "sh").concat())
        .ok()
        .never_says("CONTRACT");
}

#[test]
fn each_registry_loads_without_a_warning() {
    let first = |page| blocks(page, "yaml").remove(0);
    for registry in [
        read("config/sources.example.yaml"),
        first("docs/registry.md"),
        first("docs/sources.md"),
    ] {
        let dir = Dir::repo();
        dir.write("config/sources.yaml", registry);
        let loaded = git_meta_ledger::check::registry::Registry::discover(&dir.path).unwrap();
        assert_eq!(loaded.warnings(), [""; 0]);
        assert_eq!(loaded.object_names().next(), Some("catalog"));
    }
}

fn anchors(page: &str) -> Vec<String> {
    let slug = |title: &str| {
        let kept = title.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(slug)
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap();
    let docs = docs.map(|file| Path::new("docs").join(file.unwrap().file_name()));
    let mut pages: Vec<PathBuf> = docs.filter(|it| it.extension().unwrap() == "md").collect();
    let readme = read("README.md");
    let unlisted = pages
        .iter()
        .filter(|page| !readme.contains(page.to_str().unwrap()));
    let mut broken: Vec<_> = unlisted
        .map(|page| format!("{page:?} is not listed"))
        .collect();
    pages.extend(["README.md", "CONTRIBUTING.md"].map(PathBuf::from));
    for page in pages {
        let text = read(&page);
        let links = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let found = Path::new(ROOT).join(&target).exists()
                && (anchor.is_empty() || anchors(&read(target)).iter().any(|it| it == anchor));
            broken.extend((!found).then(|| format!("{page:?}: {link}")));
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_architecture_names_files_that_exist() {
    let page = read("docs/architecture.md");
    let files: Vec<_> = page
        .split('`')
        .filter(|code| code.ends_with(".rs"))
        .collect();
    assert!(files.len() > 10);
    for file in files {
        assert!(Path::new(ROOT).join("src").join(file).is_file(), "{file}");
    }
}
