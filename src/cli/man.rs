use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Context as _;
use clap_mangen::Man;
use git_meta_ledger::Outcome;

use super::{Context, NAME, public_commands};

/// Print the man page, or install all pages so that `git meta --help` works
#[derive(clap::Args)]
pub struct Args {
    /// Write the pages into DIR/man1 [default: share/man, beside the folder of this program]
    #[arg(long, value_name = "DIR")]
    install: Option<Option<PathBuf>>,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ui = &mut context.ui;
    let mut commands = public_commands()
        .bin_name("git meta")
        .disable_help_subcommand(true);
    commands.build();
    let Some(given) = args.install else {
        ui.verbatim(render(&page(&commands))?.trim_end());
        return Ok(Outcome::Holds);
    };
    let root = given.map_or_else(default_root, |dir| Ok(std::path::absolute(dir)?))?;
    let folder = root.join("man1");
    let count = install(&commands, &folder).inspect_err(|_| {
        ui.hint("name a folder that you may write to: git meta man --install ~/.local/share/man");
    })?;
    ui.line(format_args!(
        "installed {count} pages in {}",
        folder.display()
    ));
    if man_finds_the_page() {
        return Ok(Outcome::Holds);
    }
    ui.warning("`man git-meta` does not find them, so `git meta --help` will not either");
    ui.hint(&format!(
        "install man, or add {} to MANPATH; `git meta -h` needs neither",
        root.display()
    ));
    Ok(Outcome::Unverified)
}

/// For each folder on PATH, `man` looks in `../share/man`. So this is the folder
/// by which git finds us, even if that holds only a link.
fn default_root() -> anyhow::Result<PathBuf> {
    let program = env::current_exe().and_then(fs::canonicalize);
    let program = program.context("cannot tell where this program is")?;
    let name = format!("{NAME}{}", env::consts::EXE_SUFFIX);
    let holds_us = |folder: &PathBuf| {
        folder
            .join(&name)
            .canonicalize()
            .is_ok_and(|it| it == program)
    };
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).find(holds_us);
    let mut root = std::path::absolute(on_path.unwrap_or_else(|| program.with_file_name("")))?;
    root.pop();
    Ok(root.join("share").join("man"))
}

/// Writes the pages of `command` and all below it, and counts them.
fn install(command: &clap::Command, folder: &Path) -> anyhow::Result<usize> {
    let page = page(command);
    let (path, text) = (folder.join(page.get_filename()), render(&page)?);
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    let mut below = command.get_subcommands().filter(|it| !it.is_hide_set());
    below.try_fold(1, |count, command| Ok(count + install(command, folder)?))
}

fn page(command: &clap::Command) -> Man {
    Man::new(command.clone()).source(format!("git meta {}", env!("CARGO_PKG_VERSION")))
}

fn render(page: &Man) -> anyhow::Result<String> {
    let mut roff = Vec::new();
    page.render(&mut roff)?;
    Ok(String::from_utf8(roff)?)
}

fn man_finds_the_page() -> bool {
    let mut man = Command::new("man");
    man.args(["-w", NAME])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    man.status().is_ok_and(|status| status.success())
}
