//! One audit: what it reads, what it holds that against, and what it records.

use std::path::Path;

use super::code::{Scan, scan};
use super::novelty::{self, Census, census, surplus};
use super::verdict::{Baseline, Kept, Verdict};
use super::{Class, Options, Report, cheats, digest};
use crate::chain::State;
use crate::entry::act::VERDICT;
use crate::entry::{CommitId, Payload};
use crate::ledger::{Ledger, Needs, Reader, Writer, now, required_reason};
use crate::repo::{Files, Repo};
use crate::text::excerpt;
use crate::{Error, ErrorKind, Outcome, Result, guard};

/// Audits the work tree. The second result says whether it was recorded, if that was asked
/// for: a ledger that cannot be written must not hide what was found.
pub fn audit(ledger: &Ledger, options: &Options) -> Result<(Report, Result<()>)> {
    let repo = &ledger.repo;
    let reason = options.accept.as_deref().map(required_reason).transpose()?;
    let files = repo.work_tree_files(repo.needed_work_tree()?)?;
    let chosen = chosen_paths(repo, &files, &options.paths)?;
    let state = match Reader::of(ledger).state() {
        Err(error) if error.kind() == ErrorKind::NoLedger && !options.record => None,
        state => Some(state?),
    };
    let head = repo.resolve("HEAD")?;
    let base = options
        .base
        .as_ref()
        .map(|it| guard::merge_base(ledger, head, it))
        .transpose()?;
    let baseline = state
        .as_ref()
        .map(|_| Baseline::read(ledger))
        .transpose()?
        .flatten();
    let mut report = Report {
        is_baseline: reason.is_some() || base.is_none() && baseline.is_none(),
        base,
        ..Report::default()
    };
    let audit = Audit {
        ledger,
        files,
        state,
        baseline: baseline.unwrap_or_default(),
    };
    let (scan, unread) = audit.judge(&mut report, head, reason.is_some())?;

    // What is new outside the chosen paths is not reported, and so must not be accepted.
    let is_baseline = base.is_none() && (report.is_baseline || report.outcome() == Outcome::Holds);
    let cheats = report
        .cheats
        .iter()
        .filter(|it| report.is_baseline || audit.baseline.accepted.contains_key(it.key()));
    let mut kept = is_baseline.then(|| Kept {
        is_baseline,
        inline: census(&scan),
        accepted: cheats.map(|it| it.key().to_owned()).chain(unread).collect(),
        ..Kept::default()
    });
    if let Some(kept) = kept.as_mut().filter(|_| reason.is_some()) {
        kept.added = audit.baseline.exceeded_by(kept);
    }
    let mut whole = report.clone();
    count(&mut whole, &scan, |_| true);
    count(&mut report, &scan, |path| {
        chosen.is_empty() || chosen.iter().any(|it| Path::new(path).starts_with(it))
    });
    if report.files == 0 && base.is_none() {
        report
            .unverified
            .push("there is no code in Python, JavaScript, TypeScript, Go or Rust here".to_owned());
    }
    if !options.record {
        return Ok((report, Ok(())));
    }
    let verdict = verdict(&whole, head, reason, kept.unwrap_or_default());
    let recorded = Writer::of(ledger).write(Needs::State, |draft| {
        if verdict.reason.is_some() {
            draft.ensure_admin("accept a new baseline")?;
        }
        draft.add(
            now()?,
            &VERDICT.parse()?,
            &Payload::from_value(&serde_json::json!(verdict))?,
        )
    });
    let recorded = recorded.map(|it| report.verdict_seq = Some(it.entry.seq()));
    Ok((report, recorded))
}

fn chosen_paths(repo: &Repo, files: &Files<'_>, typed: &[String]) -> Result<Vec<String>> {
    let path = |typed: &String| {
        let path = repo.repository_path(typed);
        path.filter(|path| files.paths().any(|it| Path::new(it).starts_with(path)))
            .ok_or_else(|| {
                Error::input(format!(
                    "the repository has no file at '{}'",
                    excerpt(typed, 200)
                ))
                .with_hint("name a file or a folder that git does not ignore")
            })
    };
    typed.iter().map(path).collect()
}

struct Audit<'l> {
    ledger: &'l Ledger,
    files: Files<'l>,
    state: Option<State>,
    baseline: Baseline,
}

