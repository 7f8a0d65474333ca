//! Man pages in the real `man`, and completions in the real shells.

use crate::sandbox::{BINARY, Dir, Run};

#[test]
#[ignore = "interop: needs man"]
fn installed_pages_are_what_git_shows_for_help() {
    let dir = Dir::empty();
    std::fs::create_dir(dir.path.join("bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, dir.path.join("bin/git-meta")).unwrap();
    let run = |line: &str| crate::manual::sh(&dir, &format!("PATH=$PWD/bin:/usr/bin:/bin; {line}"));
    run("git meta man --install elsewhere")
        .exits(3)
        .says("to MANPATH");
    run("git meta man --install bin/git-meta")
        .exits(2)
        .says("cannot write");
    assert_ne!(run("git meta --help").code, Some(0));

    run("git meta man --install").ok().says("share/man/man1");
    run("git meta --help")
        .ok()
        .says("tamper-evident")
        .says("git-meta-verify")
        .never_says("demo-server");
    run("man git-meta-guard-bind")
        .ok()
        .says("git meta guard bind")
        .says("--rebind");
    run("git meta man | cmp - share/man/man1/git-meta.1").ok();
}

/// What `shell` offers after a few lines, given the script at `file`.
fn offers(shell: &str, file: &str, script: &str) {
    let dir = Dir::repo();
    dir.write(
        file,
        dir.meta(&["completions", shell])
            .ok()
            .never_says("demo-server")
            .stdout,
    );
    dir.write("script", script);
    for (line, expected) in [
        ("git meta guard bi", "bind"),
        ("git meta verify --qu", "--quick"),
        ("git-meta accept-r", "accept-rewrite"),
    ] {
        Run::of(dir.command(shell).args(["script", line]))
            .ok()
            .says(expected);
    }
}

#[test]
#[ignore = "interop: needs bash-completion"]
fn bash_completes_after_git() {
    let script = r#"
        . /usr/share/bash-completion/bash_completion
        COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=($1)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        __load_completion "${COMP_WORDS[0]}"
        function=$(complete -p "${COMP_WORDS[0]}" | sed 's/.*-F \([^ ]*\).*/\1/')
        $function "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    offers(
        "bash",
        "../.local/share/bash-completion/completions/git-meta",
        script,
    );
}

#[test]
#[ignore = "interop: needs zsh"]
fn zsh_completes_after_git() {
    // Only a terminal completes, so the line is typed into one, with a tab, and then echoed.
    let script = r#"
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'bindkey -e; fpath=($PWD $fpath); autoload compinit; compinit -u; echo RE""ADY'
        zpty -r shell seen '*READY*'
        zpty -w shell "$1"$'\t\C-a''echo EN""D '
        zpty -r shell seen '*END*'$'\n'
        echo $seen"#;
    offers("zsh", "_git-meta", script);
}

#[test]
#[ignore = "interop: needs fish"]
fn fish_completes_after_git() {
    offers(
        "fish",
        "../.config/fish/conf.d/git-meta.fish",
        "complete -C $argv[1]",
    );
}
