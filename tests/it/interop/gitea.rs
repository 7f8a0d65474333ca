//! The server hook inside a real Gitea, reached over HTTP on loopback.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use crate::sandbox::{BINARY, Dir, Run};
use crate::tamper::LEDGER;

const USER: &str = "team";
const PASSWORD: &str = "only-for-this-test";
const NOBODY: &str = "65534";

/// Gitea's folder. Gitea will not run as root, so root hands it to `nobody`.
struct Home {
    dir: Dir,
    is_root: bool,
    port: u16,
}

impl Home {
    fn new(dir: Dir) -> Self {
        let is_root = Run::of(dir.command("id").arg("-u")).ok().stdout.trim() == "0";
        let free = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = free.local_addr().unwrap().port();
        dir.write("custom/conf/app.ini", settings(&dir.path, port));
        // Copies, as another user may be unable to reach the originals.
        let gitea = super::tools().join("gitea/env/bin/gitea");
        fs::copy(gitea, dir.path.join("gitea")).unwrap();
        fs::copy(BINARY, dir.path.join("git-meta")).unwrap();
        if is_root {
            Run::of(dir.command("chmod").args(["a+x", ".."])).ok();
            Run::of(dir.command("chown").args(["-R", NOBODY, "."])).ok();
        }
        Self { dir, is_root, port }
    }

    /// A program of this folder, run as the user who owns it.
    fn command(&self, program: &str) -> Command {
        let mut command = self
            .dir
            .command(if self.is_root { "setpriv" } else { "env" });
        if self.is_root {
            command.args(["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]);
        }
        let home = &self.dir.path;
        command.arg(home.join(program));
        command.env("HOME", home).env("TMPDIR", home);
        command
    }

    fn gitea(&self, args: &str) {
        Run::of(self.command("gitea").args(args.split(' '))).ok();
    }

    /// Runs `git meta` in the repository on the server's disk.
    fn meta(&self, args: &[&str]) -> Run {
        let repository = self.dir.path.join(format!("repositories/{USER}/shop.git"));
        Run::of(self.command("git-meta").args(args).current_dir(repository))
    }

    fn serve(&self) -> Server {
        self.gitea("migrate");
        self.gitea(&format!(
            "admin user create --username {USER} --password {PASSWORD} \
             --email team@example.com --must-change-password=false"
        ));
        let log = File::create(self.dir.path.join("web.log")).unwrap();
        let mut web = self.command("gitea");
        web.arg("web").stdout(log.try_clone().unwrap()).stderr(log);
        let mut server = Server(web.spawn().unwrap());
        for _ in 0..1200 {
            if TcpStream::connect(("127.0.0.1", self.port)).is_ok() {
                return server;
            }
            if server.0.try_wait().unwrap().is_some() {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("Gitea did not start:\n{}", self.dir.read("web.log"));
    }
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn settings(home: &Path, port: u16) -> String {
    let home = home.display();
    format!(
        "\
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[repository]
ROOT = {home}/repositories
ENABLE_PUSH_CREATE_USER = true
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"
    )
}

#[test]
#[ignore = "interop: needs Gitea"]
fn gitea_refuses_a_rewrite_and_takes_honest_pushes() {
    let clone = Dir::ledger();
    let home = Home::new(clone.sibling("gitea"));
    let _server = home.serve();
    let port = home.port;
    let url = format!("http://{USER}:{PASSWORD}@127.0.0.1:{port}/{USER}/shop.git");
    let refs = || clone.git(&["ls-remote", "origin"]);
    clone.git(&["remote", "add", "origin", &url]);
    clone.commit_all("Start");
    clone.git(&["push", "origin", "main"]);

    home.meta(&["hooks", "status"]).exits(3);
    home.meta(&["hooks", "install", "--server"])
        .ok()
        .says("pre-receive.d");
    // Gitea writes its own hooks afresh on request, which must leave ours in force.
    home.gitea("admin regenerate hooks");
    home.meta(&["hooks", "status"]).ok();

    clone.meta(&["append", "claim", "-m", "first"]).ok();
    clone.meta(&["push"]).ok();
    let before = refs();
    assert!(before.contains(&clone.tip()), "{before}");
    for (refspec, why) in [
        (format!("+{LEDGER}~1:{LEDGER}"), "lose its head (seq 1"),
        (format!(":{LEDGER}"), "would delete the ledger"),
    ] {
        let push = clone.try_git(&["push", "origin", &refspec]);
        push.exits(1).says(why).says("pre-receive hook declined");
        assert_eq!(refs(), before);
    }

    clone.meta(&["append", "claim", "-m", "second"]).ok();
    clone.git(&["push", "origin", LEDGER]);
    let reader = clone.sibling("reader");
    reader.git(&["clone", "--depth=1", "--branch=main", &url, "."]);
    reader.meta(&["fetch"]).ok();
    reader.meta(&["verify"]).ok();
    assert_eq!(reader.tip(), clone.tip());
}
