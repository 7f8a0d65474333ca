//! However a check ends, none of its processes is left.
#![cfg(unix)]

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{CHECK, assert_unreachable, fingerprint, mock_server, register};
use crate::sandbox::{BINARY, Dir, Run};

/// A named pipe that a server and all its descendants hold open. It reaches its
/// end only when they are all dead; a process id would also count zombies.
pub struct Lifeline(File);

impl Lifeline {
    /// Registers the source `config`, as the shell command `script`, in which
    /// `$0` is `program`.
    pub fn register(dir: &Dir, script: &str, program: &std::path::Path, mut config: Value) -> Self {
        Run::of(dir.command("mkfifo").arg("lifeline")).ok();
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let pipe = rustix::fs::open(dir.path.join("lifeline"), flags, Mode::empty()).unwrap();
        let script = format!("exec 9>lifeline; echo >&9; {script}");
        config["command"] = json!("sh");
        config["args"] = json!(["-c", script, program]);
        register(dir, config);
        Self(pipe.into())
    }

    #[track_caller]
    pub fn assert_all_dead(mut self) {
        let mut greetings = Vec::new();
        eventually("a process is still running", || {
            match self.0.read_to_end(&mut greetings) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => false,
                result => result.is_ok(),
            }
        });
        assert!(!greetings.is_empty(), "the server never started");
    }
}

#[track_caller]
fn eventually(complaint: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("{complaint}");
}

/// A hanging server and a grandchild, both deaf to SIGTERM.
const STUBBORN: &str = r#"trap '' TERM; sleep 300 & "$0" --quirk=hang --log=log"#;

#[test]
fn after_an_answer() {
    let dir = Dir::repo();
    let script = r#"sleep 300 & "$0"; echo politely > ended"#;
    let lifeline = Lifeline::register(&dir, script, &mock_server(), json!({}));
    fingerprint(&dir.meta(CHECK));
    lifeline.assert_all_dead();
    assert_eq!(dir.read("ended"), "politely\n");
}

#[test]
#[ignore = "slow"]
fn after_a_timeout() {
    let dir = Dir::repo();
    let lifeline = Lifeline::register(&dir, STUBBORN, &mock_server(), json!({"timeout_sec": 2}));
    assert_unreachable(&dir.meta(CHECK), "timed out after 2 s");
    lifeline.assert_all_dead();
}

#[test]
#[ignore = "slow"]
fn after_a_crash_whose_child_keeps_stdout_open() {
    let dir = Dir::repo();
    let script = r#"sleep 300 & exec "$0" --quirk=crash"#;
    let lifeline = Lifeline::register(&dir, script, &mock_server(), json!({}));
    assert_unreachable(&dir.meta(CHECK), "exit status: 7");
    lifeline.assert_all_dead();
}

#[test]
fn sigterm_comes_before_sigkill() {
    let dir = Dir::repo();
    let script = r#"trap 'echo tidied > ended; exit' TERM; "$0"; sleep 300 & wait"#;
    let lifeline = Lifeline::register(&dir, script, &mock_server(), json!({}));
    fingerprint(&dir.meta(CHECK));
    lifeline.assert_all_dead();
    assert_eq!(dir.read("ended"), "tidied\n");
}

#[test]
#[ignore = "slow"]
fn after_ctrl_c() {
    interrupt_with(Signal::INT);
}

#[test]
#[ignore = "slow"]
fn after_sigterm() {
    interrupt_with(Signal::TERM);
}

fn interrupt_with(signal: Signal) {
    let dir = Dir::ledger();
    let tip = dir.tip();
    dir.write("log", "");
    let lifeline = Lifeline::register(&dir, STUBBORN, &mock_server(), json!({"timeout_sec": 200}));
    let mut command = dir.command(BINARY);
    let mut check = command.arg("check").stdout(Stdio::null()).spawn().unwrap();
    eventually("the tool was not called", || {
        dir.read("log").contains("tools/call")
    });

    kill_process(Pid::from_child(&check), signal).unwrap();

    assert_eq!(check.wait().unwrap().signal(), Some(signal.as_raw()));
    lifeline.assert_all_dead();
    assert_eq!(dir.tip(), tip, "an interrupted check is no verdict");
}
