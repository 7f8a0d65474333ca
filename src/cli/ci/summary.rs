//! What a reviewer should see, on the page of a GitHub Actions run.

use std::fs::File;
use std::io::Write;

use git_meta_ledger::text::{excerpt, printable};

use super::{Case, Standing};
use crate::cli::Ui;
use crate::cli::screen::tally;

/// GitHub drops a summary of more than 1 MiB.
const MOST_ROWS: usize = 100;
const MOST_DETAILS: usize = 4;
const MAX_CHARS: usize = 250;

const STANDINGS: [(Standing, &str); 5] = [
    (Standing::Failed, "failed"),
    (Standing::NotChecked, "not checked"),
    (Standing::Excused, "excused"),
    (Standing::Passed, "passed"),
    (Standing::Skipped, "not run"),
];

pub(super) fn append(suite: &str, cases: &[Case], ui: &mut Ui) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return;
    };
    let text = page(suite, cases, &ui.hinted);
    let file = File::options().append(true).create(true).open(path);
    if let Err(error) = file.and_then(|mut it| it.write_all(text.as_bytes())) {
        ui.warning(format_args!("cannot write the job summary: {error}"));
    }
}

fn page(suite: &str, cases: &[Case], hints: &[String]) -> String {
    let with = |standing| cases.iter().filter(move |it| it.standing == standing);
    let counts = tally(STANDINGS.map(|(standing, word)| (with(standing).count(), word)));
    let mut page = format!("### git meta {suite}: {counts}\n\n");
    let is_news = |it: &&Case| {
        it.change.is_some() || !matches!(it.standing, Standing::Passed | Standing::Skipped)
    };
    let mut rows = (STANDINGS.iter())
        .flat_map(|&(standing, word)| with(standing).filter(is_news).map(move |it| row(it, word)))
        .peekable();
    if rows.peek().is_some() {
        page += "| Name | Result | Kind of change | Details |\n|---|---|---|---|\n";
    }
    page.extend(rows.by_ref().take(MOST_ROWS));
    if let more @ 1.. = rows.count() {
        page += &format!("\n… and {more} more, which are in the log.\n");
    }
    for hint in hints.iter().take(MOST_DETAILS) {
        page += &format!("\n<pre>{}</pre>\n", escaped(hint, "&<>"));
    }
    page + "\n"
}

fn row(case: &Case, standing: &str) -> String {
    // Inside a cell, Markdown is still read.
    let code = |text: &str| {
        let text = escaped(&excerpt(text.trim(), MAX_CHARS), "&<>|\\`*_[]~$!@#");
        format!("<code>{text}</code>")
    };
    let details = case
        .lines
        .iter()
        .skip(usize::from(case.lines.len() > 1 || case.result.is_some()));
    let details = Vec::from_iter(details.take(MOST_DETAILS).map(|it| code(it)));
    let result = match (case.result, case.standing) {
        (Some(result), Standing::Excused) => format!("{result}, approved"),
        (result, _) => result.unwrap_or(standing).to_owned(),
    };
    let change = case.change.map_or("", |it| it.as_str());
    format!(
        "| {} | {result} | {change} | {} |\n",
        code(&case.name),
        details.join("<br>")
    )
}

fn escaped(text: &str, special: &str) -> String {
    let each = |it: char| match special.contains(it) {
        true => format!("&#{};", u32::from(it)),
        false => it.to_string(),
    };
    printable(text).chars().map(each).collect()
}
