//! What leads a runner in the copy to the copy's files, and to those around the work tree.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::platform::fs::{PATH_LIST_SEPARATOR, symlink};
use crate::process::{self, Cancel, Launch};
use crate::suite::config::Suite;

/// Inherited variables that may hold a path into the work tree.
const INHERITED: &[&str] = &[
    "PYTHONPATH",
    "NODE_PATH",
    "NODE_OPTIONS",
    "GOWORK",
    "GOFLAGS",
];

/// Files that may name a folder beside the work tree.
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "go.mod",
    "go.work",
    "package.json",
    "tsconfig.json",
    "pyproject.toml",
];

/// `python` is the folder of [`write_python`], and `target` is for cargo.
pub(super) fn variables(
    suite: &Suite,
    from: &Path,
    to: &Path,
    python: &Path,
    target: &Path,
) -> Vec<(String, String)> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let inherited = INHERITED
        .iter()
        .filter_map(|it| Some(((*it).to_owned(), std::env::var(it).ok()?)));
    let given = std::collections::BTreeMap::from_iter(inherited.chain(suite.env.clone()));
    let mut set = std::collections::BTreeMap::new();
    for (name, value) in &given {
        let moved = in_copy(value, &text(from), &text(to));
        if moved != *value {
            set.insert(name.clone(), moved);
        }
    }
    let rest = set
        .get("PYTHONPATH")
        .or(given.get("PYTHONPATH"))
        .filter(|it| !it.is_empty());
    let rest = rest.map(|it| format!("{}{it}", char::from(PATH_LIST_SEPARATOR)));
    let mut add = |name: &str, value: &str| drop(set.insert(name.to_owned(), value.to_owned()));
    if suite.may_run_python() {
        add("PYTHONPATH", &(text(python) + &rest.unwrap_or_default()));
    }
    // Bytecode that lies elsewhere would outlast the copy.
    add(crate::suite::bytecode::PREFIX, "");
    // These would install the copy into the work tree's environment.
    add("UV_NO_SYNC", "1");
    if let Some(folder) = environment_elsewhere(suite, from) {
        add("VIRTUAL_ENV", &folder);
    }
    add("pnpm_config_verify_deps_before_run", "false");
    add("CARGO_TARGET_DIR", &text(target));
    add("CARGO_BUILD_BUILD_DIR", &text(target));
    set.into_iter().collect()
}

/// Poetry and Pipenv find a project's environment by its path, which the copy does not share.
fn environment_elsewhere(suite: &Suite, from: &Path) -> Option<String> {
    let program = suite.run.first()?;
    let question = match Path::new(program).file_stem()?.to_str()? {
        "poetry" => "env info --path",
        "pipenv" => "--venv",
        _ => return None,
    };
    let launch = Launch {
        program: program.clone(),
        args: question.split(' ').map(str::to_owned).collect(),
        cwd: from.join(&suite.dir),
        env: suite.env.clone(),
        timeout: suite.timeout,
    };
    let answer = process::output(&launch, &Cancel::default()).ok()?;
    Some(String::from_utf8_lossy(answer.trim_ascii()).into_owned())
}

fn in_copy(value: &str, from: &str, to: &str) -> String {
    let mut parts = value.split(from);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, rest| {
        let is_whole = rest.is_empty() || rest.starts_with(['/', '\\', ':', ';', ' ']);
        text + if is_whole { to } else { from } + rest
    })
}

/// Writes the module that Python runs at its start, and the lists that it reads.
pub(super) fn write_python(
    folder: &Path,
    trees: [&Path; 2],
    roots: &[String],
    plugins: &[String],
) -> io::Result<()> {
    let write = |name: &str, list: Vec<&OsStr>| {
        let list = Vec::from_iter(list.iter().map(|it| it.as_encoded_bytes()));
        fs::write(folder.join(name), list.join(&0))
    };
    let roots = Vec::from_iter(roots.iter().map(|it| trees[1].join(it)));
    fs::create_dir_all(folder)?;
    write("trees", trees.map(Path::as_os_str).to_vec())?;
    write("roots", roots.iter().map(|it| it.as_os_str()).collect())?;
    write("plugins", plugins.iter().map(OsStr::new).collect())?;
    fs::write(
        folder.join("sitecustomize.py"),
        include_str!("sitecustomize.py"),
    )
}

/// Links each folder beside the work tree that the suite or a manifest names, as in
/// `path = "../shared"`, beside the copy.
pub(super) fn link_neighbours(suite: &Suite, from: &Path, to: &Path) {
    let dir = Path::new(&suite.dir);
    let values = suite.run.iter().chain(suite.env.iter().map(|it| &it.1));
    let mut texts = Vec::from_iter(values.map(|it| (dir, it.clone())));
    for folder in dir.ancestors() {
        let read = |name: &&str| fs::read_to_string(from.join(folder).join(name)).ok();
        texts.extend(MANIFESTS.iter().filter_map(read).map(|it| (folder, it)));
    }
    for (folder, text) in texts {
        let words = text.split(|it: char| it.is_whitespace() || "\"':;=,".contains(it));
        for path in words.filter(|it| it.starts_with("../")).map(PathBuf::from) {
            let mut parts = path.components();
            let ups = folder.components().count() + 1;
            if parts
                .by_ref()
                .take(ups)
                .all(|it| it == Component::ParentDir)
                && let Some(Component::Normal(name)) = parts.next()
                && from.with_file_name(name).exists()
            {
                // It may be there from an earlier run.
                let _ = symlink(&from.with_file_name(name), &to.with_file_name(name));
            }
        }
    }
}
