//! Pushes to a real bare repository that has the hook.

mod ci;
mod guarded;
mod ledger;
mod pre_push;

use crate::sandbox::{Dir, Run};
use crate::tamper::{Chain, LEDGER};

const TESTS: &str = "tests/test_cart.py";
const GUARD: &str = "tests/test_cart.py::test_total";

/// A server, and a clone whose `origin` it is.
struct Site {
    server: Dir,
    clone: Dir,
}

impl Site {
    fn without_hook(name: &str) -> Self {
        let clone = Dir::repo();
        let server = clone.sibling(name);
        server.git(&["init", "-q", "--bare", "-b", "main"]);
        clone.git(&["remote", "add", "origin", server.path.to_str().unwrap()]);
        Self { server, clone }
    }

    fn named(name: &str) -> Self {
        let site = Self::without_hook(name);
        site.server.meta(&["hooks", "install", "--server"]).ok();
        site
    }

    fn empty() -> Self {
        Self::named("server.git")
    }

    /// The server has seq 0 to 2.
    fn with_ledger() -> Self {
        let site = Self::empty();
        site.accepts(&[&site.offer(&Chain::with_claims(2))]);
        site
    }

    /// `main` is a commit without tests, and then one whose test is bound.
    fn with_guard(self) -> Self {
        self.clone.meta(&["init"]).ok();
        self.clone.commit_all("Start");
        commit_test(&self.clone, "total() == 40");
        self.clone.meta(&["guard", "bind", "tests"]).ok();
        self.accepts(&["main", LEDGER]);
        self
    }

    /// Stores `chain` in the clone, and gives the refspec that forces it on the server.
    fn offer(&self, chain: &Chain) -> String {
        format!("+{}:{LEDGER}", chain.store(&self.clone).last().unwrap())
    }

    #[track_caller]
    fn accepts(&self, refspecs: &[&str]) {
        let before = self.server.git(&["for-each-ref"]);
        self.clone.git(&[&["push", "origin"], refspecs].concat());
        assert_ne!(self.server.git(&["for-each-ref"]), before);
    }

    /// The push must fail, say what to do, and move no ref of the server.
    #[track_caller]
    fn refuses(&self, refspecs: &[&str]) -> Run {
        let before = self.server.git(&["for-each-ref"]);
        let push = self
            .clone
            .try_git(&[&["push", "origin"], refspecs].concat());
        assert_eq!(self.server.git(&["for-each-ref"]), before, "{push}");
        push.exits(1).says("hint: ")
    }
}

fn commit_test(clone: &Dir, assertion: &str) {
    let test = format!("def test_total() -> None:\n    assert {assertion}\n");
    clone.write(TESTS, test);
    clone.commit_all("Test the total");
}
