use git_meta_ledger::Outcome;

use super::{Context, NAME, public_commands};

/// Print a script that completes `git meta` and `git-meta` in a shell
///
/// Save it where the shell looks:
///
/// bash: ~/.local/share/bash-completion/completions/git-meta
///
/// zsh: _git-meta, in a folder on $fpath
///
/// fish: ~/.config/fish/conf.d/git-meta.fish
#[derive(clap::Args)]
pub struct Args {
    /// The shell that is to read the script
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

/// The generator's script for bash does not work for a name with a hyphen.
const BASH_NAME: &str = "gitmeta";

/// Git's own completion calls `_git_meta`, with git's words still in front.
const BASH_AFTER_GIT: &str = r#"complete -r gitmeta
complete -F _gitmeta -o bashdefault -o default git-meta

_git_meta() {
    local at=1
    while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} != meta ]]; do ((at++)); done
    local COMP_WORDS=(git-meta "${COMP_WORDS[@]:at+1}") COMP_CWORD=$((COMP_CWORD - at))
    _gitmeta git-meta "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
}"#;

/// Fish is meant to add this line by itself, but 3.6 does not.
const FISH_AFTER_GIT: &str = "complete -c git -f -n '__fish_git_using_command meta' -a '(__fish_git_complete_custom_command meta)'";

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let (shell, name, after_git) = match args.shell {
        Shell::Bash => (clap_complete::Shell::Bash, BASH_NAME, BASH_AFTER_GIT),
        Shell::Zsh => (clap_complete::Shell::Zsh, NAME, ""),
        Shell::Fish => (clap_complete::Shell::Fish, NAME, FISH_AFTER_GIT),
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public_commands().name(name), name, &mut script);
    context
        .ui
        .verbatim(&(String::from_utf8(script)? + after_git));
    Ok(Outcome::Holds)
}
