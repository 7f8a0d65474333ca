//! What `fetch`, `push` and `accept-rewrite` did to the history, as lines for people.

use git_meta_ledger::ledger::{Acceptance, Moved, Replay};

use super::Ui;

pub fn print_accepted(ui: &mut Ui, accepted: &[Acceptance]) {
    for loss in accepted {
        let already = if loss.entry.is_some() { "" } else { "already " };
        ui.line(format_args!(
            "accepted the loss of {}, {already}recorded at seq {}",
            loss.lost_head.short(),
            loss.recorded_at
        ));
        print_replay(ui, &loss.replay);
        ui.note(format_args!("the lost history is kept at {}", loss.kept_at));
    }
}

pub fn print_replay(ui: &mut Ui, replay: &Replay) {
    for &Moved {
        from, to, count, ..
    } in &replay.moved
    {
        match count - 1 {
            0 => ui.line(format_args!("replayed seq {from} -> {to}")),
            more => ui.line(format_args!(
                "replayed seq {from}..{} -> {to}..{}",
                from + more,
                to + more
            )),
        }
    }
    for dropped in &replay.dropped {
        ui.line(format_args!("dropped seq {}: {}", dropped.seq, dropped.why));
    }
    if let Some(backup) = &replay.backup {
        ui.note(format_args!("the old tip is kept at {backup}"));
    }
}
