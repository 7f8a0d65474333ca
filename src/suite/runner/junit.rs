//! Any command that leaves JUnit XML.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gix::glob::wildmatch;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::events;
use super::results::{Results, Verdict};
use super::session::{Session, conclude, no_report, unreadable};
use crate::process::{Failure, Listener};
use crate::text::{excerpt, to_utf8, without_paths};

const MAX_DEPTH: usize = 1000;
/// Of a name or a message. A suite's name is copied for each of its cases.
const MAX_CHARS: usize = 2000;

struct Deaf;

impl Listener for Deaf {}

pub(super) fn run(session: &Session) -> Result<Results, Failure> {
    let before = reports(session);
    let finished = session.run(&session.launch(), &mut Deaf)?;
    let read_all = || {
        let after = reports(session);
        // The report of a class that was deleted stays on disk.
        let fresh = Vec::from_iter(
            after
                .iter()
                .filter(|(path, stamp)| before.get(*path) != Some(stamp)),
        );
        if after.is_empty() {
            return Err(no_report(&finished));
        } else if fresh.is_empty() {
            return Err(Failure::new(format!(
                "the report is stale: this run did not write it ({})",
                finished.status
            )));
        }
        let mut results = Results::default();
        for (path, _) in fresh {
            let name = session.name_of(&path.to_string_lossy());
            let text = to_utf8(events::open(path)?, None);
            read(std::io::BufReader::new(text), &mut results)
                .map_err(|error| unreadable(format_args!("{name}: {error}")))?;
        }
        session.job.progress.advance(results.rows.len() as u64);
        Ok(results)
    };
    conclude(&finished, read_all(), &[])
}

type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

fn reports(session: &Session) -> Stamps {
    let mut found = Stamps::new();
    for pattern in &session.job.suite.reports {
        let mut parts = Vec::from_iter(pattern.split('/').filter(|it| !it.is_empty()));
        parts.dedup_by(|a, b| *a == "**" && *b == "**");
        find(&session.dir, &parts, &mut found);
    }
    found
}

fn find(path: &Path, pattern: &[&str], found: &mut Stamps) {
    let entries = || path.read_dir().into_iter().flatten().flatten();
    match pattern {
        [] => match path.metadata() {
            Ok(it) if it.is_file() => {
                found.insert(path.to_owned(), (it.modified().ok(), it.len()));
            }
            Ok(it) if it.is_dir() => {
                let files = entries().filter(|it| {
                    !it.path().is_dir() && it.path().extension().is_some_and(|it| it == "xml")
                });
                files.for_each(|it| find(&it.path(), &[], found));
            }
            _ => {}
        },
        ["**", rest @ ..] => {
            find(path, rest, found);
            let folders = entries().filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
            for folder in
                folders.filter(|it| it.file_name() != ".git" && it.file_name() != "node_modules")
            {
                find(&folder.path(), pattern, found);
            }
        }
        [part, rest @ ..] if part.contains(['*', '?', '[']) => {
            let fits =
                |name: &[u8]| wildmatch((*part).into(), name.into(), wildmatch::Mode::empty());
            for entry in entries().filter(|it| fits(it.file_name().as_encoded_bytes())) {
                find(&entry.path(), rest, found);
            }
        }
        [part, rest @ ..] => find(&path.join(part), rest, found),
    }
}

struct Case {
    class: String,
    name: String,
    verdict: Verdict,
    message: String,
}

/// Adds the tests of one file.
pub(super) fn read(input: impl BufRead, results: &mut Results) -> Result<(), String> {
    let (mut reader, mut buffer) = (Reader::from_reader(input), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut is_report, mut wants_text) = (0_usize, false, false);
    let (mut suite, mut case) = (String::new(), None::<Case>);
    loop {
        buffer.clear();
        let text = match reader
            .read_event_into(&mut buffer)
            .map_err(|it| it.to_string())?
        {
            Event::Start(tag) => {
                depth += 1;
                if depth > MAX_DEPTH {
                    return Err(format!("it nests past the limit of {MAX_DEPTH} levels"));
                }
                match (tag.local_name().as_ref(), &mut case) {
                    ("testsuites" | "testsuite", _) => {
                        (is_report, suite) = (true, attribute(&tag, "name")?)
                    }
                    ("testcase", _) => {
                        let class = Some(attribute(&tag, "classname")?).filter(|it| !it.is_empty());
                        let is_off = matches!(
                            &*attribute(&tag, "status")?,
                            "notrun" | "disabled" | "skipped"
                        );
                        case = Some(Case {
                            class: class.unwrap_or_else(|| suite.clone()),
                            name: attribute(&tag, "name")?,
                            verdict: if is_off {
                                Verdict::Skipped
                            } else {
                                Verdict::Passed
                            },
                            message: String::new(),
                        });
                    }
                    (kind @ ("failure" | "error" | "skipped"), Some(case))
                        if case.verdict != Verdict::Failed =>
                    {
                        case.verdict = if kind == "skipped" {
                            Verdict::Skipped
                        } else {
                            Verdict::Failed
                        };
                        case.message = attribute(&tag, "message")?;
                        wants_text = case.message.is_empty();
                    }
                    ("failure" | "error", None) => {
                        results.push(
                            &plain(&suite),
                            &suite,
                            Verdict::Failed,
                            &attribute(&tag, "message")?,
                        );
                    }
                    _ => {}
                }
                continue;
            }
            Event::End(tag) => {
                (depth, wants_text) = (depth.saturating_sub(1), false);
                if let Some(case) = case.take_if(|_| tag.local_name().as_ref() == "testcase") {
                    let test = format!("{}::{}", plain(&case.class), plain(&case.name));
                    results.push(
                        &test,
                        &format!("{}::{}", case.class, case.name),
                        case.verdict,
                        &case.message,
                    );
                }
                continue;
            }
            Event::Text(text) if wants_text => text.into_inner().into_owned(),
            Event::CData(text) if wants_text => text.into_inner().into_owned(),
            Event::GeneralRef(name) if wants_text => {
                let entity = format!("&{};", &*name);
                quick_xml::escape::unescape(&entity)
                    .unwrap_or_default()
                    .into_owned()
            }
            Event::Eof if depth > 0 => return Err("it ends in the middle".into()),
            Event::Eof if !is_report => return Err("it has no <testsuite>".into()),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        if let Some(case) = case.as_mut().filter(|it| it.message.len() < MAX_CHARS) {
            case.message += &excerpt(&text, MAX_CHARS);
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String, String> {
    let Some(found) = tag.try_get_attribute(name).map_err(|it| it.to_string())? else {
        return Ok(String::new());
    };
    let value = found.normalized_value(XmlVersion::Implicit1_0);
    Ok(excerpt(&value.map_err(|it| it.to_string())?, MAX_CHARS).into_owned())
}

/// A name without its parameters. Some rows have nothing else, such as `[1] 2, 3`.
fn plain(name: &str) -> String {
    let name = name.split(['[', '(', '{']).next().unwrap_or(name);
    match name.split(" with data set ").next().unwrap_or(name).trim() {
        "" => "*".to_owned(),
        name => without_paths(name),
    }
}
