//! Cases as workflow commands, which GitHub Actions shows on a file's line.

use git_meta_ledger::text::printable;

use super::{Case, Standing};
use crate::cli::Ui;

pub(super) fn print(cases: &[Case], ui: &mut Ui) {
    for annotation in cases.iter().filter_map(annotation) {
        ui.verbatim(&annotation);
    }
}

fn annotation(case: &Case) -> Option<String> {
    let (level, label) = match case.standing {
        Standing::Passed | Standing::Skipped => return None,
        Standing::Failed => ("error", "Failed"),
        Standing::NotChecked => ("error", "Not checked"),
        Standing::Excused => ("warning", "Excused"),
    };
    let properties = [
        ("file", case.file.clone()),
        ("line", case.line.map(|line| line.to_string())),
        ("title", Some(format!("{label}: {}", case.name))),
    ];
    let properties: Vec<_> = properties
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key}={}", property(&value?))))
        .collect();
    let lines: Vec<_> = case.lines.iter().map(|line| data(line)).collect();
    let (properties, message) = (properties.join(","), lines.join("%0A"));
    Some(format!("::{level} {properties}::{message}"))
}

/// The runner also decodes line breaks, but `printable` leaves none.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
