//! The ways in which people have their repositories.

use super::{Project, Shell, Story};
use crate::sandbox::Run;

/// Builds a layout in an empty folder, and tells the story there.
pub type Layout = fn(Shell);

pub fn project(shell: Shell, options: &[&str]) -> Project {
    let project = Project::new(shell, options);
    project.configure_globally("user.name", "Bea");
    project.configure_globally("user.email", "bea@example.com");
    project
}

fn cloned(shell: Shell, options: &[&str]) {
    let project = project(shell, &[]);
    Story::at(&project, project.clone_to("clone", options)).tell();
}

pub fn subfolder(shell: Shell) {
    let project = project(shell, &[]);
    let mut story = Story::at(&project, project.clone_to("clone", &[]));
    (story.user, story.tests) = (story.user.cd("data/deep"), "../../tests");
    story.tell();
}

pub fn linked_worktree(shell: Shell) {
    linked(&project(shell, &[]));
}

fn linked(project: &Project) {
    let main = project.clone_to("clone", &[]);
    main.git(&["worktree", "add", "-q", "../linked"]);
    // Nothing may be read from the other work tree.
    main.git(&["switch", "-q", "weak"]);
    Story::at(project, main.cd("../linked")).tell();
    main.meta(&["verify"]).exits(1).says("ledger:  intact");
}

pub fn worktree_of_a_bare_repository(shell: Shell) {
    let project = project(shell, &[]);
    let bare = project.clone_to("clone.git", &["--bare"]);
    bare.git(&["worktree", "add", "-q", "../linked", "main"]);
    let mut story = Story::at(&project, bare.cd("../linked"));
    story.weak = "weak";
    story.tell();
}

pub fn submodule(shell: Shell) {
    let project = project(shell, &[]);
    project.configure_globally("protocol.file.allow", "always");
    let outer = project.outside.cd("outer");
    outer.git(&["init", "-q"]);
    outer.git(&["submodule", "add", &project.server.dir.url(), "libs/shop"]);
    Story::at(&project, outer.cd("libs/shop")).tell();
    assert_eq!(outer.git(&["for-each-ref"]), "");
}

pub fn bare(shell: Shell) {
    let project = project(shell, &[]);
    let mut story = Story::at(&project, project.clone_to("clone.git", &["--bare"]));
    (story.tree, story.weak) = (None, "weak");
    story.tell();
}

/// The repository is `store.git`, and nothing in the work tree `tree` points at it.
fn apart(shell: Shell, folder: &str, tests: &'static str, call: fn(Shell, &Shell) -> Shell) {
    let project = project(shell, &[]);
    let tree = project.clone_to("tree", &[]);
    std::fs::rename(tree.path(".git"), project.outside.path("store.git")).unwrap();
    let mut story = Story::at(&project, tree);
    story.user = call(project.outside.cd(folder), &project.outside);
    story.tests = tests;
    story.tell();
}

pub fn git_dir_flags(shell: Shell) {
    apart(shell, "tree/data", "../tests", |user, _| {
        user.with_flags(&["--git-dir=../../store.git", "--work-tree=.."])
    });
}

pub fn git_dir_flags_from_outside(shell: Shell) {
    apart(shell, ".", "tests", |user, _| {
        user.with_flags(&["--git-dir=store.git", "--work-tree=tree"])
    });
}

pub fn git_dir_variables_from_another_repository(shell: Shell) {
    apart(shell, "source/tests", "tests", |user, outside| {
        user.set("GIT_DIR", outside.path("store.git"))
            .set("GIT_WORK_TREE", outside.path("tree"))
    });
}

/// git then takes the current folder for the work tree.
pub fn git_dir_alone(shell: Shell) {
    apart(shell, "tree", "tests", |user, _| {
        user.set("GIT_DIR", "../store.git")
    });
}

pub fn sha256(shell: Shell) {
    let project = project(shell, &["--object-format=sha256"]);
    let clone = project.clone_to("clone", &[]);
    Story::at(&project, clone.clone()).tell();
    assert_eq!(clone.git(&["rev-parse", "meta-ledger"]).len(), 64);
}

pub fn without_blobs(shell: Shell) {
    cloned(shell, &["--filter=blob:none"]);
}

pub fn without_trees(shell: Shell) {
    cloned(shell, &["--filter=tree:0"]);
}

