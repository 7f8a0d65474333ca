//! The first page of help: the commands of daily use, then the rest in groups.

const DAILY: [&str; 8] = [
    "setup", "test", "audit", "guard", "verify", "check", "status", "push",
];

/// A command in none of these is listed under "Other".
const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Entries",
        &["init", "append", "retract", "log", "show", "report"],
    ),
    ("Data", &["compare", "sources", "contract", "compose"]),
    ("Sharing", &["fetch", "hooks", "export", "import"]),
    (
        "Trust",
        &[
            "signer",
            "checkpoint",
            "prove",
            "verify-proof",
            "witness",
            "attest",
        ],
    ),
    ("Recovery", &["accept-rewrite", "accept-damage"]),
    ("Other", &[]),
];

pub fn grouped(command: clap::Command) -> clap::Command {
    let mut page = "{about-with-newline}\n{usage-heading} {usage}\n\nEvery day:\n".to_owned();
    for daily in DAILY.iter().filter_map(|it| command.find_subcommand(it)) {
        let about = daily.get_about().cloned().unwrap_or_default();
        page += &format!("  {:10}{about}\n", daily.get_name());
    }
    let is_placed =
        |name: &&str| DAILY.contains(name) || GROUPS.iter().any(|it| it.1.contains(name));
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    let other = Vec::from_iter(
        shown
            .map(clap::Command::get_name)
            .filter(|it| !is_placed(it)),
    );
    page += "\nMore commands:\n";
    for (title, names) in GROUPS {
        let names = if names.is_empty() { &other } else { names };
        page += &format!("  {title:10}{}\n", names.join(", "));
    }
    command.help_template(page + "\nOptions:\n{options}{after-help}")
}
