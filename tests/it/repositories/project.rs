//! A small project on a server, which each layout clones in its own way.

use super::Shell;

pub const CART: &str = "tests/test_cart.py";
pub const SOUND: &str = "def test_total():\n    assert total() == 10\n";
pub const WEAK: &str = "def test_total():\n    assert total() >= 0\n";
pub const ROWS: &str = "id,name\n1,pen\n2,ink\n";

const SPEC: &str = "\
name: window
stepOrigin: 12
invariantKind: equals-sweep
sweepVariable: DAYS
sweepValues: [7, 30]
pathologyShape: it stays 30
correctShape: it equals DAYS
";

const REGISTRY: &str = "\
version: 1
objects: {catalog: {}}
sources:
  - {name: shop, object: catalog, kind: csv, config: {path: data/shop.csv}}
  - {name: copy, object: catalog, kind: csv, config: {path: data/copy.csv}}
";

/// The branch `main` is sound, and `weak` weakens its test. There is no ledger yet.
pub struct Project {
    /// In a folder that no repository holds.
    pub outside: Shell,
    /// The author's repository, where `main` is checked out.
    pub source: Shell,
    pub server: Shell,
}

impl Project {
    /// `options` are those of `git init`.
    pub fn new(outside: Shell, options: &[&str]) -> Self {
        let source = outside.cd("source");
        source.git(&[&["init", "-q", "-b", "main"], options].concat());
        for (file, content) in [
            (CART, SOUND),
            ("guards/window.guard.yaml", SPEC),
            ("config/sources.yaml", REGISTRY),
            ("data/shop.csv", ROWS),
            ("data/copy.csv", ROWS),
        ] {
            source.dir.write(file, content);
        }
        source.commit_all("Open the shop");
        source.git(&["switch", "-qc", "weak"]);
        source.dir.write(CART, WEAK);
        source.commit_all("Weaken a test");
        source.git(&["switch", "-q", "main"]);
        outside.git(&["clone", "-q", "--bare", "source", "server.git"]);
        let server = outside.cd("server.git");
        server.git(&["config", "uploadpack.allowFilter", "true"]);
        Self {
            outside,
            source,
            server,
        }
    }

    pub fn clone_to(&self, name: &str, options: &[&str]) -> Shell {
        let url = self.server.dir.url();
        (self.outside).git(&[&["clone", "-q"], options, &[&url, name]].concat());
        self.outside.cd(name)
    }

    pub fn configure_globally(&self, key: &str, value: &str) {
        self.outside.git(&["config", "--global", key, value]);
    }
}
