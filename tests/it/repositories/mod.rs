//! The main commands, in each kind of repository that any supported git can make.

pub mod layouts;
mod project;
mod refusals;
mod shell;
mod story;

pub use project::Project;
pub use shell::Shell;
pub use story::Story;

/// A test for each layout, and their list for the tests with other gits.
macro_rules! layouts {
    ($($name:ident),* $(,)?) => {
        pub const LAYOUTS: &[(&str, layouts::Layout)] = &[$((stringify!($name), layouts::$name)),*];
        $(
            #[test]
            #[ignore = "slow"]
            fn $name() {
                layouts::$name(Shell::new(None));
            }
        )*
    };
}

layouts![
    subfolder,
    linked_worktree,
    worktree_of_a_bare_repository,
    submodule,
    bare,
    git_dir_flags,
    git_dir_flags_from_outside,
    git_dir_variables_from_another_repository,
    git_dir_alone,
    sha256,
    without_blobs,
    without_trees,
    sparse,
    shared_objects,
    reference,
    shared_with_a_group,
    odd_path,
    no_identity,
    no_home,
    settings_on_the_command_line,
    autocrlf,
    gpgsign,
    global_hooks_path,
];
