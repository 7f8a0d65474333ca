//! A program and all that it starts, as one unit: a session on Unix, a job on
//! Windows.

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

#[cfg(unix)]
pub(crate) use unix::Group;
#[cfg(windows)]
pub(crate) use windows::Group;

/// Lets a program outlive us, out of reach of the terminal's Ctrl-C.
pub(crate) fn detach(command: &mut std::process::Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    windows::detach(command);
}

type Pipes = (ChildStdin, ChildStdout, ChildStderr);

#[cfg(unix)]
mod unix {
    use std::io::{self, Write};
    use std::path::Path;
    use std::process::{ExitStatus, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group, setsid, test_kill_process_group};
    use tokio::process::{Child, Command};

    pub(crate) struct Group {
        leader: Child,
        id: Pid,
        watchdog: Option<Watchdog>,
    }

    /// A shell that waits on a pipe from us, which closes however we end.
    struct Watchdog(std::process::Child);

    impl Watchdog {
        /// It stops the program's group, and each group that a descendant has made.
        const SCRIPT: &str = r#"if read -r id; then
            read -r _
            groups="-$id $(ps -A -o pid= -o ppid= -o pgid= | awk -v id="$id" '
                { parent[$1] = $2; group[$1] = $3 }
                END { for (it in parent) {
                    for (at = it + 0; at > 1 && at != id && steps++ < 1e7; at = parent[at]) {}
                    if (at == id && group[it] > 1 && group[it] != id) print -group[it]
                } }')"
            kill -s TERM -- $groups
            sleep 1
            kill -s KILL -- $groups
        fi
        rm -rf -- "$@""#;

        fn start(temporary: Option<&Path>) -> io::Result<Self> {
            let mut shell = std::process::Command::new("/bin/sh");
            shell
                .args(["-c", Self::SCRIPT, "git-meta-watchdog"])
                .args(temporary);
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            super::detach(&mut shell);
            shell.spawn().map(Self)
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    impl Group {
        pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
            // In a mere process group, a password prompt would suspend the
            // program until the timeout. Without a terminal it fails at once.
            // SAFETY: `setsid` is one system call, and is allowed after a fork.
            unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
            let leader = command.spawn()?;
            let id = leader
                .id()
                .and_then(|id| Pid::from_raw(id.try_into().ok()?));
            let id = id.ok_or_else(|| io::Error::other("it has no process id"))?;
            Ok(Self {
                leader,
                id,
                watchdog: None,
            })
        }

        /// Should we be killed, the group is stopped too, and `temporary` is removed.
        pub(crate) fn spawn_watched(
            command: Command,
            temporary: Option<&Path>,
        ) -> io::Result<Self> {
            // A container may have no shell. The program can run there all the same.
            let mut watchdog = Watchdog::start(temporary).ok();
            let group = Self::spawn(command)?;
            if let Some(pipe) = watchdog.as_mut().and_then(|it| it.0.stdin.as_mut()) {
                let _ = pipe.write_all(format!("{}\n", group.id.as_raw_nonzero()).as_bytes());
            }
            Ok(Self { watchdog, ..group })
        }

        /// Does now what would happen if we were killed.
        pub(crate) fn abandon(&mut self) {
            if let Some(mut watchdog) = self.watchdog.take() {
                // This closes its pipe first.
                let _ = watchdog.0.wait();
            }
        }

        pub(crate) fn take_pipes(&mut self) -> Option<super::Pipes> {
            let child = &mut self.leader;
            Some((
                child.stdin.take()?,
                child.stdout.take()?,
                child.stderr.take()?,
            ))
        }

        /// How the program itself ended, if it has. Its children may live on.
        pub(crate) fn status(&mut self) -> Option<ExitStatus> {
            self.leader.try_wait().ok().flatten()
        }

        pub(crate) fn is_gone(&mut self) -> bool {
            self.status().is_some() && test_kill_process_group(self.id).is_err()
        }

        pub(crate) fn terminate(&self) {
            // This fails only if there is nobody left whom we may signal.
            let _ = kill_process_group(self.id, Signal::TERM);
        }

        pub(crate) fn kill(&mut self) {
            let _ = kill_process_group(self.id, Signal::KILL);
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::io;
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;
    use std::process::ExitStatus;

    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject};
    use tokio::process::Command;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    pub(super) fn detach(command: &mut std::process::Command) {
        const NEW_PROCESS_GROUP: u32 = 0x200;
        const NO_WINDOW: u32 = 0x0800_0000;
        const INHERIT: u32 = 1;
        command.creation_flags(NEW_PROCESS_GROUP | NO_WINDOW);
        // A child gets our pipes besides its own, and whoever reads ours would
        // wait for it. `Stdio::inherit` still works, since it passes a copy.
        for handle in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
            // SAFETY: the call sets one flag, and merely fails on a closed handle.
            unsafe { SetHandleInformation(handle, INHERIT, 0) };
        }
    }

    pub(crate) struct Group(Box<dyn ChildWrapper>);

    impl Group {
        pub(crate) fn spawn(command: Command) -> io::Result<Self> {
            CommandWrap::from(command).wrap(JobObject).spawn().map(Self)
        }

        pub(crate) fn spawn_watched(
            command: Command,
            _: Option<&std::path::Path>,
        ) -> io::Result<Self> {
            Self::spawn(command)
        }

        pub(crate) fn take_pipes(&mut self) -> Option<super::Pipes> {
            let child = &mut self.0;
            Some((
                child.stdin().take()?,
                child.stdout().take()?,
                child.stderr().take()?,
            ))
        }

        pub(crate) fn status(&mut self) -> Option<ExitStatus> {
            self.0.inner_mut().try_wait().ok().flatten()
        }

        pub(crate) fn is_gone(&mut self) -> bool {
            self.status().is_some()
        }

        /// A job holds every descendant, so `kill` is enough.
        pub(crate) fn abandon(&mut self) {}

        /// Windows has no way to ask a job to end.
        pub(crate) fn terminate(&self) {}

        pub(crate) fn kill(&mut self) {
            let _ = self.0.start_kill();
        }
    }
}
