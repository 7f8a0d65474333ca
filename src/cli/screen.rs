//! What keeps a screen short: a list that stops, and a line of counts.

use git_meta_ledger::Outcome;
use git_meta_ledger::text::grouped;

use super::Ui;

#[derive(clap::Args)]
pub struct AllArg {
    /// List everything: what passes too, and past the end of a screen
    #[arg(long)]
    pub all: bool,
}

/// Prints items of one or more lines until its room is used, and counts the rest.
pub struct List {
    room: usize,
    most_per_item: usize,
    left_out: u64,
}

impl List {
    /// A list of at most `room` lines, and one that counts what did not fit.
    pub fn new(ui: &Ui, room: usize) -> Self {
        let room = if ui.lists_all { usize::MAX } else { room };
        Self {
            room,
            most_per_item: room - room / 4,
            left_out: 0,
        }
    }

    pub fn add(&mut self, ui: &mut Ui, mut lines: Vec<String>) {
        if lines.len() > self.most_per_item.max(2) {
            let cut = lines.split_off(self.most_per_item.max(2) - 1).len();
            lines.push(format!("  … and {cut} more lines{}", ui.how_to_see_all));
        }
        if self.left_out > 0 || lines.len() > self.room {
            self.left_out += 1;
            return;
        }
        self.room -= lines.len();
        lines.iter().for_each(|line| ui.line(line));
    }

    pub fn end(self, ui: &mut Ui) {
        if self.left_out > 0 {
            let more = grouped(self.left_out);
            ui.line(format!("… and {more} more{}", ui.how_to_see_all));
        }
    }
}

/// A whole [`List`].
pub fn list(ui: &mut Ui, room: usize, items: impl IntoIterator<Item = Vec<String>>) {
    let mut list = List::new(ui, room);
    items.into_iter().for_each(|lines| list.add(ui, lines));
    list.end(ui);
}

/// A [`List`] of single lines, each after `label`.
pub fn labelled(ui: &mut Ui, label: &str, texts: impl IntoIterator<Item = impl ToString>) {
    let line = |text: String| vec![format!("{label}: {text}")];
    list(ui, 8, texts.into_iter().map(|it| line(it.to_string())));
}

/// `2 intact, 1 drifted`, without the zeros.
pub fn tally<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let counts = counts.map(|(count, what)| format!("{} {what}", grouped(count as u64)));
    let counts = Vec::from_iter(counts).join(", ");
    if counts.is_empty() {
        "none".into()
    } else {
        counts
    }
}

/// `1 failed, 2 passed`. `None` is what does not count.
pub fn tally_outcomes(outcomes: impl Iterator<Item = Option<Outcome>> + Clone) -> String {
    let kinds = [
        (Some(Outcome::Finding), "failed"),
        (Some(Outcome::Unverified), "unverified"),
        (None, "excused"),
        (Some(Outcome::Holds), "passed"),
    ];
    tally(kinds.map(|(kind, word)| (outcomes.clone().filter(|it| *it == kind).count(), word)))
}

pub fn verdict(ui: &mut Ui, outcome: Outcome) {
    ui.line(match outcome {
        Outcome::Holds => "verdict: PASS",
        Outcome::Finding => "verdict: FAIL",
        Outcome::Unverified => "verdict: UNVERIFIED",
    });
}