pub fn sparse(shell: Shell) {
    let project = project(shell, &[]);
    let clone = project.clone_to("clone", &["--filter=blob:none", "--sparse"]);
    clone.git(&["sparse-checkout", "set", "--sparse-index", "config", "data"]);
    assert!(!clone.dir.path.join("tests").exists());
    Story::at(&project, clone).tell();
}

pub fn shared_objects(shell: Shell) {
    let project = project(shell, &[]);
    (project.outside).git(&["clone", "-q", "--shared", "server.git", "clone"]);
    Story::at(&project, project.outside.cd("clone")).tell();
}

pub fn reference(shell: Shell) {
    cloned(shell, &["--reference", "source"]);
}

pub fn shared_with_a_group(shell: Shell) {
    let project = project(shell, &[]);
    let clone = project.clone_to("clone", &["--config", "core.sharedRepository=group"]);
    let lacking = || {
        let closed = "( -type d ! -perm -g+rwx -o -type f ! -perm -g+r -o -path *git-meta* -type f ! -perm -g+w )";
        let mut find = clone.dir.command("find");
        find.arg(".git").args(closed.split(' '));
        Run::of(&mut find).ok().stdout
    };
    // A clone does not yet apply the setting to the folders that it starts with.
    Run::of(clone.dir.command("chmod").args(["-R", "g+rwX", ".git"])).ok();
    let story = Story::at(&project, clone.clone().with_umask_077());
    story.tell();
    assert_eq!(lacking(), "");
}

pub fn odd_path(shell: Shell) {
    cloned(shell.cd("Zoë's \"café\" 台帳: $1 [a]"), &[]);
}

pub fn no_identity(shell: Shell) {
    let project = Project::new(shell, &[]);
    let mut story = Story::at(&project, project.clone_to("clone", &[]));
    story.author = "git-meta";
    story.tell();
}

pub fn no_home(shell: Shell) {
    let project = Project::new(shell.unset("HOME"), &[]);
    let identity = ["-c", "user.name=Bea", "-c", "user.email=bea@example.com"];
    Story::at(&project, project.clone_to("clone", &identity)).tell();
}

pub fn settings_on_the_command_line(shell: Shell) {
    let project = project(shell, &[]);
    let clone = project.clone_to("clone", &[]);
    let mut story = Story::at(&project, clone.with_flags(&["-c", "user.name=Cy O'Hara"]));
    story.author = "Cy O'Hara";
    story.tell();
}

pub fn autocrlf(shell: Shell) {
    let project = project(shell, &[]);
    let clone = project.clone_to("clone", &["--config", "core.autocrlf=true"]);
    assert!(clone.dir.read(super::project::CART).contains("\r\n"));
    Story::at(&project, clone).tell();
}

pub fn gpgsign(shell: Shell) {
    let project = project(shell, &[]);
    project.configure_globally("commit.gpgsign", "true");
    project.configure_globally("gpg.program", "false");
    project.configure_globally("user.signingKey", "0123456789ABCDEF");
    Story::at(&project, project.clone_to("clone", &[])).tell();
}

pub fn global_hooks_path(shell: Shell) {
    let project = project(shell, &[]);
    project.configure_globally("core.hooksPath", "~/hooks");
    project.server.git(&["config", "core.hooksPath", "hooks"]);
    let mut story = Story::at(&project, project.clone_to("clone", &[]));
    let refused = story.user.meta(&["hooks", "install"]).exits(2);
    refused.says("--shared-hooks-path");
    story.hook_options = &["--shared-hooks-path"];
    story.tell();
}

/// Needs git 2.45.
pub fn reftable(shell: Shell) {
    let project = project(shell.set("GIT_DEFAULT_REF_FORMAT", "reftable"), &[]);
    linked(&project);
    assert!(
        project
            .outside
            .dir
            .path
            .join("clone/.git/reftable")
            .is_dir()
    );
}

/// Needs git 2.48. The formats are those that git 3 is to start with.
pub fn newest_formats(shell: Shell) {
    for (key, value) in [
        ("init.defaultObjectFormat", "sha256"),
        ("init.defaultRefFormat", "reftable"),
        ("worktree.useRelativePaths", "true"),
        ("feature.experimental", "true"),
        ("feature.manyFiles", "true"),
    ] {
        shell.git(&["config", "--global", key, value]);
    }
    let project = project(shell, &[]);
    linked(&project);
    let config = project.outside.dir.read("clone/.git/config").to_lowercase();
    for word in ["sha256", "reftable", "relativeworktrees"] {
        assert!(config.contains(word), "no {word} in {config}");
    }
}
