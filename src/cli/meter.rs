//! One line on the terminal that shows that slow work is going on.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use git_meta_ledger::Progress;

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(200);

/// There is one terminal, so there is at most one meter.
static METER: Mutex<Option<Meter>> = Mutex::new(None);

#[derive(Default)]
struct Meter {
    activity: String,
    unit: &'static str,
    progress: Progress,
    /// What `progress` had counted before this activity.
    start: u64,
    last_count: u64,
    /// How many columns are drawn on.
    width: usize,
    /// Once a pager may own the screen, merely waiting for it draws nothing.
    only_when_advancing: bool,
    stdout_is_terminal: bool,
}

fn meter() -> MutexGuard<'static, Option<Meter>> {
    METER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows `activity` from a second on, if stderr is a terminal.
pub fn start(activity: &'static str) {
    if !io::stderr().is_terminal() {
        return;
    }
    *meter() = Some(Meter {
        activity: activity.to_owned(),
        unit: "entries",
        stdout_is_terminal: io::stdout().is_terminal(),
        ..Meter::default()
    });
    let started = Instant::now();
    // The work matters more than its meter.
    let _ = thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(REDRAW_EVERY);
            match meter().as_mut() {
                Some(meter) => meter.draw(started.elapsed()),
                None => break,
            }
        }
    });
}

/// Shows this count beside the time.
pub fn watch(progress: &Progress) {
    if let Some(meter) = meter().as_mut() {
        meter.progress = progress.clone();
    }
}

/// Goes on to another activity, and counts from nothing again.
pub fn count(activity: String, progress: &Progress, unit: &'static str) {
    if let Some(meter) = meter().as_mut() {
        (meter.activity, meter.unit) = (activity, unit);
        (meter.progress, meter.start) = (progress.clone(), progress.count());
    }
}

/// Names an activity where there is no meter.
pub fn log(activity: &str) {
    show(&format!("{activity}\n"));
}

/// Clears the line for good.
pub fn stop() {
    if let Some(mut meter) = meter().take() {
        meter.clear();
    }
}

/// Runs `print`, which writes whole lines, with the meter out of the way.
pub fn hidden(print: impl FnOnce()) {
    let mut meter = meter();
    if let Some(meter) = meter.as_mut() {
        meter.clear();
    }
    print();
}

/// Call this before the first result is written.
pub fn make_way_for_results() {
    let mut slot = meter();
    if let Some(meter) = slot.as_mut() {
        meter.clear();
        meter.only_when_advancing = true;
    }
    slot.take_if(|meter| meter.stdout_is_terminal);
}

impl Meter {
    fn draw(&mut self, elapsed: Duration) {
        let (count, activity, unit) = (
            self.progress.count() - self.start,
            &self.activity,
            self.unit,
        );
        let stalled = std::mem::replace(&mut self.last_count, count) == count;
        if elapsed < QUIET_FOR || stalled && self.only_when_advancing {
            return self.clear();
        }
        let line = match (count, elapsed.as_secs()) {
            (0, seconds) => format!("{activity}: {seconds} s"),
            (_, seconds) => format!("{activity}: {count} {unit}, {seconds} s"),
        };
        self.width = self.width.max(line.len());
        show(&format!("\r{line:0$}", self.width));
    }

    /// Spaces work on terminals that know no escape sequences.
    fn clear(&mut self) {
        if self.width > 0 {
            show(&format!(
                "\r{}\r",
                " ".repeat(std::mem::take(&mut self.width))
            ));
        }
    }
}

fn show(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
