//! Guards as lines for people.

use std::collections::BTreeMap;

use git_meta_ledger::guard::{BindingsReport, ChangeKind, GuardReport, OpenApproval, Status};
use git_meta_ledger::text::counted;

use super::Ui;
use super::ci::Standing;
use super::screen::{labelled, list, tally};

/// More guards than this, with one fate in one file, share a line.
const MOST_ALIKE: usize = 3;

/// A status's place on the screen, and its label.
fn label(status: Status) -> (u8, &'static str) {
    match status {
        Status::Drifted => (0, "DRIFTED"),
        Status::Missing => (1, "MISSING"),
        Status::Approved => (3, "APPROVED"),
        Status::Intact => (4, "INTACT"),
        _ => (2, "UNVERIFIED"),
    }
}

pub fn standing(guard: &GuardReport, report: &BindingsReport) -> Standing {
    match guard.status {
        _ if guard.fails => Standing::Failed,
        Status::Intact | Status::Approved => Standing::Passed,
        // Only a comparison with the base can excuse a change.
        _ if report.unverified.is_empty() => Standing::Excused,
        _ => Standing::NotChecked,
    }
}

/// Whether it passes or is excused, and so is only counted.
pub fn is_quiet(guard: &GuardReport, report: &BindingsReport) -> bool {
    matches!(
        standing(guard, report),
        Standing::Passed | Standing::Excused
    )
}

pub fn lines(guard: &GuardReport) -> Vec<String> {
    let (label, seq) = (label(guard.status).1, guard.bound_at_seq);
    let (name, detail) = (&guard.name, &guard.detail);
    let mut lines = vec![format!("{label}: {name} (bound at seq {seq}, {detail})")];
    if guard.status != Status::Intact && !detail.contains(&guard.path) {
        let line = guard.line.map(|line| format!(":{line}"));
        lines.push(format!("  at {}{}", guard.path, line.unwrap_or_default()));
    }
    lines.extend(kind_lines(guard));
    lines.extend(guard.diff.iter().map(|line| format!("    {line}")));
    lines
}

/// The kind of a test's change, before the first of its reasons.
fn kind_lines(guard: &GuardReport) -> Vec<String> {
    let Some(kind) = guard.change.map(ChangeKind::as_str) else {
        return Vec::new();
    };
    let mut why = guard.why.iter();
    let first = why
        .next()
        .map_or(format!("  {kind}"), |it| format!("  {kind}: {it}"));
    [first]
        .into_iter()
        .chain(why.map(|it| format!("  {it}")))
        .collect()
}

/// Each status has a list of its own, so that many of one cannot hide another.
pub fn print<'a>(ui: &mut Ui, guards: impl IntoIterator<Item = &'a GuardReport>) {
    let mut groups = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for guard in guards {
        let files = groups.entry(label(guard.status)).or_default();
        let is_harmless = guard.change.is_some_and(|it| it != ChangeKind::Weakened);
        files
            .entry((is_harmless, &guard.path))
            .or_default()
            .push(guard);
    }
    let (room, lists_all) = (48 / groups.len().max(1), ui.lists_all);
    for ((_, label), files) in groups {
        let items = files.into_iter().flat_map(|((_, path), guards)| {
            let first = guards[0];
            let is_alike = |it: &&GuardReport| it.diff.is_empty() && it.detail == first.detail;
            let is_gone = first.status == Status::Missing;
            if lists_all || guards.len() <= MOST_ALIKE || !is_gone && !guards.iter().all(is_alike) {
                return guards.into_iter().map(lines).collect();
            }
            let count = counted(guards.len() as u64, "guard");
            let example = format!("  such as {} ({})", first.name, first.detail);
            let head = [format!("{label}: {count} in {path}"), example];
            vec![
                head.into_iter()
                    .chain(kind_lines(first).into_iter().take(1))
                    .collect(),
            ]
        });
        list(ui, room, items);
    }
}

/// The guards that fail or went unchecked.
pub fn print_problems(ui: &mut Ui, report: &BindingsReport) {
    print(ui, report.guards.iter().filter(|it| !is_quiet(it, report)));
    labelled(ui, "UNVERIFIED", &report.unverified);
}

/// The guards that pass or are excused.
pub fn print_rest(ui: &mut Ui, report: &BindingsReport) {
    print(ui, report.guards.iter().filter(|it| is_quiet(it, report)));
}

/// Each of these lets a change through, until it is carried out or retracted.
pub fn print_open_approvals(ui: &mut Ui, report: &BindingsReport) {
    let line = |OpenApproval {
                    name, digest, note, ..
                }: &OpenApproval| {
        let what = digest.map_or("removal", |_| "change");
        let by = String::from_iter(note.author.iter().map(|author| format!(" by {author}")));
        format!(
            "{name} ({what} approved at seq {}{by}: {})",
            note.seq, note.reason
        )
    };
    labelled(
        ui,
        "OPEN APPROVAL",
        report.open_approvals.iter().flatten().map(line),
    );
}

/// `; 2 open approvals`, or nothing.
pub fn open_count(report: &BindingsReport) -> String {
    match report.open_approvals.as_ref().map_or(0, Vec::len) {
        0 => String::new(),
        count => format!("; {}", counted(count as u64, "open approval")),
    }
}

/// `3 bound, 2 intact, 1 drifted`.
pub fn counts(report: &BindingsReport) -> String {
    if report.total == 0 {
        let is_known = report.unverified.is_empty();
        return if is_known {
            "none bound"
        } else {
            "not checked"
        }
        .into();
    }
    let is_excused = |it: &&GuardReport| standing(it, report) == Standing::Excused;
    let compared = report.intact + report.approved + report.drifted + report.missing;
    let counts = tally([
        (report.total, "bound"),
        (report.intact, "intact"),
        (report.approved, "approved"),
        (report.drifted, "drifted"),
        (report.missing, "missing"),
        (report.total.saturating_sub(compared), "not checked"),
    ]);
    match report.guards.iter().filter(is_excused).count() {
        0 => counts,
        excused => format!("{counts} ({excused} excused by the base)"),
    }
}