impl Audit<'_> {
    /// Fills in what is new in all files. Gives what they have, and the digests of those that may stay unread.
    fn judge(
        &self,
        report: &mut Report,
        head: Option<CommitId>,
        accepts: bool,
    ) -> Result<(Scan, Vec<String>)> {
        let repo = &self.ledger.repo;
        let mut reference = report.base.or(self.baseline.commit).or(head);
        if let Some(commit) = reference.filter(|it| !repo.has_commit(*it)) {
            report.notes.push(format!("the last audit's commit {} is not here, so cheats were sought only in what is not committed", commit.short()));
            reference = head;
        }
        let changed = reference
            .map(|it| repo.changed_paths(it, None))
            .transpose()?
            .unwrap_or_default();
        let of_changed = |files: &Files<'_>| scan(files, changed.iter().map(String::as_str));
        let earlier =
            || reference.map_or(Ok(Scan::new()), |it| of_changed(&repo.unlisted_files(it)));
        let everything = || scan(&self.files, self.files.paths());
        let (now, before, new) = if report.base.is_some() {
            let (now, before) = (of_changed(&self.files)?, earlier()?);
            let mut allowed = census(&before);
            // Of a file that did not parse, it cannot be told what is new.
            let mended = before
                .iter()
                .filter(|it| it.1.is_err())
                .filter_map(|it| now.get(it.0));
            for number in mended.flatten().flat_map(|it| &it.inline) {
                *allowed.entry(number.key.clone()).or_default() += 1;
            }
            let mut new = surplus(census(&now), &allowed);
            if new.keys().any(|it| self.baseline.inline.contains_key(it)) {
                let beyond = surplus(census(&everything()?), &self.baseline.inline);
                new.iter_mut().for_each(|(key, count)| {
                    *count = beyond.get(key).copied().unwrap_or(0).min(*count)
                });
            }
            (now, before, new)
        } else {
            let now = everything()?;
            let new = if report.is_baseline {
                Census::new()
            } else {
                surplus(census(&now), &self.baseline.inline)
            };
            let before = if new.is_empty() {
                Scan::new()
            } else {
                earlier()?
            };
            (now, before, new)
        };
        let (mut inline, rest): (Vec<_>, Vec<_>) = novelty::inline(&now)
            .cloned()
            .partition(|it| new.contains_key(&it.key));
        let unchanged = inline
            .iter()
            .filter(|it| reference.is_some() && changed.binary_search(&it.path).is_err());
        let old = Vec::from_iter(novelty::inline(&before).chain(unchanged).cloned());
        novelty::mark(&mut inline, new, &old);
        report.inline = [inline, rest].concat();
        report
            .inline
            .sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));

        if let Some(reference) = reference {
            report.cheats = cheats(
                self.ledger,
                self.state.as_ref(),
                (reference, None),
                changed.iter(),
            )?;
        }
        if self.state.as_ref().is_none_or(|it| it.bindings.is_empty()) {
            report
                .notes
                .push("no test is bound, so no hard-coded answer was looked for".to_owned());
        }
        let mut unread = Vec::new();
        for (path, error) in now
            .iter()
            .filter_map(|(path, it)| Some((path, it.as_ref().err()?)))
        {
            let (key, what) = (digest(&[path]), format!("{path}: {error}"));
            if accepts || self.baseline.accepted.contains_key(&key) {
                report
                    .notes
                    .push(format!("not read, which was accepted: {what}"));
                unread.push(key);
            } else {
                report.unverified.push(what);
            }
        }
        Ok((now, unread))
    }
}

/// Counts the files that `is_chosen` keeps, and drops what the report has of others.
fn count(report: &mut Report, scan: &Scan, is_chosen: impl Fn(&str) -> bool) {
    for (path, numbers) in scan {
        if !is_chosen(path) {
            report
                .unverified
                .retain(|it| !it.starts_with(&format!("{path}: ")));
        } else if let Ok(numbers) = numbers {
            report.files += 1;
            numbers
                .counts
                .iter()
                .for_each(|(class, count)| *report.counts.entry(*class).or_default() += count);
        }
    }
    report.counts.entry(Class::Inline).or_default();
    report.inline.retain(|it| is_chosen(&it.path));
    report.cheats.retain(|it| is_chosen(&it.path));
}

fn verdict(
    report: &Report,
    commit: Option<CommitId>,
    reason: Option<String>,
    kept: Kept,
) -> Verdict {
    let new = report.inline.iter().filter(|it| it.is_new).count();
    let cheats = report
        .cheats
        .iter()
        .filter(|it| it.approval.is_none())
        .count();
    let parts = [
        (new, "new"),
        (cheats, "for tests only"),
        (report.unverified.len(), "unchecked"),
    ];
    let parts = parts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, word)| format!(", {count} {word}"));
    Verdict {
        name: "literals".to_owned(),
        status: serde_json::json!(report.outcome())
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        summary: format!("{} inline{}", report.inline.len(), String::from_iter(parts)),
        commit,
        base: report.base,
        counts: report.counts.clone(),
        reason,
        kept,
    }
}
