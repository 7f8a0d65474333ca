//! Other programs that are running now.

use std::path::PathBuf;

/// A running git, as far as the system shows it.
pub(crate) struct RunningGit {
    /// Its command line, with the program's name first.
    pub args: Vec<String>,
    /// Its current folder. Another user's cannot be read.
    pub folder: Option<PathBuf>,
}

/// Each git that runs from before this call until after it, and perhaps others.
#[cfg(target_os = "linux")]
pub(crate) fn gits() -> impl Iterator<Item = RunningGit> {
    use std::fs;

    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes.filter_map(|process| {
        process.file_name().to_str()?.parse::<u32>().ok()?;
        let path = process.path();
        // Reading a command line can block on a process that is stuck; reading a name cannot.
        // The link takes one system call, but another user's cannot be read.
        let is_git = match fs::read_link(path.join("exe")) {
            Ok(program) => program.file_name()?.as_encoded_bytes().starts_with(b"git"),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => false,
            Err(_) => fs::read(path.join("comm")).ok()?.starts_with(b"git"),
        };
        is_git.then_some(())?;
        let line = fs::read(path.join("cmdline")).ok()?;
        let args = line.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        let folder = match fs::read_link(path.join("cwd")) {
            // It has ended meanwhile.
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return None,
            folder => folder.ok(),
        };
        Some(RunningGit {
            args: args.map(String::from).collect(),
            folder,
        })
    })
}

/// Only Linux lists command lines quickly enough to ask on every write.
#[cfg(not(target_os = "linux"))]
pub(crate) fn gits() -> impl Iterator<Item = RunningGit> {
    std::iter::empty()
}
