//! Finds the file behind a program's name. On Windows `npx` is `npx.cmd`, and
//! the standard library tries only `.exe`. Given a batch file's full name, it
//! quotes the arguments for `cmd.exe`, and refuses those that it cannot quote.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// In the default order of `PATHEXT`. Its other kinds need a script host.
const RUNNABLE: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// What to start for `program`, a bare name or a full path, when it is to run in
/// `cwd` with `variables` on top of our environment.
pub(crate) fn resolve(
    program: PathBuf,
    cwd: &Path,
    variables: &[(String, String)],
) -> io::Result<PathBuf> {
    if !cfg!(windows) {
        return Ok(program);
    }
    let path = variable("PATH", variables).unwrap_or_default();
    let extensions = variable("PATHEXT", variables).map(|list| list.display().to_string());
    let found = search(&program, &path, extensions.as_deref()).unwrap_or(program);
    if is_batch_file(&found) && super::path::real(cwd)?.to_string_lossy().starts_with(r"\\") {
        // It would run in the Windows folder instead, and answer about the wrong files.
        return Err(io::Error::other("cmd.exe cannot work in a network folder"));
    }
    Ok(found)
}

/// Names ignore case, and the last setting counts.
fn variable(name: &str, variables: &[(String, String)]) -> Option<OsString> {
    let set = (variables.iter()).rfind(|(key, _)| key.eq_ignore_ascii_case(name));
    set.map_or_else(|| env::var_os(name), |(_, value)| Some(value.into()))
}

fn search(program: &Path, path: &OsStr, extensions: Option<&str>) -> Option<PathBuf> {
    let endings: Vec<_> = match extensions {
        _ if runnable_ending(program).is_some() => vec![""],
        Some(list) => list.split(';').filter_map(runnable).collect(),
        None => RUNNABLE.into(),
    };
    let stems: Vec<_> = if program.is_absolute() {
        vec![program.to_owned()]
    } else {
        // Through a relative folder, a repository's own file could pose as the program.
        let folders = env::split_paths(path).filter(|folder| folder.is_absolute());
        folders.map(|folder| folder.join(program)).collect()
    };
    stems.iter().find_map(|stem| {
        let named = |ending: &&str| {
            let mut name = stem.clone().into_os_string();
            name.push(ending);
            PathBuf::from(name)
        };
        endings.iter().map(named).find(|file| file.is_file())
    })
}

fn runnable(ending: &str) -> Option<&'static str> {
    (RUNNABLE.into_iter()).find(|known| known.eq_ignore_ascii_case(ending))
}

fn runnable_ending(file: &Path) -> Option<&'static str> {
    runnable(&format!(".{}", file.extension()?.display()))
}

fn is_batch_file(file: &Path) -> bool {
    matches!(runnable_ending(file), Some(".bat" | ".cmd"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of `files` is found, with the folders `a` and `b` on `PATH`.
    fn found(files: &[&str], program: &str, extensions: Option<&str>) -> Option<String> {
        let root = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| root.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let path = env::join_paths(["a", "b"].map(|name| root.path().join(name))).unwrap();
        let program = match program.strip_prefix("./") {
            Some(inside) => root.path().join(inside),
            None => program.into(),
        };
        let file = search(&program, &path, extensions)?;
        let inside = file.strip_prefix(root.path()).unwrap().to_str().unwrap();
        Some(crate::platform::path::with_slashes(inside))
    }

    #[test]
    fn a_launcher_is_found_beside_its_shell_script() {
        let files = ["b/npx", "b/npx.cmd", "b/npx.ps1", "c/tool-1.2.bat"];
        assert_eq!(found(&files, "npx", None).unwrap(), "b/npx.cmd");
        assert_eq!(found(&files, "npx.cmd", None).unwrap(), "b/npx.cmd");
        assert_eq!(found(&files, "./c/tool-1.2", None).unwrap(), files[3]);
        assert_eq!(found(&files, "tool-1.2", None), None);
    }

    #[test]
    fn the_first_folder_wins_and_then_the_first_runnable_extension() {
        let files = ["a/x.js", "a/x.bat", "a/x.cmd", "b/x.exe"];
        assert_eq!(found(&files, "x", None).unwrap(), "a/x.bat");
        assert_eq!(found(&files, "x", Some(".JS;.CMD;.BAT")).unwrap(), files[2]);
        assert_eq!(found(&files, "x", Some(".EXE")).unwrap(), "b/x.exe");
    }

    #[test]
    fn a_relative_folder_on_the_path_is_not_searched() {
        let folder = tempfile::tempdir_in(".").unwrap();
        std::fs::write(folder.path().join("x.cmd"), "").unwrap();
        let search = |folder: &OsStr| search(Path::new("x"), folder, None);
        assert!(search(folder.path().as_os_str()).is_some());
        assert_eq!(search(folder.path().file_name().unwrap()), None);
    }

    #[test]
    fn a_variable_is_found_in_any_case() {
        let set = [("PATH", "a"), ("Path", "b")].map(|(key, value)| (key.into(), value.into()));
        assert_eq!(variable("PATH", &set).unwrap(), "b");
    }
}
