//! Nothing that a suite starts outlives the run.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::project;

/// One child ignores SIGTERM, and the other has a session of its own.
const TESTS: &str = r#"
import os, subprocess, time, unittest

class Slow(unittest.TestCase):
    def test_waits(self):
        deaf = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 120"])
        apart = subprocess.Popen(["sleep", "120"], start_new_session=True)
        with open("ids.part", "w") as file:
            file.write(f"{os.getpid()} {deaf.pid} {apart.pid}")
        os.rename("ids.part", "ids")
        time.sleep(120)
"#;

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
#[ignore = "interop: needs Python"]
fn no_child_outlives_a_timeout_a_ctrl_c_or_a_kill() {
    for (signal, seconds) in [
        (None, 15),
        (Some(Signal::INT), 100),
        (Some(Signal::KILL), 100),
    ] {
        let suites = format!("suites: {{unit: {{runner: unittest, timeout_sec: {seconds}}}}}");
        let dir = project(
            [("config/suites.yaml", &*suites), ("test_slow.py", TESTS)],
            true,
        );
        let mut command = dir.command(env!("CARGO_BIN_EXE_git-meta"));
        let path = std::env::join_paths([
            super::super::tools().join("runners_python/bin"),
            "/usr/bin".into(),
            "/bin".into(),
        ]);
        command
            .env("PATH", path.unwrap())
            .arg("test")
            .stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        wait_until("the test never began", || dir.path.join("ids").exists());
        if let Some(signal) = signal {
            kill_process(Pid::from_child(&child), signal).unwrap();
        }
        assert_eq!(child.wait().unwrap().code(), signal.is_none().then_some(3));
        for id in dir.read("ids").split(' ') {
            let state = || std::fs::read_to_string(format!("/proc/{id}/stat")).ok();
            wait_until("a child lives on", || {
                state().is_none_or(|it| it.contains(") Z "))
            });
        }
        let temporary = command
            .get_envs()
            .find(|it| it.0 == "TMPDIR")
            .unwrap()
            .1
            .unwrap();
        let ours = format!("git-meta-run-{}", rustix::process::geteuid().as_raw());
        let ours = std::path::Path::new(temporary).join(ours);
        wait_until("a folder is left", || {
            !ours
                .read_dir()
                .unwrap()
                .flatten()
                .any(|it| it.path().is_dir())
        });
    }
}
